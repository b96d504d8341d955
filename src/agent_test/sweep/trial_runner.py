"""Plays the trials of a route's widgets after its walk, and notes the symptoms that they show."""

from agent_test.browser.tab import Tab
from agent_test.checks.contracts.lists import identities
from agent_test.checks.symptom import Scene
from agent_test.engine.player import step_failed
from agent_test.engine.site import Interrupted
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step, Steps, navigate
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.page_cache import PageCache, PendingLoad, is_plain_load, only_led_away
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import Walker
from agent_test.sweep.widgets.trials import Marker, Trial, is_sampled, trials_for

# Other checks count on the walk's choice of steps: a trial may well click what is chosen already.
_REPORTED_KINDS = ("wrong-behavior", "js-error", "http-5xx")
_A_WHILE = Step(action="wait", value="3")
_MAX_WATCHED = 4
_LOST = "the sign-in or the app was lost while its widgets were tested"


async def try_widgets(walk: Walk, tab: Tab) -> int:
    """Tries the remaining pairs of parameters, then each widget of the route's richest example.

    Returns how many trials are left.
    """
    if walk.richest is None or walk.screenshots is None:
        return 0
    if walk.has_time and (pairs := list(walk.pairing.further())):
        for pair in pairs:
            walk.move_queue.push(pair)
        await Walker(walk, tab).run()
    walk.trials += trials_for(walk.richest.page, walk.tree.nodes)[walk.trials_made :]
    if is_sampled(walk.richest.page):
        walk.evidence.left_out.add("only some of its sorts, filters or tabs were put to the test")
    await run_trials(walk, tab)
    left, walk.trials = len(walk.trials), []
    await walk.until_trials_end()
    return left


async def run_trials(walk: Walk, tab: Tab) -> None:
    """Runs the route's trials, in turn with any other tab that has nothing to do."""
    runner = _TrialRunner(walk, tab)
    with walk.running_trials():
        try:
            while walk.trials and walk.has_time:
                trial = walk.trials.pop(0)
                walk.trials_made += 1
                try:
                    await runner.run(trial)
                except Interrupted:
                    runner = _TrialRunner(walk, tab)
                    await runner.run(trial)
        except Interrupted:
            walk.limits.append(_LOST)


class _RealLoadsNeeded(Exception):
    """The cache cannot tell what the trial's steps do, so it has to begin again without it."""


class _CachedView:
    """A trial's view of its tab. It follows links in the cache, and loads a page only to use it."""

    def __init__(self, navigator: Navigator, pages: PageCache | None) -> None:
        self._navigator = navigator
        self._pages = pages
        self._cached: tuple[PendingLoad, Observation] | None = None  # a page the tab is yet to load
        self._skipped: PendingLoad | None = None  # the last step, if the tab's history lacks it

    @property
    def page(self) -> Snapshot:
        return self._cached[1].after if self._cached else self._navigator.tab.snapshot

    async def start(self, steps: Steps) -> bool:
        """Goes to the page that a trial begins on. False if the steps do not lead there."""
        if self._recall(PendingLoad.into(steps[0].target)):
            return True
        return not (await self._navigator.follow(steps, use_router=True)).obstacle

    async def perform(self, step: Step) -> Observation:
        navigator, pages, page = self._navigator, self._pages, self.page
        if pages is None:
            return await navigator.perform(step)
        if step.action == "back" and self._skipped:
            raise _RealLoadsNeeded
        self._skipped = None
        url = pages.target_of(page, step)
        if url and self._cached:
            last, arrival = self._cached
            return await self._complete(PendingLoad(url, step, page, (*last.earlier, arrival)))
        if url and navigator.may_skip_loads:
            return await self._complete(navigator.pending_load(url, step, page))
        await self._catch_up()

        def is_known(url: str) -> bool:
            stays = route_path(url) == route_path(page.url)
            return stays and pages.has(url, picture=False) and pages.loads_well_from(page, url)

        observation = await navigator.perform(step, hold=is_known)
        if not observation.held:
            return observation
        if not only_led_away(observation):
            raise _RealLoadsNeeded
        return await self._complete(
            navigator.pending_load(
                observation.held, step, observation.before, typed=observation.typed
            )
        )

    def scene(self, last: Observation) -> Scene:
        return self._navigator.scene(last, self._skipped.earlier if self._skipped else None)

    def may_go_back(self, last: Observation) -> bool:
        """Whether the last step has added to the history, as far as can be told."""
        return bool(self._skipped) or last.after.history_index > last.before.history_index

    async def picture(self) -> bytes | None:
        await self._catch_up()
        return await self._navigator.tab.picture()

    def _recall(self, pending_load: PendingLoad) -> Observation | None:
        observation = self._pages.recall(pending_load, picture=False) if self._pages else None
        self._cached = (pending_load, observation) if observation else None
        return observation

    async def _complete(self, pending_load: PendingLoad) -> Observation:
        assert self._pages is not None
        observation = self._recall(pending_load) or await self._navigator.finish(pending_load)
        if not (is_plain_load(observation) and self._pages.stands_for(pending_load)):
            raise _RealLoadsNeeded
        self._skipped = pending_load
        return observation

    async def _catch_up(self) -> None:
        if self._cached:
            pending_load, self._cached = self._cached[0], None
            await self._navigator.finish(pending_load)


