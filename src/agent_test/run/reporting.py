"""Gathers a run's summary from its files, writes the reports, and notes how the run ended."""

from agent_test.config.output_folder import SCREENSHOTS, OutputFolder
from agent_test.config.write_log import read_writes
from agent_test.model.api import ApiRecord
from agent_test.model.changes import changes_in
from agent_test.model.sign_in_steps import RecordedSignIn
from agent_test.report.baseline import compare, with_the_base
from agent_test.report.final_report import write_reports
from agent_test.report.merging import merge_leads, merge_results
from agent_test.report.route_json import bugs_of, read_document
from agent_test.report.summary import AgentWork, Ending, RunSummary
from agent_test.run.data import stored_record
from agent_test.run.state.file import write_state
from agent_test.run.state.run_state import AGENT_PHASES, RunStatus
from agent_test.run.state.store import FileRunStore
from agent_test.sweep.walls import too_little_in, wall_in

_STATUS: dict[Ending, RunStatus] = {
    "done": "done",
    "capped": "partial",
    "interrupted": "partial",
    "blocked": "blocked",
}


def mark_running(run_store: FileRunStore) -> None:
    """Stores that work is under way, so that a run which is killed does not look finished."""
    run_store.state.mark("running")
    if not run_store.state.routes:
        write_state(run_store.folder.state, run_store.state)
        return
    run_store.save()
    if run_store.folder.final_report.exists():
        write_reports(run_store.folder, summarize(run_store, "interrupted", "A run is under way."))


def close_run(run_store: FileRunStore, ending: Ending, reason: str | None) -> RunSummary:
    """Writes the reports and the state. A run that met only a wall counts as blocked."""
    if ending == "done" and (wall := _wall_reason(run_store)):
        _mark_untested(run_store)
        if not any(map(bugs_of, run_store.results())):  # a bug may still set the exit code
            ending, reason = "blocked", wall
    summary = summarize(run_store, ending, reason)
    write_reports(run_store.folder, summary)
    run_store.state.mark(_STATUS[ending], reason)
    write_state(run_store.folder.state, run_store.state)
    return summary


def _mark_untested(run_store: FileRunStore) -> None:
    """A route that showed only the wall has not passed."""
    for route in run_store.state.in_group("completed"):
        result = run_store.result_of(route)
        if result.reach and not bugs_of(result):
            note = f'next to nothing can be done on its page, "{result.reach.headline}"'
            untested = result.model_copy(update={"status": "untested", "note": note})
            run_store.amend(route.route, untested)
    run_store.save()


def _wall_reason(run_store: FileRunStore) -> str | None:
    """Why the run seems to have met only a wall. A shard cannot tell; the merge of all does."""
    share = run_store.state.share
    return None if share and share.elsewhere else wall_in(run_store.results())


def _recorded_sign_in(stored: object) -> RecordedSignIn | None:
    try:
        return RecordedSignIn.model_validate(stored)
    except ValueError:  # there is none, or it is damaged: the tests look for the form themselves
        return None


def stored_api(folder: OutputFolder) -> ApiRecord | None:
    try:
        return ApiRecord.model_validate(read_document(folder.api_record))
    except ValueError:  # there is none, or it is damaged: --api tests it again
        return None


def summarize(run_store: FileRunStore, ending: Ending, reason: str | None = None) -> RunSummary:
    state, known = run_store.state, run_store.known()
    results = list(run_store.results())
    api = stored_api(run_store.folder)
    with_api = [*results, *map(run_store.triage.marked, api.results if api else ())]
    findings, unconfirmed = merge_results(with_api)
    leads = merge_leads(results)
    for finding in (*findings, *unconfirmed, *leads):
        picture = run_store.folder.inside(finding.screenshot)
        if not (picture and picture.is_file()):
            finding.screenshot = None
    against = str(state.options.get("against") or "")
    triage = with_the_base(run_store.triage, against, results) if against else run_store.triage
    compared = [each.comparison for each in results]
    occurrences = [found for result in with_api for found in result.findings]
    return RunSummary(
        project=state.project,
        base_url=state.base_url,
        date=state.finished_at or state.last_updated,
        ending=ending,
        reason=reason,
        results=results,
        findings=[finding for finding in findings if finding.counts],
        unconfirmed=unconfirmed,
        crashed={
            failed.route: str(failed.entry.get("last_error") or failed.entry.get("error") or "")
            for failed in state.in_group("failed")
        },
        pending=[due.route for due in state.in_group("pending") if not run_store.begun(due.route)],
        not_selected=[route.path for route in known.routes if route.path not in state.routes],
        excluded=known.excluded,
        limits=[*known.limits, *triage.broken_checks()],
        agent_work=[
            AgentWork(route.route, phase, route.phases[phase], route.reasons.get(phase))
            for route in state.in_group("completed")
            for phase in AGENT_PHASES
        ],
        cost_usd=state.cost_usd,
        report=run_store.folder.final_report,
        accessibility=[f for f in findings if f.kind == "accessibility" and not f.ignored],
        ignored=[finding for finding in findings if finding.ignored],
        leads=leads,
        writes=read_writes(run_store.folder),
        picture_folders={path: f"{SCREENSHOTS}/{each.slug}" for path, each in state.routes.items()},
        comparison=compare(triage, [*findings, *unconfirmed, *leads], with_api),
        api=api,
        changes=changes_in(against, compared, triage.accepted) if against else None,
        fails_on_change=triage.fails_on_change,
        unused_ignore_rules=[
            rule for rule in triage.ignore if not any(map(rule.matches, occurrences))
        ],
        login_url=str(state.options.get("login_url") or "") or None,
        sign_in=_recorded_sign_in(state.sign_in),
        unlinked=known.unlinked(),
        acted=known.acted,
        data=stored_record(run_store),
        diff=state.scope.diff if state.scope else None,
        chosen=run_store.route_map.details.chosen,
        device=state.options.get("device"),
        share=state.share,
        min_coverage=triage.min_coverage,
        too_little=(_wall_reason(run_store) or too_little_in(results))
        if ending == "done"
        else None,
    )
