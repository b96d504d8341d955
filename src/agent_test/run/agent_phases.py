"""The phases of a run that need a model: a tester for each route, then its reviewers."""

import asyncio
import contextlib
import math
import shutil
from collections.abc import AsyncIterator

from agent_test.agents.browsing.sessions import open_sessions
from agent_test.agents.browsing.write_verbs import with_writes
from agent_test.agents.cost import CostMeter
from agent_test.agents.jobs import OUT_OF_TIME, LimitReached
from agent_test.agents.scheduler import Scheduler
from agent_test.command.agent_pool import AgentPool
from agent_test.config.settings import Settings
from agent_test.engine.engine import Engine
from agent_test.model.events import Listener, Notice
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted
from agent_test.run.agents.briefs import has_gaps
from agent_test.run.agents.pictures import SLICE, distinct_images
from agent_test.run.route_jobs import RouteReview, RouteTest, RouteWork
from agent_test.run.state.file import write_state
from agent_test.run.state.run_state import RoutePhase, RouteState
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.writes.writer import open_writer

# Stored in the state file, where a later run looks for the first: never reword it.
NO_GAPS = "the sweep left no gaps"
NO_TEST_DATA = "no test data"
NO_REPORT = "its report is missing"


class AgentPhases:
    """Gives out the testers' and reviewers' jobs. `deadline` is by the event loop's clock."""

    def __init__(
        self,
        run_store: FileRunStore,
        agent_pool: AgentPool,
        settings: Settings,
        deadline: float | None,
        emit: Listener,
    ) -> None:
        self._run_store = run_store
        self.pool = agent_pool
        self._deadline = deadline
        self._emit = emit
        credentials = settings.identity.credentials
        passwords = [credentials.password] if credentials else []
        self._masker = Masker([*passwords, *settings.network.secrets()])
        self._username = self._masker.text(credentials.username) if credentials else None
        self._meter = CostMeter(agent_pool.max_usd, run_store.state.cost_usd, self._save_cost)
        self._scheduler: Scheduler | None = None

    def reopen_skipped(self) -> None:
        """Makes due what was skipped earlier, for want of a model or by `--testers gaps`."""

        def is_wanted(route: RouteState, phase: RoutePhase) -> bool:
            had_no_gaps = route.reasons.get(phase) == NO_GAPS and self.pool.testers == "all"
            return route.lacks_model(phase) or had_no_gaps

        self._run_store.with_model = True
        self._run_store.reopen_agent_phases(is_wanted)

    async def test(self, engine: Engine, *, may_write: bool = False) -> None:
        """Runs a tester on each route that waits for one. Raises LimitReached or Blocked."""
        run_store, agent_pool = self._run_store, self.pool
        for route in run_store.state.due("tester"):
            if agent_pool.testers == "gaps" and not has_gaps(run_store.result_of(route)):
                run_store.set_progress(route, "tester", "skipped", NO_GAPS)
        if not run_store.state.due("tester"):
            return
        engine.use_routes(run_store.known().routes)
        writing = open_writer(engine, run_store.folder) if may_write else contextlib.nullcontext()
        async with (
            writing as writer,
            open_sessions(engine) as sessions,
            self._scheduler_in_time() as scheduler,
        ):
            # One at a time if they write, or each would change the pages that the others judge.
            while due := run_store.state.due("tester")[: 1 if writer else agent_pool.batch_size]:
                batch = [RouteTest(self._work_on(route), self._username) for route in due]
                if writer:
                    batch[0].job = with_writes(batch[0].job, due[0].route, writer, sessions)
                await scheduler.run_batch(batch, sessions)
                for route in run_store.state.in_group("completed"):
                    await self._work_on(route).replay_claims(engine)

    async def review(self) -> None:
        """Has each waiting route's screenshots reviewed. Raises LimitReached or Blocked."""
        state = self._run_store.state
        if not state.due("review"):
            return
        async with self._scheduler_in_time() as scheduler:
            while due := state.due("review")[: self.pool.review_batch_size]:
                reviews = [await self._prepare_review(route) for route in due]
                if batch := [part for review in reviews if review for part in review.slices]:
                    await scheduler.run_batch(batch)

    async def _prepare_review(self, route: RouteState) -> RouteReview | None:
        work = self._work_on(route)
        if not work.files.report.is_file():
            work.fail("review", NO_REPORT)
            return None
        copies = self._run_store.folder.jobs / route.slug
        if pictures := await asyncio.to_thread(distinct_images, work.files.screenshots, copies):
            return RouteReview(work, pictures)
        self._run_store.set_progress(route, "review", "skipped", NO_TEST_DATA)
        return None

    @contextlib.asynccontextmanager
    async def _scheduler_in_time(self) -> AsyncIterator[Scheduler]:
        agent_pool, folder = self.pool, self._run_store.folder
        if self._scheduler is None:
            self._announce()
            dispatcher = agent_pool.source.dispatcher(self._meter)
            self._scheduler = Scheduler(
                dispatcher, folder, self._emit, agent_pool.models, agent_pool.max_batches
            )
        try:
            async with asyncio.timeout_at(self._deadline) as limit:
                yield self._scheduler
        except TimeoutError:
            if limit.expired():
                raise LimitReached(OUT_OF_TIME) from None
            raise
        finally:
            shutil.rmtree(folder.jobs, ignore_errors=True)

    def _announce(self) -> None:
        state, agent_pool, meter = self._run_store.state, self.pool, self._meter
        testers, reviews = len(state.due("tester")), len(state.due("review"))
        folders = (self._work_on(route).files.screenshots for route in state.due("review"))
        slices = sum(math.ceil(len(list(folder.glob("*"))) / SLICE) for folder in folders)
        estimate = agent_pool.estimate(testers, reviews, slices)
        text = f"Estimate for {counted(testers, 'tester')} and {counted(reviews, 'review')}: "
        text += f"{estimate}."
        if agent_pool.source.metered:
            text += f" ${meter.spent:.2f} of --max-usd {meter.limit:g} is spent."
            if estimate.usd > meter.left:
                text += " The run will probably stop at that limit."
        self._emit(Notice(text))

    def _work_on(self, route: RouteState) -> RouteWork:
        return RouteWork(self._run_store, route, self._masker, self._emit)

    def _save_cost(self, usd: float) -> None:
        self._run_store.state.cost_usd = usd
        write_state(self._run_store.folder.state, self._run_store.state)
