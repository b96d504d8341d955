"""How an agent spells our command. The hook accepts this spelling and no other program."""

from __future__ import annotations

import re
from pathlib import PurePath

INTERPRETER = "python3"


def launcher_of(plugin_root: PurePath) -> str:
    # Forward slashes, since on Windows too the agents' shell is Bash.
    return (plugin_root / "scripts" / "agent-test").as_posix()


def our_command(plugin_root: PurePath) -> str:
    """Returns `python3 "<plugin root>/scripts/agent-test"`, which `browser` or `submit` follows."""
    escaped = re.sub(r'[$`"\\]', r"\\\g<0>", launcher_of(plugin_root))
    return f'{INTERPRETER} "{escaped}"'
