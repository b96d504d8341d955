"""One visit to a route: it makes the passes that are due there, and replays what they turn up."""

import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from agent_test.browser.tab import Tab
from agent_test.checks.screens import lacks_stopped_data
from agent_test.engine.learned import endpoints_of
from agent_test.model.functions import with_functions
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.patterns import route_path
from agent_test.model.recordings import at_origin
from agent_test.model.results import Bookmark, Pass, RouteResult
from agent_test.model.routes import Route
from agent_test.model.steps import Steps, navigate
from agent_test.policy.login_form import is_sign_in_page
from agent_test.sweep.conclusion import confirm_new, with_evidence
from agent_test.sweep.links import FoundLink
from agent_test.sweep.route_order import Turn, addresses_of
from agent_test.sweep.trial_runner import downgrade_if_data_is_live, try_widgets
from agent_test.sweep.walk import MOVES_IN_A_TRIAL, Walk
from agent_test.sweep.walker import Walker
from agent_test.sweep.widgets.trials import trials_for

_FEW_MOVES = 8  # to make so many at once costs less than to come back for them
# This often, findings are replayed and the route is stored. It has no bearing on what is tried.
_STORE_SECONDS = 15.0
_DRY_EXAMPLES = 6
_DRY = f"its other addresses were not loaded, as {_DRY_EXAMPLES} in a row ran no new code"


@dataclass
class Swept:
    """A route's result so far, and the links to other routes that its walk found."""

    result: RouteResult
    links: list[FoundLink]
    ways: dict[str, Steps] = field(default_factory=dict)  # steps from a checkpoint, by URL
    # If set, nothing else has been done, and the store only decides whether this is a route.
    first_loads: list[Observation] = field(default_factory=list)


Store = Callable[[Swept, Tab], Awaitable[None]]


