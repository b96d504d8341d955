"""The state of a run: the routes in scope, and the stage that each has reached.

These are plain dataclasses so that `status` starts without pydantic.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from agent_test.config.files import now
from agent_test.model.coverage import Coverage
from agent_test.model.scope import Scope
from agent_test.model.shards import Share
from agent_test.model.slugs import slug_for

Stage = Literal["sweep", "replay", "tester", "review"]
Progress = Literal["due", "done", "skipped", "failed"]
Group = Literal["completed", "failed", "pending"]
RunStatus = Literal["running", "partial", "blocked", "done"]
Phase = Literal["blocked", "discovery", "testing", "review", "reporting", "done"]

STAGES: tuple[Stage, ...] = ("sweep", "replay", "tester", "review")
MODEL_STAGES: tuple[Stage, ...] = ("tester", "review")


def all_due() -> dict[Stage, Progress]:
    return dict.fromkeys(STAGES, "due")


@dataclass
class RouteState:
    route: str
    slug: str
    stages: dict[Stage, Progress] = field(default_factory=all_due)
    retry_count: int = 0
    # Why a model's stage failed or was skipped. One that was skipped with no reason had no model.
    reasons: dict[Stage, str] = field(default_factory=dict)
    # The route's item of `completed` or `failed`, with any keys that we do not know.
    entry: dict[str, Any] = field(default_factory=dict)
    unknown: dict[str, Any] = field(default_factory=dict)

    @property
    def group(self) -> Group:
        if self.stages["sweep"] == "due":
            return "pending"
        return "failed" if self.stages["sweep"] == "failed" else "completed"

    @property
    def coverage(self) -> Coverage:
        stored = self.entry.get("operations_count") if self.group == "completed" else None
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
        self.stages |= all_due()
        self.reasons.clear()

    def settle(self, stage: Stage, progress: Progress, reason: str | None = None) -> None:
        self.stages[stage] = progress
        self.reasons.pop(stage, None)
        if reason:
            self.reasons[stage] = reason

    def lacks_model(self, stage: Stage) -> bool:
        return self.stages[stage] == "skipped" and stage not in self.reasons


@dataclass
class RunState:
    project: str
    base_url: str
    created_at: str = field(default_factory=now)
    last_updated: str = field(default_factory=now)
    status: RunStatus = "running"
    blocked_reason: str | None = None
    outage_page: str | None = None  # the fingerprint of a page that cut the run short
    finished_at: str | None = None
    cost_usd: float = 0.0  # over all resumes; jobs that a host does are not metered
    scope: Scope | None = None  # None until the user has chosen
    share: Share | None = None  # with --shard
    options: dict[str, Any] = field(default_factory=dict)  # flags to resume with; no secrets
    sign_in: dict[str, Any] = field(default_factory=dict)  # a `RecordedSignIn`, if there was one
    routes: dict[str, RouteState] = field(default_factory=dict)
    from_original: bool = False  # the file was last written by the original agent-test
    unknown: dict[str, Any] = field(default_factory=dict)
    unknown_meta: dict[str, Any] = field(default_factory=dict)

    def in_group(self, group: Group) -> list[RouteState]:
        return [route for route in self.routes.values() if route.group == group]

    def due(self, stage: Stage) -> list[RouteState]:
        """The swept routes that wait for this stage."""
        return [route for route in self.in_group("completed") if route.stages[stage] == "due"]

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
        self.status = status
        self.blocked_reason = reason if status == "blocked" else None
        self.finished_at = now() if status == "done" else None
        if status == "done":
            self.outage_page = None

    def phase(self, *, has_report: bool) -> Phase:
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
