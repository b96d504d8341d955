"""The write firewall: one interceptor that judges every request of a whole browser."""

import asyncio
import base64
import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from playwright.async_api import CDPSession, Error

from agent_test.browser.connection import Connection
from agent_test.browser.refresh import RefreshBroker, header_list
from agent_test.model.traffic import Cause, Mode, Request, Resource, SocketState, Verdict
from agent_test.model.urls import origin_of
from agent_test.policy import Policy, carries_credentials, judge_request
from agent_test.policy.controls import after_sending, most_suspect
from agent_test.policy.gate import WriteGate
from agent_test.policy.providers import authorization_endpoint
from agent_test.policy.sockets import engine_io_packets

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
_LEAVING_SECONDS = 10


def resource_of(browser_name: str) -> Resource:
    return _RESOURCES.get(browser_name.lower(), "other")


@dataclass(eq=False)
class GuardedContext:
    """A browser context, as the firewall knows it."""

    mode: Mode
    notify: Callable[[Request, Verdict], None]
    # Told of each socket message: the socket's URL, the message, and whether the page sent it.
    overhear: Callable[[str, str | bytes | SocketState, bool], None]
    context_id: str = ""
    cause: Cause = field(default_factory=Cause)  # of whatever it sends now
    frames: dict[str, bool] = field(default_factory=dict)  # frame id: is it a top frame?
    leaving: bool = False  # the tab is being sent elsewhere, and still shows its old page
    # Asked before the tab's own page loads another: its frame's id, and the address. True keeps it.
    keeps: Callable[[str, str], bool] = lambda _frame, _url: False


