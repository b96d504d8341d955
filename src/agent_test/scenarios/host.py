"""`agent-test scenario --json`: the host protocol, with an engine for each folder of evidence."""

import contextlib
import json
import shlex
from pathlib import Path
from typing import Any

from agent_test.agents.host_command import host_command
from agent_test.command.consent_flags import check_answer
from agent_test.hosts import calls
from agent_test.hosts.hosting import Background, attending, check_conversation, print_reply
from agent_test.hosts.mailbox import HostMailbox
from agent_test.model.errors import BadInput
from agent_test.model.text import counted
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.flags import ScenarioFlags

_ENGINE = Background(
    "agent_test.scenarios.background",
    of_the_call=("out", "run", "runs"),
    one_off=("confirm_writes", "cancel"),
)


def next_step(flags: ScenarioFlags) -> int:
    check_conversation(flags.conversation)
    evidence = _open(flags)
    command = f"{host_command()} scenario --json --run {evidence.root.name}"
    if flags.out != Path():
        command += f" --out {shlex.quote(str(evidence.project))}"
    mailbox = HostMailbox(evidence.root)
    reply: dict[str, Any] = {}
    with attending(mailbox, evidence.state, command, reply):
        reply |= calls.stop_engine(mailbox) if flags.stop else _take_next(flags, mailbox)
    reply |= _facts(evidence) | {"next": command}
    if reply["status"] in ("done", "blocked") and evidence.final_report.is_file():
        reply |= {"phase": "done", "report": evidence.final_report.read_text(encoding="utf-8")}
    return print_reply(reply)


def _open(flags: ScenarioFlags) -> EvidenceFolder:
    check_answer(flags)
    if flags.run:
        if flags.paths:
            raise BadInput("--run goes on with an earlier call, so give no path.")
        return EvidenceFolder.find(flags.out, flags.run)
    from agent_test.scenarios.run import load  # slow to import, and a poll needs none

    load(flags.request(None, None))
    return EvidenceFolder.create(flags.out)


def _take_next(flags: ScenarioFlags, mailbox: HostMailbox) -> dict[str, Any]:
    if flags.run:
        return _ENGINE.take_next(flags, mailbox)
    paths = [str(Path(each).expanduser().absolute()) for each in flags.paths or ()]
    return _ENGINE.take_next(flags, mailbox, paths=paths, runs=flags.runs, retries=flags.retries)


def _facts(evidence: EvidenceFolder) -> dict[str, Any]:
    facts = {"phase": "starting", "progress": "", "run_id": evidence.root.name}
    with contextlib.suppress(OSError, ValueError):
        state = json.loads(evidence.state.read_bytes())
        facts["phase"] = "judging" if state["done"] == state["total"] else "testing"
        facts["progress"] = f"{state['done']} of {counted(state['total'], 'scenario')}"
    return facts | {"run_dir": str(evidence.root)}
