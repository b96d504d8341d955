"""Keeps one identity signed in for as long as the engine is open."""

import asyncio
import re
import time
from urllib.parse import unquote

from agent_test.browser.guarded import GuardedBrowser, Launcher
from agent_test.browser.launch.scratch import require_disk_space
from agent_test.browser.network.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.config.settings import Settings
from agent_test.engine.outages import (
    TransientFailures,
    successful_data_requests,
    suggests_outage,
    wait_for_server,
)
from agent_test.engine.sign_in.flow import FetchSignIn, SignInFlow
from agent_test.engine.sign_in.signs import signs_of_expiry
from agent_test.engine.sign_in.state import RemoteSignIn, SignInState
from agent_test.engine.site import Interrupted
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.observation import Observation, request_key
from agent_test.model.patterns import route_path
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_steps import RecordedSignIn, SignInStep
from agent_test.model.urls import origin_of


class UserSession:
    """One identity's session with the app, shared by all tabs that are opened as that identity.

    It signs in, is shown each step of those tabs, and recovers when one suggests that the sign-in
    has expired or the server is down. If it cannot recover, it raises Blocked.
    """

    def __init__(
        self,
        settings: Settings,
        launcher: Launcher,
        browser: GuardedBrowser,
        masker: Masker,
        emit: Listener,
        fetch_sign_in: FetchSignIn | None = None,
    ) -> None:
        self._settings = settings
        self._connection = launcher.connection
        self._masker = masker
        self._emit = emit
        self._state = SignInState(settings.url, browser, masker)
        self._flow = SignInFlow(self._state, settings, launcher, masker, emit, fetch_sign_in)
        self._api_requests: set[str] = set()  # those of the start page, when all was well
        # Signs of expiry that the start page shows even when signed in.
        self._signs_on_start_page: set[str] = set()
        self._suspect_signs: set[str] = set()  # shown once while the sign-in was good
        self._harmless_signs: set[str] = set()  # shown again in a new tab, so the app is like that
        self._transient_failures = TransientFailures()
        self._recovering = asyncio.Lock()
        self._failure: Blocked | None = None
        # Endpoints that left a request open: a long poll, or the first sign of a frozen server.
        self._unanswered: set[str] = set()
        self._long_polls: set[str] = set()

    @property
    def url(self) -> str:
        """The start page, after any redirect."""
        return self._state.url

    @property
    def storage(self) -> Storage:
        """What a new tab starts from."""
        return self._state.storage

    @property
    def signed_in(self) -> bool:
        return self._state.signed_in

    @property
    def sign_in_steps(self) -> list[SignInStep]:
        """The steps of the last sign-in by a form."""
        return self._state.form.steps if self._state.form else []

    @property
    def recorded_sign_in(self) -> RecordedSignIn | None:
        """The last sign-in by a form, as it may be stored."""
        return self._state.form.record(origin_of(self.url)) if self._state.form else None

    async def start(self) -> Observation:
        """Signs in if need be, and returns the start page."""
        urls: list[str] = []
        try:
            home = await self._flow.open_start_page()
            urls = [home.after.url, *(each.href or "" for each in home.after.controls)]
        finally:
            # A tenant's name may be part of every address, and routes must stay usable.
            public = {unquote(part) for url in urls for part in re.split(r"[/?&=#]", url)}
            for field in self._settings.identity.fields:
                if field.is_secret and field.value not in public:
                    self._masker.add(field.value)
        if not self._settings.identity.stays_signed_out:
            self._signs_on_start_page = signs_of_expiry(home)
            self._harmless_signs |= self._signs_on_start_page
            self._api_requests = successful_data_requests(home)
        return home

    async def check(self, *, quietly: bool = False) -> None:
        """Waits for a server that is down, and signs in again if need be."""
        async with self._recovering:
            await self._recover((lambda _: None) if quietly else self._emit)

    async def check_if_unanswered(self, *, also_long_polls: bool) -> None:
        """As `check`, if a request was left open. One that proves harmless is a long poll."""
        suspects = self._unanswered - (set() if also_long_polls else self._long_polls)
        if suspects:
            await self.check()
            self._long_polls |= suspects
            self._unanswered -= suspects

    async def reset(self, tab: Tab) -> None:
        """Makes the tab as good as new, and signed in."""
        await tab.open(self.storage)

    async def check_step(self, tab: Tab, observation: Observation) -> None:
        """If the step met an expired sign-in, an outage or a crash, recovers and resets the tab.

        It then raises Interrupted, and the caller takes the step again.
        """
        self._transient_failures.forget_what_works(observation)
        self._unanswered |= {
            request_key(e) for e in observation.exchanges if e.own and e.is_pending
        }
        signs = self._new_signs_of_expiry(observation)
        if not signs and not suggests_outage(observation):
            return
        if not await self._recover_tab(tab, observation, may_have_expired=bool(signs)):
            # The shared sign-in is good, so either this tab lost its own or the signs mean nothing.
            # Only in the second case do they come again in a new tab.
            if signs <= self._suspect_signs:
                self._harmless_signs |= signs
                return
            self._suspect_signs |= signs
        await self.reset(tab)
        raise Interrupted

    async def export(self) -> RemoteSignIn:
        """A sign-in for another machine. It is a new one if the app rotates its tokens."""
        state, firewall = self._state, self._state.browser.firewall
        async with self._recovering:
            own = storage = state.storage
            if state.form and (firewall.refreshes.rotates or storage.jar.shared):
                await self._flow.sign_in_again()
                storage, state.storage = state.storage, own
        prompted = any(not each.by_proxy for each in self._connection.challenges.values())
        return RemoteSignIn(firewall.policy, storage, state.signed_in, state.landing, prompted)

    async def check_and_export(self) -> RemoteSignIn:
        """For a machine whose sign-in has expired."""
        await self.check()
        return await self.export()

    def _new_signs_of_expiry(self, observation: Observation) -> set[str]:
        if not self.signed_in:
            return set()
        signs = signs_of_expiry(observation)
        if observation.arrived and self._state.shows_used_form(observation.after):
            signs.add(f"form at {route_path(observation.after.url)}")
        return signs - self._harmless_signs

    async def _recover_tab(
        self, tab: Tab, observation: Observation, *, may_have_expired: bool
    ) -> bool:
        """Returns whether something was wrong that explains the step."""
        state = self._state
        async with self._recovering:
            if self._failure:
                raise self._failure
            began = time.monotonic()
            try:
                require_disk_space()
                recovered = tab.started_from is not state.storage or await self._recover(self._emit)
                if not recovered and may_have_expired and state.storage.jar.send_one_at_a_time():
                    state.outdate_tabs()
                recovered |= tab.started_from is not state.storage
            except Blocked as failure:
                self._failure = failure
                raise
            if recovered:  # no route pays for the wait with its own time
                self._connection.rate_limiter.held += time.monotonic() - began
            # The app may have come back before it was asked, or while another tab waited for it.
            return recovered or self._transient_failures.is_worth_a_retry(observation)

    async def _recover(self, emit: Listener) -> bool:
        """Returns whether anything was wrong."""
        state = self._state
        home, was_down = await wait_for_server(
            state.load, state.url, self._api_requests, self._settings.network
        )
        if was_down:
            emit(Notice("The app was down, and is back."))
        if not state.signed_in or not await self._has_expired(home):
            return was_down
        if await state.share_cookies() and not await self._has_expired(await state.load()):
            return True
        emit(Notice("The sign-in has expired."))
        await self._flow.sign_in_again()
        await self._flow.verify()
        emit(Notice("Signed in."))
        return True

    async def _has_expired(self, home: Observation) -> bool:
        """The start page may be open to all, so the page that the sign-in led to is tried too."""
        state = self._state
        if state.is_locked_out(home) or signs_of_expiry(home) - self._signs_on_start_page:
            return True
        if state.landing in (None, state.url):
            return False
        return state.is_locked_out(await state.load(state.landing))
