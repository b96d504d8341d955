"""The depth-first walk through every control of one route."""

import time
from collections.abc import Hashable
from functools import partial

from agent_test.browser.hands import GONE
from agent_test.browser.tab import Tab
from agent_test.checks.symptom import Symptom
from agent_test.core.events import ActionPerformed
from agent_test.core.locate import locate
from agent_test.core.login_form import is_wall
from agent_test.core.observation import Observation
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import query_of, route_path, same_page
from agent_test.core.results import ActionNode
from agent_test.core.steps import Step, navigate
from agent_test.explore.agenda import Agenda, Move, Tier
from agent_test.explore.evidence import Album, Evidence, action_result
from agent_test.explore.leads import Lead, is_harmless, lead_from, leads_on
from agent_test.explore.moves import Steps, advances, stage_of, undoing
from agent_test.explore.pairs import Single, pair_moves
from agent_test.explore.position import Position, State
from agent_test.explore.site import Interrupted, Site

_PHASES = {
    "toolbar": "02-toolbar",
    "row_actions": "03-row-action",
    "detail_header_actions": "05-detail-action",
    "detail_tabs": "06-tab",
}
_BREAKS_THE_PAGE = ("js-error", "error-screen", "blank-page", "hang", "redirect-loop")
_LOAD_ATTEMPTS = 3
_SCROLL = Step(action="scroll")


