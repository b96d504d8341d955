"""A worker's side of a run: one browser, kept from route to route and ended with the run.

Nothing here raises to Dask, which would log the error with the call's arguments.
"""

import asyncio
import shutil
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_test.engine.browser_restart import stop
from agent_test.engine.engine import Engine, open_engine
from agent_test.engine.sign_in.state import RemoteSignIn
from agent_test.model.errors import AgentTestError
from agent_test.model.events import Event, FindingConfirmed, Notice
from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route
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
from agent_test.run.cluster.worker_setup import unpack_checks
from agent_test.sweep.all_routes import sweep_routes

_POLL_SECONDS = 5.0
_LEASE_SECONDS = 60.0  # with no poll for this long, the run is taken to have been killed
_CLOSE_SECONDS = 20.0
_ENDED = "its browser was ended"

_workers: dict[str, "Worker"] = {}


async def begin(key: str, setup: bytes, tabs: int) -> None:
    _workers[key] = Worker(key, setup, tabs)


async def poll(key: str, sign_in: bytes | None) -> bytes:
    """Waits until the status changes. `sign_in` is a packed sign-in, if the worker needs one."""
    worker = _workers.get(key)
    status = await asyncio.to_thread(worker.poll, sign_in) if worker else WorkerStatus(error=_ENDED)
    return pack(status)


async def end(key: str) -> None:
    if worker := _workers.pop(key, None):
        await asyncio.to_thread(worker.end)


def sweep(key: str, task: bytes) -> bytes:
    """Runs as a Dask task, whereas the three above are plain calls to the worker."""
    worker = _workers.get(key)
    return pack(worker.sweep(unpack(task)) if worker else TaskResult(error=_ENDED))


class Worker:
    """A run's browser on a worker. It has its own thread, so as not to delay Dask's heartbeat."""

    def __init__(self, key: str, setup: bytes, tabs: int) -> None:
        self._key = key
        self._masker = Masker()
        self._status = WorkerStatus()
        self._reported = WorkerStatus()
        self._change = threading.Condition()
        self._polled_at = time.monotonic()
        self._first_sign_in: RemoteSignIn | None = None
        self._sign_ins: asyncio.Queue[RemoteSignIn] = asyncio.Queue()
        self._tasks: asyncio.Queue[tuple[RouteTask, Future[TaskResult]]] = asyncio.Queue()
        self._reply: Future[TaskResult] = Future()
        self._is_over = threading.Event()
        # Dask chooses a loop for Windows that cannot start a process.
        if sys.platform == "win32":
            self._loop: asyncio.AbstractEventLoop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._run_thread, args=(setup, tabs), daemon=True)
        self._thread.start()

    def poll(self, sign_in: bytes | None) -> WorkerStatus:
        with self._change:
            self._polled_at = time.monotonic()
            if sign_in and not self._status.error:
                self._status = self._reported = replace(self._status, needs_sign_in=False)
                self._loop.call_soon_threadsafe(self._sign_ins.put_nowait, unpack(sign_in))
            self._change.wait_for(lambda: self._status != self._reported, _POLL_SECONDS)
            status = self._status
            self._status = self._reported = replace(status, events=())
            return status

    def sweep(self, task: RouteTask) -> TaskResult:
        with self._change:
            if self._status.error:
                return TaskResult(error=self._status.error)
            reply = self._reply = Future()
            self._loop.call_soon_threadsafe(self._tasks.put_nowait, (task, reply))
        return reply.result()

    def end(self) -> None:
        self._is_over.set()
        self._thread.join(_CLOSE_SECONDS)

    def _run_thread(self, setup: bytes, tabs: int) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            error = runner.run(self._serve_until_over(setup, tabs))
            with self._change:
                self._publish(replace(self._status, error=error))
                if not self._reply.done():
                    self._reply.set_result(TaskResult(error=error))

    async def _serve_until_over(self, setup: bytes, tabs: int) -> str:
        serving = asyncio.create_task(self._serve(setup, tabs))
        while not (serving.done() or self._is_over.is_set()):
            await asyncio.wait((serving,), timeout=0.1)
            if time.monotonic() - self._polled_at > _LEASE_SECONDS:
                _workers.pop(self._key, None)
                break
        await stop(serving, patience=_CLOSE_SECONDS)
        if serving.cancelled():
            return _ENDED
        error = serving.exception()
        kind = "" if isinstance(error, AgentTestError) else f"{type(error).__name__}: "
        return self._masker.text(f"{kind}{error}")

    async def _serve(self, packed: bytes, tabs: int) -> None:
        setup: WorkerSetup = unpack(packed)
        checks = unpack_checks(setup.checks, self._record_event)
        settings = replace(setup.settings, checks=checks, workers=tabs)
        self._first_sign_in = setup.sign_in
        async with open_engine(
            settings, self._record_event, self._masker, self._ask_for_sign_in
        ) as engine:
            engine.site.base = setup.base
            with self._change:
                self._publish(replace(self._status, is_ready=True))
            while True:
                task, reply = await self._tasks.get()
                result = await _sweep_route(task, engine)
                result.broken_checks = [check.failure for check in checks]
                reply.set_result(result)

    async def _ask_for_sign_in(self) -> RemoteSignIn:
        sign_in, self._first_sign_in = self._first_sign_in, None
        if sign_in:
            return sign_in
        with self._change:
            self._publish(replace(self._status, needs_sign_in=True))
        return await self._sign_ins.get()

    def _record_event(self, event: Event) -> None:
        with self._change:
            if self._status.is_ready and isinstance(event, Notice | FindingConfirmed):
                self._publish(replace(self._status, events=(*self._status.events, event)))

    def _publish(self, status: WorkerStatus) -> None:
        self._status = status
        self._change.notify_all()


