"""The phases of `--record` and `--against`."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

from agent_test.agents.jobs import OUT_OF_TIME, LimitReached
from agent_test.browser.tab import Tab
from agent_test.compare.ages import Ages
from agent_test.compare.confirming import Confirmation
from agent_test.compare.differences import NOTHING, Difference
from agent_test.compare.playing import DueRoute, FirstPlay, Way, change_of, for_each_way
from agent_test.compare.recording import (
    RecordedViewer,
    RouteRecording,
    read_recording,
    record_way,
    write_recording,
)
from agent_test.compare.viewer import Side, TabViewer, Viewer
from agent_test.engine.engine import open_engine
from agent_test.model.changes import RouteComparison
from agent_test.model.errors import Blocked
from agent_test.model.events import Notice
from agent_test.model.findings import Finding
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.model.steps import navigate
from agent_test.model.text import counted
from agent_test.report.baseline import read_baseline
from agent_test.run.base import (
    CommittedBase,
    RecordedBase,
    RunningBase,
    base_settings,
    folders_of,
    started_base,
)
from agent_test.run.context import Run
from agent_test.run.reporting import mark_running
from agent_test.sandbox.proof import prove_use
from agent_test.sweep.evidence import screenshots_of
from agent_test.sweep.step_log import key_of_way
from agent_test.sweep.workers import usual_tabs


def _comparisons(run: Run) -> dict[str, RouteComparison]:
    """Of the finished routes. Each is the one that its result holds."""
    results = {e.route: run.store.result_of(e) for e in run.state.in_group("completed")}
    return {route: each.comparison for route, each in results.items() if each.comparison}


def _result(run: Run, route: str) -> RouteResult:
    return run.store.result_of(run.state.routes[route])


def _save(run: Run, route: str, comparison: RouteComparison) -> None:
    run.store.amend(route, _result(run, route).model_copy(update={"comparison": comparison}))


def is_recording_due(run: Run) -> bool:
    return run.options.record and not all(e.is_recorded for e in _comparisons(run).values())


async def record(run: Run) -> None:
    """Plays each way twice, and stores what it showed."""
    folder, due = run.store.folder.recording, _comparisons(run)
    due = {route: each for route, each in due.items() if not each.is_recorded}
    run.emit(Notice(f"Recording {counted(len(due), 'route')}."))
    head = await _head(run)
    begun: dict[str, RouteRecording] = {}

    def routes() -> Iterator[DueRoute]:
        for route, comparison in due.items():
            tested_at = _result(run, route).tested_at
            earlier = read_recording(folder, run.state.routes[route].slug)
            is_begun = earlier and earlier.tested_at == tested_at
            begun[route] = earlier if earlier and is_begun else RouteRecording(tested_at=tested_at)
            done = {each.key for each in begun[route].ways}
            ways = [each for each in comparison.ways if key_of_way(each) not in done]
            yield DueRoute(route, RouteComparison(ways=ways))

    async def work(route: DueRoute, way: Way, steady: Tab, natural: Tab | None) -> None:
        assert natural
        if not loads_masked_path(way):
            viewers = TabViewer(head, steady), TabViewer(head, natural)
            recorded = await record_way(way, *viewers, folder)
            begun[route.route].ways.append(recorded)

    def save(route: str, progress: RouteComparison) -> None:
        if route in begun:
            write_recording(folder, run.state.routes[route].slug, begun[route])
        if progress.is_played and route in begun:
            del begun[route]
            due[route].is_recorded = True
            due[route].ways = due[route].ways if run.base else []
            _save(run, route, due[route])

    await head.engine.retry_on_crash(
        lambda: for_each_way(routes(), head, head, work, save, len(due))
    )
    if is_recording_due(run):
        raise LimitReached(OUT_OF_TIME)


def is_comparison_due(run: Run) -> bool:
    return run.base is not None and not all(e.is_done for e in _comparisons(run).values())


async def compare(run: Run) -> None:
    """Plays each way on both sides, and confirms what differs."""
    if due := [route for route, each in _comparisons(run).items() if not each.is_played]:
        run.emit(Notice(f"Playing the steps of {counted(len(due), 'route')} on both versions."))
        await _play(run, due)
    routes = _comparisons(run)
    if all(each.is_played for each in routes.values()) and is_comparison_due(run):
        causes = {suspect.causes[0] for each in routes.values() for suspect in each.suspects}
        run.emit(Notice(f"Replaying {counted(len(causes), 'difference')}."))
        await _confirm(run, routes)
    if is_comparison_due(run):
        raise LimitReached(OUT_OF_TIME)


async def _play(run: Run, due: list[str]) -> None:
    head = await _head(run)
    base = await _base(run)

    def routes() -> Iterator[DueRoute]:
        for route in due:
            comparison = _comparisons(run)[route]
            if isinstance(run.base, RecordedBase) and not (
                comparison.views or comparison.is_played
            ):
                ways = _recorded_ways(run, run.base, route)
                comparison.left_out += 0 if ways else sum(map(len, comparison.ways))
                comparison.ways = ways
            if not comparison.is_played:
                yield DueRoute(route, comparison)

    if isinstance(run.base, RecordedBase):
        await _note_new_routes(run, run.base, head, due)
    await head.engine.retry_on_crash(
        lambda: for_each_way(
            routes(),
            head,
            base,
            FirstPlay(head, _viewers(run, base)),
            partial(_save, run),
            len(due),
        )
    )


async def _confirm(run: Run, routes: dict[str, RouteComparison]) -> None:
    head = await _head(run)
    base = await _base(run)
    viewers = _viewers(run, base, confirms=True)

    async def confirm() -> None:
        tabs = [await each.engine.new_tab() for each in (head, *filter(None, [base]))]
        await Confirmation(
            routes,
            TabViewer(head, tabs[0], judges=base is not None),
            lambda route: viewers(route, tabs[-1]),
            partial(screenshots_of, run.store),
            partial(_save, run),
        ).run(may_shorten=base is not None)
        await asyncio.gather(*(each.close() for each in tabs))

    await head.engine.retry_on_crash(confirm)


def _viewers(
    run: Run, base: Side | None, *, confirms: bool = False
) -> Callable[[str, Tab | None], Viewer]:
    def viewer(route: str, tab: Tab | None) -> Viewer:
        if isinstance(run.base, RecordedBase):
            slugs = _recorded_slugs(run, run.base, route)
            return RecordedViewer(run.base.folder.recording, slugs)
        assert base and tab
        return TabViewer(base, tab, judges=confirms)

    return viewer


def _recorded_slugs(run: Run, base: RecordedBase, route: str) -> list[str]:
    """The route's own, and for the first route those of the routes that this run has not met."""
    state, recorded = run.state, base.state.routes
    is_first = route == next(iter(_comparisons(run))) and (
        not state.share or state.share.shard.index == 1
    )
    known = {*state.routes, *(state.share.elsewhere if state.share else ())}
    unmet = recorded.keys() - known if is_first and state.scope and state.scope.is_all else ()
    return [recorded[each].slug for each in (route, *sorted(unmet)) if each in recorded]


