"""Real clients and servers: a separate API, Socket.IO, Streamlit and an OpenID Connect provider."""

import contextlib
import re

import pytest

from agent_test.config.config import Config
from agent_test.config.credentials import PASSWORD, USERNAME
from agent_test.model.traffic import AllowRule
from tests.site_kit import PATIENT, run_on
from tests.stacks.kit import APPS, npm_app, python_for, started

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing"),
]
SECRET = "tide-and-rope-42"


@pytest.fixture
def signed_in(monkeypatch):
    monkeypatch.setenv(USERNAME, "ada")
    monkeypatch.setenv(PASSWORD, SECRET)


@contextlib.contextmanager
def node_app(name, *, faulty=True, **more):
    env = {"FAULTY": str(int(faulty)), "PASSWORD": SECRET, **more}
    with npm_app(APPS / "apis") as folder, started(f"node {name}/server.js", folder, env) as server:
        yield server


def allowing(*rules):
    return Config(limits=PATIENT, allow=rules)


def rules_of(run):
    """Those that the report offers, by the event or operation that they name."""
    rules = (each.rule for route in run.routes.values() for each in route.stopped if each.rule)
    return {rule.socket_event or rule.operation: rule for rule in rules}


def titles(run):
    return sorted((each["kind"], each["title"]) for each in run.findings)


IN_THE_API = [
    ("console-error", "Console error: [GraphQL error] {count: 1}"),
    ("request-failed", "Tonnage failed: Cannot read properties of undefined (reading 'gross')"),
    ("request-failed", "cargo.value failed: rates.convert is not a function"),
    ("request-failed", "cargo.weight failed: the scales service sent no unit"),
    ("request-failed", "weather.getForecast failed: forecast model is out of range"),
]


async def test_an_api_on_another_origin(signed_in, tmp_path):
    """Its sound calls and its proper refusals, of each protocol, are no findings."""
    with node_app("separate") as server:
        run = await run_on(server.url, tmp_path, workers=3)
        tally = server.get("/tally")

    assert titles(run) == IN_THE_API
    assert run.statuses == dict.fromkeys(("/", "/cargo", "/weather"), "partial")
    assert (tally["writes"], tally["reuses"], tally["signIns"]) == ([], 0, 1)
    assert min(tally["refreshes"], tally["byHashAlone"], tally["subscriptions"]) > 0
    stopped = {each.operation for route in run.routes.values() for each in route.stopped}
    assert (stopped, rules_of(run)) == ({"GetBell", "cargo.seal", "weather.raiseFlag"}, {})
    [logged] = [each for each in run.findings if each["kind"] == "console-error"]
    assert "the tide gauge feed has no column height" in logged["detail"]


async def test_socket_io_is_untested_without_rules_and_the_report_gives_them(tmp_path):
    with node_app("socket-io") as server:
        run = await run_on(server.url, tmp_path, workers=1)
        assert server.get("/tally")["writes"] == []

    assert (run.exit_code, run.findings) == (3, [])
    assert run.statuses == {"/": "untested", "/crew": "untested"}
    for event in ("rooms", "crew"):
        assert rules_of(run)[event] == AllowRule(path="/socket.io/", socket_event=event)
        assert f'{{path: "/socket.io/", socket_event: "{event}"}}' in run.report


async def test_socket_io_is_covered_with_rules(tmp_path):
    reads = AllowRule(path="/socket.io/", socket_event="rooms,crew,motto,topic,secrets")
    with node_app("socket-io") as server:
        run = await run_on(server.url, tmp_path, config=allowing(reads), workers=1)
        assert server.get("/tally")["writes"] == []

    assert titles(run) == [("request-failed", "topic failed: topics.at is not a function")]
    assert run.statuses == {"/": "partial", "/crew": "pass"}
    assert set(rules_of(run)) == {"seen", "wave"}


@pytest.mark.parametrize(
    ("renewal", "faulty"), [("refresh-token", False), ("iframe", True), ("memory", False)]
)
async def test_an_openid_connect_provider(signed_in, tmp_path, renewal, faulty):
    with node_app("oidc", faulty=faulty, RENEWAL=renewal) as server:
        run = await run_on(server.url, tmp_path, workers=3)
        tally = server.get("/tally")

    assert run.found == ([("http-5xx", "/cranes")] if faulty else [])
    assert run.statuses == {
        "/": "pass",
        "/cranes": "partial" if faulty else "pass",
        "/sheds": "pass",
    }
    assert (tally["writes"], tally["signIns"], tally["signOuts"], tally["revoked"]) == ([], 1, 0, 0)
    assert tally["refresh_token"] if renewal == "refresh-token" else tally["authorization_code"] > 1


@contextlib.contextmanager
def streamlit_app(writes):
    options = """--server.port={port} --server.address=127.0.0.1 --server.headless=true
        --server.fileWatcherType=none --browser.gatherUsageStats=false"""
    command = [
        python_for(APPS / "streamlit"),
        "-m",
        "streamlit",
        "run",
        "depot.py",
        *options.split(),
    ]
    env = {"WRITES": str(writes)}
    with started(command, APPS / "streamlit", env) as server:
        yield server


async def test_streamlit_loads_without_rules_and_the_report_names_each_button(tmp_path):
    with streamlit_app(tmp_path / "writes") as server:
        run = await run_on(server.url, tmp_path / "out", workers=1)

    # The page is drawn, but every control needs a rule, so nothing may be called a pass.
    assert (run.findings, run.statuses, run.exit_code) == ([], {"/": "untested"}, 3)
    assert {"Show prices", "Order more"} <= set(run.nodes())
    assert not (tmp_path / "writes").exists()
    rules = rules_of(run)
    assert rules["rerun"] == AllowRule(path="/_stcore/stream", socket_event="rerun")
    assert "button:count" in rules
    assert any(re.fullmatch("button:[0-9a-f]{8}", name) for name in rules)


async def test_streamlit_is_covered_with_rules_and_its_other_buttons_stay_stopped(tmp_path):
    reads = AllowRule(path="/_stcore/stream", socket_event="rerun,button:count")
    with streamlit_app(tmp_path / "writes") as server:
        run = await run_on(server.url, tmp_path / "out", config=allowing(reads), workers=1)

    assert titles(run) == [("request-failed", "script failed: KeyError: 'Canvas'")]
    assert not (tmp_path / "writes").exists()
    outcomes = {label: node.outcome for label, node in run.nodes().items()}
    assert (outcomes["Show prices"], outcomes["Count the shelves"]) == ("exercised", "exercised")
    assert (outcomes["Order more"], outcomes["Pin it up"]) == ("stopped", "stopped")
