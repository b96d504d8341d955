import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.config.files import write_text
from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.results import ActionNode
from agent_test.model.routes import Discovery, Route
from agent_test.model.scope import Scope
from agent_test.report.route_json import read_document, result_in, write_route_report
from agent_test.run.folder import open_run_store
from agent_test.run.state.file import CorruptState, read_state
from tests.fake_engine import URL, a_finding, a_result
from tests.run_folder import validate

PATHS = st.sampled_from(["/", "/a/b", "/a_b", "/A/B", "/findings", "/a/:id", "/#/a b"])
MOVES = st.sampled_from(["join", "finish", "fail", "retest", "restart"])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.tuples(MOVES, PATHS), max_size=12))
def test_the_files_follow_any_sequence_of_changes(moves):
    with tempfile.TemporaryDirectory() as root, OutputFolder(Path(root)).locked():
        folder, expected = OutputFolder(Path(root)), {}
        run_store = open_run_store(URL, "shop", folder, print)
        run_store.state.scope = Scope()
        for move, path in moves:
            if move == "join" or path not in expected:
                run_store.join(Discovery(routes=[Route(path=path)]))
                expected.setdefault(path, "pending")
            if move == "finish":
                run_store.finish(a_result(path, findings=[a_finding(path)]))
                expected[path] = "completed"
            elif move == "fail":
                run_store.fail(path, "crashed")
                expected[path] = "failed"
            elif move == "retest":
                run_store.requeue([run_store.state.routes[path]])
                run_store.save()
                expected[path] = "pending"
            elif move == "restart":
                run_store = open_run_store(URL, "shop", folder, print)
            stored = read_state(folder.state).routes
            assert {path: route.group for path, route in stored.items()} == expected
            assert len({route.slug.lower() for route in stored.values()}) == len(expected)
            finished = [path for path in expected if expected[path] == "completed"]
            assert [result.route for result in run_store.results()] == finished
        if moves:
            validate(json.loads(folder.state.read_bytes()), "state")


def test_a_route_report_gives_back_its_result(tmp_path):
    actions = [
        ActionNode(label="Tab", area="detail_tabs", children=[ActionNode(label="Inner")]),
        ActionNode(label="Edit", area="row_actions", outcome="same", count=4),
        ActionNode(label="New"),
    ]
    result = a_result("/a", actions=actions, findings=[a_finding("/a")], console_errors=["x"], y=1)
    write_route_report(tmp_path / "a.json", result)
    document = read_document(tmp_path / "a.json")
    assert [node["label"] for node in document["action_tree"]["row_actions"]] == ["Edit"]
    assert document["bugs"][0]["location"] == 'button "Export"'
    assert result_in(document) == result


def state_file(folder, **fields):
    path = folder / "state.json"
    path.write_text(json.dumps({"meta": {"base_url": URL}, **fields}))
    return path


def test_a_newer_format_is_refused_and_not_called_damaged(tmp_path):
    with pytest.raises(BadInput, match="newer") as caught:
        read_state(state_file(tmp_path, version=2))
    assert not isinstance(caught.value, CorruptState)


def test_a_route_moved_to_pending_by_hand_is_due(tmp_path):
    stages = {"sweep": "done", "replay": "done", "tester": "skipped", "review": "skipped"}
    path = state_file(tmp_path, pending=["/a"], routes={"/a": {"slug": "a", "stages": stages}})
    assert read_state(path).routes["/a"].group == "pending"


def test_paths_in_a_state_cannot_leave_the_folder(tmp_path):
    path = state_file(tmp_path, pending=["/a"], routes={"/a": {"slug": "../../x"}})
    assert read_state(path).routes["/a"].slug == "a"
    folder = OutputFolder(tmp_path / "out")
    assert [folder.inside(name) for name in ("../x", "a\\..\\..\\x", str(path))] == [None] * 3


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_text(tmp_path / "state", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(Blocked, match="No space left"):
        write_text(tmp_path / "state", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_result_whose_route_was_masked_stays_with_its_route(tmp_path):
    with (folder := OutputFolder(tmp_path)).locked():
        run_store = open_run_store(URL, "shop", folder, print)
        run_store.select(run_store.route_map.add_found(Discovery(routes=[Route(path="/s3cret")])))
        run_store.finish(a_result("/s3cret"))
        run_store.amend("/s3cret", a_result("/***", note="tested again"))
        reopened = open_run_store(URL, "shop", folder, print)
    assert [result.note for result in reopened.results()] == ["tested again"]
