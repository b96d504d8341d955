"""Controls that are skipped because they are like others, and what they then count as."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.results import ActionNode, Outcome
from agent_test.sweep.control_groups import build_of, stable_name
from agent_test.sweep.gestures import advances

# Of the outcomes of the controls that it is like, the first in this order holds for a control.
_PRECEDENCE: tuple[Outcome, ...] = ("exercised", "stopped", "unreachable", "disabled")
_RENAMINGS = 2  # one is a button that turns from "Edit" to "Done"
_DRY_RUN = 16


def was_tried(node: ActionNode) -> bool:
    """False while a control's turn is to come or under way."""
    return node.outcome != "exercised" or node.action_result is not None


class SimilarControls:
    """The nodes of skipped controls, each with the nodes of those that stand for it."""

    def __init__(self) -> None:
        self._models: dict[int, tuple[ActionNode, Sequence[ActionNode]]] = {}
        self._lost: list[tuple[ActionNode, Sequence[ActionNode]]] = []

    def add(self, node: ActionNode, models: Sequence[ActionNode], reason: str) -> None:
        """The outcome of `node` will follow that of `models`, a list that may yet grow."""
        node.outcome, node.note, node.postponed = "same", reason, None
        self._models[id(node)] = node, models

    def add_as_exercised(self, node: ActionNode, reason: str) -> None:
        """For a control whose like is known to have been exercised, in an earlier walk."""
        self.add(node, [ActionNode(label=node.label, action_result="content_changed")], reason)

    def add_lost(self, node: ActionNode, models: Sequence[ActionNode]) -> None:
        """For a control that has left the page. It stays left unless one of `models` is used."""
        self._lost.append((node, models))

    def remove(self, node: ActionNode) -> None:
        """It is to be tried after all."""
        del self._models[id(node)]
        node.outcome, node.note = "exercised", None

    def settle(self) -> None:
        """A control stays `same` only if one of its kind was exercised. Else it shares its fate."""
        for node, models in self._lost:
            if any(each.outcome == "exercised" and was_tried(each) for each in models):
                node.outcome, node.note = "same", "it left the page, and one of its kind was tried"
                node.action_result = node.obstacle = None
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
        """Those of its models, and of theirs, that were not skipped themselves."""
        met, waiting = {id(node): node}, [node]
        while waiting:
            for model in self._models[id(waiting.pop())][1]:
                if id(model) not in met and id(model) in self._models:
                    waiting.append(model)
                met[id(model)] = model
        return [each for key, each in met.items() if key not in self._models]


class RandomLabels:
    """The controls whose text is random, so that each new text is not a new control."""

    def __init__(self) -> None:
        self._names: dict[str, set[str]] = {}
        self._renamings: Counter[str] = Counter()

    def __contains__(self, control: Control) -> bool:
        return self._renamings[control.css] >= _RENAMINGS

    def watch(self, used: Control, before: Snapshot, after: Snapshot) -> None:
        """Notes a control that took yet another name when used, though nothing else came of it."""
        now = in_its_place(used, after)
        if now is None or advances(now) or _layout(before) != _layout(after):
            return
        names = self._names.setdefault(used.css, set())
        names.add(stable_name(used.name))
        self._renamings[used.css] += stable_name(now.name) not in names
        names.add(stable_name(now.name))


class DryRuns:
    """Clickable texts that are built alike, as a tree's nodes are, however deep each one lies."""

    def __init__(self) -> None:
        self._dry: defaultdict[Hashable, list[ActionNode]] = defaultdict(list)

    def watch(self, used: Control, node: ActionNode, seen: Observation, *, faulty: bool) -> None:
        has_left = seen.arrived or seen.exchanges or seen.stops or seen.popups or seen.native
        if seen.is_news is False and not (faulty or has_left):
            self._dry[build_of(used)].append(node)
        else:
            self._dry[build_of(used)] = []

    def models_for(self, control: Control) -> list[ActionNode]:
        """Those that stand for it, once so many in a row have shown nothing new."""
        is_a_text = control.role in ("generic", "treeitem") and control.gesture == "click"
        models = self._dry[build_of(control)]
        is_a_record = control.row is not None and control.row.tabular
        return models if is_a_text and not is_a_record and len(models) >= _DRY_RUN else []


def in_its_place(control: Control, page: Snapshot) -> Control | None:
    """What the page has where the control was, whatever it is called now."""
    place = (control.css, control.role, control.gesture, control.frame, control.panel)
    return next(
        (c for c in page.controls if (c.css, c.role, c.gesture, c.frame, c.panel) == place), None
    )


def _layout(page: Snapshot) -> tuple[object, ...]:
    return [control.css for control in page.controls], page.headings
