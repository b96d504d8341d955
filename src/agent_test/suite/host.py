"""`agent-test suite ... --json`: the host protocol, with an engine for each target."""

import shlex
from pathlib import Path
from typing import Any

from agent_test.agents.host_command import host_command
from agent_test.hosts import calls
from agent_test.hosts import mailbox as files
from agent_test.hosts.hosting import Background, attending, check_conversation, print_reply
from agent_test.hosts.mailbox import HostMailbox
from agent_test.suite.agents.folder import AgentsFolder
from agent_test.suite.flags import SuiteFlags
from agent_test.suite.targets.project import load_project

_ENGINE = Background(
    "agent_test.suite.background",
    of_the_call=("resume",),
    one_off=("safe_to_mutate", "allow_host", "refresh_auth"),
)


def next_step(command: str, flags: SuiteFlags) -> int:
    check_conversation(flags.conversation)
    target = load_project(Path.cwd(), flags.config).target(flags.target)
    mailbox = HostMailbox(AgentsFolder(target).root)
    config = ["--config", str(flags.config.expanduser().absolute())] if flags.config else []
    words = shlex.join(["suite", command, "--json", "--resume", *config, flags.target])
    carry_on = f"{host_command()} {words}"
    reply: dict[str, Any] = {}
    with attending(mailbox, target.output_dir / "plan.json", carry_on, reply):
        reply |= _step(command, flags, mailbox)
    reply |= {"target": target.name, "folder": str(target.output_dir), "next": carry_on}
    return print_reply(reply)


def _step(command: str, flags: SuiteFlags, mailbox: HostMailbox) -> dict[str, Any]:
    if flags.stop:
        was_asked = not calls.is_alive(mailbox) and "asked" in (mailbox.read(files.KEPT) or {})
        reply = calls.stop_engine(mailbox)
        mailbox.remove(files.KEPT)
        declined = {"status": "done", "message": "The plan was declined. Nothing was generated."}
        return declined if was_asked else reply
    if not calls.is_alive(mailbox):
        if not flags.resume:  # a new request inherits no flag, and so no consent, of an old one
            mailbox.remove(files.KEPT)
            mailbox.remove(files.OUTCOME)
        elif not (mailbox.read(files.KEPT) or mailbox.read(files.OUTCOME) or flags.plan):
            return {"status": "done", "message": "No run is under way."}
    return _ENGINE.take_next(flags, mailbox, command=command)
