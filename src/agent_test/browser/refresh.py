"""Lets many tabs share one sign-in, though each refresh token may be used only once.

The first tab to present a token really refreshes. The others, which hold the same token, are
given that same reply, so the server never sees a token twice.
"""

import asyncio
import base64
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import CDPSession

from agent_test.core.traffic import Request

_REPLY_WAIT_SECONDS = 15


@dataclass
class _Renewal:
    given_to: set[object]
    reply: dict[str, Any] | None = None
    answered: asyncio.Event = field(default_factory=asyncio.Event)


class RefreshBroker:
    def __init__(self) -> None:
        self._by_token: dict[tuple[str | None, ...], _Renewal] = {}
        self._in_flight: dict[str, _Renewal] = {}

    async def request(self, cdp: CDPSession, id_: str, request: Request, asker: object) -> None:
        headers = request.headers
        token = (request.url, request.body, headers.get("cookie"), headers.get("authorization"))
        renewal = self._by_token.get(token)
        # A tab that presents the same token again shows that this app does not rotate them.
        if renewal and asker not in renewal.given_to:
            renewal.given_to.add(asker)
            try:
                await asyncio.wait_for(renewal.answered.wait(), _REPLY_WAIT_SECONDS)
            except TimeoutError:
                renewal.answered.set()
            if renewal.reply:
                await cdp.send("Fetch.fulfillRequest", {"requestId": id_, **renewal.reply})
                return
        self._by_token[token] = self._in_flight[id_] = _Renewal({asker})
        await cdp.send("Fetch.continueRequest", {"requestId": id_, "interceptResponse": True})

    async def response(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        key = {"requestId": event["requestId"]}
        renewal = self._in_flight.pop(event["requestId"], None) or _Renewal(set())
        try:
            if 200 <= event.get("responseStatusCode", 0) < 300:
                body = await cdp.send("Fetch.getResponseBody", key)
                text = body["body"]
                renewal.reply = {
                    "responseCode": event["responseStatusCode"],
                    "responseHeaders": [
                        header
                        for header in event["responseHeaders"]
                        if header["name"].lower() not in ("content-encoding", "content-length")
                    ],
                    "body": text
                    if body["base64Encoded"]
                    else base64.b64encode(text.encode()).decode(),
                }
        finally:
            renewal.answered.set()
            await cdp.send("Fetch.continueRequest", key)
