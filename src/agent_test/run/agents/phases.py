"""The phases of a run that need a model: a tester for each route, then its reviewers."""

import asyncio
import contextlib
import math
import shutil
from collections.abc import AsyncIterator

from agent_test.agents.browsing.sessions import open_sessions
from agent_test.agents.browsing.write_verbs import with_writes
from agent_test.agents.cost import CostMeter, Estimate, Workload, estimate
from agent_test.agents.jobs import OUT_OF_TIME, REVIEWER, TESTER, LimitReached
from agent_test.agents.scheduler import Scheduler
from agent_test.command.agent_sources import AgentSource, budget_usd, models_by_agent
from agent_test.config.bundle import read_agent
from agent_test.config.config import Config
from agent_test.config.files import make_folder, write_text
from agent_test.config.settings import Settings
from agent_test.engine.engine import Engine
from agent_test.model.changes import Change, merge_changes
from agent_test.model.events import Listener, Notice
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted
from agent_test.run.agents.briefs import has_gaps, routine_pictures
from agent_test.run.agents.change_review import CHANGES_IN_A_JOB, ChangeReview, git_diff
from agent_test.run.agents.pictures import SLICE, distinct_images
from agent_test.run.agents.route_jobs import RouteReview, RouteTest, RouteWork
from agent_test.run.options import AgentOptions
from agent_test.run.state.file import write_state
from agent_test.run.state.run_state import RoutePhase, RouteState
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.writes.writer import open_writer

_MAX_CHANGES = 40  # that are reviewed: the most harmful

# Assumptions, not measurements: docs/models.md gives them in words.
_SLICES = 2  # a route, until its screenshots can be counted
_TESTER = Workload(
    2.5,
    {
        "cache_creation_input_tokens": 30_000,
        "cache_read_input_tokens": 500_000,
        "output_tokens": 5_000,
    },
)
_REVIEWER = Workload(1.0, {"cache_creation_input_tokens": 35_000, "output_tokens": 1_500})


