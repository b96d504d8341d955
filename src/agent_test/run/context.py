"""Sets a run up: checks the options, takes up or archives the earlier run, and makes a `Run`."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.checks.custom import failures_of
from agent_test.command.base import Context
from agent_test.command.settings import build_settings
from agent_test.config.accepted import read_accepted
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.engine import Engine
from agent_test.model.errors import BadInput
from agent_test.model.events import Event, FindingConfirmed, Listener, Notice, RouteFinished
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard, ShardRoutes, parse_shard
from agent_test.model.text import counted
from agent_test.model.triage import Triage
from agent_test.report.baseline import read_baseline
from agent_test.report.summary import RunSummary
from agent_test.routes.lists.reading import read_route_list
from agent_test.run import scoping
from agent_test.run.base import Base, find_base, is_other_comparison
from agent_test.run.cluster.dask_client import DaskClient, check_cluster, connect
from agent_test.run.data import database_to_watch, open_with_data
from agent_test.run.folder import (
    archive_run,
    earlier_state,
    is_finished,
    is_same_app,
    open_run_store,
    refuse_other_app,
    start_url,
)
from agent_test.run.options import RunOptions
from agent_test.run.questions import EarlierRunChoice, Questions
from agent_test.run.reporting import mark_running
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import FileRunStore
from agent_test.sandbox.addresses import DatabaseAddress
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.writes.on_a_copy import Earlier

if TYPE_CHECKING:  # both are slow to import, and most runs need neither
    from agent_test.routes.source.impact import Affected
    from agent_test.run.agents.phases import AgentPhases


@dataclass
class Run:
    """All that the phases of a run share."""

    options: RunOptions  # with those that the earlier run remembers
    settings: Settings
    store: FileRunStore
    emit: Listener
    ask: Questions | None  # None: nobody is to be asked
    scope: Scope | None  # None: the user has yet to say
    needs_scope: bool  # whether routes are to be chosen, and not only those of the earlier run
    affected: "Affected | None"  # with --diff
    agents: "AgentPhases | None"  # None: no model
    just_crawled: bool  # the route map is from a crawl that ended in a host's scope question
    config: Config = field(default_factory=Config)
    base: Base | None = None  # with --against
    base_engine: Engine | None = None  # while the browser is open
    sandbox: Sandbox | None = None  # the copy that the app was started on
    database: DatabaseAddress | None = None  # to watch, if there is no copy
    earlier_writes: Earlier = field(default_factory=Earlier)
    cluster: DaskClient | None = None  # with --cluster, while the browser is open
    has_worked: bool = False  # whether a phase has run since the command began
    summary: RunSummary | None = None  # once the reports are written
    opened: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    # What outlasts the browser: the base, if we have started it.
    started: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    _engine: Engine | None = None

    @property
    def state(self) -> RunState:
        return self.store.state

    @property
    def is_finished(self) -> bool:
        return is_finished(self.state, self.store.folder)

    @property
    def is_browser_open(self) -> bool:
        return self._engine is not None

    async def engine(self) -> Engine:
        """The first call opens the app, which then stays open until `close_browser`."""
        if self._engine:
            return self._engine
        if not self.is_finished:
            mark_running(self.store)
        if self.options.cluster:  # first, so that a wrong address does not cost a whole crawl
            self.cluster = await self.opened.enter_async_context(connect(self.options.cluster))
        opening = open_with_data(self.settings, self.store, self.sandbox, self.database, self.emit)
        engine = await self.opened.enter_async_context(opening)
        if self.state.outage_page:
            engine.refuse_outage_page(self.state.outage_page)
        if sign_in := engine.recorded_sign_in:
            self.state.sign_in = sign_in.model_dump(mode="json", exclude_defaults=True)
        engine.keep_side_effects(self.store.known().acted, self.store.join)
        self._engine = engine
        return engine

    async def close_browser(self) -> None:
        self._engine = self.base_engine = self.cluster = None
        await self.opened.aclose()


@contextlib.contextmanager
def open_run(given: RunOptions, context: Context[Questions], project: str) -> Iterator[Run]:
    """Locks the output folder for the length of the block. Raises BadInput or AnswerNeeded."""
    folder, emit = OutputFolder(given.out), context.emit
    url = start_url(given.url, folder, context.config)
    _check_options(given, context, url, folder)
    earlier = earlier_state(folder)
    same_app = earlier and is_same_app(url, earlier.base_url, list(earlier.routes))
    remembered = earlier.options if earlier and same_app else {}
    options = given.with_remembered(remembered, lambda text: emit(Notice(text)))
    settings = run_settings(options, context, url)
    database = database_to_watch(options, context.config)
    shard = parse_shard(options.shard) if options.shard else None
    triage = _triage(options, context.config, settings, earlier)
    emit = with_ignore_rules(emit, triage)
    affected = None
    if options.diff is not None:
        from agent_test.routes.changed import affected_routes  # slow to import

        source = settings.source or Path.cwd()
        affected = affected_routes(options.diff, source, emit)
        settings = replace(settings, source=source, source_reading=affected.reading)
    with folder.locked():
        refuse_other_app(url, folder)
        choice = _choose_for_earlier_run(options, context, folder)
        if earlier and earlier.routes and is_other_comparison(given, earlier):
            choice = EarlierRunChoice("restart")
        if choice.action == "restart":
            _refuse_without_scope(given, context)
            remembered = given.kept_after_restart(remembered)
            options = given.with_remembered(remembered)
        # A finished run only writes its reports again, for which its base may be gone.
        is_over = earlier and is_finished(earlier, folder) and choice.action == "resume"
        is_over = is_over and bool(options.against) and not scoping.given_scope(options)
        base = None if is_over else find_base(options, context.config, url)
        if choice.action == "restart":
            archive_run(folder, emit)
            settings = replace(settings, device=options.browser.device)
        elif earlier:
            if earlier.routes:
                _refuse_other_device(settings.device, remembered.get("device"), folder)
            if earlier.routes or earlier.share:
                _refuse_other_shard(shard, earlier, folder)
        store = open_run_store(url, project, folder, emit)
        store.set_triage(triage)
        state = store.state
        if shard and not state.share:
            state.share = ShardRoutes(shard)
        settings = replace(
            settings,
            is_part=state.share is not None,
            keeps_ways=bool(options.against or options.record),
            keeps_offers=context.config.role is not None,
        )
        state.options = given.to_remember(remembered)
        ask = None if options.yes else context.ask
        scope, needs_scope = _scope(options, choice, state)
        if needs_scope and scope is None and ask is None:
            raise BadInput(scoping.NO_SCOPE)
        _requeue(choice, store, emit, with_agents=context.agents is not None)
        if needs_scope and scope and scope.diff and affected is None:
            raise BadInput(f"No route was chosen in this folder. Give --diff {scope.diff} again.")
        if not state.routes:
            state.scope = scope and scoping.without_tokens(scope)
        agents = None
        if context.agents:
            from agent_test.run.agents.phases import AgentPhases  # slow to import

            agents = AgentPhases(
                store, context.agents, options.agents, context.config, settings, emit
            )
            agents.reopen_skipped()
        just_crawled = context.answering == "scope"
        run = Run(
            options, settings, store, emit, ask, scope, needs_scope, affected, agents, just_crawled
        )
        run.sandbox, run.database = context.sandbox, database
        run.config, run.base = context.config, base
        yield run


def _check_options(
    options: RunOptions, context: Context[Questions], url: str, folder: OutputFolder
) -> None:
    """Refuses what can be refused before a file is written or a browser is started."""
    permitted_hosts.for_reading(context.config, options.allow_host)(url)
    scope = scoping.given_scope(options)
    if scope and scope.routes_file:
        read_route_list(Path(scope.routes_file))
    if not folder.state.exists():
        if options.retest:
            raise BadInput(f"--retest needs an earlier run, and {folder.root} has none.")
        _refuse_without_scope(options, context)
    if options.cluster is not None:
        if options.browser.electron:
            raise BadInput("An Electron app runs on this machine only. Leave out --cluster.")
        check_cluster(options.cluster)


def run_settings(options: RunOptions, context: Context[Questions], url: str) -> Settings:
    if options.against and context.ask_credentials:  # the base is entered when the user is away
        context = replace(context, ask_credentials=cache(context.ask_credentials))
    settings = build_settings(
        url, options, context, workers=options.workers, rate=options.rate, source=options.source
    )
    for_writes = permitted_hosts.for_writing(context.config, options.allow_host)
    if options.safe_to_mutate:
        for_writes(url)
    return replace(
        settings,
        max_minutes=options.max_minutes,
        safe_to_mutate=options.safe_to_mutate,
        copied_origins=context.config.copied_origins,
        check_host=permitted_hosts.for_reading(context.config, options.allow_host),
        check_write_host=for_writes,
    )


def _triage(
    options: RunOptions, config: Config, settings: Settings, earlier: RunState | None
) -> Triage:
    """Call it before the run archives or overwrites anything, as that may be the baseline."""
    baseline = read_baseline(options.fail.baseline) if options.fail.baseline else None
    least = options.fail.min_coverage
    if least is None and not (options.shard or (earlier and earlier.share)):
        least = config.min_coverage  # it is for the whole run, which a merge judges
    broken_checks = partial(failures_of, settings.checks)
    accepted = read_accepted(config) if options.against else frozenset()
    return Triage(
        config.ignore,
        baseline,
        settings.safe_to_mutate,
        broken_checks,
        least,
        accepted,
        options.fail.fail_on_change,
    )


def _refuse_without_scope(options: RunOptions, context: Context[Questions]) -> None:
    """For a run that starts anew."""
    if not (options.yes or scoping.given_scope(options) or context.ask):
        raise BadInput(scoping.NO_SCOPE)


def _choose_for_earlier_run(
    options: RunOptions, context: Context[Questions], folder: OutputFolder
) -> EarlierRunChoice:
    state, ask = earlier_state(folder), context.ask
    if options.retest:
        return EarlierRunChoice("retest", tuple(options.retest))
    if state is None or not (state.routes or is_finished(state, folder)):
        return EarlierRunChoice("resume")
    finished = is_finished(state, folder)
    if finished and (options.yes or options.diff):
        return EarlierRunChoice("restart")
    if finished:
        context.emit(
            Notice(f"This run finished on {(state.finished_at or state.last_updated)[:10]}.")
        )
    if context.agents and any(route.lacks_model("review") for route in state.in_group("completed")):
        finished = False
    if options.yes or scoping.given_scope(options) or ask is None:
        return EarlierRunChoice("resume")
    return ask.earlier_run(state, finished=finished)


def _refuse_other_device(wanted: str | None, used: str | None, folder: OutputFolder) -> None:
    if (wanted or "").lower() != (used or "").lower():
        raise BadInput(
            f"{folder.root} holds a run on {used or 'a desktop'}. For {wanted}, choose another "
            "folder with --out."
        )


def _refuse_other_shard(wanted: Shard | None, earlier: RunState, folder: OutputFolder) -> None:
    used = earlier.share and earlier.share.shard
    if wanted and wanted != used:
        raise BadInput(
            f"{folder.root} holds {f'shard {used}' if used else 'a run with no shards'}. For "
            f"shard {wanted}, choose another folder with --out."
        )


def _scope(
    options: RunOptions, choice: EarlierRunChoice, state: RunState
) -> tuple[Scope | None, bool]:
    """The scope, if the user has said it, and whether its routes have yet to be chosen."""
    if choice.action == "rescope":
        return None, True
    given = scoping.given_scope(options)
    # A list is read again, since its file may have changed.
    is_new = given is not None and (given != state.scope or given.routes_file is not None)
    return given or (Scope() if options.yes else state.scope), is_new or not state.routes


def _requeue(
    choice: EarlierRunChoice, store: FileRunStore, emit: Listener, *, with_agents: bool
) -> None:
    """Makes pending again what is to be re-tested, or what a blocked run could not test."""
    state = store.state
    if choice.action == "retest":
        routes = scoping.routes_to_retest(choice.retest, state)
        store.requeue(routes)
        if with_agents and "failed" in choice.retest:
            store.reopen_agent_phases(lambda route, phase: route.phases[phase] == "failed")
        emit(Notice(f"{counted(len(routes), 'route')} to re-test."))
        return
    if state.status == "blocked":
        # The user may since have allowed the requests that those routes need.
        store.requeue(r for r in state.in_group("completed") if r.entry.get("status") == "untested")
    if pending := len(state.in_group("pending")):
        emit(Notice(f"Resuming: {pending} of {counted(len(state.routes), 'route')} left."))


def with_ignore_rules(emit: Listener, triage: Triage) -> Listener:
    """Findings are announced as the reports will have them: marked, if a rule hides them."""

    def listen(event: Event) -> None:
        match event:
            case FindingConfirmed(finding):
                ignored = triage.why_ignored(finding)
                event = FindingConfirmed(finding.model_copy(update={"ignored": ignored}))
            case RouteFinished(result):
                event = replace(event, result=triage.marked(result))
        emit(event)

    return listen
