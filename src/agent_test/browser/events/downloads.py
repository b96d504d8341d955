"""Reads the data files that a step fetches, so that an export can be compared with its list."""

import asyncio
import contextlib
import re

from playwright.async_api import Download, Error, Page

from agent_test.browser.overload import load_factor
from agent_test.config.textfiles import decode

_SECONDS = 3
_DATA_FILE = re.compile(r"\.(csv|tsv|json|txt)$|^[^.]*$", re.IGNORECASE)
_PLAIN_TEXT = """(most) => {
  const isData = /plain|json|csv/.test(document.contentType);
  const text = isData && document.querySelector("pre")?.textContent;
  if (!text || document.readyState !== "complete") return null;
  return text.length <= most ? text : text.length;
}"""


class Downloads:
    """Reads a tab's downloads. They land in a temporary folder, and are deleted once read."""

    def __init__(self, megabytes: float) -> None:
        self._megabytes = megabytes
        self._was_too_large = False
        self._reading: list[asyncio.Task[str | None]] = []
        self._begun = asyncio.Event()

    def listen(self, page: Page) -> None:
        page.on("download", self._begin)

    def _begin(self, download: Download) -> None:
        self._reading.append(asyncio.create_task(self._read(download)))
        self._begun.set()

    async def take(self, timeout: float = 0) -> str | None:
        """Returns the text of the last download, if it is a complete data file."""
        if timeout and not self._reading:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._begun.wait(), timeout)
        reading, self._reading = self._reading, []
        self._begun.clear()
        return (await asyncio.gather(*reading))[-1] if reading else None

    def take_left_out(self) -> list[str]:
        was_too_large, self._was_too_large = self._was_too_large, False
        note = f"a file of over {self._megabytes:g} MB was not read (limits.download_megabytes)"
        return [note] * was_too_large

    async def shown_as_text(self, page: Page) -> str | None:
        """Returns the text of a data file that the browser shows in place of a page."""
        try:
            asked = page.evaluate(_PLAIN_TEXT, self._megabytes * 1e6)
            text: str | int | None = await asyncio.wait_for(asked, _SECONDS * load_factor())
        except (Error, TimeoutError):
            return None
        self._was_too_large |= isinstance(text, int)
        return text if isinstance(text, str) else None

    async def _read(self, download: Download) -> str | None:
        try:
            if _DATA_FILE.search(download.suggested_filename):
                path = await asyncio.wait_for(download.path(), _SECONDS * load_factor())
                if path.stat().st_size <= self._megabytes * 1e6:
                    return decode(path.read_bytes())
                self._was_too_large = True
        except (Error, OSError, TimeoutError):
            pass
        finally:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(download.cancel(), _SECONDS)
                await asyncio.wait_for(download.delete(), _SECONDS)
        return None
