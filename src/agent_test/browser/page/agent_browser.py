"""Has Vercel's agent-browser do a guarded tab's clicking and typing.

The program gets only commands that are built here, after the policy has cleared the control.
"""

import asyncio
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from agent_test.browser.network.connection import free_port
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.page import Control
from agent_test.model.steps import Step

VERSION = "0.41.2"
VARIABLE = "AGENT_TEST_AGENT_BROWSER"

_ALLOWED = ("click", "dblclick", "hover", "fill", "select", "press")
_TYPED = ("text", "search", "email", "tel", "url", "number", "textarea")
_SECONDS = 60


def find_agent_browser() -> Path:
    """Returns the path of agent-browser, or raises BadInput.

    Only the pinned release will do: what a command can do differs from one to the next.
    """
    fix = f"Run `npm install -g agent-browser@{VERSION}`, or name its path in {VARIABLE}."
    program = shutil.which(os.environ.get(VARIABLE) or "agent-browser")
    if program is None:
        raise BadInput(f"--driver agent-browser: the program was not found. {fix}")
    binary = _native(Path(program).absolute())
    try:
        with tempfile.TemporaryDirectory() as home:
            output = subprocess.run(
                [binary, "--version"],
                cwd=home,
                env=_environment(home),
                capture_output=True,
                timeout=_SECONDS,
            ).stdout.split()
    except (OSError, subprocess.TimeoutExpired):
        output = []
    if VERSION.encode() not in output:
        raise BadInput(f"--driver agent-browser: {program} is not version {VERSION}. {fix}")
    return binary


class AgentBrowser:
    """Runs agent-browser against one browser, which must listen for debuggers on `port`."""

    def __init__(self, binary: Path, home: str) -> None:
        self._binary = binary
        self._home = home
        self._target: str | None = None
        self.port = free_port()
        Path(home, "config.json").write_text("{}", encoding="utf-8")

    def words_for(self, control: Control, step: Step) -> list[str] | None:
        """Returns the command line for a step, or None if the tab must perform the step itself."""
        value = [] if step.value is None else [step.value]
        words = [step.action, *([] if step.action == "press" else [control.css]), *value]
        # Anyone on the machine can read a command line, so a password is never on one.
        is_typed = control.entry is not None and control.entry.type in _TYPED
        if step.action not in _ALLOWED or control.frame or (step.action == "fill" and not is_typed):
            return None
        if self._binary.suffix.lower() in (".cmd", ".bat"):  # cmd.exe would read the words anew
            return None
        return None if any(re.match(r"-|@|$", word) for word in words) else words

    async def perform(self, target_id: str, words: list[str]) -> str | None:
        """Runs a command in the tab `target_id`. Returns why it failed, or None."""
        if self._target != target_id:
            self._target = target_id
            if failure := await self._run("tab", target_id):
                raise Blocked(f"agent-browser cannot attach to the browser: {failure}")
            await self._run("stream", "disable")
        failure = await self._run(*words)
        return failure and f"agent-browser says: {failure}"

    async def detach(self) -> None:
        """Ends its daemon, which obeys only while the browser is there."""
        if self._target:
            self._target = None
            await self._run("close")

    async def _run(self, *words: str) -> str | None:
        config = str(Path(self._home, "config.json"))
        flags = ("--config", config, "--session", "s", "--cdp", str(self.port), "--pin-tab")
        # Its daemon inherits the output, and would keep a pipe open.
        with tempfile.TemporaryFile() as output:
            process = await asyncio.create_subprocess_exec(
                *(str(self._binary), *flags, *words),
                cwd=self._home,
                env=_environment(self._home),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            try:
                code = await asyncio.wait_for(process.wait(), _SECONDS)
            except TimeoutError:
                return "it gave no answer"
            finally:
                if process.returncode is None:
                    process.kill()
            output.seek(0)
            return (output.read(300).decode(errors="replace") or "it failed") if code else None


@contextlib.contextmanager
def open_agent_browser(binary: Path) -> Iterator[AgentBrowser]:
    with tempfile.TemporaryDirectory(prefix="ab-", ignore_cleanup_errors=True) as home:
        yield AgentBrowser(binary, home)


def _native(program: Path) -> Path:
    """On Windows, the binary behind npm's batch file."""
    if sys.platform != "win32":
        return program
    packages = (program.parent / "node_modules", program.parent.parent)
    found = (exe for each in packages for exe in each.glob("agent-browser/bin/*win32*.exe"))
    return next(found, program)


def _environment(home: str) -> dict[str, str]:
    """Returns an environment with none of the user's settings, proxies or secrets."""
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    folders = dict.fromkeys(("HOME", "USERPROFILE", "AGENT_BROWSER_SOCKET_DIR"), home)
    settings = {"AGENT_BROWSER_NO_VERSION_CHECK": "1", "AGENT_BROWSER_IDLE_TIMEOUT_MS": "1800000"}
    return kept | folders | settings
