"""Approves the command that continues a conversation's unfinished run, and no other.

A skill's own approvals end with its turn, and a turn ends whenever agents work in the background.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from agent_test.agents import unattended
from agent_test.agents.guard.rules import Decision, changes_the_shell, is_ours
from agent_test.agents.guard.shell import UnsupportedSyntax, parse

_ALLOWED = Decision("allow", "this continues the run that this conversation started.")


def check_continuation(call: Mapping[str, Any], plugin_root: PurePath) -> Decision | None:
    """Returns None, which leaves the call to the user's own rules, for anything else."""
    given, conversation = call["tool_input"], call["session_id"]
    if call["tool_name"] != "Bash" or call.get("agent_id") or changes_the_shell(given):
        return None
    # From another folder, the same command would read another project's config.
    folder = os.path.realpath(call["cwd"])
    expected = unattended.next_command(conversation, folder)
    if expected is None:
        return None
    wanted, asked = (
        _meaning(line, conversation, folder, plugin_root) for line in (expected, given["command"])
    )
    return _ALLOWED if asked and asked == wanted else None


def _meaning(line: str, conversation: str, folder: str, plugin_root: PurePath) -> list[str] | None:
    """The arguments of our command without those that only steer one call, and its real `--out`."""
    try:
        command, *others = parse(line)
    except UnsupportedSyntax:
        return None
    if others or command.heredoc is not None or not is_ours(command.words, plugin_root):
        return None
    kept, out = [], "."
    words = iter(command.words[2:])
    for word in words:
        if word == "--out":
            out = next(words, "")
        elif word == "--conversation":
            if next(words, "") != conversation:
                return None
        elif word == "--wait":
            if not re.fullmatch(r"[0-9]+", next(words, "")):
                return None
        elif word not in ("--reclaim", "--stop"):
            kept.append(word)
    return [*kept, os.path.realpath(PurePath(folder, out))]