class Walk:
    """With no `album` it only scouts: it looks for links, and judges nothing."""

    def __init__(
        self, site: Site, tab: Tab, route: str, album: Album | None, *, last_phase: bool = False
    ) -> None:
        self.agenda = Agenda(site, route, last_phase=last_phase)
        self.evidence = Evidence(site, route)
        self.position = Position(tab, partial(site.vet, tab))
        self.leads: dict[tuple[str, str], Lead] = {}
        self.limits: list[str] = []
        self._site = site
        self._tab = tab
        self._route = route
        self._album = album
        self._last_phase = last_phase
        self._singles: list[Single] | None = []
        self._home: State | None = None
        self._last_picture: bytes | None = None
        self._widgets: set[Hashable] = set()

    async def load(self, url: str, phase: str = "", label: str = "") -> tuple[Observation, bool]:
        """Loads an address of the route. Also tells whether the page is fit to be walked."""
        step = navigate(url)
        for attempt in range(_LOAD_ATTEMPTS):
            try:
                seen = await self.position.do(step, picture=self._album is not None)
                break
            except Interrupted:
                if attempt == _LOAD_ATTEMPTS - 1:
                    raise
        symptoms, _ = await self._judge(seen, (step,), (step,), phase, label)
        return seen, self._is_walkable(seen, symptoms)

    def enter(self, url: str, seen: Observation) -> None:
        path = (navigate(url),)
        state = State(seen.after, path, path)
        self._list(state, None)
        if seen.after.omitted:
            self.limits.append(f"{seen.after.omitted} controls lie beyond the most for one page")
        if self._album and self._home is None:
            self._home = state
            scroll = Move(Tier.PROMISING, (0,), state, (_SCROLL,), ActionNode(label="scroll"))
            self.agenda.push(scroll)

    async def run(self, deadline: float) -> None:
        limit = self._site.limits.actions_per_route
        for _ in range(limit):
            tier = self.agenda.next_tier()
            if self._singles is not None and (tier is None or tier > Tier.PROMISING):
                singles, self._singles = self._singles, None
                for move in pair_moves(singles, self._site.limits.query_pairs_per_route):
                    self.agenda.push(move)
            if self.agenda.next_tier() is None or time.monotonic() > deadline:
                self._give_up("the route's time ran out")
                break
            move = self.agenda.pop()
            try:
                await self.make(move)
            except Interrupted:
                self._release(move)
                if move.retried:
                    _mark_unreachable(move.node, "the sign-in or the app was lost at each try")
                else:
                    move.retried = True
                    self.agenda.push(move)
        else:
            self._give_up(f"the limit of {limit} actions for a route was reached")
        self._site.widgets.update(self._widgets)

    async def make(self, move: Move) -> None:
        if not self._claim(move):
            return
        obstacle = await self._attempt(move, afresh=False)
        # Something left over from another move may be in the way, unless the page is fresh.
        if obstacle and move.control and self.position.trail != move.state.path:
            obstacle = await self._attempt(move, afresh=True)
        if obstacle:
            self._release(move)
            _mark_unreachable(move.node, obstacle)

    def _claim(self, move: Move) -> bool:
        """Whether the move is this walk's to make now. If not, its node says why."""
        node, tried = move.node, self._site.tried_once
        if move.once is not None:
            if move.once in tried:
                node.outcome, node.postponed = "same", None
                node.note = f"the same as on {tried[move.once]}"
                return False
            tried[move.once] = self._route
        if node.postponed:
            _mark_unreachable(node, "it changes the whole sign-in, and is left for last")
            return False
        return True

    def _release(self, move: Move) -> None:
        if move.once is not None:
            self._site.tried_once.pop(move.once, None)

    def _give_up(self, reason: str) -> None:
        left = 0
        for move in self.agenda.drain():
            if move.once in self._site.tried_once or move.node.postponed:
                self._claim(move)
            elif move.tier is Tier.SPARE and move.control:
                move.node.outcome, move.node.note = "same", "one of its kind came first"
            else:
                _mark_unreachable(move.node, reason)
                left += move.control is not None
        if left:
            self.limits.append(f"{reason}, with {left} controls left")

    async def _attempt(self, move: Move, *, afresh: bool) -> str | None:
        """Makes the move; or tells why it could not be made."""
        state, position = move.state, self.position
        if not await position.reach(state, move.steps[0], afresh=afresh):
            return "the way back to it did not lead there again"
        first: Observation | None = None
        symptoms: list[Symptom] = []
        for count, step in enumerate(move.steps, 1):
            last = count == len(move.steps)
            trail = (*position.trail, step)
            target = locate(step, self._tab.snapshot)
            if last and target and target.disabled:
                return "it stays disabled when its form is filled in"
            seen = await position.do(step, picture=last and self._album is not None)
            if seen.refused:
                move.node.outcome, move.node.note = "stopped", f"not clicked: {seen.refused}"
                return None
            if seen.missed and (last or move.control is None or not advances(move.control)):
                if first and seen.missed == GONE and step.action == "press":
                    break  # typing alone has replaced the field
                return seen.missed
            first = first or seen
            path = (*state.path, *move.steps[:count])
            phase = "08-sub" if move.depth else _PHASES[move.node.area]
            found, shot = await self._judge(seen, path, trail, phase, move.node.label)
            symptoms += found
            move.node.screenshot = shot or move.node.screenshot
            if seen.died or seen.stopped or (found and not last and seen.after.blank):
                break
        assert first is not None
        self._conclude(move, first, seen, symptoms)
        return None

    def _conclude(
        self, move: Move, first: Observation, seen: Observation, symptoms: list[Symptom]
    ) -> None:
        node, control = move.node, move.control
        if control:
            self._site.emit(ActionPerformed(self._route, self._site.masker.text(node.label)))
            self._widgets.add(move.kind.widget if move.kind else None)
            self._note_destinations(control, first, seen)
        if seen.stopped:
            request = seen.stopped[0].request
            node.outcome, node.action_result = "stopped", "write_stopped"
            node.note = f"{request.method} {route_path(request.url)} was stopped: {request.reason}"
            return
        if any(symptom.kind in _BREAKS_THE_PAGE for symptom in symptoms):
            self.position.spoil()
        elif control and not seen.died:
            self.position.can_undo_with(
                undoing(control, first.before) if seen.changed or first.changed else ()
            )
        revealed = False
        if self._is_walkable(seen, symptoms) and node.type != "filter_pair":
            revealed = self._descend(move, seen, faultless=not symptoms)
        node.action_result = "error" if symptoms else action_result(seen, first, revealed)
        if node.action_result == "dialog_opened" and self._tab.strict:
            node.action_result = "confirmation_dialog"
        elif node.action_result == "dropdown_opened" and node.type == "button":
            node.type = "dropdown_trigger"
        if any(stop.request.category == "external" for stop in seen.stops):
            node.note = "it leads out of the app"

    def _descend(self, move: Move, seen: Observation, *, faultless: bool) -> bool:
        """Lists what the move revealed; tells whether any of it floats above the page."""
        page, old = seen.after, move.state
        if route_path(page.url) != route_path(old.page.url):
            self._note_leads(page)
            return False
        if page.document != seen.before.document:
            path: Steps = (navigate(page.url),)
            state = State(page, path, path)
        else:
            path = (*old.path, *move.steps)
            state = State(page, path, self.position.trail, old, self._tab.strict)
        control = move.control
        if control and advances(control) and control.dialog is not None:
            again = locate(move.steps[-1], page)
            if again and stage_of(again, page) == stage_of(control, old.page):
                self.agenda.offer_again(move)
                return False
        added = query_of(page.url) - query_of(old.page.url)
        alone = self._home is not None and same_page(old.page.url, self._home.page.url)
        if added and faultless and alone and self._singles is not None:
            self._singles.append(Single(added, (*old.path[1:], *move.steps), state, move))
        self._list(state, move if control else None)
        known = {each.ref for each in seen.before.controls}
        return any(each.floating and each.ref not in known for each in page.controls)

    def _list(self, state: State, opener: Move | None) -> None:
        controls = state.page.controls
        if self._last_phase:  # a change of language makes every name on the page a new one
            controls = [each for each in controls if each.floating]
        elif self._album is None:
            controls = [each for each in controls if _may_navigate(each, opener)]
        self.agenda.enter(state, opener, controls)
        self._note_leads(state.page)

    def _note_leads(self, page: Snapshot) -> None:
        for lead in leads_on(page):
            self.leads.setdefault((lead.url, lead.column), lead)

    def _note_destinations(self, control: Control, first: Observation, seen: Observation) -> None:
        if self._tab.strict:
            return
        for url in (*seen.popups, *([seen.after.url] if seen.arrived else [])):
            self.leads.setdefault((url, control.shape), lead_from(control, url, first.before))

    def _is_walkable(self, seen: Observation, symptoms: list[Symptom]) -> bool:
        page = seen.after
        refused = any((each.status or 0) >= 400 for each in seen.documents)
        broken = any(each.kind in ("error-screen", "redirect-loop") for each in symptoms)
        return (
            page.is_html
            and not (seen.died or refused or broken or (seen.arrived and is_wall(page)))
            and self._site.holds(page.url)
        )

    async def _judge(
        self, seen: Observation, path: Steps, trail: Steps, phase: str, label: str
    ) -> tuple[list[Symptom], str | None]:
        if self._album is None:
            return [], None
        symptoms = self.evidence.examine(seen)
        label = self._site.masker.text(label)
        picture = seen.picture
        if symptoms and picture is None:
            # A frozen page cannot be photographed, so its finding shows the page before.
            picture = self._last_picture if seen.died else await self._tab.picture()
        elif seen.step.action == "scroll" and not (symptoms or seen.changed):
            picture = None
        self._last_picture = picture or self._last_picture
        shot = self._album.save(phase, label, picture, "-error" if symptoms else "")
        for symptom in symptoms:
            self.evidence.suspect(symptom, path, trail, self._album.path_of(shot))
        return symptoms, shot


def _mark_unreachable(node: ActionNode, reason: str) -> None:
    node.outcome, node.action_result, node.note = "unreachable", "not_clickable", reason


def _may_navigate(control: Control, opener: Move | None) -> bool:
    """Whether a scout, which has the links already, may find a route behind it."""
    if control.href or control.entry or control.heading or (opener and opener.depth >= 2):
        return False
    return is_harmless(control) and not advances(control)
