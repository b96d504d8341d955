"""Routes between two passes: in the files, in the reports and in the progress."""

import asyncio
import json

import pytest

from agent_test.config.output_folder import OutputFolder
from agent_test.model.results import ActionNode, Bookmark, Pass
from agent_test.model.routes import Discovery, Route
from agent_test.model.scope import Scope
from agent_test.run.folder import open_run_store
from agent_test.run.meanwhile import reporting_meanwhile
from agent_test.run.status import read_progress, read_status
from tests.fake_engine import ALL, URL, FakeEngine, a_finding, a_result
from tests.run_folder import RunFolder


def begun(route, waiting=2):
    nodes = [ActionNode(label="Export", action_result="content_changed", marks=[1, 1])]
    nodes += [
        ActionNode(label="Sort", outcome="unreachable", waits=True, marks=[2, n])
        for n in range(waiting)
    ]
    bookmark = Bookmark(next_pass=Pass.REST)
    return a_result(route, actions=nodes, bookmark=bookmark, findings=[a_finding(route)])


@pytest.fixture
def out(tmp_path):
    out = RunFolder(tmp_path)
    engine = FakeEngine(results={"/": begun("/", waiting=0)}, cap=1)
    summary = out.run(engine, yes=True)
    assert (summary.ending, summary.pending, len(summary.findings)) == ("capped", ALL[1:], 1)
    assert summary.incomplete == {"/": "its last pass left"}
    return out


def stored_at_first(out, **flags):
    seen = []
    out.run(FakeEngine(on_route=lambda route, store: seen.append(store.begun(route))), **flags)
    return seen[0]


def test_a_resumed_run_is_given_the_result_so_far(out):
    assert (out.state["pending"], read_status(out.root)["findings"]["total"]) == (ALL, 1)
    assert stored_at_first(out).actions[0].marks == [1, 1]
    assert "so_far" not in out.state["routes"]["/"]


def test_so_is_one_whose_state_was_damaged(out):
    out.state_file.write_text("{")
    assert stored_at_first(out).bookmark.next_pass is Pass.REST


def test_a_retest_begins_anew(out):
    assert stored_at_first(out, retest=("/",)) is None


def store_of_all(folder, count):
    store = open_run_store(URL, "shop", folder, print)
    store.state.scope = Scope()
    store.join(Discovery(routes=[Route(path=f"/page{n}") for n in range(count)]))
    store.save()
    return store


def test_a_large_run_writes_its_lists_seldom_and_a_kill_loses_no_route(tmp_path):
    with (folder := OutputFolder(tmp_path)).locked():
        store = store_of_all(folder, 300)
        before = folder.state.read_bytes()
        store.join(Discovery(routes=[Route(path="/late")]))
        store.finish(begun("/page0"))
        assert folder.state.read_bytes() == before
        resumed = open_run_store(URL, "shop", folder, print)
    assert resumed.pending()[-1].path == "/late"
    assert resumed.begun("/page0").coverage.left == 2


async def test_the_reports_are_written_when_a_pass_ends_and_say_what_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr("agent_test.run.meanwhile._LOOK_SECONDS", 0.01)
    monkeypatch.setattr("agent_test.run.meanwhile._FIRST_REPORT_SECONDS", 3600)
    events = asyncio.Queue()
    with (folder := OutputFolder(tmp_path)).locked():
        store = store_of_all(folder, 8)
        async with reporting_meanwhile(store, events.put_nowait):
            first = await events.get()
            assert (first.left.routes_not_loaded, first.left.minutes) == (8, None)
            assert not folder.findings.exists()
            for route in store.pending():
                store.finish(begun(route.path))
            while not (await events.get()).report:
                pass
            assert read_progress(folder)[1] == (
                "0 of 8 routes swept. "
                "Pass 3 of 3: 8 routes and 16 known controls left, about 1 minute."
            )
    report = json.loads(folder.findings.read_bytes())
    assert (report["partial"], len(report["findings"]), len(report["incomplete"])) == (True, 1, 8)
