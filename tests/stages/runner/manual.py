"""The manual harness: prints the prompt, and serves `browser` and `submit` to whoever does it."""

import asyncio
import contextlib
import shutil
from collections.abc import Awaitable, Iterator
from pathlib import Path

import psutil

from agent_test.agents.assignment import Assignment
from agent_test.config.bundle import read_agent
from agent_test.config.private import STATE_VARIABLE, state_folder
from agent_test.hosts import mailbox as files
from agent_test.hosts.dispatcher import IDLE_VARIABLE, HostDispatcher
from agent_test.hosts.mailbox import HostMailbox

from .cases import Case
from .harness import CaseAgent

_PARTING_SECONDS = 15


class Manual:
    """Leaves each case to an agent that the developer runs."""

    banner = "manual. Give each prompt to an agent with a shell on this machine."

    @contextlib.contextmanager
    def agent_for(self, case: Case, root: Path, home: Path) -> Iterator[CaseAgent]:
        mailbox, process = HostMailbox(root), psutil.Process()
        dispatcher = _Printing(mailbox)
        # `submit` only waits for an engine that it can see to be alive.
        mailbox.write({"pid": process.pid, "born": process.create_time()}, files.PROCESS)
        try:
            # The agent's commands find their job in the user's own state folder.
            variables = {STATE_VARIABLE: str(state_folder())}
            yield CaseAgent(dispatcher, variables, dispatcher.run_stage, dispatcher.problems)
        finally:
            shutil.rmtree(mailbox.log.parent, ignore_errors=True)


class _Printing(HostDispatcher):
    def __init__(self, mailbox: HostMailbox) -> None:
        super().__init__(mailbox)
        self.problems: list[str] = []

    async def perform(self, assignment: Assignment) -> None:
        print(
            f"----- The prompt, which is also in {assignment.grant.prompt_file}",
            read_agent(assignment.job.agent).rules,
            assignment.prompt,
            "----- Waiting for its result. Ctrl-C gives up.",
            sep="\n\n",
            flush=True,
        )
        await super().perform(assignment)

    async def run_stage(self, stage: Awaitable[None]) -> None:
        try:
            await self.serve(stage)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            self.problems.append(f"no one worked on it for too long. {IDLE_VARIABLE} allows more")
        # `submit` has yet to collect its answer.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PARTING_SECONDS):
                while self._mailbox.names(files.VERDICT):
                    await asyncio.sleep(0.05)
