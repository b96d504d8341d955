"""Turns suspects into changes: each must show alike in three more plays, with nothing steadied.

The plays come one after another, so that a clock or a counter cannot differ twice in the same way.
"""

import asyncio
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from agent_test.compare.differences import (
    Difference,
    as_other_data,
    differences,
    is_stopped_on_one_side,
)
from agent_test.compare.playing import Save, Way, change_of, route_of
from agent_test.compare.viewer import TabViewer, Viewer
from agent_test.engine.site import ends_the_run
from agent_test.model.changes import ASPECTS, Change, RouteComparison
from agent_test.model.findings import Finding
from agent_test.model.patterns import has_parameter
from agent_test.model.sights import Sight
from agent_test.sweep.evidence import RouteScreenshots, finding_of

_PLAYS = 3
_TRIES_OF_A_CAUSE = 2
_LAST_STEPS = (1, 2)  # a shorter way is sought among the load and so many of the last steps
_MAX_WITH_IT = 8
_TAKE_OVER_A_PAGE = ("data", "rows", "order")  # counts and pagers follow from these
_OF_THE_DATA = ("rows", "order", "number")
_SHOW_OTHER_DATA = ("rows", "route-new", "request-status")
_ROUTES_WITH_OTHER_DATA = 2


@dataclass
class _Shown:
    """What every play of a way has shown after its last step."""

    differences: list[Difference]
    sight: Sight
    fixed: list[Finding]


class Confirmation:
    """Works through the suspects of all routes, the shortest way first."""

    def __init__(
        self,
        routes: Mapping[str, RouteComparison],
        head: TabViewer,
        base: Callable[[str], Viewer],
        screenshots: Callable[[str], RouteScreenshots],
        save: Save,
    ) -> None:
        self._routes, self._head, self._base = routes, head, base
        self._screenshots, self._save = screenshots, save
        self._site = head.side.site
        self._tries: Counter[str] = Counter()
        self._changed: set[str] = set()
        lists = [each.has_other_rows for each in routes.values() if each.has_other_rows is not None]
        is_most = sum(lists) >= max(_ROUTES_WITH_OTHER_DATA, len(lists) / 2)
        self._with_other_data = {
            route
            for route, each in routes.items()
            if each.lacks_records or (is_most and each.has_other_rows)
        }

    async def run(self, *, may_shorten: bool) -> None:
        while not self._site.is_out_of_time and (turn := self._next()):
            home, suspect = turn
            is_confirmed = False
            try:
                is_confirmed = await self._confirm(home, suspect, may_shorten)
            except Exception as error:  # one suspect's trouble must not end the others
                if ends_the_run(error):
                    raise
                self._routes[home].left_out += len(suspect.steps)
            else:
                self._routes[home].unsteady += not is_confirmed
            self._tries[suspect.causes[0]] += not is_confirmed
            self._drop(partial(operator.is_, suspect))
            self._drop(lambda each: self._tries[each.causes[0]] >= _TRIES_OF_A_CAUSE)
            self._store()
        self._store()

    async def _confirm(self, home: str, suspect: Change, may_shorten: bool) -> bool:
        for way in _ways_to(suspect, may_shorten):
            if shown := await self._play(home, way, suspect):
                await self._keep(home, way, shown)
                return True
        return False

    def _store(self) -> None:
        while self._changed:
            route = self._changed.pop()
            self._save(route, self._routes[route])

    def _suspects(self) -> Iterator[tuple[str, Change]]:
        return ((route, e) for route, its in self._routes.items() for e in its.suspects)

    def _next(self) -> tuple[str, Change] | None:
        if any(e.aspect == "data" for its in self._routes.values() for e in its.changes):
            self._drop(_may_be_of_the_data)

        def turn(each: tuple[str, Change]) -> tuple[object, ...]:
            is_first = each[0] in self._with_other_data and each[1].aspect in _SHOW_OTHER_DATA
            return len(each[1].steps), not is_first, "?" in each[1].url, each[1].rank, each[1].url

        return min(self._suspects(), key=turn, default=None)

    def _drop(self, is_over: Callable[[Change], bool]) -> list[Change]:
        dropped = []
        for route, its in self._routes.items():
            if over := list(filter(is_over, its.suspects)):
                its.suspects = [e for e in its.suspects if not any(e is gone for gone in over)]
                dropped += over
                self._changed.add(route)
        return dropped

    async def _play(self, home: str, way: Way, suspect: Change) -> _Shown | None:
        """None as soon as a play does not show the suspect's cause as the others did."""
        self._viewer, site = self._base(home), self._site
        found: dict[str, Difference] | None = None
        only_before = None
        for _ in range(_PLAYS):
            await asyncio.gather(self._viewer.start_afresh(), self._head.start_afresh())
            before, after = await asyncio.gather(self._viewer.play(way), self._head.play(way))
            if not len(before.sights) == len(after.sights) == len(way):
                return None
            pairs = list(zip(before.sights, after.sights, strict=True))
            if any(is_stopped_on_one_side(*each) for each in pairs):
                return None
            route = route_of(way, after.sights[-1], site)
            now = {each.id: each for each in differences(*pairs[-1], route)}
            found = {key: each for key, each in now.items() if found is None or key in found}
            if not any(suspect.causes[0] in each.causes for each in found.values()):
                return None
            sure = {e.id: e for e in before.symptoms if not (e.lead or e.doubtful)}
            only_before = {
                key: each
                for key, each in sure.items()
                if only_before is None or key in only_before
                if all(key != other.id for other in after.symptoms)
            }
        assert found and only_before is not None
        fixed = [finding_of(each, home, way, None) for each in only_before.values()]
        return _Shown(list(found.values()), after.sights[-1], list(map(site.masker.record, fixed)))

    async def _keep(self, home: str, way: Way, shown: _Shown) -> None:
        comparison, site = self._routes[home], self._site
        known = {each.id for each in comparison.fixed}
        comparison.fixed += [each for each in shown.fixed if each.id not in known]
        self._changed.add(home)
        route = route_of(way, shown.sight, site)
        lead: Change | None = None
        for found in sorted(shown.differences, key=_leading_first):
            occurrences = self._drop(partial(_has_a_cause_among, set(found.causes)))
            if not occurrences or found.aspect == "error-gone":
                continue
            routes = {route, *(path for each in occurrences for path in each.routes)}
            if lead and _follows_from(lead, found, routes):
                lead.with_it = [*lead.with_it, site.masker.text(found.title)][:_MAX_WITH_IT]
                continue
            is_data = home in self._with_other_data and found.aspect in _SHOW_OTHER_DATA
            if is_data and len(way) == 1:
                found, routes = as_other_data(found), routes | self._with_other_data
            change = change_of(found, route, way, shown.sight, site)
            change.routes = sorted(routes)
            change.also = sorted({each.id for each in occurrences} - {change.id})
            change.causes = sorted({*change.causes, *(e.causes[0] for e in occurrences)})
            await self._add_pictures(home, change, found)
            comparison.changes.append(change)
            lead = lead or change

    async def _add_pictures(self, home: str, change: Change, found: Difference) -> None:
        screenshots = self._screenshots(home)
        pictures = await asyncio.gather(
            self._viewer.picture(found.old, found.new), self._head.picture(found.new, found.old)
        )
        change.before_picture, change.after_picture = (
            screenshots.path_of(screenshots.save("11", change.id, picture, suffix))
            for picture, suffix in zip(pictures, ("-before", "-after"), strict=True)
        )


