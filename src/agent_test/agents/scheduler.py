"""Gives jobs to a dispatcher in batches, each attempt with an id, a grant and a tab of its own."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent_test.agents.assignment import Assignment, Dispatcher, Work
from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.browsing.replies import Reply
from agent_test.agents.grants import Grant, revoke_grant, write_grant
from agent_test.agents.jobs import JobFailed, JobPostponed, LimitReached
from agent_test.agents.rendering import render
from agent_test.config.files import write_text
from agent_test.config.output_folder import OutputFolder, make_ignored_folder
from agent_test.model.errors import Blocked
from agent_test.model.events import Listener, Notice

if TYPE_CHECKING:  # it loads Playwright, which jobs with no browser do without
    from agent_test.agents.browsing.sessions import Sessions

ATTEMPTS = 2
PAUSES = (2.0, 10.0, 30.0, 60.0)  # seconds, after each round in which a job was put off


@dataclass
class _OwnSession:
    sessions: "Sessions"
    name: str

    @property
    def record(self) -> SessionRecord:
        return self.sessions.record(self.name)

    async def run(self, argv: Sequence[str]) -> Reply:
        return await self.sessions.run(self.name, argv)


@dataclass
class Scheduler:
    """Runs batches of jobs. It retries those that fail, and backs off when the API is busy."""

    dispatcher: Dispatcher
    folder: OutputFolder
    emit: Listener
    models: Mapping[str, str] = field(default_factory=dict)  # by agent
    max_batches: int | None = None
    _batches: int = 0

    async def run_batch(self, batch: Sequence[Work], sessions: "Sessions | None" = None) -> None:
        """Returns when each job is accepted or given up. Raises LimitReached or Blocked."""
        if self._batches == self.max_batches:
            raise LimitReached("The run reached its limit of --max-batches.")
        self._batches += 1
        due = [(work, 1) for work in batch]
        pauses = iter(PAUSES)
        while due:
            attempts = (self._attempt(work, sessions) for work, _ in due)
            # One job's trouble must not cost the others the work that they have been paid for.
            outcomes = await asyncio.gather(*attempts, return_exceptions=True)
            due = [
                again
                for (work, attempt), outcome in zip(due, outcomes, strict=True)
                if (again := self._follow_up(work, attempt, outcome))
            ]
            for outcome in outcomes:
                if outcome and not isinstance(outcome, JobFailed | JobPostponed):
                    raise outcome
            if put_off := next((each for each in outcomes if isinstance(each, JobPostponed)), None):
                await self._back_off(put_off, next(pauses, None))

    def _follow_up(
        self, work: Work, attempt: int, outcome: BaseException | None
    ) -> tuple[Work, int] | None:
        if not isinstance(outcome, JobFailed):
            return (work, attempt) if outcome else None
        if attempt == ATTEMPTS:
            work.give_up(str(outcome))
            return None
        self.emit(Notice(f"{work.job.title}: {outcome}. A fresh agent will try again."))
        return work, attempt + 1

    async def _back_off(self, cause: JobPostponed, seconds: float | None) -> None:
        if seconds is None:
            raise Blocked(f"The agents cannot go on: {cause}. Run again later.")
        self.emit(Notice(f"Waiting {seconds:g} s: {cause}."))
        await asyncio.sleep(seconds)

    async def _attempt(self, work: Work, sessions: "Sessions | None") -> None:
        async with self._assigned(work, sessions) as assignment:
            try:
                await self.dispatcher.perform(assignment)
            except (JobFailed, JobPostponed, LimitReached):
                if not assignment.is_over:
                    raise
        if assignment.error:
            raise assignment.error

    @contextlib.asynccontextmanager
    async def _assigned(self, work: Work, sessions: "Sessions | None") -> AsyncIterator[Assignment]:
        job = work.job
        job_id = f"{job.agent.rpartition('-')[2]}-{secrets.token_hex(5)}"
        session = job.session or job_id
        prompt = render(job, job_id=job_id, session=session, command=self.dispatcher.command)
        own_pictures = [job.screenshots_dir] if job.screenshots_dir else []
        grant = Grant(
            job_id=job_id,
            agent=job.agent,
            session=session if job.screenshots_dir else None,
            out=self.folder.root,
            prompt_file=self.folder.jobs / f"{job_id}.md",
            readable=[*job.readable, *job.pictures, *own_pictures],
        )
        async with contextlib.AsyncExitStack() as undo:
            make_ignored_folder(self.folder.jobs)
            write_text(grant.prompt_file, prompt)
            undo.callback(grant.prompt_file.unlink, missing_ok=True)
            browser = None
            if job.screenshots_dir:
                assert sessions is not None, "a job with a browser needs sessions"
                sessions.grant(session, job.screenshots_dir)
                undo.push_async_callback(sessions.end, session)
                browser = _OwnSession(sessions, session)
            write_grant(grant)
            undo.callback(revoke_grant, job_id)
            yield Assignment(work, grant, prompt, self.models.get(job.agent), browser)
