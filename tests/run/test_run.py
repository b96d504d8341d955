import asyncio
import shutil

import pytest

from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.routes import Discovery, Route
from agent_test.model.scope import Scope
from agent_test.run import pipeline
from tests.fake_engine import ALL, URL, FakeEngine, a_result, buggy_engine
from tests.run_folder import RunFolder


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path / "my project")


def meeting(*routes):
    return FakeEngine(on_route=lambda _, run_store: run_store.join(Discovery(routes=list(routes))))


def test_a_whole_run_writes_every_file_and_ignores_only_our_folders(out):
    engine = buggy_engine()
    summary = out.run(engine, yes=True)
    assert (summary.ending, engine.paths, engine.crawls) == ("done", ALL, [False])
    [finding] = out.findings["findings"]
    assert finding["routes"] == ["/orders", "/orders/:id"]
    assert (out.root / finding["screenshot"]).is_file()
    stages = {"sweep": "done", "replay": "done", "tester": "skipped", "review": "skipped"}
    assert (
        out.state["routes"]["/orders/:id"] | {"slug": "orders_id", "stages": stages}
        == (out.state["routes"]["/orders/:id"])
    )
    ignoring = {path.parent.name for path in out.root.rglob(".gitignore")}
    assert ignoring == {"monkey-test-reports", "monkey-test-screenshots"}


def test_a_further_phase_is_one_entry_and_is_resumed_like_the_others(out, monkeypatch):
    done, troubles = [], [Blocked("The API is down.")]

    async def call_the_api(run):
        if troubles:
            raise troubles.pop()
        done.append(len(run.store.results()))

    *before, report = pipeline.PHASES
    added = pipeline.Phase("api", lambda _: not done, call_the_api)
    monkeypatch.setattr(pipeline, "PHASES", (*before, added, report))

    assert out.run(FakeEngine(), yes=True).ending == "blocked"
    assert "The API is down" in out.report
    assert out.run(again := FakeEngine()).ending == "done"
    assert (done, again.opened) == ([len(ALL)], [])

    done.clear()  # it is due once more, on a finished run
    assert (out.run(FakeEngine()).ending, done) == ("done", [len(ALL)])


def test_a_flag_given_to_a_finished_run_is_remembered(out):
    out.run(FakeEngine(), yes=True)
    out.run(FakeEngine(), rate=2.0)
    assert out.said("Nothing is left to do")
    out.run(engine := FakeEngine(), retest=("/",))
    assert engine.opened[0].network.rate == 2


def test_without_a_scope_or_a_terminal_nothing_is_opened_or_written(out):
    engine = FakeEngine()
    with pytest.raises(BadInput, match="--yes"):
        out.run(engine)
    assert not engine.opened
    assert not out.root.exists()


def test_a_host_that_may_be_production_needs_consent(out):
    with pytest.raises(BadInput, match="--allow-host"):
        out.run(FakeEngine(), "https://shop.example.com", yes=True)
    assert out.run(FakeEngine(), "https://shop.example.com", yes=True, allow_host=True).tested


@pytest.mark.parametrize(
    ("first", "ending"),
    [
        (FakeEngine(cap=2), "capped"),
        (FakeEngine(troubles={"/orders/:id": Blocked("The app went down.")}), "blocked"),
        (FakeEngine(troubles={"/orders/:id": asyncio.CancelledError()}), "interrupted"),
    ],
)
def test_a_run_cut_short_is_partial_and_resumes_without_url_or_flags(out, first, ending):
    assert out.run(first, yes=True).ending == ending
    assert "This report is partial" in out.report
    assert out.findings["partial"]
    second = FakeEngine()
    assert out.run(second, url=None).ending == "done"
    assert (second.paths, second.crawls) == (ALL[2:], [])
    assert (second.swept[0].examples, second.swept[0].linked_from) == (["/orders/7"], "/")
    assert "partial." not in out.report
    assert "blocked_reason" not in out.state["meta"]


def test_yes_on_an_unfinished_run_resumes_it(out):
    out.run(FakeEngine(cap=3), yes=True)
    out.run(engine := FakeEngine(), yes=True)
    assert engine.paths == ["/settings"]


