"""The phase after the sweep: makes the journeys of each route, with parallel workers."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.site import Interrupted, ends_the_run
from agent_test.model.edges import Edge
from agent_test.model.events import FindingConfirmed, Notice
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import navigate, rebased
from agent_test.model.text import counted
from agent_test.sweep.conclusion import confirm_new, with_evidence
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.journeys.itinerary import Journey, Look
from agent_test.sweep.journeys.other_trips import around_the_page
from agent_test.sweep.journeys.planning import plan
from agent_test.sweep.journeys.proving import prove
from agent_test.sweep.journeys.traveller import DirectWays, Suspicion, Traveller
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.walk import Walk
from agent_test.sweep.workers import MemoryWatch, is_heavy, worker_tabs

# A journey loads its page about twice, and that takes long where there is much script.
_FEWEST, _FEWEST_IF_HEAVY = 14, 3
_CONTROLS_FOR_ONE, _CONTROLS_FOR_ONE_IF_HEAVY = 8, 12
_MAX_PROOFS_IN_VAIN = 3  # on a route; then its views are taken to change by themselves
_PROGRESS_SECONDS = 60.0
_SAMPLED = "only a sample of its journeys was made (limits.journeys_per_route sets how many)"
_UNSTEADY = "some of its views were not compared, as they change by themselves"
_BROKE_DOWN = "a journey broke down"

Save = Callable[[str, RouteResult], None]


def are_journeys_due(run_store: RunStore) -> bool:
    return any(each.edges is not None for each in run_store.results())


async def make_journeys(engine: Engine, run_store: RunStore, save: Save) -> bool:
    """False if --max-minutes cut it short. `save` stores a route's result."""

    async def make() -> bool:
        await _Journeys(engine, run_store, save).run()
        return not are_journeys_due(run_store)

    engine.use_routes(run_store.known().routes)
    return await engine.retry_on_crash(make)


@dataclass
class _Route:
    """A route whose journeys are under way."""

    result: RouteResult
    walk: Walk  # for its evidence
    left: int  # journeys that have not ended yet
    stored_findings: int
    direct_ways: DirectWays = field(default_factory=dict)
    proofs_in_vain: int = 0


