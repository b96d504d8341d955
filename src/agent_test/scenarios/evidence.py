"""The folder of one invocation's evidence, and the results in AgileFlow's JSON."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from agent_test.config.files import now, write_json, writing
from agent_test.config.output_folder import OutputFolder, find_run_folder, new_run_folder

if TYPE_CHECKING:
    from agent_test.scenarios.results import Attempt, Result, StepResult

_HOME = Path(".agileflow", "ui-review")
_DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


class EvidenceFolder(OutputFolder):
    """The folder for the screenshots and reports of one `agent-test scenario` command."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.project = self.root.parents[len(_HOME.parts) + 1]
        self.baselines = self.project / _HOME / "baselines"
        self.reports = self.screenshots = self.root
        self.summary = self.root / "summary.json"
        self.state = self.root / ".progress.json"
        self.final_report = self.root / "report.md"
        self.junit = self.root / "junit.xml"
        self.jobs = self.root / ".jobs"

    @classmethod
    def create(cls, out: Path) -> Self:
        runs = OutputFolder(out).root / _HOME / "runs"
        return cls(new_run_folder(runs, datetime.now(), "%Y-%m-%d_%H-%M-%S"))

    @classmethod
    def find(cls, out: Path, run_id: str | None) -> Self:
        return cls(find_run_folder(OutputFolder(out).root / _HOME / "runs", run_id))

    def write(self, results: Sequence["Result"]) -> None:
        listed = []
        for result in results:
            _move_files_up(result)
            listed.append(self._result(result))
            write_json(result.folder / "results.json", listed[-1])
        statuses: list[str] = [result.status for result in results]
        counts = {"validated": "validated", "warnings": "warning", "failed": "failed"}
        summary = {
            "timestamp": now(),
            "total_scenarios": len(results),
            **{key: statuses.count(status) for key, status in counts.items()},
            "not_run": statuses.count("not_run"),
            "scenarios": listed,
        }
        write_json(self.summary, summary)

    def path_of(self, result: "Result") -> str:
        return result.folder.relative_to(self.project).as_posix() + "/"

    def _result(self, result: "Result") -> dict[str, Any]:
        scenario, shown = result.scenario, result.shown
        outcome = shown and shown.outcome
        fields = {
            "test_id": scenario.test_id,
            "story_id": scenario.story_id,
            "name": scenario.name,
            "timestamp": result.timestamp,
            "status": result.status,
            "pass_rate": result.pass_rate,
            "pass_rate_threshold": scenario.pass_rate_threshold,
            "runs": len(result.counted),
            "passed_runs": result.passed_runs,
            "attempts": len(result.attempts),
            "successful_attempts": sum(attempt.passed for attempt in result.attempts),
            "not_judged": len(result.not_judged),
            "error": result.not_run,
            "error_type": result.error_type,
            "steps": [_step(step) for step in shown.steps] if shown else [],
            "expected_result": outcome
            and {"verdict": outcome.verdict or "not_judged", "reason": outcome.reason},
            "history": [
                _attempt(result, attempt, run, number)
                for run, attempts in enumerate(result.runs, 1)
                for number, attempt in enumerate(attempts, 1)
            ],
            "evidence_path": self.path_of(result),
        }
        return _without_blanks(fields)


def folder_name(test_id: str) -> str:
    name = re.sub(r"[^\w-]+", "-", test_id).strip("-")[:80]
    return f"scenario-{name}".strip("-") if not name or _DEVICES.fullmatch(name) else name


def _move_files_up(result: "Result") -> None:
    """The pictures of the attempt that is reported lie beside results.json."""
    shown = result.shown
    with writing(result.folder):
        result.folder.mkdir(exist_ok=True)
        if shown and shown.folder.is_dir() and shown.folder != result.folder:
            for file in list(shown.folder.iterdir()):
                file.replace(result.folder / file.name)
            shown.folder.rmdir()
    if shown:
        shown.folder = result.folder


def _step(step: "StepResult") -> dict[str, Any]:
    keys = ("index", "name", "status", "duration_ms", "screenshot", "error", "error_type")
    more = {"notes": step.notes or None, "files": step.files or None}
    return _without_blanks({key: getattr(step, key) for key in keys} | more)


def _attempt(result: "Result", attempt: "Attempt", run: int, number: int) -> dict[str, Any]:
    failure = attempt.failure
    fields = {
        "run": run,
        "attempt": number,
        "status": "not_run" if attempt.not_run else "failed" if failure else "passed",
        "failed_step": failure and failure.index,
        "error": failure and failure.error,
        "error_type": failure and failure.error_type,
        "writes": attempt.writes,
        "folder": attempt.folder.relative_to(result.folder).as_posix(),
    }
    if fields["status"] == "passed" and not attempt.passed:
        fields["status"] = "not_judged"
    return _without_blanks(fields)


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
