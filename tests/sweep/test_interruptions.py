"""What the sweep makes of a crash, a stopped write or a lost sign-in in the midst of its steps."""

from types import SimpleNamespace

import pytest

from agent_test.checks.symptom import Scene
from agent_test.engine.player import failed_or_write_stopped
from agent_test.engine.site import Interrupted, Site
from agent_test.model.observation import Observation, StoppedRequest
from agent_test.model.obstacles import GONE
from agent_test.model.patterns import RoutePatterns
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Step, navigate
from agent_test.model.traffic import JudgedRequest
from agent_test.sweep.evidence import UnconfirmedFinding, finding_of
from agent_test.sweep.replay.confirm import confirm
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab
from tests.pages import ORIGIN, control, snapshot
from tests.site_kit import PATIENT, Reply, page

SAVE = Step(action="click", locator=control("Save").locator())


def site_that_loses_its_sign_in(origin):
    async def check_session(*_):
        raise Interrupted

    return Site(origin, "/", RoutePatterns(), PATIENT, Masker(), print, check_session, None)


@pytest.mark.parametrize(("died", "says"), [("crashed", "has crashed"), (None, "was lost")])
async def test_a_write_trial_tells_a_crash_from_a_lost_app(died, says):
    async def perform(step):
        return Observation(step, snapshot(), snapshot(), died=died)

    tab, site = SimpleNamespace(perform=perform), site_that_loses_its_sign_in(ORIGIN)
    with pytest.raises(WriteNotTried, match=says):
        await WriteTab(tab, site, None, print, "/", "Save", None, "", None).follow([SAVE])


def test_a_stopped_write_is_named_before_the_control_that_is_missing_for_it():
    stop = StoppedRequest(JudgedRequest(method="POST", url=ORIGIN, category="write"), 1)
    observation = Observation(SAVE, snapshot(), snapshot(), GONE, stops=[stop])
    assert failed_or_write_stopped(observation).code == "write-stopped"


async def test_a_failing_page_is_named_though_each_load_of_it_is_interrupted(serve, visit):
    app = serve({"/": lambda call: Reply(status=500) if "sort" in call.query else page("Boats")})
    tab, site = await visit(app), site_that_loses_its_sign_in(app.url)
    steps = (navigate(f"{app.url}/?page=2&sort=name"),)
    [symptom] = site.symptoms_in(Scene(await tab.perform(*steps), site.patterns.pattern, PATIENT))
    site.sweep.confirmed.add(symptom.id)
    found = finding_of(symptom, "/", steps, None)

    named = await confirm(UnconfirmedFinding(found, steps, False, False, symptom), tab, site)

    assert named.title == "/ with sort returned 500"
