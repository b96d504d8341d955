"""Sends an API's requests: each one past the policy, at the run's rate, and never redirected."""

import asyncio
import contextlib
import json
import math
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import requests
import urllib3

from agent_test.agents.jobs import OUT_OF_TIME, LimitReached
from agent_test.browser.network.rate_limit import RateLimiter
from agent_test.browser.overload import load_factor
from agent_test.codegen.runtime.api_lists import CannotTell, Reply
from agent_test.config.settings import Settings
from agent_test.engine.permitted_hosts import HostCheck
from agent_test.model.errors import Blocked
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Snapshot
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step
from agent_test.model.traffic import Mode, Request, SentWrite, Verdict
from agent_test.model.urls import origin_of
from agent_test.policy import Policy, judge_request, off_limits
from agent_test.policy.gate import WriteGate
from agent_test.policy.operations import Operation as Effect
from agent_test.policy.rules import Endpoint, matches
from agent_test.policy.url_parts import parse_target

MAX_REPLY_MEGABYTES = 10
VISITOR = ""
_JSON = {"content-type": "application/json"}


class Stopped(CannotTell):
    """The policy has stopped a request."""


class Unanswered(CannotTell):
    """The server is up, but has let a request wait for too long."""


@dataclass
class Account:
    """Who the requests are sent as."""

    headers: dict[str, str] = field(default_factory=dict, repr=False)
    renew: Callable[[], Mapping[str, str]] | None = None  # signs in again
    worked_at: str | None = None  # an address that needs the sign-in, and has answered


