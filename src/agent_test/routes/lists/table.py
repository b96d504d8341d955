"""Finds the routes in a table of several columns, as a spreadsheet or a crawler exports it."""

import csv
import io
import re
from pathlib import Path

from agent_test.model.errors import BadInput

_ADDRESS = re.compile(r"(#!?)?/|https?://")
_HEADER = re.compile(r"(?i)((page|full)[ _]?)?(routes?|paths?|urls?)|address|page|loc")
_OTHER_METHODS = {"POST", "PUT", "PATCH", "DELETE"}

_Row = tuple[int, list[str]]  # its line, and its cells


def table_routes(path: Path, text: str) -> list[tuple[str, str]] | None:
    """Each route with its place. None unless the text is such a table."""
    try:
        rows = max((_rows(text, separator) for separator in ",;\t"), key=_fit)
    except csv.Error:
        return None
    if (found := _column(rows, path)) is None:
        return None
    start, column = found
    cells = [
        (line, row[column])
        for line, row in rows[start:]
        if any(row[column : column + 1]) and not _OTHER_METHODS & {*row}
        if not _HEADER.fullmatch(row[column]) and row[column].lower() not in ("total", "```")
    ]
    bare = not any(_ADDRESS.match(cell) for _, cell in cells)  # all lack their first slash
    for line, cell in cells:
        if not (_ADDRESS.match(cell) or (bare and " " not in cell)):
            raise BadInput(
                f'{path}, line {line}: "{cell[:60]}" in column {column + 1} is not a path or URL. '
                "Start it with /, or delete the row."
            )
    return [(f"{path}, line {line}", cell) for line, cell in cells]


def _rows(text: str, separator: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return [(line, row) for line, row in rows if any(row) and not re.match("#(?!!?/)", row[0])]


def _fit(rows: list[_Row]) -> tuple[int, int]:
    return sum(len(row) > 1 for _, row in rows), sum(len(row) for _, row in rows)


def _column(rows: list[_Row], path: Path) -> tuple[int, int] | None:
    """The first row of routes and their column: by the header, or as the only one with any."""
    first = next((at for at, (_, row) in enumerate(rows) if any(map(_ADDRESS.match, row))), None)
    for at, (_, row) in enumerate(rows[: 1 if first is None else first]):
        named = [column for column, cell in enumerate(row) if _HEADER.fullmatch(cell)]
        if first is not None:  # "Page" may hold titles
            below = rows[first][1]
            named = [each for each in named if any(map(_ADDRESS.match, below[each : each + 1]))]
        if named:
            return (at + 1, named[0]) if len(row) > 1 else None
    if first is None or path.suffix.lower() not in (".csv", ".tsv") or not _fit(rows[first:])[0]:
        return None
    used = {at for _, row in rows for at, cell in enumerate(row) if _ADDRESS.match(cell)}
    if len(used) == 1:
        return first, next(iter(used))
    if first == 0 and all(_ADDRESS.match(cell) for _, row in rows for cell in row if cell):
        return None  # several routes to a line
    raise BadInput(f'{path} has paths in several columns. Head the one to test with "path".')
