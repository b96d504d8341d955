"""While the sweep runs: says what is left, and keeps the reports up to date."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, SweepProgress
from agent_test.model.progress import WorkLeft
from agent_test.model.results import Pass, RouteResult, walk_nodes
from agent_test.report.final_report import write_reports
from agent_test.run.reporting import summarize
from agent_test.run.state.file import write_state
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.route_order import due_pass

_LOOK_SECONDS = 5.0
_FIRST_REPORT_SECONDS = 20.0
_REPORT_SECONDS = 60.0
_REST_BETWEEN_REPORTS = 30  # times as long as the last took to write
# The work is counted in moves. These are rough, and the measured pace makes up for much.
_MOVES_IN_A_VISIT = 5  # the load, the audit and the files
_MOVES_ON_A_ROUTE = 25  # until some routes are finished
_ENOUGH_TO_TELL = 30
_MOVES_FOR_A_CONTROL = {Pass.LOAD: 1.0, Pass.MAIN: 1.0, Pass.REST: 1.5}


class Forecast:
    """Tells what is left from the stored results, and how long it takes from the pace so far."""

    def __init__(self, run_store: FileRunStore) -> None:
        self._run_store = run_store
        self._began = time.monotonic()
        self._done_before = self._done()

    def left(self) -> WorkLeft:
        run_store, state = self._run_store, self._run_store.state
        passes = {r.path: due_pass(r, run_store.begun(r.path)) for r in run_store.pending()}
        waiting = {p: _waiting_on(begun) for p in passes if (begun := run_store.begun(p))}
        moves = sum(
            count * _MOVES_FOR_A_CONTROL[passes[path]]
            + _MOVES_IN_A_VISIT * (1 + Pass.REST - passes[path])
            for path, count in waiting.items()
        )
        unloaded = len(passes) - len(waiting)
        loaded = len(state.routes) - unloaded
        done = self._done()
        moves += unloaded * (done + moves + _MOVES_ON_A_ROUTE) / (loaded + 1)
        done -= self._done_before
        pace = (time.monotonic() - self._began) / done if done >= _ENOUGH_TO_TELL else 0
        return WorkLeft(
            int(min(passes.values(), default=Pass.REST)),
            len(passes),
            unloaded,
            sum(waiting.values()),
            math.ceil(moves * pace / 60) or None,
        )

    def _done(self) -> int:
        routes = [route for route in self._run_store.state.routes.values() if route.counts]
        used = sum(each.exercised + each.stopped for each in (route.coverage for route in routes))
        return used + _MOVES_IN_A_VISIT * sum(1 + (route.group != "pending") for route in routes)


def _waiting_on(result: RouteResult) -> int:
    """Without the controls that could not be reached, which get no further turn."""
    return sum(node.count for node in walk_nodes(result.actions) if node.waits and not node.follows)


@contextlib.asynccontextmanager
async def reporting_meanwhile(run_store: FileRunStore, emit: Listener) -> AsyncIterator[None]:
    """The reports are written after each pass, and by the clock inside a long one.

    That is done in a thread, as the pages' requests wait for the event loop. The block ends only
    when the thread is through, so that the last reports have no rival.
    """
    with ThreadPoolExecutor(1) as writer:
        watch = asyncio.create_task(_watch(run_store, emit, writer))
        try:
            yield
        finally:
            watch.cancel()
            run_store.state.left = None
    write_state(run_store.folder.state, run_store.state)  # or a host is still told of the sweep
    if watch.done() and not watch.cancelled():
        watch.result()


async def _watch(run_store: FileRunStore, emit: Listener, writer: ThreadPoolExecutor) -> None:
    forecast, folder, state = Forecast(run_store), run_store.folder, run_store.state
    reached, due_at = forecast.left().current_pass, time.monotonic() + _FIRST_REPORT_SECONDS
    # A full disk ends the run as soon as the sweep stores something.
    with contextlib.suppress(Blocked):
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            left, began = forecast.left(), time.monotonic()
            if not left.routes:
                continue
            if left != state.left:
                state.left = left
                write_state(folder.state, state)
            if (left.current_pass > reached or began >= due_at) and run_store.results():
                summary = summarize(
                    run_store, "interrupted", f"A run is under way. {left.sentence()}"
                )
                await asyncio.wrap_future(writer.submit(write_reports, folder, summary))
                took = time.monotonic() - began
                due_at = began + max(_REPORT_SECONDS, took * _REST_BETWEEN_REPORTS)
                reached = max(reached, left.current_pass)
                emit(SweepProgress(left, folder.html_report))
            else:
                emit(SweepProgress(left))
