"""What all commands do when a host drives them: ask their engine, and print its reply as JSON."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agent_test.agents import unattended
from agent_test.command.flag_set import HostFlags
from agent_test.config import private
from agent_test.hosts import calls
from agent_test.hosts import mailbox as files
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput, Blocked

_OF_EVERY_CALL = ("as_json", *(field.name for field in dataclasses.fields(HostFlags)))


@dataclass(frozen=True)
class Background:
    """A command's engine: a process that outlives the host's calls."""

    module: str  # started with `python -m`, and given the desk's folder
    of_the_call: Sequence[str]  # flags that the engine does not get
    one_off: Sequence[str]  # flags that a later engine does not get

    def its_flags(self, flags: HostFlags) -> dict[str, Any]:
        left_out = (*_OF_EVERY_CALL, *self.of_the_call)
        return {name: value for name, value in flags.given().items() if name not in left_out}

    def take_next(self, flags: HostFlags, mailbox: HostMailbox, **more: Any) -> dict[str, Any]:
        given, engine = self.its_flags(flags) | more, ("-m", self.module)
        call = calls.HostCall(
            given, self.one_off, engine, flags.wait, flags.reclaim, flags.conversation
        )
        return calls.take_next(mailbox, call)


def print_reply(reply: Mapping[str, Any], *, indent: int | None = None) -> int:
    """Returns the exit code."""
    usual: dict[str, Any] = {"status": None, "question": None, "jobs": []}
    print(json.dumps({**usual, **reply}, indent=indent, ensure_ascii=False))
    return Blocked.exit_code if reply["status"] == "blocked" else 0


def _conversation(mailbox: HostMailbox) -> str | None:
    return (mailbox.read(files.ASKED) or {}).get("conversation")


def check_conversation(conversation: str | None) -> None:
    if conversation and not private.is_name(conversation):
        raise BadInput("--conversation needs the host's id of this conversation, or leave it out.")


@contextlib.contextmanager
def attending(
    mailbox: HostMailbox, state: Path, command: str, reply: dict[str, Any]
) -> Iterator[None]:
    """Tells the Stop hook which conversation, if any, has a run to see through.

    The block fills in `reply`, and `command` is the call that carries on.
    """
    earlier = _conversation(mailbox)
    try:
        yield
    finally:
        conversation, going = _conversation(mailbox), reply.get("status") in ("working", "jobs")
        if earlier and not (going and earlier == conversation):
            unattended.unmark(earlier)
        if conversation and going:
            unattended.mark(conversation, state, command)
