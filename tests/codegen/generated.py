"""Runs generated tests as their user would: in a process that cannot import agent-test."""

import os
import re
import subprocess
import sys
from pathlib import Path

from agent_test.browser.finder import ensure_browser

_PYTEST = (
    "import sys, pytest; sys.modules['agent_test'] = None; sys.exit(pytest.main(sys.argv[1:]))"
)


def run_generated(folder: Path, **variables: str) -> tuple[dict[str, str], str]:
    """The outcome of each test by its name, and all that pytest printed."""
    environment = os.environ | variables
    environment |= {"AGENT_TEST_BROWSER": str(ensure_browser(say=print))}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-c", _PYTEST, "-v", "--tb=short", "-p", "no:cacheprovider", "."]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    outcomes = re.findall(r"::(\w+) (PASSED|FAILED|SKIPPED|ERROR)", done.stdout)
    return dict(outcomes), done.stdout + done.stderr
