"""A row opens its own record."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median_low

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.interaction import Interaction, quoted_list, rule, same_list
from agent_test.checks.contracts.values import changes_by_itself, mentions, plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Control


def opens_a_record(control: Control, listing: Listing, row: int, column: int) -> bool:
    """Links in later columns lead to related records, which may be other rows."""
    if control.entry or control.gesture not in ("click", "dblclick"):
        return False
    if column < 0 or labels.OPENS.search(plain(control.name)):
        return column >= 0 or not control.href or len(control.name) > 12 or not control.name
    first = next((i for i, cell in enumerate(listing.rows[row]) if re.search(r"\w{3}", cell)), 0)
    return (
        column <= first
        or not plain(control.name)
        or labels.NAMES.search(plain(listing.heading(column))) is not None
    )


def _marks(listing: Listing) -> list[list[str]]:
    """For each row, the texts that no other row has, in the places where all rows have one.

    A row that is unfolded has more: labels and details, which the next one will show as well.
    """
    columns = [
        [cell.splitlines() for cell in listing.column(index)] for index in range(listing.width)
    ]
    depths = [median_low(map(len, cells)) for cells in columns]
    rows = [
        {line for cells, depth in zip(columns, depths, strict=True) for line in cells[row][:depth]}
        for row in range(len(listing.rows))
    ]
    seen = Counter(plain(line) for row in rows for line in row)
    return [
        sorted(
            line
            for line in row
            if seen[plain(line)] == 1 and len(plain(line)) >= 4 and not changes_by_itself(line)
        )
        for row in rows
    ]


def _is_among(mark: str, words: str) -> bool:
    is_cut = mark.endswith(("…", "..."))
    return f" {plain(mark)}{'' if is_cut else ' '}" in words


def records(action: Interaction) -> Iterator[Symptom]:
    control, place, page = action.control, action.place, action.after
    if not control or not place or place.row < 0 or action.step.action == "hover":
        return
    listing = action.before.contents.lists[place.listing]
    if listing.width < 2 or listing.aside or not opens_a_record(control, listing, *place[1:]):
        return
    still = same_list(listing, page)
    text = page.contents.text
    if still or action.stays:
        if not still or still.size != listing.size or lists.missing(listing, still):
            return
        # What unfolds from a row is its own, and may speak of any other.
        has_grown = len("".join(still.rows[place.row])) > len("".join(listing.rows[place.row])) + 20
        if has_grown or (control.browses and control.on is not None):
            return
        earlier = Counter(re.split(r"[\n\t]", action.before.contents.text))
        text = "\n".join(Counter(re.split(r"[\n\t]", text)) - earlier)
    words = f" {plain(text)} "
    marks = _marks(listing)
    shown = [[mark for mark in row if _is_among(mark, words)] for row in marks]
    own = shown[place.row]
    best, *rest = sorted((each for each in shown if each is not own), key=len, reverse=True) or [[]]
    if not best or not marks[place.row] or (rest and len(rest[0]) >= len(best)):
        return
    titles = [
        each for each in (*page.headings, *page.overlays) if each not in action.before.headings
    ]
    titled = any(mentions(title, mark) for title in titles for mark in best)
    if own and (
        len(best) < len(own) + 2 or not titled or any(mentions(t, m) for t in titles for m in own)
    ):
        return
    if (len(best) < 2 and not titled) or any(mentions(mark, control.name) for mark in best):
        return
    name = " ".join(listing.rows[place.row])[:200]
    # The row may name the other record, as a reply names its thread.
    if any(mentions(name, mark) for mark in best):
        return
    absent = [mark for mark in marks[place.row] if mark not in own]
    telling = max(best, key=len)
    yield action.symptom(
        "a row opens another's record",
        f"A row opens the record of another row: {quoted_list([telling])}",
        f"The row {quoted_list([name])} was opened. What came up shows {quoted_list(best)}, "
        f"which belong to another row, and not {quoted_list(absent)}.",
        "A row opens its own record.",
        control.css if still else "body",
        rule("text-gone", within="body", text=telling, most=1 if still else 0),
        # A page may mention other records, but is not headed by one, nor shows its every field.
        sure=titled or len(best) >= min(3, len(marks[shown.index(best)])),
        page=action.before,
    )