def _recorded_ways(run: Run, base: RecordedBase, route: str) -> list[Way]:
    ways: list[Way] = []
    own = base.state.routes.get(route)
    for slug in _recorded_slugs(run, base, route):
        recording = read_recording(base.folder.recording, slug)
        its = [each.steps for each in recording.ways] if recording else []
        first = min((each[:1] for each in its), key=key_of_way, default=None)
        ways += its if own and slug == own.slug else [first] if first else []
    return ways


async def _note_new_routes(run: Run, base: RecordedBase, head: Side, due: list[str]) -> None:
    """A recording cannot be asked for a page, but one of all routes tells which it had."""
    if not (base.state.scope and base.state.scope.is_all):
        return
    for route in (each for each in due if each not in base.state.routes):
        result = _result(run, route)
        if result.comparison and result.urls and result.is_tested and not result.comparison.changes:
            way = [navigate(result.urls[0])]
            async with head.engine.tab() as tab:
                played, picture = await TabViewer(head, tab).play(way), await tab.picture()
            for sight in played.sights:
                found = Difference("route-new", f"The route {route} is new", NOTHING, route, route)
                change = change_of(found, route, way, sight, head.site)
                screenshots = screenshots_of(run.store, route)
                change.after_picture = screenshots.path_of(
                    screenshots.save("11", change.id, picture)
                )
                result.comparison.changes.append(change)


