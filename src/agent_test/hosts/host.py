"""Drives a `Command` for a host such as Claude Code, which calls it again and again.

A host's call must return soon, so the flow runs in a background process (`background.py`). Each
call starts that process if need be, waits for a job, a question or the result, and prints it.
"""

import json
import re
import shlex
import sys
from abc import abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from agent_test.agents import unattended
from agent_test.agents.guard.command import launcher_of, our_command
from agent_test.command.base import DONE, AskT, Command, ResultT
from agent_test.command.options import ONE_OFF, THIS_CALL
from agent_test.command.questions import AnswerNeeded, Question
from agent_test.config import private
from agent_test.config.bundle import ROOT
from agent_test.hosts import calls
from agent_test.hosts import mailbox as files
from agent_test.hosts.calls import Reply
from agent_test.hosts.mailbox import HostMailbox
from agent_test.hosts.options import HostedOptions
from agent_test.model.errors import BadInput, Blocked

HostedT = TypeVar("HostedT", bound=HostedOptions)


@dataclass(frozen=True)
class HostedRun:
    """The run that a host's call is about."""

    folder: Path  # each folder has at most one background process
    state: Path  # a JSON file that changes as the run gets on; the Stop hook watches it
    arguments: list[str]  # of the call that continues the run

    @property
    def next_call(self) -> str:
        return f"{host_command()} {shlex.join(self.arguments)}"


class HostedCommand(Command[HostedT, AskT, ResultT]):
    """A command that a host can drive, through `answer_host`."""

    options_type: type[HostedT]

    @abstractmethod
    def locate(self, options: HostedT) -> HostedRun:
        """Says which run the prepared options are about."""

    def early_reply(self, options: HostedT, mailbox: HostMailbox) -> Reply | None:
        """A reply that needs no background process, if there is one."""
        return None

    @abstractmethod
    def host_questions(self) -> AskT:
        """Each question raises `AnswerNeeded`, and the host's next call brings the answer."""

    @abstractmethod
    def last_reply(self, result: ResultT) -> Reply:
        """Turns the flow's result into a reply with a `status`, in the background process."""

    @abstractmethod
    def complete_reply(self, reply: Reply, run: HostedRun, options: HostedT) -> Reply:
        """Adds what every reply says about the run, such as its progress."""


def answer_host(command: HostedCommand[HostedT, Any, Any], options: HostedT) -> int:
    """Serves one call, and returns its exit code."""
    if options.host.conversation and not private.is_name(options.host.conversation):
        raise BadInput("--conversation needs the host's id of this conversation, or leave it out.")
    refuse_password(options.values().get("database"))
    try:
        options = command.prepare(options)
    except AnswerNeeded as unanswered:
        return _print(question_reply(unanswered.question), options)
    run = command.locate(options)
    mailbox = HostMailbox(run.folder)
    earlier = _conversation(mailbox)
    reply: Reply = {}
    try:
        reply = call_command(command, options, mailbox)
    finally:
        _tell_stop_hook(run, reply, earlier, _conversation(mailbox))
    return _print(command.complete_reply(reply, run, options), options)


def refuse_password(database: str | None) -> None:
    """A host's flags are stored, and may have passed through a model."""
    if re.search(r"://[^/@]*:[^$].*@|password=[^$]", database or ""):
        raise BadInput(
            "--database holds a password. Put the URL in a variable, in the environment or in "
            ".env, and give that variable's name."
        )


def question_reply(question: Question) -> Reply:
    return {"status": "question", "question": asdict(question)}


def run_flags(options: HostedOptions) -> dict[str, Any]:
    """The given flags that bear on the run, as JSON."""
    of_call = {flag.name for flag in options.flags() if flag.lifetime is THIS_CALL}
    return {name: value for name, value in options.to_json().items() if name not in of_call}


def call_command(
    command: HostedCommand[HostedT, Any, Any],
    options: HostedT,
    mailbox: HostMailbox,
    *,
    has_shell: bool = True,
) -> Reply:
    """The reply to one call with prepared options, before `complete_reply`. Raises BadInput."""
    if reply := command.early_reply(options, mailbox):
        return reply
    if options.host.stop:
        return calls.stop_background(mailbox)
    flags = run_flags(options)
    call = calls.HostCall(
        command=f"{type(command).__module__}:{type(command).__name__}",
        flags=flags | {"command": command.name},
        one_off=[flag.name for flag in options.flags() if flag.lifetime is ONE_OFF],
        call_flags={name: value for name, value in options.to_json().items() if name not in flags},
        host=options.host,
        has_shell=has_shell,
    )
    return calls.next_reply(mailbox, call)


def _conversation(mailbox: HostMailbox) -> str | None:
    return (mailbox.read(files.LAST_CALL) or {}).get("conversation")


def _tell_stop_hook(run: HostedRun, reply: Reply, earlier: str | None, now: str | None) -> None:
    """The hook keeps a conversation going for as long as it has an unfinished run."""
    is_unfinished = reply.get("status") in calls.UNFINISHED
    if earlier and not (is_unfinished and earlier == now):
        unattended.unmark(earlier)
    if now and is_unfinished:
        unattended.mark(now, run.state, run.next_call)


def _print(reply: Reply, options: HostedOptions) -> int:
    usual: Reply = {"status": None, "question": None, "jobs": []}
    indent = None if options.wants_json else 2
    print(json.dumps(usual | reply, indent=indent, ensure_ascii=False))
    return Blocked.exit_code if reply["status"] == "blocked" else DONE


def host_command() -> str:
    """How a host's shell calls this very copy of agent-test."""
    if Path(launcher_of(ROOT)).is_file():
        return our_command(ROOT)
    # Installed from a wheel, there is neither a launcher nor a hook that insists on it.
    return f"{shlex.quote(Path(sys.executable).as_posix())} -P -m agent_test"
