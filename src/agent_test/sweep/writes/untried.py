"""The controls of a swept route that would write, and have not been tried as writes."""

import re
from collections import defaultdict

from agent_test.model.results import ActionNode, RouteResult, walk_nodes
from agent_test.model.steps import Locator
from agent_test.policy.lexicon import saves

_BEFORE_A_NAME = ("for", "of", "für", "pour", "de", "para")


def untried(result: RouteResult) -> list[ActionNode]:
    """One for each control, however many rows have it; and each in another row, if it can be."""
    nodes = [node for node in walk_nodes(result.actions) if node.way and _may_write(node)]
    alike: defaultdict[tuple[str, ...], list[ActionNode]] = defaultdict(list)
    for node in nodes:
        if not any(_only_asks_for(node, other) for other in nodes):
            alike[_labels(node)].append(node)
    chosen: list[ActionNode] = []
    for group in alike.values():
        taken = set(map(_record_of, chosen))
        chosen.append(min(group, key=lambda node: (_record_of(node) in taken, len(node.way or ()))))
    return chosen


def mark_as_tried(result: RouteResult, node: ActionNode) -> None:
    """Also marks the same control in other rows, and the one that opened its confirmation."""
    nodes = [each for each in walk_nodes(result.actions) if each.way and node.way]
    for each in [e for e in nodes if _labels(e) == _labels(node) or _only_asks_for(e, node)]:
        each.way = None


def _may_write(node: ActionNode) -> bool:
    asks = node.action_result == "confirmation_dialog"
    return node.outcome == "stopped" or asks or (saves(node.label) and not node.children)


def _only_asks_for(node: ActionNode, other: ActionNode) -> bool:
    own, others = _labels(node), _labels(other)
    leads_to_it = len(others) > len(own) and others[: len(own)] == own
    return node.action_result == "confirmation_dialog" and leads_to_it


def _labels(node: ActionNode) -> tuple[str, ...]:
    """The labels in its steps, without the names of records or the filters that led to one."""
    steps = [s for s in node.way or () if s.locator and s.action not in ("fill", "hover")]
    start = next((i for i, step in enumerate(steps) if step.locator and step.locator.row), 0)
    return tuple(
        f"{_without_record(step.locator)} {step.value if step.action == 'select' else ''}"
        for index, step in enumerate(steps)
        if step.locator and (index >= start or step.locator.role == "tab")
    )


def _without_record(locator: Locator) -> str:
    """In a row, a label may go on with the record's name: "Actions for Rope"."""
    words = re.sub(r"\d+", "", locator.name.replace(locator.row or "\0", "")).split()
    if locator.row and (end := next((i for i, w in enumerate(words) if w in _BEFORE_A_NAME), 0)):
        words = words[:end]
    return f"{locator.role} {' '.join(words) or (locator.css or '').rpartition(' > ')[2]}"


def _record_of(node: ActionNode) -> str | None:
    rows = (step.locator for step in node.way or () if step.locator and step.locator.row)
    return next((f"{each.row} {(each.css or '').rpartition(' > ')[0]}" for each in rows), None)