class Visit:
    """Takes a route on from `earlier`, its stored result. What it stores can be taken on in turn.

    `walk` has been given the nodes of `earlier`, and the visit changes both.
    """

    def __init__(
        self, turn: Turn, earlier: RouteResult | None, walk: Walk, tab: Tab, store: Store
    ) -> None:
        route, site = turn.route, walk.site
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._result = earlier or RouteResult(route=route.path, tested_at=now, status="pass")
        self._result.status, self._result.note, self._result.undone = "pass", None, []
        self._bookmark = self._result.bookmark or Bookmark()
        self._turn = turn
        self._goal = turn.goal
        self._walk = walk
        self._site = site
        self._tab = tab
        self._store = store
        self._walker = Walker(walk, tab)
        examples = addresses_of(route)[: site.limits.examples_per_route]
        addresses = [] if route.ways else list(dict.fromkeys([*examples, *route.look_alikes]))
        self._urls = [site.origin + address for address in addresses]  # yet to load in this visit
        if not (route.guessed or route.source):  # the app's source vouches for its own routes
            walk.evidence.unseen = {site.origin + address for address in route.unseen}
        self._loads: list[Observation] = []
        self._is_shown = True  # the tab has the route's page, which did not come from the cache
        self._seconds_before = self._result.seconds
        self._began = self._stored_at = time.monotonic()
        walk.made, walk.trials_made = self._bookmark.actions, self._bookmark.trials

    async def run(self) -> RouteResult:
        """The result has a bookmark if a later visit has to go on."""
        await self._open()
        if self._loads and not (self._result.bookmark or self._walk.needs_steps):
            links = list(self._walk.links.values())
            await self._store(Swept(self._result, links, first_loads=self._loads), self._tab)
        if self._goal < Pass.REST and self._goes_on_to(Pass.MAIN):
            await self._begin(main_only=True)
            await self._make_moves(Pass.MAIN)
        is_finished = self._goes_on_to(Pass.REST) and await self._do_the_rest()
        swept = await (self._finished() if is_finished else self._paused())
        await self._store(swept, self._tab)
        return swept.result

    async def _open(self) -> None:
        """The first pass: loads examples until one can be walked."""
        route, result = self._turn.route, self._result
        if not (self._urls or route.ways or route.clicks):
            result.status = "untested"
            result.note = (
                "no link to a real record was found; name one with --route or `parameters:`"
            )
        await self._enter_by_steps(route)
        if self._loads:
            self._urls = []
        while self._urls and self._walk.home is None:
            await self._load(self._urls.pop(0))
        # What decides whether such a route counts as tested must not wait for a later visit.
        if self._walk.home is None or self._walk.needs_steps or _why_untested(self._loads):
            self._goal = Pass.REST

    def _goes_on_to(self, number: Pass) -> bool:
        if self._walk.home is None:
            return True
        if self._site.is_out_of_time:
            return False
        if self._goal >= number or self._walk.is_at_a_limit:
            return True
        return self._turn.may_finish and self._is_shown and self._work_left() <= _FEW_MOVES

    def _work_left(self) -> int:
        """In moves, as far as it is known."""
        walk = self._walk
        assert walk.home is not None
        loads = sum(url not in self._result.urls for url in self._urls)
        trials = len(trials_for(walk.home, walk.tree.nodes))
        return len(walk.moves_left()) + loads + MOVES_IN_A_TRIAL * trials

    async def _begin(self, *, main_only: bool) -> None:
        """Other tabs may join in from here on."""
        walk, bookmark = self._walk, self._bookmark
        walk.move_queue.main_only = main_only
        if walk.home is None or walk.deadline:
            return
        if walk.is_thorough and not bookmark.is_audited:
            await self._walker.move_results.audit(self._loads[-1], walk.home_path)
            bookmark.is_audited = True
        seconds = (self._site.limits.route_seconds or math.inf) - bookmark.seconds
        walk.deadline = time.monotonic() + seconds

    async def _make_moves(self, number: Pass) -> bool:
        """False if it was ahead of its turn, and that proved to be much work."""
        while not await self._walker.run(until=self._is_time_to_store):
            if not self._site.is_out_of_time and not self._goes_on_to(number):
                return False
            await self._store_so_far()
        return True

    async def _do_the_rest(self) -> bool:
        """The last pass. False if it has to be taken up again."""
        walk, result = self._walk, self._result
        await self._begin(main_only=False)
        while self._urls and walk.has_time:
            url = self._urls.pop(0)
            is_sure = url.removeprefix(self._site.origin) not in self._turn.route.look_alikes
            is_richest = url == self._bookmark.richest
            if url not in result.urls and is_sure and _have_run_dry(self._loads):
                walk.evidence.left_out.add(_DRY)
            elif url not in result.urls or is_richest or walk.tree.earlier.has_unmet_roots:
                await self._load(url)
            if self._is_time_to_store():
                await self._store_so_far()
        if not await self._make_moves(Pass.REST):
            return False
        if self._site.is_out_of_time and (self._urls or len(walk.move_queue)):
            return False
        trials = await try_widgets(walk, self._tab) if walk.is_thorough else 0
        if self._site.is_out_of_time and (trials or len(walk.move_queue)):
            return False
        loads = sum(url not in result.urls for url in self._urls)
        for count, what in ((loads, "further examples"), (trials, "trials of its widgets")):
            if count:
                result.undone.append(what)
            if count and not walk.has_time:
                walk.limits.append(f"the route's time ran out before {what} (limits.route_seconds)")
        return True

    async def _load(self, url: str) -> None:
        walk, site, walker, result = self._walk, self._site, self._walker, self._result
        is_first, address = not self._loads, url.removeprefix(site.origin)
        phase, label = ("01-table-page", "") if is_first else ("04-detail-page", address)
        if is_first and walk.screenshots:
            walk.screenshots.allow_again(f"{phase}.png")
        recalled = await walker.recall(url, phase) if is_first and self._goal is Pass.LOAD else None
        if recalled and not _why_untested([recalled]):
            observation, walkable, self._is_shown = recalled, True, False
            walk.add_links_on(observation.after)
        else:
            observation, walkable = await walker.load(url, phase, label, use_router=not is_first)
        result.urls = list(dict.fromkeys([*result.urls, url]))
        self._loads.append(observation)
        if walk.is_thorough and self._is_shown:
            await walk.survey.begin(observation.after, self._tab)
        if site.patterns.key(observation.after.url) != site.patterns.key(url) and walkable:
            walk.add_links([FoundLink(observation.after.url, url)])
            result.note = f"it redirects to {site.patterns.pattern(observation.after.url)}"
        elif walkable:
            walker.move_results.enter((navigate(url),), observation)

    async def _enter_by_steps(self, route: Route) -> None:
        """Opens a route that no address leads to: by a checkpoint's steps, or by clicks."""
        walk, site, loads, result = self._walk, self._site, self._loads, self._result
        ways = route.ways or ([] if route.examples else route.clicks)
        walk.needs_steps = bool(ways)
        for steps in ways:
            path = tuple(at_origin(step, site.origin) for step in steps)
            came = await self._walker.arrive(path, "04-detail-page" if loads else "01-table-page")
            if isinstance(came, Obstacle):
                walk.limits.append(came.message)
                continue
            observation, walkable = came
            url = observation.after.url
            if walkable and site.patterns.key(url) != site.patterns.key(route.path):
                walk.limits.append(f"the way to it now ends at {route_path(url)}")
                continue
            loads.append(observation)
            result.urls = list(dict.fromkeys([*result.urls, url]))
            if walkable:
                self._walker.move_results.enter(path, observation)
                await self._begin(main_only=False)
        if ways and not loads and not route.ways and route.addresses:  # those are loaded instead
            walk.needs_steps, walk.limits = False, []
        elif ways and not loads:
            result.status, result.note = "untested", walk.limits.pop()

    def _is_time_to_store(self) -> bool:
        return time.monotonic() >= self._stored_at + _STORE_SECONDS

    async def _store_so_far(self) -> None:
        walk, page, began = self._walk, self._tab.snapshot, time.monotonic()
        await self._store(await self._unfinished(), self._tab)
        if self._tab.snapshot is not page:
            self._walker.navigator.invalidate()
        self._stored_at = time.monotonic()
        walk.deadline += self._stored_at - began

    async def _paused(self) -> Swept:
        """Lets the moves that are under way come to their end."""
        self._note_the_time()
        self._walk.deadline = 0
        await self._walker.run()
        self._walk.leave_shared_controls()
        return await self._unfinished()

    async def _unfinished(self) -> Swept:
        """The tree is copied first: a control is done only once its findings are replayed."""
        walk, result, bookmark = self._walk, self._result, self._bookmark
        self._note_the_time()
        is_main_left = any(move.is_main for move in walk.moves_left())
        bookmark.next_pass = Pass.MAIN if is_main_left else Pass.REST
        bookmark.actions, bookmark.trials = walk.made, walk.trials_made
        if walk.richest and walk.richest.page is not walk.home:
            bookmark.richest = walk.richest.path[0].target
        result.bookmark, result.actions = bookmark, walk.nodes_so_far()
        result.reach = walk.survey.so_far(result.reach)
        return await self._swept([e for e in walk.links.values() if not walk.is_too_early(e)])

    async def _finished(self) -> Swept:
        walk, result, limits = self._walk, self._result, self._site.limits
        walk.close()
        result.bookmark, result.actions = None, walk.tree.nodes
        most, route = limits.examples_per_route, self._turn.route
        are_all_loaded = set(route.addresses) <= set(route.look_alikes)
        is_sample = len(route.addresses) >= most and not are_all_loaded
        if is_sample and ":" in route.path and not walk.needs_steps:
            walk.evidence.left_out.add(
                f"at most {most} of its addresses were loaded (limits.examples_per_route)"
            )
        if walk.pairing.is_cut:
            walk.evidence.left_out.add(
                "some pairs of parameters were not tried (limits.query_pairs_per_route)"
            )
        if self._loads and walk.screenshots:
            picture = await self._tab.picture() if walk.is_thorough else None
            walk.screenshots.save("07-final-state", "", picture)
        if why := _why_untested(self._loads) or _why_no_page(self._loads, walk.evidence.unseen):
            result.status, result.note = "untested", why
        reach = await walk.survey.finish(self._tab, result.reach) if result.is_tested else None
        result.reach = reach
        return await self._swept(list(walk.links.values()))

    async def _swept(self, links: list[FoundLink]) -> Swept:
        walk, result = self._walk, self._result
        if walk.home:
            result.page_info = walk.home.info
            await downgrade_if_data_is_live(walk, self._tab)
        await confirm_new(result, walk, self._tab)
        if functions := self._site.sweep.learned.take_unstored():
            result.functions = with_functions(result.functions, functions)
        result.seconds = round(self._seconds_before + time.monotonic() - self._began, 2)
        return Swept(with_evidence(result, walk), links, _steps_to_other_routes(walk))

    def _note_the_time(self) -> None:
        if (limit := self._site.limits.route_seconds) and self._walk.deadline:
            self._bookmark.seconds = round(limit - (self._walk.deadline - time.monotonic()), 3)


