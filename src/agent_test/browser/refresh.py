"""Lets many tabs share one sign-in, though each refresh token may be used only once.

Refreshes take turns. One that presents a token which an earlier reply replaced is never sent
as it is: it is given the newest reply if that is recent, and otherwise goes with the newest token.
"""

import asyncio
import base64
import contextlib
import json
import re
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote

from playwright.async_api import CDPSession

from agent_test.core.traffic import Request

_REPLY_WAIT_SECONDS = 15
_RECENT_SECONDS = 20.0  # or a third of the access token's life, if the reply tells of a shorter
# A tab that comes back this often with what counts as spent shows that it is no token after all.
_MOST_REPLAYS = 3
_TOKEN = re.compile(r"""(?:refresh\w*|token)\\?"?\s*[:=]\s*\\?"?([\w.~+/%=-]{8,})""", re.I)
_NEW_REFRESH_TOKEN = re.compile(r'"refresh(?:_?token)?"\s*:\s*"([^"]+)"', re.IGNORECASE)
_LIFE = re.compile(r'"expires_?in"\s*:\s*"?(\d{1,9})', re.IGNORECASE)
_JWT_CLAIMS = re.compile(r"eyJ[\w-]+\.(eyJ[\w-]+)\.")
_TRADES_A_CODE = re.compile(r'grant_?type"?\s*[:=]\s*"?authorization_code', re.IGNORECASE)
_HOLDS_AN_ERROR = re.compile(r'"errors?"\s*:\s*[\[{]\s*[{"]')
_TOKEN_HEADERS = ("x-refresh-token", "refresh-token", "authorization")
_OF_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")

Jar = dict[tuple[str, str, str], dict[str, Any]]  # cookies by name, domain and path


@dataclass
class _Endpoint:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    spent: set[str] = field(default_factory=set)
    cookies: Jar = field(default_factory=dict)  # the newest of those that its replies set
    reply: dict[str, Any] = field(default_factory=dict)
    good_until: float = 0.0
    newest: str = ""  # the refresh token in that reply's body
    replays: Counter[str] = field(default_factory=Counter)  # of that reply, by context


@dataclass
class _Renewal:
    request: Request
    endpoint: _Endpoint
    context: str
    jar: Jar  # as it was before
    answered: asyncio.Event = field(default_factory=asyncio.Event)


