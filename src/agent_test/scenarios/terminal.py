"""`agent-test scenario` at a terminal or in CI. Standard output is the report alone."""

import contextlib
import os
import sys
from dataclasses import replace

from agent_test.agents.api_key import key_variable
from agent_test.command.agent_pool import SdkAgents
from agent_test.command.interrupts import run_cancellable
from agent_test.command.progress import PlainProgress
from agent_test.model.errors import BadInput
from agent_test.model.text import printable
from agent_test.run.terminal import DONE, FINDINGS, INCOMPLETE
from agent_test.run.terminal_questions import TerminalQuestions, at_terminal
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.flags import ScenarioFlags
from agent_test.scenarios.reports import headline
from agent_test.scenarios.run import load, run_scenarios

_SET_BY_AGENTS = ("CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI")


def run(flags: ScenarioFlags) -> int:
    if flags.run or flags.confirm_writes or flags.cancel or flags.stop:
        raise BadInput("--run, --confirm-writes, --cancel and --stop are for a host, with --json.")
    progress = PlainProgress(sys.stderr)
    ask = TerminalQuestions(progress.pause).writes if at_terminal() else None
    request = flags.request(SdkAgents() if key_variable() else None, ask)
    request = replace(request, by_a_person=_is_run_by_a_person())
    scenarios = load(request)
    evidence = EvidenceFolder.create(flags.out)
    try:
        ending = run_cancellable(run_scenarios(request, scenarios, evidence, progress))
    finally:
        with contextlib.suppress(OSError):  # it goes only if nothing was run
            evidence.root.rmdir()
    print(ending.report, end="", flush=True)
    for line in (*map(headline, ending.results), f"Evidence: {evidence.root}"):
        print(printable(line), file=sys.stderr)
    statuses = {result.status for result in ending.results}
    if "failed" in statuses:
        return FINDINGS
    # A baseline that was saved on request has nothing to be compared with.
    unjudged = (step for result in ending.results for step in result.not_judged)
    is_open = any(step.claims or not flags.update_baselines for step in unjudged)
    return INCOMPLETE if "not_run" in statuses or ending.cut_short or is_open else DONE


def _is_run_by_a_person() -> bool:
    """Some agents' shells have a terminal too."""
    return at_terminal() and not any(map(os.environ.get, _SET_BY_AGENTS))
