"""Keeps a host's conversation going while its run is unfinished.

`next` marks the conversation, and the hooks read the mark. They load this, so it keeps to the
standard library of Python 3.9.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from pathlib import Path
from typing import Any

from agent_test.agents import at_work
from agent_test.config import private

MAX_STALLS = 3

_KIND = "unattended"  # unattended.sh looks there too
_STALE_SECONDS = 3600  # the user has long since turned to something else


def mark(conversation: str, state_file: Path, command: str) -> None:
    """Notes that the conversation has an unfinished run, which `command` continues."""
    earlier = private.read_private(_KIND, conversation) or {}
    news = {"at": time.time(), "state": str(state_file), "command": command}
    private.write_private(_KIND, conversation, earlier | news | {"cwd": os.path.realpath(".")})


def unmark(conversation: str) -> None:
    private.remove_private(_KIND, conversation)
    at_work.forget(conversation)


def next_command(conversation: str, folder: str) -> str | None:
    """The command that continues the conversation's run, if its last call was in this folder."""
    marked = private.read_private(_KIND, conversation)
    return str(marked["command"]) if marked and marked.get("cwd") == folder else None


def reason_to_go_on(conversation: str, *, has_agents: bool) -> str | None:
    """Returns the message that keeps the conversation from stopping, or None if it may stop."""
    marked: dict[str, Any] | None = private.read_private(_KIND, conversation)
    if marked is None:
        return None
    if has_agents:  # the host wakes the conversation when one of them ends
        private.write_private(_KIND, conversation, marked | {"progress": None})
        return None
    state = json.loads(Path(marked["state"]).read_bytes()) if Path(marked["state"]).exists() else {}
    if time.time() - marked["at"] > _STALE_SECONDS:
        unmark(conversation)
        return None
    # Of the stages only, since the file's time stamp moves without any progress.
    progress = hashlib.sha256(json.dumps(state.get("routes", state)).encode()).hexdigest()
    stalls = marked["stalls"] + 1 if marked.get("progress") == progress else 0
    private.write_private(_KIND, conversation, marked | {"progress": progress, "stalls": stalls})
    if stalls >= MAX_STALLS:
        return None
    return (
        f"The agent-test run is not finished. Go on with: {marked['command']} --reclaim\n"
        "If the user has asked you to stop or to do something else, add --stop."
    )
