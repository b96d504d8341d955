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
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, cast
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error

from agent_test.browser.overload import strain
from agent_test.model.patterns import fold_ids
from agent_test.model.traffic import Request

Cookie = dict[str, Any]  # as in Playwright's storage state

REPLY_WAIT_SECONDS = 15.0
_FIRST_REPLY_SECONDS = 5.0  # for a kind of request that may turn out to be a long poll
_ARRIVAL_SECONDS = 1.0  # by then the server has read a request's cookie, however late it answers
_RANDOM = re.compile(r"(?!.*(eyJ|\.eJ|%7B))[\w.%:|+/=~-]{16,100}|[0-9a-fA-F]{16,}")
_JWT = re.compile(r"eyJ[\w-]+\.(eyJ[\w-]+|\.[\w-]+\.[\w-]+)\.[\w-]+")
_PAIRED_WITH_A_PAGE = re.compile(r"[cx]srf|forgery|verification|nonce", re.IGNORECASE)


def _key(cookie: Mapping[str, Any]) -> str:
    return f"{cookie.get('name')} {cookie.get('domain')}{cookie.get('path')}"


@dataclass(eq=False)
class RequestInFlight:
    """A request that is on its way. None goes beside one that is `alone`."""

    tab: "TabCookies"
    request: Request
    refreshes: bool
    alone: bool
    deadline: float
    over: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def kind(self) -> str:
        return _kind_of(self.request)


class CookieJar:
    """`cookies` are those that new tabs start from. The shared ones are kept current in place."""

    def __init__(self, cookies: list[Cookie]) -> None:
        self.start = {
            _key(each): each
            for each in cookies
            if not _PAIRED_WITH_A_PAGE.search(str(each.get("name")))
        }
        self.newest = {key: dict(each) for key, each in self.start.items()}
        self.shared: set[str] = set()
        self.takes_turns = False
        self.on_change: Callable[[], None] = lambda: None
        self.tabs: list[TabCookies] = []
        self._replaced_by_any_reply = False  # and not only by that to a refresh
        self._replacing: dict[str, bool] = {}  # by kind of request: has its reply ever done so?
        self._turns: set[RequestInFlight] = set()
        self._queue = asyncio.Lock()

    def saved(self) -> dict[str, Any]:
        """What a later run needs to carry on, with `resume`."""
        return {"newest": self.newest, "shared": sorted(self.shared), "turns": self.takes_turns}

    def resume(self, saved: Mapping[str, Any]) -> None:
        self.newest |= {key: each for key, each in saved["newest"].items() if key in self.start}
        self._share([key for key in saved["shared"] if key in self.start])
        self.takes_turns = bool(saved["turns"])

    async def share_all(self) -> bool:
        """Call when a new tab is refused. True if the next one may fare better."""
        for tab in list(self.tabs):
            await tab.read()
        replaced = {
            key for key, each in self.start.items() if each["value"] != self.newest[key]["value"]
        }
        self._share(replaced)
        self._replaced_by_any_reply |= bool(replaced)
        return self.take_turns() or bool(replaced)

    def take_turns(self) -> bool:
        """Call when a tab is refused, as another may have got ahead of it. True if that is new."""
        is_new = bool(self.shared) and not self.takes_turns
        self.takes_turns |= is_new
        return is_new

    def replace(self, cookie: Cookie, *, by_refresh: bool) -> None:
        key, value = _key(cookie), cookie["value"]
        self.newest[key] = cookie
        is_random = bool(cookie.get("httpOnly") and _RANDOM.fullmatch(value))
        is_token = is_random or (cookie.get("httpOnly") and _JWT.fullmatch(value))
        if by_refresh or is_token or key in self.shared:
            self._share([key])
            self.takes_turns |= is_random
            self._replaced_by_any_reply |= not by_refresh
        self.on_change()

    async def turn_for(
        self, tab: "TabCookies", request: Request, *, refreshes: bool
    ) -> RequestInFlight | None:
        """Waits until the request may go. With a turn, its reply must be told to `end`."""
        async with self._queue:
            known = self._replacing.get(_kind_of(request))
            replaces = self._replaced_by_any_reply if known is None else known
            alone = refreshes or (self.takes_turns and replaces)
            for turn in list(self._turns):
                if alone or turn.alone:
                    await self._outwait(turn)
            await tab.catch_up()
            if not (refreshes or self.takes_turns):
                return None
            patience = REPLY_WAIT_SECONDS if refreshes or known else _FIRST_REPLY_SECONDS
            seconds = patience if alone else _ARRIVAL_SECONDS * strain()
            self._turns.add(
                turn := RequestInFlight(tab, request, refreshes, alone, time.monotonic() + seconds)
            )
            return turn

    async def end(self, turn: RequestInFlight, *, answered: bool) -> bool:
        """True if the reply has replaced a shared cookie."""
        replaced = False
        if turn.alone or turn.request.resource in ("document", "frame", "data"):
            replaced = await turn.tab.read(by_refresh=turn.refreshes)
            if replaced or answered:
                self._replacing[turn.kind] = replaced or self._replacing.get(turn.kind, False)
        self._turns.discard(turn)
        turn.over.set()
        return replaced

    def turns_of(self, tab: "TabCookies") -> list[RequestInFlight]:
        return [turn for turn in self._turns if turn.tab is tab]

    async def outwait(self, tab: "TabCookies") -> None:
        while turn := next((each for each in self.turns_of(tab) if each.alone), None):
            await self._outwait(turn)

    async def _outwait(self, turn: RequestInFlight) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(turn.over.wait(), max(0, turn.deadline - time.monotonic()))
        if not turn.over.is_set():
            self._replacing.setdefault(turn.kind, False)
            self._turns.discard(turn)

    def _share(self, keys: Collection[str]) -> None:
        self.shared.update(keys)
        for key in keys:
            self.start[key].update(self.newest[key])


class TabCookies:
    """A tab's part in the jar. Make it before the tab's context, and `attach` that."""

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
            await self.jar.outwait(self)
            await self.read()
        if self._context:
            self._context = None
            self.jar.tabs.remove(self)
            for turn in self.jar.turns_of(self):
                await self.jar.end(turn, answered=False)

    async def turn_for(self, request: Request, *, refreshes: bool) -> RequestInFlight | None:
        """Waits until the request may go, with the newest cookies."""
        sent = dict(each.partition("=")[::2] for each in _cookie_header(request))
        held = {self.jar.start[key]["name"]: value for key, value in self._held.items()}
        if any(sent.get(name, value) != value for name, value in held.items()):
            await self.read()
        if self._context is None or not (refreshes or self.jar.shared):
            return None
        if not (refreshes or sent.keys() & held.keys() or request.resource == "document"):
            return None
        return await self.jar.turn_for(self, request, refreshes=refreshes)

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
            # What answers an outdated cookie may be a stranger's new session.
            if before == jar.newest[key]["value"] != cookie["value"]:
                jar.replace(cookie, by_refresh=by_refresh)
                replaced |= key in jar.shared
            elif cookie["value"] == jar.start[key]["value"]:  # a reply may have prolonged it
                jar.start[key]["expires"] = cookie["expires"]
        return replaced

    async def _cancelled(self, url: str) -> None:
        """A request that its page gives up gets no reply."""
        for turn in self.jar.turns_of(self):
            if turn.request.url == url:
                await self.jar.end(turn, answered=False)
                return


def _cookie_header(request: Request) -> list[str]:
    return request.headers.get("cookie", "").split("; ")


def _kind_of(request: Request) -> str:
    if request.resource != "data":
        return request.resource
    return f"{request.method} {fold_ids(urlsplit(request.url).path)}"