class RefreshBroker:
    def __init__(self) -> None:
        self._endpoints: dict[str, _Endpoint] = {}
        self._in_flight: dict[tuple[CDPSession, str], _Renewal] = {}  # a run's browsers share us

    @property
    def rotates(self) -> bool:
        """Whether a refresh has been seen to use up its token."""
        return any(endpoint.spent for endpoint in self._endpoints.values())

    async def request(
        self, cdp: CDPSession, id_: str, request: Request, context: str, overrides: dict[str, Any]
    ) -> None:
        """`context` is the id of the browser context that asks, or "" if that is not known."""
        if _TRADES_A_CODE.search(request.body or ""):  # each code is its tab's own
            await cdp.send("Fetch.continueRequest", {"requestId": id_, **overrides})
            return
        endpoint = self._endpoints.setdefault(request.url.partition("?")[0], _Endpoint())
        async with endpoint.turn:
            old_tokens = endpoint.spent & _tokens(request)
            old_cookies = endpoint.spent & _cookie_values(request)
            if (old_tokens or old_cookies) and context and endpoint.cookies:
                cookies = list(endpoint.cookies.values())
                await cdp.send(
                    "Storage.setCookies", {"cookies": cookies, "browserContextId": context}
                )
            recent = time.monotonic() < endpoint.good_until
            if (old_tokens or old_cookies) and recent and endpoint.replays[context] < _MOST_REPLAYS:
                endpoint.replays[context] += 1
                await cdp.send("Fetch.fulfillRequest", {"requestId": id_, **endpoint.reply})
                return
            order: dict[str, Any] = {"requestId": id_, "interceptResponse": True, **overrides}
            if old_tokens:
                request = _with_token(request, old_tokens, endpoint.newest)
                order |= _overrides(request)
            renewal = _Renewal(request, endpoint, context, await _jar(cdp, context))
            self._in_flight[cdp, id_] = renewal
            try:
                await cdp.send("Fetch.continueRequest", order)
                with contextlib.suppress(TimeoutError):  # a cancelled request gets no reply
                    await asyncio.wait_for(renewal.answered.wait(), _REPLY_WAIT_SECONDS)
            finally:
                renewal.answered.set()

    async def finish(self, context: str) -> None:
        """Call before a page goes: the reply to its refresh holds the only good token."""
        for renewal in list(self._in_flight.values()):
            if renewal.context == context:
                await renewal.answered.wait()

    async def response(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        key = {"requestId": event["requestId"]}
        renewal = self._in_flight.pop((cdp, event["requestId"]), None)
        try:
            if renewal and 200 <= event.get("responseStatusCode", 0) < 300:
                # The event leaves out Set-Cookie, but the jar shows what that did.
                _learn_cookies(renewal, await _jar(cdp, renewal.context))
                body = await cdp.send("Fetch.getResponseBody", key)
                text = body["body"]
                data = base64.b64decode(text) if body["base64Encoded"] else text.encode()
                _learn_reply(renewal, event, data)
        finally:
            if renewal:
                renewal.answered.set()
            await cdp.send("Fetch.continueRequest", key)


async def _jar(cdp: CDPSession, context: str) -> Jar:
    if not context:
        return {}
    cookies = (await cdp.send("Storage.getCookies", {"browserContextId": context}))["cookies"]
    return {(each["name"], each["domain"], each["path"]): each for each in cookies}


def _learn_cookies(renewal: _Renewal, jar: Jar) -> None:
    for key, cookie in jar.items():
        earlier = renewal.jar.get(key, {}).get("value")
        if earlier != cookie["value"]:
            renewal.endpoint.cookies[key] = cookie
            if earlier:
                renewal.endpoint.spent.add(earlier)


def _learn_reply(renewal: _Renewal, event: dict[str, Any], body: bytes) -> None:
    endpoint, tokens = renewal.endpoint, _tokens(renewal.request)
    text = body.decode(errors="replace")
    issued = set(_NEW_REFRESH_TOKEN.findall(text))
    if not issued and _HOLDS_AN_ERROR.search(text):
        return
    if issued and not issued & tokens:
        endpoint.spent |= tokens
        endpoint.newest = min(issued)
    endpoint.replays.clear()
    endpoint.good_until = time.monotonic() + min([_RECENT_SECONDS, *(n / 3 for n in _lives(text))])
    endpoint.reply = {
        "responseCode": event["responseStatusCode"],
        "responseHeaders": [
            header
            for header in event["responseHeaders"]
            if header["name"].lower() not in _OF_THE_TRANSFER
        ],
        "body": base64.b64encode(body).decode(),
    }


def _lives(reply: str) -> list[float]:
    """The seconds that the reply's tokens are good for."""
    lives = [float(each) for each in _LIFE.findall(reply)]
    for claims in _JWT_CLAIMS.findall(reply):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            fields = json.loads(base64.urlsafe_b64decode(claims + "=="))
            lives.append(float(fields["exp"] - fields.get("iat", time.time())))
    return lives


def header_list(request: Request) -> list[dict[str, str]]:
    """Cookies are left to the jar."""
    return [{"name": k, "value": v} for k, v in request.headers.items() if k != "cookie"]


def _overrides(request: Request) -> dict[str, Any]:
    body = {"postData": base64.b64encode(request.body.encode()).decode()} if request.body else {}
    return {"url": request.url, "headers": header_list(request), **body}


def _with_token(request: Request, old: set[str], new: str) -> Request:
    def swap(text: str, *, in_form: bool = False) -> str:
        for token in old:
            for spelling in (token, quote(token, safe="")):
                text = text.replace(spelling, quote(new, safe="") if in_form else new)
        return text

    is_form = "urlencoded" in request.headers.get("content-type", "")
    return replace(
        request,
        url=swap(request.url, in_form=True),
        headers={name: swap(value) for name, value in request.headers.items()},
        body=swap(request.body or "", in_form=is_form),
    )


def _tokens(request: Request) -> set[str]:
    found = _TOKEN.findall(f"{request.body or ''}\n{request.url.partition('?')[2]}")
    # A GraphQL document names its types in the same places.
    if tokens := {unquote(each) for each in found if not each.isalpha()}:
        return tokens
    values = (request.headers.get(name, "") for name in _TOKEN_HEADERS)
    return {value.split()[-1] for value in values if value and not value.startswith("Basic ")}


def _cookie_values(request: Request) -> set[str]:
    values = (each.partition("=")[2] for each in request.headers.get("cookie", "").split("; "))
    return {value for value in values if len(value) >= 8}
