"""`{slug}.json`: a route's report.

It has the shape of the original agent-test's, and enough beside that to rebuild the `RouteResult`.
"""

import json
from pathlib import Path
from typing import Any, get_args

from agent_test.config.files import write_json
from agent_test.config.output_folder import REPORTS, SCREENSHOTS
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.findings import Finding
from agent_test.model.results import ActionNode, Area, RouteResult, walk_nodes
from agent_test.model.text import counted

VERSION = 1

_DERIVED = ("version", "action_tree", "action_order", "bugs", "summary")


def write_route_report(path: Path, result: RouteResult) -> None:
    document: dict[str, Any] = {"version": VERSION, **result.model_dump(exclude={"actions"})}
    document["page_info"]["console_errors"] = result.console_errors
    document |= {
        "summary": summary_of(result),
        "bugs": [_bug(finding) for finding in bugs_of(result)],
        "action_tree": {
            area: [node.model_dump() for node in result.actions if node.area == area]
            for area in get_args(Area)
        },
        "action_order": [node.area for node in result.actions],
    }
    write_json(path, document)


def read_document(path: Path | None) -> dict[str, Any] | None:
    """A route's report, ours or the original's, unless it is missing or damaged."""
    try:
        document = json.loads(read_text(path)) if path else None
    except (BadInput, OSError, ValueError):
        return None
    return document if isinstance(document, dict) else None


def result_in(document: dict[str, Any]) -> RouteResult | None:
    """The result in a report that we wrote."""
    try:
        areas = {area: iter(nodes) for area, nodes in document["action_tree"].items()}
        actions = [next(areas[area], None) for area in document["action_order"]]
        actions += [node for rest in areas.values() for node in rest]
        fields = {key: value for key, value in document.items() if key not in _DERIVED}
        page_info = {k: v for k, v in fields["page_info"].items() if k != "console_errors"}
        return RouteResult.model_validate(
            fields | {"actions": list(filter(None, actions)), "page_info": page_info}
        )
    except (KeyError, TypeError, AttributeError, ValueError):
        return None


def state_entry(result: RouteResult, slug: str) -> dict[str, Any]:
    """The route's item of `completed` in the state."""
    coverage = result.coverage
    failed = count_errors(result.actions)
    return {
        "tested_at": result.tested_at,
        "status": result.status,
        "bugs_count": len(bugs_of(result)),
        "findings": {finding.id: finding.severity for finding in bugs_of(result)},
        "operations_count": {
            "total": coverage.controls,
            "passed": coverage.exercised - failed,
            "failed": failed,
            "disabled": coverage.disabled,
            "stopped": coverage.stopped,
            "same": coverage.same,
            "unreachable": coverage.left,
        },
        "not_checked": result.not_checked,
        "screenshots_dir": f"{SCREENSHOTS}/{slug}/",
        "report_file": f"{REPORTS}/{slug}.json",
        "bug_report_file": f"{REPORTS}/{slug}-bugs.md",
        "summary": summary_of(result),
    }


def bugs_of(result: RouteResult) -> list[Finding]:
    """The findings that count: neither ignored nor of accessibility."""
    return [finding for finding in result.findings if finding.counts]


def count_errors(nodes: list[ActionNode]) -> int:
    return sum(
        node.outcome == "exercised" and node.action_result == "error" for node in walk_nodes(nodes)
    )


def summary_of(result: RouteResult, findings: list[Finding] | None = None) -> str:
    """One sentence on the route's coverage and bugs: its own, or `findings` of the whole run."""
    findings = bugs_of(result) if findings is None else findings
    bugs = f"{counted(len(findings), 'bug')} found"
    if not result.is_tested:
        reason = (result.note or "no reason was recorded").rstrip(".")
        return f"Not tested: {reason}." + (f" {bugs}." if findings else "")
    coverage = result.coverage
    if result.note and not (coverage.controls or result.has_work_left):
        return f"No controls of its own: {result.note.rstrip('.')}; {bugs}."
    tried = f"{coverage.exercised} of {counted(coverage.controls, 'control')} exercised"
    postponed = sum(node.count for node in walk_nodes(result.actions) if node.postponed)
    if not coverage.left and result.has_work_left:
        return f"Incomplete: {tried}, {undone_in(result)} left; {bugs}."
    if postponed and postponed == coverage.left:
        return f"{tried}, {postponed} kept for after all routes; {bugs}."
    if coverage.left:
        return f"Incomplete: {tried}, {coverage.left} left; {bugs}."
    return f"{tried}; {bugs}."


def undone_in(result: RouteResult) -> str:
    return " and ".join(result.undone) or "its last pass"


def location_of(finding: Finding) -> str:
    last = finding.steps[-1] if finding.steps else None
    if named := (finding.model_extra or {}).get("location"):
        return str(named)
    if last is None or last.action == "navigate":
        return "the page, on loading"
    return last.target or last.describe()


def _bug(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "severity": finding.severity,
        "description": finding.title,
        "location": location_of(finding),
        "expected": finding.expected,
        "actual": finding.detail,
        "screenshot": finding.screenshot and finding.screenshot.rpartition("/")[2],
    }
