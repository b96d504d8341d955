"""The flags of `suite explore`, `plan`, `run` and `validate`."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from agent_test.command import flags
from agent_test.command.flag_set import FlagSet, HostFlags
from agent_test.model.errors import BadInput
from agent_test.suite.targets.commands import ConfigFile

if TYPE_CHECKING:
    from agent_test.suite.request import Command, SuiteRequest


class SuiteLanguage(StrEnum):
    ts = "ts"
    python = "python"


TargetWord = Annotated[
    str, Argument(metavar="TARGET", help="A target's name, its file, or an app's URL.")
]
TargetWords = Annotated[
    list[str] | None, Argument(metavar="[TARGET]...", help="The targets to validate. Default: all.")
]
Manual = Annotated[bool, Option("--manual", help="Explore by hand, in a window that records.")]
RefreshAuth = Annotated[
    bool, Option("--refresh-auth", help="Renew a saved sign-in; for reuse-state, by hand.")
]
Feature = Annotated[
    Path | None, Option("--feature", metavar="FILE", help="Plan for this requirement.")
]
ScopeName = Annotated[str | None, Option("--scope", metavar="NAME", help="Plan for this feature.")]
DiffRef = Annotated[
    str | None, Option("--diff", metavar="REF", help="Explore what changed since this git ref.")
]
ReusePerception = Annotated[
    bool, Option("--reuse-perception", help="Plan from the saved perception.json.")
]
NoModel = Annotated[
    bool, Option("--no-model", help="Plan from the sweep, and heal, in code alone.")
]
Approve = Annotated[
    bool, Option("--yes", "-y", help="Approve the plan. This allows no write or destructive step.")
]
PlanFile = Annotated[
    Path | None, Option("--plan", metavar="FILE", help="Generate from this plan.md, as edited.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Generate the tests, and do not run them.")]
Reuse = Annotated[bool, Option("--reuse", help="Run and heal the tests that are there.")]
Languages = Annotated[
    list[SuiteLanguage] | None,
    Option(
        "--language", help="Of the tests. Repeatable. Default: as the suites there, or else ts."
    ),
]
Budget = Annotated[
    float | None,
    Option(
        "--max-usd",
        min=0,
        metavar="USD",
        help="The budget of one target. Default: defaults.max_budget_usd.",
    ),
]
Resume = Annotated[
    bool, Option("--resume", help="With --json: go on with the request, and keep its flags.")
]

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


@dataclass(frozen=True)
class ExploreFlags(HostFlags):
    target: TargetWord
    config: ConfigFile = None
    manual: Manual = False
    route: flags.Routes = None
    diff: DiffRef = None
    refresh_auth: RefreshAuth = False
    safe_to_mutate: flags.SafeToMutate = False
    allow_host: flags.AllowHost = False
    no_model: NoModel = False
    workers: flags.Workers = None
    max_minutes: flags.MaxMinutes = None
    headed: flags.Headed = False
    as_json: flags.ForHost = False
    resume: Resume = False


@dataclass(frozen=True, kw_only=True)
class PlanFlags(ExploreFlags):
    feature: Feature = None
    scope: ScopeName = None
    reuse_perception: ReusePerception = False
    model: flags.Models = None
    max_usd: Budget = None


@dataclass(frozen=True, kw_only=True)
class SuiteFlags(PlanFlags):
    yes: Approve = False
    plan: PlanFile = None
    language: Languages = None
    dry_run: DryRun = False
    reuse: Reuse = False

    @classmethod
    def widened(cls, given: FlagSet, **others: Any) -> "SuiteFlags":
        values = {key: value for key, value in vars(given).items() if key != "targets"}
        return cls(**values | others)

    def request(self, command: "Command") -> "SuiteRequest":
        from agent_test.command.agent_pool import parse_models
        from agent_test.suite.request import SuiteRequest
        from agent_test.suite.targets.project import load_project

        for pair in _CLASHES:
            if all(getattr(self, name) for name in pair):
                one, other = (f"--{name.replace('_', '-')}" for name in pair)
                raise BadInput(f"{one} leaves {other} nothing to do. Give one of them.")
        project = load_project(Path.cwd(), self.config)
        target = project.target(self.target)
        scope = target.scope.model_copy(
            update={
                "feature": self.scope or target.scope.feature,
                "include": () if self.scope else target.scope.include,
                "requirement": self.feature.absolute()
                if self.feature
                else target.scope.requirement,
                "diff": self.diff or target.scope.diff,
            }
        )
        explores = command != "validate" and not (self.reuse or self.plan or self.reuse_perception)
        by_hand = target.explore.strategy == "manual" and explores and not self.route
        return SuiteRequest(
            command,
            project,
            target.model_copy(update={"scope": scope}),
            languages=tuple(
                "python" if each == "python" else "ts"
                for each in dict.fromkeys(self.language or ())
            ),
            routes=tuple(self.route or ()),
            plan=self.plan,
            yes=self.yes,
            manual=self.manual or by_hand,
            reuse_perception=self.reuse_perception,
            dry_run=self.dry_run,
            reuse=self.reuse,
            refresh_auth=self.refresh_auth,
            headed=self.headed,
            safe_to_mutate=self.safe_to_mutate,
            allow_host=self.allow_host,
            workers=self.workers,
            max_minutes=self.max_minutes,
            models=parse_models(self.model or ()),
            max_usd=self.max_usd,
        )


@dataclass(frozen=True)
class ValidateFlags(FlagSet):
    targets: TargetWords = None
    config: ConfigFile = None
    language: Languages = None
    safe_to_mutate: flags.SafeToMutate = False
    allow_host: flags.AllowHost = False
    no_model: Annotated[bool, Option("--no-model", hidden=True)] = False
    headed: flags.Headed = False
