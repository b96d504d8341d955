"""One cookie jar for all tabs of a sign-in, for apps that replace their session cookie.

Each tab has a browser context of its own, so a cookie that one tab is given never reaches the
others by itself. The jar follows each cookie of the sign-in from one value to the next, and hands
the newest to a tab before that tab sends a request. While an old value may be refused, the
requests that replace it go one at a time.

A cookie that may hold the session's data, as Rails's and Flask's do, is left to each tab, which
keeps replays fresh, until the app refuses the value that tabs start from.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error

from agent_test.browser.overload import load_factor
from agent_test.model.patterns import fold_ids
from agent_test.model.traffic import Request

Cookie = dict[str, Any]  # as in Playwright's storage state

REPLY_WAIT_SECONDS = 15.0
_FIRST_REPLY_SECONDS = 5.0  # for a kind of request that may turn out to be a long poll
_ARRIVAL_SECONDS = 1.0  # by then the server has read a request's cookie, however late it answers
_RANDOM = re.compile(r"(?!.*(eyJ|\.eJ|%7B))[\w.%:|+/=~-]{16,100}|[0-9a-fA-F]{16,}")
_JWT = re.compile(r"eyJ[\w-]+\.(eyJ[\w-]+|\.[\w-]+\.[\w-]+)\.[\w-]+")
_CSRF_COOKIE = re.compile(r"[cx]srf|forgery|verification|nonce", re.IGNORECASE)


def _key(cookie: Mapping[str, Any]) -> str:
    return f"{cookie.get('name')} {cookie.get('domain')}{cookie.get('path')}"


@dataclass(eq=False)
class RequestInFlight:
    """A request that has been sent and not answered. An `exclusive` one is the only such."""

    tab: "TabCookies"
    request: Request
    refreshes: bool
    exclusive: bool
    deadline: float
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def kind(self) -> str:
        return _kind_of(self.request)


class CookieJar:
    """The newest value of each cookie of one sign-in, and the queue of requests that replace them.

    `cookies` are those that new tabs start from. The shared ones are kept current in place.
    """

    def __init__(self, cookies: list[Cookie]) -> None:
        self.start = {
            _key(each): each for each in cookies if not _CSRF_COOKIE.search(str(each.get("name")))
        }
        self.newest = {key: dict(each) for key, each in self.start.items()}
        self.shared: set[str] = set()
        self.one_at_a_time = False
        self.on_change: Callable[[], None] = lambda: None
        self.tabs: list[TabCookies] = []
        self._replaced_by_any_reply = False  # and not only by that to a refresh
        self._replacing: dict[str, bool] = {}  # by kind of request: has its reply ever done so?
        self._in_flight: set[RequestInFlight] = set()
        self._queue = asyncio.Lock()

    def saved(self) -> dict[str, Any]:
        """What a later run needs to carry on, with `resume`."""
        return {"newest": self.newest, "shared": sorted(self.shared), "turns": self.one_at_a_time}

    def resume(self, saved: Mapping[str, Any]) -> None:
        self.newest |= {key: each for key, each in saved["newest"].items() if key in self.start}
        self._share([key for key in saved["shared"] if key in self.start])
        self.one_at_a_time = bool(saved["turns"])

    def with_own(self, cookies: Iterable[Cookie]) -> list[Cookie]:
        """The cookies that a tab once had, with the newest in place of those that all share."""
        own = [each for each in cookies if _key(each) not in self.shared]
        return own + [self.start[key] for key in self.shared]

    async def share_all(self) -> bool:
        """Call when a new tab is refused. True if the next one may fare better."""
        for tab in list(self.tabs):
            await tab.read()
        replaced = {
            key for key, each in self.start.items() if each["value"] != self.newest[key]["value"]
        }
        self._share(replaced)
        self._replaced_by_any_reply |= bool(replaced)
        return self.send_one_at_a_time() or bool(replaced)

    def send_one_at_a_time(self) -> bool:
        """Call when a tab is refused: another may have used its cookie up. True if new."""
        is_new = bool(self.shared) and not self.one_at_a_time
        self.one_at_a_time |= is_new
        return is_new

    def replace(self, cookie: Cookie, *, by_refresh: bool) -> None:
        key, value = _key(cookie), cookie["value"]
        self.newest[key] = cookie
        is_random = bool(cookie.get("httpOnly") and _RANDOM.fullmatch(value))
        is_token = is_random or (cookie.get("httpOnly") and _JWT.fullmatch(value))
        if by_refresh or is_token or key in self.shared:
            self._share([key])
            self.one_at_a_time |= is_random
            self._replaced_by_any_reply |= not by_refresh
        self.on_change()

    async def wait_to_send(
        self, tab: "TabCookies", request: Request, *, refreshes: bool
    ) -> RequestInFlight | None:
        """Waits until the request may go. If it is tracked, call `end` on its reply."""
        async with self._queue:
            known = self._replacing.get(_kind_of(request))
            replaces = self._replaced_by_any_reply if known is None else known
            exclusive = refreshes or (self.one_at_a_time and replaces)
            for sent in list(self._in_flight):
                if exclusive or sent.exclusive:
                    await self._wait_for_reply(sent)
            await tab.catch_up()
            if not (refreshes or self.one_at_a_time):
                return None
            timeout = REPLY_WAIT_SECONDS if refreshes or known else _FIRST_REPLY_SECONDS
            seconds = timeout if exclusive else _ARRIVAL_SECONDS * load_factor()
            self._in_flight.add(
                sent := RequestInFlight(
                    tab, request, refreshes, exclusive, time.monotonic() + seconds
                )
            )
            return sent

    async def end(self, sent: RequestInFlight, *, answered: bool) -> bool:
        """True if the reply has replaced a shared cookie."""
        replaced = False
        if sent.exclusive or sent.request.resource in ("document", "frame", "data"):
            replaced = await sent.tab.read(by_refresh=sent.refreshes)
            if replaced or answered:
                self._replacing[sent.kind] = replaced or self._replacing.get(sent.kind, False)
        self._in_flight.discard(sent)
        sent.ended.set()
        return replaced

    def requests_of(self, tab: "TabCookies") -> list[RequestInFlight]:
        return [sent for sent in self._in_flight if sent.tab is tab]

    async def wait_for_replies(self, tab: "TabCookies") -> None:
        while sent := next((each for each in self.requests_of(tab) if each.exclusive), None):
            await self._wait_for_reply(sent)

    async def _wait_for_reply(self, sent: RequestInFlight) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(sent.ended.wait(), max(0, sent.deadline - time.monotonic()))
        if not sent.ended.is_set():
            self._replacing.setdefault(sent.kind, False)
            self._in_flight.discard(sent)

    def _share(self, keys: Collection[str]) -> None:
        self.shared.update(keys)
        for key in keys:
            self.start[key].update(self.newest[key])


class TabCookies:
    """Keeps one tab's cookies in step with the jar. Make it first, then `attach` the context."""

    def __init__(self, jar: CookieJar) -> None:
        self.jar = jar
        self._held = {key: each["value"] for key, each in jar.start.items()}
        self._context: BrowserContext | None = None
        self._busy = asyncio.Lock()

    def attach(self, context: BrowserContext) -> None:
        if self._held:
            self._context = context
            self.jar.tabs.append(self)
            context.on("requestfailed", lambda request: self._cancelled(request.url))

    async def leave(self) -> None:
        """From here on the tab's cookies are its own: it closes, signs out or signs in anew."""
        if self._context:
            await self.jar.wait_for_replies(self)
            await self.read()
        if self._context:
            self._context = None
            self.jar.tabs.remove(self)
            for sent in self.jar.requests_of(self):
                await self.jar.end(sent, answered=False)

    async def wait_to_send(self, request: Request, *, refreshes: bool) -> RequestInFlight | None:
        """Waits until the request may go, with the newest cookies."""
        given = dict(each.partition("=")[::2] for each in _cookie_header(request))
        held = {self.jar.start[key]["name"]: value for key, value in self._held.items()}
        if any(given.get(name, value) != value for name, value in held.items()):
            await self.read()
        if self._context is None or not (refreshes or self.jar.shared):
            return None
        if not (refreshes or given.keys() & held.keys() or request.resource == "document"):
            return None
        return await self.jar.wait_to_send(self, request, refreshes=refreshes)

    async def read(self, *, by_refresh: bool = False) -> bool:
        """Tells the jar what has replaced its newest cookies here. True if a shared one was."""
        async with self._busy:
            return await self._read(by_refresh)

    async def catch_up(self) -> None:
        async with self._busy:
            if self._outdated():
                await self._read(by_refresh=False)
            if self._context and (cookies := self._outdated()):
                with contextlib.suppress(Error):
                    await self._context.add_cookies(cast(Any, list(cookies.values())))
                    self._held |= {key: each["value"] for key, each in cookies.items()}

    def _outdated(self) -> dict[str, Cookie]:
        newest = self.jar.newest
        return {k: newest[k] for k in self.jar.shared if self._held[k] != newest[k]["value"]}

    async def _read(self, by_refresh: bool) -> bool:
        jar, replaced = self.jar, False
        try:
            cookies = await self._context.cookies() if self._context else []
        except Error:
            return False
        for cookie in (dict(each) for each in cookies if _key(each) in self._held):
            key = _key(cookie)
            before, self._held[key] = self._held[key], cookie["value"]
            # What answers an outdated cookie may be a new, signed-out session.
            if before == jar.newest[key]["value"] != cookie["value"]:
                jar.replace(cookie, by_refresh=by_refresh)
                replaced |= key in jar.shared
            elif cookie["value"] == jar.start[key]["value"]:  # a reply may have prolonged it
                jar.start[key]["expires"] = cookie["expires"]
        return replaced

    async def _cancelled(self, url: str) -> None:
        """A request that its page gives up gets no reply."""
        for sent in self.jar.requests_of(self):
            if sent.request.url == url:
                await self.jar.end(sent, answered=False)
                return


def _cookie_header(request: Request) -> list[str]:
    return request.headers.get("cookie", "").split("; ")


def _kind_of(request: Request) -> str:
    if request.resource != "data":
        return request.resource
    return f"{request.method} {fold_ids(urlsplit(request.url).path)}"