def _ways_to(suspect: Change, may_shorten: bool) -> Iterator[Way]:
    steps = suspect.steps
    for count in _LAST_STEPS if may_shorten else ():
        if count + 1 < len(steps):
            yield [steps[0], *steps[-count:]]
    yield steps


def _has_a_cause_among(causes: set[str], suspect: Change) -> bool:
    return not causes.isdisjoint(suspect.causes)


def _leading_first(found: Difference) -> tuple[bool, int]:
    return found.aspect not in _TAKE_OVER_A_PAGE, ASPECTS.index(found.aspect)


def _follows_from(lead: Change, found: Difference, routes: set[str]) -> bool:
    """What shows on other routes too, or in the frame around the page, has a cause of its own."""
    if found.is_in_the_frame and lead.aspect != "data" and len(lead.steps) == 1:
        return False
    has_acted = len(lead.steps) > 1 or "?" in lead.url
    counts = found.aspect in _OF_THE_DATA or any(map(str.isdigit, found.before + found.after))
    takes_over = lead.aspect in _TAKE_OVER_A_PAGE and counts and found.aspect != "look"
    takes_over |= lead.aspect == "data" and has_parameter(lead.route)
    return (has_acted or takes_over or found.aspect == "layout") and routes <= {*lead.routes}


def _may_be_of_the_data(suspect: Change) -> bool:
    is_structural = suspect.aspect in ("request-shape", "look")
    return suspect.aspect in (*_OF_THE_DATA, "layout", "file") or (
        has_parameter(suspect.route) and not is_structural
    )
