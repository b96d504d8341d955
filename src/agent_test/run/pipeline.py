"""`agent-test run`, from start to end.

`run_roles` starts the app if need be, and calls `run` once for each role. `run` goes through
`PHASES`. Each phase tells from the files in the output folder whether it is due, so resuming a run
is the same as starting one.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from agent_test.agents.cost import Estimate
from agent_test.agents.jobs import OUT_OF_TIME, LimitReached
from agent_test.command.agent_sources import parse_models
from agent_test.command.base import Context
from agent_test.command.questions import AnswerNeeded
from agent_test.command.starting import data_choice
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.electron import first_window
from agent_test.engine.start.locating import locate_app
from agent_test.model.electron import parse_electron_command
from agent_test.model.errors import BadInput, Blocked, Outage
from agent_test.model.events import Notice
from agent_test.report.final_report import refresh_reports
from agent_test.report.roles import RolesReport
from agent_test.report.summary import Ending, RunSummary
from agent_test.routes.checkpoints import checkpoint_to_sweep
from agent_test.routes.search import route_collector
from agent_test.run import allow_rules, api, comparing, roles, scoping
from agent_test.run.across_roles import check_roles
from agent_test.run.context import Run, open_run
from agent_test.run.folder import earlier_state, known_url
from agent_test.run.login import signed_in_by_hand
from agent_test.run.meanwhile import reporting_meanwhile
from agent_test.run.options import RunOptions
from agent_test.run.questions import Questions
from agent_test.run.reporting import close_run, mark_running, summarize
from agent_test.run.state.file import write_state
from agent_test.sandbox.launch import launched_app
from agent_test.sweep.all_routes import is_sweep_due, sweep_routes
from agent_test.sweep.journeys.all_journeys import are_journeys_due, make_journeys
from agent_test.sweep.writes.all_writes import try_writes
from agent_test.sweep.writes.untried import untried

_SWEEP_MINUTES = 0.3  # for a route: an assumption, which docs/models.md gives in words
# The sweep's first turn on a copy. Each later one is twice as long.
TURN_SECONDS_PER_ROUTE = 20
LONGEST_TURN_SECONDS = 300


@dataclass(frozen=True)
class Phase:
    """One part of a run. To end the run early, it raises Blocked or LimitReached."""

    name: str
    is_due: Callable[[Run], bool]
    run: Callable[[Run], Awaitable[None]]


def _needs_crawl(run: Run) -> bool:
    scope = run.scope
    needs_all = not scope or scope.names_nothing or bool(scope.categories and not scope.routes_file)
    is_crawled = run.store.route_map.details.crawled and (run.state.routes or run.just_crawled)
    return run.needs_scope and needs_all and not is_crawled


async def _discover(run: Run) -> None:
    """Crawls the app, and writes the route map."""
    open_menus = run.scope is None or not run.scope.names_nothing
    await scoping.crawl_app(await run.engine(), run.store, run.emit, open_menus=open_menus)


async def _scope(run: Run) -> None:
    """Makes the routes to test pending: those that the flags name, or that the user picks."""
    engine, scope = await run.engine(), run.scope
    if scope is None:
        assert run.ask  # or `open_run` would have refused
        scope = run.ask.scope(list(run.store.route_map.routes.values()), partial(_estimate, run))
    await scoping.choose_routes(scope, engine, run.store, run.affected, run.emit)
    mark_running(run.store)


def _estimate(run: Run, routes: int) -> Estimate:
    sweep = Estimate(routes * _SWEEP_MINUTES)
    return sweep + run.agents.estimate_for(routes) if run.agents else sweep


def _has_routes_to_sweep(run: Run) -> bool:
    return is_sweep_due(run.store) and not run.is_finished


async def _sweep(run: Run) -> None:
    """Uses every control of each pending route, with all writes stopped."""
    engine, scope = await run.engine(), run.scope
    has_just_looked = run.needs_scope and scope and (scope.routes or scope.routes_file)
    if not has_just_looked:
        await scoping.find_examples(engine, run.store)
    async with reporting_meanwhile(run.store, run.emit):
        if run.cluster:
            from agent_test.run.cluster.coordinator import sweep_on_cluster  # it needs the extra

            in_time = await sweep_on_cluster(run.cluster, engine, run.store)
        else:
            fixed = None if run.state.scope and run.state.scope.is_all else run.state.routes
            collector = partial(route_collector, may_merge=run.store.may_drop, scope=fixed)
            in_time = await sweep_routes(engine, run.store, collector)
    if not in_time:
        raise LimitReached(OUT_OF_TIME)


def _takes_turns(run: Run) -> bool:
    has_work = _has_routes_to_sweep(run) or _has_writes(run)
    return run.options.app.sandbox and has_work and not run.options.cluster


async def _sweep_and_write(run: Run) -> None:
    """On a copy, writes leave the data as it was, and so need not wait for all of the reading."""
    site = (await run.engine()).site
    ends_at, site.sweep.seeks_writes = site.ends_at, True
    by_size = TURN_SECONDS_PER_ROUTE * len(run.state.routes)
    turn = min(by_size, LONGEST_TURN_SECONDS, (ends_at - time.monotonic()) / 3)
    # The forms are varied when all have been met, or else in the last quarter of the time.
    deep_at = ends_at - 15 * (run.settings.max_minutes or 0)
    while _takes_turns(run):
        if site.is_out_of_time:
            raise LimitReached(OUT_OF_TIME)
        is_late, is_swept = time.monotonic() >= deep_at, not _has_routes_to_sweep(run)
        if _has_writes(run):
            run.earlier_writes.goes_deep = is_late or is_swept
            await _writes(run)
            mark_running(run.store)
        if is_swept:
            return
        site.turn_ends_at = min(ends_at if is_late else deep_at, time.monotonic() + turn)
        turn *= 2
        try:
            await _sweep(run)
        except LimitReached:
            if not site.is_out_of_time:  # it did not end for want of time, so it never will
                raise
        finally:
            site.turn_ends_at = math.inf


def _has_journeys(run: Run) -> bool:
    return not run.options.no_journeys and are_journeys_due(run.store)


async def _journeys(run: Run) -> None:
    """Plays short sequences of the controls that the sweep has used, with all writes stopped."""
    engine = await run.engine()
    mark_running(run.store)
    if not await make_journeys(engine, run.store, run.store.amend):
        raise LimitReached(OUT_OF_TIME)


def _has_writes(run: Run) -> bool:
    return run.settings.safe_to_mutate and any(map(untried, run.store.results()))


async def _writes(run: Run) -> None:
    """With --safe-to-mutate, tries the writes that the sweep stopped."""
    engine = await run.engine()
    mark_running(run.store)
    sandbox = run.sandbox if run.sandbox and await run.sandbox.check_use() else None
    if not await try_writes(engine, run.store, run.store.amend, sandbox, run.earlier_writes):
        raise LimitReached(OUT_OF_TIME)


async def _testers(run: Run) -> None:
    """An agent tests each swept route in the browser."""
    assert run.agents
    await run.agents.test(await run.engine(), may_write=run.settings.safe_to_mutate)


async def _review(run: Run) -> None:
    """Agents look through each route's screenshots."""
    assert run.agents
    await run.close_browser()
    mark_running(run.store)
    await run.agents.review()


