"""One Playwright driver, and usually one Chromium, for all the tests of a pytest worker.

The code under test launches and closes browsers as ever. Closing one only removes its contexts and
its firewall, and the next launch with the same options gets the same process. A browser has one
user at a time, since a firewall guards a whole browser under one policy.
"""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator
from types import SimpleNamespace
from typing import Any

import pytest
from playwright.async_api import Browser, CDPSession, Playwright, async_playwright

_READ_BY_THE_DRIVER = re.compile(r".*_proxy|(NODE|PLAYWRIGHT|PW|SSL)_.*", re.IGNORECASE)
_SET_FOR_EACH_TEST = ("AGENT_TEST_", "PYTEST_", "XDG_STATE_HOME")
# Each launcher has a port at which unguarded WebSockets are refused. It closes with the launcher.
_SINK_PORT = re.compile(r"(?<=socks=http://127\.0\.0\.1:)\d+")
_MAX_IDLE = 3


def remove_proxies(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def _driver_variables() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if _READ_BY_THE_DRIVER.fullmatch(key)}


class BrowserPool:
    """Keeps the browsers that tests have closed, for the next launch with the same options."""

    def __init__(self, playwright: Playwright, sink_port: int) -> None:
        self._playwright = playwright
        self._sink_port = sink_port
        self._loop = asyncio.get_running_loop()
        self._variables = _driver_variables()
        self._idle: list[tuple[dict[str, Any], Browser]] = []

    def async_playwright(self) -> contextlib.AbstractAsyncContextManager[Any]:
        """As Playwright's own. Another event loop, or a test that sets a proxy, gets a new one."""
        if asyncio.get_running_loop() is not self._loop or _driver_variables() != self._variables:
            return async_playwright()
        chromium = SimpleNamespace(
            launch=self._launch, connect_over_cdp=self._playwright.chromium.connect_over_cdp
        )
        return contextlib.nullcontext(
            SimpleNamespace(chromium=chromium, devices=self._playwright.devices)
        )

    async def _launch(self, **options: Any) -> "Browser | BorrowedBrowser":
        if not options["headless"] or any("debugging-port" in each for each in options["args"]):
            return await self._playwright.chromium.launch(**options)
        options["args"] = [_SINK_PORT.sub(str(self._sink_port), each) for each in options["args"]]
        options["env"] = {
            name: value
            for name, value in options["env"].items()
            if not name.startswith(_SET_FOR_EACH_TEST)
        }
        for its_options, browser in reversed(self._idle):
            if its_options == options and browser.is_connected():
                self._idle.remove((options, browser))
                break
        else:
            browser = await self._playwright.chromium.launch(**options)
        return BorrowedBrowser(browser, self, options)

    async def take_back(self, browser: Browser, options: dict[str, Any]) -> None:
        self._idle.append((options, browser))
        if len(self._idle) > _MAX_IDLE:
            await self._idle.pop(0)[1].close()


class BorrowedBrowser:
    """A real `Browser`, which `close` empties and gives back to its pool."""

    def __init__(self, browser: Browser, pool: BrowserPool, options: dict[str, Any]) -> None:
        self._browser, self._pool, self._options = browser, pool, options
        self._sessions: list[CDPSession] = []
        self._is_closed = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._browser, name)

    def is_connected(self) -> bool:
        return not self._is_closed and self._browser.is_connected()

    async def new_browser_cdp_session(self) -> CDPSession:
        self._sessions.append(session := await self._browser.new_browser_cdp_session())
        return session

    async def close(self) -> None:
        if not self.is_connected():
            return
        self._is_closed = True
        try:
            # The pages go first, so that none outlives the firewall on its CDP session.
            for context in self._browser.contexts:
                await context.close()
            if self._browser.contexts:  # Playwright never resumes a close that was cancelled
                await self._browser.close()
                return
            for session in self._sessions:
                await session.detach()
        except BaseException:
            await self._browser.close()
            raise
        await self._pool.take_back(self._browser, self._options)


@contextlib.asynccontextmanager
async def open_browser_pool() -> AsyncIterator[BrowserPool]:
    """Its browsers end with its driver."""
    sink = await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0)
    async with sink, contextlib.AsyncExitStack() as stack:
        with pytest.MonkeyPatch.context() as monkeypatch:
            remove_proxies(monkeypatch)
            playwright = await stack.enter_async_context(async_playwright())
            pool = BrowserPool(playwright, sink.sockets[0].getsockname()[1])
        yield pool
