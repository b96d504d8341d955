"""Plays each route's ways once on both sides, and keeps what differs as suspects."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field

from agent_test.browser.tab import Tab
from agent_test.compare.differences import (
    Difference,
    differences,
    have_parted,
    is_stopped_on_one_side,
)
from agent_test.compare.matching import rows_in, texts_in
from agent_test.compare.viewer import Played, Side, TabViewer, Viewer
from agent_test.engine.site import Site, ends_the_run
from agent_test.model.changes import Change, RouteComparison
from agent_test.model.events import Notice
from agent_test.model.patterns import has_parameter
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.model.sights import Sight
from agent_test.model.steps import Step, navigate, rebased
from agent_test.model.text import counted
from agent_test.sweep.step_log import key_of_way
from agent_test.sweep.workers import MemoryWatch, usual_tabs

Way = list[Step]
Save = Callable[[str, RouteComparison], None]

_SUSPECTS_OF_A_CAUSE = 3  # on one route
_PROGRESS_SECONDS = 60.0
_ROWS_OF_A_LIST = 2


@dataclass
class DueRoute:
    """A route whose ways are being played. A way stays in `comparison` until it has been."""

    route: str
    comparison: RouteComparison
    untaken: deque[Way] = field(default_factory=deque)
    first_rows: list[set[tuple[str, ...]]] = field(default_factory=list)  # only one side's, twice
    all_rows: tuple[set[tuple[str, ...]], ...] = field(default_factory=lambda: (set(), set()))

    def add(self, way: Way) -> None:
        self.comparison.ways.append(way)
        self.untaken.append(way)


Work = Callable[[DueRoute, Way, Tab, Tab | None], Awaitable[None]]


async def for_each_way(
    routes: Iterator[DueRoute], head: Side, other: Side | None, work: Work, save: Save, left: int
) -> None:
    """Gives `work` a steadied tab of `head`, and one of `other`. Stops when time is up."""
    site, begun, said_at = head.site, list[DueRoute](), time.monotonic()
    sides = [head, *filter(None, [other])]
    watches = [MemoryWatch(each.engine) for each in sides]

    def take() -> tuple[DueRoute, Way] | None:
        while not (due := next((each for each in begun if each.untaken), None)):
            if (following := next(routes, None)) is None:
                return None
            following.untaken.extend(following.comparison.ways)
            begun.append(following)
            end_if_played(following)
        return due, due.untaken.popleft()

    def end_if_played(due: DueRoute) -> None:
        nonlocal left, said_at
        if not due.comparison.ways:
            begun.remove(due)
            due.comparison.is_played, left = True, left - 1
            save(due.route, due.comparison)
        if left and time.monotonic() > said_at + _PROGRESS_SECONDS:
            said_at = time.monotonic()
            site.emit(Notice(f"{counted(left, 'route')} left to play again."))
            save(due.route, due.comparison)

    async def worker() -> None:
        tabs = [await each.engine.new_tab() for each in sides]
        for side, tab in zip(sides, tabs, strict=True):
            side.engine.kept_tabs.append(tab)
            if tab is tabs[0] or side is not head:  # a recording's second play is left as it is
                await tab.elements.window.steady()
        while not site.is_out_of_time and (turn := take()):
            due, way = turn
            try:
                await work(due, way, tabs[0], tabs[1] if other else None)
            except Exception as error:  # one way's trouble must not end the others
                if ends_the_run(error):
                    raise
                due.comparison.left_out += len(way)
                for side, tab in zip(sides, tabs, strict=True):
                    await side.site.reset(tab)
            due.comparison.ways.remove(way)
            end_if_played(due)
            for watch, tab in zip(watches, tabs, strict=True):
                await watch.has_room_for(tab, may_close=False)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(usual_tabs(head.engine) // len(sides) + bool(other)):
                group.create_task(worker())
    finally:
        for due in begun:
            save(due.route, due.comparison)
    for side in sides:
        await side.engine.close_kept_tabs()


class FirstPlay:
    """What is done with each way. `base` gives the viewer of a route's base, from its tab."""

    def __init__(self, head: Side, base: Callable[[str, Tab | None], Viewer]) -> None:
        self._head, self._base = head, base
        self._played: set[str] = set()
        self._followed: set[str] = set()
        self._linked_by_base: set[str] = set()  # routes

    async def __call__(self, due: DueRoute, way: Way, tab: Tab, base_tab: Tab | None) -> None:
        comparison, key = due.comparison, key_of_way(way)
        if key in self._played:
            return
        self._played.add(key)
        if loads_masked_path(way):
            comparison.left_out += len(way)
            return
        viewers = self._base(due.route, base_tab), TabViewer(self._head, tab)
        before, after = await asyncio.gather(*(each.play(way) for each in viewers))
        patterns, origin = self._head.site.patterns, self._head.site.origin
        self._linked_by_base.update(patterns.pattern(origin + each) for each in before.links)
        route = patterns.pattern(way[0].target)
        if (
            has_parameter(route)
            and route in self._linked_by_base
            and before.sights
            and after.sights
        ):
            comparison.lacks_records |= _is_missing(before.sights[0]) > _is_missing(after.sights[0])
        taken = 0
        for old, new in zip(before.sights, after.sights, strict=False):
            if is_stopped_on_one_side(old, new):
                break
            taken += 1
            self._note(due, way[:taken], old, new)
            if have_parted(old, new):
                taken -= taken > 1
                break
        comparison.views += taken
        comparison.left_out += len(way) - taken
        if base_tab and taken:
            self._add_further_ways(due, way, taken, before, after)

    def _add_further_ways(
        self, due: DueRoute, way: Way, taken: int, before: Played, after: Played
    ) -> None:
        """The steps after one that the sides differ on, and the pages that only the base links."""
        site = self._head.site
        if rest := way[taken + 1 :]:
            due.add([way[0], *rest])
            due.comparison.left_out -= len(rest)
        for address in sorted(before.links - after.links):
            url = site.origin + address
            pattern = site.patterns.pattern(url)
            is_known = site.patterns.has(site.patterns.key(url)) or pattern in self._followed
            if not is_known and site.masker.address(url) == url:
                self._followed.add(pattern)
                due.add([navigate(url)])

    def _note(self, due: DueRoute, way: Way, old: Sight, new: Sight) -> None:
        suspects, site = due.comparison.suspects, self._head.site
        route = route_of(way, new, site)
        found = differences(old, new, route)
        _note_rows(due, old, new, is_first=len(way) == 1 and "?" not in way[0].target, found=found)
        for difference in found:
            cause, routes = difference.causes[0], [route]
            alike = [each for each in suspects if each.causes[0] == cause]
            same = next((each for each in alike if each.id == difference.id), None)
            if same or len(alike) >= _SUSPECTS_OF_A_CAUSE:
                longest = same or max(alike, key=lambda each: len(each.steps))
                routes = longest.routes = sorted({*longest.routes, route})
                if len(longest.steps) <= len(way):
                    continue
                suspects.remove(longest)
            suspects.append(change_of(difference, route, way, new, site))
            suspects[-1].routes = routes


