"""Real apps from pinned packages, for `slow` tests.

    with npm_app(APPS / "vite-react") as folder, started("vite --port {port}", folder) as server:
        run = await run_on(server.url, out)

An app's folder holds `package.json` and a `package-lock.json` without registry addresses, made by
`npm install --package-lock-only --omit-lockfile-registry-resolved`.
"""

import contextlib
import hashlib
import http.client
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import platformdirs
import psutil
import pytest

from agent_test.browser.network.connection import free_port

APPS = Path(__file__).parent / "apps"
_START_SECONDS = 120


@contextlib.contextmanager
def npm_app(source: Path) -> Iterator[Path]:
    """A fresh copy of the app, outside the repository, that finds its packages."""
    # Node looks for packages in the folders above. Turbopack would refuse a link to them.
    folder = Path(tempfile.mkdtemp(prefix="app-", dir=_installed(source)))
    try:
        ignore = shutil.ignore_patterns("package-lock.json", "node_modules")
        shutil.copytree(source, folder, ignore=ignore, dirs_exist_ok=True)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _installed(source: Path) -> Path:
    npm = shutil.which("npm")
    if npm is None:
        pytest.skip(f"npm is missing, so the packages of {source.name} cannot be installed")
    digest = hashlib.sha256((source / "package-lock.json").read_bytes()).hexdigest()[:12]
    home = platformdirs.user_cache_path("agent-test") / "stacks" / f"{source.name}-{digest}"
    home.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(home / ".lock"):
        if not (home / ".installed").exists():
            for name in ("package.json", "package-lock.json"):
                shutil.copy(source / name, home)
            flags = ("--no-audit", "--no-fund", "--ignore-scripts")
            subprocess.run([npm, "ci", *flags], cwd=home, check=True)
            (home / ".installed").touch()
    return home


def python_for(source: Path) -> Path:
    """A Python that has the app's `requirements.txt`, kept in the user's cache."""
    lock = source / "requirements.txt"
    digest = hashlib.sha256(lock.read_bytes() + sys.version.encode()).hexdigest()[:12]
    home = platformdirs.user_cache_path("agent-test") / "stacks" / f"{source.name}-{digest}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    home.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{home}.lock"):
        if not (home / ".installed").exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
            flags = ("--quiet", "--no-deps", "--no-compile")
            subprocess.run([python, "-m", "pip", "install", *flags, "-r", lock], check=True)
            (home / ".installed").touch()
    return python


@dataclass(frozen=True)
class Server:
    """A running app, as `started` gives it."""

    port: int
    folder: Path
    log: Path  # what the command has printed

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def get(self, path: str) -> Any:
        """The JSON at `path`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=_START_SECONDS)
        with contextlib.closing(connection):
            connection.request("GET", path)
            return json.load(connection.getresponse())


@contextlib.contextmanager
def started(
    command: str | Sequence[str],
    folder: Path,
    env: Mapping[str, str] | None = None,
    port: int | None = None,
) -> Iterator[Server]:
    """Runs `command` until the block ends. It gets its port as `{port}` and as `PORT`.

    No request is sent to see that it is up, so a dev server has compiled nothing yet.
    """
    port = port or free_port()
    words = shlex.split(command) if isinstance(command, str) else command
    program, *arguments = (str(word).replace("{port}", str(port)) for word in words)
    programs = [str(each / "node_modules/.bin") for each in (folder, folder.parent)]
    path = os.pathsep.join([*programs, *os.get_exec_path()])
    with tempfile.TemporaryDirectory() as logs, Path(logs, "log").open("wb") as output:
        server = Server(port, folder, Path(logs, "log"))
        process = psutil.Popen(
            [shutil.which(program, path=path) or program, *arguments],
            cwd=folder,
            env={**os.environ, "PATH": path, "PORT": str(port), **(env or {})},
            stdin=subprocess.PIPE,  # Vite ends when its input does
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        try:
            _await_port(server, process)
            yield server
        finally:
            _stop(process)


def _await_port(server: Server, process: psutil.Popen) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", server.port), 1):
            return
        time.sleep(0.1)
    pytest.fail(f"Nothing answers on port {server.port}:\n{server.log.read_text(errors='replace')}")


def _stop(process: psutil.Popen) -> None:
    family = []
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                end(member)
        family = psutil.wait_procs(family, timeout=5)[1]
    process.stdin.close()
