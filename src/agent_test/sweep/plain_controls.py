"""Fields and anchors that only the browser works, of which one shows all there is to see.

A listener on the whole page may still act on them. So the others are left out only once their like
has changed nothing, and has run no new code.
"""

from collections.abc import Hashable, Sequence

from agent_test.engine.learned import Learned
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.results import ActionNode
from agent_test.sweep.move import Move


class PlainControls:
    """One route's plain controls, over all its walks."""

    def __init__(self, learned: Learned, route: str) -> None:
        self._known = learned.plain
        self._route = route

    def kind_of(self, move: Move) -> Hashable:
        """Alike for the plain fields of one type in one form. None if each has to be tried."""
        control, by = move.control, move.opener.control if move.opener else None
        if control is None or not control.plain or (by and by.row and by.role == "checkbox"):
            return None  # a second tick is made for the buttons that it may enable
        form = control.posts_to and route_path(control.posts_to), control.dialog, control.frame
        # The first tick in each table is what offers its bulk actions.
        table = control.row.list if control.row and control.role == "checkbox" else None
        kind = self._route, form, table, control.plain, move.steps[-1].action
        return None if kind in self._known and self._known[kind].acts else kind

    def learn(self, move: Move, done: Sequence[Observation], *, faulty: bool) -> None:
        if (kind := self.kind_of(move)) is None:
            return
        known = self._known[kind]
        known.acts = faulty or not all(map(_set_nothing_off, done))
        if all(each.is_news is False for each in done):
            known.idle.append(move.node)

    def models_for(self, move: Move) -> list[ActionNode]:
        """The nodes of those that stand for it; none if it is needed."""
        if move.control is None or (kind := self.kind_of(move)) is None:
            return []
        idle = self._known[kind].idle
        return idle if len(idle) > move.control.is_overheard else []


def _set_nothing_off(seen: Observation) -> bool:
    """But for the form's own write, which Enter sends from any of its fields."""
    if seen.stopped:
        return seen.step.action == "press"
    has_acted = seen.data_requests or seen.native or seen.popups
    return not has_acted and _look(seen.before) == _look(seen.after)


def _look(page: Snapshot) -> object:
    controls = [(each.css, each.disabled) for each in page.controls]
    return page.document, page.url.partition("#")[0], page.digest, page.stored, controls
