"""One process of an Electron app, which reaches no network until its firewall is on."""

import asyncio
import contextlib
import os
import plistlib
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from agent_test.browser.launch.sandbox import is_root
from agent_test.browser.network.connection import free_port
from agent_test.model.electron import ElectronCommand
from agent_test.model.errors import BadInput, Blocked
from agent_test.model.text import printable
from agent_test.policy.switches import blocking_switches

_NOT_YET = (
    b"HTTP/1.1 503 Not guarded yet\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n<p>"
)
_KEPT_OUTPUT = 600


class ElectronProcess:
    """A running Electron app.

    An app opens its window before anyone can attach. So its first proxy is a barrier that refuses
    every request; once that is gone, Chromium falls back to a direct connection.
    """

    def __init__(self) -> None:
        self._keeper: asyncio.subprocess.Process | None = None
        self._barrier: asyncio.Server | None = None
        self._reserved = socket.socket()
        self._output = b""

    async def start(
        self, desktop: ElectronCommand, profile: Path, sink: int, more: Sequence[str]
    ) -> None:
        self.name = desktop.executable.name
        executable = str(_program(desktop.executable))
        self._barrier = await asyncio.start_server(_refuse, "127.0.0.1", 0)
        proxy = f"127.0.0.1:{self._barrier.sockets[0].getsockname()[1]},direct://"
        self.port = free_port()
        self._keeper = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agent_test.keeper", "--", executable, *desktop.args),
            f"--remote-debugging-port={self.port}",
            f"--user-data-dir={profile}",
            f"--proxy-server=http={proxy};https={proxy};socks=http://127.0.0.1:{sink}",
            "--proxy-bypass-list=<-loopback>",
            *blocking_switches(),
            "--disable-smooth-scrolling",
            "--disable-backgrounding-occluded-windows",
            "--disable-renderer-backgrounding",
            "--disable-features=BackForwardCache",
            *(["--no-sandbox"] if is_root() else []),
            *more,
            env={key: value for key, value in os.environ.items() if _is_for_the_app(key)},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        self._reader = asyncio.create_task(self._read())

    def check_alive(self) -> None:
        if self._keeper and self._keeper.returncode is not None:
            output = " ".join(self._output.decode(errors="replace").split())
            raise Blocked(
                f"{self.name} ended with code {self._keeper.returncode} before it had a window"
                f"{f' ({printable(output)})' if output else ''}. It needs a screen (on a server, "
                "use xvfb-run), and no other copy of it may be open."
            )

    def lift_barrier(self) -> None:
        if barrier := self._barrier:
            self._barrier, address = None, barrier.sockets[0].getsockname()
            barrier.close()
            # Chromium tries this proxy again now and then, so no other server may get its port.
            with contextlib.suppress(OSError):
                self._reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                self._reserved.bind(address)

    async def stop(self) -> None:
        if self._keeper and self._keeper.stdin:
            self._keeper.stdin.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._keeper.wait(), 15)
            self._reader.cancel()
        if self._barrier:
            self._barrier.close()
        self._reserved.close()

    async def _read(self) -> None:
        assert self._keeper and self._keeper.stdout
        while chunk := await self._keeper.stdout.read(65536):
            self._output = (self._output + chunk)[-_KEPT_OUTPUT:]


async def _refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with (
        contextlib.closing(writer),
        contextlib.suppress(OSError, EOFError, asyncio.LimitOverrunError),
    ):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(_NOT_YET)
        writer.write_eof()
        # To close on an unread body would reset the connection, and Chromium would then go direct.
        while await reader.read(65536):
            pass


def _is_for_the_app(variable: str) -> bool:
    return variable != "ELECTRON_RUN_AS_NODE" and not variable.startswith("AGENT_TEST_")


def _program(path: Path) -> Path:
    """For a macOS bundle, the executable within it."""
    with contextlib.suppress(OSError, ValueError, KeyError):
        name = plistlib.loads((path / "Contents" / "Info.plist").read_bytes())["CFBundleExecutable"]
        path = path / "Contents" / "MacOS" / name
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise BadInput(
            f"{path} is not an executable. Give the packaged app, or Electron and the app's "
            "folder: node_modules/.bin/electron ."
        )
    return path
