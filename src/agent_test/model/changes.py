"""A change: one way in which the app differs from its base, however many routes show it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from agent_test.model.findings import Finding
from agent_test.model.record import Record
from agent_test.model.steps import Step
from agent_test.model.text import counted

# In the order of their harm.
Aspect = Literal[
    "data",
    "route-gone",
    "page",
    "number",
    "rows",
    "control-gone",
    "order",
    "request-status",
    "control",
    "file",
    "text",
    "request-shape",
    "picture",
    "request-count",
    "route-new",
    "control-new",
    "text-new",
    "look",
    "layout",
    "error-gone",  # never reported: it only leads to the findings that were fixed
]
ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
Intent = Literal["unintended", "unsure", "intended"]


class Change(Record):
    """What the same steps show on the base, and on the app under test."""

    id: str
    also: list[str] = Field(default_factory=list, description="Its ids on other routes and views.")
    causes: list[str] = Field(default_factory=list, description="Changes that share one are one.")
    aspect: Aspect
    title: str
    before: str
    after: str
    route: str
    routes: list[str] = Field(default_factory=list)
    url: str
    steps: list[Step]
    with_it: list[str] = Field(default_factory=list, description="What else differs there.")
    before_picture: str | None = Field(default=None, description="Relative to the output folder.")
    after_picture: str | None = None
    intent: Intent | None = Field(default=None, description="A reviewer's opinion.")
    reason: str | None = Field(default=None, description="The reviewer's.")

    @property
    def ids(self) -> set[str]:
        return {self.id, *self.also}

    @property
    def rank(self) -> tuple[int, int, str, str]:
        return ASPECTS.index(self.aspect), len(self.steps), self.route, self.id


class RouteComparison(Record):
    """How far the comparison of one route has come, and what it has shown."""

    ways: list[list[Step]] = Field(default_factory=list, description="Those yet to be played.")
    is_recorded: bool = False
    is_played: bool = False
    views: int = Field(default=0, description="How many were read on both sides.")
    left_out: int = Field(default=0, description="Steps that were not taken on both sides.")
    has_other_rows: bool | None = Field(default=None, description="None if it has no list.")
    lacks_records: bool = Field(default=False, description="The base has others of their kind.")
    suspects: list[Change] = Field(default_factory=list, description="They have yet to recur.")
    changes: list[Change] = Field(default_factory=list)
    unsteady: int = Field(default=0, description="Differences that did not recur.")
    is_old: dict[str, bool] = Field(
        default_factory=dict, description="By a finding's id, whether the base has it too."
    )
    fixed: list[Finding] = Field(default_factory=list, description="Only the base has these.")

    @property
    def is_done(self) -> bool:
        return self.is_played and not self.suspects


@dataclass(frozen=True)
class Changes:
    """What a run's comparison has shown."""

    base: str
    open: list[Change]
    accepted: list[Change]
    views: int
    left_out: int
    unsteady: int
    routes_left: int

    @property
    def is_empty(self) -> bool:
        return not (self.views or self.open or self.accepted)

    def sentence(self) -> str:
        if self.is_empty:
            return f"No page has been compared with {self.base}."
        remarks = {
            "more accepted": len(self.accepted),
            "look unintended to a reviewer": sum(e.intent == "unintended" for e in self.open),
        }
        rest = ", ".join(f"{number} {words}" for words, number in remarks.items() if number)
        text = f"Against {self.base}: {counted(len(self.open), 'change')}"
        text += f" in {counted(self.views, 'view')}" + (f" ({rest})." if rest else ".")
        if any(each.aspect == "data" for each in self.open):
            text += " The two sides seem to hold different data, so rows were not compared."
        if self.routes_left:
            text += f" {counted(self.routes_left, 'route')} not compared to the end."
        return text


def changes_in(
    base: str, routes: Sequence[RouteComparison | None], accepted: Collection[str]
) -> Changes:
    compared = [each for each in routes if each]
    merged = merge_changes(change for each in compared for change in each.changes)
    return Changes(
        base,
        [each for each in merged if each.ids.isdisjoint(accepted)],
        [each for each in merged if not each.ids.isdisjoint(accepted)],
        sum(each.views for each in compared),
        sum(each.left_out for each in compared),
        sum(each.unsteady for each in compared),
        len(routes) - sum(each.is_done for each in compared),
    )


def merge_changes(changes: Iterable[Change]) -> list[Change]:
    """One for each cause, the most harmful first."""
    merged: list[Change] = []
    for change in sorted(changes, key=lambda each: each.rank):
        first = next((each for each in merged if {*each.causes} & {*change.causes}), None)
        if first is None:
            merged.append(change.model_copy())
        else:
            first.causes = sorted({*first.causes, *change.causes})
            first.also = sorted((first.ids | change.ids) - {first.id})
            first.routes = sorted({*first.routes, *change.routes})
    return merged