class Client:
    """It blocks, so it is used from a thread. Setting `cancelled` ends its next request."""

    def __init__(self, settings: Settings, masker: Masker, limiter: RateLimiter) -> None:
        self.origin, self.masker, self.limiter = origin_of(settings.url), masker, limiter
        self.accounts: dict[str | None, Account] = {None: Account(), VISITOR: Account()}
        self.cancelled = threading.Event()
        self.ends_at = time.monotonic() + 60 * (settings.max_minutes or math.inf)
        self.requests = self.writes = 0
        # The POSTs that a page has sent, and whether a run's firewall has passed them as reads.
        self.seen_posts: dict[tuple[str, str], bool] = {}
        self.why_barred: Callable[[str, str], str | None] = lambda _method, _address: None
        self._settings = settings
        self._policy = Policy(frozenset({self.origin}), settings.allow)
        self._gate: WriteGate | None = None
        self._answered: deque[str] = deque(maxlen=1)
        self._session = requests.Session()
        self._session.trust_env = False  # the settings have the proxy, and .netrc is not ours
        self._session.verify = not settings.network.insecure
        if (proxy := settings.network.proxy) and proxy.serves(self.origin):
            account = proxy.account
            user = account and f"{quote(account.username, '')}:{quote(account.password, '')}@"
            self._session.proxies = {"all": proxy.origin.replace("//", f"//{user or ''}", 1)}

    def close(self) -> None:
        self._session.close()

    def writing(
        self, check_host: HostCheck, log: Callable[[SentWrite], None]
    ) -> contextlib.AbstractContextManager[None]:
        """Lets writes through within the block, but for those that pay or concern the account."""
        username = self._settings.identity.username or ""
        self._gate = WriteGate(
            check_host, lambda request, name: off_limits.why_not_request(request, name, username)
        )
        return self._gate.opened(log, ())

    @property
    def is_writing(self) -> bool:
        return self._gate is not None and self._gate.is_open

    def is_allowed_by_rule(self, address: str, method: str, name: str) -> bool:
        endpoint = Endpoint(method, parse_target(self.origin + address))
        return any(
            matches(rule, endpoint, Effect("write", name=name)) for rule in self._settings.allow
        )

    def verdict(self, address: str, method: str = "GET", body: Any = None) -> Verdict:
        """Whether it would be sent in a run that only reads."""
        has_passed = self.seen_posts.get((address, json.dumps(body))) if method == "POST" else None
        if has_passed:
            return Verdict(True, "read")
        verdict = judge_request(self._request(address, method, body), self._policy, Mode.READ)
        if verdict.category == "refresh":
            return Verdict(False, "sign-out", "it renews the sign-in")
        is_a_query = isinstance(body, dict) and str(body.get("query")).startswith(("{", "query"))
        # A name is too little to go by where the values are made up.
        if (
            verdict.category == "read"
            and method not in ("GET", "HEAD")
            and not is_a_query
            and has_passed is None
        ):
            return Verdict(False, "write", f"a {method} request")
        return verdict

    def send(
        self, address: str, method: str = "GET", body: Any = None, role: str | None = None
    ) -> Reply:
        """Raises Stopped, Unanswered, LimitReached, or Blocked if the API is down."""
        address = "/" + address.lstrip("/")
        if {".", ".."} & {*address.partition("?")[0].split("/")}:
            raise Stopped(f"{address} would lead to another operation")
        if why := self.why_barred(method, address):
            raise Stopped(why)
        if role not in self.accounts:
            raise CannotTell(f"the config has no role {role}")
        self._check_time()
        verdict = self.verdict(address, method, body)
        if self._gate:
            verdict = self._gate.review(self._request(address, method, body), verdict)
        if not verdict.allowed:
            raise Stopped(verdict.reason)
        is_write, account = verdict.category == "confirmed", self.accounts[role]
        self.writes += is_write
        reply = self._paced(address, method, body, account, may_repeat=not is_write)
        if reply.status == 401 and not is_write and self._has_renewed(account):
            reply = self._paced(address, method, body, account, may_repeat=True)
        if reply.status == 0:
            self._wait_for_server(reply)
        elif method == "GET" and reply.ok:
            self._answered.append(address)
        return reply

    def sign_in(self, address: str, form: Mapping[str, str]) -> Reply:
        """Posts the credentials to the API's own origin."""
        return self._exchange(address, "POST", dict(form), {})

    def _request(self, address: str, method: str, body: Any) -> Request:
        text = "" if body is None else json.dumps(body)
        return Request(method, self.origin + address, "data", _JSON if text else {}, text)

    def _check_time(self) -> None:
        if self.cancelled.is_set() or time.monotonic() > self.ends_at:
            raise LimitReached(OUT_OF_TIME)

    def _paced(
        self, address: str, method: str, body: Any, account: Account, *, may_repeat: bool
    ) -> Reply:
        data = None if body is None else json.dumps(body)
        while True:
            reserved, began = self._wait_for_turn(), time.monotonic()
            reply = self._exchange(address, method, data, account.headers | (_JSON if data else {}))
            exchange = Exchange(method, self.origin + address, "data", began, True, reply.status)
            exchange.retry_after = reply.headers.get("retry-after", "")
            seen = Observation(Step(action="request", target=reply.request), Snapshot(), Snapshot())
            seen.exchanges = [exchange]
            self.limiter.update(seen, reserved, began, self._settings.limits.back_off_seconds)
            if not (seen.throttled and may_repeat):
                return reply

    def _wait_for_turn(self) -> float:
        while self.limiter.rate < math.inf:
            self._check_time()
            with contextlib.suppress(TimeoutError):
                return asyncio.run(asyncio.wait_for(self.limiter.admit(loads=False), 1))
        return 0

    def _exchange(self, address: str, method: str, data: Any, headers: Mapping[str, str]) -> Reply:
        request, seconds = f"{method} {address}", self._settings.limits.hang_seconds * load_factor()
        deadline, content = time.monotonic() + seconds, b""
        self.requests += 1
        self._session.cookies.clear()  # each account brings its own
        try:
            with (
                warnings.catch_warnings(action="ignore"),  # of --insecure
                self._session.request(
                    method,
                    self.origin + address,
                    data=data,
                    headers={"accept": "application/json, */*", **headers},
                    timeout=seconds,
                    allow_redirects=False,
                    stream=True,
                ) as response,
            ):
                names = {name.lower(): value for name, value in response.headers.items()}
                is_endless = "event-stream" in names.get("content-type", "")
                while not is_endless and (part := response.raw.read1(1 << 16, decode_content=True)):
                    content += part
                    if len(content) > MAX_REPLY_MEGABYTES * 1e6 or time.monotonic() > deadline:
                        names["content-type"], content = "too large", b""
                        break
                return Reply(request, response.status_code, names, content.decode(errors="replace"))
        except requests.exceptions.SSLError:
            raise Blocked(
                f"The certificate of {self.origin} is not trusted. To accept it, add --insecure."
            ) from None
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
            self._wait_for_server(Reply(request, 0))
            raise Unanswered(f"{request} has no answer after {seconds:.0f} s") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            return Reply(request, 0)

    def _wait_for_server(self, last: Reply) -> None:
        """A server that answers another request has only dropped this one."""
        known = self._answered.pop() if self._answered else None
        deadline = time.monotonic() + self._settings.limits.hang_seconds * load_factor()
        while known and time.monotonic() < deadline:
            if self._exchange(known, "GET", None, self.accounts[None].headers).status:
                self._answered.append(known)
                return
            self.cancelled.wait(0.5)
            self._check_time()
        cause = (
            f" Its last request was {last.request}." if known else " Start it, or check the URL."
        )
        raise Blocked(self.masker.text(f"{self.origin} does not answer.{cause}"))

    def _has_renewed(self, account: Account) -> bool:
        """Signs in again if what has worked before is refused too."""
        known = account.worked_at
        if not known or self._paced(known, "GET", None, account, may_repeat=True).status != 401:
            return False
        if account.renew:
            account.headers |= account.renew()
            if self._paced(known, "GET", None, account, may_repeat=True).ok:
                return True
        raise Blocked("The API no longer accepts the sign-in. Give it a token that lasts longer.")
