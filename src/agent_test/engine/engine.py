"""Opens an app in a guarded browser, signs in, and gives out tabs."""

import asyncio
import contextlib
import itertools
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from agent_test.browser.guarded import GuardedBrowser, Launcher, open_launcher
from agent_test.browser.launch.finder import ensure_browser
from agent_test.browser.network.connection import StepWatcher
from agent_test.browser.network.cookie_jar import Cookie
from agent_test.browser.network.storage import Storage
from agent_test.browser.page.agent_browser import AgentBrowser
from agent_test.browser.tab import Tab
from agent_test.config.settings import Settings
from agent_test.engine.base_path import base_path
from agent_test.engine.browser_restart import retry_on_browser_death
from agent_test.engine.outage_pages import OutageWatch
from agent_test.engine.side_effects import SideEffects
from agent_test.engine.sign_in.flow import FetchSignIn
from agent_test.engine.site import Site, SweepState
from agent_test.engine.user import UserSession
from agent_test.model.errors import AgentTestError
from agent_test.model.events import Listener, Notice
from agent_test.model.identity import Identity
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import RoutePatterns, route_path
from agent_test.model.routes import Discovery, Route
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.steps import navigate
from agent_test.model.traffic import SuspectGet
from agent_test.model.urls import origin_of
from agent_test.policy import Policy
from agent_test.policy.gate import WriteGate
from agent_test.policy.hosts import check_host

T = TypeVar("T")
_LONGEST_ADDRESS = 100  # characters, in a line of the terminal

_MAIN_PROCESS = (
    "The app runs with a throw-away profile. Its main process is outside the firewall: what it "
    "writes to files or servers cannot be stopped."
)