class _TrialRunner:
    """Runs trials in one tab, each from a fresh load of the route's page."""

    def __init__(self, walk: Walk, tab: Tab) -> None:
        assert walk.richest is not None
        self._walk = walk
        self._navigator = Navigator(tab, walk.site, pages=walk.pages, log=walk.log)
        self._view = _CachedView(
            self._navigator, None if walk.site.sweep.router_pages else walk.pages
        )
        self._start = walk.richest.path if walk.needs_steps else (navigate(walk.richest.page.url),)
        self._is_fresh = False  # the page is as it loaded

    async def run(self, trial: Trial) -> None:
        try:
            await self._play(trial, self._view)
        except _RealLoadsNeeded:
            self._is_fresh = False
            await self._play(trial, _CachedView(self._navigator, None))
            self._is_fresh = False

    async def _play(self, trial: Trial, view: _CachedView) -> None:
        if not self._is_fresh and not await view.start(self._start):
            return
        self._is_fresh = True
        path = steps_taken = self._start
        may_go_back = False
        for step in trial(lambda: view.page):
            if step is Marker.NEW_CASE:
                path = self._start
                continue
            if step.action == "back" and not may_go_back:
                return
            self._is_fresh = False
            observation = await view.perform(step)
            may_go_back = view.may_go_back(observation)
            if step_failed(observation) or observation.stopped:
                return
            path, steps_taken = (*path, step), (*steps_taken, step)
            await self._note_symptoms(view, observation, path, steps_taken)

    async def _note_symptoms(
        self, view: _CachedView, observation: Observation, path: Steps, steps_taken: Steps
    ) -> None:
        walk, locator = self._walk, observation.step.locator
        evidence, screenshots = walk.evidence, walk.screenshots
        assert screenshots is not None
        for symptom in evidence.examine(view.scene(observation)):
            known = symptom.id in (evidence.leads if symptom.lead else evidence.unconfirmed)
            # The walk's own steps may lack an earlier page that a contract compares with.
            replaces = symptom.kind == "wrong-behavior" and not symptom.lead
            if symptom.kind not in _REPORTED_KINDS or (
                known and (symptom.id in walk.found_by_trials or not replaces)
            ):
                continue
            if replaces:
                evidence.unconfirmed.pop(symptom.id, None)
                walk.found_by_trials.add(symptom.id)
            label = walk.site.masker.text(locator.name if locator else "")
            shot = screenshots.save("08-sub", label, await view.picture(), "-error")
            evidence.add_symptom(
                symptom, path, steps_taken, screenshots.path_of(shot), self._navigator.is_artificial
            )


async def downgrade_if_data_is_live(walk: Walk, tab: Tab) -> None:
    """Rows that change by themselves, or with each load, may break any contract by accident."""
    try:
        if walk.is_thorough:
            await _downgrade(walk, Navigator(tab, walk.site))
    except Interrupted:
        walk.limits.append(_LOST)


async def _downgrade(walk: Walk, navigator: Navigator) -> None:
    evidence = walk.evidence
    live: dict[str, bool] = {}
    for finding in [each.finding for each in walk.candidates()]:
        if finding.kind != "wrong-behavior":
            continue
        is_file = finding.expectation is not None and finding.expectation.rule == "export-holds"
        start = finding.steps[0].target
        url = start if is_file or route_path(start) == route_path(finding.url) else finding.url
        if url not in live and len(live) < _MAX_WATCHED:
            trace = await navigator.play((navigate(url), _A_WHILE, navigate(url)), stop_at=())
            first, *later = (_data(each.after) for each in trace.observations)
            live[url] = any(each != first for each in later)
        if live.get(url):
            evidence.unconfirmed.pop(finding.id, None)
            evidence.leads.setdefault(finding.id, finding)


def _data(page: Snapshot) -> list[list[str]]:
    return [identities(each) for each in page.contents.lists if each.width > 1 and not each.aside]
