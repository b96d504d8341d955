"""Interactive Claude Code on a pseudo-terminal, where subagents run in the background."""

import json
import os
import re
import select
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.standin import DUMMY_KEY

_CONTROL = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[()]?.)")
_SECONDS = 240
# A suggestion would be one more request to the scripted model.
_VARIABLES = {"TERM": "xterm-256color", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"}


class Terminal:
    """A user in manual permission mode, who has answered the questions of the first start."""

    def __init__(self, command: Sequence[str], project: Path, env: dict[str, str]) -> None:
        config = Path(env["CLAUDE_CONFIG_DIR"])
        config.mkdir(exist_ok=True)
        answers = config / ".claude.json"
        known = json.loads(answers.read_bytes()) if answers.exists() else {}
        known |= {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(project.resolve()): {"hasTrustDialogAccepted": True}},
        }
        answers.write_text(json.dumps(known))
        self.approvals: list[str] = []  # the commands that were put to the user
        self._asked = config / "asked"
        self._shown, self._pressed_at = b"", 0.0
        self._asked.write_text("")
        note = {"type": "command", "command": f"cat >> {shlex.quote(str(self._asked))}"}
        settings = json.dumps({"hooks": {"PermissionRequest": [{"hooks": [note]}]}})
        self._keyboard, screen = os.openpty()
        self.process = subprocess.Popen(
            [*command, "--permission-mode", "default", "--settings", settings],
            cwd=project,
            env=env | _VARIABLES,
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
        )
        os.close(screen)

    def wait_until(self, condition: Callable[[], object], *, approving: str | None) -> None:
        """Says yes to a command that holds `approving`, and fails at any other approval."""
        deadline = time.monotonic() + _SECONDS
        while not condition():
            assert time.monotonic() < deadline, self._text()
            assert self.process.poll() is None, self._text()
            if select.select([self._keyboard], [], [], 0.2)[0]:
                self._shown += os.read(self._keyboard, 1 << 16)
            for line in self._asked.read_text().split("\n")[len(self.approvals) : -1]:
                given = json.loads(line)["tool_input"]
                assert approving and approving in given.get("command", ""), f"Halted at {given}"
                self.approvals.append(given["command"])
            # A key that comes just as the dialog opens is dropped, and a spare Enter does nothing.
            if self.approvals and time.monotonic() > self._pressed_at + 0.5:
                self._pressed_at = time.monotonic()
                os.write(self._keyboard, b"\r")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)

    def _text(self) -> str:
        return " ".join(_CONTROL.sub(" ", self._shown.decode(errors="replace")).split())[-3000:]
