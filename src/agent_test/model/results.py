"""The result of testing one route."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Literal

from pydantic import Field

from agent_test.model.changes import RouteComparison
from agent_test.model.closing import Closing
from agent_test.model.coverage import Coverage
from agent_test.model.edges import Edge
from agent_test.model.findings import Finding
from agent_test.model.functions import ScriptFunctions
from agent_test.model.obstacles import ObstacleCode
from agent_test.model.offers import Offers, SeenRequest
from agent_test.model.record import Record, is_empty
from agent_test.model.steps import Step
from agent_test.model.traffic import AllowRule, JudgedRequest

Outcome = Literal["exercised", "disabled", "stopped", "same", "unreachable"]
Area = Literal["toolbar", "row_actions", "detail_header_actions", "detail_tabs"]
Status = Literal["pass", "partial", "incomplete", "fail", "untested"]


class Pass(IntEnum):
    """The sweep makes each of these on all routes before the next."""

    LOAD = 1
    MAIN = 2  # the first of each kind of control that the page itself shows
    REST = 3  # what those reveal, their like, the trials of widgets and further examples


class ActionNode(Record):
    """A control and what became of it. Its children are the controls that it revealed."""

    label: str
    type: str = "button"
    state: str = "enabled"
    outcome: Outcome = "exercised"
    action_result: str | None = None
    screenshot: str | None = Field(default=None, description="A bare file name.")
    note: str | None = Field(default=None, description="The reason, unless it was exercised.")
    # Why it is `unreachable`, while its route is being swept. Files have only the note.
    obstacle: ObstacleCode | None = Field(default=None, exclude=True)
    shown: str | None = Field(
        default=None, description="What else bears on the screenshot: input typed, the address."
    )
    count: int = Field(default=1, description="How many controls it stands for.")
    area: Area = "toolbar"
    postponed: list[Step] | None = Field(
        default=None,
        description="The way to a control that changes the whole sign-in, until its turn comes.",
    )
    rule: AllowRule | None = Field(
        default=None, description="What would let its stopped request pass."
    )
    way: list[Step] | None = Field(
        default=None, description="The steps to a control that would write."
    )
    shared_mark: int | None = Field(
        default=None,
        exclude_if=lambda mark: mark is None,
        description="Names a control that was tried here for all routes.",
    )
    # These five are set only while its route is unfinished.
    marks: list[int] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="Digests of its kind and of itself, by which a later walk knows it.",
    )
    waits: bool = Field(default=False, exclude_if=is_empty, description="Its turn is yet to come.")
    follows: bool = Field(
        default=False,
        exclude_if=is_empty,
        description="It waits for a like control, here or on another route, that counts for it.",
    )
    again: bool = Field(
        default=False,
        exclude_if=is_empty,
        description="A later walk repeats it, as other moves build on what it shows.",
    )
    detour: list[Step] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="All the steps after which its children showed, if other moves came between.",
    )
    children: list["ActionNode"] = Field(default_factory=list)

    def close(self) -> None:
        """Drops what only a later walk would need."""
        self.marks, self.waits, self.again, self.detour = [], False, False, []
        self.follows = False


class PageInfo(Record):
    """A page's title, table and tabs, as the route's report lists them."""

    title: str = ""
    has_table: bool = False
    row_count: int = 0
    column_headers: list[str] = Field(default_factory=list)
    tabs: list[str] = Field(default_factory=list)


class AgentSummary(Record):
    """What the agents of one stage say that they did on a route."""

    at: str
    summary: str = ""
    checked: list[str] = Field(default_factory=list)
    not_checked: list[str] = Field(default_factory=list)
    screenshots: dict[str, str] = Field(
        default_factory=dict, description="What led to each picture that it took, by file name."
    )


class PageReach(Record):
    """What worked on a route's page and where it led, from which walls are detected.

    Pages are given by their fingerprints.
    """

    page: str = ""
    headline: str = ""
    working: list[str] = Field(
        default_factory=list, description="Some of the controls that had an effect on the page."
    )
    menu: list[str] = Field(default_factory=list, description="Pages that its menus led to.")
    footer: list[str] = Field(default_factory=list, description="Pages that its footer led to.")
    linked: list[str] = Field(default_factory=list, description="Pages that its content led to.")
    is_start: bool = False
    is_beside_start: bool = Field(
        default=False, description="The start page was not swept, but differs and has controls."
    )
    has_records: bool = False
    is_barred: bool = Field(default=False, description="A way on was stopped, or is a sign-in.")
    is_everywhere: bool = Field(default=False, description="A made-up address shows it too.")


class Bookmark(Record):
    """Where the sweep of an unfinished route goes on, and what it has spent of its limits."""

    next_pass: Pass = Pass.LOAD
    actions: int = 0
    trials: int = 0
    seconds: float = 0.0
    is_audited: bool = False
    richest: str = ""  # the address of the example that the widget trials use


class RouteResult(Record):
    """Everything that is known of one tested route. It is stored as the route's JSON report.

    `status` is `partial` if it has bugs, `incomplete` if some controls were not tried (with or
    without bugs), `untested` if the page did not show its content, and `fail` if it could not be
    opened.
    """

    route: str
    tested_at: str
    status: Status
    note: str | None = Field(default=None, description="Why it is `fail` or `untested`.")
    urls: list[str] = Field(default_factory=list, description="The examples that were loaded.")
    page_info: PageInfo = Field(default_factory=PageInfo)
    actions: list[ActionNode] = Field(default_factory=list)
    findings: list[Finding] = Field(default_factory=list)
    unconfirmed: list[Finding] = Field(default_factory=list)
    leads: list[Finding] = Field(
        default_factory=list, description="What looks wrong but may be right, for a tester."
    )
    console_errors: list[str] = Field(default_factory=list)
    stopped: list[JudgedRequest] = Field(default_factory=list)
    posts_allowed: list[JudgedRequest] = Field(default_factory=list)
    limits: list[str] = Field(default_factory=list, description="Limits that the walk hit.")
    left_out: list[str] = Field(
        default_factory=list, description="What was only sampled, or too large to read."
    )
    undone: list[str] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="What else than controls a limit has left.",
    )
    bookmark: Bookmark | None = Field(
        default=None,
        exclude_if=lambda bookmark: bookmark is None,
        description="Set while the route is unfinished.",
    )
    closing: Closing | None = Field(
        default=None,
        exclude_if=is_empty,
        description="Set from when the route is finished until the whole sweep is.",
    )
    edges: list[Edge] | None = Field(
        default=None,
        exclude_if=lambda edges: edges is None,
        description="Set from when the route is first loaded until its journeys have been made.",
    )
    journeys: list[str] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="While it has edges: digests of the journeys that have been made.",
    )
    life: list[Step] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="Steps that create a record with this route's form, and end by deleting it.",
    )
    comparison: RouteComparison | None = Field(
        default=None,
        exclude_if=lambda comparison: comparison is None,
        description="With --against or --record.",
    )
    offers: Offers | None = Field(
        default=None, exclude_if=lambda offers: offers is None, description="In a role's run."
    )
    reads: list[SeenRequest] = Field(
        default_factory=list, exclude_if=is_empty, description="Some of each kind, for `api`."
    )
    reach: PageReach | None = None
    functions: dict[str, ScriptFunctions] = Field(
        default_factory=dict, description="By script, what the run first met here."
    )
    seconds: float = 0.0
    tester: AgentSummary | None = None
    review: AgentSummary | None = None

    @property
    def is_tested(self) -> bool:
        return self.status not in ("fail", "untested")

    @property
    def coverage(self) -> Coverage:
        return coverage_of(self.actions)

    @property
    def has_work_left(self) -> bool:
        return bool(self.bookmark or self.undone or self.coverage.left)

    @property
    def not_checked(self) -> list[str]:
        """What its agents say that they did not check."""
        summaries = filter(None, (self.tester, self.review))
        return list(dict.fromkeys(each for summary in summaries for each in summary.not_checked))

    def graded(self) -> "RouteResult":
        """Returns the result with the status that its coverage allows; itself, if it has that."""
        status = self.status
        if self.is_tested and self.has_work_left:
            status = "incomplete"
        elif status == "incomplete":
            has_bugs = any(each.route == self.route and each.counts for each in self.findings)
            status = "partial" if has_bugs else "pass"
        return self if status == self.status else self.model_copy(update={"status": status})


def walk_nodes(nodes: Iterable[ActionNode]) -> Iterator[ActionNode]:
    for node in nodes:
        yield node
        yield from walk_nodes(node.children)


def coverage_of(nodes: Iterable[ActionNode]) -> Coverage:
    counts: Counter[Outcome] = Counter()
    for node in walk_nodes(nodes):
        counts[node.outcome] += 0 if node.follows else node.count
    return Coverage(
        exercised=counts["exercised"],
        same=counts["same"],
        disabled=counts["disabled"],
        stopped=counts["stopped"],
        left=counts["unreachable"],
    )
