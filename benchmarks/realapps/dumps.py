"""Reads all that a running app has stored: {table: {a row's key: {column: value}}}."""

import contextlib
import hashlib
import json
import sqlite3
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Table = tuple[str, Sequence[str], list[Row]]  # its name, the columns of its key, and its rows


def _digest(content: bytes) -> str:
    return f"{len(content)} bytes, {hashlib.sha256(content).hexdigest()[:12]}"


def _lines(data: Path, sql: str, *client: str) -> list[str]:
    done = subprocess.run(client, input=sql.encode(), cwd=data, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode(errors="replace").split("\n")[:-1]


def _sqlite(data: Path, file: str) -> Iterator[Table]:
    address = f"{(data / file).as_uri()}?mode=ro"
    with contextlib.closing(sqlite3.connect(address, uri=True, timeout=30)) as db:
        db.text_factory = lambda text: text.decode(errors="replace")
        db.row_factory = sqlite3.Row
        tables = db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%' "
            "AND sql NOT LIKE 'CREATE VIRTUAL%'"
        )
        for (name,) in tables.fetchall():
            key = db.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [name])
            rows = db.execute(f'SELECT * FROM "{name}"')
            plain = json.loads(json.dumps([dict(row) for row in rows], default=_digest))
            yield name, [column for (column,) in key], plain


def _mariadb(data: Path, database: str) -> Iterator[Table]:
    client = ("mariadb", "--no-defaults", "--socket=./mariadb.sock", "--user=root", "-NBr")
    client += ("--default-character-set=utf8mb4", database)
    described = (
        "SELECT table_name, column_name, column_type, column_key, character_set_name IS NULL "
        "FROM information_schema.columns WHERE table_schema = database()"
    )
    columns = [line.split("\t") for line in _lines(data, described, *client)]
    cells, keys, rows = defaultdict(list), defaultdict(list), defaultdict(list)
    for table, column, kind, key, is_not_text in columns:
        is_plain = is_not_text == "0" or any(w in kind for w in ("int(", "date", "time", "decimal"))
        cells[table].append(f"'{column}', {'' if is_plain else 'MD5'}(`{column}`)")
        keys[table] += [column] if key == "PRI" else []
    selects = (
        f"SELECT '{table}', JSON_OBJECT({', '.join(each)}) FROM `{table}`;"
        for table, each in cells.items()
    )
    for line in _lines(data, "\n".join(selects), *client):
        table, _, row = line.partition("\t")
        rows[table].append(json.loads(row, strict=False))
    yield from ((table, keys[table], rows[table]) for table in cells)
    yield "columns", ["name"], [{"name": f"{t}.{c}", "type": kind} for t, c, kind, *_ in columns]


def _postgres(data: Path, database: str) -> Iterator[Table]:
    # A socket's path may have only about a hundred characters, and psql takes no relative one.
    client = ("psql", "-XAt", "-v", "ON_ERROR_STOP=1", "-h", "/proc/self/cwd", "-U", "app")
    sql = r"""
        SELECT format('SELECT jsonb_build_array(%L, coalesce(jsonb_agg(t), ''[]'')) FROM %I t',
            tablename, tablename) FROM pg_tables WHERE schemaname = 'public' \gexec
    """
    for name, rows in map(json.loads, _lines(data, sql, *client, database)):
        yield name, ["id"] if rows and "id" in rows[0] else [], rows


def _files(data: Path, pattern: str) -> Iterator[Table]:
    rows = []
    for path in data.glob(pattern):
        with contextlib.suppress(FileNotFoundError, IsADirectoryError):
            rows.append({"path": str(path.relative_to(data)), "holds": _digest(path.read_bytes())})
    yield "files", ["path"], rows


_READERS = {"sqlite": _sqlite, "mariadb": _mariadb, "postgres": _postgres, "files": _files}


def dump(data: Path, stores: Mapping[str, list[str]]) -> dict[str, dict[str, Row]]:
    """`stores` is the [data] of app.toml. With several databases, a table is DATABASE:TABLE."""
    tables: dict[str, dict[str, Row]] = {}
    for kind, read in _READERS.items():
        for store in stores.get(kind, ()):
            prefix = f"{store}:" if kind != "files" and len(stores[kind]) > 1 else ""
            for name, key, rows in read(data, store):
                table, seen = tables.setdefault(prefix + name, {}), Counter[str]()
                for row in rows:
                    text = ", ".join(str(row[column]) for column in key or row)
                    seen[text] += 1
                    table[text if seen[text] == 1 else f"{text} ({seen[text]})"] = row
    return tables
