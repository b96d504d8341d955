"""A narrow window may hide a table's columns, but each value stays under its heading."""

import re
from collections import defaultdict
from collections.abc import Iterator

from agent_test.checks.journeys.differences import pieces_of
from agent_test.checks.journeys.trip import Trip
from agent_test.checks.symptom import Symptom
from agent_test.model.page import Snapshot
from agent_test.model.text import quoted

_CELL = re.compile(r"(.*table:nth-of-type\(\d+\)) > .*? > t([hd]):nth-of-type\((\d+)\)")


def _columns(page: Snapshot) -> defaultdict[tuple[str, str], dict[int, str]]:
    """A text of each column on show, by table and by "h" for headings or "d" for data."""
    found: defaultdict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for piece in pieces_of(page):
        if cell := _CELL.match(piece.css):
            found[cell[1], cell[2]].setdefault(int(cell[3]), piece.text)
    return found


def keeps_its_columns(trip: Trip) -> Iterator[Symptom]:
    """For a resize. The direct way is the page in the wide window."""
    wide, narrow = _columns(trip.references[0]), _columns(trip.page)
    for table in [table for table, kind in wide if kind == "h"]:
        headings, cells = narrow[table, "h"], narrow[table, "d"]
        lost = [each for each in headings if each in wide[table, "d"] and each not in cells]
        if lost and any(each > lost[0] and each in headings for each in cells):
            yield trip.symptom(
                "columns",
                "In a narrow window a table's values stand under the wrong headings",
                f"The cells of {quoted(headings[lost[0]])} are hidden, and that heading is not.",
                "A column is hidden together with its heading.",
                culprit=table,
                kind="layout",
            )
