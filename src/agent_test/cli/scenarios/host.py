"""`agent-test scenario --json`: the host protocol, with an engine for each folder of evidence."""

import contextlib
import json
import shlex
from pathlib import Path
from typing import Any

from agent_test.agents.host_command import host_command
from agent_test.cli.host import attending, check_conversation
from agent_test.cli.scenarios.flags import ScenarioFlags
from agent_test.core.errors import BadInput, Blocked
from agent_test.core.escaping import counted
from agent_test.flows import host_calls
from agent_test.scenarios.evidence import Evidence
from agent_test.store.desk import Desk

_OF_THE_CALL = ("out", "run", "runs", "as_json", "reclaim", "stop", "wait", "conversation")
_ONE_OFF = ("confirm_writes", "cancel")
_ENGINE = ("-m", "agent_test.cli.scenarios.background")


def next_step(flags: ScenarioFlags) -> int:
    check_conversation(flags.conversation)
    evidence = _open(flags)
    command = f"{host_command()} scenario --json --run {evidence.root.name}"
    if flags.out != Path():
        command += f" --out {shlex.quote(str(evidence.project))}"
    desk = Desk(evidence.root)
    reply: dict[str, Any] = {"status": None, "question": None, "jobs": []}
    with attending(desk, evidence.state, command, reply):
        reply |= host_calls.stop_engine(desk) if flags.stop else _take_next(flags, desk)
    reply |= _facts(evidence) | {"next": command}
    if reply["status"] in ("done", "blocked") and evidence.final_report.is_file():
        reply |= {"phase": "done", "report": evidence.final_report.read_text(encoding="utf-8")}
    print(json.dumps(reply, ensure_ascii=False))
    return Blocked.exit_code if reply["status"] == "blocked" else 0


def _open(flags: ScenarioFlags) -> Evidence:
    if sum(map(bool, (flags.confirm_writes, flags.read_only, flags.cancel))) > 1:
        raise BadInput("Give only one of --confirm-writes, --read-only and --cancel.")
    if flags.run:
        if flags.paths:
            raise BadInput("--run goes on with an earlier call, so give no path.")
        return Evidence.find(flags.out, flags.run)
    if flags.confirm_writes or flags.cancel or flags.stop:
        raise BadInput("--confirm-writes, --cancel and --stop need --run RUN_ID.")
    from agent_test.flows.scenarios.run import load  # slow to import, and a poll needs none

    load(flags.request(None, None))
    return Evidence.create(flags.out)


def _take_next(flags: ScenarioFlags, desk: Desk) -> dict[str, Any]:
    given = {name: value for name, value in flags.given().items() if name not in _OF_THE_CALL}
    if not flags.run:
        paths = [str(Path(each).expanduser().absolute()) for each in flags.paths or ()]
        given |= {"paths": paths, "runs": flags.runs, "retries": flags.retries}
    call = host_calls.Call(given, _ONE_OFF, _ENGINE, flags.wait, flags.reclaim, flags.conversation)
    return host_calls.take_next(desk, call)


def _facts(evidence: Evidence) -> dict[str, Any]:
    facts = {"phase": "starting", "progress": "", "run_id": evidence.root.name}
    with contextlib.suppress(OSError, ValueError):
        state = json.loads(evidence.state.read_bytes())
        facts["phase"] = "judging" if state["done"] == state["total"] else "testing"
        facts["progress"] = f"{state['done']} of {counted(state['total'], 'scenario')}"
    return facts | {"run_dir": str(evidence.root)}
