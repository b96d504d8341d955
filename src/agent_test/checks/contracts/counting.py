"""A count agrees with what it counts: the list beside it, or the list that it leads to."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.choices import choice_in, peers
from agent_test.checks.contracts.interaction import Interaction, applies, is_chosen, rule, same_list
from agent_test.checks.contracts.values import as_numbers, mentions, plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of, route_path

_LEADING = re.compile(
    rf"(?:view |see |show )?(?:all )?({lists.NUMBER})((?: [^\W\d]+){{1,3}})", re.IGNORECASE
)
# A bare number such as that of "April 2024" is a year.
_TRAILING = re.compile(r"(.*[^\W\d])\W*?(?: ?\((\d[\d,]*)\)|[ ·:]+(?!(?:19|20)\d\d$)(\d[\d,]*))")
# Such a badge counts what wants attention, and not all that there is.
_OF_THE_UNSEEN = re.compile(r"inbox|mail|messag|notif|alert|unread|new|chat|updat|cart|basket|bag")
_OF_TIME = re.compile(r"\b(second|minute|hour|day|week|month|year)s?\b", re.IGNORECASE)
_ROWS = labels.stems("rows results records entries items")


def counts(action: Interaction) -> Iterator[Symptom]:
    page = action.after
    for listing in page.contents.lists:
        if listing.virtual or listing.grouped or listing.aside or listing.width < 2:
            continue
        claims = lists.stated_counts(listing, page)
        for claim in claims:
            said = claim.total if claim.shown is None else claim.shown
            if said in (listing.size, listing.size - len(listing.pinned)):
                continue
            if lists.is_shared_out(said, listing, page) or _is_of_a_level(claim, claims):
                continue
            sure = _miscounts(action, listing, claim, said)
            if sure is not None:
                yield action.symptom(
                    "pages do not join" if claim.first else "a count is wrong",
                    f'"{claim.note.text}" stands by a list of {listing.size} rows',
                    f'The page says "{claim.note.text}", which makes {said}; '
                    f"the list has {listing.size}.",
                    "The count agrees with the list.",
                    claim.note.css,
                    rule(
                        "count-agrees",
                        rows=listing.row_css,
                        count=claim.note.css,
                        span=bool(claim.first),
                    ),
                    sure=sure and not _may_count_otherwise(said, listing, page),
                )


def _is_of_a_level(claim: lists.StatedCount, claims: list[lists.StatedCount]) -> bool:
    """Whether the same words stand by the list with other figures, as at each level of a tree."""
    words = labels.stems(re.sub(r"\d", "", claim.note.text))
    alike = (each for each in claims if labels.stems(re.sub(r"\d", "", each.note.text)) == words)
    return claim.shown is None and any(each.total != claim.total for each in alike)


def _may_count_otherwise(said: int, listing: Listing, page: Snapshot) -> bool:
    """Whether the page offers a reading under which the count is right."""
    if said > listing.size:
        return lists.may_hide_rows(listing, page)
    # A record may take two rows, or some rows may be of a kind that is not counted.
    kinds = lists.kinds_of_rows(listing)
    return listing.size == 2 * said > 2 or any(len(each) == said for each in kinds)


def _miscounts(
    action: Interaction, listing: Listing, claim: lists.StatedCount, said: int
) -> bool | None:
    """Whether the count is surely wrong; None if it is likely to be right."""
    page, size = action.after, listing.size
    # One row may only say that there are none, and a row may have unfolded into two.
    if (size == 1 and not said) or any(
        each.on and each.row for each in page.controls if not each.entry
    ):
        return None
    if claim.first or (claim.shown is not None and claim.of_results):
        # "Showing 12 of 40" may count the matches on all pages.
        paged = not claim.first and said > size and not lists.is_whole(listing, page)
        return None if paged else listing.tabular or size > 0
    if any(
        said == sum(each) for i in range(listing.width) for each in as_numbers(listing.column(i))
    ):
        return None  # "5 items" may add up quantities
    if said < size:
        return claim.shown is None and not _counts_a_kind(listing, said)
    if not lists.is_whole(listing, page) or (lists.is_cut(listing, action) and said > size + 1):
        return None
    if claim.of_results:
        return True
    if action.step.action != "navigate" or query_of(page.url) or is_narrowed(page):
        return None  # it may count all there is, whatever the filter
    return claim.shown is None and size > 0 and said <= size + max(2, size // 4)


def _counts_a_kind(listing: Listing, said: int) -> bool:
    """Whether just so many rows have, or lack, some status: those may be the ones counted."""
    for index in range(listing.width):
        cells = listing.column(index)
        apart = {cell for cell in cells if labels.ENDED.search(plain(cell))}
        if apart and said == sum(cell not in apart for cell in cells):
            return True
    return False


def is_narrowed(page: Snapshot) -> bool:
    """Whether some control may be filtering the page."""
    for control in page.controls:
        entry = control.entry
        if control.shared or (control.row and control.row.tabular):
            continue
        if is_chosen(control, page):
            name = plain(control.name)
            if not (labels.ALL.search(name) or name.isdigit() or _marks_a_section(control, page)):
                return True
        elif entry and entry.value and control.on is None and not entry.value.isdigit():
            is_sort = labels.SORT.search(labels.prompt_of(control))
            if not (is_sort or labels.ALL.search(plain(entry.value))):
                return True
    return False


def _marks_a_section(link: Control, page: Snapshot) -> bool:
    """Whether it is the menu's entry for the part of the app that the page lies in."""
    if not link.href or query_of(link.href):
        return False
    section, path = route_path(link.href).rstrip("/") + "/", route_path(page.url)
    return path.startswith(section) and bool(re.fullmatch(r"\D+", path.removeprefix(section)))


