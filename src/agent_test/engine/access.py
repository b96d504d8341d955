"""Gets into the app, and keeps the way in open: signs in again, and notices an app that is down."""

import asyncio
import copy
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import unquote, urljoin

from agent_test.browser.guarded import GuardedBrowser, Launcher
from agent_test.browser.scratch import require_room
from agent_test.browser.sign_in_steps import BY_HAND
from agent_test.browser.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.config.settings import Settings
from agent_test.engine.access_signs import (
    lost_back_end,
    served_data,
    shut_out,
    signs_of_expiry,
    signs_of_outage,
    why_down,
)
from agent_test.engine.sign_in.by_form import FormEntry
from agent_test.engine.sign_in.record import record_sign_in
from agent_test.engine.sign_in.saved import read_saved_sign_in
from agent_test.engine.sign_in.verify import SignInVerifier
from agent_test.engine.site import Interrupted
from agent_test.engine.transient_failures import TransientFailures
from agent_test.engine.unreachable import explain_outage, why_challenged
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.network import HttpAccount
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_steps import RecordedSignIn, SignInStep
from agent_test.model.steps import Step, navigate
from agent_test.model.text import quoted
from agent_test.model.traffic import Mode
from agent_test.model.urls import origin_of
from agent_test.policy import Policy
from agent_test.policy.login_form import (
    is_sign_in_address,
    is_sign_in_path,
    is_wall,
    offers_sign_out,
    way_onward,
)

_RESTART_SECONDS = 10  # how long an app that went away is given to come back


