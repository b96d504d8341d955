"""How a host's shell calls this very copy of agent-test."""

import shlex
import sys
from pathlib import Path

from agent_test.agents.guard.command import launcher_of, our_command
from agent_test.config.bundle import ROOT


def host_command() -> str:
    if Path(launcher_of(ROOT)).is_file():
        return our_command(ROOT)
    # Installed from a wheel, there is neither a launcher nor a hook that insists on it.
    return f"{shlex.quote(Path(sys.executable).as_posix())} -P -m agent_test"
