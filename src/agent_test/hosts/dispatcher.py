"""Has jobs done by the host's own subagents: offers them to `next`, and hears from `submit`."""

import asyncio
import contextlib
import os
import time
from collections import deque
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agent_test.agents.assignment import Assignment
from agent_test.agents.host_command import host_command
from agent_test.agents.jobs import JobFailed, JobPutOff
from agent_test.config.bundle import PLUGIN
from agent_test.hosts import mailbox as files
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import Blocked

T = TypeVar("T")

IDLE_VARIABLE = "AGENT_TEST_IDLE_SECONDS"
_IDLE_SECONDS = 20 * 60
_TICK_SECONDS = 0.1
_MOST_NOTES = 8


@dataclass
class _Offer:
    assignment: Assignment
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    failure: Exception | None = None
    commands: int = 0
    alive_at: float = field(default_factory=time.time)  # when its agent last did something


class HostDispatcher:
    def __init__(self, mailbox: HostMailbox) -> None:
        self.command = host_command()
        self.notes: deque[str] = deque(maxlen=_MOST_NOTES)
        self._mailbox = mailbox
        self._offers: dict[str, _Offer] = {}
        self._posted: dict[str, Any] | None = None
        self._busy_at = time.time()
        self._idle_seconds = float(os.environ.get(IDLE_VARIABLE) or _IDLE_SECONDS)

    async def perform(self, assignment: Assignment) -> None:
        offer = self._offers[assignment.id] = _Offer(assignment)
        try:
            await offer.ended.wait()
        finally:
            del self._offers[assignment.id]
        if offer.failure:
            raise offer.failure

    async def serve(self, flow: Awaitable[T]) -> T:
        """Runs the flow. It is cancelled if the host says so, or leaves its jobs lying for long."""
        task = asyncio.ensure_future(flow)
        try:
            while not (task.done() or self._is_deserted() or self._mailbox.read(files.STOP)):
                self._tick()
                await asyncio.wait([task], timeout=_TICK_SECONDS)
        finally:
            task.cancel()
            await asyncio.wait([task])
        return task.result()

    def _tick(self) -> None:
        verdicts = {}
        for job_id, offer in self._offers.items():
            for ticket in self._mailbox.names(files.INBOX, job_id):
                verdicts[ticket] = self._judge(offer, ticket)
            self._watch(offer)
        self._post()
        for ticket, verdict in verdicts.items():
            self._mailbox.write(verdict, files.VERDICT, ticket)

    def _judge(self, offer: _Offer, ticket: str) -> dict[str, Any]:
        assignment = offer.assignment
        letter = self._mailbox.read(files.INBOX, assignment.id, ticket) or {}
        taken, text = assignment.submit(letter.get("result"))
        self._mailbox.remove(files.INBOX, assignment.id, ticket)
        offer.alive_at = self._busy_at = time.time()
        return {"accepted": taken, "text": text}

    def _watch(self, offer: _Offer) -> None:
        assignment = offer.assignment
        if assignment.browser and assignment.browser.record.commands != offer.commands:
            offer.commands = assignment.browser.record.commands
            offer.alive_at = self._busy_at = time.time()
        if assignment.is_over:
            offer.ended.set()
        elif returned := self._mailbox.read(files.RETURNED, assignment.id):
            offer.failure = (JobFailed if returned["counts"] else JobPutOff)(returned["why"])
            offer.ended.set()

    def _post(self) -> None:
        jobs = [_listing(offer) for offer in self._offers.values() if not offer.ended.is_set()]
        board = {"jobs": jobs, "notes": list(self.notes)}
        if board != self._posted:
            with contextlib.suppress(Blocked):  # Windows refuses while `next` reads; so, next tick
                self._mailbox.write(board, files.BOARD)
                self._posted = board

    def _is_deserted(self) -> bool:
        """A sweep needs no host, and so never counts as idle."""
        if not self._offers:
            self._busy_at = time.time()
        asked_at = (self._mailbox.read(files.ASKED) or {}).get("at", 0)
        return bool(time.time() - max(self._busy_at, asked_at) > self._idle_seconds)


def _listing(offer: _Offer) -> dict[str, Any]:
    assignment = offer.assignment
    job = {
        "id": assignment.id,
        "agent": f"{PLUGIN}:{assignment.job.agent}",
        "prompt_file": str(assignment.grant.prompt_file),
        "title": assignment.job.title,
    }
    model = {"model": assignment.model} if assignment.model else {}
    return {"job": job | model, "alive_at": offer.alive_at}
