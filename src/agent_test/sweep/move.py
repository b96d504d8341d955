"""A move is one use of one control. The queue decides the order of the moves on a route."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from enum import IntEnum

from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Control
from agent_test.model.results import ActionNode
from agent_test.model.steps import Steps
from agent_test.sweep.control_groups import ControlGroup
from agent_test.sweep.page_cache import PendingLoad
from agent_test.sweep.page_state import PageState

_BIG_BRANCH = 25  # after this many actions below one control, the others come first
_MAX_AWAITING_LOAD = 12


class Tier(IntEnum):
    """How much a move is likely to show. Lower tiers go first, each of them depth first."""

    NOVEL = 0
    PROMISING = 1
    FAMILIAR = 2
    EXTRA = 3


@dataclass(eq=False)
class Move:
    """The steps that use one control, the page state that they need, and its node in the report."""

    tier: Tier
    order: tuple[int, ...]  # its place in the tree
    state: PageState
    steps: Steps
    node: ActionNode
    control: Control | None = None  # None for a scroll, or a pair of parameters
    group: ControlGroup | None = None
    opener: "Move | None" = None  # the move that revealed its control
    layer: Hashable = None  # names the dialog or menu that it is in, by what opened that
    shared_key: int | None = None  # set for what is tried on one route only
    is_main: bool = False  # it belongs to `Pass.MAIN`
    is_repeat: bool = False  # an earlier walk made it, and this one needs what follows from it
    # Set once the control has been used, if its page is yet to be loaded.
    pending_load: PendingLoad | None = None

    @property
    def depth(self) -> int:
        return self.opener.depth + 1 if self.opener else 0

    @property
    def branch(self) -> tuple[int, ...]:
        """The page's own control that it is below."""
        return self.order[:2]

    def give_up(self, obstacle: Obstacle) -> None:
        if self.is_repeat:
            return
        node = self.node
        node.outcome, node.action_result = "unreachable", "not_clickable"
        node.note, node.obstacle = obstacle.message, obstacle.code


class MoveQueue:
    """The moves of one route that are still to be made, shared by the tabs that walk it."""

    def __init__(self) -> None:
        self.main_only = False  # the others are kept back
        self.in_progress: set[Move] = set()
        self._waiting: list[Move] = []
        self._awaiting_load: list[Move] = []  # each has only its page left to load
        self._made: Counter[tuple[int, ...]] = Counter()

    def __len__(self) -> int:
        """How many moves are to be had."""
        return len(self._free()) + len(self._awaiting_load)

    def unmade(self) -> list[Move]:
        """All that have not come to their end, those kept back included."""
        return [*self._waiting, *self._awaiting_load, *self.in_progress]

    def push(self, move: Move) -> None:
        (self._awaiting_load if move.pending_load else self._waiting).append(move)

    def pop(self, near: Move | None, *, only_awaiting_load: bool = False) -> Move | None:
        """Each tab keeps to a branch of its own, where it can go back without a reload."""
        others = {move.branch for move in self.in_progress}
        own = near.branch if near else None

        def turn(move: Move) -> tuple[object, ...]:
            return self._tier(move), move.branch != own, move.branch in others, move.order

        move = None if only_awaiting_load else min(self._free(), key=turn, default=None)
        if self._awaiting_load and not (move and near and self._goes_first(move, near)):
            move = self._awaiting_load.pop(0)
        elif move:
            self._waiting.remove(move)
            self._made[move.branch] += 1
        if move:
            self.in_progress.add(move)
        return move

    def _free(self) -> list[Move]:
        return [each for each in self._waiting if each.is_main] if self.main_only else self._waiting

    def _goes_first(self, move: Move, near: Move) -> bool:
        """What can be done on the page at hand comes before the loads that would leave it."""
        at_hand = near.pending_load is None and move.state.path[0] == near.state.path[0]
        return at_hand and len(self._awaiting_load) < _MAX_AWAITING_LOAD

    def done(self, move: Move) -> None:
        self.in_progress.remove(move)

    def drain(self) -> list[Move]:
        moves, self._waiting, self._awaiting_load = self._waiting + self._awaiting_load, [], []
        return moves

    def _tier(self, move: Move) -> Tier:
        big = move.control is not None and self._made[move.branch] >= _BIG_BRANCH
        return max(move.tier, Tier.FAMILIAR) if big else move.tier
