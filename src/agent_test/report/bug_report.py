"""`{slug}-bugs.md`: one route's findings and coverage."""

from agent_test.model.findings import Severity
from agent_test.model.results import ActionNode, AgentSummary, Area, RouteResult, coverage_of
from agent_test.model.text import markdown
from agent_test.report import coverage
from agent_test.report.markdown import (
    NONE,
    bullets,
    document,
    field_list,
    finding_fields,
    header_lines,
    section,
    table,
)
from agent_test.report.route_json import bugs_of, count_errors, summary_of

_LETTERS: dict[Severity, str] = {"critical": "C", "major": "M", "minor": "m"}
_AREAS: dict[Area, str] = {
    "toolbar": "Toolbar",
    "row_actions": "Row Actions",
    "detail_header_actions": "Detail Header",
    "detail_tabs": "Detail Tabs",
}
_COVERAGE_COLUMNS = (
    *("Area", "Elements Found", "Tested", "Errors", "Disabled"),
    *("Same As Another", "Stopped", "Left"),
)


def render_bug_report(result: RouteResult, slug: str) -> str:
    page = result.page_info
    return document(
        f"# Bug Report: {markdown(result.route)}",
        header_lines(
            {
                "Route": result.route,
                "Tested at": result.tested_at,
                "Test Status": result.status,
                "Reviewed at": result.review.at if result.review else "not reviewed by a model",
            }
        ),
        section("## Summary", markdown(summary_of(result)), result.coverage.sentence()),
        section(
            "## Page Overview",
            field_list(
                {
                    "Title": page.title or NONE,
                    "Has Table": f"yes ({page.row_count} rows)" if page.has_table else "no",
                    "Tabs": ", ".join(page.tabs) or NONE,
                    "Console Errors": len(result.console_errors),
                }
            ),
        ),
        section("## Bugs Found", *(_bugs(result, slug, severity) for severity in _LETTERS)),
        section("## Accessibility", bullets(_accessibility(result))),
        section(
            "## Ignored", bullets(f"{f.title}: {f.ignored}" for f in result.findings if f.ignored)
        ),
        section("## Console Errors", bullets(result.console_errors) or NONE),
        section("## Action Coverage Summary", _coverage(result)),
        section("## Notes", _notes(result) or NONE),
    )


def _bugs(result: RouteResult, slug: str, severity: Severity) -> str:
    findings = [finding for finding in bugs_of(result) if finding.severity == severity]
    blocks = [
        section(
            f"#### BUG-{slug}-{_LETTERS[severity]}{number}: {markdown(finding.title)}",
            finding_fields(finding, first={"Severity": severity}, folder=False),
        )
        for number, finding in enumerate(findings, 1)
    ]
    return section(f"### {severity.capitalize()}", *(blocks or [NONE]))


def _accessibility(result: RouteResult) -> list[str]:
    findings = (f for f in result.findings if f.kind == "accessibility" and not f.ignored)
    return [f"{finding.title}: {finding.detail}" for finding in findings]


def _coverage(result: RouteResult) -> str:
    rows = [
        _coverage_row(name, [node for node in result.actions if node.area == area])
        for area, name in _AREAS.items()
    ]
    return table(_COVERAGE_COLUMNS, [*rows, _coverage_row("Total", result.actions)])


def _coverage_row(name: str, nodes: list[ActionNode]) -> tuple[object, ...]:
    counts = coverage_of(nodes)
    tested = (counts.controls, counts.exercised, count_errors(nodes), counts.disabled)
    return (name, *tested, counts.same, counts.stopped, counts.left)


def _agent_summary(heading: str, summary: AgentSummary | None) -> str:
    if summary is None:
        return ""
    checks = [f"Checked: {each}" for each in summary.checked]
    checks += [f"Not checked: {each}" for each in summary.not_checked]
    return section(heading, markdown(summary.summary), bullets(checks))


def _notes(result: RouteResult) -> str:
    results = [result]
    blocks = (
        _agent_summary("### The Tester's Account", result.tester),
        _agent_summary("### The Reviewer's Account", result.review),
        section("### Addresses Loaded", bullets(result.urls)),
        section("### Did Not Recur", bullets(f"{f.title}: {f.detail}" for f in result.unconfirmed)),
        section("### Leads", bullets(f"{f.title}: {f.detail}" for f in result.leads)),
        coverage.untested_controls(results, "### Untested Controls"),
        coverage.stopped_requests(results, "### Requests Stopped"),
        coverage.posts_let_through(results, "### POSTs Let Through"),
        section("### Limits Hit", bullets([*result.limits, *result.left_out])),
    )
    return "\n\n".join(filter(None, blocks))
