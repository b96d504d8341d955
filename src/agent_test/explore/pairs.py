"""Tries query parameters in pairs, since many faults need two: a sort and a hidden column.

A pair is made by using one control on the page that another led to, never by writing a URL, so
it is one that a person can reach.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from agent_test.core.results import ActionNode
from agent_test.explore.gestures import Steps
from agent_test.explore.move import Move, Tier
from agent_test.explore.position import State

_MOST_SINGLES = 80


@dataclass(frozen=True)
class Single:
    """A control that added parameters to the address, with no ill effect."""

    added: frozenset[tuple[str, str]]
    steps: Steps  # from the route's page
    result: State
    move: Move

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.added)

    @property
    def words(self) -> set[str]:
        return {
            value.lstrip("-") for _, value in self.added if len(value) > 1 and not value.isdigit()
        }


def pair_moves(singles: list[Single], budget: int) -> Iterator[Move]:
    """Two that name the same thing come first; then one pair for each two parameters."""
    chosen: dict[tuple[bool, frozenset[frozenset[str]], frozenset[str]], tuple[Single, Single]] = {}
    for first, second in permutations(singles[:_MOST_SINGLES], 2):
        if not first.names & second.names:
            related = bool(first.words & second.words)
            # Using one of two related controls may take away the other, so both orders count.
            lead = first.names if related else frozenset()
            chosen.setdefault(
                (not related, frozenset((first.names, second.names)), lead), (first, second)
            )
    ranked = sorted(chosen.items(), key=lambda item: item[0][0])
    for index, ((unrelated, _, _), (first, second)) in enumerate(ranked[:budget]):
        node = ActionNode(
            label=second.move.node.label,
            type="filter_pair",
            area=first.move.node.area,
            count=0,  # the control is counted where it was first tried
        )
        first.move.node.children.append(node)
        tier = Tier.FAMILIAR if unrelated else Tier.PROMISING
        yield Move(tier, (0, index), first.result, second.steps, node, opener=first.move)
