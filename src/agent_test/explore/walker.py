"""One tab's part in a walk: it makes moves, and files what comes of them."""

import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from agent_test.browser.hands import GONE
from agent_test.browser.inspection import audit
from agent_test.browser.tab import Tab
from agent_test.checks.controls import ESCAPE, may_be_trapped, ways_out
from agent_test.checks.examine import OF_THE_LOOKS
from agent_test.checks.loading import WAIT_FOR_LOADING, began_loading
from agent_test.checks.looks import is_accessible
from agent_test.checks.symptom import Symptom
from agent_test.core.events import ActionPerformed
from agent_test.core.locate import locate
from agent_test.core.login_form import is_wall
from agent_test.core.observation import Observation
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import query_of, route_path, same_page
from agent_test.core.results import ActionNode
from agent_test.core.steps import Step, navigate
from agent_test.explore.evidence import action_result, circumstances
from agent_test.explore.gestures import Steps, advances, leads_a_wizard, stage_of, undoing
from agent_test.explore.known_pages import Crossing, is_plain_load, only_led_away
from agent_test.explore.leads import is_harmless, lead_from
from agent_test.explore.move import Move, Tier
from agent_test.explore.pairs import Single
from agent_test.explore.position import Position, State
from agent_test.explore.restless import in_its_place
from agent_test.explore.retake import obstacle_in
from agent_test.explore.site import Deed, Interrupted
from agent_test.explore.walk import Walk

_PHASES = {
    "toolbar": "02-toolbar",
    "row_actions": "03-row-action",
    "detail_header_actions": "05-detail-action",
    "detail_tabs": "06-tab",
}
_BREAKS_THE_PAGE = ("js-error", "error-screen", "blank-page", "hang", "redirect-loop")
_LOAD_ATTEMPTS = 3
_WAITS = 2  # for one spinner of a route
_LOST = "the way back to it did not lead there again"
_SCROLL = Step(action="scroll")


