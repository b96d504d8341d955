"""The hook for the end of a turn, and for the start and end of a subagent."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from typing import Any

from agent_test.agents import at_work
from agent_test.agents.guard.command import AGENT_PREFIX
from agent_test.agents.unattended import reason_to_go_on

_UNDER_WAY = ("pending", "running")


def main() -> None:
    event = json.loads(sys.stdin.buffer.read())
    conversation, name = event["session_id"], event["hook_event_name"]
    if name == "Stop":
        tasks = event.get("background_tasks") or []
        agents = [task["id"] for task in tasks if _is_ours(task) and task["status"] in _UNDER_WAY]
        at_work.note_all(conversation, agents)
        if reason := reason_to_go_on(conversation, has_agents=bool(agents)):
            print(json.dumps({"decision": "block", "reason": reason}))
    elif name == "PostToolUse":
        launched = event["tool_response"]
        if _is_ours(event["tool_input"], "subagent_type") and launched.get("isAsync"):
            at_work.note_start(conversation, launched["agentId"])
    elif _is_ours(event):  # SubagentStop, or StopFailure after an error of the API
        at_work.note_end(conversation, event["agent_id"])


def _is_ours(agent: Mapping[str, Any], key: str = "agent_type") -> bool:
    return str(agent.get(key)).startswith(AGENT_PREFIX)
