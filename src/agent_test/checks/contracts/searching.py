"""A search finds what the list showed, and not everything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.interaction import (
    Interaction,
    applies,
    quoted_list,
    rule,
    same_list,
)
from agent_test.checks.contracts.values import plain, unaccented
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Control, Snapshot

NONSENSE = "zqxjvkwq"  # too far from any word for a fuzzy search
# A list's own numbers and bullets are no part of a record.
NUMBERING = re.compile(r"^(?:[#№]?\d+[.):]|[#№]\d+|[^\w\s]+)\s+|^\d{1,3}\s+(?=\D)")
_SAYS_NOTHING = labels.stems(
    "search filter find query type here for the all and keyword keywords text term enter input"
    " box field list table results quick suche suchen rechercher buscar"
)


@dataclass(frozen=True)
class Search:
    """A search that a step has sent."""

    box: Control
    text: str
    start: Snapshot  # the page before it was typed
    alone: bool  # no other input was sent along with it


def search_in(action: Interaction) -> Search | None:
    """The search that this step has sent. Typing alone may not have sent it yet."""
    typing = action.previous
    if typing and typing.step.action == "press" and action.step.action == "click":
        typing = typing.previous
    if not action.applies or not typing or typing.step.action != "fill" or not typing.control:
        return None
    box, text = typing.control, typing.step.value
    if not text or not labels.searches(box) or box.role == "combobox":
        return None
    # Outside a form, Enter need not do what the button does.
    if action.step.action == "press" and not box.form and button_of(box, action.after):
        return None
    return Search(box, text, typing.before, not typing.has_unsent_input) if action.stays else None


def button_of(box: Control, page: Snapshot) -> Control | None:
    controls = page.controls
    index = next((i for i, each in enumerate(controls) if each.css == box.css), len(controls))
    near = [each for each in controls[index + 1 : index + 5] if each.form == box.form]
    return next((each for each in near if applies(each)), None)


def _fold(text: str) -> str:
    return "".join(unaccented(text).casefold().split())


def _holds(listing: Listing | None, text: str) -> bool:
    return listing is not None and any(_fold(text) in _fold(" ".join(r)) for r in listing.rows)


def searches(action: Interaction) -> Iterator[Symptom]:
    search = search_in(action)
    old = lists.main_list(search.start) if search else None
    if not search or not search.alone:
        return
    if not old or old.size < 2 or action.after.overlays != search.start.overlays:
        return
    new = same_list(old, action.after)
    if search.text == NONSENSE:
        yield from _narrows(action, search, old, new)
    elif not any(
        _holds(each, search.text) for each in action.after.contents.lists if each.width > 1
    ):
        yield from _finds(action, search, old, new)


def _narrows(
    action: Interaction, search: Search, old: Listing, new: Listing | None
) -> Iterator[Symptom]:
    if not new or new.rows != old.rows or search.box.dialog or search.box.floating:
        return
    if plain(action.after.contents.text.replace(NONSENSE, "")) != plain(search.start.contents.text):
        return  # it may search something else, and have said that it found nothing
    yield action.symptom(
        "a search is ignored",
        "A search leaves the list as it is",
        f'No row holds "{NONSENSE}", yet all {new.size} remain after a search for it.',
        "A search for what no row holds leaves no rows.",
        search.box.css,
        rule("row-count", rows=new.row_css, count=0),
        sure=not (search.box.shared or _needs_a_column(search))
        and _searches_this_list(action, search.box, old),
    )


def _searches_this_list(action: Interaction, box: Control, listing: Listing) -> bool:
    """A box may also jump, highlight, or look through something that is not on show."""
    said = _subjects_of(box)
    names = labels.stems(" ".join([listing.title, *action.after.headings[:1], *listing.headings]))
    return NONSENSE in action.after.url or bool(said & names) or (not said and listing.tabular)


def _subjects_of(box: Control) -> set[str]:
    return labels.stems(f"{box.name} {box.entry.placeholder if box.entry else ''}") - _SAYS_NOTHING


def _needs_a_column(search: Search) -> bool:
    """Whether a select beside the box has yet to say what is to be searched."""
    box, listing = search.box, lists.main_list(search.start)
    headings = {plain(each) for each in listing.headings} if listing else set()
    return any(
        len(headings & set(map(plain, each.entry.options))) > 1
        for each in search.start.controls
        if each.entry and each.form == box.form and not labels.SORT.search(labels.prompt_of(each))
    )


def _finds(
    action: Interaction, search: Search, old: Listing, new: Listing | None
) -> Iterator[Symptom]:
    text = search.text
    column = _column_with(old, text)
    if column is None or (new and new.size and not lists.is_whole(new, action.after)):
        return
    # One result may not look like a list. The text is also in the box, and in "Nothing for ...".
    lines = [_fold(line) for line in re.split(r"[\n\t]", action.after.contents.text)]
    row = next(row for row in old.rows if _fold(text) in _fold(" ".join(row[column : column + 1])))
    shown = [cell for cell in row if len(cell) > 3 and _fold(cell) in "".join(lines)]
    if not new and (lines.count(_fold(text)) > 1 or len(shown) > 1 + len(row) // 3):
        return
    found = _found_before(action, old, column)
    by_case = next((each for each in found if each.casefold() == text.casefold()), None)
    cells = [cell for cell in old.column(column) if _fold(text) in _fold(cell)]
    names = [NUMBERING.sub("", line) for cell in cells for line in cell.split("\n")]
    is_whole = _fold(text) in map(_fold, names)
    # A search may want a whole name or single words. One that finds neither is broken.
    missed_whole = any(
        earlier.text in names and earlier.text.startswith(f"{text} ")
        for each in action.history()
        if (earlier := search_in(each)) and not _holds(same_list(old, each.after), earlier.text)
    )
    as_shown = any(text in cell for cell in cells)
    if not by_case and not ((is_whole or missed_whole) and as_shown):
        return
    heading = old.heading(column)
    # A line of several words may be put together from several fields, none of which holds it all.
    is_one_field = re.fullmatch(r"[^\W\d_]{4,}", text) is not None or missed_whole
    is_named = bool(_subjects_of(search.box) & labels.stems(heading))
    is_one_field = is_one_field or (is_named and re.fullmatch(r"[\w@. -]+", text) is not None)
    covered = bool(found) or (_is_meant(search.box, old, column) and not _needs_a_column(search))
    covered = bool(by_case) or (covered and is_one_field)
    yield action.symptom(
        "a search misses",
        f'Searching for "{text}" does not find the row that shows it',
        f"The list showed {quoted_list(cells, 2)}"
        + (f' under "{heading}"' if heading else "")
        + f". After the search it has {new.size if new else 0} rows, and that is not one."
        + (f' A search for "{by_case}" finds it.' if by_case else ""),
        "Searching for something that the list shows finds it.",
        search.box.css,
        lists.shows(old, [text]),
        sure=covered
        and not re.search(r"case.sensitive|match case", action.after.contents.text, re.I),
        severity="major" if as_shown else "minor",
    )


def _column_with(listing: Listing, text: str) -> int | None:
    columns = range(listing.width)
    return next(
        (i for i in columns if any(_fold(text) in _fold(c) for c in listing.column(i))), None
    )


def _found_before(action: Interaction, listing: Listing, column: int) -> list[str]:
    """What earlier searches have found in this column, which shows that it is searched."""
    found = []
    for earlier in action.history():
        search = search_in(earlier)
        result = same_list(listing, earlier.after) if search else None
        if search and result and result.rows and search.text != NONSENSE:
            cells = lists.same_column(listing, column, result)
            if cells and all(_fold(search.text) in _fold(cell) for cell in cells):
                found.append(search.text)
    return found


def _is_meant(box: Control, listing: Listing, column: int) -> bool:
    """Whether the box says that it searches this column, or the column names the records."""
    said, heading = _subjects_of(box), listing.heading(column)
    if said & labels.stems(heading):
        return True
    if box.shared or said & labels.stems(" ".join(listing.headings)):
        return False
    titled = re.search(r"\bh[2-5]:", lists.cell_css(listing, column) or "") is not None
    names = titled or labels.NAMES.search(plain(heading)) is not None
    general = said <= labels.stems(f"{listing.title} name title") or len(said) == 1
    return names and general and " by " not in f" {labels.prompt_of(box)} ".replace("by name", "")
