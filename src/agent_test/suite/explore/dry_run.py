"""Runs a sketch twice from a fresh start: to see what it changes, and to prove that it does."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from agent_test.browser.locators.choose import pinned
from agent_test.browser.tab import Tab
from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.player import Player, step_failed
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.patterns import route_path
from agent_test.model.steps import Locator, Step, expect, rebased
from agent_test.suite.context import App
from agent_test.suite.explore.drafts import Draft, act_of, is_bare, retitled
from agent_test.suite.explore.effects import ControlAction, of_a_page, of_an_act
from agent_test.suite.explore.perception import Journey, SeenPage, view_of
from agent_test.suite.records import Recording
from agent_test.suite.sightings import Sighting, sight
from agent_test.suite.writing.guard import sent_in

_PATIENCE_SECONDS = 1.0  # the page has settled by then


class NotATest(Exception):
    """Says why steps cannot be a test."""


class ExpectationNotMet(NotATest):
    """The app does not do what a person expects of it."""


@dataclass
class DryRunPass:
    """One pass through some steps, which keeps those that were taken."""

    app: App
    tab: Tab
    write: Callable[[Step], Awaitable[Observation]] | None = None  # performs with the gate open
    steps: list[Step] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    sightings: list[Sighting | None] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)

    async def play(
        self, steps: Sequence[Step], *, pin: bool = True, ends_test: bool = False
    ) -> list[Observation]:
        """Raises NotATest. With `pin`, each step is kept with the locator that its test will use.

        With `ends_test`, the last step is the one that may write.
        """
        player = Player.on(self.app.site, self.tab)

        async def perform(index: int, step: Step) -> Observation:
            step = await pinned(self.tab, step) if pin else step
            if self.write and ends_test and index == len(steps) - 1:
                return await self.write(step)
            return await player.perform(step)

        rules = (step_failed, self._request_stopped, _http_error)
        trace = await player.play(steps, stop_at=rules, perform=perform)
        if trace.obstacle:
            is_about_the_page = trace.obstacle.code in (
                "interrupted",
                "write-stopped",
                "http-error",
            )
            raise NotATest(trace.obstacle.message if is_about_the_page else trace.failure)
        for seen in trace.observations:
            page = seen.after if seen.step.action == "navigate" else seen.before
            self._keep(rebased(seen.step, ""), page.url, sight(seen))
        self.observations += trace.observations
        return trace.observations

    async def holds(self, assertion: Step, seconds: float | None) -> bool:
        seen = await self.tab.perform(assertion.model_copy(update={"timeout": seconds}))
        self.observations.append(seen)
        if obstacle := self._request_stopped(seen):
            raise NotATest(obstacle.message)
        return seen.checked is not None and seen.checked.holds is True

    async def confirm(self, assertion: Step, seconds: float | None = _PATIENCE_SECONDS) -> bool:
        """Keeps the assertion if it holds."""
        held = await self.holds(assertion, seconds)
        if held:
            self._keep(await pinned(self.tab, assertion), self.tab.snapshot.url)
        return held

    def recording(self) -> Recording:
        writes = self.write is not None
        made = Recording(
            steps=self.steps,
            routes=self.routes,
            sightings=self.sightings,
            writes=writes,
            sent=sent_in(self.observations, self.app.url),
        )
        masked = self.app.masker.record(made)
        if masked.steps != made.steps:
            raise NotATest("its steps hold a secret")
        return masked

    def _keep(self, step: Step, url: str, sighting: Sighting | None = None) -> None:
        self.steps.append(step)
        self.routes.append(self.app.site.folder.pattern(url))
        self.sightings.append(sighting)

    def _request_stopped(self, seen: Observation) -> Obstacle | None:
        """A page may lack something for any stopped request, and no test should pin that."""
        for stop in seen.stops:
            request = stop.request
            if stop.matters or stop.navigation or self.tab.owns(request.url):
                sent = f"{request.method} {route_path(request.url)}"
                return Obstacle("write-stopped", f"{sent} was stopped")
        return None


def _http_error(seen: Observation) -> Obstacle | None:
    if not got_an_http_error(seen):
        return None
    return Obstacle("http-error", f"the page answers {seen.documents[-1].status}")


@dataclass
class DryRun:
    """Where sketches are rehearsed. It keeps what they show of the app."""

    app: App
    target: str
    views: dict[str, SeenPage] = field(default_factory=dict)  # by route
    endpoints: set[tuple[str, str]] = field(default_factory=set)
    notices: list[Locator] = field(default_factory=list)

    async def rehearse(self, sketch: Draft) -> Journey:
        """Raises NotATest."""
        if sketch.steps:
            recording, act = await rehearse_act(partial(reading, self.app), sketch)
            sketch = retitled(sketch, act, self.app.site)  # the sweep's page was not a fresh one
        else:
            recording = await self._page(sketch)
        return Journey(
            title=sketch.title, route=sketch.route, stage=sketch.stage, recording=recording
        )

    async def _page(self, sketch: Draft) -> Recording:
        app, load = self.app, sketch.way[0]
        async with app.tab() as tab:
            try:
                [seen] = await DryRunPass(app, tab).play([load])
            finally:  # a planner may use a page that cannot be a test
                if app.site.holds(tab.snapshot.url):
                    view = view_of(self.target, tab.snapshot, await tab.aria_snapshot())
                    self.views[sketch.route] = view
            self.notices += [each for each in tab.dismissed if each not in self.notices]
        data = (each for each in seen.exchanges if each.own and each.resource == "data")
        self.endpoints.update((each.method, app.site.folder.pattern(each.url)) for each in data)
        if app.site.folder.key(seen.after.url) != app.site.folder.key(load.target):
            raise NotATest(f"it redirects to {route_path(seen.after.url)}")
        async with reading(app) as dry_run:
            await dry_run.play([load])
            held = [each for each in of_a_page(seen.after) if await dry_run.confirm(each)]
            if not any(each.locator for each in held):
                raise NotATest("it shows no heading or control that would last")
            await dry_run.confirm(expect("no-errors"))
            return dry_run.recording()


@contextlib.asynccontextmanager
async def reading(app: App) -> AsyncIterator[DryRunPass]:
    async with app.tab() as tab:
        yield DryRunPass(app, tab)


async def rehearse_act(
    new_pass: Callable[[], contextlib.AbstractAsyncContextManager[DryRunPass]], sketch: Draft
) -> tuple[Recording, ControlAction]:
    async with new_pass() as dry_run:
        way = await dry_run.play(sketch.way, pin=False)
        seen = await dry_run.play(sketch.steps[:-1], pin=False)
        control = locate(sketch.steps[-1], dry_run.tab.snapshot)
        seen += await dry_run.play(sketch.steps[-1:], pin=False, ends_test=True)
    if control is None or seen[-1].native or seen[-1].popups:
        raise NotATest("it did something else the second time")
    asks = any(e.resource == "data" and e.own for each in way[1:] for e in each.exchanges)
    bare = is_bare(way[0].after) and not asks
    act = act_of(control, sketch.way, seen, dry_run.app.site, bare=bare)
    if not (expected := of_an_act(act)):
        raise NotATest("it changes nothing that would last")
    async with new_pass() as dry_run:
        await dry_run.play(sketch.way)
        changes = [each for each in expected if not await dry_run.holds(each, 0)]
        for each in _presences(changes, sketch.way):
            await dry_run.confirm(each)
        await dry_run.play(sketch.steps, ends_test=True)
        # A search keeps its match, and a write meets its first rehearsal's record. Neither is a
        # change, but each is half of what the action promises.
        whole = sketch.kind in ("search", "write")
        wanted = [each for each in expected if whole or each in changes]
        held = [each for each in wanted if await dry_run.confirm(each)]
        if not any(each in changes for each in held):
            raise NotATest("it changes nothing that would last")
        if seen[-1].exchanges:  # an error page has the right address too
            await dry_run.confirm(expect("no-errors"))
        return dry_run.recording(), act


async def rehearse_written(app: App, steps: Sequence[Step]) -> Recording:
    """For steps that a person wrote or edited: every one of them has to hold."""
    async with reading(app) as dry_run:
        for are_assertions, group in groupby(steps, key=lambda step: step.action == "assert"):
            if not are_assertions:
                await dry_run.play(list(group))
                continue
            for step in group:
                if not await dry_run.confirm(step, None):
                    raise ExpectationNotMet(f"{step.describe()} does not hold")
        return dry_run.recording()


def _presences(changes: Sequence[Step], way: Sequence[Step]) -> list[Step]:
    """What the test itself brought about has to be there before it can be said to go."""
    entered = {step.value for step in way}
    found = []
    for step in changes:
        assert step.assertion is not None
        if step.assertion.kind == "hidden":
            found.append(expect("visible", locator=step.locator))
        elif step.assertion.kind == "no-text" and step.assertion.expected in entered:
            found.append(expect("text", step.assertion.expected))
    return found
