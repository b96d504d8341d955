"""Everything that the reports say about a run. `run.reporting` gathers it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from agent_test.codegen.api_test import curl_lines
from agent_test.config.output_folder import REPORTS
from agent_test.config.write_log import LoggedWrite
from agent_test.model.api import ApiRecord
from agent_test.model.changes import Change, Changes
from agent_test.model.coverage import Coverage, total_of
from agent_test.model.findings import SEVERITIES, Finding, Severity
from agent_test.model.functions import FunctionShare, share_of
from agent_test.model.results import RouteResult, walk_nodes
from agent_test.model.routes import ExcludedPath
from agent_test.model.shards import ShardRoutes
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.tables import DataRecord
from agent_test.model.text import counted
from agent_test.model.traffic import SuspectGet
from agent_test.model.triage import IgnoreRule
from agent_test.report.baseline import Comparison
from agent_test.report.route_json import undone_in

Ending = Literal["done", "capped", "blocked", "interrupted"]
WRITE_COLUMNS = ("When", "By", "Route", "Control", "Request")


@dataclass(frozen=True)
class AgentWork:
    """How far a route's tester, or its review, has come."""

    route: str
    phase: str  # "tester" or "review"
    progress: str  # "due", "done", "skipped" or "failed"
    reason: str | None  # None, for one that was skipped: there was no model


