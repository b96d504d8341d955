"""Gets one identity into the app: by its saved sign-in, or else by the app's sign-in form."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from urllib.parse import urljoin

from agent_test.browser.guarded import GuardedBrowser, Launcher
from agent_test.browser.network.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.config.settings import Settings
from agent_test.engine.outages import require_answer
from agent_test.engine.sign_in import http_auth
from agent_test.engine.sign_in.by_form import FormAuthenticator
from agent_test.engine.sign_in.recorder import BY_HAND
from agent_test.engine.sign_in.setup import run_setup
from agent_test.engine.sign_in.signs import requires_sign_in
from agent_test.engine.sign_in.state import RemoteSignIn, SignInState
from agent_test.engine.sign_in.verify import is_stuck_at, sees_more_than_a_visitor
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Credentials
from agent_test.model.observation import Observation
from agent_test.model.patterns import route_path
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, navigate
from agent_test.model.text import quoted
from agent_test.model.traffic import Mode
from agent_test.model.urls import origin_of
from agent_test.policy.login_form import (
    continue_button,
    is_sign_in_address,
    is_sign_in_page,
    is_sign_in_path,
)

# On a cluster's worker, which has no credentials: asks the coordinator for a sign-in.
FetchSignIn = Callable[[], Awaitable[RemoteSignIn]]


class SignInFlow:
    """Signs in as `settings.identity`, and leaves the result in `state`.

    Each method raises Blocked, with advice for the user, if the app does not let it in.
    """

    def __init__(
        self,
        state: SignInState,
        settings: Settings,
        launcher: Launcher,
        masker: Masker,
        emit: Listener,
        fetch_sign_in: FetchSignIn | None,
    ) -> None:
        self._state = state
        self._settings = settings
        self._identity = settings.identity
        self._launcher = launcher
        self._masker = masker
        self._emit = emit
        self._fetch_sign_in = fetch_sign_in
        if self._identity.credentials:
            self._use_credentials(self._identity.credentials)

    async def open_start_page(self) -> Observation:
        """Signs in if the identity or the app calls for it, and returns the start page."""
        state, saved = self._state, self._identity.storage_state
        home = await self._first_load()
        if self._identity.stays_signed_out:
            return home
        if saved and is_sign_in_page(home.after) and is_sign_in_path(state.url):
            home = await state.try_as_start_page(origin_of(state.url) + "/") or home
        if await self._needs_sign_in(home):
            signed_out_home = None if saved else home
            await self._sign_in(required=requires_sign_in(home))
            home = await self.verify(signed_out_home)
            if state.form and state.form.steps:
                self._emit(Notice("Signed in."))
        elif origin_of(home.after.url) == origin_of(state.url) and is_sign_in_path(state.url):
            state.url = home.after.url
        if state.signed_in:
            home = await self._leave_sign_in_page(home) or home
        if any(each.status == 404 for each in home.documents) and not self._settings.follows_steps:
            raise Blocked(f"{state.url} answers 404. Give the address of the app's first page.")
        return home

    async def sign_in_again(self) -> None:
        """Replaces the storage with that of a new sign-in."""
        self._state.storage = Storage()
        await self._sign_in(required=True, again=True)

    async def verify(self, signed_out_home: Observation | None = None) -> Observation:
        """Checks that the sign-in has worked, and returns the start page.

        `signed_out_home` is a load of the start page from before the sign-in, which saves one.
        """
        state = self._state
        home = await state.load()
        if state.is_locked_out(home) and state.landing:
            home = await state.try_as_start_page(state.landing) or home
        if any(each.status in (401, 403) for each in home.documents):
            status = home.documents[-1].status
            raise Blocked(
                f"{state.url} answers {status}, also after signing in. Give an account that may "
                f"open it, or {BY_HAND}."
            )
        filler = state.form.filler if state.form and state.form.steps else None
        if state.is_locked_out(home):
            raise Blocked(
                "After the sign-in, a new tab is asked to sign in again. The app may keep its "
                "token in memory only; then test a build that stores it."
                + (f" Or it refused the password. {filler.advice()}" if filler else "")
            )
        if not filler:
            return home
        if signed_out_home and signed_out_home.step.target != state.url:
            signed_out_home = None
        if not await sees_more_than_a_visitor(state, home, signed_out_home):
            raise Blocked(
                "The sign-in failed: the password was sent once, and the app still shows the same "
                f"as to a visitor who is signed out. {filler.advice(self._opt_out())}"
            )
        if await is_stuck_at(state, home):
            raise Blocked(
                "The sign-in does not lead into the app: every address shows only "
                f"{quoted(home.after.text[:160])}. Give an account that is ready for use, or "
                f"{BY_HAND}."
            )
        return home

    async def _first_load(self) -> Observation:
        """Loads the start page with the saved sign-in, if any, and past any HTTP prompt."""
        state, connection = self._state, self._launcher.connection
        if self._identity.setup:
            self._identity = await run_setup(self._identity, self._settings, self._emit)
        saved = self._identity.storage_state
        if self._fetch_sign_in:
            state.use_remote(await self._fetch_sign_in())
        elif saved:
            state.use_file(saved)
        home = await state.load()
        if saved and requires_sign_in(home) and state.storage.jar.shared:
            # The app's data may have been put back to when the file was made.
            state.use_file(saved, as_saved=True)
            home = await state.load()
        origin = origin_of(state.url)
        while http_auth.answer_prompt(connection, self._identity, origin, self._masker):
            await state.load()
        if connection.challenges:  # the first load began with a 401
            home = await state.load()
        require_answer(home, state.url, self._settings.network)
        return home

    async def _needs_sign_in(self, home: Observation) -> bool:
        """A saved sign-in is good enough only while it makes a difference."""
        state, saved = self._state, self._identity.storage_state
        if requires_sign_in(home):
            return True
        if not saved:
            return bool(state.form or self._identity.login_url)
        if self._fetch_sign_in or await sees_more_than_a_visitor(state, home):
            return False
        if not state.form:
            raise Blocked(
                f"The saved sign-in no longer works: with {saved}, the app shows the same as to "
                f"a visitor who is signed out. Give credentials, or {BY_HAND}. To test without "
                "signing in, do not name that file, or delete it."
            )
        state.storage, state.signed_in = Storage(), False
        return True

    async def _sign_in(self, *, required: bool, again: bool = False) -> None:
        """Uses a browser of its own, whose firewall lets the requests of a sign-in through.

        `required` says that the start page does not open without one.
        """
        state, settings, login_url = self._state, self._settings, self._identity.login_url
        if self._fetch_sign_in:
            state.use_remote(await self._fetch_sign_in())
            return
        policy = state.browser.firewall.policy
        async with (
            self._launcher.browser(policy, Mode.SIGN_IN, settings.limits) as browser,
            browser.tab(state.storage) as tab,
        ):
            page = await tab.perform(navigate(urljoin(state.url, login_url or "")))
            require_answer(page, page.step.target, settings.network)
            expects_form = requires_sign_in(page) or login_url is not None or again
            if expects_form and state.form is None:
                self._use_credentials(self._ask_for_credentials())
            form, firewall = state.form, browser.firewall
            is_in = form is not None and await form.try_obvious_form(tab, firewall, state.url)
            searcher = None if self._used_http_auth() else form
            if searcher and not is_in:
                is_in = await searcher.search_for_form(tab, firewall, state.url)
            if required and not (is_in or expects_form):  # it only redirected via another origin
                await self._follow_redirects(tab, browser, signed_in=False)
                state.storage = await tab.storage()
                if searcher:
                    is_in = await searcher.search_for_form(tab, firewall, state.url)
            if form and is_in:
                form.requests = list(firewall.passed)
                await self._follow_redirects(tab, browser, signed_in=True)
                state.use(await tab.storage())
            elif expects_form:
                raise Blocked(
                    f"{state.url} wants a sign-in, but no form was found. Give its address with "
                    f"--login-url, or {BY_HAND}."
                )
            elif self._used_http_auth():
                self._emit(Notice("Signed in by HTTP authentication."))
            elif form:
                raise Blocked(
                    f"The credentials were not used: no sign-in form was found at {state.url} or "
                    f"behind its links and buttons. Give the form's address with --login-url, or "
                    f"{BY_HAND}. {self._opt_out()}"
                )

    async def _follow_redirects(
        self, tab: Tab, browser: GuardedBrowser, *, signed_in: bool
    ) -> None:
        """Takes the origin where the start URL ends up as the app's: it may turn to `https:`."""
        state = self._state
        landed = tab.snapshot.url
        # The form may be an identity provider's, and leave the tab there.
        if not signed_in or origin_of(landed) != origin_of(state.url):
            await tab.perform(navigate(state.url))
            if not (is_sign_in_page(tab.snapshot) and is_sign_in_path(state.url)):
                landed = tab.snapshot.url
        origins = browser.firewall.policy.origins
        if origin_of(landed) not in ("", origin_of(state.url)):
            if is_sign_in_address(landed) or (
                landed == tab.snapshot.url and is_sign_in_page(tab.snapshot)
            ):
                raise Blocked(f"The sign-in got stuck at {origin_of(landed)}; {BY_HAND}.")
            if self._settings.check_host:
                self._settings.check_host(landed)
            state.url = landed
            origins |= {origin_of(landed)}
        elif is_sign_in_path(state.url) and origin_of(landed):
            state.url = landed
        if signed_in and not is_sign_in_address(landed):
            state.landing = landed
        main, providers = state.browser.firewall, browser.firewall.policy.providers
        main.policy = replace(
            main.policy, origins=main.policy.origins | origins, providers=providers
        )

    async def _leave_sign_in_page(self, home: Observation) -> Observation | None:
        """Moves the start page on from a sign-in page that now only offers to continue."""
        state, page = self._state, home.after
        button = continue_button(page)
        is_sign_in_url = is_sign_in_address(page.url)
        had_the_form = state.form and state.form.filler.form_path == route_path(page.url)
        if state.landing not in (None, page.url) and (is_sign_in_url or (button and had_the_form)):
            return await state.try_as_start_page(state.landing)
        if not (is_sign_in_url and button):
            return None
        async with state.browser.tab(state.storage) as tab:
            await tab.perform(navigate(state.url))
            url = (await tab.perform(Step(action="click", locator=button.locator()))).after.url
            if not tab.owns(url) or is_sign_in_address(url):
                return None
            state.storage = await tab.storage()
        return await state.try_as_start_page(url)

    def _use_credentials(self, credentials: Credentials) -> None:
        state = self._state
        state.form = FormAuthenticator(credentials, self._identity, self._masker, state.browser)

    def _ask_for_credentials(self) -> Credentials:
        ask = self._identity.ask_credentials
        if credentials := ask() if ask else None:
            return credentials
        expired = "The saved sign-in no longer works. " if self._identity.storage_state else ""
        raise Blocked(
            f"{expired}{self._state.url} asks for a sign-in. Set "
            f"{self._identity.variables.required}, name a file that does with --env-file, or "
            f"{BY_HAND}."
        )

    def _used_http_auth(self) -> bool:
        origin = origin_of(self._state.url)
        return http_auth.answered_prompt(self._launcher.connection, self._identity, origin)

    def _opt_out(self) -> str:
        return f"To test without signing in, {self._identity.opt_out_hint}."
