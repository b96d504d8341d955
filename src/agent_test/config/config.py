"""The optional `testagent.config.yaml`. To add a key, add a field to `Config`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from agent_test.config import values
from agent_test.config.bundle import agent_names
from agent_test.config.fields import (
    Count,
    FilePath,
    Many,
    NotAKey,
    OneOf,
    Percent,
    Section,
    Switch,
    Text,
    Url,
    amount_of,
    matching,
    read_by,
    read_with_folder,
)
from agent_test.config.route_keys import PatternsSection, Priority, read_patterns
from agent_test.config.settings import Limits, Parameters
from agent_test.config.suite_settings import SuiteSettings, as_include
from agent_test.config.values import InvalidValue, inside, must_be
from agent_test.config.yamlfiles import read_yaml
from agent_test.model.errors import BadInput
from agent_test.model.findings import Kind, Severity
from agent_test.model.network import proxy_address
from agent_test.model.patterns import (
    PatternRules,
    is_parameter,
    route_path,
    segments_of,
    with_colons,
)
from agent_test.model.sign_in_fields import SignInField
from agent_test.model.traffic import AllowRule
from agent_test.model.triage import IgnoreRule, names_any
from agent_test.model.urls import origin_of

CONFIG_NAME = "testagent.config.yaml"

_THE_BROWSERS_HEADERS = r"host|cookie|content-length|connection|transfer-encoding|upgrade|sec-.*"


def _url_or_path(data: object) -> str:
    return values.text(data) if values.text(data).startswith("/") else values.url(data)


_UrlOrPath = Annotated[str, read_by(_url_or_path)]
_Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "WS", "*"]
_RequestPath = Annotated[
    str, matching(r"[/*][^?#\s]*", "a path such as /api/reports/:id, with no host or query")
]
_Route = Annotated[str, matching(r"[/*]\S*", "a route such as /orders/:id, with no host")]
_FindingId = Annotated[
    str, matching(r"(?i)[\w-]+-[\da-f]{8}", "a finding's whole id, such as http-5xx-3fa9c2d1")
]
_Host = Annotated[
    str,
    matching(
        r"(https?://)?((\*\.)?\w[\w.-]*|\[[\da-f:]+\])(:\d+)?/?",
        'a host name, or a pattern such as "*.example.com"',
    ),
]
_Scalars = dict[str, str | int | bool]


class Role(Section):
    """An account to test as. With no file named, its credentials are in variables of its own."""

    name: NotAKey[str] = ""
    url: _UrlOrPath | None = Field(None, description="Where it starts.")
    login_url: _UrlOrPath | None = Field(None, description="Its sign-in page.")
    env_file: FilePath | None = Field(None, description="The file with its credentials.")
    storage_state: FilePath | None = Field(None, description="Its saved sign-in.")
    signed_out: Switch = Field(False, description="Test without signing in.")


class SignInSection(Section):
    """What the sign-in form asks for besides a user name and a password."""

    fields: Annotated[dict[Any, Any], read_by(values.mapping, _Scalars)] = Field(
        {}, description="By label, placeholder or name attribute. ${NAME} reads the environment."
    )


class AllowEntry(Section):
    """An entry of `allow:`. A request must match every field that is set."""

    method: OneOf[_Method] | None = Field(None, description="WS stands for a WebSocket message.")
    path: _RequestPath | None = Field(None, description="Such as /api/reports/:id.")
    operation: Text | None = Field(None, description="A GraphQL or RPC operation.")
    action_id: Text | None = Field(None, description="The id of a server action.")
    socket_event: Text | None = Field(None, description="An event on a socket.")

    @classmethod
    def check_keys(cls, given: Mapping[str, object]) -> None:
        if not values.entries(given).keys() - {"method"}:
            raise InvalidValue(
                "this allow rule needs a path, operation, action_id or socket_event."
            )


class IgnoreEntry(Section):
    """An entry of `ignore:`. A finding must match every field that is set."""

    reason: Text = Field(description="Why it is ignored, for the reports.")
    id: _FindingId | None = Field(None, description="A finding's whole id.")
    kind: OneOf[Kind] | None = Field(None, description="A kind of finding.")
    route: _Route | None = Field(None, description="Such as /orders/:id or /admin/*.")
    text: Text | None = Field(None, description="Part of the finding's title or detail.")

    @classmethod
    def check_keys(cls, given: Mapping[str, object]) -> None:
        # A field left blank would widen the rule to findings that it was not meant for.
        if blank := [key for key, data in given.items() if data is None]:
            raise InvalidValue(f"this ignore rule's {blank[0]} is empty.", blank[0])
        if not given.keys() - {"reason"}:
            raise InvalidValue("this ignore rule needs an id, kind, route or text.")
        if "reason" not in given:
            raise InvalidValue("this ignore rule needs a reason.")


class Shared(Section):
    """An entry of `shared:`."""

    route: _Route = Field(description="A route or a request's path, such as /reports/*.")
    roles: Many[Text] = Field((), description="Who may have it. Default: all, signed in or not.")

    def covers(self, role: str, route: str, url: str) -> bool:
        is_named = not self.roles or role in (each.lower() for each in self.roles)
        return is_named and names_any(self.route, (route, route_path(url)))


def _shared(data: object, folder: Path) -> Shared:
    return Shared.read(data if isinstance(data, dict) else {"route": data}, folder)


def _allow_rule(data: object, folder: Path) -> AllowRule:
    return AllowRule(**AllowEntry.read(data, folder).model_dump(exclude_unset=True))


def _ignore_rule(data: object, folder: Path) -> IgnoreRule:
    return IgnoreRule(**IgnoreEntry.read(data, folder).model_dump())


def _proxy(data: object) -> str:
    try:
        return proxy_address(values.text(data), "proxy")
    except BadInput as error:
        raise InvalidValue(str(error)) from None


def _headers(data: object) -> dict[str, str]:
    """No message shows a value, which may be a secret."""
    headers = {}
    for key, value in values.entries(data).items():
        if not re.fullmatch(r"[A-Za-z][\w.-]*", name := str(key), re.ASCII):
            raise InvalidValue("a header's name has letters, digits and dashes.", key)
        if re.fullmatch(_THE_BROWSERS_HEADERS, name.lower()):
            raise InvalidValue(f"the browser sets {name} itself. Leave it out.", key)
        if not isinstance(value, str | int):
            raise InvalidValue(f"{name} must be text. Put it in quotes.", key)
        headers[name.lower()] = _as_text(value)
    return headers


def _sign_in(data: object, folder: Path) -> list[SignInField]:
    """No message shows a value, which may be a secret."""
    fields = []
    for key, value in SignInSection.read(data, folder).fields.items():
        text = _as_text(value) if isinstance(value, str | int) else ""
        if found := re.fullmatch(r"\$\{([A-Za-z_]\w*)\}", text, re.ASCII):
            fields.append(SignInField(str(key), variable=found[1]))
        elif not text or "${" in text or re.fullmatch(r"\$\w+|[A-Z]+_[A-Z0-9_]+", text):
            message = f"{key} must be a variable, written as ${{NAME}}, or else plain text."
            raise InvalidValue(message, "fields", key)
        else:
            fields.append(SignInField(str(key), text))
    return fields


def _as_text(value: str | int) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def _roles(data: object, folder: Path) -> dict[str, Role]:
    if isinstance(data, list):
        return {name: Role(name=name) for name in values.each(data, _role_name)}
    roles = {}
    for key, keys in values.mapping(data).items():
        with inside(key):
            if (name := _role_name(key)) in roles:
                raise InvalidValue(f"there are two roles named {name}.")
            roles[name] = Role.read({} if keys is None else keys, folder).with_defaults(name=name)
    return roles


def _role_name(name: object) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", str(name), re.ASCII):
        raise InvalidValue(
            "a role's name has up to 40 letters, digits and dashes, as it names a folder."
        )
    return str(name).lower()


def _models(data: object) -> dict[str, str]:
    models = {}
    for agent, model in values.entries(data, agent_names()).items():
        with inside(agent):
            models[agent] = values.text(model)
    return models


def _check_file(data: object, folder: Path) -> Path:
    path = values.path(data, folder)
    if path.suffix != ".py" or not path.is_file():
        raise must_be("a Python file", data, f" The path starts at {folder}.")
    return path.resolve()


def _parameters(data: object) -> Parameters:
    found: dict[str, dict[str, tuple[str, ...]]] = {"": {}}
    for key, given in values.entries(data).items():
        with inside(key):
            if str(key).startswith("/"):
                found[with_colons(key).rstrip("/")] = _parameters_of(key, given)
            else:
                found[""][str(key).lstrip(":")] = values.each(given, _parameter_value)
    return found


def _parameters_of(route: str, data: object) -> dict[str, tuple[str, ...]]:
    names = [each.strip(":*") for each in segments_of(with_colons(route)) if is_parameter(each)]
    if not names:
        raise InvalidValue(f"{route} has no parameter, such as :id, to fill.")
    if len(names) == 1 and not isinstance(data, dict):
        return {names[0]: values.each(data, _parameter_value)}
    found = {}
    for name, given in values.entries(data, names).items():
        with inside(name):
            found[name] = values.each(given, _parameter_value)
    return found


def _parameter_value(data: object) -> str:
    text = str(data).strip()
    is_scalar = not (data is None or isinstance(data, dict | list | bool))
    if not is_scalar or not text or {".", ".."} & set(text.split("/")):
        raise must_be("a value for the address, such as 7 or blue-mug", data)
    return text


def _version(data: object) -> int:
    if str(data) not in ("1", "1.0"):
        raise must_be("1", data)
    return 1


_Command = Annotated[str, read_by(lambda data: values.text(data).replace("\xa0", " "))]
_Origin = Annotated[str, read_by(lambda data: origin_of(values.url(data)))]
_Roles = Annotated[Mapping[str, Role], read_with_folder(_roles, list[str] | dict[str, Role | None])]


class SandboxSection(Section):
    """Your own commands for a copy of the data. $AGENT_TEST_SANDBOX is an empty folder for it."""

    create: _Command = Field(description="Makes the copy, which `start` must then use.")
    reset: _Command | None = Field(None, description="Puts the copy back as it was made.")
    destroy: _Command | None = Field(None, description="Removes the copy.")
    database: Text | None = Field(
        None, description="The URL of the copy, for the proof and the checks. May hold ${NAME}."
    )
    restart: Switch = Field(False, description="Stop the app for each reset, and start it again.")

    @classmethod
    def check_keys(cls, given: Mapping[str, object]) -> None:
        if not given.get("create"):
            raise InvalidValue("sandbox needs a `create` command. Without one, leave it out.")
        if not (given.get("reset") or given.get("database")):
            raise InvalidValue("sandbox needs a `reset` command, or the copy's URL as `database`.")


class Config(Section):
    """Lasting settings of agent-test. Every key is optional."""

    path: NotAKey[Path | None] = None  # None: there is no file
    role: NotAKey[Role | None] = None  # the one whose folder the command works in
    # With --sandbox, the origins that run on the copy. No other may be written to.
    copied_origins: NotAKey[tuple[str, ...]] = ()
    secrets: NotAKey[tuple[str, ...]] = Field((), repr=False)  # the database's password

    url: Url | None = Field(None, description="Where the app starts.")
    login_url: _UrlOrPath | None = Field(None, description="The sign-in page, as a URL or a path.")
    sign_in: Annotated[tuple[SignInField, ...], read_with_folder(_sign_in, SignInSection)] = ()
    start: _Command | None = Field(None, description="The command that starts the app.")
    database: Text | None = Field(
        None, description="The app's database: a URL, a file or a variable. May hold ${NAME}."
    )
    sandbox: SandboxSection | None = None
    insecure: Switch = Field(False, description="Accept any certificate.")
    proxy: Annotated[str, read_by(_proxy)] | None = Field(
        None, description="A proxy for the browser."
    )
    rate: Annotated[float, amount_of("requests a second")] | None = Field(
        None, description="The most requests a second that the app is to get, on average."
    )
    headers: Annotated[Mapping[str, str], read_by(_headers, _Scalars)] = Field(
        {}, description="Headers for the app's origins. ${NAME} reads the environment."
    )
    roles: _Roles = Field({}, description="Accounts to test as.")
    shared: Many[Annotated[Shared, read_with_folder(_shared, str | Shared)]] = Field(
        (), description="What roles may get though their pages do not offer it."
    )
    origins: Many[_Origin] = Field((), description="Further origins that belong to the app.")
    allow: Many[Annotated[AllowRule, read_with_folder(_allow_rule, AllowEntry)]] = Field(
        (), description="Requests that only read, to let through."
    )
    allow_hosts: Many[_Host] = Field(
        (), description='Hosts that need no --allow-host, such as "*.example.com".'
    )
    env: OneOf[Literal["staging-only", "any"]] = Field(
        "staging-only", description="Which hosts may be tested."
    )
    workers: Count | None = Field(None, description="How many routes are tested at once.")
    priorities: Many[Priority] = Field(
        (), description="Routes to test before all others, such as /checkout or /orders/*."
    )
    requirements: Many[Annotated[str, read_by(values.text)]] = Field(
        (), description="Rules that the app must keep, one sentence each, for the testers to check."
    )
    patterns: Annotated[PatternRules, read_with_folder(read_patterns, PatternsSection)] = (
        PatternRules()
    )
    fail_on: OneOf[Literal[Severity, "never"]] | None = Field(
        None, description="The least severity that gives exit code 1."
    )
    min_coverage: Percent | None = Field(
        None,
        description="Exit with 1 if exercised / (exercised + left) controls is under this "
        "percentage.",
    )
    limits: Limits = Field(default_factory=Limits)
    testers: OneOf[Literal["all", "gaps"]] | None = Field(
        None, description="Which routes get a tester."
    )
    batch_size: Count | None = Field(None, description="Testers at once.")
    review_batch_size: Count | None = Field(None, description="Reviewers at once.")
    max_usd: Annotated[float, amount_of("US dollars")] | None = Field(
        None, description="The most that a run may spend."
    )
    models: Annotated[Mapping[str, str], read_by(_models)] = Field(
        {}, description="A model for each agent."
    )
    ignore: Many[Annotated[IgnoreRule, read_with_folder(_ignore_rule, IgnoreEntry)]] = Field(
        (), description="Findings that are known, and do not fail a run."
    )
    checks: Many[Annotated[Path, read_with_folder(_check_file, str)]] = Field(
        (), description="Python files with checks of your own."
    )
    parameters: Annotated[Parameters, read_by(_parameters, dict[str, Any])] = Field(
        {}, description="Values for route parameters that no link fills, by name or by pattern."
    )
    version: Annotated[int, read_by(_version, Literal[1, "1"])] = Field(1, description="Must be 1.")

    @classmethod
    def file_keys(cls) -> list[str]:
        return [*super().file_keys(), *SuiteSettings.file_keys()]

    @classmethod
    def spellings(cls, data: object) -> dict[str, Any]:
        """Of the keys that only `suite` reads, only the outline is checked here."""
        written, given = super().spellings(data), values.entries(data)
        for key in ("llm", "defaults"):
            with inside(key):
                values.mapping(given.get(key, {}))
        with inside("targets"):
            values.each(given.get("targets", []), lambda each: values.mapping(as_include(each)))
        return written

    @property
    def role_name(self) -> str:
        return self.role.name if self.role else ""

    def with_role(self, role: Role | None) -> "Config":
        return self.model_copy(update={"role": role})


def load_config(start: Path) -> Config:
    """Reads the nearest config in `start` or a folder above it."""
    start = start.resolve()
    for folder in (start, *start.parents):
        try:
            found = (folder / CONFIG_NAME).exists()
        except OSError:
            continue
        if found:
            return read_config(folder / CONFIG_NAME)
    return Config()


def read_config(path: Path) -> Config:
    file = read_yaml(path)
    with file.reporting_mistakes():
        config = Config.read({} if file.data is None else file.data, path.parent)
    return config.with_defaults(path=path)