def _has_changes_to_review(run: Run) -> bool:
    return bool(run.agents and run.agents.changes_to_review())


async def _review_changes(run: Run) -> None:
    """An agent says which changes look unintended."""
    assert run.agents
    await run.close_browser()
    scope = run.state.scope
    await run.agents.review_changes(run.options.against, scope.diff if scope else None)


async def _report(run: Run) -> None:
    """Writes the reports. `run` writes partial ones if an earlier phase ends the run."""
    await run.close_browser()
    run.summary = _close(run, "done")


PHASES = (
    Phase("discover", _needs_crawl, _discover),
    Phase("scope", lambda run: run.needs_scope, _scope),
    Phase("sweep and writes, in turns", _takes_turns, _sweep_and_write),
    Phase("sweep", _has_routes_to_sweep, _sweep),
    Phase("journeys", _has_journeys, _journeys),
    Phase("record", comparing.is_recording_due, comparing.record),
    Phase("compare", comparing.is_comparison_due, comparing.compare),
    Phase("writes", _has_writes, _writes),
    Phase("api", api.is_phase_due, api.phase),
    Phase("testers", lambda run: bool(run.agents and run.state.due("tester")), _testers),
    Phase("review", lambda run: bool(run.agents and run.state.due("review")), _review),
    Phase("old or new", comparing.are_ages_due, comparing.tell_old_from_new),
    Phase("review of the changes", _has_changes_to_review, _review_changes),
    Phase("report", lambda run: run.has_worked or not run.is_finished, _report),
)


