"""`--shard` and `merge`, over the scripted engine."""

import json
import shutil
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.command.base import Context
from agent_test.config.config import Config
from agent_test.config.output_folder import ROLES
from agent_test.config.settings import Limits
from agent_test.model.errors import BadInput
from agent_test.model.observation import Observation
from agent_test.model.patterns import RoutePatterns
from agent_test.model.results import PageReach
from agent_test.model.routes import Discovery, ExcludedPath, Route
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard, parse_shard
from agent_test.model.steps import Step
from agent_test.model.traffic import JudgedRequest
from agent_test.run.command import exit_code
from agent_test.run.merge import merge
from agent_test.run.options import MergeOptions
from agent_test.run.status import read_status
from tests.command import Command
from tests.fake_engine import URL, FakeEngine, a_finding, a_result
from tests.pages import control, snapshot
from tests.run_folder import RunFolder

PATHS = ["/", "/orders", "/orders/:id", "/settings", "/stock", "/team", "/help", "/billing"]
FIRST, SECOND = Shard(1, 2), Shard(2, 2)


def own(shard, paths=PATHS):
    return [path for path in paths if shard.owns(path)]


def path_for(shard):
    return next(path for path in (f"/extra-{letter}" for letter in "abcdefgh") if shard.owns(path))


def shop(paths=PATHS, **how):
    """Every route shows one shared fault, and one of its own."""
    results = {
        path: a_result(path, findings=[a_finding(path), a_finding(path, f"{path} fails", "minor")])
        for path in paths
    }
    routes = [Route(path=p, examples=[p.replace(":id", "7")]) for p in paths]
    return FakeEngine(Discovery(routes=routes), results, **how)


def files_in(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


class Matrix:
    def __init__(self, root):
        self.root = root
        self.whole = RunFolder(root / "whole")

    def run(self, shard, engine=None, name=None, **flags):
        folder = RunFolder(self.root / (name or f"shard-{shard.index}"))
        folder.summary = folder.run(engine or shop(), **{"yes": True, "shard": shard, **flags})
        return folder

    def merge(self, *folders, **how):
        flags = {"folders": [each.root for each in folders], "out": self.whole.root} | how
        [summary] = merge(MergeOptions.of(**flags), Context(Config(), self.whole.listen)).values()
        self.whole.check()
        return summary


@pytest.fixture
def matrix(tmp_path):
    return Matrix(tmp_path)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.integers(1, 9))
def test_each_route_has_one_owner(route, count):
    assert sum(Shard(index, count).owns(route) for index in range(1, count + 1)) == 1


def test_the_split_is_fixed_and_keeps_a_list_with_its_records():
    def owner(route):
        return next(index for index in range(1, 98) if Shard(index, 97).owns(route))

    family = ["/orders", "/orders/", "/orders/:id", "/orders/:key/edit", "/orders/new"]
    assert len(set(map(owner, family))) == 1
    assert owner("/org/:id/orders/:id") == owner("/org/:org/orders") != owner("/org/:id/team")
    assert own(FIRST) == ["/", "/orders", "/orders/:id", "/stock"]


