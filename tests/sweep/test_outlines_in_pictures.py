"""A picture marks its culprit, also one that is gone once it has been used, or out of sight."""

import pytest
from PIL import Image

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.steps import Locator, Step, navigate
from agent_test.sweep.evidence import RouteScreenshots, UnconfirmedFinding, finding_of
from agent_test.sweep.replay.confirm import confirm
from agent_test.sweep.replay.playback import replay_steps
from tests.site_kit import PATIENT, page

pytestmark = pytest.mark.slow

OUTLINE, HOME = (255, 0, 80), (0, 200, 100)
BODY = f"""<style>html {{ background: rgb{HOME} }}</style><a href=/fleet/old>Old fleet</a>
<button onclick="this.remove(); order.total">Add up</button>"""


async def test_a_broken_link_and_a_button_that_goes_are_outlined(serve, tmp_path):
    site = serve({"/": page(BODY)})
    async with (
        open_engine(Settings(site.url, limits=PATIENT), print) as engine,
        engine.tab() as tab,
    ):
        for role, name, pages in (("link", "Old fleet", 1), ("button", "Add up", 2)):
            click = Step(action="click", locator=Locator(role=role, name=name))
            steps = (navigate(f"{site.url}/"), click)
            seen = await replay_steps(steps, lambda _: True, tab, engine.site)
            suspect = finding_of(seen.symptom, "/", steps, None)
            finding = await confirm(
                UnconfirmedFinding(suspect, steps, False, False, seen.symptom),
                tab,
                engine.site,
                RouteScreenshots(tmp_path, tmp_path),
            )
            with Image.open(tmp_path / finding.screenshot) as picture:
                colours = {colour for _, colour in picture.convert("RGB").getcolors(2**24)}
                assert ({OUTLINE, HOME} <= colours, picture.width // 1280) == (True, pages)


async def test_a_lead_and_an_accessibility_fault_are_outlined_below_the_fold(serve, sweep):
    far = "<div style='height: 2000px'></div><input>"
    idle = "<button onclick='void 0'>Sync</button>"
    run = await sweep(serve({"/": page(f"<a href=/b>B</a>{far}"), "/b": page(far + idle)}))
    [lead], [unlabelled] = run.summary.leads, run.summary.accessibility
    assert (lead.kind, unlabelled.routes) == ("dead-control", ["/", "/b"])
    for each in (lead, unlabelled):
        with Image.open(run.out / each.screenshot) as picture:
            assert OUTLINE in {colour for _, colour in picture.convert("RGB").getcolors(2**24)}
