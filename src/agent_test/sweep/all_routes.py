"""Makes the passes over the pending routes, with parallel workers."""

import asyncio
import math
from collections.abc import Callable, Container, Mapping
from dataclasses import replace

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.site import Interrupted, Site, ends_the_run
from agent_test.model.closing import Closing
from agent_test.model.events import Notice, RouteFinished, RoutePaused, RouteStarted
from agent_test.model.results import Pass, RouteResult, walk_nodes
from agent_test.model.routes import Route
from agent_test.sweep.closing import close_sweep
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.late_addresses import late_addresses, load_late
from agent_test.sweep.page_cache import PageCache
from agent_test.sweep.postponed import has_postponed, sweep_postponed
from agent_test.sweep.route import Store, Swept, Visit
from agent_test.sweep.route_order import (
    Turn,
    due_pass,
    next_turn,
    stop_if_mostly_starved,
    was_starved,
)
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.trial_runner import run_trials
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import Walker
from agent_test.sweep.workers import MemoryWatch, worker_tabs

_FEW_ROUTES = 20  # so many are soon done, and each has all its passes in one visit
_ATTEMPTS = 2
_WORTH_JOINING = 4  # moves waiting on a route, for an idle tab to load it too
_IDLE_SECONDS = 0.1


# Given the site, the store and the routes in flight, it makes what stores the routes that are met.
Collector = Callable[[Site, RunStore, Container[str]], Store]


def is_sweep_due(run_store: RunStore) -> bool:
    results = run_store.results()
    return bool(run_store.pending()) or any(has_postponed(e) or e.closing for e in results)


async def sweep_routes(
    engine: Engine,
    run_store: RunStore,
    collector: Collector,
    tried_before: Mapping[int, str] | None = None,
) -> bool:
    """Sweeps every pending route. False if --max-minutes cut it short.

    `tried_before` has further shared controls that need no second try, each with its route.
    """
    site, home = engine.site, engine.home.after

    async def sweep() -> bool:
        known, pending = run_store.known(), [route.path for route in run_store.pending()]
        engine.keep_side_effects(known.acted, run_store.join)
        engine.use_routes(known.routes)
        site.sweep.shared_controls = dict(tried_before or {})
        site.sweep.widget_routes.clear()
        site.sweep.unswept_start = None if site.patterns.pattern(home.url) in pending else home
        whole = _Sweep(engine, run_store, collector)
        return await whole.run(await worker_tabs(engine, len(pending)))

    return await engine.retry_on_crash(sweep)


class _NoRoute(Exception):
    """A route's first load has shown it to be a file, a redirect or another route's page."""


