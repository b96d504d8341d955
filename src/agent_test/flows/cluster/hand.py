"""One worker, as the run sees it: briefed, kept signed in, given routes, and dismissed."""

import asyncio
import contextlib
import itertools
import secrets
from collections.abc import Awaitable, Callable

from agent_test.core.events import Listener
from agent_test.flows.access import Pass
from agent_test.flows.cluster import station
from agent_test.flows.cluster.link import Link, Lost
from agent_test.flows.cluster.messages import Briefing, News, Order, Outcome, pack, unpack

_MOST_TABS = 4
_END_SECONDS = 25.0


class Hindered(Exception):
    """The worker is alive, but its browser cannot go on."""


class Hand:
    def __init__(self, link: Link, address: str, threads: int) -> None:
        self.address = address
        self.is_ready = asyncio.Event()
        self._link = link
        self._tabs = min(2 * threads, _MOST_TABS)
        self._key = f"agent_test-{secrets.token_hex(8)}"
        self._tasks = itertools.count(1)

    async def attend(
        self, briefing: Briefing, renew: Callable[[], Awaitable[Pass]], hear: Listener
    ) -> None:
        """Has the worker open its browser, and keeps that alive. Ends only by raising."""
        await self._link.call(self.address, station.begin, self._key, pack(briefing), self._tabs)
        entry = None
        while True:
            news: News = unpack(await self._link.call(self.address, station.poll, self._key, entry))
            for event in news.events:
                hear(event)
            if news.obstacle:
                raise Hindered(news.obstacle)
            if news.is_ready:
                self.is_ready.set()
            entry = pack(await renew()) if news.wants_pass else None

    async def sweep(self, order: Order) -> Outcome:
        key = f"{self._key}-{next(self._tasks)}"  # no route: the dashboard shows it to anyone
        answer = await self._link.compute(self.address, key, station.sweep, self._key, pack(order))
        outcome: Outcome = unpack(answer)
        if outcome.obstacle:
            raise Hindered(outcome.obstacle)
        return outcome

    async def dismiss(self) -> None:
        """If this does not get through, the worker ends its browser for want of polls."""
        with contextlib.suppress(Lost, TimeoutError):
            async with asyncio.timeout(_END_SECONDS):
                await self._link.call(self.address, station.end, self._key)
