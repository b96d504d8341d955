"""Attempts at a repair in the guarded browser, with no runner. The model is a function here."""

import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.explore.dry_run import DryRunPass
from agent_test.suite.healing.attempt import HealingAttempt
from agent_test.suite.healing.repairs import FailingTest, NotHealed, RepairChoice
from agent_test.suite.records import PlannedScenario, ScenarioResult
from tests.site_kit import PATIENT, page

pytestmark = pytest.mark.slow

SCRIPT = "const show = (text) => (document.querySelector('output').textContent = text)"
HOURS = "show('Open from nine until five')"


def home(controls):
    return page(f"{controls}<button>Contact</button><output></output>", SCRIPT)


@pytest.fixture
async def try_repair(serve):
    """Attempts at a test whose assertion is so weak that any button would satisfy it."""
    site = serve({"/": home(f'<button onclick="{HOURS}">Hours</button>')})
    async with open_engine(Settings(url=f"{site.url}/", limits=PATIENT), print) as engine:
        async with engine.tab() as tab:
            dry_run = DryRunPass(engine, tab)
            hours = (await dry_run.play([navigate("/")]))[0].after.controls[0].locator()
            await dry_run.play([Step(action="click", locator=hours)])
            assert await dry_run.keep_if_holds(expect("visible", "", Locator(role="heading")))
        scenario = PlannedScenario(id="hours", title="Hours", recording=dry_run.recording())

        async def attempt(controls, pick=None):
            site.routes["/"] = home(controls)
            failing_test = FailingTest(
                scenario, ScenarioResult(id="hours", status="failed", failed_step=1)
            )
            async with engine.tab() as tab:
                try:
                    return await HealingAttempt(
                        engine, tab, failing_test, GuardrailVerbs(), pick
                    ).run()
                except NotHealed as not_healed:
                    return not_healed

        yield attempt
    assert site.writes == []


async def test_a_new_label_heals_only_if_the_control_still_does_the_same(try_repair):
    repair = await try_repair(f'<button onclick="{HOURS}">When</button>')
    assert repair.recording.steps[1].target == 'button "When"'

    for does, said in [
        ("show('Parcels leave on Mondays')", "it shows something else"),
        (f"{HOURS}; fetch('/api/orders', {{method: 'POST'}})", "tries to write (POST /api/orders)"),
        (f"{HOURS}; missing()", "causes an error"),
    ]:
        not_healed = await try_repair(f'<button onclick="{does}">Our hours</button>')
        assert (not_healed.bug, said in str(not_healed)) == (True, True), not_healed


async def test_a_model_chooses_among_safe_controls_and_is_held_to_the_effect(try_repair):
    changed = (
        f'<div><button onclick="{HOURS}">Delete hours</button></div>'
        "<section><button onclick=\"show('By bus')\">Where</button></section>"
        f'<article><button onclick="{HOURS}">When</button></article>'
    )

    def model(name):
        async def pick(case):
            names = [each.name for each in case.candidates]
            assert sorted(names) == ["When", "Where"]
            assert case.check(RepairChoice(control=2))
            assert case.check(RepairChoice(wait_seconds=31))
            return RepairChoice(control=names.index(name) if name else -1)

        return pick

    assert not (await try_repair(changed)).bug
    assert isinstance(await try_repair(changed, model(None)), NotHealed)
    assert "shows something else" in str(await try_repair(changed, model("Where")))
    assert "the model chose it" in (await try_repair(changed, model("When"))).changes[0]
