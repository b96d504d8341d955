"""The controls of a swept route that would write, and have not been tried as writes."""

import re
from collections.abc import Iterator

from agent_test.core.results import ActionNode, RouteResult, walk_nodes

SAVES = re.compile(r"\W*(save|update|create|add|submit|speichern|enregistrer|guardar|salva)", re.I)


def untried(result: RouteResult) -> Iterator[ActionNode]:
    for node in walk_nodes(result.actions):
        asks = node.action_result == "confirmation_dialog"
        # The button of its dialog stands for it.
        if not node.way or (asks and any(each.way for each in walk_nodes(node.children))):
            continue
        if node.outcome == "stopped" or asks or (SAVES.match(node.label) and not node.children):
            yield node


def mark_as_tried(result: RouteResult, node: ActionNode) -> None:
    """With it goes the control that only asked whether it was meant."""
    for each in walk_nodes(result.actions):
        asks = each.action_result == "confirmation_dialog"
        if each is node or (asks and any(inner is node for inner in walk_nodes(each.children))):
            each.way = None
