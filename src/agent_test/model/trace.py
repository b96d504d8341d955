"""A trace: what each step of a list brought about, across page loads."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import Field

from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Snapshot
from agent_test.model.record import Record
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step


class Trace(Record):
    """The observations of the steps that were played, in order, and what stopped them, if anything.

    The step that met the obstacle has the last observation, unless it was interrupted.
    """

    version: Literal[1] = 1
    observations: list[Observation] = Field(default_factory=list)
    obstacle: Obstacle | None = None
    stopped_at: Step | None = None  # the step that met the obstacle

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(each.step for each in self.observations)

    @property
    def failure(self) -> str | None:
        """The obstacle and its step in words, such as `click button "Save": it is disabled`."""
        if self.obstacle is None or self.stopped_at is None:
            return None
        return f"{self.stopped_at.describe()}: {self.obstacle}"

    def masked(self, masker: Masker) -> Self:
        """A copy without secrets, and without pictures or binary messages: those may hold some."""
        observations = [
            replace(
                each,
                before=_with_masked_links(each.before, masker),
                after=_with_masked_links(each.after, masker),
                picture=None,
                socket_messages=[
                    (url, "" if isinstance(message, bytes) else message)
                    for url, message in each.socket_messages
                ],
            )
            for each in self.observations
        ]
        return masker.record(self.model_copy(update={"observations": observations}))


def _with_masked_links(page: Snapshot, masker: Masker) -> Snapshot:
    """These addresses are the keys of a dict, which the masker leaves alone. A view is dropped."""
    links = {masker.address(url): labels for url, labels in page.hidden_links.items()}
    return replace(page, hidden_links=links, view=None)
