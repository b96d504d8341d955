"""The sweep on a cluster: keeps every usable worker busy, as workers come and go."""

import asyncio
import time
from collections import Counter

from agent_test.engine.browser_restart import stop
from agent_test.engine.engine import Engine, raising_first_error
from agent_test.model.errors import Blocked
from agent_test.model.events import Notice
from agent_test.routes.search import route_collector
from agent_test.run.cluster.dask_client import DaskClient, PackageMissing, WorkerLost
from agent_test.run.cluster.messages import WorkerSetup, describe
from agent_test.run.cluster.remote_worker import RemoteWorker, WorkerBlocked
from agent_test.run.cluster.route_queue import RouteQueue
from agent_test.run.cluster.worker_setup import is_loopback, pack_checks, why_unfit, worker_settings
from agent_test.sweep.all_routes import sweep_routes
from agent_test.sweep.run_store import RunStore

_WAIT_SECONDS = 60.0  # for a worker, when there is none
_POLL_SECONDS = 0.5
_IDLE_SECONDS = 0.1
_MAX_FAILURES = 3  # in a row, for one worker
_NOT_ENCRYPTED = (
    "The sign-in goes to the workers unencrypted. On a network that others can read, use a "
    "tls:// cluster."
)


async def sweep_on_cluster(client: DaskClient, engine: Engine, run_store: RunStore) -> bool:
    """As `sweep_routes`, but the cluster's workers sweep the routes.

    The controls that can end the sign-in are left for last, and are tried on this machine.
    """
    with raising_first_error(engine.masker):
        await _Coordinator(client, engine, run_store).sweep()
    return await sweep_routes(engine, run_store, route_collector)


class _Coordinator:
    def __init__(self, client: DaskClient, engine: Engine, run_store: RunStore) -> None:
        self._client = client
        self._engine = engine
        self._queue = RouteQueue(run_store, engine.site, engine.settings)
        self._checks = pack_checks(self._queue.checks)
        self._jobs: dict[str, asyncio.Task[None]] = {}  # what drives each worker, by its address
        self._workers: dict[str, RemoteWorker] = {}  # those that may have a browser open
        self._routes: dict[str, str] = {}  # in flight, by worker
        self._left_out: dict[str, str] = {}  # with the reason
        self._failures: Counter[str] = Counter()
        self._has_begun = False

    async def sweep(self) -> None:
        """Leaves routes pending only if --max-minutes cuts it short."""
        address, engine = self._client.address, self._engine
        is_private = address.startswith(("tls://", "wss://")) or is_loopback(_as_url(address))
        if not is_private and (engine.signed_in or engine.settings.network.secrets()):
            self._say(_NOT_ENCRYPTED)
        had_worker_at, has_announced = time.monotonic(), False
        try:
            while not self._queue.is_over:
                present = await self._update_workers()
                if self._jobs:
                    had_worker_at, has_announced = time.monotonic(), False
                    await asyncio.wait(self._jobs.values(), timeout=_POLL_SECONDS)
                    continue
                if (
                    present and not self._has_begun
                ) or time.monotonic() > had_worker_at + _WAIT_SECONDS:
                    raise self._no_worker_error(present)
                if not has_announced:
                    self._say(f"Waiting up to {_WAIT_SECONDS:g} s for a worker at {address}.")
                    has_announced = True
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            await asyncio.gather(*map(stop, self._jobs.values()))
            await asyncio.gather(*(remote.close() for remote in self._workers.values()))
        self._queue.check_at_end()

    async def _update_workers(self) -> list[str]:
        present = await self._client.workers()
        for address, job in list(self._jobs.items()):
            if address not in present and not job.done():
                await stop(job)
                self._requeue(address, f"the worker {address} was lost")
            if job.done():
                del self._jobs[address]
                if not job.cancelled():
                    job.result()  # what ends the whole run, such as a full disk
        self._workers = {
            address: remote for address, remote in self._workers.items() if address in present
        }
        for address in present.keys() - self._jobs.keys() - self._left_out.keys():
            remote = RemoteWorker(self._client, address, present[address])
            self._jobs[address] = asyncio.create_task(self._run_worker(remote))
        return list(present)

    async def _run_worker(self, remote: RemoteWorker) -> None:
        address = remote.address
        try:
            if why := await self._why_unusable(address):
                self._leave_out(address, why)
                return
            if earlier := self._workers.pop(address, None):
                await earlier.close()
            self._workers[address] = remote
            await self._keep_busy(remote)
        except WorkerLost as loss:
            self._requeue(address, f"the worker {address} was lost")
            self._count_failure(address, f"it does not answer ({loss})")
        except WorkerBlocked as error:
            await self._engine.check()  # if the app is down for us too, the run is blocked
            why = self._engine.masker.text(str(error)).rstrip(".")
            self._requeue(address, f"the worker {address} could not go on ({why})")
            if remote.is_ready.is_set():
                self._count_failure(address, why)
            else:
                self._leave_out(address, why)

    async def _why_unusable(self, address: str) -> str | None:
        try:
            theirs = await self._client.call(address, describe)
        except PackageMissing as error:
            return f"this release of agent-test is not installed there ({error})"
        return why_unfit(theirs, describe(), self._engine.url)

    async def _keep_busy(self, remote: RemoteWorker) -> None:
        engine = self._engine
        sign_in = await engine.user.export()
        settings = worker_settings(engine.settings, engine.url, sign_in)
        setup = WorkerSetup(settings, sign_in, engine.site.base, self._checks)
        work = (
            remote.keep_open(setup, engine.user.check_and_export, self._queue.forward),
            self._send_routes(remote),
        )
        tasks = list(map(asyncio.create_task, work))
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            await asyncio.gather(*map(stop, tasks))

    async def _send_routes(self, remote: RemoteWorker) -> None:
        await remote.is_ready.wait()
        self._has_begun = True
        self._say(f"The worker {remote.address} has joined.")
        while True:
            if (task := self._queue.next_task(len(self._jobs))) is None:
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            self._routes[remote.address] = task.route.path
            outcome = await remote.sweep(task)
            self._queue.store(self._routes.pop(remote.address), outcome)
            self._failures[remote.address] = 0

    def _say(self, text: str) -> None:
        self._engine.site.emit(Notice(self._engine.masker.text(text)))

    def _requeue(self, address: str, why: str) -> None:
        if route := self._routes.pop(address, None):
            self._queue.requeue(route, why)

    def _count_failure(self, address: str, why: str) -> None:
        self._failures[address] += 1
        if self._failures[address] > _MAX_FAILURES:
            self._leave_out(address, why)

    def _leave_out(self, address: str, why: str) -> None:
        self._left_out[address] = why.rstrip(".")
        self._say(f"The worker {address} is left out: {self._left_out[address]}.")

    def _no_worker_error(self, present: list[str]) -> Blocked:
        address = self._client.address
        if reasons := sorted({self._left_out[each] for each in present}):
            return Blocked(f"No worker at {address} can test the app: {'; '.join(reasons)}.")
        return Blocked(
            f"The cluster at {address} has had no worker for {_WAIT_SECONDS:g} s. Start some with "
            f"`dask worker {address}`."
        )


def _as_url(address: str) -> str:
    return f"http://{address.rpartition('://')[2]}"
