"""The job that settles a case's UNSURE checks from their screenshots."""

from collections.abc import Mapping
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job, Refused
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import JUDGE
from agent_test.browser_test.results import CheckResult


def unsure_checks(sheet: CaseProgress) -> dict[int, CheckResult]:
    checks = {} if sheet.result.pictures_judged else sheet.result.checks
    return {n: made for n, made in checks.items() if made.verdict == "UNSURE" and made.screenshot}


class Settling:
    def __init__(self, sheet: CaseProgress) -> None:
        self._sheet = sheet
        self._checks = unsure_checks(sheet)
        folder = sheet.book.folder
        pictures = {n: folder.inside(made.screenshot) for n, made in self._checks.items()}
        self.job = Job(
            agent=JUDGE,
            title=f"Screenshots of case {sheet.number}",
            template="screenshot-judge.md",
            inputs={
                "TITLE": sheet.case.title,
                "CHECKS": [
                    [str(n), made.check.says, made.evidence, str(pictures[n])]
                    for n, made in self._checks.items()
                ],
            },
            schema="case-result.schema.json",
            pictures=tuple(filter(None, pictures.values())),
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        given = {each["check"]: each for each in result.get("judgments", [])}
        if given.keys() != self._checks.keys():
            raise Refused(f"judgments: give one for each of the checks {sorted(self._checks)}.")
        for number, made in self._checks.items():
            made.verdict = given[number]["verdict"]
            made.evidence = self._sheet.book.masker.text(given[number]["evidence"])
            made.from_screenshot = made.verdict != "UNSURE"
        self._close()

    def give_up(self, reason: str) -> None:
        self._close()

    def _close(self) -> None:
        self._sheet.result.pictures_judged = True
        self._sheet.book.save()
