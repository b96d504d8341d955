"""`buildable`, for the stages of a run: the final report is built from their files alone."""

from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from agent_test.config.bundle import read_schema
from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import AgentTestError
from agent_test.report.final_report import write_reports
from agent_test.run.folder import earlier_state, open_run_store
from agent_test.run.reporting import summarize

from .jsonfiles import read_object

_FINDINGS = "findings.schema.json"  # the other schemas refer to it


def build_reports(root: Path) -> list[str]:
    folder = OutputFolder(root)
    try:
        state = earlier_state(folder)
        if state is None or not state.routes:
            return [f"{folder.state.name} is missing or damaged"]
        problems = _misfits(folder.state, "state.schema.json")
        for route in state.routes.values():
            problems += _misfits(folder.reports / f"{route.slug}.json", "route-report.schema.json")
        run_store = open_run_store(state.base_url, state.project, folder, lambda _: None)
        summary = summarize(run_store, "done")
        write_reports(folder, summary)
        problems += _misfits(folder.findings, _FINDINGS)
    except AgentTestError as error:
        return [str(error)]
    loaded = {result.route for result in summary.results}
    problems += [f"the report of {each} cannot be loaded" for each in state.routes.keys() - loaded]
    problems += [
        f"a finding cites {finding.screenshot}, which does not exist"
        for result in summary.results
        for finding in result.findings
        if finding.screenshot and not (root / finding.screenshot).is_file()
    ]
    return problems


def _misfits(path: Path, schema: str) -> list[str]:
    findings = Resource.from_contents(read_schema(_FINDINGS))
    registry = Registry().with_resource(_FINDINGS, findings)
    validator = Draft202012Validator(read_schema(schema), registry=registry)
    errors = validator.iter_errors(read_object(path))
    return [f"{path.name} breaks {schema} at {e.json_path}: {e.message[-160:]}" for e in errors]
