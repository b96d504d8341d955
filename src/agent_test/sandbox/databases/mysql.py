"""MySQL and MariaDB. A copy is another schema on the same server."""

import contextlib
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pymysql

from agent_test.model.tables import Columns, Row, Table
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.databases.base import LOCK_SECONDS, Database
from agent_test.sandbox.names import is_ours

_GENERATED = "!"  # ends the type of a column that takes no value
_COLUMNS = f"""
    SELECT table_name, concat(column_name, ' ', replace(column_type, ' ', ''),
        if(coalesce(generation_expression, '') = '', '', '{_GENERATED}'))
    FROM information_schema.columns WHERE table_schema = database()
    ORDER BY table_name, ordinal_position"""


class Mysql(Database):
    """A MySQL or MariaDB schema."""

    error = pymysql.Error

    def __init__(self, address: DatabaseAddress) -> None:
        super().__init__(address)
        self._remembered: dict[str, str] = {}  # by table, the temporary one with its rows

    def connect(self) -> Any:
        address = self.address
        connection = pymysql.connect(
            host=address.server,
            port=address.port or 3306,
            unix_socket=address.socket,
            user=address.user or None,
            password=address.password.encode(),
            database=address.name,
            autocommit=True,
            conv={},  # values stay text, as an app may store a date that Python has not
        )
        with connection.cursor() as cursor:
            # At this level, to copy rows takes no lock on them.
            cursor.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
            cursor.execute(
                "SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO', "
                f"time_zone = '+00:00', lock_wait_timeout = {LOCK_SECONDS}"
            )
        return connection

    def columns(self) -> Columns:
        columns: Columns = {table: [] for table in self._named("BASE TABLE", "SYSTEM VERSIONED")}
        for table, column in self.query(_COLUMNS):
            columns.get(table, []).append(column)
        return columns

    def _named(self, *types: str) -> list[str]:
        return [name for name, kind in self.query("SHOW FULL TABLES") if kind in types]

    def checksum(self, table: str) -> Table:
        rows = int(self.value(f"SELECT count(*) FROM {_quoted(table)}"))
        return Table(rows, self.query(f"CHECKSUM TABLE {_quoted(table)}")[0][1])

    def search(self, table: str, columns: Sequence[str], text: str) -> list[Row]:
        each = ", ".join(f"convert({_name_of(column)} USING utf8mb4)" for column in columns)
        wanted = f"convert(unhex('{text.encode().hex()}') USING utf8mb4)"
        holds = f"instr(lower(concat_ws(' ', {each})), {wanted})"
        return self.query(f"SELECT {each} FROM {_quoted(table)} WHERE {holds} LIMIT 100")

    def activity(self) -> Hashable:
        """A statement is counted as it begins, so those that are still at work count too."""
        return tuple(
            self.query(
                "SHOW GLOBAL STATUS WHERE variable_name RLIKE '^(Com_(insert|update|delete|replace|"
                "load|truncate|commit|create_table|alter_table|drop_table)|Innodb_rows_[iud]|"
                "Innodb_lsn_current)'"
            )
        )

    def megabytes(self) -> float:
        sql = (
            "SELECT sum(data_length + index_length) FROM information_schema.tables "
            "WHERE table_schema = database()"
        )
        return float(self.value(sql) or 0) / 2**20

    def client_ports(self) -> set[int]:
        hosts = self.query("SELECT host FROM information_schema.processlist WHERE db = database()")
        return {int(port) for (host,) in hosts if (port := host.rpartition(":")[2]).isdecimal()}

    def copy_into(self, folder: Path) -> DatabaseAddress:
        name = folder.name
        # For as long as this connection lasts, other runs know that the copy is in use.
        self.query(f"SELECT get_lock('{name}', 0)")
        for (each,) in self.query("SHOW DATABASES"):
            if is_ours(each) and self.value(f"SELECT is_used_lock('{each}')") is None:
                self.drop_copy(each)
        self.require_room(self.value("SELECT @@datadir"))
        [(characters, order)] = self.query("SELECT @@character_set_database, @@collation_database")
        self.query(f"CREATE DATABASE {name} CHARACTER SET {characters} COLLATE {order}")
        with contextlib.closing(Mysql(replace(self.address, name=name))) as copy:
            for table, columns in self.columns().items():
                copy.query(self._definition("TABLE", table, name))
                copy._fill(table, columns, f"{_quoted(self.address.name)}.{_quoted(table)}")
            for kind, each in self.query(
                "SELECT routine_type, routine_name FROM information_schema.routines "
                "WHERE routine_schema = database()"
            ):
                copy.query(self._definition(kind, each, name))
            copy._create_views([self._definition("VIEW", e, name) for e in self._named("VIEW")])
            for trigger in self._triggers(self.columns()):
                copy.query(self._definition("TRIGGER", trigger, name))
        return copy.address

    def _definition(self, kind: str, name: str, schema: str) -> str:
        """For `schema`. Whatever names this one would otherwise write to it from there."""
        [row] = self.query(f"SHOW CREATE {kind} {_quoted(name)}")
        sql = row[1 if kind in ("TABLE", "VIEW") else 2]
        if sql is None:
            raise OSError(f"this account may not read the {kind.lower()} {name}")
        own = self.address.name
        spellings = re.escape(_quoted(own)) + rf"|(?<![\w`.'\"$]){re.escape(own)}"
        names = "|".join(re.escape(each) for each, _ in self.query("SHOW FULL TABLES"))
        sql = re.sub(rf"(?:{spellings})(?=\s*\.\s*`?(?:{names})\b)", schema, sql)
        return re.sub(r" DEFINER=(`[^`]*`@`[^`]*`|\S+)", "", sql, count=1)

    def _fill(self, table: str, columns: Sequence[str], source: str) -> None:
        stored = _stored(columns)
        self.query(f"INSERT INTO {_quoted(table)} ({stored}) SELECT {stored} FROM {source}")

    def _create_views(self, definitions: list[str]) -> None:
        """One may need another, and one that is broken in the original is left out."""
        left = []
        for each in definitions:
            try:
                self.query(each)
            except pymysql.Error:
                left.append(each)
        if 0 < len(left) < len(definitions):
            self._create_views(left)

    def _triggers(self, tables: Collection[str]) -> Iterator[str]:
        return (row[0] for row in self.query("SHOW TRIGGERS") if row[2] in tables)

    def drop_copy(self, name: str) -> None:
        if is_ours(name):
            self.query(f"DROP DATABASE IF EXISTS {name}")

    def expect_visit(self) -> None:
        """A table that is renamed leaves the server's cache, and is back once it has been read."""
        if self._has_other_clients():
            return
        for table in map(_quoted, self.columns()):
            self.query(f"RENAME TABLE {table} TO agent_test_away, agent_test_away TO {table}")

    def was_visited(self) -> bool:
        return self._has_other_clients() or bool(
            self.query(f"SHOW OPEN TABLES FROM {_quoted(self.address.name)}")
        )

    def _has_other_clients(self) -> bool:
        sql = "SELECT id FROM information_schema.processlist WHERE db = database()"
        return len(self.query(sql)) > 1

    def remember(self, folder: Path) -> None:
        self.close()
        for number, (table, columns) in enumerate(self.columns().items()):
            self._remembered[table] = kept = f"agent_test_remembered_{number}"
            self.query(
                f"CREATE TEMPORARY TABLE {kept} AS SELECT {_stored(columns)} FROM {_quoted(table)}"
            )

    def restore(self, tables: Collection[str]) -> None:
        columns, own = self.columns(), self.address.name
        triggers = {each: self._definition("TRIGGER", each, own) for each in self._triggers(tables)}
        for trigger in triggers:
            self.query(f"DROP TRIGGER {_quoted(trigger)}")
        for table in tables:
            self.query(f"TRUNCATE {_quoted(table)}")
            self._fill(table, columns[table], self._remembered[table])
        for definition in triggers.values():
            self.query(definition)


def _stored(columns: Sequence[str]) -> str:
    return ", ".join(_name_of(each) for each in columns if not each.endswith(_GENERATED))


def _name_of(column: str) -> str:
    return _quoted(column.rpartition(" ")[0])


def _quoted(name: str) -> str:
    return "`{}`".format(name.replace("`", "``"))
