"""Asks Chromium which JavaScript functions a page has run."""

import contextlib
import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error

from agent_test.browser.dev_servers import is_dev_tool
from agent_test.model.functions import Function
from agent_test.model.stack_traces import StackFrame

_INLINE = "(inline)"
_SCRIPT_FILE = re.compile(r"\.[cm]?[jt]sx?$")


class FunctionCounter:
    """The function coverage of one page. Without counts and blocks, each is told of only once."""

    def __init__(self, cdp: CDPSession, owns: Callable[[str], bool]) -> None:
        self._cdp = cdp
        self._owns = owns
        self._is_on = False

    async def start(self) -> None:
        if not self._is_on:
            with contextlib.suppress(Error):
                await self._cdp.send("Profiler.enable")
                cheapest = {"callCount": False, "detailed": False}
                await self._cdp.send("Profiler.startPreciseCoverage", cheapest)
                self._is_on = True

    async def take(self) -> list[Function] | None:
        """What has run since the last take, and the functions defined in that. None if unknown."""
        if not self._is_on:
            await self.start()
            return None
        try:
            taken = await self._cdp.send("Profiler.takePreciseCoverage")
        except Error:
            return None
        return [each for script in taken["result"] for each in self._functions_of(script)]

    def _functions_of(self, script: dict[str, Any]) -> Iterator[Function]:
        url = script["url"]
        if not url.startswith(("http", "webpack")) or is_dev_tool(url):
            return  # ours have no address
        is_own = url.startswith("webpack") or self._owns(url)
        is_own = is_own and not StackFrame("", url, 1, 1).in_library
        parts = urlsplit(url)
        is_file = _SCRIPT_FILE.search(parts.path) is not None
        name = (parts.path if is_own else parts.netloc + parts.path) if is_file else _INLINE
        for function in script["functions"]:
            whole, called = function["ranges"][0], function["functionName"]
            start = whole["startOffset"]
            if not (start or called):
                continue  # the script itself
            # A script within a page stands at another place in each, between data that vary.
            mark = (
                zlib.crc32(f"{called} {whole['endOffset'] - start}".encode()) >> 8
                if not is_file
                else start
            )
            yield Function(name, mark, whole["count"] > 0, is_own)