def promise_of(label: str, beside: str = "") -> tuple[int, str] | None:
    """The count on or next to a control, and what it is said to count."""
    if found := _LEADING.fullmatch(label):
        return lists.integer(found[1]), found[2].strip()
    beside = " ".join(beside.split())
    for text in (label, beside if beside.startswith(label) else ""):
        if (found := _TRAILING.fullmatch(text)) and (
            text is label or plain(found[1]) == plain(label)
        ):
            return lists.integer(found[2] or found[3]), found[1]
    return None


def promises(action: Interaction) -> Iterator[Symptom]:
    control, before, page = action.control, action.before, action.after
    if not control or control.role == "checkbox" or control.on or action.in_heading:
        return
    beside = before.contents.beside.get(control.ref, "")
    promise = promise_of(action.label, beside)
    listing = lists.main_list(page) or next(iter(page.contents.lists), None)
    if not promise or not listing or not action.seen.changed or page.overlays:
        return
    said, what = promise
    found = lists.length(listing, page)
    if (
        found is None
        or found == said
        or listing.grouped
        or listing.aside
        or (found, said) == (1, 0)
    ):
        return
    if control.ref in before.contents.chosen or _OF_THE_UNSEEN.search(plain(what)):
        return
    if lists.is_shared_out(said, listing, page):
        return
    kind = _kind_of_promise(action, what, listing)
    if kind is None and _gives_the_last_number(action, said, listing):
        kind = "link"
    if kind is None:
        return
    if _waits_to_be_applied(action, listing) if kind == "filter" else _counts_a_kind(listing, said):
        return
    # Other filters can only leave fewer, and a list that is cut short says nothing.
    bar = {each.css for each in peers(control, before)} | {control.css}
    touched = any(each.control and each.control.css not in bar for each in action.history())
    if found < said and action.stays and (touched or query_of(before.url)):
        return
    if found < said and lists.is_cut(listing, action) and said > found + 1:
        return
    shown = " ".join((beside if not re.search(r"\d", action.label) else action.label).split())
    claim = next((each for each in lists.stated_counts(listing, page) if each.total == found), None)
    symptom = action.symptom(
        f"the count of a {kind} is wrong",
        f'"{shown}" leads to a list of {found} rows',
        f'The {kind} says "{shown}", but the list that it leads to has {found} rows.',
        f"The list has the {said} rows that were promised.",
        claim.note.css if claim else listing.css,
        rule(
            "promise-kept",
            control=control.css,
            option=what if action.step.action == "select" else None,
            rows=listing.row_css,
            count=claim.note.css if claim else None,
        ),
        sure=not control.shared and _is_borne_out(action, kind, said, listing),
        page=before,
    )
    if kind == "link":  # many pages may have the same link
        cause = f"the count of a link to {action.scene.pattern(page.url)} is wrong"
        symptom = replace(symptom, cause=cause, former_cause=symptom.cause)
    yield symptom


def _waits_to_be_applied(action: Interaction, listing: Listing) -> bool:
    """Whether the choice has asked for nothing and moved no row, beside a button that sends it."""
    old, seen = same_list(listing, action.before), action.seen
    is_untouched = old is not None and old.rows == listing.rows
    has_button = any(
        applies(each) and not each.shared for each in lists.around(listing, seen.after)
    )
    return is_untouched and has_button and not (seen.data_requests or seen.arrived)