class _Sweep:
    """Gives each tab the visit that is due next. A tab that gets none helps with another's."""

    def __init__(self, engine: Engine, run_store: RunStore, collector: Collector) -> None:
        site = self._site = engine.site
        self._engine = engine
        self._settings = engine.settings
        self._user = engine.user
        self._run_store = run_store
        self._picture = engine.home.picture
        self._memory = MemoryWatch(engine)
        self._in_flight: dict[str, Walk | None] = {}
        self._collect = collector(site, run_store, self._in_flight)
        self._starved: dict[str, bool] = {}  # `was_starved`, for each route that has been loaded
        self._loaded_late: set[str] = set()
        self._pages = PageCache(site.patterns.pattern)
        while site.sweep.crawled:  # last to first, as the cache drops the oldest
            self._pages.remember(site.sweep.crawled.pop())
        for result in run_store.results():
            site.sweep.confirmed.update(each.id for each in result.findings if each.proof)
            self._note_shared_controls(result)

    async def run(self, tabs: list[Tab]) -> bool:
        site, run_store = self._site, self._run_store
        while not site.is_out_of_time:
            async with asyncio.TaskGroup() as group:
                for tab in list(tabs):
                    group.create_task(self._work(tab))
            stop_if_mostly_starved(self._starved.values(), finished=not self._settings.is_part)
            if await self._load_late_addresses(tabs[0]):
                continue
            for result in filter(has_postponed, list(run_store.results())):
                if not site.is_out_of_time:
                    screenshots = screenshots_of(run_store, result.route)
                    swept = await sweep_postponed(result, tabs[0], site, screenshots)
                    await self._store(swept, tabs[0])
            if not run_store.pending():
                await close_sweep(
                    self._engine, run_store, tabs[0], is_all_it_does=not self._starved
                )
                break
        return not is_sweep_due(run_store)

    async def _load_late_addresses(self, tab: Tab) -> bool:
        """Whether there were any. Their pages may link to further ones, or to new routes."""
        site, run_store, before = self._site, self._run_store, len(self._loaded_late)
        routes = {route.path: route for route in run_store.known().routes}
        for result in [each for each in run_store.results() if each.route in routes]:
            route = routes[result.route]
            late = late_addresses(route, result, site.origin)
            if (
                late := [e for e in late if e not in self._loaded_late]
            ) and not site.is_out_of_time:
                self._loaded_late.update(late)
                screenshots = screenshots_of(run_store, route.path)
                await self._store(await load_late(late, route, result, tab, site, screenshots), tab)
        return len(self._loaded_late) > before

    async def _work(self, tab: Tab) -> None:
        while not self._site.is_out_of_time:
            if turn := self._next_turn():
                self._in_flight[turn.route.path] = None
                await self._visit(turn, tab)
                del self._in_flight[turn.route.path]
            elif not self._in_flight:
                return
            elif walk := self._most_behind():
                await self._help_with(tab, walk)
            else:  # a route in flight may yet meet new routes, or open a long menu
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            if not await self._memory.has_room_for(tab):
                return

    def _next_turn(self) -> Turn | None:
        run_store, settings = self._run_store, self._settings
        has_time = self._site.ends_at == self._site.turn_ends_at == math.inf
        is_small = run_store.progress()[1] <= _FEW_ROUTES and has_time
        is_sample = self._site.sweep.on_control_used is not None

        def pass_of(route: Route) -> Pass:
            at_once = is_small or is_sample
            return Pass.REST if at_once else due_pass(route, run_store.begun(route.path))

        turn = next_turn(run_store.pending(), self._in_flight, pass_of, settings.priorities)
        # Until one route has tried the navigation, none can be finished in its first visit.
        if turn and not (self._starved or self._in_flight):
            return replace(turn, goal=max(turn.goal, Pass.MAIN))
        return turn

    def _most_behind(self) -> Walk | None:
        walks = [w for w in self._in_flight.values() if w and w.backlog >= _WORTH_JOINING]
        return max(walks, key=lambda walk: walk.backlog, default=None)

    async def _help_with(self, tab: Tab, walk: Walk) -> None:
        try:
            await (run_trials(walk, tab) if walk.trials else Walker(walk, tab).run(stay=False))
        except Exception as error:  # the move that it was making says so in the tree
            if ends_the_run(error):
                raise
            await self._site.reset(tab)
        await asyncio.sleep(0)  # it may have made no move, and so never given way

    async def _visit(self, turn: Turn, tab: Tab) -> None:
        site, run_store, path = self._site, self._run_store, turn.route.path
        site.emit(RouteStarted(path, *run_store.progress()))
        for attempt in range(1, _ATTEMPTS + 1):
            begun = run_store.begun(path)
            earlier = begun.model_copy(deep=True) if begun else None
            screenshots = screenshots_of(run_store, path, fresh=begun is None)
            screenshots.save("00-login-success", "", None if begun else self._picture)
            nodes = earlier.actions if earlier else ()
            walk = self._in_flight[path] = Walk(site, path, screenshots, self._pages, nodes)
            try:
                result = await Visit(turn, earlier, walk, tab, self._store).run()
            except _NoRoute:
                self._forget_unstored(path)
                site.emit(RoutePaused(path))
                return
            except Exception as error:  # one route's trouble must not end the others
                if ends_the_run(error):
                    raise
                walk.deadline = 0
                self._forget_unstored(path)
                await site.reset(tab)
                if attempt == _ATTEMPTS:
                    kind = "" if isinstance(error, Interrupted) else f"{type(error).__name__}: "
                    self._give_up(path, site.masker.text(f"{kind}{error}"))
                continue
            self._announce(path, result)
            return

    async def _store(self, swept: Swept, tab: Tab) -> None:
        if swept.first_loads:
            await self._collect(swept, tab)
            if all(each.path != swept.result.route for each in self._run_store.pending()):
                raise _NoRoute
            return
        # A request with no answer may have frozen the server, which only the next load would show.
        is_last = swept.result.bookmark is None and len(self._run_store.pending()) <= 1
        await self._user.check_if_unanswered(also_long_polls=is_last)
        # The routes it met are stored first: once it is finished, no resumed run meets them.
        await self._collect(swept, tab)
        sweep = self._site.sweep
        if swept.result.bookmark is None and sweep.on_control_used is None:
            known = swept.result.closing.languages if swept.result.closing else []
            closing = Closing(languages=list(sweep.languages.values()) or known)
            swept.result.closing = self._site.masker.record(closing)
        self._run_store.finish(swept.result)

    def _announce(self, path: str, result: RouteResult) -> None:
        progress = self._run_store.progress()
        self._site.emit(RoutePaused(path) if result.bookmark else RouteFinished(result, *progress))
        self._starved[path] = was_starved(result)
        stop_if_mostly_starved(self._starved.values(), finished=False)

    def _give_up(self, path: str, reason: str) -> None:
        """What earlier visits have found is kept."""
        if (begun := self._run_store.begun(path)) is None:
            self._run_store.fail(path, reason)
            self._site.emit(Notice(f"{path} could not be tested: {reason}"))
            return
        result = begun.model_copy(deep=True)
        result.bookmark, result.undone = None, ["its last pass"]
        result.limits.append(f"its sweep broke down: {reason}")
        for node in walk_nodes(result.actions):
            node.note = "the sweep broke down before its turn" if node.waits else node.note
            node.close()
        self._run_store.finish(result)
        self._announce(path, result)

    def _note_shared_controls(self, result: RouteResult) -> None:
        sweep = self._site.sweep
        for node in walk_nodes(result.actions):
            if node.shared_mark is not None:
                sweep.shared_controls[node.shared_mark] = result.route
                sweep.shared_nodes[node.shared_mark] = node

    def _forget_unstored(self, path: str) -> None:
        """Other routes may now try the shared controls that a broken visit had taken on."""
        shared = self._site.sweep.shared_controls
        for key in [key for key, on in shared.items() if on == path]:
            del shared[key]
        if begun := self._run_store.begun(path):
            self._note_shared_controls(begun)
