"""`agent-test run`: discover, choose the scope, sweep, test, review, report; or resume."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.core.errors import BadInput, Blocked
from agent_test.core.escaping import counted
from agent_test.core.events import Listener, Notice
from agent_test.core.jobs import OUT_OF_TIME, CapReached
from agent_test.core.questions import Unanswered
from agent_test.core.results import walk_nodes
from agent_test.core.routes import Route
from agent_test.core.scope import Scope
from agent_test.core.settings import Settings
from agent_test.core.shards import Shard, Share
from agent_test.core.untried import untried
from agent_test.flows import opening, permitted_hosts, scoping
from agent_test.flows.crew import REMEMBERED, AgentSource, Crew, CrewFlags, build_crew, estimate_run
from agent_test.flows.options import EngineOptions, OpenEngine, build_settings
from agent_test.flows.scoping import Questions, Sequel
from agent_test.flows.triage import build_triage, with_ignore_rules
from agent_test.report.final_report import refresh_reports, write_reports
from agent_test.report.summary import Ending, RunSummary, summarise
from agent_test.store.config import Config
from agent_test.store.folder import OutputFolder
from agent_test.store.ledger import FileLedger
from agent_test.store.route_list import read_route_list
from agent_test.store.state import RunState, RunStatus
from agent_test.store.state_file import write_state

if TYPE_CHECKING:
    from agent_test.discover.source.impact import Affected
    from agent_test.flows.agent_stages import AgentStages

_STATUS: dict[Ending, RunStatus] = {
    "done": "done",
    "capped": "partial",
    "interrupted": "partial",
    "blocked": "blocked",
}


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
    crew: CrewFlags = field(default_factory=CrewFlags)
    start: str | None = None  # the command that starts the app
    roles: tuple[str, ...] = ()  # none: all of the config's
    allow_read: tuple[str, ...] = ()  # the keys of rules that the earlier run offered
    by_hand: bool = False  # first open a window for the user to sign in
    baseline: Path | None = None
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
    triage = build_triage(
        request.config.ignore, request.baseline, settings.checks, may_write=settings.safe_to_mutate
    )
    emit = with_ignore_rules(emit, triage)
    affected = None
    if request.scope and request.scope.diff is not None:
        from agent_test.flows.changed import affected_routes  # slow to import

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
        ledger = opening.open_ledger(url, request.project or Path.cwd().name, folder, emit)
        ledger.adopt(triage)
        if request.shard and not ledger.state.share:
            ledger.state.share = Share(request.shard)
        settings = replace(settings, is_part=ledger.state.share is not None)
        options = remembered | request.options.to_remember() | request.crew.to_remember()
        ledger.state.options = options
        crew = None
        if request.agents:
            crew = build_crew(request.agents, request.crew.max_batches, options, request.config)
        attempt = _Attempt(ledger, settings, open_engine, emit, None if request.yes else ask, crew)
        attempt.affected = affected
        return await attempt.carry_out(request, sequel)


def _on_cluster(address: str, options: EngineOptions) -> OpenEngine:
    from agent_test.flows.cluster.link import check_cluster

    if options.desktop:
        raise BadInput("An Electron app runs on this machine only. Leave out --cluster.")
    check_cluster(address)
    from agent_test.flows.cluster.foreman import open_on_cluster  # it needs the extra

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
) -> Sequel:
    state = opening.earlier_state(folder)
    if request.retest:
        return Sequel("retest", request.retest)
    if state is None or not (state.routes or is_finished(state, folder)):
        return Sequel("resume")
    finished = is_finished(state, folder)
    if finished and (request.yes or (request.scope and request.scope.diff)):
        return Sequel("restart")
    if finished:
        emit(Notice(f"This run finished on {(state.finished_at or state.last_updated)[:10]}."))
    if request.agents and any(route.lacks_model("review") for route in state.in_group("completed")):
        finished = False
    if request.yes or request.scope or ask is None:
        return Sequel("resume")
    return ask.sequel(state, finished=finished)


def is_finished(state: RunState, folder: OutputFolder) -> bool:
    return state.phase(has_report=folder.final_report.is_file()) == "done"


def _is_new(scope: Scope | None, state: RunState) -> bool:
    """A list is read again, since its file may have changed."""
    return scope is not None and (scope != state.scope or scope.routes_file is not None)


def _was_cancelled(error: BaseException) -> bool:
    """Ctrl-C reaches the browser too, and its death may surface in place of the cancellation."""
    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) or bool(task and task.cancelling())


@dataclass
class _Attempt:
    """One invocation's part of a run."""

    ledger: FileLedger
    settings: Settings
    open_engine: OpenEngine
    emit: Listener
    ask: Questions | None
    crew: Crew | None
    affected: "Affected | None" = None  # with --diff

    async def carry_out(self, request: RunRequest, sequel: Sequel) -> RunSummary:
        ledger, state = self.ledger, self.ledger.state
        scope = request.scope or (Scope() if request.yes else state.scope)
        rescope = not state.routes or sequel.action == "rescope" or _is_new(request.scope, state)
        if sequel.action == "rescope":
            scope = None
        if rescope and scope is None and self.ask is None:
            raise BadInput(scoping.NO_SCOPE)
        self._requeue(sequel)
        agents = self._hire()
        if not rescope and is_finished(state, ledger.folder) and not self._has_writes():
            return self._recall()
        if not state.routes:
            state.scope = scope
        if self.affected and self.affected.nothing and not state.routes:
            self.emit(Notice("The changes can affect no route, so there is nothing to test."))
            return self._close("done")
        if rescope and scope and scope.diff and self.affected is None:
            raise BadInput(f"No route was chosen in this folder. Give --diff {scope.diff} again.")
        try:
            if self.crew:
                await self.crew.source.check()
            if rescope or self._has_work() or (agents and state.due("tester")):
                # In a task of its own: a TaskGroup that fails leaves its task marked as cancelled.
                await asyncio.create_task(
                    self._test(scope, agents, rescope=rescope, just_crawled=request.just_crawled)
                )
            if agents and state.due("review"):
                self._begin()
                await agents.review()
            return self._close("done")
        except CapReached as cap:
            return self._close("capped", str(cap))
        except Unanswered:
            raise
        except BadInput:
            if not state.routes:
                ledger.folder.state.unlink(missing_ok=True)
            raise
        except (asyncio.CancelledError, Exception) as error:
            if _was_cancelled(error):
                return self._close("interrupted", "The run was interrupted.")
            if isinstance(error, Blocked):
                return self._close("blocked", str(error))
            with contextlib.suppress(Exception):
                self._close("interrupted", "The run ended with an internal error.")
            raise

    def _hire(self) -> "AgentStages | None":
        if self.crew is None:
            return None
        from agent_test.flows.agent_stages import AgentStages  # slow to import

        minutes = self.settings.max_minutes
        deadline = asyncio.get_running_loop().time() + 60 * minutes if minutes else None
        agents = AgentStages(self.ledger, self.crew, self.settings, deadline, self.emit)
        agents.take_over()
        return agents

    def _requeue(self, sequel: Sequel) -> None:
        state = self.ledger.state
        if sequel.action == "retest":
            routes = scoping.routes_to_retest(sequel.retest, state)
            self.ledger.requeue(routes)
            if self.crew and "failed" in sequel.retest:
                self.ledger.reopen_stages(lambda route, stage: route.stages[stage] == "failed")
            self.emit(Notice(f"{counted(len(routes), 'route')} to re-test."))
            return
        if state.status == "blocked":
            # The user may since have allowed the requests for want of which they were untested.
            done = state.in_group("completed")
            self.ledger.requeue(r for r in done if r.entry.get("status") == "untested")
        if pending := len(state.in_group("pending")):
            self.emit(Notice(f"Resuming: {pending} of {counted(len(state.routes), 'route')} left."))

    def _has_work(self) -> bool:
        nodes = (node for result in self.ledger.results() for node in walk_nodes(result.actions))
        postponed = any(node.postponed for node in nodes)
        return bool(self.ledger.pending()) or postponed or self._has_writes()

    def _has_writes(self) -> bool:
        return self.settings.safe_to_mutate and any(map(untried, self.ledger.results()))

    async def _test(
        self,
        scope: Scope | None,
        agents: "AgentStages | None",
        *,
        rescope: bool,
        just_crawled: bool,
    ) -> None:
        ledger = self.ledger
        if not is_finished(ledger.state, ledger.folder):
            self._begin()
        async with self.open_engine(self.settings, self.emit) as engine:
            if rescope:
                ask = partial(self._ask_scope, self.ask) if self.ask else None
                await scoping.choose_routes(
                    scope,
                    engine,
                    ledger,
                    ask,
                    self.emit,
                    just_crawled=just_crawled,
                    affected=self.affected,
                )
                self._begin()
            if not rescope or scope is None or not (scope.routes or scope.routes_file):
                await scoping.find_examples(engine, ledger)
            if not await engine.sweep(ledger):
                raise CapReached(OUT_OF_TIME)
            if self._has_writes():
                self._begin()
                if not await engine.try_writes(ledger):
                    raise CapReached(OUT_OF_TIME)
            if agents:
                await agents.test(engine, may_write=self.settings.safe_to_mutate)

    def _ask_scope(self, ask: Questions, routes: Sequence[Route]) -> Scope:
        return ask.scope(routes, partial(estimate_run, crew=self.crew))

    def _begin(self) -> None:
        ledger = self.ledger
        ledger.state.mark("running")
        if not ledger.state.routes:
            write_state(ledger.folder.state, ledger.state)
            return
        ledger.save()
        if ledger.folder.final_report.exists():
            # Should this run be killed, the old report must not pass for its result.
            write_reports(ledger.folder, summarise(ledger, "interrupted", "A run is under way."))

    def _close(self, ending: Ending, reason: str | None = None) -> RunSummary:
        ledger, state = self.ledger, self.ledger.state
        if self.crew is None:
            ledger.skip_model_stages()
        if ledger.book.routes:
            ledger.save()
        if ending == "done" and state.in_group("pending"):
            ending, reason = "capped", "Some routes are still pending."
        if share := state.share:
            share.broken_checks = sorted({*share.broken_checks, *ledger.triage.broken_checks()})
        summary = summarise(ledger, ending, reason)
        write_reports(ledger.folder, summary)
        state.mark(_STATUS[ending], reason)
        write_state(ledger.folder.state, state)
        return summary

    def _recall(self) -> RunSummary:
        self.emit(
            Notice(
                "Nothing is left to do. Re-test with --retest failed, all or ROUTE, or start "
                "anew with --yes."
            )
        )
        summary = summarise(self.ledger, "done")
        refresh_reports(self.ledger.folder, summary)
        return summary
