"""Prints the rows that differ between two dumps of a database: changes.py BEFORE AFTER.

A dump is a JSON object that has a list of rows for each table.
"""

import json
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]
MAX_ROWS = 12  # printed for one table
_SECRET_COLUMNS = ("token", "next_token", "password", "passwd")


def by_id(rows: list[Row]) -> dict[str, Row]:
    return {str(row.get("id") or json.dumps(row, sort_keys=True)): row for row in rows}


def shown(column: str, value: object) -> str:
    return "***" if column in _SECRET_COLUMNS else f"{value!r:.50}"


def changes(before: list[Row], after: list[Row]) -> list[str]:
    old, new = by_id(before), by_id(after)
    lines = []
    for key in {**old, **new}:
        if key not in old or key not in new:
            row = old.get(key) or new[key]
            cells = (f"{column}={shown(column, value)}" for column, value in row.items() if value)
            lines.append(f"{'added' if key in new else 'removed'} {', '.join(cells):.240}")
        elif old[key] != new[key]:
            cells = (
                f"{column} {shown(column, old[key][column])} -> {shown(column, value)}"
                for column, value in new[key].items()
                if value != old[key][column]
            )
            lines.append(f"changed {key}: {', '.join(cells)}")
    return lines


def main() -> None:
    before, after = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:3])
    tables = sorted({*before, *after})
    found = {name: changes(before.get(name, []), after.get(name, [])) for name in tables}
    differing = {name: lines for name, lines in found.items() if lines}
    print(f"{len(differing)} of {len(tables)} tables differ.")
    for name, lines in differing.items():
        print(f"{name}: {len(lines)}", *lines[:MAX_ROWS], sep="\n  ")


if __name__ == "__main__":
    main()
