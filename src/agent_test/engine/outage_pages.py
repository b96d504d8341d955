"""Notices that a page such as "Back soon" has taken the app's place, whatever it says.

Its status may be 200. The sign is that addresses which showed different pages now show one.
"""

import asyncio
import time
from typing import NamedTuple

from agent_test.browser.guarded import GuardedBrowser
from agent_test.browser.tab import Tab
from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.access import Access
from agent_test.engine.site import Interrupted
from agent_test.model.errors import Outage
from agent_test.model.events import Listener, Notice
from agent_test.model.fingerprints import fingerprint_anywhere, headline
from agent_test.model.observation import Observation, request_key
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import navigate
from agent_test.policy.login_form import is_wall

_COMEBACK_SECONDS = 10
MOST_CONTROLS = 12  # of an outage page, besides any navigation around it
_WITNESSES = 2
_BARE_PAGES = 3  # an app with this many has no frame, and one more is no sign


class _Shown(NamedTuple):
    page: str
    headline: str
    controls: int

    @classmethod
    def of(cls, page: Snapshot) -> "_Shown":
        return cls(
            fingerprint_anywhere(page), headline(page), sum(not c.shared for c in page.controls)
        )

    def has_replaced(self, earlier: "_Shown") -> bool:
        """Whether more has changed than a page's data."""
        is_barer = 2 * self.controls < earlier.controls
        return self.page != earlier.page and (self.headline != earlier.headline or is_barer)


class OutageWatch:
    def __init__(
        self, access: Access, browser: GuardedBrowser, home: Snapshot, emit: Listener
    ) -> None:
        """`home` is what the start page showed when the run got in."""
        self._access = access
        self._browser = browser
        self._emit = emit
        self._url = access.url
        self._path = route_path(home.url)
        self._home = _Shown.of(home)
        self._frame = {control.shared for control in home.controls if control.shared}
        self._first = {home.url: self._home}  # what each address showed first
        self._routes = {self._home.page: fold_ids(self._path)}  # where each page showed first
        self._bare_pages = 0
        self._harmless: set[str] = set()  # signs that showed while the app was there
        self._outage_pages: set[str] = set()
        self._back_at = 0.0
        self._failure: Outage | None = None
        self._checking = asyncio.Lock()

    def refuse(self, page: str) -> None:
        """Raises Outage if the start page is that one, which cut an earlier run short."""
        if self._home.page == page:
            raise self._outage(self._home)

    async def vet(self, tab: Tab, seen: Observation) -> None:
        """As `Access.vet`, and likewise interrupts a step that met an outage page."""
        await self._access.vet(tab, seen)
        if await self._has_hit(seen):
            await self._access.reset(tab)
            raise Interrupted

    async def _has_hit(self, seen: Observation) -> bool:
        """Whether the step met an outage that is over now. Raises Outage if it lasts."""
        if (sign := self._oddity_in(seen)) is None:
            return False
        async with self._checking:
            if self._failure:
                raise self._failure
            began = min((each.began for each in seen.exchanges), default=time.monotonic())
            if began < self._back_at:
                return True
            if fingerprint_anywhere(seen.after) in self._outage_pages:
                if not await self.wait_out(seen.after):  # it is this address's own page too
                    self._outage_pages.discard(fingerprint_anywhere(seen.after))
                return True
            if sign not in self._harmless and await self.wait_out(seen.after):
                return True
            self._harmless.add(sign)
            self._remember(seen.after)
            return False

    async def wait_out(self, suspect: Snapshot | None = None) -> bool:
        """Tells whether there was an outage. Raises Outage if it lasts."""
        began, was_away = time.monotonic(), False
        while shown := await self._stand_in(suspect):
            self._outage_pages.add(shown.page)
            if time.monotonic() > began + _COMEBACK_SECONDS:
                self._failure = self._outage(shown)
                raise self._failure
            was_away = True
            await asyncio.sleep(1)
        if was_away:
            self._back_at = time.monotonic()
            # No route pays for the wait with its own time.
            self._browser.firewall.connection.rate_limiter.held += self._back_at - began
            self._emit(Notice("The app was away, and is back."))
        return was_away

    def _oddity_in(self, seen: Observation) -> str | None:
        """What is odd about the step, if it is worth a look at the start page."""
        page = seen.after
        if not seen.arrived:
            data = (each for each in seen.exchanges if each.own and each.resource == "data")
            keys = (request_key(each) for each in data if each.status == 200 and each.is_html)
            return next((key for key in keys if key not in self._harmless), None)
        if not _may_stand_in(seen):
            self._remember(page)
            return None
        shown, route = _Shown.of(page), fold_ids(route_path(page.url))
        earlier = self._first.get(page.url)
        if earlier:
            is_odd = shown.has_replaced(earlier)
        else:
            is_bare = not any(control.shared in self._frame for control in page.controls)
            self._bare_pages += is_bare
            is_odd = is_bare and self._bare_pages <= _BARE_PAGES
        is_twin = shown.page != self._home.page and self._routes.get(shown.page, route) != route
        sign = f"{shown.page} twice" if is_twin and not is_odd else f"{route} {shown.page}"
        if shown.page in self._outage_pages or ((is_odd or is_twin) and sign not in self._harmless):
            return sign
        self._remember(page)
        return None

    def _remember(self, page: Snapshot) -> None:
        if page.is_html and page.url.startswith("http") and page.url not in self._first:
            self._first[page.url] = shown = _Shown.of(page)
            self._routes.setdefault(shown.page, fold_ids(route_path(page.url)))

    async def _stand_in(self, suspect: Snapshot | None) -> _Shown | None:
        """The page that is shown in place of the app now, if one is."""
        seen = await self._load(self._url)
        now = _Shown.of(seen.after)
        if not (_may_stand_in(seen) and now.has_replaced(self._home)):
            return None
        others = [
            url
            for url, shown in self._first.items()
            if shown.page != self._home.page and route_path(url) != self._path
        ]
        if (
            suspect
            and route_path(suspect.url) != self._path
            and fingerprint_anywhere(suspect) == now.page
        ):
            was = self._first.get(suspect.url)
            if was is None or was.page != self._home.page:
                return now
        for url in others[:_WITNESSES]:
            if fingerprint_anywhere((await self._load(url)).after) == now.page:
                return now
        is_only_page = not others and now.headline != self._home.headline
        return now if is_only_page and 2 * now.controls <= self._home.controls else None

    async def _load(self, url: str) -> Observation:
        async with self._browser.tab(self._access.storage) as tab:
            return await tab.perform(navigate(url))

    def _outage(self, shown: _Shown) -> Outage:
        what = f'"{shown.headline}"' if shown.headline else "an empty page"
        return Outage(
            f"The app has gone: {self._url} now shows {what} in its place. Run again when it is "
            "back.",
            shown.page,
        )


def _may_stand_in(seen: Observation) -> bool:
    """A page with an error status or a sign-in form has rules of its own."""
    page = seen.after
    if seen.died or got_an_http_error(seen) or not (page.is_html and page.url.startswith("http")):
        return False
    own = sum(not control.shared for control in page.controls)
    return own <= MOST_CONTROLS and not (page.blank or page.busy or is_wall(page))
