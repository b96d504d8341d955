"""The files of a git ref, in a folder of their own, with what it takes to start the app there."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from agent_test.config.files import writing
from agent_test.config.git import git
from agent_test.model.errors import Blocked

_DEPENDENCIES = ("node_modules", ".venv", "venv", "vendor")
_SQLITE = (".db", ".sqlite", ".sqlite3")
_OF_SQLITE = ("-wal", "-shm", "-journal")
_MAX_BYTES = 50_000_000  # of another file that git ignores


@contextlib.contextmanager
def checked_out(commit: str, root: Path) -> Iterator[Path]:
    """The repository at `root` is only read: it gets no worktree, and its index stays as it is."""
    with tempfile.TemporaryDirectory(prefix="agent-test-base-", ignore_cleanup_errors=True) as made:
        aside, index = Path(made) / root.name, {"GIT_INDEX_FILE": str(Path(made) / ".index")}
        for words in (("read-tree", commit), ("checkout-index", "-a", f"--prefix={aside}{os.sep}")):
            if git(root, *words, variables=index) is None:
                raise Blocked(f"--against: `git {words[0]}` failed for {commit} in {root}.")
        with writing(aside):
            _copy_ignored(root, aside)
        yield aside


def _copy_ignored(root: Path, aside: Path) -> None:
    """Other folders stay behind: one may hold a build of the new code, which would pass for old."""
    words = ("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
    for name in filter(None, (git(root, *words) or "").split("\0")):
        path = root / name
        if path.is_dir() and path.name in _DEPENDENCIES:
            if (aside / name).parent.is_dir():
                shutil.copytree(path, aside / name, symlinks=True, dirs_exist_ok=True)
        elif path.is_dir():
            for database in (each for each in path.glob("*") if each.suffix in _SQLITE):
                _copy_file(database, aside / database.relative_to(root))
        elif path.is_file() and not name.endswith(_OF_SQLITE):
            _copy_file(path, aside / name)


def _copy_file(path: Path, copy: Path) -> None:
    if copy.exists():
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in _SQLITE:
        with (
            contextlib.suppress(sqlite3.DatabaseError),
            contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as original,
            contextlib.closing(sqlite3.connect(copy)) as new,
        ):
            original.backup(new)
            return
    if path.stat().st_size <= _MAX_BYTES:
        shutil.copy2(path, copy)
