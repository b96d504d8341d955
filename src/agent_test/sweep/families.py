"""The like controls of a route, and which of them are worth a try."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from agent_test.model.page import Control
from agent_test.model.results import ActionNode
from agent_test.sweep.control_groups import ControlGroup
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.page_state import PageState
from agent_test.sweep.similar_controls import was_tried

_ROW_KINDS = 16  # of one control, in one list
_MOST_FOR_NEWS = 20  # further members, for as long as they run new code
_TRIES_AFTER_NEWS = 2


@dataclass(frozen=True)
class FoundControl:
    """A control, as one state shows it."""

    control: Control
    group: ControlGroup
    state: PageState
    opener: Move | None
    layer: Hashable
    counts: bool = True  # False for a control in its other state, which has been counted


@dataclass
class Family:
    """The controls of one group that the route has shown so far."""

    label: str
    nodes: list[ActionNode] = field(default_factory=list)  # of those that get a turn
    members: set[Hashable] = field(default_factory=set)
    targets: set[Hashable] = field(default_factory=set)
    traits: set[str] = field(default_factory=set)
    rest: ActionNode | None = None  # stands for those that get none
    _reserve: list[FoundControl] = field(default_factory=list)
    _reserved: int = 0
    _row_kinds: int = 0
    _extra_tries: int = 0

    def why_try(self, control: Control, group: ControlGroup) -> tuple[Tier, str] | None:
        """The tier of a further member, and what sets it apart; None if nothing does."""
        row = control.row
        tells_apart = not (group.parameters or group.uniform or control.role == "checkbox")
        novel = set(row.traits) - self.traits if row and tells_apart else None
        if row and novel and self._row_kinds < _ROW_KINDS:
            self._row_kinds += 1 if row.is_record else 4
            return Tier.PROMISING if row.is_record else Tier.FAMILIAR, min(novel)
        if self._extra_tries < group.extra_tries:
            self._extra_tries += 1
            if group.parameters:
                return Tier.PROMISING if control.heading else Tier.FAMILIAR, ""
            return Tier.EXTRA, control.href or control.name
        return None

    def keep_in_reserve(self, found: FoundControl) -> None:
        """A link is not kept: what its page runs is a matter for that route's examples."""
        control = found.control
        acts = control.gesture == "click" and control.role != "checkbox" and not control.disabled
        if acts and not control.href and self._reserved < _MOST_FOR_NEWS:
            self._reserve.append(found)
            self._reserved += 1

    def due_after_news(self) -> list[FoundControl]:
        """The members to try because one has run new code. The first of a kind always does."""
        tried = sum(map(was_tried, self.nodes))
        count = max(0, min(tried, _TRIES_AFTER_NEWS) - (len(self.nodes) - tried))
        due, self._reserve = self._reserve[:count], self._reserve[count:]
        return due