class AgentPhases:
    """Gives out the testers' and reviewers' jobs."""

    def __init__(
        self,
        run_store: FileRunStore,
        source: AgentSource,
        flags: AgentOptions,
        config: Config,
        settings: Settings,
        emit: Listener,
    ) -> None:
        self._run_store = run_store
        self._source = source
        self._only_gaps = (flags.testers or config.testers) == "gaps"
        self._batch_size = flags.batch_size or config.batch_size or 3
        self._review_batch_size = flags.review_batch_size or config.review_batch_size or 5
        self._max_batches = flags.max_batches
        self._models = models_by_agent(flags.model, config)
        minutes = settings.max_minutes
        self._deadline = asyncio.get_running_loop().time() + 60 * minutes if minutes else None
        self._emit = emit
        credentials = settings.identity.credentials
        passwords = [credentials.password] if credentials else []
        self._masker = Masker([*passwords, *settings.network.secrets()])
        self._username = self._masker.text(credentials.username) if credentials else None
        self._requirements = list(map(self._masker.text, config.requirements))
        budget = budget_usd(flags.max_usd, config)
        self._meter = CostMeter(budget, run_store.state.cost_usd, self._save_cost)
        self._scheduler: Scheduler | None = None

    def reopen_skipped(self) -> None:
        """Makes due what was skipped earlier, for want of a model or by `--testers gaps`."""

        def is_wanted(route: RouteState, phase: RoutePhase) -> bool:
            if phase == "tester" and not self._only_gaps:  # it is skipped for no other reason
                return route.phases[phase] == "skipped"
            return route.lacks_model(phase)

        self._run_store.with_model = True
        self._run_store.reopen_agent_phases(is_wanted)

    async def test(self, engine: Engine, *, may_write: bool = False) -> None:
        """Runs a tester on each route that waits for one. Raises LimitReached or Blocked."""
        run_store = self._run_store
        for route in run_store.state.due("tester"):
            if self._only_gaps and not has_gaps(run_store.result_of(route)):
                run_store.set_progress(route, "tester", "skipped", "the sweep left no gaps")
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
            while due := run_store.state.due("tester")[: 1 if writer else self._batch_size]:
                batch = [
                    RouteTest(self._work_on(route), self._username, self._requirements)
                    for route in due
                ]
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
            while due := state.due("review")[: self._review_batch_size]:
                reviews = [await self._prepare_review(route) for route in due]
                if batch := [part for review in reviews if review for part in review.slices]:
                    await scheduler.run_batch(batch)

    def changes_to_review(self) -> list[Change]:
        store = self._run_store
        stored = [e for r in store.results() if r.comparison for e in r.comparison.changes]
        listed = [e for e in merge_changes(stored) if e.ids.isdisjoint(store.triage.accepted)]
        return [each for each in listed[:_MAX_CHANGES] if each.intent is None]

    async def review_changes(self, *refs: str | None) -> None:
        """Beside the diff from the first of `refs` that git knows. Raises as `review`."""
        store, due = self._run_store, self.changes_to_review()

        def save() -> None:
            answers = {each.id: each for each in due if each.intent}
            for result in list(store.results()):
                own = result.comparison.changes if result.comparison else []
                for change in (each for each in own if each.id in answers):
                    change.intent, change.reason = (
                        answers[change.id].intent,
                        answers[change.id].reason,
                    )
                    store.amend(result.route, result)

        async with self._scheduler_in_time() as scheduler:
            text = next(filter(None, (git_diff(each, self._masker) for each in refs)), None)
            diff = store.folder.jobs / "changes.diff" if text else None
            if diff and text:
                make_folder(diff.parent)
                write_text(diff, text)
            parts = (due[at : at + CHANGES_IN_A_JOB] for at in range(0, len(due), CHANGES_IN_A_JOB))
            await scheduler.run_batch(
                [ChangeReview(each, diff, store.folder, self._masker, save) for each in parts]
            )

    def estimate_for(self, routes: int) -> Estimate:
        """For routes that have yet to be swept."""
        return self._estimate(routes, routes, routes * _SLICES)

    def _estimate(self, testers: int, reviews: int, slices: int) -> Estimate:
        """`reviews` counts routes, whose slices are all reviewed at once."""
        testing = estimate(testers, self._batch_size, _TESTER, self._model_of(TESTER))
        at_a_time = max(1, math.ceil(self._review_batch_size * slices / max(1, reviews)))
        return testing + estimate(slices, at_a_time, _REVIEWER, self._model_of(REVIEWER))

    def _model_of(self, agent: str) -> str:
        return self._models.get(agent) or read_agent(agent).model

    async def _prepare_review(self, route: RouteState) -> RouteReview | None:
        work = self._work_on(route)
        if not work.files.report.is_file():
            work.fail("review", "its report is missing")
            return None
        copies = self._run_store.folder.jobs / route.slug
        folder, routine = work.files.screenshots, routine_pictures(work.result)
        if pictures := await asyncio.to_thread(distinct_images, folder, copies, routine):
            return RouteReview(work, pictures)
        self._run_store.set_progress(route, "review", "skipped", "no test data")
        return None

    @contextlib.asynccontextmanager
    async def _scheduler_in_time(self) -> AsyncIterator[Scheduler]:
        folder = self._run_store.folder
        if self._scheduler is None:
            self._announce()
            dispatcher = self._source.dispatcher(self._meter)
            self._scheduler = Scheduler(
                dispatcher, folder, self._emit, self._models, self._max_batches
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
        state, meter = self._run_store.state, self._meter
        testers, reviews = len(state.due("tester")), len(state.due("review"))
        folders = (self._work_on(route).files.screenshots for route in state.due("review"))
        slices = sum(math.ceil(len(list(folder.glob("*"))) / SLICE) for folder in folders)
        expected = self._estimate(testers, reviews, slices)
        text = f"Estimate for {counted(testers, 'tester')} and {counted(reviews, 'review')}: "
        text += f"{expected}."
        if self._source.metered:
            text += f" ${meter.spent:.2f} of --max-usd {meter.limit:g} is spent."
            if expected.usd > meter.left:
                text += " The run will probably stop at that limit."
        self._emit(Notice(text))

    def _work_on(self, route: RouteState) -> RouteWork:
        return RouteWork(self._run_store, route, self._masker, self._emit)

    def _save_cost(self, usd: float) -> None:
        self._run_store.state.cost_usd = usd
        write_state(self._run_store.folder.state, self._run_store.state)
