"""A machine with nothing of the developer's on it, for the real Claude Code CLI."""

import contextlib
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from agent_test.browser.launch.finder import ensure_browser
from tests.plugin.scripted import Model
from tests.plugin.terminal import Terminal
from tests.run_folder import RunFolder
from tests.standin import StandIn

ROOT = Path(__file__).parents[2]
# Not by importing the SDK, which would cost every worker a second.
CLAUDE = str(Path(find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude")
_PLUGIN = (
    *(".claude-plugin", "agents", "hooks", "locks", "prompts", "reference", "scripts", "skills"),
    "src",
)


class Machine:
    """A home, a project and a scripted API of its own, for `claude` and `agent-test`."""

    def __init__(self, root: Path, api: StandIn, model: Model) -> None:
        self.api, self.model = api, model
        self.plugin = root / "the plugin"
        self.home = root / "home"
        self.out = RunFolder(root / "project")
        for folder in (self.home, self.out.root):
            folder.mkdir()
        self.env = api.cli_env(self.home) | {
            "PATH": f"{root / 'bin'}{os.pathsep}{os.defpath}",
            "PYTHONPATH": str(ROOT / "src"),  # for `start_ours`; the launcher sets its own
            "AGENT_TEST_BROWSER": str(ensure_browser(say=print)),
            "AGENT_TEST_HOME": str(root / "cache"),
            "AGENT_TEST_STATE_DIR": str(root / "state"),
        }
        if cache := os.environ.get("NODE_COMPILE_CACHE"):  # Playwright's driver starts sooner
            self.env["NODE_COMPILE_CACHE"] = cache
        # With the launcher's environment already in place, nothing has to be downloaded.
        key = runpy.run_path(str(ROOT / "scripts/environment.py"))["_key"]
        built = root / "cache/environments" / f"runtime-{key(ROOT / 'locks/runtime.txt')}"
        for python in (root / "bin/python3", built / "bin/python"):
            python.parent.mkdir(parents=True)
            python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
            python.chmod(0o755)
        (built / "ready").touch()

    def start(self, *command: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            command,
            cwd=self.out.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def finish(self, process: subprocess.Popen[str]) -> tuple[int, str]:
        try:
            output = process.communicate(timeout=280)[0]
        finally:
            process.kill()
        assert not self.api.script_errors, self.api.script_errors
        return process.returncode, output

    def start_ours(self, *arguments: str) -> subprocess.Popen[str]:
        return self.start(sys.executable, "-m", "agent_test", *arguments)

    def agent_test(self, *arguments: str) -> tuple[int, str]:
        return self.finish(self.start_ours(*arguments))

    def start_claude(self, *arguments: str) -> subprocess.Popen[str]:
        return self.start(CLAUDE, *arguments)

    def claude(self, *arguments: str) -> str:
        code, output = self.finish(self.start_claude(*arguments))
        assert code == 0, output
        return output

    def interactively(self, prompt: str, *, approving: str | None = None) -> str:
        """Types the prompt at a terminal, and returns the host's last words."""
        model = self.model
        model.last_words = None
        command = (CLAUDE, prompt, "--plugin-dir", str(self.plugin))
        with contextlib.closing(Terminal(command, self.out.root, self.env)) as terminal:
            terminal.wait_until(
                lambda: model.last_words or self.api.script_errors, approving=approving
            )
        assert not self.api.script_errors, self.api.script_errors
        assert len(terminal.approvals) == bool(approving), terminal.approvals
        return model.last_words

    def copy_plugin(self) -> None:
        """Installing copies a whole folder, so it must not be the checkout with its .venv."""
        for part in _PLUGIN:
            # With the bytecode, which saves seconds, but for any that is being written just now.
            shutil.copytree(
                ROOT / part, self.plugin / part, ignore=shutil.ignore_patterns("*.pyc.*")
            )
        shutil.copy(ROOT / "plugin.json", self.plugin)

    def has_engine(self) -> bool:
        """Whether a background engine is still running."""
        for record in Path(self.env["AGENT_TEST_STATE_DIR"]).glob("desk-*/engine.json"):
            with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError):
                engine = psutil.Process(json.loads(record.read_bytes())["pid"])
                if engine.status() != psutil.STATUS_ZOMBIE:
                    return True
        return False

    def stages(self, stage: str) -> dict[str, str]:
        return {route: its["stages"][stage] for route, its in self.out.state["routes"].items()}

    def titles(self) -> list[str]:
        return [finding["title"] for finding in self.out.findings["findings"]]

    def sent(self) -> str:
        return json.dumps([request.body for request in self.api.requests], ensure_ascii=False)


@pytest.fixture
def machine(tmp_path: Path) -> Iterator[Machine]:
    """A `Machine` whose background engine, if it has one, is stopped after the test."""
    if sys.platform == "win32":
        pytest.skip("needs a POSIX shell")
    model = Model()
    with StandIn(model) as api:
        machine = Machine(tmp_path, api, model)
        try:
            yield machine
        finally:
            if machine.has_engine():
                machine.finish(machine.start_ours("next", "--stop"))
