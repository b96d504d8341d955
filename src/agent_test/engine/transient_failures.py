"""Tells a fault of the app from a mishap: a restart of its server, or a page's process killed."""

import time
from typing import NamedTuple

from agent_test.engine.access_signs import found_no_server
from agent_test.model.observation import Observation, request_key

_REPEATED_ALREADY = (429, 503)  # by the back-off


class _Failure(NamedTuple):
    url: str
    checked_at: float  # when the app was found up after it


class TransientFailures:
    """A failure is the app's own if it comes again, although the app was found up in between."""

    def __init__(self) -> None:
        self._failures: dict[str, _Failure] = {}
        self._crashes: set[tuple[str, str]] = set()

    def forget_what_works(self, seen: Observation) -> None:
        for each in seen.exchanges if self._failures else ():
            failure = self._failures.get(request_key(each))
            if failure and failure.url == each.url and each.status and not found_no_server(each):
                del self._failures[request_key(each)]
        if self._crashes and not seen.died:
            self._crashes.discard(_act_of(seen))

    def may_have_hit(self, seen: Observation) -> bool:
        """Ask when the app has just been found up. If so, the step is to be taken again."""
        first_times = []
        for each in seen.exchanges:
            if each.own and found_no_server(each) and each.status not in _REPEATED_ALREADY:
                new = _Failure(each.url, time.monotonic())
                failure = self._failures.setdefault(request_key(each), new)
                first_times.append(each.began < failure.checked_at)
        if seen.died == "crashed":
            first_times.append(_act_of(seen) not in self._crashes)
            self._crashes.add(_act_of(seen))
        return any(first_times)


def _act_of(seen: Observation) -> tuple[str, str]:
    return "" if seen.step.action == "navigate" else seen.before.url, seen.step.describe()
