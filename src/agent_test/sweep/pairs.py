"""Tries query parameters in pairs, since many faults need two: a sort and a hidden column.

A pair is made by using one control on the page that another led to, never by writing a URL, so
it is one that a person can reach.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations

from agent_test.model.locate import locate
from agent_test.model.results import ActionNode
from agent_test.model.steps import Steps
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.page_state import PageState

_MAX_HALVES = 24


@dataclass(frozen=True)
class HalfPair:
    """A control that added parameters to the address with no ill effect: one half of a pair."""

    added: frozenset[tuple[str, str]]
    steps: Steps  # from the route's page
    result: PageState
    move: Move

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.added)

    @property
    def words(self) -> set[str]:
        values = (value.lstrip("-") for _, value in self.added)
        return {value for value in values if len(value) > 1 and not value.isdigit()}


class Pairing:
    """One pair for each two parameters. Two that name the same thing have a budget of their own."""

    def __init__(self, budget: int) -> None:
        self.is_cut = False  # the budget left two parameters unpaired
        self._budget = budget
        self._halves: list[HalfPair] = []
        self._paired: set[Hashable] = set()
        self._spent: Counter[bool] = Counter()
        self._tried: set[frozenset[tuple[str, str]]] = set()

    def is_of_use_later(self, half: HalfPair) -> bool:
        """Whether a later pass needs it for its pairs. Of mere numbers, one stands for all."""
        is_first = all(half.names != each.names for each in self._halves)
        return self._budget > 0 and (is_first or bool(half.words))

    def add(self, half: HalfPair) -> Iterator[Move]:
        for other in self._halves:
            for first, second in ((other, half), (half, other)):
                related = bool(first.words & second.words)
                key = (related, frozenset((first.names, second.names)))
                if key in self._paired:
                    continue
                if self._spent[related] >= self._budget:
                    self.is_cut = self.is_cut or _go_together(first, second)
                elif _go_together(first, second):
                    self._paired.add(key)
                    self._tried.add(first.added | second.added)
                    self._spent[related] += 1
                    yield _move(first, second, Tier.PROMISING if related else Tier.FAMILIAR)
        self._halves.append(half)

    def further(self) -> Iterator[Move]:
        """Spends what is left of both budgets on other values, the least tried first."""
        left = {
            first.added | second.added: (first, second)
            for pair in combinations(self._halves[:_MAX_HALVES], 2)
            for first, second in (pair[::-1], pair)
            if not first.names & second.names
        }
        uses = Counter(parameter for both in self._tried for parameter in both)
        while left and self._spent.total() < 2 * self._budget:
            both = min(left, key=lambda each: sum(uses[parameter] for parameter in each))
            first, second = left.pop(both)
            if not _go_together(first, second):
                first, second = second, first
            if both not in self._tried and _go_together(first, second):
                self._tried.add(both)
                self._spent[False] += 1
                uses.update(both)
                yield _move(first, second, Tier.EXTRA)


def _go_together(first: HalfPair, second: HalfPair) -> bool:
    return not first.names & second.names and bool(locate(second.steps[0], first.result.page))


def _move(first: HalfPair, second: HalfPair, tier: Tier) -> Move:
    node = ActionNode(
        label=second.move.node.label,
        type="filter_pair",
        area=first.move.node.area,
        count=0,  # the control is counted where it was first tried
    )
    first.move.node.children.append(node)
    return Move(
        tier,
        (0, len(first.move.node.children)),
        first.result,
        second.steps,
        node,
        opener=first.move,
    )
