"""The engine behind `run` and `routes`: a guarded browser that is inside the app."""

import asyncio
import contextlib
import itertools
import math
import time
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Hashable,
    Iterable,
    Iterator,
    Sequence,
)
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from agent_test.agents.browsing.sessions import IDLE_SECONDS, Sessions
from agent_test.browser.agent_browser import AgentBrowser
from agent_test.browser.finder import ensure_browser
from agent_test.browser.guarded import GuardedBrowser, open_launcher
from agent_test.browser.storage import Storage
from agent_test.browser.tab import Tab
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine.access import Access, RemoteSignIn
from agent_test.engine.base_path import base_path
from agent_test.engine.browser_restart import outlasting
from agent_test.engine.outage_pages import OutageWatch
from agent_test.engine.side_effects import SideEffects
from agent_test.engine.site import Site
from agent_test.engine.workers import workers_for_this_machine
from agent_test.model.errors import AgentTestError
from agent_test.model.events import Listener, Notice
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import RoutePatterns, route_path
from agent_test.model.recordings import Checkpoint
from agent_test.model.routes import Discovery
from agent_test.model.secrets.masking import Masker
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.model.steps import navigate
from agent_test.model.traffic import Acted
from agent_test.model.urls import origin_of
from agent_test.policy import Policy
from agent_test.policy.gate import WriteGate
from agent_test.policy.hosts import check_host
from agent_test.routes.checkpoints import with_checkpoints
from agent_test.routes.crawl import peek
from agent_test.routes.index import RouteIndex
from agent_test.routes.search import RouteSearch
from agent_test.run.state.store import FileRunStore
from agent_test.run.sweep import Sweep
from agent_test.run.write_stage import WriteStage
from agent_test.sweep.client_routing import HEAVY_SCRIPT_BYTES, learn_shortcut
from agent_test.sweep.links import FoundLink, leads_on
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.writes.writer import Writer, open_writer

T = TypeVar("T")

_MAIN_PROCESS = (
    "The app runs with a throw-away profile. Its main process is outside the firewall: what it "
    "writes to files or servers cannot be stopped."
)


