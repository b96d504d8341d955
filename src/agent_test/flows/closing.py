"""Closes a run: writes its reports, and notes in its state how it ended."""

from agent_test.report.final_report import write_reports
from agent_test.report.summary import Ending, RunSummary, summarise, wall_of
from agent_test.store.folder import OutputFolder
from agent_test.store.ledger import FileLedger
from agent_test.store.route_reports import bugs_of
from agent_test.store.state import RunState, RunStatus
from agent_test.store.state_file import write_state

_STATUS: dict[Ending, RunStatus] = {
    "done": "done",
    "capped": "partial",
    "interrupted": "partial",
    "blocked": "blocked",
}


def close_run(ledger: FileLedger, ending: Ending, reason: str | None) -> RunSummary:
    if ending == "done" and (wall := wall_of(ledger)):
        _take_back_passes(ledger)
        if not any(map(bugs_of, ledger.results())):  # a bug may still set the exit code
            ending, reason = "blocked", wall
    summary = summarise(ledger, ending, reason)
    write_reports(ledger.folder, summary)
    ledger.state.mark(_STATUS[ending], reason)
    write_state(ledger.folder.state, ledger.state)
    return summary


def _take_back_passes(ledger: FileLedger) -> None:
    for route in ledger.state.in_group("completed"):
        result = ledger.result_of(route)
        if result.reach and not bugs_of(result):
            note = f'next to nothing can be done on its page, "{result.reach.headline}"'
            ledger.amend(route, result.model_copy(update={"status": "untested", "note": note}))
    ledger.save()


def is_finished(state: RunState, folder: OutputFolder) -> bool:
    return state.phase(has_report=folder.final_report.is_file()) == "done"
