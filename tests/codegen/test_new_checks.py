"""A check with no rule script gets a test that fails with the fault, and passes without."""

import asyncio
import shutil

import pytest

from agent_test.config.config import load_config
from agent_test.model.scope import Scope
from tests.codegen.generated import run_generated
from tests.planted import links
from tests.site_kit import PATIENT, page, run_on

CHECKS = """
from agent_test.api import symptom
from agent_test.model.steps import Locator, expect

def check_prices(scene):
    if "Price: 0" in scene.seen.after.text:
        yield symptom(scene, "A berth is free", kind="bad-text")

def check_owners(scene):
    if "Nobody" in scene.seen.after.text:
        steps = [expect("count", "1", Locator(selector="p")), expect("no-text", "Nobody")]
        yield symptom(scene, "A berth has no owner", assertions=steps)
"""
VIEWPORT = "<meta name=viewport content='width=device-width'>"
NAMES = ("north-quay", "south-quay", "east-quay", "west-quay", "old-quay", "new-quay")
# The fault is only on a phone, and its id depends on the route's pattern.
SCRIPT = "if (innerWidth < 500) about.textContent = 'Price: 0, let to Nobody'"


@pytest.mark.slow
@pytest.mark.usefixtures("without_axe", "without_pictures")
async def test_its_assertions_stand_alone_and_without_them_it_is_run_itself(serve, tmp_path):
    def harbour(script):
        berth = page("<p id=about>Price: 9, let to Ada", script, "Berth")
        home = page(links(f"/berths/{each}" for each in NAMES))
        return serve({"/": home, "/berths/*": berth.replace("<title>", f"{VIEWPORT}<title>")})

    site, mended, out = harbour(SCRIPT), harbour(""), tmp_path / "out"
    (tmp_path / "checks.py").write_text(CHECKS)
    (tmp_path / "testagent.config.yaml").write_text("checks: [checks.py]")
    config = load_config(tmp_path).model_copy(update={"limits": PATIENT})
    scope = Scope(routes=("/berths/:id",))
    run = await run_on(site.url, out, config=config, scope=scope, workers=1, device="iPhone 13")
    assert run.found == [("bad-text", "/berths/:id"), ("wrong-behavior", "/berths/:id")]
    replaying, asserting = tmp_path / "replaying", tmp_path / "asserting"
    for folder, name in ((replaying, "test_bad_text*"), (asserting, "test_wrong*")):
        folder.mkdir()
        shutil.copy(next(out.rglob(name)), folder)
    shutil.rmtree(out)

    async def outcome(folder, **options):
        outcomes, said = await asyncio.to_thread(run_generated, folder, **options)
        return f"{list(outcomes.values())} {said}"

    expected = [
        (outcome(asserting), "FAILED", "Expected no text 'Nobody'"),
        (outcome(asserting, AGENT_TEST_URL=mended.url), "PASSED", ""),
        (outcome(replaying, installed=True), "FAILED", "Still there: A berth is free"),
        (outcome(replaying, installed=True, AGENT_TEST_URL=mended.url), "PASSED", ""),
        (outcome(replaying, AGENT_TEST_URL=mended.url), "FAILED", "this test needs agent-test"),
        (
            outcome(replaying, installed=True, cwd=tmp_path.parent, AGENT_TEST_URL=mended.url),
            "FAILED",
            "it comes from check_prices",
        ),
    ]
    outputs = await asyncio.gather(*(running for running, _, _ in expected))
    for said, (_, state, words) in zip(outputs, expected, strict=True):
        assert said.startswith(f"['{state}']") and words in said, said
