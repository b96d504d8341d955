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
class _Struggle:
    """The tries of one step that the app has refused."""

    always: set[str]  # the requests that were refused each time
    slowed_before: tuple[float, float] | None
    tries: int = 0
    waited: float = 0.0


class RateLimiter:
    """One for all tabs and browsers of a run. `rate` is in requests a second."""

    def __init__(self, rate: float | None = None) -> None:
        self.say: Callable[[str], None] = lambda _: None
        self.notes: set[str] = set()  # for the report
        self.held = 0.0  # the seconds during which a step has had to wait
        self._rate = rate or math.inf
        self._slowed: tuple[float, float] | None = None  # the rate, and from when it recovers
        self._due = 0.0  # when the requests so far are paid for
        self._paused_until = 0.0
        self._usual = {True: 1.0, False: 1.0}  # the requests of a page load, and of another step
        self._turn = asyncio.Lock()
        self._struggles: dict[tuple[str, str], _Struggle] = {}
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
        """Waits for a step's turn. Returns the requests that were set aside for it."""
        if self.rate == math.inf:
            return 0
        async with self._turn:
            while (left := max(self._due, self._paused_until) - time.monotonic()) > 0:
                await asyncio.sleep(nap := min(left, 0.25))  # a running step may give some back
                self.held += nap
                if self.rate == self._rate < math.inf:
                    self.notes.add(
                        f"the run was slowed to its rate of {self._rate:g} requests a second"
                    )
            self._due = time.monotonic() + self._usual[loads] / self.rate
            return self._usual[loads]

    def account(self, seen: Observation, advance: float, began: float, patience: float) -> None:
        """Sets `seen.throttled` if the step is to be taken again, after the pause that begins."""
        if (rate := self.rate) < math.inf:
            loads, sent = seen.step.action == "navigate", _sent(seen, began)
            self._due += (sent - advance) / rate
            self._usual[loads] += (sent - self._usual[loads]) / 4
        refused = _refused(seen)
        if not (refused or self._struggles or self._hopeless) or seen.missed:
            return
        served = (each for each in seen.exchanges if 200 <= (each.status or 0) < 400)
        self._hopeless -= {*map(request_key, served)} - {*map(request_key, refused)}
        step = seen.step
        key = ("" if step.action == "navigate" else route_path(seen.before.url), step.describe())
        if refused := [each for each in refused if request_key(each) not in self._hopeless]:
            seen.throttled = self._back_off(key, refused, began, patience)
        elif self._struggles.pop(key, None):
            self.notes.add(
                "the app answered 429 or 503, so the run was slowed and steps were repeated"
            )

    def _back_off(
        self, key: tuple[str, str], refused: list[Exchange], began: float, patience: float
    ) -> bool:
        requests = {*map(request_key, refused)}
        struggle = self._struggles.setdefault(key, _Struggle(requests, self._slowed))
        struggle.always &= requests
        may_be_a_bug = struggle.always and all(each.status == 503 for each in refused)
        is_spent = struggle.waited >= patience and struggle.tries > 1
        if is_spent or (may_be_a_bug and struggle.tries >= _RETRIES_OF_503):
            del self._struggles[key]
            self._hopeless |= struggle.always
            if struggle.always and self._slowed:  # slowing down was no cure
                self._slowed = struggle.slowed_before
                self._due = min(self._due, time.monotonic() + self._usual[True] / self.rate)
            if not may_be_a_bug:
                self.notes.add(
                    f"{route_path(refused[0].url)} still answered {refused[0].status} after "
                    f"{patience:g} s (limits.back_off_seconds), so what needs it is untested"
                )
            return False
        asked = max(seconds_in(each.retry_after) for each in refused)
        pause = min(max(asked, _FIRST_PAUSE * 2**struggle.tries), patience)
        # The steps that were under way together met one refusal, and halve the rate once.
        is_new = began >= self._paused_until
        rate = min(self.rate / 2, _FIRST_RATE) if is_new or not self._slowed else self._slowed[0]
        struggle.tries += 1
        struggle.waited += pause
        if pause >= 5:
            self.say(f"The app answered {refused[0].status}. Waiting {pause:.0f} s.")
        self._paused_until = max(self._paused_until, time.monotonic() + pause)
        self._slowed = max(rate, _LEAST_RATE), self._paused_until
        return True


def seconds_in(retry_after: str) -> float:
    """Of a Retry-After header, which holds seconds or a date. 0 if it holds neither."""
    with contextlib.suppress(ValueError):
        return max(0.0, float(retry_after))
    with contextlib.suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0


def _sent(seen: Observation, began: float) -> int:
    """What a page polls for while its tab waits is not counted, or the wait might never end."""
    return sum(each.own and each.began >= began for each in seen.exchanges)


def _refused(seen: Observation) -> list[Exchange]:
    """But for those that the page itself has repeated with success."""
    if not any(each.status in REFUSALS for each in seen.exchanges):
        return []
    last = {(each.url, each.sent): each for each in seen.exchanges if each.own and each.status}
    return [each for each in last.values() if each.status in REFUSALS]
