"""Shards and a real Dask cluster, through the command, against a single run of the same app."""

import contextlib
import json
import signal
import threading
from functools import partial

import pytest

from agent_test.config.config import Config
from agent_test.config.credentials import PASSWORD as PASSWORD_VARIABLE
from agent_test.config.credentials import USERNAME as USERNAME_VARIABLE
from agent_test.run.cluster import coordinator
from tests.command import Command, still_running
from tests.flows import run_flow
from tests.gated_app import PAGES, PASSWORD, USER, ServerApp
from tests.run.cluster.dask_cluster import Cluster
from tests.site_kit import Reply, Site, as_json, page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("lean_commands")]

ACCOUNT = {USERNAME_VARIABLE: USER, PASSWORD_VARIABLE: PASSWORD}
CONFIG = """
checks: [checks/house.py]
allow: [{method: POST, path: /api/tides}]
limits: {hang_seconds: 30, slow_seconds: 60, route_seconds: 240}
"""
# Only a worker has DIES_ONCE. The first to click on /boats dies there, with no time to tidy up.
CHECK = """
import os, pathlib, signal
from agent_test.api import symptom
from house_words import BANNED

def check_wording(scene):
    flag, is_click = os.environ.get("DIES_ONCE"), scene.seen.step.action == "click"
    if flag and is_click and scene.seen.before.url.endswith("/boats") and not os.path.exists(flag):
        pathlib.Path(flag).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if BANNED in scene.seen.after.headings:
        return symptom(scene, "A banned heading")
"""
SHARED = "<header><button class=help>Help</button></header>"
BODIES = {
    "/": "<button onclick=\"fetch('/api/purge', {method: 'POST'})\">Tidy up</button>",
    "/boats": "<button onclick=\"fetch('/api/export').then((r) => r.text())\">Export</button>"
    "<button onclick=\"location = '/moor' + 'ings'\">Moorings</button>",
    "/moorings": "<h2>Lorem ipsum crew</h2><button onclick='berth.assign()'>Berth</button>"
    "<button onclick=\"fetch('/api/tides', {method: 'POST'}).then((r) => r.text())\">"
    "Tides</button>",
}


@contextlib.contextmanager
def harbour():
    with contextlib.ExitStack() as stack:
        app = ServerApp(lambda routes: stack.enter_context(Site(routes)), PAGES[:2])
        for path in BODIES:
            html = app.content(path, BODIES[path]).replace("<main>", SHARED + "<main>")
            app.site.routes[path] = app.private(html)
        app.site.routes["/api/export"] = Reply("No.", 500)
        app.site.routes["POST /api/tides"] = as_json({"error": "no tide table"}, 500)
        yield app


def project(folder):
    (folder / "checks").mkdir(parents=True)
    (folder / "checks/house.py").write_text(CHECK)
    (folder / "checks/house_words.py").write_text('BANNED = "Lorem ipsum crew"')
    (folder / "testagent.config.yaml").write_text(CONFIG)
    return Command(folder)


def words_for(app, *more):
    return "run", app.site.url, "--yes", "--no-model", "--workers", "2", *more


def outcome(folder):
    """The findings' ids and the routes' statuses. Each finding must have its picture."""
    findings = json.loads((folder / "monkey-test-reports/findings.json").read_bytes())["findings"]
    bugs = [each for each in findings if each["kind"] != "accessibility"]
    assert all((folder / each["screenshot"]).read_bytes()[1:4] == b"PNG" for each in bugs)
    state = json.loads((folder / ".monkey-test-state.json").read_bytes())
    return sorted(each["id"] for each in findings), sorted(e["route"] for e in state["completed"])


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    command = project(tmp_path_factory.mktemp("single"))
    with harbour() as app:
        state = {"AGENT_TEST_STATE_DIR": str(command.folder / "state")}
        code, output = command.finish(*words_for(app), **ACCOUNT, **state)
    ids, routes = outcome(command.folder)
    kinds = [each.rpartition("-")[0] for each in ids if not each.startswith("accessibility")]
    assert (code, routes) == (1, sorted(BODIES)), output
    assert kinds == ["dead-control", "http-5xx", "http-5xx", "js-error", "wrong-behavior"]
    return ids, routes


def test_merged_shards_find_what_a_single_run_does(single, tmp_path):
    command = project(tmp_path)
    with harbour() as one, harbour() as other:
        for name, app in (("1", one), ("2", other)):
            words = words_for(app, "--shard", f"{name}/2", "--out", name, "--fail-on", "never")
            code, output = command.finish(*words, **ACCOUNT)
            assert code == 0, output
        code, output = command.finish("merge", "2", "1", "--out", "all")
        assert (code, outcome(tmp_path / "all")) == (1, single), output
        assert (
            other.site.url not in (tmp_path / "all/monkey-test-reports/findings.json").read_text()
        )
        code, output = command.finish("replay", "js-error", "--out", "all", **ACCOUNT)
        assert (code, "Still there" in output) == (1, True), output


def test_a_cluster_finds_what_a_single_run_does_whatever_befalls_it(single, tmp_path):
    """Ctrl-C and a resume; then a worker is killed within a route, and the sign-in expires."""
    command = project(tmp_path / "client")
    flag = tmp_path / "died"
    with harbour() as app, Cluster(tmp_path) as cluster:
        words = words_for(app, "--cluster", cluster.address)
        flag.touch()
        mortal = {"DIES_ONCE": str(flag)}
        cluster.add_workers(one=mortal, two=mortal)

        process = command.start(*words, **ACCOUNT)
        next(line for line in process.stdout if "has joined" in line)
        browsers = cluster.children()
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
        assert (process.returncode, bool(browsers), still_running(browsers)) == (130, True, [])
        assert f"To resume: agent-test run --cluster {cluster.address}" in output

        flag.unlink()
        app.passwords.clear()
        sessions, once = set(app.sessions), threading.Lock()
        moorings = app.site.routes["/moorings"]

        def expire(call):
            if call.headers.get("referer") is None and once.acquire(blocking=False):
                sessions.update(app.sessions)
                app.sessions.clear()
            return moorings(call)

        app.site.routes["/moorings"] = expire
        code, output = command.finish(*words, **ACCOUNT)

        assert (code, outcome(command.folder)) == (1, single), output
        assert "/boats will be tested again: the worker" in output
        assert app.passwords == [PASSWORD] * 2
        assert set(app.site.writes) == {"POST /login", "POST /api/tides"}
        assert still_running(cluster.children()) == []
        logs = "".join(map(cluster.log, cluster.processes))
        assert not [each for each in (PASSWORD, *sessions, *app.sessions) if each in logs + output]


async def test_a_cluster_with_no_fit_worker_blocks_the_run(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "_WAIT_SECONDS", 0.1)
    site = serve({"/": page("<p>Calm")})
    (absent := tmp_path / "absent").mkdir()
    (absent / "agent_test.py").touch()  # it hides the package, wherever that is installed
    with Cluster(tmp_path) as cluster:
        start = partial(
            run_flow, site.url, tmp_path / "out", Config(), yes=True, cluster=cluster.address
        )
        summary = await start()
        assert (summary.ending, "has had no worker" in summary.reason) == ("blocked", True)

        blind = {"AGENT_TEST_BROWSER": str(absent / "browser")}
        cluster.add_workers(blind=blind, bare={"PYTHONPATH": str(absent)})
        summary = await start()
    assert (summary.ending, summary.pending) == ("blocked", ["/"])
    assert "AGENT_TEST_BROWSER" in summary.reason
    assert "agent-test is not installed there" in summary.reason
