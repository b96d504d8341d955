"""A request that Chromium holds until it is continued, answered or aborted."""

import asyncio
import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession

from agent_test.model.traffic import Cause, Mode, Request, Resource, SocketState, Verdict
from agent_test.model.urls import origin_of

_RESOURCES: dict[str, Resource] = {
    "document": "document",
    "script": "script",
    "stylesheet": "style",
    "font": "font",
    "image": "image",
    "media": "media",
    "texttrack": "media",
    "xhr": "data",
    "fetch": "data",
    "eventsource": "data",
    "preflight": "data",
    "ping": "beacon",
    "cspviolationreport": "beacon",
}
# Under these referrer policies, every page of an app sends the same Referer header.
_ORIGIN_ONLY = ("origin", "strict-origin")


def resource_of(browser_name: str) -> Resource:
    return _RESOURCES.get(browser_name.lower(), "other")


@dataclass(eq=False)
class GuardedContext:
    """A browser context, as the firewall knows it."""

    mode: Mode
    on_verdict: Callable[[Request, Verdict], None]
    # Is given the socket's URL, the message, and whether the page sent it.
    on_socket_message: Callable[[str, str | bytes | SocketState, bool], None]
    context_id: str = ""
    cause: Cause = field(default_factory=Cause)  # of whatever it sends now
    frames: dict[str, bool] = field(default_factory=dict)  # frame id: is it a top frame?
    url: str = ""  # of the tab's page, without its fragment
    previous_url: str = ""  # of the document that this page replaced
    leaving: bool = False  # the tab is being sent elsewhere, and still shows its old page
    # Is given a frame's id and the address that it is about to load. True cancels that load.
    holds_load: Callable[[str, str], bool] = lambda _frame, _url: False
    holds_until: asyncio.Event | None = None  # while it is given, requests for data wait for it
    on_held: Callable[[str], None] = lambda _url: None


@dataclass
class PausedRequest:
    """One `Fetch.requestPaused` event, and the ways to answer it."""

    cdp: CDPSession
    event: dict[str, Any]
    request: Request
    context: GuardedContext | None  # None if it cannot be told which tab sent it
    in_top_frame: bool
    overrides: dict[str, Any] = field(default_factory=dict)  # for `Fetch.continueRequest`

    @property
    def id(self) -> str:
        return str(self.event["requestId"])

    @property
    def context_id(self) -> str:
        return self.context.context_id if self.context else ""

    def is_held_load(self) -> bool:
        """Whether it would load a page, and its tab wants to stay where it is."""
        request, event = self.request, self.event
        loads = (request.resource, request.method) == ("document", "GET")
        if not (self.context and loads) or event.get("redirectedRequestId"):
            return False
        address = request.url + event["request"].get("urlFragment", "")
        return self.context.holds_load(event.get("frameId", ""), address)

    async def wait_if_held(self) -> bool:
        """Whether its tab has held it back, which is over by now."""
        context = self.context
        if not (context and context.holds_until and self.request.resource == "data"):
            return False
        context.on_held(self.request.url)
        return await context.holds_until.wait()

    def is_from_closing_page(self) -> bool:
        """Whether a page sent it as it was unloaded, so that the next page cannot depend on it."""
        request, context = self.request, self.context
        if not (context and self.in_top_frame and request.resource == "data"):
            return False
        referrer = request.headers.get("referer", ".js")
        # The browser may send a `pagehide` request for the page, without a network id.
        by_worker = re.search(r"\.[cm]?[jt]s(\?|$)", referrer)
        orphaned = "networkId" not in self.event and not by_worker
        # The page's own may arrive after the next page has, but still names its sender.
        is_late = (
            referrer == context.previous_url != context.url
            and origin_of(request.url) == origin_of(referrer)
            and self.event["request"].get("referrerPolicy") not in _ORIGIN_ONLY
        )
        return context.leaving or orphaned or is_late

    async def continue_with(self, body: str) -> None:
        await self._send("continueRequest", **self.overrides, postData=cdp_body(body))

    async def fulfill(self, body: str, status: int = 200) -> None:
        headers = {
            "Content-Type": "application/json" if body[0] in "{[" else "text/plain",
            "Cache-Control": "no-store",
            "Access-Control-Allow-Origin": self.request.headers.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
        }
        await self._send(
            "fulfillRequest",
            responseCode=status,
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=cdp_body(body),
        )

    async def abort(self) -> None:
        # An aborted navigation leaves the page as it was, with no error page to undo.
        navigates = self.request.resource in ("document", "frame")
        await self._send("failRequest", errorReason="Aborted" if navigates else "BlockedByClient")

    async def _send(self, command: str, **parameters: Any) -> None:
        await self.cdp.send(f"Fetch.{command}", {"requestId": self.id, **parameters})


def request_of(event: dict[str, Any], in_top_frame: bool, redirected_from: str | None) -> Request:
    sent = event["request"]
    resource = resource_of(event["resourceType"])
    body = sent.get("postData")
    if body is None and (entries := sent.get("postDataEntries")):
        if all("bytes" in entry for entry in entries):
            data = b"".join(base64.b64decode(entry["bytes"]) for entry in entries)
            body = data.decode(errors="replace")
    elif body is None and not sent.get("hasPostData"):
        body = ""
    return Request(
        method=sent["method"],
        url=sent["url"],
        resource="frame" if resource == "document" and not in_top_frame else resource,
        headers={name.lower(): value for name, value in sent["headers"].items()},
        body=body,
        redirected_from=redirected_from,
    )


def cdp_body(text: str) -> str:
    """A request's or a reply's body, as the DevTools protocol takes it."""
    return base64.b64encode(text.encode()).decode()
