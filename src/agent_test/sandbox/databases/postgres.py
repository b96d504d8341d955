"""PostgreSQL 14 and later. A copy is another database on the same server."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.sql import Identifier, Literal

from agent_test.model.tables import Columns, Row, Table
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.databases.base import LOCK_SECONDS, Database
from agent_test.sandbox.names import is_ours

_SSL_OPTIONS = ("sslmode", "sslrootcert", "sslcert", "sslkey")
_OTHERS = (
    "FROM pg_stat_activity WHERE datname = %s AND pid <> pg_backend_pid() "
    "AND usesysid IS NOT NULL"  # which leaves out autovacuum
)
_COLUMNS = """
    SELECT c.oid::regclass::text, array_agg(
        quote_ident(a.attname) || ' ' || a.atttypid || a.attgenerated::text ORDER BY a.attnum)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    WHERE c.relkind = 'r' AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
    GROUP BY c.oid ORDER BY 1"""
# For an owner who is no superuser: how to take away each key and trigger, and to bring it back.
_SUSPENSIONS = """
    WITH reset AS (
        SELECT unnest(ARRAY[t, pg_partition_root(t)]) FROM unnest(%s::text[]::regclass[]) t)
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s %%s', conrelid::regclass, conname,
            pg_get_constraintdef(k.oid),
            CASE WHEN convalidated AND relkind = 'r' THEN 'NOT VALID' END)
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
    WHERE contype = 'f' AND conparentid = 0
    AND (conrelid IN (TABLE reset) OR confrelid IN (TABLE reset))
    UNION ALL
    SELECT format('ALTER TABLE %%s DISABLE TRIGGER %%I', tgrelid::regclass, tgname),
        format('ALTER TABLE %%s ENABLE TRIGGER %%I', tgrelid::regclass, tgname)
    FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgrelid IN (TABLE reset)"""
_CLOSED = "ALLOW_CONNECTIONS false"  # until all others have lost their right to connect


class Postgres(Database):
    """A PostgreSQL database."""

    error = psycopg.Error

    def __init__(self, address: DatabaseAddress) -> None:
        super().__init__(address)
        self._sessions = 0
        self._remembered: dict[str, str] = {}  # by table, the temporary one with its rows

    def connect(self, name: str | None = None) -> psycopg.Connection[Any]:
        connection = psycopg.connect(
            self._conninfo(name), password=self.address.password or None, autocommit=True
        )
        # With row security on, a checksum or a reset would silently miss rows.
        connection.execute(f"SET lock_timeout = '{LOCK_SECONDS}s'; SET row_security = off")
        return connection

    def _conninfo(self, name: str | None = None) -> str:
        address, options = self.address, dict(self.address.options)
        return make_conninfo(
            dbname=name or address.name,
            host=address.socket or options.get("host") or address.host or None,
            port=address.port,
            user=address.user or None,
            connect_timeout=10,
            **{key: options[key] for key in _SSL_OPTIONS if key in options},
        )

    def columns(self) -> Columns:
        return dict(self.query(_COLUMNS))

    def checksum(self, table: str) -> Table:
        sql = f"SELECT count(*), sum(hashtextextended((t.*)::text, 0)) FROM ONLY {table} t"
        return Table(*self.query(sql)[0])

    def search(self, table: str, columns: Sequence[str], text: str) -> list[Row]:
        each = ", ".join(f"{column.rpartition(' ')[0]}::text" for column in columns)
        holds = f"strpos(lower(array_to_string(ARRAY[{each}], ' ')), {_literal(text)}) > 0"
        return self.query(f"SELECT {each} FROM ONLY {table} WHERE {holds} LIMIT 100")

    def activity(self) -> Hashable:
        return str(self.value("SELECT pg_current_snapshot()::text"))

    def megabytes(self) -> float:
        return float(self.value("SELECT pg_database_size(current_database())") / 2**20)

    def client_ports(self) -> set[int]:
        return {port for (port,) in self.query(f"SELECT client_port {_OTHERS}", self.address.name)}

    def copy_into(self, folder: Path) -> DatabaseAddress:
        name = folder.name
        # For as long as this connection lasts, other runs know that the copy is in use.
        self.query(f"SET application_name = '{name}'")
        for (each,) in self.query(
            "SELECT datname FROM pg_database WHERE pg_has_role(datdba, 'USAGE') AND datname NOT IN "
            "(SELECT application_name FROM pg_stat_activity WHERE application_name IS NOT NULL)"
        ):
            self.drop_copy(each)
        # Only some accounts are shown this.
        self.require_room(
            self.value("SELECT setting FROM pg_settings WHERE name = 'data_directory'")
        )
        was_cloned = self._clone(name)
        if not was_cloned:
            locale = self.value(
                "SELECT format('ENCODING %L LC_COLLATE %L LC_CTYPE %L', "
                "pg_encoding_to_char(encoding), datcollate, datctype) "
                "FROM pg_database WHERE datname = current_database()"
            )
            self.query(f"CREATE DATABASE {name} TEMPLATE template0 {locale} {_CLOSED}")
        self.query(f"REVOKE ALL ON DATABASE {name} FROM PUBLIC")
        self.query(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        if not was_cloned:
            self._dump_into(name)
        self._copy_settings(name)
        return replace(self.address, name=name)

    def _clone(self, name: str) -> bool:
        """A template must have no other client, and we end no one's connection."""
        if not self.value(f"SELECT count(*) {_OTHERS}", self.address.name):
            with contextlib.suppress(
                psycopg.errors.ObjectInUse, psycopg.errors.InsufficientPrivilege
            ):
                original = Identifier(self.address.name).as_string()
                self.query(f"CREATE DATABASE {name} TEMPLATE {original} {_CLOSED}")
                return True
        return False

    def _dump_into(self, name: str) -> None:
        if not (shutil.which("pg_dump") and shutil.which("pg_restore")):
            raise OSError(
                "other programs are connected to it. Stop them, or install pg_dump and pg_restore"
            )
        owners = [] if self._is_superuser() else ["--no-owner", "--no-comments"]
        commands = (
            ["pg_dump", "-Fc", "-Z0", "--no-subscriptions", "-w", "-d", self._conninfo()],
            ["pg_restore", "--single-transaction", *owners, "-w", "-d", self._conninfo(name)],
        )
        env = os.environ | ({"PGPASSWORD": self.address.password} if self.address.password else {})
        with tempfile.TemporaryFile() as errors:
            with subprocess.Popen(
                commands[0], stdout=subprocess.PIPE, stderr=errors, env=env
            ) as dump:
                load = subprocess.run(commands[1], stdin=dump.stdout, stderr=errors, env=env)
            if dump.returncode or load.returncode:
                errors.seek(0)
                raise OSError(errors.read().decode(errors="replace"))

    def _copy_settings(self, name: str) -> None:
        """Such as a `search_path` that was set for the database, which neither way carries over."""
        for (setting,) in self.query(
            "SELECT unnest(setconfig) FROM pg_db_role_setting JOIN pg_database d ON "
            "d.oid = setdatabase WHERE datname = current_database() AND setrole = 0"
        ):
            key, _, value = setting.partition("=")
            listed = value if key == "search_path" else _literal(value)
            with contextlib.suppress(psycopg.errors.InsufficientPrivilege):
                self.query(f"ALTER DATABASE {name} SET {Identifier(key).as_string()} = {listed}")

    def drop_copy(self, name: str) -> None:
        if is_ours(name):
            self.query(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def expect_visit(self) -> None:
        self._sessions = self._clients()[0]

    def was_visited(self) -> bool:
        ever, now = self._clients()
        return bool(ever > self._sessions or now)

    def _clients(self) -> Row:
        """Asked from another database of the server, so that our own session does not count."""
        sql = (
            f"SELECT sessions, (SELECT count(*) {_OTHERS}) FROM pg_stat_database WHERE datname = %s"
        )
        with self.connect("postgres") as connection:
            return connection.execute(sql, (self.address.name,) * 2).fetchone() or (0, 0)

    def remember(self, folder: Path) -> None:
        self.query("DISCARD TEMP")
        self._remembered = {
            each: f"pg_temp.remembered_{n}" for n, each in enumerate(self.columns())
        }
        with self._connection.transaction():
            self.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for table, kept in self._remembered.items():
                self.query(f"CREATE TABLE {kept} AS SELECT * FROM ONLY {table}")

    def restore(self, tables: Collection[str]) -> None:
        """Sequences go on counting, as the app may hold numbers that it has drawn."""
        columns = self.columns()
        with self._connection.transaction():
            afterwards = self._suspend_triggers(list(tables))
            for table in tables:
                stored = ", ".join(e.rpartition(" ")[0] for e in columns[table] if e[-1].isdigit())
                self.query(f"DELETE FROM ONLY {table}")
                self.query(
                    f"INSERT INTO {table} ({stored}) OVERRIDING SYSTEM VALUE "
                    f"SELECT {stored} FROM {self._remembered[table]}"
                )
            for statement in afterwards:
                self.query(statement)

    def _suspend_triggers(self, tables: list[str]) -> list[str]:
        """Also those of foreign keys. Returns the statements that bring them back."""
        if self._is_superuser():
            self.query("SET LOCAL session_replication_role = replica")
            return []
        pairs = self.query(_SUSPENSIONS, tables)
        for statement, _ in pairs:
            self.query(statement)
        return [statement for _, statement in pairs]

    def _is_superuser(self) -> bool:
        return bool(self.value("SHOW is_superuser") == "on")


def _literal(text: str) -> str:
    return Literal(text).as_string()
