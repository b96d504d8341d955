"""Says which rows differ between two dumps of an app's data."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

Row = dict[str, Any]
Dump = dict[str, dict[str, Row]]  # by table, and by a row's key
MAX_ROWS = 12  # printed for one table
_SECRET_COLUMN = re.compile(r"token|passw|secret|session", re.IGNORECASE)
# TABLE, TABLE.COLUMN or TABLE[COLUMN=VALUE], with * in a table or a value.
_RULE = re.compile(r"([^.\[]+)(?:\.(\w+)|\[(\w+)=(.*)\])?")


class Changes(NamedTuple):
    """Lines by table. What signing in alone changes is in neither."""

    written: dict[str, list[str]]
    viewed: dict[str, list[str]]  # what the app records when a page is merely opened

    def __str__(self) -> str:
        lines = [] if self.written else ["No data was written."]
        for table, rows in self.written.items():
            lines += [f"Written in {table}: {len(rows)}", *(f"  {row}" for row in rows[:MAX_ROWS])]
        lines += [f"Left by viewing in {table}: {len(rows)}" for table, rows in self.viewed.items()]
        return "\n".join(lines)


def _without(dump: Dump, rules: Sequence[str]) -> Dump:
    kept = dict(dump)
    for rule in rules:
        if not (parts := _RULE.fullmatch(rule)):
            raise ValueError(f"{rule!r} is not TABLE, TABLE.COLUMN or TABLE[COLUMN=VALUE]")
        tables, column, by, value = parts.groups()
        for name in [name for name in kept if fnmatchcase(name.rpartition(":")[2], tables)]:
            kept[name] = {
                key: {each: cell for each, cell in row.items() if each != column}
                for key, row in kept[name].items()
                if column or (by and not fnmatchcase(str(row.get(by)), value))
            }
            if column and any(key == _whole(row) for key, row in dump[name].items()):
                kept[name] = {_whole(row): row for row in kept[name].values()}
    return kept


def _whole(row: Row) -> str:
    """A row's key in a table that has no primary key."""
    return ", ".join(map(str, row.values()))


def _shown(column: str, value: object) -> str:
    return "***" if _SECRET_COLUMN.search(column) else f"{value!r:.60}"


def _line(key: str, old: Row | None, new: Row | None) -> str:
    if old is None or new is None:
        cells = (
            f"{name}={_shown(name, cell)}" for name, cell in (old or new or {}).items() if cell
        )
        return f"{'added' if old is None else 'removed'} {', '.join(cells):.300}"
    cells = (
        f"{name} {_shown(name, old.get(name))} -> {_shown(name, new.get(name))}"
        for name in old | new
        if old.get(name) != new.get(name)
    )
    return f"changed {key:.80}: {', '.join(cells)}"


def _differing(before: Dump, after: Dump, rules: Sequence[str]) -> dict[str, list[str]]:
    before, after = _without(before, rules), _without(after, rules)
    found = {}
    for table in sorted(before | after):
        old, new = before.get(table, {}), after.get(table, {})
        if keys := [key for key in old | new if old.get(key) != new.get(key)]:
            found[table] = [_line(key, old.get(key), new.get(key)) for key in keys]
    return found


def changes(before: Dump, after: Dump, expected: Mapping[str, Sequence[str]]) -> Changes:
    """`expected` is the [data] of app.toml, with its rules under `sign_in` and `viewing`."""
    sign_in = expected.get("sign_in", ())
    written = _differing(before, after, [*sign_in, *expected.get("viewing", ())])
    viewed = {
        table: rest
        for table, lines in _differing(before, after, sign_in).items()
        if (rest := [line for line in lines if line not in written.get(table, ())])
    }
    return Changes(written, viewed)
