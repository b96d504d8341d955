"""Notices that a page such as "Back soon" has taken the app's place, whatever it says.

Its status may be 200. The sign is that addresses which showed different pages now show one.
"""

import asyncio
import time
from typing import NamedTuple

from agent_test.browser.guarded import GuardedBrowser
from agent_test.browser.tab import Tab
from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.site import Interrupted
from agent_test.engine.user import UserSession
from agent_test.model.errors import Outage
from agent_test.model.events import Listener, Notice
from agent_test.model.fingerprints import fingerprint_anywhere, headline
from agent_test.model.observation import Observation, request_key
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids, route_path
from agent_test.model.steps import navigate
from agent_test.policy.login_form import is_sign_in_page

_COMEBACK_SECONDS = 10
MAX_CONTROLS = 12  # of an outage page, besides any navigation around it
_OTHER_PAGES = 2  # other addresses that are loaded to compare with the start page
_BARE_PAGES = 3  # without the navigation; after this many, that is normal for the app


class _PageSummary(NamedTuple):
    page: str  # its fingerprint
    headline: str
    controls: int

    @classmethod
    def of(cls, page: Snapshot) -> "_PageSummary":
        return cls(
            fingerprint_anywhere(page), headline(page), sum(not c.shared for c in page.controls)
        )

    def has_replaced(self, earlier: "_PageSummary") -> bool:
        """Whether more has changed than a page's data."""
        is_barer = 2 * self.controls < earlier.controls
        return self.page != earlier.page and (self.headline != earlier.headline or is_barer)


class OutageWatch:
    """Remembers what each address showed, and checks the start page when a step looks odd."""

    def __init__(
        self, user: UserSession, browser: GuardedBrowser, home: Snapshot, emit: Listener
    ) -> None:
        """`home` is what the start page showed when the app was opened."""
        self._user = user
        self._browser = browser
        self._emit = emit
        self._url = user.url
        self._path = route_path(home.url)
        self._home = _PageSummary.of(home)
        self._navigation = {control.shared for control in home.controls if control.shared}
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

    async def check_step(self, tab: Tab, observation: Observation) -> None:
        """As `UserSession.check_step`, and likewise interrupts a step that met an outage page."""
        await self._user.check_step(tab, observation)
        if await self._met_outage(observation):
            await self._user.reset(tab)
            raise Interrupted

    async def _met_outage(self, observation: Observation) -> bool:
        """Whether the step met an outage that is over now. Raises Outage if it lasts."""
        if (sign := self._suspicious_sign(observation)) is None:
            return False
        async with self._checking:
            if self._failure:
                raise self._failure
            began = min((each.began for each in observation.exchanges), default=time.monotonic())
            if began < self._back_at:
                return True
            if (page := fingerprint_anywhere(observation.after)) in self._outage_pages:
                if not await self.wait_for_app(observation.after):
                    self._outage_pages.discard(page)  # it is this address's own page too
                return True
            if sign not in self._harmless and await self.wait_for_app(observation.after):
                return True
            self._harmless.add(sign)
            self._remember(observation.after)
            return False

    async def wait_for_app(self, suspect: Snapshot | None = None) -> bool:
        """Tells whether there was an outage. Raises Outage if it lasts."""
        began, was_down = time.monotonic(), False
        while summary := await self._current_outage_page(suspect):
            self._outage_pages.add(summary.page)
            if time.monotonic() > began + _COMEBACK_SECONDS:
                self._failure = self._outage(summary)
                raise self._failure
            was_down = True
            await asyncio.sleep(1)
        if was_down:
            self._back_at = time.monotonic()
            # No route pays for the wait with its own time.
            self._browser.firewall.connection.rate_limiter.held += self._back_at - began
            self._emit(Notice("The app was down, and is back."))
        return was_down

    def _suspicious_sign(self, observation: Observation) -> str | None:
        """What is odd about the step, if it is worth a look at the start page."""
        page = observation.after
        if not observation.arrived:
            data = observation.data_requests
            keys = (request_key(each) for each in data if each.status == 200 and each.is_html)
            return next((key for key in keys if key not in self._harmless), None)
        if not _may_be_outage_page(observation):
            self._remember(page)
            return None
        summary, route = _PageSummary.of(page), fold_ids(route_path(page.url))
        earlier = self._first.get(page.url)
        if earlier:
            is_odd = summary.has_replaced(earlier)
        else:
            is_bare = not any(control.shared in self._navigation for control in page.controls)
            self._bare_pages += is_bare
            is_odd = is_bare and self._bare_pages <= _BARE_PAGES
        is_duplicate = (
            summary.page != self._home.page and self._routes.get(summary.page, route) != route
        )
        sign = f"{summary.page} twice" if is_duplicate and not is_odd else f"{route} {summary.page}"
        if summary.page in self._outage_pages or (
            (is_odd or is_duplicate) and sign not in self._harmless
        ):
            return sign
        self._remember(page)
        return None

    def _remember(self, page: Snapshot) -> None:
        if page.is_html and page.url.startswith("http") and page.url not in self._first:
            self._first[page.url] = summary = _PageSummary.of(page)
            self._routes.setdefault(summary.page, fold_ids(route_path(page.url)))

    async def _current_outage_page(self, suspect: Snapshot | None) -> _PageSummary | None:
        """The page that is shown in place of the app now, if any. `suspect` prompted the check."""
        observation = await self._load(self._url)
        now = _PageSummary.of(observation.after)
        if not (_may_be_outage_page(observation) and now.has_replaced(self._home)):
            return None
        others = [
            url
            for url, summary in self._first.items()
            if summary.page != self._home.page and route_path(url) != self._path
        ]
        if (
            suspect
            and route_path(suspect.url) != self._path
            and fingerprint_anywhere(suspect) == now.page
        ):
            was = self._first.get(suspect.url)
            if was is None or was.page != self._home.page:
                return now
        for url in others[:_OTHER_PAGES]:
            if fingerprint_anywhere((await self._load(url)).after) == now.page:
                return now
        is_only_page = not others and now.headline != self._home.headline
        return now if is_only_page and 2 * now.controls <= self._home.controls else None

    async def _load(self, url: str) -> Observation:
        async with self._browser.tab(self._user.storage) as tab:
            return await tab.perform(navigate(url))

    def _outage(self, summary: _PageSummary) -> Outage:
        what = f'"{summary.headline}"' if summary.headline else "an empty page"
        return Outage(
            f"The app has gone: {self._url} now shows {what} in its place. Run again when it is "
            "back.",
            summary.page,
        )


def _may_be_outage_page(observation: Observation) -> bool:
    """An error status and a sign-in form are dealt with elsewhere."""
    page = observation.after
    if (
        observation.died
        or got_an_http_error(observation)
        or not (page.is_html and page.url.startswith("http"))
    ):
        return False
    own = sum(not control.shared for control in page.controls)
    return own <= MAX_CONTROLS and not (page.blank or page.busy or is_sign_in_page(page))
