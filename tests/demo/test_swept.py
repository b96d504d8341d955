"""The demo app through the real `run` flow."""

import asyncio
import re
from functools import partial

import pytest

from agent_test.config.config import Config
from agent_test.demo import FAULTS, USERNAME, DemoApp
from agent_test.model.identity import Credentials
from agent_test.model.scope import Scope
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import PATIENT, run_on

MARKER = "marker-Quince-90417"
# As released. Baselines and ignore rules hold ids, so no snapshot update may change these.
IDS = {
    "blank-page-e4de4783",
    "console-error-7e706e96",
    "error-screen-68f4f89e",
    "http-4xx-1c1c2fcb",
    "http-5xx-63889ec7",
    "http-5xx-6a00de4a",
    "http-5xx-a9bc5002",
    "js-error-84da3867",
    "js-error-d6d22cc6",
    "js-error-ebbb21de",
    "redirect-loop-64862213",
    "request-failed-fbf65853",
}


async def swept(app, out, scope=None, workers=4):
    # On a loaded machine the longest route must still be walked to its end.
    limits = PATIENT.model_copy(update={"route_seconds": 800})
    credentials = Credentials(USERNAME, MARKER)
    return await run_on(
        app.url, out, limits=limits, credentials=credentials, workers=workers, scope=scope
    )


async def assert_proved(run, faulty, sound):
    """The generated tests, and `replay`, tell the faulty app from the sound one."""
    account = {"AGENT_TEST_USERNAME": USERNAME, "AGENT_TEST_PASSWORD": MARKER}
    tests = run.out / "monkey-test-reports/tests"
    for each in tests.glob("test_accessibility*"):
        each.unlink()
    run_tests = partial(run_generated, tests, watch_seconds=2.5, **account)  # one fault is late
    (failing, said), (passing, also) = await asyncio.gather(
        asyncio.to_thread(run_tests),
        asyncio.to_thread(run_tests, AGENT_TEST_URL=sound.url),
    )
    assert (list(failing.values()), "Cannot tell" in said) == (["FAILED"] * len(FAULTS), False), (
        said
    )
    assert list(passing.values()) == ["PASSED"] * len(FAULTS), also
    [sorting] = [each for each in run.summary.findings if "with sort" in each.title]
    account = Credentials(USERNAME, MARKER)
    for app, state in ((faulty, "present"), (sound, "fixed")):
        assert (
            await replay_flow(
                sorting.id, run.out, Config(limits=PATIENT), url=app.url, credentials=account
            )
        ).state == state


@pytest.mark.slow
@pytest.mark.timeout(1200)
@pytest.mark.usefixtures("without_axe", "without_pictures")
@pytest.mark.usefixtures("without_minimizing", "without_widget_trials")
async def test_every_fault_is_found_and_proved_and_nothing_is_changed_or_leaked(tmp_path):
    with DemoApp(password=MARKER) as app, DemoApp(faults=False, password=MARKER) as sound:
        run = await swept(app, tmp_path / "out")
        assert (app.sign_outs, app.sign_ins) == (0, 1)
        await assert_proved(run, app, sound)
    assert run.found == sorted((fault.kind, fault.route) for fault in FAULTS)
    assert {each["id"] for each in run.findings} == IDS
    assert run.findings_json["unconfirmed"] == []
    for fault in FAULTS:
        [found] = [f for f in run.findings if (f["kind"], f["route"]) == (fault.kind, fault.route)]
        assert re.search(fault.pattern, f"{found['url']} {found['title']} {found['detail']}")
        assert (run.out / found["screenshot"]).is_file()
    assert (app.writes, sound.writes) == (0, 0)
    files = [path for path in run.out.rglob("*") if path.is_file()]
    assert [path for path in files if MARKER.encode() in path.read_bytes()] == []


@pytest.mark.slow
@pytest.mark.usefixtures("without_axe", "without_pictures")
async def test_the_pages_that_its_faults_hide_have_no_finding(tmp_path):
    """The sweep above shows that for the other pages, as it finds the faults and nothing else."""
    hiding = ("blank-page", "error-screen", "redirect-loop")
    hidden = tuple(fault.route for fault in FAULTS if fault.kind in hiding)
    with DemoApp(faults=False, password=MARKER) as app:
        run = await swept(app, tmp_path / "out", Scope(routes=hidden), workers=1)
    assert run.statuses == dict.fromkeys(hidden, "pass")
    assert (run.findings, run.findings_json["unconfirmed"]) == ([], [])
    assert (run.exit_code, app.writes) == (0, 0)
