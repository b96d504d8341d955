"""How an agent spells our command. The hook accepts our launcher and no other program."""

from __future__ import annotations

import re
from pathlib import PurePath

# The launcher is a script for both. Under `sh` it finds a Python, whatever that is called.
INTERPRETERS = ("sh", "python3")
AGENT_PREFIX = "agent-test:"  # of our agents' types in Claude Code


def launcher_of(plugin_root: PurePath) -> str:
    # Forward slashes, since on Windows too the agents' shell is Bash.
    return (plugin_root / "scripts" / "agent-test").as_posix()


def our_command(plugin_root: PurePath) -> str:
    """Returns `sh "<plugin root>/scripts/agent-test"`, which `browser` or `submit` follows."""
    escaped = re.sub(r'[$`"\\]', r"\\\g<0>", launcher_of(plugin_root))
    return f'{INTERPRETERS[0]} "{escaped}"'
