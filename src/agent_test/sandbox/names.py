"""The names of our copies, and the private folder that each run has for its own."""

import contextlib
import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from agent_test.config.files import writing
from agent_test.config.private import state_folder

_PREFIX = "agent_test_"


def new_name() -> str:
    return _with_check(secrets.token_hex(6))


def is_ours(name: str) -> bool:
    """The last digits are a digest of the others, so no name that a person chose is taken."""
    found = re.fullmatch(rf"{_PREFIX}([\da-f]{{12}})[\da-f]{{8}}", name)
    return found is not None and name == _with_check(found[1])


def _with_check(digits: str) -> str:
    return f"{_PREFIX}{digits}{hashlib.sha256(digits.encode()).hexdigest()[:8]}"


@contextlib.contextmanager
def private_folder(name: str) -> Iterator[Path]:
    """It is locked within the block, so that no other run takes it for abandoned."""
    folder = state_folder() / "sandboxes" / name
    with contextlib.ExitStack() as stack:
        with writing(folder):
            for each in (state_folder(), folder.parent):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.callback(_lock_of(folder).unlink, missing_ok=True)
            stack.enter_context(FileLock(_lock_of(folder), mode=0o600, thread_local=False))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            folder.mkdir(mode=0o700)
        yield folder


def abandoned_folders() -> Iterator[Path]:
    """Those of runs that were killed. Each is locked while the caller deals with it."""
    for lock in sorted((state_folder() / "sandboxes").glob("*.lock")):
        if is_ours(lock.stem):
            with contextlib.suppress(Timeout), FileLock(lock, timeout=0):
                yield lock.with_suffix("")
            if not lock.with_suffix("").exists():
                lock.unlink(missing_ok=True)


def _lock_of(folder: Path) -> Path:
    return folder.with_suffix(".lock")
