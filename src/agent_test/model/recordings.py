"""What a person recorded by hand: checkpoints and use cases. On disk the keys are aidlc's."""

from typing import Literal

from pydantic import Field

from agent_test.model.record import CamelRecord
from agent_test.model.steps import Step
from agent_test.model.urls import address_of, origin_of
from agent_test.suite.records import Recording


class RecordedElement(CamelRecord):
    role: str
    name: str = ""
    selector: str = ""


class RecordedPage(CamelRecord):
    """A page at one moment."""

    url: str
    title: str = ""
    accessibility_tree: str = ""
    dom_summary: str = ""
    elements: list[RecordedElement] = Field(default_factory=list)
    captured_at: str = ""


class Checkpoint(CamelRecord):
    name: str
    step_index: int = 0
    is_common_precondition: bool = False
    captured_at: str = ""
    snapshot: RecordedPage
    start_url: str = ""
    way: list[Step] = Field(default_factory=list, description="From a fresh, signed-in browser.")
    replayed: bool = False


class RecordedEndpoint(CamelRecord):
    method: str
    path: str


class UseCase(CamelRecord):
    name: str
    description: str = ""
    start_url: str
    recording: Recording
    signed_in: bool = False
    secrets: list[str] = Field(default_factory=list, description="The variables that it reads.")
    page_writes: bool = Field(default=False, description="A page of it writes by itself.")
    first_own_step: int = Field(default=1, description="The steps before it lead to its start.")
    stopped_at: int | None = Field(default=None, description="The first step that was stopped.")
    has_written: bool = False
    replay: Literal["passed", "failed", "not tried"] = "not tried"
    notes: list[str] = Field(default_factory=list)
    sights: list[RecordedPage] = Field(default_factory=list)
    endpoints: list[RecordedEndpoint] = Field(default_factory=list)


def from_root(step: Step, origin: str) -> Step:
    """The step with no origin in it, so that it holds wherever the app is served."""
    if step.action == "navigate" and origin_of(step.target) == origin:
        return step.model_copy(update={"target": address_of(step.target)})
    return step


def at_origin(step: Step, origin: str) -> Step:
    if step.action == "navigate" and step.target.startswith("/"):
        return step.model_copy(update={"target": origin + step.target})
    return step
