"""The job of running one case. Verdicts come from what was recorded, not from the agent's word."""

from collections.abc import Mapping
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.verbs import CASE_VERBS, VERBS
from agent_test.agents.jobs import Job, JobFailed, ResultRejected
from agent_test.agents.rendering import prompt_lines
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import READER, WRITER, PlannedCheck
from agent_test.browser_test.results import ErrorKind, PageError
from agent_test.model.text import quoted
from agent_test.model.urls import address_of
from agent_test.policy.gate import request_kind

LEAST_TOOL_USES = 5

_ERROR_KINDS: dict[str, ErrorKind] = {
    "http-5xx": "5xx",
    "error-screen": "error-ui",
    "console-error": "js",
    "http-4xx": "4xx",
    "broken-image": "4xx",
    "blank-page": "blank",
    "slow": "slow",
    "hang": "slow",
}
_USES_A_CONTROL = ("click", "dblclick", "rightclick", "drag", "upload", "press", "select")


class CaseJob:
    """Has an agent carry out one case in the browser."""

    def __init__(self, progress: CaseProgress, origin: str) -> None:
        self.progress = progress
        self.session = progress.run.folder.session(f"case{progress.number}")
        self._origin = origin
        self._record: SessionRecord | None = None
        self._ended_incomplete = False  # the last agent gave a result, which says what it lacks

    @property
    def job(self) -> Job:
        """Made anew for each attempt, as an earlier one may have made a write."""
        progress, run = self.progress, self.progress.run
        verbs = VERBS | {k: v for k, v in CASE_VERBS.items() if k != "write" or progress.may_write}
        return Job(
            agent=WRITER if progress.may_write else READER,
            title=f"Case {progress.number}: {progress.case.title}",
            template="browser-worker.md",
            inputs={
                "TITLE": progress.case.title,
                "START_URL": self._origin + progress.case.start,
                "REQUEST": prompt_lines(run.masker.text(run.test.request)),
                "SCRIPT": _script(progress),
                "MAY_WRITE": progress.may_write,
                "HAS_WRITTEN": bool(progress.result.writes),
                "IS_CUT_SHORT": progress.last_step < len(progress.case.steps),
                "LEAST_TOOL_USES": LEAST_TOOL_USES,
                "VERBS": verbs,
            },
            schema="case-result.schema.json",
            screenshots_dir=run.folder.root / f"case-{progress.number}",
            session=self.session,
        )

    def start_attempt(self, record: SessionRecord) -> None:
        """A fresh agent starts over, but what came before a write cannot be done again."""
        self.store_attempt()
        progress, result = self.progress, self.progress.result
        last = progress.last_written_step
        result.checks = {n: made for n, made in result.checks.items() if made.check.after < last}
        if not result.writes:
            result.steps, result.errors, result.held_back = [], [], []
        self._record, self._ended_incomplete = record, False

    def store_attempt(self) -> None:
        """Stores the steps and errors of the attempt that has ended."""
        record, self._record = self._record, None
        if record is None:
            return
        result, folder = self.progress.result, self.progress.run.folder
        result.tool_uses = record.commands
        for step in record.steps:
            result.steps.append(step.step)
            if step.stopped or step.declined:
                result.held_back.append(len(result.steps))
            if step.step.action not in _USES_A_CONTROL:
                kinds = (request_kind(e.method, e.url, e.operation) for e in step.unsent)
                result.unprompted = sorted({*result.unprompted, *kinds})
            for symptom in (each for each in step.symptoms if each.is_error):
                if not symptom.doubtful and all(each.id != symptom.id for each in result.errors):
                    error = PageError(
                        id=symptom.id,
                        page=address_of(symptom.url),
                        kind=_ERROR_KINDS.get(symptom.kind, "page-error"),
                        detail=symptom.title,
                        screenshot=next(map(folder.relative, step.screenshots), None),
                    )
                    result.errors.append(error)

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        assert record is not None
        progress, own = self.progress, self.progress.result
        has_evidence = record.commands >= LEAST_TOOL_USES and bool(record.steps)
        if has_evidence:
            self._store_judgments(result.get("judgments", []))
        else:
            own.checks = {n: made for n, made in own.checks.items() if made.verdict == "FAIL"}
        self.store_attempt()
        own.incomplete = (
            self._why_incomplete(result.get("obstacle")) if has_evidence else "no evidence"
        )
        own.finished = own.incomplete is None
        if own.finished and progress.case.writes and not progress.may_write:
            own.end_before_write()
        progress.run.save()
        if not own.finished:
            self._ended_incomplete = True
            raise JobFailed(f"it is incomplete ({own.incomplete})")

    def give_up(self, reason: str) -> None:
        self.store_attempt()
        result = self.progress.result
        if not self._ended_incomplete:
            result.incomplete = reason
        result.finished = True
        self.progress.run.save()

    def _store_judgments(self, judgments: list[Mapping[str, Any]]) -> None:
        given = {each["check"]: each for each in judgments}
        due = {
            number: made
            for number, made in self.progress.result.checks.items()
            if made.check.kind == "judgment" and made.verdict == "UNSURE"
        }
        last = self.progress.last_written_step
        if missing := [n for n, made in due.items() if n not in given and made.check.after >= last]:
            raise ResultRejected(*(f"judgments: give your verdict on check {n}." for n in missing))
        for number in due.keys() & given.keys():
            due[number].verdict = given[number]["verdict"]
            due[number].evidence = self.progress.run.masker.text(given[number]["evidence"])

    def _why_incomplete(self, obstacle: str | None) -> str | None:
        progress, checks = self.progress, self.progress.result.checks
        reported = progress.run.masker.text(obstacle) if obstacle else None
        if any(made.verdict == "INCOMPLETE" for made in checks.values()):
            return "a request that it depends on was stopped"
        if any(number not in checks for number in progress.check_numbers):
            return reported or "no evidence"
        if progress.may_write and len(progress.result.writes) < len(progress.case.writes):
            return reported or "a write was not made"
        return reported if all(made.verdict != "FAIL" for made in checks.values()) else None


def _script(progress: CaseProgress) -> list[str]:
    """The steps in order, each followed by its checks."""
    case, written, lines = progress.case, progress.last_written_step, []
    writes = {write.step: (number, write) for number, write in enumerate(case.writes, 1)}
    for step, text in enumerate(["Open the start page.", *case.steps[: progress.last_step]]):
        done = " (DONE EARLIER: do not repeat it)" if 0 < step <= written else ""
        lines.append(f"Step {step}{done}: {text}")
        if step in writes and not done:
            number, write = writes[step]
            lines.append(f"=> Do this step with `write {number} TARGET`: {write.describe()}")
        lines += [
            f"=> {_check_instruction(number, check)}"
            for number, check in enumerate(case.checks, 1)
            if check.after == step >= written
        ]
    return lines


def _check_instruction(number: int, check: PlannedCheck) -> str:
    targets = {"count": " SELECTOR", "value": " TARGET"}
    command = f"check {number}{'' if check.target else targets.get(check.kind, '')}"
    expected = f" {quoted(check.expected)}" if check.expected or check.kind == "value" else ""
    place = f" in {check.target}" if check.target else ""
    return f"Then run `{command}` ({check.kind}{expected}{place}): {check.says}"
