import json
import subprocess
import sys
from pathlib import Path

import pytest

from agent_test import __version__
from agent_test.cli.main import main
from agent_test.engine.sign_in.files import save_sign_in, saved_sign_in
from agent_test.model.errors import Blocked
from agent_test.model.results import ActionNode
from tests.fake_engine import ALL, URL, FakeEngine, a_result, buggy_engine
from tests.run_folder import RunFolder


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_state_path", lambda *_, **__: tmp_path / "user state")

    def invoke(*arguments, engine=None):
        monkeypatch.setattr(sys, "argv", ["agent-test", *arguments])
        with (engine or FakeEngine()).installed(), pytest.raises(SystemExit) as exit_:
            main()
        return (exit_.value.code, *capsys.readouterr())

    return invoke


def test_version(cli):
    assert cli("--version")[:2] == (0, f"agent-test {__version__}\n")


def test_a_run_ends_with_routes_counts_and_the_report(cli, tmp_path):
    code, out, _ = cli("run", URL, "--yes", "--no-model", engine=buggy_engine())
    assert code == 1
    assert out.splitlines()[-3:] == [
        "Tested 4 of 4 routes.",
        "Findings: 0 critical, 1 major, 0 minor.",
        f"Report: {tmp_path / 'monkey-test-reports' / 'FINAL-REPORT.md'}",
    ]


@pytest.mark.parametrize(
    ("severity", "flags", "code"),
    [
        ("minor", [], 0),
        ("minor", ["--fail-on", "minor"], 1),
        ("major", ["--fail-on", "critical"], 0),
        ("critical", [], 1),
        ("critical", ["--fail-on", "never"], 0),
    ],
)
def test_the_exit_code_follows_fail_on(cli, severity, flags, code):
    assert cli("run", URL, "--yes", *flags, engine=buggy_engine(severity))[0] == code


def test_a_run_that_could_test_nothing_is_no_success(cli):
    assert cli("run", URL, "--yes", engine=FakeEngine(troubles=dict.fromkeys(ALL, "crash")))[0] == 3


def test_the_config_gives_defaults_and_flags_win(cli):
    Path("testagent.config.yaml").write_text(f"url: {URL}\nworkers: 2\nfail_on: never\n")
    engine = buggy_engine()
    assert cli("run", "--yes", "--workers", "5", "--max-minutes", "2", engine=engine)[0] == 0
    [settings] = engine.opened
    assert (settings.url, settings.workers, settings.max_minutes) == (URL, 5, 2)


def test_a_blocked_run_says_why_and_how_to_go_on(cli):
    code, out, err = cli("run", URL, "--yes", "--out", "qa", engine=FakeEngine(down="No answer."))
    assert (code, "Partial report:" in out) == (3, True)
    assert "Blocked: No answer." in err
    assert "agent-test run --out qa" in err
    assert "blocked: No answer." in cli("status", "--out", "qa")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "Give the app's URL"),
        (["run", URL], "--yes"),
        (["run", "file:///tmp/x", "--yes"], "http"),
        (["run", URL, "--retest", "all"], "earlier run"),
        (["run", URL, "--yes", "--env-file", "nowhere"], "--env-file"),
        (["run", URL, "--yes", "--storage-state", "nowhere"], "--storage-state"),
        (["run", URL, "--yes", "--login-url", "javascript:x"], "--login-url"),
        (["run", URL, "--routes-file", "nowhere"], "nowhere"),
        (["run", URL, "--yes", "--workers", "0"], "--workers"),
        (["run", URL, "--yes", "--max-minutes", "0"], "--max-minutes"),
        (["run", URL, "--yes", "--max-usd", "nan"], "--max-usd"),
        (["run", URL, "--yes", "--batch-size", "0"], "--batch-size"),
        (["run", URL, "--yes", "--testers", "some"], "--testers"),
        (["run", URL, "--yes", "--model", "tester="], "--model"),
        (["next", URL, "--conversation", "../x"], "--conversation"),
        (["run", URL, "--yes", "--out", __file__], "--out"),
    ],
)
def test_bad_input_gets_a_message_and_writes_nothing(cli, tmp_path, arguments, message):
    code, out, err = cli(*arguments)
    assert (code, out) == (2, "")
    assert message in err
    assert not list(tmp_path.iterdir())


