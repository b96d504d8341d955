"""The command as a process of its own: signals, and questions at a terminal."""

import signal
import sys

import pytest

from tests.fake_engine import ALL, URL, FakeEngine
from tests.run_folder import RunFolder
from tests.terminal import Terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pty")


def run_at_terminal(out, *flags, **environment):
    return Terminal("tests.fake_engine", "run", URL, "--out", out.root, *flags, **environment)


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path)


def routes_done(out):
    return [entry["route"] for entry in out.state["completed"]]


def test_it_asks_for_credentials_and_routes_and_later_for_a_retest(out):
    with run_at_terminal(out, FAKE_LOGIN_WALL="1") as terminal:
        terminal.answer("Username", "ada")
        terminal.answer("Password:", "marker-9f3")
        terminal.answer("Choice", "3")
        terminal.answer("Which", "7")
        terminal.answer("not between 1 and 4", "1-2, 4")
        assert terminal.exit_code() == 1
    assert "Signed in as ada with 10 characters" in terminal.screen
    assert "marker-9f3" not in terminal.screen
    assert routes_done(out) == ["/", "/orders", "/settings"]
    with run_at_terminal(out) as terminal:
        terminal.expect("This run finished on")
        terminal.answer("Choice", "2")
        terminal.answer("Which", "/settings")
        terminal.expect("[3/3] /settings")
        assert terminal.exit_code() == 1


def test_ctrl_c_at_a_question_closes_the_browser(out):
    with run_at_terminal(out) as terminal:
        terminal.interrupt("Choice")
        terminal.expect("Browser closed.")
        assert terminal.exit_code() == 130


def test_ctrl_c_at_the_first_menu_changes_nothing(out):
    out.run(FakeEngine(cap=1), yes=True)
    before = out.state
    with run_at_terminal(out) as terminal:
        terminal.expect("Resume (3 routes pending)")
        terminal.interrupt("Choice")
        assert terminal.process.wait() == 130
    assert out.state == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_costs_only_the_route_in_flight(out, name):
    with run_at_terminal(out, "--yes", FAKE_HANG_AT="/orders/:id") as terminal:
        terminal.expect("Hanging.")
        terminal.process.send_signal(getattr(signal, name))
        if name != "SIGKILL":
            terminal.expect("Browser closed.")
            terminal.expect("To resume: agent-test run --out")
            assert terminal.exit_code() == 130
    assert routes_done(out) == ALL[:2]
    summary = out.run(engine := FakeEngine(), url=None)
    assert (engine.paths, len(summary.findings)) == (ALL[2:], 1)
