"""Generated suites under @playwright/test and pytest-playwright."""

import asyncio
import base64
import itertools
import json
import sys
from dataclasses import replace

import psutil
import pytest

from agent_test.browser.launch.finder import ensure_browser
from agent_test.model.errors import Blocked
from agent_test.model.network import HttpAccount, Network, parse_proxy
from agent_test.model.steps import Locator, Step, expect, navigate
from agent_test.suite.runner.run import RunnerOptions, run_tests
from agent_test.suite.runner.stability import stabilise
from agent_test.suite.verdict import validate
from agent_test.suite.writing.files import write_suite
from agent_test.suite.writing.project import SuiteProject, SuiteSignIn, root_of
from tests.command import still_running
from tests.proxy import NAME, Proxy
from tests.site_kit import Reply, page, redirect
from tests.suite import harbour
from tests.suite.harbour import ODD, PASSWORD, click, plan_of, scenario

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("language", ["ts", "python"])]

SIGNED_IN = RunnerOptions(env={"AGENT_TEST_USERNAME": "ada", "AGENT_TEST_PASSWORD": PASSWORD})


@pytest.fixture(scope="module")
def tour_steps():
    """The first test that needs them records them. They are the same in each language."""
    return []


def statuses(results):
    return {each.id: each.status for each in results}


async def test_a_suite_signs_in_finds_its_controls_and_writes_only_when_told(
    language, serve, visit, tmp_path, tour_steps
):
    site = serve(harbour.routes())
    if not tour_steps:
        tour_steps += await harbour.tour(await visit(site, "/enter"), site)
    plan = plan_of(
        scenario("tour", *tour_steps, title=ODD, description=f"{ODD}\nprocess.exit(1)"),
        scenario("launch", click("Launch"), expect("text", "Launched"), writes=True),
    )
    write_suite(plan, harbour.project(tmp_path, site.url), language, safe_to_mutate=True)

    def launches():
        return [call for call in site.calls if call.path == "/launch"]

    results = await asyncio.to_thread(run_tests, tmp_path, language, SIGNED_IN)
    assert statuses(results) == {"tour": "passed", "launch": "skipped"}, results
    assert not launches()

    writing = replace(SIGNED_IN, writes=True)
    results = await asyncio.to_thread(run_tests, tmp_path, language, writing, ["launch"])
    assert statuses(results) == {"launch": "passed"}
    assert len(launches()) == 1
    assert not [
        p for p in tmp_path.rglob("*.*") if p.is_file() and PASSWORD.encode() in p.read_bytes()
    ]

    with pytest.raises(Blocked, match="Set the environment variable AGENT_TEST_USERNAME"):
        await asyncio.to_thread(run_tests, tmp_path, language, RunnerOptions())


def test_a_flaky_test_is_set_aside_and_a_failing_one_names_its_step(
    language, serve, tmp_path, monkeypatch
):
    weather = itertools.cycle(["Calm", "Storm"])
    site = serve(
        {"/": page(""), "/ships": page("Total: 16"), "/sky": lambda _: page(next(weather))}
    )
    soon = {"timeout": 0.5}
    plan = plan_of(
        scenario("sky", navigate("/sky"), expect("text", "Calm").model_copy(update=soon)),
        scenario(
            "total", expect("url", "/ships"), expect("text", "Total: 1").model_copy(update=soon)
        ),
    )
    state = tmp_path / ".auth/state.json"
    save = "import os; open(os.environ['AGENT_TEST_STORAGE_STATE'], 'w').write(os.environ['STATE'])"
    cookie = {"name": "key", "value": "1", "url": site.url}
    monkeypatch.setenv("STATE", json.dumps({"cookies": [cookie], "origins": []}))
    sign_in = SuiteSignIn(
        strategy="external", state_file=state, command=[sys.executable, "-c", save], cwd=tmp_path
    )
    write_suite(plan, SuiteProject("harbour", tmp_path, site.url, sign_in), language)
    root = root_of(tmp_path, language)

    sky, total = stabilise(tmp_path, language, RunnerOptions(), runs=2)
    assert (sky.status, total.status, total.failed_step) == ("flaky", "failed", 2)
    assert "Total: 16" in total.error
    assert all(call.cookies == {"key": "1"} for call in site.calls if call.path == "/ships")
    assert ["sky" in each.name for each in (root / "quarantine").iterdir()] == [True]
    assert ["total" in each.name for each in (root / "tests").iterdir()] == [True]

    def sources():
        files = (each for each in tmp_path.rglob("*") if "test-results" not in each.parts)
        return {each: each.read_bytes() for each in files if each.is_file()}

    before = sources()
    verdict, _ = validate("harbour", tmp_path, RunnerOptions(), min_scenarios=0)
    assert (verdict.status, verdict.failed, verdict.flaky) == ("fail", 1, 1)
    assert sources() == before


def test_the_proxy_the_headers_and_the_password_are_used_for_the_app_alone(
    language, serve, tmp_path
):
    other = serve({"/logo.png": Reply()})
    gate = f"Basic {base64.b64encode(b'gate:marker-of-the-gate').decode()}"
    prompt = Reply("Who?", 401, headers={"WWW-Authenticate": 'Basic realm="staging"'})
    ships = page("Total: 16 <img alt='' src=/moved>")
    site = serve(
        {
            "*": lambda call: ships if call.headers.get("authorization") == gate else prompt,
            "/moved": redirect(f"{other.url}/logo.png"),
        }
    )
    url = site.url.replace("127.0.0.1", NAME)
    plan = plan_of(scenario("total", expect("text", "Total: 16")))
    write_suite(plan, SuiteProject("harbour", tmp_path, url), language)

    with Proxy([site.port], "ada:marker-of-the-proxy") as proxy:
        network = Network(
            parse_proxy(f"http://ada:marker-of-the-proxy@{proxy.address}", "", "--proxy"),
            hosts=frozenset({NAME}),
            headers={"x-bypass": "marker-of-the-header"},
            http_account=HttpAccount("gate", "marker-of-the-gate"),
        )
        results = run_tests(tmp_path, language, RunnerOptions(url, network=network))

    assert statuses(results) == {"total": "passed"}, results
    assert {call.headers.get("x-bypass") for call in site.calls} == {"marker-of-the-header"}
    assert other.calls
    assert not [call for call in other.calls if {"x-bypass", "authorization"} & {*call.headers}]
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and b"marker-of" in p.read_bytes()]


def test_a_desktop_app_is_started_and_its_files_are_its_addresses(language, tmp_path):
    (tmp_path / "index.html").write_text(page("Start"))
    (tmp_path / "dock.html").write_text(page("<input aria-label=Berth><p>Free</p>"))
    berth = Locator(role="textbox", name="Berth")
    dock = scenario(
        "dock",
        Step(action="fill", locator=berth, value="${BERTH} $${kept}"),
        expect("value", "7 ${kept}", berth),
        expect("url", "/dock.html"),
    )
    dock.recording.steps[0] = navigate("http://electron.localhost/dock.html")
    project = SuiteProject(
        "desk",
        tmp_path / "suite",
        "http://electron.localhost/index.html",
        executable=ensure_browser(say=print),
        args=["--headless", "--no-sandbox", (tmp_path / "index.html").as_uri()],
        cwd=tmp_path,
    )
    write_suite(plan_of(dock), project, language)
    results = run_tests(project.folder, language, RunnerOptions(env={"BERTH": "7"}))
    assert statuses(results) == {"dock": "passed"}, results
    running = psutil.process_iter(["cmdline"])
    ours = [each for each in running if project.args[-1] in (each.info["cmdline"] or ())]
    assert not still_running(ours)
