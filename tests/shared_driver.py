"""One Playwright driver for all the tests of a worker, as starting it costs most of a second.

Chromium is not shared. The firewall guards a whole browser under one policy, so each test starts
browsers of its own.
"""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator

import pytest
from playwright.async_api import Playwright, async_playwright

_READ_BY_THE_DRIVER = re.compile(r".*_proxy|(NODE|PLAYWRIGHT|PW|SSL)_.*", re.IGNORECASE)


def remove_proxies(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def _driver_variables() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if _READ_BY_THE_DRIVER.fullmatch(key)}


class SharedDriver:
    def __init__(self, playwright: Playwright) -> None:
        self._playwright = playwright
        self._loop = asyncio.get_running_loop()
        self._variables = _driver_variables()

    def borrow(self) -> contextlib.AbstractAsyncContextManager[Playwright]:
        """As `async_playwright()`. Another loop, or a test that sets a proxy, gets a new driver."""
        if asyncio.get_running_loop() is self._loop and _driver_variables() == self._variables:
            return contextlib.nullcontext(self._playwright)
        return async_playwright()


@contextlib.asynccontextmanager
async def open_shared_driver() -> AsyncIterator[SharedDriver]:
    async with contextlib.AsyncExitStack() as stack:
        with pytest.MonkeyPatch.context() as monkeypatch:
            remove_proxies(monkeypatch)
            driver = SharedDriver(await stack.enter_async_context(async_playwright()))
        yield driver
