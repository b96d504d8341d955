"""Drives a `Command` at a terminal or in CI: progress, questions, Ctrl-C and the exit code."""

import os
import sys

from agent_test.command.base import AskT, Context, OptionsT, ResultT, TerminalCommand
from agent_test.command.interrupts import run_cancellable
from agent_test.command.progress import progress_on
from agent_test.command.prompt import Prompt, at_terminal

# Some agents' shells have a terminal too.
_SET_BY_AGENTS = ("CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI")


def run_at_terminal(command: TerminalCommand[OptionsT, AskT, ResultT], options: OptionsT) -> int:
    """Returns the exit code."""
    options = command.prepare(options)
    result, context = run_with_progress(command, options)
    return command.show(result, options, context)


def run_with_progress(
    command: TerminalCommand[OptionsT, AskT, ResultT], options: OptionsT
) -> tuple[ResultT, Context[AskT]]:
    """Runs the flow with options that are already prepared, and does not show its result."""
    progress = progress_on(sys.stderr if command.progress_to_stderr else sys.stdout)
    prompt = Prompt(progress.pause) if at_terminal() else None
    context = Context(
        command.load_config(options),
        progress,
        command.terminal_questions(prompt) if prompt else None,
        command.terminal_agents(options),
        by_person=bool(prompt) and not any(map(os.environ.get, _SET_BY_AGENTS)),
        ask_credentials=prompt.credentials if prompt else None,
    )
    try:
        return run_cancellable(command.run(options, context)), context
    finally:
        progress.pause()
