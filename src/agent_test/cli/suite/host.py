"""`agent-test suite ... --json`: the host protocol, with an engine for each target."""

import shlex
from pathlib import Path
from typing import Any

from agent_test.agents.host_command import host_command
from agent_test.cli.hosting import Background, attending, check_conversation, print_reply
from agent_test.cli.suite.flags import SuiteFlags
from agent_test.flows import host_calls
from agent_test.store import desk as files
from agent_test.store.agents_folder import AgentsFolder
from agent_test.store.desk import Desk
from agent_test.store.targets import load_project

_ENGINE = Background(
    "agent_test.cli.suite.background",
    of_the_call=("resume",),
    one_off=("safe_to_mutate", "allow_host", "refresh_auth"),
)


def next_step(command: str, flags: SuiteFlags) -> int:
    check_conversation(flags.conversation)
    target = load_project(Path.cwd(), flags.config).target(flags.target)
    desk = Desk(AgentsFolder(target).root)
    config = ["--config", str(flags.config.expanduser().absolute())] if flags.config else []
    words = shlex.join(["suite", command, "--json", "--resume", *config, flags.target])
    carry_on = f"{host_command()} {words}"
    reply: dict[str, Any] = {}
    with attending(desk, target.output_dir / "plan.json", carry_on, reply):
        reply |= _step(command, flags, desk)
    reply |= {"target": target.name, "folder": str(target.output_dir), "next": carry_on}
    return print_reply(reply)


def _step(command: str, flags: SuiteFlags, desk: Desk) -> dict[str, Any]:
    if flags.stop:
        was_asked = not host_calls.is_alive(desk) and "asked" in (desk.read(files.KEPT) or {})
        reply = host_calls.stop_engine(desk)
        desk.remove(files.KEPT)
        declined = {"status": "done", "message": "The plan was declined. Nothing was generated."}
        return declined if was_asked else reply
    if not host_calls.is_alive(desk):
        if not flags.resume:  # a new request inherits no flag, and so no consent, of an old one
            desk.remove(files.KEPT)
            desk.remove(files.OUTCOME)
        elif not (desk.read(files.KEPT) or desk.read(files.OUTCOME) or flags.plan):
            return {"status": "done", "message": "No run is under way."}
    return _ENGINE.take_next(flags, desk, command=command)
