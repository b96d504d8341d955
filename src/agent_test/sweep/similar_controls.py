"""Controls that are passed over because they are like others, and what they then count as."""

from collections.abc import Sequence

from agent_test.model.results import ActionNode, Outcome

# Of the outcomes of the controls that it is like, the first in this order holds for a control.
_PRECEDENCE: tuple[Outcome, ...] = ("exercised", "stopped", "unreachable", "disabled")


def was_tried(node: ActionNode) -> bool:
    """False while a control's turn is to come or under way."""
    return node.outcome != "exercised" or node.action_result is not None


class SimilarControls:
    def __init__(self) -> None:
        self._models: dict[int, tuple[ActionNode, Sequence[ActionNode]]] = {}

    def add(self, node: ActionNode, models: Sequence[ActionNode], reason: str) -> None:
        """`node` stands or falls with `models`, a list that may yet grow."""
        node.outcome, node.note, node.postponed = "same", reason, None
        self._models[id(node)] = node, models

    def remove(self, node: ActionNode) -> None:
        """It is to be tried after all."""
        del self._models[id(node)]
        node.outcome, node.note = "exercised", None

    def settle(self) -> None:
        """A control stays `same` only if one of its kind was exercised. Else it shares its fate."""
        for node, _ in self._models.values():
            tried = filter(was_tried, self._originals(node))
            model = min(tried, key=lambda each: _PRECEDENCE.index(each.outcome), default=None)
            if model is None:
                node.outcome, node.note = "unreachable", "none of its kind was tried"
            elif model.postponed:  # one control, which is counted where it waits for its turn
                node.count = 0
            elif model.outcome != "exercised":
                node.outcome, node.note, node.obstacle = model.outcome, model.note, model.obstacle

    def _originals(self, node: ActionNode) -> list[ActionNode]:
        """Those of its models, and of theirs, that were not passed over themselves."""
        met, waiting = {id(node): node}, [node]
        while waiting:
            for model in self._models[id(waiting.pop())][1]:
                if id(model) not in met and id(model) in self._models:
                    waiting.append(model)
                met[id(model)] = model
        return [each for key, each in met.items() if key not in self._models]
