"""Runs a command that the user's config names, to its end."""

import asyncio
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from agent_test.model.errors import Blocked
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import printable

COMMAND_SECONDS = 300


@dataclass(frozen=True)
class CommandOutcome:
    """How a command ended."""

    fault: str  # empty if all went well
    printed: str  # masked

    def as_error(self, sentence: str) -> Blocked:
        quoted = [f"  {printable(line)}" for line in self.printed.splitlines()[-10:] if line]
        return Blocked("\n".join([sentence, *quoted]))


async def run_command(
    command: str | tuple[str, ...], cwd: Path, variables: Mapping[str, str], secrets: Iterable[str]
) -> CommandOutcome:
    """`command` is a line for a shell, or a program and its arguments. It ends if we do."""
    words = [command] if isinstance(command, str) else ["--", *command]
    with tempfile.TemporaryFile() as output:
        keeper = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agent_test.keeper", "--alone", *words),
            cwd=cwd,
            env={**os.environ, **variables},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        )
        try:
            code = await asyncio.wait_for(keeper.wait(), COMMAND_SECONDS)
            fault = f"ended with exit code {code}" if code else ""
        except TimeoutError:
            fault = f"was not done after {COMMAND_SECONDS} s"
        finally:
            assert keeper.stdin is not None
            keeper.stdin.close()
            await keeper.wait()
        output.seek(0)
        return CommandOutcome(fault, Masker(secrets).text(output.read().decode(errors="replace")))
