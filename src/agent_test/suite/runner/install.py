"""Finds the real test runners, or installs them in the user's cache, outside any project."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from filelock import FileLock

from agent_test.config.files import make_folder
from agent_test.model.errors import Blocked
from agent_test.suite.writing.project import playwright_release, python_requirements

_INSTALL_SECONDS = 900
_CLI = "node_modules/@playwright/test/cli.js"


@dataclass(frozen=True)
class Runner:
    """How to start Playwright Test or pytest."""

    command: list[str]
    env: dict[str, str] = field(default_factory=dict)


# The plugins that come with the extra `api` take a second to load, and no suite uses them.
OWN_PYTEST = Runner([sys.executable, "-m", "pytest", "-pno:schemathesis", "-pno:hypothesispytest"])


def node_runner(root: Path, say: Callable[[str], None]) -> Runner:
    """Prefers the nearest `@playwright/test`: specs load that copy, and no other may run them."""
    node, npm = shutil.which("node"), shutil.which("npm")
    own = next((each / _CLI for each in (root, *root.parents) if (each / _CLI).is_file()), None)
    if node and own:
        return Runner([node, str(own), "test"])
    home = _cache() / f"node-{playwright_release()}"
    if not node or not (npm or (home / ".installed").exists()):
        raise Blocked(
            f"The TypeScript suite runs under Node.js, and `{'npm' if node else 'node'}` is not "
            "on PATH. Install Node.js from https://nodejs.org, or use --language python."
        )
    package = f"@playwright/test@{playwright_release()}"
    flags = ["--prefix", str(home), "--no-audit", "--no-fund", "--ignore-scripts"]
    fix = f"Run `npm install` in {root}, and try again."
    _install(home, package, [[npm or "npm", "install", *flags, package]], fix, say)
    return Runner([node, str(home / _CLI), "test"], {"NODE_PATH": str(home / "node_modules")})


def pytest_runner(root: Path, say: Callable[[str], None]) -> Runner:
    if find_spec("pytest_playwright"):
        return OWN_PYTEST
    home = _cache() / "python{}.{}-{}".format(*sys.version_info[:2], playwright_release())
    venv = home / "venv"
    python = str(venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    wanted = [*python_requirements(), f"playwright=={playwright_release()}.*"]
    commands = [
        [sys.executable, "-m", "venv", "--clear", str(venv)],
        [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *wanted],
    ]
    if uv := shutil.which("uv"):
        commands[0].append("--without-pip")
        # The tests run with no bytecode written, so without this each run would compile anew.
        commands[1] = [
            uv,
            "pip",
            "install",
            "-q",
            "--compile-bytecode",
            "--python",
            python,
            *wanted,
        ]
    if not Path(python).exists():  # the Python that it was made from may be gone
        (home / ".installed").unlink(missing_ok=True)
    fix = f"Install {root / 'requirements.txt'} beside agent-test with pip, and try again."
    _install(home, "pytest-playwright", commands, fix, say)
    return Runner([python, "-m", "pytest"])


def _cache() -> Path:
    return platformdirs.user_cache_path("agent-test") / "runners"


def _install(
    home: Path, what: str, commands: Sequence[list[str]], fix: str, say: Callable[[str], None]
) -> None:
    make_folder(home)
    with FileLock(home / ".lock"):
        if (home / ".installed").exists():
            return
        say(f"Installing {what} in {home}.")
        for command in commands:
            if failure := _failure_of(command, home):
                raise Blocked(f"Installing {what} failed:\n{failure}\n{fix}")
        (home / ".installed").touch()


def _failure_of(command: list[str], folder: Path) -> str | None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={key: value for key, value in os.environ.items() if key != "PYTHONPATH"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_INSTALL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    said = (done.stderr or done.stdout).strip()[-600:]
    return (said or f"exit code {done.returncode}") if done.returncode else None