class Walker:
    def __init__(self, walk: Walk, tab: Tab) -> None:
        self.position = Position(tab, walk.site, judges=walk.album is not None, pages=walk.pages)
        self._walk = walk
        self._site = walk.site
        self._tab = tab
        self._last_picture: bytes | None = None
        self._last_shot: str | None = None

    async def load(
        self, url: str, phase: str = "", label: str = "", *, quick: bool = True, hasty: bool = False
    ) -> tuple[Observation, bool]:
        """Loads an address of the route. Also tells whether the page is fit to be walked."""
        step = navigate(url)
        for attempt in range(1, _LOAD_ATTEMPTS + 1):
            try:
                seen = await self.position.do(
                    step, picture=self._walk.is_thorough, quick=quick, hasty=hasty
                )
                break
            except Interrupted:
                if attempt == _LOAD_ATTEMPTS:
                    raise
        symptoms, _ = await self.judge(seen, (step,), (step,), phase, label)
        with contextlib.suppress(Interrupted):
            symptoms += await self._await_loading(seen, (step,), phase, label)
        return seen, self._is_walkable(seen, symptoms)

    async def arrive(self, way: Steps, phase: str) -> tuple[Observation, bool] | str:
        """As `load`, but by a checkpoint's way. A text tells why that does not lead there."""
        await self._site.reset(self._tab)
        for number, step in enumerate(way, 1):
            seen = await self.position.do(step, picture=number == len(way), onward=number > 1)
            if why := obstacle_in(seen):
                return f"step {number} of the way to it ({step.describe()}) failed: {why}"
        symptoms, _ = await self.judge(seen, way, way, phase, "")
        symptoms += await self._await_loading(seen, way, phase, "")
        return seen, self._is_walkable(seen, symptoms)

    async def audit(self, seen: Observation, path: Steps) -> None:
        """Has axe-core look at the page that has just been loaded."""
        page = replace(seen.after, left_out=[])
        await audit(self._tab, page)
        self._walk.evidence.left_out.update(page.left_out)
        scene = self.position.scene(replace(seen, after=page))
        self._walk.evidence.accept(is_accessible(scene), path, self._last_shot)

    def enter(self, path: Steps, seen: Observation) -> None:
        """Puts the controls of a page that has just been loaded on the agenda."""
        walk = self._walk
        trail = self.position.trail if len(path) > 1 else path
        state = State(seen.after, path, trail, strict=self._tab.strict)
        self._list(state, None)
        if seen.after.omitted:
            walk.limits.append(f"{seen.after.omitted} controls lie beyond the most for one page")
        if walk.home is None:
            walk.home, walk.way_home = seen.after, path
            walk.agenda.push(Move(Tier.NOVEL, (1, 0), state, (_SCROLL,), ActionNode(label="end")))

    async def run(self, *, stay: bool = True) -> None:
        """Makes moves until none is left. Without `stay`, it leaves once none is free."""
        move: Move | None = None
        try:
            while move := await self._walk.next_move(move, stay=stay):
                await self._make(move)
        except BaseException:
            if move in self._walk.agenda.in_hand:
                assert move is not None
                move.give_up("its tab broke down")
                self._walk.release(move)
                self._walk.finish(move)
            raise

    async def _make(self, move: Move) -> None:
        try:
            obstacle = await self._try(move)
        except Interrupted:
            obstacle = await self._try_again(move)
        if obstacle and move.node.type == "filter_pair" and move.opener:
            move.opener.node.children.remove(move.node)  # the app does not offer the two together
        elif obstacle:
            self._walk.release(move)
            move.give_up(obstacle)

    async def _try(self, move: Move) -> str | None:
        if move.kind and move.kind.widget in self._site.ends_sign_in:
            move.node.outcome, move.node.note = "stopped", "not clicked: it ends the sign-in"
            return None
        if (crossing := move.crossing or self._inferred(move)) and await self._cross(
            move, crossing
        ):
            return None
        obstacle = await self._attempt(move, afresh=False, spares=crossing is None)
        # Something left over from another move may be in the way, unless the page is fresh.
        if obstacle and move.control and self.position.trail != move.state.path:
            obstacle = await self._attempt(move, afresh=True)
        if obstacle == _LOST and self._take_by_place(move):
            obstacle = await self._attempt(move, afresh=False)
        return obstacle

    async def _try_again(self, move: Move) -> str | None:
        async with self._site.second_try:
            await self._site.reset(self._tab)
            try:
                return await self._try(move)
            except Interrupted:
                if move.kind and move.steps[-1] is self.position.last_step:
                    self._site.ends_sign_in.add(move.kind.widget)
                return "the sign-in or the app was lost at each try"

    def _take_by_place(self, move: Move) -> bool:
        """A control that has another name at each load can be known only by where it is."""
        control = move.control
        if not control or control.row or control.entry or self.position.trail != move.state.path:
            return False
        if len(move.steps) > 1 or not in_its_place(control, self._tab.snapshot):
            return False
        locator = control.locator().model_copy(update={"name": ""})
        move.steps = (Step(action=move.steps[0].action, locator=locator),)
        return True

    def _inferred(self, move: Move) -> Crossing | None:
        """The second link of a pair has had its click, and need only be followed."""
        pages, state = self._walk.pages, move.state
        if not pages or move.node.type != "filter_pair" or len((*state.path, *move.steps)) > 2:
            return None
        url = pages.target_of(state.page, move.steps[0])
        load = Observation(state.path[0], Snapshot(), state.page)
        return Crossing(url, move.steps[0], state.page, (load,)) if url else None

    async def _cross(self, move: Move, crossing: Crossing) -> bool:
        """Ends a move with the page that it leads to. False if only a real click can tell."""
        pages, position = self._walk.pages, self.position
        assert pages is not None
        seen = pages.recall(crossing, picture=True) or await position.finish(crossing, picture=True)
        if not is_plain_load(seen):
            return False
        if not crossing.agrees_with(seen):
            pages.distrust(crossing.before, crossing.step)
            return False
        path = (*move.state.path, *move.steps)
        trail = tuple(each.step for each in (*crossing.earlier, seen))
        label, phase = move.node.label, _phase_of(move)
        symptoms, shot = await self.judge(seen, path, trail, phase, label, crossing.earlier)
        move.node.screenshot = shot or move.node.screenshot
        self._conclude(
            move, [*crossing.earlier[len(crossing.earlier) + 1 - len(move.steps) :], seen], symptoms
        )
        return True

    def _hold_for(self, move: Move) -> Callable[[str], bool] | None:
        """A page that is known is not loaded again. Another waits, if that saves the way back."""
        pages = self._walk.pages
        may_wait = len(move.steps) == 1 and move.steps[0].action in ("click", "select")
        if pages is None:
            return None
        return lambda url: pages.has(url, picture=True) or (may_wait and pages.has_its_route(url))

    async def _go_on_from(self, move: Move, held: Observation) -> str | None:
        pages = self._walk.pages
        assert pages and held.held
        if only_led_away(held):
            crossing = self.position.crossing(held.held, held.step, held.before, typed=held.typed)
            if not pages.has(crossing.url, picture=True):
                self._walk.agenda.push(replace(move, crossing=crossing))
                return None
            if await self._cross(move, crossing):
                return None
        return await self._attempt(move, afresh=False)

    async def _attempt(self, move: Move, *, afresh: bool, spares: bool = False) -> str | None:
        """Makes the move; or tells why it could not be made."""
        state, position = move.state, self.position
        if not await position.reach(state, move.steps[0], afresh=afresh):
            return _LOST
        done: list[Observation] = []
        symptoms: list[Symptom] = []
        for count, step in enumerate(move.steps, 1):
            last = count == len(move.steps)
            trail = (*position.trail, step)
            if last and (target := locate(step, self._tab.snapshot)) and target.disabled:
                self._walk.tree.offer_again(move)
                return "it stays disabled when its form is filled in"
            hold = self._hold_for(move) if last and spares else None
            seen = await position.do(step, picture=last and self._walk.is_thorough, hold=hold)
            if seen.held:
                return await self._go_on_from(move, seen)
            if seen.refused:
                move.node.outcome, move.node.note = "stopped", f"not clicked: {seen.refused}"
                return None
            path = (*state.path, *move.steps[:count])
            phase = _phase_of(move)
            if seen.missed:
                if trail == path and any(each.rule == "cover" for each in seen.after.flaws):
                    await self.judge(seen, path, trail, phase, move.node.label)
                if done and seen.missed == GONE and step.action == "press":
                    break  # typing alone has replaced the field
                if last or move.control is None or not advances(move.control):
                    return seen.missed
                continue  # a field that another one's value has taken away
            done.append(seen)
            found, shot = await self.judge(seen, path, trail, phase, move.node.label)
            symptoms += found
            move.node.screenshot = shot or move.node.screenshot
            if seen.died or seen.stopped:
                break
            if last and not found:
                symptoms += await self._await_loading(seen, path, phase, move.node.label)
        self._conclude(move, done, symptoms)
        if may_be_trapped(done[-1]):
            await self._try_to_close(done[-1], path, move.node.label)
        return None

    async def _await_loading(
        self, seen: Observation, path: Steps, phase: str, label: str
    ) -> list[Symptom]:
        """Waits out a spinner, after which `seen` holds the page as it has become."""
        walk, spinner = self._walk, began_loading(seen)
        if spinner is None or walk.waits[spinner] >= _WAITS:
            return []
        walk.waits[spinner] += 1
        began = time.monotonic()
        later = await self.position.do(WAIT_FOR_LOADING, picture=True)
        walk.deadline += time.monotonic() - began if walk.deadline else 0
        path = (*path, WAIT_FOR_LOADING)
        symptoms, _ = await self.judge(later, path, self.position.trail, phase, label)
        if any(each.rule == "spinner" for each in later.after.flaws):
            walk.waits[spinner] = _WAITS
        elif not later.died:
            seen.after = later.after
        return symptoms

    async def _try_to_close(self, seen: Observation, path: Steps, label: str) -> None:
        """Tries every way out of a modal dialog that the last step has not tried."""
        used = seen.step.locator
        ways = [each.locator() for each in ways_out(seen.after)]
        clicks = [Step(action="click", locator=way) for way in ways if way != used]
        for step in (*clicks, ESCAPE):
            later = await self.position.do(step)
            path = (*path, step)
            if later.missed or later.refused or later.stopped or later.died:
                return
            if later.after.overlays != seen.after.overlays:
                return
        symptoms, _ = await self.judge(later, path, self.position.trail, "08-sub", label)
        if any(each.kind == "dialog-trap" for each in symptoms):
            self._walk.evidence.excuse(way.css for way in ways)
            self.position.spoil()

    def _conclude(self, move: Move, done: list[Observation], symptoms: list[Symptom]) -> None:
        node, control, first, seen = move.node, move.control, done[0], done[-1]
        node.shown = circumstances(done, move.state.page)
        if seen.stopped:
            request = seen.stopped[0].request
            node.outcome, node.action_result = "stopped", "write_stopped"
            node.note = f"{request.method} {route_path(request.url)} was stopped: {request.reason}"
            node.rule = request.rule
        else:
            self._follow_up(move, first, seen, symptoms)
        if control and (
            seen.stopped or control.submits or node.action_result == "confirmation_dialog"
        ):
            node.way = [*move.state.path, *move.steps]
        walk, witness = self._walk, self._site.witness
        if control and witness and walk.album and not walk.last_phase:
            way = move.state.path
            witness(Deed(walk.route, way, move.steps, control, tuple(done), bool(symptoms)))
        if control:
            self._site.emit(ActionPerformed(self._walk.route, self._site.masker.text(node.label)))
            inert = not (seen.exchanges or symptoms) and seen.after.digest == seen.before.digest
            self._walk.tree.learn(move, inert=inert)
            # A loop lands anywhere, and that address is no link of the page's list.
            if not self._tab.strict and all(each.kind != "redirect-loop" for each in symptoms):
                reached = (*seen.popups, *([seen.after.url] if seen.arrived else []))
                self._walk.note(lead_from(control, url, first.before) for url in reached)

    def _follow_up(
        self, move: Move, first: Observation, seen: Observation, symptoms: list[Symptom]
    ) -> None:
        node = move.node
        if any(symptom.kind in _BREAKS_THE_PAGE for symptom in symptoms):
            self.position.spoil()
        elif (
            move.control
            and (first.changed or seen.changed)
            and seen.after.document == self._tab.snapshot.document
        ):
            self.position.can_undo_with(undoing(move.control, first.before))
        if self._is_walkable(seen, symptoms) and node.type != "filter_pair":
            self._descend(move, seen, faultless=not symptoms)
        failed = any(each.kind != "dead-control" for each in symptoms)
        node.action_result = "error" if failed else action_result(first, seen)
        if node.action_result == "dialog_opened" and self._tab.strict:
            node.action_result = "confirmation_dialog"
        elif node.action_result == "dropdown_opened" and node.type == "dropdown_item":
            node.type, node.action_result = "submenu_trigger", "submenu_opened"
        elif node.action_result == "dropdown_opened" and node.type == "button":
            node.type = "dropdown_trigger"
        if any(stop.request.category == "external" for stop in seen.stops):
            node.note = "it leads out of the app"

    def _descend(self, move: Move, seen: Observation, *, faultless: bool) -> None:
        walk, page, old = self._walk, seen.after, move.state
        if route_path(page.url) != route_path(old.page.url):
            walk.exits.setdefault(page.url, (*old.path, *move.steps))
            self._note_links(page)
            return
        if page.document != seen.before.document and not walk.by_way:
            path: Steps = (navigate(page.url),)
            state = State(page, path, path)
        else:
            path = (*old.path, *move.steps)
            parent = old if page.document == seen.before.document else None
            state = State(page, path, self.position.trail, parent, self._tab.strict)
        control = move.control
        if control and leads_a_wizard(control, old.page):
            again = locate(move.steps[-1], page)
            if again and stage_of(again, page) == stage_of(control, old.page):
                self._list(state, move)
                walk.tree.offer_again(move)
                return
            if page.overlays or again:
                move.node.type = "wizard_step"
        added = query_of(page.url) - query_of(old.page.url)
        if added and faultless and walk.home and same_page(old.page.url, walk.home.url):
            single = Single(added, (*old.path[len(walk.way_home) :], *move.steps), state, move)
            for pair in walk.pairing.add(single):
                walk.agenda.push(pair)
        self._list(state, move if control else None)

    def _list(self, state: State, opener: Move | None) -> None:
        controls = state.page.controls
        if self._walk.last_phase:  # a change of language makes every name on the page a new one
            controls = [each for each in controls if each.floating]
        elif self._walk.album is None:
            controls = [each for each in controls if _may_navigate(each, opener)]
        self._walk.tree.grow(state, opener, controls)
        self._note_links(state.page)

    def _note_links(self, page: Snapshot) -> None:
        # What a destructive control has brought up, such as "Yes", would do the deed if loaded.
        if not self._tab.strict:
            self._walk.note_links(page)

    def _is_walkable(self, seen: Observation, symptoms: list[Symptom]) -> bool:
        page = seen.after
        if seen.died or not page.is_html or not self._site.holds(page.url):
            return False
        if any((each.status or 0) >= 400 for each in seen.documents):
            return False
        broken = any(each.kind in ("error-screen", "redirect-loop") for each in symptoms)
        return not broken and not (seen.arrived and is_wall(page))

    async def judge(
        self,
        seen: Observation,
        path: Steps,
        trail: Steps,
        phase: str,
        label: str,
        earlier: Sequence[Observation] | None = None,
    ) -> tuple[list[Symptom], str | None]:
        album, evidence = self._walk.album, self._walk.evidence
        if album is None:
            return [], None
        symptoms = evidence.examine(self.position.scene(seen, earlier))
        leads = [each for each in symptoms if each.lead]
        symptoms = [each for each in symptoms if not each.lead]
        picture = seen.picture
        if (symptoms or leads) and picture is None and self._walk.is_thorough:
            # A frozen page cannot be photographed, so its finding shows the page before.
            picture = self._last_picture if seen.died else await self._tab.picture()
        self._last_picture = picture or self._last_picture
        name = self._site.masker.text(label)
        is_news = any(s.kind not in OF_THE_LOOKS or s.id not in evidence.suspects for s in symptoms)
        shot = album.save(phase, name, picture, "-error" if is_news else "")
        self._last_shot = album.path_of(shot)
        for symptom in (*symptoms, *leads):
            evidence.suspect(symptom, path, trail, self._last_shot, self.position.misled)
        return [each for each in symptoms if each.kind not in OF_THE_LOOKS], shot


def _phase_of(move: Move) -> str:
    return "08-sub" if move.depth else _PHASES[move.node.area]


def _may_navigate(control: Control, opener: Move | None) -> bool:
    """Whether a scout, which has the links already, may find a route behind it."""
    if control.href or control.entry or control.heading or (opener and opener.depth >= 2):
        return False
    return is_harmless(control) and not advances(control)
