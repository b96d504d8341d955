"""Runs generated tests as their user would: in a process of their own, without agent-test."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from agent_test.browser.launch.finder import ensure_browser

# The tests of one run share a Playwright driver, as they would under pytest-playwright.
_PYTEST = """
import contextlib, sys, pytest
from playwright.sync_api import sync_playwright

class ShortWaits:
    def pytest_runtest_setup(self, item):
        if app := getattr(item.module, "App", None):
            item.module.sync_playwright = lambda: contextlib.nullcontext(playwright)
            app._watch_for.__defaults__ = app._wait_until_gone.__defaults__ = (WATCH_SECONDS,)
            app.settle.__defaults__ = (3,)  # a request that the guard has stopped may stay open

with sync_playwright() as playwright:
    code = pytest.main(sys.argv[1:], plugins=[ShortWaits()])
sys.exit(code)
"""


def run_generated(
    folder: Path,
    *,
    installed: bool = False,
    cwd: Path | None = None,
    watch_seconds: float = 0.5,
    **variables: str,
) -> tuple[dict[str, str], str]:
    """The outcome of each test by its name, and all that pytest printed.

    With `installed`, the tests can use agent-test. `watch_seconds` is how long each waits for a
    fault after its last step: most pages here do at once whatever they do.
    """
    environment = os.environ | variables
    environment |= {"AGENT_TEST_BROWSER": str(ensure_browser(say=print))}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    program = f"WATCH_SECONDS = {watch_seconds}\n{_PYTEST}"
    if not installed:
        program = f"import sys; sys.modules['agent_test'] = None\n{program}"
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
