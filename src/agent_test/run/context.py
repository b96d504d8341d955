"""Sets a run up: checks the request, takes up or archives the earlier run, and makes a `Run`."""

import asyncio
import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent_test.command.agent_pool import REMEMBERED, build_crew
from agent_test.command.options import build_settings
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine import permitted_hosts
from agent_test.engine.engine import Engine, open_engine
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.scope import Scope
from agent_test.model.shards import Shard, Share
from agent_test.model.text import counted
from agent_test.model.triage import Triage
from agent_test.report.summary import RunSummary
from agent_test.routes.lists.reading import read_route_list
from agent_test.run import scoping
from agent_test.run.cluster.dask_client import DaskClient, check_cluster, connect
from agent_test.run.folder import (
    archive_run,
    earlier_state,
    is_finished,
    is_same_app,
    open_run_store,
    refuse_other_app,
    start_url,
)
from agent_test.run.questions import EarlierRunChoice, Questions
from agent_test.run.reporting import mark_running
from agent_test.run.request import RunRequest
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import FileRunStore
from agent_test.run.triage import build_triage, with_ignore_rules

if TYPE_CHECKING:  # both are slow to import, and most runs need neither
    from agent_test.routes.source.impact import Affected
    from agent_test.run.agent_phases import AgentPhases


@dataclass
class Run:
    """All that the phases of a run share."""

    request: RunRequest
    settings: Settings
    store: FileRunStore
    emit: Listener
    ask: Questions | None  # None: nobody is to be asked
    scope: Scope | None  # None: the user has yet to say
    needs_scope: bool  # whether routes are to be chosen, and not only those of the earlier run
    affected: "Affected | None"  # with --diff
    agents: "AgentPhases | None"  # None: no model
    cluster: DaskClient | None = None  # with --cluster, while the browser is open
    summary: RunSummary | None = None  # once the reports are written
    opened: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    _engine: Engine | None = None

    @property
    def state(self) -> RunState:
        return self.store.state

    @property
    def is_finished(self) -> bool:
        return is_finished(self.state, self.store.folder)

    async def engine(self) -> Engine:
        """The first call opens the app, which then stays open until `close_browser`."""
        if self._engine:
            return self._engine
        if not self.is_finished:
            mark_running(self.store)
        if self.request.cluster:  # first, so that a wrong address does not cost a whole crawl
            self.cluster = await self.opened.enter_async_context(connect(self.request.cluster))
        engine = await self.opened.enter_async_context(open_engine(self.settings, self.emit))
        if self.state.outage_page:
            engine.refuse_outage_page(self.state.outage_page)
        if sign_in := engine.recorded_sign_in:
            self.state.sign_in = sign_in.model_dump(mode="json", exclude_defaults=True)
        engine.keep_side_effects(self.store.known().acted, self.store.join)
        self._engine = engine
        return engine

    async def close_browser(self) -> None:
        self._engine = self.cluster = None
        await self.opened.aclose()


@contextlib.contextmanager
def open_run(request: RunRequest, emit: Listener, ask: Questions | None) -> Iterator[Run]:
    """Locks the output folder for the length of the block. Raises BadInput or Unanswered."""
    folder = OutputFolder(request.out)
    url = start_url(request.url, folder, request.config)
    _check_request(request, url, folder, can_ask=ask is not None)
    earlier = earlier_state(folder)
    same_app = earlier and is_same_app(url, earlier.base_url, list(earlier.routes))
    remembered = earlier.options if earlier and same_app else {}
    settings = _settings(request, url, remembered, emit)
    triage = _triage(request, settings, earlier)
    emit = with_ignore_rules(emit, triage)
    affected = None
    if request.scope and request.scope.diff is not None:
        from agent_test.routes.changed import affected_routes  # slow to import

        source = settings.source or Path.cwd()
        affected = affected_routes(request.scope.diff, source, emit)
        settings = replace(settings, source=source, source_reading=affected.reading)
    with folder.locked():
        refuse_other_app(url, folder)
        choice = _choose_for_earlier_run(request, folder, ask, emit)
        if choice.action == "restart":
            archive_run(folder, emit)
            dropped = (*REMEMBERED, "device")
            remembered = {key: value for key, value in remembered.items() if key not in dropped}
            settings = replace(settings, device=request.options.device)
        elif earlier:
            if earlier.routes:
                _refuse_other_device(settings.device, remembered.get("device"), folder)
            if earlier.routes or earlier.share:
                _refuse_other_shard(request.shard, earlier, folder)
        store = open_run_store(url, request.project or Path.cwd().name, folder, emit)
        store.set_triage(triage)
        state = store.state
        if request.shard and not state.share:
            state.share = Share(request.shard)
        settings = replace(settings, is_part=state.share is not None)
        state.options = (
            remembered | request.options.to_remember() | request.agent_pool.to_remember()
        )
        ask = None if request.yes else ask
        scope, needs_scope = _scope(request, choice, state)
        if needs_scope and scope is None and ask is None:
            raise BadInput(scoping.NO_SCOPE)
        _requeue(request, choice, store, emit)
        if needs_scope and scope and scope.diff and affected is None:
            raise BadInput(f"No route was chosen in this folder. Give --diff {scope.diff} again.")
        if not state.routes:
            state.scope = scope and scoping.without_tokens(scope)
        agents = _agents(request, store, settings, emit)
        yield Run(request, settings, store, emit, ask, scope, needs_scope, affected, agents)


