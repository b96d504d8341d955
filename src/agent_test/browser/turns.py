"""Lets one tab have the app and the machine to itself for a moment."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator

_LAST_STEPS_SECONDS = 5  # how long the steps under way are given to end
# Between two steps of the timed tab. After that it is waiting, perhaps for a paused tab's lock.
_MAX_GAP_SECONDS = 2.0


class Turns:
    """Pauses the other tabs of a browser between their steps, while one of them is timed."""

    def __init__(self) -> None:
        self.in_vain = 0  # pauses for a suspect that then did not show
        self._lock = asyncio.Lock()
        self._alone: object = None
        self._until = 0.0
        self._stepping = 0
        self._free = asyncio.Event()
        self._quiet = asyncio.Event()

    @contextlib.asynccontextmanager
    async def step(self, tab: object) -> AsyncIterator[None]:
        while self._alone not in (None, tab) and (left := self._until - time.monotonic()) > 0:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._free.wait(), min(left, _MAX_GAP_SECONDS))
        if self._alone is tab:
            self._until = math.inf
        self._stepping += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._stepping -= 1
            if self._alone is tab:
                self._until = time.monotonic() + _MAX_GAP_SECONDS
            if not self._stepping:
                self._quiet.set()

    @contextlib.asynccontextmanager
    async def alone(self, tab: object) -> AsyncIterator[None]:
        async with self._lock:
            self._alone, self._until = tab, math.inf
            self._free.clear()
            try:
                if self._stepping:
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._quiet.wait(), _LAST_STEPS_SECONDS)
                self._until = time.monotonic() + _MAX_GAP_SECONDS
                yield
            finally:
                self._alone = None
                self._free.set()