class Engine:
    def __init__(
        self,
        settings: Settings,
        browser: GuardedBrowser,
        access: Access,
        outages: OutageWatch,
        site: Site,
        home: Observation,
        began: float,
    ) -> None:
        self._settings = settings
        self._browser = browser
        self._access = access
        self._outages = outages
        self._site = site
        self._home = home
        self._began = began
        self._tabs: list[Tab] = []
        self._tried_before: dict[Hashable, str] = {}
        # Sweeps elsewhere, as on a cluster. What it leaves is then done here.
        self.delegate: Callable[[RunStore], Awaitable[None]] | None = None

    @property
    def url(self) -> str:
        """The start page, after any redirect."""
        return self._access.url

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def access(self) -> Access:
        return self._access

    @property
    def signed_in(self) -> bool:
        return self._access.signed_in

    @property
    def recorded_sign_in(self) -> RecordedSignIn | None:
        return self._access.recorded_sign_in

    @property
    def masker(self) -> Masker:
        return self._site.masker

    @property
    def username(self) -> str:
        credentials = self._settings.credentials
        return credentials.username if credentials else ""

    @property
    def storage(self) -> Storage:
        """The sign-in that tabs start from."""
        return self._access.storage

    def refuse_outage_page(self, page: str) -> None:
        """Raises Outage if the start page still has the fingerprint that cut a run short."""
        with _one_error(self._site.masker):
            self._outages.refuse(page)

    async def check(self) -> None:
        """Raises Blocked if the app is away, and signs in again if need be."""
        await self._access.check()
        await self._outages.wait_out()

    def owns(self, url: str) -> bool:
        return self._browser.firewall.owns(url)

    def check_write_host(self, url: str) -> None:
        (self._settings.check_write_host or partial(check_host, allow_host=False))(url)

    async def try_writes(self, run_store: FileRunStore) -> bool:
        """False if --max-minutes cut it short."""
        minutes = self._settings.max_minutes
        deadline = self._began + 60 * minutes if minutes else math.inf
        with _one_error(self._site.masker):
            async with self.writer(run_store.folder) as writer:
                return await WriteStage(writer, run_store).run(lambda: time.monotonic() < deadline)

    def writer(self, folder: OutputFolder) -> contextlib.AbstractAsyncContextManager[Writer]:
        return open_writer(self, folder)

    @property
    def site(self) -> Site:
        return self._site

    def tab(self) -> contextlib.AbstractAsyncContextManager[Tab]:
        return self._browser.tab(self._access.storage)

    def keep_side_effects(
        self, known: Iterable[Acted], store: Callable[[Discovery], object]
    ) -> None:
        """Sends no GET like the `known` ones, and stores each new one as soon as it is noticed."""
        site = self._site

        def report(acted: Acted) -> None:
            acted = site.masker.record(acted)
            store(Discovery(acted=[acted]))
            site.emit(Notice(f"GET {acted.url} may have changed data: {acted.reason}."))

        self._browser.firewall.policy.memory.acted.update((each.kind, each) for each in known)
        if site.side_effects:
            site.side_effects.report = report

    async def discover(self, listed: Sequence[str] = (), *, scout: bool) -> Discovery:
        search = RouteSearch(self._settings, self._access, self._site, self._home, self._workers)
        return await self._stage(
            lambda: search.from_list(listed) if listed else search.by_crawl(scout)
        )

    async def discover_from(self, checkpoints: Sequence[Checkpoint]) -> Discovery:
        """Their routes, which have `ways`, among those that are in sight without them."""
        site, tab = self._site, (await self._workers())[0]
        route_index, leads = RouteIndex(site), [FoundLink(self.url), *leads_on(self._home.after)]
        with _one_error(site.masker):
            for path in dict.fromkeys(route_path(each.snapshot.url) for each in checkpoints):
                if page := await peek(site, tab, site.origin + path):
                    leads += leads_on(page)
            await route_index.absorb(leads, partial(peek, site, tab))
        return with_checkpoints(route_index, checkpoints, site)

    async def sweep_on(self, run_store: RunStore, minutes: float | None) -> None:
        """A further sweep, on a clock of its own. Shared controls that were tried stay tried."""
        site, due = self._site, {route.path for route in run_store.pending()}
        self._began, self._settings = time.monotonic(), replace(self._settings, max_minutes=minutes)
        site.ends_at = self._began + 60 * (minutes or math.inf)
        self._tried_before = {once: on for once, on in site.tried_once.items() if on not in due}
        await self.sweep(run_store)

    async def sweep(self, run_store: RunStore) -> bool:
        """False if --max-minutes cut it short."""
        if self.delegate:
            with _one_error(self._site.masker):
                await self.delegate(run_store)
        return await self._stage(partial(self._sweep, run_store))

    async def _stage(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        lost, site = self._browser.lost, self._site

        async def attempt() -> T:
            if next(attempts) or not all(tab.is_open for tab in self._tabs):
                await asyncio.gather(*(tab.close() for tab in self._tabs))
                self._tabs.clear()
                site.confirmed.clear()  # the proofs of the routes in flight are gone
            return await work()

        attempts = itertools.count()
        with _one_error(site.masker):
            return await outlasting(lost, attempt, site.emit)

    async def _sweep(self, run_store: RunStore) -> bool:
        site = self._site
        known = run_store.known()
        self.keep_side_effects(known.acted, run_store.join)
        site.folder = RoutePatterns(known.routes)
        site.tried_once = dict(self._tried_before)
        site.widgets.clear()
        is_due = site.folder.pattern(self._home.after.url) in (r.path for r in run_store.pending())
        site.unswept_start = None if is_due else self._home.after
        sweep = Sweep(site, run_store, self._began, self._settings.max_minutes, self._home.picture)
        return await sweep.run(
            await self._workers(len(run_store.pending())), is_part=self._settings.is_part
        )

    def sessions(
        self, idle_seconds: float = IDLE_SECONDS
    ) -> contextlib.AbstractAsyncContextManager[Sessions]:
        """The agents' browser, which serves `agent-test browser` while it is open."""
        credentials = self._settings.credentials
        return Sessions(
            self._site,
            lambda: self._browser.new_tab(self._access.storage),
            credentials.password if credentials else None,
        ).serving(idle_seconds)

    @contextlib.asynccontextmanager
    async def own_browser(
        self, gate: WriteGate | None, driver: AgentBrowser | None
    ) -> AsyncIterator[Callable[[], Awaitable[Tab]]]:
        """Opens signed-in tabs in a browser apart, as a gate or a driver reaches all of one."""
        browser = self._browser.twin(gate, driver)
        try:
            yield lambda: browser.new_tab(self._access.storage)
        finally:
            await browser.close()

    async def _workers(self, routes: int = 0) -> list[Tab]:
        is_heavy = self._home.after.script_bytes >= HEAVY_SCRIPT_BYTES
        usual = 1 if self._settings.desktop else workers_for_this_machine(routes, is_heavy=is_heavy)
        while len(self._tabs) < (self._settings.workers or usual):
            self._tabs.append(await self._browser.new_tab(self._access.storage))
            if len(self._tabs) == 1:
                await learn_shortcut(self._site, self._tabs[0], self._home.after)
        return self._tabs


@contextlib.asynccontextmanager
async def open_engine(
    settings: Settings,
    emit: Listener,
    masker: Masker | None = None,
    ask_for_pass: Callable[[], Awaitable[RemoteSignIn]] | None = None,
) -> AsyncIterator[Engine]:
    executable = settings.desktop or ensure_browser(
        headed=settings.headed, say=lambda text: emit(Notice(text))
    )
    began = time.monotonic()
    masker = masker or Masker()
    for secret in settings.network.secrets():
        masker.add(secret)
    origins = frozenset(map(origin_of, (settings.url, *settings.origins)))
    policy = Policy(origins, settings.allow, barred_verbs=settings.barred_verbs)
    async with (
        open_launcher(
            executable,
            headed=settings.headed,
            network=settings.network,
            device=settings.device,
            say=lambda text: emit(Notice(text)),
        ) as launcher,
        launcher.browser(policy, limits=settings.limits) as browser,
    ):
        if launcher.app:
            launcher.app.home = settings.url
            emit(Notice(_MAIN_PROCESS))
        launcher.connection.rate_limiter.say = lambda text: emit(Notice(text))
        launcher.connection.masker = masker
        access = Access(settings, launcher, browser, masker, emit)
        access.ask_for_pass = ask_for_pass
        with _one_error(masker):
            home = await outlasting(launcher.lost, access.enter, emit)
        base = base_path(access.url, home.after)
        if base != "/" and not settings.follows_steps:
            emit(Notice(f"Staying under {base}."))
        outages = OutageWatch(access, browser, home.after, emit)
        # A desktop app has one window, and given steps judge each page themselves.
        vet = access.vet if settings.desktop or settings.follows_steps else outages.vet

        async def load_apart(url: str) -> Snapshot:
            async with browser.tab(access.storage) as tab:
                return (await tab.perform(navigate(url))).after

        side_effects = SideEffects(policy.memory, load_apart)
        side_effects.remember(home)
        site = Site(
            origin_of(access.url),
            base,
            RoutePatterns(),
            settings.limits,
            masker,
            emit,
            vet=vet,
            reset=access.reset,
            start_path=route_path(home.after.url),
            checks=settings.checks,
            rate_limiter=launcher.connection.rate_limiter,
            side_effects=None if launcher.app else side_effects,
            ends_at=began + 60 * (settings.max_minutes or math.inf),
        )
        yield Engine(settings, browser, access, outages, site, home, began)


@contextlib.contextmanager
def _one_error(masker: Masker) -> Iterator[None]:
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
