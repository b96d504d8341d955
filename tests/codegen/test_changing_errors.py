"""Errors whose message holds a new id each time."""

import asyncio
import secrets

import pytest

from agent_test.config.config import Config
from agent_test.model.findings import finding_id
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import PATIENT, as_json, page, run_on

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

BUTTONS = "".join(
    f"<button onclick='ask(\"{name}\")'>{name}</button> " for name in ("Boats", "Crews", "Docks")
)
THROWS = """const pick = () => 'kLmNpQrStUvWxYz_-'[Math.random() * 17 | 0];
    function ask(name) {
      const id = name == 'Docks' ? 'aB3xK9mQ' : 'r' + Array.from({length: 12}, pick).join('');
      throw new Error(`${name} failed (request ${id})`);
    }"""


@pytest.mark.slow
async def test_each_is_reported_under_a_lasting_id_and_known_again(serve, tmp_path):
    site, out = serve({"/": page(BUTTONS, THROWS)}), tmp_path / "out"
    mended = serve({"/": page(BUTTONS, "function ask(name) { document.title = name }")})
    run = await run_on(site.url, out, workers=1)
    boats = finding_id("js-error", "Error: Boats failed (request ***) ask ")
    assert {each["id"] for each in run.findings} == {
        boats,
        finding_id("js-error", "Error: Crews failed (request ***) ask "),
        # What only looks like an id, and never changes, keeps the id of earlier releases.
        finding_id("js-error", "Error: Docks failed (request aB0xK0mQ) ask "),
    }
    assert run.summary.unconfirmed == []

    config = Config(limits=PATIENT)
    verdicts = [replay_flow(boats, out, config, url=u) for u in (None, mended.url)]
    assert [each.state for each in await asyncio.gather(*verdicts)] == ["present", "fixed"]

    tests = out / "monkey-test-reports/tests"
    for each in tests.glob("test_*.py"):
        if boats[-8:] not in each.name:
            each.unlink()
    (failing, said), (passing, also) = await asyncio.gather(
        asyncio.to_thread(run_generated, tests),
        asyncio.to_thread(run_generated, tests, AGENT_TEST_URL=mended.url),
    )
    assert (list(failing.values()), "Boats failed" in said) == (["FAILED"], True), said
    assert list(passing.values()) == ["PASSED"], also


@pytest.mark.slow
async def test_a_reply_with_a_new_id_is_one_finding_and_a_passing_error_is_none(serve, sweep):
    def fail(_):
        return as_json({"message": f"Tide table missing, trace x{secrets.token_urlsafe()}"}, 500)

    faults = iter(["throw new Error('Rope failed')"])
    body = """<button onclick="fetch('/api/tides')">Tides</button>
        <button onclick="fetch('/api/code').then((r) => r.json()).then(eval)">Rope</button>"""
    code = {"/api/code": lambda _: as_json(next(faults, "document.title += '.'"))}
    run = await sweep(serve({"/": page(body), "/api/tides": fail, **code}), workers=1)
    assert run.found == [("http-5xx", "/")]
    assert ["Rope failed" in each.title for each in run.summary.unconfirmed] == [True]
