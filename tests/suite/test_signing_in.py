"""A generated suite repeats the sign-in that the run made, under its real runner."""

import asyncio
from dataclasses import replace

import pytest

from agent_test.config.settings import Settings
from agent_test.engine.engine import open_engine
from agent_test.model.errors import Blocked
from agent_test.model.identity import Identity
from agent_test.model.steps import expect, navigate
from agent_test.suite.records import PlannedScenario, Recording
from agent_test.suite.runner.run import RunnerOptions, run_tests
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.project import LANGUAGES, SuiteProject, SuiteSignIn
from tests.gated_app import (
    CLUB_FIELDS,
    CREDENTIALS,
    SECRET_VARIABLES,
    ServerApp,
    club,
    with_a_code,
    with_a_popup,
)
from tests.site_kit import PATIENT, page, redirect
from tests.suite.harbour import plan_of

pytestmark = pytest.mark.slow

GIVEN = RunnerOptions(env={**SECRET_VARIABLES, "DUTY": "yes"})
PAGES = ("/", "/boats")


async def generate(app, folder, fields=()):
    settings = Settings(app.site.url, Identity(CREDENTIALS, fields=fields), limits=PATIENT)
    async with open_engine(settings, lambda _: None) as engine:
        sign_in = SuiteSignIn(engine.user.sign_in_steps, strategy="form")
    steps = [navigate("/boats"), expect("text", "The list of /boats.")]
    recording = Recording(steps=steps, routes=["/boats"] * 2)
    plan = plan_of(PlannedScenario(id="boats", title="Boats", recording=recording))
    for language in LANGUAGES:
        project = SuiteProject("harbour", folder, app.site.url, sign_in, timeout_ms=15_000)
        write_suite(plan, project, language)
    code = "".join(each.read_text() for each in folder.rglob("*") if each.is_file())
    assert not [each for each in SECRET_VARIABLES.values() if each in code]


async def in_both_languages(folder, options):
    runs = (asyncio.to_thread(run_tests, folder, language, options) for language in LANGUAGES)
    return await asyncio.gather(*runs, return_exceptions=True)


def assert_passed(outcomes):
    assert not [each for each in outcomes if isinstance(each, Exception)]
    assert [each.status for results in outcomes for each in results] == ["passed"] * 2, outcomes


def behind_a_link(app, label="Members"):
    public = page(f"<a href=/login>{label}</a>")
    app.site.routes["/"] = lambda call: app.content("/") if app.knows(call) else public
    return app


async def test_the_link_the_further_fields_and_the_code(serve, tmp_path):
    app = behind_a_link(with_a_code(club(ServerApp(serve, PAGES))), "Members of marker-club-7")
    await generate(app, tmp_path, CLUB_FIELDS)

    assert_passed(await in_both_languages(tmp_path, GIVEN))
    assert app.site.writes.count("POST /verify") == len(app.passwords) == 3


async def test_a_popup(serve, tmp_path):
    app = with_a_popup(ServerApp(serve, PAGES))
    await generate(app, tmp_path)

    assert_passed(await in_both_languages(tmp_path, GIVEN))


async def test_a_refusal_that_leads_to_the_public_page_stops_the_suite(serve, tmp_path):
    app = behind_a_link(ServerApp(serve, PAGES))
    await generate(app, tmp_path)
    app.site.routes["POST /login"] = redirect("/")

    wrong = replace(GIVEN, env={**GIVEN.env, "AGENT_TEST_PASSWORD": "marker-wrong"})
    for outcome in await in_both_languages(tmp_path, wrong):
        assert isinstance(outcome, Blocked) and "Signing in failed" in str(outcome)
        assert "marker-wrong" not in str(outcome)