def _check_request(request: RunRequest, url: str, folder: OutputFolder, *, can_ask: bool) -> None:
    """Refuses what can be refused before a file is written or a browser is started."""
    permitted_hosts.for_reading(request.config, request.allow_host)(url)
    if request.scope and request.scope.routes_file:
        read_route_list(Path(request.scope.routes_file))
    if not folder.state.exists():
        if request.retest:
            raise BadInput(f"--retest needs an earlier run, and {folder.root} has none.")
        if not (request.yes or request.scope or can_ask):
            raise BadInput(scoping.NO_SCOPE)
    if request.cluster is not None:
        if request.options.desktop:
            raise BadInput("An Electron app runs on this machine only. Leave out --cluster.")
        check_cluster(request.cluster)


def _settings(
    request: RunRequest, url: str, remembered: Mapping[str, Any], emit: Listener
) -> Settings:
    settings = build_settings(url, request.options, request.config, remembered, emit)
    for_reads = permitted_hosts.for_reading(request.config, request.allow_host)
    for_writes = permitted_hosts.for_writing(request.config, request.allow_host)
    if settings.safe_to_mutate:
        for_writes(url)
    return replace(settings, check_host=for_reads, check_write_host=for_writes)


def _triage(request: RunRequest, settings: Settings, earlier: RunState | None) -> Triage:
    least = request.min_coverage
    if least is None and not (request.shard or (earlier and earlier.share)):
        least = request.config.min_coverage  # it is for the whole run, which a merge judges
    return build_triage(
        request.config.ignore,
        request.baseline,
        settings.checks,
        may_write=settings.safe_to_mutate,
        min_coverage=least,
    )


def _choose_for_earlier_run(
    request: RunRequest, folder: OutputFolder, ask: Questions | None, emit: Listener
) -> EarlierRunChoice:
    state = earlier_state(folder)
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
    request: RunRequest, choice: EarlierRunChoice, state: RunState
) -> tuple[Scope | None, bool]:
    """The scope, if the user has said it, and whether its routes have yet to be chosen."""
    if choice.action == "rescope":
        return None, True
    given = request.scope
    # A list is read again, since its file may have changed.
    is_new = given is not None and (given != state.scope or given.routes_file is not None)
    return given or (Scope() if request.yes else state.scope), is_new or not state.routes


def _requeue(
    request: RunRequest, choice: EarlierRunChoice, store: FileRunStore, emit: Listener
) -> None:
    """Makes pending again what is to be re-tested, or what a blocked run could not test."""
    state = store.state
    if choice.action == "retest":
        routes = scoping.routes_to_retest(choice.retest, state)
        store.requeue(routes)
        if request.agents and "failed" in choice.retest:
            store.reopen_agent_phases(lambda route, phase: route.phases[phase] == "failed")
        emit(Notice(f"{counted(len(routes), 'route')} to re-test."))
        return
    if state.status == "blocked":
        # The user may since have allowed the requests that those routes need.
        store.requeue(r for r in state.in_group("completed") if r.entry.get("status") == "untested")
    if pending := len(state.in_group("pending")):
        emit(Notice(f"Resuming: {pending} of {counted(len(state.routes), 'route')} left."))


def _agents(
    request: RunRequest, store: FileRunStore, settings: Settings, emit: Listener
) -> "AgentPhases | None":
    if request.agents is None:
        return None
    from agent_test.run.agent_phases import AgentPhases

    max_batches, minutes = request.agent_pool.max_batches, settings.max_minutes
    pool = build_crew(request.agents, max_batches, store.state.options, request.config)
    deadline = asyncio.get_running_loop().time() + 60 * minutes if minutes else None
    agents = AgentPhases(store, pool, settings, deadline, emit)
    agents.reopen_skipped()
    return agents
