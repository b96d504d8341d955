"""What the apps' seed.py scripts share. They run in the sandbox, with the data folder as cwd."""

import contextlib
import http.client
import json
import os
import struct
import subprocess
import sys
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

DATA = Path("/run/app")
HOME = Path(os.environ["APP_HOME"])  # the install
PORT = int(os.environ["APP_PORT"])  # differs between seeding and each serving
ADDRESS = f"127.0.0.1:{PORT}"
URL = f"http://{ADDRESS}"
# Before a command that refuses to run as root. To it, our files are those of user 1000.
UNPRIVILEGED = ("unshare", "--map-user=1000", "--map-group=1000")


def main(seed: Callable[[], object], serve: Callable[[], object]) -> None:
    """`seed` fills DATA once, and returns. `serve` gets a copy of that, and never returns."""
    {"seed": seed, "serve": serve}[sys.argv[1]]()


def run(*command: object, stdin: str | None = None, cwd: Path | str | None = None) -> None:
    subprocess.run([*map(str, command)], input=stdin, cwd=cwd, encoding="utf-8", check=True)


def write(path: Path | str, content: str | bytes) -> Path:
    file = DATA / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def mount(ours: Path | str, over: Path | str) -> None:
    """Shows a file or folder of DATA in place of one of the system, to this app only."""
    run("mount", "--bind", DATA / ours, over)
    patched = os.environ.get("APP_PATCHED")
    if patched and Path(patched).is_relative_to(over):  # that mount has just hidden the patch
        run("mount", "--bind", DATA / ".patched", patched)


def request(
    method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None
) -> Any:
    """To the app. A body that is not bytes is sent as JSON, and a JSON answer is parsed."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    sent = {"Content-Type": "application/json", **(headers or {})}
    try:
        reply = urllib.request.urlopen(
            urllib.request.Request(URL + path, data, sent, method=method)
        )
    except urllib.error.HTTPError as error:
        raise OSError(f"{method} {path}: {error.code} {error.read()[:500]!r}") from None
    with reply:
        content = reply.read()
        is_json = content and "json" in reply.headers.get_content_type()
        return json.loads(content) if is_json else content


def _is_ready(sign: str | Callable[[], bool]) -> bool:
    if callable(sign):
        return sign()
    try:
        request("GET", sign)
    except (OSError, http.client.HTTPException):
        return False
    return True


@contextlib.contextmanager
def running(*command: object, ready: str | Callable[[], bool]) -> Iterator[None]:
    """A server, for as long as the block lasts. `ready` is a path of the app, or a test."""
    with subprocess.Popen([*map(str, command)]) as server:
        try:
            deadline = time.monotonic() + 600
            while not _is_ready(ready):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"did not start: {command}")
                time.sleep(0.3)
            yield
        finally:
            server.terminate()


def png(color: tuple[int, int, int], width: int = 320, height: int = 200) -> bytes:
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT": zlib.compress((b"\0" + bytes(color) * width) * height),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
