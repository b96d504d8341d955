"""In a read-only run on the real database: which tables change, and by which request."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Hashable
from dataclasses import dataclass

from agent_test.engine.engine import Engine
from agent_test.model.observation import Exchange, Observation
from agent_test.model.steps import navigate
from agent_test.model.tables import DataRecord, Tables, changed_between
from agent_test.model.traffic import SuspectGet
from agent_test.model.urls import address_of
from agent_test.policy.memory import kind_of_request
from agent_test.sandbox.databases.base import Database, session_tables

_POLL_SECONDS = 0.02
_SLACK_SECONDS = 0.05  # the browser tells of a request a little late
_MAX_NAMED = 5  # requests, for one table
_TO_THE_APP = ("document", "frame", "data", "image")


@dataclass
class _Change:
    """Tables that changed together, and the spans of time in which something was written."""

    tables: set[str]
    spans: list[tuple[float, float]]

    def overlaps(self, sent: Exchange) -> bool:
        began, ended = sent.began - _SLACK_SECONDS, sent.began + sent.seconds
        return any(began <= end and start <= ended for start, end in self.spans)


class TableWatch:
    """Asks the database often whether anything was written, and takes checksums only then."""

    def __init__(self, database: Database, record: DataRecord) -> None:
        self.record = record
        self.has_ended = False  # with a last look at all tables
        self._database = database
        self._tables: Tables = {}
        self._sessions: set[str] = set()
        self._activity: Hashable = None
        self._asked_at = time.monotonic()
        self._spans: list[tuple[float, float]] = []
        self._harmless: set[str] = set()  # kinds of request
        self._by_itself: set[str] = set()  # tables that no request can be kept from changing
        self._unexplained: list[_Change] = []
        self._turn = asyncio.Lock()

    async def begin(self) -> None:
        """Call it before the app is opened."""
        database = self._database
        self._activity = await database.ask("read", database.activity)
        self._sessions = session_tables(await database.ask("read", database.columns))
        self._tables = await database.ask("read", database.tables)
        self.record.tables = len(self._tables)

    @contextlib.asynccontextmanager
    async def watching(self, engine: Engine) -> AsyncIterator[None]:
        """Call it once the engine has signed in."""
        on_entering = await self._change(is_sure=True)
        async with engine.tab() as tab:
            await tab.perform(navigate(engine.url))
        # What each load of the start page changes is a log, and to stop that would end the run.
        self._by_itself = (await self._change(is_sure=True)).tables
        of_first_load = set() if engine.signed_in else on_entering.tables
        for table in self._by_itself | of_first_load:
            self._note(table, engine.masker.text(f"GET {address_of(engine.url)}"))
        self._set_apart(on_entering.tables - self._by_itself - of_first_load)
        engine.watch_steps(lambda seen, signs_in: self._after_step(seen, signs_in, engine))
        polling = asyncio.create_task(self._keep_polling())
        try:
            yield
        finally:
            polling.cancel()
            await asyncio.gather(polling, return_exceptions=True)
            for table in (await self._change(is_sure=True)).tables:
                self._note(table, None)
            self.has_ended = True

    async def _keep_polling(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            async with self._turn:
                await self._poll()

    async def _poll(self) -> None:
        since, self._asked_at = self._asked_at, time.monotonic()
        activity = await self._database.ask("read", self._database.activity)
        if activity != self._activity:
            self._activity = activity
            self._spans.append((since, time.monotonic()))

    async def _change(self, *, is_sure: bool = False) -> _Change:
        """Since the last call. With `is_sure`, checksums are taken whatever the server says."""
        async with self._turn:
            await self._poll()
            spans, self._spans, before = self._spans, [], self._tables
            if spans or is_sure:
                self._tables = await self._database.ask("read", self._database.tables)
            changed = changed_between(before, self._tables)
        self._set_apart(changed & self._sessions)
        return _Change(changed - self._sessions, spans)

    async def _after_step(self, seen: Observation, signs_in: bool, engine: Engine) -> None:
        change = await self._change()
        if signs_in:
            self._set_apart(change.tables - self._by_itself)
            return
        sent = [e for e in seen.exchanges if e.own and e.status and e.resource in _TO_THE_APP]
        for table in change.tables:
            self._note(table, None)
        # The step that caused it may be that of another tab, and not be over yet.
        self._unexplained += [change] * bool(change.tables)
        for each in list(self._unexplained):
            if under_way := list(filter(each.overlaps, sent)):
                self._unexplained.remove(each)
                self._blame(under_way, sorted(each.tables - self._by_itself), engine)
            elif time.monotonic() - each.spans[-1][1] > engine.site.limits.hang_seconds:
                self._unexplained.remove(each)
                self._by_itself |= each.tables
        if not change.tables:
            self._harmless.update(map(_kind, sent))

    def _blame(self, under_way: list[Exchange], tables: list[str], engine: Engine) -> None:
        suspects = _likeliest(under_way, lambda each: _kind(each) not in self._harmless)
        suspects = _likeliest(suspects, lambda each: each.resource != "image")
        for each in {_kind(each): each for each in suspects if tables}.values():
            request = f"{each.method} {address_of(each.url)} {each.operation or ''}".strip()
            for table in tables:
                self._note(table, engine.masker.text(request))
            reason = f"the table {' and '.join(tables)} changed while it was under way"
            engine.stop_like(
                SuspectGet(method=each.method, url=each.url, kind=_kind(each), reason=reason)
            )

    def _note(self, table: str, request: str | None) -> None:
        named = self.record.changed.setdefault(table, [])
        if request and request not in named and len(named) < _MAX_NAMED:
            named.append(request)

    def _set_apart(self, tables: set[str]) -> None:
        self.record.of_sign_in = sorted({*self.record.of_sign_in, *tables})


def _kind(sent: Exchange) -> str:
    return kind_of_request(sent.method, sent.url, sent.operation)


def _likeliest(requests: list[Exchange], is_likely: Callable[[Exchange], bool]) -> list[Exchange]:
    return list(filter(is_likely, requests)) or requests