def test_a_run_blocked_at_the_start_keeps_its_scope(out):
    out.run(FakeEngine(down="Sign-in failed."), scope=Scope(categories=("orders",)))
    meta = out.state["meta"]
    assert (meta["status"], meta["blocked_reason"]) == ("blocked", "Sign-in failed.")
    out.run(engine := FakeEngine(), url=None)
    assert (engine.paths, engine.crawls) == (["/orders", "/orders/:id"], [True])


def test_a_mistyped_port_does_not_claim_the_folder(out):
    out.run(FakeEngine(down="Nothing answers."), "http://localhost:3001", yes=True)
    assert out.run(FakeEngine(), yes=True).base_url == URL


def test_routes_left_untested_by_a_blocked_run_are_tried_again(out):
    untested = {"/": a_result("/", status="untested", note="needs POST /rpc")}
    out.run(FakeEngine(results=untested, troubles={"/orders": Blocked("Mostly writes.")}), yes=True)
    out.run(engine := FakeEngine())
    assert engine.paths == ALL


def test_a_finished_run_says_so_and_opens_no_browser(out):
    out.run(buggy_engine(), yes=True)
    summary = out.run(engine := FakeEngine())
    assert not engine.opened
    assert out.said(f"finished on {out.state['meta']['finished_at'][:10]}")
    assert out.said("--retest")
    assert len(summary.findings) == 1


def test_yes_on_a_finished_run_archives_it_with_the_users_files(out):
    out.run(buggy_engine(), yes=True)
    (out.reports / "notes.txt").write_text("mine")
    assert not out.run(FakeEngine(), yes=True).findings
    [archive] = (out.root / "monkey-test-archive").glob("2*")
    names = {path.name for path in archive.rglob("*")}
    assert names >= {"notes.txt", "FINAL-REPORT.md", "ROUTE_MAP.md", out.state_file.name}


def test_a_comparison_that_is_refused_leaves_the_finished_run_where_it_is(out):
    out.run(buggy_engine(), yes=True)
    with pytest.raises(BadInput, match="no terminal to ask in"):
        out.run(FakeEngine(), against="http://localhost:3001")
    assert out.state["completed"] and not (out.root / "monkey-test-archive").exists()


def test_a_retest_makes_the_old_report_stale_at_once(out):
    out.run(buggy_engine(), yes=True)
    pictures = out.root / "monkey-test-screenshots" / "orders_id"
    (pictures / "03-old.png").touch()
    (pictures / "annotated.png").touch()
    seen = []
    engine = FakeEngine(on_route=lambda *_: seen.append(out.report))
    out.run(engine, retest=("/orders/7",))
    assert engine.paths == ["/orders/:id"]
    assert "This report is partial" in seen[0]
    assert out.findings["findings"][0]["routes"] == ["/orders"]
    assert {path.name for path in pictures.iterdir()} == {"02-toolbar-export.png", "annotated.png"}


def test_failed_routes_wait_for_a_retest_which_counts_the_tries(out):
    out.run(FakeEngine(troubles={"/settings": "crashed"}), yes=True)
    out.run(engine := FakeEngine(troubles={"/settings": "crashed again"}), retest=("failed",))
    [failed] = out.state["failed"]
    assert engine.paths == ["/settings"]
    assert (failed["retry_count"], failed["last_error"]) == (1, "crashed again")
    out.run(FakeEngine(), retest=("failed",))
    assert out.state["meta"]["tested"] == 4


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"retest": ("/order",)}, 'Did you mean "/orders"'),
        ({"scope": Scope(categories=("Ordes",))}, 'Did you mean "Orders"'),
        ({"scope": Scope(routes=("/logout",))}, "signs out"),
        ({"url": "http://localhost:4000", "yes": True}, "--out"),
    ],
)
def test_bad_input_leaves_a_finished_run_as_it_was(out, flags, message):
    out.run(FakeEngine(), yes=True)
    before = out.state_file.read_bytes()
    with pytest.raises(BadInput, match=message):
        out.run(FakeEngine(), **flags)
    assert out.state_file.read_bytes() == before


def test_another_base_path_is_another_app_but_another_route_is_not(out):
    out.run(FakeEngine(cap=1), f"{URL}orders", yes=True)
    with pytest.raises(BadInput, match="--out"):
        out.run(FakeEngine(), f"{URL}wiki/")
    assert out.run(FakeEngine(), f"{URL}settings").ending == "done"


