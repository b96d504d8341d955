"""The controls of a swept route that would write, and have not been tried as writes."""

import re
from collections import defaultdict

from agent_test.model.results import ActionNode, RouteResult, walk_nodes
from agent_test.model.steps import Locator
from agent_test.policy.lexicon import saves

_BEFORE_A_NAME = ("for", "of", "für", "pour", "de", "para")
_CHOICES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox")
_TICKS = ("checkbox", "radio")


def untried(result: RouteResult) -> list[ActionNode]:
    """One for each control, however many rows have it; and each in another row, if it can be."""
    nodes = [node for node in walk_nodes(result.actions) if node.way and _may_write(node)]
    alike: defaultdict[tuple[str, ...], list[ActionNode]] = defaultdict(list)
    for node in nodes:
        if not any(_only_asks_for(node, other) for other in nodes):
            alike[_direct_labels(node, nodes)].append(node)
    chosen: list[ActionNode] = []
    for group in alike.values():
        taken = set(map(_record_of, chosen))
        chosen.append(min(group, key=lambda node: (_record_of(node) in taken, *_rank(node))))
    return chosen


def mark_as_tried(result: RouteResult, node: ActionNode) -> None:
    """Also marks the same control in other rows, and the one that opened its confirmation."""
    nodes = [each for each in walk_nodes(result.actions) if each.way and node.way]
    writes = list(filter(_may_write, nodes))
    own = _direct_labels(node, writes)
    for each in [e for e in nodes if _direct_labels(e, writes) == own or _only_asks_for(e, node)]:
        each.way = None


def _rank(node: ActionNode) -> tuple[bool, bool, int]:
    """First the way that got as far as a request, and made a choice that the form may need."""
    roles = [step.locator.role for step in node.way or () if step.locator]
    return node.outcome != "stopped", not any(role in _CHOICES for role in roles[:-1]), len(roles)


def _direct_labels(node: ActionNode, nodes: list[ActionNode]) -> tuple[str, ...]:
    """The labels of the shortest way to the same write: a picker opened first makes no other."""
    ways = (_labels(other) for other in nodes if _is_a_detour_to(node, other))
    return min(ways, key=len, default=_labels(node))


def _is_a_detour_to(node: ActionNode, direct: ActionNode) -> bool:
    if not (node.way and direct.way and node.way[-1].locator == direct.way[-1].locator):
        return False
    if node.outcome == direct.outcome == "stopped" and node.note != direct.note:
        return False  # the steps between have changed where it sends
    rest = iter(_labels(node))
    return all(label in rest for label in _labels(direct)) and _settings(node) == _settings(direct)


def _settings(node: ActionNode) -> list[str]:
    """The steps that may change what a button does: a tab, or a ticked row."""
    steps = [(step, step.locator) for step in node.way or () if step.locator]
    ticks = [step for step, at in steps if at.row and at.role in _TICKS]
    # With rows ticked, a select names the action that the button is to take.
    actions = [step for step, _ in steps if ticks and step.action == "select"]
    tabs = [step for step, at in steps if at.role == "tab"]
    return [f"{step.describe()} {step.value}" for step in (*tabs, *ticks, *actions)]


def _may_write(node: ActionNode) -> bool:
    asks = node.action_result == "confirmation_dialog"
    is_known_to = node.outcome == "stopped" or node.action_result == "written"
    return is_known_to or asks or (saves(node.label) and not node.children)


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
