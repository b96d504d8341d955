"""`suite explore`: a short sweep, whose deeds become the journeys of perception.json."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from functools import partial

from agent_test.browser.scratch import scratch_folder
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Limits
from agent_test.config.write_log import log_path
from agent_test.engine.engine import Engine
from agent_test.model.errors import BadInput
from agent_test.model.events import Notice
from agent_test.model.observation import Observation
from agent_test.model.patterns import route_path
from agent_test.model.routes import Route
from agent_test.model.steps import Step
from agent_test.routes.search import discover, route_collector
from agent_test.routes.source.impact import Affected
from agent_test.suite.context import SuiteContext
from agent_test.suite.explore.drafts import Draft
from agent_test.suite.explore.dry_run import DryRun, DryRunPass, NotATest, rehearse_act
from agent_test.suite.explore.journeys import MemoryRunStore, perceive
from agent_test.suite.explore.perception import Journey, Perception
from agent_test.sweep.all_routes import sweep_routes
from agent_test.sweep.writes import entries
from agent_test.sweep.writes.trial import WriteOrder, prepare
from agent_test.sweep.writes.write_tab import WriteNotTried
from agent_test.sweep.writes.writer import Writer, open_writer

_SHORTER = {"actions_per_route": 30, "examples_per_route": 2, "query_pairs_per_route": 0}
_MOST_WRITES = 5  # forms that are sent


def shortened(limits: Limits) -> Limits:
    """A suite needs a sample of each page, where a hunt for bugs needs all. The config wins."""
    usual = Limits()
    changes = {k: v for k, v in _SHORTER.items() if getattr(limits, k) == getattr(usual, k)}
    return limits.model_copy(update=changes)


async def explore(
    engine: Engine,
    context: SuiteContext,
    routes: Sequence[str],
    affected: Affected | None,
) -> Perception:
    """With `routes`, only those are swept."""
    site, target = engine.site, context.target
    found = await discover(engine, routes, open_menus=False)
    listed = {route.path for route in found.routes}

    changes = affected.under(site.base) if affected else None
    if changes and not changes.everything:
        for path in filter(changes.reason, sorted(listed)):
            context.emit(Notice(f"{path}: {changes.reason(path)}"))

    def wanted(route: Route) -> bool:
        is_affected = changes is None or changes.reason(route.path) is not None
        return (not routes or route.path in listed) and is_affected

    with scratch_folder() as scratch:
        notes = MemoryRunStore(site, scratch, wanted, found)
        site.witness = notes.witness
        try:
            whole = await sweep_routes(engine, notes, route_collector)
        finally:
            site.witness = None
    if routes and notes.results() and not any(result.urls for result in notes.results()):
        raise BadInput(
            f"--route: {', '.join(routes)} is not a page under {route_path(engine.url)}."
        )
    if not whole:
        context.emit(Notice("--max-minutes has ended the sweep. The plan covers what it saw."))
    stage = DryRun(engine, target.name)
    written = await _writes(engine, context, notes.writes) if context.safe_to_mutate else None
    return await perceive(stage, notes, least=target.success.min_scenarios, written=written)


async def _writes(engine: Engine, context: SuiteContext, ways: Sequence[Draft]) -> list[Journey]:
    """Only a form that adds a record can be sent again and again, and harms no one's data."""
    folder, journeys = OutputFolder(context.folder), []
    # Where Enter sends a form, its button does too.
    ways = sorted(ways, key=lambda each: each.steps[-1].action == "press")
    tried: set[str] = set()
    context.emit(
        Notice(f"Trying the forms that add records. Each write is logged in {log_path(folder)}.")
    )
    async with open_writer(engine, folder) as writer:
        for way in ways:
            if way.route in tried or len(tried) >= _MOST_WRITES:
                continue
            with contextlib.suppress(WriteNotTried, NotATest):
                if sketch := await _filled_in(writer, way):
                    tried.add(way.route)
                    made, _ = await rehearse_act(partial(_writing, writer, sketch), sketch)
                    journeys.append(
                        Journey(title=sketch.title, route=way.route, stage="core", recording=made)
                    )
    return journeys


async def _filled_in(writer: Writer, way: Draft) -> Draft | None:
    async with writer.bench("suite", way.route, way.widget, None) as bench:
        trial = await prepare(bench, (*way.way, *way.steps), None)
        if trial.turn is not WriteOrder.CREATE:
            return None
        near = trial.near
        typed = await bench.enter(entries.for_a_new_record(trial.fields, trial.mark, near.filled))
    again = [step.locator for step in typed]
    lead = [step for step in near.path if step.action != "fill" or step.locator not in again]
    title = f"{way.title} adds a record"
    return replace(way, title=title, way=tuple(lead), steps=(*typed, near.last))


@contextlib.asynccontextmanager
async def _writing(writer: Writer, sketch: Draft) -> AsyncIterator[DryRunPass]:
    async with writer.bench("suite", sketch.route, sketch.widget, None) as bench:

        async def write(step: Step) -> Observation:
            answer = await bench.write(step)
            if not answer.accepted or len(bench.steps) > 1:
                raise NotATest("the app refused it, or asked first")
            return answer.seen

        yield DryRunPass(writer.engine, bench.tab, write)
