"""Goes to a control that writes, on a record that the run has made where there is one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from agent_test.checks.writes import key_column, same_list_after_reload
from agent_test.model.listings import HEADING, Listing
from agent_test.model.locate import locate
from agent_test.model.made_up import ANY_TEXT
from agent_test.model.obstacles import GONE
from agent_test.model.page import Control, Snapshot
from agent_test.model.patterns import (
    is_id,
    is_parameter,
    route_path,
    same_page,
    same_path,
    segments_of,
)
from agent_test.model.steps import Step, Steps, navigate
from agent_test.model.urls import address_of
from agent_test.policy.controls import is_search
from agent_test.sweep.writes.entries import mark_in
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteTab

ROW_ROLES = ("row", "cell", "gridcell", "listitem", "generic")


@dataclass(frozen=True)
class TargetRecord:
    """The record that a control acts on, as a row of a list."""

    view: Steps  # the steps that lead to that list
    listing: Listing
    row: int
    neighbours: list[str]  # the labels of the row's controls
    noted_at: int  # how many steps had been taken when the list was on show

    @property
    def text(self) -> str:
        return " ".join(self.listing.rows[self.row])


@dataclass
class Approach:
    """How a control that writes was reached, and the record that it acts on."""

    last: Step  # the one that writes, which has not been taken
    control: Control
    path: Steps  # the steps before it, as they were taken
    target: TargetRecord | None = None
    rows_chosen: int = 0
    filled: set[str] = field(default_factory=set)  # the fields that `path` has set
    home: tuple[Steps, Snapshot] | None = None  # the list that the page belongs to, as it was
    is_ours: bool = False

    @property
    def view(self) -> Steps:
        """The steps to the page behind the control's dialog or menu."""
        return tuple(
            step
            for step in self.path
            if step.action == "navigate"
            or (step.locator and step.locator.role == "tab" and not step.locator.dialog)
        )


async def go_to_control(write_tab: WriteTab, path: Steps, mark: str, home: str | None) -> Approach:
    """Performs all of `path` but its last step. `home` is the address of the list above it."""
    target, at_home = None, None
    path = _without_its_typing(path)
    if home:
        await write_tab.follow((navigate(home),))
        search = await write_tab.enter(write_tab.search_for_own())
        at_home = ((navigate(home), *search), write_tab.page)
        target, path = _by_its_link(write_tab, path, at_home[0])
        if write_tab.own_mark and not (target and write_tab.may_use(target.text)):
            target, path = await _by_its_row(write_tab, path, at_home[0]) or (target, path)
    taken: list[Step] = []
    rows: dict[tuple[int, int], tuple[int, int]] = {}  # the path's rows, and ours in their place
    filled: set[str] = set()

    def adapted(step: Step, *, is_last: bool = False) -> tuple[Step, Control | None]:
        """The step for the page as it is now, on a record of the run's own if there is one."""
        nonlocal target
        page = write_tab.page
        control = _find_again(step, page) if step.locator else None
        if control:
            step = Step(action=step.action, locator=control.locator(), value=step.value)
        place = page.contents.places.get(control.ref) if control and not control.frame else None
        if control and place and place.row != HEADING and control.dialog is None:
            listing = page.contents.lists[place.listing]
            if control.row and (listing.tabular or not control.entry or control.on is not None):
                if place[:2] not in rows:
                    ours = None if rows else _own_row(control, write_tab)
                    rows[place[:2]] = ours or place[:2]
                chosen = rows[place[:2]]
                control = _same_control_in_row(control, chosen, page) or control
                step = Step(action=step.action, locator=control.locator(), value=step.value)
                if len(rows) == 1 and (target is None or target.view == (at_home and at_home[0])):
                    labels = _labels_in(chosen, page)
                    target = TargetRecord(
                        tuple(taken), listing, chosen[1], labels, len(write_tab.steps)
                    )
        if control and control.entry and not is_last:
            filled.add(control.css)
            step = step.model_copy(update={"value": mark}) if step.value == ANY_TEXT else step
        return step, control

    def leading_steps() -> Iterator[Step]:
        for index, step in enumerate(path[:-1]):
            if _only_enables(path[index:], write_tab.page):
                return
            taken.append(adapted(step)[0])
            if at_home and len(taken) == 1:
                if write_tab.page.url != step.target:
                    yield from _by_links(write_tab, step.target)
                if (same_path if write_tab.own_mark else same_page)(
                    write_tab.page.url, step.target
                ):
                    continue
            yield taken[-1]
            if not at_home and len(taken) == 1:
                for search in write_tab.search_for_own():
                    taken.append(search)
                    yield search

    await write_tab.follow(leading_steps())
    last, control = adapted(path[-1], is_last=True)
    if control is None:
        raise WriteNotTried(GONE.message)
    if target and not rows and _leads_to_another_record(control, write_tab.page.url):
        target = None
    write_tab.used = mark_in(target.text) if target else None
    is_ours = write_tab.used is not None
    return Approach(last, control, tuple(taken), target, len(rows), filled, at_home, is_ours)


def _only_enables(rest: Steps, page: Snapshot) -> bool:
    """Whether all that is left is to type so that a button is enabled, which the trial does."""
    if [each.action for each in rest] != ["fill", "press", "click"]:
        return False
    field, button = locate(rest[0], page), locate(rest[-1], page)
    return bool(field and button and button.disabled and not is_search(field))


