"""One tab's part in a walk: it loads pages and makes moves."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.checks.controls import ESCAPE, closing_controls, may_be_trapped
from agent_test.checks.flaws import flaw_of
from agent_test.checks.symptom import Symptom
from agent_test.engine.player import failed_or_write_stopped, step_failed, write_stopped
from agent_test.engine.site import Interrupted
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Snapshot
from agent_test.model.sample_files import ANY_SAMPLE
from agent_test.model.steps import Step, Steps, navigate
from agent_test.sweep.gestures import advances
from agent_test.sweep.move import Move
from agent_test.sweep.move_results import MoveResults
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.page_cache import PendingLoad, is_plain_load, only_led_away
from agent_test.sweep.similar_controls import in_its_place
from agent_test.sweep.walk import Walk

_PHASES = {
    "toolbar": "02-toolbar",
    "row_actions": "03-row-action",
    "detail_header_actions": "05-detail-action",
    "detail_tabs": "06-tab",
}
NO_WAY_BACK = Obstacle("no-way-back", "the way back to it did not lead there again")


class Walker:
    """Takes moves from a walk's queue, returns to the state that each needs, and plays it."""

    def __init__(self, walk: Walk, tab: Tab, *, for_the_cache: bool = False) -> None:
        """With `for_the_cache`, a walk that runs no checks still gathers all that they need."""
        judges = for_the_cache or walk.screenshots is not None
        self.navigator = Navigator(tab, walk.site, judges=judges, pages=walk.pages, log=walk.log)
        self._pictures_loads = for_the_cache or walk.is_thorough
        self._walk = walk
        self._site = walk.site
        self._tab = tab
        self.move_results = MoveResults(walk, self.navigator)

    async def load(
        self,
        url: str,
        phase: str = "",
        label: str = "",
        *,
        use_router: bool = True,
        short_wait: bool = False,
    ) -> tuple[Observation, bool]:
        """Loads an address of the route. Also tells whether the page is fit to be walked."""
        step, picture = navigate(url), self._pictures_loads
        perform = partial(
            self.navigator.perform, picture=picture, use_router=use_router, short_wait=short_wait
        )
        await self._count_functions()
        observation = await self.navigator.load(step, perform)
        symptoms, _ = await self.move_results.judge(observation, (step,), (step,), phase, label)
        with contextlib.suppress(Interrupted):
            symptoms += await self.move_results.wait_for_loading(observation, (step,), phase, label)
        return observation, self.move_results.is_walkable(observation, symptoms)

    async def recall(self, url: str, phase: str) -> Observation | None:
        """Judges the cached load of an address. None unless there is one that is fit to walk."""
        pages, path = self._walk.pages, (navigate(url),)
        observation = pages.recall(PendingLoad.into(url), picture=True) if pages else None
        if observation is None:
            return None
        self._walk.log.note(path, observation)
        symptoms, _ = await self.move_results.judge(observation, path, path, phase, "", ())
        return observation if self.move_results.is_walkable(observation, symptoms) else None

    async def arrive(self, path: Steps, phase: str) -> tuple[Observation, bool] | Obstacle:
        """As `load`, for a page that is reached by steps, such as a checkpoint's."""
        await self._site.reset(self._tab)
        trace = await self.navigator.follow(path, picture=True, stop_at=[failed_or_write_stopped])
        observation = trace.observations[-1]
        if trace.obstacle:
            where = f"step {len(trace.steps)} of the way to it ({observation.step.describe()})"
            return replace(trace.obstacle, message=f"{where} failed: {trace.obstacle}")
        symptoms, _ = await self.move_results.judge(observation, path, path, phase, "")
        symptoms += await self.move_results.wait_for_loading(observation, path, phase, "")
        return observation, self.move_results.is_walkable(observation, symptoms)

    async def run(self, *, stay: bool = True, until: Callable[[], bool] = bool) -> bool:
        """Makes moves until none is left. Without `stay`, it leaves once none is free.

        False if it has left sooner, because `until` held after a move.
        """
        move: Move | None = None
        try:
            while move := await self._walk.next_move(move, stay=stay):
                await self._make(move)
                if until():
                    self._walk.finish(move)
                    return False
        except BaseException:
            if move in self._walk.move_queue.in_progress:
                assert move is not None
                move.give_up(Obstacle("tab-failed", "its tab broke down"))
                self._walk.release(move)
                self._walk.finish(move)
            raise
        return True

    async def _count_functions(self) -> None:
        if self._walk.is_thorough:
            await self._tab.count_functions()

    async def _make(self, move: Move) -> None:
        if move.is_repeat and move.node.screenshot and self._walk.screenshots:
            self._walk.screenshots.allow_again(move.node.screenshot)
        await self._count_functions()
        try:
            obstacle = await self._try(move)
        except Interrupted:
            obstacle = await self._try_again(move)
        if obstacle and move.node.type == "filter_pair" and move.opener:
            move.opener.node.children.remove(move.node)  # the app does not offer the two together
        elif obstacle:
            self._walk.release(move)
            move.give_up(obstacle)
            if obstacle.code in ("no-way-back", "gone"):
                self._walk.tree.leave_to_its_like(move)
        if move.is_repeat:
            with contextlib.suppress(Interrupted):
                await self.move_results.list_after_detour(move)

    async def _try(self, move: Move) -> Obstacle | None:
        if move.group and move.group.widget in self._site.sweep.ends_sign_in:
            move.node.outcome, move.node.note = "stopped", "not clicked: it ends the sign-in"
            return None
        pending_load = move.pending_load or self._predicted_load(move)
        if pending_load and await self._finish_with_load(move, pending_load):
            return None
        obstacle = await self._attempt(move, afresh=False, may_hold=pending_load is None)
        # Something left over from another move may be in the way, unless the page is fresh.
        if obstacle and move.control and self.navigator.steps_taken != move.state.path:
            obstacle = await self._attempt(move, afresh=True)
        if obstacle and obstacle.code == "no-way-back" and self._locate_by_position(move):
            obstacle = await self._attempt(move, afresh=False)
        return obstacle

    async def _try_again(self, move: Move) -> Obstacle | None:
        async with self._site.sweep.second_try:
            await self._site.reset(self._tab)
            try:
                return await self._try(move)
            except Interrupted:
                if move.group and move.steps[-1] is self.navigator.last_step:
                    self._site.sweep.ends_sign_in.add(move.group.widget)
                return Obstacle("interrupted", "the sign-in or the app was lost at each try")

    def _locate_by_position(self, move: Move) -> bool:
        """A control that has another name at each load can be known only by where it is."""
        control = move.control
        if (
            not control
            or control.row
            or control.entry
            or self.navigator.steps_taken != move.state.path
        ):
            return False
        if len(move.steps) > 1 or not in_its_place(control, self._tab.snapshot):
            return False
        locator = control.locator().model_copy(update={"name": ""})
        move.steps = (Step(action=move.steps[0].action, locator=locator),)
        return True

    def _predicted_load(self, move: Move) -> PendingLoad | None:
        """The load that the second link of a pair leads to. It has been clicked once already."""
        pages, state = self._walk.pages, move.state
        if not pages or move.node.type != "filter_pair" or len((*state.path, *move.steps)) > 2:
            return None
        url = pages.target_of(state.page, move.steps[0])
        load = Observation(state.path[0], Snapshot(), state.page)
        return PendingLoad(url, move.steps[0], state.page, (load,)) if url else None

    async def _finish_with_load(
        self, move: Move, pending_load: PendingLoad, done: Sequence[Observation] = ()
    ) -> bool:
        """Ends a move with the page that it leads to. False if only a real click can tell."""
        pages, navigator = self._walk.pages, self.navigator
        assert pages is not None
        observation = pages.recall(pending_load, picture=True) or await navigator.finish(
            pending_load, picture=True
        )
        is_plain = is_plain_load(observation)
        if not (is_plain and pages.stands_for(pending_load)):
            # One failing page says nothing of the links like this one, but a file does.
            if is_plain or not (observation.arrived and observation.after.is_html):
                pages.distrust(pending_load.before, pending_load.step)
            return False
        path = (*move.state.path, *move.steps)
        steps_taken = tuple(each.step for each in (*pending_load.earlier, observation))
        label, phase = move.node.label, _phase_of(move)
        symptoms, shot = await self.move_results.judge(
            observation, path, steps_taken, phase, label, pending_load.earlier
        )
        move.node.screenshot = shot or move.node.screenshot
        self.move_results.conclude(move, [*done, observation], symptoms)
        return True

    def _hold_for(self, move: Move) -> Callable[[str], bool] | None:
        """Which loads to hold back: cached pages, and others that can wait until later."""
        pages, page = self._walk.pages, self._tab.snapshot
        may_wait = len(move.steps) == 1 and move.steps[0].action in ("click", "select")
        if pages is None:
            return None
        return lambda url: (
            pages.loads_well_from(page, url) and (may_wait or pages.has(url, picture=True))
        )

    async def _continue_after_hold(
        self, move: Move, held: Observation, done: list[Observation]
    ) -> Obstacle | None:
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
            if await self._finish_with_load(move, pending_load, done):
                return None
        return await self._attempt(move, afresh=False)

    async def _attempt(
        self, move: Move, *, afresh: bool, may_hold: bool = False
    ) -> Obstacle | None:
        """Makes the move, or tells why it could not be made."""
        navigator, results = self.navigator, self.move_results
        if not await navigator.reach(move.state, move.steps[0], afresh=afresh):
            return NO_WAY_BACK
        done: list[Observation] = []
        symptoms: list[Symptom] = []
        path, node, phase = move.state.path, move.node, _phase_of(move)
        for count, step in enumerate(move.steps, 1):
            is_last = count == len(move.steps)
            if is_last and (target := locate(step, self._tab.snapshot)) and target.disabled:
                self._walk.tree.offer_again(move)
                return Obstacle("disabled", "it stays disabled when its form is filled in")
            path, steps_taken = (*path, step), (*navigator.steps_taken, step)
            if not is_last and self._is_filled_in(move, step):
                continue
            observation = await navigator.perform(
                step,
                picture=is_last and self._walk.is_thorough,
                hold=self._hold_for(move) if is_last and may_hold else None,
            )
            if observation.held:
                return await self._continue_after_hold(move, observation, done)
            # A page that was kept from leaving may ignore clicks.
            if navigator.has_held and step.action == "click" and _had_no_effect(observation):
                return await self._attempt(move, afresh=True)
            if observation.refused:
                node.outcome, node.note = "stopped", f"not clicked: {observation.refused}"
                return None
            if obstacle := observation.obstacle:
                if steps_taken == path and flaw_of(observation.after, "cover"):
                    await results.judge(observation, path, steps_taken, phase, node.label)
                if done and obstacle.code == "gone" and step.action == "press":
                    break  # typing alone has replaced the field
                if not is_last and move.control and advances(move.control):
                    continue  # a field that another one's value has taken away
                return obstacle
            if is_last and self._walk.is_thorough and _asks_for_a_file(observation):
                upload = Step(action="upload", locator=step.locator, value=ANY_SAMPLE)
                move.steps = (*move.steps[:-1], upload)
                return await self._attempt(move, afresh=False)
            done.append(observation)
            found, shot = await results.judge(observation, path, steps_taken, phase, node.label)
            symptoms += found
            node.screenshot = shot or node.screenshot
            if observation.died or observation.stopped:
                break
            if is_last and not found:
                symptoms += await results.wait_for_loading(observation, path, phase, node.label)
        results.conclude(move, done, symptoms)
        if may_be_trapped(done[-1]):
            await self._try_to_close(done[-1], path, node.label)
        return None

    def _is_filled_in(self, move: Move, step: Step) -> bool:
        """Whether a form's field still holds what it was given for another of its buttons."""
        if not (self._walk.is_thorough and move.control and advances(move.control)):
            return False
        field = locate(step, self._tab.snapshot) if step in self.navigator.steps_taken else None
        if field is None or field.entry is None:
            return False
        return field.on is True if step.action == "click" else field.entry.value == step.value

    async def _try_to_close(self, observation: Observation, path: Steps, label: str) -> None:
        """Tries every way out of a modal dialog that the last step has not tried."""
        closers = [each.locator() for each in closing_controls(observation.after)]
        clicks = [Step(action="click", locator=e) for e in closers if e != observation.step.locator]

        async def has_closed(_: int, later: Observation) -> bool:
            return later.after.overlays != observation.after.overlays

        trace = await self.navigator.play(
            (*clicks, ESCAPE), stop_at=(step_failed, write_stopped), after=has_closed
        )
        last = trace.observations[-1]
        if trace.obstacle or last.after.overlays != observation.after.overlays:
            return
        symptoms, _ = await self.move_results.judge(
            last, (*path, *trace.steps), self.navigator.steps_taken, "08-sub", label
        )
        if any(each.kind == "dialog-trap" for each in symptoms):
            self._walk.evidence.ignore_close_buttons(each.css for each in closers)
            self.navigator.invalidate()


def _asks_for_a_file(observation: Observation) -> bool:
    return observation.step.action == "click" and "file chooser" in observation.native


def _had_no_effect(observation: Observation) -> bool:
    traffic = observation.exchanges or observation.stops
    other_signs = observation.complaints or observation.native or observation.popups
    return not (observation.refused or observation.changed or traffic or other_signs)


def _phase_of(move: Move) -> str:
    return "08-sub" if move.depth else _PHASES[move.node.area]
