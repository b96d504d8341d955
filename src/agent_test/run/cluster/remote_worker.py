"""One worker, as the run sees it: briefed, kept signed in, given routes, and dismissed."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Awaitable, Callable

from agent_test.engine.access import RemoteSignIn
from agent_test.model.events import Listener
from agent_test.run.cluster import worker
from agent_test.run.cluster.dask_client import DaskClient, WorkerLost
from agent_test.run.cluster.messages import (
    RouteTask,
    TaskResult,
    WorkerSetup,
    WorkerStatus,
    pack,
    unpack,
)

_MOST_TABS = 4
_END_SECONDS = 25.0


class WorkerBlocked(Exception):
    """The worker is alive, but its browser cannot go on."""


class RemoteWorker:
    def __init__(self, link: DaskClient, address: str, threads: int) -> None:
        self.address = address
        self.is_ready = asyncio.Event()
        self._link = link
        self._tabs = min(2 * threads, _MOST_TABS)
        self._key = f"agent_test-{secrets.token_hex(8)}"
        self._tasks = itertools.count(1)

    async def attend(
        self, briefing: WorkerSetup, renew: Callable[[], Awaitable[RemoteSignIn]], hear: Listener
    ) -> None:
        """Has the worker open its browser, and keeps that alive. Ends only by raising."""
        await self._link.call(self.address, worker.begin, self._key, pack(briefing), self._tabs)
        entry = None
        while True:
            news: WorkerStatus = unpack(
                await self._link.call(self.address, worker.poll, self._key, entry)
            )
            for event in news.events:
                hear(event)
            if news.obstacle:
                raise WorkerBlocked(news.obstacle)
            if news.is_ready:
                self.is_ready.set()
            entry = pack(await renew()) if news.wants_pass else None

    async def sweep(self, order: RouteTask) -> TaskResult:
        key = f"{self._key}-{next(self._tasks)}"  # no route: the dashboard shows it to anyone
        answer = await self._link.compute(self.address, key, worker.sweep, self._key, pack(order))
        outcome: TaskResult = unpack(answer)
        if outcome.obstacle:
            raise WorkerBlocked(outcome.obstacle)
        return outcome

    async def dismiss(self) -> None:
        """If this does not get through, the worker ends its browser for want of polls."""
        with contextlib.suppress(WorkerLost, TimeoutError):
            async with asyncio.timeout(_END_SECONDS):
                await self._link.call(self.address, worker.end, self._key)
