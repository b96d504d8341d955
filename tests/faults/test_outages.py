"""The app restarts, goes down behind its gateway, or forgets the sign-in, under several workers."""

import threading

import pytest

from agent_test.engine import outages
from tests.faults.marina import inject, marina, outcome
from tests.gated_app import CREDENTIALS, ServerApp
from tests.site_kit import Reply

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_axe", "without_pictures")]
BAD_GATEWAY = Reply("<title>502 Bad Gateway</title><h1>502 Bad Gateway</h1><hr>nginx", 502)


async def test_a_run_outlasts_restarts_however_short(serve, sweep, undisturbed):
    site = serve(marina())

    def restart():
        site.stop()
        threading.Timer(1.5, site.start).start()

    injected = [
        inject(site, "/crews", lambda: BAD_GATEWAY),  # over before anyone can ask
        inject(site, "/api/boats", restart),
        inject(site, "/api/docks", lambda: BAD_GATEWAY),
        inject(site, "/api/docks", lambda: BAD_GATEWAY, nth=3),  # in the replay
    ]

    run = await sweep(site)

    assert (run.exit_code, all(injected)) == (1, True), run.notices
    assert outcome(run.out) == undisturbed


async def test_a_gateway_with_no_app_behind_it_blocks_the_run(
    serve, sweep, undisturbed, monkeypatch
):
    monkeypatch.setattr(outages, "_RESTART_SECONDS", 1)
    site = serve(marina())

    def go_down():
        site.routes = {"*": BAD_GATEWAY}
        return BAD_GATEWAY

    inject(site, "/api/docks", go_down)
    run = await sweep(site, workers=3)
    assert (run.exit_code, "does not answer (status 502)" in run.summary.reason) == (3, True)
    assert outcome(run.out)[0].items() < undisturbed[0].items()

    site.routes = marina()
    assert (await sweep(site, workers=1)).exit_code == 1
    assert outcome(run.out) == undisturbed


async def test_one_address_that_always_answers_502_is_a_bug_of_the_app(serve, sweep):
    site = serve(marina() | {"/api/boats": BAD_GATEWAY})

    run = await sweep(site, route=["/boats"], workers=1)

    assert (run.exit_code, run.summary.unconfirmed) == (1, [])
    assert [(each["kind"], bool(each["proof"])) for each in run.findings] == [("http-5xx", True)]


async def test_a_sign_in_that_expires_in_each_phase_hides_no_bug(serve, sweep, undisturbed):
    app = ServerApp(serve)
    site = app.site
    site.routes |= {path: app.private(answer) for path, answer in marina().items()}
    injected = [
        inject(site, "/crews", app.sessions.clear),
        inject(site, "/api/crews", app.sessions.clear),
        inject(site, "/api/docks", app.sessions.clear, nth=2),
    ]

    run = await sweep(site, credentials=CREDENTIALS)

    assert (run.exit_code, all(injected)) == (1, True), run.notices
    assert outcome(run.out) == undisturbed
