"""The hooks that keep a run going, and the loop that docs/plugin.md gives for headless runs."""

import json
import re
import shutil
import subprocess

import pytest

from agent_test.agents import at_work, unattended
from tests.plugin.conftest import ROOT

HOOKS = json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"]
TESTER = "agent-test:page-tester"


@pytest.fixture
def state(machine, monkeypatch, tmp_path):
    """The state file of the conversation "ours"."""
    monkeypatch.setenv("AGENT_TEST_STATE_DIR", machine.env["AGENT_TEST_STATE_DIR"])
    unattended.mark("ours", tmp_path / "state.json", "agent-test next")
    return tmp_path / "state.json"


def is_blocked(machine, event="Stop", conversation="ours", **fields):
    done = subprocess.run(
        ["sh", "-c", HOOKS[event][0]["hooks"][0]["command"]],
        input=json.dumps({"session_id": conversation, "hook_event_name": event, **fields}),
        env=machine.env | {"CLAUDE_PLUGIN_ROOT": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    return bool(done.stdout) and json.loads(done.stdout)["decision"] == "block"


def test_the_stop_hook_counts_only_rounds_without_progress(machine, state, tmp_path):
    assert [is_blocked(machine) for _ in range(4)] == [True, True, True, False]
    state.write_text('{"routes": {"/": "done"}}')
    assert is_blocked(machine)
    state.write_text("{")
    assert not is_blocked(machine)

    (tmp_path / "bin/python3").write_text(f"#!/bin/sh\ntouch '{tmp_path}/started'\n")
    assert not is_blocked(machine, conversation="theirs")
    assert not (tmp_path / "started").exists()


def test_the_hooks_know_which_of_our_agents_are_at_work(machine, state):
    def start(agent_id, kind=TESTER):
        launched = {"isAsync": True, "agentId": agent_id}
        is_blocked(
            machine, "PostToolUse", tool_input={"subagent_type": kind}, tool_response=launched
        )

    def running(agent_id, kind=TESTER):
        return [{"id": agent_id, "status": "running", "agent_type": kind}]

    is_blocked(machine, "StopFailure", agent_id="quick", agent_type=TESTER)
    for agent_id in ("quick", "done", "killed", "busy"):
        start(agent_id)
    start("theirs", "Explore")
    is_blocked(machine, "SubagentStop", agent_id="done", agent_type=TESTER)
    assert at_work.agents_of("ours") == {"killed", "busy"}

    assert not is_blocked(machine, background_tasks=running("busy"))
    assert at_work.agents_of("ours") == {"busy"}
    assert is_blocked(machine, background_tasks=running("theirs", "Explore"))
    assert not at_work.agents_of("ours")


def rounds_of_the_loop(machine, tmp_path, claude, clone=ROOT):
    """How often the documented loop calls a `claude` that is this shell script."""
    [loop] = re.findall(r"(?s)```sh\n(claude -p .*?)```", (ROOT / "docs/plugin.md").read_text())
    (tmp_path / "bin/claude").write_text(f"#!/bin/sh\necho called\n{claude}\n")
    (tmp_path / "bin/claude").chmod(0o755)
    _, said = machine.finish(machine.start("sh", "-c", loop.replace("PATH_TO_CLONE", str(clone))))
    return said.splitlines().count("called")


def test_the_documented_loop_ends_with_the_run(machine, tmp_path):
    assert rounds_of_the_loop(machine, tmp_path, "") == 1, "no run was started"
    stored = ".monkey-test-state.json"
    finished = ROOT / "tests/released/0.1.0"
    shutil.copytree(finished / "monkey-test-reports", machine.out.root / "monkey-test-reports")
    done = json.loads((finished / stored).read_bytes())
    for status in ("partial", "done"):
        done["meta"]["status"] = status
        (tmp_path / status).write_text(json.dumps(done))
    claude = f"if [ -e {stored} ]; then cp ../done {stored}; else cp ../partial {stored}; fi"
    assert rounds_of_the_loop(machine, tmp_path, claude) == 2


@pytest.mark.parametrize(
    ("status", "claude", "rounds"),
    [
        ("""echo '"phase": "testing"'""", "", 11),
        ("""echo '"phase": "testing"'""", "exit 1", 2),
        ("""echo '"phase": "blocked"'""", "", 1),
        ("exit 3", "", 1),
    ],
)
def test_the_documented_loop_ends_if_the_run_does_not(machine, tmp_path, status, claude, rounds):
    (tmp_path / "a clone/scripts").mkdir(parents=True)
    (tmp_path / "a clone/scripts/agent-test").write_text(status)
    assert rounds_of_the_loop(machine, tmp_path, claude, tmp_path / "a clone") == rounds
