"""The PreToolUse hook: finds the job of an agent of ours, and applies the rules to its call.

An error here ends the process with a code other than 0. For our agents, guard.sh turns that into a
refusal.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from agent_test.agents.guard.command import AGENT_PREFIX
from agent_test.agents.guard.continuation import check_continuation
from agent_test.agents.guard.rules import Decision, check_tool_call
from agent_test.config import private


class _Grant(NamedTuple):
    job_id: str
    session: str | None
    prompt_file: Path
    readable: list[Path]


def main(plugin_root: Path) -> None:
    decision = decide(json.loads(sys.stdin.buffer.read()), plugin_root)
    if decision:
        print(json.dumps(decision.hook_output()))


def decide(call: Mapping[str, Any], plugin_root: Path) -> Decision | None:
    """Judges one tool call. Returns None to leave it to the user's own rules."""
    if not str(call.get("agent_type")).startswith(AGENT_PREFIX):
        return check_continuation(call, plugin_root)
    grant = _grant_of_caller(call, plugin_root)
    return check_tool_call(call["tool_name"], call["tool_input"], grant, plugin_root=plugin_root)


def _grant_of_caller(call: Mapping[str, Any], plugin_root: Path) -> _Grant | None:
    """Returns the grant of the job that the calling agent is bound to.

    An agent is bound for good by its first call that names a job, before it sees any page.
    """
    agent = call["agent_type"].removeprefix(AGENT_PREFIX)
    # Started with --agent, an agent is the main thread and has no id of its own.
    identity = call.get("agent_id") or call["session_id"]
    caller = hashlib.sha256(identity.encode()).hexdigest()
    if private.read_private(private.BINDINGS, caller) is None:
        grants = (_read_grant(name, agent) for name in private.names_in(private.GRANTS))
        named = next((each for each in grants if each and _names(call, each, plugin_root)), None)
        if named is None:
            return None
        # Of two first calls made at once, one wins, and the other is judged by that job.
        private.write_private(private.BINDINGS, caller, {"job_id": named.job_id}, once=True)
    binding = private.read_private(private.BINDINGS, caller)
    return _read_grant(str(binding["job_id"]), agent) if binding else None


def _names(call: Mapping[str, Any], grant: _Grant, plugin_root: Path) -> bool:
    """Whether the call identifies this job, by running its command or reading its prompt file."""
    tool, given = call["tool_name"], call["tool_input"]
    if check_tool_call(tool, given, grant, plugin_root=plugin_root).verdict != "allow":
        return False
    return tool == "Bash" or (
        os.path.realpath(str(given["file_path"])) == os.path.realpath(grant.prompt_file)
    )


def _read_grant(job_id: str, agent: str) -> _Grant | None:
    stored: dict[str, Any] | None = private.read_private(private.GRANTS, job_id)
    if stored is None or stored.get("agent") != agent:
        return None
    readable = [Path(each) for each in stored["readable"]]
    return _Grant(job_id, stored["session"], Path(stored["prompt_file"]), readable)
