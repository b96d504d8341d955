"""The connection to a Dask scheduler, and the calls to its workers. Only this module knows Dask."""

import asyncio
import contextlib
import importlib
import logging
import re
import warnings
from collections.abc import AsyncIterator, Callable
from typing import Any

from agent_test.model.errors import BadInput, Blocked

_CONNECT_SECONDS = 15.0
_ANSWER_SECONDS = 60.0
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?(\[[0-9a-fA-F:.]+\]|[\w.-]+):(?P<port>[0-9]{1,5})")


class WorkerLost(Exception):
    """The worker has died, or does not answer."""


class PackageMissing(WorkerLost):
    """The worker lacks our package, or a part of it."""


def check_cluster(address: str) -> None:
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"]) < 2**16:
        raise BadInput("--cluster needs a Dask scheduler's address, such as tcp://10.0.0.5:8786.")
    try:
        importlib.import_module("distributed")
    except ImportError:
        raise BadInput(
            '--cluster needs Dask. In agent-test\'s folder, run: pip install ".[cluster]", and '
            "then use the `agent-test` command of that environment."
        ) from None


class DaskClient:
    """A connection to a scheduler, whose errors are our own."""

    def __init__(self, address: str, client: Any) -> None:
        self.address = address
        self._client = client

    async def workers(self) -> dict[str, int]:
        """The threads of each, by its address."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return dict(await self._client.nthreads())
        except Exception:
            raise Blocked(f"The scheduler at {self.address} has stopped answering.") from None

    async def call(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        """The scheduler passes it on and keeps nothing, so secrets are sent like this."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return (await self._client.run(function, *arguments, workers=[worker]))[worker]
        except Exception as error:
            # Dask wraps the error of a function that could not be loaded.
            if missing := re.search(r"No module named '[\w.]+'", str(error)):
                raise PackageMissing(missing[0]) from None
            raise WorkerLost(type(error).__name__) from None

    async def compute(
        self, worker: str, key: str, function: Callable[..., bytes], *arguments: object
    ) -> bytes:
        """A task for this worker alone: the caller retries, as only it knows which others fit."""

        # Being local, it travels as code, and the scheduler imports nothing of ours.
        def task(module: str, name: str, *arguments: object) -> Any:
            return getattr(importlib.import_module(module), name)(*arguments)

        words = (function.__module__, function.__name__, *arguments)
        try:
            future = self._client.submit(task, *words, key=key, workers=[worker])
            try:
                return bytes(await future)
            finally:
                future.release()
        except (Exception, asyncio.CancelledError) as error:
            if (running := asyncio.current_task()) and running.cancelling():
                raise
            raise WorkerLost(type(error).__name__) from None


@contextlib.asynccontextmanager
async def connect(address: str) -> AsyncIterator[DaskClient]:
    distributed = importlib.import_module("distributed")
    # We report a lost or mismatched worker ourselves.
    log = logging.getLogger("distributed")
    log.handlers, log.propagate = [logging.NullHandler()], False
    warnings.filterwarnings("ignore", module="distributed")
    client = None
    try:
        try:
            client = distributed.Client(
                address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
            )
            await asyncio.wait_for(client, 2 * _CONNECT_SECONDS)
        except Exception as error:
            raise Blocked(
                f"No Dask scheduler answers at {address} ({str(error) or 'it timed out'}). Give "
                "the address that `dask scheduler` prints, not that of its dashboard."
            ) from None
        yield DaskClient(address, client)
    finally:
        if client:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(client.close(), _CONNECT_SECONDS)
