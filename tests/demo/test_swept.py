"""The demo app through the real `run` flow."""

import re
from dataclasses import replace

import pytest

from agent_test.core.settings import Credentials
from agent_test.demo import FAULTS, USERNAME, DemoApp
from tests.site_kit import PATIENT, run_on

MARKER = "marker-Quince-90417"


async def swept(app, out):
    # On a loaded machine the longest route must still be walked to its end.
    limits = replace(PATIENT, route_seconds=800)
    credentials = Credentials(USERNAME, MARKER)
    return await run_on(app.url, out, limits=limits, credentials=credentials, workers=4)


@pytest.mark.timeout(900)
async def test_every_fault_is_found_and_nothing_is_changed_or_leaked(tmp_path):
    with DemoApp(password=MARKER) as app:
        run = await swept(app, tmp_path / "out")
    assert run.found == sorted((fault.kind, fault.route) for fault in FAULTS)
    for fault in FAULTS:
        [found] = [f for f in run.findings if (f["kind"], f["route"]) == (fault.kind, fault.route)]
        assert re.search(fault.pattern, f"{found['url']} {found['title']} {found['detail']}")
        assert (run.out / found["screenshot"]).is_file()
    assert (app.writes, app.sign_outs, app.sign_ins) == (0, 0, 1)
    files = [path for path in run.out.rglob("*") if path.is_file()]
    assert [path for path in files if MARKER.encode() in path.read_bytes()] == []


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_without_its_faults_there_is_no_finding(tmp_path):
    with DemoApp(faults=False, password=MARKER) as app:
        run = await swept(app, tmp_path / "out")
    assert (run.findings, run.findings_json["unconfirmed"]) == ([], [])
    assert (run.exit_code, app.writes) == (0, 0)
