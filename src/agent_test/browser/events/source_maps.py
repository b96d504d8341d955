"""Traces the frames of an error to the user's own files and lines."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from playwright.async_api import CDPSession, Error, Page

from agent_test.browser.events.error_details import session_of
from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import read_script
from agent_test.model.observation import Complaint
from agent_test.model.stack_traces import StackFrame

_MAX_FRAMES = 30  # in a bundle, only its map tells that the first are a library's
_MAX_SOURCES = 8
_SECONDS = 20  # the debugger passes on every inline map of the page, which can be megabytes
_PREFIX = re.compile(
    r"^https?://[^/]+(/@fs(?=/)|/)|^file://(/(?=\w:))?"
    r"|^(webpack|webpack-internal|turbopack)://[^/]*/(\([\w-]+\)/|\[project\]/)?(\./)?"
)


class SourceMaps:
    """Looks up stack frames in the app's source maps, and caches the answers in `known`.

    There a frame stands for itself if it has no map, and None is for code that is not the user's.
    """

    def __init__(
        self, owns: Callable[[str], bool], known: dict[StackFrame, StackFrame | None]
    ) -> None:
        self._owns = owns
        self._known = known
        self.asking_for: set[str] = set()  # these requests are ours, and not the page's

    async def trace(self, complaint: Complaint, page: Page) -> Complaint:
        frames = [each for each in complaint.frames if not each.in_library]
        frames = frames[:_MAX_FRAMES] if complaint.own else []
        if unknown := [each for each in frames if each not in self._known]:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(self._look_up(unknown, page), _SECONDS * load_factor())
        if all(self._known.get(each, each) == each for each in frames):
            return complaint
        # A script of the app that has no map is the user's own file as it is.
        found = (self._known.get(each, each) for each in frames)
        sources = [
            each
            for each in found
            if each and not each.in_library and (self._owns(each.url) or each not in frames)
        ]
        return replace(complaint, sources=tuple(sources[:_MAX_SOURCES]))

    async def _look_up(self, frames: list[StackFrame], page: Page) -> None:
        async with session_of(page) as cdp:
            addresses = await _map_addresses(cdp)
            for script in {each.url for each in frames} & set(addresses):
                own = [each for each in frames if each.url == script]
                found = await self._read(cdp, script, addresses[script], own)
                self._known.update({each: each for each in own} | found)

    async def _read(
        self, cdp: CDPSession, script: str, address: str, frames: list[StackFrame]
    ) -> dict[StackFrame, StackFrame | None]:
        base = script
        if not address.startswith("data:"):
            if not address or not self._owns(base := urljoin(script, address)):
                return {}
            self.asking_for.add(address := base)
        # In a world of its own, `fetch` is not one that the app has wrapped.
        top = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        world = await cdp.send("Page.createIsolatedWorld", {"frameId": top})
        places = [[each.line, each.column] for each in frames]
        reply = await cdp.send(
            "Runtime.callFunctionOn",
            {
                "functionDeclaration": read_script("source_map"),
                "executionContextId": world["executionContextId"],
                "arguments": [{"value": {"address": address, "base": base, "places": places}}],
                "awaitPromise": True,
                "returnByValue": True,
            },
        )
        if "exceptionDetails" in reply:  # the map is missing, or is none
            return {}
        return {
            frame: place
            and StackFrame(frame.name, _file(place["url"]), place["line"], place["column"])
            for frame, place in zip(frames, reply["result"]["value"], strict=True)
        }


async def _map_addresses(cdp: CDPSession) -> dict[str, str]:
    """Returns the URL of each script's source map.

    Only the debugger knows those of code that was run by `eval`, as webpack's is.
    """
    addresses: dict[str, str] = {}

    def parsed(script: dict[str, Any]) -> None:
        addresses[script["url"]] = script.get("sourceMapURL", "")

    cdp.on("Debugger.scriptParsed", parsed)
    await asyncio.gather(cdp.send("Debugger.enable"), cdp.send("Debugger.disable"))
    return addresses


def _file(url: str) -> str:
    file = unquote(_PREFIX.sub("", url).partition("?")[0])
    here = Path.cwd()
    return Path(file).relative_to(here).as_posix() if Path(file).is_relative_to(here) else file
