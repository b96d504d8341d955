"""One tab's part in a walk: it loads pages and makes moves."""

import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from agent_test.browser.tab import Tab
from agent_test.checks.controls import ESCAPE, may_be_trapped, ways_out
from agent_test.checks.loading import WAIT_FOR_LOADING, began_loading
from agent_test.checks.symptom import Symptom
from agent_test.engine.site import Interrupted
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.obstacles import GONE
from agent_test.model.page import Snapshot
from agent_test.model.steps import Step, navigate
from agent_test.sweep.gestures import Steps, advances
from agent_test.sweep.move import Move
from agent_test.sweep.move_results import MoveResults
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.page_cache import PendingLoad, is_plain_load, only_led_away
from agent_test.sweep.random_labels import in_its_place
from agent_test.sweep.replay.retake import obstacle_in
from agent_test.sweep.walk import Walk

_PHASES = {
    "toolbar": "02-toolbar",
    "row_actions": "03-row-action",
    "detail_header_actions": "05-detail-action",
    "detail_tabs": "06-tab",
}
_LOAD_ATTEMPTS = 3
_WAITS = 2  # for one spinner of a route
_LOST = "the way back to it did not lead there again"


class Walker:
    def __init__(self, walk: Walk, tab: Tab) -> None:
        self.navigator = Navigator(
            tab, walk.site, judges=walk.route_screenshots is not None, pages=walk.pages
        )
        self._walk = walk
        self._site = walk.site
        self._tab = tab
        self.move_results = MoveResults(walk, self.navigator)

    async def load(
        self, url: str, phase: str = "", label: str = "", *, quick: bool = True, hasty: bool = False
    ) -> tuple[Observation, bool]:
        """Loads an address of the route. Also tells whether the page is fit to be walked."""
        step = navigate(url)
        for attempt in range(1, _LOAD_ATTEMPTS + 1):
            try:
                seen = await self.navigator.do(
                    step, picture=self._walk.is_thorough, quick=quick, hasty=hasty
                )
                break
            except Interrupted:
                if attempt == _LOAD_ATTEMPTS:
                    raise
        symptoms, _ = await self.move_results.judge(seen, (step,), (step,), phase, label)
        with contextlib.suppress(Interrupted):
            symptoms += await self._await_loading(seen, (step,), phase, label)
        return seen, self.move_results.is_walkable(seen, symptoms)

    async def arrive(self, way: Steps, phase: str) -> tuple[Observation, bool] | str:
        """As `load`, but by a checkpoint's way. A text tells why that does not lead there."""
        await self._site.reset(self._tab)
        for number, step in enumerate(way, 1):
            seen = await self.navigator.do(step, picture=number == len(way), onward=number > 1)
            if why := obstacle_in(seen):
                return f"step {number} of the way to it ({step.describe()}) failed: {why}"
        symptoms, _ = await self.move_results.judge(seen, way, way, phase, "")
        symptoms += await self._await_loading(seen, way, phase, "")
        return seen, self.move_results.is_walkable(seen, symptoms)

    async def run(self, *, stay: bool = True) -> None:
        """Makes moves until none is left. Without `stay`, it leaves once none is free."""
        move: Move | None = None
        try:
            while move := await self._walk.next_move(move, stay=stay):
                await self._make(move)
        except BaseException:
            if move in self._walk.move_queue.in_hand:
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
        pending_load = move.pending_load or self._inferred(move)
        if pending_load and await self._cross(move, pending_load):
            return None
        obstacle = await self._attempt(move, afresh=False, spares=pending_load is None)
        # Something left over from another move may be in the way, unless the page is fresh.
        if obstacle and move.control and self.navigator.trail != move.state.path:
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
                if move.kind and move.steps[-1] is self.navigator.last_step:
                    self._site.ends_sign_in.add(move.kind.widget)
                return "the sign-in or the app was lost at each try"

    def _take_by_place(self, move: Move) -> bool:
        """A control that has another name at each load can be known only by where it is."""
        control = move.control
        if not control or control.row or control.entry or self.navigator.trail != move.state.path:
            return False
        if len(move.steps) > 1 or not in_its_place(control, self._tab.snapshot):
            return False
        locator = control.locator().model_copy(update={"name": ""})
        move.steps = (Step(action=move.steps[0].action, locator=locator),)
        return True

    def _inferred(self, move: Move) -> PendingLoad | None:
        """The second link of a pair has had its click, and need only be followed."""
        pages, state = self._walk.pages, move.state
        if not pages or move.node.type != "filter_pair" or len((*state.path, *move.steps)) > 2:
            return None
        url = pages.target_of(state.page, move.steps[0])
        load = Observation(state.path[0], Snapshot(), state.page)
        return PendingLoad(url, move.steps[0], state.page, (load,)) if url else None

    async def _cross(
        self, move: Move, pending_load: PendingLoad, done: Sequence[Observation] = ()
    ) -> bool:
        """Ends a move with the page that it leads to. False if only a real click can tell."""
        pages, navigator = self._walk.pages, self.navigator
        assert pages is not None
        seen = pages.recall(pending_load, picture=True) or await navigator.finish(
            pending_load, picture=True
        )
        is_plain = is_plain_load(seen)
        if not (is_plain and pending_load.agrees_with(seen)):
            # One failing page says nothing of the links like this one, but a file does.
            if is_plain or not (seen.arrived and seen.after.is_html):
                pages.distrust(pending_load.before, pending_load.step)
            return False
        path = (*move.state.path, *move.steps)
        trail = tuple(each.step for each in (*pending_load.earlier, seen))
        label, phase = move.node.label, _phase_of(move)
        symptoms, shot = await self.move_results.judge(
            seen, path, trail, phase, label, pending_load.earlier
        )
        move.node.screenshot = shot or move.node.screenshot
        self.move_results.conclude(move, [*done, seen], symptoms)
        return True

    def _hold_for(self, move: Move) -> Callable[[str], bool] | None:
        """A page that is known is not loaded again. Another waits, if that saves the way back."""
        pages = self._walk.pages
        may_wait = len(move.steps) == 1 and move.steps[0].action in ("click", "select")
        if pages is None:
            return None
        return lambda url: pages.has(url, picture=True) or (may_wait and pages.has_its_route(url))

    async def _go_on_from(
        self, move: Move, held: Observation, done: list[Observation]
    ) -> str | None:
        pages = self._walk.pages
        assert pages and held.held
        if only_led_away(held):
            pending_load = self.navigator.pending_load(
                held.held, held.step, held.before, typed=held.typed
            )
            if not pages.has(pending_load.url, picture=True):
                move.node.action_result = "page_navigated"
                self._walk.move_queue.push(replace(move, pending_load=pending_load))
                return None
            if await self._cross(move, pending_load, done):
                return None
        return await self._attempt(move, afresh=False)

    async def _attempt(self, move: Move, *, afresh: bool, spares: bool = False) -> str | None:
        """Makes the move; or tells why it could not be made."""
        state, navigator = move.state, self.navigator
        if not await navigator.reach(state, move.steps[0], afresh=afresh):
            return _LOST
        done: list[Observation] = []
        symptoms: list[Symptom] = []
        for count, step in enumerate(move.steps, 1):
            last = count == len(move.steps)
            trail = (*navigator.trail, step)
            if last and (target := locate(step, self._tab.snapshot)) and target.disabled:
                self._walk.tree.offer_again(move)
                return "it stays disabled when its form is filled in"
            hold = self._hold_for(move) if last and spares else None
            seen = await navigator.do(step, picture=last and self._walk.is_thorough, hold=hold)
            if seen.held:
                return await self._go_on_from(move, seen, done)
            if navigator.has_held and step.action == "click" and _came_to_nothing(seen):
                return await self._attempt(move, afresh=True)
            if seen.refused:
                move.node.outcome, move.node.note = "stopped", f"not clicked: {seen.refused}"
                return None
            path = (*state.path, *move.steps[:count])
            phase = _phase_of(move)
            if seen.missed:
                if trail == path and any(each.rule == "cover" for each in seen.after.flaws):
                    await self.move_results.judge(seen, path, trail, phase, move.node.label)
                if done and seen.obstacle == GONE and step.action == "press":
                    break  # typing alone has replaced the field
                if last or move.control is None or not advances(move.control):
                    return seen.missed
                continue  # a field that another one's value has taken away
            done.append(seen)
            found, shot = await self.move_results.judge(seen, path, trail, phase, move.node.label)
            symptoms += found
            move.node.screenshot = shot or move.node.screenshot
            if seen.died or seen.stopped:
                break
            if last and not found:
                symptoms += await self._await_loading(seen, path, phase, move.node.label)
        self.move_results.conclude(move, done, symptoms)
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
        later = await self.navigator.do(WAIT_FOR_LOADING, picture=True)
        walk.deadline += time.monotonic() - began if walk.deadline else 0
        path = (*path, WAIT_FOR_LOADING)
        symptoms, _ = await self.move_results.judge(later, path, self.navigator.trail, phase, label)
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
            later = await self.navigator.do(step)
            path = (*path, step)
            if later.missed or later.refused or later.stopped or later.died:
                return
            if later.after.overlays != seen.after.overlays:
                return
        symptoms, _ = await self.move_results.judge(
            later, path, self.navigator.trail, "08-sub", label
        )
        if any(each.kind == "dialog-trap" for each in symptoms):
            self._walk.evidence.excuse(way.css for way in ways)
            self.navigator.spoil()


def _came_to_nothing(seen: Observation) -> bool:
    signs = (seen.exchanges, seen.complaints, seen.stops, seen.native, seen.popups)
    return not (seen.refused or seen.changed or any(signs))


def _phase_of(move: Move) -> str:
    return "08-sub" if move.depth else _PHASES[move.node.area]
