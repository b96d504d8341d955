"""Files that only their owner can read, kept outside every project.

The hook and the browser's client load this, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
import time
from pathlib import Path

STATE_VARIABLE = "AGENT_TEST_STATE_DIR"
GRANTS, BINDINGS, SESSIONS, CONSENTS = "grants", "bindings", "sessions", "consents"
COOKIES = "cookies"
_ABANDONED_SECONDS = 30 * 24 * 3600


def state_folder() -> Path:
    if chosen := os.environ.get(STATE_VARIABLE):
        return Path(chosen).expanduser().absolute()
    if sys.platform == "win32":
        base = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Application Support"
    else:
        base = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return base.absolute() / "agent-test"


def is_name(name: str) -> bool:
    """Whether it can name a file, and be typed in a shell with no quotes."""
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,149}", name) is not None


def names_in(kind: str) -> list[str]:
    """The newest first."""
    ages = _ages(kind)
    return sorted(ages, key=ages.__getitem__)


def remove_abandoned() -> None:
    """Bindings outlive their jobs, and a run that was killed leaves its files behind."""
    for kind in (GRANTS, BINDINGS, SESSIONS, CONSENTS, COOKIES):
        for name, age in _ages(kind).items():
            if age > _ABANDONED_SECONDS:
                remove_private(kind, name)


def read_private(kind: str, name: str) -> dict[str, object] | None:
    try:
        value = json.loads(_path(kind, name).read_bytes())
    except (OSError, ValueError):
        return None
    return value if isinstance(value, dict) else None


def write_private(kind: str, name: str, value: object, *, once: bool = False) -> None:
    """Writes the file whole. With `once`, a file that is there already stays as it is."""
    path = _path(kind, name)
    state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(f".{os.urandom(8).hex()}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(value, file)
        if once:
            os.link(draft, path)
        else:
            draft.replace(path)
    except FileExistsError:
        return
    finally:
        draft.unlink(missing_ok=True)


def remove_private(kind: str, name: str) -> None:
    if is_name(name):
        _path(kind, name).unlink(missing_ok=True)


def _ages(kind: str) -> dict[str, float]:
    ages = {}
    for path in (state_folder() / kind).glob("*.json"):
        with contextlib.suppress(FileNotFoundError):  # another process has just removed it
            ages[path.stem] = time.time() - path.stat().st_mtime
    return ages


def _path(kind: str, name: str) -> Path:
    if not is_name(name):
        raise ValueError(f"{name!r} is not a name of letters, digits, dots and hyphens")
    return state_folder() / kind / f"{name}.json"
