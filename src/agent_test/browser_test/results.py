"""The stored state and results of a `browser-test` run. All of it is masked."""

from typing import Literal

from pydantic import Field

from agent_test.browser_test.plans import Plan, PlannedCheck
from agent_test.model.record import Record
from agent_test.model.steps import Locator, Step
from agent_test.model.traffic import SentWrite

Verdict = Literal["PASS", "FAIL", "UNSURE", "INCOMPLETE"]
ErrorKind = Literal["5xx", "error-ui", "page-error", "js", "4xx", "blank", "slow"]


class CheckResult(Record):
    """A check as it was made. With the steps before it, this is enough to make it again."""

    check: PlannedCheck  # its target is the selector that was used, if one was
    locator: Locator | None = None  # the control that it was made on, in place of a selector
    steps_before: int  # of the case's recorded steps
    url: str
    verdict: Verdict
    evidence: str
    screenshot: str | None = None  # relative to the run's folder
    from_screenshot: bool = False


class WriteLog(Record):
    """The requests of one confirmed write. It is saved first, so the write is never repeated."""

    passed: list[SentWrite] = Field(default_factory=list)
    steps: list[int] = Field(default_factory=list)  # which recorded steps made it, from 1


class PageError(Record):
    """An error that a page showed during a case."""

    id: str
    page: str
    kind: ErrorKind
    detail: str
    screenshot: str | None = None


class CaseResult(Record):
    """What the browser recorded of one case."""

    finished: bool = False
    incomplete: str | None = "not finished"  # why, for the report
    ended_before_write: bool = False  # it did all that it could without the user's consent
    tool_uses: int = 0
    steps: list[Step] = Field(default_factory=list)
    held_back: list[int] = Field(default_factory=list)  # steps whose effect was stopped, from 1
    checks: dict[int, CheckResult] = Field(default_factory=dict)  # by number, from 1, as are writes
    writes: dict[int, WriteLog] = Field(default_factory=dict)
    errors: list[PageError] = Field(default_factory=list)
    unprompted: list[str] = Field(default_factory=list)  # keys of writes that no click set off
    pictures_judged: bool = False

    @property
    def verdict(self) -> Verdict:
        verdicts = {each.verdict for each in self.checks.values()}
        if "FAIL" in verdicts:
            return "FAIL"
        return "INCOMPLETE" if self.incomplete else "UNSURE" if "UNSURE" in verdicts else "PASS"

    def end_before_write(self) -> None:
        self.finished = self.ended_before_write = True
        self.incomplete = "write not confirmed"

    def incidental_writes(self, log: WriteLog) -> list[SentWrite]:
        """The requests that passed during a confirmed write, but that its control did not send."""
        others = [each for each in log.passed if each.from_next_page or each.key in self.unprompted]
        # An autosave may use the very request that the control does.
        return others if len(others) < len(log.passed) else [e for e in others if e.from_next_page]


class BrowserTest(Record):
    """The state of one run."""

    run_id: str
    url: str
    request: str
    signed_in: bool = False
    signed_in_by_hand: bool = False
    login_url: str | None = None  # where the planner was asked to sign in
    plan: Plan | None = None
    answer: Literal["write", "read-only", "cancel"] | None = None
    results: list[CaseResult] = Field(default_factory=list)  # one for each case of the plan
    cost_usd: float = 0.0