async def _sweep_route(task: RouteTask, engine: Engine) -> TaskResult:
    site = engine.site
    site.sweep.confirmed = set(task.proven)
    site.rate_limiter.keep_to(task.rate)
    engine.restart_clock(task.minutes)
    tried = {
        control: on for control, on in site.sweep.shared_controls.items() if on != task.route.path
    }
    with TemporaryDirectory(prefix="agent-test-route-", ignore_cleanup_errors=True) as out:
        run_store = _TaskStore(task, Path(out))
        await sweep_routes(engine, run_store, route_collector, tried)
        return run_store.task_result()


class _TaskStore:
    """A `RunStore` with one pending route. What is stored in it becomes a `TaskResult`."""

    def __init__(self, task: RouteTask, out: Path) -> None:
        self.out = out
        self._task = task
        self._pictures = out / "pictures"
        self._result = TaskResult()
        self._pictures.mkdir()
        for name in task.pictures:  # an empty file keeps the name from being given again
            (self._pictures / name).touch()

    def known(self) -> Discovery:
        return self._task.known

    def pending(self) -> Sequence[Route]:
        result = self._result.result
        is_over = self._result.failure or (result and result.bookmark is None)
        return () if is_over else (self._task.route,)

    def progress(self) -> tuple[int, int]:
        return 0, 1

    def results(self) -> Sequence[RouteResult]:
        """Empty, so that controls which change the whole sign-in wait for the end of the run."""
        return ()

    def begun(self, route: str) -> RouteResult | None:
        return self._result.result or self._task.begun

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        if fresh:
            shutil.rmtree(self._pictures, ignore_errors=True)
        self._pictures.mkdir(exist_ok=True)
        return self._pictures

    def join(self, met: Discovery) -> None:
        self._result.met.append(met)

    def finish(self, result: RouteResult) -> None:
        self._result.result = result

    def fail(self, route: str, error: str) -> None:
        self._result.failure = error

    def task_result(self) -> TaskResult:
        pictures = {path.name: path.read_bytes() for path in self._pictures.glob("*")}
        self._result.pictures = {name: data for name, data in pictures.items() if data}
        return self._result
