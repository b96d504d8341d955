"""The job that decides a case's UNSURE checks from their screenshots."""

from collections.abc import Mapping
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.browser_test.agents.progress import CaseProgress
from agent_test.browser_test.plans import JUDGE
from agent_test.browser_test.results import CheckResult


def unsure_checks(progress: CaseProgress) -> dict[int, CheckResult]:
    checks = {} if progress.result.pictures_judged else progress.result.checks
    return {n: made for n, made in checks.items() if made.verdict == "UNSURE" and made.screenshot}


class ScreenshotJudgeJob:
    """Has an agent decide a case's UNSURE checks from their screenshots."""

    def __init__(self, progress: CaseProgress) -> None:
        self._progress = progress
        self._checks = unsure_checks(progress)
        folder = progress.run.folder
        pictures = {n: folder.inside(made.screenshot) for n, made in self._checks.items()}
        self.job = Job(
            agent=JUDGE,
            title=f"Screenshots of case {progress.number}",
            template="screenshot-judge.md",
            inputs={
                "TITLE": progress.case.title,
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
            raise ResultRejected(
                f"judgments: give one for each of the checks {sorted(self._checks)}."
            )
        for number, made in self._checks.items():
            made.verdict = given[number]["verdict"]
            made.evidence = self._progress.run.masker.text(given[number]["evidence"])
            made.from_screenshot = made.verdict != "UNSURE"
        self._close()

    def give_up(self, reason: str) -> None:
        self._close()

    def _close(self) -> None:
        self._progress.result.pictures_judged = True
        self._progress.run.save()
