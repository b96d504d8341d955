"""Taking a step back restores the page: clearing a filter, closing a dialog, going back."""

from collections.abc import Iterator
from itertools import islice

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.choices import choice_in, options_beside
from agent_test.checks.contracts.interaction import (
    Interaction,
    applies,
    quoted_list,
    rule,
    same_list,
)
from agent_test.checks.contracts.values import plain
from agent_test.checks.symptom import Symptom
from agent_test.model.listings import Listing
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import query_of, route_path, same_page, same_path
from agent_test.policy import lexicon


def clears(control: Control) -> bool:
    return control.gesture == "click" and labels.CLEAR.search(plain(control.name)) is not None


def _differs(
    action: Interaction, old: Listing, cause: str, title: str, *, sure: bool = True
) -> Iterator[Symptom]:
    new = same_list(old, action.after)
    if old.virtual or old.size < 2 or (new is None and lists.main_list(action.after)):
        return
    size = new.size if new else 0
    lost = lists.missing(old, new)
    doubled = new is not None and size > old.size and len(set(lists.identities(new))) <= old.size
    if lost or size < old.size or doubled:
        yield action.symptom(
            cause,
            title,
            f"The list had {old.size} rows, and now has {size}."
            + (f" Missing: {quoted_list(lost)}." if lost else ""),
            "The list is as it was before.",
            new.css if new else "body",
            lists.shows(old, lost) if lost else rule("row-count", rows=old.row_css, count=old.size),
            sure=sure,
        )


def clearing(action: Interaction) -> Iterator[Symptom]:
    undo = action.origin
    control = undo.control
    if not control or not action.stays or action.after.overlays:
        return
    emptied = undo.step.action in ("fill", "select") and not undo.step.value
    unticked = control.role in ("checkbox", "switch") and bool(control.on)
    if not (emptied or unticked or clears(control) or labels.ALL.search(plain(undo.label))):
        return
    setting = next(
        (each for each in islice(undo.history(), 3) if not (each.applies or each.opens_an_overlay)),
        None,
    )
    if not setting or not setting.control or setting.has_unsent_input:
        return
    if not _takes_back(undo, setting):
        return
    # Until it is sent, the list is rightly as it was.
    sent_by_hand = undo.previous is not None and undo.previous.applies and not clears(control)
    if action is undo and (undo.step.action == "fill" or sent_by_hand):
        return
    old = lists.main_list(setting.before)
    filtered = same_list(old, undo.before) if old else None
    if (
        not old
        or (filtered and filtered.rows == old.rows)
        or not _is_first_page(old, setting.before)
    ):
        return
    new = same_list(old, action.after)
    # A reset may also take back a sort, or another filter, and so show other rows than before.
    if new and new.size >= old.size and not (filtered and filtered.rows == new.rows):
        return
    waits = (
        action is undo
        and not action.seen.arrived
        and undo.previous is not None
        and undo.previous.step.action == "click"
        and undo.previous.control is not None
        and applies(undo.previous.control)
    )
    what = "search" if setting.step.action == "fill" else "filter"
    title = f"Clearing the {what} does not bring the rows back"
    # It may also lead to the app's default view, which need not be the one that we began with.
    start, end = (
        {p for p in query_of(page.url) if p[1]} for page in (setting.before, action.after)
    )
    is_stuck = filtered is not None and new is not None and filtered.rows == new.rows
    waits = waits or (action is undo and not action.asked and _needs_sending(undo, setting))
    sure = not waits and (is_stuck or start == end)
    yield from _differs(action, old, f"clearing a {what}", title, sure=sure)


def _needs_sending(undo: Interaction, setting: Interaction) -> bool:
    """Whether it took a further step to set the filter, and so may take one to clear it."""
    unchanged = all(old.rows == new.rows for old, new in setting.lists())
    return unchanged and undo.previous is not None and undo.previous.step.action == "press"


def _is_first_page(listing: Listing, page: Snapshot) -> bool:
    return not any(labels.turns_back(c) and not c.disabled for c in lists.around(listing, page))


