"""Closes a run: writes its reports, and notes in its state how it ended."""

from agent_test.report.final_report import write_reports
from agent_test.report.summary import Ending, RunSummary, summarise
from agent_test.store.folder import OutputFolder
from agent_test.store.ledger import FileLedger
from agent_test.store.state import RunState, RunStatus
from agent_test.store.state_file import write_state

_STATUS: dict[Ending, RunStatus] = {
    "done": "done",
    "capped": "partial",
    "interrupted": "partial",
    "blocked": "blocked",
}


def close_run(ledger: FileLedger, ending: Ending, reason: str | None) -> RunSummary:
    summary = summarise(ledger, ending, reason)
    write_reports(ledger.folder, summary)
    ledger.state.mark(_STATUS[ending], reason)
    write_state(ledger.folder.state, ledger.state)
    return summary


def is_finished(state: RunState, folder: OutputFolder) -> bool:
    return state.phase(has_report=folder.final_report.is_file()) == "done"