@pytest.mark.parametrize("text", ["", "1", "0/2", "3/2", "1/0", "-1/2", "a/b", "1/2/3", "1/1001"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(BadInput, match="--shard needs I/N"):
        parse_shard(text)


def test_merged_shards_are_a_single_run_in_any_order(matrix):
    single = RunFolder(matrix.root / "single")
    single.run(shop(), yes=True)
    engines = [shop(), shop(PATHS[::-1]), shop()]
    shards = [matrix.run(Shard(index, 3), engine) for index, engine in enumerate(engines, 1)]
    assert sorted(path for engine in engines for path in engine.paths) == sorted(PATHS)
    assert "in shard 1/3" in shards[0].report
    assert (shards[0].findings["partial"], shards[0].findings["shard"]) == (True, "1/3")
    before = [files_in(each.root) for each in shards]

    for order in list(permutations(shards))[::3]:
        summary = matrix.merge(*order)
        assert matrix.whole.findings["findings"] == single.findings["findings"]
    assert (exit_code(summary, "major"), exit_code(summary, "critical")) == (1, 0)
    status = read_status(matrix.whole.root)
    assert (status["phase"], status["tested"], "shard" in status) == ("done", len(PATHS), False)
    assert status["findings"] == read_status(single.root)["findings"]

    def names(folder):
        found = (path.relative_to(folder.root) for path in files_in(folder.root))
        return {path for path in found if "archive" not in path.parts[0]}

    assert names(matrix.whole) == names(single)
    assert all("partial" in matrix.whole.row(path) for path in PATHS)
    assert matrix.whole.said("The earlier run is now in")
    assert [files_in(each.root) for each in shards] == before
    assert exit_code(matrix.merge(*shards, baseline=single.root), "minor") == 0


def test_a_route_met_on_a_walk_is_tested_where_it_is_met(matrix):
    hidden = path_for(SECOND)

    def meet(_, run_store):
        run_store.join(Discovery(routes=[Route(path=hidden)]))

    engines = shop(on_route=meet), shop()
    summary = matrix.merge(matrix.run(FIRST, engines[0]), matrix.run(SECOND, engines[1]))
    assert hidden in engines[0].paths
    assert (summary.ending, len(summary.tested)) == ("done", len(PATHS) + 1)


def test_a_route_that_two_shards_tested_keeps_what_each_found(matrix):
    shards = []
    for shard in (FIRST, SECOND):
        engine = shop(on_route=lambda _, to: to.join(Discovery(routes=[Route(path="/menu")])))
        engine.results["/menu"] = a_result("/menu", findings=[a_finding("/menu", f"In {shard}")])
        shards.append(matrix.run(shard, engine))
    found = [each for each in matrix.merge(*shards).findings if each.route == "/menu"]
    assert sorted(each.title for each in found) == ["In 1/2", "In 2/2"]
    assert len({each.screenshot for each in found} - {None}) == 2


def test_a_pattern_is_tested_by_the_shard_that_finds_its_first_address(matrix):
    bare = Route(path=path_for(SECOND) + "/:id")
    filled = bare.model_copy(update={"examples": [bare.path.replace(":id", "1")]})
    engines = shop(on_route=lambda _, run_store: run_store.join(Discovery(routes=[filled]))), shop()
    for engine in engines:
        engine.app.routes.append(bare)
    engines[1].results[bare.path] = a_result(bare.path, status="untested")
    summary = matrix.merge(matrix.run(FIRST, engines[0]), matrix.run(SECOND, engines[1]))
    assert bare.path in [each.route for each in summary.tested]


def test_a_route_that_its_owner_never_saw_is_left_for_a_resumed_run(matrix):
    rare = path_for(SECOND)
    summary = matrix.merge(matrix.run(FIRST, shop([*PATHS, rare])), matrix.run(SECOND))
    assert summary.reason == f"The crawls differed, so that no shard tested {rare}."
    assert exit_code(summary, "never") == 3
    assert matrix.whole.run(engine := shop(), None).ending == "done"
    assert engine.paths == [rare]


def test_a_route_that_its_owner_found_to_be_no_page_is_excluded(matrix):
    file, engine = path_for(SECOND), shop()
    engine.app.excluded.append(ExcludedPath(path=file, reason="not a page"))
    summary = matrix.merge(matrix.run(FIRST, shop([*PATHS, file])), matrix.run(SECOND, engine))
    assert (summary.ending, [each.path for each in summary.excluded]) == ("done", [file])


def test_a_missing_shard_makes_a_partial_report(matrix):
    summary = matrix.merge(matrix.run(FIRST))
    assert (summary.reason, sorted(summary.pending)) == (
        "Shard 2/2 is missing.",
        sorted(own(SECOND)),
    )
    assert "This report is partial" in matrix.whole.report
    assert read_status(matrix.whole.root)["phase"] == "testing"


def test_an_unfinished_shard_is_named_and_can_be_resumed(matrix):
    first, second = matrix.run(FIRST, shop(cap=1)), matrix.run(SECOND, shop(down="It is down."))
    assert matrix.merge(first, second).reason == (
        f"Shard 1/2 is unfinished: it has {len(own(FIRST)) - 1} routes left. "
        "Shard 2/2 is unfinished: It is down."
    )
    for folder, left in ((first, own(FIRST)[1:]), (second, own(SECOND))):
        folder.run(engine := shop(), None)
        assert sorted(engine.paths) == sorted(left)
    assert matrix.merge(first, second).ending == "done"


def test_a_shard_with_no_routes_passes(matrix):
    scope = Scope(routes=(own(FIRST)[0],))
    shards = [matrix.run(shard, scope=scope) for shard in (FIRST, SECOND)]
    assert exit_code(shards[1].summary, "minor") == 0
    assert read_status(shards[1].root)["phase"] == "done"
    summary = matrix.merge(*shards)
    assert (summary.ending, summary.total_routes) == ("done", 1)


def test_a_folder_keeps_to_its_shard(matrix):
    matrix.run(FIRST, shop(cap=1))
    with pytest.raises(BadInput, match=r"holds shard 1/2\. For shard 2/2"):
        matrix.run(SECOND, name="shard-1")


def test_shards_that_do_not_fit_are_refused_before_anything_is_written(matrix):
    first = matrix.run(FIRST)
    plain = RunFolder(matrix.root / "plain")
    plain.run(shop(), yes=True)
    stripped = matrix.run(SECOND, name="stripped")
    stripped.state_file.unlink()
    for words, other in {
        "both shard 1/2": matrix.run(FIRST, name="again"),
        "need the same N": matrix.run(Shard(2, 3), name="third"),
        "most of their routes differ": matrix.run(SECOND, shop(["/", "/a", "/b"]), "blog"),
        "they started at": matrix.run(SECOND, name="admin", url=URL + "admin/"),
        "on Pixel 7": matrix.run(SECOND, name="phone", device="Pixel 7"),
        "differ in scope": matrix.run(SECOND, name="few", scope=Scope(routes=tuple(PATHS))),
        "without --shard": plain,
        "include-hidden-files": stripped,
        "is not a folder": RunFolder(matrix.root / "nothing"),
    }.items():
        with pytest.raises(BadInput, match=words):
            matrix.merge(first, other)
    assert not matrix.whole.root.exists()
    for out in (first.root, first.root / "inner", matrix.root / "again"):
        with pytest.raises(BadInput, match="a folder of its own"):
            matrix.merge(first, out=out)


def test_shards_may_have_had_the_app_at_other_addresses(matrix):
    far, engine = "http://app.test:300", shop()
    for path, result in engine.results.items():
        engine.results[path] = result.model_validate_json(
            result.model_dump_json().replace(URL, far + "/")
        )
        engine.results[path].findings[1].detail = f"{far}/x and {far}1/x"
    shards = matrix.run(FIRST), matrix.run(SECOND, engine, url=far)
    findings = matrix.merge(*shards, url="localhost:9").findings
    assert {step.target[:19] for f in findings for step in f.steps[:1]} == {"http://localhost:9/"}
    assert f"http://localhost:9/x and {far}1/x" in [each.detail for each in findings]


def test_whether_most_routes_are_starved_is_judged_on_the_whole(matrix):
    stop = JudgedRequest(method="POST", url=URL + "rpc", category="write")
    engine = shop()
    engine.results = {path: a_result(path, status="untested", stopped=[stop]) for path in PATHS}
    summary = matrix.merge(matrix.run(FIRST, engine), matrix.run(SECOND, engine))
    assert (summary.ending, summary.reason[:13]) == ("blocked", "8 of 8 routes")


def test_the_command_merges_each_role_and_keeps_what_the_shards_ignored(matrix):
    for shard in (FIRST, SECOND):
        folder = matrix.run(shard, name=f"{shard.index}/{ROLES}/admin")
        shutil.copytree(folder.root, folder.root.with_name("viewer"))
        for path in folder.reports.glob("[!f.]*.json"):
            report = json.loads(path.read_bytes())
            report["findings"][0]["ignored"] = "known"
            path.write_text(json.dumps(report))
    command = Command(matrix.root)
    code, output = command.finish("merge", "1", "2", "--out", "all")
    assert (code, output.count("Tested 8 of 8 routes.")) == (1, 2)
    assert output.index("1 ignored by the config") < output.index("Role: viewer")


@pytest.mark.parametrize("after", [{"blank": True}, {"died": "crashed"}])
def test_the_fault_of_a_shared_control_has_one_id_whichever_route_tried_it(after):
    def ids(shared):
        found, button = set(), control("Inbox", shared=shared)
        step = Step(action="click", locator=button.locator())
        for path in ("/orders", "/team"):
            pages = snapshot(path, button), snapshot(path, blank="blank" in after)
            seen = Observation(step, *pages, died=after.get("died"))
            found |= {each.id for each in examine(Scene(seen, RoutePatterns().pattern, Limits()))}
        return found

    assert (len(ids("header")), len(ids(None))) == (1, 2)


def test_only_the_merge_can_tell_that_every_route_shows_one_page(matrix):
    engine = shop()
    engine.results = {p: a_result(p, reach=PageReach(page="a1", headline="Pause")) for p in PATHS}
    shards = [matrix.run(shard, engine) for shard in (FIRST, SECOND)]
    assert [exit_code(each.summary, "major") for each in shards] == [0, 0]
    summary = matrix.merge(*shards)
    assert (exit_code(summary, "major"), summary.tested) == (3, [])
    assert 'All 8 routes show "Pause"' in summary.reason
