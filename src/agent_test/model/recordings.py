"""Pages and checkpoints that a person recorded. On disk the keys are aidlc-testagent's."""

from pydantic import Field

from agent_test.model.record import CamelRecord
from agent_test.model.steps import Step
from agent_test.model.urls import address_of, origin_of


class RecordedElement(CamelRecord):
    """A control of a recorded page."""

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
    """A page state that the user recorded, with the steps that lead to it."""

    name: str
    step_index: int = 0
    is_common_precondition: bool = False
    captured_at: str = ""
    snapshot: RecordedPage
    start_url: str = ""
    way: list[Step] = Field(default_factory=list, description="From a fresh, signed-in browser.")
    replayed: bool = False


def from_root(step: Step, origin: str) -> Step:
    """Removes the app's origin from a `navigate` step, so that it works at any origin."""
    if step.action == "navigate" and origin_of(step.target) == origin:
        return step.model_copy(update={"target": address_of(step.target)})
    return step


def at_origin(step: Step, origin: str) -> Step:
    if step.action == "navigate" and step.target.startswith("/"):
        return step.model_copy(update={"target": origin + step.target})
    return step
