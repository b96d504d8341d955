"""The pages that a run has loaded, so that a link to one of them costs no further load."""

import itertools
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace

from agent_test.checks.flaws import flaw_of, script_or_request_failed
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step, navigate
from agent_test.sweep.links import is_harmless

_MAX_BYTES = 48 * 2**20
_BYTES_OF_A_CONTROL = 1500


@dataclass(frozen=True)
class PendingLoad:
    """A step that leads to `url`, whose page has not been loaded yet."""

    url: str
    step: Step
    before: Snapshot
    earlier: tuple[Observation, ...] = ()
    typed: bool = False

    @classmethod
    def into(cls, url: str) -> "PendingLoad":
        return cls(url, navigate(url), Snapshot())

    def completed_by(self, load: Observation) -> Observation:
        return replace(load, step=self.step, before=self.before, typed=self.typed)


def is_plain_load(observation: Observation) -> bool:
    """Whether one request brought a finished page, so that the way to it cannot have mattered."""
    page, documents = observation.after, observation.documents
    if [(each.method, each.status) for each in documents] != [("GET", 200)]:
        return False
    if (
        page.document == observation.before.document
        or documents[0].url != page.url.partition("#")[0]
    ):
        return False
    if (
        observation.died
        or observation.stopped
        or observation.native
        or observation.popups
        or observation.reloaded
        or script_or_request_failed(observation)
    ):
        return False
    unfinished = page.blank or page.notice or flaw_of(page, "spinner") or flaw_of(page, "modal")
    return page.is_html and not unfinished


def only_led_away(observation: Observation) -> bool:
    """Whether a step whose load was held back did nothing else that a check or a page may see."""
    if (
        observation.exchanges
        or observation.complaints
        or observation.native
        or observation.popups
        or observation.died
    ):
        return False
    stopped = any(stop.matters for stop in observation.stops)
    return not (
        stopped or observation.arrived or observation.after.stored != observation.before.stored
    )


class PageCache:
    """The observations of plain page loads, by address, and which links do nothing but load one.

    Only the walk and the widget trials use it. A finding is always replayed with real loads.
    """

    def __init__(self, pattern: Callable[[str], str]) -> None:
        self._pattern = pattern
        self._loads: OrderedDict[str, Observation] = OrderedDict()  # the last used comes last
        self._bytes = 0
        # For each route, the contents of the browser's storage with which it gave a plain load.
        self._stored: dict[str, set[str]] = {}
        self._changing: set[str] = set()  # routes with an address that has shown two pages
        self._plain: dict[tuple[str, str], bool] = {}  # of a control's shape on a route
        self._serial = itertools.count()

    def remember(self, observation: Observation, *, brought: str | None = None) -> None:
        """`brought` is what was in storage, if a control really led to the page."""
        url, route = observation.after.url, self._pattern(observation.after.url)
        known = self._loads.get(url)
        if not is_plain_load(observation):
            self._drop(url)
            return
        self._stored.setdefault(route, set()).add(observation.after.stored)
        if brought is not None:
            self._stored[route].add(brought)
        if known and known.after.digest != observation.after.digest:
            self._changing.add(route)
        if known and known.picture and not observation.picture:
            return
        self._drop(url)
        self._loads[url] = load = replace(observation, before=Snapshot(), posts_allowed=[])
        self._bytes += _weight(load)
        while self._bytes > _MAX_BYTES:
            self._drop(next(iter(self._loads)))

    def has(self, url: str, *, picture: bool) -> bool:
        load = self._loads.get(url)
        if load is None or (picture and not load.picture):
            return False
        return self._pattern(url) not in self._changing

    def loads_well_from(self, page: Snapshot, url: str) -> bool:
        """Whether the address's route has given a plain load with what `page` has in storage."""
        return page.stored in self._stored.get(self._pattern(url), ())

    def stands_for(self, pending_load: PendingLoad) -> bool:
        """Whether a load by address shows what the step would, whatever that brings along."""
        is_load = pending_load.step.action == "navigate"
        return is_load or self.loads_well_from(pending_load.before, pending_load.url)

    def recall(self, pending_load: PendingLoad, *, picture: bool) -> Observation | None:
        """The observation that the step would have, if its page is in the cache."""
        if not (self.has(pending_load.url, picture=picture) and self.stands_for(pending_load)):
            return None
        self._loads.move_to_end(pending_load.url)
        load = self._loads[pending_load.url]
        page = replace(load.after, document=f"recalled {next(self._serial)}")
        return pending_load.completed_by(replace(load, after=page))

    def may_hold(self, page: Snapshot, step: Step) -> bool:
        """False once a control like this one has done more than lead away."""
        control = locate(step, page)
        if control is None or control.frame:
            return False
        return self._plain.get((self._pattern(page.url), control.shape)) is not False

    def learn(self, held: Observation) -> None:
        """Notes whether a step whose load was held back did anything else."""
        control = locate(held.step, held.before)
        if not only_led_away(held):
            self.distrust(held.before, held.step)
        elif control and control.href == held.held:
            self._plain.setdefault((self._pattern(held.before.url), control.shape), True)

    def distrust(self, page: Snapshot, step: Step) -> None:
        """From now on, controls like this step's are really clicked, and their pages loaded."""
        if control := locate(step, page):
            self._plain[self._pattern(page.url), control.shape] = False

    def target_of(self, page: Snapshot, step: Step) -> str | None:
        """Where a link within the route leads, if a click on its like did just what it said."""
        control = locate(step, page) if step.action == "click" else None
        if not control or not control.href or control.frame or control.disabled:
            return None
        if not self._plain.get((self._pattern(page.url), control.shape)):
            return None
        if any(each.css.startswith(f"{control.css} ") for each in page.controls):
            return None  # the click might land on that one, whose label may warn
        loads = control.href.partition("#")[0] != page.url.partition("#")[0]
        stays = loads and route_path(control.href) == route_path(page.url)
        stays = stays and self._pattern(control.href) == self._pattern(page.url)
        return control.href if stays and is_harmless(control) else None

    def _drop(self, url: str) -> None:
        if load := self._loads.pop(url, None):
            self._bytes -= _weight(load)


def _weight(load: Observation) -> int:
    return len(load.picture or b"") + _BYTES_OF_A_CONTROL * (len(load.after.controls) + 40)
