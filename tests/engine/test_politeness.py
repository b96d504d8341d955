"""Whole runs on an app that limits its rate."""

import itertools
import threading
import time

import pytest

from agent_test.config.settings import Limits, Settings
from agent_test.engine.engine import open_engine
from agent_test.model.steps import navigate
from agent_test.policy.gate import WriteGate
from tests.site_kit import PATIENT, Call, Reply, as_json, page, use

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_axe", "without_pictures")]

NAV = "<nav><a href=/>Home</a> <a href=/berths>Berths</a> <a href=/tides>Tides</a></nav>"
SCRIPT = """
const show = (url) => fetch(url).then((reply) => reply.json()).then((data) => {
  out.textContent = data.items.join() + performance.now();
});"""
BUGS = [("http-5xx", "/tides"), ("js-error", "/berths")]


def harbour(*buttons: tuple[str, str]) -> str:
    body = "".join(f'<button onclick="{code}">{name}</button>' for name, code in buttons)
    return NAV + page(f"{body}<p id=out>", SCRIPT)


ROUTES = {
    "/": harbour(("Weather", "show('/api/weather')")),
    "/berths": harbour(
        ("Free berths", "show('/api/free')"),
        ("Lengths", "show('/api/lengths').then(() => metres)"),
    ),
    "/tides": harbour(("High water", "show('/api/high')"), ("Forecast", "show('/api/down')")),
    "/api/down": as_json({}, 503),
    "/api/*": as_json({"items": ["north", "south"]}),
}


class Limiter:
    """Shuts its door for a second after every `quota` requests, however slowly they come.

    It refuses with 429 the first time, with 503 the next, and so on.
    """

    def __init__(self, quota: int) -> None:
        self.refusals: list[int] = []
        self._quota = self._left = quota
        self._statuses = itertools.cycle((429, 503))
        self._opens = 0.0
        self._lock = threading.Lock()

    def before(self, answer):
        def guarded(_: Call):
            with self._lock:
                if not self._left:
                    self._left, self._opens = self._quota, time.monotonic() + 1
                    self.refusals.append(next(self._statuses))
                if time.monotonic() < self._opens:
                    return Reply("Slow down", self.refusals[-1], headers={"Retry-After": "1"})
                self._left -= 1
                return answer

        return guarded


async def test_a_rate_limit_adds_no_finding_and_hides_none(serve, sweep):
    limiter = Limiter(10)
    run = await sweep(serve({path: limiter.before(each) for path, each in ROUTES.items()}))
    assert set(limiter.refusals) == {429, 503}
    assert run.found == BUGS
    assert not run.summary.unconfirmed
    assert {node.outcome for node in run.nodes("/berths").values()} <= {"exercised", "same"}
    assert "the run was slowed" in run.report


async def test_all_workers_share_the_rate_and_waiting_costs_a_route_nothing(serve, sweep):
    times: list[float] = []

    def timed(answer):
        return lambda _: times.append(time.monotonic()) or answer

    site = serve({path: timed(each) for path, each in ROUTES.items()})
    run = await sweep(
        site, rate=2, workers=3, limits=PATIENT.model_copy(update={"route_seconds": 60})
    )
    # Each worker may be one step ahead. A busy machine only makes this easier to meet.
    assert all(late - early >= (12 - 6) / 2 for early, late in zip(times, times[12:], strict=False))
    assert run.found == BUGS
    assert "slowed to its rate of 2 requests a second" in run.report


async def test_an_app_that_refuses_everything_blocks_the_run(serve, sweep):
    run = await sweep(serve({"*": Reply("Slow down", 429)}), limits=Limits(back_off_seconds=0.5))
    assert (run.exit_code, run.found) == (3, [])
    assert "keeps answering 429" in run.summary.reason


async def test_a_browser_that_may_write_takes_no_refused_step_again(serve):
    site = serve({**ROUTES, "/api/weather": Reply(status=429)})
    async with open_engine(Settings(site.url, limits=PATIENT), lambda _: None) as engine:
        for gate, is_repeated in ((None, True), (WriteGate(lambda _: None), False)):
            async with engine.own_browser(gate, None) as new_tab:
                tab = await new_tab()
                await tab.perform(navigate(site.url))
                assert (await use(tab, "Weather")).throttled is is_repeated