async def _by_its_row(
    write_tab: WriteTab, path: Steps, view: Steps
) -> tuple[TargetRecord, Steps] | None:
    """As `_by_its_link`, for a list whose rows open by a click. The tab is left on that page."""
    page, noted_at = write_tab.page, len(write_tab.steps)
    for control in page.controls if ":" in write_tab.route else ():
        place = page.contents.places.get(control.ref)
        if (
            not place
            or place.row == HEADING
            or control.role not in ROW_ROLES
            or control.gesture != "click"
        ):
            continue
        target = TargetRecord(view, page.contents.lists[place.listing], place.row, [], noted_at)
        if write_tab.may_use(target.text):
            url = (await write_tab.follow([Step(action="click", locator=control.locator())])).url
            if write_tab.site.patterns.pattern(url) == write_tab.route:
                return target, (navigate(url), *path[1:])
            break
    return None


def _leads_to_another_record(control: Control, url: str) -> bool:
    """As "Delete this supplier" does on a product's page."""
    here, there = (segments_of(route_path(each)) for each in (url, control.href or url))
    shared = next(
        (i for i, pair in enumerate(zip(here, there, strict=False)) if len({*pair}) > 1), None
    )
    return shared is not None and shared < min(len(here), len(there)) - 1


def _by_links(write_tab: WriteTab, url: str) -> Iterator[Step]:
    """As a user comes, so that the app may remember its list: straight, or by the record's page."""

    def link(leads_there: Callable[[str], bool]) -> Step | None:
        links = (each for each in write_tab.page.controls if each.href and leads_there(each.href))
        return next((Step(action="click", locator=each.locator()) for each in links), None)

    def is_the_page(href: str) -> bool:
        return same_page(href, url) or (bool(write_tab.own_mark) and same_path(href, url))

    record = route_path(url).rstrip("/").rpartition("/")[0] + "/"
    is_of_a_record = is_id(record.rstrip("/").rpartition("/")[2]) and write_tab.own_mark
    if is_of_a_record and not link(is_the_page):
        yield from filter(None, [link(lambda href: f"{route_path(href)}/".startswith(record))])
    yield from filter(None, [link(is_the_page)])


def _find_again(step: Step, page: Snapshot) -> Control | None:
    """Earlier writes may have moved its row, or changed a count in the row's label."""
    assert step.locator is not None
    wanted = (step.locator.role, step.locator.name)
    named = [each for each in page.controls if (each.role, each.name) == wanted and each.name]
    return locate(step, page) or (named[0] if len(named) == 1 else None)


def _without_its_typing(path: Steps) -> Steps:
    """Leaves out what the walk typed into the last form, which is to be seen as it opens."""
    start = len(path) - 1
    while start > 1 and path[start - 1].action != "press" and _sets_a_field(path[start - 1]):
        start -= 1
    return (*path[:start], *(each for each in path[start:-1] if each.action != "fill"), path[-1])


def _sets_a_field(step: Step) -> bool:
    role = step.locator.role if step.locator else ""
    return step.action in ("fill", "select") or role in ("radio", "checkbox")


def _by_its_link(
    write_tab: WriteTab, path: Steps, view: Steps
) -> tuple[TargetRecord | None, Steps]:
    """For a record's page: its row in the list, and `path` moved to a record of ours if any."""
    parts = segments_of(write_tab.route)
    depth = max((i + 1 for i, part in enumerate(parts) if is_parameter(part)), default=0)
    wanted = segments_of(route_path(path[0].target))[:depth]
    if segments_of(route_path(view[0].target))[:depth] == wanted:
        depth = 0  # its parameters name what the list belongs to, and none of its records
    page, rows = write_tab.page, []
    for control in page.controls if depth else ():
        place = page.contents.places.get(control.ref)
        linked = segments_of(route_path(control.href or ""))[:depth]
        if place and place.row != HEADING and len(linked) == depth and linked[:-1] == wanted[:-1]:
            listing = page.contents.lists[place.listing]
            rows.append((linked, TargetRecord(view, listing, place.row, [], len(write_tab.steps))))
    ours = [each for each in rows if write_tab.may_use(each[1].text)]
    linked, target = next(iter(ours or (e for e in rows if e[0] == wanted)), (wanted, None))
    if linked != wanted:
        address = address_of(path[0].target).replace("/".join(wanted), "/".join(linked), 1)
        path = (navigate(write_tab.site.origin + address), *path[1:])
    return target, path


def _own_row(control: Control, write_tab: WriteTab) -> tuple[int, int] | None:
    page = write_tab.page
    index = page.contents.places[control.ref].listing
    rows = enumerate(page.contents.lists[index].rows)
    ours = ((index, row) for row, cells in rows if write_tab.may_use(" ".join(cells)))
    return next((each for each in ours if _same_control_in_row(control, each, page)), None)


def _same_control_in_row(control: Control, row: tuple[int, int], page: Snapshot) -> Control | None:
    """The same control in that row. Its label may hold the row's name."""

    def verb(each: Control) -> list[str]:
        return [] if each.entry else each.name.split()[:1]

    alike = [
        each
        for each in _controls_in(row, page)
        if (each.shape, each.role, each.icon, verb(each))
        == (control.shape, control.role, control.icon, verb(control))
        and not each.disabled
    ]
    return next(
        (each for each in alike if each.name == control.name), alike[0] if len(alike) == 1 else None
    )


def _controls_in(row: tuple[int, int], page: Snapshot) -> list[Control]:
    places = page.contents.places
    return [
        c for c in page.controls if not c.frame and c.ref in places and places[c.ref][:2] == row
    ]


def _labels_in(row: tuple[int, int], page: Snapshot) -> list[str]:
    return [each.name for each in _controls_in(row, page) if each.name and each.role == "button"]


async def reloaded(write_tab: WriteTab, target: TargetRecord) -> Listing | None:
    return same_list_after_reload(target.listing, await write_tab.follow(target.view))


def name_of(target: TargetRecord) -> tuple[int, str] | None:
    """The column that tells the rows apart, and what it says for this one."""
    column = key_column(target.listing)
    return None if column is None else (column, target.listing.column(column)[target.row])
