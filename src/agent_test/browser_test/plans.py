"""The plan for a request in plain words: cases, with their steps, checks and writes."""

from typing import Literal

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.steps import Locator, Step, expect
from agent_test.model.text import quoted

PLANNER, READER, WRITER = "browser-test-planner", "browser-tester", "browser-writer"
JUDGE = "screenshot-judge"

CheckKind = Literal["text", "no-text", "url", "count", "value", "no-errors", "judgment"]
_STATES = ("checked", "unchecked", "enabled", "disabled")  # that a `value` check may expect


class PlannedCheck(Record):
    """Something that should hold after a step."""

    says: str
    kind: CheckKind
    after: int  # the number of the step that it follows; 0 is the start page
    expected: str = ""
    target: str | None = None  # a CSS selector

    def as_step(self, locator: Locator | None = None) -> Step:
        """The `assert` step that means the same. `locator` is for a check that has no `target`."""
        if self.kind == "judgment":
            return expect("prose", self.says)
        if self.kind in ("url", "no-errors"):
            return expect(self.kind, self.expected)
        if self.target:  # all but a count look at the first match only
            locator = Locator(selector=self.target, nth=None if self.kind == "count" else 0)
        is_state = self.kind == "value" and self.expected in _STATES
        return expect("state" if is_state else self.kind, self.expected, locator)


class PlannedWrite(Record):
    """A use of a control that changes data. The user must confirm it."""

    step: int
    page: str  # a path, or a pattern such as /orders/:id
    control: str
    row: str | None = None
    action: Literal["click", "enter", "select"] = "click"
    option: str | None = None
    confirm: bool = False  # a dialog or page of the app then asks whether the user is sure
    what: str

    def describe(self) -> str:
        """All that a yes to it allows."""
        act = {
            "click": "click",
            "enter": "press Enter in",
            "select": f"choose {quoted(self.option or '')} in",
        }[self.action]
        row = f" in the row {quoted(self.row)}" if self.row else ""
        sequel = ", and answer its confirmation" if self.confirm else ""
        return f"on {self.page}, {act} {quoted(self.control)}{row}{sequel}: {self.what}"


class Case(Record):
    """One test case: steps in plain words, with their checks and writes."""

    title: str
    mode: Literal["read", "write"]
    start: str
    steps: list[str]
    checks: list[PlannedCheck]
    writes: list[PlannedWrite] = Field(default_factory=list)

    @property
    def steps_before_writing(self) -> int:
        return min((write.step - 1 for write in self.writes), default=len(self.steps))


class Candidate(Record):
    """A write that the request only implies. It is never made."""

    case: int | None = None
    text: str


class Plan(Record):
    """The planner's result."""

    cases: list[Case] = Field(default_factory=list)
    write_candidates: list[Candidate] = Field(default_factory=list)
    unplannable: list[str] = Field(default_factory=list)

    def describe_writes(self) -> list[str]:
        return [
            f"Case {number}: {write.describe()}"
            for number, case in enumerate(self.cases, 1)
            for write in case.writes
        ]