async def run(
    options: RunOptions, context: Context[Questions], *, project: str | None = None
) -> RunSummary:
    """Runs or resumes one output folder's run, and reports on it however it ends.

    `project` is the name at the top of the reports, by default that of the current folder.
    Raises only BadInput, AnswerNeeded and internal errors.
    """
    with open_run(options, context, project or Path.cwd().name) as this:
        if not any(phase.is_due(this) for phase in PHASES):
            return _finished_before(this)
        if this.affected and this.affected.nothing and not this.state.routes:
            this.emit(Notice("The changes can affect no route, so there is nothing to test."))
            return _close(this, "done")
        try:
            if context.agents:
                await context.agents.check()
            # In a task of its own: a TaskGroup that fails leaves its task marked as cancelled.
            await asyncio.create_task(_run_phases(this))
            assert this.summary
            return this.summary
        except LimitReached as cap:
            return _close(this, "capped", str(cap))
        except AnswerNeeded:
            raise
        except BadInput:
            if not this.state.routes:
                this.store.folder.state.unlink(missing_ok=True)
            raise
        except (asyncio.CancelledError, Exception) as error:
            if _was_cancelled(error):
                return _close(this, "interrupted", "The run was interrupted.")
            if isinstance(error, Outage):
                this.state.outage_page = error.page
            if isinstance(error, Blocked):
                return _close(this, "blocked", str(error))
            with contextlib.suppress(Exception):
                _close(this, "interrupted", "The run ended with an internal error.")
            raise


async def _run_phases(run: Run) -> None:
    async with run.started, run.opened:
        for phase in PHASES:
            if phase.is_due(run):
                await phase.run(run)
                run.has_worked = True


def _was_cancelled(error: BaseException) -> bool:
    """Ctrl-C reaches the browser too, and its death may surface in place of the cancellation."""
    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) or bool(task and task.cancelling())


def _close(run: Run, ending: Ending, reason: str | None = None) -> RunSummary:
    store, state = run.store, run.state
    if run.agents is None:
        store.skip_agent_phases()
    if store.route_map.routes:
        store.save()
    if ending == "done" and state.in_group("pending"):
        ending, reason = "capped", "Some routes are still pending."
    if share := state.share:
        share.broken_checks = sorted({*share.broken_checks, *store.triage.broken_checks()})
    return close_run(store, ending, reason)


def _finished_before(run: Run) -> RunSummary:
    run.emit(
        Notice(
            "Nothing is left to do. Re-test with --retest failed, incomplete, all or ROUTE, or "
            "start anew with --yes."
        )
    )
    summary = summarize(run.store, "done")
    refresh_reports(run.store.folder, summary)
    # Only a newly given flag is worth a write. The original agent-test's file is left as it is.
    stored = earlier_state(run.store.folder)
    if stored and stored.options != run.state.options and not stored.from_original:
        write_state(run.store.folder.state, run.state)
    return summary


