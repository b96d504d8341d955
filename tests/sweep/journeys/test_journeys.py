"""Journeys find what a page remembers wrongly, prove it, and leave a sound page alone."""

import asyncio

import pytest
from PIL import Image

from agent_test.config.config import Config
from agent_test.engine.site import Site
from agent_test.sweep.journeys.traveller import Traveller
from tests.codegen.generated import run_generated
from tests.flows import replay_flow
from tests.site_kit import PATIENT
from tests.sweep.journeys.marina import CASES, HARMLESS, Marina

pytestmark = pytest.mark.usefixtures("with_journeys", "without_axe", "without_widget_trials")
LEFT_OVER = {"left-over": CASES["left-over"]}


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures", "without_minimizing", "idle_machine")
async def test_each_rule_finds_its_fault_once_and_nothing_is_written(serve, sweep):
    marina = Marina(serve, CASES)

    run = await sweep(marina.site, route=marina.routes)

    found = {
        name: [f["title"] for f in run.findings if f["route"].split("/")[1] == name]
        for name in CASES
    }
    wrong = {
        name: titles
        for name, titles in found.items()
        if len(titles) != 1 or CASES[name].title not in titles[0]
    }
    assert (wrong, marina.site.writes) == ({}, [])


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
async def test_the_same_pages_without_their_faults_give_nothing(serve, sweep):
    marina = Marina(serve, CASES | HARMLESS, has_bugs=False)

    run = await sweep(marina.site, route=marina.routes)

    assert [f"{each['route']} {each['title']}" for each in run.findings] == []
    assert [
        each for result in run.routes.values() for each in result.left_out if "broke" in each
    ] == []
    assert any(each.startswith("Making ") for each in run.notices)


@pytest.mark.slow
async def test_a_finding_has_its_direct_way_two_pictures_and_a_test(serve, sweep):
    marina = Marina(serve, LEFT_OVER)
    run = await sweep(marina.site, route=marina.routes)

    [finding] = run.findings
    rows = [[(e["locator"] or {}).get("row") for e in finding[k]] for k in ("steps", "direct")]
    assert rows == [[None, "Petrel", "Gannet"], [None, "Gannet"]]
    assert Image.open(run.out / finding["screenshot"]).width > 2 * 1280

    async def verdicts():
        tests = run.out / "monkey-test-reports/tests"
        outcomes, _ = await asyncio.to_thread(run_generated, tests, installed=True)
        replayed = await replay_flow(finding["id"], run.out, Config(limits=PATIENT))
        return [replayed.state, *outcomes.values()]

    assert await verdicts() == ["present", "FAILED"]
    marina.has_bugs = False
    assert await verdicts() == ["fixed", "PASSED"]
    marina.site.routes["/left-over"] = marina.site.routes["/"]
    assert (await replay_flow(finding["id"], run.out, Config(limits=PATIENT))).state == "unknown"


@pytest.mark.usefixtures("without_pictures", "without_minimizing")
async def test_journeys_that_were_left_out_or_cut_short_are_made_by_the_next_run(
    serve, sweep, monkeypatch
):
    marina = Marina(serve, LEFT_OVER)
    without = await sweep(marina.site, route=marina.routes, no_journeys=True, workers=1)
    assert (without.summary.ending, without.findings) == ("done", [])

    with monkeypatch.context() as patch:
        make = Traveller.make

        async def make_the_last(*arguments):
            patch.setattr(Site, "is_out_of_time", True)
            return await make(*arguments)

        patch.setattr(Traveller, "make", make_the_last)
        cut = await sweep(marina.site, yes=False, workers=1)
    assert (cut.summary.ending, len(cut.routes["/left-over"].journeys)) == ("capped", 1)

    whole = await sweep(marina.site, yes=False, workers=1)
    assert (whole.summary.ending, whole.found) == ("done", [("wrong-behavior", "/left-over")])
    assert "Making 1 journey through the pages." in whole.notices
    assert whole.routes["/left-over"].edges is None


@pytest.mark.slow
@pytest.mark.usefixtures("without_pictures")
async def test_a_route_says_when_the_limit_has_left_journeys_out(serve, sweep):
    marina, limits = Marina(serve, LEFT_OVER), PATIENT.model_copy(update={"journeys_per_route": 1})

    run = await sweep(marina.site, route=marina.routes, limits=limits)

    assert run.findings == []
    assert any("limits.journeys_per_route" in each for each in run.routes["/left-over"].left_out)
