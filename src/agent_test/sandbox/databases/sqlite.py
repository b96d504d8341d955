"""SQLite. A file is copied by the backup API, since its latest rows may be in its WAL."""

import contextlib
import sqlite3
import time
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import psutil

from agent_test.model.tables import Columns, Row, Table
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.databases.base import LOCK_SECONDS, Database, session_tables


class Sqlite(Database):
    """An SQLite file."""

    error = sqlite3.Error

    def __init__(self, address: DatabaseAddress) -> None:
        super().__init__(address)
        self._path = Path(address.name)
        self._remembered = self._path
        self._modified = 0

    def connect(self) -> sqlite3.Connection:
        # A read-only connection would leave an empty WAL behind, and any other fold a full one in.
        has_log = any(self._beside(each).exists() for each in ("-wal", "-journal"))
        connection = _open(self._path, "ro" if has_log else "rw")
        connection.execute("PRAGMA query_only = ON")
        return connection

    def columns(self) -> Columns:
        # A virtual table's rows are in plain ones, and its module may not be loaded here.
        names = self.query(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
            r"AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
        )
        sql = "SELECT name || ' ' || replace(type, ' ', '') FROM pragma_table_info(?)"
        return {name: [row[0] for row in self.query(sql, name)] for (name,) in names}

    def checksum(self, table: str) -> Table:
        rows = total = 0
        for row in self._connection.execute(f"SELECT * FROM {_quoted(table)}"):
            rows, total = rows + 1, total + hash(repr(row))
        return Table(rows, total)

    def search(self, table: str, columns: Sequence[str], text: str) -> list[Row]:
        # Its own `lower` knows only ASCII.
        rows = self._connection.execute(f"SELECT * FROM {_quoted(table)}")
        return [row for row in rows if text in " ".join(map(str, row)).lower()][:100]

    def activity(self) -> Hashable:
        return int(self.value("PRAGMA data_version"))

    def megabytes(self) -> float:
        return self._path.stat().st_size / 2**20

    def is_open_in(self, processes: Sequence[psutil.Process]) -> bool:
        for process in processes:
            with contextlib.suppress(psutil.Error):
                if any(Path(each.path) == self._path for each in process.open_files()):
                    return True
        return False

    def copy_into(self, folder: Path) -> DatabaseAddress:
        copy = folder / "database" / self._path.name
        copy.parent.mkdir(mode=0o700)
        self._save_as(copy)
        self.close()
        return replace(self.address, name=str(copy))

    def drop_copy(self, name: str) -> None:
        """It goes with its folder."""

    def expect_visit(self) -> None:
        """In WAL mode, the first to open the file fills its `-shm`, and the last removes it."""
        marker = self._beside("-shm")
        if not marker.exists():
            with contextlib.closing(_open(self._path, "rw")) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            marker.open("a").close()
        self._modified = self._path.stat().st_mtime_ns

    def was_visited(self) -> bool:
        try:
            is_open = self._beside("-shm").stat().st_size > 0
        except FileNotFoundError:
            return True
        return is_open or self._path.stat().st_mtime_ns != self._modified

    def remember(self, folder: Path) -> None:
        self._remembered = folder / "remembered.sqlite"
        self._save_as(self._remembered)

    def restore(self, tables: Collection[str]) -> None:
        """Puts the whole file back, so that no trigger fires. The sign-ins are carried over."""
        with (
            contextlib.closing(_open(self._remembered, "rw")) as source,
            contextlib.closing(_open(self._path, "rw")) as copy,
        ):
            source.execute("ATTACH ? AS live", (str(self._path),))
            for table in map(_quoted, session_tables(self.columns())):
                source.execute(f"DELETE FROM main.{table}")
                source.execute(f"INSERT INTO main.{table} SELECT * FROM live.{table}")
            source.execute("DETACH live")
            _backup(source, copy)

    def _save_as(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._connection = self._connection or self.connect()
        with contextlib.closing(_open(path, "rw")) as target:
            _backup(self._connection, target)

    def _beside(self, ending: str) -> Path:
        return self._path.with_name(self._path.name + ending)


def _open(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        timeout=LOCK_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _backup(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """By itself, it would wait for ever for another's lock."""
    deadline = time.monotonic() + LOCK_SECONDS

    def give_up(status: int, _left: int, _total: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) and time.monotonic() > deadline:
            raise sqlite3.OperationalError("another program keeps it locked")

    source.backup(target, progress=give_up)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
