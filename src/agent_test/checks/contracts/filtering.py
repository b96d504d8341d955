"""A filter leaves the rows that match it and no others, for as long as it is set."""

import re
from collections.abc import Iterator
from itertools import islice

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.choices import (
    UMBRELLA,
    FilterChoice,
    choice_in,
    contradicts,
    is_box,
    values_in,
)
from agent_test.checks.contracts.interaction import (
    Interaction,
    applies,
    is_chosen,
    may_wait_for_a_button,
    quoted_list,
    rule,
    same_list,
)
from agent_test.checks.contracts.paging import turns_a_page
from agent_test.checks.contracts.values import mentions, plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Snapshot
from agent_test.model.patterns import query_of

# The values of such a column exclude each other. A category or a project may have others below it.
_OF_STATES = re.compile(r"\b(stat(e|us|ut|o)|estado|état|zustand)\b|状态|статус")


def _matches(choice: FilterChoice, listing: Listing) -> list[bool]:
    """A card may hold the value in any of its parts, as it does with tags."""
    if listing.tabular:
        found = [choice.value in values_in(cell) for cell in listing.column(choice.column)]
    else:
        found = [any(choice.value in values_in(cell) for cell in row) for row in listing.rows]
    return [each != choice.hides for each in found]


def _strays(choice: FilterChoice, listing: Listing) -> list[tuple[int, str]]:
    cells = lists.same_column(choice.listing, choice.column, listing)
    rows = enumerate(zip(cells, _matches(choice, listing), strict=False))
    return [(i, cell) for i, (cell, fits) in rows if not fits and i not in listing.pinned]


def filters(action: Interaction) -> Iterator[Symptom]:
    origin = action.origin
    choice = choice_in(origin)
    if choice is None:
        yield from _stays_set(action)
        return
    old, new, control = choice.listing, same_list(choice.listing, action.after), choice.control
    if not action.stays and (control.shared or not (new and new.tabular)):
        return
    if action.opens_an_overlay or (new and new.grouped):
        return
    if _adds_to_others(origin, choice) or (new and _widens(action, choice, new)):
        return
    if new and new.rows == old.rows:
        yield from _is_not_ignored(action, origin, choice, new)
        return
    if new and not any(_matches(choice, new)) and _hides_instead(choice, new):
        return
    if new:
        yield from _leaves_no_strays(action, choice, new)
    cells = enumerate(old.column(choice.column))
    wanted = [i for i, cell in cells if (choice.value in values_in(cell)) != choice.hides]
    if new is None and not choice.offers_all:
        return
    whole = new is None or not new.size or lists.length(new, action.after) == new.size
    lost = lists.missing(old, new, wanted)
    if new is None:  # one or two rows may not look like a list
        lost = [name for name in lost if not mentions(action.after.contents.text, name)]
    if whole and lost and not origin.has_unsent_input:
        yield action.symptom(
            f"the filter of {old.heading(choice.column)} hides matches",
            f'The filter "{choice.label}" hides rows that match it',
            f"Before it was set, these rows {'did not say' if choice.hides else 'said'} "
            f'"{choice.value}": {quoted_list(lost)}. '
            f"Now the list has {new.size if new else 0} rows, and they are not among them.",
            "A filter keeps every row that matches it.",
            new.css if new else control.css,
            lists.shows(old, lost),
            sure=_is_confirmed(action, choice, new)
            and not (new and lists.may_be_cut(new) and new.size >= old.size)
            and not (new and lists.may_hide_rows(new, action.after)),
        )


def _is_confirmed(action: Interaction, choice: FilterChoice, new: Listing | None) -> bool:
    """Whether more than its label says that it has filtered this list by this column."""
    if not choice.named:
        return False
    if action.asks_for(choice.value) and (new or choice.control.dialog is None):
        return True
    if not action.stays:
        return False
    narrowed = new is not None and any(_matches(choice, new))
    narrowed = narrowed and new is not None and _share(choice, new) > _share(choice, choice.listing)
    is_set = _is_still_set(choice, action.after) or choice.control.role == "option"
    # Tabs have a chosen one too, and each may have a list of its own.
    return narrowed or (choice.offers_all and is_set and choice.control.dialog is None)


def _share(choice: FilterChoice, listing: Listing) -> float:
    return sum(_matches(choice, listing)) / max(len(listing.rows), 1)


def _widens(action: Interaction, choice: FilterChoice, new: Listing) -> bool:
    """A box such as "Archived" may add its rows to those that are shown."""
    had, has = lists.length(choice.listing, action.origin.before), lists.length(new, action.after)
    return is_box(choice.control) and (has or new.size) > (had or choice.listing.size)


def _adds_to_others(action: Interaction, choice: FilterChoice) -> bool:
    """Whether several values of this filter may be set at once, and are."""
    control, after = choice.control, action.after
    if control.gesture == "select":
        return control.role == "listbox"
    names = [name for name, _ in query_of(after.url)]
    marked = {
        labels.without_count(each.name)
        for each in after.controls
        if each.role == control.role and is_chosen(each, after)
    }
    marked = {name for name in marked if not labels.ALL.search(name)}
    if marked & choice.others or len(set(names)) < len(names):
        return True
    if choice.value in marked or control.href:
        return False
    earlier = (labels.without_count(each.label) for each in action.history())
    return not choice.offers_all and any(label in choice.others for label in earlier)


def _hides_instead(choice: FilterChoice, new: Listing) -> bool:
    """The entries of a legend take their own rows away."""
    return not choice.offers_all and choice.control.gesture == "click" and bool(new.size)


