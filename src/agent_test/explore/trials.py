"""The few steps that put each widget of a page to the test. Each trial starts on a fresh load."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from agent_test.checks.contracts import labels, lists
from agent_test.checks.contracts.acts import applies, twin
from agent_test.checks.contracts.counting import promise_of
from agent_test.checks.contracts.exports import exports_a_list
from agent_test.checks.contracts.filtering import choice_of, peers
from agent_test.checks.contracts.records import opens_a_record
from agent_test.checks.contracts.returning import clears
from agent_test.checks.contracts.searching import NONSENSE, button_of
from agent_test.checks.contracts.values import plain
from agent_test.core import words
from agent_test.core.listings import HEADING, Listing
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import route_path, same_page
from agent_test.core.results import ActionNode
from agent_test.core.steps import Step
from agent_test.explore.leads import is_harmless

Look = Callable[[], Snapshot]  # the page as it is after the steps so far
Trial = Callable[[Look], Iterator[Step]]
ANEW = Step(action="wait")  # no step: what follows should not need what came before
_BACK = Step(action="back")
_ESCAPE = Step(action="press", value="Escape")
_MOST_PAGES = 12
_MOST_HEADINGS = 8
_MOST_FILTERS = 3
_MOST_VALUES = 5
_MOST_TABS = 10


def trials_for(home: Snapshot, nodes: list[ActionNode]) -> list[Trial]:
    """Those that the walk is least likely to have covered come first."""
    listing = lists.main_list(home)
    usable = [each for each in home.controls if _is_usable(each)]
    trials: list[Trial] = []
    later: list[Trial] = []
    if listing and listing.size > 1:
        boxes = sorted(filter(labels.searches, usable), key=lambda each: bool(each.shared))
        trials += [partial(_search, box, listing) for box in boxes[:1] if box.role != "combobox"]
        trials += [partial(_use, each) for each in usable if exports_a_list(each) and each.href][:2]
        trials += [partial(_facet, each) for each in _facets(home, listing, usable)[:_MOST_VALUES]]
        turns = _next(home) is not None
        trials += [_all_pages] * turns
        if _headings(home):
            trials.append(_sorts)
            later += [_sort_and_turn] * turns + [_sort_and_open] * bool(_opener(home, 1))
        for control, values in _filters(home, usable)[:_MOST_FILTERS]:
            trials.append(partial(_filter, control, values))
            later += [partial(_turn_and_filter, control)] * turns
            later += [partial(_filter_and_export, control, values)] * any(
                map(exports_a_list, usable)
            )
        trials += [partial(_tick_and_untick, each) for each in usable if _may_filter(each)][:2]
        trials += [_open_and_return] * bool(_opener(home, 1))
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


def _is_usable(control: Control) -> bool:
    if control.disabled or control.frame or control.gesture == "hover":
        return False
    return is_harmless(control)


def _click(control: Control) -> Step:
    return Step(action="click", locator=control.locator())


def _first(controls: Iterable[Control], test: Callable[[Control], object]) -> Control | None:
    return next((each for each in controls if test(each) and _is_usable(each)), None)


def _use(control: Control, _: Look) -> Iterator[Step]:
    yield _click(control)


def _facets(home: Snapshot, listing: Listing, usable: list[Control]) -> list[Control]:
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


def _facet(opener: Control, look: Look) -> Iterator[Step]:
    known = {(each.name, each.css) for each in look().controls}
    yield _click(opener)
    page = look()
    fresh = [
        c
        for c in lists.around(lists.main_list(page) or Listing(), page)
        if (c.name, c.css) not in known
    ]
    if value := _first(fresh, lambda c: promise_of(c.name, page.contents.beside.get(c.ref, ""))):
        yield _click(value)


def is_sampled(home: Snapshot) -> bool:
    """Whether it has more of some widget than the trials take on."""
    return (
        len(_headings(home)) > _MOST_HEADINGS
        or any(len(panel.tabs) > _MOST_TABS + 1 for panel in home.contents.panels)
        or (
            lists.main_list(home) is not None
            and len(_filters(home, list(filter(_is_usable, home.controls)))) > _MOST_FILTERS
        )
    )


def _next(page: Snapshot) -> Control | None:
    listing = lists.main_list(page)
    found = [c for c in lists.around(listing, page) if labels.turns_on(c)] if listing else []
    return _first(
        sorted(found, key=lambda c: c.name == "»"), lambda c: not (c.floating or c.submits)
    )


def _all_pages(look: Look) -> Iterator[Step]:
    for _ in range(_MOST_PAGES):
        before = look()
        if (onward := _next(before)) is None:
            return
        yield _click(onward)
        if look().digest == before.digest:
            return


def _on_and_back(look: Look) -> Iterator[Step]:
    if onward := _next(look()):
        yield _click(onward)
        if back := _first(look().controls, labels.turns_back):
            yield _click(back)


def _headings(page: Snapshot) -> dict[int, Control]:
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
            if name and name in plain(control.name) and not control.entry and _is_usable(control):
                found.setdefault(place.column, control)
    return found


def _sorts(look: Look) -> Iterator[Step]:
    for column in list(_headings(look()))[:_MOST_HEADINGS]:
        yield ANEW
        for _ in range(2):
            before = look()
            if heading := _headings(before).get(column):
                yield _click(heading)
            if look().overlays != before.overlays:
                return


def _sort_by_a_name(look: Look) -> Iterator[Step]:
    """By a column whose values all differ, and that the list is not in the order of yet."""
    listing, headings = lists.main_list(look()), _headings(look())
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
    if onward := _next(look()):
        yield _click(onward)


def _sort_and_open(look: Look) -> Iterator[Step]:
    yield from _sort_by_a_name(look)
    if opener := _opener(look(), 1):
        yield _click(opener)


def _opener(page: Snapshot, row: int) -> Control | None:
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

    return _first(page.controls, lambda control: control.gesture == "click" and opens(control))


def _open_and_return(look: Look) -> Iterator[Step]:
    start = look()
    if opener := _opener(start, 1):
        yield _click(opener)
        if look().overlays != start.overlays:
            yield from _close(look)
        elif not same_page(look().url, start.url):
            yield _BACK


def _close(look: Look) -> Iterator[Step]:
    closer = _first(
        look().controls[::-1], lambda c: c.floating and words.dismisses(c.name or c.hint)
    )
    yield _click(closer) if closer else _ESCAPE


def _open_and_close(opener: Control, look: Look) -> Iterator[Step]:
    start = look().overlays
    for by_key in (False, True):
        yield ANEW
        yield _click(opener)
        if look().overlays == start:
            return
        yield from [_ESCAPE] if by_key else _close(look)
        if look().overlays != start or look().contents.locked:
            return


def _tabs(look: Look) -> Iterator[Step]:
    for panel in look().contents.panels[:2]:
        for name in [each for each in panel.tabs if each != panel.tab][:_MOST_TABS]:
            named = [each for each in look().controls if plain(each.name) == plain(name)]
            in_bar = [c for c in named if c.css.startswith(panel.bar) or c.role == "tab"]
            if tab := _first(in_bar or named[-1:], lambda each: not each.shared):
                yield _click(tab)


def _search(box: Control, listing: Listing, look: Look) -> Iterator[Step]:
    path = route_path(look().url)

    def ask(text: str) -> Iterator[Step]:
        yield Step(action="fill", locator=box.locator(), value=text)
        yield Step(action="press", locator=box.locator(), value="Enter")
        if not box.form and (button := button_of(box, look())) and _is_usable(button):
            yield _click(button)

    for turn, text in enumerate([*_things_to_find(box, listing), NONSENSE]):
        if turn != 1:  # the second is the first in lower case, and is judged by it
            yield ANEW
        yield from ask(text)
        if route_path(look().url) != path:
            return
        clear = _first(look().controls, clears) if turn % 2 else None
        yield from [_click(clear)] if clear else ask("")
        now = twin(listing, look())
        if not now or now.size != listing.size:
            return


def _things_to_find(box: Control, listing: Listing) -> list[str]:
    said = labels.stems(labels.prompt_of(box))
    row = listing.rows[len(listing.rows) * 2 // 3]

    def rank(column: int) -> tuple[bool, ...]:
        heading = listing.heading(column)
        titled = re.search(r"\bh[2-5]:", lists.cell_css(listing, column) or "")
        return not said & labels.stems(heading), not (labels.NAMES.search(plain(heading)) or titled)

    texts: list[str] = []
    for column in sorted(range(len(row)), key=rank):
        line = next((each for each in row[column].split("\n") if len(each) > 3), "")
        fits = (
            re.search(r"[^\W\d]{3}", line) and len(line) <= 60 and not line.endswith(("…", "..."))
        )
        if fits and not words.is_destructive(line) and (not texts or not rank(column)[0]):
            texts.append(line)
    return [*texts[:1], *(each.lower() for each in texts[:1] if each != each.lower()), *texts[1:3]]


def _filters(home: Snapshot, usable: list[Control]) -> list[tuple[Control, list[str]]]:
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
            bar = peers(control, home)
            passed.update(each.css for each in bar)
            values = [c.name for c in bar if not c.on and not labels.ALL.search(plain(c.name))]
        else:
            continue
        if values := [each for each in values if not words.is_destructive(each)]:
            found.append((control, values[:_MOST_VALUES]))
    return sorted(found, key=lambda each: not each[1])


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
        if (choice := _first(near, lambda each: test(each.name))) is None:
            yield from [_ESCAPE] * (look().overlays != before.overlays)
            return
        yield _click(choice)
    listing = lists.main_list(before)
    same = listing and (new := twin(listing, look())) and new.rows == listing.rows
    if same and control.entry and look().document == before.document:
        named = [each for each in look().controls if labels.APPLY.search(plain(each.name))]
        if button := _first(named, lambda each: applies(each) and each.form == now.form):
            yield _click(button)


def _is_a_value_shown(page: Snapshot) -> Callable[[str], bool]:
    listing = lists.main_list(page)
    cells = {plain(cell) for row in (listing.rows if listing else ()) for cell in row}
    return lambda name: not name.isdigit() and labels.without_count(name) in cells


def _filter(control: Control, values: list[str], look: Look) -> Iterator[Step]:
    start = look()
    tests: list[Callable[[str], object]] = [each.__eq__ for each in values]
    for turn, test in enumerate(tests or [_is_a_value_shown(start)] * 2):
        yield ANEW
        yield from _choose(control, test, look)
        if look().digest == start.digest:
            continue
        if turn == max(len(tests) - 1, 1):
            if onward := _next(look()):
                yield _click(onward)
            elif headings := _headings(look()):
                yield _click(next(iter(headings.values())))
            return
        if turn % 2 == 0 and (clear := _first(look().controls, clears)):
            yield _click(clear)
        elif control.role in ("checkbox", "switch"):
            yield from _choose(control, test, look)
        else:
            yield from _choose(control, lambda name: labels.ALL.search(plain(name)), look)


def _filter_and_export(control: Control, values: list[str], look: Look) -> Iterator[Step]:
    test = values[-1].__eq__ if values else _is_a_value_shown(look())
    yield from _choose(control, test, look)
    if export := _first(look().controls, exports_a_list):
        yield _click(export)


def _may_filter(control: Control) -> bool:
    is_box = control.role in ("checkbox", "switch") and bool(control.name) and not control.on
    return is_box and not (control.row or control.heading or control.shared)


def _tick_and_untick(box: Control, look: Look) -> Iterator[Step]:
    digest = look().digest
    yield _click(box)
    if look().digest != digest:
        yield _click(box)


def _turn_and_filter(control: Control, look: Look) -> Iterator[Step]:
    """A filter that is set on a later page has to start again from the first."""
    for _ in range(2):
        if onward := _next(look()):
            yield _click(onward)
    yield from _choose(control, _is_a_value_shown(look()), look)
