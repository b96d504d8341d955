"""The phases of `browser-test` that need agents: planning, running cases, judging screenshots."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from agent_test.agents.browsing.sessions import Handler, SessionOptions, open_sessions
from agent_test.agents.scheduler import Scheduler
from agent_test.browser.page.agent_browser import open_agent_browser
from agent_test.browser_test.agents.check_verb import check
from agent_test.browser_test.agents.planner import PlanningJob
from agent_test.browser_test.agents.progress import BrowserTestRun, CaseProgress
from agent_test.browser_test.agents.screenshot_judge import ScreenshotJudgeJob, unsure_checks
from agent_test.browser_test.agents.worker import CaseJob
from agent_test.browser_test.agents.write_verb import WriteVerb
from agent_test.engine.engine import Engine
from agent_test.model.urls import origin_of
from agent_test.policy.gate import WriteGate


def reading_verbs(job: CaseJob) -> dict[str, Handler]:
    """What every worker has beside the browser's own verbs."""
    return {"check": partial(check, job.progress)}


@dataclass
class BrowserTestPhases:
    """Runs the agents' jobs of each phase, and gives each job its browser."""

    run: BrowserTestRun
    scheduler: Scheduler
    check_host: Callable[[str], None]
    agent_browser: Path | None

    async def plan(self, engine: Engine) -> str | None:
        """Returns the address of the sign-in page, if that is all that the planner found."""
        planning = PlanningJob(self.run, engine.url)
        assert planning.job.session
        async with contextlib.AsyncExitStack() as stack:
            options = await self._session_options(stack, engine, None)
            sessions = await stack.enter_async_context(open_sessions(engine))
            sessions.configure(planning.job.session, options)
            await self.scheduler.run_batch([planning], sessions)
        return planning.sign_in_page

    def due(self) -> list[CaseProgress]:
        """The cases that need a worker. One that can check nothing without its write needs none."""
        for progress in self.run.cases():
            if not progress.result.finished and not progress.check_numbers:
                progress.result.end_before_write()
        self.run.save()
        return [progress for progress in self.run.cases() if not progress.result.finished]

    async def run_cases(self, engine: Engine) -> None:
        """Cases that only read go first, as their checks were planned on the data as it was."""
        due = self.due()
        for writing in (False, True):
            if batch := [progress for progress in due if progress.may_write == writing]:
                await self._run_batch(batch, engine)

    async def judge_screenshots(self) -> None:
        if batch := [
            ScreenshotJudgeJob(progress) for progress in self.run.cases() if unsure_checks(progress)
        ]:
            await self.scheduler.run_batch(batch)

    async def _run_batch(self, cases: Sequence[CaseProgress], engine: Engine) -> None:
        batch = [CaseJob(progress, origin_of(engine.url)) for progress in cases]
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(self.run.save)
            options = [await self._session_options(stack, engine, job) for job in batch]
            sessions = await stack.enter_async_context(open_sessions(engine))
            for job, its in zip(batch, options, strict=True):
                sessions.configure(job.session, its)
                stack.callback(job.store_attempt)
            await self.scheduler.run_batch(batch, sessions)

    async def _session_options(
        self, stack: contextlib.AsyncExitStack, engine: Engine, job: CaseJob | None
    ) -> SessionOptions:
        verbs = reading_verbs(job) if job else {}
        gate = driver = new_tab = None
        if job and job.progress.may_write:
            gate = WriteGate(self.check_host)
            verbs["write"] = WriteVerb(job.progress, gate).write
        if self.agent_browser:
            driver = stack.enter_context(open_agent_browser(self.agent_browser))
        if gate or driver:
            new_tab = await stack.enter_async_context(engine.own_browser(gate, driver))
        return SessionOptions(verbs, new_tab, job.start_attempt if job else None)
