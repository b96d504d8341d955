"""Asks the browser what Playwright leaves out of an error: its fields, its callers and its script.

The browser keeps a page's console, and repeats it whole to a session that asks.
"""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import read_script
from agent_test.model.observation import Complaint
from agent_test.model.secrets.bodies import Mask, masked_data
from agent_test.model.stack_traces import StackFrame, frames_in
from agent_test.model.text import shortened

_SECONDS = 5
_MAX_DESCRIBED = 10  # errors of one step
_MAX_OBJECTS = 3  # of one console call
_MAX_CALLERS = 30
_MAX_VALUE_CHARACTERS = 200
_MAX_FIELDS_CHARACTERS = 800
_MAX_KNOWN = 2000


@dataclass(frozen=True)
class Origin:
    """How to find an error again in its page's console."""

    page: Page
    logged_at: float | None = None  # the time stamp of a console call
    thrown: str = ""  # the message of an uncaught error, without its name


class ErrorDetails:
    """Completes complaints. `known` keeps those that are the same each time, for all tabs."""

    def __init__(
        self, owns: Callable[[str], bool], mask: Mask, known: dict[tuple[str, str], Complaint]
    ) -> None:
        self._owns = owns
        self._mask = mask
        self._known = known

    async def completed(self, origins: dict[Complaint, Origin]) -> dict[Complaint, Complaint]:
        done = {
            each: replace(known, at=each.at, uncaught=each.uncaught)
            for each in origins
            if (known := self._known.get((each.message, each.stack)))
        }
        wanted = [each for each in origins if each.own and each not in done][:_MAX_DESCRIBED]
        for page in {origins[each].page for each in wanted}:
            with contextlib.suppress(Error, TimeoutError):
                async with asyncio.timeout(_SECONDS * load_factor()), session_of(page) as cdp:
                    entries = await _console_of(cdp)
                    for each in (one for one in reversed(wanted) if origins[one].page is page):
                        if entry := _take_last(entries, origins[each]):
                            done[each] = await self._with_details(each, entry, cdp)
        return done

    async def _with_details(
        self, complaint: Complaint, entry: dict[str, Any], cdp: CDPSession
    ) -> Complaint:
        values = entry.get("args") or [entry.get("exception", {})]
        objects = [each for each in values if each.get("type") == "object" and "objectId" in each]
        quoted = [await self._fields_of(each, cdp) for each in objects[:_MAX_OBJECTS]]
        fields = shortened(" ".join(filter(None, quoted)), _MAX_FIELDS_CHARACTERS)
        calls = entry.get("stackTrace", {}).get("callFrames", ())[:_MAX_CALLERS]
        callers = tuple(
            StackFrame(it["functionName"], it["url"], it["lineNumber"] + 1, it["columnNumber"] + 1)
            for it in calls
            if "://" in it["url"]
        )
        done = replace(complaint, fields=fields)
        # An error's own stack says more than the place that passed it on.
        if len(frames_in(complaint.stack)) <= (0 if complaint.uncaught else 1):
            done = replace(done, callers=callers)
        is_rejection = "(in promise)" in entry.get("text", "")
        is_unread = "SyntaxError" in complaint.message and not is_rejection
        url = entry.get("url", "")
        if is_unread and url.startswith("http") and not (complaint.stack or callers):
            place = StackFrame("", url, entry["lineNumber"] + 1, entry["columnNumber"] + 1)
            done = replace(done, callers=(place,), script=url, own=self._owns(url))
        if complaint.stack and not fields and len(self._known) < _MAX_KNOWN:
            self._known[complaint.message, complaint.stack] = done
        return done

    async def _fields_of(self, value: dict[str, Any], cdp: CDPSession) -> str:
        call = {"functionDeclaration": read_script("fields"), "objectId": value["objectId"]}
        reply = await cdp.send("Runtime.callFunctionOn", {**call, "returnByValue": True})
        if "exceptionDetails" in reply or not (data := reply["result"].get("value")):
            return ""
        masked = masked_data(data, lambda it: shortened(self._mask(it), _MAX_VALUE_CHARACTERS))
        return json.dumps(masked, ensure_ascii=False)


@contextlib.asynccontextmanager
async def session_of(page: Page) -> AsyncIterator[CDPSession]:
    """A session of its own, so that what it switches on ends with it."""
    cdp = await page.context.new_cdp_session(page)
    try:
        yield cdp
    finally:
        # Not awaited: a page that has frozen meanwhile would never answer.
        asyncio.ensure_future(cdp.detach()).add_done_callback(_ignore)


async def _console_of(cdp: CDPSession) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = []
    cdp.on("Runtime.consoleAPICalled", lambda event: entries.append(event))
    cdp.on("Runtime.exceptionThrown", lambda event: entries.append(event["exceptionDetails"]))
    await cdp.send("Runtime.enable")
    return entries


def _take_last(entries: list[dict[str, Any]], origin: Origin) -> dict[str, Any] | None:
    for at, entry in reversed(list(enumerate(entries))):
        if origin.logged_at is not None:
            fits = entry.get("timestamp") == origin.logged_at
        else:
            value = entry.get("exception", {"description": entry.get("text")})
            said = value.get("description") or str(value.get("value"))
            fits = "exceptionId" in entry and origin.thrown[:200] in said
        if fits:
            return entries.pop(at)
    return None


def _ignore(task: asyncio.Future[None]) -> None:
    if not task.cancelled():
        task.exception()
