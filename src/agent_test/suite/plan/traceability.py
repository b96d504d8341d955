"""The table that leads from each requirement to its tests and their results."""

from collections.abc import Sequence
from pathlib import Path

from agent_test.codegen.suite_steps import relative_to
from agent_test.config.files import write_text
from agent_test.model.text import markdown
from agent_test.report.markdown import document, section, table
from agent_test.suite.records import PlannedScenario, SuitePlan
from agent_test.suite.verdict import ResultsByLanguage
from agent_test.suite.writing.manifest import current_path, languages_in, read_manifest, text_of
from agent_test.suite.writing.project import root_of

_MARK = "<!-- agent-test writes this file anew after each run. Remove this line to keep it. -->"
_HEADINGS = {
    "requirement": "Requirements",
    "manual_test": "Manual tests",
    "business": "Business rules",
    "source": "Source",
    "exploration": "Exploration",
}
_COLUMNS = ("Traces to", "Scenario", "Test", "Result")


def write_traceability(
    folder: Path, plan: SuitePlan, results: ResultsByLanguage, requirements: Sequence[str] = ()
) -> Path:
    """Any of `requirements` that no scenario traces to is listed as not covered."""
    tests = _tests_in(folder, results)

    def rows_of(ref: str, scenario: PlannedScenario) -> list[tuple[str, ...]]:
        found = tests.get(scenario.id, [("", "no test")])
        return [(ref, scenario.title, *each) for each in found]

    rows: dict[str, list[tuple[str, ...]]] = {kind: [] for kind in _HEADINGS}
    traces = [(trace, each) for each in plan.scenarios for trace in each.traces_to]
    for trace, scenario in sorted(traces, key=lambda pair: pair[0].ref):
        rows[trace.kind] += rows_of(trace.ref, scenario)
    refs = {trace.ref for trace, _ in traces}
    refs |= {ref.partition("#")[0] for ref in refs}
    rows["requirement"] += [(ref, "", "", "not covered") for ref in requirements if ref not in refs]
    untraced = [row for each in plan.scenarios if not each.traces_to for row in rows_of("", each)]
    text = document(
        _MARK,
        f"# Traceability — {markdown(plan.target)}",
        *(section(f"## {_HEADINGS[kind]}", table(_COLUMNS, rows[kind])) for kind in rows),
        section("## Traced to nothing", table(_COLUMNS[1:], (row[1:] for row in untraced))),
    )
    path, number = folder / "traceability.md", 1
    while path.exists() and _MARK not in (text_of(path) or ""):
        number += 1
        path = folder / f"traceability-{number}.md"
    write_text(path, text)
    return path


def _tests_in(folder: Path, results: ResultsByLanguage) -> dict[str, list[tuple[str, str]]]:
    """The files of each scenario, with their results."""
    tests: dict[str, list[tuple[str, str]]] = {}
    for language in languages_in(folder):
        root = root_of(folder, language)
        statuses = {
            each.id: each.status + (", repaired" if each.repairs else "")
            for each in results.get(language, ())
        }
        for name, spec in read_manifest(root).specs.items():
            row = relative_to(folder, current_path(root, name)), statuses.get(spec.id, "not run")
            tests.setdefault(spec.id, []).append(row)
    return tests
