"""`suite explore`: a short sweep, whose actions become the journeys of perception.json."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from functools import partial

from agent_test.browser.launch.scratch import scratch_folder
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Limits
from agent_test.config.write_log import log_path
from agent_test.engine.engine import Engine
from agent_test.model.errors import BadInput
from agent_test.model.observation import Observation
from agent_test.model.patterns import route_path
from agent_test.model.routes import Route
from agent_test.model.steps import Step
from agent_test.routes.search import discover, route_collector
from agent_test.routes.source.impact import Affected
from agent_test.suite.context import SuiteContext
from agent_test.suite.explore.drafts import ScenarioDraft
from agent_test.suite.explore.dry_run import DryRunner, DryRunPass, NotATest, dry_run_action
from agent_test.suite.explore.journeys import MemoryRunStore, build_perception
from agent_test.suite.explore.perception import Journey, Perception
from agent_test.sweep.all_routes import sweep_routes
from agent_test.sweep.writes import entries
from agent_test.sweep.writes.trial import WriteOrder, prepare
from agent_test.sweep.writes.write_tab import WriteNotTried
from agent_test.sweep.writes.writer import Writer, open_writer

_SAMPLING_LIMITS = {"actions_per_route": 30, "examples_per_route": 2, "query_pairs_per_route": 0}
_MAX_WRITES = 5  # forms that are sent


def sampling_limits(limits: Limits) -> Limits:
    """Lower limits, where the config sets none: a suite needs only a sample of each page."""
    usual = Limits()
    changes = {k: v for k, v in _SAMPLING_LIMITS.items() if getattr(limits, k) == getattr(usual, k)}
    return limits.model_copy(update=changes)


async def explore(engine: Engine, context: SuiteContext, affected: Affected | None) -> Perception:
    """With `--route`, only those routes are swept."""
    site, target, routes = engine.site, context.target, context.options.route or ()
    found = await discover(engine, routes, open_menus=False)
    listed = {route.path for route in found.routes}

    changes = affected.under(site.base) if affected else None
    if changes and not changes.everything:
        for path in filter(changes.reason, sorted(listed)):
            context.say(f"{path}: {changes.reason(path)}")

    def wanted(route: Route) -> bool:
        is_affected = changes is None or changes.reason(route.path) is not None
        return (not routes or route.path in listed) and is_affected

    with scratch_folder() as scratch:
        store = MemoryRunStore(site, scratch, wanted, found)
        site.sweep.on_control_used = store.on_control_use
        try:
            whole = await sweep_routes(engine, store, route_collector)
        finally:
            site.sweep.on_control_used = None
    if routes and store.results() and not any(result.urls for result in store.results()):
        raise BadInput(
            f"--route: {', '.join(routes)} is not a page under {route_path(engine.url)}."
        )
    if not whole:
        context.say("--max-minutes has ended the sweep. The plan covers what it saw.")
    runner = DryRunner(engine, target.name)
    written = (
        await _writes(engine, context, store.writes) if context.options.safe_to_mutate else None
    )
    return await build_perception(
        runner, store, least=target.success.min_scenarios, written=written
    )


async def _writes(
    engine: Engine, context: SuiteContext, candidates: Sequence[ScenarioDraft]
) -> list[Journey]:
    """Only a form that adds a record can be sent again and again, and harms no one's data."""
    folder, journeys = OutputFolder(context.folder), []
    # Where Enter sends a form, its button does too.
    candidates = sorted(candidates, key=lambda each: each.steps[-1].action == "press")
    tried: set[str] = set()
    context.say(f"Trying the forms that add records. Each write is logged in {log_path(folder)}.")
    async with open_writer(engine, folder) as writer:
        for candidate in candidates:
            if candidate.route in tried or len(tried) >= _MAX_WRITES:
                continue
            with contextlib.suppress(WriteNotTried, NotATest):
                if draft := await _filled_in(writer, candidate):
                    tried.add(candidate.route)
                    made, _ = await dry_run_action(partial(_writing, writer, draft), draft)
                    journeys.append(
                        Journey(
                            title=draft.title, route=candidate.route, stage="core", recording=made
                        )
                    )
    return journeys


async def _filled_in(writer: Writer, candidate: ScenarioDraft) -> ScenarioDraft | None:
    async with writer.tab("suite", candidate.route, candidate.widget, None) as write_tab:
        trial = await prepare(write_tab, (*candidate.setup, *candidate.steps), None)
        if trial.order is not WriteOrder.CREATE:
            return None
        approach = trial.approach
        typed = await write_tab.enter(
            entries.for_a_new_record(trial.fields, trial.mark, approach.filled)
        )
    again = [step.locator for step in typed]
    lead = [step for step in approach.path if step.action != "fill" or step.locator not in again]
    title = f"{candidate.title} adds a record"
    return replace(candidate, title=title, setup=tuple(lead), steps=(*typed, approach.last))


@contextlib.asynccontextmanager
async def _writing(writer: Writer, draft: ScenarioDraft) -> AsyncIterator[DryRunPass]:
    async with writer.tab("suite", draft.route, draft.widget, None) as write_tab:

        async def write(step: Step) -> Observation:
            answer = await write_tab.write(step)
            if not answer.accepted or len(write_tab.steps) > 1:
                raise NotATest("the app refused it, or asked first")
            return answer.seen

        yield DryRunPass(writer.engine, write_tab.tab, write)
