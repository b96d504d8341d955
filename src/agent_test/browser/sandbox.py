"""Starts Chromium in its sandbox where the system allows one. Playwright's default is none."""

import contextlib
import os
from collections.abc import Awaitable, Callable

from playwright.async_api import Browser, Error

_UNCONFINED = "Chromium runs without its sandbox, {}. Test only pages that you trust."


def is_root() -> bool:
    """Chromium refuses to start its sandbox for root."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


class Sandbox:
    """Remembers that the sandbox is not to be had, and says so once."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._is_missing = False

    async def launch(self, start: Callable[[bool], Awaitable[Browser]]) -> Browser:
        """`start` is told whether to use the sandbox."""
        if not (self._is_missing or is_root()):
            with contextlib.suppress(Error):  # any other cause shows again without it
                return await start(True)
        browser = await start(False)
        if not self._is_missing:
            self._is_missing = True
            why = (
                "which is not available to root"
                if is_root()
                else "which this system does not allow"
            )
            self._say(_UNCONFINED.format(why))
        return browser
