"""A filter leaves the rows that match it and no others, for as long as it is set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.interaction import (
    Interaction,
    applies,
    is_chosen,
    quoted_list,
    rule,
    same_list,
)
from agent_test.checks.contracts.paging import turns_a_page
from agent_test.checks.contracts.values import mentions, plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import HEADING, Listing
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of

# These may stand for several values: "Unpaid" takes in "Overdue", and "Warning" what is worse.
_UMBRELLA = re.compile(
    r"open|active|un\w+|pending|closed|outstanding|current|done|completed?|due|in stock|available"
    r"|other|debug|info|warn(ing)?|error|upcoming|in progress"
)
_NOT_EQUALITY = re.compile(
    r"\b(min|max|minimum|maximum|least|above|below|up to|exclude|hide|not|except|sort|group"
    r"|highlight|set|change|mark|move|assign|bulk|actions?|currency|language|compare)\b"
)
_ANY_NAME = labels.stems("filter filters show view select choose all any")
_NO_VOCABULARY = re.compile(r"yes|no|true|false|on|off|[\d ]*")


@dataclass(frozen=True)
class FilterChoice:
    """A value that was chosen among others, and the column that holds such values."""

    control: Control
    label: str
    value: str
    others: frozenset[str]
    offers_all: bool
    listing: Listing  # as it was before
    column: int
    named: bool  # nothing in the control's name speaks of another column


def options_beside(control: Control, page: Snapshot) -> list[str]:
    if control.gesture == "select" and control.entry:
        return [control.entry.value or "all", *control.entry.options]
    return [each.name for each in peers(control, page)]


def peers(control: Control, page: Snapshot) -> list[Control]:
    """The controls of its bar or list, itself included."""
    alike = [c for c in page.controls if (c.role, c.gesture) == (control.role, control.gesture)]
    path = control.css.split(" > ")
    for depth in range(1, 4):
        near = [c for c in alike if c.css.split(" > ")[:-depth] == path[:-depth] != []]
        if len(near) > 1:
            return near
    return [each for each in alike if each.shape == control.shape]


def _parts(cell: str) -> set[str]:
    return {plain(cell), *map(plain, re.split(r"[\n,;·|]", cell))} - {""}


def _holds_data(listing: Listing) -> bool:
    """The values of another filter make a list too, with or without their counts."""
    wordy = [
        i for i in range(listing.width) if re.search(r"[^\W\d]|[$€£]", "".join(listing.column(i)))
    ]
    return not listing.aside and (listing.tabular or len(wordy) > 1)


def choice_of(control: Control, label: str, page: Snapshot) -> FilterChoice | None:
    """What choosing `label` would filter, if it looks like a filter at all."""
    if control.role in ("textbox", "searchbox") or (control.row and control.row.tabular):
        return None
    name = labels.prompt_of(control) if control.gesture == "select" else ""
    if labels.ALL.search(plain(label)) or _NOT_EQUALITY.search(f"{name} {plain(label)}"):
        return None
    options = options_beside(control, page)
    offers_all = any(labels.ALL.search(plain(each)) for each in options)
    place = page.contents.places.get(control.ref)
    best: tuple[int, FilterChoice] | None = None
    for index, listing in enumerate(page.contents.lists):
        if not _holds_data(listing) or (place and place.listing == index and place.row != HEADING):
            continue
        for column in range(listing.width):
            known = {part for cell in set(listing.column(column)) for part in _parts(cell)}
            value, *others = (
                plain(each) if plain(each) in known else labels.without_count(each)
                for each in (label, *options)
            )
            heading = labels.stems(listing.heading(column))
            by_name = bool(heading & labels.stems(name))
            hits = len({value, *others} & known)
            if not value or not hits or (_NO_VOCABULARY.fullmatch(value) and not by_name):
                continue
            lone = control.role in ("checkbox", "switch") and "only" in plain(label)
            if hits + offers_all + by_name + lone < 2:
                continue
            named = by_name or not heading or labels.stems(name) <= _ANY_NAME
            rest = frozenset(others) - {value}
            choice = FilterChoice(control, label, value, rest, offers_all, listing, column, named)
            score = hits + 100 * by_name + 10 * listing.tabular
            if best is None or score > best[0]:
                best = score, choice
    return best[1] if best else None


def choice_in(action: Interaction) -> FilterChoice | None:
    if not action.control or not action.label or (action.in_heading and not action.control.entry):
        return None
    # A second click on a chip or a box takes it back.
    if action.step.action == "click" and is_chosen(action.control, action.before):
        return None
    return choice_of(action.control, action.label, action.before)


def _matches(choice: FilterChoice, listing: Listing) -> list[bool]:
    """A card may hold the value in any of its parts, as it does with tags."""
    if listing.tabular:
        return [choice.value in _parts(cell) for cell in listing.column(choice.column)]
    return [any(choice.value in _parts(cell) for cell in row) for row in listing.rows]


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
    if _adds_to_others(origin, choice):
        return
    if new and new.rows == old.rows:
        yield from _is_not_ignored(action, origin, choice, new)
        return
    if new and not any(_matches(choice, new)) and _hides_instead(choice, new):
        return
    if new:
        yield from _leaves_no_strays(action, choice, new)
    wanted = [i for i, fits in enumerate(_matches(choice, old)) if fits]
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
            f'Before it was set, these rows said "{choice.value}": {quoted_list(lost)}. '
            f"Now the list has {new.size if new else 0} rows, and they are not among them.",
            "A filter keeps every row that matches it.",
            new.css if new else control.css,
            lists.shows(old, lost),
            sure=choice.named and not (new and lists.may_be_cut(new) and new.size >= old.size),
        )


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
    if not any(_parts(cell) & choice.others for _, cell in strays) or not choice.offers_all:
        return
    buttons = [c for c in lists.around(new, action.after) if c.role == "button" and c.on is None]
    sendable = any(applies(c) or labels.SENDS.search(plain(c.name)) for c in buttons)
    waits = action is origin and not action.seen.arrived and sendable
    elsewhere = any(old.rows != now.rows for old, now in action.lists() if now.width > 1)
    if not action.seen.arrived and not choice.control.floating:
        elsewhere |= action.before.digest != action.after.digest
    # A button that changes nothing at all is another check's.
    dead = action.step.action == "click" and not action.seen.changed and not action.applies
    if not (waits or elsewhere or dead or action.after.overlays or choice.control.dialog):
        yield from _leaves_no_strays(action, choice, new)


def _leaves_no_strays(action: Interaction, choice: FilterChoice, new: Listing) -> Iterator[Symptom]:
    strays, old = _strays(choice, new), choice.listing
    twice = any(all(choice.value in _parts(c) for c in new.column(i)) for i in range(new.width))
    if not strays or twice:
        return
    rivals = [cell for _, cell in strays if _parts(cell) & choice.others]
    is_a_value = any(_matches(choice, old)) or any(_matches(choice, new))
    if not rivals and not (is_a_value and not any(mentions(c, choice.value) for _, c in strays)):
        return
    if not is_a_value and (new.rows != old.rows or _UMBRELLA.fullmatch(choice.value)):
        return
    count = len(strays)
    pinned = count <= 3 and strays[-1][0] == count - 1 and old.rows[:count] == new.rows[:count]
    takes_in = (
        _UMBRELLA.fullmatch(choice.value) is not None
        and any(_matches(choice, new))
        and new.rows != old.rows
        and not any(choice.value in plain(cell) for cell in rivals)
    )
    sure = bool(rivals) and choice.named and not takes_in
    yield _stray_rows(action, choice, new, "", sure=sure and not (pinned and count < new.size))


def _stray_rows(
    action: Interaction, choice: FilterChoice, new: Listing, when: str, *, sure: bool
) -> Symptom:
    strays, heading = _strays(choice, new), choice.listing.heading(choice.column)
    cell = lists.cell_css(choice.listing, choice.column)
    return action.symptom(
        f"the filter of {heading} leaves strays{when}",
        f'The filter "{choice.label}" shows rows that do not match it{when}',
        f'With "{choice.label}" chosen, {len(strays)} of {len(new.rows)} rows say '
        f"{quoted_list(list(dict.fromkeys(cell for _, cell in strays)))}"
        + (f' under "{heading}".' if heading else "."),
        f'Every row says "{choice.value}".',
        new.css,
        rule("rows-match", rows=new.row_css, cell=cell, value=choice.value),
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
    if any(_parts(cell) & choice.others for _, cell in _strays(choice, new)):
        when = " on the next page" if paged else " after a search" if typed else " after a sort"
        sure = choice.named and (not paged or not _UMBRELLA.fullmatch(choice.value) or old.size > 7)
        yield _stray_rows(action, choice, new, when, sure=sure)


def _is_still_set(choice: FilterChoice, page: Snapshot) -> bool:
    now = next((each for each in page.controls if each.css == choice.control.css), None)
    if now and now.gesture == "select" and now.entry:
        return now.entry.value == choice.label
    return now is not None and is_chosen(now, page)
