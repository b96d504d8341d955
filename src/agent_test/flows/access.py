"""Gets into the app, and keeps the way in open: signs in again, and notices an app that is down."""

import asyncio
import time
from dataclasses import replace
from urllib.parse import urljoin

from agent_test.browser.guarded import GuardedBrowser, Launcher
from agent_test.browser.sign_in import BY_HAND, SignIn
from agent_test.browser.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.browser.watch import request_key
from agent_test.core.errors import Blocked
from agent_test.core.events import Listener, Notice
from agent_test.core.login_form import is_sign_in_path, is_wall
from agent_test.core.masking import Masker
from agent_test.core.observation import Observation
from agent_test.core.patterns import fold_ids, route_path
from agent_test.core.settings import Settings
from agent_test.core.steps import Step, navigate
from agent_test.core.traffic import Mode
from agent_test.core.urls import origin_of
from agent_test.explore.site import Interrupted

_RESTART_SECONDS = 10  # how long an app that went away is given to come back
_GATEWAY = (502, 503, 504)
_NO_SERVER = ("ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "ERR_ADDRESS", "ERR_NAME", "ERR_SOCKET")
_USUAL_FORMS = ("login", "signin")


class Access:
    def __init__(
        self,
        settings: Settings,
        launcher: Launcher,
        browser: GuardedBrowser,
        masker: Masker,
        emit: Listener,
    ) -> None:
        self.storage = Storage()
        self.url = settings.url
        self._settings = settings
        self._launcher = launcher
        self._browser = browser
        self._masker = masker
        self._emit = emit
        self._sign_in = SignIn(settings.credentials, masker.add) if settings.credentials else None
        self._signed_in = False
        self._harmless: set[str] = set()  # signs of trouble that proved to be the app's way
        self._checking = asyncio.Lock()
        self._failure: Blocked | None = None

    async def enter(self) -> Observation:
        """Reaches the start page, signed in if need be."""
        settings = self._settings
        if settings.storage_state:
            self._adopt(Storage.read(settings.storage_state))
        home = await self._visit_home()
        if reason := _why_down(home):
            raise self._down(reason)
        wants_in = (self._sign_in or settings.login_url) and not settings.storage_state
        if _shut_out(home) or wants_in:
            await self._pass_the_door(required=_shut_out(home))
            home = await self._verified_home()
        if any(each.status == 404 for each in home.documents):
            raise Blocked(f"{self.url} answers 404. Give the address of the app's first page.")
        self._harmless |= _signs_of_expiry(home)
        return home

    async def reset(self, tab: Tab) -> None:
        await tab.open(self.storage)

    async def vet(self, tab: Tab, seen: Observation) -> None:
        """If `seen` shows a lost sign-in or an absent app, mends that and raises Interrupted."""
        outages = _signs_of_outage(seen)
        expiries = _signs_of_expiry(seen) - self._harmless if self._signed_in else set()
        if not outages and not expiries:
            return
        async with self._checking:
            if self._failure:
                raise self._failure
            try:
                mended = tab.started_from is not self.storage or await self._mend()
            except Blocked as failure:
                self._failure = failure
                raise
        if not mended and not expiries:
            return
        # If the shared sign-in is good, either this tab lost its own or the sign meant nothing.
        # Only the second would happen again in a new tab.
        if not mended:
            suspected = {f"once: {sign}" for sign in expiries}
            repeated = suspected <= self._harmless
            self._harmless |= expiries if repeated else suspected
            if repeated:
                return
        await self.reset(tab)
        raise Interrupted

    async def _mend(self) -> bool:
        """Tells whether anything was wrong."""
        home = await self._visit_home()
        was_down = _why_down(home) is not None
        give_up = time.monotonic() + _RESTART_SECONDS
        while reason := _why_down(home):
            if time.monotonic() > give_up:
                raise self._down(reason)
            await asyncio.sleep(1)
            home = await self._visit_home()
        if not self._signed_in or not (_shut_out(home) or _signs_of_expiry(home) - self._harmless):
            return was_down
        self._emit(Notice("The sign-in has expired."))
        self.storage = Storage()
        await self._pass_the_door(required=True)
        await self._verified_home()
        return True

    async def _visit_home(self) -> Observation:
        async with self._browser.tab(self.storage) as tab:
            seen = await tab.perform(navigate(self.url), picture=True)
            if not seen.after.url.startswith("http") or seen.after.controls:
                return seen
            later = await tab.perform(Step(action="wait", value="0.5"))  # for a late redirect
            return replace(seen, after=later.after, stops=seen.stops + later.stops)

    async def _verified_home(self) -> Observation:
        home = await self._visit_home()
        if _shut_out(home):
            raise Blocked(
                "The sign-in was accepted, but a new tab is asked to sign in again. The app may "
                "keep its token in memory only; test it with a build that stores the sign-in."
            )
        return home

    async def _pass_the_door(self, *, required: bool) -> None:
        """In a browser of its own, as it lets through more than the sweep's does."""
        settings, main = self._settings, self._browser.firewall
        async with (
            self._launcher.browser(main.policy, Mode.SIGN_IN, settings.limits) as browser,
            browser.tab(self.storage) as tab,
        ):
            seen = await tab.perform(navigate(urljoin(self.url, settings.login_url or "")))
            if reason := _why_down(seen):
                raise self._down(reason, seen.step.target)
            walled = _shut_out(seen) or settings.login_url is not None
            if walled and self._sign_in is None:
                self._sign_in = await self._ask_for_credentials()
            if self._sign_in and await self._find_form_and_sign_in(tab, browser):
                self._emit(Notice("Signed in."))
                self._adopt(await tab.storage())
            elif walled:
                raise Blocked(
                    f"{self.url} wants a sign-in, but no form was found. Give its address with "
                    f"--login-url, or {BY_HAND}."
                )
            elif required:  # the way to the app only led through another origin
                self.storage = await tab.storage()
            else:
                self._emit(Notice("No sign-in form was found, so the app is tested without one."))
            await self._follow_the_app(tab, browser)

    async def _find_form_and_sign_in(self, tab: Tab, browser: GuardedBrowser) -> bool:
        assert self._sign_in is not None
        if await self._sign_in.attempt(tab, browser.firewall):
            return True
        for path in () if self._settings.login_url else _USUAL_FORMS:
            await tab.perform(navigate(urljoin(self.url, path)))
            if is_wall(tab.snapshot):
                return await self._sign_in.attempt(tab, browser.firewall)
        return False

    async def _follow_the_app(self, tab: Tab, browser: GuardedBrowser) -> None:
        """Where the start URL ends up is the app's: `http:` may become `https:`, say."""
        main = self._browser.firewall
        origins = browser.firewall.policy.origins
        landed = tab.snapshot.url
        if origin_of(landed) != origin_of(self.url) and not self._settings.login_url:
            if self._settings.check_host:
                self._settings.check_host(landed)
            self.url = landed
            origins |= {origin_of(landed)}
        elif origin_of(landed) == origin_of(self.url) and is_sign_in_path(self.url):
            self.url = landed
        main.policy = replace(main.policy, origins=main.policy.origins | origins)

    async def _ask_for_credentials(self) -> SignIn:
        ask = self._settings.ask_credentials
        if credentials := ask() if ask else None:
            return SignIn(credentials, self._masker.add)
        expired = "The saved sign-in is no longer good. " if self._settings.storage_state else ""
        raise Blocked(
            f"{expired}{self.url} asks for a sign-in. Set AGENT_TEST_USERNAME and "
            f"AGENT_TEST_PASSWORD, name a file that does with --env-file, or {BY_HAND}."
        )

    def _adopt(self, storage: Storage) -> None:
        self.storage, self._signed_in = storage, True
        for secret in storage.secrets():
            self._masker.add(secret)

    def _down(self, reason: str, url: str = "") -> Blocked:
        return Blocked(
            f"{url or self.url} does not answer ({reason}). Start the app or correct the "
            "address, then run again."
        )


def _shut_out(seen: Observation) -> bool:
    return (
        is_wall(seen.after)
        or any(each.status in (401, 403) for each in seen.documents)
        or any(stop.navigation and stop.request.category == "external" for stop in seen.stops)
    )


def _why_down(seen: Observation) -> str | None:
    last = seen.documents[-1] if seen.documents else None
    if last is None or any(stop.navigation for stop in seen.stops):
        return None
    if last.status in _GATEWAY:
        return f"status {last.status}"
    if last.status is None and "TOO_MANY_REDIRECTS" not in (last.failure or ""):
        return last.failure if last.failure and "ABORTED" not in last.failure else "it timed out"
    return None


def _signs_of_outage(seen: Observation) -> bool:
    return any(
        each.own and (each.status in _GATEWAY or any(n in (each.failure or "") for n in _NO_SERVER))
        for each in seen.exchanges
    )


def _signs_of_expiry(seen: Observation) -> set[str]:
    # A 401 that is followed by a good answer to the same request has been dealt with.
    last_answers = {request_key(each): each.status for each in seen.exchanges if each.own}
    signs = {key for key, status in last_answers.items() if status == 401}
    step = seen.step
    cause = fold_ids(route_path(step.target)) if step.action == "navigate" else step.describe()
    redirected_out = any(
        stop.navigation and stop.request.category == "external" for stop in seen.stops
    )
    if redirected_out or (is_wall(seen.after) and (seen.arrived or not is_wall(seen.before))):
        signs.add(f"wall after {cause}")
    return signs