@dataclass(frozen=True)
class RunSummary:
    """The outcome of a run, from which every report and the exit code are made."""

    project: str
    base_url: str
    date: str
    ending: Ending
    reason: str | None  # why the run is partial
    findings: list[Finding]  # the bugs, without ignored and accessibility findings
    unconfirmed: list[Finding]  # they did not show again in a replay
    report: Path
    results: list[RouteResult] = field(default_factory=list)
    crashed: dict[str, str] = field(default_factory=dict)  # the routes whose sweep failed, and how
    pending: list[str] = field(default_factory=list)
    not_selected: list[str] = field(default_factory=list)
    excluded: list[ExcludedPath] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    agent_work: list[AgentWork] = field(default_factory=list)
    cost_usd: float = 0.0
    api: ApiRecord | None = None
    accessibility: list[Finding] = field(default_factory=list)
    ignored: list[Finding] = field(default_factory=list)
    leads: list[Finding] = field(default_factory=list)  # they look wrong, but may be right
    comparison: Comparison | None = None  # with --baseline or --against
    changes: Changes | None = None  # with --against
    fails_on_change: bool = False
    unused_ignore_rules: list[IgnoreRule] = field(default_factory=list)
    writes: list[LoggedWrite] = field(default_factory=list)
    login_url: str | None = None
    sign_in: RecordedSignIn | None = None
    device: str | None = None
    picture_folders: dict[str, str] = field(default_factory=dict)  # by route
    unlinked: list[str] = field(default_factory=list)  # routes that no link was seen to
    diff: str | None = None  # the ref of --diff
    chosen: dict[str, str] = field(default_factory=dict)  # why --diff chose each route
    share: ShardRoutes | None = None  # with --shard
    acted: list[SuspectGet] = field(default_factory=list)  # GETs that may have changed data
    data: DataRecord | None = None  # with a copy of the database, or a watch on it
    min_coverage: float | None = None
    too_little: str | None = None  # what a finished run saw, if it tested next to nothing

    @property
    def tested(self) -> list[RouteResult]:
        return [result for result in self.results if result.is_tested]

    @property
    def is_of_api_alone(self) -> bool:
        return self.api is not None and not self.total_routes

    @property
    def has_tested(self) -> bool:
        return bool(self.api.tested if self.api and self.is_of_api_alone else self.tested)

    def curl_lines(self, finding: Finding) -> list[str]:
        return curl_lines(finding, self.api.headers) if self.api else []

    @property
    def incomplete(self) -> dict[str, str]:
        """The routes on which controls were left, with how many and why."""
        return {r.route: _what_is_left(r) for r in self.results if r.status == "incomplete"}

    @property
    def not_checked(self) -> list[tuple[str, str]]:
        """Each thing that an agent says it did not check, after its route."""
        return [(result.route, each) for result in self.results for each in result.not_checked]

    @property
    def coverage(self) -> Coverage:
        return total_of(result.coverage for result in self.results)

    @cached_property
    def functions(self) -> FunctionShare:
        return share_of(result.functions for result in self.results)

    @property
    def shortfall(self) -> str | None:
        """A sentence, if the run is under its --min-coverage."""
        return self.coverage.shortfall(self.min_coverage)

    @property
    def not_tested(self) -> dict[str, str]:
        """The routes that could not be tested, with the reason."""
        return self.crashed | {
            result.route: result.note or "no reason was recorded"
            for result in self.results
            if not result.is_tested
        }

    @property
    def failing(self) -> list[Finding]:
        """The findings that can set the exit code."""
        return [finding for finding in self.findings if self.is_new(finding) is not False]

    @property
    def failing_changes(self) -> list[Change]:
        return self.changes.open if self.changes and self.fails_on_change else []

    @property
    def accessibility_rules(self) -> dict[str, list[Finding]]:
        rules: dict[str, list[Finding]] = {}
        for finding in self.accessibility:
            named = finding.expectation.given.get("rule") if finding.expectation else None
            rules.setdefault(str(named or finding.title), []).append(finding)
        return rules

    @property
    def write_rows(self) -> list[tuple[str, ...]]:
        """The rows of a table whose columns are WRITE_COLUMNS."""
        return [
            (w.at, w.by, w.route, w.control, f"{w.method} {w.url} {w.operation or ''}".strip())
            for w in self.writes
        ]

    @property
    def limits_hit(self) -> dict[str, list[str]]:
        """Each with the routes that hit it. Limits of the whole run come first, and have none."""
        of_api = self.api or ApiRecord(url="", source="")
        routes: dict[str, set[str]] = {limit: set() for limit in (*self.limits, *of_api.limits)}
        limits = sorted((e, r.route) for r in (*self.results, *of_api.results) for e in r.limits)
        samples = sorted((each, r.route) for r in self.results for each in r.left_out)
        for limit, route in (*limits, *samples):
            routes.setdefault(limit, set()).add(route)
        return {limit: sorted(each) for limit, each in routes.items()}

    def is_new(self, finding: Finding) -> bool | None:
        """None without a baseline."""
        return finding.id not in self.comparison.known if self.comparison else None

    @property
    def total_routes(self) -> int:
        return len(self.results) + len(self.crashed) + len(self.pending)

    @property
    def by_severity(self) -> dict[Severity, int]:
        counts = Counter(finding.severity for finding in self.findings)
        return {severity: counts[severity] for severity in SEVERITIES}

    def sentences(self) -> list[str]:
        """The result, as the terminal, a host and the top of each report give it."""
        covered = (self.coverage_sentence(), self.shortfall, self.functions.sentence())
        return [
            *filter(None, (self.data_sentence(), self.acted_sentence(), *covered)),
            *self.scope_sentences(),
            self.findings_sentence(),
            *([self.changes.sentence()] if self.changes else []),
        ]

    def scope_sentences(self) -> list[str]:
        of_api = [self.api.sentence()] if self.api else []
        return of_api if self.is_of_api_alone else [self.routes_sentence(), *of_api]

    def coverage_sentence(self) -> str:
        return self.coverage.sentence() if self.results else ""

    def acted_sentence(self) -> str:
        if not self.acted:
            return ""
        noun = "GET" if all(each.method == "GET" for each in self.acted) else "request"
        return f"{counted(len(self.acted), noun)} may have changed data. Similar ones are stopped."

    def data_sentence(self) -> str:
        return self.data.sentence() if self.data else ""

    @property
    def lives(self) -> dict[str, RouteResult]:
        """By the path of its scenario, each route from whose form a record was followed."""
        slugs = {route: path.rpartition("/")[2] for route, path in self.picture_folders.items()}
        return {
            f"{REPORTS}/scenarios/life-{slugs[each.route]}.yaml": each
            for each in self.results
            if each.life and each.route in slugs
        }

    def routes_sentence(self) -> str:
        begun = sum(result.bookmark is not None for result in self.tested)
        rest = {
            "of them incomplete" if begun else "incomplete": len(self.incomplete) - begun,
            "only begun": begun,
            "could not be tested": len(self.not_tested),
            "pending": len(self.pending),
        }
        remark = ", ".join(f"{number} {words}" for words, number in rest.items() if number)
        verb = "Finished" if begun else "Tested"
        tested = f"{verb} {len(self.tested) - begun} of {counted(self.total_routes, 'route')}"
        if self.share:
            tested += f" in shard {self.share.shard}"
        return f"{tested} ({remark})." if remark else f"{tested}."

    def findings_sentence(self) -> str:
        counts = ", ".join(f"{number} {severity}" for severity, number in self.by_severity.items())
        rest = f"; {len(self.unconfirmed)} more did not recur" if self.unconfirmed else ""
        parts = [f"Findings: {counts}{rest}."]
        if self.comparison:
            new, fixed = len(self.failing), sum(each.counts for each in self.comparison.fixed)
            parts.append(
                f"Since the {'base' if self.changes else 'baseline'}: {new} new, {fixed} fixed."
            )
        if self.ignored:
            parts.append(f"{len(self.ignored)} ignored by the config.")
        if rules := self.accessibility_rules:
            parts.append(f"Accessibility, counted apart: {counted(len(rules), 'rule')} broken.")
        return " ".join(parts)


def _what_is_left(result: RouteResult) -> str:
    if not result.coverage.left:
        return f"{undone_in(result)} left"
    reasons: Counter[str] = Counter()
    for node in walk_nodes(result.actions):
        if node.outcome == "unreachable" and node.count and not node.follows:
            reasons[node.note or "no reason was recorded"] += node.count
    coverage, why = result.coverage, "; ".join(each for each, _ in reasons.most_common(3))
    return f"{coverage.left} of {counted(coverage.controls, 'control')} left: {why}"
