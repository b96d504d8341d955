"""The controls of a swept route that would write, and have not been tried as writes."""

import re

from agent_test.core.results import ActionNode, RouteResult, walk_nodes
from agent_test.core.steps import Locator

SAVES = re.compile(r"\W*(save|update|create|add|submit|speichern|enregistrer|guardar|salva)", re.I)


def untried(result: RouteResult) -> list[ActionNode]:
    """One for each control, however many rows have it."""
    nodes = [node for node in walk_nodes(result.actions) if node.way and _may_write(node)]
    distinct: dict[tuple[str, ...], ActionNode] = {}
    for node in nodes:
        if not any(_only_asks_for(node, other) for other in nodes):
            distinct.setdefault(_labels(node), node)
    return list(distinct.values())


def mark_as_tried(result: RouteResult, node: ActionNode) -> None:
    """With it go its likes in other rows, and the control that only asked if it was meant."""
    nodes = [each for each in walk_nodes(result.actions) if each.way and node.way]
    for each in [e for e in nodes if _labels(e) == _labels(node) or _only_asks_for(e, node)]:
        each.way = None


def _may_write(node: ActionNode) -> bool:
    asks = node.action_result == "confirmation_dialog"
    return node.outcome == "stopped" or asks or bool(SAVES.match(node.label) and not node.children)


def _only_asks_for(node: ActionNode, other: ActionNode) -> bool:
    own, others = _labels(node), _labels(other)
    leads_to_it = len(others) > len(own) and others[: len(own)] == own
    return node.action_result == "confirmation_dialog" and leads_to_it


def _labels(node: ActionNode) -> tuple[str, ...]:
    """Of the controls on its way, without the names of records."""
    return tuple(
        f"{_without_record(step.locator)} {step.value if step.action == 'select' else ''}"
        for step in node.way or ()
        if step.locator and step.action not in ("fill", "hover")
    )


def _without_record(locator: Locator) -> str:
    name = locator.name.replace(locator.row, "") if locator.row else locator.name
    place = locator.css or "" if not locator.row else (locator.css or "").rpartition(" > ")[2]
    return f"{locator.role} {re.sub(r'[0-9]+', '', name)} {'' if name and locator.row else place}"
