"""The command as a process of its own: signals, and questions at a terminal."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fake_engine import ALL, URL, FakeEngine
from tests.run_folder import RunFolder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pty")


class Terminal:
    def __init__(self, out, *flags, **environment):
        self._master, slave = os.openpty()
        self.screen = self._unread = ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.fake_engine", "run", URL, "--out", out.root, *flags],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"TERM": "xterm"} | environment,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def expect(self, text):
        while text not in self._unread:
            chunk = os.read(self._master, 4096).decode(errors="replace")
            assert chunk, self.screen
            self.screen += chunk
            self._unread += chunk
        self._unread = self._unread.partition(text)[2]

    def answer(self, prompt, text):
        self.expect(prompt)
        os.write(self._master, f"{text}\n".encode())

    def exit_code(self):
        self.expect("FINAL-REPORT.md")
        return self.process.wait()


@pytest.fixture
def out(tmp_path):
    return RunFolder(tmp_path)


def routes_done(out):
    return [entry["route"] for entry in out.state["completed"]]


def test_it_asks_for_credentials_and_routes_and_later_for_a_retest(out):
    with Terminal(out, FAKE_LOGIN_WALL="1") as terminal:
        terminal.answer("Username", "ada")
        terminal.answer("Password:", "marker-9f3")
        terminal.answer("Choice", "3")
        terminal.answer("Which", "7")
        terminal.answer("not between 1 and 4", "1-2, 4")
        assert terminal.exit_code() == 1
    assert "Signed in as ada with 10 characters" in terminal.screen
    assert "marker-9f3" not in terminal.screen
    assert routes_done(out) == ["/", "/orders", "/settings"]
    with Terminal(out) as terminal:
        terminal.expect("This run finished on")
        terminal.answer("Choice", "2")
        terminal.answer("Which", "/settings")
        terminal.expect("[3/3] /settings")
        assert terminal.exit_code() == 1


def test_ctrl_c_at_a_question_closes_the_browser(out):
    with Terminal(out) as terminal:
        terminal.expect("Choice")
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("Browser closed.")
        assert terminal.exit_code() == 130


def test_ctrl_c_at_the_first_menu_changes_nothing(out):
    out.run(FakeEngine(cap=1), yes=True)
    before = out.state
    with Terminal(out) as terminal:
        terminal.expect("Resume (3 routes pending)")
        terminal.expect("Choice")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.process.wait() == 130
    assert out.state == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_costs_only_the_route_in_flight(out, name):
    with Terminal(out, "--yes", FAKE_HANG_AT="/orders/:id") as terminal:
        terminal.expect("Hanging.")
        terminal.process.send_signal(getattr(signal, name))
        if name != "SIGKILL":
            terminal.expect("Browser closed.")
            terminal.expect("To resume: agent-test run --out")
            assert terminal.exit_code() == 130
    assert routes_done(out) == ALL[:2]
    summary = out.run(engine := FakeEngine(), url=None)
    assert (engine.paths, len(summary.findings)) == (ALL[2:], 1)
