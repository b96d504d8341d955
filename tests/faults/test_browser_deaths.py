"""Chromium, a page's process or Playwright's driver is killed under a run."""

from functools import partial

import pytest

from tests.faults.marina import inject, marina, outcome

pytestmark = pytest.mark.slow


def is_browser(line):
    return "--remote-debugging-pipe" in line and "--type=" not in line


def is_renderer(line):
    return "--type=renderer" in line


def test_a_run_outlasts_deaths_in_the_crawl_the_sweep_and_a_replay(serve, command, undisturbed):
    site = serve(marina())
    browser, renderer = (partial(command.kill_below, each) for each in (is_browser, is_renderer))
    injected = [
        inject(site, "/", browser),
        inject(site, "/", renderer, nth=2),
        inject(site, "/crews", browser),
        inject(site, "/docks", renderer),
        inject(site, "/api/boats", browser),
        inject(site, "/api/crews", renderer),
        inject(site, "/api/docks", browser, nth=2),
        inject(site, "/api/docks", renderer, nth=4),
    ]

    code, output = command.finish(*command.words(site, workers=2))

    assert (code, all(injected)) == (1, True), output
    assert outcome(command.folder) == undisturbed


def test_a_browser_that_keeps_dying_or_a_dead_driver_blocks_the_run(serve, command, undisturbed):
    site = serve(marina())
    command.set_hang_seconds(8)  # a step whose browser has died may wait that long
    site.routes["/api/boats"] = lambda _: command.kill_below(is_browser) or ""
    code, output = command.finish(*command.words(site))
    assert (code, "has died 3 times" in output, command.findings) == (3, True, []), output

    site.routes = marina()
    inject(site, "/api/boats", partial(command.kill_below, lambda line: "run-driver" in line))
    code, output = command.finish(*command.words(site))
    assert (code, "driver of it, has died" in output, command.findings) == (3, True, []), output
    assert command.survivors() == []

    command.set_hang_seconds(30)
    assert command.finish(*command.words(site))[0] == 1
    assert outcome(command.folder) == undisturbed
