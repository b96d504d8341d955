"""The state of a run: the routes in scope, and how far each has come.

These are plain dataclasses so that `status` starts without pydantic.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from agent_test.config.files import now
from agent_test.model.coverage import Coverage
from agent_test.model.progress import WorkLeft
from agent_test.model.scope import Scope
from agent_test.model.shards import ShardRoutes
from agent_test.model.slugs import slug_for

# The phases that are done route by route. The state file has them under "stages".
RoutePhase = Literal["sweep", "replay", "tester", "review"]
Progress = Literal["due", "done", "skipped", "failed"]
Group = Literal["completed", "failed", "pending"]
RunStatus = Literal["running", "partial", "blocked", "done"]
StatusWord = Literal["blocked", "discovery", "testing", "review", "reporting", "done"]

ROUTE_PHASES: tuple[RoutePhase, ...] = ("sweep", "replay", "tester", "review")
AGENT_PHASES: tuple[RoutePhase, ...] = ("tester", "review")


def all_due() -> dict[RoutePhase, Progress]:
    return dict.fromkeys(ROUTE_PHASES, "due")


@dataclass
class RouteState:
    """How far one route has come."""

    route: str
    slug: str
    phases: dict[RoutePhase, Progress] = field(default_factory=all_due)
    retry_count: int = 0
    # Why a model's phase failed or was skipped. One that was skipped with no reason had no model.
    reasons: dict[RoutePhase, str] = field(default_factory=dict)
    # The route's item of `completed` or `failed`, with any keys that we do not know.
    entry: dict[str, Any] = field(default_factory=dict)
    so_far: dict[str, Any] = field(default_factory=dict)  # of a pending route: its counts, likewise
    unknown: dict[str, Any] = field(default_factory=dict)

    @property
    def group(self) -> Group:
        if self.phases["sweep"] == "due":
            return "pending"
        return "failed" if self.phases["sweep"] == "failed" else "completed"

    @property
    def counts(self) -> dict[str, Any]:
        """What is known of its controls and findings."""
        return self.entry if self.group == "completed" else self.so_far

    @property
    def coverage(self) -> Coverage:
        stored = self.counts.get("operations_count")
        counts = Counter(
            {k: n for k, n in stored.items() if isinstance(n, int)}
            if isinstance(stored, dict)
            else {}
        )
        others = (counts[key] for key in ("same", "disabled", "stopped", "unreachable"))
        return Coverage(counts["passed"] + counts["failed"], *others)

    @property
    def status(self) -> str:
        """`pending`, or its report's. Earlier releases stored `pass` though controls were left."""
        if self.group != "completed":
            return "fail" if self.group == "failed" else "pending"
        status = str(self.entry.get("status", "pass"))
        return "incomplete" if status in ("pass", "partial") and self.coverage.left else status

    @property
    def could_not_be_tested(self) -> bool:
        return self.status in ("fail", "untested")

    def requeue(self) -> None:
        self.retry_count += self.could_not_be_tested
        self.phases |= all_due()
        self.reasons.clear()

    def set_progress(
        self, phase: RoutePhase, progress: Progress, reason: str | None = None
    ) -> None:
        self.phases[phase] = progress
        self.reasons.pop(phase, None)
        if reason:
            self.reasons[phase] = reason

    def lacks_model(self, phase: RoutePhase) -> bool:
        """Whether it was skipped only because the run had no model."""
        return self.phases[phase] == "skipped" and phase not in self.reasons


@dataclass
class RunState:
    """What `.monkey-test-state.json` holds."""

    project: str
    base_url: str
    created_at: str = field(default_factory=now)
    last_updated: str = field(default_factory=now)
    status: RunStatus = "running"
    blocked_reason: str | None = None
    outage_page: str | None = None  # the fingerprint of a page that cut the run short
    finished_at: str | None = None
    cost_usd: float = 0.0  # over all resumes; jobs that a host does are not metered
    left: WorkLeft | None = None  # while a sweep is under way
    scope: Scope | None = None  # None until the user has chosen
    share: ShardRoutes | None = None  # with --shard
    options: dict[str, Any] = field(default_factory=dict)  # flags to resume with; no secrets
    sign_in: dict[str, Any] = field(default_factory=dict)  # a `RecordedSignIn`, if there was one
    data: dict[str, Any] = field(default_factory=dict)  # a `DataRecord`, if there is one
    routes: dict[str, RouteState] = field(default_factory=dict)
    from_original: bool = False  # the file was last written by the original agent-test
    unknown: dict[str, Any] = field(default_factory=dict)
    unknown_meta: dict[str, Any] = field(default_factory=dict)

    def in_group(self, group: Group) -> list[RouteState]:
        return [route for route in self.routes.values() if route.group == group]

    def due(self, phase: RoutePhase) -> list[RouteState]:
        """The swept routes that wait for this phase."""
        return [route for route in self.in_group("completed") if route.phases[phase] == "due"]

    def add(self, paths: Iterable[str]) -> list[str]:
        """Brings routes into scope, and returns those that were new to it."""
        elsewhere = self.share.elsewhere if self.share else ()
        new = [p for p in dict.fromkeys(paths) if p not in self.routes and p not in elsewhere]
        taken = {route.slug.lower() for route in self.routes.values()}
        for path in new:
            self.routes[path] = RouteState(path, slug_for(path, taken))
            taken.add(self.routes[path].slug.lower())
        return new

    def mark(self, status: RunStatus, reason: str | None = None) -> None:
        """Sets the status, and the fields that go with it."""
        self.status, self.left = status, None
        self.blocked_reason = reason if status == "blocked" else None
        self.finished_at = now() if status == "done" else None
        if status == "done":
            self.outage_page = None

    def phase(self, *, has_report: bool) -> StatusWord:
        """The one word by which `status` and `next` say how far the run has come."""
        if self.status == "blocked":
            return "blocked"
        if not self.routes and not (self.share and self.share.routes):
            return "discovery"
        if self.in_group("pending") or self.due("tester"):
            return "testing"
        if self.due("review"):
            return "review"
        if self.status == "partial":
            return "testing"
        # A report from before a re-test, or of a partial run, does not make the run finished.
        return "done" if self.status == "done" and has_report else "reporting"
