"""The guarded browser: Chromium with the write firewall on before any page exists."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright, async_playwright

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.launch.contexts import TabContext, find_device, new_context
from agent_test.browser.launch.electron import ElectronApp
from agent_test.browser.launch.sandbox import FAST_SWITCHES, KEEP_FRAMES, Sandbox, costly_defaults
from agent_test.browser.launch.scratch import (
    as_temporary_folder,
    require_disk_space,
    scratch_folder,
)
from agent_test.browser.network.connection import Connection
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.storage import Storage
from agent_test.browser.page.agent_browser import AgentBrowser
from agent_test.browser.tab import Tab
from agent_test.config.settings import Limits
from agent_test.model.electron import ElectronCommand
from agent_test.model.errors import Blocked
from agent_test.model.network import Network
from agent_test.model.traffic import Mode
from agent_test.policy import Policy
from agent_test.policy.gate import WriteGate
from agent_test.policy.switches import blocking_switches

_CLOSE_SECONDS = 10


class Launcher:
    """Starts guarded browsers. A wider policy, as for signing in, gets a browser of its own."""

    def __init__(
        self,
        playwright: Playwright,
        program: Path | ElectronApp,
        sink: int,
        headed: bool,
        connection: Connection,
        device: str | None,
        sandbox: Sandbox,
    ) -> None:
        self.app = program if isinstance(program, ElectronApp) else None
        self.device = find_device(device, playwright.devices) if device else {}
        self.connection = connection
        self.lost = asyncio.Event()  # set when a browser ends that was not closed
        self._playwright = playwright
        self._executable = program if isinstance(program, Path) else None
        self._sink = sink
        self._headed = headed
        self._sandbox = sandbox

    @contextlib.asynccontextmanager
    async def browser(
        self, policy: Policy, mode: Mode = Mode.READ, limits: Limits | None = None
    ) -> AsyncIterator["GuardedBrowser"]:
        browser = GuardedBrowser(self, Firewall(policy, mode, self.connection), limits or Limits())
        try:
            yield browser
        finally:
            await browser.close()

    async def launch(self, firewall: Firewall, debugger_port: int | None = None) -> Browser:
        async def start(confined: bool) -> Browser:
            return await self._playwright.chromium.launch(
                chromium_sandbox=confined,
                executable_path=self._executable,
                headless=not self._headed,
                handle_sigint=False,
                env=dict(os.environ),  # not the driver's, whose TMPDIR is too long for a socket
                ignore_default_args=costly_defaults(),
                args=[
                    *self.connection.launch_arguments(self._sink),
                    *blocking_switches(KEEP_FRAMES),
                    *FAST_SWITCHES,
                    *([f"--remote-debugging-port={debugger_port}"] if debugger_port else []),
                ],
            )

        try:
            browser = await self._sandbox.launch(start)
        except Error as error:
            require_disk_space()
            fix = (
                "A window needs a screen; on a machine without one, sign in elsewhere and pass "
                "--storage-state, or leave out --headed."
                if self._headed
                else "Run `agent-test doctor`, or set AGENT_TEST_BROWSER to a Chromium that works."
            )
            reason = error.message.splitlines()[0]
            raise Blocked(f"{self._executable} did not start ({reason}). {fix}") from None
        browser.on("disconnected", self.note_loss)
        await firewall.guard(await browser.new_browser_cdp_session())
        return browser

    def note_loss(self, _: Browser) -> None:
        self.lost.set()


class GuardedBrowser:
    """One Chromium with its firewall. The process starts with the first tab."""

    def __init__(
        self,
        launcher: Launcher,
        firewall: Firewall,
        limits: Limits,
        driver: AgentBrowser | None = None,
    ) -> None:
        self._driver = driver
        self.firewall = firewall
        self.limits = limits
        self.lost = launcher.lost
        self._launcher = launcher
        self._app_behavior = AppBehavior()
        self._process: Browser | None = None
        self._apps: list[TabContext] = []  # each is a process, which must not outlive this
        self._starting = asyncio.Lock()

    async def new_tab(self, storage: Storage | None = None) -> Tab:
        """Opens a tab that shares nothing with the others but the sign-in that it starts from."""
        tab = Tab(self._new_context, self.firewall, self._app_behavior, self.limits, self._driver)
        await tab.open(storage or Storage())
        return tab

    @contextlib.asynccontextmanager
    async def tab(self, storage: Storage | None = None) -> AsyncIterator[Tab]:
        tab = await self.new_tab(storage)
        try:
            yield tab
        finally:
            await tab.close()

    def another(self, gate: WriteGate | None, driver: AgentBrowser | None) -> "GuardedBrowser":
        """Returns another browser under the same policy. The caller must close it."""
        firewall = Firewall(
            self.firewall.policy, self.firewall.mode, self.firewall.connection, gate
        )
        firewall.refreshes = self.firewall.refreshes  # they share one rotating token
        return GuardedBrowser(self._launcher, firewall, self.limits, driver)

    async def close(self) -> None:
        if self._driver:
            await self._driver.detach()
        await asyncio.gather(*(each.close() for each in self._apps))
        if self._process:
            self._process.remove_listener("disconnected", self._launcher.note_loss)
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(self._process.close(), _CLOSE_SECONDS)

    async def _new_context(self, storage: Storage) -> TabContext:
        if app := self._launcher.app:
            self._apps.append(context := await app.open(self.firewall, storage))
            return context
        by_hand = self.firewall.mode is Mode.BY_HAND
        return await new_context(
            await self._running(), storage, self._launcher.device, by_hand=by_hand
        )

    async def _running(self) -> Browser:
        async with self._starting:
            if self._process is None or not self._process.is_connected():
                port = self._driver.port if self._driver else None
                self._process = await self._launcher.launch(self.firewall, port)
            return self._process


@contextlib.asynccontextmanager
async def open_launcher(
    executable: Path | ElectronCommand,
    *,
    headed: bool = False,
    network: Network | None = None,
    device: str | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> AsyncIterator[Launcher]:
    """Starts Playwright, and a local port that refuses the sockets which are not relayed."""
    sink = await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0)
    async with sink, contextlib.AsyncExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        async with as_temporary_folder(scratch):
            playwright = await stack.enter_async_context(async_playwright())
        port = sink.sockets[0].getsockname()[1]
        program: Path | ElectronApp
        if isinstance(executable, ElectronCommand):
            program = ElectronApp(playwright, executable, port, scratch)
        else:
            program = executable
        try:
            connection = Connection(network or Network())
            yield Launcher(playwright, program, port, headed, connection, device, Sandbox(say))
        except Error as error:
            require_disk_space()
            if not re.search("has been closed|crashed", error.message):
                raise
            raise Blocked("The browser, or Playwright's driver of it, has died.") from error
