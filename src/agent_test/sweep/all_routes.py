"""Hands the pending routes to parallel workers, and shares out the run's time among them."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence

from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.site import Interrupted, Site, ends_the_run
from agent_test.model.events import Notice, RouteFinished, RouteStarted
from agent_test.model.results import RouteResult
from agent_test.model.routes import Route
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.page_cache import PageCache
from agent_test.sweep.route import Swept, has_postponed, sweep_postponed, sweep_route
from agent_test.sweep.route_order import free_routes, stop_if_mostly_starved, was_starved
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.trial_runner import run_trials
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import Walker
from agent_test.sweep.workers import worker_tabs

_USUAL_MINUTES = 7.0  # what a run aims at when it has no cap; it never drops a route for that
_LEAST_SECONDS = 10.0
_SHARE_OF_THE_FIRST = 0.1  # of the run's time, at the least
_MAIN_ROUTES = 5  # after this many, a route is sure of half as much
_MAX_SECONDS = 180.0
_YET_TO_JOIN = 0.25  # time is kept for this share of further routes, which the walks may find
_LEAST_TIME_USED = 0.35
_ATTEMPTS = 2
_WORTH_JOINING = 4  # moves waiting on a route, for an idle tab to load it too
_IDLE_SECONDS = 0.1


# Given the site and the store, it makes what stores the new routes that each sweep has met.
Collector = Callable[[Site, RunStore], Callable[[Swept, Tab], Awaitable[None]]]


async def sweep_routes(
    engine: Engine,
    run_store: RunStore,
    collector: Collector,
    tried_before: Mapping[Hashable, str] | None = None,
) -> bool:
    """Sweeps every pending route. False if --max-minutes cut it short.

    `tried_before` has the shared controls that need no second try, each with its route.
    """
    site, home = engine.site, engine.home.after

    async def sweep() -> bool:
        known, pending = run_store.known(), [route.path for route in run_store.pending()]
        engine.keep_side_effects(known.acted, run_store.join)
        engine.use_routes(known.routes)
        site.sweep.shared_controls = dict(tried_before or {})
        site.sweep.widget_routes.clear()
        site.sweep.unswept_start = None if site.patterns.pattern(home.url) in pending else home
        whole = _Sweep(engine, run_store, collector(site, run_store))
        in_time = await whole.run(await worker_tabs(engine, len(pending)))
        # No further page is loaded, which would show that the last steps have frozen the server.
        if in_time and engine.user.left_a_request_pending:
            await engine.user.check()
        return in_time

    return await engine.retry_on_crash(sweep)


class _Sweep:
    """One pass over the pending routes. A tab with no route of its own helps with another."""

    def __init__(
        self, engine: Engine, run_store: RunStore, collect: Callable[[Swept, Tab], Awaitable[None]]
    ) -> None:
        site, max_minutes = engine.site, engine.settings.max_minutes
        self._site = site
        self._run_store = run_store
        self._collect = collect
        self._target_end = engine.began + 60 * (max_minutes or _USUAL_MINUTES)
        self._first_seconds = 60 * (max_minutes or _USUAL_MINUTES) * _SHARE_OF_THE_FIRST
        self._capped = max_minutes is not None
        self._is_part = engine.settings.is_part
        self._picture = engine.home.picture
        self._in_flight: dict[str, Walk | None] = {}
        self._starved: list[bool] = []  # `was_starved`, for each swept route
        self._workers = 1
        self._pages = PageCache(site.patterns.pattern)
        # The part of their time that routes use. On a light app most need far less than they get.
        self._time_used = 1.0 if site.sweep.router_pages else _LEAST_TIME_USED
        known = (finding for result in run_store.results() for finding in result.findings)
        site.sweep.confirmed.update(finding.id for finding in known if finding.proof)

    async def run(self, tabs: Sequence[Tab]) -> bool:
        self._workers = len(tabs)
        while not self._out_of_time():
            async with asyncio.TaskGroup() as group:
                for tab in tabs:
                    group.create_task(self._work(tab))
            stop_if_mostly_starved(self._starved, finished=not self._is_part)
            for result in filter(has_postponed, list(self._run_store.results())):
                if not self._out_of_time():
                    screenshots = self._screenshots_of(result.route, fresh=False)
                    swept = await sweep_postponed(result, tabs[0], self._site, screenshots)
                    await self._store(swept, tabs[0])
            if not self._run_store.pending():
                break
        return not (self._run_store.pending() or any(map(has_postponed, self._run_store.results())))

    async def _work(self, tab: Tab) -> None:
        while not self._out_of_time():
            if route := next(free_routes(self._run_store.pending(), self._in_flight), None):
                self._in_flight[route.path] = None
                await self._sweep(route, tab)
                del self._in_flight[route.path]
            elif not self._in_flight:
                return
            elif walk := self._most_behind():
                await self._help_with(tab, walk)
            else:  # a route in flight may yet meet new routes, or open a long menu
                await asyncio.sleep(_IDLE_SECONDS)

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

    def _out_of_time(self) -> bool:
        return self._capped and time.monotonic() >= self._target_end

    def _seconds_for_next_route(self) -> float:
        """The time for the next route: an equal part of what is left, and of what others leave."""
        left = self._target_end - time.monotonic()
        done, total = self._run_store.progress()
        expected = (total - done + total * _YET_TO_JOIN) * self._time_used
        rounds = max(1.0, expected / self._workers)
        # The first routes are the main ones, however many others a large app has.
        least = max(_LEAST_SECONDS, self._first_seconds / (1 + done / _MAIN_ROUTES))
        seconds = self._site.limits.route_seconds or min(max(left / rounds, least), _MAX_SECONDS)
        return min(seconds, left) if self._capped else seconds

    async def _sweep(self, route: Route, tab: Tab) -> None:
        site, run_store = self._site, self._run_store
        site.emit(RouteStarted(route.path, *run_store.progress()))
        for attempt in range(1, _ATTEMPTS + 1):
            seconds = self._seconds_for_next_route()
            screenshots = self._screenshots_of(route.path, fresh=True)
            screenshots.save("00-login-success", "", self._picture)
            walk = self._in_flight[route.path] = Walk(site, route.path, screenshots, self._pages)
            try:
                swept = await sweep_route(route, walk, tab, seconds)
            except Exception as error:  # one route's trouble must not end the others
                if ends_the_run(error):
                    raise
                walk.deadline = 0
                shared = site.sweep.shared_controls  # other routes may now try this one's
                for key in [key for key, on in shared.items() if on == route.path]:
                    del shared[key]
                await site.reset(tab)
                if attempt == _ATTEMPTS:
                    kind = "" if isinstance(error, Interrupted) else f"{type(error).__name__}: "
                    reason = site.masker.text(f"{kind}{error}")
                    run_store.fail(route.path, reason)
                    site.emit(Notice(f"{route.path} could not be tested: {reason}"))
                continue
            used = min(1.0, swept.result.seconds / max(seconds, 1))
            self._time_used = max(_LEAST_TIME_USED, 0.8 * self._time_used + 0.2 * used)
            await self._store(swept, tab)
            self._announce(swept.result)
            return

    async def _store(self, swept: Swept, tab: Tab) -> None:
        # The routes it met are stored first: once it is finished, no resumed run meets them.
        await self._collect(swept, tab)
        self._run_store.finish(swept.result)

    def _announce(self, result: RouteResult) -> None:
        self._site.emit(RouteFinished(result, *self._run_store.progress()))
        self._starved.append(was_starved(result))
        stop_if_mostly_starved(self._starved, finished=False)

    def _screenshots_of(self, route: str, *, fresh: bool) -> RouteScreenshots:
        return RouteScreenshots(
            self._run_store.screenshots_dir(route, fresh=fresh), self._run_store.out
        )
