"""Collects what a sweep did, and keeps a varied choice of it as journeys."""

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
from agent_test.suite.explore.drafts import ScenarioDraft, distance, drafts_from, page_name, ranked
from agent_test.suite.explore.dry_run import DryRunner, NotATest
from agent_test.suite.explore.perception import Journey, PerceivedPage, Perception

MAX_PAGES = 30
MAX_ACTIONS = 30
_AT_ONCE = 3
_MAX_NAMED = 12


@dataclass
class MemoryRunStore:
    """A `RunStore` that writes no files, and collects drafts. `wanted` chooses the routes."""

    site: Site
    out: Path  # for screenshots, which nothing keeps
    wanted: Callable[[Route], bool]
    found: Discovery = field(default_factory=Discovery)
    finished: dict[str, RouteResult] = field(default_factory=dict)
    unfinished: dict[str, RouteResult] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    drafts: list[ScenarioDraft] = field(default_factory=list)
    writes: list[ScenarioDraft] = field(default_factory=list)  # whose request was stopped

    def on_control_use(self, use: ControlUse) -> None:
        if not use.observations[-1].stopped:
            self.drafts += drafts_from(use, self.site)
            return
        name = use.control.name or use.control.role
        title = f'{page_name(use.route, self.site.base)}: "{name}"'
        self.writes.append(ScenarioDraft(use.route, "write", title, use.path, use.steps, name))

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
        return list((self.unfinished | self.finished).values())

    def begun(self, route: str) -> RouteResult | None:
        return self.unfinished.get(route)

    def screenshots_dir(self, route: str, *, fresh: bool) -> Path:
        folder = self.out / slug_for(route)
        folder.mkdir(exist_ok=True)
        return folder

    def join(self, met: Discovery) -> None:
        routes = {route.path: route for route in (*self.found.routes, *met.routes)}
        self.found = Discovery(routes=list(routes.values()), excluded=self.found.excluded)

    def finish(self, result: RouteResult) -> None:
        (self.unfinished if result.bookmark else self.finished)[result.route] = result

    def fail(self, route: str, error: str) -> None:
        self.failed[route] = error


async def build_perception(
    runner: DryRunner, store: MemoryRunStore, *, least: int, written: Sequence[Journey] | None
) -> Perception:
    """Dry-runs the drafts of a finished sweep.

    `least` is how many scenarios the target wants. `written` holds the journeys that write, and
    is None without consent.
    """
    site = store.site
    # A record's page is reached from its list: its own address holds an id.
    routes = [path for path in store.finished if not any(map(is_parameter, segments_of(path)))]
    home = site.patterns.pattern(runner.engine.url)
    routes.sort(key=lambda path: (*distance(path, home), path))
    pages = [
        ScenarioDraft(
            path, "page", f"{page_name(path, site.base)}: the page opens", (navigate(urls[0]),)
        )
        for path in routes
        if (urls := store.finished[path].urls)
    ]
    bugs = {
        _descriptions(f.steps) for result in store.results() for f in result.findings if f.counts
    }
    faultless = (e for e in store.drafts if _descriptions((*e.setup, *e.steps)) not in bugs)
    actions = ranked(faultless, home)
    site.emit(Notice("Replaying the sweep's actions to find stable assertions."))
    rejected: dict[str, str] = {}
    journeys = await _journeys(runner, pages, MAX_PAGES, rejected)
    journeys += await _journeys(runner, actions, max(MAX_ACTIONS, least), {})
    journeys += written or []
    perceived = []
    for number, path in enumerate(filter(runner.pages.__contains__, routes), 1):
        note = f"step {number}: {page_name(path, site.base)}"
        perceived.append(runner.pages[path].model_copy(update={"notes": [note]}))
    first = (
        perceived[0] if perceived else PerceivedPage(target=runner.target, url=runner.engine.url)
    )
    perception = Perception(
        **first.model_dump(by_alias=False, exclude={"notes"}),
        notes=[note for view in perceived for note in view.notes],
        endpoints=[{"method": method, "path": path} for method, path in sorted(runner.endpoints)],
        steps=perceived,
        journeys=journeys,
        gaps=list(_gaps(store, journeys, rejected, consent=written is not None)),
        notices=runner.notices,
    )
    return site.masker.record(perception)


async def _journeys(
    runner: DryRunner, drafts: Sequence[ScenarioDraft], most: int, rejected: dict[str, str]
) -> list[Journey]:
    """The first `most` that hold. Of those that prove the same thing, only the first counts."""
    kept: dict[tuple[str, ...], Journey] = {}
    slots = asyncio.Semaphore(_AT_ONCE)

    async def attempt(draft: ScenarioDraft) -> Journey | None:
        async with slots:
            try:
                return await runner.dry_run_draft(draft)
            except NotATest as why:
                rejected[draft.route] = str(why)
                return None

    waiting = list(drafts)
    while waiting and (room := most - len(kept)):
        batch, waiting = waiting[:room], waiting[room:]
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(attempt(each)) for each in batch]
        for draft, task in zip(batch, tasks, strict=True):
            if journey := task.result():
                used = draft.steps[-1:]
                assertions = [step for step in journey.recording.steps if step.assertion]
                if all(journey.title != each.title for each in kept.values()):
                    first = kept.setdefault(_descriptions([*used, *assertions]), journey)
                    rejected.setdefault(draft.route, f"it shows the same as {first.route}")
    return list(kept.values())


def _last_control(journey: Journey) -> str:
    """Its name, or its role if it has none."""
    *_, last = (step for step in journey.recording.steps if not step.assertion)
    return (last.locator.name or last.locator.role) if last.locator else ""


def _gaps(
    store: MemoryRunStore, journeys: Sequence[Journey], rejected: dict[str, str], *, consent: bool
) -> Iterable[str]:
    covered = {route for each in journeys for route in each.recording.routes}
    findings = {f.id: f for result in store.results() for f in result.findings if f.counts}
    for finding in findings.values():
        yield f"The sweep found a bug on {finding.route}: {finding.title}"
    with_button = {each.route for each in store.writes if each.steps[-1].action != "press"}
    sent = (e for e in store.writes if e.steps[-1].action != "press" or e.route not in with_button)
    tested = {(each.route, _last_control(each)) for each in journeys if each.recording.writes}
    if writes := sorted({each.title for each in sent if (each.route, each.widget) not in tested}):
        why = "in a way that cannot be repeated" if consent else "which needs --safe-to-mutate"
        yield f"{counted(len(writes), 'control')} would change data, {why}: {_some(writes)}"
    if pending := [route.path for route in store.pending()]:
        yield f"The sweep's time ran out before {_some(pending)}."
    left = []
    for path in (e for e in (*store.finished, *store.failed) if e not in covered):
        result = store.finished.get(path)
        if reason := rejected.get(path) or store.failed.get(path) or (result and result.note):
            yield f"{path}: {reason}"
        else:
            left.append(path)
    if left:
        yield f"No scenario was chosen for {_some(left)}. --route explores a route alone."


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + rest


def _descriptions(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(step.describe() for step in steps)
