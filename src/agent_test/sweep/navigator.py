"""The sweep's player. It knows the state of its page, and the cheapest way to an earlier one."""

from collections.abc import Callable, Sequence

from agent_test.browser.tab import Tab
from agent_test.checks.flaws import flaw_of
from agent_test.checks.loading import WAIT_FOR_LOADING
from agent_test.checks.symptom import Scene
from agent_test.engine.player import AfterStep, Player, StopRule, step_failed
from agent_test.engine.site import Interrupted, Site
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.steps import Step, Steps, navigate
from agent_test.model.trace import Trace
from agent_test.policy import lexicon
from agent_test.sweep.inspector import Inspector
from agent_test.sweep.page_cache import PageCache, PendingLoad, only_led_away
from agent_test.sweep.page_state import MAX_STEPS_TAKEN, PageState
from agent_test.sweep.step_log import StepLog

_UNDO_ATTEMPTS = 4
_DETOUR_ATTEMPTS = 2
_ESCAPE = Step(action="press", value="Escape")


def _disabled_on(page: Snapshot) -> set[tuple[str, str | None, str]]:
    return {(page.document, each.frame, each.css) for each in page.controls if each.disabled}


def _never_began(load: Observation) -> bool:
    """Whether the tab is left on the empty page, though nothing refused or failed the load."""
    was_sent = any(e.status or "ABORTED" not in (e.failure or "") for e in load.documents)
    has_a_reason = was_sent or load.died or load.stops or load.native or load.obstacle
    return load.after.url == "about:blank" and not has_a_reason


