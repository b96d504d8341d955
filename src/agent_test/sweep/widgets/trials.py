"""The few steps that put each widget of a page to the test. Each trial starts on a fresh load."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import islice

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.choices import peers
from agent_test.checks.contracts.counting import promise_of
from agent_test.checks.contracts.exports import exports_a_list
from agent_test.checks.contracts.interaction import applies, same_list
from agent_test.checks.contracts.returning import clears
from agent_test.checks.contracts.searching import NONSENSE, button_of
from agent_test.checks.contracts.values import plain
from agent_test.model.listings import Listing
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import route_path, same_page
from agent_test.model.results import ActionNode
from agent_test.model.steps import Step
from agent_test.policy import lexicon
from agent_test.sweep.widgets.recognize import (
    MAX_VALUES,
    facets_of,
    filters_of,
    first_usable,
    headings_of,
    is_usable,
    may_filter,
    next_page,
    opener_of,
    sorters_of,
    things_to_find,
)


class Marker(Enum):
    """What a trial yields besides steps."""

    # The steps that follow should not need the earlier ones, so a finding can leave those out.
    NEW_CASE = auto()


Look = Callable[[], Snapshot]  # the page as it is after the steps so far
Trial = Callable[[Look], Iterator[Step | Marker]]
_BACK = Step(action="back")
_ESCAPE = Step(action="press", value="Escape")
_MAX_PAGES = 12
_PAGES_OF_TIES = 3
_MAX_HEADINGS = 8
_MAX_FILTERS = 3
_MAX_TABS = 10
_ENOUGH_ROWS = 5


def trials_for(home: Snapshot, nodes: list[ActionNode]) -> list[Trial]:
    """Those that the walk is least likely to have covered come first."""
    listing = lists.main_list(home)
    usable = [each for each in home.controls if is_usable(each)]
    trials: list[Trial] = []
    later: list[Trial] = []
    if listing and listing.size > 1:
        boxes = sorted(filter(labels.searches, usable), key=lambda each: bool(each.shared))
        trials += [partial(_search, box, listing) for box in boxes[:1] if box.role != "combobox"]
        trials += [partial(_use, each) for each in usable if exports_a_list(each) and each.href][:2]
        trials += [partial(_facet, each) for each in facets_of(home, listing, usable)[:MAX_VALUES]]
        turns = next_page(home) is not None
        trials += [_all_pages] * turns
        if headings_of(home):
            trials.append(_sorts)
            later += [_sort_and_turn, _sort_by_ties_and_turn] * turns
            later += [_sort_and_open] * bool(opener_of(home, 1))
        if sorters := sorters_of(home, usable)[:_MAX_HEADINGS]:
            trials.append(partial(_sorts_from_outside, sorters))
        for control, values in filters_of(home, usable)[:_MAX_FILTERS]:
            trials.append(partial(_filter, control, values))
            later += [partial(_turn_and_filter, control)] * turns
            later += [partial(_filter_and_export, control, values)] * any(
                map(exports_a_list, usable)
            )
        trials += [partial(_tick_and_untick, each) for each in usable if may_filter(each)][:2]
        trials += [_open_and_return] * bool(opener_of(home, 1))
        later += [_on_and_back] * turns
    if home.contents.panels:
        trials.append(_tabs)
    opened = {node.label for node in nodes if node.action_result == "dialog_opened"}
    openers = {each.shape: each for each in usable if each.name in opened and not each.entry}
    trials += [partial(_open_and_close, each) for each in list(openers.values())[:3]]
    counted = [
        c for c in usable if c.href and not c.shared and promise_of(c.name) and c.name[0].isdigit()
    ]
    return [*trials, *(partial(_use, each) for each in counted[:2]), *later]


def richness(page: Snapshot) -> tuple[bool, int]:
    """How much its list has for the trials. Beyond a few rows, only further pages add to that."""
    listing = lists.main_list(page)
    return next_page(page) is not None, min(listing.size, _ENOUGH_ROWS) if listing else 0


def _click(control: Control) -> Step:
    return Step(action="click", locator=control.locator())


def _use(control: Control, _: Look) -> Iterator[Step]:
    yield _click(control)


def _facet(opener: Control, look: Look) -> Iterator[Step]:
    known = {(each.name, each.css) for each in look().controls}
    yield _click(opener)
    page = look()
    fresh = [
        c
        for c in lists.around(lists.main_list(page) or Listing(), page)
        if (c.name, c.css) not in known
    ]
    if value := first_usable(
        fresh, lambda c: promise_of(c.name, page.contents.beside.get(c.ref, ""))
    ):
        yield _click(value)


def is_sampled(home: Snapshot) -> bool:
    """Whether it has more of some widget than the trials take on."""
    return (
        len(headings_of(home)) > _MAX_HEADINGS
        or any(len(panel.tabs) > _MAX_TABS + 1 for panel in home.contents.panels)
        or (
            lists.main_list(home) is not None
            and len(filters_of(home, list(filter(is_usable, home.controls)))) > _MAX_FILTERS
        )
    )


def _all_pages(look: Look) -> Iterator[Step]:
    for _ in range(_MAX_PAGES):
        before = look()
        if (next_button := next_page(before)) is None:
            return
        yield _click(next_button)
        if look().digest == before.digest:
            return


def _on_and_back(look: Look) -> Iterator[Step]:
    if next_button := next_page(look()):
        yield _click(next_button)
        if back := first_usable(look().controls, labels.turns_back):
            yield _click(back)


def _sorts(look: Look) -> Iterator[Step | Marker]:
    for column in list(headings_of(look()))[:_MAX_HEADINGS]:
        yield Marker.NEW_CASE
        for _ in range(2):
            before = look()
            if heading := headings_of(before).get(column):
                yield _click(heading)
            if look().overlays != before.overlays:
                return


def _sorts_from_outside(sorters: list[Control], look: Look) -> Iterator[Step | Marker]:
    start = look()
    for sorter in sorters:
        options = sorter.entry.options if sorter.entry and sorter.gesture == "select" else []
        harmless = [each for each in options if not lexicon.is_destructive(each)]
        for option in harmless[:_MAX_HEADINGS]:
            yield Marker.NEW_CASE
            yield from _choose(sorter, option.__eq__, look)
        if not options:
            yield Marker.NEW_CASE
            yield _click(sorter)
        # The walk goes through the entries of a menu.
        if look().overlays != start.overlays or route_path(look().url) != route_path(start.url):
            return


def _sort_by_a_name(look: Look) -> Iterator[Step]:
    """By a column whose values all differ, and that the list is not in the order of yet."""
    listing, headings = lists.main_list(look()), headings_of(look())
    for column in lists.naming_columns(listing)[::-1] if listing else ():
        if (
            listing
            and column in headings
            and listing.column(column) != sorted(listing.column(column))
        ):
            yield _click(headings[column])
            return


def _sort_and_turn(look: Look) -> Iterator[Step]:
    yield from _sort_by_a_name(look)
    if next_button := next_page(look()):
        yield _click(next_button)


def _sort_by_ties_and_turn(look: Look) -> Iterator[Step]:
    """Rows that a sort leaves level may come in another order for each page."""
    listing, headings = lists.main_list(look()), headings_of(look())
    if listing is None:
        return
    kinds = {column: len(set(listing.column(column))) for column in headings}
    tied = [column for column, count in kinds.items() if 1 < count <= listing.size // 2]
    if tied:
        yield _click(headings[min(tied, key=kinds.__getitem__)])
        yield from islice(_all_pages(look), _PAGES_OF_TIES)


def _sort_and_open(look: Look) -> Iterator[Step]:
    yield from _sort_by_a_name(look)
    if opener := opener_of(look(), 1):
        yield _click(opener)


def _open_and_return(look: Look) -> Iterator[Step]:
    start = look()
    if opener := opener_of(start, 1):
        yield _click(opener)
        if look().overlays != start.overlays:
            yield from _close(look)
        elif not same_page(look().url, start.url):
            yield _BACK


def _close(look: Look) -> Iterator[Step]:
    closer = first_usable(
        look().controls[::-1], lambda c: c.floating and lexicon.dismisses(c.name or c.hint)
    )
    yield _click(closer) if closer else _ESCAPE


def _open_and_close(opener: Control, look: Look) -> Iterator[Step | Marker]:
    start = look().overlays
    for by_key in (False, True):
        yield Marker.NEW_CASE
        yield _click(opener)
        if look().overlays == start:
            return
        yield from [_ESCAPE] if by_key else _close(look)
        if look().overlays != start or look().contents.locked:
            return


def _tabs(look: Look) -> Iterator[Step]:
    for panel in look().contents.panels[:2]:
        names = [each for each in panel.tabs if each != panel.tab][:_MAX_TABS]
        digests = [panel.digest]
        for name in names:
            yield from _open_tab(panel.bar, name, look)
            digests += [p.digest for p in look().contents.panels if p.bar == panel.bar][:1] or [""]
        # Two like panels tell more once the other tabs have shown that they have their own.
        if len(names) > 1 and digests[0] == digests[1] != "":
            yield from _open_tab(panel.bar, names[0], look)


def _open_tab(bar: str, name: str, look: Look) -> Iterator[Step]:
    named = [each for each in look().controls if plain(each.name) == plain(name)]
    in_bar = [c for c in named if c.css.startswith(bar) or c.role == "tab"]
    if tab := first_usable(in_bar or named[-1:], lambda each: not each.shared):
        yield _click(tab)


def _search(box: Control, listing: Listing, look: Look) -> Iterator[Step | Marker]:
    path = route_path(look().url)

    def ask(text: str) -> Iterator[Step]:
        yield Step(action="fill", locator=box.locator(), value=text)
        yield Step(action="press", locator=box.locator(), value="Enter")
        if not box.form and (button := button_of(box, look())) and is_usable(button):
            yield _click(button)

    for turn, text in enumerate([*things_to_find(box, listing), NONSENSE]):
        if turn != 1:  # the second is the first in lower case, and is judged by it
            yield Marker.NEW_CASE
        yield from ask(text)
        if route_path(look().url) != path:
            return
        # A name that is not found may be put together from several fields, but not its first word.
        word, _, rest = text.partition(" ")
        if not turn and rest and word.isalpha() and len(word) > 2 and not _lists(text, look()):
            yield from ask("")
            yield from ask(word)
        clear = first_usable(look().controls, clears) if turn % 2 else None
        yield from [_click(clear)] if clear else ask("")
        now = same_list(listing, look())
        if not now or now.size != listing.size:
            return


def _lists(text: str, page: Snapshot) -> bool:
    return any(text in cell for each in lists.data_lists(page) for row in each.rows for cell in row)


def _choose(control: Control, test: Callable[[str], object], look: Look) -> Iterator[Step]:
    """Sets the filter to the first of its values that passes, and sends it."""
    before = look()
    now = next((each for each in before.controls if each.css == control.css), control)
    if now.gesture == "select" and now.entry:
        value = next(filter(test, now.entry.options), "" if test("all") else None)
        if value is None:
            return
        yield Step(action="select", locator=now.locator(), value=value)
    else:
        if now.role == "combobox":
            yield _click(now)
        near = (
            [c for c in look().controls if c.role == "option"]
            if now.role == "combobox"
            else peers(now, before)
        )
        if (choice := first_usable(near, lambda each: test(each.name))) is None:
            yield from [_ESCAPE] * (look().overlays != before.overlays)
            return
        yield _click(choice)
    listing = lists.main_list(before)
    same = listing and (new := same_list(listing, look())) and new.rows == listing.rows
    if same and control.entry and look().document == before.document:
        named = [each for each in look().controls if labels.APPLY.search(plain(each.name))]
        if button := first_usable(named, lambda each: applies(each) and each.form == now.form):
            yield _click(button)


def _is_a_value_shown(page: Snapshot) -> Callable[[str], bool]:
    listing = lists.main_list(page)
    cells = {plain(cell) for row in (listing.rows if listing else ()) for cell in row}
    return lambda name: not name.isdigit() and labels.without_count(name) in cells


def _filter(control: Control, values: list[str], look: Look) -> Iterator[Step | Marker]:
    start = look()
    tests: list[Callable[[str], object]] = [each.__eq__ for each in values]
    for turn, test in enumerate(tests or [_is_a_value_shown(start)] * 2):
        yield Marker.NEW_CASE
        yield from _choose(control, test, look)
        if look().digest == start.digest:
            continue
        if turn == max(len(tests) - 1, 1):
            if next_button := next_page(look()):
                yield _click(next_button)
            elif headings := headings_of(look()):
                yield _click(next(iter(headings.values())))
            return
        if turn % 2 == 0 and (clear := first_usable(look().controls, clears)):
            yield _click(clear)
        elif control.role in ("checkbox", "switch"):
            yield from _choose(control, test, look)
        else:
            yield from _choose(control, lambda name: labels.ALL.search(plain(name)), look)


def _filter_and_export(control: Control, values: list[str], look: Look) -> Iterator[Step]:
    test = values[-1].__eq__ if values else _is_a_value_shown(look())
    yield from _choose(control, test, look)
    if export := first_usable(look().controls, exports_a_list):
        yield _click(export)


def _tick_and_untick(box: Control, look: Look) -> Iterator[Step]:
    digest = look().digest
    yield _click(box)
    if look().digest != digest:
        yield _click(box)


def _turn_and_filter(control: Control, look: Look) -> Iterator[Step]:
    """A filter that is set on a later page has to start again from the first."""
    for _ in range(2):
        if next_button := next_page(look()):
            yield _click(next_button)
    yield from _choose(control, _is_a_value_shown(look()), look)
