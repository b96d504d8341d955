"""The sweep's player. It knows the state of its page, and the cheapest way to an earlier one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
from agent_test.model.steps import Step, navigate
from agent_test.model.trace import Trace
from agent_test.policy import words
from agent_test.sweep.gestures import Steps, stage_of
from agent_test.sweep.inspector import Inspector
from agent_test.sweep.page_cache import PageCache, PendingLoad, only_led_away

_UNDO_ATTEMPTS = 4
_LONGEST_TRAIL = 40
_ESCAPE = Step(action="press", value="Escape")


@dataclass(frozen=True, eq=False)
class PageState:
    """A page as it was after some steps."""

    page: Snapshot
    path: Steps  # the direct way here, from a `navigate`
    trail: Steps  # all that was really done since that load
    parent: "PageState | None" = None  # the state before the last control, in the same document
    strict: bool = False

    @property
    def loads(self) -> set[str]:
        """The addresses at which its document may have been loaded: a way may cross several."""
        return {steps[0].target for steps in (self.path, self.trail) if steps}


def ways_to(path: Steps, trail: Steps) -> list[Steps]:
    """The direct way first; then the one really taken, in case a detour mattered."""
    return [path] if trail == path or len(trail) > _LONGEST_TRAIL else [path, trail]


def _is_a_namesake(now: Control, then: Control) -> bool:
    """Whether it is the like-named control of another accordion section, which is open now."""
    told_by_row = then.row is not None and bool(then.row.label)
    elsewhere = now.css != then.css and now.ref != then.ref
    return elsewhere and not (then.floating or then.href or then.shared or told_by_row)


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
    ) -> None:
        """Without `judges`, it spares what only the checks need. With `audits`, it runs axe."""
        super().__init__(tab, check_session=site.vet)
        self._pages = pages
        self._has_stored = False  # a step has put something in storage, which a page may read
        self._inspector = Inspector(tab, self.scene, audits=audits) if judges else None
        self.trail: Steps = ()
        self.last_step: Step | None = None
        self._site = site
        # A write was stopped or a load was spared, so the page is in a state that no user's is.
        self.misled = False
        self.has_held = False  # the page was kept from leaving, and may think that it has left
        self._spoiled = False
        self._kept_storage = False
        self._undos: list[Steps] = []
        self._history: list[tuple[str, int]] = []
        self._observed: list[Observation] = []

    def scene(self, seen: Observation, earlier: Sequence[Observation] | None = None) -> Scene:
        """What the checks are given of the step that was done last."""
        earlier = (
            [each for each in self._observed if each is not seen] if earlier is None else earlier
        )
        return Scene(seen, self._site.folder.pattern, self._site.limits, earlier)

    @property
    def may_spare_loads(self) -> bool:
        """Whether a page that is loaded from here is the one that any other tab would get."""
        return not (self._has_stored or self.tab.strict or self._spoiled)

    def pending_load(
        self, url: str, step: Step, page: Snapshot, *, typed: bool = False
    ) -> PendingLoad:
        return PendingLoad(url, step, page, tuple(self._observed), typed)

    async def perform(
        self,
        step: Step,
        *,
        picture: bool = False,
        quick: bool = False,
        onward: bool = False,
        hasty: bool = False,
        hold: Callable[[str], bool] | None = None,
    ) -> Observation:
        """With `quick`, a `navigate` is left to the app's router where that is known to work.

        With `onward` it continues a way, and so keeps what the steps before it have stored.
        A load that `hold` accepts may be held back; see `finish`.
        """
        self.last_step = step
        if step.action == "navigate":
            return await self._take_in(await self._load(step, picture, quick, onward, hasty=hasty))
        pages = self._pages
        if not (
            hold and pages and self.may_spare_loads and pages.may_hold(self.tab.snapshot, step)
        ):
            hold = None
        seen = await self.tab.perform(step, picture=picture, hold=hold)
        if pages and seen.held:
            pages.learn(seen)
            self.has_held = True
            if seen.after is not seen.before or not only_led_away(seen):
                self.spoil()
            return seen
        if self._inspector and not (seen.reloaded or seen.throttled):
            seen = await self._inspector.complete(seen)
        if seen.throttled:
            await self._go_back_to_repeat()
            return await self.perform(step, picture=picture)
        if seen.reloaded:
            self.spoil()
            raise Interrupted  # a dev server's new bundle has undone the step
        return await self._take_in(seen)

    async def finish(self, pending_load: PendingLoad, *, picture: bool = False) -> Observation:
        """Loads the page that a step has led to, and stands there as if the step had done so."""
        last, trail = self._observed[-1:], self.trail
        is_fresh = self.may_spare_loads and not self.has_held
        if last and trail == (navigate(pending_load.url),) and is_fresh and not picture:
            seen = pending_load.completed_by(last[0])
            self._observed = [*pending_load.earlier, seen]
            return seen
        self.last_step = pending_load.step
        seen = await self._load(navigate(pending_load.url), picture, False, False, pending_load)
        return await self._take_in(seen, navigate(pending_load.url))

    async def _load(
        self,
        step: Step,
        picture: bool,
        quick: bool,
        onward: bool,
        of: PendingLoad | None = None,
        *,
        hasty: bool = False,
    ) -> Observation:
        detour = self._site.detour_for(step.target) if quick and not self._spoiled else None
        if not onward:
            await (self._site.reset(self.tab) if self.tab.is_worn else self.tab.forget())
        referrer = of.before.url if of and of.step.action != "navigate" else None
        seen = await self.tab.perform(
            step, picture=picture, detour=detour, referrer=referrer, hasty=hasty
        )
        if seen.in_app and (seen.after.blank or set(seen.after.overlays) & {*seen.before.overlays}):
            seen = await self.tab.perform(step, picture=picture)  # a dialog outlived its page
        self._observed = list(of.earlier) if of else []
        self._kept_storage = self._has_stored = onward
        if of and seen.after.document != seen.before.document:
            seen = of.completed_by(seen)
        if self._inspector and not (seen.reloaded or seen.throttled):
            seen = await self._inspector.complete(seen)
        return seen

    async def _take_in(self, seen: Observation, load: Step | None = None) -> Observation:
        if seen.obstacle:
            return seen
        step = load or seen.step
        self._observed = [*self._observed[-_LONGEST_TRAIL:], seen]
        page = seen.after
        if step.action == "navigate" or page.document != seen.before.document:
            self.trail = (step if step.action == "navigate" else navigate(page.url),)
            self._spoiled, self._undos, self._history = False, [], []
            self.misled, self.has_held = seen.in_app, False
        else:
            self.trail += (step,)
            self._has_stored |= page.stored != seen.before.stored
        self._history.append((page.url, page.history_index))
        stops = [stop for stop in seen.stopped if not stop.navigation]
        self.misled |= bool(stops)
        # A page that tries again or waits for the write would blame the next move for it.
        if seen.died or len(stops) > 1 or (stops and page.awaits_content):
            self.spoil()
        if any(stop.request.category == "sign-out" for stop in seen.stops):
            await self._site.reset(self.tab)  # the page may have dropped its tokens all the same
            self.spoil()
            return seen
        try:
            await self._check(seen)
        except BaseException:
            self.spoil()
            raise
        if self._site.side_effects:
            await self._site.side_effects.watch(seen)
        if self._pages and seen.documents and self.may_spare_loads:
            self._pages.remember(seen)
        return seen

    async def _go_back_to_repeat(self) -> None:
        """By all the steps since the last load, as a contract may compare the pages between."""
        steps = tuple(each.step for each in self._observed)
        steps = steps if steps and steps[0].action == "navigate" else self.trail
        undos, onward = self._undos, self._kept_storage
        self.spoil()
        await self.follow(steps, onward=onward, stop_at=())
        if not steps:
            raise Interrupted
        self._undos = undos

    def spoil(self) -> None:
        """The page can no longer be trusted, and will be loaded anew."""
        self._spoiled = True

    def can_undo_with(self, steps: Steps) -> None:
        if steps:
            self._undos.append(steps)

    async def reach(self, state: PageState, step: Step, *, afresh: bool = False) -> bool:
        """Brings the page to `state`, or near enough for `step` to do there what it would."""
        if not afresh and (
            self._has_the_link(state, step) or await self._reach_in_place(state, step)
        ):
            return True
        quick = self._site.detours and not afresh
        if quick and await self._gets_through(state.path, quick=True) and self._fits(state, step):
            return True
        for way in ways_to(state.path, state.trail):
            if not await self._gets_through(way):
                continue
            spins = flaw_of(self.tab.snapshot, "spinner") and not flaw_of(state.page, "spinner")
            if spins or (step.locator and not locate(step, self.tab.snapshot)):
                await self.perform(WAIT_FOR_LOADING)
                self.trail = self.trail[:-1] or self.trail  # a replay waits for its control anyway
            if not step.locator or locate(step, self.tab.snapshot):
                return True
        return False

    async def follow(
        self,
        steps: Steps,
        *,
        picture: bool = False,
        quick: bool = False,
        onward: bool = False,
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
                quick=quick and index == 0,
                onward=onward or index > 0,
            )

        return await self.play(steps, stop_at=stop_at, perform=perform, after=after)

    async def _gets_through(self, steps: Steps, *, quick: bool = False) -> bool:
        return not (await self.follow(steps, quick=quick)).obstacle

    async def _reach_in_place(self, state: PageState, step: Step) -> bool:
        escaped = False
        for _ in range(_UNDO_ATTEMPTS):
            if self._spoiled or not self.trail or self.trail[0].target not in state.loads:
                return False
            if self.tab.strict and not state.strict:
                return False
            if self._fits(state, step):
                return True
            # A menu closes when its item is used, and opens again from its trigger.
            ancestor = state.parent
            while ancestor and not self._fits(ancestor, state.path[len(ancestor.path)]):
                ancestor = ancestor.parent
            if ancestor:
                followed = await self._gets_through(state.path[len(ancestor.path) :])
                return followed and not self._spoiled and self._fits(state, step)
            covered = self._covered(state)
            undo = self._next_undo(state, escaped)
            if not undo or not await self._gets_through(undo):
                return False
            escaped = undo == (_ESCAPE,) and self._covered(state) == covered
        return not self._spoiled and self._fits(state, step)

    def _has_the_link(self, state: PageState, step: Step) -> bool:
        """A link of the shared navigation does the same on whichever page the last one opened."""
        page, then = self.tab.snapshot, locate(step, state.page)
        if self._spoiled or self.tab.strict or self.misled or len(self.trail) != 1 or page.overlays:
            return False
        if not (then and then.shared and then.href and step.action == "click"):
            return False
        now = locate(step, page)
        is_alike = now is not None and (now.href, now.css) == (then.href, then.css)
        is_new = not any(same_page(then.href, each.url) for each in (page, state.page))
        return is_alike and is_new and page.document != state.page.document

    def _fits(self, state: PageState, step: Step) -> bool:
        page = self.tab.snapshot
        if not same_page(page.url, state.page.url) or page.overlays != state.page.overlays:
            return False
        if step.locator is None:
            return True
        now, then = locate(step, page), locate(step, state.page)
        if now is None or then is None:
            return now is not None
        if _is_a_namesake(now, then):
            return False
        return (
            (now.disabled, now.on, now.href, now.panel)
            == (then.disabled, then.on, then.href, then.panel)
        ) and (not now.form or stage_of(now, page) == stage_of(then, state.page))

    def _covered(self, state: PageState) -> tuple[object, ...]:
        """The dialogs and menus that are open now, and were not in `state`."""
        page = self.tab.snapshot
        known = {control.css for control in state.page.controls if control.floating}
        strays = [c.css for c in page.controls if c.floating and c.css not in known]
        return (*(name for name in page.overlays if name not in state.page.overlays), *strays[:1])

    def _next_undo(self, state: PageState, escaped: bool) -> Steps:
        page = self.tab.snapshot
        if not same_page(page.url, state.page.url):
            earlier = (i for url, i in reversed(self._history) if same_page(url, state.page.url))
            if 0 < page.history_index - next(earlier, page.history_index) <= 3:
                return (Step(action="back"),)
            return self._undos.pop() if self._undos else ()
        if self._covered(state):
            if not escaped:
                return (_ESCAPE,)
            closers = [c for c in page.controls if c.floating and words.dismisses(c.name)]
            if closers:
                return (Step(action="click", locator=closers[-1].locator()),)
        return self._undos.pop() if self._undos else ()
