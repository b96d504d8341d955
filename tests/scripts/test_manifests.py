"""The plugin's manifests and the changelog follow the package's metadata."""

import json
import runpy
from pathlib import Path

from agent_test import __version__

ROOT = Path(__file__).parents[2]


def test_the_manifests_are_fresh():
    rendered = runpy.run_path(str(ROOT / "scripts/manifests"))["render"]()
    stored = {path: path.read_text(encoding="utf-8") for path in rendered}
    assert stored == rendered, "Refresh them: python3 scripts/manifests"
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__


def test_the_changelog_has_a_section_for_the_version():
    assert f"## {__version__}" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").splitlines()
