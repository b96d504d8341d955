"""The action tree of a route: a node for each control, and a move for each that is to be tried."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from agent_test.engine.site import Site
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import route_path
from agent_test.model.results import ActionNode, Area, Outcome
from agent_test.model.urls import origin_of
from agent_test.policy import lexicon
from agent_test.sweep.components import Components
from agent_test.sweep.control_groups import ControlGroup, ControlGrouper, stable_name
from agent_test.sweep.earlier_nodes import EarlierNodes, is_due, mark_of
from agent_test.sweep.families import Family, FoundControl
from agent_test.sweep.gestures import advances, leads_a_wizard, saves, uses_of
from agent_test.sweep.links import affects_session
from agent_test.sweep.move import Move, MoveQueue, Tier
from agent_test.sweep.node_names import label_of, type_of
from agent_test.sweep.page_state import PageState
from agent_test.sweep.plain_controls import PlainControls
from agent_test.sweep.revealed import (
    across_rows,
    appearance_of,
    choice_made,
    floating_before,
    is_for_a_further_row,
    is_notice,
    layer_of,
    led_here,
    may_be_bulk_action,
    only_searches,
    other_state_of,
    second_tick_in,
    shows_the_choice,
    was_enabled_before,
    whatever_is_ticked,
)
from agent_test.sweep.similar_controls import DryRuns, RandomLabels, SimilarControls

_OPTIONS = 10
_INERT_OPTIONS = 2  # once this many of a select have had no effect, the others are skipped
_FAMILIAR = 2  # routes on which a like control has been tried
_BULK_ACTIONS = 8
_SECOND_CHANCES = 5


class ActionTree:
    """Decides which of the controls that a walk meets get a move, and which count as the same."""

    def __init__(
        self,
        site: Site,
        route: str,
        move_queue: MoveQueue,
        nodes: list[ActionNode],
        *,
        last_phase: bool,
    ) -> None:
        """`nodes` are those that earlier walks have left. It goes on with them."""
        self.nodes = nodes
        self.earlier = EarlierNodes(nodes)
        self.similar_controls = SimilarControls()
        self.widgets_tried: set[Hashable] = set()
        self.limits: list[str] = []
        self.left_out: set[str] = set()
        self._site = site
        self._route = route
        self._move_queue = move_queue
        self._last_phase = last_phase
        self._components = Components(site.sweep.learned, route, site.patterns.pattern)
        self._plain = PlainControls(site.sweep.learned, route)
        self._families: dict[Hashable, Family] = {}
        # Each "Next" that did not advance, and the choices that it has since been tried after.
        self._stalled: dict[Hashable, set[Hashable]] = {}
        self._random_labels = RandomLabels()
        self._dry_runs = DryRuns()
        self._widgets: dict[Hashable, str] = {}  # the panel where each was first met
        self._inert: Counter[Hashable] = Counter()
        self._stopped: dict[Hashable, ActionNode] = {}
        self._used_at: dict[str, list[ActionNode]] = {}  # by the selector of their place
        self._hovered: dict[Hashable, list[ActionNode]] = {}  # by their component
        self._in_rows: dict[Hashable, Hashable] = {}  # the kind that each was first met as
        self._titles: dict[Hashable, str] = {}  # of the first dialog of each layer
        self._roots = self._moves = 0
        self._ticked = False

    def add_controls(
        self, state: PageState, opener: Move | None, controls: Iterable[Control]
    ) -> None:
        """Adds the controls of a state that have not been met before."""
        self._roots += opener is None
        grouper = ControlGrouper(state.page, self._site.patterns.pattern)
        standing = floating_before(state)
        bulk = self._bulk_allowance(opener)
        if opener and opener.control:
            self._random_labels.watch(opener.control, opener.state.page, state.page)
        second_tick = second_tick_in(state, opener) if bulk else None
        choice = choice_made(state, opener)
        used, repeats = other_state_of(opener, state.page), is_for_a_further_row(opener)
        for control in controls:
            if (is_used := control is used) and opener and opener.control:
                control = replace(control, shape=opener.control.shape)  # whatever its id is now
            layer = layer_of(control, opener)
            # A further row's dialog is the same one, though it may have that row in its title.
            title = self._titles.setdefault(layer, control.dialog) if control.dialog else None
            group = grouper.group(
                replace(control, dialog=title) if repeats and title else control,
                whatever_is_ticked(layer) if control.entry else layer,
            )
            if opener is None and is_notice(state):
                group = replace(group, shared_key=None)  # it stands before every route
            elif self._site.sweep.seeks_writes and _acts_on_the_page(control):
                group = replace(group, shared_key=None)
            if control in self._random_labels:
                continue
            if control is second_tick:
                group = ControlGroup((group.key, "second"), 0, group.widget)
            elif choice and self._has_another_chance(group, choice):
                group = ControlGroup((group.key, choice), 0, group.widget)
            elif bulk and self._may_need_a_tick(control, group, state):
                bulk -= 1
                group = ControlGroup((group.key, "ticked"), 0, group.widget)
            elif (
                shows_the_choice(control, opener)
                or (appearance_of(control) in standing and not advances(control))
                or self._is_met_again(control, group)
                or led_here(control, state.page, opener)
            ):
                continue
            self._add_control(FoundControl(control, group, state, opener, layer, not is_used))

    def offer_again(self, move: Move) -> None:
        """A "Next" that did not get on is tried anew after each choice that it may have wanted."""
        if move.group:
            move.node.again = True
            self._stalled.setdefault(move.group.key, set())

    def learn(self, move: Move, done: Sequence[Observation], *, faulty: bool) -> None:
        """Notes how a move went, which may make its like needless, or worth a try after all."""
        assert move.control and move.group
        last = done[-1]
        inert = last.after.digest == last.before.digest and not (last.exchanges or faulty)
        if not move.is_repeat:
            self._components.learn(move, done, faulty=faulty)
            self._plain.learn(move, done, faulty=faulty)
            self._dry_runs.watch(move.control, move.node, last, faulty=faulty)
        if any(each.is_news for each in done) and (family := self._families.get(move.group.key)):
            for found in family.due_after_news():
                self._take_from_the_rest(family, found)
        self.widgets_tried.add(move.group.widget)
        self._used_at.setdefault(move.control.css, []).append(move.node)
        if move.control.gesture == "hover":
            self._hovered.setdefault(move.group.component, []).append(move.node)
        if move.control.gesture == "select":
            self._inert[move.group.key] += 1 if inert else -_OPTIONS
        if move.node.outcome == "stopped" or move.node.action_result == "confirmation_dialog":
            self._stopped.setdefault(across_rows(move), move.node)

    def skip_if_needless(self, move: Move) -> bool:
        if move.control is None or move.group is None:
            return False
        if self._inert[move.group.key] >= _INERT_OPTIONS:
            self.skip(move, "other options of it set nothing off")
        elif move.control in self._random_labels:
            models = self._used_at.get(move.control.css, [])
            self.similar_controls.add(move.node, models, "only its text is new")
        elif move.control.gesture == "click" and (model := self._stopped.get(across_rows(move))):
            self.similar_controls.add(move.node, [model], "the same write as in another row")
        elif models := self._plain.models_for(move):
            reason = f'it has no handler, like "{models[0].label}"'
            self.similar_controls.add(move.node, models, reason)
        elif models := self._dry_runs.models_for(move.control):
            reason = f"{len(models)} that are built like it ran no new code"
            self.similar_controls.add(move.node, models, reason)
        elif route := self._components.tried_elsewhere(move):
            self.similar_controls.add_as_exercised(move.node, f"the same as on {route}")
        else:
            return False
        return True

    def kinds_of(self, move: Move) -> set[Hashable]:
        """Of the waiting moves that have one of these in common, one is likely to do for all."""
        return {move.shared_key, self._plain.kind_of(move), self._components.kind_of(move)} - {None}

    def skip(self, move: Move, reason: str) -> None:
        """Leaves it to the other controls of its group to stand for this one."""
        assert move.group
        self.similar_controls.add(move.node, self._families[move.group.key].nodes, reason)

    def leave_to_its_like(self, move: Move) -> None:
        """For a move that was given up. A record's tooltip or action goes when the list changes."""
        control, group = move.control, move.group
        if not (control and group) or move.is_repeat:
            return
        if control.gesture == "hover" and group.component:
            self.similar_controls.add_lost(move.node, self._hovered.setdefault(group.component, []))
        elif move.tier is Tier.EXTRA and control.row:
            self.similar_controls.add_lost(move.node, self._families[group.key].nodes)

    def add_unlisted(self, count: int) -> None:
        """Counts the controls that a page has beyond the most that one scan lists."""
        node = ActionNode(label="further controls", outcome="unreachable", count=count)
        node.note, node.marks = "they lie beyond the most for one page", [0, 0]
        self.earlier.place(node, self.nodes)

    def _is_met_again(self, control: Control, group: ControlGroup) -> bool:
        """A list that is filtered down to one row makes a new kind of each control in it."""
        row = control.row
        if not row or not row.tabular or not row.label or control.floating:
            return False
        place = (row.list, row.label, control.shape, control.name, control.gesture, control.panel)
        return self._in_rows.setdefault((*place, control.disabled), group.key) != group.key

    def _may_need_a_tick(self, control: Control, group: ControlGroup, state: PageState) -> bool:
        is_known = group.key in self._families
        return is_known and may_be_bulk_action(control) and not only_searches(control, state.page)

    def _has_another_chance(self, group: ControlGroup, choice: Hashable) -> bool:
        tried = self._stalled.get(group.key)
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

    def _add_control(self, found: FoundControl) -> None:
        control, group = found.control, found.group
        row = control.row
        name = (control.name if row else stable_name(control.name)) or control.icon
        member = (name, row.label or row.index) if row else name
        target = group.parameters or control.href or member
        family = self._families.get(group.key)
        if family is None:
            family = self._families[group.key] = Family(label_of(control))
            choice: tuple[Tier, str] | None = (Tier.NOVEL, "")
        elif target in family.targets:
            choice = None
        elif not (choice := family.why_try(control, group)) and member not in family.members:
            if self.earlier.holds(_marks_of(found, ("use", ""))):  # news gave it a turn then
                choice = Tier.EXTRA, control.name
            else:
                family.keep_in_reserve(found)
        if choice:
            family.targets.add(target)
            family.traits.update(row.traits if row else ())
            family.nodes += self._schedule(found, *choice)
        if member not in family.members:
            family.members.add(member)
            self._count_as_same(family, found, (choice is None) + (row.twins if row else 0))

    def _take_from_the_rest(self, family: Family, found: FoundControl) -> None:
        if family.rest:
            family.rest.count -= 1
            self.earlier.count_one_less(family.rest)
        family.nodes += self._schedule(found, Tier.EXTRA, found.control.name)

    def _count_as_same(self, family: Family, found: FoundControl, count: int) -> None:
        count *= found.counts
        if count and family.rest is None:
            family.rest = rest = self._add_node(found, "rest")
            rest.count = 0
            self.similar_controls.add(rest, family.nodes, f'the same as "{family.label}"')
        if family.rest:
            family.rest.count += count

    def _schedule(self, found: FoundControl, tier: Tier, variant: str) -> list[ActionNode]:
        """Returns the nodes that it has added for the control."""
        control, group, opener = found.control, found.group, found.opener
        uses = uses_of(control, found.state.page)
        nodes = []
        if control.disabled:
            nodes.append(node := self._add_node(found, "disabled"))
            node.outcome = node.state = node.action_result = "disabled"
            may_be_enabled = advances(control) and len(uses[0][1]) > 1  # by filling in its form
            if not may_be_enabled or was_enabled_before(control, found.state.page, opener):
                return nodes
        if unused := self._why_not_used(found, has_uses=bool(uses)):
            node = self._add_node(found, "unused")
            node.outcome, node.note = unused
            return [*nodes, node]
        is_main = opener is None and tier is Tier.NOVEL
        if opener and opener.is_main and self._site.sweep.seeks_writes:
            is_main = tier is Tier.NOVEL and _sends_what_was_begun(control, opener)
        is_familiar = self._site.sweep.widget_routes[group.widget] >= _FAMILIAR
        # The same parameter, or the same heading's menu, runs other code on another route.
        if is_familiar and (group.parameters or control.heading):
            tier = max(tier, Tier.PROMISING)
        elif is_familiar or (control.gesture == "hover" and (control.row or not control.name)):
            tier = max(tier, Tier.FAMILIAR)
        if self._widgets.setdefault(group.widget, control.panel) != control.panel:
            tier = max(tier, Tier.PROMISING)
        if self._site.sweep.on_control_used and _only_leads_away(control, group):
            tier = max(tier, Tier.FAMILIAR)  # a suite's short sweep is for the page's own widgets
        position = (
            0 if leads_a_wizard(control, found.state.page) else _position_among_siblings(control)
        )
        place = opener.order if opener else (self._roots,)
        for index, (option, steps) in enumerate(uses[:_OPTIONS]):
            nodes.append(node := self._add_node(found, ("use", option)))
            self._moves += 1
            if control.gesture == "select":
                node.label += f": {option}"
            if not self._last_phase and affects_session(control, option):
                node.postponed = [*found.state.path, *steps]
            move = Move(
                tier if index < 3 else max(tier, Tier.FAMILIAR),
                (*place, position * 100_000 + self._moves),
                found.state,
                steps,
                node,
                control,
                group,
                opener,
                found.layer,
                mark_of((group.shared_key, variant, option)) if group.shared_key else None,
                is_main=is_main and index == 0,
            )
            self._queue(move)
        if len(uses) > _OPTIONS:
            self.left_out.add(f"only {_OPTIONS} options of a longer select were tried")
            self._count_as_same(Family(label_of(control), nodes), found, len(uses) - _OPTIONS)
        return nodes

    def _queue(self, move: Move) -> None:
        """A move that an earlier walk has made is repeated only for what follows from it."""
        node = move.node
        self._components.note_queued(move)
        if not self.earlier.restore(node):
            self._move_queue.push(move)
        elif node.outcome == "same":
            self.similar_controls.add_as_exercised(node, node.note or "")
        elif is_due(node):
            self._move_queue.push(replace(move, is_main=False, is_repeat=True))

    def _why_not_used(self, found: FoundControl, *, has_uses: bool) -> tuple[Outcome, str] | None:
        depth = self._site.limits.depth
        if reason := self._leads_outside(found.control.href):
            return "stopped", reason
        if not has_uses:
            return "disabled", "it has no other option"
        if found.opener and found.opener.depth + 1 >= depth:
            self.limits = [f"controls over {depth} deep were not tried (limits.depth)"]
            return "unreachable", f"it lies deeper than the limit of {depth} controls"
        return None

    def _leads_outside(self, href: str | None) -> str | None:
        site = self._site
        if not href or href.startswith(("blob:", "data:")) or site.contains(href):
            return None
        if not href.startswith("http"):
            return f"it opens another program ({href.partition(':')[0]}:)"
        if origin_of(href) != site.origin:
            return f"it leads out of the app, to {origin_of(href)}"
        return f"it leads to {route_path(href)}, outside the base path {site.base}"

    def _add_node(self, found: FoundControl, which: Hashable) -> ActionNode:
        """`which` tells it from the control's other nodes."""
        control = found.control
        area: Area = "toolbar"
        if found.opener:
            area = found.opener.node.area
        elif control.row and control.row.tabular:
            area = "row_actions"
        elif control.role == "tab":
            area = "detail_tabs"
        elif ":" in self._route and not control.shared:
            area = "detail_header_actions"
        node = ActionNode(label=label_of(control), type=type_of(control), area=area)
        node.marks, node.count = _marks_of(found, which), int(found.counts)
        return self.earlier.place(node, found.opener.node.children if found.opener else self.nodes)


