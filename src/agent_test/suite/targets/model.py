"""A target: an app that a suite is made for. The fields are the keys of a `*.target.yaml`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import ConfigDict, Field

from agent_test.config import values
from agent_test.config.fields import (
    AnyCaseSection,
    CountOrZero,
    FilePath,
    Glob,
    Many,
    Milliseconds,
    NotAKey,
    OneOf,
    Text,
    Url,
    Word,
    read_by,
)
from agent_test.config.suite_settings import Approval, SuiteSettings
from agent_test.config.values import InvalidValue, must_be
from agent_test.policy.guardrails import GuardrailVerbs

Adapter = Literal["playwright-web", "playwright-electron", "rest-api", "appium-ios"]
AuthStrategy = Literal["none", "form", "reuse-state", "external", "api"]

NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")
NAME_RULE = "up to 64 letters, digits, - and _, as it names a folder"
REQUIRED_KEYS = {
    "playwright-web": ("url",),
    "playwright-electron": ("executable",),
    "rest-api": ("spec", "base_url"),
    "appium-ios": ("app",),
}
DESTRUCTIVE_VERBS = (
    *("delete", "remove", "destroy", "pay", "purchase", "checkout", "send", "submit payment"),
    *("transfer", "cancel subscription", "deactivate", "wipe"),
)

_OneOrMoreWords = str | list[str | float]


def _name(data: object) -> str:
    if not NAME.fullmatch(values.word(data)):
        raise must_be(NAME_RULE, data)
    return values.word(data)


def _arguments(data: object) -> object:
    if isinstance(data, str) and " " in data.strip():
        raise must_be("a list", data, " As in [main.js, --no-update].")
    return data


def _auth_keys(data: object) -> object:
    if isinstance(data, str):
        return {"strategy": values.choice(data, get_args(AuthStrategy))}
    for key in values.mapping(data):
        if re.fullmatch(r"user_?(name)?|email|pass(word)?|token|credentials", str(key).lower()):
            message = "credentials stay out of this file. Name their variables in credentials_env."
            raise InvalidValue(message, key)
    return data


def _variables(data: object) -> list[str]:
    """No message shows a value, since someone may have written the password itself."""
    listed = data if isinstance(data, list) else [data]
    names = [name for each in listed for name in re.split(r"[,\s]+", str(each)) if name]
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in names):
        raise InvalidValue("credentials_env takes names of variables, as in APP_USER, APP_PASS.")
    return names


def _command(data: object) -> str | tuple[str, ...]:
    return values.words(data) if isinstance(data, list) else values.text(data)


def _must_pass(data: object) -> bool | tuple[str, ...]:
    return values.words(data) if isinstance(data, list) else values.switch(data)


def _verbs(data: object) -> list[str]:
    verbs = (verb.strip().lower() for each in values.words(data) for verb in each.split(","))
    return list(filter(None, verbs))


class Auth(AnyCaseSection):
    """How to sign in."""

    model_config = ConfigDict(json_schema_extra={"required": ["strategy"]})

    store_state: FilePath = Field(
        default_factory=Path, description="The saved sign-in. Default: .auth/NAME.json."
    )
    strategy: OneOf[AuthStrategy] = Field("none", description="The kind of sign-in.")
    credentials_env: Annotated[tuple[str, ...], read_by(_variables, _OneOrMoreWords)] = Field(
        (), description="Names of two variables: the user's, then the password's."
    )
    command: Annotated[str | tuple[str, ...], read_by(_command, _OneOrMoreWords)] | None = Field(
        None,
        description="For external: the command that saves the sign-in, as a line for a shell or "
        "as a program and its arguments.",
    )
    cwd: FilePath | None = Field(None, description="Where the command runs.")
    steps_from: Text | None = Field(None, description="Accepted, and has no effect.")

    def checked(self) -> Self:
        if self.model_fields_set and "strategy" not in self.model_fields_set:
            choices = ", ".join(get_args(AuthStrategy))
            raise InvalidValue(f"auth needs a strategy: one of {choices}.")
        if self.strategy == "external" and not self.command:
            raise InvalidValue("the strategy external needs the command that signs in.")
        return self


class Grounding(AnyCaseSection):
    """Globs of the documents to plan from, the most trusted kind first."""

    requirements: Many[Glob] = Field((), description="Requirements.")
    manual_tests: Many[Glob] = Field((), description="Manual test cases.")
    business: Many[Glob] = Field((), description="Business rules.")
    source: Many[Glob] = Field((), description="Source files.")


class TargetScope(AnyCaseSection):
    """What to test of the app."""

    feature: Word | None = Field(None, description="One feature, in words.")
    requirement: FilePath | None = Field(None, description="One requirements file.")
    diff: Word | None = Field(None, description="A git ref to compare with.")
    include: Many[Word] = Field((), description="Features, in words.")


class Explore(AnyCaseSection):
    """How the app is explored."""

    strategy: OneOf[Literal["auto", "manual", "mcp"]] = Field(
        "auto", description="By the sweep, or by hand."
    )
    idle_timeout_ms: Milliseconds = Field(
        2000,
        description="The pause that ends a step taken by hand. Milliseconds, or a time such as "
        "30s or 1m.",
    )


class Success(AnyCaseSection):
    """When the target passes."""

    min_scenarios: CountOrZero = Field(3, description="The fewest accepted tests.")
    must_pass: Annotated[bool | tuple[str, ...], read_by(_must_pass)] = Field(
        True, description="Whether all tests must pass, or the titles of those that must."
    )
    max_heal_attempts: CountOrZero = Field(
        2, description="How many repairs a failing test gets, in place of the config's default."
    )


class Guardrails(AnyCaseSection):
    """Controls that tests must be careful with."""

    on_destructive: OneOf[Literal["confirm", "block", "allow"]] = Field(
        "confirm", description="What happens to a step that names one of the verbs."
    )
    destructive_verbs: Annotated[tuple[str, ...], read_by(_verbs, _OneOrMoreWords)] = Field(
        DESTRUCTIVE_VERBS, description="Replaces the default verbs."
    )


class Target(AnyCaseSection):
    """An app that a suite is made for. Paths start at the config's folder."""

    name: Annotated[str, read_by(_name, Annotated[str, Field(pattern=f"^{NAME.pattern}$")])] = (
        Field(description="Names the target, and its folder under generated/.")
    )
    root: NotAKey[Path] = Path()  # the config's folder
    output_dir: FilePath = Field(
        default_factory=Path, description="Where the suite goes. Default: generated/NAME."
    )
    auth: Annotated[Auth, read_by(_auth_keys, AuthStrategy | Auth)] = Field(
        default_factory=Auth, description="How to sign in."
    )
    path: NotAKey[Path | None] = None  # of its file
    private: NotAKey[bool] = False  # its file is in a folder named private
    adapter: OneOf[Adapter] = Field(
        "playwright-web",
        description="The kind of app. appium-ios loads but does not run.",
    )
    url: Url | None = Field(None, description="Where a web app starts.")
    executable: FilePath | None = Field(None, description="The program of an Electron app.")
    args: Annotated[Many[Word], read_by(_arguments)] = Field(
        (), description="Arguments for the executable."
    )
    spec: Text | None = Field(None, description="For rest-api: the schema's file or URL.")
    base_url: Url | None = Field(None, description="For rest-api: where the API is.")
    app: Text | None = Field(None, description="For appium-ios.")
    platform: Word | None = Field(None, description="For appium-ios.")
    device: Word | None = Field(None, description="For appium-ios.")
    perception: OneOf[Literal["dom", "accessibility", "schema"]] | None = Field(
        None, description="Accepted, and has no effect."
    )
    surface_guide: Text = Field("", description="Advice about the app, for the model.")
    approval: NotAKey[Approval] = "prompt"
    context: Grounding = Field(default_factory=Grounding)
    scope: TargetScope = Field(default_factory=TargetScope)
    explore: Explore = Field(default_factory=Explore)
    success: Success = Field(default_factory=Success)
    guardrails: Guardrails = Field(default_factory=Guardrails)

    @classmethod
    def check_keys(cls, given: Mapping[str, object]) -> None:
        if given.get("name") is None:
            raise InvalidValue("a target needs a name, as in name: shop.")

    def checked(self) -> Self:
        target = self.with_defaults(adapter="playwright-electron") if self.executable else self
        adapter, given = target.adapter, self.model_fields_set
        if missing := [key for key in REQUIRED_KEYS[adapter] if key not in given]:
            raise InvalidValue(f"a {adapter} target needs {' and '.join(missing)}.", "adapter")
        if "args" in given and adapter != "playwright-electron":
            raise InvalidValue("only a playwright-electron target takes args.", "args")
        return target

    def in_project(self, settings: SuiteSettings) -> Self:
        """With what the target leaves out filled in from the config."""
        root, defaults = settings.root, settings.defaults
        sections = {
            "auth": self.auth.with_defaults(store_state=root / ".auth" / f"{self.name}.json"),
            "success": self.success.with_defaults(max_heal_attempts=defaults.max_heal_attempts),
        }
        return self.model_copy(update=sections).with_defaults(
            root=root, output_dir=root / "generated" / self.name, approval=defaults.approval
        )


def guardrail_verbs_of(target: Target) -> GuardrailVerbs:
    guardrails = target.guardrails
    if guardrails.on_destructive == "allow":
        return GuardrailVerbs()
    return GuardrailVerbs(guardrails.destructive_verbs, blocks=guardrails.on_destructive == "block")
