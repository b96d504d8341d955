"""`--driver agent-browser`, with the official package from npm."""

import shlex
import shutil
import subprocess
import sys

import platformdirs
import psutil
import pytest

from agent_test.browser.page.agent_browser import VARIABLE, VERSION, find_agent_browser
from agent_test.model.errors import BadInput
from tests.browser_test.stock import ADD, ADDING, NAME, SEARCH, Stock


@pytest.fixture
def official():
    npm = shutil.which("npm")
    if npm is None:
        pytest.skip("npm is missing, so agent-browser cannot be installed")
    cache = platformdirs.user_cache_path("agent-test") / f"agent-browser-{VERSION}"
    program = cache / "node_modules/.bin/agent-browser"
    if not program.exists():
        flags = ("--no-audit", "--no-fund", "--ignore-scripts", "--prefix", cache)
        subprocess.run([npm, "install", *flags, f"agent-browser@{VERSION}"], check=True)
    return program


def test_another_program_is_refused(monkeypatch):
    monkeypatch.setenv(VARIABLE, sys.executable)
    with pytest.raises(BadInput, match=f"not version {VERSION}"):
        find_agent_browser()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
async def test_it_clicks_and_types_behind_our_firewall(
    official, agents, serve, tmp_path, monkeypatch
):
    spy, log = tmp_path / "spy", tmp_path / "calls"
    spy.write_text(
        f'#!/bin/sh\necho "$* [$AGENT_BROWSER_PROFILE] $HOME" >> {shlex.quote(str(log))}\n'
        f'exec {shlex.quote(str(official))} "$@"\n'
    )
    spy.chmod(0o755)
    monkeypatch.setenv(VARIABLE, str(spy))
    monkeypatch.setenv("AGENT_BROWSER_PROFILE", "the-users-own")
    stock = Stock(serve)
    script = [
        *("open /", f"fill {SEARCH} --help", f"fill {NAME} Mast", "press Enter", f"click {ADD}"),
        *("click #drop-Rope", "eval 1", "open /", "check 1", f"fill {NAME} Oar"),
        *(f"write 1 {ADD}", "check 2"),
    ]

    ending = await agents.run(stock.url, ADDING, script, driver="agent-browser")

    assert (stock.items[3:], ending.verdicts) == (["Oar"], ("PASS",)), agents.replies
    assert stock.site.writes == ["POST /items"]
    assert "Stopped by the firewall" in agents.said(f"click {ADD}")[0]
    assert "declined" in agents.said("click #drop-Rope")[0]
    calls = [line.partition("--pin-tab ")[2] for line in log.read_text().splitlines()[1:]]
    assert [call.split()[0] for call in calls] == [
        *("tab", "stream", "fill", "press", "click", "click", "fill", "click", "close")
    ]
    assert all(" [] " in call for call in calls)
    home = calls[0].rpartition(" [] ")[2]
    daemons = [p for p in psutil.process_iter(["cwd"]) if home in (p.info["cwd"] or "")]
    assert not psutil.wait_procs(daemons, timeout=30)[1]
