"""Runs `agent-test replay` for a finding whose check exists only as Python code."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agent_test.codegen.runtime.placeholders import FINDING, RUN_FILES

FLAGS = {
    "AGENT_TEST_URL": "--url",
    "AGENT_TEST_STORAGE_STATE": "--storage-state",
    "AGENT_TEST_LOGIN_URL": "--login-url",
}
SWITCHES = {"AGENT_TEST_INSECURE": "--insecure", "HEADED": "--headed"}


def replay(folder: Path) -> str | None:
    """What is wrong. None only if the steps were taken and the check no longer reports the bug."""
    for name, content in RUN_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    command = [*agent_test_command(), "replay", FINDING, f"--out={folder}"]
    command += [f"{flag}={os.environ[key]}" for key, flag in FLAGS.items() if os.environ.get(key)]
    command += [switch for key, switch in SWITCHES.items() if os.environ.get(key)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace").strip()
    if done.returncode not in (0, 1):
        pytest.fail(f"Cannot tell whether the bug is fixed.\n{output}", pytrace=False)
    return (output or "agent-test failed") if done.returncode else None


def agent_test_command() -> list[str]:
    if importlib.util.find_spec("agent_test"):
        return [sys.executable, "-P", "-m", "agent_test"]
    if program := shutil.which("agent-test"):
        return [program]
    pytest.fail(
        "Cannot tell: this test needs agent-test, which has the check that found the bug. Run "
        "`pip install FOLDER` on its checkout, or put that checkout's scripts/ on your PATH.",
        pytrace=False,
    )
