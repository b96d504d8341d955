"""Learns from replies which GETs may have changed data, so that no similar one is sent."""

import re
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agent_test.browser.network.cookie_jar import Cookie
from agent_test.browser.tab import Tab
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, query_of, route_path, same_page, same_path
from agent_test.model.secrets.masking import MASK
from agent_test.model.traffic import SuspectGet
from agent_test.model.urls import origin_of
from agent_test.policy.bodies import ACTION_KEYS
from agent_test.policy.gets import asks_for_records
from agent_test.policy.lexicon import meaning_of
from agent_test.policy.lexicon.names import words_of
from agent_test.policy.login_form import is_sign_in_path
from agent_test.policy.memory import RequestMemory, kind_of
from agent_test.policy.shapes import shape_of
from agent_test.policy.url_parts import names_form_token, parse_target

_MAX_KEPT = 20_000  # pages, and links
_MAX_VIEWS = 8
_MAX_NUMBERS = 500  # kept of one view
_SHORT_PAGE = 300  # characters
_PERMANENT = (301, 308)
_BLANK = ("", "-1")  # what a form sends for a field that was left alone
# A time of day, or an age that may grow within a run.
_TIME = re.compile(
    r"\d+:\d\d(:\d\d)?|\b(just )?now\b|\bago\b|((less than|about) )?(\d+|\ban?|\bfew) ?"
    r"([smh]\b|(se[ckg]|min|hour|hora|heure|stund|сек|мин|秒|分)\w*)",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"(?<=[?&])([^=&#]+)=[^&#]+")


@dataclass(frozen=True)
class _View:
    """What a page load showed, less what changes by itself or shows only once."""

    title: tuple[str, ...]
    content: int
    words: int = field(compare=False)  # the content, less its numbers
    numbers: tuple[int, ...] = field(compare=False)

    @classmethod
    def of(cls, page: Snapshot) -> "_View | None":
        if page.blank or page.busy or not page.is_html:
            return None
        text = page.text
        for alert in page.alerts:
            text = text.replace(alert, "")
        rows = [cell for each in page.contents.lists for row in each.rows for cell in row]
        # It is cut last, since a time that grows longer would move the cut.
        start = " ".join(_TIME.sub("", text).split())[:1000]
        shown = " ".join((start, *_TIME.sub("", " ".join(rows)).split()))
        count, words = page.info.row_count, re.sub(r"\d+", "", shown)
        title = (*page.headings[:1], page.stored)
        numbers = tuple(map(int, re.findall(r"\d{1,9}", shown)[:_MAX_NUMBERS]))
        return cls(title, hash((shown, count)), hash((words, count)), numbers)

    def has_counted(self, earlier: "_View") -> bool:
        """Whether all that has changed is that numbers have gone up by one."""
        steps = {new - old for new, old in zip(self.numbers, earlier.numbers, strict=False)}
        return self.words == earlier.words and steps - {0} == {1}


class _Load(NamedTuple):
    at: float
    view: _View
    cookies: list[Cookie]  # of the tab, which may hold its last filter or sort


