"""Tells which controls choose a value of a list's column, as a filter does."""

import re
from dataclasses import dataclass

from agent_test.checks.contracts import labels
from agent_test.checks.contracts.interaction import Interaction, is_chosen
from agent_test.checks.contracts.values import mentions, plain
from agent_test.model.listings import HEADING, Listing
from agent_test.model.page import Control, Snapshot
from agent_test.policy.lexicon.browsing import SEARCH

# These may stand for several values: "Unpaid" takes in "Overdue", and "Warning" what is worse.
UMBRELLA = re.compile(
    r"open|active|un\w+|pending|closed|outstanding|current|done|completed?|due|in stock|available"
    r"|other|debug|info|warn(ing)?|error|upcoming|in progress"
)
_YES, _NO = {"yes", "true", "ja", "oui", "sí"}, {"no", "false", "nein", "non"}
_FEW_VALUES = 6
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
    hides: bool = False  # it takes the rows with this value away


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


def values_in(cell: str) -> set[str]:
    """The whole cell, and each item if it holds a list such as tags."""
    return {plain(cell), *map(plain, re.split(r"[\n,;·|]", cell))} - {""}


def is_box(control: Control) -> bool:
    return control.role in ("checkbox", "switch", "menuitemcheckbox")


def contradicts(cell: str, value: str) -> bool:
    """Whether it cannot be one of the states that `value` takes in: "Inactive", or "Closed"."""
    has_ended = labels.ENDED.search(plain(cell)) and not labels.ENDED.search(value)
    return value in plain(cell) or bool(has_ended and UMBRELLA.fullmatch(value))


def _holds_data(listing: Listing) -> bool:
    """The values of another filter make a list too, with or without their counts."""
    wordy = [
        i for i in range(listing.width) if re.search(r"[^\W\d]|[$€£]", "".join(listing.column(i)))
    ]
    return not listing.aside and (listing.tabular or len(wordy) > 1)


def _lists_in_reach(control: Control, page: Snapshot) -> list[Listing]:
    """A dialog that has a list of its own does not filter the one behind it."""
    place = page.contents.places.get(control.ref)
    found = [
        each
        for index, each in enumerate(page.contents.lists)
        if _holds_data(each) and not (place and place.listing == index and place.row != HEADING)
    ]
    own = [each for each in found if each.in_dialog]
    if control.dialog is None:
        return found
    return own or ([] if control.role == "link" else found)


def choice_of(control: Control, label: str, page: Snapshot) -> FilterChoice | None:
    """What choosing `label` would filter, if it looks like a filter at all."""
    if control.role in ("textbox", "searchbox") or (control.row and control.row.tabular):
        return None
    caption = plain(page.contents.captions.get(control.ref, ""))
    name = labels.prompt_of(control) if control.gesture == "select" else ""
    if is_box(control) and (labels.ONLY.search(plain(label)) or labels.HIDES.search(plain(label))):
        return _choice_of_a_box(control, label, page)
    if labels.ALL.search(plain(label)) or _NOT_EQUALITY.search(f"{name or caption} {plain(label)}"):
        return None
    options = options_beside(control, page)
    has_all = any(labels.ALL.search(plain(each)) for each in options)
    # With no box ticked, a filter's group shows everything.
    is_unset = is_box(control) and not any(each.on for each in peers(control, page))
    best: tuple[int, FilterChoice] | None = None
    for listing in _lists_in_reach(control, page):
        columns = [
            {part for cell in set(listing.column(i)) for part in values_in(cell)}
            for i in range(listing.width)
        ]
        for column, known in enumerate(columns):
            value, *others = (
                plain(each) if plain(each) in known else labels.without_count(each)
                for each in (label, *options)
            )
            heading = labels.stems(listing.heading(column))
            by_name = bool(heading & labels.stems(f"{name} {caption}"))
            hits = len({value, *others} & known)
            if not value or not hits or (_NO_VOCABULARY.fullmatch(value) and not by_name):
                continue
            if hits + has_all + by_name < 2:
                continue
            # A person may be a row's author and another row's assignee.
            twice = listing.tabular and sum(value in each for each in columns) > 1
            named = by_name or (not twice and (not heading or labels.stems(name) <= _ANY_NAME))
            offers_all = has_all or (is_unset and (by_name or bool(SEARCH.search(caption))))
            rest = frozenset(others) - {value}
            choice = FilterChoice(control, label, value, rest, offers_all, listing, column, named)
            score = hits + 100 * by_name + 10 * listing.tabular
            if best is None or score > best[0]:
                best = score, choice
    return best[1] if best else None


def _choice_of_a_box(control: Control, label: str, page: Snapshot) -> FilterChoice | None:
    """Such as "Only open tickets", "Hide archived", or "Paid only" by a column of yes and no."""
    hides = labels.HIDES.search(plain(label)) is not None
    if _NOT_EQUALITY.search(labels.HIDES.sub("", plain(label))) or mentions(label, "non"):
        return None
    found = []
    for listing in _lists_in_reach(control, page):
        for column in range(listing.width):
            cells = listing.column(column)
            known = {plain(each) for each in cells} - {""}
            if len(known) > min(_FEW_VALUES, len(cells) - 1):
                continue
            if known <= _YES | _NO:
                said = known & _YES if mentions(label, listing.heading(column)) else set()
            else:
                said = {e for e in known if mentions(label, e) and not _NO_VOCABULARY.fullmatch(e)}
            if not said:
                continue
            value = max(said, key=len)
            rest = known - {value}
            if UMBRELLA.fullmatch(value):
                rest = {each for each in rest if contradicts(each, value)}
            others = frozenset({value} if hides else rest)
            found.append(
                FilterChoice(control, label, value, others, True, listing, column, True, hides)
            )
    return found[0] if len(found) == 1 else None


def choice_in(action: Interaction) -> FilterChoice | None:
    if not action.control or not action.label or (action.in_heading and not action.control.entry):
        return None
    # A second click on a chip or a box takes it back.
    if action.step.action == "click" and is_chosen(action.control, action.before):
        return None
    return choice_of(action.control, action.label, action.before)
