"""Recognises the widgets of a page that have a contract: pagers, sorts, filters and openers."""

import re
from collections.abc import Callable, Iterable

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.choices import choice_of, is_box, peers
from agent_test.checks.contracts.records import opens_a_record
from agent_test.checks.contracts.searching import NUMBERING
from agent_test.checks.contracts.values import plain
from agent_test.model.listings import HEADING, Listing
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path
from agent_test.policy import lexicon
from agent_test.sweep.links import is_harmless

MAX_VALUES = 5


def is_usable(control: Control) -> bool:
    if control.disabled or control.frame or control.gesture in ("hover", "rightclick"):
        return False
    return is_harmless(control)


def first_usable(controls: Iterable[Control], test: Callable[[Control], object]) -> Control | None:
    return next((each for each in controls if test(each) and is_usable(each)), None)


def facets_of(home: Snapshot, listing: Listing, usable: list[Control]) -> list[Control]:
    """Controls outside the list that bear a column's name, and may unfold a count of its values."""
    names = {plain(each) for each in listing.headings} - {""}
    found = [
        each
        for each in usable
        if plain(each.name) in names and each.gesture == "click"
        if not (
            each.heading or each.shared or each.entry or each.on or each.ref in home.contents.places
        )
        if not each.href or route_path(each.href) == route_path(home.url)
    ]
    # The fewer values a column has, the likelier it is to be filtered by.
    values = {plain(name): len(set(listing.column(i))) for i, name in enumerate(listing.headings)}
    return sorted(found, key=lambda each: values[plain(each.name)])


def next_page(page: Snapshot) -> Control | None:
    listing = lists.main_list(page)
    found = [c for c in lists.around(listing, page) if labels.turns_on(c)] if listing else []
    return first_usable(
        sorted(found, key=lambda c: c.name == "»"), lambda c: not (c.floating or c.submits)
    )


def headings_of(page: Snapshot) -> dict[int, Control]:
    """For each column of the main list, the control that bears its name."""
    listing, found = lists.main_list(page), dict[int, Control]()
    for control in page.controls:
        place = page.contents.places.get(control.ref)
        if (
            listing
            and place
            and place.row == HEADING
            and page.contents.lists[place.listing] is listing
        ):
            name = plain(listing.heading(place.column))
            if name and name in plain(control.name) and not control.entry and is_usable(control):
                found.setdefault(place.column, control)
    return found


def sorters_of(home: Snapshot, usable: list[Control]) -> list[Control]:
    """The selects and buttons outside the main list's headings that say that they sort."""
    listing = lists.main_list(home)
    outside = {each.ref for each in lists.around(listing, home)} if listing else set()

    def sorts(control: Control) -> bool:
        said = f"{labels.prompt_of(control)} {plain(home.contents.captions.get(control.ref, ''))}"
        if control.entry and control.gesture == "select":
            said += " " + plain(" ".join(control.entry.options))
            return any(each.search(said) for each in (labels.SORT, labels.UP, labels.DOWN))
        return control.gesture == "click" and labels.SORT.search(said) is not None

    return [each for each in usable if each.ref in outside and not each.shared and sorts(each)]


def opener_of(page: Snapshot, row: int) -> Control | None:
    listing = lists.main_list(page)

    def opens(control: Control) -> bool:
        place = page.contents.places.get(control.ref)
        if not listing or not place or page.contents.lists[place.listing] is not listing:
            return False
        plainly = (
            control.href
            or control.role in ("row", "generic")
            or labels.OPENS.search(plain(control.name))
        )
        return bool(plainly) and place.row == row and opens_a_record(control, listing, *place[1:])

    return first_usable(
        page.controls, lambda control: control.gesture == "click" and opens(control)
    )


def things_to_find(box: Control, listing: Listing) -> list[str]:
    said = labels.stems(labels.prompt_of(box))
    row = listing.rows[len(listing.rows) * 2 // 3]

    def rank(column: int) -> tuple[bool, ...]:
        heading = listing.heading(column)
        titled = re.search(r"\bh[2-5]:", lists.cell_css(listing, column) or "")
        return not said & labels.stems(heading), not (labels.NAMES.search(plain(heading)) or titled)

    texts: list[str] = []
    for column in sorted(range(len(row)), key=rank):
        line = next((each for each in row[column].split("\n") if len(each) > 3), "")
        line = NUMBERING.sub("", line)
        fits = (
            re.search(r"[^\W\d]{3}", line) and len(line) <= 60 and not line.endswith(("…", "..."))
        )
        if fits and not lexicon.is_destructive(line) and (not texts or not rank(column)[0]):
            texts.append(line)
    return [*texts[:1], *(each.lower() for each in texts[:1] if each != each.lower()), *texts[1:3]]


def filters_of(home: Snapshot, usable: list[Control]) -> list[tuple[Control, list[str]]]:
    """One control of each filter, with the values that it offers."""
    found: list[tuple[Control, list[str]]] = []
    passed: set[str] = set()
    for control in [each for each in usable if not (each.row and each.row.tabular)][:120]:
        if control.css in passed or control.heading or control.gesture == "fill":
            continue
        if control.entry and control.gesture == "select":
            values = [each for each in control.entry.options[:12] if choice_of(control, each, home)]
        elif control.role == "combobox" and not control.shared:
            found.append((control, []))  # its values are known once it is open
            continue
        elif control.name and choice_of(control, control.name, home):
            is_lone = is_box(control) and any(
                each.search(plain(control.name)) for each in (labels.ONLY, labels.HIDES)
            )
            bar = [control] if is_lone else peers(control, home)
            passed.update(each.css for each in bar)
            values = [c.name for c in bar if not c.on and not labels.ALL.search(plain(c.name))]
        else:
            continue
        if values := [each for each in values if not lexicon.is_destructive(each)]:
            found.append((control, values[:MAX_VALUES]))
    return sorted(found, key=lambda each: not each[1])


def may_filter(control: Control) -> bool:
    is_unset = is_box(control) and bool(control.name) and not control.on
    return is_unset and not (control.row or control.heading or control.shared)
