"""The graph of states that the sweep saw on a route, from which its journeys are planned."""

from typing import Literal

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.steps import Step, Steps

Effect = Literal[
    "in-place",  # it changed what the page shows
    "layer",  # it opened a menu or a dialog
    "in-app",  # the app's router showed another route
    "load",  # it loaded a document
    "write",  # its script sent a request that the firewall stopped
]
Kind = Literal[
    "choice",  # one of several that exclude each other: a tab, a radio button, an option
    "toggle",
    "search",
    "pager",
    "sort",
    "record",  # it belongs to a row
    "other",
]


class Edge(Record):
    """One use of a control that had an effect, and showed no fault."""

    path: list[Step] = Field(description="From a page load to the state that has the control.")
    steps: list[Step]
    effect: Effect
    bar: str = Field(description="Alike for controls that stand side by side, such as tabs.")
    touches: list[str] = Field(
        default_factory=list, description="Digests of its handlers, and of the endpoints it called."
    )
    kind: Kind
    asks_at: int | None = Field(default=None, description="The first step that asked for data.")
    moves: bool = Field(default=False, description="It changed the address.")
    in_popup: bool = False
    opens_a_form: bool = False

    @property
    def way(self) -> Steps:
        """From a page load to the state that it leads to."""
        return (*self.path, *self.steps)
