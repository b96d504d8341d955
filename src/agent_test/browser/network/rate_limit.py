"""Keeps a run's requests to a rate, and backs off when the app answers 429 or 503.

It holds back steps, never requests. A page thus loads as it would for a user, and none of its
timers, or of ours, runs during the wait.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from agent_test.model.observation import Exchange, Observation, request_key
from agent_test.model.patterns import route_path

REFUSALS = (429, 503)
_FIRST_PAUSE = 0.5  # doubled at each try
_RETRIES_OF_503 = 3  # it may as well be a bug, so it is not waited out as a 429 is
_FIRST_RATE = 8.0  # requests a second after a refusal; halved by each further one
_LEAST_RATE = 1.0
_FREE_RATE = 64.0  # from here on, the back-off is over
_DOUBLING_SECONDS = 15.0


@dataclass
class _Retries:
    """The attempts at one step that the app has answered with 429 or 503."""

    always: set[str]  # the requests that were refused each time
    slowed_before: tuple[float, float] | None
    tries: int = 0
    waited: float = 0.0


class RateLimiter:
    """Paces the steps of all tabs and browsers of a run. `rate` is in requests a second."""

    def __init__(self, rate: float | None = None) -> None:
        self.say: Callable[[str], None] = lambda _: None
        self.notes: set[str] = set()  # for the report
        self.held = 0.0  # the seconds during which a step has had to wait
        self._rate = rate or math.inf
        self._slowed: tuple[float, float] | None = None  # the rate, and from when it recovers
        self._due = 0.0  # when the requests so far are paid for
        self._paused_until = 0.0
        self._usual = {True: 1.0, False: 1.0}  # the requests of a page load, and of another step
        self._lock = asyncio.Lock()
        self._retries: dict[tuple[str, str], _Retries] = {}
        self._hopeless: set[str] = set()  # requests that no wait has helped

    @property
    def rate(self) -> float:
        if self._slowed:
            rate, since = self._slowed
            doublings = max(0.0, time.monotonic() - since) / _DOUBLING_SECONDS
            if doublings < math.log2(_FREE_RATE / rate):
                return min(self._rate, rate * math.pow(2, doublings))
            self._slowed = None
        return self._rate

    def keep_to(self, rate: float | None) -> None:
        self._rate = rate or math.inf

    async def admit(self, *, loads: bool) -> float:
        """Waits until a step may start. Returns the number of requests reserved for it."""
        if self.rate == math.inf:
            return 0
        async with self._lock:
            while (left := max(self._due, self._paused_until) - time.monotonic()) > 0:
                await asyncio.sleep(pause := min(left, 0.25))  # a running step may give some back
                self.held += pause
                if self.rate == self._rate < math.inf:
                    self.notes.add(
                        f"the run was slowed to its rate of {self._rate:g} requests a second"
                    )
            self._due = time.monotonic() + self._usual[loads] / self.rate
            return self._usual[loads]

    def update(
        self, observation: Observation, reserved: float, began: float, max_wait: float
    ) -> None:
        """Counts a step's requests. If it is to be repeated, sets `throttled` and pauses."""
        if (rate := self.rate) < math.inf:
            loads, sent = observation.step.action == "navigate", _sent(observation, began)
            self._due += (sent - reserved) / rate
            self._usual[loads] += (sent - self._usual[loads]) / 4
        refused = _refused(observation)
        if not (refused or self._retries or self._hopeless) or observation.missed:
            return
        served = (each for each in observation.exchanges if 200 <= (each.status or 0) < 400)
        self._hopeless -= {*map(request_key, served)} - {*map(request_key, refused)}
        step = observation.step
        key = (
            "" if step.action == "navigate" else route_path(observation.before.url),
            step.describe(),
        )
        if refused := [each for each in refused if request_key(each) not in self._hopeless]:
            observation.throttled = self._back_off(key, refused, began, max_wait)
        elif self._retries.pop(key, None):
            self.notes.add(
                "the app answered 429 or 503, so the run was slowed and steps were repeated"
            )

    def _back_off(
        self, key: tuple[str, str], refused: list[Exchange], began: float, max_wait: float
    ) -> bool:
        requests = {*map(request_key, refused)}
        retries = self._retries.setdefault(key, _Retries(requests, self._slowed))
        retries.always &= requests
        may_be_a_bug = retries.always and all(each.status == 503 for each in refused)
        is_spent = retries.waited >= max_wait and retries.tries > 1
        if is_spent or (may_be_a_bug and retries.tries >= _RETRIES_OF_503):
            del self._retries[key]
            self._hopeless |= retries.always
            if retries.always and self._slowed:  # slowing down was no cure
                self._slowed = retries.slowed_before
                self._due = min(self._due, time.monotonic() + self._usual[True] / self.rate)
            if not may_be_a_bug:
                self.notes.add(
                    f"{route_path(refused[0].url)} still answered {refused[0].status} after "
                    f"{max_wait:g} s (limits.back_off_seconds), so what needs it is untested"
                )
            return False
        asked = max(seconds_in(each.retry_after) for each in refused)
        pause = min(max(asked, _FIRST_PAUSE * 2**retries.tries), max_wait)
        # The steps that were under way together met one refusal, and halve the rate once.
        is_new = began >= self._paused_until
        rate = min(self.rate / 2, _FIRST_RATE) if is_new or not self._slowed else self._slowed[0]
        retries.tries += 1
        retries.waited += pause
        if pause >= 5:
            self.say(f"The app answered {refused[0].status}. Waiting {pause:.0f} s.")
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        self._slowed = max(rate, _LEAST_RATE), self._paused_until
        return True


def seconds_in(retry_after: str) -> float:
    """Returns the seconds in a Retry-After header, which may hold a date; 0 if it is invalid."""
    with contextlib.suppress(ValueError):
        return max(0.0, float(retry_after))
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0


def _sent(observation: Observation, began: float) -> int:
    """Counts the requests that the step sent to the app.

    What a page polls for while its tab waits is not counted, or the wait might never end.
    """
    return sum(each.own and each.began >= began for each in observation.exchanges)


def _refused(observation: Observation) -> list[Exchange]:
    """Returns the requests that got 429 or 503, unless the page itself retried with success."""
    if not any(each.status in REFUSALS for each in observation.exchanges):
        return []
    last = {
        (each.url, each.sent): each for each in observation.exchanges if each.own and each.status
    }
    return [each for each in last.values() if each.status in REFUSALS]
