"""The job in which an agent performs one scenario. The test is what ran, not what it says."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.sessions import Handler, SessionOptions
from agent_test.agents.browsing.verbs import SUITE_VERBS, VERBS
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.agents.rendering import prompt_lines
from agent_test.browser.tab import Tab
from agent_test.model.secrets.masking import MASK, Masker
from agent_test.suite.agents.recording import AgentRecorder
from agent_test.suite.records import PlannedScenario, Recording

GENERATOR = "suite-generator"
_MAX_STEPS = 60


@dataclass(frozen=True)
class NotRecorded:
    """Why a scenario has no test."""

    cause: Literal["bug", "needs-write", "blocked"]
    reason: str

    def describe(self) -> str:
        needs_write = self.cause == "needs-write"
        return f"it needs --safe-to-mutate: {self.reason}" if needs_write else self.reason


@dataclass(frozen=True)
class GeneratorSetup:
    """What the generators of one suite share."""

    url: str
    pictures: Path
    masker: Masker
    guide: str = ""
    may_write: bool = False
    on_end: Callable[["GeneratorJob"], None] = lambda _: None


class GeneratorJob:
    """Has an agent perform one scenario. Its `outcome` is the recording, or why there is none."""

    def __init__(self, scenario: PlannedScenario, setup: GeneratorSetup) -> None:
        self.scenario = scenario
        self.session = f"generator-{secrets.token_hex(5)}"
        self.outcome: Recording | NotRecorded | None = None
        self.recorder = AgentRecorder()
        self._setup = setup
        mask = setup.masker.text
        self.job = Job(
            agent=GENERATOR,
            title=f"Record {scenario.id}",
            template="suite-generator.md",
            inputs={
                "TITLE": mask(scenario.title),
                "DESCRIPTION": mask(scenario.description),
                "STEPS": list(map(mask, scenario.steps)),
                "START_URL": mask(setup.url),
                "GUIDE": prompt_lines(mask(setup.guide)),
                "MAY_WRITE": setup.may_write,
                "VERBS": VERBS | SUITE_VERBS,
            },
            schema="suite-recording-result.schema.json",
            screenshots_dir=setup.pictures / self.session,
            session=self.session,
        )

    def session_options(
        self,
        verbs: Mapping[str, Handler] | None = None,
        new_tab: Callable[[], Awaitable[Tab]] | None = None,
    ) -> SessionOptions:
        """`verbs` and `new_tab` are those of a browser that may write."""
        recorder = self.recorder
        return SessionOptions(
            {**(verbs or {}), "start": recorder.start, "expect": recorder.expect},
            new_tab,
            on_grant=recorder.reset,
            prepare=recorder.prepare,
            on_step=recorder.on_step,
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        if record is None or not record.steps:
            raise ResultRejected("You have not looked at the app. Begin with `start URL`.")
        cause, note = result["outcome"], self._setup.masker.text(result.get("note", "")).strip()
        if cause == "recorded":
            self._end(self._recording(note))
            return
        if not note:
            raise ResultRejected("note: say what happened.")
        if cause == "bug":
            if not self.recorder.failures:
                raise ResultRejected("A bug needs evidence: run the `expect` that it makes fail.")
            assertion, evidence = list(self.recorder.failures.items())[-1]
            note = f"{note} ({assertion}: {evidence})"
        self._end(NotRecorded(cause, note))

    def give_up(self, reason: str) -> None:
        self._end(NotRecorded("blocked", reason))

    def _end(self, outcome: Recording | NotRecorded) -> None:
        self.outcome = outcome
        self._setup.on_end(self)

    def _recording(self, note: str) -> Recording:
        recorder = self.recorder
        if not recorder.has_started:
            raise ResultRejected(
                "Nothing was recorded. Run `start URL`, then the steps and `expect`."
            )
        if recorder.stopped:
            raise ResultRejected(
                "A request was stopped in this recording, so no test can hold it. `start` again "
                "without the step that sent it, or give the outcome needs-write."
            )
        recording = recorder.recording()
        steps = recording.steps
        last_action = max(index for index, step in enumerate(steps) if not step.assertion)
        assertions = [step.assertion.kind for step in steps[last_action:] if step.assertion]
        if not set(assertions) - {"no-errors"}:
            raise ResultRejected("End with an `expect` of what the last step should bring about.")
        if len(steps) > _MAX_STEPS:
            raise ResultRejected(
                f"A test has at most {_MAX_STEPS} steps. `start` again, with no detour."
            )
        if any(MASK in step.describe() for step in steps):
            raise ResultRejected(
                f"A step holds a secret, shown as {MASK}. `start` again without it."
            )
        if recorder.failures and not note:
            raise ResultRejected(
                f"These did not hold: {'; '.join(recorder.failures)}. If the app is at fault, give "
                "the outcome bug. If they were your own mistakes, say so under `note`."
            )
        if recorder.failures:  # so that whoever reviews the plan sees what was given up
            return recording.model_copy(update={"unmet": [*recorder.failures], "note": note})
        return recording