@dataclass
class Engine:
    """An app that is open in a guarded browser, and signed in. `open_engine` makes one."""

    settings: Settings
    user: UserSession
    site: Site
    home: Observation  # the load of the start page
    began: float  # by `time.monotonic`: --max-minutes counts from here
    _launcher: Launcher
    _browser: GuardedBrowser
    _outages: OutageWatch
    kept_tabs: list[Tab] = field(default_factory=list)  # reused from one piece of work to the next
    _store_acted: Callable[[Discovery], object] = lambda _: None

    @property
    def url(self) -> str:
        """The start page, after any redirect."""
        return self.user.url

    @property
    def signed_in(self) -> bool:
        return self.user.signed_in

    @property
    def recorded_sign_in(self) -> RecordedSignIn | None:
        return self.user.recorded_sign_in

    @property
    def masker(self) -> Masker:
        return self.site.masker

    @property
    def username(self) -> str:
        return self.settings.identity.username or ""

    @property
    def storage(self) -> Storage:
        """The sign-in that tabs start from."""
        return self.user.storage

    def tab(self) -> contextlib.AbstractAsyncContextManager[Tab]:
        """A signed-in tab, which is closed at the end of the block."""
        return self._browser.tab(self.user.storage)

    async def new_tab(self) -> Tab:
        """A signed-in tab, which the caller closes."""
        return await self._browser.new_tab(self.user.storage)

    @contextlib.asynccontextmanager
    async def as_identity(self, identity: Identity) -> AsyncIterator["Engine"]:
        """The same app as another user, under the same policy, limits and clock.

        It has a browser of its own, so that neither user is ever sent the other's refreshed token.
        The network settings are shared, and with them any account for HTTP authentication.
        """
        settings = replace(self.settings, identity=identity)
        policy, site = self._browser.firewall.policy, self.site
        async with self._launcher.browser(policy, limits=settings.limits) as browser:
            yield await _enter_app(
                settings, self._launcher, browser, site.masker, site.emit, self.began
            )

    @contextlib.asynccontextmanager
    async def own_browser(
        self, gate: WriteGate | None, driver: AgentBrowser | None
    ) -> AsyncIterator[Callable[[], Awaitable[Tab]]]:
        """Opens signed-in tabs in a second browser, as a gate or a driver affects all of one."""
        browser = self._browser.another(gate, driver)
        try:
            yield lambda: browser.new_tab(self.user.storage)
        finally:
            await browser.close()

    async def retry_on_crash(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Does the work, and begins it again with new tabs if the browser dies meanwhile."""
        attempts = itertools.count()

        async def attempt() -> T:
            if next(attempts) or not all(tab.is_open for tab in self.kept_tabs):
                await self.close_kept_tabs()
                self.site.sweep.confirmed.clear()  # the proofs of the unfinished routes are gone
            return await work()

        with raising_first_error(self.masker):
            return await retry_on_browser_death(self._browser.lost, attempt, self.site.emit)

    async def close_kept_tabs(self) -> None:
        await asyncio.gather(*(tab.close() for tab in self.kept_tabs))
        self.kept_tabs.clear()

    async def check(self) -> None:
        """Raises Blocked if the app is down, and signs in again if need be."""
        await self.user.check()
        await self._outages.wait_for_app()

    def refuse_outage_page(self, page: str) -> None:
        """Raises Outage if the start page still has the fingerprint that cut a run short."""
        with raising_first_error(self.masker):
            self._outages.refuse(page)

    def owns(self, url: str) -> bool:
        """Whether the URL is at one of the app's origins."""
        return self._browser.firewall.owns(url)

    def check_write_host(self, url: str) -> None:
        """Raises BadInput if the user has not allowed writes to the URL's host."""
        (self.settings.check_write_host or partial(check_host, allow_host=False))(url)

    def use_routes(self, routes: Iterable[Route]) -> None:
        """From now on, addresses are folded into the patterns of these routes."""
        self.site.patterns = RoutePatterns(routes, self.settings.patterns)

    def keep_side_effects(
        self, known: Iterable[SuspectGet], store: Callable[[Discovery], object]
    ) -> None:
        """Sends no GET like the `known` ones, and stores each new one as soon as it is noticed."""
        self._store_acted = store
        self._browser.firewall.policy.memory.acted.update((each.kind, each) for each in known)
        if self.site.side_effects:
            self.site.side_effects.report = self.stop_like

    def stop_like(self, acted: SuspectGet) -> None:
        """Reports a request that may have changed data, and sends no other of its kind."""
        self._browser.firewall.policy.memory.acted[acted.kind] = acted
        acted = self.masker.record(acted)
        self._store_acted(Discovery(acted=[acted]))
        address = acted.url[:_LONGEST_ADDRESS] + "…" * (len(acted.url) > _LONGEST_ADDRESS)
        self.site.emit(Notice(f"{acted.method} {address} may have changed data: {acted.reason}."))

    def watch_steps(self, watcher: StepWatcher) -> None:
        """It is shown each step of every tab, before the next step of that tab."""
        self._launcher.connection.step_watcher = watcher

    def restart_clock(self, minutes: float | None) -> None:
        """Gives the work that follows a time limit of its own."""
        self.began, self.settings = time.monotonic(), replace(self.settings, max_minutes=minutes)
        self.site.ends_at = self.began + 60 * (minutes or math.inf)


@contextlib.asynccontextmanager
async def open_engine(
    settings: Settings,
    emit: Listener,
    masker: Masker | None = None,
    fetch_sign_in: FetchSignIn | None = None,
) -> AsyncIterator[Engine]:
    """Starts the browser and enters the app. Raises Blocked if the app does not let us in."""

    def say(text: str) -> None:
        emit(Notice(text))

    executable = settings.desktop or ensure_browser(headed=settings.headed, say=say)
    began = time.monotonic()
    masker = masker or Masker()
    for secret in (*settings.network.secrets(), *settings.secrets):
        masker.add(secret)
    origins = frozenset(map(origin_of, (settings.url, *settings.origins)))
    verbs, copied = settings.guardrail_verbs, frozenset(settings.copied_origins)
    policy = Policy(origins, settings.allow, guardrail_verbs=verbs, copied_origins=copied)
    async with (
        open_launcher(
            executable,
            headed=settings.headed,
            network=settings.network,
            device=settings.device,
            say=say,
        ) as launcher,
        launcher.browser(policy, limits=settings.limits) as browser,
    ):
        if launcher.app:
            launcher.app.home = settings.url
            say(_MAIN_PROCESS)
        launcher.connection.rate_limiter.say = say
        launcher.connection.masker = masker
        engine = await _enter_app(settings, launcher, browser, masker, emit, began, fetch_sign_in)
        if engine.site.base != "/" and not settings.follows_steps:
            say(f"Staying under {engine.site.base}.")
        yield engine


async def _enter_app(
    settings: Settings,
    launcher: Launcher,
    browser: GuardedBrowser,
    masker: Masker,
    emit: Listener,
    began: float,
    fetch_sign_in: FetchSignIn | None = None,
) -> Engine:
    """Signs in as `settings.identity`, and loads the start page."""
    user = UserSession(settings, launcher, browser, masker, emit, fetch_sign_in)
    with raising_first_error(masker):
        home = await retry_on_browser_death(launcher.lost, user.start, emit)
    base = base_path(user.url, home.after)
    outages = OutageWatch(user, browser, home.after, emit)
    # A desktop app has one window, and given steps judge each page themselves.
    check_session = (
        user.check_step if settings.desktop or settings.follows_steps else outages.check_step
    )

    async def load_apart(url: str, cookies: list[Cookie]) -> Snapshot:
        storage = user.storage.with_cookies(cookies) if cookies else user.storage
        async with browser.tab(storage) as tab:
            return (await tab.perform(navigate(url))).after

    side_effects = SideEffects(browser.firewall.policy.memory, load_apart)
    side_effects.remember(home, [])
    site = Site(
        origin_of(user.url),
        base,
        RoutePatterns(rules=settings.patterns),
        settings.limits,
        masker,
        emit,
        check_session=check_session,
        reset=user.reset,
        start_path=route_path(home.after.url),
        checks=settings.checks,
        rate_limiter=launcher.connection.rate_limiter,
        side_effects=None if launcher.app else side_effects,
        ends_at=began + 60 * (settings.max_minutes or math.inf),
        sweep=SweepState(keeps_ways=settings.keeps_ways, keeps_offers=settings.keeps_offers),
    )
    return Engine(settings, user, site, home, began, launcher, browser, outages)


@contextlib.contextmanager
def raising_first_error(masker: Masker) -> Iterator[None]:
    """Of the errors of parallel workers, raises the first, masked if it is for the user."""
    try:
        yield
    except (AgentTestError, ExceptionGroup) as error:
        first: Exception = error
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        if isinstance(first, AgentTestError):
            first.args = (masker.text(str(first)),)
        raise first from None
