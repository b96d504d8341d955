"""The folder of one `browser-test` run, and the user's consent to that run's writes."""

import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from agent_test.browser_test.legacy import upgraded
from agent_test.browser_test.plans import Plan
from agent_test.browser_test.results import BrowserTest
from agent_test.config import private
from agent_test.config.files import write_json, writing
from agent_test.config.output_folder import (
    OutputFolder,
    find_run_folder,
    new_run_folder,
)
from agent_test.engine.sign_in.files import saved_sign_in
from agent_test.model.errors import BadInput
from agent_test.model.urls import origin_of

_RUNS = Path(".scratch", "browser-test")


class BrowserTestFolder(OutputFolder):
    """Where one run's state, screenshots, saved scenarios and report are."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.reports = self.screenshots = self.root
        self.state = self.root / "run.json"
        self.final_report = self.root / "REPORT.md"
        self.scenarios = self.root / "scenarios"
        self.jobs = self.root / ".jobs"
        self.copy = ""  # the name of the sandbox that the app runs on, if any

    @classmethod
    def create(cls, out: Path, url: str, request: str) -> Self:
        runs = OutputFolder(out).root / _RUNS
        root = new_run_folder(runs, datetime.now(UTC), "%Y%m%d-%H%M%S")
        folder = cls(root)
        scope = {"origin": origin_of(url), "state": str(saved_sign_in(url))}
        write_json(root / "scope.json", scope)
        folder.save(BrowserTest(run_id=root.name, url=url, request=request))
        return folder

    @classmethod
    def find(cls, out: Path, run_id: str | None) -> Self:
        return cls(find_run_folder(OutputFolder(out).root / _RUNS, run_id))

    def load(self) -> BrowserTest:
        try:
            return upgraded(BrowserTest.model_validate_json(self.state.read_bytes()))
        except (OSError, ValidationError):
            raise BadInput(f"{self.state} is missing or damaged. Start a new run.") from None

    def save(self, test: BrowserTest) -> None:
        write_json(self.state, test.model_dump(mode="json"))

    def session(self, tag: str) -> str:
        """Two projects may start a run in the same second, so the folder is part of the tag."""
        return f"bt-{self.root.name}-{tag}-{hashlib.sha256(bytes(self.root)).hexdigest()[:4]}"

    def relative(self, picture: Path) -> str:
        return picture.relative_to(self.root).as_posix()

    def token_for(self, plan: Plan) -> str:
        """Stands for this very plan in this very run."""
        cases = [case.model_dump(mode="json") for case in plan.cases]
        return hashlib.sha256(json.dumps([str(self.root), cases]).encode()).hexdigest()[:16]

    def save_consent(self, plan: Plan) -> None:
        """Kept outside the project, so that no file in there can stand in for the user."""
        with writing(private.state_folder()):
            private.write_private(private.CONSENTS, self.token_for(plan), {"copy": self.copy})

    def has_consent(self, plan: Plan) -> bool:
        """A yes to writing on a copy holds for no other data."""
        consent = private.read_private(private.CONSENTS, self.token_for(plan))
        return consent is not None and consent.get("copy", "") in ("", self.copy)