def _steps_to_other_routes(walk: Walk) -> dict[str, Steps]:
    """A click that led somewhere is a surer way than the address, which a wizard may refuse."""
    if not walk.needs_steps:
        return {}
    urls = (link.url for link in walk.links.values() if link.url not in walk.exits)
    clicked = {walk.site.patterns.key(url) for url in walk.exits}
    linked = (url for url in urls if walk.site.patterns.key(url) not in clicked)
    return walk.exits | {url: (*walk.home_path, navigate(url)) for url in linked}


def _have_run_dry(loads: list[Observation]) -> bool:
    """Only a page that a script draws can tell: the browser sees nothing of a server's code."""
    latest = loads[1:][-_DRY_EXAMPLES:]
    return sum(e.is_news is False and bool(endpoints_of(e)) for e in latest) == _DRY_EXAMPLES


def _why_untested(loads: list[Observation]) -> str | None:
    if not loads:
        return None
    if all(map(lacks_stopped_data, loads)):
        request = next(stop.request for stop in loads[0].stops if stop.matters)
        return f"the page needs {request.method} {route_path(request.url)}, which was stopped"
    if all(map(_load_was_stopped, loads)):
        return f"loading it was stopped: {loads[0].stops[0].request.reason}"
    if all(is_sign_in_page(observation.after) for observation in loads):
        return "it asks for a sign-in"
    if all(any(each.status in (401, 403) for each in load.documents) for load in loads):
        return "this account may not open it"
    return None


def _why_no_page(loads: list[Observation], unseen: set[str]) -> str | None:
    def is_missing(load: Observation) -> bool:
        is_refused = any(400 <= (each.status or 0) < 500 for each in load.documents)
        return load.step.target in unseen and (is_refused or load.after.blank)

    is_no_page = loads and all(map(is_missing, loads))
    return "only a hidden link leads to it, and it shows no page" if is_no_page else None


def _load_was_stopped(observation: Observation) -> bool:
    return (
        any(stop.navigation for stop in observation.stops)
        and observation.after.document == observation.before.document
    )
