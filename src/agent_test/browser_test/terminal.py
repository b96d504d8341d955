"""`agent-test browser-test` at a terminal or in CI. Standard output is the report alone."""

import sys

from agent_test.agents.api_key import KEY, key_variable
from agent_test.browser_test.flags import CaseFlags
from agent_test.browser_test.run import browser_test
from agent_test.browser_test.start import build_request, open_run, split_request
from agent_test.command.agent_pool import SdkAgents
from agent_test.command.interrupts import run_cancellable
from agent_test.command.progress import PlainProgress
from agent_test.model.errors import Blocked
from agent_test.model.text import printable
from agent_test.run.terminal import DONE, FINDINGS, INCOMPLETE
from agent_test.run.terminal_questions import TerminalQuestions, at_terminal


def run(flags: CaseFlags) -> int:
    if not flags.run:
        split_request(flags.words or [])
    if not key_variable():
        raise Blocked(
            f"browser-test needs a model. Set {KEY}, or use /browser-test in Claude Code."
        )
    folder, url = open_run(flags)
    print(f"Files: {folder.root}", file=sys.stderr)
    progress = PlainProgress(sys.stderr)
    ask = TerminalQuestions(progress.pause).writes if at_terminal() else None
    request = build_request(flags, folder, url, SdkAgents(), ask)
    ending = run_cancellable(browser_test(request, progress))
    print(ending.report or "", end="")
    if ending.cut_short:
        print(printable(ending.cut_short), file=sys.stderr)
        return INCOMPLETE
    if "FAIL" in ending.verdicts:
        return FINDINGS
    return DONE if set(ending.verdicts) == {"PASS"} else INCOMPLETE