@dataclass(frozen=True)
class RoleRun:
    """One role's run, or the only run if the config has no roles."""

    options: RunOptions
    context: Context[Questions]
    summary: RunSummary
    of_all_roles: RolesReport | None = None  # the last run has it

    @property
    def offers(self) -> list[allow_rules.RuleOffer]:
        """The allow rules that would let its stopped requests pass."""
        if self.summary.ending not in ("done", "blocked") or self.options.safe_to_mutate:
            return []
        return allow_rules.offers_in(self.summary.results, self.context.config.allow)


async def run_roles(
    options: RunOptions, context: Context[Questions], *, by_hand: bool = False
) -> list[RoleRun]:
    """Starts the app if need be, runs each role, and then offers allow rules. Raises as `run`.

    With `by_hand`, the user first signs in in a window.
    """
    parse_models(options.agents.model)  # a mistake in it is reported before the app is started
    if options.api:
        api.require_extra()
    config, emit = context.config, context.emit
    ask = None if options.yes else context.ask
    context = replace(context, ask=ask, agents=None if options.agents.no_model else context.agents)
    folders = roles.role_folders(options.out, config, options.role or ())
    given = await _given_url(options)
    known = known_url(given, OutputFolder(next(iter(folders.values()))), config)
    runs: list[RoleRun] = []
    choice = data_choice(options.app, allow_host=options.allow_host)
    location = locate_app(given, known, options.app.start, config, ask.start_app if ask else None)
    async with launched_app(location, choice, config, emit) as app:
        may_write = options.safe_to_mutate or options.app.sandbox
        options, config = replace(options, url=app.url, safe_to_mutate=may_write), app.config
        context = replace(context, sandbox=app.sandbox)
        for role, each in roles.options_by_role(folders, options, config, by_hand=by_hand).items():
            if runs:
                each = roles.with_scope_of(runs[-1].options, each)
            its_context = replace(context, config=config.with_role(role))
            runs.append(await _run_role(each, its_context, by_hand=by_hand))
            if runs[-1].summary.ending == "interrupted":
                return runs
        runs = [await _offer_rules(done, ask) for done in runs] if ask else runs
        if config.roles and not (options.role and len(folders) < len(config.roles)):
            everyone = roles.role_folders(options.out, config, list(config.roles))
            report = await check_roles(everyone, options, replace(context, config=config))
            runs[-1] = replace(runs[-1], of_all_roles=report)
        return runs


async def _given_url(options: RunOptions) -> str | None:
    """Without a URL, a checkpoint or an Electron app says where the app is."""
    paths = (each.expanduser().resolve() for each in options.checkpoint or ())
    starts = [each.start_url or each.snapshot.url for each in map(checkpoint_to_sweep, paths)]
    url = options.url or next(iter(starts), None)
    if options.browser.electron and not url:
        return await first_window(parse_electron_command(options.browser.electron))
    return url


async def _run_role(options: RunOptions, context: Context[Questions], *, by_hand: bool) -> RoleRun:
    if context.config.role:
        context.emit(Notice(f"Role: {context.config.role_name}"))
    if by_hand:
        options = await signed_in_by_hand(options, context)
    if options.allow_read:
        chosen = allow_rules.chosen_by_flag(options, context.emit)
        return await _retest_allowing(chosen, options, context)
    return RoleRun(options, context, await run(options, context))


async def _offer_rules(done: RoleRun, ask: Questions) -> RoleRun:
    """Re-tests with the rules that the user picks, which may bring further reads to light."""
    while done.offers and (chosen := ask.allowed_reads(done.offers)):
        done = await _retest_allowing(chosen, done.options, done.context)
    return done


async def _retest_allowing(
    chosen: list[allow_rules.RuleOffer], options: RunOptions, context: Context[Questions]
) -> RoleRun:
    """Saves the rules, and tests again the routes that need them."""
    context = replace(context, config=allow_rules.save_rules(context.config, chosen, context.emit))
    options = replace(options, retest=sorted({route for each in chosen for route in each.routes}))
    return RoleRun(options, context, await run(options, context))