def test_an_internal_error_is_not_mistaken_for_findings(cli, tmp_path):
    code, _, err = cli("run", URL, "--yes", engine=FakeEngine(troubles={"/orders": KeyError("x")}))
    assert (code, err.count("\n")) == (3, 1)
    assert "This report is partial" in RunFolder(tmp_path).report


def test_routes_prints_only_json_and_its_map_steers_the_run(cli, tmp_path):
    code, out, err = cli("routes", URL, "--json")
    found = json.loads(out)
    assert (code, [route["path"] for route in found["routes"]]) == (0, ALL)
    assert found["excluded"] == [{"path": "/logout", "reason": "signs out"}]
    assert "ROUTE_MAP.md" in err
    folder = RunFolder(tmp_path)
    folder.edit_map(folder.row("/settings"), "")
    assert "/settings (removed from the route map)" in cli("routes")[1]
    cli("run", "--yes", engine=(engine := FakeEngine()))
    assert engine.paths == ALL[:3]


def test_status_follows_a_run(cli):
    def status():
        return json.loads(cli("status", "--json")[1])

    assert status()["phase"] == "not-started"
    engine = buggy_engine()
    engine.cap = 3
    assert cli("run", URL, "--yes", engine=engine)[0] == 3
    assert (status()["phase"], status()["pending"]) == ("testing", 1)
    assert status()["findings"] == {"critical": 0, "major": 1, "minor": 0, "total": 1}
    cli("run")
    assert status()["phase"] == "done"
    assert "4 of 4 tested" in cli("status")[1]


def test_status_and_help_import_nothing_slow(cli):
    cli("run", URL, "--yes")
    for command in ("status", "status --json --out=.", "--help"):
        arguments = [sys.executable, "-X", "importtime", "-m", "agent_test", *command.split()]
        lines = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in lines.splitlines()}
        assert "typer" in imported
        assert not imported & {"pydantic", "playwright", "rich", "asyncio"}


def test_a_saved_sign_in_serves_its_host_and_port_only(cli, monkeypatch):
    async def sign_in(url, save_to, emit, network):
        save_sign_in("{}", save_to, emit)

    monkeypatch.setattr("agent_test.run.login.sign_in_by_hand", sign_in)
    assert cli("login", f"{URL}login")[0] == 0
    engine = FakeEngine()
    cli("routes", URL, engine=engine)
    cli("routes", "http://localhost:4000", engine=engine)
    assert [settings.identity.storage_state for settings in engine.opened] == [
        saved_sign_in(URL),
        None,
    ]


def test_the_demo_can_be_repeated_but_takes_no_other_apps_folder(cli):
    for _ in range(2):
        code, out, _ = cli("demo", engine=buggy_engine())
        assert (code, "Writes that reached the app: 0" in out) == (0, True)
    cli("run", URL, "--yes")
    assert cli("demo", "--out", ".")[0] == 2


def test_a_key_is_used_by_run_alone_and_not_with_no_model(cli, monkeypatch):
    async def refuse():
        raise Blocked("The key was checked.")

    assert "none, so `run` only sweeps" in cli("doctor")[1]
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    monkeypatch.setattr("agent_test.command.agent_sources.check_key", refuse)
    said = cli("doctor")[1]
    assert ("ANTHROPIC_API_KEY is set" in said, "made-up" in said) == (True, False)
    assert (cli("demo")[0], cli("run", URL, "--yes", "--no-model")[0]) == (0, 0)
    assert "The key was checked." in cli("run")[2]


def test_doctor_names_what_is_missing(cli, monkeypatch):
    monkeypatch.setattr("agent_test.run.doctor.find_browser", lambda **_: Path("chromium"))
    assert cli("doctor")[0] == 0
    monkeypatch.setattr("agent_test.run.doctor.find_browser", lambda **_: None)
    code, out, _ = cli("doctor")
    assert (code, "playwright install" in out) == (3, True)


def test_min_coverage_comes_from_the_flag_before_the_config(cli, tmp_path):
    actions = [ActionNode(label="Pay", outcome="unreachable")]
    engine = FakeEngine(results={"/": a_result("/", actions=actions)})
    (tmp_path / "testagent.config.yaml").write_text("min_coverage: 80")
    code, out, _ = cli("run", URL, "--yes", engine=engine)
    assert (code, "Coverage is 75% (3 exercised, 1 left)" in out) == (1, True)
    assert cli("run", "--min-coverage", "0")[0] == 0
    for wrong in ("101", "nan", "-1"):
        assert cli("run", "--min-coverage", wrong)[0] == 2
