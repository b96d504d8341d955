"""The order in which a route's controls get their turn."""

import math
import time
from collections import Counter

from agent_test.explore.move import Move, Tier

# After this many actions below one control, or this part of the time, the others come first.
_BIG_BRANCH = 25
_LONG_BRANCH = 0.15


class Agenda:
    def __init__(self) -> None:
        self.seconds = math.inf  # for all of it
        self.in_hand: dict[Move, float] = {}  # and since when
        self._spent: dict[tuple[int, ...], float] = {}
        self._waiting: list[Move] = []
        self._made: Counter[tuple[int, ...]] = Counter()

    def __len__(self) -> int:
        return len(self._waiting)

    def push(self, move: Move) -> None:
        self._waiting.append(move)

    def take(self, near: Move | None) -> Move | None:
        """Each tab keeps to a branch of its own, where it can go back without a reload."""
        others = {move.branch for move in self.in_hand}
        own = near.branch if near else None

        def turn(move: Move) -> tuple[object, ...]:
            return self._tier(move), move.branch != own, move.branch in others, move.order

        move = min(self._waiting, key=turn, default=None)
        if move:
            self._waiting.remove(move)
            self.in_hand[move] = time.monotonic()
            self._made[move.branch] += 1
        return move

    def done(self, move: Move) -> None:
        took = time.monotonic() - self.in_hand.pop(move)
        self._spent[move.branch] = self._spent.get(move.branch, 0) + took

    def drain(self) -> list[Move]:
        moves, self._waiting = self._waiting, []
        return moves

    def _tier(self, move: Move) -> Tier:
        big = move.control is not None and (
            self._made[move.branch] >= _BIG_BRANCH
            or self._spent.get(move.branch, 0) > self.seconds * _LONG_BRANCH
        )
        return max(move.tier, Tier.FAMILIAR) if big else move.tier