def _is_not_ignored(
    action: Interaction, origin: Interaction, choice: FilterChoice, new: Listing
) -> Iterator[Symptom]:
    strays = _strays(choice, new)
    if not any(values_in(cell) & choice.others for _, cell in strays) or not choice.offers_all:
        return
    buttons = [c for c in lists.around(new, action.after) if c.role == "button" and c.on is None]
    sendable = any(applies(c) or labels.SENDS.search(plain(c.name)) for c in buttons)
    sendable = sendable or may_wait_for_a_button(choice.control, action.after)
    is_sent = action is not origin or action.seen.arrived or action.asks_for(choice.value)
    waits = sendable and not is_sent
    elsewhere = any(old.rows != now.rows for old, now in action.lists() if now.width > 1)
    if not action.seen.arrived and not choice.control.floating:
        elsewhere |= action.before.digest != action.after.digest
    # A button that changes nothing at all is another check's.
    dead = action.step.action == "click" and not action.seen.changed and not action.applies
    if not (waits or elsewhere or dead or action.after.overlays or choice.control.dialog):
        yield from _leaves_no_strays(action, choice, new)


def _leaves_no_strays(action: Interaction, choice: FilterChoice, new: Listing) -> Iterator[Symptom]:
    strays, old = _strays(choice, new), choice.listing
    twice = any(all(choice.value in values_in(c) for c in new.column(i)) for i in range(new.width))
    if not strays or (twice and not choice.hides):
        return
    rivals = [cell for _, cell in strays if values_in(cell) & choice.others]
    is_a_value = any(_matches(choice, old)) or any(_matches(choice, new))
    if not rivals and not (is_a_value and not any(mentions(c, choice.value) for _, c in strays)):
        return
    if not is_a_value and (new.rows != old.rows or UMBRELLA.fullmatch(choice.value)):
        return
    count = len(strays)
    pinned = count <= 3 and strays[-1][0] == count - 1 and old.rows[:count] == new.rows[:count]
    # A row may match by another of its cells, or by one of the tags that "+2" stands for.
    is_explained = not choice.hides and all(
        mentions(" ".join(c for c in new.rows[i] if c != cell), choice.value)
        or re.search(r"\+ ?\d|…", cell)
        for i, cell in strays
    )
    sure = bool(rivals) and _is_confirmed(action, choice, new) and not is_explained
    sure = sure and not _may_take_in(choice, new, rivals)
    yield _stray_rows(action, choice, new, "", sure=sure and not (pinned and count < new.size))


def _may_take_in(choice: FilterChoice, new: Listing, rivals: list[str]) -> bool:
    """Whether the filter has worked, and the other values that it left may be kinds of its own."""
    old = choice.listing
    if choice.hides or new.rows == old.rows or not any(_matches(choice, new)):
        return False
    if any(contradicts(cell, choice.value) for cell in rivals):
        return False
    if UMBRELLA.fullmatch(choice.value):
        return True
    had = old.column(choice.column)
    has = lists.same_column(old, choice.column, new)
    keeps_them_all = all(has.count(cell) >= had.count(cell) for cell in rivals)
    return keeps_them_all and not _OF_STATES.search(plain(old.heading(choice.column)))


def _stray_rows(
    action: Interaction, choice: FilterChoice, new: Listing, when: str, *, sure: bool
) -> Symptom:
    strays, heading = _strays(choice, new), choice.listing.heading(choice.column)
    cell = lists.cell_css(choice.listing, choice.column)
    negated = {"absent": True} if choice.hides else {}
    return action.symptom(
        f"the filter of {heading} leaves strays{when}",
        f'The filter "{choice.label}" shows rows that do not match it{when}',
        f'With "{choice.label}" chosen, {len(strays)} of {len(new.rows)} rows say '
        f"{quoted_list(list(dict.fromkeys(cell for _, cell in strays)))}"
        + (f' under "{heading}".' if heading else "."),
        f'{"No" if choice.hides else "Every"} row says "{choice.value}".',
        new.css,
        rule("rows-match", rows=new.row_css, cell=cell, value=choice.value, **negated),
        sure=sure,
    )


def _stays_set(action: Interaction) -> Iterator[Symptom]:
    """Turning the page, sorting or searching does not bring back what the filter took away."""
    typed = (
        action.step.action in ("fill", "press")
        and action.control
        and labels.searches(action.control)
    )
    paged = turns_a_page(action)
    if not (paged or typed or action.in_heading):
        return
    for earlier in islice(action.history(), 3):
        if choice := choice_in(earlier):
            break
        if not (earlier.applies or earlier.step.action == "fill"):
            return
    else:
        return
    old, new = same_list(choice.listing, action.before), same_list(choice.listing, action.after)
    if not old or not new or not old.rows or _strays(choice, old):
        return
    if not _strays(choice, choice.listing) or not (paged or _is_still_set(choice, action.after)):
        return
    if any(values_in(cell) & choice.others for _, cell in _strays(choice, new)):
        when = " on the next page" if paged else " after a search" if typed else " after a sort"
        sure = choice.named and (not paged or not UMBRELLA.fullmatch(choice.value) or old.size > 7)
        rivals = [cell for _, cell in _strays(choice, new)]
        # Values that were not there before may be kinds of the chosen one.
        is_lost = not set(rivals).isdisjoint(choice.listing.column(choice.column))
        yield _stray_rows(action, choice, new, when, sure=sure and is_lost)


def _is_still_set(choice: FilterChoice, page: Snapshot) -> bool:
    now = next((each for each in page.controls if each.css == choice.control.css), None)
    if now and now.gesture == "select" and now.entry:
        return now.entry.value == choice.label
    return now is not None and is_chosen(now, page)