def _findings_of_unknown_age(run: Run) -> dict[str, Finding]:
    routes = _comparisons(run)
    known = {key for each in routes.values() for key in each.is_old}
    found = [each for route in routes for each in _result(run, route).findings]
    found.sort(key=lambda each: each.proof is not None)  # the one that was replayed is kept
    return {each.id: each for each in found if each.id not in known}


def are_ages_due(run: Run) -> bool:
    return run.base is not None and bool(_findings_of_unknown_age(run))


async def tell_old_from_new(run: Run) -> None:
    """Replays each finding on the base, or looks it up in the recorded run."""
    findings = _findings_of_unknown_age(run)

    def note(finding: Finding, is_old: bool) -> None:
        for route, comparison in _comparisons(run).items():
            if any(each.id == finding.id for each in _result(run, route).findings):
                comparison.is_old[finding.id] = is_old
                _save(run, route, comparison)

    if isinstance(run.base, RecordedBase):
        old = {key for each in read_baseline(run.base.folder.root).findings for key in each.ids}
        for finding in findings.values():
            note(finding, not old.isdisjoint(finding.ids))
        return
    run.emit(Notice(f"Replaying {counted(len(findings), 'finding')} on the base."))
    site = (await run.engine()).site
    base, routes = await _base(run), run.store.known().routes
    assert base and isinstance(run.base, RunningBase)
    ages = Ages(base, run.base.sandbox, run.store.folder, routes)

    async def work(due: Iterator[Finding]) -> None:
        while not site.is_out_of_time and (finding := next(due, None)):
            note(finding, await ages.is_old(finding))

    async def replay_all() -> None:
        unknown = _findings_of_unknown_age(run).values()
        reading = (each for each in unknown if not each.writes)
        async with asyncio.TaskGroup() as group:
            for _ in range(usual_tabs(base.engine)):
                group.create_task(work(reading))
        await work(each for each in unknown if each.writes)

    await base.engine.retry_on_crash(replay_all)
    if are_ages_due(run):
        raise LimitReached(OUT_OF_TIME)


def note_recorded_findings(run: Run) -> None:
    """Those that this run has not found count as fixed, if it has tested their routes."""
    if isinstance(run.base, RecordedBase):
        recorded = read_baseline(run.base.folder.root).findings
        for route, comparison in _comparisons(run).items():
            comparison.fixed = [each for each in recorded if each.route == route]


async def _head(run: Run) -> Side:
    """A server remembers much of a session, so both sides begin one anew, if we can sign in."""
    ends_at = (await run.engine()).site.ends_at if run.is_browser_open else None
    identity = run.settings.identity
    if identity.credentials or (ends_at and not (await run.engine()).signed_in):
        await run.close_browser()
    engine = await run.engine()
    engine.site.ends_at = ends_at or engine.site.ends_at
    engine.use_routes(run.store.known().routes)
    await engine.close_kept_tabs()
    mark_running(run.store)
    note_recorded_findings(run)
    return Side(engine)


async def _base(run: Run) -> Side | None:
    """Started and opened, unless it is already. None for a recording."""
    head, name = run.settings, run.state.options.get("against")
    try:
        if isinstance(run.base, CommittedBase):
            starting = started_base(run.base, run.options, run.config, head.url, run.emit)
            run.base = await run.started.enter_async_context(starting)
        if not isinstance(run.base, RunningBase):
            return None
        if run.base_engine is None:
            settings = base_settings(run.base, head, run.options, run.config)
            if run.base.sandbox:
                await prove_use(run.base.sandbox, settings, run.emit)
            opening = open_engine(settings, lambda _: None, (await run.engine()).masker)
            run.base_engine = await run.opened.enter_async_context(opening)
    except Blocked as error:
        raise Blocked(f"The base, {name}: {error}") from None
    run.base_engine.use_routes(run.store.known().routes)
    run.base_engine.keep_side_effects(run.store.known().acted, run.store.join)
    return Side(run.base_engine, *folders_of(run.base.url, head.url))
