"""One use of one control, waiting for its turn."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import IntEnum

from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Control
from agent_test.model.results import ActionNode
from agent_test.sweep.control_groups import ControlGroup
from agent_test.sweep.gestures import Steps
from agent_test.sweep.navigator import PageState
from agent_test.sweep.page_cache import PendingLoad


class Tier(IntEnum):
    """Within a tier the walk is depth first. Short of time, the later tiers are left."""

    NOVEL = 0
    PROMISING = 1
    FAMILIAR = 2
    SPARE = 3


@dataclass(eq=False)
class Move:
    tier: Tier
    order: tuple[int, ...]  # its place in the tree
    state: PageState
    steps: Steps
    node: ActionNode
    control: Control | None = None  # None for a scroll, or a pair of parameters
    kind: ControlGroup | None = None
    opener: "Move | None" = None
    layer: Hashable = None  # names the dialog or menu that it is in, by what opened that
    once: Hashable | None = None  # set for what is tried on one route only
    pending_load: PendingLoad | None = (
        None  # the control has been used, and its page is yet to be loaded
    )

    @property
    def depth(self) -> int:
        return self.opener.depth + 1 if self.opener else 0

    @property
    def branch(self) -> tuple[int, ...]:
        """The page's own control that it is below."""
        return self.order[:2]

    def give_up(self, obstacle: Obstacle) -> None:
        node = self.node
        node.outcome, node.action_result = "unreachable", "not_clickable"
        node.note, node.obstacle = obstacle.message, obstacle.code
