"""The plugin's files: valid, and in agreement with the code."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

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
