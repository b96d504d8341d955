"""What became of a scenario's steps, attempts and runs, and the status that follows from them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from agent_test.scenarios.model import Scenario

ErrorType = Literal["timeout", "assertion", "agent_error", "infrastructure"]
Status = Literal["failed", "not_run", "warning", "validated"]
StepStatus = Literal["passed", "failed", "skipped", "not_judged"]
Verdict = Literal["PASS", "FAIL", "UNSURE"]

WORST_FIRST: tuple[Status, ...] = ("failed", "not_run", "warning", "validated")
NO_MODEL = "there is no model to judge it"
_MAX_SHORTFALL_TO_WARN = 100  # thousandths below the threshold


@dataclass
class ProseAssertion:
    """An assertion in plain words for a model to judge, with the page as it then was."""

    says: str
    url: str
    tree: str
    picture: Path | None
    verdict: Verdict | None = None
    reason: str = NO_MODEL

    def describe(self) -> str:
        return f'"{self.says}": {self.reason}'


@dataclass
class StepResult:
    """What became of one entry of `steps:` in one attempt."""

    index: int
    name: str
    status: StepStatus = "skipped"
    duration_ms: int = 0
    screenshot: str | None = None  # like `files`, a name in the attempt's folder
    files: list[str] = field(default_factory=list)
    error: str | None = None
    error_type: ErrorType | None = None
    notes: list[str] = field(default_factory=list)  # what was seen, or why it was not judged
    claims: list[ProseAssertion] = field(default_factory=list)
    has_unjudged_check: bool = False  # other than a claim: a new baseline, for one


@dataclass
class Attempt:
    """One pass through the steps. A run has several if it is retried."""

    folder: Path
    steps: list[StepResult]
    writes: list[str] = field(default_factory=list)
    stopped: list[str] = field(default_factory=list)  # writes to other sites
    changed_data: bool = False  # it made a write other than signing in
    not_run: str | None = None  # why it says nothing about the app, if so
    needs_consent: bool = False  # it was not run because no one has allowed its writes
    outcome: ProseAssertion | None = None  # the scenario's `expected_result`

    @property
    def failure(self) -> StepResult | None:
        return next((step for step in self.steps if step.status == "failed"), None)

    @property
    def passed(self) -> bool:
        """Whether every step was taken and held. One that was not judged did not."""
        return self.failure is None and self.not_run is None and not _unjudged(self)

    @property
    def claims(self) -> list[ProseAssertion]:
        made = [claim for step in self.steps for claim in step.claims]
        return [*made, self.outcome] if self.outcome else made


@dataclass
class Result:
    """All runs of one scenario, and the status that follows from them."""

    scenario: Scenario
    folder: Path
    timestamp: str
    runs: list[list[Attempt]] = field(default_factory=list)  # each ends with the one that counts
    not_run: str | None = "the run was cut short"  # why not all of its runs were made
    error_type: ErrorType | None = None  # of that

    @property
    def attempts(self) -> list[Attempt]:
        return [attempt for run in self.runs for attempt in run]

    @property
    def counted(self) -> list[Attempt]:
        return [run[-1] for run in self.runs if run and run[-1].not_run is None]

    @property
    def passed_runs(self) -> int:
        return sum(attempt.passed for attempt in self.counted)

    @property
    def pass_rate(self) -> float:
        return round(self.passed_runs / len(self.counted), 3) if self.counted else 0.0

    @property
    def shown(self) -> Attempt | None:
        """The attempt that the report lists: the first that counts as failed, if any."""
        failed = (attempt for attempt in self.counted if attempt.failure)
        unjudged = (attempt for attempt in self.counted if _unjudged(attempt))
        return next(failed, None) or next(unjudged, None) or next(reversed(self.attempts), None)

    @property
    def not_judged(self) -> list[StepResult]:
        return max(map(_unjudged, self.counted), key=len, default=[])

    @property
    def status(self) -> Status:
        """A run that was not judged is no pass, and yet no reason to call the scenario failed."""
        not_failed = sum(attempt.failure is None for attempt in self.counted)
        rate = not_failed / len(self.counted) if self.counted else 0.0
        shortfall = round(self.scenario.pass_rate_threshold * 1000) - round(rate * 1000)
        if self.counted and (shortfall > _MAX_SHORTFALL_TO_WARN or not not_failed):
            return "failed"
        if self.not_run:
            return "not_run"
        return "warning" if shortfall > 0 or self.not_judged else "validated"


def _unjudged(attempt: Attempt) -> list[StepResult]:
    return [step for step in attempt.steps if step.status == "not_judged"]


def apply_verdicts(attempt: Attempt) -> None:
    """Call once, when the claims have been judged or cannot be."""
    for step in attempt.steps:
        if not step.claims or step.status == "failed":
            continue
        step.notes += [each.describe() for each in step.claims if each.verdict == "PASS"]
        unsure = [each.describe() for each in step.claims if each.verdict in (None, "UNSURE")]
        step.notes += unsure
        step.status = "not_judged" if unsure or step.has_unjudged_check else "passed"
        if wrong := next((each for each in step.claims if each.verdict == "FAIL"), None):
            _fail_step(attempt, step, wrong)
    if (outcome := attempt.outcome) is None or outcome.verdict == "PASS":
        return
    picture = outcome.picture.name if outcome.picture else None
    last = StepResult(len(attempt.steps), "Expected result", "not_judged", screenshot=picture)
    if outcome.verdict == "FAIL":
        attempt.steps.append(last)
        _fail_step(attempt, last, outcome)
    elif not any(step.notes or step.error for step in attempt.steps):  # it is the only check
        last.notes, last.claims = [outcome.describe()], [outcome]
        attempt.steps.append(last)
        attempt.outcome = None


def _fail_step(attempt: Attempt, step: StepResult, claim: ProseAssertion) -> None:
    step.status, step.error_type, step.error = "failed", "assertion", claim.describe()
    if step.screenshot:
        picture = attempt.folder / step.screenshot
        step.screenshot = picture.replace(picture.with_stem(f"{picture.stem}_FAILED")).name
