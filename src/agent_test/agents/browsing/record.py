"""A masked record of a browser session, against which an agent's claims are checked."""

from pathlib import Path

from pydantic import Field

from agent_test.model.findings import Kind, Severity
from agent_test.model.record import Record
from agent_test.model.steps import Step
from agent_test.model.traffic import JudgedRequest


class RecordedSymptom(Record):
    """A suspected bug that the checks found after one of the agent's steps."""

    id: str  # the id that a finding of it has
    kind: Kind
    severity: Severity
    title: str
    detail: str
    expected: str
    url: str
    doubtful: bool  # a stopped request may be behind it
    is_error: bool = True  # or else it does not bear on a check for errors


class RecordedStep(Record):
    """One step of an agent, and what came of it."""

    number: int  # from 1, as in the reply
    step: Step
    url: str  # of the page that it led to
    symptoms: list[RecordedSymptom] = Field(default_factory=list)
    leads: list[str] = Field(default_factory=list)  # the titles of what may be right after all
    stopped: list[JudgedRequest] = Field(default_factory=list)  # requests that the step depended on
    unsent: list[JudgedRequest] = Field(default_factory=list)  # also what the page sends anyway
    declined: bool = False  # the page asked for a confirmation, and got none
    lacks_content: bool = False  # the page that it led to is empty because one was stopped
    wrote: bool = False  # a write was let through, under --safe-to-mutate
    screenshots: list[Path] = Field(default_factory=list)  # of the page as the step left it


class SessionRecord(Record):
    """All the steps, requests and screenshots of one browser session."""

    steps: list[RecordedStep] = Field(default_factory=list)
    stopped: list[JudgedRequest] = Field(default_factory=list)  # each kind of request once, counted
    posts_allowed: list[JudgedRequest] = Field(default_factory=list)
    screenshots: list[Path] = Field(default_factory=list)
    commands: int = 0
    last_used: float  # by time.monotonic(); until the first command, when it was granted
    blocked: str | None = None  # why the app could no longer be reached, if so

    def steps_to(self, number: int) -> list[Step]:
        """Returns the steps that reproduce step `number`, from the last `open` before it."""
        steps = [each.step for each in self.steps[:number]]
        loads = (index for index, step in enumerate(steps) if step.action == "navigate")
        return steps[max(loads, default=0) :]
