"""A list agrees with the reply that it was drawn from, and a search with what was typed."""

import html
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

from agent_test.checks.contracts.interaction import same_list
from agent_test.checks.contracts.lists import cell_css, data_lists
from agent_test.checks.journeys.differences import pieces_of, value_of
from agent_test.checks.journeys.trip import Trip, name_of, way_of
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Snapshot
from agent_test.model.text import quoted

# What people really type, and code often takes for a pattern, a quote or an escape.
ODD_PIECES = ("O'Neil", "(50%", "[café]", '"a+b"', "R&D?", "\\")
Records = list[dict[str, str]]


def agrees_with_its_reply(trip: Trip) -> Iterator[Symptom]:
    """An earlier reply tells which field each column shows as it is."""
    last = trip.last
    earlier = (each.after for each in reversed(trip.seen[: trip.seen.index(last)]))
    before = next((each for each in earlier if each.view and each.view.replies), None)
    if before is None:
        return
    for old in data_lists(before):
        new, fields = same_list(old, trip.page), _fields_of(old, before)
        if new is None or not fields:
            continue
        for records in last.after.view.replies if last.after.view else ():
            yield from list(_stale_cells(trip, old, new, fields, records))[:1]


def _shown(listing: Listing, column: int) -> list[str]:
    return [" ".join(cell.split()) for cell in listing.column(column)]


def _fields_of(listing: Listing, page: Snapshot) -> dict[int, list[str]]:
    """For each column, the fields whose values it shows in every row."""
    for records in page.view.replies if page.view else ():
        keys = dict.fromkeys(key for record in records for key in record)
        fields = {
            column: [key for key in keys if [e.get(key, "") for e in records] == cells]
            for column in range(listing.width)
            if any(cells := _shown(listing, column))
        }
        if found := {column: keys for column, keys in fields.items() if keys}:
            return found
    return {}


def _stale_cells(
    trip: Trip, old: Listing, new: Listing, fields: dict[int, list[str]], records: Records
) -> Iterator[Symptom]:
    def given(column: int) -> list[list[str]]:
        return [[each.get(key, "") for each in records] for key in fields[column]]

    # One column that tells the rows apart shows that this is the reply, and in which order.
    keys = [c for c in fields if _shown(new, c) in given(c) and len({*_shown(new, c)}) == new.size]
    for column in fields if keys and _shown(new, keys[0]) != _shown(old, keys[0]) else ():
        cells = list(zip(_shown(new, column), _shown(old, column), *given(column), strict=False))
        if 2 * sum(cell in right for cell, _, *right in cells) < len(cells):
            continue  # it fitted that field by chance, as a row's number fits an id
        for row, (cell, was, *right) in enumerate(cells):
            if cell and cell == was and not any(cell in each for each in records[row].values()):
                where = quoted(new.heading(column)) if new.heading(column) else "a column"
                css = cell_css(new, column) if new.tabular else None
                yield trip.symptom(
                    "stale cell",
                    f"After {name_of(trip.last.step)}, {where} keeps {quoted(cell[:40])} "
                    "from the rows before",
                    f"Row {row + 1}, {quoted(_shown(new, keys[-1])[row])}, shows it. The server's "
                    f"reply has {quoted(right[0]) if right[0] else 'nothing'} for that record.",
                    "Each row shows its own record.",
                    culprit=f"{new.row_css}:nth-child({row + 1}) {css or ''}".strip(),
                )


def shows_each_row_once(trip: Trip) -> Iterator[Symptom]:
    """A list that is drawn again, or is given more rows, does not repeat those that it had."""
    last = trip.last
    for old in data_lists(last.before) if last.before.document == trip.page.document else ():
        new, had = same_list(old, trip.page), Counter(map(tuple, old.rows))
        if new is None or len(had) < len(old.rows):
            continue
        twice = [row for row, count in Counter(map(tuple, new.rows)).items() if count > 1]
        if len(again := [row for row in twice if row in had and any(row)]) > 1:
            yield trip.symptom(
                "rows twice",
                f"After {way_of(trip.seen)}, a list shows its rows twice",
                f"{len(again)} rows are repeated, such as {quoted(' '.join(again[0])[:80])}.",
                "Each record is listed once.",
                culprit=new.css,
            )


def keeps_what_was_typed(trip: Trip) -> Iterator[Symptom]:
    typed = " ".join(each.step.value or "" for each in trip.seen if each.step.action == "fill")
    texts = [(each.text, each.css) for each in pieces_of(trip.page)]
    texts += [(value_of(each), each.css) for each in trip.page.controls]
    for piece in [each for each in ODD_PIECES if each in typed]:
        escaped = html.escape(piece)
        forms = {escaped, escaped.replace("&#x27;", "&#39;"), escaped.replace("&#x27;", "&#039;")}
        forms |= {quote(piece), quote_plus(piece), piece.encode().decode("latin-1")}
        for form in sorted(each for each in forms - {piece} if len(each) > 5):
            # An address that the page shows is rightly encoded.
            shown = next((e for e in texts if form in e[0] and not {"/", "="} & {*e[0]}), None)
            if shown:
                yield trip.symptom(
                    "garbled",
                    f"A search for {quoted(piece)} comes back as {quoted(form)}",
                    f"The page shows {quoted(shown[0][:120])}.",
                    "What was typed is shown as it was typed.",
                    culprit=shown[1],
                    kind="bad-text",
                    severity="minor",
                )
                return
