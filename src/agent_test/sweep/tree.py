"""The action tree of a route: a node for each control, and a move for each that is to be tried."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace

from agent_test.engine.site import Site
from agent_test.model.page import Control
from agent_test.model.patterns import route_path
from agent_test.model.results import ActionNode, Area, Outcome
from agent_test.model.urls import origin_of
from agent_test.policy import words
from agent_test.sweep.control_groups import ControlGroup, ControlGrouper, plain
from agent_test.sweep.gestures import advances, leads_a_wizard, ways_to_use
from agent_test.sweep.links import affects_session
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.move_queue import MoveQueue
from agent_test.sweep.navigator import PageState
from agent_test.sweep.random_labels import RandomLabels
from agent_test.sweep.revealed import (
    across_rows,
    choice_made,
    floating_before,
    is_notice,
    layer_of,
    look_of,
    may_be_bulk_action,
    second_tick_in,
    shows_the_choice,
    whatever_is_ticked,
)
from agent_test.sweep.similar_controls import SimilarControls

_ROW_KINDS = 8  # of one control, in one list
_OPTIONS = 10
_INERT_OPTIONS = 2  # once these have set off nothing, the others are taken to be like them
_FAMILIAR = 2  # routes on which a like control has been tried
_BULK_ACTIONS = 8
_SECOND_CHANCES = 5
_TYPES = {
    "tab": "tab",
    "link": "link",
    **dict.fromkeys(("checkbox", "switch", "radio"), "toggle"),
    **dict.fromkeys(("menuitem", "menuitemcheckbox", "menuitemradio", "option"), "dropdown_item"),
}


@dataclass
class _Family:
    """The controls of one kind that the route has shown so far."""

    label: str
    nodes: list[ActionNode] = field(default_factory=list)  # of those that get a turn
    members: set[Hashable] = field(default_factory=set)
    targets: set[Hashable] = field(default_factory=set)
    traits: set[str] = field(default_factory=set)
    row_kinds: int = 0
    spares: int = 0
    rest: ActionNode | None = None


@dataclass(frozen=True)
class _Sighting:
    """A control, as one state shows it."""

    control: Control
    kind: ControlGroup
    state: PageState
    opener: Move | None
    layer: Hashable


class ActionTree:
    def __init__(self, site: Site, route: str, move_queue: MoveQueue, *, last_phase: bool) -> None:
        self.nodes: list[ActionNode] = []
        self.similar_controls = SimilarControls()
        self.widgets_tried: set[Hashable] = set()
        self.limits: list[str] = []
        self.left_out: set[str] = set()
        self._site = site
        self._route = route
        self._move_queue = move_queue
        self._last_phase = last_phase
        self._families: dict[Hashable, _Family] = {}
        self._stalled: dict[Hashable, set[Hashable]] = {}  # and the choices since tried with it
        self._restless = RandomLabels()
        self._widgets: dict[Hashable, str] = {}  # and the panel where each was first met
        self._inert: Counter[Hashable] = Counter()
        self._stopped: dict[Hashable, ActionNode] = {}
        self._used_at: dict[str, list[ActionNode]] = {}  # by the selector of their place
        self._in_rows: dict[Hashable, Hashable] = {}  # the kind that each was first met as
        self._roots = 0
        self._ticked = False

    def grow(self, state: PageState, opener: Move | None, controls: Iterable[Control]) -> None:
        """Takes in the controls of a state that have not been met before."""
        self._roots += opener is None
        sorter = ControlGrouper(state.page, self._site.folder.pattern)
        standing = floating_before(state)
        bulk = self._bulk_allowance(opener)
        if opener and opener.control:
            self._restless.watch(opener.control, opener.state.page, state.page)
        second_tick = second_tick_in(state, opener) if bulk else None
        choice = choice_made(state, opener)
        for control in controls:
            layer = layer_of(control, opener)
            kind = sorter.kind(control, whatever_is_ticked(layer) if control.entry else layer)
            if opener is None and is_notice(state):
                kind = replace(kind, once=None)  # it stands before every route
            if control in self._restless:
                continue
            if control is second_tick:
                kind = ControlGroup((kind.key, "second"), 0, kind.widget)
            elif choice and self._has_another_chance(kind, choice):
                kind = ControlGroup((kind.key, choice), 0, kind.widget)
            elif bulk and kind.key in self._families and may_be_bulk_action(control):
                bulk -= 1
                kind = ControlGroup((kind.key, "ticked"), 0, kind.widget)
            elif (
                shows_the_choice(control, opener)
                or (look_of(control) in standing and not advances(control))
                or self._is_met_again(control, kind)
            ):
                continue
            self._admit(_Sighting(control, kind, state, opener, layer))

    def offer_again(self, move: Move) -> None:
        """A "Next" that did not get on is tried anew after each choice that it may have wanted."""
        if move.kind:
            self._stalled.setdefault(move.kind.key, set())

    def learn(self, move: Move, *, inert: bool) -> None:
        """Notes how a move went, which may make its siblings needless."""
        assert move.control and move.kind
        self.widgets_tried.add(move.kind.widget)
        self._used_at.setdefault(move.control.css, []).append(move.node)
        if move.control.gesture == "select":
            self._inert[move.kind.key] += 1 if inert else -_OPTIONS
        if move.node.outcome == "stopped" or move.node.action_result == "confirmation_dialog":
            self._stopped.setdefault(across_rows(move), move.node)

    def pass_over_if_needless(self, move: Move) -> bool:
        if move.control is None or move.kind is None:
            return False
        if self._inert[move.kind.key] >= _INERT_OPTIONS:
            self.pass_over(move, "other options of it set nothing off")
        elif move.control in self._restless:
            models = self._used_at.get(move.control.css, [])
            self.similar_controls.add(move.node, models, "only its text is new")
        elif move.control.gesture == "click" and (model := self._stopped.get(across_rows(move))):
            self.similar_controls.add(move.node, [model], "the same write as in another row")
        else:
            return False
        return True

    def pass_over(self, move: Move, reason: str) -> None:
        """Leaves it to the other controls of its kind to stand for this one."""
        assert move.kind
        self.similar_controls.add(move.node, self._families[move.kind.key].nodes, reason)

    def add_unlisted(self, count: int) -> None:
        """Counts the controls that a page has beyond the most that one scan lists."""
        node = ActionNode(label="further controls", outcome="unreachable", count=count)
        node.note = "they lie beyond the most for one page"
        self.nodes.append(node)

    def _is_met_again(self, control: Control, kind: ControlGroup) -> bool:
        """A list that is filtered down to one row makes a new kind of each control in it."""
        row = control.row
        if not row or not row.tabular or not row.label or control.floating:
            return False
        place = (row.list, row.label, control.shape, control.name, control.gesture, control.panel)
        return self._in_rows.setdefault((*place, control.disabled), kind.key) != kind.key

    def _has_another_chance(self, kind: ControlGroup, choice: Hashable) -> bool:
        tried = self._stalled.get(kind.key)
        if tried is None or choice in tried or len(tried) >= _SECOND_CHANCES:
            return False
        tried.add(choice)
        return True

    def _bulk_allowance(self, opener: Move | None) -> int:
        """Some buttons do nothing until a row is ticked, so the first tick offers them again."""
        control = opener.control if opener else None
        if self._ticked or not control or control.role != "checkbox" or not control.row:
            return 0
        self._ticked = control.row.tabular
        return _BULK_ACTIONS if self._ticked else 0

    def _admit(self, sighting: _Sighting) -> None:
        control, kind = sighting.control, sighting.kind
        row = control.row
        member = (control.name, row.label or row.index) if row else plain(control.name)
        target = kind.parameters or control.href or member
        family = self._families.get(kind.key)
        if family is None:
            family = self._families[kind.key] = _Family(_label(control))
            choice: tuple[Tier, str] | None = (Tier.NOVEL, "")
        else:
            choice = None if target in family.targets else _why_try(family, control, kind)
        if choice:
            family.targets.add(target)
            family.traits.update(row.traits if row else ())
            family.nodes += self._schedule(sighting, *choice)
        if member not in family.members:
            family.members.add(member)
            self._count_as_same(family, sighting, (choice is None) + (row.twins if row else 0))

    def _count_as_same(self, family: _Family, sighting: _Sighting, count: int) -> None:
        if count and family.rest is None:
            family.rest = rest = self._add_node(sighting)
            rest.count = 0
            self.similar_controls.add(rest, family.nodes, f'the same as "{family.label}"')
        if family.rest:
            family.rest.count += count

    def _schedule(self, sighting: _Sighting, tier: Tier, variant: str) -> list[ActionNode]:
        """Returns the nodes that it has added for the control."""
        control, kind, opener = sighting.control, sighting.kind, sighting.opener
        ways = ways_to_use(control, sighting.state.page)
        nodes = []
        if control.disabled:
            nodes.append(node := self._add_node(sighting))
            node.outcome = node.state = node.action_result = "disabled"
            if not (advances(control) and len(ways[0][1]) > 1):  # filling in may enable it
                return nodes
        if bar := self._why_not_used(sighting, has_ways=bool(ways)):
            node = self._add_node(sighting)
            node.outcome, node.note = bar
            return [*nodes, node]
        # The same parameter, or the same heading's menu, runs other code on another route.
        if self._site.widgets[kind.widget] >= _FAMILIAR and (kind.parameters or control.heading):
            tier = max(tier, Tier.PROMISING)
        elif self._site.widgets[kind.widget] >= _FAMILIAR or (
            control.gesture == "hover" and (control.row or not control.name)
        ):
            tier = max(tier, Tier.FAMILIAR)
        if self._widgets.setdefault(kind.widget, control.panel) != control.panel:
            tier = max(tier, Tier.PROMISING)
        if self._site.witness and _only_leads_away(control, kind):
            tier = max(tier, Tier.FAMILIAR)  # a suite's short sweep is for the page's own widgets
        turn = 0 if leads_a_wizard(control, sighting.state.page) else _turn(control)
        place = opener.order if opener else (self._roots,)
        for index, (option, steps) in enumerate(ways[:_OPTIONS]):
            nodes.append(node := self._add_node(sighting))
            if control.gesture == "select":
                node.label += f": {option}"
            if not self._last_phase and affects_session(control, option):
                node.postponed = [*sighting.state.path, *steps]
            move = Move(
                tier if index < 3 else max(tier, Tier.FAMILIAR),
                (*place, turn * 100_000 + len(self._siblings(opener))),
                sighting.state,
                steps,
                node,
                control,
                kind,
                opener,
                sighting.layer,
                once=(kind.once, variant, option) if kind.once else None,
            )
            self._move_queue.push(move)
        if len(ways) > _OPTIONS:
            self.left_out.add(f"only {_OPTIONS} options of a longer select were tried")
            self._count_as_same(_Family(_label(control), nodes), sighting, len(ways) - _OPTIONS)
        return nodes

    def _why_not_used(self, sighting: _Sighting, *, has_ways: bool) -> tuple[Outcome, str] | None:
        depth = self._site.limits.depth
        if reason := self._leads_outside(sighting.control.href):
            return "stopped", reason
        if not has_ways:
            return "disabled", "it has no other option"
        if sighting.opener and sighting.opener.depth + 1 >= depth:
            self.limits = [f"controls over {depth} deep were not tried (limits.depth)"]
            return "unreachable", f"it lies deeper than the limit of {depth} controls"
        return None

    def _leads_outside(self, href: str | None) -> str | None:
        site = self._site
        if not href or href.startswith(("blob:", "data:")) or site.holds(href):
            return None
        if not href.startswith("http"):
            return f"it opens another program ({href.partition(':')[0]}:)"
        if origin_of(href) != site.origin:
            return f"it leads out of the app, to {origin_of(href)}"
        return f"it leads to {route_path(href)}, outside the base path {site.base}"

    def _siblings(self, opener: Move | None) -> list[ActionNode]:
        return opener.node.children if opener else self.nodes

    def _add_node(self, sighting: _Sighting) -> ActionNode:
        control = sighting.control
        area: Area = "toolbar"
        if sighting.opener:
            area = sighting.opener.node.area
        elif control.row and control.row.tabular:
            area = "row_actions"
        elif control.role == "tab":
            area = "detail_tabs"
        elif ":" in self._route and not control.shared:
            area = "detail_header_actions"
        node = ActionNode(label=_label(control), type=_type(control), area=area)
        self._siblings(sighting.opener).append(node)
        return node


def _why_try(family: _Family, control: Control, kind: ControlGroup) -> tuple[Tier, str] | None:
    """The tier of a further control of a known kind, and what sets it apart; None if nothing."""
    row = control.row
    novel = (
        set(row.traits) - family.traits if row and not (kind.parameters or kind.uniform) else None
    )
    if row and novel and control.role != "checkbox" and family.row_kinds < _ROW_KINDS:
        family.row_kinds += 1 if row.tabular else 2
        return Tier.PROMISING if row.tabular else Tier.FAMILIAR, min(novel)
    if family.spares < kind.spares:
        family.spares += 1
        if kind.parameters:
            return Tier.PROMISING if control.heading else Tier.FAMILIAR, ""
        return Tier.SPARE, control.href or control.name
    return None


def _only_leads_away(control: Control, kind: ControlGroup) -> bool:
    is_own = kind.parameters or (control.row and control.row.tabular and not control.shared)
    return control.gesture == "hover" or bool(control.href and not is_own)


def _label(control: Control) -> str:
    key = control.entry.key if control.entry else ""
    label = control.name or key or control.hint[:40] or f"unnamed {control.role}"
    return f"{label} in column {control.column}" if control.column else label


def _type(control: Control) -> str:
    if control.gesture in ("fill", "select"):
        return "filter" if control.gesture == "select" else "text_box"
    if control.gesture == "hover":
        return "submenu_trigger" if control.floating else "hover"
    return _TYPES.get(control.role, "button")


def _turn(control: Control) -> int:
    """Among siblings: first what leaves the page in place, last what needs it loaded again.

    A wizard's "Next" comes before all, so that the choices after it can give it another chance.
    """
    if words.is_destructive(control.name):
        return 4
    if control.href or control.role == "row":
        return 3
    return 2 if words.dismisses(control.name) or control.gesture == "fill" else 1
