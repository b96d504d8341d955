"""A worker's side of a run: one browser, kept from route to route and ended with the run.

Nothing here raises to Dask, which would log the error with the call's arguments.
"""

import asyncio
import sys
import threading
import time
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_test.engine.access import RemoteSignIn
from agent_test.engine.browser_restart import stop
from agent_test.engine.engine import Engine, open_engine
from agent_test.model.errors import AgentTestError
from agent_test.model.events import Event, FindingConfirmed, Notice
from agent_test.model.secrets.masking import Masker
from agent_test.routes.search import route_collector
from agent_test.run.cluster.messages import (
    RouteTask,
    TaskResult,
    WorkerSetup,
    WorkerStatus,
    pack,
    unpack,
)
from agent_test.run.cluster.task_store import TaskStore
from agent_test.run.cluster.worker_setup import unpack_checks
from agent_test.sweep.all_routes import sweep_routes

_POLL_SECONDS = 5.0
_LEASE_SECONDS = 60.0  # with no poll for this long, the run is taken to have been killed
_CLOSE_SECONDS = 20.0
_ENDED = "its browser was ended"

_stations: dict[str, "Worker"] = {}


async def begin(key: str, briefing: bytes, tabs: int) -> None:
    _stations[key] = Worker(key, briefing, tabs)


async def poll(key: str, entry: bytes | None) -> bytes:
    """Waits for news. `entry` is a packed `RemoteSignIn`, for a station that wants one."""
    station = _stations.get(key)
    news = (
        await asyncio.to_thread(station.poll, entry) if station else WorkerStatus(obstacle=_ENDED)
    )
    return pack(news)


async def end(key: str) -> None:
    if station := _stations.pop(key, None):
        await asyncio.to_thread(station.end)


def sweep(key: str, order: bytes) -> bytes:
    """Runs as a Dask task, whereas the three above are plain calls to the worker."""
    station = _stations.get(key)
    return pack(station.sweep(unpack(order)) if station else TaskResult(obstacle=_ENDED))


class Worker:
    """The browser has a thread of its own, so that it never holds up the worker's heartbeat."""

    def __init__(self, key: str, briefing: bytes, tabs: int) -> None:
        self._key = key
        self._masker = Masker()
        self._news = WorkerStatus()
        self._told = WorkerStatus()
        self._change = threading.Condition()
        self._polled_at = time.monotonic()
        self._first_pass: RemoteSignIn | None = None
        self._passes: asyncio.Queue[RemoteSignIn] = asyncio.Queue()
        self._orders: asyncio.Queue[tuple[RouteTask, Future[TaskResult]]] = asyncio.Queue()
        self._reply: Future[TaskResult] = Future()
        self._is_over = threading.Event()
        # Dask chooses a loop for Windows that cannot start a process.
        if sys.platform == "win32":
            self._loop: asyncio.AbstractEventLoop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._live, args=(briefing, tabs), daemon=True)
        self._thread.start()

    def poll(self, entry: bytes | None) -> WorkerStatus:
        with self._change:
            self._polled_at = time.monotonic()
            if entry and not self._news.obstacle:
                self._news = self._told = replace(self._news, wants_pass=False)
                self._loop.call_soon_threadsafe(self._passes.put_nowait, unpack(entry))
            self._change.wait_for(lambda: self._news != self._told, _POLL_SECONDS)
            news = self._news
            self._news = self._told = replace(news, events=())
            return news

    def sweep(self, order: RouteTask) -> TaskResult:
        with self._change:
            if self._news.obstacle:
                return TaskResult(obstacle=self._news.obstacle)
            reply = self._reply = Future()
            self._loop.call_soon_threadsafe(self._orders.put_nowait, (order, reply))
        return reply.result()

    def end(self) -> None:
        self._is_over.set()
        self._thread.join(_CLOSE_SECONDS)

    def _live(self, briefing: bytes, tabs: int) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            obstacle = runner.run(self._serve_until_over(briefing, tabs))
            with self._change:
                self._tell(replace(self._news, obstacle=obstacle))
                if not self._reply.done():
                    self._reply.set_result(TaskResult(obstacle=obstacle))

    async def _serve_until_over(self, briefing: bytes, tabs: int) -> str:
        serving = asyncio.create_task(self._serve(briefing, tabs))
        while not (serving.done() or self._is_over.is_set()):
            await asyncio.wait((serving,), timeout=0.1)
            if time.monotonic() - self._polled_at > _LEASE_SECONDS:
                _stations.pop(self._key, None)
                break
        await stop(serving, patience=_CLOSE_SECONDS)
        if serving.cancelled():
            return _ENDED
        error = serving.exception()
        kind = "" if isinstance(error, AgentTestError) else f"{type(error).__name__}: "
        return self._masker.text(f"{kind}{error}")

    async def _serve(self, packed: bytes, tabs: int) -> None:
        briefing: WorkerSetup = unpack(packed)
        checks = unpack_checks(briefing.checks, self._hear)
        settings = replace(briefing.settings, checks=checks, workers=tabs)
        self._first_pass = briefing.entry
        async with open_engine(settings, self._hear, self._masker, self._ask_for_pass) as engine:
            engine.site.base = briefing.base
            with self._change:
                self._tell(replace(self._news, is_ready=True))
            while True:
                order, reply = await self._orders.get()
                outcome = await _carry_out(order, engine)
                outcome.broken_checks = [check.failure for check in checks]
                reply.set_result(outcome)

    async def _ask_for_pass(self) -> RemoteSignIn:
        entry, self._first_pass = self._first_pass, None
        if entry:
            return entry
        with self._change:
            self._tell(replace(self._news, wants_pass=True))
        return await self._passes.get()

    def _hear(self, event: Event) -> None:
        with self._change:
            if self._news.is_ready and isinstance(event, Notice | FindingConfirmed):
                self._tell(replace(self._news, events=(*self._news.events, event)))

    def _tell(self, news: WorkerStatus) -> None:
        self._news = news
        self._change.notify_all()


async def _carry_out(order: RouteTask, engine: Engine) -> TaskResult:
    site = engine.site
    site.confirmed = set(order.proven)
    site.rate_limiter.keep_to(order.rate)
    engine.restart_clock(order.minutes)
    tried = {control: on for control, on in site.tried_once.items() if on != order.route.path}
    with TemporaryDirectory(prefix="agent-test-route-", ignore_cleanup_errors=True) as out:
        run_store = TaskStore(order, Path(out))
        await sweep_routes(engine, run_store, route_collector, tried)
        return run_store.outcome()
