"""Runs the flow in process, in a real browser, with lists of commands in place of agents."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

import pytest

from agent_test.agents.assignment import Assignment
from agent_test.agents.jobs import JobFailed
from agent_test.browser_test.folder import BrowserTestFolder
from agent_test.browser_test.options import BrowserTestOptions
from agent_test.browser_test.plans import JUDGE, PLANNER
from agent_test.browser_test.run import BrowserTestResult, run_browser_test
from agent_test.command.agent_sources import HostAgents
from agent_test.command.base import Context
from agent_test.config.config import Config
from tests.site_kit import PATIENT


class ScriptedAgents:
    """Each worker takes the next script: commands, then perhaps a result or an error to raise."""

    command = None

    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder: BrowserTestFolder | None = None
        self.plans: list[dict] = []
        self.scripts: list[Sequence] = []
        self.judgments: list[dict] = []
        self.assignments: list[Assignment] = []
        self.replies: list[tuple[str, str]] = []
        self.refusals: list[str] = []

    async def run(self, url: str, case: dict, *scripts: Sequence, **options) -> BrowserTestResult:
        self.folder = BrowserTestFolder.create(self.out, url, "See to it.")
        self.plans.append({"cases": [case]})
        return await self.resume(*scripts, **{"safe_to_mutate": True} | options)

    async def resume(
        self, *scripts: Sequence, ask=None, credentials=None, **flags
    ) -> BrowserTestResult:
        self.scripts = list(scripts)
        options = BrowserTestOptions.of(out=self.out, run=self.folder.root.name, **flags)
        config, agents = Config(limits=PATIENT), HostAgents(self)
        return await run_browser_test(
            options, Context(config, print, ask, agents, credentials=credentials)
        )

    async def perform(self, assignment: Assignment) -> None:
        self.assignments.append(assignment)
        if assignment.job.agent == PLANNER:
            await assignment.browser.run(["open", "/"])
            while self.plans and not self._submit(assignment, self.plans.pop(0)):
                pass
        elif assignment.job.agent == JUDGE:
            self._submit(assignment, {"judgments": self.judgments})
        elif self.scripts:
            for move in [*self.scripts.pop(0), {"judgments": []}]:
                if isinstance(move, Exception):
                    raise move
                if isinstance(move, str):
                    reply = await assignment.browser.run(shlex.split(move))
                    self.replies.append((move, reply.text))
                elif not assignment.is_over:
                    self._submit(assignment, move)
        if not assignment.is_over:
            raise JobFailed("its agent ended without a result")

    def said(self, command: str) -> list[str]:
        return [text for given, text in self.replies if given == command]

    def _submit(self, assignment: Assignment, result: dict) -> bool:
        taken, text = assignment.submit(json.loads(json.dumps(result)))
        if not taken:
            self.refusals.append(text)
        return taken


@pytest.fixture
def agents(tmp_path: Path) -> ScriptedAgents:
    """Scripted agents, with an output folder of their own."""
    return ScriptedAgents(tmp_path / "out")
