"""Keeps every fit worker of a cluster at work, as workers come and go."""

import asyncio
import time
from collections import Counter

from agent_test.engine.browser_restart import stop
from agent_test.engine.engine import Engine, first_error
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
_ROLL_CALL_SECONDS = 0.5
_IDLE_SECONDS = 0.1
_MOST_SETBACKS = 3  # in a row, for one worker
_NOT_ENCRYPTED = (
    "The sign-in goes to the workers unencrypted. On a network that others can read, use a "
    "tls:// cluster."
)


async def sweep_on_cluster(client: DaskClient, engine: Engine, run_store: RunStore) -> bool:
    """As `sweep_routes`, but the cluster's workers sweep the routes.

    The controls that can end the sign-in are left for last, and are tried on this machine.
    """
    with first_error(engine.masker):
        await Coordinator(client, engine, run_store).sweep()
    return await sweep_routes(engine, run_store, route_collector)


class Coordinator:
    def __init__(self, link: DaskClient, engine: Engine, run_store: RunStore) -> None:
        self._link = link
        self._engine = engine
        self._filing = RouteQueue(run_store, engine.site, engine.settings)
        self._checks = pack_checks(self._filing.checks)
        self._shifts: dict[str, asyncio.Task[None]] = {}
        self._hands: dict[str, RemoteWorker] = {}  # those that may have a browser open
        self._routes: dict[str, str] = {}  # in flight, by worker
        self._unfit: dict[str, str] = {}
        self._setbacks: Counter[str] = Counter()
        self._has_begun = False

    async def sweep(self) -> None:
        """Leaves routes pending only if --max-minutes cuts it short."""
        address, engine = self._link.address, self._engine
        is_private = address.startswith(("tls://", "wss://")) or is_loopback(_as_url(address))
        if not is_private and (engine.signed_in or engine.settings.network.secrets()):
            self._say(_NOT_ENCRYPTED)
        staffed_at, has_said = time.monotonic(), False
        try:
            while not self._filing.is_over:
                present = await self._call_the_roll()
                if self._shifts:
                    staffed_at, has_said = time.monotonic(), False
                    await asyncio.wait(self._shifts.values(), timeout=_ROLL_CALL_SECONDS)
                    continue
                if (
                    present and not self._has_begun
                ) or time.monotonic() > staffed_at + _WAIT_SECONDS:
                    raise self._unstaffed(present)
                if not has_said:
                    self._say(f"Waiting up to {_WAIT_SECONDS:g} s for a worker at {address}.")
                    has_said = True
                await asyncio.sleep(_ROLL_CALL_SECONDS)
        finally:
            await asyncio.gather(*map(stop, self._shifts.values()))
            await asyncio.gather(*(hand.dismiss() for hand in self._hands.values()))
        self._filing.conclude()

    async def _call_the_roll(self) -> list[str]:
        present = await self._link.workers()
        for address, shift in list(self._shifts.items()):
            if address not in present and not shift.done():
                await stop(shift)
                self._take_back(address, f"the worker {address} was lost")
            if shift.done():
                del self._shifts[address]
                if not shift.cancelled():
                    shift.result()  # what ends the whole run, such as a full disk
        self._hands = {address: hand for address, hand in self._hands.items() if address in present}
        for address in present.keys() - self._shifts.keys() - self._unfit.keys():
            hand = RemoteWorker(self._link, address, present[address])
            self._shifts[address] = asyncio.create_task(self._employ(hand))
        return list(present)

    async def _employ(self, hand: RemoteWorker) -> None:
        address = hand.address
        try:
            if why := await self._why_unfit(address):
                self._leave_out(address, why)
                return
            if earlier := self._hands.pop(address, None):
                await earlier.dismiss()
            self._hands[address] = hand
            await self._keep_busy(hand)
        except WorkerLost as loss:
            self._take_back(address, f"the worker {address} was lost")
            self._set_back(address, f"it does not answer ({loss})")
        except WorkerBlocked as obstacle:
            await self._engine.check()  # if the app is down for us too, the run is blocked
            why = self._engine.masker.text(str(obstacle)).rstrip(".")
            self._take_back(address, f"the worker {address} could not go on ({why})")
            if hand.is_ready.is_set():
                self._set_back(address, why)
            else:
                self._leave_out(address, why)

    async def _why_unfit(self, address: str) -> str | None:
        try:
            theirs = await self._link.call(address, describe)
        except PackageMissing as error:
            return f"this release of agent-test is not installed there ({error})"
        return why_unfit(theirs, describe(), self._engine.url)

    async def _keep_busy(self, hand: RemoteWorker) -> None:
        engine = self._engine
        entry = await engine.access.issue_pass()
        settings = worker_settings(engine.settings, engine.url, entry)
        briefing = WorkerSetup(settings, entry, engine.site.base, self._checks)
        duties = (
            hand.attend(briefing, engine.access.renew_pass, self._filing.hear),
            self._feed(hand),
        )
        tasks = list(map(asyncio.create_task, duties))
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            await asyncio.gather(*map(stop, tasks))

    async def _feed(self, hand: RemoteWorker) -> None:
        await hand.is_ready.wait()
        self._has_begun = True
        self._say(f"The worker {hand.address} has joined.")
        while True:
            if (order := self._filing.next_order(len(self._shifts))) is None:
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            self._routes[hand.address] = order.route.path
            outcome = await hand.sweep(order)
            self._filing.file(self._routes.pop(hand.address), outcome)
            self._setbacks[hand.address] = 0

    def _say(self, text: str) -> None:
        self._engine.site.emit(Notice(self._engine.masker.text(text)))

    def _take_back(self, address: str, why: str) -> None:
        if route := self._routes.pop(address, None):
            self._filing.lose(route, why)

    def _set_back(self, address: str, why: str) -> None:
        self._setbacks[address] += 1
        if self._setbacks[address] > _MOST_SETBACKS:
            self._leave_out(address, why)

    def _leave_out(self, address: str, why: str) -> None:
        self._unfit[address] = why.rstrip(".")
        self._say(f"The worker {address} is left out: {self._unfit[address]}.")

    def _unstaffed(self, present: list[str]) -> Blocked:
        address = self._link.address
        if reasons := sorted({self._unfit[each] for each in present}):
            return Blocked(f"No worker at {address} can test the app: {'; '.join(reasons)}.")
        return Blocked(
            f"The cluster at {address} has had no worker for {_WAIT_SECONDS:g} s. Start some with "
            f"`dask worker {address}`."
        )


def _as_url(address: str) -> str:
    return f"http://{address.rpartition('://')[2]}"
