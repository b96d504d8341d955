"""Chromium, a page's process or Playwright's driver is killed under a run."""

from functools import partial

import pytest

from tests.faults.marina import marina, strike

pytestmark = pytest.mark.slow


def is_browser(line):
    return "--remote-debugging-pipe" in line and "--type=" not in line


def is_renderer(line):
    return "--type=renderer" in line


@pytest.mark.parametrize("wanted", [is_browser, is_renderer])
def test_a_run_outlasts_deaths_in_the_crawl_the_sweep_and_a_replay(
    serve, victim, undisturbed, wanted
):
    site, kill = serve(marina()), partial(victim.kill_below, wanted)
    blows = [
        strike(site, "/", kill),
        strike(site, "/crews", kill),
        strike(site, "/api/boats", kill),
        strike(site, "/api/docks", kill, nth=2),
    ]

    code, output = victim.finish(*victim.words(site, workers=2))

    assert (code, all(blows)) == (1, True), output
    assert victim.outcome() == undisturbed


def test_a_browser_that_keeps_dying_or_a_dead_driver_blocks_the_run(serve, victim, undisturbed):
    site = serve(marina())
    victim.set_hang_seconds(8)  # a step whose browser has died may wait that long
    site.routes["/api/boats"] = lambda _: victim.kill_below(is_browser) or ""
    code, output = victim.finish(*victim.words(site))
    assert (code, "has died 3 times" in output, victim.findings) == (3, True, []), output

    site.routes = marina()
    strike(site, "/api/boats", partial(victim.kill_below, lambda line: "run-driver" in line))
    code, output = victim.finish(*victim.words(site))
    assert (code, "driver of it, has died" in output, victim.findings) == (3, True, []), output
    assert victim.survivors() == []

    victim.set_hang_seconds(30)
    assert victim.finish(*victim.words(site))[0] == 1
    assert victim.outcome() == undisturbed
