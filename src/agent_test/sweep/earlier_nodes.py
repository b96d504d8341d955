"""Knows the nodes of a stored action tree again, so that a walk goes on where an earlier one ended.

A walk lists the page's controls as if for the first time. Each takes the place of the stored node
that has its marks. What was done then stays done, and a control is used once more only to get at
those behind it.
"""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable

from agent_test.model.results import ActionNode, walk_nodes
from agent_test.sweep.similar_controls import was_tried

_NOT_MET_AGAIN = "it was no longer on the page when its turn came"


def mark_of(key: Hashable) -> int:
    """A digest that is the same in every process. `key` is made of tuples, sets and scalars."""
    digest = hashlib.blake2b(_spelled(key).encode(errors="replace"), digest_size=6)
    return int.from_bytes(digest.digest())


def _spelled(key: object) -> str:
    if isinstance(key, frozenset):
        return "{" + ",".join(sorted(map(_spelled, key))) + "}"
    return "(" + ",".join(map(_spelled, key)) + ")" if isinstance(key, tuple) else repr(key)


def is_due(node: ActionNode) -> bool:
    """Whether a later walk has to use its control, for its own sake or for what follows from it."""
    return any(each.waits or each.again for each in walk_nodes([node]))


class EarlierNodes:
    """The nodes that earlier walks of a route have left, which this one changes in place."""

    def __init__(self, nodes: list[ActionNode]) -> None:
        self._roots = nodes
        for node in walk_nodes(nodes):  # pairs are made anew from their halves
            node.children = [each for each in node.children if each.marks]
        self._unmet = {id(node): node for node in walk_nodes(nodes)}
        self._by_marks: defaultdict[tuple[int, ...], list[ActionNode]] = defaultdict(list)
        for node in self._unmet.values():
            self._by_marks[tuple(node.marks)].append(node)
        self._as_stored: dict[int, tuple[ActionNode, ActionNode]] = {}

    @property
    def has_unmet_roots(self) -> bool:
        """Whether something is due on an example that has not been loaded again."""
        return self.misses(self._roots)

    def misses(self, nodes: list[ActionNode]) -> bool:
        """Whether one of them is due, and its control has not shown again."""
        return any(id(node) in self._unmet and is_due(node) for node in nodes)

    def holds(self, marks: list[int]) -> bool:
        """Whether a stored node with these marks has yet to be met."""
        return any(id(node) in self._unmet for node in self._by_marks.get(tuple(marks), ()))

    def count_one_less(self, node: ActionNode) -> None:
        """One of the controls that it stood for has got a node of its own."""
        if stored := self._as_stored.get(id(node)):
            stored[1].count -= 1

    def place(self, fresh: ActionNode, siblings: list[ActionNode]) -> ActionNode:
        """The control's node in the tree: a stored one, made as good as `fresh`, or else that."""
        node = self._stored_for(fresh, siblings) if self._unmet else None
        if node is None:
            siblings.append(fresh)
            return fresh
        del self._unmet[id(node)]
        if node.marks == fresh.marks:
            self._as_stored[id(node)] = node, node.model_copy()
        take_fields(node, fresh)
        return node

    def restore(self, node: ActionNode) -> bool:
        """Gives the node back what came of its control, if that has had its turn."""
        _, stored = self._as_stored.get(id(node), (node, None))
        if stored is None or stored.waits:
            return False
        take_fields(node, stored)
        return True

    def keep_counts(self) -> None:
        """A node may stand for controls on pages and in menus that were not opened again."""
        for node, stored in self._as_stored.values():
            node.count = max(node.count, stored.count)

    def give_up_unmet(self, shared: Iterable[ActionNode]) -> None:
        """At the end, what waits and did not show again is left, unless its like was used.

        `shared` are the nodes, on any route, of the controls that are tried once in a run.
        """
        used = {
            node.marks[0]
            for node in (*walk_nodes(self._roots), *filter(was_tried, shared))
            if node.marks and node.outcome in ("exercised", "same")
        }
        for node in self._unmet.values():
            if node.waits and node.marks[0] in used:
                node.outcome, node.note = "same", "one of its kind came first"
            elif node.waits:
                node.note = _NOT_MET_AGAIN

    def _stored_for(self, fresh: ActionNode, siblings: list[ActionNode]) -> ActionNode | None:
        """The page's data may have changed since, so a like control may take a turn that is due."""
        exact = (n for n in self._by_marks.get(tuple(fresh.marks), ()) if id(n) in self._unmet)
        alike = (
            each
            for each in siblings
            if id(each) in self._unmet and each.waits
            if each.marks[0] == fresh.marks[0] or each.label == fresh.label
        )
        return next(exact, None) or next(alike, None)


def take_fields(node: ActionNode, other: ActionNode) -> None:
    """All but the children."""
    for name in ActionNode.model_fields.keys() - {"children"}:
        setattr(node, name, getattr(other, name))
