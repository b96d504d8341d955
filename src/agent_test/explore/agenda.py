"""The action tree of a route, and the order in which its controls get their turn."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from agent_test.core import words
from agent_test.core.page import Control
from agent_test.core.patterns import route_path
from agent_test.core.results import ActionNode, Area
from agent_test.core.urls import origin_of
from agent_test.explore.kinds import Kind, Sorter, plain
from agent_test.explore.leads import affects_session
from agent_test.explore.moves import Steps, advances, ways_to_use
from agent_test.explore.position import State
from agent_test.explore.site import Site

_ROW_KINDS = 8  # of one control, in one list
_OPTIONS = 8
_FAMILIAR = 2  # routes on which a like control has been tried
_BIG_BRANCH = 20  # actions below one control, after which the others come first
_BULK_ACTIONS = 8
_TYPES = {
    "tab": "tab",
    "link": "link",
    **dict.fromkeys(("checkbox", "switch", "radio"), "toggle"),
    **dict.fromkeys(("menuitem", "menuitemcheckbox", "menuitemradio", "option"), "dropdown_item"),
}


class Tier(IntEnum):
    """Within a tier the walk is depth first. Short of time, the later tiers are left."""

    NOVEL = 0
    PROMISING = 1
    FAMILIAR = 2
    SPARE = 3


@dataclass(order=True)
class Move:
    tier: Tier
    order: tuple[int, ...]  # its place in the tree
    state: State = field(compare=False)
    steps: Steps = field(compare=False)
    node: ActionNode = field(compare=False)
    control: Control | None = field(default=None, compare=False)
    kind: Kind | None = field(default=None, compare=False)
    once: Hashable | None = field(default=None, compare=False)
    depth: int = field(default=0, compare=False)
    retried: bool = field(default=False, compare=False)


@dataclass
class _Family:
    """The controls of one kind that the route has shown so far."""

    first: ActionNode
    members: set[Hashable] = field(default_factory=set)
    traits: set[str] = field(default_factory=set)
    row_kinds: int = 0
    spares: int = 0
    rest: ActionNode | None = None


class Agenda:
    def __init__(self, site: Site, route: str, *, last_phase: bool = False) -> None:
        self.tree: list[ActionNode] = []
        self._site = site
        self._route = route
        self._last_phase = last_phase
        self._moves: list[Move] = []
        self._families: dict[Hashable, _Family] = {}
        self._branch_sizes: Counter[tuple[int, ...]] = Counter()
        self._second_chances: Counter[Hashable] = Counter()
        self._roots = 0
        self._ticked = False

    def next_tier(self) -> Tier | None:
        return self._moves[0].tier if self._moves else None

    def push(self, move: Move) -> None:
        heapq.heappush(self._moves, move)

    def pop(self) -> Move:
        while True:
            move = heapq.heappop(self._moves)
            branch = move.order[:2]
            if self._branch_sizes[branch] < _BIG_BRANCH or move.tier >= Tier.FAMILIAR:
                self._branch_sizes[branch] += 1
                return move
            move.tier = Tier.FAMILIAR
            self.push(move)

    def drain(self) -> list[Move]:
        moves, self._moves = self._moves, []
        return moves

    def offer_again(self, move: Move) -> None:
        """Lets a later state claim the control anew: a "Next" that wanted a choice made first."""
        if move.kind and self._second_chances[move.kind.key] < 2:
            self._second_chances[move.kind.key] += 1
            self._families.pop(move.kind.key, None)

    def enter(self, state: State, opener: Move | None, controls: Iterable[Control]) -> int:
        """Gives each control not met before a node, and a move if it is to be tried."""
        if opener is None:
            self._roots += 1
        siblings = opener.node.children if opener else self.tree
        before = len(siblings)
        sorter = Sorter(state.page, self._site.folder.pattern)
        opened_by = self._opened_by(opener)
        old = {control.ref for control in state.parent.page.controls} if state.parent else set()
        bulk = self._bulk_allowance(opener)
        for control in controls:
            # What floated above the page before this move was not opened by it.
            standing = control.ref in old and control.frame is None
            kind = sorter.kind(control, opened_by)
            if bulk and _may_be_bulk_action(control):
                bulk -= 1
                kind = Kind((kind.key, "ticked"), 0, kind.widget)
            elif standing and control.floating and self._was_listed(control, state):
                continue
            self._admit(control, kind, state, opener, siblings)
        return len(siblings) - before

    def _was_listed(self, control: Control, state: State) -> bool:
        assert state.parent is not None
        earlier = next(each for each in state.parent.page.controls if each.ref == control.ref)
        same = (earlier.name, earlier.disabled) == (control.name, control.disabled)
        return same and not advances(control)

    def _opened_by(self, opener: Move | None) -> Hashable:
        """Each kind of row has its own menu; within a dialog, its opener stays the same."""
        if opener is None or opener.control is None or opener.kind is None:
            return None
        control = opener.control
        if control.floating or control.shared or control.entry or control.href:
            return None
        return (opener.kind.key, control.row.index if control.row else None)

    def _bulk_allowance(self, opener: Move | None) -> int:
        control = opener.control if opener else None
        if self._ticked or not control or control.role != "checkbox" or not control.row:
            return 0
        self._ticked = control.row.tabular
        return _BULK_ACTIONS if self._ticked else 0

    def _admit(
        self,
        control: Control,
        kind: Kind,
        state: State,
        opener: Move | None,
        siblings: list[ActionNode],
    ) -> None:
        row = control.row
        member = (control.href, row.label) if row else (control.href, plain(control.name))
        if row and not control.href:
            member = (plain(control.name), row.label or str(row.index))
        family = self._families.get(kind.key)
        if family and member in family.members:
            return
        node = self._node(control, opener)
        tier, variant = Tier.NOVEL, ""
        if family is None:
            family = self._families[kind.key] = _Family(node)
        elif (
            row
            and row.tabular
            and (novel := set(row.traits) - family.traits)
            and (
                family.row_kinds < _ROW_KINDS and not kind.parameters and control.role != "checkbox"
            )
        ):
            family.row_kinds += 1
            tier, variant = Tier.PROMISING, min(novel)
        elif (
            row
            and not row.tabular
            and (novel := set(row.traits) - family.traits)
            and (family.row_kinds < _ROW_KINDS // 2 and not kind.parameters)
        ):
            family.row_kinds += 1
            tier, variant = Tier.FAMILIAR, min(novel)
        elif family.spares < kind.spares:
            family.spares += 1
            tier, variant = Tier.FAMILIAR if kind.parameters else Tier.SPARE, str(member)
        else:
            family.members.add(member)
            self._count_as_same(family, node, siblings, 1)
            return
        family.members.add(member)
        family.traits.update(row.traits if row else ())
        self._schedule(control, kind, state, opener, siblings, node, tier, variant)
        if row and row.twins:
            self._count_as_same(family, self._node(control, opener), siblings, row.twins)

    def _count_as_same(
        self, family: _Family, node: ActionNode, siblings: list[ActionNode], count: int
    ) -> None:
        if family.rest is None:
            family.rest = node
            node.outcome, node.count = "same", 0
            node.note = f'the same as "{family.first.label}"'
            siblings.append(node)
        family.rest.count += count

    def _schedule(
        self,
        control: Control,
        kind: Kind,
        state: State,
        opener: Move | None,
        siblings: list[ActionNode],
        node: ActionNode,
        tier: Tier,
        variant: str,
    ) -> None:
        ways = ways_to_use(control, state.page)
        if control.disabled:
            node.outcome = node.state = node.action_result = "disabled"
            siblings.append(node)
            if not (advances(control) and len(ways[0][1]) > 1):
                return
            node = self._node(control, opener)  # filling the form may enable it
        if reason := self._out_of_bounds(control, opener) or (
            not ways and "it has no other option"
        ):
            node.outcome, node.note = "unreachable", reason
            siblings.append(node)
            return
        if tier < Tier.FAMILIAR and self._site.widgets[kind.widget] >= _FAMILIAR:
            tier = Tier.FAMILIAR
        elif control.gesture == "hover" and (control.row or not control.name):
            tier = max(tier, Tier.PROMISING)
        for index, (option, steps) in enumerate(ways[:_OPTIONS]):
            own = node if index == 0 else self._node(control, opener)
            if control.gesture == "select":
                own.label = f"{own.label}: {option}"
            siblings.append(own)
            place = opener.order if opener else (self._roots,)
            move = Move(
                tier if index < 3 else max(tier, Tier.FAMILIAR),
                (*place, _turn(control) * 100_000 + len(siblings)),
                state,
                steps,
                own,
                control,
                kind,
                once=(kind.once, variant, option) if kind.once else None,
                depth=opener.depth + 1 if opener else 0,
            )
            self.push(move)
            if not self._last_phase and affects_session(control, option):
                own.postponed = [*state.path, *steps]
        if len(ways) > _OPTIONS:
            rest = self._node(control, opener)
            self._count_as_same(_Family(node), rest, siblings, len(ways) - _OPTIONS)

    def _out_of_bounds(self, control: Control, opener: Move | None) -> str | None:
        if opener and opener.depth + 1 >= self._site.limits.depth:
            return f"it lies deeper than the limit of {self._site.limits.depth} controls"
        href = control.href
        if not href or href.startswith(("blob:", "data:")) or self._site.holds(href):
            return None
        if not href.startswith("http"):
            return f"it opens another program ({href.partition(':')[0]}:)"
        if origin_of(href) != self._site.origin:
            return f"it leads out of the app, to {origin_of(href)}"
        return f"it leads to {route_path(href)}, outside the base path {self._site.base}"

    def _node(self, control: Control, opener: Move | None) -> ActionNode:
        label = control.name or (control.entry and control.entry.key) or control.hint[:40]
        area: Area = "toolbar"
        if opener:
            area = opener.node.area
        elif control.row and control.row.tabular:
            area = "row_actions"
        elif control.role == "tab":
            area = "detail_tabs"
        elif ":" in self._route and not control.shared:
            area = "detail_header_actions"
        return ActionNode(label=label or f"unnamed {control.role}", type=_type(control), area=area)


def _type(control: Control) -> str:
    if control.gesture in ("fill", "select"):
        return "filter" if control.gesture == "select" else "text_box"
    if control.gesture == "hover":
        return "submenu_trigger" if control.floating else "hover"
    return _TYPES.get(control.role, "button")


def _turn(control: Control) -> int:
    """Among siblings: first what leaves the page in place, last what needs it loaded again."""
    if advances(control) and control.dialog is not None:
        return 0  # if it does not get on, the choices after it give it another chance
    if words.is_destructive(control.name):
        return 4
    if control.href or control.role == "row":
        return 3
    return 2 if words.dismisses(control.name) or control.gesture == "fill" else 1


def _may_be_bulk_action(control: Control) -> bool:
    in_table = control.heading or (control.row is not None and control.row.tabular)
    return control.role == "button" and not (in_table or control.shared or control.disabled)
