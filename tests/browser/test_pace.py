"""The request rate and the back-off, on a clock that only sleeping moves."""

import asyncio
import math
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from agent_test.browser.network import rate_limit as module
from agent_test.browser.network.rate_limit import RateLimiter, seconds_in
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Snapshot
from agent_test.model.steps import navigate

APP = "http://localhost:1"


class Clock:
    now = 1000.0

    async def sleep(self, seconds: float) -> None:
        self.now += seconds + 1e-9

    async def load(
        self, rate_limiter: RateLimiter, path: str, *statuses: int, retry_after: str = ""
    ) -> bool:
        """A step with one request for each status. Tells whether to take it again."""
        advance = await rate_limiter.admit(loads=True)
        seen = Observation(navigate(APP + path), Snapshot(), Snapshot())
        seen.exchanges = [
            Exchange("GET", f"{APP}{path}/x{i}", "data", self.now, True, s, retry_after=retry_after)
            for i, s in enumerate(statuses)
        ]
        rate_limiter.update(seen, advance, self.now, 60)
        return seen.throttled


@pytest.fixture
def clock(monkeypatch: pytest.MonkeyPatch) -> Clock:
    clock = Clock()
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(module, "asyncio", SimpleNamespace(sleep=clock.sleep, Lock=asyncio.Lock))
    return clock


async def test_with_no_rate_and_no_refusal_nothing_waits(clock):
    rate_limiter = RateLimiter()
    assert not any([await clock.load(rate_limiter, "/", 200, 404, 500) for _ in range(50)])
    assert (clock.now, rate_limiter.notes) == (1000, set())


async def test_steps_wait_until_the_requests_before_them_are_paid_for(clock):
    rate_limiter = RateLimiter(5)
    for _ in range(11):
        await clock.load(rate_limiter, "/", *[200] * 10)
    assert clock.now - 1000 == pytest.approx(20) == rate_limiter.held
    assert rate_limiter.notes == {"the run was slowed to its rate of 5 requests a second"}


@pytest.mark.parametrize(("retry_after", "pause"), [("7", 7), ("86400", 60), ("soon", 0.5)])
async def test_a_refusal_holds_up_every_step_and_the_rate_then_recovers(clock, retry_after, pause):
    rate_limiter = RateLimiter()
    assert await clock.load(rate_limiter, "/a", 429, retry_after=retry_after)
    assert not await clock.load(rate_limiter, "/other", 200)
    assert clock.now - 1000 == pytest.approx(pause)
    assert not await clock.load(rate_limiter, "/a", 200)
    assert rate_limiter.rate < 10
    assert "the run was slowed" in str(rate_limiter.notes)
    clock.now += 60
    assert rate_limiter.rate == math.inf


@pytest.mark.parametrize(("status", "tries", "said"), [(503, 4, ""), (429, 8, "back_off_seconds")])
async def test_a_request_that_is_always_refused_is_waited_for_once(clock, status, tries, said):
    rate_limiter = RateLimiter()
    again = [await clock.load(rate_limiter, "/a", 200, status) for _ in range(tries + 2)]
    assert again == [True] * (tries - 1) + [False] * 3
    assert rate_limiter.rate == math.inf
    assert said in str(rate_limiter.notes) if said else not rate_limiter.notes
    await clock.load(rate_limiter, "/a", 200, 200)
    assert await clock.load(rate_limiter, "/a", 200, status)


def test_retry_after_may_be_a_date_or_nonsense():
    assert seconds_in(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=300)
    assert [seconds_in(each) for each in ("", "-3", "nan", formatdate(0))] == [0] * 4
