"""One role, or a visitor, with all that its own pages offer and show it."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from agent_test.access.values import Values, values_in, values_on
from agent_test.browser.resend import Answer, Resender
from agent_test.browser.tab import Tab
from agent_test.compare.viewer import Side, TabViewer
from agent_test.engine.engine import Engine
from agent_test.model.offers import OfferedRequest, Offers
from agent_test.model.patterns import fold_ids, has_parameter, route_path, same_path
from agent_test.model.results import RouteResult
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of
from agent_test.policy.login_form import is_sign_in_page
from agent_test.sweep.step_log import StepLog, link_mark, request_identity
from agent_test.sweep.workers import usual_tabs

T = TypeVar("T")
_REFUSALS = ("401", "403")
_VISITOR_PAGES = 150  # that it follows its own links to
_PAGES_OF_A_ROUTE = 2


class OutOfTime(Exception):
    """--max-minutes has ended the check."""


@dataclass(frozen=True)
class Page:
    """What some steps have shown a party."""

    values: Values
    offers: Offers
    links: set[str]  # those that are safe to load
    is_refused: bool
    is_reached: bool  # each step could be taken


class Party:
    """`results` are of its sweep. A visitor has none, and follows links in their place."""

    def __init__(self, name: str, engine: Engine, results: Sequence[RouteResult]) -> None:
        self.name, self.engine, self.results = name, engine, results
        self.seen: set[str] = set()  # the texts of the pages that it is offered
        self.patterns: set[str] = set()  # of those pages
        self._side = Side(engine)
        self._offered = {link_mark(engine.settings.url), link_mark(engine.home.after.url)}
        self._reads: dict[tuple[str, str, str], OfferedRequest] = {}
        self._unused = list(results)
        self._pages: dict[str, Page | None] = {}
        self._taken_in: set[object] = set()
        self._own_links: dict[str, None] = {address_of(engine.home.after.url): None}
        self._followed: Counter[str] = Counter()
        self._idle: list[Tab] = []
        self._turns = asyncio.Semaphore(usual_tabs(engine))
        self._take_in_results()

    @property
    def is_visitor(self) -> bool:
        return not self.engine.signed_in

    def is_offered(self, url: str) -> bool:
        return link_mark(url) in self._offered

    def sends(self, request: OfferedRequest) -> bool:
        return request_identity(request) in self._reads

    def _take_in_results(self) -> None:
        """A route that only a list or the source has named offers nothing."""
        while due := [e for e in self._unused if any(map(self.is_offered, e.urls))]:
            self._unused = [each for each in self._unused if each not in due]
            for result in due:
                self._take_in(result.offers or Offers())

    def _take_in(self, offers: Offers) -> None:
        self._offered.update(offers.link_marks)
        self._reads |= {request_identity(each): each for each in offers.reads}

    def take_in(self, page: Page) -> None:
        """For a page that it is offered."""
        self.seen.update(page.values)
        self._take_in(page.offers)
        self._take_in_results()
        self._own_links |= dict.fromkeys(sorted(page.links))

    async def look_around(self, addresses: Iterable[str], until: Callable[[], bool]) -> None:
        """Loads those that it is offered, and those that they offer in turn."""
        addresses = list(addresses)
        while not until():
            start = list(self._own_links)[:1]
            due = [
                e for e in (*start, *addresses) if self.is_offered(e) and e not in self._taken_in
            ]
            due = list(dict.fromkeys(due or self._links_to_follow()))[: 4 * usual_tabs(self.engine)]
            if not due:
                return
            self._taken_in.update(due)
            for address, page in zip(due, await each_of(due, self.load), strict=True):
                if page:
                    self.take_in(page)
                if page and not page.is_refused:
                    self.patterns.add(self.pattern(address))

    def _links_to_follow(self) -> Iterable[str]:
        for address in () if self.results else list(self._own_links):
            pattern = fold_ids(route_path(self.pattern(address)))
            has_room = (
                self._followed[pattern] < _PAGES_OF_A_ROUTE
                and self._followed.total() < _VISITOR_PAGES
            )
            if has_room and address not in self._taken_in:
                self._followed[pattern] += 1
                yield address

    async def take_in_replies(self) -> None:
        """Asks again for what its own pages ask for, which may hold more than they show."""
        due = [each for key, each in self._reads.items() if key not in self._taken_in]
        self._taken_in.update(map(request_identity, due))
        for answer in filter(None, await self.send_all(due)):
            self.seen.update(self.values_in(answer))

    def pattern(self, address: str) -> str:
        return self.engine.site.patterns.pattern(self.engine.site.origin + address_of(address))

    def values_in(self, answer: Answer) -> Values:
        return {self._side.plain(text): is_data for text, is_data in values_in(answer.text).items()}

    async def load(self, address: str) -> Page | None:
        """None if it cannot be read."""
        if address not in self._pages:
            self._pages[address] = await self.play([navigate(address)])
        return self._pages[address]

    async def play(self, way: Sequence[Step], tab: Tab | None = None) -> Page | None:
        async with contextlib.nullcontext(tab) if tab else self._tab() as used:
            log = StepLog(self.engine.site)
            viewer = TabViewer(self._side, used, log=log)
            # A refusal may be taken for a lost sign-in, until that has proved to be good.
            played = await viewer.play(way)
            played = played if played.sights else await viewer.play(way)
            shown = used.snapshot
        if not played.sights:
            return None
        first, is_a_record = played.sights[0], has_parameter(self.pattern(way[0].target))
        values: Values = {}
        for sight in played.sights:
            values |= values_on(sight, is_a_record=is_a_record)
        is_turned_away = is_sign_in_page(shown) or not same_path(first.address, way[0].target)
        is_denied = first.status >= 400 or any(each.status in _REFUSALS for each in first.calls)
        is_reached = len(played.sights) == len(way) and not played.sights[-1].obstacle
        return Page(values, log.offers(), played.links, is_turned_away or is_denied, is_reached)

    async def play_if_offered(self, way: Sequence[Step]) -> Page | None:
        return await self.play(way) if self.is_offered(way[0].target) else None

    async def send_all(self, requests: Sequence[OfferedRequest]) -> list[Answer | None]:
        if not requests:
            return []
        async with self.engine.tab() as tab:
            resender = await self.resender(tab)
            return [await self.send(resender, each) for each in requests]

    async def resender(self, tab: Tab) -> Resender:
        resender = Resender(tab)
        await tab.perform(navigate(self.engine.url))
        return resender

    async def send(self, resender: Resender, request: OfferedRequest) -> Answer | None:
        self._check_the_time()
        url = request.url
        if not self.engine.owns(url):  # the app has been started at another port since
            url = self.engine.site.origin + address_of(url)
        await self.engine.site.rate_limiter.admit(loads=False)
        return await resender.send(request.model_copy(update={"url": url}))

    def _check_the_time(self) -> None:
        if self.engine.site.is_out_of_time:
            raise OutOfTime

    @contextlib.asynccontextmanager
    async def _tab(self) -> AsyncIterator[Tab]:
        async with self._turns:
            self._check_the_time()
            tab = self._idle.pop() if self._idle else await self.engine.new_tab()
            yield tab
            self._idle.append(tab)

    async def close_tabs(self) -> None:
        while self._idle:
            await self._idle.pop().close()


async def each_of(addresses: Iterable[str], work: Callable[[str], Awaitable[T]]) -> list[T]:
    """All at once. Raises the first error."""
    done = await asyncio.gather(*map(work, addresses), return_exceptions=True)
    for each in done:
        if isinstance(each, BaseException):
            raise each
    return done  # type: ignore[return-value]
