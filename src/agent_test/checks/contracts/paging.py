"""Pages neither repeat nor skip rows, and carry on the order that the list is in."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.interaction import Interaction, quoted_list, rule, same_list
from agent_test.checks.contracts.order import Order
from agent_test.checks.contracts.sorting import UNKNOWN, sort_in
from agent_test.checks.contracts.values import plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Snapshot
from agent_test.policy.lexicon.browsing import MORE

_IN_A_RUN = 8  # rows numbered without a gap, after which a gap between two pages is no accident


def turns_a_page(action: Interaction) -> bool:
    control = action.control
    if not control or action.step.action != "click" or (control.row and control.row.tabular):
        return False
    if control.role in ("option", "menuitem", "radio", "tab", "combobox") or control.floating:
        return False
    return labels.turns_on(control) or labels.page_number(control) is not None


def _span(listing: Listing, page: Snapshot) -> lists.StatedCount | None:
    return next((each for each in lists.stated_counts(listing, page) if each.first), None)


def _rows(listing: Listing) -> list[str]:
    pairs = zip(lists.identities(listing), listing.links, strict=False)
    return [f"{text}\n{link}" for text, link in pairs]


def _names(rows: list[str]) -> list[str]:
    return [row.partition("\n")[0] for row in rows]


def pages(action: Interaction) -> Iterator[Symptom]:
    more = MORE.search(plain(action.label)) is not None
    if not action.control or not (more or turns_a_page(action)):
        return
    old = lists.main_list(action.before)
    new = next((new for each, new in action.lists() if each is old), None)
    if not old or not new or old.virtual or old.size > len(old.rows) or old.size < 2:
        return
    before, after = _rows(old), _rows(new)
    if len(set(before)) < len(before) or all(len(plain(each)) < 4 for each in before):
        return
    if after[: len(before)] == before and len(after) > len(before):
        again = [each for each in after[len(before) :] if each in before]
        yield from _repeats(action, new, again, sure=_are_the_same_records(old, again))
        return
    if more or not (action.stays or re.search(r"\bpage\b", action.after.url)):
        return
    onward = labels.turns_on(action.control) and action.label != "»"
    was, now = _span(old, action.before), _span(new, action.after)
    if before == after:
        numbers = lists.page_of(old, action.before), lists.page_of(new, action.after)
        if (was and now and was.first != now.first) or numbers[0] != numbers[1]:
            yield from _repeats(action, new, after)
        return
    again = [row for i, row in enumerate(after) if row in before and i not in new.pinned]
    pinned = again == before[: len(again)] == after[: len(again)] and len(again) < len(after)
    # A carousel moves on by one card, a calendar by a month, and a number may be a page's size.
    is_stated = bool(was or lists.page_of(old, action.before)) or any(
        labels.page_number(c) == 2 for c in lists.around(old, action.before)
    )
    resizes = not onward and (new.size > old.size or labels.page_number(action.control) == new.size)
    is_pager = (is_stated or (onward and old.tabular)) and not resizes
    if is_pager and not pinned and (onward or len(again) < len(after)):
        # A page may begin with the parents of its first row.
        at_the_seam = again == before[len(before) - len(again) :]
        is_context = again == after[: len(again)] and not at_the_seam
        sure = _are_the_same_records(old, again) and not is_context
        yield from _repeats(action, new, again, sure=sure and (is_stated or at_the_seam))
    if onward and not again:
        yield from _skips(action, old, new)
        yield from _keeps_the_order(action, old, new)


def _are_the_same_records(old: Listing, again: list[str]) -> bool:
    """Two entries of a log may read alike, unless something in a row names its record."""
    is_named = bool(lists.naming_columns(old)) or len(set(old.links)) == len(old.links)
    return is_named and all(re.search(r"[^\W\d]", each) for each in _names(again))


def _repeats(
    action: Interaction, new: Listing, again: list[str], *, sure: bool = True
) -> Iterator[Symptom]:
    if again:
        yield action.symptom(
            "pages do not join",
            f'"{action.label or "Next"}" shows rows again that were shown before',
            f"{len(again)} of its rows were there already: {quoted_list(_names(again))}.",
            "Each row is on one page.",
            new.css,
            rule("page-turned", rows=new.row_css),
            sure=sure,
        )


def _skips(action: Interaction, old: Listing, new: Listing) -> Iterator[Symptom]:
    title, expected = "Turning the pages skips rows", "Each row is on some page."
    was, now = _span(old, action.before), _span(new, action.after)
    if was and now and was.first and was.shown and now.first:
        due = was.first + was.shown
        if due < now.first < due + was.shown:
            detail = f'"{was.note.text}" is followed by "{now.note.text}".'
            test = rule("amount-shown", within=now.note.css, amount=str(due))
            yield action.symptom("pages do not join", title, detail, expected, now.note.css, test)
    for column in lists.naming_columns(old)[:2]:
        first, second = _serials(old.column(column)), _serials(lists.same_column(old, column, new))
        steps = {b - a for run in (first, second) for a, b in pairwise(run)}
        if len(first) < 5 or len(first + second) < _IN_A_RUN or not second:
            continue
        if steps in ({1}, {-1}) and (second[0] - first[-1]) * (step := steps.pop()) in (2, 3):
            ends = old.column(column)[-1], lists.same_column(old, column, new)[0]
            detail = f'The rows are numbered in a run, but one page ends with "{ends[0]}" and '
            detail += f'the next begins with "{ends[1]}".'
            test = lists.shows(new, [ends[0].replace(str(first[-1]), str(first[-1] + step))])
            # A record may have been deleted just there; then the total is short of it too.
            total = lists.length(old, action.before)
            sure = total is None or total > 12 * old.size
            yield action.symptom(
                "pages do not join", title, detail, expected, new.css, test, sure=sure
            )
    yield from _add_up(action, new)


def _serials(cells: list[str]) -> list[int]:
    found = [re.fullmatch(r"\D*(\d{1,12})", cell) for cell in cells]
    return [int(each[1]) for each in found if each] if all(found) else []


def _add_up(action: Interaction, last: Listing) -> Iterator[Symptom]:
    """At the last page, after all the others: were there as many rows as the list says?"""
    if any(labels.turns_on(c) and not c.disabled for c in lists.around(last, action.after)):
        return
    sizes, start = [last.size], action
    for earlier in (action, *action.history()):
        if not earlier.control or not labels.turns_on(earlier.control):
            break
        if (listing := same_list(last, earlier.before)) is None:
            return
        sizes.insert(0, listing.size)
        start = earlier
    first = same_list(last, start.before)
    assert first is not None
    span, number = _span(first, start.before), lists.page_of(first, start.before)
    backs = [c for c in lists.around(first, start.before) if labels.turns_back(c)]
    from_the_start = (span and span.first == 1) or (number and number[0] == 1)
    if not (from_the_start or (backs and all(each.disabled for each in backs))):
        return
    total = lists.length(first, start.before)
    if total and sum(sizes) < total <= sum(sizes) + max(len(sizes), sizes[0]) and not last.grouped:
        yield action.symptom(
            "pages do not join",
            "Turning the pages does not reach every row",
            f"The list says that it has {total} rows, but its pages have "
            f"{' + '.join(map(str, sizes))} = {sum(sizes)}, and there is no further one.",
            "Each row is on some page.",
            last.css,
            rule(
                "pages-add-up",
                rows=last.row_css,
                next=action.label,
                earlier=sum(sizes[:-1]),
                total=total,
            ),
            sure=not lists.may_hide_rows(first, start.before),
        )


def _keeps_the_order(action: Interaction, old: Listing, new: Listing) -> Iterator[Symptom]:
    sort = sort_in(action.previous) if action.previous else None
    sort = sort if sort and sort.column != UNKNOWN else None
    if not sort or sort.new != old or old.grouped or old.pinned:
        return
    cells = old.column(sort.column), lists.same_column(old, sort.column, new)
    first, both = Order(cells[0]), Order(cells[0] + cells[1])
    if len(first.directions) != 1 or len(set(first.cells)) < 4 or both.directions:
        return
    if first.type == both.type and not both.as_text and (both.readings or len(set(cells[0])) > 6):
        direction = first.directions.pop()
        yield action.symptom(
            "a sort ends with the page",
            f'The sort by "{sort.name}" does not carry on to the next page',
            f"One page ends with {quoted_list(cells[0][-3:])}; "
            f"the next has {quoted_list(cells[1])}.",
            "The next page goes on where this one ends.",
            new.css,
            rule(
                "order-goes-on",
                rows=new.row_css,
                cell=lists.cell_css(old, sort.column),
                order=[*both.proper()[::direction]],
            ),
            sure=sort.confirmed and not sort.guessed,
        )