def test_a_named_route_needs_no_crawl_and_others_can_be_added(out):
    out.run(engine := FakeEngine(), scope=Scope(routes=("/orders/9",)))
    assert engine.crawls == []
    assert [(r.path, r.examples) for r in engine.swept] == [("/orders/:id", ["/orders/9"])]
    out.run(engine := FakeEngine(), scope=Scope(categories=("Orders",)))
    assert engine.paths == ["/orders"]
    assert out.state["meta"]["tested"] == 2


def test_a_routes_file_is_the_scope_and_is_read_again(out, tmp_path):
    listed = tmp_path / "routes.txt"
    for text, expected in (("/orders\n", ["/orders"]), ("/orders\n/help\n", ["/help"])):
        listed.write_text(text)
        out.run(engine := meeting(Route(path="/met")), scope=Scope(routes_file=str(listed)))
        assert (engine.paths, engine.crawls) == (expected, [])


def test_routes_met_in_the_sweep_join_only_a_run_of_all_routes(out, tmp_path):
    out.run(engine := meeting(Route(path="/help")), yes=True)
    assert engine.paths == [*ALL, "/help"]
    narrow = RunFolder(tmp_path / "narrow")
    narrow.run(engine := meeting(Route(path="/help")), scope=Scope(routes=("/",)))
    assert engine.paths == ["/"]
    assert "not selected" in narrow.row("/help")


def test_examples_met_in_the_sweep_survive_a_resume(out):
    first = meeting(Route(path="/settings", examples=["/settings?tab=2"]))
    first.cap = 1
    out.run(first, yes=True)
    out.run(second := FakeEngine())
    assert second.swept[-1].examples == ["/settings", "/settings?tab=2"]


@pytest.mark.parametrize("damage", [b"", b'{"meta": {"base_u', b"[]", b"\xff\x00", b'{"meta": 1}'])
def test_a_damaged_state_is_set_aside_and_rebuilt(out, damage):
    first = buggy_engine()
    first.cap = 2
    out.run(first, yes=True)
    out.state_file.write_bytes(damage)
    summary = out.run(second := FakeEngine(), url=None)
    [aside] = out.root.glob("*.corrupt-*")
    assert aside.read_bytes() == damage
    assert (second.paths, len(summary.findings)) == (ALL[2:], 1)


def test_a_rebuilt_state_keeps_a_narrow_scope(out):
    out.run(FakeEngine(cap=1), scope=Scope(categories=("Orders",)))
    out.state_file.write_text("{")
    out.run(engine := FakeEngine())
    assert engine.paths == ["/orders/:id"]


def test_a_route_whose_report_is_gone_is_tested_again(out):
    out.run(FakeEngine(), yes=True)
    (out.reports / "orders.json").write_text("{")
    out.run(engine := FakeEngine())
    assert engine.paths == ["/orders"]
    shutil.rmtree(out.reports)
    out.run(engine := FakeEngine())
    assert (engine.paths, engine.swept[2].examples) == (ALL, ["/orders/7"])


def test_a_deleted_final_report_is_written_again_without_a_browser(out):
    out.run(buggy_engine(), yes=True)
    (out.reports / "FINAL-REPORT.md").unlink()
    out.run(engine := FakeEngine())
    assert "Export fails" in out.report
    assert not engine.opened


def test_a_second_run_on_one_folder_is_refused(out):
    with OutputFolder(out.root).locked(), pytest.raises(BadInput, match="Another run"):
        out.run(FakeEngine(), yes=True)


def test_a_resume_remembers_the_sign_in_flags_but_no_secret(out, tmp_path):
    env_file = tmp_path / "test.env"
    env_file.write_text("AGENT_TEST_USERNAME=ada\nAGENT_TEST_PASSWORD=marker-9f3\n")
    flags = {"login_url": "/signin", "env_file": env_file}
    out.run(FakeEngine(cap=1), f"{URL}?token=marker-9f3", yes=True, **flags)
    out.run(engine := FakeEngine(), url=None)
    [settings] = engine.opened
    assert (settings.identity.login_url, settings.identity.password) == (
        f"{URL}signin",
        "marker-9f3",
    )
    files = [path for path in out.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"marker-9f3" in path.read_bytes()]


def test_the_engine_is_told_to_check_the_host_that_the_start_url_leads_to(out):
    engine = FakeEngine()
    out.run(engine, yes=True)
    with pytest.raises(BadInput, match="--allow-host"):
        engine.opened[0].check_host("https://shop.example.com/")
