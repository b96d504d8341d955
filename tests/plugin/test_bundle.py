"""The plugin's files: valid, and in agreement with the code."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from agent_test.agents import unattended

ROOT = Path(__file__).parents[2]
SKILLS = sorted((ROOT / "skills").iterdir())


@pytest.mark.parametrize("target", [".", ".claude-plugin/plugin.json"])
def test_claude_code_finds_the_plugin_valid(machine, target):
    machine.copy_plugin()
    assert "passed" in machine.claude(
        "plugin", "validate", "--strict", str(machine.plugin / target)
    )
    assert not (ROOT / "CLAUDE.md").exists(), "it would fail --strict"


@pytest.mark.parametrize("skill", SKILLS, ids=lambda path: path.name)
def test_a_skill_is_portable(skill):
    validator = Path(sys.executable).with_stem("agentskills")
    checked = subprocess.run([validator, "validate", skill], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    interface = YAML(typ="safe").load(skill / "agents/openai.yaml")["interface"]
    assert 25 <= len(interface["short_description"]) <= 64
    links = re.findall(r"\]\((.*?)\)", (skill / "SKILL.md").read_text())
    assert not [link for link in links if not (skill / link).is_file()]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_stop_hook_counts_only_rounds_without_progress(machine, monkeypatch, tmp_path):
    def stop(conversation):
        done = subprocess.run(
            ["sh", ROOT / "hooks/stop.sh"],
            input=json.dumps({"session_id": conversation}),
            env=machine.env,
            capture_output=True,
            text=True,
            check=True,
        )
        return bool(done.stdout) and json.loads(done.stdout)["decision"] == "block"

    monkeypatch.setenv("AGENT_TEST_STATE_DIR", machine.env["AGENT_TEST_STATE_DIR"])
    state = tmp_path / "state.json"
    unattended.mark("ours", state, "agent-test next")
    assert [stop("ours") for _ in range(4)] == [True, True, True, False]
    state.write_text('{"routes": {"/": "done"}}')
    assert stop("ours")
    state.write_text("{")
    assert not stop("ours")

    (tmp_path / "bin/python3").write_text(f"#!/bin/sh\ntouch '{tmp_path}/started'\n")
    assert not stop("theirs")
    assert not (tmp_path / "started").exists()
