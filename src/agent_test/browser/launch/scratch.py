"""Temporary folders, as for a browser's profile. What a killed run has left, the next removes."""

import asyncio
import contextlib
import os
import shutil
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

import filelock

from agent_test.model.errors import Blocked

_PREFIX = "agent-test-scratch-"
_LOCK, _IN_USE = "lock", "locked"
_SECONDS_TO_LOCK = 600
_LEAST_FREE_BYTES = 30 * 2**20
_ENVIRONMENT = threading.Lock()
_NO_ROOM = "Free some space there, or set TMPDIR (TEMP on Windows) to another folder."


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    require_disk_space()
    with contextlib.ExitStack() as stack:
        try:
            _remove_abandoned(Path(tempfile.gettempdir()))
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            stack.enter_context(filelock.FileLock(folder / _LOCK, thread_local=False))
            (folder / _IN_USE).touch()
        except OSError as error:
            raise Blocked(f"Cannot make a temporary folder: {error}. {_NO_ROOM}") from error
        yield folder


@contextlib.asynccontextmanager
async def as_temporary_folder(folder: Path) -> AsyncIterator[None]:
    """Makes `folder` the temporary folder of the processes that start within the block.

    Playwright has no option for where profiles go.
    """
    while not _ENVIRONMENT.acquire(blocking=False):
        await asyncio.sleep(0.02)
    name = "TEMP" if os.name == "nt" else "TMPDIR"
    usual = os.environ.get(name)
    os.environ[name] = str(folder)
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if usual is None else {name: usual})
        _ENVIRONMENT.release()


def require_disk_space() -> None:
    """Raises Blocked if the temporary folder's disk is nearly full.

    Chromium keeps its shared memory there, and without room its pages crash.
    """
    try:
        folder = tempfile.gettempdir()
    except OSError as error:
        raise Blocked(f"{error.strerror}. {_NO_ROOM}") from error
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise Blocked(f"The disk of {folder} is too full for the browser. {_NO_ROOM}")


def _remove_abandoned(parent: Path) -> None:
    """Removes the folders that are not locked. The system frees a lock however its run ends."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):  # filelock's Timeout is one
            if not folder.is_symlink() and _is_ours(folder) and not _is_being_made(folder):
                with filelock.FileLock(folder / _LOCK, timeout=0):
                    pass
                shutil.rmtree(folder, ignore_errors=True)


def _is_being_made(folder: Path) -> bool:
    is_new = time.time() - folder.stat().st_mtime < _SECONDS_TO_LOCK
    return is_new and not (folder / _IN_USE).exists()


def _is_ours(folder: Path) -> bool:
    return not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid()
