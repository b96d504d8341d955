"""A sort orders its column by the column's type, and keeps the rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from agent_test.checks.contracts import labels, lists, values
from agent_test.checks.contracts.interaction import (
    Interaction,
    applies,
    quoted_list,
    rule,
    same_list,
)
from agent_test.checks.contracts.values import plain
from agent_test.checks.symptom import Symptom
from agent_test.model.findings import Expectation
from agent_test.model.listings import Listing

_CODES = re.compile(r"code|sku|zip|post|phone|version|release|isbn|ref|room|serial|account")
_MAX_PINNED = 2
UNKNOWN = -1  # as a column
_STATED = {"ascending": 1, "descending": -1}


@dataclass(frozen=True)
class Sort:
    """A sort that a step asked for, with the list before and after."""

    old: Listing
    new: Listing
    column: int
    name: str
    direction: int = 0  # 1 or -1, where the control or the heading says which
    stated: bool = False  # the page says that the list is sorted by this column
    guessed: bool = False  # "Newest" may go by another date than the one that is shown


class Order:
    """The directions in which a column's values are in order, under any fair reading."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [cell for cell in cells if not values.is_blank(cell)]
        self.type, self.readings = _typed(self.cells)
        if not self.readings:
            self.type, self.readings = _typed([cell.partition("\n")[0] for cell in self.cells])
        lines = [cell.split("\n") for cell in self.cells]
        depth = min(map(len, lines), default=0)
        parts = [[each[i] for each in lines] for i in range(min(depth, 3))]
        # Each language has its own place for letters beyond ASCII.
        latin = [
            [text for text in texts if not re.search(r"[^\W\x00-\x7f]", text)]
            for texts in (self.cells, *parts)
        ]
        self.as_text = _directions([self.cells, [cell.casefold() for cell in self.cells]])
        others = [_typed(part)[1] for part in parts[1:]]
        self.directions = _directions([key for each in (self.readings, *others) for key in each])
        if not self.readings:
            self.directions |= _directions([key for each in latin for key in values.as_words(each)])

    @property
    def is_grouped(self) -> bool:
        """Like values stand together, as they do in a column that has a rank of its own."""
        return len(list(groupby(self.cells))) == len(set(self.cells))

    def proper(self) -> list[str]:
        keys: Sequence[Any] = self.readings[0] if self.readings else [*map(plain, self.cells)]
        return list(dict.fromkeys(cell for _, cell in sorted(zip(keys, self.cells, strict=True))))


def _typed(texts: list[str]) -> tuple[str, list[values.Reading]]:
    for name, read in (
        ("dates", values.as_dates),
        ("numbers", values.as_numbers),
        ("times", values.as_ages),
    ):
        if texts and (readings := read(texts)):
            return name, readings
    return "text", []


def _directions(readings: Sequence[Sequence[Any]]) -> set[int]:
    readings = [keys for keys in readings if len(set(keys)) > 1]
    rising = any(all(a <= b for a, b in pairwise(keys)) for keys in readings)
    falling = any(all(a >= b for a, b in pairwise(keys)) for keys in readings)
    return {direction for direction, holds in ((1, rising), (-1, falling)) if holds}


def sort_in(action: Interaction) -> Sort | None:
    """The sort that the step asked for, if it asked for one."""
    control, place = action.control, action.place
    if control is None or not action.stays or action.opens_an_overlay:
        return None
    if action.in_heading and place and not control.entry:
        old = action.before.contents.lists[place.listing]
        new = same_list(old, action.after)
        if new is None or not (name := old.heading(place.column)):
            return None
        # A heading may hold a filter's or a menu's controls too.
        if plain(control.name) and not (
            values.mentions(control.name, name) or labels.SORT.search(plain(control.name))
        ):
            return None
        mark, was = new.marks[place.column], old.marks[place.column]
        if (was and not mark) or (mark == was and old.rows == new.rows):
            return None
        if sum(map(bool, new.marks)) > 1 or (not mark and any(new.marks)):
            return None
        return Sort(old, new, place.column, name, _STATED.get(mark, 0), bool(mark))
    return _sort_chosen(action)


def _sort_chosen(action: Interaction) -> Sort | None:
    """By a select, a menu or a button, such as "Price: low to high"."""
    choice = action.origin
    if choice.control is None or not (label := plain(choice.label)):
        return None
    direction = bool(labels.UP.search(label)) - bool(labels.DOWN.search(label))
    if not direction and not labels.SORT.search(f"{labels.prompt_of(choice.control)} {label}"):
        return None
    for old, new in action.lists():
        if (column := _column_named(label, new)) is None:
            continue
        guessed = not values.mentions(label, new.heading(column)) and "price" not in label
        sort = Sort(old, new, column, choice.label, direction, new.tabular, guessed)
        if old.rows != new.rows:
            return sort
        if choice.step.action == "select" and not any(map(applies, action.after.controls)):
            return sort
    # Cards name no columns, but have to stay the same ones whatever they are sorted by.
    if labels.SORT.search(labels.prompt_of(choice.control)) and choice.step.action == "select":
        for old, new in action.lists():
            if old is lists.main_list(action.before) and old.rows != new.rows:
                return Sort(old, new, UNKNOWN, choice.label)
    return None


def _column_named(label: str, listing: Listing) -> int | None:
    columns = range(listing.width)
    found = [i for i in columns if values.mentions(label, listing.heading(i))]
    if not found and re.search(r"price|cheap|preis|prix|precio", label):
        found = [i for i in columns if any(re.search("[$€£¥₹]", c) for c in listing.column(i))]
    elif not found and re.search(r"newest|oldest|\bdate\b", label):
        found = [i for i in columns if values.as_dates(listing.column(i))]
    elif not found and not listing.tabular and re.search(r"\b(name|title)\b", label):
        found = [i for i, css in enumerate(listing.cell_css) if re.search(r"\bh[2-5]:", css)]
    return found[0] if len(found) == 1 else None