class SideEffects:
    """Notices a GET after which the page that linked to it shows something else.

    Such requests go into `memory`, where the policy finds them. `load` opens a page in a new tab,
    with the given cookies or else those of the sign-in.
    """

    def __init__(
        self, memory: RequestMemory, load: Callable[[str, list[Cookie]], Awaitable[Snapshot]]
    ) -> None:
        self._memory = memory
        self._load = load
        # Called for each GET that may have changed data.
        self.report: Callable[[SuspectGet], None] = lambda _: None
        # The last few loads of each address, with their times: another tab may load it meanwhile.
        self._views: dict[str, deque[_Load]] = {}
        self._linked_from: dict[str, tuple[str, bool]] = {}  # the page, and if in its navigation
        self._like_links: dict[str, list[str]] = {}  # for a row's link, those of all the rows
        self._harmless: set[str] = set()  # kinds
        self._filters: set[Hashable] = set()  # those of which one value has proved harmless
        self._changes_by_itself: set[str] = set()  # pages
        self._downloaded: dict[str, float] = {}  # when a page's file last was, which it may count

    async def watch(self, observation: Observation, tab: Tab) -> None:
        """Judges the GETs of a step, which may take a few more loads of the linking page."""
        for exchange, source, in_navigation in self._candidates(observation):
            if "download" in observation.native:
                self._downloaded[source] = time.monotonic()
            kind = kind_of(exchange.url)
            if kind in self._harmless or kind in self._memory.acted:
                continue
            list_filter = _filter_in(exchange, source, observation.after)
            if list_filter in self._filters:
                continue
            if why := await self._why_it_acted(observation, exchange, source, in_navigation):
                url = _without_form_tokens(exchange.url)
                self._memory.acted[kind] = acted = SuspectGet(url=url, kind=kind, reason=why)
                self._stop_all_with_one(self._like_links.get(exchange.url, []))
                self.report(acted)
            elif (exchange.status or 0) < 400:
                self._harmless.add(kind)
                self._filters.update([list_filter] if list_filter else ())
        if observation.arrived:
            self.remember(observation, await tab.cookies() if observation.documents else [])

    def _candidates(self, observation: Observation) -> Iterator[tuple[Exchange, str, bool]]:
        """The GETs that a step asked for, each with the page that it came from."""
        asked = [e for e in observation.exchanges if e.method == "GET" and e.own and e.status]
        first = observation.documents[0] if observation.documents else None
        if first and first in asked:
            source, in_navigation = self._linked_from.get(first.url, ("", False))
            if observation.step.action != "navigate":
                source = observation.before.url
            if source:
                yield first, source, in_navigation
        elif observation.step.locator and not (first or observation.arrived):
            for each in asked:
                if each.resource == "data" and kind_of(each.url) not in self._memory.reads:
                    yield each, observation.before.url, False

    async def _why_it_acted(
        self, observation: Observation, asked: Exchange, source: str, in_navigation: bool
    ) -> str | None:
        page = observation.after
        if _is_another_name(asked, source, page.url) or _only_selects(asked.url, source):
            return None
        is_plain = asks_for_records(parse_target(asked.url))
        names_a_record = bool(query_of(asked.url)) or ":id" in fold_ids(route_path(asked.url))
        later = [
            e for e in observation.exchanges if e.resource == asked.resource and e is not asked
        ]
        redirected = bool(later) and (
            asked.resource == "document" or 300 <= (asked.status or 0) < 400
        )
        came_back = redirected and _is_the_page(later[-1].url, source)
        is_detour = came_back and not _only_leads_there(asked.url, later[-1].url, source)
        if is_detour and not is_plain and (names_a_record or not in_navigation):
            return f"it sent the browser back to {route_path(source)}"
        if asked.resource == "data":
            is_suspect = names_a_record and not is_plain
        else:
            no_page = page.document == observation.before.document or not page.is_html
            selects = bool(shape_of(dict(query_of(asked.url))).parts)
            is_short = page.text_length < _SHORT_PAGE or same_path(page.url, source)
            is_short &= not (selects or _only_names_a_tab(asked.url, source))
            is_suspect = redirected or (not is_plain and (no_page or (is_short and names_a_record)))
        if is_suspect and await self._has_changed(source, since=asked.began):
            return f"{route_path(source)} showed something else after it"
        return None

    async def _has_changed(self, url: str, *, since: float) -> bool:
        """Whether the page differs, and neither a tab's session nor the page itself is why."""
        loads = [each for each in self._views.get(url, ()) if each.at < since]
        if not loads or url in self._changes_by_itself:
            return False
        at, earlier, cookies = loads[-1]
        now = _View.of(await self._load(url, []))
        if now is None or now == earlier or now.title != earlier.title:
            return False
        in_session = _View.of(await self._load(url, cookies)) if cookies else now
        if in_session == earlier:
            return False
        self._views[url].append(_Load(time.monotonic(), now, []))
        if self._downloaded.get(url, 0) > at and in_session and in_session.has_counted(earlier):
            return False
        # One more change may be another tab's doing.
        again = _View.of(await self._load(url, []))
        if again != now and again != _View.of(await self._load(url, [])):
            self._changes_by_itself.add(url)
        return url not in self._changes_by_itself

    def remember(self, observation: Observation, cookies: list[Cookie]) -> None:
        """Notes what a page shows and where it links to."""
        page = observation.after
        if observation.documents and (view := _View.of(page)):
            views = self._views.setdefault(page.url, deque(maxlen=_MAX_VIEWS))
            ended = max(each.began + each.seconds for each in observation.exchanges)
            views.append(_Load(ended, view, cookies))
        links = {each.href: each.shared is not None for each in page.controls if each.href}
        for href, in_navigation in (dict.fromkeys(page.hidden_links, True) | links).items():
            self._linked_from.setdefault(href.partition("#")[0], (page.url, in_navigation))
        for urls in _links_of_rows(page):
            self._like_links |= dict.fromkeys(urls, urls)
            self._stop_all_with_one(urls)
        for kept in (self._views, self._linked_from, self._like_links):
            while len(kept) > _MAX_KEPT:
                del kept[next(iter(kept))]

    def _stop_all_with_one(self, urls: list[str]) -> None:
        """A name in an address may stand for the record, which its kind does not show."""
        acted = self._memory.acted
        kinds = list(map(kind_of, urls)) if acted else []
        if suspect := next(filter(None, map(acted.get, kinds)), None):
            acted.update({kind: suspect for kind in kinds if kind not in acted})