def _is_missing(sight: Sight) -> bool:
    return sight.status == 404 or any(each.status == "404" for each in sight.calls)


def _note_rows(
    due: DueRoute, old: Sight, new: Sight, *, is_first: bool, found: Sequence[Difference]
) -> None:
    """The sides hold other data if a page loads with a record that the other side never shows."""
    comparison = due.comparison
    if not (is_first or any(due.first_rows)):
        return
    rows = [set(map(texts_in, rows_in(each.parts).values())) for each in (old, new)]
    for known, its in zip(due.all_rows, rows, strict=True):
        known |= its
    if is_first and not due.first_rows and max(map(len, rows)) >= _ROWS_OF_A_LIST:
        differ = any(each.aspect == "rows" for each in found)
        due.first_rows = [rows[0] - rows[1], rows[1] - rows[0]] if differ else [set(), set()]
    if due.first_rows:
        pairs = zip(due.first_rows, reversed(due.all_rows), strict=True)
        comparison.has_other_rows = any(own - others for own, others in pairs)


def route_of(way: Sequence[Step], sight: Sight, site: Site) -> str:
    is_shown = len(way) > 1 and sight.address.startswith("/")
    return site.patterns.pattern(site.origin + sight.address if is_shown else way[0].target)


def change_of(difference: Difference, route: str, way: Way, sight: Sight, site: Site) -> Change:
    steps = [rebased(each, site.origin) for each in way]
    change = Change(
        id=difference.id,
        causes=difference.causes,
        aspect=difference.aspect,
        title=difference.title,
        before=difference.before,
        after=difference.after,
        route=route,
        routes=[route],
        url=site.origin + sight.address if sight.address.startswith("/") else steps[0].target,
        steps=steps,
    )
    return site.masker.record(change)