def _gives_the_last_number(action: Interaction, said: int, listing: Listing) -> bool:
    """Whether a link's figure is that of the newest row, in a list from which some are deleted.

    That ties the figure to the list, whatever the two are called.
    """
    if action.stays or not _LEADING.fullmatch(action.label) or not listing.tabular:
        return False
    cells = [each.lstrip("#vr") for each in listing.column(0) if listing.width > 1]
    if len(cells) < 2 or _OF_TIME.search(action.label) or not all(map(str.isdecimal, cells)):
        return False
    numbers = set(map(int, cells))
    return max(numbers) == said and said > len(numbers) == len(cells) > said / 2


def _is_borne_out(action: Interaction, kind: str, said: int, listing: Listing) -> bool:
    """Whether more than the control's words say that it counts just this list, and all of it."""
    page = action.after
    found = lists.length(listing, page) or 0
    stated = any(each.total == found for each in lists.stated_counts(listing, page))
    if kind == "filter":
        return said < found or stated or not lists.may_hide_rows(listing, page)
    if found == listing.size and _may_count_otherwise(said, listing, page):
        return False
    # Of a list with further pages, one cannot tell how many rows are open.
    has_ended = any(labels.ENDED.search(plain(cell)) for row in listing.rows for cell in row)
    if listing.size < found and said < found and has_ended and not query_of(page.url):
        return False
    if kind == "tab":
        return stated or listing.tabular
    # The page may count the same thing itself, as in "All (12) | Published (9)".
    texts = [each.text for each in page.contents.notes]
    texts += [each.name for each in lists.around(listing, page) if not labels.page_number(each)]
    if any(str(said) in re.findall(r"\d+", each) for each in texts if each != action.label):
        return False
    if said > found and is_narrowed(page):
        return False
    return stated or (listing.tabular and len(lists.data_lists(page)) == 1)


def _kind_of_promise(action: Interaction, what: str, listing: Listing) -> str | None:
    """What the control is, if its figure can only be a count of this list."""
    control, page = action.control, action.after
    assert control is not None
    nouns = labels.stems(what)
    if (not action.stays and not page.contents.panels) or _LEADING.fullmatch(action.label):
        titles = labels.stems(" ".join([listing.title, *page.headings[:1]])) | _ROWS
        # "Open orders" counts the list only if the link asks for the open ones.
        asked = labels.stems(" ".join(value for _, value in query_of(page.url)) + " total all")
        plural = _LEADING.fullmatch(action.label) or (
            what.endswith("s") and re.search(r"\d", action.label)
        )
        counts_it = plural and nouns & titles and nouns <= titles | asked
        return "link" if counts_it and not action.stays and listing.width > 1 else None
    beside = action.before.contents.beside
    apart = "(" in action.label or not re.search(r"\d", action.label)
    if not apart and (action.step.action == "select" or _is_named_by_number(action)):
        return None
    added = {name for name, _ in query_of(page.url) - query_of(action.before.url)}
    if added & {name for name, _ in query_of(action.before.url) & query_of(page.url)}:
        return None  # a further value of the same filter
    if any(mentions(panel.tab, what) and panel.text for panel in page.contents.panels):
        old = same_list(listing, action.before)
        within = any(
            plain(listing.rows[0][-1]) in plain(p.text)
            for p in page.contents.panels
            if listing.rows
        )
        return "tab" if within and (not old or old.rows != listing.rows) else None
    if not action.stays or same_list(listing, action.before) is None:
        return None
    cells = {cell for row in listing.rows for cell in row}
    counted = sum(
        promise_of(c.name, beside.get(c.ref, "")) is not None for c in peers(control, action.before)
    )
    is_facet = bool(added) and counted > 1 and any(mentions(cell, what) for cell in cells)
    return "filter" if is_facet or (choice_in(action) and _is_the_only_one(action)) else None


def _is_named_by_number(action: Interaction) -> bool:
    """Whether its figure is part of a name, as in "Room 12" or "Week 3"."""
    assert action.control is not None
    names = [each.name for each in peers(action.control, action.before)]
    words = [labels.without_count(name) for name in names if re.search(r"\d$", name)]
    return len(words) < 2 or len(set(words)) < len(words)


def _is_the_only_one(action: Interaction) -> bool:
    """Whether no other value of the filter is set with it."""
    control, page = action.control, action.after
    assert control is not None
    if control.gesture == "select":
        return True
    return sum(is_chosen(c, page) for c in peers(control, page)) <= 1
