"""Lets many tabs share one sign-in, though each refresh token may be used only once.

Refreshes go one at a time. One that presents a token which an earlier reply replaced is never sent
as it is: it is given the newest reply if that is recent, and otherwise goes with the newest token.
Tokens in cookies are kept current by `cookie_jar.py`, which every request passes on its way out.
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
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import CDPSession, Error

from agent_test.browser.network.cookie_jar import (
    REPLY_WAIT_SECONDS,
    CookieJar,
    RequestInFlight,
    TabCookies,
)
from agent_test.browser.network.paused_request import PausedRequest, cdp_body
from agent_test.model.text import split_words
from agent_test.model.traffic import Request
from agent_test.policy import lexicon
from agent_test.policy.login_form import is_sign_in_path

_RECENT_SECONDS = 20.0  # or a third of the access token's life, if the reply tells of a shorter
# A tab that comes back this often with what counts as spent shows that it is no token after all.
_MAX_REPLAYS = 3
_TOKEN = re.compile(r"""(?:refresh\w*|token)\\?"?\s*[:=]\s*\\?"?([\w.~+/%=-]{8,})""", re.I)
_NEW_REFRESH_TOKEN = re.compile(r'"refresh(?:_?token)?"\s*:\s*"([^"]+)"', re.IGNORECASE)
_LIFETIME = re.compile(r'"expires_?in"\s*:\s*"?(\d{1,9})', re.IGNORECASE)
_JWT_CLAIMS = re.compile(r"eyJ[\w-]+\.(eyJ[\w-]+)\.")
_EXCHANGES_A_CODE = re.compile(r'grant_?type"?\s*[:=]\s*"?authorization_code', re.IGNORECASE)
_HOLDS_AN_ERROR = re.compile(r'"errors?"\s*:\s*[\[{]\s*[{"]')
_PASSWORD_FIELD = re.compile(r"pass|pwd?\b", re.IGNORECASE)
_TOKEN_HEADERS = ("x-refresh-token", "refresh-token", "authorization")
_TRANSFER_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


@dataclass
class _Endpoint:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    spent: set[str] = field(default_factory=set)
    jar: CookieJar | None = None  # the sign-in whose cookie that reply replaced
    requester: str = ""  # the context that it went to
    reply: dict[str, Any] = field(default_factory=dict)
    good_until: float = 0.0
    newest: str = ""  # the refresh token in that reply's body
    replays: Counter[str] = field(default_factory=Counter)  # of that reply, by context


@dataclass
class _Refresh:
    request: Request
    endpoint: _Endpoint
    context: str
    answered: asyncio.Event = field(default_factory=asyncio.Event)


class RefreshBroker:
    """Sends the requests of one identity's tabs, so that each goes with the newest token."""

    def __init__(self) -> None:
        self._endpoints: dict[str, _Endpoint] = {}
        self._in_flight: dict[tuple[CDPSession, str], _Refresh] = {}  # a run's browsers share us
        self._tracked: dict[tuple[CDPSession, str], RequestInFlight] = {}
        self.tabs: dict[str, TabCookies] = {}  # by the id of their browser context

    @property
    def rotates(self) -> bool:
        """Whether a refresh has been seen to use up a token that is not in a cookie."""
        return any(endpoint.spent for endpoint in self._endpoints.values())

    async def send(self, paused: PausedRequest) -> None:
        """Sends a request that is not a token refresh."""
        if (tab := self.tabs.get(paused.context_id)) and _changes_the_user(paused.request):
            await tab.catch_up()
            await tab.leave()
        order = {"requestId": paused.id, **paused.overrides}
        await self._send(paused.cdp, order, paused.request, paused.context_id, refreshes=False)

    async def send_refresh(self, paused: PausedRequest) -> None:
        """Sends a token refresh when its turn comes, or answers it with the newest reply."""
        cdp, id_, request, context = paused.cdp, paused.id, paused.request, paused.context_id
        order: dict[str, Any] = {"requestId": id_, **paused.overrides}
        if _EXCHANGES_A_CODE.search(request.body or ""):  # each code is its tab's own
            await self._send(cdp, order, request, context, refreshes=False)
            return
        endpoint = self._endpoints.setdefault(request.url.partition("?")[0], _Endpoint())
        async with endpoint.lock:
            old_tokens = endpoint.spent & _tokens(request)
            tab, replays = self.tabs.get(context), endpoint.replays[context]
            missed_it = tab and tab.jar is endpoint.jar and context != endpoint.requester
            is_due = replays < _MAX_REPLAYS if old_tokens else missed_it and not replays
            if is_due and time.monotonic() < endpoint.good_until:
                endpoint.replays[context] += 1
                if tab:
                    await tab.catch_up()
                await cdp.send("Fetch.fulfillRequest", {"requestId": id_, **endpoint.reply})
                return
            order["interceptResponse"] = True
            if old_tokens:
                request = _with_token(request, old_tokens, endpoint.newest)
                order |= _overrides(request)
            refresh = self._in_flight[cdp, id_] = _Refresh(request, endpoint, context)
            try:
                await self._send(cdp, order, request, context, refreshes=True)
                with contextlib.suppress(TimeoutError):  # a cancelled request gets no reply
                    await asyncio.wait_for(refresh.answered.wait(), REPLY_WAIT_SECONDS)
            finally:
                refresh.answered.set()

    async def finish(self, context: str) -> None:
        """Waits for a tab's refreshes before its page goes: the reply holds the only good token."""
        for refresh in list(self._in_flight.values()):
            if refresh.context == context:
                await refresh.answered.wait()
        if tab := self.tabs.get(context):
            await tab.jar.wait_for_replies(tab)

    async def response(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        key = {"requestId": event["requestId"]}
        refresh = self._in_flight.pop((cdp, event["requestId"]), None)
        jar = None
        try:
            # The event leaves out Set-Cookie, but the context shows what that did.
            if tracked := self._tracked.pop((cdp, event["requestId"]), None):
                jar = tracked.tab.jar if await tracked.tab.jar.end(tracked, answered=True) else None
            if refresh and 200 <= event.get("responseStatusCode", 0) < 300:
                body = await cdp.send("Fetch.getResponseBody", key)
                text = body["body"]
                data = base64.b64decode(text) if body["base64Encoded"] else text.encode()
                _learn_reply(refresh, event, data, jar)
        finally:
            if refresh:
                refresh.answered.set()
            await cdp.send("Fetch.continueRequest", key)

    async def _send(
        self,
        cdp: CDPSession,
        order: dict[str, Any],
        request: Request,
        context: str,
        *,
        refreshes: bool,
    ) -> None:
        tab = self.tabs.get(context)
        if tracked := await tab.wait_to_send(request, refreshes=refreshes) if tab else None:
            self._tracked[cdp, order["requestId"]] = tracked
            order = {**order, "interceptResponse": True}
        try:
            await cdp.send("Fetch.continueRequest", order)
        except Error:  # its page gave it up while it waited
            if tracked := self._tracked.pop((cdp, order["requestId"]), None):
                await tracked.tab.jar.end(tracked, answered=False)
            raise


def _changes_the_user(request: Request) -> bool:
    """Whether the request signs out or signs in anew, which the other tabs must not follow."""
    if request.method == "GET" and request.resource != "document":
        return False
    last = " ".join(split_words(urlsplit(request.url).path.rstrip("/").rpartition("/")[2]))
    submits = request.method == "POST" and bool(_PASSWORD_FIELD.search(request.body or ""))
    return lexicon.signs_out(last) or (submits and is_sign_in_path(request.url))


def _learn_reply(
    refresh: _Refresh, event: dict[str, Any], body: bytes, jar: CookieJar | None
) -> None:
    endpoint, tokens = refresh.endpoint, _tokens(refresh.request)
    text = body.decode(errors="replace")
    issued = set(_NEW_REFRESH_TOKEN.findall(text))
    if not issued and _HOLDS_AN_ERROR.search(text):
        return
    if issued and not issued & tokens:
        endpoint.spent |= tokens
        endpoint.newest = min(issued)
    endpoint.replays.clear()
    endpoint.jar, endpoint.requester = jar, refresh.context
    endpoint.good_until = time.monotonic() + min(
        [_RECENT_SECONDS, *(n / 3 for n in _lifetimes(text))]
    )
    endpoint.reply = {
        "responseCode": event["responseStatusCode"],
        "responseHeaders": [
            header
            for header in event["responseHeaders"]
            if header["name"].lower() not in _TRANSFER_HEADERS
        ],
        "body": base64.b64encode(body).decode(),
    }


def _lifetimes(reply: str) -> list[float]:
    """The seconds that the reply's tokens are good for."""
    lifetimes = [float(each) for each in _LIFETIME.findall(reply)]
    for claims in _JWT_CLAIMS.findall(reply):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            fields = json.loads(base64.urlsafe_b64decode(claims + "=="))
            lifetimes.append(float(fields["exp"] - fields.get("iat", time.time())))
    return lifetimes


def header_list(request: Request) -> list[dict[str, str]]:
    """Returns the request's headers in CDP's form, without the cookies, which the jar supplies."""
    return [{"name": k, "value": v} for k, v in request.headers.items() if k != "cookie"]


def _overrides(request: Request) -> dict[str, Any]:
    body = {"postData": cdp_body(request.body)} if request.body else {}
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