def _marks_of(found: FoundControl, which: Hashable) -> list[int]:
    control = found.control
    row = control.row and (control.row.label or control.row.index)
    member = (stable_name(control.name) or control.icon, row, found.group.parameters)
    return [mark_of(found.group.key), mark_of((None if which == "rest" else member, which))]


def _acts_on_the_page(control: Control) -> bool:
    """Such a button saves or deletes another record on each route, though its header is alike."""
    return not control.href and (saves(control) or lexicon.deletes(label_of(control)))


def _sends_what_was_begun(control: Control, opener: Move) -> bool:
    """A dialog's or a panel's button that saves or deletes, or one that typing has enabled."""
    if control.gesture != "click" or control.entry or lexicon.dismisses(control.name):
        return False
    if opener.control and not control.href and lexicon.deletes(label_of(opener.control)):
        return True
    was_off = any(each.disabled and each.css == control.css for each in opener.state.page.controls)
    return was_off or advances(control) or saves(control) or lexicon.deletes(control.name)


def _only_leads_away(control: Control, group: ControlGroup) -> bool:
    is_own = group.parameters or (control.row and control.row.tabular and not control.shared)
    return control.gesture == "hover" or bool(control.href and not is_own)


def _position_among_siblings(control: Control) -> int:
    """Among siblings: first what leaves the page in place, last what needs it loaded again.

    A wizard's "Next" comes before all, so that the choices after it can give it another chance.
    """
    if lexicon.is_destructive(control.name):
        return 4
    if control.href or control.role == "row":
        return 3
    return 2 if lexicon.dismisses(control.name) or control.gesture == "fill" else 1
