"""The server's one run at a time, which it drives through the host protocol."""

import asyncio
import hashlib
import pkgutil
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent_test.config import private
from agent_test.config.files import writing
from agent_test.hosts import calls
from agent_test.hosts import mailbox as files
from agent_test.hosts.calls import Reply
from agent_test.hosts.host import HostedCommand, call_command
from agent_test.hosts.mailbox import HostMailbox
from agent_test.hosts.options import HostedOptions
from agent_test.mcp_server import questions
from agent_test.mcp_server.consent import Consent
from agent_test.model.errors import BadInput

Hosted = HostedCommand[Any, Any, Any]

_LAST_RUNS = "mcp"  # in the state folder: for each project, the run that a server started last
_POLL_SECONDS = 0.5  # another call, such as `stop`, waits no longer for its turn


@dataclass
class Run:
    """One command in the background, and the last that was heard of it."""

    command: Hosted
    options: HostedOptions  # prepared
    reply: Reply = field(default_factory=lambda: {"status": "working"})

    @property
    def mailbox(self) -> HostMailbox:
        return HostMailbox(self.command.locate(self.options).folder)

    @property
    def is_under_way(self) -> bool:
        return self.reply["status"] in calls.UNFINISHED

    def open_jobs(self) -> list[str]:
        """The ids of those that were issued, and have no result yet."""
        issued = self.mailbox.names(files.ISSUED) if self.is_under_way else []
        is_alive = issued and calls.is_alive(self.mailbox)
        return [each for each in issued if is_alive and private.read_private(private.GRANTS, each)]

    def note(self, reply: Reply) -> None:
        place = self.command.locate(self.options)
        self.reply = self.command.complete_reply(reply, place, self.options)
        if not self.is_under_way:  # no other host is to inherit our flags
            calls.forget(self.mailbox)


class Runs:
    """Starts, follows and stops the run.

    The protocol blocks, so threads speak it. A thread stores what it hears, since the call that
    it serves may have been dropped by then.
    """

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._name = hashlib.sha256(bytes(Path.cwd())).hexdigest()[:16]
        self._turn = threading.Lock()
        self._offered: set[str] = set()  # the allow rules that the user has been asked about
        self.current = self._left_by_another_server()

    async def refuse_if_busy(self) -> None:
        if self.current and self.current.is_under_way:
            await asyncio.to_thread(self._poll, self.current, 0)
        self._refuse_if_under_way()

    async def start(self, command: Hosted, flags: dict[str, Any]) -> None:
        """Flags that the command does not have are left out."""
        names = {flag.name for flag in command.options_type.flags()}
        options = command.options_type.of(**{n: v for n, v in flags.items() if n in names}, wait=0)
        await asyncio.to_thread(self._start, command, options)

    async def wait(self, seconds: float) -> Run | None:
        """Returns when the run has ended or has a job, or the time is up. It asks the user."""
        deadline = time.monotonic() + seconds
        while run := self.current:
            reply = run.reply
            if flags := await self._answer(run):
                await asyncio.to_thread(self._go_on, run, reply, flags)
            elif run.is_under_way and not run.open_jobs():
                left = max(0.0, deadline - time.monotonic())
                await asyncio.to_thread(self._poll, run, min(left, _POLL_SECONDS))
                if not left and run.is_under_way:
                    break
            elif run.reply is reply:
                break
        return self.current

    async def stop(self) -> Run | None:
        return await asyncio.to_thread(self._stop)

    async def _answer(self, run: Run) -> dict[str, Any]:
        """The flags with which a run that has ended with a question or an offer goes on."""
        reply = run.reply
        if reply["status"] == "question":
            try:
                flags = await questions.answer_to(reply["question"], run.options)
            except BadInput as error:
                if run.reply is reply:
                    run.reply = {"bad_input": str(error), "status": "blocked"}
                return {}
            self._consent.start = flags.get("start", self._consent.start)
            return flags
        keys = set(map(questions.rule_key, reply.get("offer", {}).get("options", ())))
        if keys - self._offered:
            chosen = await questions.chosen_rules(reply["offer"])
            self._offered |= keys
            if chosen:
                return {"allow_read": chosen, "sign_in_by_hand": False}
        return {}

    def _refuse_if_under_way(self) -> None:
        if self.current and self.current.is_under_way:
            raise BadInput("A run is under way. Wait for it with `status`, or end it with `stop`.")

    def _start(self, command: Hosted, options: HostedOptions) -> None:
        with self._turn:
            self._refuse_if_under_way()
            run = Run(command, command.prepare(options))
            if not calls.forget(run.mailbox):
                raise BadInput(
                    f"Another program has a run under way in {run.mailbox.out}. Wait for it to end."
                )
            self._call(run)
            self.current = run

    def _go_on(self, run: Run, answered: Reply, flags: dict[str, Any]) -> None:
        with self._turn:
            if self.current is run and run.reply is answered:  # or another call came first
                run.options = run.options.with_values(**flags)
                if question := answered.get("question"):
                    calls.keep_flags(run.mailbox, {calls.ASKED: question["id"]})
                self._call(run)

    def _call(self, run: Run) -> None:
        run.note(call_command(run.command, run.options, run.mailbox, has_shell=False))
        command = f"{type(run.command).__module__}:{type(run.command).__name__}"
        process = run.mailbox.read(files.PROCESS)
        with writing(private.state_folder()):
            stored = {"command": command, "folder": str(run.mailbox.out), "process": process}
            private.write_private(_LAST_RUNS, self._name, stored)

    def _poll(self, run: Run, seconds: float) -> None:
        with self._turn:
            if run.is_under_way and not run.open_jobs():
                try:
                    run.note(calls.wait_for_reply(run.mailbox, seconds))
                except BadInput as error:
                    run.note({"bad_input": str(error), "status": "blocked"})

    def _stop(self) -> Run | None:
        if run := self.current:
            self._poll(run, 0)
        with self._turn:
            if not run or run.reply["status"] in ("done", "blocked"):
                return None
            run.note(calls.stop_background(run.mailbox))
            return run

    def _left_by_another_server(self) -> Run | None:
        """A run outlives the server, which a client may restart at any time."""
        if (stored := private.read_private(_LAST_RUNS, self._name)) is None:
            return None
        mailbox = HostMailbox(Path(str(stored["folder"])))
        is_open = calls.is_alive(mailbox) or mailbox.read(files.OUTCOME)
        if (
            not (is_open and mailbox.out.is_dir())
            or mailbox.read(files.PROCESS) != stored["process"]
        ):
            return None
        command = pkgutil.resolve_name(str(stored["command"]))()
        started_with = mailbox.read(files.START_FLAGS) or {}
        flags = started_with["flags"] | started_with["call_flags"]
        return Run(command, command.options_type.from_json(flags))
