"""What the jobs of one run share: how far the run and each of its cases have come."""

from dataclasses import dataclass, field

from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.browser_test.plans import Case
from agent_test.browser_test.results import BrowserTest, CaseResult
from agent_test.model.secrets.masking import Masker


@dataclass
class BrowserTestRun:
    """A run's state, with the folder in which it is saved."""

    folder: BrowserTestFolder
    test: BrowserTest
    masker: Masker = field(default_factory=Masker)

    def save(self) -> None:
        self.folder.save(self.test)

    def cases(self) -> list["CaseProgress"]:
        plan = self.test.plan
        if plan is None:
            return []
        consent = self.test.answer == "write" and self.folder.has_consent(plan)
        return [
            CaseProgress(
                self, number, case, self.test.results[number - 1], consent and bool(case.writes)
            )
            for number, case in enumerate(plan.cases, 1)
        ]


@dataclass
class CaseProgress:
    """One case. Without consent, a case that writes ends just before its first write."""

    run: BrowserTestRun
    number: int
    case: Case
    result: CaseResult
    may_write: bool

    @property
    def last_step(self) -> int:
        return len(self.case.steps) if self.may_write else self.case.steps_before_writing

    @property
    def check_numbers(self) -> list[int]:
        return [n for n, check in enumerate(self.case.checks, 1) if check.after <= self.last_step]

    @property
    def last_written_step(self) -> int:
        return max((self.case.writes[n - 1].step for n in self.result.writes), default=0)
