"""Notices an app whose server does not answer, waits for it, and tells what to do if it stays away.

`outage_pages.py` is for a server that answers, but with a page such as "Back soon".
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from agent_test.model.errors import Blocked
from agent_test.model.network import Network
from agent_test.model.observation import Exchange, Observation, request_key

_RESTART_SECONDS = 10  # how long an app that went away is given to come back
_GATEWAY_STATUSES = (429, 502, 503, 504)  # a 429 gets here only once the back-off has given up
_RETRIED_STATUSES = (429, 503)  # the back-off has sent these again already
_NO_SERVER = re.compile(
    "ERR_(CONNECTION|EMPTY_RESPONSE|ADDRESS|NAME|SOCKET|TUNNEL|PROXY|INTERNET|NETWORK_CHANGED"
    "|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED|INSUFFICIENT_RESOURCES)"
)


def suggests_outage(observation: Observation) -> bool:
    """Whether a step gives reason to check that the app is still there."""
    if observation.died == "crashed":
        return True
    if any(each.own and _found_no_server(each) for each in observation.exchanges):
        return True
    return _failed_load(observation) is not None and observation.documents[-1].seconds > 1


def require_answer(observation: Observation, url: str, network: Network) -> None:
    """Raises Blocked if the load of `url` found no server."""
    if failed := _failed_load(observation):
        raise _outage_error(url, failed, network)


def successful_data_requests(observation: Observation) -> set[str]:
    return {request_key(each) for each in observation.data_requests if each.status == 200}


async def wait_for_server(
    load: Callable[[], Awaitable[Observation]], url: str, api_requests: set[str], network: Network
) -> tuple[Observation, bool]:
    """Loads the start page until it works. Returns it, and whether the app had been down.

    `api_requests` are those that the page made with success earlier. If none of them finds a
    server now, the back end is down, although the page itself loads.
    """
    page, was_down = await load(), False
    deadline = time.monotonic() + _RESTART_SECONDS
    while True:
        if failed := _failed_load(page):
            error = _outage_error(url, failed, network)
        elif failed := _failed_back_end(page, api_requests):
            error = _outage_error(failed.url.partition("?")[0], failed, network)
        else:
            return page, was_down
        if time.monotonic() > deadline:
            raise error
        await asyncio.sleep(1)
        page, was_down = await load(), True


class _Failure(NamedTuple):
    url: str
    checked_at: float  # when the app was found up after it


class TransientFailures:
    """Tells a fault of the app from a restart of its server, or a page's process being killed.

    A failure is the app's own if it comes again, although the app was found up in between.
    """

    def __init__(self) -> None:
        self._failures: dict[str, _Failure] = {}
        self._crashes: set[tuple[str, str]] = set()

    def forget_what_works(self, observation: Observation) -> None:
        for each in observation.exchanges if self._failures else ():
            failure = self._failures.get(request_key(each))
            if failure and failure.url == each.url and each.status and not _found_no_server(each):
                del self._failures[request_key(each)]
        if self._crashes and not observation.died:
            self._crashes.discard(_step_key(observation))

    def is_worth_a_retry(self, observation: Observation) -> bool:
        """Whether the step failed in this way for the first time. Ask once the app is up."""
        first_times = []
        for each in observation.exchanges:
            if each.own and _found_no_server(each) and each.status not in _RETRIED_STATUSES:
                new = _Failure(each.url, time.monotonic())
                failure = self._failures.setdefault(request_key(each), new)
                first_times.append(each.began < failure.checked_at)
        if observation.died == "crashed":
            first_times.append(_step_key(observation) not in self._crashes)
            self._crashes.add(_step_key(observation))
        return any(first_times)


def _step_key(observation: Observation) -> tuple[str, str]:
    step = observation.step
    return "" if step.action == "navigate" else observation.before.url, step.describe()


def _failed_load(observation: Observation) -> Exchange | None:
    """The request for the page itself, if no server answered it."""
    if not observation.documents or any(stop.navigation for stop in observation.stops):
        return None
    last = observation.documents[-1]
    has_no_answer = last.status is None and "TOO_MANY_REDIRECTS" not in (last.failure or "")
    return last if has_no_answer or last.status in _GATEWAY_STATUSES else None


def _failed_back_end(observation: Observation, api_requests: set[str]) -> Exchange | None:
    repeated = [each for each in observation.data_requests if request_key(each) in api_requests]
    return repeated[0] if repeated and all(map(_found_no_server, repeated)) else None


def _found_no_server(exchange: Exchange) -> bool:
    return exchange.status in _GATEWAY_STATUSES or bool(_NO_SERVER.search(exchange.failure or ""))


def _outage_error(url: str, failed: Exchange, network: Network) -> Blocked:
    if failed.status == 429:
        return Blocked(
            f"{url} keeps answering 429, too many requests. Run again later, with a lower --rate "
            "or a higher limits.back_off_seconds."
        )
    failure = failed.failure or ""  # Chromium's code, such as net::ERR_CONNECTION_REFUSED
    if "ERR_CERT" in failure:
        return Blocked(
            f"{url} has a certificate that the browser does not trust ({failure}). If it is your "
            "own self-signed one, add --insecure."
        )
    if failed.status in _GATEWAY_STATUSES:
        reason = f"status {failed.status}"
    else:
        reason = failure if failure and "ABORTED" not in failure else "it timed out"
    fix = "Start the app or correct the address, then run again."
    if "ERR_SSL_PROTOCOL" in failure:
        fix = "It may not speak HTTPS: try the address with http://."
    elif network.proxy and network.proxy.serves(url):
        fix += f" It was asked through the proxy {network.proxy.origin}; NO_PROXY exempts a host."
    return Blocked(f"{url} does not answer ({reason}). {fix}")
