"""The parts of `--cluster` that need no worker."""

import socket
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from agent_test.browser.network.storage import Storage
from agent_test.checks.custom import load_checks
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Limits, Settings
from agent_test.engine.sign_in.state import RemoteSignIn
from agent_test.engine.site import Site
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.identity import Credentials, Identity
from agent_test.model.network import HttpAccount, Network
from agent_test.model.patterns import RoutePatterns
from agent_test.model.routes import Discovery, Route
from agent_test.model.secrets.masking import Masker
from agent_test.policy import Policy
from agent_test.run.cluster import dask_client
from agent_test.run.cluster.messages import TaskResult, describe
from agent_test.run.cluster.route_queue import RouteQueue
from agent_test.run.cluster.worker_setup import pack_checks, why_unfit, worker_settings
from agent_test.run.folder import open_run_store
from tests.fake_engine import URL, FakeEngine, a_finding, a_result
from tests.run_folder import RunFolder

SECRET = "marker-s3cret-7"


@pytest.fixture
def run_store(tmp_path):
    with (folder := OutputFolder(tmp_path)).locked():
        run_store = open_run_store(URL, "shop", folder, print)
        run_store.select(
            run_store.route_map.add_found(Discovery(routes=[Route(path="/a"), Route(path="/b")]))
        )
        yield run_store


def queue_for(run_store, seconds=float("inf"), **settings):
    site = Site(
        URL, "/", RoutePatterns(), Limits(), Masker([SECRET]), print, check_session=None, reset=None
    )
    site.ends_at = time.monotonic() + seconds
    return RouteQueue(run_store, site, Settings(URL, **settings))


def test_a_route_that_keeps_killing_workers_goes_last_and_fails(run_store):
    queue, given = queue_for(run_store), []
    while not queue.is_over:
        given.append(route := queue.next_task(1).route.path)
        if route == "/a":
            queue.requeue(route, "the worker was lost")
        else:
            queue.store(route, TaskResult(a_result(route)))
    assert given == ["/a", "/b", "/a", "/a"]
    assert "begun 3 times" in run_store.state.in_group("failed")[0].entry["error"]


def test_what_comes_back_is_masked_and_stays_in_the_routes_folder(run_store):
    queue, finding = queue_for(run_store), a_finding("/a", f"It shows {SECRET}")
    finding.screenshot = "pictures/08.png"
    queue.next_task(1)
    queue.store(
        "/a", TaskResult(a_result("/a", findings=[finding]), pictures={"../08.png": b"png"})
    )
    [stored] = run_store.results()[0].findings
    assert (stored.title, stored.screenshot) == ("It shows ***", "monkey-test-screenshots/a/08.png")
    assert (run_store.out / stored.screenshot).read_bytes() == b"png"


def test_the_caps_hold_for_the_whole_cluster(run_store):
    queue = queue_for(run_store, 600, network=Network(rate=12))
    task = queue.next_task(4)
    assert (task.rate, 0 < task.minutes <= 10) == (3, True)
    queue = queue_for(run_store, workers=1)
    assert (queue.next_task(4).minutes, queue.next_task(4)) == (None, None)
    late = queue_for(run_store, -1)
    assert (late.next_task(4), late.is_over) == (None, True)


def test_a_worker_gets_no_password_and_no_consent():
    network = Network(http_account=HttpAccount("ann", SECRET))
    ours = Settings(URL, Identity(Credentials("ann", SECRET)), network=network, safe_to_mutate=True)
    entry = RemoteSignIn(Policy(frozenset()), Storage(), True, None, needs_http_account=False)
    theirs = worker_settings(ours, URL, entry)
    assert (theirs.identity.credentials, theirs.network.secrets(), theirs.safe_to_mutate) == (
        None,
        [],
        False,
    )
    prompted = worker_settings(ours, URL, replace(entry, needs_http_account=True))
    assert prompted.network.secrets() == [SECRET]


@pytest.mark.parametrize(
    ("difference", "url", "words"),
    [
        ({"release": "agent-test 0.0.1"}, URL, "it has agent-test 0.0.1, and this machine has"),
        ({"machine": "far"}, URL, "localhost is not your app"),
        ({"machine": "far"}, "http://[::1]:3000", "::1 is not your app"),
        ({"no_browser": "it has no browser"}, URL, "it has no browser"),
        ({"machine": "far"}, "http://shop.test", None),
        ({}, URL, None),
    ],
)
def test_a_worker_must_be_fit(difference, url, words):
    ours = describe() | {"no_browser": ""}
    why = why_unfit(ours | difference, ours, url)
    assert words in why if words else why is None


def test_a_check_that_cannot_travel_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = tmp_path / "locking.py"
    path.write_text("import threading\nLOCK = threading.Lock()\ndef check(scene): LOCK.locked()")
    with pytest.raises(BadInput, match="cannot be sent to the cluster"):
        pack_checks(load_checks([path], print))


@pytest.mark.parametrize("address", ["", "scheduler", "http://localhost:8787", "tcp://a:99999"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(BadInput, match="scheduler's address"):
        dask_client.check_cluster(address)


def test_without_the_extra_nothing_is_begun(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(BadInput, match=r'pip install "\.\[cluster\]"'):
        RunFolder(tmp_path).run(FakeEngine(), yes=True, cluster="tcp://127.0.0.1:8786")
    assert not list(tmp_path.glob(".monkey*"))


async def test_a_scheduler_that_stays_silent_is_said_to_have_timed_out(monkeypatch):
    def client(*_, **__):
        raise TimeoutError

    monkeypatch.setitem(sys.modules, "distributed", SimpleNamespace(Client=client))
    with pytest.raises(Blocked, match=r"\(it timed out\)"):
        async with dask_client.connect("127.0.0.1:8786"):
            pass


@pytest.mark.slow
async def test_a_scheduler_that_is_not_there_blocks_the_run(monkeypatch):
    monkeypatch.setattr(dask_client, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(Blocked, match="No Dask scheduler answers"):
            async with dask_client.connect(f"127.0.0.1:{ours.getsockname()[1]}"):
                pass
