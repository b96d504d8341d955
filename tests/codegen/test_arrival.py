"""`replay` calls a fault of a page's load fixed only if it has reached that page."""

import json

import pytest

from agent_test.config.config import Config
from agent_test.model.scope import Scope
from tests.flows import replay_flow
from tests.site_kit import PATIENT, page, run_on

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("without_axe", "without_pictures")]
MENU = "<nav><a href=/>Start</a> <a href=/boats>Boats</a></nav>"
BOATS = MENU + "<p>Two boats are moored.</p><button onclick='this.after(1)'>Count</button>"
START = page(MENU + "<p>Welcome to the quay.")
WALL = page("<p>Palaamme pian.", title="Huoltotauko")
BLANK = "<!doctype html><title>Boats</title><link rel=icon href=data:,><main></main>"


async def replayer(site, out, routes=()):
    run = await run_on(site.url, out, workers=1, scope=Scope(routes=routes))
    [finding] = run.findings

    async def verdict_with(routes):
        site.routes = routes
        return await replay_flow(finding["id"], out, Config(limits=PATIENT))

    return verdict_with


def as_first_released(out):
    """With no landmarks, and no record of what each route showed."""
    for file in out.glob("monkey-test-reports/*.json"):
        document = json.loads(file.read_bytes())
        document.pop("reach", None)
        for finding in document.get("findings", ()):
            (finding["proof"] or {}).pop("page", None)
        file.write_text(json.dumps(document))


async def test_a_page_in_place_of_the_app_or_of_one_route_is_no_fix(serve, tmp_path):
    site = serve({"/": START, "/boats": page(BOATS, "moor()", "Boats")})
    verdict_with = await replayer(site, tmp_path)
    in_the_menu = page(MENU + "<p>Palaamme pian.", title="Boats")
    renamed = page(BOATS, title="Our fleet")

    for files in ("today's", "released"):
        if files == "released":
            as_first_released(tmp_path)
        everywhere = await verdict_with({"*": WALL})
        assert everywhere.state == "unknown", files
        assert '/boats shows "Huoltotauko", and so does /,' in everywhere.why, files
        assert (await verdict_with({"/": START, "/boats": in_the_menu})).state == "unknown", files
        assert (await verdict_with({"/": START, "/boats": renamed})).state == "fixed", files


async def test_a_blank_page_is_fixed_by_content_that_is_its_own(serve, tmp_path):
    verdict_with = await replayer(serve({"/": START, "/boats": BLANK}), tmp_path, ("/boats",))

    assert "and so does a made-up address" in (await verdict_with({"*": WALL})).why
    content = page("<p>No boats yet.", title="Boats")
    assert (await verdict_with({"/": START, "/boats": content})).state == "fixed"
