"""What a run and its workers send each other."""

import hashlib
import pickle
import socket
import sys
import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import agent_test
from agent_test.config.settings import Settings
from agent_test.engine.sign_in.state import RemoteSignIn
from agent_test.model.events import Event
from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route


@dataclass(frozen=True, repr=False)
class WorkerSetup:
    """What a worker needs to open the app. It holds secrets, so it is never part of a task."""

    settings: Settings
    sign_in: RemoteSignIn
    base: str
    checks: bytes


@dataclass(frozen=True)
class RouteTask:
    """A route for a worker to sweep."""

    route: Route
    known: Discovery
    proven: frozenset[str]  # the ids of findings whose steps have been replayed
    begun: RouteResult | None  # its result so far
    pictures: tuple[str, ...]  # the names of those that it has so far
    minutes: float | None  # what is left of --max-minutes
    rate: float | None  # this worker's part of --rate


@dataclass
class TaskResult:
    """What came of a `RouteTask`. With no result, failure or error, time ran out before it."""

    result: RouteResult | None = None
    failure: str | None = None  # the sweep of the route broke down
    error: str | None = None  # the worker cannot go on
    met: list[Discovery] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    broken_checks: list[str | None] = field(default_factory=list)  # in the order of the checks


@dataclass(frozen=True)
class WorkerStatus:
    """What a worker answers to a poll."""

    is_ready: bool = False
    needs_sign_in: bool = False  # its sign-in has expired
    error: str | None = None
    events: tuple[Event, ...] = ()


def pack(message: object) -> bytes:
    """Opaque to the scheduler, which so needs no agent-test, and unreadable in a log line."""
    return zlib.compress(pickle.dumps(message), 1)


def unpack(data: bytes) -> Any:
    return pickle.loads(zlib.decompress(data))


def describe() -> dict[str, str]:
    """This machine, in a form that any release can read."""
    from agent_test.browser.launch.finder import find_browser
    from agent_test.model.errors import BadInput

    try:
        no_browser = "" if find_browser() else "it has no browser; run `agent-test demo` there once"
    except BadInput as error:
        no_browser = str(error)
    return {"release": release(), "machine": socket.gethostname(), "no_browser": no_browser}


@cache
def release() -> str:
    """Two checkouts may have one version number and two write policies, so the code is hashed."""
    root, digest = Path(agent_test.__file__).parent, hashlib.sha256()
    files = {path.relative_to(root).as_posix(): path for path in root.rglob("*.[pj][ys]")}
    for name in sorted(files):
        if not name.startswith("bundle/"):  # only a wheel has it
            digest.update(name.encode() + files[name].read_bytes().replace(b"\r\n", b"\n"))
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"agent-test {agent_test.__version__} ({digest.hexdigest()[:8]}) on Python {python}"