def sorts(action: Interaction) -> Iterator[Symptom]:
    sort = sort_in(action)
    if sort is None or sort.new.grouped or sort.old.grouped:
        return
    if not action.has_unsent_input:
        yield from _keeps_the_rows(action, sort)
    if sort.column != UNKNOWN and (not sort.new.virtual or sort.stated):
        yield from _orders(action, sort)


def _keeps_the_rows(action: Interaction, sort: Sort) -> Iterator[Symptom]:
    old, new = sort.old, sort.new
    had, has = lists.length(old, action.before), lists.length(new, action.after)
    if had is None or has is None or any(each.step.action == "scroll" for each in action.history()):
        return
    complete = lists.is_whole(old, action.before) and had == old.size and has == new.size
    lost = lists.missing(old, new) if complete else []
    if had == has and (not lost or (lists.may_be_cut(old) and len(set(new.column(0))) == has)):
        return
    # More rows may mean only that the sort has reset a filter.
    yield action.symptom(
        "a sort changes the rows",
        f'Sorting by "{sort.name}" changes which rows there are',
        f"The list had {had} rows before the sort and has {has} after it."
        + (f" Gone: {quoted_list(lost)}." if lost else ""),
        "A sort keeps the same rows.",
        new.css,
        lists.shows(new, lost) if lost else rule("row-count", rows=new.row_css, count=old.size),
        sure=has <= had or (complete and len(set(lists.identities(new))) <= had),
    )


def _orders(action: Interaction, sort: Sort) -> Iterator[Symptom]:
    old, new, name = sort.old, sort.new, sort.name
    cells = [cell for i, cell in enumerate(new.column(sort.column)) if i not in new.pinned]
    order = Order(cells)
    if len(set(order.cells)) < 2:
        return

    def broken(cause: str, title: str, direction: int = 0, *, sure: bool = True) -> Symptom:
        return action.symptom(
            cause,
            title,
            f"After the sort it reads {quoted_list(_around_the_break(order), 8)}.",
            f"The {order.type} are in order: {quoted_list(order.proper()[:: direction or 1])}.",
            new.css,
            in_order(new, sort.column, order, direction),
            sure=sure,
        )

    if order.directions:
        by_rank = not order.readings and len(set(order.cells)) < 6
        if by_rank or order.type == "times" or len(order.directions) > 1:
            return
        was, mark = (each.marks[sort.column] if each.marks else "" for each in (old, new))
        if was and was != mark and old.rows == new.rows:
            title = f'Sorting by "{name}" the other way leaves the order as it was'
            yield broken("a sort's direction", title, -order.directions.pop())
        elif sort.direction and sort.direction not in order.directions:
            said = "ascending" if sort.direction > 0 else "descending"
            title = f'Sorting by "{name}" says {said}, but orders the other way'
            turned = re.search(r"\bage\b|rank|prio|sever|grade", plain(name))
            yield broken(
                "a sort's direction", title, sort.direction, sure=not (turned or sort.guessed)
            )
    elif order.readings and order.as_text and len(set(order.cells)) >= 3:
        code = _CODES.search(plain(name)) or any(re.match(r"0\d+$", c) for c in order.cells)
        title = f'Sorting by "{name}" orders its {order.type} as text'
        yield broken(f"{order.type} sorted as text", title, sure=order.type == "dates" or not code)
    elif not _has_pinned_rows(sort) and (sort.stated or not _is_taken_back(action, sort)):
        if not order.readings and order.is_grouped and len(set(order.cells)) < len(order.cells):
            return
        named = labels.NAMES.search(plain(new.heading(sort.column) or "name")) is not None
        plainly = bool(order.readings) or not order.is_grouped or named
        if plainly or len(order.cells) >= 6:
            asked = sort.stated or bool(action.control and plain(action.control.name))
            title = f'Sorting by "{name}" does not put it in order'
            yield broken(
                "a sort does not order", title, sure=plainly and asked and not sort.guessed
            )


def _has_pinned_rows(sort: Sort) -> bool:
    """Whether all is in order but for a few rows that kept their place at an end."""
    old, new, cells = sort.old.rows, sort.new.rows, sort.new.column(sort.column)
    top = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(new))
    end = len(new) - (old[-1:] == new[-1:])
    rest = cells[min(top, _MAX_PINNED + (top < len(new))) : end]
    return len(rest) < len(cells) and (len(set(rest)) < 2 or bool(Order(rest).directions))


def _is_taken_back(action: Interaction, sort: Sort) -> bool:
    """A further click on a heading may bring back the order that the list came in."""
    earlier = [same_list(sort.new, each.after) for each in action.history()]
    if any(each and each.rows == sort.new.rows for each in earlier):
        return True
    return bool(Order(sort.old.column(sort.column)).directions)


def _around_the_break(order: Order) -> list[str]:
    cells = [cell for cell, _ in groupby(order.cells)]
    keys: Sequence[Any] = Order(cells).readings[0] if order.readings else [*map(plain, cells)]
    end = next((i for i in range(3, len(cells)) if not _directions([keys[:i]])), len(cells))
    return cells[max(0, end - 6) : end + 2]


def in_order(listing: Listing, column: int, order: Order, direction: int) -> Expectation:
    cell = lists.cell_css(listing, column)
    proper = order.proper()
    return rule("ordered", rows=listing.row_css, cell=cell, order=[*proper], direction=direction)
