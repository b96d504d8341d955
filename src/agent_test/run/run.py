"""`agent-test run`: discover, choose the scope, sweep, test, review, report; or resume."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from agent_test.command.agent_pool import REMEMBERED, AgentSource, CrewFlags, build_crew
from agent_test.command.options import EngineOptions, OpenEngine, build_settings
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.engine import permitted_hosts
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard, Share
from agent_test.report.summary import RunSummary
from agent_test.routes.lists.reading import read_route_list
from agent_test.run import opening, scoping
from agent_test.run.closing import is_finished
from agent_test.run.invocation import Invocation
from agent_test.run.scoping import EarlierRunChoice, Questions
from agent_test.run.state.run_state import RunState
from agent_test.run.triage import build_triage, with_ignore_rules


@dataclass(frozen=True)
class RunRequest:
    url: str | None
    out: Path
    config: Config
    options: EngineOptions = field(default_factory=EngineOptions)
    yes: bool = False
    scope: Scope | None = None  # None: no --route, --category or --routes-file
    retest: tuple[str, ...] = ()
    allow_host: bool = False
    project: str | None = None
    agents: AgentSource | None = None  # None: no model
    agent_pool: CrewFlags = field(default_factory=CrewFlags)
    start: str | None = None  # the command that starts the app
    roles: tuple[str, ...] = ()  # none: all of the config's
    allow_read: tuple[str, ...] = ()  # the keys of rules that the earlier run offered
    by_hand: bool = False  # first open a window for the user to sign in
    baseline: Path | None = None
    min_coverage: float | None = None  # None: the config's
    shard: Shard | None = None  # None: that of the run which is resumed, if it has one
    cluster: str | None = None  # a Dask scheduler's address
    just_crawled: bool = False  # the route map is from a crawl that ended in the scope question


async def run(
    request: RunRequest, open_engine: OpenEngine, emit: Listener, ask: Questions | None = None
) -> RunSummary:
    """Raises BadInput or Unanswered. If blocked, capped or cancelled, it still gives a summary."""
    folder = OutputFolder(request.out)
    url = opening.start_url(request.url, folder, request.config)
    _check(request, url, folder, can_ask=ask is not None)
    if request.cluster is not None:
        open_engine = _on_cluster(request.cluster, request.options)
    earlier = opening.earlier_state(folder)
    same_app = earlier and opening.is_same_app(url, earlier.base_url, list(earlier.routes))
    remembered = earlier.options if earlier and same_app else {}
    settings = build_settings(url, request.options, request.config, remembered, emit)
    for_reads = permitted_hosts.for_reading(request.config, request.allow_host)
    for_writes = permitted_hosts.for_writing(request.config, request.allow_host)
    if settings.safe_to_mutate:
        for_writes(url)
    settings = replace(settings, check_host=for_reads, check_write_host=for_writes)
    least = request.min_coverage
    if least is None and not (request.shard or (earlier and earlier.share)):
        least = request.config.min_coverage  # it is for the whole run, which a merge judges
    triage = build_triage(
        request.config.ignore,
        request.baseline,
        settings.checks,
        may_write=settings.safe_to_mutate,
        min_coverage=least,
    )
    emit = with_ignore_rules(emit, triage)
    affected = None
    if request.scope and request.scope.diff is not None:
        from agent_test.run.changed import affected_routes  # slow to import

        source = settings.source or Path.cwd()
        affected = affected_routes(request.scope.diff, source, emit)
        settings = replace(settings, source=source, source_reading=affected.reading)
    with folder.locked():
        opening.refuse_other_app(url, folder)
        sequel = _choose_sequel(request, folder, ask, emit)
        if sequel.action == "restart":
            opening.archive_run(folder, emit)
            dropped = (*REMEMBERED, "device")
            remembered = {key: value for key, value in remembered.items() if key not in dropped}
            settings = replace(settings, device=request.options.device)
        elif earlier and earlier.routes:
            _refuse_other_device(settings.device, remembered.get("device"), folder)
        if sequel.action != "restart" and earlier and (earlier.routes or earlier.share):
            _refuse_other_shard(request.shard, earlier, folder)
        run_store = opening.open_ledger(url, request.project or Path.cwd().name, folder, emit)
        run_store.adopt(triage)
        if request.shard and not run_store.state.share:
            run_store.state.share = Share(request.shard)
        settings = replace(settings, is_part=run_store.state.share is not None)
        options = remembered | request.options.to_remember() | request.agent_pool.to_remember()
        run_store.state.options = options
        agent_pool = None
        if request.agents:
            agent_pool = build_crew(
                request.agents, request.agent_pool.max_batches, options, request.config
            )
        ask = None if request.yes else ask
        invocation = Invocation(run_store, settings, open_engine, emit, ask, agent_pool, affected)
        return await invocation.carry_out(request, sequel)


def _on_cluster(address: str, options: EngineOptions) -> OpenEngine:
    from agent_test.run.cluster.dask_client import check_cluster

    if options.desktop:
        raise BadInput("An Electron app runs on this machine only. Leave out --cluster.")
    check_cluster(address)
    from agent_test.run.cluster.coordinator import open_on_cluster  # it needs the extra

    return partial(open_on_cluster, address)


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


def _check(request: RunRequest, url: str, folder: OutputFolder, *, can_ask: bool) -> None:
    """Refuses what can be refused before a file is written or a browser is started."""
    permitted_hosts.for_reading(request.config, request.allow_host)(url)
    if request.scope and request.scope.routes_file:
        read_route_list(Path(request.scope.routes_file))
    if not folder.state.exists():
        if request.retest:
            raise BadInput(f"--retest needs an earlier run, and {folder.root} has none.")
        if not (request.yes or request.scope or can_ask):
            raise BadInput(scoping.NO_SCOPE)


def _choose_sequel(
    request: RunRequest, folder: OutputFolder, ask: Questions | None, emit: Listener
) -> EarlierRunChoice:
    state = opening.earlier_state(folder)
    if request.retest:
        return EarlierRunChoice("retest", request.retest)
    if state is None or not (state.routes or is_finished(state, folder)):
        return EarlierRunChoice("resume")
    finished = is_finished(state, folder)
    if finished and (request.yes or (request.scope and request.scope.diff)):
        return EarlierRunChoice("restart")
    if finished:
        emit(Notice(f"This run finished on {(state.finished_at or state.last_updated)[:10]}."))
    if request.agents and any(route.lacks_model("review") for route in state.in_group("completed")):
        finished = False
    if request.yes or request.scope or ask is None:
        return EarlierRunChoice("resume")
    return ask.sequel(state, finished=finished)
