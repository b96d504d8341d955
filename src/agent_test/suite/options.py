"""The options of `suite` and its subcommands."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from agent_test.command import flags
from agent_test.command.flags import BrowserOptions
from agent_test.command.options import ONE_OFF, THIS_CALL, Only, Options, spelling
from agent_test.hosts.options import ForHost, HostedOptions
from agent_test.model.errors import BadInput

Subcommand = Literal["explore", "plan", "run", "validate"]

# In each pair, the first flag leaves the second nothing to do.
_CLASHES = (
    ("reuse", "plan"),
    ("reuse", "dry_run"),
    ("manual", "route"),
    *(
        (saved, fresh)
        for saved in ("reuse", "plan", "reuse_perception")
        for fresh in ("manual", "route", "diff")
    ),
    *((saved, scope) for saved in ("reuse", "plan") for scope in ("feature", "scope")),
)


class SuiteLanguage(StrEnum):
    """The values of `--language`."""

    ts = "ts"
    python = "python"


_ConfigFile = Annotated[
    Path | None,
    Option(
        "--config",
        "-c",
        metavar="FILE",
        help="The config. Default: the nearest testagent.config.yaml.",
    ),
]
_Languages = Annotated[
    list[SuiteLanguage] | None,
    Option(
        "--language", help="Of the tests. Repeatable. Default: as the suites there, or else ts."
    ),
]
_Window = Annotated[BrowserOptions, Only("headed")]


@dataclass(frozen=True)
class SuiteGroupOptions(Options):
    """Generate a Playwright suite for an app, and keep it green without hiding bugs."""

    config: _ConfigFile = None


@dataclass(frozen=True)
class ExploreOptions(HostedOptions):
    """Look through a target's app and write perception.json."""

    target: Annotated[
        str, Argument(metavar="TARGET", help="A target's name, its file, or an app's URL.")
    ]
    config: _ConfigFile = None
    manual: Annotated[
        bool, Option("--manual", help="Explore by hand, in a window that records.")
    ] = False
    route: flags.Routes = None
    diff: Annotated[
        str | None, Option("--diff", metavar="REF", help="Explore what changed since this git ref.")
    ] = None
    refresh_auth: Annotated[
        bool,
        Option("--refresh-auth", help="Renew a saved sign-in; for reuse-state, by hand."),
        ONE_OFF,
    ] = False
    safe_to_mutate: flags.SafeToMutate = False
    app: flags.StartOptions = field(default_factory=flags.StartOptions)
    allow_host: flags.AllowHost = False
    no_model: Annotated[
        bool, Option("--no-model", help="Plan from the sweep, and heal, in code alone.")
    ] = False
    workers: flags.Workers = None
    max_minutes: flags.MaxMinutes = None
    browser: _Window = field(default_factory=BrowserOptions)
    as_json: ForHost = False
    resume: Annotated[
        bool,
        Option("--resume", help="With --json: go on with the request, and keep its flags."),
        THIS_CALL,
    ] = False


@dataclass(frozen=True, kw_only=True)
class PlanOptions(ExploreOptions):
    """Explore, and write plan.md for you to read and edit."""

    feature: Annotated[
        Path | None, Option("--feature", metavar="FILE", help="Plan for this requirement.")
    ] = None
    scope: Annotated[
        str | None, Option("--scope", metavar="NAME", help="Plan for this feature.")
    ] = None
    reuse_perception: Annotated[
        bool, Option("--reuse-perception", help="Plan from the saved perception.json.")
    ] = False
    model: flags.Models = None
    max_usd: Annotated[
        float | None,
        Option(
            "--max-usd",
            min=0,
            metavar="USD",
            help="The budget of one target. Default: defaults.max_budget_usd.",
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class SuiteOptions(PlanOptions):
    """Explore, plan, confirm, generate, run until stable, and heal."""

    yes: Annotated[
        bool,
        Option("--yes", "-y", help="Approve the plan. This allows no write or destructive step."),
    ] = False
    plan: Annotated[
        Path | None, Option("--plan", metavar="FILE", help="Generate from this plan.md, as edited.")
    ] = None
    language: _Languages = None
    dry_run: Annotated[
        bool, Option("--dry-run", help="Generate the tests, and do not run them.")
    ] = False
    reuse: Annotated[bool, Option("--reuse", help="Run and heal the tests that are there.")] = False

    @property
    def languages(self) -> tuple[Literal["ts", "python"], ...]:
        chosen = dict.fromkeys(self.language or ())
        return tuple("python" if each == "python" else "ts" for each in chosen)

    def refuse_clashes(self) -> None:
        given = self.given()
        for one, other in _CLASHES:
            if one in given and other in given:
                raise BadInput(
                    f"{spelling(one)} leaves {spelling(other)} nothing to do. Give one of them."
                )


@dataclass(frozen=True)
class ValidateOptions(Options):
    """For CI: run the committed suites, with no model. Exits 1 if a target fails."""

    targets: Annotated[
        list[str] | None,
        Argument(metavar="[TARGET]...", help="The targets to validate. Default: all."),
    ] = None
    config: _ConfigFile = None
    language: _Languages = None
    safe_to_mutate: flags.SafeToMutate = False
    app: flags.StartOptions = field(default_factory=flags.StartOptions)
    allow_host: flags.AllowHost = False
    no_model: Annotated[bool, Option("--no-model", hidden=True)] = False
    browser: _Window = field(default_factory=BrowserOptions)


@dataclass(frozen=True)
class ListOptions(Options):
    """List the targets."""

    config: _ConfigFile = None
    as_json: flags.Json = False


class ConfigOptions(SuiteGroupOptions):
    """Write testagent.config.yaml if there is none, or add, change and show targets."""


class ShowConfigOptions(SuiteGroupOptions):
    """Show the settings in force, with the defaults filled in."""


@dataclass(frozen=True)
class TargetKeyOptions(Options):
    """The keys to set in a target's file."""

    url: Annotated[str | None, Option("--url", metavar="URL", help="Where a web app starts.")] = (
        None
    )
    executable: Annotated[
        str | None,
        Option("--executable", metavar="FILE", help="An Electron app, in place of --url."),
    ] = None
    auth: Annotated[
        str | None, Option("--auth", metavar="HOW", help="none, form, reuse-state or external.")
    ] = None
    credentials_env: Annotated[
        str | None,
        Option("--credentials-env", metavar="USER,PASS", help="Names of the two variables."),
    ] = None
    settings: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Any key, as in success.min_scenarios=5. Repeatable."
        ),
    ] = None


@dataclass(frozen=True)
class AddTargetOptions(Options):
    """Add a target. At a terminal it asks for what the flags leave open."""

    name: Annotated[str | None, Argument(metavar="NAME")] = None
    keys: TargetKeyOptions = field(default_factory=TargetKeyOptions)
    private: Annotated[bool, Option("--private", help="Keep its file out of git.")] = False
    config: _ConfigFile = None


@dataclass(frozen=True)
class ChangeTargetOptions(Options):
    """Change a target, and show it with the defaults filled in."""

    name: Annotated[str, Argument(metavar="NAME")]
    keys: TargetKeyOptions = field(default_factory=TargetKeyOptions)
    config: _ConfigFile = None
