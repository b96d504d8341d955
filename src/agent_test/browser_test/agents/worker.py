"""A worker's job: one case. Its verdicts come from what was recorded, not from its word."""

from collections.abc import Mapping
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.verbs import CASE_VERBS, VERBS
from agent_test.agents.jobs import Job, JobFailed, Refused
from agent_test.agents.rendering import prompt_lines
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import READER, WRITER, PlannedCheck
from agent_test.browser_test.results import NOT_CONFIRMED, ErrorKind, PageError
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


class Working:
    def __init__(self, sheet: CaseProgress, origin: str) -> None:
        self.sheet = sheet
        self.session = sheet.book.folder.session(f"case{sheet.number}")
        self._origin = origin
        self._record: SessionRecord | None = None
        self._ended_incomplete = False  # the last agent gave a result, which says what it lacks

    @property
    def job(self) -> Job:
        """Made anew for each attempt, as an earlier one may have spent a write."""
        sheet, book = self.sheet, self.sheet.book
        verbs = VERBS | {k: v for k, v in CASE_VERBS.items() if k != "write" or sheet.may_write}
        return Job(
            agent=WRITER if sheet.may_write else READER,
            title=f"Case {sheet.number}: {sheet.case.title}",
            template="browser-worker.md",
            inputs={
                "TITLE": sheet.case.title,
                "START_URL": self._origin + sheet.case.start,
                "REQUEST": prompt_lines(book.masker.text(book.test.request)),
                "SCRIPT": _script(sheet),
                "MAY_WRITE": sheet.may_write,
                "HAS_WRITTEN": bool(sheet.result.writes),
                "IS_CUT_SHORT": sheet.last_step < len(sheet.case.steps),
                "LEAST_TOOL_USES": LEAST_TOOL_USES,
                "VERBS": verbs,
            },
            schema="case-result.schema.json",
            screenshots_dir=book.folder.root / f"case-{sheet.number}",
            session=self.session,
        )

    def begin(self, record: SessionRecord) -> None:
        """A fresh agent starts over, but what came before a spent write cannot be done again."""
        self.take_in()
        sheet, result = self.sheet, self.sheet.result
        last = sheet.last_spent_step
        result.checks = {n: made for n, made in result.checks.items() if made.check.after < last}
        if not result.writes:
            result.steps, result.errors, result.held_back = [], [], []
        self._record, self._ended_incomplete = record, False

    def take_in(self) -> None:
        """Stores the steps and errors of the attempt that has ended."""
        record, self._record = self._record, None
        if record is None:
            return
        result, folder = self.sheet.result, self.sheet.book.folder
        result.tool_uses = record.commands
        for step in record.steps:
            result.steps.append(step.step)
            if step.stopped or step.declined:
                result.held_back.append(len(result.steps))
            if step.step.action not in ("click", "dblclick", "press", "select"):
                kinds = (request_kind(e.method, e.url, e.operation) for e in step.unsent)
                result.unprompted = sorted({*result.unprompted, *kinds})
            for symptom in step.symptoms:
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
        sheet, own = self.sheet, self.sheet.result
        looked = record.commands >= LEAST_TOOL_USES and bool(record.steps)
        if looked:
            self._take_judgments(result.get("judgments", []))
        else:
            own.checks = {n: made for n, made in own.checks.items() if made.verdict == "FAIL"}
        self.take_in()
        own.incomplete = self._gap(result.get("obstacle")) if looked else "no evidence"
        own.finished = own.incomplete in (None, NOT_CONFIRMED)
        sheet.book.save()
        if not own.finished:
            self._ended_incomplete = True
            raise JobFailed(f"it is incomplete ({own.incomplete})")

    def give_up(self, reason: str) -> None:
        self.take_in()
        result = self.sheet.result
        if not self._ended_incomplete:
            result.incomplete = reason
        result.finished = True
        self.sheet.book.save()

    def _take_judgments(self, judgments: list[Mapping[str, Any]]) -> None:
        given = {each["check"]: each for each in judgments}
        due = {
            number: made
            for number, made in self.sheet.result.checks.items()
            if made.check.kind == "judgment" and made.verdict == "UNSURE"
        }
        last = self.sheet.last_spent_step
        if missing := [n for n, made in due.items() if n not in given and made.check.after >= last]:
            raise Refused(*(f"judgments: give your verdict on check {n}." for n in missing))
        for number in due.keys() & given.keys():
            due[number].verdict = given[number]["verdict"]
            due[number].evidence = self.sheet.book.masker.text(given[number]["evidence"])

    def _gap(self, obstacle: str | None) -> str | None:
        sheet, checks = self.sheet, self.sheet.result.checks
        said = sheet.book.masker.text(obstacle) if obstacle else None
        if any(made.verdict == "INCOMPLETE" for made in checks.values()):
            return "a request that it depends on was stopped"
        if any(number not in checks for number in sheet.check_numbers):
            return said or "no evidence"
        if sheet.may_write and len(sheet.result.writes) < len(sheet.case.writes):
            return said or "a write was not made"
        if said and all(made.verdict != "FAIL" for made in checks.values()):
            return said
        return NOT_CONFIRMED if sheet.case.writes and not sheet.may_write else None


def _script(sheet: CaseProgress) -> list[str]:
    """The steps in order, each followed by its checks."""
    case, spent, lines = sheet.case, sheet.last_spent_step, []
    writes = {write.step: (number, write) for number, write in enumerate(case.writes, 1)}
    for step, text in enumerate(["Open the start page.", *case.steps[: sheet.last_step]]):
        done = " (DONE EARLIER: do not repeat it)" if 0 < step <= spent else ""
        lines.append(f"Step {step}{done}: {text}")
        if step in writes and not done:
            number, write = writes[step]
            lines.append(f"=> Do this step with `write {number} TARGET`: {write.describe()}")
        lines += [
            f"=> {_order(number, check)}"
            for number, check in enumerate(case.checks, 1)
            if check.after == step >= spent
        ]
    return lines


def _order(number: int, check: PlannedCheck) -> str:
    targets = {"count": " SELECTOR", "value": " TARGET"}
    command = f"check {number}{'' if check.target else targets.get(check.kind, '')}"
    expected = f" {quoted(check.expected)}" if check.expected or check.kind == "value" else ""
    place = f" in {check.target}" if check.target else ""
    return f"Then run `{command}` ({check.kind}{expected}{place}): {check.says}"