class _Journeys:
    def __init__(self, engine: Engine, run_store: RunStore, save: Save) -> None:
        self._engine, self._site = engine, engine.site
        self._run_store, self._save = run_store, save
        self._memory = MemoryWatch(engine)
        self._met: set[Hashable] = set()
        self._left, self._said_at = 0, time.monotonic()
        results = run_store.results()
        self._due = [each for each in results if each.edges is not None]
        self._known = {f.id for r in results for f in (*r.findings, *r.leads, *r.unconfirmed)}
        self._site.sweep.confirmed.update(f.id for r in results for f in r.findings if f.proof)

    async def run(self) -> None:
        plans = [(each, *self._plan(each)) for each in self._due]
        self._left = sum(len(journeys) for _, journeys, _ in plans)
        if self._left:
            self._site.emit(Notice(f"Making {counted(self._left, 'journey')} through the pages."))
        turns = (turn for each in plans for turn in self._turns(*each))
        async with asyncio.TaskGroup() as group:
            for tab in list(await worker_tabs(self._engine)):
                group.create_task(self._work(tab, turns))

    def _plan(self, result: RouteResult) -> tuple[list[Journey], bool]:
        """Also tells whether some are left out. Each is made on the first route that has it."""
        site, settings = self._site, self._engine.settings
        if not (result.is_tested and result.urls) or settings.desktop:
            return [], False
        edges = [self._here(each) for each in result.edges or ()]
        journeys = plan([each for each in edges if MASK not in str(each.way)], result.route)
        journeys = [each for each in journeys if each.id not in self._met]
        if MASK not in result.urls[0] and not settings.device:
            around = partial(around_the_page, load=rebased(navigate(result.urls[0]), site.origin))
            journeys.insert(0, Journey(result.route, around, needs_targets=True))
        most, used = site.limits.journeys_per_route, result.coverage.exercised
        if most is None and is_heavy(self._engine.home.after):
            most = max(_FEWEST_IF_HEAVY, used // _CONTROLS_FOR_ONE_IF_HEAVY)
        elif most is None:
            most = max(_FEWEST, used // _CONTROLS_FOR_ONE)
        self._met.update(each.id for each in journeys[:most])
        due = [each for each in journeys[:most] if each.id not in result.journeys]
        return due, len(journeys) > most > 0

    def _here(self, edge: Edge) -> Edge:
        """A resumed run may find the app at another port."""
        return edge.model_copy(update={"path": [rebased(e, self._site.origin) for e in edge.path]})

    def _turns(
        self, stored: RouteResult, journeys: list[Journey], is_sampled: bool
    ) -> Iterator[tuple[_Route, Journey | None]]:
        screenshots = screenshots_of(self._run_store, stored.route)
        walk = Walk(self._site, stored.route, screenshots, last_phase=True)
        walk.evidence.left_out.update([_SAMPLED] * is_sampled)
        route = _Route(stored.model_copy(deep=True), walk, len(journeys) or 1, len(stored.findings))
        yield from ((route, each) for each in journeys) if journeys else [(route, None)]

    async def _work(self, tab: Tab, turns: Iterator[tuple[_Route, Journey | None]]) -> None:
        while not self._site.is_out_of_time and (turn := next(turns, None)):
            (route, journey), began = turn, time.monotonic()
            try:
                if journey:
                    await self._make(route, journey, tab)
            except Exception as error:  # one journey's trouble must not end the others
                if ends_the_run(error):
                    raise
                route.walk.evidence.left_out.add(_BROKE_DOWN)
                await self._site.reset(tab)
            await confirm_new(route.result, route.walk, tab)
            route.result.seconds = round(route.result.seconds + time.monotonic() - began, 2)
            self._end(route, journey)
            if not await self._memory.has_room_for(tab):
                return

    def _end(self, route: _Route, journey: Journey | None) -> None:
        result, site = route.result, self._site
        route.left -= 1
        if journey:
            self._left -= 1
            result.journeys.append(journey.id)
        if not route.left:
            result.edges, result.journeys = None, []
        if not route.left or site.is_out_of_time or len(result.findings) > route.stored_findings:
            route.stored_findings = len(result.findings)
            self._save(result.route, with_evidence(result, route.walk))
        if self._left and time.monotonic() > self._said_at + _PROGRESS_SECONDS:
            self._said_at = time.monotonic()
            site.emit(Notice(f"{counted(self._left, 'journey')} left."))

    async def _make(self, route: _Route, journey: Journey, tab: Tab) -> None:
        def travel() -> Awaitable[list[Suspicion]]:
            look = Look(self._site, met=self._met)
            return Traveller(tab, self._site, route.walk.log).make(journey, look, route.direct_ways)

        try:
            suspicions = await travel()
        except Interrupted:
            suspicions = await travel()
        for suspicion in suspicions:
            symptom, steps = suspicion.symptom, suspicion.steps
            if symptom.id in self._known:
                continue
            self._known.add(symptom.id)
            if suspicion.check is None:
                route.walk.evidence.add_symptom(symptom, steps, steps, None, False)
            elif route.proofs_in_vain >= _MAX_PROOFS_IN_VAIN:
                route.walk.evidence.left_out.add(_UNSTEADY)
            elif not await self._prove(route, suspicion, tab):
                route.proofs_in_vain += 1
                self._known.discard(symptom.id)

    async def _prove(self, route: _Route, suspicion: Suspicion, tab: Tab) -> bool:
        site, walk, proven = self._site, route.walk, None
        assert walk.screenshots
        with contextlib.suppress(Interrupted):
            proven = await prove(suspicion, walk.route, tab, site, walk.screenshots)
        if proven is None:
            return False
        finding, is_lead = proven
        if is_lead:
            route.result.leads.append(finding)
        else:
            route.result.findings.append(finding)
            site.emit(FindingConfirmed(site.masker.record(finding)))
        return True