def _links_of_rows(page: Snapshot) -> list[list[str]]:
    """The addresses of each link that the rows of a list have under one label."""
    groups: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in page.controls:
        if each.href and each.row and not each.shared and (each.name or each.icon):
            groups[each.row.list, each.shape, each.name, each.icon] += [each.href.partition("#")[0]]
    return [urls for urls in groups.values() if len(urls) > 1]


def _is_the_page(url: str, page: str) -> bool:
    """A parameter may have been added, to show a message."""
    has_its_path = same_path(url.partition("#")[0], page.partition("#")[0])
    return has_its_path and origin_of(url) == origin_of(page) and query_of(page) <= query_of(url)


def _only_leads_there(asked: str, reached: str, source: str) -> bool:
    """Whether a redirect only tidies the address of a search, or goes where a list was told to.

    A GET that acts drops what it acted on, so that a reload does not repeat it.
    """
    dropped = {
        (key, value)
        for key, value in query_of(asked) - query_of(reached)
        if value not in _BLANK and not names_form_token(key)
        if value.partition("?")[0] != route_path(source)  # the way back
    }
    if same_path(asked, reached) and not dropped:
        kept = query_of(asked) & query_of(reached)
        return bool(kept - query_of(source) or shape_of(dict(kept)).parts)
    if len(dropped) != 1 or not asks_for_records(parse_target(route_path(asked))):
        return False
    ((key, value),) = dropped  # as in `/projects?jump=news`
    meaning, there = meaning_of(key), parse_target(reached).last
    has_record = ":id" in fold_ids(f"{route_path(asked)}/{value}")
    return value == there and not has_record and not (meaning and meaning.acts)


def _filter_in(asked: Exchange, source: str, page: Snapshot) -> Hashable:
    """Alike for each value of a list's filter or order, whatever it is called. Otherwise None.

    The list's own links carry such a value on. A careless pager does that with a command too.
    """
    added = query_of(asked.url) - query_of(source)
    stays = same_path(asked.url, source) and same_page(asked.url, page.url)
    if len(added) != 1 or not (stays and page.info.has_table):
        return None
    ((name, value),) = added
    meanings = filter(None, map(meaning_of, (name, value)))
    if any(each.acts for each in meanings) or ACTION_KEYS.intersection(words_of(name)):
        return None
    links = (c.href for c in page.controls if c.href and same_path(c.href, source))
    is_kept = any(added <= query_of(each) and not same_page(each, page.url) for each in links)
    return (fold_ids(route_path(source)), name) if is_kept else None


def _only_names_a_tab(url: str, source: str) -> bool:
    added = {key.lower() for key, _ in query_of(url) - query_of(source)}
    return same_path(url, source) and added <= {"tab", "view"}


def _without_form_tokens(url: str) -> str:
    return _PARAMETER.sub(lambda it: f"{it[1]}={MASK}" if names_form_token(it[1]) else it[0], url)


def _is_another_name(asked: Exchange, source: str, reached: str) -> bool:
    """`/settings` for `/settings/profile`, an address that has moved, or the way to sign in."""
    if asked.status in _PERMANENT or is_sign_in_path(asked.url) or same_page(asked.url, source):
        return True
    above = route_path(reached).startswith(route_path(asked.url).rstrip("/"))
    moved_on = asked.resource == "document" and not same_page(asked.url, reached)
    return moved_on and above and query_of(asked.url) <= query_of(reached)


def _only_selects(url: str, source: str) -> bool:
    """Whether all that it adds to an address is a page number, an order, a filter or a search."""
    shape = shape_of(dict(query_of(url) - query_of(source)))
    # `/orders/5/ship?page=2` only says where to come back to.
    is_below_a_record = ":id/" in fold_ids(route_path(url)).rstrip("/")
    is_elsewhere = is_below_a_record and not same_path(url, source)
    return bool(shape.parts) and not shape.has_values and not is_elsewhere
