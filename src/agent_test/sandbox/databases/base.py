"""What a run asks of a database, of whatever kind."""

import asyncio
import contextlib
import os
import re
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import psutil

from agent_test.model.errors import Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.model.tables import Columns, Row, Table, Tables
from agent_test.model.urls import is_local
from agent_test.sandbox.addresses import DatabaseAddress

T = TypeVar("T")
LOCK_SECONDS = 15  # how long the app may keep a reset waiting
_SPARE_MEGABYTES = 50

_SESSION_TABLE = re.compile(r"session|(refresh|auth|access|remember)_?token", re.IGNORECASE)
_SESSION_COLUMN = re.compile(
    r"expir|token|last_?activity|user_?agent|payload|^(session_?)?(data|key) ", re.IGNORECASE
)


def session_tables(columns: Columns) -> set[str]:
    """Those that hold sign-ins. A conference's sessions have the name, but not the columns."""
    return {
        table
        for table, its in columns.items()
        if _SESSION_TABLE.search(table) and any(map(_SESSION_COLUMN.search, its))
    }


class Database(ABC):
    """One connection. Its methods block, so a flow calls them through `ask`.

    The original is only read, and the methods that write refuse any name but a copy's.
    """

    error: ClassVar[type[Exception]]  # the driver's

    def __init__(self, address: DatabaseAddress) -> None:
        self.address = address
        self._turn = threading.RLock()
        self._connection: Any = None

    async def ask(self, verb: str, work: Callable[..., T], *arguments: object) -> T:
        """Raises Blocked, whose message says that the database could not be `verb`."""
        return await asyncio.to_thread(self.ask_now, verb, work, *arguments)

    def ask_now(self, verb: str, work: Callable[..., T], *arguments: object) -> T:
        with self._turn:
            try:
                return work(*arguments)
            except (OSError, self.error) as error:
                said = " ".join(str(error).split())[:400].rstrip(".")
                text = (
                    f"The database {self.address} could not be {verb}: {said}.{self.advice(said)}"
                )
                raise Blocked(Masker([self.address.password]).text(text)) from None

    def advice(self, error: str) -> str:
        if re.search("full|space|quota", error, re.IGNORECASE):
            return " Make room on its disk, and run again."
        if re.search("denied.*(agent_test_|create database)", error):
            return " Name an account that may create databases, with --database."
        return ""

    def require_room(self, folder: str | None) -> None:
        """For a server whose data is in `folder`, if that is here: a full disk may crash it."""
        needed = 2 * self.megabytes() + _SPARE_MEGABYTES  # the copy, and its remembered rows
        if folder and is_local(self.address.server) and os.path.isdir(folder):  # noqa: PTH112
            free = shutil.disk_usage(folder).free / 2**20
            if free < needed:
                raise OSError(f"it takes {needed:.0f} MB of space, and {free:.0f} MB are free")

    def close(self) -> None:
        with self._turn, contextlib.suppress(self.error):
            connection, self._connection = self._connection, None
            if connection:
                connection.close()

    def query(self, sql: str, *values: object) -> list[Row]:
        self._connection = self._connection or self.connect()
        with contextlib.closing(self._connection.cursor()) as cursor:
            cursor.execute(sql, *[values] * bool(values))
            return list(cursor.fetchall()) if cursor.description else []

    def value(self, sql: str, *values: object) -> Any:
        return next((row[0] for row in self.query(sql, *values)), None)

    def tables(self) -> Tables:
        return {table: self.checksum(table) for table in self.columns()}

    def rows_holding(self, text: str, tables: Collection[str]) -> dict[str, list[Row]]:
        """Up to 100 rows of each table that has the text in a column, in any case."""
        columns = self.columns()
        found = {
            each: self.search(each, columns[each], text.lower())
            for each in columns
            if each in tables
        }
        return {table: rows for table, rows in found.items() if rows}

    def is_open_in(self, processes: Sequence[psutil.Process]) -> bool:
        """Whether one of them has a connection to it now. Those by a Unix socket do not show."""
        theirs = set()
        for process in processes:
            with contextlib.suppress(psutil.Error):
                theirs |= {each.laddr.port for each in process.net_connections("tcp") if each.raddr}
        return bool(theirs & self.client_ports())

    def client_ports(self) -> set[int]:
        return set()

    @abstractmethod
    def connect(self) -> Any: ...

    @abstractmethod
    def columns(self) -> Columns: ...

    @abstractmethod
    def checksum(self, table: str) -> Table: ...

    @abstractmethod
    def search(self, table: str, columns: Sequence[str], text: str) -> list[Row]: ...

    @abstractmethod
    def activity(self) -> Hashable:
        """Cheap to ask. It changes with each write, and may with others on the same server."""

    @abstractmethod
    def megabytes(self) -> float: ...

    # Of the original.

    @abstractmethod
    def copy_into(self, folder: Path) -> DatabaseAddress:
        """The copy is named after the run's private folder. First drops those of killed runs."""

    @abstractmethod
    def drop_copy(self, name: str) -> None: ...

    # Of a copy.

    @abstractmethod
    def expect_visit(self) -> None:
        """Forgets who has used it so far. Call it before any other method that connects."""

    @abstractmethod
    def was_visited(self) -> bool:
        """Whether another client has opened it since `expect_visit`, or has it open."""

    @abstractmethod
    def remember(self, folder: Path) -> None:
        """Keeps all rows as they are now, for as long as this stays open."""

    @abstractmethod
    def restore(self, tables: Collection[str]) -> None:
        """Gives these tables their remembered rows, while the app stays connected."""
