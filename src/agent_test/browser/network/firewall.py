"""The write firewall: one interceptor that judges every request of a whole browser."""

import asyncio
import contextlib
import re
from dataclasses import replace
from typing import Any

from playwright.async_api import CDPSession, Error

from agent_test.browser.network.connection import Connection
from agent_test.browser.network.paused_request import GuardedContext, PausedRequest, request_of
from agent_test.browser.network.refresh import RefreshBroker, header_list
from agent_test.model.traffic import Mode, Request, Verdict
from agent_test.model.urls import origin_of
from agent_test.policy import Policy, carries_credentials, judge_request
from agent_test.policy.controls import after_sending, most_suspect
from agent_test.policy.gate import WriteGate
from agent_test.policy.providers import authorization_endpoint
from agent_test.policy.sockets import engine_io_packets

_LEAVING_SECONDS = 10


class Firewall:
    """Pauses each request, asks the policy, and then sends it or stops it."""

    def __init__(
        self, policy: Policy, mode: Mode, connection: Connection, gate: WriteGate | None = None
    ) -> None:
        self.connection = connection
        self.policy = policy
        self.mode = mode
        self.gate = gate  # only a writer's browser has one
        self.attended = False  # a person is at the window, and answers its dialogs
        self.contexts: list[GuardedContext] = []
        self.user_agent: str | None = None
        self.refreshes = RefreshBroker()
        self.passed: list[tuple[str, str]] = []  # in a sign-in's browser: each method and URL
        self._posted_to: dict[str, str] = {}  # by request id, for the hops of a redirect

    async def guard(self, cdp: CDPSession) -> None:
        """Starts intercepting the browser's requests.

        Call before any page loads: one that is loaded already would stay unguarded.
        """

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
        paused = await self._read(cdp, event)
        senders = [paused.context] if paused.context else self.contexts
        mode = Mode.STRICT if any(each.mode is Mode.STRICT for each in senders) else self.mode
        paused.request = replace(paused.request, cause=most_suspect(each.cause for each in senders))
        verdict = self._judge(paused, mode)
        if verdict.allowed and paused.is_held_load():
            await paused.abort()
            return
        if verdict.allowed:
            self._note_sent(paused, verdict)
        if verdict.category != "plain" or verdict.supersedes:
            for each in senders:
                each.on_verdict(paused.request, verdict)

        self._add_headers(paused)
        packets = self._packets_to_send(paused.request, verdict, mode)
        if paused.context:
            for packet in packets or ():
                paused.context.on_socket_message(paused.request.url, packet, True)
        if verdict.allowed:
            if verdict.category != "refresh" and self.owns(paused.request.url):
                await paused.wait_if_held()
            await self._send(paused, verdict)
        elif packets:
            await paused.continue_with("\x1e".join(packets))
        elif reply := verdict.reply or (packets is not None and "ok"):
            await paused.fulfill(reply)
        elif _is_a_sent_write(paused.request, verdict) and await paused.wait_if_held():
            await paused.fulfill("Internal Server Error", 500)
        else:
            await paused.abort()

    async def _read(self, cdp: CDPSession, event: dict[str, Any]) -> PausedRequest:
        context, in_top_frame = await self._sender(cdp, event.get("frameId", ""))
        redirected_from = self._posted_to.get(event.get("redirectedRequestId", ""))
        request = request_of(event, in_top_frame, redirected_from)
        if self.connection.aliases.roots:
            request = replace(request, url=self.connection.aliases.for_firewall(request.url))
        self.user_agent = request.headers.get("user-agent", self.user_agent)
        self.connection.masker.learn_sent(request)
        return PausedRequest(cdp, event, request, context, in_top_frame)

    def _judge(self, paused: PausedRequest, mode: Mode) -> Verdict:
        """Judges a request, and adds to the policy what it shows of the app's origins and reads."""
        request = paused.request
        if not self.owns(request.url) and carries_credentials(request, self.policy):
            origins = self.policy.origins | {origin_of(request.url)}
            self.policy = replace(self.policy, origins=origins)
        if self.mode is Mode.SIGN_IN and (endpoint := authorization_endpoint(request)):
            self.policy = replace(self.policy, providers=self.policy.providers | {endpoint})
        verdict = judge_request(request, self.policy, mode)
        self.policy = self.policy.after(verdict)
        if not verdict.allowed and paused.is_from_closing_page():
            verdict = replace(verdict, category="telemetry", reason="the page sent it as it closed")
        return self.review(request, verdict)

    def _note_sent(self, paused: PausedRequest, verdict: Verdict) -> None:
        request = paused.request
        if paused.context:
            paused.context.cause = after_sending(paused.context.cause, request, verdict)
        if self.mode is Mode.SIGN_IN:
            self.passed.append((request.method, request.url))
        if request.method == "POST":
            self._posted_to[paused.id] = request.url

    def _add_headers(self, paused: PausedRequest) -> None:
        """Adds the configured headers.

        The page's own win, so that a configured `Authorization` never hides its token.
        """
        request = paused.request
        if extra := self.connection.headers_for(request.url, own=self.owns(request.url)):
            paused.request = replace(request, headers={**extra, **request.headers})
            paused.overrides["headers"] = header_list(paused.request)

    async def _send(self, paused: PausedRequest, verdict: Verdict) -> None:
        if verdict.category == "refresh" and self.mode is Mode.READ:
            if paused.context and paused.in_top_frame:
                await _wait_for_next_page(paused.context)
            await self.refreshes.send_refresh(paused)
        else:
            await self.refreshes.send(paused)

    def _packets_to_send(self, request: Request, verdict: Verdict, mode: Mode) -> list[str] | None:
        """Returns the packets of a Socket.IO poll that may pass; None for any other request.

        To stop the whole poll would end the connection.
        """
        if request.method != "POST" or not re.search(r"[?&]EIO=4\b", request.url):
            return None
        return [
            packet
            for packet in engine_io_packets(request.body or "")
            if verdict.allowed
            or (packet and judge_request(replace(request, body=packet), self.policy, mode).allowed)
        ]

    async def _sender(self, cdp: CDPSession, frame_id: str) -> tuple[GuardedContext | None, bool]:
        """The context that a frame belongs to, and whether it is a top frame."""
        for context in self.contexts:
            if frame_id in context.frames:
                return context, context.frames[frame_id]
        if not frame_id:
            return None, False
        try:  # popups, workers and other sites' frames are targets of their own
            target = (await cdp.send("Target.getTargetInfo", {"targetId": frame_id}))["targetInfo"]
        except Error:
            return None, False
        is_top = target["type"] == "page"
        for context in self.contexts:
            if context.context_id == target.get("browserContextId"):
                context.frames[frame_id] = is_top
                return context, is_top
        return None, is_top


def _is_a_sent_write(request: Request, verdict: Verdict) -> bool:
    return request.method != "GET" and verdict.category in ("write", "destructive")


async def _wait_for_next_page(context: GuardedContext) -> None:
    """Waits while the tab is navigating away.

    A page that is about to go would spend its refresh token and never get the new one.
    """
    for _ in range(_LEAVING_SECONDS * 50):
        if not context.leaving:
            return
        await asyncio.sleep(0.02)
