"""An export holds what its list holds."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.interaction import Interaction, quoted_list, rule
from agent_test.checks.contracts.values import plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of
from agent_test.model.text import read_page_json, split_words

_OF_A_PART = re.compile(r"select|template|sample|example|summary|report|page|visible|checked")
_OF_THE_VIEW = re.compile(r"filter|current|view|these|this|result|shown")
_OF_EVERYTHING = re.compile(r"\ball|full|every")
Table = list[list[str]]


def exports_a_list(control: Control) -> bool:
    if control.gesture != "click" or control.entry or (control.row and control.row.tabular):
        return False
    said = plain(control.name) or plain(control.hint)
    return labels.EXPORT.search(said) is not None or said == "json"


def read_table(text: str) -> tuple[list[str], Table, bool] | None:
    """The names of the columns, the records, and whether the file says that more follow."""
    text = text.lstrip("\ufeff \r\n")
    if text.startswith(("[", "{")):
        return _read_json(text)
    text = re.sub(r"\Asep=.\r?\n", "", text)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        rows = [
            row
            for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
            if any(row)
        ]
    except csv.Error:
        return None
    return (rows[0], rows[1:], False) if rows and len(rows[0]) > 1 and text[0] != "<" else None


def _read_json(text: str) -> tuple[list[str], Table, bool] | None:
    try:
        data: Any = read_page_json(text)
    except (ValueError, RecursionError):
        return None
    wrapped = isinstance(data, dict)
    if wrapped:
        data = max((each for each in data.values() if isinstance(each, list)), key=len, default=[])
    if not data or not all(isinstance(each, dict) for each in data):
        return None
    names = list(data[0])
    return names, [[str(each.get(name, "")) for name in names] for each in data], wrapped


def _link(listing: Listing, records: Table) -> tuple[int, list[str]] | None:
    """The column that names the rows in the file too, and the names that the file lacks."""
    width = min(max(map(len, records), default=0), 60)
    columns = [{plain(row[i]) for row in records if i < len(row)} for i in range(width)]
    best: tuple[int, list[str]] | None = None
    for index in lists.naming_columns(listing):
        cells = listing.column(index)
        for values in columns:
            lacking = [c for c in cells if values.isdisjoint(map(plain, (c, *c.split("\n"))))]
            found = len(cells) - len(lacking)
            if found * 2 >= min(len(cells), len(records)) and (
                not best or len(lacking) < len(best[1])
            ):
                best = index, lacking
    return best


def exports(action: Interaction) -> Iterator[Symptom]:
    control, page = action.control, action.before
    if action.seen.download is None or not control or not exports_a_list(control):
        return
    # The menu that the export is chosen from hides the list's own controls.
    if page.overlays:
        page = next((each.before for each in action.history() if not each.before.overlays), page)
    table, listing = read_table(action.seen.download), lists.main_list(page)
    if not table or not listing or not listing.rows or listing.grouped:
        return
    names, records, paged = table
    label = plain(action.label)
    ticked = any(each.on and each.entry and each.row for each in page.controls)
    if (
        paged
        or ticked
        or _OF_A_PART.search(label)
        or (
            action.place
            and action.place.row >= 0
            and page.contents.lists[action.place.listing :][:1] == [listing]
        )
    ):
        return
    first_row = set(map(plain, names))
    shared = first_row & set(map(plain, listing.headings))
    if not shared and any(first_row & set(map(plain, listing.rows[0]))):  # it has no header
        names, records = [], [names, *records]
    link = _link(listing, records)
    if link is None and (records or len(shared) < 2):
        return
    if link and "".join(listing.column(link[0])).isdigit() and len(shared) < 2:
        return  # any other list is numbered alike
    total, lacking = lists.length(listing, page), link[1] if link else listing.column(0)

    def broken(cause: str, title: str, detail: str, *, sure: bool = True, **given: Any) -> Symptom:
        symptom = action.symptom(
            cause,
            title,
            detail,
            "The export holds the rows of its list.",
            control.css,
            rule(
                "export-holds", **{"texts": [], "fewest": 0, "most": None, "width": None, **given}
            ),
            sure=sure,
            page=page,
        )
        sources = [each.url for each in action.seen.documents] or [control.href or ""]
        return replace(symptom, url=sources[-1]) if sources[-1].startswith("http") else symptom

    count, due = len(records), max(total or 0, listing.size)
    if count < due and (lacking or count < 1000):
        gap = f"Missing: {quoted_list(lacking)}." if lacking else "It ends with the page on show."
        yield broken(
            "an export lacks rows",
            f'"{action.label}" exports {count} of the {due} rows of its list',
            f"The list has {due} rows and the file has {count}. {gap}",
            sure=_is_cut_short(action, page, listing, count, lacking),
            fewest=due,
        )
    elif ragged := [
        row
        for row in records[: max(due, 1)]
        if names and len(row) > len(names) and any(row[len(names) :])
    ]:
        yield broken(
            "an export is ragged",
            f'"{action.label}" exports rows that have more fields than the file has columns',
            f"The file has {len(names)} columns, but this row has {len(ragged[0])}: "
            f"{quoted_list(ragged[0], 12)}.",
            sure=bool(shared),  # or its first line may be a title
            width=len(names),
        )
    elif link and lacking and count == total and len(lacking) * 2 < len(listing.rows):
        repeats = len({tuple(row) for row in records}) < count
        detail = f"The file has {count} rows too, but not {quoted_list(lacking)}."
        title = f'"{action.label}" exports other rows than its list has'
        yield broken("an export lacks rows", title, detail, sure=repeats, texts=lacking[:5])
    elif total is not None and count > total + 1 and not _OF_EVERYTHING.search(label):
        yield broken(
            "an export has more rows",
            f'"{action.label}" exports {count} rows from a list of {total}',
            f"The list has {total} rows as it is filtered now, and the file has {count}.",
            sure=_OF_THE_VIEW.search(label) is not None or str(total) in label.split(),
            most=total,
        )
    elif link and (swapped := _swapped(listing, names, records)):
        name, other = swapped
        title = f'"{action.label}" exports the values of "{other}" under "{name}"'
        detail = f'In the file, the column "{name}" holds what the list shows under "{other}".'
        yield broken(
            "an export mixes columns",
            title,
            detail,
            # A file may name its columns otherwise, but not both of them crosswise.
            sure=plain(other) in first_row and not _holds(listing, other, names, records),
            column=name,
            texts=listing.column(listing.headings.index(name))[:3],
        )


def _is_cut_short(
    action: Interaction, page: Snapshot, listing: Listing, count: int, lacking: list[str]
) -> bool:
    """Whether nothing shows that the app means to export only a part."""
    if lacking:
        if not count:  # it may export the rows that are ticked
            return not any(c.role == "checkbox" and c.row for c in page.controls)
        left_out = {i for i, row in enumerate(listing.rows) if not set(lacking).isdisjoint(row)}
        is_capped = count >= 100 and count % 50 == 0
        return not is_capped and left_out not in list(lists.kinds_of_rows(listing))
    if (total := lists.length(listing, page)) is None:
        return False
    if _OF_EVERYTHING.search(plain(action.label)) and count == listing.size:
        return True
    # An export that is asked for with the page's place in the list starts there, or is that page.
    addresses = [each.url for each in action.seen.exchanges]
    addresses.append(action.control.href or "" if action.control else "")
    asked = {name for url in addresses for name, _ in query_of(url)}
    if any(labels.POSITION.search(" ".join(split_words(name))) for name in asked):
        return False
    offers_all = any(
        each.entry and re.search(r"\ball (rows|pages|records)", plain(each.name)) and not each.on
        for each in page.controls
        if not (each.heading or each.row)
    )
    # Any other length may be a cap.
    return not offers_all and (count == listing.size or total - count == 1)


def _holds(listing: Listing, heading: str, names: list[str], records: Table) -> bool:
    """Whether the file's column of this name has the values that the list shows under it."""
    index = [plain(each) for each in names].index(plain(heading))
    shown = set(map(plain, listing.column(listing.headings.index(heading))))
    return any(plain(row[index]) in shown for row in records if index < len(row))


def _swapped(listing: Listing, names: list[str], records: Table) -> tuple[str, str] | None:
    """A heading of the list under which the file has another column's values."""
    shown = {name: set(map(plain, listing.column(i))) for i, name in enumerate(listing.headings)}
    for index, name in enumerate(names):
        held = {plain(row[index]) for row in records if index < len(row)}
        own = next((each for each in shown if plain(each) == plain(name) != ""), None)
        if own is None or shown[own] & held:
            continue
        for other, values in shown.items():
            if len(values) > 2 and values <= held and not "".join(values).isdigit():
                return own, other
    return None