class Navigator(Player):
    """A player that completes each observation for the checks, and can return to a `PageState`."""

    raises_interrupted = True  # the move or the replay is then made again

    def __init__(
        self,
        tab: Tab,
        site: Site,
        *,
        judges: bool = True,
        audits: bool = False,
        pages: PageCache | None = None,
        log: StepLog | None = None,
    ) -> None:
        """Without `judges`, it skips what only the checks need. With `audits`, it runs axe-core.

        With `pages`, it need not load a page that is in that cache.
        """
        super().__init__(tab, check_session=site.check_session)
        self._pages, self._log = pages, log
        self._way: Steps = ()  # since the last load that began afresh
        self._has_stored = False  # a step has put something in storage, which a page may read
        self._inspector = Inspector(tab, self.scene, audits=audits) if judges else None
        self.steps_taken: Steps = ()
        self.last_step: Step | None = None
        self._site = site
        # A write was stopped or a load was skipped, so the page is in a state that no user's is.
        self.is_artificial = False
        self.has_held = False  # the page was kept from leaving, and may think that it has left
        self._is_invalid = False
        self._kept_storage = False
        self._undos: list[Steps] = []
        self._history: list[tuple[str, int]] = []
        self._observed: list[Observation] = []
        self._locked: set[tuple[str, str | None, str]] = set()  # by document, frame and selector

    def scene(
        self, observation: Observation, earlier: Sequence[Observation] | None = None
    ) -> Scene:
        """What the checks are given of the step that was done last."""
        if earlier is None:
            earlier = [each for each in self._observed if each is not observation]
        return Scene(observation, self._site.patterns.pattern, self._site.limits, earlier)

    @property
    def may_skip_loads(self) -> bool:
        """Whether a page that is loaded from here is the one that any other tab would get."""
        return not (self._has_stored or self.tab.strict or self._is_invalid)

    def pending_load(
        self, url: str, step: Step, page: Snapshot, *, typed: bool = False
    ) -> PendingLoad:
        return PendingLoad(url, step, page, tuple(self._observed), typed)

    async def perform(
        self,
        step: Step,
        *,
        picture: bool = False,
        use_router: bool = False,
        keep_storage: bool = False,
        short_wait: bool = False,
        hold: Callable[[str], bool] | None = None,
    ) -> Observation:
        """Performs one step, again if the app was overloaded. Raises Interrupted.

        A `navigate` first clears what earlier steps have stored, unless `keep_storage`. With
        `use_router` it is left to the app's own router, where that is known to work. A page load
        that `hold` accepts may be held back; see `finish`.
        """
        self.last_step = step
        if step.action == "navigate":
            return await self._record(
                await self._load(step, picture, use_router, keep_storage, short_wait)
            )
        pages = self._pages
        if not (hold and pages and self.may_skip_loads and pages.may_hold(self.tab.snapshot, step)):
            hold = None
        observation = await self.tab.perform(step, picture=picture, hold=hold)
        if pages and observation.held:
            pages.learn(observation)
            self.has_held = True
            if observation.after is not observation.before or not only_led_away(observation):
                self.invalidate()
            return observation
        if self._inspector and not (observation.reloaded or observation.throttled):
            observation = await self._inspector.complete(observation)
        if observation.throttled:
            await self._go_back_to_repeat()
            return await self.perform(step, picture=picture)
        if observation.reloaded:
            self.invalidate()
            raise Interrupted  # a dev server's new bundle has undone the step
        return await self._record(observation)

    async def finish(self, pending_load: PendingLoad, *, picture: bool = False) -> Observation:
        """Loads the page that a step led to, and reports it as if that step had loaded it."""
        last, load = self._observed[-1:], navigate(pending_load.url)
        is_fresh = self.may_skip_loads and not self.has_held
        if last and self.steps_taken == (load,) and is_fresh and not picture:
            observation = pending_load.completed_by(last[0])
            self._observed = [*pending_load.earlier, observation]
            return observation
        self.last_step = pending_load.step
        return await self._record(await self._load(load, picture, pending_load=pending_load), load)

    async def _load(
        self,
        step: Step,
        picture: bool,
        use_router: bool = False,
        keep_storage: bool = False,
        short_wait: bool = False,
        pending_load: PendingLoad | None = None,
    ) -> Observation:
        detour = referrer = None
        if use_router and not self._is_invalid:
            detour = self._site.sweep.detour_for(step.target)
        if pending_load and pending_load.step.action != "navigate":
            referrer = pending_load.before.url
        if not keep_storage and self.tab.needs_new_context:
            await self._site.reset(self.tab)
        elif not keep_storage:
            await self.tab.clear_storage()
        observation = await self.tab.perform(
            step, picture=picture, via_url=detour, referrer=referrer, short_wait=short_wait
        )
        if observation.in_app and (
            observation.after.blank
            or set(observation.after.overlays) & {*observation.before.overlays}
        ):
            # The router has shown nothing, or a dialog has outlived its page.
            observation = await self.tab.perform(step, picture=picture)
        elif _never_began(observation):
            observation = await self.tab.perform(step, picture=picture, referrer=referrer)
        self._observed = list(pending_load.earlier) if pending_load else []
        self._kept_storage = self._has_stored = keep_storage
        if pending_load and observation.after.document != observation.before.document:
            observation = pending_load.completed_by(observation)
        if self._inspector and not (observation.reloaded or observation.throttled):
            observation = await self._inspector.complete(observation)
        return observation

    async def _record(self, observation: Observation, load: Step | None = None) -> Observation:
        if observation.obstacle:
            return observation
        step = load or observation.step
        self._observed = [*self._observed[-MAX_STEPS_TAKEN:], observation]
        self._way = (
            (step,) if step.action == "navigate" and not self._kept_storage else (*self._way, step)
        )
        if self._log:
            self._log.note(self._way, observation)
        page = observation.after
        if step.action == "navigate" or page.document != observation.before.document:
            self.steps_taken = (step if step.action == "navigate" else navigate(page.url),)
            self._is_invalid, self._undos, self._history = False, [], []
            self.is_artificial, self.has_held = observation.in_app, False
            self._locked.clear()
        else:
            self.steps_taken += (step,)
            self._has_stored |= page.stored != observation.before.stored
        if observation.stopped:
            self._locked |= _disabled_on(page) - _disabled_on(observation.before)
        self._history.append((page.url, page.history_index))
        stops = [stop for stop in observation.stopped if not stop.navigation]
        self.is_artificial |= bool(stops)
        # A page that tries again or waits for the write would blame the next move for it.
        if observation.died or len(stops) > 1 or (stops and page.awaits_content):
            self.invalidate()
        if any(stop.request.category == "sign-out" for stop in observation.stops):
            await self._site.reset(self.tab)  # the page may have dropped its tokens all the same
            self.invalidate()
            return observation
        try:
            await self._check(observation)
        except BaseException:
            self.invalidate()
            raise
        if self._site.side_effects:
            await self._site.side_effects.watch(observation, self.tab)
        if self._pages and observation.documents and self.may_skip_loads:
            brought = None if step.action == "navigate" else observation.before.stored
            self._pages.remember(observation, brought=brought)
        return observation

    async def _go_back_to_repeat(self) -> None:
        """By all the steps since the last load, as a contract may compare the pages between."""
        steps = tuple(each.step for each in self._observed)
        steps = steps if steps and steps[0].action == "navigate" else self.steps_taken
        undos, keep_storage = self._undos, self._kept_storage
        self.invalidate()
        await self.follow(steps, keep_storage=keep_storage, stop_at=())
        if not steps:
            raise Interrupted
        self._undos = undos

    def own_controls(self, page: Snapshot) -> list[Control]:
        """Less those that the page has disabled until a write, which was stopped, is answered."""
        return [
            each
            for each in page.controls
            if not (each.disabled and (page.document, each.frame, each.css) in self._locked)
        ]

    def invalidate(self) -> None:
        """Marks the page's state as unknown, so that the next move begins with a page load."""
        self._is_invalid = True

    def can_undo_with(self, steps: Steps) -> None:
        """Notes the steps that take back the last move."""
        if steps:
            self._undos.append(steps)

    async def reach(self, state: PageState, step: Step, *, afresh: bool = False) -> bool:
        """Brings the page to `state`, or near enough for `step` to do there what it would."""
        if not afresh and (
            self._has_the_link(state, step) or await self._reach_in_place(state, step)
        ):
            return True
        use_router = self._site.sweep.router_pages and not afresh
        if (
            use_router
            and await self._gets_through(state.path, use_router=True)
            and state.fits(self.tab.snapshot, step)
        ):
            return True
        needed = () if afresh else state.detour.needed
        if needed and await self._gets_through(needed) and self._shows_in_place(state, step):
            return True
        if await self._gets_through(state.path) and await self._has_loaded(state, step):
            return True
        return await self._reach_by_detour(state, step)

    async def _reach_by_detour(self, state: PageState, step: Step) -> bool:
        """The control was owed to an earlier move, so the moves after that one are left out."""
        detour = state.way_by_detour
        if not detour or state.detour.breaks >= _DETOUR_ATTEMPTS:
            return False

        async def is_there(index: int, _: Observation) -> bool:
            if found := index + 1 < len(detour) and self._shows_in_place(state, step):
                state.detour.needed = detour[: index + 1]
            return found

        if (await self.follow(detour, after=is_there)).obstacle:
            state.detour.breaks += 1
            return False
        return await self._has_loaded(state, step)

    async def _has_loaded(self, state: PageState, step: Step) -> bool:
        """Whether the step's control is there, once a spinner has gone."""
        spins = flaw_of(self.tab.snapshot, "spinner") and not flaw_of(state.page, "spinner")
        if spins or (step.locator and not locate(step, self.tab.snapshot)):
            await self.perform(WAIT_FOR_LOADING)
            # Leaves the wait out, since a replay waits for its control anyway.
            self.steps_taken = self.steps_taken[:-1] or self.steps_taken
        return not step.locator or locate(step, self.tab.snapshot) is not None

    def _shows_in_place(self, state: PageState, step: Step) -> bool:
        """Not for the items of a menu or a dialog, which look the same whatever has opened it."""
        now, then = locate(step, self.tab.snapshot), locate(step, state.page)
        if not (now and then) or then.floating or now.css != then.css or self._is_invalid:
            return False
        return self.tab.strict == state.strict and state.fits(self.tab.snapshot, step)

    async def follow(
        self,
        steps: Steps,
        *,
        picture: bool = False,
        use_router: bool = False,
        keep_storage: bool = False,
        stop_at: Sequence[StopRule] = (step_failed,),
        after: AfterStep | None = None,
    ) -> Trace:
        """Plays steps that belong together: a later `navigate` keeps what earlier steps stored.

        `picture` is for the last step, and the other options of `perform` are for the first.
        """

        async def perform(index: int, step: Step) -> Observation:
            return await self.perform(
                step,
                picture=picture and index == len(steps) - 1,
                use_router=use_router and index == 0,
                keep_storage=keep_storage or index > 0,
            )

        return await self.play(steps, stop_at=stop_at, perform=perform, after=after)

    async def _gets_through(self, steps: Steps, *, use_router: bool = False) -> bool:
        return not (await self.follow(steps, use_router=use_router)).obstacle

    async def _reach_in_place(self, state: PageState, step: Step) -> bool:
        """Tries to get there without a page load, by undoing moves and closing dialogs."""
        escaped = False
        for _ in range(_UNDO_ATTEMPTS):
            if (
                self._is_invalid
                or not self.steps_taken
                or self.steps_taken[0].target not in state.loads
            ):
                return False
            if self.tab.strict and not state.strict:
                return False
            if state.fits(self.tab.snapshot, step):
                return True
            # A menu closes when its item is used, and opens again from its trigger.
            ancestor, page = state.parent, self.tab.snapshot
            while ancestor and not ancestor.fits(page, state.path[len(ancestor.path)]):
                ancestor = ancestor.parent
            if ancestor:
                followed = await self._gets_through(state.path[len(ancestor.path) :])
                return followed and not self._is_invalid and state.fits(self.tab.snapshot, step)
            covered = state.covered_in(page)
            undo = self._next_undo(state, escaped)
            if not undo or not await self._gets_through(undo):
                return False
            escaped = undo == (_ESCAPE,) and state.covered_in(self.tab.snapshot) == covered
        return not self._is_invalid and state.fits(self.tab.snapshot, step)

    def _has_the_link(self, state: PageState, step: Step) -> bool:
        """A link of the shared navigation does the same on whichever page the last one opened."""
        page, then = self.tab.snapshot, locate(step, state.page)
        if (
            self._is_invalid
            or self.tab.strict
            or self.is_artificial
            or len(self.steps_taken) != 1
            or page.overlays
        ):
            return False
        if not (then and then.shared and then.href and step.action == "click"):
            return False
        now = locate(step, page)
        is_alike = now is not None and (now.href, now.css) == (then.href, then.css)
        is_new = not any(same_page(then.href, each.url) for each in (page, state.page))
        return is_alike and is_new and page.document != state.page.document

    def _next_undo(self, state: PageState, escaped: bool) -> Steps:
        page = self.tab.snapshot
        if not same_page(page.url, state.page.url):
            earlier = (i for url, i in reversed(self._history) if same_page(url, state.page.url))
            if 0 < page.history_index - next(earlier, page.history_index) <= 3:
                return (Step(action="back"),)
            return self._undos.pop() if self._undos else ()
        if state.covered_in(page):
            if not escaped:
                return (_ESCAPE,)
            closers = [c for c in page.controls if c.floating and lexicon.dismisses(c.name)]
            if closers:
                return (Step(action="click", locator=closers[-1].locator()),)
        return self._undos.pop() if self._undos else ()
