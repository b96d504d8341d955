"""A fresh browser context for one tab, the size of a desktop's window or of a phone."""

import asyncio
import contextlib
import difflib
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, cast

from playwright.async_api import Browser, BrowserContext, Error, Page, StorageState

from agent_test.browser.network.storage import Storage
from agent_test.model.errors import BadInput
from agent_test.model.text import printable
from agent_test.model.urls import origin_of

_WINDOW = {"viewport": {"width": 1280, "height": 800}}
_EMULATED = ("viewport", "user_agent", "is_mobile", "has_touch")


class TabContext:
    """A tab's Playwright browser context. An Electron app has a subclass, which is a process."""

    is_desktop_app = False

    def __init__(self, inner: BrowserContext, *, touch: bool = False) -> None:
        self.inner = inner
        self.touch = touch
        self.side_pages: list[Page] = []  # open beside the tab's own, and no popups

    async def page(self) -> Page:
        """Returns the tab's page. Call it once the context's scripts and listeners are in place."""
        return await self.inner.new_page()

    def real_url(self, url: str) -> str:
        """Returns the URL as the browser knows it, undoing an Electron app's alias."""
        return url

    async def storage(self) -> Storage:
        state = dict(await self.inner.storage_state(indexed_db=True))
        session = {}
        for page in self.inner.pages:
            with contextlib.suppress(Error):
                if items := await page.evaluate("({...sessionStorage})"):
                    session[origin_of(page.url)] = items
        return Storage(state, session)

    async def close(self) -> None:
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self.inner.close(), 10)


OpenContext = Callable[[Storage], Awaitable[TabContext]]


async def new_context(
    browser: Browser, storage: Storage, device: Mapping[str, Any], *, by_hand: bool
) -> TabContext:
    screen: Mapping[str, Any] = device or ({"no_viewport": True} if by_hand else _WINDOW)
    try:
        inner = await browser.new_context(
            storage_state=cast(StorageState, storage.state),
            accept_downloads=not by_hand,
            # Copy buttons work for a person; a headless clipboard is nobody else's.
            permissions=["clipboard-write"],
            **screen,
        )
    except Error as error:
        if "storageState" not in error.message and "ookie" not in error.message:
            raise
        field = re.search(r"storageState\.([\w.\[\]]+: expected [\w (|)]+)", error.message)
        raise BadInput(
            f"The browser refuses the saved sign-in{f' ({field[1]})' if field else ''}. "
            "Make a new one with `agent-test login URL`."
        ) from None
    return TabContext(inner, touch=bool(device.get("has_touch")))


def find_device(name: str, known: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Returns a device's context options. The pixel density stays 1, for small screenshots."""
    by_key = {_key(each): each for each in known}
    if _key(name) not in by_key:
        near = difflib.get_close_matches(_key(name), by_key, 4, cutoff=0)
        names = ", ".join(f'"{by_key[each]}"' for each in near)
        raise BadInput(f'--device: no device is called "{printable(name)}". The nearest: {names}.')
    return {option: known[by_key[_key(name)]][option] for option in _EMULATED}


def _key(name: str) -> str:
    return "".join(letter for letter in name.lower() if letter.isalnum() or letter == "+")
