"""An Electron app as a tab's context. Electron can make no context, so each is a process."""

import asyncio
import contextlib
import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error, Page, Playwright

from agent_test.browser.launch.contexts import TabContext
from agent_test.browser.launch.electron_process import ElectronProcess
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.storage import Storage
from agent_test.model.electron import ALIAS, ElectronCommand, UrlAliases, root_of
from agent_test.model.errors import Blocked

_START_SECONDS = 60
_SPLASH_SECONDS = 2.0  # at the first start, the windows must stay the same for this long
_NOT_COPIED = shutil.ignore_patterns("Singleton*", "*Cache", "Service Worker", "Sessions")
_READ_STORAGE = "[location.origin, {...localStorage}, {...sessionStorage}]"
_RESTORE = """(saved) => {
  if (!saved[location.origin] || localStorage.getItem("__agentTestSession")) return;
  Object.assign(localStorage, saved[location.origin].localStorage, { __agentTestSession: 1 });
}"""


class ElectronApp:
    """Starts a guarded process of an Electron app for each tab."""

    def __init__(
        self, playwright: Playwright, desktop: ElectronCommand, sink: int, profiles: Path
    ) -> None:
        self._playwright = playwright
        self._desktop = desktop
        self._sink = sink
        self._profiles = profiles
        self.home: str | None = None  # the first window's address, as it is shown

    async def open(self, firewall: Firewall, storage: Storage) -> TabContext:
        profile = Path(tempfile.mkdtemp(dir=self._profiles))
        if storage.profile:
            await asyncio.to_thread(_copy, storage.profile, profile)
        process, connection = ElectronProcess(), firewall.connection
        more = ["--ignore-certificate-errors"] if connection.network.insecure else []
        try:
            await process.start(self._desktop, profile, self._sink, more)
            async with asyncio.timeout(_START_SECONDS):
                browser = await self._attach(process)
                windows = await self._windows(browser, process, connection.aliases)
                await firewall.guard(await browser.new_browser_cdp_session())
                context = _Process(browser, process, profile, windows)
                await context.empty_windows()
                await context.restore(storage)
        except BaseException as error:
            await process.stop()
            if not isinstance(error, TimeoutError | Error):
                raise
            raise Blocked(
                f"{process.name} showed no window on its debugging port within {_START_SECONDS} s."
                " It must be an Electron app that accepts --remote-debugging-port."
            ) from None
        process.lift_barrier()
        return context

    async def _attach(self, process: ElectronProcess) -> Browser:
        while True:
            process.check_alive()
            with contextlib.suppress(OSError):
                _, writer = await asyncio.open_connection("127.0.0.1", process.port)
                writer.close()
                address = f"http://127.0.0.1:{process.port}"
                return await self._playwright.chromium.connect_over_cdp(address)
            await asyncio.sleep(0.05)

    async def _windows(
        self, browser: Browser, process: ElectronProcess, aliases: UrlAliases
    ) -> dict[Page, str]:
        """Waits for the app's windows, and returns them with their URLs, the main one first."""
        known: dict[Page, str] = {}
        since = time.monotonic()
        while True:
            process.check_alive()
            pages = browser.contexts[0].pages
            now = {page: url for page in pages if (url := await _address_of(page))}
            if now.keys() != known.keys():
                since = time.monotonic()
            known = now
            for page, url in known.items():
                if self.home and _bare(_shown(url)) == _bare(self.home):
                    return self._main_first(page, known, aliases)
            quiet_seconds = _SPLASH_SECONDS * (5 if self.home else 1)
            if known and time.monotonic() > since + quiet_seconds:
                return self._main_first(next(iter(known)), known, aliases)
            await asyncio.sleep(0.05)

    def _main_first(
        self, main: Page, windows: dict[Page, str], aliases: UrlAliases
    ) -> dict[Page, str]:
        self.home = _shown(windows[main])
        aliases.roots.update(filter(None, [root_of(windows[main])]))
        return {main: windows[main]} | windows


class _Process(TabContext):
    is_desktop_app = True

    def __init__(
        self, browser: Browser, process: ElectronProcess, profile: Path, windows: dict[Page, str]
    ) -> None:
        super().__init__(browser.contexts[0])
        self._browser, self._process, self._profile = browser, process, profile
        self._windows = windows
        self._closed = False
        self._main, *self.side_pages = windows
        self._root = root_of(windows[self._main])

    async def empty_windows(self) -> None:
        """Blanks every window.

        A document from before the firewall would stay unguarded, down to its last beacon.
        """
        for page in self.inner.pages:
            if not page.url.startswith("devtools:"):
                cdp = await self.inner.new_cdp_session(page)
                await cdp.send("Emulation.setScriptExecutionDisabled", {"value": True})
                await page.goto("about:blank")
                await cdp.send("Emulation.setScriptExecutionDisabled", {"value": False})
                await cdp.detach()

    async def restore(self, storage: Storage) -> None:
        await self.inner.add_cookies(storage.state["cookies"])
        saved = json.dumps(storage.web_storage())
        await self.inner.add_init_script(f"try {{ ({_RESTORE})({saved}) }} catch {{}}")

    async def page(self) -> Page:
        for page in self.side_pages:
            with contextlib.suppress(Error):
                await page.goto(self._windows[page], wait_until="commit")
        self.side_pages = [page for page in self.inner.pages if page is not self._main]
        return self._main

    def real_url(self, url: str) -> str:
        aliased = self._root and url.startswith(f"{ALIAS}/")
        return f"{self._root}{url.removeprefix(ALIAS)}" if aliased else url

    async def storage(self) -> Storage:
        """Returns the storage with a copy of the profile, where the app may keep a token."""
        state: dict[str, Any] = {"cookies": await self.inner.cookies(), "origins": []}
        session = {}
        with contextlib.suppress(Error):
            origin, local, session[origin] = await self._main.evaluate(_READ_STORAGE)
            items = [{"name": name, "value": value} for name, value in local.items()]
            state["origins"] = [{"origin": origin, "localStorage": items}]
        copy = Path(tempfile.mkdtemp(dir=self._profile.parent))
        await asyncio.to_thread(_copy, self._profile, copy)
        return Storage(state, session, copy)

    async def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        # The app ends first: were the connection to go, the firewall would go with it.
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self.empty_windows(), 3)
        await self._process.stop()
        with contextlib.suppress(Error):
            await self._browser.close()
        await asyncio.to_thread(shutil.rmtree, self._profile, ignore_errors=True)


async def _address_of(page: Page) -> str | None:
    url = page.url
    if url.startswith("chrome-error:"):  # an https page, which the barrier cannot answer
        with contextlib.suppress(Error):
            cdp = await page.context.new_cdp_session(page)
            history = await cdp.send("Page.getNavigationHistory")
            url = history["entries"][history["currentIndex"]]["url"]
            await cdp.detach()
    return url if url.startswith("http") or root_of(url) else None


def _shown(url: str) -> str:
    return UrlAliases(set(filter(None, [root_of(url)]))).shown(url)


def _bare(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]


def _copy(source: Path, target: Path) -> None:
    with contextlib.suppress(shutil.Error):  # files that are locked, or gone meanwhile
        shutil.copytree(source, target, ignore=_NOT_COPIED, dirs_exist_ok=True)
