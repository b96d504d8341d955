"""Runs a draft twice from a fresh start: to see what it changes, and to prove that it does."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from agent_test.browser.locators.choose import with_verified_query
from agent_test.browser.tab import Tab
from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.engine import Engine
from agent_test.engine.player import Player, step_failed, unless_died
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.patterns import route_path
from agent_test.model.steps import Locator, Step, expect, rebased
from agent_test.suite.explore.drafts import ScenarioDraft, action_of, has_no_data, with_title
from agent_test.suite.explore.effects import (
    ControlAction,
    assertions_for_action,
    assertions_for_page,
)
from agent_test.suite.explore.perception import Journey, PerceivedPage, perceived_page
from agent_test.suite.fingerprints import ControlFingerprint, fingerprint_of_step
from agent_test.suite.records import Recording
from agent_test.suite.writing.guard import traffic_in

_ASSERTION_SECONDS = 1.0  # the page has settled by then
_ABOUT_THE_PAGE = ("interrupted", "write-stopped", "http-error")  # and not about one step


class NotATest(Exception):
    """Says why steps cannot be a test."""


class ExpectationNotMet(NotATest):
    """The app does not do what a person expects of it."""


@dataclass
class DryRunPass:
    """One pass through some steps, which keeps those that were taken."""

    engine: Engine
    tab: Tab
    write: Callable[[Step], Awaitable[Observation]] | None = None  # performs with the gate open
    steps: list[Step] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    fingerprints: list[ControlFingerprint | None] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)

    async def play(
        self, steps: Sequence[Step], *, choose_locators: bool = True, ends_test: bool = False
    ) -> list[Observation]:
        """Performs the steps and keeps them. Raises NotATest.

        With `choose_locators`, each is kept with the locator that its test will use.
        With `ends_test`, the last step is the one that may write.
        """
        site = self.engine.site
        player = Player(self.tab, origin=site.origin, check_session=unless_died(site.check_session))

        async def perform(index: int, step: Step) -> Observation:
            if step.assertion:
                return await self.tab.perform(step.model_copy(update={"timeout": None}))
            step = await with_verified_query(self.tab, step) if choose_locators else step
            if self.write and ends_test and index == len(steps) - 1:
                return await self.write(step)
            return await player.perform(step)

        async def keep(index: int, observation: Observation) -> None:
            self.observations.append(observation)
            if self._obstacle(observation):
                return
            step = observation.step
            if step.assertion:
                await self._keep_assertion(steps[index])
            else:
                page = observation.after if step.action == "navigate" else observation.before
                self._keep(rebased(step, ""), page.url, fingerprint_of_step(observation))

        trace = await player.play(steps, stop_at=(self._obstacle,), perform=perform, after=keep)
        if (obstacle := trace.obstacle) is None:
            return trace.observations
        if obstacle.code == "assertion-failed":
            raise ExpectationNotMet(obstacle.message)
        raise NotATest(obstacle.message if obstacle.code in _ABOUT_THE_PAGE else trace.failure)

    async def holds(self, assertion: Step, seconds: float) -> bool:
        observation = await self.tab.perform(assertion.model_copy(update={"timeout": seconds}))
        self.observations.append(observation)
        if obstacle := self._request_stopped(observation):
            raise NotATest(obstacle.message)
        return _held(observation)

    async def keep_if_holds(self, assertion: Step) -> bool:
        held = await self.holds(assertion, _ASSERTION_SECONDS)
        if held:
            await self._keep_assertion(assertion)
        return held

    def recording(self) -> Recording:
        writes = self.write is not None
        made = Recording(
            steps=self.steps,
            routes=self.routes,
            sightings=self.fingerprints,
            writes=writes,
            sent=traffic_in(self.observations, self.engine.url),
        )
        masked = self.engine.masker.record(made)
        if masked.steps != made.steps:
            raise NotATest("its steps hold a secret")
        return masked

    def _keep(self, step: Step, url: str, fingerprint: ControlFingerprint | None = None) -> None:
        self.steps.append(step)
        self.routes.append(self.engine.site.patterns.pattern(url))
        self.fingerprints.append(fingerprint)

    async def _keep_assertion(self, assertion: Step) -> None:
        self._keep(await with_verified_query(self.tab, assertion), self.tab.snapshot.url)

    def _obstacle(self, observation: Observation) -> Obstacle | None:
        stopped = self._request_stopped(observation)
        if not observation.step.assertion:
            return step_failed(observation) or stopped or _http_error(observation)
        if stopped or _held(observation):
            return stopped
        return Obstacle("assertion-failed", f"{observation.step.describe()} does not hold")

    def _request_stopped(self, observation: Observation) -> Obstacle | None:
        """A page may lack something for any stopped request, and no test should assert that."""
        for stop in observation.stops:
            request = stop.request
            if stop.matters or stop.navigation or self.tab.owns(request.url):
                sent = f"{request.method} {route_path(request.url)}"
                return Obstacle("write-stopped", f"{sent} was stopped")
        return None


def _held(observation: Observation) -> bool:
    return observation.checked is not None and observation.checked.holds is True


def _http_error(observation: Observation) -> Obstacle | None:
    if not got_an_http_error(observation):
        return None
    return Obstacle("http-error", f"the page answers {observation.documents[-1].status}")


@dataclass
class DryRunner:
    """Turns drafts into journeys, and collects the pages and endpoints that they show."""

    engine: Engine
    target: str
    pages: dict[str, PerceivedPage] = field(default_factory=dict)  # by route
    endpoints: set[tuple[str, str]] = field(default_factory=set)
    notices: list[Locator] = field(default_factory=list)

    async def dry_run_draft(self, draft: ScenarioDraft) -> Journey:
        """Raises NotATest."""
        if draft.steps:
            recording, action = await dry_run_action(partial(read_only_pass, self.engine), draft)
            # The sweep's page was not a fresh one.
            draft = with_title(draft, action, self.engine.site)
        else:
            recording = await self._page(draft)
        return Journey(title=draft.title, route=draft.route, stage=draft.stage, recording=recording)

    async def _page(self, draft: ScenarioDraft) -> Recording:
        engine, load = self.engine, draft.setup[0]
        async with engine.tab() as tab:
            try:
                [observation] = await DryRunPass(engine, tab).play([load])
            finally:  # a planner may use a page that cannot be a test
                if engine.site.contains(tab.snapshot.url):
                    page = perceived_page(self.target, tab.snapshot, await tab.aria_snapshot())
                    self.pages[draft.route] = page
            self.notices += [each for each in tab.dismissed if each not in self.notices]
        data = observation.data_requests
        self.endpoints.update(
            (each.method, engine.site.patterns.pattern(each.url)) for each in data
        )
        if engine.site.patterns.key(observation.after.url) != engine.site.patterns.key(load.target):
            raise NotATest(f"it redirects to {route_path(observation.after.url)}")
        async with read_only_pass(engine) as dry_run:
            await dry_run.play([load])
            held = [
                each
                for each in assertions_for_page(observation.after)
                if await dry_run.keep_if_holds(each)
            ]
            if not any(each.locator for each in held):
                raise NotATest("it shows no heading or control that would last")
            await dry_run.keep_if_holds(expect("no-errors"))
            return dry_run.recording()


@contextlib.asynccontextmanager
async def read_only_pass(engine: Engine) -> AsyncIterator[DryRunPass]:
    async with engine.tab() as tab:
        yield DryRunPass(engine, tab)


async def dry_run_action(
    new_pass: Callable[[], contextlib.AbstractAsyncContextManager[DryRunPass]], draft: ScenarioDraft
) -> tuple[Recording, ControlAction]:
    """Runs a draft once to choose assertions, and again to check them. Raises NotATest."""
    async with new_pass() as dry_run:
        setup = await dry_run.play(draft.setup, choose_locators=False)
        observations = await dry_run.play(draft.steps[:-1], choose_locators=False)
        control = locate(draft.steps[-1], dry_run.tab.snapshot)
        observations += await dry_run.play(draft.steps[-1:], choose_locators=False, ends_test=True)
    if control is None or observations[-1].native or observations[-1].popups:
        raise NotATest("it did something else the second time")
    asks = any(each.data_requests for each in setup[1:])
    starts_empty = has_no_data(setup[0].after) and not asks
    action = action_of(
        control, draft.setup, observations, dry_run.engine.site, starts_empty=starts_empty
    )
    if not (expected := assertions_for_action(action)):
        raise NotATest("it changes nothing that would last")
    async with new_pass() as dry_run:
        await dry_run.play(draft.setup)
        changes = [each for each in expected if not await dry_run.holds(each, 0)]
        for each in _preconditions(changes, draft.setup):
            await dry_run.keep_if_holds(each)
        await dry_run.play(draft.steps, ends_test=True)
        # A search keeps its match, and a write meets the record of its first pass. Neither is a
        # change, but each is half of what the action promises.
        whole = draft.kind in ("search", "write")
        wanted = [each for each in expected if whole or each in changes]
        held = [each for each in wanted if await dry_run.keep_if_holds(each)]
        if not any(each in changes for each in held):
            raise NotATest("it changes nothing that would last")
        if observations[-1].exchanges:  # an error page has the right address too
            await dry_run.keep_if_holds(expect("no-errors"))
        return dry_run.recording(), action


async def dry_run_written(engine: Engine, steps: Sequence[Step]) -> Recording:
    """For steps that a person wrote or edited: every one of them has to hold."""
    async with read_only_pass(engine) as dry_run:
        await dry_run.play(steps)
        return dry_run.recording()


def _preconditions(changes: Sequence[Step], setup: Sequence[Step]) -> list[Step]:
    """Assertions that what the test has brought up is there, before it asserts that it went."""
    entered = {step.value for step in setup}
    found = []
    for step in changes:
        assert step.assertion is not None
        if step.assertion.kind == "hidden":
            found.append(expect("visible", locator=step.locator))
        elif step.assertion.kind == "no-text" and step.assertion.expected in entered:
            found.append(expect("text", step.assertion.expected))
    return found