def _takes_back(undo: Interaction, setting: Interaction) -> bool:
    control, was = undo.control, setting.control
    assert control is not None and was is not None
    typed = setting.step.action == "fill" and labels.searches(was) and bool(setting.step.value)
    if control.css == was.css and was.role in ("checkbox", "switch") and not was.row:
        return not was.on  # whatever it filters by
    if not typed and choice_in(setting) is None:
        return False
    if control.css == was.css and not control.floating:
        return not (typed and was.entry and was.entry.value)
    if clears(control):
        now = next((each for each in undo.after.controls if each.css == was.css), None)
        reset = (
            now is not None and now.entry is not None and (now.entry, now.on) == (was.entry, was.on)
        )
        named = ("search" if typed else "filter") in plain(control.name)
        return reset or named
    return (
        not typed
        and undo.label in options_beside(was, setting.before)
        and control.css.rsplit(" > ", 3)[0] == was.css.rsplit(" > ", 3)[0]
        and _is_beside(control, was)
    )


def _is_beside(one: Control, other: Control) -> bool:
    """A page may have an "All" for each of its filters."""
    paths = [each.css.split(" > ") for each in (one, other)]
    return sum(a != b for a, b in zip(*paths, strict=False)) <= 1


def closing(action: Interaction) -> Iterator[Symptom]:
    opening = action.previous
    escaped = action.step.action == "press" and action.step.value == "Escape"
    dismissed = (
        action.step.action == "click"
        and action.control
        and lexicon.dismisses(action.label or action.control.hint)
    )
    if not opening or not (escaped or dismissed) or not opening.opens_an_overlay:
        return
    start, page = opening.before, action.after
    if (
        page.overlays != start.overlays
        or page.document != start.document
        or opening.step.action != "click"
    ):
        return
    if page.contents.locked and not start.contents.locked:
        yield action.symptom(
            "closing leaves the page locked",
            "After a dialog is closed, the page cannot be scrolled or used",
            f'"{opening.label}" opened it. It is gone, but its lock on the page is not.',
            "Closing a dialog gives the page back as it was.",
            "body",
            rule("page-free"),
            # A drawer that has no role may still be open.
            sure={c.css for c in page.controls if c.floating} <= {c.css for c in start.controls},
        )
    old = lists.main_list(start)
    behind = same_list(old, opening.after) if old else None
    if old and behind and behind.rows == old.rows and same_page(start.url, page.url):
        title = f'Closing "{opening.label}" without saving changes the list'
        yield from _differs(action, old, "closing changes the list", title)


def going_back(action: Interaction) -> Iterator[Symptom]:
    """Only the page as it loaded is compared: an app need not remember what was done on it."""
    onward, control = action.previous, action.control
    load = onward.previous if onward else None
    if not onward or not load or load.step.action != "navigate" or onward.step.action != "click":
        return
    start, left, page = load.after, action.before, action.after
    turned = (
        control
        and onward.control
        and labels.turns_back(control)
        and labels.turns_on(onward.control)
    )
    went_back = action.step.action == "back" or labels.BACK.search(plain(action.label))
    old = lists.main_list(start)
    if (
        turned
        and old
        and action.stays
        and onward.stays
        and _is_first_page(old, start)
        and old.tabular
    ):
        yield from _differs(
            action, old, "pages do not join", "The previous page is not the one that was left"
        )
    if not went_back or not same_page(start.url, page.url) or same_page(start.url, left.url):
        return
    moved = not same_path(start.url, left.url) and start.headings != left.headings
    if moved and page.digest == left.digest and left.headings:
        stale = next((each for each in left.headings if each not in start.headings), left.text[:80])
        yield action.symptom(
            "going back",
            "Going back changes the address, but not the page",
            f'The address is {route_path(page.url)}, but it shows "{stale}".',
            "Going back shows the page that was left.",
            "body",
            rule("text-gone", within="h1, h2, h3", text=stale, most=0),
        )
    elif old:
        # The server may remember a filter, or move a record that has been looked at.
        new = same_list(old, page)
        sure = moved and not (new and 0 < new.size <= old.size)
        title = "Going back does not restore the list"
        yield from _differs(action, old, "going back", title, sure=sure)
