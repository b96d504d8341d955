"""One invocation's part of a run: does the stages that are due, and reports however it ends."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from agent_test.agents.jobs import OUT_OF_TIME, CapReached
from agent_test.command.agent_pool import AgentPool, estimate_run
from agent_test.command.options import OpenEngine
from agent_test.config.settings import Settings
from agent_test.model.errors import BadInput, Blocked, Outage
from agent_test.model.events import Listener, Notice
from agent_test.model.questions import Unanswered
from agent_test.model.results import walk_nodes
from agent_test.model.routes import Route
from agent_test.model.scope import Scope
from agent_test.model.text import counted
from agent_test.report.final_report import refresh_reports, write_reports
from agent_test.report.summary import Ending, RunSummary, summarise
from agent_test.run import scoping
from agent_test.run.closing import close_run, is_finished
from agent_test.run.scoping import EarlierRunChoice, Questions
from agent_test.run.state.file import write_state
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.writes.untried import untried

if TYPE_CHECKING:
    from agent_test.routes.source.impact import Affected
    from agent_test.run.agent_stages import AgentStages
    from agent_test.run.run import RunRequest


def _is_new(scope: Scope | None, state: RunState) -> bool:
    """A list is read again, since its file may have changed."""
    return scope is not None and (scope != state.scope or scope.routes_file is not None)


def _was_cancelled(error: BaseException) -> bool:
    """Ctrl-C reaches the browser too, and its death may surface in place of the cancellation."""
    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) or bool(task and task.cancelling())


@dataclass
class Invocation:
    run_store: FileRunStore
    settings: Settings
    open_engine: OpenEngine
    emit: Listener
    ask: Questions | None
    agent_pool: AgentPool | None
    affected: "Affected | None" = None  # with --diff

    async def carry_out(self, request: "RunRequest", sequel: EarlierRunChoice) -> RunSummary:
        run_store, state = self.run_store, self.run_store.state
        scope = request.scope or (Scope() if request.yes else state.scope)
        rescope = not state.routes or sequel.action == "rescope" or _is_new(request.scope, state)
        if sequel.action == "rescope":
            scope = None
        if rescope and scope is None and self.ask is None:
            raise BadInput(scoping.NO_SCOPE)
        self._requeue(sequel)
        agents = self._hire()
        if not rescope and is_finished(state, run_store.folder) and not self._has_writes():
            return self._recall()
        if not state.routes:
            state.scope = scope and scoping.without_tokens(scope)
        if self.affected and self.affected.nothing and not state.routes:
            self.emit(Notice("The changes can affect no route, so there is nothing to test."))
            return self._close("done")
        if rescope and scope and scope.diff and self.affected is None:
            raise BadInput(f"No route was chosen in this folder. Give --diff {scope.diff} again.")
        try:
            if self.agent_pool:
                await self.agent_pool.source.check()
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
                run_store.folder.state.unlink(missing_ok=True)
            raise
        except (asyncio.CancelledError, Exception) as error:
            if _was_cancelled(error):
                return self._close("interrupted", "The run was interrupted.")
            if isinstance(error, Outage):
                state.outage_page = error.page
            if isinstance(error, Blocked):
                return self._close("blocked", str(error))
            with contextlib.suppress(Exception):
                self._close("interrupted", "The run ended with an internal error.")
            raise

    def _hire(self) -> "AgentStages | None":
        if self.agent_pool is None:
            return None
        from agent_test.run.agent_stages import AgentStages  # slow to import

        minutes = self.settings.max_minutes
        deadline = asyncio.get_running_loop().time() + 60 * minutes if minutes else None
        agents = AgentStages(self.run_store, self.agent_pool, self.settings, deadline, self.emit)
        agents.take_over()
        return agents

    def _requeue(self, sequel: EarlierRunChoice) -> None:
        state = self.run_store.state
        if sequel.action == "retest":
            routes = scoping.routes_to_retest(sequel.retest, state)
            self.run_store.requeue(routes)
            if self.agent_pool and "failed" in sequel.retest:
                self.run_store.reopen_stages(lambda route, stage: route.stages[stage] == "failed")
            self.emit(Notice(f"{counted(len(routes), 'route')} to re-test."))
            return
        if state.status == "blocked":
            # The user may since have allowed the requests for want of which they were untested.
            done = state.in_group("completed")
            self.run_store.requeue(r for r in done if r.entry.get("status") == "untested")
        if pending := len(state.in_group("pending")):
            self.emit(Notice(f"Resuming: {pending} of {counted(len(state.routes), 'route')} left."))

    def _has_work(self) -> bool:
        nodes = (node for result in self.run_store.results() for node in walk_nodes(result.actions))
        postponed = any(node.postponed for node in nodes)
        return bool(self.run_store.pending()) or postponed or self._has_writes()

    def _has_writes(self) -> bool:
        return self.settings.safe_to_mutate and any(map(untried, self.run_store.results()))

    async def _test(
        self,
        scope: Scope | None,
        agents: "AgentStages | None",
        *,
        rescope: bool,
        just_crawled: bool,
    ) -> None:
        run_store = self.run_store
        if not is_finished(run_store.state, run_store.folder):
            self._begin()
        async with self.open_engine(self.settings, self.emit) as engine:
            if run_store.state.outage_page:
                engine.refuse_outage_page(run_store.state.outage_page)
            if sign_in := engine.recorded_sign_in:
                run_store.state.sign_in = sign_in.model_dump(mode="json", exclude_defaults=True)
            engine.keep_side_effects(run_store.known().acted, run_store.join)
            if rescope:
                ask = partial(self._ask_scope, self.ask) if self.ask else None
                await scoping.choose_routes(
                    scope,
                    engine,
                    run_store,
                    ask,
                    self.emit,
                    just_crawled=just_crawled,
                    affected=self.affected,
                )
                self._begin()
            if not rescope or scope is None or not (scope.routes or scope.routes_file):
                await scoping.find_examples(engine, run_store)
            if not await engine.sweep(run_store):
                raise CapReached(OUT_OF_TIME)
            if self._has_writes():
                self._begin()
                if not await engine.try_writes(run_store):
                    raise CapReached(OUT_OF_TIME)
            if agents:
                await agents.test(engine, may_write=self.settings.safe_to_mutate)

    def _ask_scope(self, ask: Questions, routes: Sequence[Route]) -> Scope:
        return ask.scope(routes, partial(estimate_run, agent_pool=self.agent_pool))

    def _begin(self) -> None:
        run_store = self.run_store
        run_store.state.mark("running")
        if not run_store.state.routes:
            write_state(run_store.folder.state, run_store.state)
            return
        run_store.save()
        if run_store.folder.final_report.exists():
            # Should this run be killed, the old report must not pass for its result.
            write_reports(
                run_store.folder, summarise(run_store, "interrupted", "A run is under way.")
            )

    def _close(self, ending: Ending, reason: str | None = None) -> RunSummary:
        run_store, state = self.run_store, self.run_store.state
        if self.agent_pool is None:
            run_store.skip_model_stages()
        if run_store.book.routes:
            run_store.save()
        if ending == "done" and state.in_group("pending"):
            ending, reason = "capped", "Some routes are still pending."
        if share := state.share:
            share.broken_checks = sorted({*share.broken_checks, *run_store.triage.broken_checks()})
        return close_run(run_store, ending, reason)

    def _recall(self) -> RunSummary:
        self.emit(
            Notice(
                "Nothing is left to do. Re-test with --retest failed, incomplete, all or ROUTE, or "
                "start anew with --yes."
            )
        )
        summary = summarise(self.run_store, "done")
        refresh_reports(self.run_store.folder, summary)
        return summary
