"""Closes a run: writes its reports, and notes in its state how it ended."""

from agent_test.config.output_folder import OutputFolder
from agent_test.report.final_report import write_reports
from agent_test.report.route_json import bugs_of
from agent_test.report.summary import Ending, RunSummary, summarise, wall_of
from agent_test.run.state.file import write_state
from agent_test.run.state.run_state import RunState, RunStatus
from agent_test.run.state.store import FileRunStore

_STATUS: dict[Ending, RunStatus] = {
    "done": "done",
    "capped": "partial",
    "interrupted": "partial",
    "blocked": "blocked",
}


def close_run(run_store: FileRunStore, ending: Ending, reason: str | None) -> RunSummary:
    if ending == "done" and (wall := wall_of(run_store)):
        _take_back_passes(run_store)
        if not any(map(bugs_of, run_store.results())):  # a bug may still set the exit code
            ending, reason = "blocked", wall
    summary = summarise(run_store, ending, reason)
    write_reports(run_store.folder, summary)
    run_store.state.mark(_STATUS[ending], reason)
    write_state(run_store.folder.state, run_store.state)
    return summary


def _take_back_passes(run_store: FileRunStore) -> None:
    for route in run_store.state.in_group("completed"):
        result = run_store.result_of(route)
        if result.reach and not bugs_of(result):
            note = f'next to nothing can be done on its page, "{result.reach.headline}"'
            run_store.amend(route, result.model_copy(update={"status": "untested", "note": note}))
    run_store.save()


def is_finished(state: RunState, folder: OutputFolder) -> bool:
    return state.phase(has_report=folder.final_report.is_file()) == "done"
