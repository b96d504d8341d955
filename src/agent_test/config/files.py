"""Writing a file whole or not at all, and the time stamps that go into files."""

import contextlib
import errno
import json
import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from agent_test.model.errors import Blocked

_REPLACE_ATTEMPTS = 10
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DRAFTS = ".*.tmp"


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def unused_name(folder: Path, prefix: str = "", suffix: str = "") -> Path:
    """A path in `folder`, named after the time, at which there is nothing yet."""
    stamp = datetime.now(UTC).strftime("%Y%m%d-%H%M%S")
    path, attempt = folder / f"{prefix}{stamp}{suffix}", 1
    while path.exists():
        attempt += 1
        path = folder / f"{prefix}{stamp}-{attempt}{suffix}"
    return path


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk or a missing permission into a message."""
    try:
        yield
    except OSError as error:
        fix = " Free some space, then run again." if is_out_of_room(error) else ""
        raise Blocked(f"Cannot write {path}: {error.strerror or error}.{fix}") from error


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _NO_ROOM


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", errors="replace"))


def write_bytes(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Without `durable` it does not wait for the disk, so a power cut may still spoil the file."""
    # The folder's lock admits one writer, so a fixed name is safe, and a draft left by a killed
    # run is taken over by the next.
    draft = path.with_name(f".{path.name.lstrip('.')}.tmp")
    with writing(path):
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            _replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    # Windows refuses while a reader, such as `status` or a virus scanner, has the file open.
    for _ in range(_REPLACE_ATTEMPTS - 1):
        with contextlib.suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.05)
    draft.replace(path)
