"""`agent-test suite ... --json`: the host protocol, with an engine for each target."""

import json
import shlex
from pathlib import Path
from typing import Any

from agent_test.agents.host_command import host_command
from agent_test.cli.host import attending, check_conversation
from agent_test.cli.suite.flags import SuiteFlags
from agent_test.core.errors import Blocked
from agent_test.flows import host_calls
from agent_test.store import desk as files
from agent_test.store.agents_folder import AgentsFolder
from agent_test.store.desk import Desk
from agent_test.store.targets import load_project

_OF_THE_CALL = ("as_json", "resume", "reclaim", "stop", "wait", "conversation")
_ONE_OFF = ("safe_to_mutate", "allow_host", "refresh_auth")
_ENGINE = ("-m", "agent_test.cli.suite.background")


def next_step(command: str, flags: SuiteFlags) -> int:
    check_conversation(flags.conversation)
    target = load_project(Path.cwd(), flags.config).target(flags.target)
    desk = Desk(AgentsFolder(target).root)
    config = ["--config", str(flags.config.expanduser().absolute())] if flags.config else []
    words = shlex.join(["suite", command, "--json", "--resume", *config, flags.target])
    carry_on = f"{host_command()} {words}"
    reply: dict[str, Any] = {"status": None, "question": None, "jobs": []}
    with attending(desk, target.output_dir / "plan.json", carry_on, reply):
        reply |= _step(command, flags, desk)
    reply |= {"target": target.name, "folder": str(target.output_dir), "next": carry_on}
    print(json.dumps(reply, ensure_ascii=False))
    return Blocked.exit_code if reply["status"] == "blocked" else 0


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
    given = {name: value for name, value in flags.given().items() if name not in _OF_THE_CALL}
    given["command"] = command
    call = host_calls.Call(given, _ONE_OFF, _ENGINE, flags.wait, flags.reclaim, flags.conversation)
    return host_calls.take_next(desk, call)
