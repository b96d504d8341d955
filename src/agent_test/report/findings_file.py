"""findings.json, and the tests that it names."""

from dataclasses import asdict
from typing import Any

from agent_test.codegen.finding_test import path_of_test, render_api_test, render_test
from agent_test.codegen.scenario import RecordedScenario, scenario_text
from agent_test.codegen.sources import runtime_file
from agent_test.config.files import make_folder, write_text, writing
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import API, Finding
from agent_test.report.summary import RunSummary
from agent_test.routes.map.known_routes import read_details

_OURS = b'"""Made by agent-test.'


def findings_document(summary: RunSummary) -> dict[str, Any]:
    document: dict[str, Any] = {
        "version": 1,
        "base_url": summary.base_url,
        "partial": summary.ending != "done" or summary.share is not None,
        "coverage": summary.coverage.figures(),
        "functions": asdict(summary.functions),
        "incomplete": [{"route": route, "why": why} for route, why in summary.incomplete.items()],
        "not_checked": [{"route": route, "what": what} for route, what in summary.not_checked],
        "may_have_acted": [{"url": each.url, "why": each.reason} for each in summary.acted],
        "findings": [_entry(f, summary) for f in (*summary.findings, *summary.accessibility)],
        "unconfirmed": [finding.model_dump() for finding in summary.unconfirmed],
        "ignored": [finding.model_dump() for finding in summary.ignored],
        "leads": [finding.model_dump() for finding in summary.leads],
        "limits": [{"limit": limit, "routes": on} for limit, on in summary.limits_hit.items()],
    }
    if summary.data:
        document["data"] = summary.data.model_dump()
    if api := summary.api:
        document["api"] = api.model_dump(exclude={"version", "results", "limits", "reason"}) | {
            "tested": [each.route for each in api.tested],
            "not_tested": api.not_tested,
        }
    if summary.lives:
        document["scenarios"] = list(summary.lives)
    if summary.share:
        document["shard"] = str(summary.share.shard)
    if summary.diff:
        document["diff"] = {"ref": summary.diff, "routes": summary.chosen}
    if changes := summary.changes:
        figures = ("base", "views", "left_out", "unsteady", "routes_left")
        document["against"] = {name: getattr(changes, name) for name in figures}
        for key, its in (("changes", changes.open), ("accepted_changes", changes.accepted)):
            document[key] = [each.model_dump(exclude={"causes"}) for each in its]
    if comparison := summary.comparison:
        document["baseline"] = {
            "file": comparison.name,
            "new": [finding.id for finding in summary.failing],
            "fixed": [finding.model_dump() for finding in comparison.fixed],
            "not_retested": [f.model_dump() | {"why": why} for f, why in comparison.not_retested],
        }
    return document


def write_scenarios(folder: OutputFolder, summary: RunSummary) -> None:
    for path, result in summary.lives.items():
        file = folder.root / path
        scenario = RecordedScenario(
            test_id=file.stem,
            name=f"A record of {result.route}, from its creation to its deletion",
            url=summary.base_url,
            steps=result.life,
            writes=True,
            signed_in=True,
        )
        make_folder(file.parent)
        write_text(file, scenario_text(scenario))


def write_tests(folder: OutputFolder, summary: RunSummary) -> None:
    """Removes the tests of findings that are gone, and no file of the user's."""
    routes = read_details(folder).routes
    tests = {
        folder.root / path: render_api_test(finding, summary.api)
        if summary.api and finding.source == API
        else render_test(
            finding, summary.base_url, summary.login_url, summary.device, summary.sign_in, routes
        )
        for finding in (*summary.findings, *summary.accessibility)
        if (path := path_of_test(finding))
    }
    with writing(folder.tests):
        for stale in set(folder.tests.glob("test_*.py")) - tests.keys():
            if stale.read_bytes().startswith(_OURS):
                stale.unlink()
        if tests:
            folder.tests.mkdir(exist_ok=True)
            tests[folder.tests / "conftest.py"] = runtime_file("collection")
    for file, text in tests.items():
        write_text(file, text)


def _entry(finding: Finding, summary: RunSummary) -> dict[str, Any]:
    against_baseline = {"new": summary.is_new(finding)} if summary.comparison else {}
    curl = {"curl": lines} if (lines := summary.curl_lines(finding)) else {}
    return finding.model_dump() | {"test": path_of_test(finding)} | curl | against_baseline
