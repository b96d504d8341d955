"""The optional `testagent.config.yaml`."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from agent_test.config.bundle import agent_names
from agent_test.config.parameters import read_parameters
from agent_test.config.settings import ROLES, Limits, Parameters
from agent_test.config.yaml_values import Value
from agent_test.config.yamlfiles import read_yaml
from agent_test.model.errors import BadInput
from agent_test.model.findings import SEVERITIES, Kind, Severity
from agent_test.model.network import proxy_address
from agent_test.model.sign_in_fields import SignInField
from agent_test.model.traffic import AllowRule
from agent_test.model.triage import IgnoreRule
from agent_test.model.urls import origin_of

CONFIG_NAME = "testagent.config.yaml"

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "WS", "*")
_THE_BROWSERS_HEADERS = r"host|cookie|content-length|connection|transfer-encoding|upgrade|sec-.*"
_LEAST = {"query_pairs_per_route": 0}


@dataclass(frozen=True)
class Role:
    """An entry of `roles:`. With no file named, its credentials are in variables of its own."""

    name: str
    url: str | None = None
    login_url: str | None = None
    env_file: Path | None = None
    storage_state: Path | None = None
    signed_out: bool = False


@dataclass(frozen=True)
class Config:
    path: Path | None = None  # None: there is no file
    url: str | None = None
    login_url: str | None = None  # a full URL, or a path on the app
    sign_in: tuple[SignInField, ...] = ()  # its fields, with their variables not yet read
    start: str | None = None  # the command that starts the app
    insecure: bool = False
    proxy: str | None = None
    rate: float | None = None
    headers: Mapping[str, str] = field(default_factory=dict)  # with `${NAME}` not yet filled in
    roles: Mapping[str, Role] = field(default_factory=dict)
    role: Role | None = None  # the one whose folder the command works in
    origins: tuple[str, ...] = ()
    allow: tuple[AllowRule, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    env: Literal["staging-only", "any"] = "staging-only"
    workers: int | None = None
    fail_on: Severity | Literal["never"] | None = None
    min_coverage: float | None = None
    limits: Limits = field(default_factory=Limits)
    testers: Literal["all", "gaps"] | None = None
    batch_size: int | None = None
    review_batch_size: int | None = None
    max_usd: float | None = None
    models: Mapping[str, str] = field(default_factory=dict)  # by agent
    ignore: tuple[IgnoreRule, ...] = ()
    checks: tuple[Path, ...] = ()
    parameters: Parameters = field(default_factory=dict)
    # The keys of aidlc-testagent, as they are written.
    version: int = 1
    llm: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    targets: tuple[Any, ...] = ()

    @property
    def role_name(self) -> str:
        return self.role.name if self.role else ""

    def for_folder(self, out: Path) -> "Config":
        """A role's folder is what selects the role, so every command with `--out` knows it."""
        folder = out.expanduser().resolve()
        role = self.roles.get(folder.name) if folder.parent.name == ROLES else None
        if role is None:
            return self
        return dataclasses.replace(self, role=role, login_url=role.login_url or self.login_url)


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
    top = Value(file, (), {} if file.data is None else file.data)
    settings = {key: _READERS[key](value) for key, value in top.entries(_READERS).items()}
    return Config(path=path, **settings)


def _url_or_path(value: Value) -> str:
    return value.text() if value.text().startswith("/") else value.url()


def _proxy(value: Value) -> str:
    try:
        return proxy_address(value.text(), "proxy")
    except BadInput as error:
        raise value.file.error(value.place, str(error)) from None


def _headers(value: Value) -> dict[str, str]:
    """No message shows a value, which may be a secret."""
    headers = {}
    for name, entry in value.entries(value.mapping()).items():
        if not re.fullmatch(r"[A-Za-z][\w.-]*", str(name), re.ASCII):
            raise value.file.error(entry.place, "a header's name has letters, digits and dashes.")
        if re.fullmatch(_THE_BROWSERS_HEADERS, name.lower()):
            raise value.file.error(entry.place, f"the browser sets {name} itself. Leave it out.")
        if not isinstance(entry.data, str | int):
            raise value.file.error(entry.place, f"{name} must be text. Put it in quotes.")
        text = str(entry.data).strip()
        headers[name.lower()] = text.lower() if isinstance(entry.data, bool) else text
    return headers


def _sign_in(value: Value) -> tuple[SignInField, ...]:
    if not (fields := value.entries(["fields"]).get("fields")):
        return ()
    entries = (Value(value.file, (*fields.place, key), v) for key, v in fields.mapping().items())
    return tuple(map(_sign_in_field, entries))


def _sign_in_field(value: Value) -> SignInField:
    """No message shows a value, which may be a secret."""
    name, data = str(value.place[-1]), value.data
    text = str(data).strip() if isinstance(data, str | int) else ""
    if found := re.fullmatch(r"\$\{([A-Za-z_]\w*)\}", text, re.ASCII):
        return SignInField(name, variable=found[1])
    if not text or "${" in text or re.fullmatch(r"\$\w+|[A-Z]+_[A-Z0-9_]+", text):
        message = f"{name} must be a variable, written as ${{NAME}}, or else plain text."
        raise value.file.error(value.place, message)
    return SignInField(name, text.lower() if isinstance(data, bool) else text)


