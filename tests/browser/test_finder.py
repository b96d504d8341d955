import os
import platform
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from agent_test.browser.launch import finder
from agent_test.browser.launch.finder import ensure_browser, find_browser
from agent_test.model.errors import BadInput, Blocked

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are sh scripts")

REAL_PYTHON = sys.executable


def program(path: Path, script: str = "exit 0") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
    path.chmod(0o755)
    return path


@dataclass
class Machine:
    """A Linux machine with no browser, on which the download and apt both fail."""

    root: Path
    release: dict[str, str] = field(default_factory=lambda: {"ID": "debian"})
    user: int = 1000

    def command(self, name: str, script: str = "exit 0") -> Path:
        return program(self.root / "bin" / name, script)

    def download(self, inner: str, script: str = "exit 0", *, complete: bool = True) -> Path:
        path = program(self.root / "downloads" / inner, script)
        if complete:
            (self.root / "downloads" / inner.split("/")[0] / "INSTALLATION_COMPLETE").touch()
        return path

    def apt_offers(self, package: str) -> None:
        target = self.root / "bin" / package
        install = f"echo '#!/bin/sh' > '{target}'; chmod +x '{target}'"
        self.command("apt-get", f'case "$*" in *" {package} "*) {install};; *) exit 100;; esac')


@pytest.fixture
def machine(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Machine:
    machine = Machine(tmp_path)
    machine.command("apt-get", "echo 'E: Unable to locate package'; exit 100")
    python = machine.command("python", "echo 'Error: no network'; exit 1")
    monkeypatch.delenv("AGENT_TEST_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "downloads"))
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(os, "geteuid", lambda: machine.user)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: machine.release)
    monkeypatch.setattr(finder, "_LINUX_PROGRAMS", ())
    return machine


def test_browsers_are_preferred_in_order(machine: Machine) -> None:
    best_first = [
        machine.command("chromium-headless-shell"),
        machine.download("chromium_headless_shell-1260/chrome-x/chrome-headless-shell"),
        machine.download("chromium-1260/chrome-linux64/chrome"),
        machine.download("chromium-999/chrome-linux/chrome"),
        machine.command("chromium"),
        machine.command("google-chrome"),
        machine.command("microsoft-edge"),
    ]
    assert find_browser(headed=True) == best_first[2]
    for browser in best_first:
        assert find_browser() == browser
        browser.unlink()
    assert find_browser() is None


def test_browsers_that_cannot_start_are_passed_over(machine: Machine) -> None:
    machine.download("chromium-1260/chrome-linux64/chrome", complete=False)
    machine.download("chromium-1250/chrome-linux64/chrome", "exit 127")
    assert find_browser() is None


@pytest.mark.skipif(Path("/snap/bin/chromium").exists(), reason="the snap is installed")
def test_ubuntus_placeholder_is_no_browser(machine: Machine) -> None:
    machine.command("chromium-browser", "[ -x /snap/bin/chromium ] || exit 1")
    assert find_browser() is None


def test_windows_has_its_own_places(machine: Machine, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setenv("PROGRAMFILES(X86)", str(machine.root / "Program Files"))
    edge = program(machine.root / "Program Files/Microsoft/Edge/Application/msedge.exe")
    assert find_browser() == edge


def test_macos_has_its_own_places(machine: Machine, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(finder, "_MAC_APPS", ("Stand In",))
    app = program(machine.root / "Applications/Stand In.app/Contents/MacOS/Stand In")
    assert find_browser() == app
    downloaded = machine.download("chromium-1260/chrome-mac-arm64/C.app/Contents/MacOS/C")
    assert find_browser() == downloaded


@pytest.mark.parametrize("setting", ["brave", "~/bin/brave"])
def test_the_setting_wins(machine: Machine, monkeypatch: pytest.MonkeyPatch, setting: str) -> None:
    machine.command("chromium")
    brave = machine.command("brave")
    monkeypatch.setenv("AGENT_TEST_BROWSER", setting)
    assert find_browser() == brave


@pytest.mark.parametrize("setting", ["missing", "~/bin", "~no-such-user/chrome"])
def test_a_wrong_setting_is_named(
    machine: Machine, monkeypatch: pytest.MonkeyPatch, setting: str
) -> None:
    machine.command("chromium")
    monkeypatch.setenv("AGENT_TEST_BROWSER", setting)
    with pytest.raises(BadInput, match=f"AGENT_TEST_BROWSER is '{setting}'"):
        find_browser()


def test_a_shell_is_refused_for_a_window(machine: Machine, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("AGENT_TEST_BROWSER", str(machine.command("chromium-headless-shell")))
    with pytest.raises(BadInput, match="cannot show a window"):
        find_browser(headed=True)


def test_nothing_is_said_when_there_is_a_browser(machine: Machine) -> None:
    said: list[str] = []
    chromium = machine.command("chromium")
    assert (ensure_browser(say=said.append), said) == (chromium, [])


def test_the_download_comes_first(machine: Machine) -> None:
    machine.user = 0
    machine.apt_offers("chromium-headless-shell")
    shell = machine.download("chromium_headless_shell-1/chrome-x/headless_shell", complete=False)
    machine.command("python", f"touch '{shell.parents[1]}/INSTALLATION_COMPLETE'")
    assert ensure_browser(say=print) == shell


@pytest.mark.parametrize(
    ("package", "headed"),
    [("chromium-headless-shell", False), ("chromium", False), ("chromium", True)],
)
def test_root_on_debian_falls_back_on_apt(machine: Machine, package: str, headed: bool) -> None:
    machine.user = 0
    machine.apt_offers(package)
    assert ensure_browser(headed=headed, say=print).name == package


def test_a_failure_of_apt_is_quoted(machine: Machine) -> None:
    machine.user = 0
    with pytest.raises(Blocked, match="E: Unable to locate package"):
        ensure_browser(say=print)


def test_other_users_get_the_command(machine: Machine) -> None:
    machine.apt_offers("chromium")
    with pytest.raises(Blocked, match=r"(?s)no network.*sudo apt-get install -y chromium"):
        ensure_browser(say=print)


def test_ubuntu_gets_playwrights_command(machine: Machine) -> None:
    machine.user, machine.release = 0, {"ID": "ubuntu", "ID_LIKE": "debian"}
    machine.apt_offers("chromium")
    with pytest.raises(Blocked, match="playwright install chromium --only-shell --with-deps"):
        ensure_browser(say=print)


@pytest.fixture
def empty_mirror() -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_the_real_downloader_takes_our_flags_and_its_failure_is_quoted(
    machine: Machine, monkeypatch: pytest.MonkeyPatch, empty_mirror: str
) -> None:
    monkeypatch.setattr(sys, "executable", REAL_PYTHON)
    for name in ("PLAYWRIGHT_DOWNLOAD_HOST", "PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST"):
        monkeypatch.setenv(name, empty_mirror)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    with pytest.raises(Blocked, match="404"):
        ensure_browser(say=print)
