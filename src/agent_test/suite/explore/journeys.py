"""Sweeps an app, and keeps as journeys a fair choice of what the sweep did."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agent_test.engine.site import ControlUse, Site
from agent_test.model.events import Notice
from agent_test.model.patterns import is_parameter, segments_of
from agent_test.model.results import RouteResult
from agent_test.model.routes import Discovery, Route
from agent_test.model.slugs import slug_for
from agent_test.model.steps import Step, navigate
from agent_test.model.text import counted
from agent_test.suite.explore.drafts import Draft, distance, page_name, ranked, sketches_of
from agent_test.suite.explore.dry_run import DryRun, NotATest
from agent_test.suite.explore.perception import Journey, Perception, SeenPage

MOST_PAGES = 30
MOST_ACTS = 30
_AT_ONCE = 3
_MOST_NAMED = 12


@dataclass
class MemoryRunStore:
    """The sweep's ledger, in memory. `wanted` tells which routes are to be swept."""

    site: Site
    out: Path  # for screenshots, which nothing keeps
    wanted: Callable[[Route], bool]
    found: Discovery = field(default_factory=Discovery)
    finished: dict[str, RouteResult] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    sketches: list[Draft] = field(default_factory=list)
    writes: list[Draft] = field(default_factory=list)  # whose request was stopped

    def witness(self, deed: ControlUse) -> None:
        if not deed.seen[-1].stopped:
            self.sketches += sketches_of(deed, self.site)
            return
        name = deed.control.name or deed.control.role
        title = f'{page_name(deed.route, self.site.base)}: "{name}"'
        self.writes.append(Draft(deed.route, "write", title, deed.way, deed.steps, name))

    def known(self) -> Discovery:
        return self.found

    def in_scope(self) -> list[Route]:
        return list(filter(self.wanted, self.found.routes))

    def pending(self) -> Sequence[Route]:
        over = self.finished.keys() | self.failed.keys()
        return [route for route in self.in_scope() if route.path not in over]

    def progress(self) -> tuple[int, int]:
        return len(self.finished) + len(self.failed), len(self.in_scope())

    def results(self) -> Sequence[RouteResult]:
        return list(self.finished.values())

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        folder = self.out / slug_for(route)
        folder.mkdir(exist_ok=True)
        return folder

    def join(self, met: Discovery) -> None:
        routes = {route.path: route for route in (*self.found.routes, *met.routes)}
        self.found = Discovery(routes=list(routes.values()), excluded=self.found.excluded)

    def finish(self, result: RouteResult) -> None:
        self.finished[result.route] = result

    def fail(self, route: str, error: str) -> None:
        self.failed[route] = error


async def perceive(
    stage: DryRun, notes: MemoryRunStore, *, least: int, written: Sequence[Journey] | None
) -> Perception:
    """`least`: how many scenarios the target wants. `written` is None without consent."""
    site = notes.site
    # A record's page is reached from its list: its own address holds an id.
    routes = [path for path in notes.finished if not any(map(is_parameter, segments_of(path)))]
    home = site.folder.pattern(stage.app.url)
    routes.sort(key=lambda path: (*distance(path, home), path))
    pages = [
        Draft(path, "page", f"{page_name(path, site.base)}: the page opens", (navigate(urls[0]),))
        for path in routes
        if (urls := notes.finished[path].urls)
    ]
    bugs = {_spelled(f.steps) for result in notes.results() for f in result.findings if f.counts}
    sound = (e for e in notes.sketches if _spelled((*e.way, *e.steps)) not in bugs)
    acts = ranked(sound, home)
    site.emit(Notice("Replaying the sweep's actions to find stable assertions."))
    unfit: dict[str, str] = {}
    journeys = await _journeys(stage, pages, MOST_PAGES, unfit)
    journeys += await _journeys(stage, acts, max(MOST_ACTS, least), {})
    journeys += written or []
    views = []
    for number, path in enumerate(filter(stage.views.__contains__, routes), 1):
        note = f"step {number}: {page_name(path, site.base)}"
        views.append(stage.views[path].model_copy(update={"notes": [note]}))
    first = views[0] if views else SeenPage(target=stage.target, url=stage.app.url)
    perception = Perception(
        **first.model_dump(by_alias=False, exclude={"notes"}),
        notes=[note for view in views for note in view.notes],
        endpoints=[{"method": method, "path": path} for method, path in sorted(stage.endpoints)],
        steps=views,
        journeys=journeys,
        gaps=list(_gaps(notes, journeys, unfit, consent=written is not None)),
        notices=stage.notices,
    )
    return site.masker.record(perception)


async def _journeys(
    stage: DryRun, sketches: Sequence[Draft], most: int, unfit: dict[str, str]
) -> list[Journey]:
    """The first `most` that hold. Of those that prove the same thing, only the first counts."""
    kept: dict[tuple[str, ...], Journey] = {}
    turns = asyncio.Semaphore(_AT_ONCE)

    async def attempt(sketch: Draft) -> Journey | None:
        async with turns:
            try:
                return await stage.rehearse(sketch)
            except NotATest as why:
                unfit[sketch.route] = str(why)
                return None

    waiting = list(sketches)
    while waiting and (room := most - len(kept)):
        batch, waiting = waiting[:room], waiting[room:]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(attempt(each)) for each in batch]
        for sketch, task in zip(batch, tasks, strict=True):
            if journey := task.result():
                used = sketch.steps[-1:]
                claims = [step for step in journey.recording.steps if step.assertion]
                if all(journey.title != each.title for each in kept.values()):
                    first = kept.setdefault(_spelled([*used, *claims]), journey)
                    unfit.setdefault(sketch.route, f"it shows the same as {first.route}")
    return list(kept.values())


def _gaps(
    notes: MemoryRunStore, journeys: Sequence[Journey], unfit: dict[str, str], *, consent: bool
) -> Iterable[str]:
    covered = {route for each in journeys for route in each.recording.routes}
    findings = {f.id: f for result in notes.results() for f in result.findings if f.counts}
    for finding in findings.values():
        yield f"The sweep found a bug on {finding.route}: {finding.title}"
    with_button = {each.route for each in notes.writes if each.steps[-1].action != "press"}
    sent = (e for e in notes.writes if e.steps[-1].action != "press" or e.route not in with_button)
    titles = {each.title for each in sent}
    if writes := sorted(t for t in titles if not any(e.title.startswith(t) for e in journeys)):
        why = "in a way that cannot be repeated" if consent else "which needs --safe-to-mutate"
        yield f"{counted(len(writes), 'control')} would change data, {why}: {_some(writes)}"
    if pending := [route.path for route in notes.pending()]:
        yield f"The sweep's time ran out before {_some(pending)}."
    left = []
    for path in (e for e in (*notes.finished, *notes.failed) if e not in covered):
        result = notes.finished.get(path)
        if reason := unfit.get(path) or notes.failed.get(path) or (result and result.note):
            yield f"{path}: {reason}"
        else:
            left.append(path)
    if left:
        yield f"No scenario was chosen for {_some(left)}. --route explores a route alone."


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + rest


def _spelled(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(step.describe() for step in steps)
