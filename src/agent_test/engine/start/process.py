"""Starts the user's app, waits until it answers, and stops it again."""

import asyncio
import contextlib
import os
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from agent_test.engine.start.dev_command import find_dev_command
from agent_test.engine.start.reachable import status_at, with_working_scheme
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.events import Listener, Notice
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import printable
from agent_test.model.urls import parse_start_url, port_of

_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_PRINTED = re.compile(r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+[\w/.-]*")
_SECRET_VARIABLE = re.compile("SECRET|PASSWORD|TOKEN|KEY")
_STARTING = (502, 503, 504)
# A command may start an API as well, so a port other than the expected one is taken only when
# the others have had this long to open.
_FOR_OTHER_PORTS_SECONDS = 3


@dataclass(frozen=True)
class StartCommand:
    """The shell command that starts the app, where it runs, and how long the app may take."""

    command: str
    folder: Path
    seconds: float
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)  # besides our own
    secrets: tuple[str, ...] = field(default=(), repr=False)  # masked in what it prints


@contextlib.asynccontextmanager
async def started_app(
    start: StartCommand, url: str | None, emit: Listener
) -> AsyncIterator["AppProcess"]:
    """With no `url`, the app is the server which the command opens."""
    emit(Notice(f"Starting the app: {Masker(start.secrets).text(start.command)}"))
    app = AppProcess(start, url)
    try:
        await app.start()
        emit(Notice(f"The app answers at {Masker().text(app.url)}."))
        yield app
    finally:
        app.stop()


class AppProcess:
    """The running command. It is a child of `agent_test.keeper`, which ends it when we end."""

    def __init__(self, start: StartCommand, url: str | None) -> None:
        self.url = url or ""  # known once it answers
        self._start = start
        self._keeper: Any = None

    async def start(self) -> None:
        """Returns when the app answers. After `stop`, it must do so at the same address."""
        start = self._start
        self._lines: deque[str] = deque(maxlen=15)
        self._printed: dict[int, str] = {}  # addresses, by port
        variables = {k: v for k, v in os.environ.items() if not k.startswith("AGENT_TEST_")}
        # Ctrl-C must not reach the app before the run has closed, or its end would be a finding.
        own_group: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            own_group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        self._keeper = psutil.Popen(
            [sys.executable, "-P", "-m", "agent_test.keeper", start.command],
            cwd=start.folder,
            env={**variables, "BROWSER": "none", "PYTHONUNBUFFERED": "1", **start.variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **own_group,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.url = await self._until_it_answers(self.url or None)

    def stop(self) -> None:
        if self._keeper:
            self._keeper.stdin.close()
            with contextlib.suppress(psutil.TimeoutExpired):
                self._keeper.wait(15)

    def processes(self) -> list[psutil.Process]:
        try:
            return list(self._keeper.children(recursive=True))
        except psutil.Error:
            return []

    async def _until_it_answers(self, url: str | None) -> str:
        expected = find_dev_command(self._start.folder)
        deadline = time.monotonic() + self._start.seconds
        first_port = None
        while time.monotonic() < deadline:
            code = self._keeper.poll()
            # A command that ends well may have left the app to another, as `compose up -d` does.
            if code or (code == 0 and url is None):
                self._reader.join(1)
                raise self._failure(f"ended with exit code {code} before the app answered")
            candidates = [url] if url else self._addresses()
            first_port = first_port or (time.monotonic() if candidates else None)
            if not url and first_port:
                usual = [each for each in candidates if expected and port_of(each) == expected.port]
                waited = time.monotonic() - first_port > _FOR_OTHER_PORTS_SECONDS
                candidates = usual or (candidates if waited else [])
            for address in candidates:
                if not url:
                    address = await asyncio.to_thread(with_working_scheme, address)
                if await asyncio.to_thread(status_at, address, 5) not in (None, *_STARTING):
                    return address
            await asyncio.sleep(0.2)
        where = f"at {url}" if url else "on a port of its own"
        raise self._failure(
            f"gave no answer {where} in {self._start.seconds:g} s. Give the right URL, or raise "
            "limits.start_seconds"
        )

    def _addresses(self) -> list[str]:
        """Of the ports that the command's own processes listen on; those it printed come first."""
        ports = set()
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                connections = process.net_connections("tcp")
                ports |= {c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN}
        printed = [url for port, url in list(self._printed.items()) if port in ports]
        return printed or [f"http://localhost:{port}/" for port in sorted(ports)]

    def _read(self) -> None:
        for raw in self._keeper.stdout:
            line = _COLOURS.sub("", raw.decode(errors="replace")).rstrip()
            self._lines.append(line[:300])
            for address in _PRINTED.findall(line):
                with contextlib.suppress(BadInput):
                    url = parse_start_url(re.sub(r"0\.0\.0\.0|\[::\]", "localhost", address))
                    self._printed.setdefault(port_of(url), url.rstrip("."))

    def _failure(self, what: str) -> Blocked:
        return self.error_with_output(f"`{self._start.command}` {what}.")

    def error_with_output(self, message: str) -> Blocked:
        secrets = (v for k, v in os.environ.items() if _SECRET_VARIABLE.search(k) and len(v) > 5)
        printed_lines = [f"  {printable(line)}" for line in list(self._lines) if line]
        lines = [message, *(["It printed:", *printed_lines] if printed_lines else [])]
        return Blocked(Masker((*secrets, *self._start.secrets)).text("\n".join(lines)))
