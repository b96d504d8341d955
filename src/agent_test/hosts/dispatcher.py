"""Has jobs done by the host's own subagents. It runs in the background process."""

import asyncio
import contextlib
import os
import time
from collections import deque
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agent_test.agents.assignment import Assignment
from agent_test.agents.jobs import JobFailed, JobPostponed
from agent_test.config.bundle import PLUGIN
from agent_test.hosts import mailbox as files
from agent_test.hosts.host import host_command
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import Blocked

T = TypeVar("T")

IDLE_VARIABLE = "AGENT_TEST_IDLE_SECONDS"
_IDLE_SECONDS = 20 * 60
_TICK_SECONDS = 0.1
_MAX_NOTES = 8


@dataclass
class _OpenJob:
    assignment: Assignment
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    failure: Exception | None = None
    commands: int = 0
    alive_at: float = field(default_factory=time.time)  # when its agent last did something


class HostDispatcher:
    """Lists open jobs in the mailbox, and checks the results that `submit` puts there."""

    def __init__(self, mailbox: HostMailbox) -> None:
        has_shell = (mailbox.read(files.START_FLAGS) or {}).get("has_shell", True)
        self.command = host_command() if has_shell else None
        self.notes: deque[str] = deque(maxlen=_MAX_NOTES)
        self._mailbox = mailbox
        self._open_jobs: dict[str, _OpenJob] = {}
        self._published: dict[str, Any] | None = None
        self._busy_at = time.time()
        self._idle_seconds = float(os.environ.get(IDLE_VARIABLE) or _IDLE_SECONDS)

    async def perform(self, assignment: Assignment) -> None:
        open_job = self._open_jobs[assignment.id] = _OpenJob(assignment)
        try:
            await open_job.ended.wait()
        finally:
            del self._open_jobs[assignment.id]
        if open_job.failure:
            raise open_job.failure

    async def serve(self, flow: Awaitable[T]) -> T:
        """Runs the flow. It is cancelled if the host says so, or neglects its jobs for long."""
        task = asyncio.ensure_future(flow)
        try:
            while not (task.done() or self._is_abandoned() or self._mailbox.read(files.STOP)):
                self._tick()
                await asyncio.wait([task], timeout=_TICK_SECONDS)
        finally:
            task.cancel()
            await asyncio.wait([task])
        return task.result()

    def _tick(self) -> None:
        verdicts = {}
        for job_id, open_job in self._open_jobs.items():
            for ticket in self._mailbox.names(files.INBOX, job_id):
                verdicts[ticket] = self._check_result(open_job, ticket)
            self._watch(open_job)
        self._publish()
        for ticket, verdict in verdicts.items():
            self._mailbox.write(verdict, files.VERDICT, ticket)

    def _check_result(self, open_job: _OpenJob, ticket: str) -> dict[str, Any]:
        assignment = open_job.assignment
        submitted = self._mailbox.read(files.INBOX, assignment.id, ticket) or {}
        accepted, text = assignment.submit(submitted.get("result"))
        self._mailbox.remove(files.INBOX, assignment.id, ticket)
        open_job.alive_at = self._busy_at = time.time()
        return {"accepted": accepted, "text": text}

    def _watch(self, open_job: _OpenJob) -> None:
        assignment = open_job.assignment
        if assignment.browser and assignment.browser.record.commands != open_job.commands:
            open_job.commands = assignment.browser.record.commands
            open_job.alive_at = self._busy_at = time.time()
        if assignment.is_over:
            open_job.ended.set()
        elif recalled := self._mailbox.read(files.RECALLED, assignment.id):
            open_job.failure = (JobFailed if recalled["counts"] else JobPostponed)(recalled["why"])
            open_job.ended.set()

    def _publish(self) -> None:
        jobs = [
            _entry(open_job) for open_job in self._open_jobs.values() if not open_job.ended.is_set()
        ]
        listing = {"jobs": jobs, "notes": list(self.notes)}
        if listing != self._published:
            with contextlib.suppress(Blocked):  # Windows refuses while `next` reads; so, next tick
                self._mailbox.write(listing, files.OPEN_JOBS)
                self._published = listing

    def _is_abandoned(self) -> bool:
        """A sweep needs no host, and so never counts as idle."""
        if not self._open_jobs:
            self._busy_at = time.time()
        called_at = (self._mailbox.read(files.LAST_CALL) or {}).get("at", 0)
        return bool(time.time() - max(self._busy_at, called_at) > self._idle_seconds)


def _entry(open_job: _OpenJob) -> dict[str, Any]:
    assignment = open_job.assignment
    job = {
        "id": assignment.id,
        "agent": f"{PLUGIN}:{assignment.job.agent}",
        "prompt_file": str(assignment.grant.prompt_file),
        "title": assignment.job.title,
    }
    model = {"model": assignment.model} if assignment.model else {}
    return {"job": job | model, "alive_at": open_job.alive_at}
