"""A sort orders its column by the column's type, and keeps the rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from agent_test.checks.contracts import labels, lists, values
from agent_test.checks.contracts.interaction import (
    Interaction,
    applies,
    is_chosen,
    quoted_list,
    rule,
    same_list,
)
from agent_test.checks.contracts.order import Order, directions_of, is_ordered_in_parts
from agent_test.checks.contracts.values import plain
from agent_test.checks.symptom import Symptom
from agent_test.model.findings import Expectation
from agent_test.model.listings import Listing

_SORT_PARAMETER = re.compile(r"\bsort|\border(by|ing|dir)?\b(?! (id|no|status))|^o$")
_WITH_A_SORT = re.compile(r"dir|direction|asc|desc|reverse|")
_NOT_A_SORT = re.compile(r"\b(filters?|clear|reset|remove|hide|menu|options|resize|group)\b")
_BEYOND_CHANCE = 5  # values, which hardly fall into any order by accident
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
    confirmed: bool = False  # the markup, a request or the rows themselves show it to be a sort


def sort_in(action: Interaction) -> Sort | None:
    """The sort that the step asked for, if it asked for one."""
    control = action.control
    if control is None or not action.stays or action.opens_an_overlay:
        return None
    if action.in_heading and not control.entry:
        return _sort_by_heading(action)
    return _sort_chosen(action)


def _sort_by_heading(action: Interaction) -> Sort | None:
    control, place = action.control, action.place
    assert control is not None and place is not None
    old = action.before.contents.lists[place.listing]
    new = same_list(old, action.after)
    if new is None or not (name := old.heading(place.column)):
        return None
    mark, was = new.marks[place.column], old.marks[place.column]
    if (was and not mark) or (mark == was and old.rows == new.rows):
        return None
    if sum(map(bool, new.marks)) > 1 or (not mark and any(new.marks)):
        return None
    # A heading may hold a filter's or a menu's controls too.
    rest = plain(control.name).replace(plain(name), "")
    says_so = labels.SORT.search(rest) is not None
    is_named = says_so or (values.mentions(control.name, name) and not _NOT_A_SORT.search(rest))
    confirmed = mark != was or _asks_for_a_sort(action, name) or _only_reorders(old, new)
    if not (is_named or (confirmed and not plain(control.name))):
        return None
    confirmed = confirmed or (says_so and not _NOT_A_SORT.search(rest))
    return Sort(old, new, place.column, name, _STATED.get(mark, 0), bool(mark), confirmed=confirmed)


def _asks_for_a_sort(action: Interaction, name: str) -> bool:
    """A form sends its sort along with any other field, so it must be this one, or come alone."""
    keys = [value for key, value in action.asked if _SORT_PARAMETER.search(key)]
    is_alone = all(
        _SORT_PARAMETER.search(key) or _WITH_A_SORT.fullmatch(key) or labels.POSITION.search(key)
        for key, _ in action.asked
    )
    return bool(keys) and (is_alone or bool(labels.stems(" ".join(keys)) & labels.stems(name)))


def _only_reorders(old: Listing, new: Listing) -> bool:
    before, after = lists.identities(old), lists.identities(new)
    return before != after and sorted(before) == sorted(after)


def _sort_chosen(action: Interaction) -> Sort | None:
    """By a select, a menu or a button outside the list, such as "Price: low to high"."""
    choice = action.origin
    control = choice.control
    if control is None or not (label := plain(choice.label)) or _NOT_A_SORT.search(label):
        return None
    direction = bool(labels.UP.search(label)) - bool(labels.DOWN.search(label))
    is_select = choice.step.action == "select"
    is_headed = labels.SORT.search(f"{labels.prompt_of(control)} {label}") is not None
    is_asked = _asks_for_a_sort(action, label)
    is_captioned = labels.SORT.search(choice.caption) is not None
    pairs = [(old, new) for old, new in action.lists() if new.width > 1]
    changed = [(old, new) for old, new in pairs if old.rows != new.rows]
    # With no row moved, only the control's own state tells that the sort was made.
    now = next((each for each in action.after.controls if each.css == control.css), None)
    is_marked = bool(now and is_chosen(now, action.after) and not is_chosen(control, choice.before))
    waits = not is_asked and action is choice and any(map(applies, action.after.controls))
    is_made = (is_select or is_marked or is_asked) and not waits and not action.after.overlays
    for old, new in changed or (pairs if is_made else []):
        column = _column_named(label, new)
        reorders = _only_reorders(old, new)
        # The caption of a bar or a menu may be followed by controls of other kinds.
        is_a_key = is_select or reorders or direction or label in map(plain, new.headings)
        is_said = is_headed or is_asked or (is_captioned and bool(is_a_key))
        if column is not None and (is_said or direction or reorders):
            guessed = not values.mentions(label, new.heading(column)) and "price" not in label
            confirmed = is_said or (not guessed and (reorders or bool(direction)))
            stated = confirmed and (new.tabular or is_said)
            return Sort(old, new, column, choice.label, direction, stated, guessed, confirmed)
        # Cards name no columns, but have to stay the same ones whatever they are sorted by.
        is_plainly_one = (is_select and is_said) or (reorders and is_said)
        if is_plainly_one and changed and old is lists.main_list(action.before):
            column = _column_in_text_order(new)
            return Sort(old, new, column, choice.label, guessed=True, confirmed=True)
    return None


def _column_in_text_order(listing: Listing) -> int:
    """The one that alone accounts for the order of the rows, if it does so only as text."""
    orders = [Order(listing.column(i)) for i in range(listing.width)]
    if any(each.directions and len(set(each.cells)) > _BEYOND_CHANCE for each in orders):
        return UNKNOWN
    found = [
        index
        for index, each in enumerate(orders)
        if each.readings and each.as_text and len(set(each.cells)) > _BEYOND_CHANCE
    ]
    return found[0] if len(found) == 1 else UNKNOWN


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
        sure=sort.confirmed
        and not lists.may_hide_rows(new, action.after)
        and (has <= had or (complete and len(set(lists.identities(new))) <= had)),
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
            sure=sure and sort.confirmed,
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
            plainly = len(set(order.cells)) > 2 and not (turned or sort.guessed)
            yield broken("a sort's direction", title, sort.direction, sure=plainly)
    elif order.readings and order.as_text and len(set(order.cells)) >= 3:
        code = _CODES.search(plain(name)) or any(re.match(r"0\d+$", c) for c in order.cells)
        title = f'Sorting by "{name}" orders its {order.type} as text'
        yield broken(f"{order.type} sorted as text", title, sure=order.type == "dates" or not code)
    elif not _has_pinned_rows(sort) and (sort.stated or not _is_taken_back(action, sort)):
        if not order.readings and order.is_grouped and len(set(order.cells)) < len(order.cells):
            return
        named = labels.NAMES.search(plain(new.heading(sort.column) or "name")) is not None
        if order.readings or not order.is_grouped or named or len(order.cells) >= 6:
            title = f'Sorting by "{name}" does not put it in order'
            sure = not sort.guessed and _no_key_explains(sort, order, named=named)
            yield broken("a sort does not order", title, sure=sure)


def _no_key_explains(sort: Sort, order: Order, *, named: bool) -> bool:
    """A column may be sorted by what it does not show: a rank, an id, a login, a parent."""
    new = sort.new
    columns = [new.column(i) for i in range(new.width) if i != sort.column]
    blanks = [[str(values.is_blank(cell)) for cell in each] for each in columns]
    if is_ordered_in_parts(new.column(sort.column), [*columns, *blanks]):
        return False
    if order.readings:
        is_a_version = bool(directions_of(values.as_words(order.cells)))
        return order.type != "times" and not is_a_version
    # Whatever the key, like values have the same one. A time without its day does not.
    if not order.is_grouped:
        return not all(re.search(r"\d", cell) for cell in order.cells)
    # Names are their own key. The rows must have stayed, or gone by some other column.
    others = (Order(each) for each in columns)
    return named and (
        sort.old.rows == new.rows
        or any(each.directions and len(set(each.cells)) >= _BEYOND_CHANCE for each in others)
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
    end = next((i for i in range(3, len(cells)) if not directions_of([keys[:i]])), len(cells))
    return cells[max(0, end - 6) : end + 2]


def in_order(listing: Listing, column: int, order: Order, direction: int) -> Expectation:
    cell = lists.cell_css(listing, column)
    proper = order.proper()
    return rule("ordered", rows=listing.row_css, cell=cell, order=[*proper], direction=direction)
