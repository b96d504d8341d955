"""The order in which a route's controls get their turn."""

import math
import time
from collections import Counter

from agent_test.sweep.move import Move, Tier

# After this many actions below one control, or this part of the time, the others come first.
_BIG_BRANCH = 25
_LONG_BRANCH = 0.15
_MOST_BEGUN = 12


class MoveQueue:
    def __init__(self) -> None:
        self.seconds = math.inf  # for all of it
        self.in_hand: dict[Move, float] = {}  # and since when
        self._spent: dict[tuple[int, ...], float] = {}
        self._waiting: list[Move] = []
        self._begun: list[Move] = []  # each has only its page left to load
        self._made: Counter[tuple[int, ...]] = Counter()

    def __len__(self) -> int:
        return len(self._waiting) + len(self._begun)

    def push(self, move: Move) -> None:
        (self._begun if move.pending_load else self._waiting).append(move)

    def take(self, near: Move | None, *, begun_only: bool = False) -> Move | None:
        """Each tab keeps to a branch of its own, where it can go back without a reload."""
        others = {move.branch for move in self.in_hand}
        own = near.branch if near else None

        def turn(move: Move) -> tuple[object, ...]:
            return self._tier(move), move.branch != own, move.branch in others, move.order

        move = None if begun_only else min(self._waiting, key=turn, default=None)
        if self._begun and not (move and near and self._goes_first(move, near)):
            move = self._begun.pop(0)
        elif move:
            self._waiting.remove(move)
            self._made[move.branch] += 1
        if move:
            self.in_hand[move] = time.monotonic()
        return move

    def _goes_first(self, move: Move, near: Move) -> bool:
        """What can be done on the page at hand comes before the loads that would leave it."""
        at_hand = near.pending_load is None and move.state.path[0] == near.state.path[0]
        return at_hand and len(self._begun) < _MOST_BEGUN

    def done(self, move: Move) -> None:
        took = time.monotonic() - self.in_hand.pop(move)
        self._spent[move.branch] = self._spent.get(move.branch, 0) + took

    def drain(self) -> list[Move]:
        moves, self._waiting, self._begun = self._waiting + self._begun, [], []
        return moves

    def _tier(self, move: Move) -> Tier:
        big = move.control is not None and (
            self._made[move.branch] >= _BIG_BRANCH
            or self._spent.get(move.branch, 0) > self.seconds * _LONG_BRANCH
        )
        return max(move.tier, Tier.FAMILIAR) if big else move.tier
