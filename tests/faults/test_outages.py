"""The app restarts, goes down behind its gateway, or forgets the sign-in, under several workers."""

import threading

import pytest

from tests.command import IMPATIENT_COMMAND
from tests.faults.marina import inject, marina
from tests.gated_app import PASSWORD, USER, ServerApp
from tests.site_kit import Reply

pytestmark = pytest.mark.slow
BAD_GATEWAY = Reply("<title>502 Bad Gateway</title><h1>502 Bad Gateway</h1><hr>nginx", 502)


def test_a_run_outlasts_restarts_however_short(serve, command, undisturbed):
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

    code, output = command.finish(*command.words(site, workers=2))

    assert (code, all(injected)) == (1, True), output
    assert command.outcome() == undisturbed


def test_a_gateway_with_no_app_behind_it_blocks_the_run(serve, command, undisturbed):
    site = serve(marina())

    def go_down():
        site.routes = {"*": BAD_GATEWAY}
        return BAD_GATEWAY

    inject(site, "/api/docks", go_down)
    code, output = command.finish(*command.words(site, workers=3), program=IMPATIENT_COMMAND)
    assert (code, "does not answer (status 502)" in output) == (3, True), output
    assert command.outcome()[0].items() < undisturbed[0].items()

    site.routes = marina()
    assert command.finish(*command.words(site, workers=3))[0] == 1
    assert command.outcome() == undisturbed


def test_one_address_that_always_answers_502_is_a_bug_of_the_app(serve, command):
    site = serve(marina() | {"/api/boats": BAD_GATEWAY})

    assert command.finish("run", site.url, "--route", "/boats", "--no-model")[0] == 1
    assert [(each["kind"], bool(each["proof"])) for each in command.findings] == [
        ("http-5xx", True)
    ]


def test_a_sign_in_that_expires_in_each_phase_hides_no_bug(serve, command, undisturbed):
    app = ServerApp(serve)
    site = app.site
    site.routes |= {path: app.private(answer) for path, answer in marina().items()}
    injected = [
        inject(site, "/crews", app.sessions.clear),
        inject(site, "/api/crews", app.sessions.clear),
        inject(site, "/api/docks", app.sessions.clear, nth=2),
    ]

    account = {"AGENT_TEST_USERNAME": USER, "AGENT_TEST_PASSWORD": PASSWORD}
    code, output = command.finish(*command.words(site, workers=2), **account)

    assert (code, all(injected)) == (1, True), output
    assert command.outcome() == undisturbed