@dataclass(frozen=True, repr=False)
class RemoteSignIn:
    """Lets a browser on another machine into the app, under the same policy."""

    policy: Policy
    storage: Storage
    signed_in: bool
    landing: str | None
    needs_http_account: bool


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
        self.ask_for_pass: Callable[[], Awaitable[RemoteSignIn]] | None = (
            None  # in place of signing in
        )
        self._settings = settings
        self._launcher = launcher
        self._browser = browser
        self._masker = masker
        self._emit = emit
        given = settings.identity.credentials
        self._door = FormEntry(given, settings, masker, browser) if given else None
        self._signed_in = False
        self._landing: str | None = None  # where the last sign-in led
        self._served: set[str] = set()  # the start page's requests for data, when all was well
        self._usual: set[str] = set()  # signs of trouble that the start page shows when signed in
        self._harmless: set[str] = set()  # signs of trouble that proved to be the app's way
        self._mishaps = TransientFailures()
        self._checking = asyncio.Lock()
        self._failure: Blocked | None = None

    async def enter(self) -> Observation:
        """Reaches the start page. Raises Blocked if a sign-in was given, and has not worked."""
        addresses: list[str] = []
        try:
            home = await self._reach_home()
            addresses = [home.after.url, *(each.href or "" for each in home.after.controls)]
            return home
        finally:
            # A tenant's name may be part of every address, and routes must stay usable.
            public = {unquote(part) for each in addresses for part in re.split(r"[/?&=#]", each)}
            for field in self._settings.identity.fields:
                if field.is_secret and field.value not in public:
                    self._masker.add(field.value)

    async def _reach_home(self) -> Observation:
        settings = self._settings
        if self.ask_for_pass:
            self._take(await self.ask_for_pass())
        elif settings.identity.storage_state:
            self._adopt(read_saved_sign_in(settings.identity.storage_state))
        home = await self._visit_home()
        if settings.identity.storage_state and shut_out(home) and self.storage.jar.shared:
            # The app's data may have been put back to when the file was made.
            self._adopt(read_saved_sign_in(settings.identity.storage_state, as_saved=True))
            home = await self._visit_home()
        while self._answer_the_prompt():
            await self._visit_home()
        if self._launcher.connection.challenges:  # the first visit began with a 401
            home = await self._visit_home()
        if reason := why_down(home):
            raise self._down(reason)
        if settings.identity.stays_signed_out:
            return home
        if settings.identity.storage_state and is_wall(home.after) and is_sign_in_path(self.url):
            home = await self._other_home(origin_of(self.url) + "/") or home
        if await self._needs_the_door(home):
            outside = None if settings.identity.storage_state else home
            await self._pass_the_door(required=shut_out(home))
            home = await self._verified_home(outside)
            if self.sign_in_steps:
                self._emit(Notice("Signed in."))
        elif origin_of(home.after.url) == origin_of(self.url) and is_sign_in_path(self.url):
            self.url = home.after.url
        if self._signed_in:
            home = await self._past_the_doorstep(home) or home
        if any(each.status == 404 for each in home.documents) and not settings.follows_steps:
            raise Blocked(f"{self.url} answers 404. Give the address of the app's first page.")
        self._usual = signs_of_expiry(home)
        self._harmless |= self._usual
        self._served = served_data(home)
        return home

    async def _needs_the_door(self, home: Observation) -> bool:
        """A saved sign-in is good enough only while it makes a difference."""
        settings = self._settings
        if shut_out(home):
            return True
        if not settings.identity.storage_state or self.ask_for_pass:
            return (
                bool(self._door or settings.identity.login_url)
                and not settings.identity.storage_state
            )
        if await self._proof().is_given(self.url, home, None, ()):
            return False
        if not self._door:
            raise Blocked(
                f"The saved sign-in is no longer good: with {settings.identity.storage_state}, "
                "the app shows the same as to a visitor who is signed out. Give credentials, or "
                f"{BY_HAND}. To test without signing in, do not name that file, or delete it."
            )
        self.storage, self._signed_in = Storage(), False
        return True

    @property
    def signed_in(self) -> bool:
        return self._signed_in

    @property
    def sign_in_steps(self) -> list[SignInStep]:
        """Of the last sign-in by a form."""
        return self._door.steps if self._door else []

    @property
    def recorded_sign_in(self) -> RecordedSignIn | None:
        """The same, as it may be stored."""
        if not (self._door and self._door.steps):
            return None
        return record_sign_in(self._door, origin_of(self.url), self._masker)

    async def check(self) -> None:
        """Raises Blocked if the app is down, and signs in again if need be."""
        async with self._checking:
            await self._mend()

    async def issue_pass(self) -> RemoteSignIn:
        """A token that rotates cannot be shared, so then each pass has its own sign-in."""
        firewall = self._browser.firewall
        async with self._checking:
            own = storage = self.storage
            if self._door and (firewall.refreshes.rotates or storage.jar.shared):
                self.storage = Storage()
                await self._pass_the_door(required=True, again=True)
                storage, self.storage = self.storage, own
        prompted = any(not each.by_proxy for each in self._launcher.connection.challenges.values())
        return RemoteSignIn(firewall.policy, storage, self._signed_in, self._landing, prompted)

    async def renew_pass(self) -> RemoteSignIn:
        await self.check()
        return await self.issue_pass()

    async def reset(self, tab: Tab) -> None:
        await tab.open(self.storage)

    async def vet(self, tab: Tab, seen: Observation) -> None:
        """If `seen` shows a lost sign-in, an absent app or a crash, mends that and interrupts."""
        self._mishaps.forget_what_works(seen)
        outages = signs_of_outage(seen)
        expiries = signs_of_expiry(seen)
        if seen.arrived and self._shows_the_form(seen.after):
            expiries.add(f"form at {route_path(seen.after.url)}")
        expiries = expiries - self._harmless if self._signed_in else set()
        if not outages and not expiries:
            return
        async with self._checking:
            if self._failure:
                raise self._failure
            began = time.monotonic()
            try:
                require_room()
                mended = tab.started_from is not self.storage or await self._mend()
                if not mended and expiries and self.storage.jar.take_turns():
                    self._outdate_tabs()
                mended |= tab.started_from is not self.storage
            except Blocked as failure:
                self._failure = failure
                raise
            if mended:  # no route pays for the wait with its own time
                self._launcher.connection.rate_limiter.held += time.monotonic() - began
            # The app may have come back before it was asked, or while another tab waited for it.
            mended = mended or self._mishaps.may_have_hit(seen)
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

    def _answer_the_prompt(self) -> bool:
        """For the browser's own password prompt. True if the user has now given an account."""
        connection = self._launcher.connection
        for origin, challenge in connection.challenges.items():
            if obstacle := why_challenged(
                origin, challenge, connection.network, origin_of(self.url)
            ):
                ask = self._settings.identity.ask_credentials
                given = ask() if ask and not (challenge.refused or challenge.by_proxy) else None
                if given is None:
                    raise Blocked(obstacle)
                self._masker.add(given.password)
                account = HttpAccount(given.username, given.password)
                connection.network = replace(connection.network, http_account=account)
                return True
        return False

    async def _mend(self) -> bool:
        """Tells whether anything was wrong."""
        home = await self._visit_home()
        was_down = self._outage(home) is not None
        give_up = time.monotonic() + _RESTART_SECONDS
        while outage := self._outage(home):
            if time.monotonic() > give_up:
                raise outage
            await asyncio.sleep(1)
            home = await self._visit_home()
        if was_down:
            self._emit(Notice("The app was away, and is back."))
        if not self._signed_in or not await self._has_expired(home):
            return was_down
        if await self._share_cookies() and not await self._has_expired(await self._visit_home()):
            return True
        self._emit(Notice("The sign-in has expired."))
        self.storage = Storage()
        await self._pass_the_door(required=True, again=True)
        await self._verified_home()
        self._emit(Notice("Signed in."))
        return True

    def _outage(self, home: Observation) -> Blocked | None:
        if reason := why_down(home):
            return self._down(reason)
        if lost := lost_back_end(home, self._served):
            return self._down(lost.failure or f"status {lost.status}", lost.url.partition("?")[0])
        return None

    async def _has_expired(self, home: Observation) -> bool:
        """The start page may be open to all, so the page that the sign-in led to is asked too."""
        if self._keeps_out(home) or signs_of_expiry(home) - self._usual:
            return True
        return self._landing not in (None, self.url) and self._keeps_out(
            await self._visit_home(self._landing)
        )

    async def _other_home(self, url: str) -> Observation | None:
        """Makes `url` the start page if it lets us in, as the given one only shows the form."""
        home = await self._visit_home(url)
        if self._keeps_out(home) or any((each.status or 404) >= 400 for each in home.documents):
            return None
        self.url = url
        return home

    async def _past_the_doorstep(self, home: Observation) -> Observation | None:
        """Moves the start page on from a sign-in page that now only offers to continue."""
        button = way_onward(home.after)
        at_the_door = is_sign_in_address(home.after.url)
        was_the_form = self._door and self._door.form.asked_at == route_path(home.after.url)
        if self._landing not in (None, home.after.url) and (
            at_the_door or (button and was_the_form)
        ):
            return await self._other_home(self._landing)
        if not (at_the_door and button):
            return None
        async with self._browser.tab(self.storage) as tab:
            await tab.perform(navigate(self.url))
            seen = await tab.perform(Step(action="click", locator=button.locator()))
            url = seen.after.url
            if not tab.owns(url) or is_sign_in_address(url):
                return None
            self.storage = await tab.storage()
        return await self._other_home(url)

    async def _share_cookies(self) -> bool:
        """True if the app has replaced cookies that the tabs did not share so far."""
        if is_news := await self.storage.jar.share_all():
            self._outdate_tabs()
        return is_news

    def _outdate_tabs(self) -> None:
        """A tab that is open now and loses its sign-in has a reason, and is started afresh."""
        self.storage = copy.copy(self.storage)

    async def _visit_home(self, url: str | None = None) -> Observation:
        seen = await self._visit(url)
        return await self._visit(url) if shut_out(seen) and await self._share_cookies() else seen

    async def _visit(self, url: str | None, storage: Storage | None = None) -> Observation:
        async with self._browser.tab(storage or self.storage) as tab:
            seen = await tab.perform(navigate(url or self.url), picture=True)
            if seen.died == "crashed":
                require_room()
                seen = await tab.perform(seen.step, picture=True)
            if not seen.after.url.startswith("http") or seen.after.controls:
                return seen
            later = await tab.perform(Step(action="wait", value="0.5"))  # for a late redirect
            return replace(seen, after=later.after, stops=seen.stops + later.stops)

    async def _verified_home(self, outside: Observation | None = None) -> Observation:
        """`outside` is a visit of the start page from before the sign-in."""
        home = await self._visit_home()
        if self._keeps_out(home) and self._landing:
            home = await self._other_home(self._landing) or home
        if any(each.status in (401, 403) for each in home.documents):
            status = home.documents[-1].status
            raise Blocked(
                f"{self.url} answers {status}, also after signing in. Give an account that may "
                f"open it, or {BY_HAND}."
            )
        sign_in = self._door.form if self._door and self._door.steps else None
        if self._keeps_out(home):
            raise Blocked(
                "After the sign-in, a new tab is asked to sign in again. The app may keep its "
                "token in memory only; then test a build that stores it."
                + (f" Or it refused the password. {sign_in.advice()}" if sign_in else "")
            )
        if not sign_in:
            return home
        outside = outside if outside and outside.step.target == self.url else None
        if not await self._proof().is_given(self.url, home, outside, filter(None, [self._landing])):
            raise Blocked(
                "The sign-in failed: the password was sent once, and the app still shows the same "
                f"as to a visitor who is signed out. {sign_in.advice(self._without_it())}"
            )
        if await self._proof().is_held_at(home):
            raise Blocked(
                "The sign-in does not lead into the app: every address shows only "
                f"{quoted(home.after.text[:160])}. Give an account that is ready for use, or "
                f"{BY_HAND}."
            )
        return home

    def _proof(self) -> SignInVerifier:
        def as_stranger(url: str) -> Awaitable[Observation]:
            return self._visit(url, Storage())

        doors = self._door.form.doors if self._door else ()
        return SignInVerifier(self._visit_home, as_stranger, self._keeps_out, doors)

    def _keeps_out(self, seen: Observation) -> bool:
        return shut_out(seen) or self._shows_the_form(seen.after)

    def _shows_the_form(self, page: Snapshot) -> bool:
        """The one that took the password, which may not look like a sign-in at all."""
        asks = self._door is not None and self._door.form.is_asked_by(page)
        return asks and not offers_sign_out(page)

    def _without_it(self) -> str:
        return f"To test without signing in, {self._settings.identity.opt_out_hint}."

    async def _pass_the_door(self, *, required: bool, again: bool = False) -> None:
        """In a browser of its own, as it lets through more than the sweep's does."""
        if self.ask_for_pass:
            self._take(await self.ask_for_pass())
            return
        settings, main = self._settings, self._browser.firewall
        async with (
            self._launcher.browser(main.policy, Mode.SIGN_IN, settings.limits) as browser,
            browser.tab(self.storage) as tab,
        ):
            seen = await tab.perform(navigate(urljoin(self.url, settings.identity.login_url or "")))
            if reason := why_down(seen):
                raise self._down(reason, seen.step.target)
            walled = shut_out(seen) or settings.identity.login_url is not None or again
            if walled and self._door is None:
                self._door = await self._ask_for_credentials()
            door, firewall = self._door, browser.firewall
            is_in = door is not None and await door.enter_by_name(tab, firewall, self.url)
            searcher = None if self._used_http_authentication() else door
            if searcher and not is_in:
                is_in = await searcher.enter_by_search(tab, firewall, self.url)
            if required and not (is_in or walled):  # the way only led through another origin
                await self._follow_the_app(tab, browser, signed_in=False)
                self.storage = await tab.storage()
                if searcher:
                    is_in = await searcher.enter_by_search(tab, firewall, self.url)
            if door and is_in:
                door.passed = list(firewall.passed)
                await self._follow_the_app(tab, browser, signed_in=True)
                self._adopt(await tab.storage())
            elif walled:
                raise Blocked(
                    f"{self.url} wants a sign-in, but no form was found. Give its address with "
                    f"--login-url, or {BY_HAND}."
                )
            elif self._used_http_authentication():
                self._emit(Notice("Signed in by HTTP authentication."))
            elif self._door:
                raise Blocked(
                    f"The credentials were not used: no sign-in form was found at {self.url} or "
                    f"behind its links and buttons. Give the form's address with --login-url, or "
                    f"{BY_HAND}. {self._without_it()}"
                )

    def _used_http_authentication(self) -> bool:
        """Whether the credentials answered the browser's own prompt."""
        connection, given = self._launcher.connection, self._settings.identity.credentials
        is_ours = given and connection.network.http_account == HttpAccount(
            given.username, given.password
        )
        return bool(is_ours) and origin_of(self.url) in connection.challenges

    async def _follow_the_app(self, tab: Tab, browser: GuardedBrowser, *, signed_in: bool) -> None:
        """Where the start URL ends up is the app's: `http:` may become `https:`, say."""
        main = self._browser.firewall
        landed = tab.snapshot.url
        # The form may be an identity provider's, and leave the tab there.
        if not signed_in or origin_of(landed) != origin_of(self.url):
            await tab.perform(navigate(self.url))
            if not (is_wall(tab.snapshot) and is_sign_in_path(self.url)):
                landed = tab.snapshot.url
        origins = browser.firewall.policy.origins
        if origin_of(landed) not in ("", origin_of(self.url)):
            if is_sign_in_address(landed) or (landed == tab.snapshot.url and is_wall(tab.snapshot)):
                raise Blocked(f"The sign-in stops short at {origin_of(landed)}; {BY_HAND}.")
            if self._settings.check_host:
                self._settings.check_host(landed)
            self.url = landed
            origins |= {origin_of(landed)}
        elif is_sign_in_path(self.url) and origin_of(landed):
            self.url = landed
        if signed_in and not is_sign_in_address(landed):
            self._landing = landed
        providers = browser.firewall.policy.providers
        main.policy = replace(
            main.policy, origins=main.policy.origins | origins, providers=providers
        )

    async def _ask_for_credentials(self) -> FormEntry:
        ask = self._settings.identity.ask_credentials
        if credentials := ask() if ask else None:
            return FormEntry(credentials, self._settings, self._masker, self._browser)
        expired = (
            "The saved sign-in is no longer good. " if self._settings.identity.storage_state else ""
        )
        raise Blocked(
            f"{expired}{self.url} asks for a sign-in. Set AGENT_TEST_USERNAME and "
            f"AGENT_TEST_PASSWORD, name a file that does with --env-file, or {BY_HAND}."
        )

    def _take(self, given: RemoteSignIn) -> None:
        firewall = self._browser.firewall
        firewall.policy = replace(given.policy, memory=firewall.policy.memory)
        self._adopt(given.storage)
        self._signed_in, self._landing = given.signed_in, given.landing

    def _adopt(self, storage: Storage) -> None:
        self.storage, self._signed_in = storage, True
        for secret in storage.secrets():
            self._masker.add(secret)

    def _down(self, reason: str, url: str = "") -> Blocked:
        return Blocked(explain_outage(url or self.url, reason, self._settings.network))
