"""Keeps the XHR and fetch calls of a context, with their headers and bodies."""

import asyncio
import contextlib
import re
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime

from playwright.async_api import BrowserContext, Error, Request, Response

from agent_test.browser.dev_servers import is_dev_tool
from agent_test.browser.recorder.har import HarEntry

_MAX_CALLS = 200  # on show; a use case keeps all of its own
_MAX_BYTES = 256 * 1024
_BODY_SECONDS = 5
_TEXT = re.compile(r"json|xml|^text/(?!event-stream)|urlencoded|graphql")


class CallLog:
    """Logs the calls of a recording, for the toolbar and for the HAR file."""

    def __init__(self, context: BrowserContext, on_call: Callable[[HarEntry | None], None]) -> None:
        """`on_call` is given each new call, and None when a known one has changed."""
        self.latest: deque[HarEntry] = deque(maxlen=_MAX_CALLS)
        self._on_call = on_call
        self._open: dict[Request, tuple[HarEntry, float]] = {}
        self._readers: set[asyncio.Task[None]] = set()
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("requestfailed", self._failed)

    async def complete(self) -> None:
        """Waits for the bodies that are being read."""
        if self._readers:
            await asyncio.wait(self._readers)

    def _began(self, request: Request) -> None:
        url = request.url
        if request.resource_type in ("xhr", "fetch") and url[:4] == "http" and not is_dev_tool(url):
            started = datetime.now(UTC).isoformat(timespec="milliseconds")
            body = request.post_data_buffer or b""
            sent = body.decode(errors="replace") if len(body) <= _MAX_BYTES else "(too long)"
            call = HarEntry(request.method, url, started, list(request.headers.items()), sent)
            self._open[request] = call, time.monotonic()
            self.latest.append(call)
            self._on_call(call)

    def _end(self, request: Request) -> HarEntry | None:
        if request not in self._open:
            return None
        call, began = self._open.pop(request)
        call.milliseconds = round(1000 * (time.monotonic() - began), 1)
        return call

    def _failed(self, request: Request) -> None:
        if call := self._end(request):
            call.failure = request.failure
            self._on_call(None)

    def _answered(self, response: Response) -> None:
        if call := self._end(response.request):
            call.status, call.status_text = response.status, response.status_text
            call.reply_headers = list(response.headers.items())
            self._readers.add(reader := asyncio.create_task(_read(response, call)))
            reader.add_done_callback(self._readers.discard)
            self._on_call(None)


async def _read(response: Response, call: HarEntry) -> None:
    with contextlib.suppress(Error, TimeoutError):
        async with asyncio.timeout(_BODY_SECONDS):
            sent, got = await response.request.headers_array(), await response.headers_array()
            call.headers = [(each["name"], each["value"]) for each in sent]
            call.reply_headers = [(each["name"], each["value"]) for each in got]
            if _TEXT.search(response.headers.get("content-type", "")):
                body = await response.body()
                call.reply = body.decode(errors="replace") if len(body) <= _MAX_BYTES else None
