"""findings.sarif, in SARIF 2.1.0."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from agent_test import __version__
from agent_test.config.output_folder import REPORTS
from agent_test.model.findings import Finding
from agent_test.report.sources import SourceFiles
from agent_test.report.summary import RunSummary
from agent_test.report.wording import describe_finding, legible

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_FINGERPRINTS = ("agentTestFinding/v1", "primaryLocationLineHash")  # GitHub reads only the second
_LEVELS = {"critical": "error", "major": "error", "minor": "warning"}


def sarif_document(summary: RunSummary, project: Path) -> dict[str, Any]:
    rules = {
        f.id: f"accessibility/{r}" for r, all_ in summary.accessibility_rules.items() for f in all_
    }
    findings = [*summary.findings, *summary.accessibility]  # GitHub disregards `suppressions`
    sources = SourceFiles(project)
    results = [_result(f, rules.get(f.id, f.kind), summary, sources) for f in findings]
    driver = {
        "name": "agent-test",
        "version": __version__,
        "rules": [_rule(each) for each in dict.fromkeys(result["ruleId"] for result in results)],
    }
    is_complete = summary.ending == "done" and not summary.too_little
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": is_complete}],
        "properties": {"coverage": summary.coverage.figures()},
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(name: str) -> dict[str, Any]:
    return {
        "id": name,
        "shortDescription": {"text": name.replace("-", " ").capitalize()},
        "fullDescription": {"text": f"A fault of the kind {name}, seen in the running app."},
        "help": {"text": "The message has the steps. The run's report.html has the evidence."},
    }


def _result(
    finding: Finding, rule: str, summary: RunSummary, sources: SourceFiles
) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": legible(rule),
        "level": "note" if finding.kind == "accessibility" else _LEVELS[finding.severity],
        "message": {"text": _plain(f"{finding.title}\n{describe_finding(finding)}")},
        "locations": [
            {
                "physicalLocation": _location(finding, sources),
                "logicalLocations": [{"name": legible(finding.route), "kind": "resource"}],
            }
        ],
        "partialFingerprints": dict.fromkeys(_FINGERPRINTS, finding.id),
        "properties": {"severity": finding.severity, "routes": finding.routes, "url": finding.url},
    }
    if summary.comparison:
        result["baselineState"] = "new" if summary.is_new(finding) else "unchanged"
    return result


def _location(finding: Finding, sources: SourceFiles) -> dict[str, Any]:
    place = sources.locate(finding.detail)
    if place is None:  # code scanning services refuse a result with no file
        return {
            "artifactLocation": {"uri": f"{REPORTS}/FINAL-REPORT.md"},
            "region": {"startLine": 1},
        }
    region = {"startLine": place.line} | ({"startColumn": place.column} if place.column else {})
    return {"artifactLocation": {"uri": quote(place.path, errors="replace")}, "region": region}


def _plain(text: str) -> str:
    """In a message, `[text](target)` would be a link."""
    return legible(re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text)