def _roles(value: Value) -> dict[str, Role]:
    if isinstance(value.data, list):
        return {name: Role(name) for name in value.each(lambda each: _role_name(each, each.data))}
    roles = {}
    for key, data in value.mapping().items():
        entry = Value(value.file, (*value.place, key), {} if data is None else data)
        given = entry.entries(_ROLE_READERS)
        name = _role_name(entry, key)
        if name in roles:
            raise value.file.error(entry.place, f"there are two roles named {name}.")
        roles[name] = Role(name, **{key: _ROLE_READERS[key](each) for key, each in given.items()})
    return roles


def _role_name(value: Value, name: object) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", str(name), re.ASCII):
        message = "a role's name has up to 40 letters, digits and dashes, as it names a folder."
        raise value.file.error(value.place, message)
    return str(name).lower()


def _host(value: Value) -> str:
    if not re.fullmatch(r"(https?://)?((\*\.)?\w[\w.-]*|\[[\da-f:]+\])(:\d+)?/?", value.text()):
        raise value.wrong('a host name, or a pattern such as "*.example.com"')
    return value.text()


def _rule(value: Value) -> AllowRule:
    entries = value.entries(AllowRule.model_fields)
    if not entries.keys() - {"method"}:
        message = "this allow rule needs a path, operation, action_id or socket_event."
        raise value.file.error(value.place, message)
    fields = {key: entry.text() for key, entry in entries.items()}
    if "method" in entries:
        fields["method"] = entries["method"].choice(_METHODS)
    if "path" in entries and not re.fullmatch(r"[/*][^?#\s]*", fields["path"]):
        raise entries["path"].wrong("a path such as /api/reports/:id, with no host or query")
    return AllowRule(**fields)


def _ignore_rule(value: Value) -> IgnoreRule:
    entries = value.entries([each.name for each in dataclasses.fields(IgnoreRule)])
    # A field left blank would widen the rule to findings that it was not meant for.
    if blank := [key for key in value.mapping() if key not in entries]:
        raise value.file.error((*value.place, blank[0]), f"this ignore rule's {blank[0]} is empty.")
    if not entries.keys() - {"reason"}:
        raise value.file.error(value.place, "this ignore rule needs an id, kind, route or text.")
    if "reason" not in entries:
        raise value.file.error(value.place, "this ignore rule needs a reason.")
    fields = {key: entry.text() for key, entry in entries.items()}
    if "kind" in entries:
        fields["kind"] = entries["kind"].choice(get_args(Kind))
    if "id" in entries and not re.fullmatch(r"[\w-]+-[\da-f]{8}", fields["id"].lower()):
        raise entries["id"].wrong("a finding's whole id, such as http-5xx-3fa9c2d1")
    if "route" in entries and not re.fullmatch(r"[/*][^?\s]*", fields["route"]):
        raise entries["route"].wrong("a route such as /orders/:id, with no host or query")
    return IgnoreRule(**fields)


def _check_file(value: Value) -> Path:
    path = value.path()
    if path.suffix != ".py" or not path.is_file():
        raise value.wrong("a Python file", f" The path starts at {value.file.path.parent}.")
    return path.resolve()


def _limits(value: Value) -> Limits:
    entries = value.entries([each.name for each in dataclasses.fields(Limits)])
    numbers: dict[str, Any] = {}
    for key, entry in entries.items():
        unit = key.rpartition("_")[2]
        is_amount = unit in ("seconds", "megabytes")
        numbers[key] = entry.amount(unit) if is_amount else entry.count(_LEAST.get(key, 1))
    return Limits(**numbers)


def _models(value: Value) -> dict[str, str]:
    return {agent: entry.text() for agent, entry in value.entries(agent_names()).items()}


def _version(value: Value) -> int:
    if str(value.data) not in ("1", "1.0"):
        raise value.wrong("1")
    return 1


_ROLE_READERS: dict[str, Callable[[Value], Any]] = {
    "url": _url_or_path,
    "login_url": _url_or_path,
    "env_file": Value.path,
    "storage_state": Value.path,
    "signed_out": Value.switch,
}
_READERS: dict[str, Callable[[Value], Any]] = {
    "url": Value.url,
    "login_url": _url_or_path,
    "sign_in": _sign_in,
    "start": lambda value: value.text().replace("\xa0", " "),
    "insecure": Value.switch,
    "proxy": _proxy,
    "rate": lambda value: value.amount("requests a second"),
    "headers": _headers,
    "roles": _roles,
    "origins": lambda value: value.each(lambda entry: origin_of(entry.url())),
    "allow": lambda value: value.each(_rule),
    "allow_hosts": lambda value: value.each(_host),
    "env": lambda value: value.choice(("staging-only", "any")),
    "workers": Value.count,
    "fail_on": lambda value: value.choice((*SEVERITIES, "never")),
    "min_coverage": Value.percent,
    "limits": _limits,
    "testers": lambda value: value.choice(("all", "gaps")),
    "batch_size": Value.count,
    "review_batch_size": Value.count,
    "max_usd": Value.dollars,
    "models": _models,
    "ignore": lambda value: value.each(_ignore_rule),
    "checks": lambda value: value.each(_check_file),
    "parameters": read_parameters,
    "version": _version,
    "llm": Value.mapping,
    "defaults": Value.mapping,
    "targets": lambda value: value.each(Value.mapping),
}
