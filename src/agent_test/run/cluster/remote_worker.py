"""The run's side of one worker. `worker` is the other side."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Awaitable, Callable

from agent_test.engine.sign_in.state import RemoteSignIn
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

_MAX_TABS = 4
_END_SECONDS = 25.0


class WorkerBlocked(Exception):
    """The worker is alive, but its browser cannot go on."""


class RemoteWorker:
    """Opens a browser on a worker, keeps it signed in, gives it routes, and closes it."""

    def __init__(self, client: DaskClient, address: str, threads: int) -> None:
        self.address = address
        self.is_ready = asyncio.Event()
        self._client = client
        self._tabs = min(2 * threads, _MAX_TABS)
        self._key = f"agent_test-{secrets.token_hex(8)}"
        self._tasks = itertools.count(1)

    async def keep_open(
        self, setup: WorkerSetup, renew: Callable[[], Awaitable[RemoteSignIn]], emit: Listener
    ) -> None:
        """Has the worker open its browser, and keeps that alive. Ends only by raising."""
        await self._client.call(self.address, worker.begin, self._key, pack(setup), self._tabs)
        sign_in = None
        while True:
            status: WorkerStatus = unpack(
                await self._client.call(self.address, worker.poll, self._key, sign_in)
            )
            for event in status.events:
                emit(event)
            if status.error:
                raise WorkerBlocked(status.error)
            if status.is_ready:
                self.is_ready.set()
            sign_in = pack(await renew()) if status.needs_sign_in else None

    async def sweep(self, task: RouteTask) -> TaskResult:
        key = f"{self._key}-{next(self._tasks)}"  # no route: the dashboard shows it to anyone
        answer = await self._client.compute(self.address, key, worker.sweep, self._key, pack(task))
        result: TaskResult = unpack(answer)
        if result.error:
            raise WorkerBlocked(result.error)
        return result

    async def close(self) -> None:
        """If this does not get through, the worker closes its browser once the polls stop."""
        with contextlib.suppress(WorkerLost, TimeoutError):
            async with asyncio.timeout(_END_SECONDS):
                await self._client.call(self.address, worker.end, self._key)
