"""How Chromium is started: in its sandbox where the system allows one, and with fast switches.

Playwright's default is no sandbox. No page can detect the switches.
"""

import contextlib
import os
import shutil
from collections.abc import Awaitable, Callable

from playwright.async_api import Browser, Error

_UNCONFINED = "Chromium runs without its sandbox, {}. Test only pages that you trust."
_SHARED_MEMORY = "/dev/shm"
_ROOMY_BYTES = 2**30

KEEP_FRAMES = "RenderDocument:level/crashed-frame"  # a new document keeps its frame and compositor
FAST_SWITCHES = ("--disable-smooth-scrolling",)


def is_root() -> bool:
    """Whether we run as root, for whom Chromium refuses to start its sandbox."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


class Sandbox:
    """Tries Chromium's sandbox. If it is not available, remembers that and warns once."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._is_missing = False

    async def launch(self, start: Callable[[bool], Awaitable[Browser]]) -> Browser:
        """Starts the browser by calling `start`, which is told whether to use the sandbox."""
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


def costly_defaults() -> list[str]:
    """Returns the default switches of Playwright that only slow this machine down.

    Playwright keeps shared memory in files, as a container may have little of the real kind.
    """
    try:
        is_roomy = shutil.disk_usage(_SHARED_MEMORY).free >= _ROOMY_BYTES
    except OSError:
        return []
    return ["--disable-dev-shm-usage"] if is_roomy else []
