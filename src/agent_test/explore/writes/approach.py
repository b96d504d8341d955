"""Takes the way to a control that writes, by a record of the run's own where there is one."""

from dataclasses import dataclass, field

from agent_test.checks.writes import key_column, like
from agent_test.core.listings import HEADING, Listing
from agent_test.core.locate import locate
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import is_parameter, route_path, segments_of
from agent_test.core.steps import Step, navigate
from agent_test.core.urls import address_of
from agent_test.explore.gestures import Steps
from agent_test.explore.writes.bench import Bench, Hindered
from agent_test.explore.writes.marks import mark_in

_MADE_UP = "Agent test"  # what the read-only walk typed


@dataclass(frozen=True)
class Subject:
    """The record that a control acts on, as a row of a list."""

    view: Steps  # the way to that list
    listing: Listing
    row: int
    neighbours: list[str]  # the labels of the row's controls
    noted_at: int  # how many steps had been taken when the list was on show

    @property
    def text(self) -> str:
        return " ".join(self.listing.rows[self.row])


@dataclass
class Approach:
    last: Step  # the one that writes, which has not been taken
    control: Control
    way: Steps  # the steps before it, as they were taken
    subject: Subject | None = None
    rows_chosen: int = 0
    filled: set[str] = field(default_factory=set)  # the fields that the way has set
    home: tuple[Steps, Snapshot] | None = None  # the list that the page belongs to, as it was
    is_ours: bool = False


async def approach(bench: Bench, way: Steps, mark: str, home: str | None) -> Approach:
    """`home` is the address of the list above the route, if it has one."""
    subject, at_home = None, None
    way = _without_its_typing(way)
    if home:
        at_home = ((navigate(home),), await bench.follow((navigate(home),)))
        subject, way = _by_its_link(bench, way, at_home[0])
    taken: list[Step] = []
    rows: dict[tuple[int, int], tuple[int, int]] = {}  # the way's rows, and ours in their place
    filled: set[str] = set()
    for step in way:
        control = _wherever_it_is(step, bench.page) if step.locator else None
        if control:
            step = Step(action=step.action, locator=control.locator(), value=step.value)
        place = (
            bench.page.contents.places.get(control.ref) if control and not control.frame else None
        )
        if control and place and place.row != HEADING and control.dialog is None:
            listing = bench.page.contents.lists[place.listing]
            if control.row and (listing.tabular or not control.entry or control.on is not None):
                if place[:2] not in rows:
                    ours = None if rows else _own_row(control, bench)
                    rows[place[:2]] = ours or place[:2]
                chosen = rows[place[:2]]
                control = _namesake(control, chosen, bench.page) or control
                step = Step(action=step.action, locator=control.locator(), value=step.value)
                if len(rows) == 1 and (subject is None or subject.view == (at_home and at_home[0])):
                    labels = _labels_in(chosen, bench.page)
                    subject = Subject(tuple(taken), listing, chosen[1], labels, len(bench.steps))
        if control and control.entry and len(taken) < len(way) - 1:
            filled.add(control.css)
            step = step.model_copy(update={"value": mark}) if step.value == _MADE_UP else step
        if len(taken) == len(way) - 1:
            if control is None:
                raise Hindered("it is no longer on the page")
            bench.used = mark_in(subject.text) if subject else None
            is_ours = bench.used is not None
            return Approach(
                step, control, tuple(taken), subject, len(rows), filled, at_home, is_ours
            )
        await bench.do(step)
        taken.append(step)
    raise Hindered("there is no way to it")


def _wherever_it_is(step: Step, page: Snapshot) -> Control | None:
    """Earlier writes may have moved its row, or changed a count in the row's label."""
    assert step.locator is not None
    wanted = (step.locator.role, step.locator.name)
    named = [each for each in page.controls if (each.role, each.name) == wanted and each.name]
    return locate(step, page) or (named[0] if len(named) == 1 else None)


def _without_its_typing(way: Steps) -> Steps:
    """Leaves out what the walk typed into the last form, which is to be seen as it opens."""
    start = len(way) - 1
    while start > 1 and way[start - 1].action != "press" and _sets_a_field(way[start - 1]):
        start -= 1
    return (*way[:start], *(each for each in way[start:-1] if each.action != "fill"), way[-1])


def _sets_a_field(step: Step) -> bool:
    role = step.locator.role if step.locator else ""
    return step.action in ("fill", "select") or role in ("radio", "checkbox")


def _by_its_link(bench: Bench, way: Steps, view: Steps) -> tuple[Subject | None, Steps]:
    """For a record's page: its row in the list, and the way on a page of ours if there is one."""
    parts = segments_of(bench.route)
    depth = max((i + 1 for i, part in enumerate(parts) if is_parameter(part)), default=0)
    wanted = segments_of(route_path(way[0].target))[:depth]
    page, rows = bench.page, []
    for control in page.controls if depth else ():
        place = page.contents.places.get(control.ref)
        linked = segments_of(route_path(control.href or ""))[:depth]
        if place and place.row != HEADING and len(linked) == depth and linked[:-1] == wanted[:-1]:
            listing = page.contents.lists[place.listing]
            rows.append((linked, Subject(view, listing, place.row, [], len(bench.steps))))
    ours = [each for each in rows if bench.may_use(each[1].text)]
    linked, subject = next(iter(ours or (e for e in rows if e[0] == wanted)), (wanted, None))
    if linked != wanted:
        address = address_of(way[0].target).replace("/".join(wanted), "/".join(linked), 1)
        way = (navigate(bench.site.origin + address), *way[1:])
    return subject, way


def _own_row(control: Control, bench: Bench) -> tuple[int, int] | None:
    page = bench.page
    index = page.contents.places[control.ref].listing
    rows = enumerate(page.contents.lists[index].rows)
    ours = ((index, row) for row, cells in rows if bench.may_use(" ".join(cells)))
    return next((each for each in ours if _namesake(control, each, page)), None)


def _namesake(control: Control, row: tuple[int, int], page: Snapshot) -> Control | None:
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


async def reloaded(bench: Bench, subject: Subject) -> Listing | None:
    return like(subject.listing, await bench.follow(subject.view))


def name_of(subject: Subject) -> tuple[int, str] | None:
    """The column that tells the rows apart, and what it says for this one."""
    column = key_column(subject.listing)
    return None if column is None else (column, subject.listing.column(column)[subject.row])
