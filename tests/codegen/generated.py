"""Runs generated tests as their user would: in a process of their own, without agent-test."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from agent_test.browser.launch.finder import ensure_browser

# The pages here do at once whatever they do, so a test need not wait seconds for more.
_PYTEST = """
import sys, pytest

class ShortWaits:
    def pytest_runtest_setup(self, item):
        if app := getattr(item.module, "App", None):
            app._watch_for.__defaults__ = app._wait_until_gone.__defaults__ = (0.5,)
            app.settle.__defaults__ = (3,)  # a request that the guard has stopped may stay open

sys.exit(pytest.main(sys.argv[1:], plugins=[ShortWaits()]))
"""


def run_generated(
    folder: Path, *, installed: bool = False, cwd: Path | None = None, **variables: str
) -> tuple[dict[str, str], str]:
    """The outcome of each test by its name, and all that pytest printed.

    With `installed`, the tests can use agent-test.
    """
    environment = os.environ | variables
    environment |= {"AGENT_TEST_BROWSER": str(ensure_browser(say=print))}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    program = _PYTEST
    if not installed:
        program = f"import sys; sys.modules['agent_test'] = None\n{_PYTEST}"
        others = (each for each in os.get_exec_path() if not shutil.which("agent-test", path=each))
        environment["PATH"] = os.pathsep.join(others)
    options = ["-v", "--tb=short", "-p", "no:cacheprovider", str(folder)]
    done = subprocess.run(
        [sys.executable, "-c", program, *options],
        cwd=cwd or folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    outcomes = re.findall(r"::(\w+) (PASSED|FAILED|SKIPPED|ERROR)", done.stdout)
    return dict(outcomes), done.stdout + done.stderr
