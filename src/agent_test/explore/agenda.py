"""The order in which a route's controls get their turn."""

from collections import Counter

from agent_test.explore.move import Move, Tier

_BIG_BRANCH = 20  # actions below one control, after which the others come first


class Agenda:
    def __init__(self) -> None:
        self.in_hand: list[Move] = []
        self._waiting: list[Move] = []
        self._made: Counter[tuple[int, ...]] = Counter()

    def __len__(self) -> int:
        return len(self._waiting)

    def is_past(self, tier: Tier) -> bool:
        return all(self._tier(move) > tier for move in (*self._waiting, *self.in_hand))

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
            self.in_hand.append(move)
            self._made[move.branch] += 1
        return move

    def done(self, move: Move) -> None:
        self.in_hand.remove(move)

    def drain(self) -> list[Move]:
        moves, self._waiting = self._waiting, []
        return moves

    def _tier(self, move: Move) -> Tier:
        big = self._made[move.branch] >= _BIG_BRANCH
        return max(move.tier, Tier.FAMILIAR) if big else move.tier
