"""Reads the data files that a step fetches, so that an export can be compared with its list."""

import asyncio
import contextlib
import re

from playwright.async_api import Download, Error, Page

_MOST_BYTES = 2_000_000
_SECONDS = 3
_DATA_FILE = re.compile(r"\.(csv|tsv|json|txt)$|^[^.]*$", re.IGNORECASE)
_PLAIN_TEXT = f"""() => {{
  const isData = /plain|json|csv/.test(document.contentType);
  const text = isData && document.querySelector("pre")?.textContent;
  return text && document.readyState === "complete" && text.length <= {_MOST_BYTES} ? text : null;
}}"""


class Downloads:
    """Files land in the browser's own temporary folder, and are gone once they are read."""

    def __init__(self) -> None:
        self._reading: list[asyncio.Task[str | None]] = []
        self._begun = asyncio.Event()

    def listen(self, page: Page) -> None:
        page.on("download", self._begin)

    def _begin(self, download: Download) -> None:
        self._reading.append(asyncio.create_task(_read(download)))
        self._begun.set()

    async def take(self, patience: float = 0) -> str | None:
        """The text of the file that came last, if it is data and came whole."""
        if patience and not self._reading:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._begun.wait(), patience)
        reading, self._reading = self._reading, []
        self._begun.clear()
        return (await asyncio.gather(*reading))[-1] if reading else None


async def _read(download: Download) -> str | None:
    try:
        if _DATA_FILE.search(download.suggested_filename):
            path = await asyncio.wait_for(download.path(), _SECONDS)
            if path.stat().st_size <= _MOST_BYTES:
                return _decoded(path.read_bytes())
    except (Error, OSError, TimeoutError):
        pass
    finally:
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(download.cancel(), _SECONDS)
            await asyncio.wait_for(download.delete(), _SECONDS)
    return None


def _decoded(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


async def shown_as_text(page: Page) -> str | None:
    """The file that the browser shows in place of a page."""
    try:
        text: str | None = await asyncio.wait_for(page.evaluate(_PLAIN_TEXT), _SECONDS)
    except (Error, TimeoutError):
        return None
    return text