class Firewall:
    def __init__(
        self, policy: Policy, mode: Mode, connection: Connection, gate: WriteGate | None = None
    ) -> None:
        self.connection = connection
        self.policy = policy
        self.mode = mode
        self.gate = gate  # only a writer's browser has one
        self.attended = False  # a person is at the window, and answers its dialogs
        self.guests: list[GuardedContext] = []
        self.user_agent: str | None = None
        self.refreshes = RefreshBroker()
        self.passed: list[tuple[str, str]] = []  # in a sign-in's browser: each method and URL
        self._posted_to: dict[str, str] = {}  # by request id, for the hops of a redirect

    async def guard(self, cdp: CDPSession) -> None:
        """Call before any page loads: one that is loaded already would stay unguarded."""

        async def paused(event: dict[str, Any]) -> None:
            # If this fails the request stays paused, and so is never sent.
            with contextlib.suppress(Error):
                if "responseStatusCode" in event or "responseErrorReason" in event:
                    await self.refreshes.response(cdp, event)
                else:
                    await self._decide(cdp, event)

        async def challenged(event: dict[str, Any]) -> None:
            answer = self.connection.answer(event, own=self.owns(event["request"]["url"]))
            if self.mode is Mode.BY_HAND and answer["response"] == "CancelAuth":
                answer = {"response": "Default"}
            reply = {"requestId": event["requestId"], "authChallengeResponse": answer}
            with contextlib.suppress(Error):
                await cdp.send("Fetch.continueWithAuth", reply)

        cdp.on("Fetch.requestPaused", paused)
        cdp.on("Fetch.authRequired", challenged)
        options = {"patterns": [{"urlPattern": "*"}], "handleAuthRequests": True}
        await cdp.send("Fetch.enable", options)

    def owns(self, url: str) -> bool:
        return origin_of(self.connection.aliases.shown(url)) in self.policy.origins

    @property
    def is_open(self) -> bool:
        """Whether a confirmed write is under way."""
        return self.gate is not None and self.gate.is_open

    def review(self, request: Request, verdict: Verdict) -> Verdict:
        return self.gate.review(request, verdict) if self.gate else verdict

    async def _decide(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        key = {"requestId": event["requestId"]}
        frame_id = event.get("frameId", "")
        guest, is_top = await self._source(cdp, frame_id)
        earlier = event.get("redirectedRequestId", "")
        request = _request_of(event, is_top, self._posted_to.get(earlier))
        if self.connection.aliases.roots:
            request = replace(request, url=self.connection.aliases.judged(request.url))
        self.user_agent = request.headers.get("user-agent", self.user_agent)
        self.connection.masker.learn_sent(request)
        if not self.owns(request.url) and carries_credentials(request, self.policy):
            origins = self.policy.origins | {origin_of(request.url)}
            self.policy = replace(self.policy, origins=origins)

        suspects = [guest] if guest else self.guests
        strict = any(each.mode is Mode.STRICT for each in suspects)
        mode = Mode.STRICT if strict else self.mode
        if self.mode is Mode.SIGN_IN and (endpoint := authorization_endpoint(request)):
            self.policy = replace(self.policy, providers=self.policy.providers | {endpoint})
        request = replace(request, cause=most_suspect(each.cause for each in suspects))
        verdict = judge_request(request, self.policy, mode)
        self.policy = self.policy.after(verdict)
        if not verdict.allowed and guest and is_top and _is_parting(event, request, guest):
            verdict = replace(verdict, category="telemetry", reason="the page sent it as it closed")
        verdict = self.review(request, verdict)
        sets_out = (request.resource, request.method, earlier) == ("document", "GET", "")
        address = request.url + event["request"].get("urlFragment", "")
        if verdict.allowed and sets_out and guest and guest.keeps(frame_id, address):
            await cdp.send("Fetch.failRequest", {**key, "errorReason": "Aborted"})
            return
        if guest and verdict.allowed:
            guest.cause = after_sending(guest.cause, request, verdict)
        if verdict.allowed and self.mode is Mode.SIGN_IN:
            self.passed.append((request.method, request.url))
        if verdict.allowed and request.method == "POST":
            self._posted_to[event["requestId"]] = request.url
        if verdict.category != "plain" or verdict.supersedes:
            for each in suspects:
                each.notify(request, verdict)

        overrides = {}
        if extra := self.connection.headers_for(request.url, own=self.owns(request.url)):
            # The page's own win, so that a configured `Authorization` never hides its token.
            request = replace(request, headers={**extra, **request.headers})
            overrides = {"headers": header_list(request)}
        packets = self._packets_to_send(request, verdict, mode)
        for packet in packets if guest and packets else ():
            suspects[0].overhear(request.url, packet, True)
        context = guest.context_id if guest else ""
        if verdict.allowed and verdict.category == "refresh" and self.mode is Mode.READ:
            if guest and is_top:
                await _arrival(guest)
            await self.refreshes.request(cdp, event["requestId"], request, context, overrides)
        elif verdict.allowed:
            await self.refreshes.send(cdp, event["requestId"], request, context, overrides)
        elif packets:
            body = {"postData": base64.b64encode("\x1e".join(packets).encode()).decode()}
            await cdp.send("Fetch.continueRequest", key | overrides | body)
        elif reply := verdict.reply or (packets is not None and "ok"):
            await cdp.send("Fetch.fulfillRequest", key | _made_up_reply(request, reply))
        else:
            # An aborted navigation leaves the page as it was, with no error page to undo.
            reason = "Aborted" if request.resource in ("document", "frame") else "BlockedByClient"
            await cdp.send("Fetch.failRequest", {**key, "errorReason": reason})

    def _packets_to_send(self, request: Request, verdict: Verdict, mode: Mode) -> list[str] | None:
        """Those of a Socket.IO poll that pass. To fail it whole would end the connection."""
        if request.method != "POST" or not re.search(r"[?&]EIO=4\b", request.url):
            return None
        return [
            packet
            for packet in engine_io_packets(request.body or "")
            if verdict.allowed
            or (packet and judge_request(replace(request, body=packet), self.policy, mode).allowed)
        ]

    async def _source(self, cdp: CDPSession, frame_id: str) -> tuple[GuardedContext | None, bool]:
        for guest in self.guests:
            if frame_id in guest.frames:
                return guest, guest.frames[frame_id]
        if not frame_id:
            return None, False
        try:  # popups, workers and other sites' frames are targets of their own
            target = (await cdp.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"]
        except Error:
            return None, False
        is_top = target["type"] == "page"
        for guest in self.guests:
            if guest.context_id == target.get("browserContextId"):
                guest.frames[frame_id] = is_top
                return guest, is_top
        return None, is_top


async def _arrival(guest: GuardedContext) -> None:
    """A page that is about to go would spend its refresh token and never get the new one."""
    for _ in range(_LEAVING_SECONDS * 50):
        if not guest.leaving:
            return
        await asyncio.sleep(0.02)


def _made_up_reply(request: Request, body: str) -> dict[str, Any]:
    headers = {
        "Content-Type": "application/json" if body[0] in "{[" else "text/plain",
        "Cache-Control": "no-store",
        "Access-Control-Allow-Origin": request.headers.get("origin", "*"),
        "Access-Control-Allow-Credentials": "true",
    }
    return {
        "responseCode": 200,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(body.encode()).decode(),
    }


def _is_parting(event: dict[str, Any], request: Request, guest: GuardedContext) -> bool:
    """Whether a page sent it on its way out, so that the next page cannot depend on it."""
    # The browser sends those of `pagehide` for the page, which leaves them without a network id.
    by_worker = re.search(r"\.[cm]?[jt]s(\?|$)", request.headers.get("referer", ".js"))
    orphaned = "networkId" not in event and not by_worker
    return request.resource == "data" and (guest.leaving or orphaned)


def _request_of(event: dict[str, Any], is_top: bool, redirected_from: str | None) -> Request:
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
        resource="frame" if resource == "document" and not is_top else resource,
        headers={name.lower(): value for name, value in sent["headers"].items()},
        body=body,
        redirected_from=redirected_from,
    )
