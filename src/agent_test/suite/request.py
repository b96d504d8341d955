"""What `agent-test suite` is asked to do with a target, and what comes of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from agent_test.codegen.dialects import Language
from agent_test.command.agent_pool import AgentSource
from agent_test.suite.records import SuitePlan
from agent_test.suite.targets.model import Target
from agent_test.suite.targets.project import Project
from agent_test.suite.verdict import Results, SuiteVerdict

Command = Literal["explore", "plan", "run", "validate"]


@dataclass(frozen=True)
class SuiteRequest:
    command: Command
    project: Project
    target: Target  # with the flags for its scope applied
    languages: tuple[Language, ...] = ()  # none: those that are there, or TypeScript
    routes: tuple[str, ...] = ()
    plan: Path | None = None
    yes: bool = False
    manual: bool = False
    reuse_perception: bool = False
    dry_run: bool = False
    reuse: bool = False
    refresh_auth: bool = False
    headed: bool = False
    safe_to_mutate: bool = False
    allow_host: bool = False
    workers: int | None = None
    max_minutes: float | None = None
    agents: AgentSource | None = None
    models: Mapping[str, str] = field(default_factory=dict)  # by agent
    max_usd: float | None = None


@dataclass(frozen=True)
class Proposal:
    """A plan that waits for a person's yes. They may edit its file before they answer."""

    plan: SuitePlan
    path: Path
    destructive: Mapping[str, str]  # the verb, by the title of a scenario that uses it
    edit_first: bool


Confirm = Callable[[Proposal], bool]


@dataclass(frozen=True)
class TargetResult:
    status: Literal["explored", "planned", "aborted", "generated", "pass", "fail"]
    summary: str
    verdict: SuiteVerdict | None = None
    results: Results = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)  # why, by the scenario's id
    bugs: Mapping[str, str] = field(default_factory=dict)  # that kept scenarios from being recorded
