"""Writes the reports of the whole run, and renders FINAL-REPORT.md."""

from collections import Counter
from pathlib import Path

from agent_test.config.files import write_json, write_text
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import SEVERITIES, Finding, Severity
from agent_test.model.text import counted, markdown
from agent_test.report import agent_work, coverage
from agent_test.report.changes import changes_section
from agent_test.report.comment import render_comment
from agent_test.report.findings_file import findings_document, write_scenarios, write_tests
from agent_test.report.gaps import OPERATION_COLUMNS, api_gaps, exclusions, operation_rows
from agent_test.report.html_report import render_html
from agent_test.report.junit import render_junit
from agent_test.report.markdown import (
    NONE,
    bullets,
    document,
    fenced,
    finding_fields,
    header_lines,
    section,
    table,
)
from agent_test.report.priority import by_priority
from agent_test.report.route_json import bugs_of, read_document
from agent_test.report.sarif import sarif_document
from agent_test.report.summary import WRITE_COLUMNS, RunSummary


def write_reports(folder: OutputFolder, summary: RunSummary) -> None:
    _write_all_but_markdown(folder, summary)
    write_text(folder.final_report, render_final_report(summary))


def refresh_reports(folder: OutputFolder, summary: RunSummary) -> None:
    """For a finished run, whose baseline or ignore rules may have changed since."""
    _write_all_but_markdown(folder, summary)
    # One that the original agent-test wrote is left as it is.
    if "version" in (read_document(folder.state) or {}):
        write_text(folder.final_report, render_final_report(summary))


def _write_all_but_markdown(folder: OutputFolder, summary: RunSummary) -> None:
    write_json(folder.findings, findings_document(summary))
    write_tests(folder, summary)
    write_scenarios(folder, summary)
    write_text(folder.junit, render_junit(summary))
    write_json(folder.sarif, sarif_document(summary, Path.cwd()))
    if summary.diff or summary.comparison:
        write_text(folder.comment, render_comment(summary))
    write_text(folder.html_report, render_html(summary, folder))


def render_final_report(summary: RunSummary) -> str:
    results = summary.results
    chosen = sorted(summary.chosen.items()) if summary.diff else []
    counts = [(severity.capitalize(), n) for severity, n in summary.by_severity.items()]
    return document(
        "# Agent Test — Final Bug Report",
        _partial_banner(summary),
        _acted_banner(summary),
        header_lines(
            {
                "Project": summary.project,
                "Base URL": summary.base_url,
                **({"Device": summary.device} if summary.device else {}),
                "Test Date": summary.date,
                **({} if summary.is_of_api_alone else {"Total Routes Tested": len(summary.tested)}),
            }
        ),
        section("## Executive Summary", _executive_summary(summary)),
        section(
            "## Bug Statistics",
            table(("Severity", "Count"), [*counts, ("Total", len(summary.findings))]),
        ),
        ""
        if summary.is_of_api_alone
        else section("## Route Health Overview", _route_health(summary) or NONE),
        *(_bugs(summary, severity) for severity in SEVERITIES),
        section("## Writes", table(WRITE_COLUMNS, summary.write_rows)),
        section(
            "## Tables That Changed",
            table(("Table", "By"), summary.data.lines() if summary.data else []),
        ),
        section(
            "## Saved Scenarios",
            table(
                ("Form", "From create to delete"),
                [(r.route, path) for path, r in summary.lives.items()],
            ),
        ),
        changes_section(summary.changes),
        _since_the_baseline(summary),
        _accessibility(summary),
        _ignored(summary),
        section(
            "## Unconfirmed",
            table(
                ("Seen once, but not on replay", "Routes", "Detail"),
                [(f.title, coverage.some_of(f.routes), f.detail) for f in summary.unconfirmed],
            ),
        ),
        section(
            "## Leads",
            table(
                ("Looks wrong, but may be right", "Routes", "Detail"),
                [(f.title, coverage.some_of(f.routes), f.detail) for f in summary.leads],
            ),
        ),
        _api(summary),
        section(
            "## Routes Without Issues",
            bullets(r.route for r in summary.tested if not (bugs_of(r) or r.has_work_left))
            or ("" if summary.is_of_api_alone else NONE),
        ),
        section(
            "## Coverage",
            "" if summary.is_of_api_alone else coverage.coverage_table(summary.coverage),
            section("### Routes Chosen by the Diff", table(("Route", "Why"), chosen)),
            section("### Routes That No Link Was Seen To", bullets(summary.unlinked)),
            _routes_left_out(summary),
            section(
                "### Incomplete Routes",
                table(("Route", "Reason"), sorted(summary.incomplete.items())),
            ),
            section("### Not Checked by the Agents", table(("Route", "What"), summary.not_checked)),
            agent_work.not_done(summary, "### Not Done by the Agents"),
            coverage.untested_controls(results, "### Untested Controls"),
            coverage.stopped_requests(results, "### Requests Stopped"),
            coverage.posts_let_through(results, "### POSTs Let Through"),
            section("### Limits Hit", bullets(coverage.limit_lines(summary.limits_hit))),
        ),
        section("## Recommendations", _recommendations(summary) or NONE),
    )


def _partial_banner(summary: RunSummary) -> str:
    if summary.ending == "done":
        return f"> {markdown(summary.too_little)}" if summary.too_little else ""
    return f"> **This report is partial.** {markdown(summary.reason or '')}"


def _acted_banner(summary: RunSummary) -> str:
    lines = [
        f"> - {each.method} {markdown(each.url)}: {markdown(each.reason)}" for each in summary.acted
    ]
    return "\n".join([f"> **{summary.acted_sentence()}**", ">", *lines]) if lines else ""


def _executive_summary(summary: RunSummary) -> str:
    sentences = summary.sentences()
    if disputed := sum(bool(finding.dispute) for finding in summary.findings):
        sentences.append(f"A reviewer disputes {disputed} of them.")
    return " ".join([*sentences, *agent_work.sentences(summary)])


def _route_health(summary: RunSummary) -> str:
    own = Counter((finding.route, finding.severity) for finding in summary.findings)
    shared = Counter(route for f in summary.findings for route in f.routes if route != f.route)
    statuses: dict[str, str] = {result.route: result.status for result in summary.results}
    statuses |= dict.fromkeys(summary.crashed, "fail")
    statuses |= dict.fromkeys(summary.pending, "pending")
    rows = []
    for route, status in sorted(statuses.items()):
        counts = [own[route, severity] for severity in SEVERITIES]
        rows.append((route, status, *counts, sum(counts), shared[route]))
    health = table(("Route", "Status", "Critical", "Major", "Minor", "Total Bugs", "Shared"), rows)
    if not shared:
        return health
    return (
        f"{health}\n\nA bug that shows on several routes is counted for one of them, and under "
        "Shared for the others."
    )


def _bugs(summary: RunSummary, severity: Severity) -> str:
    blocks = [_bug(f, summary) for f in by_priority(summary.findings) if f.severity == severity]
    return section(f"## {severity.capitalize()} Bugs (All Routes)", *(blocks or [NONE]))


def _bug(finding: Finding, summary: RunSummary) -> str:
    first = {"Route": finding.route}
    if others := [route for route in finding.routes if route != finding.route]:
        first["Also on"] = coverage.some_of(others)
    if summary.comparison:
        first["Baseline"] = "new" if summary.is_new(finding) else "known"
    fields = finding_fields(finding, first=first, folder=True)
    curl = "\n".join(summary.curl_lines(finding))
    return section(f"### {markdown(finding.title)}", fields, curl and fenced("sh", curl))


def _api(summary: RunSummary) -> str:
    if summary.api is None:
        return ""
    gaps = (
        section(f"### {each.title}", markdown(each.about), table(each.columns, each.rows))
        for each in api_gaps(summary.api)
        if each.rows
    )
    return section("## API", table(OPERATION_COLUMNS, operation_rows(summary)), *gaps)


def _since_the_baseline(summary: RunSummary) -> str:
    if (comparison := summary.comparison) is None:
        return ""
    rows = [
        *((finding, "new") for finding in summary.failing),
        *((finding, "fixed") for finding in comparison.fixed),
        *((finding, f"not tested again: {why}") for finding, why in comparison.not_retested),
    ]
    cells = [(f.title, f.id, f.route, state) for f, state in rows]
    changes = table(("Finding", "Id", "Route", "State"), cells)
    return section("## Since the Baseline", changes or "Nothing has changed.")


def _accessibility(summary: RunSummary) -> str:
    rows = [
        (
            rule,
            first.title,
            coverage.some_of({r for f in (first, *more) for r in f.routes}),
            first.id,
        )
        for rule, (first, *more) in summary.accessibility_rules.items()
    ]
    return section("## Accessibility", table(("Rule", "Problem", "Routes", "Id"), rows))


def _ignored(summary: RunSummary) -> str:
    rows = [(f.title, f.id, coverage.some_of(f.routes), f.ignored) for f in summary.ignored]
    return section(
        "## Ignored",
        table(("Finding", "Id", "Routes", "Reason"), rows),
        bullets(
            f"This rule matched nothing: {rule.describe()}" for rule in summary.unused_ignore_rules
        ),
    )


def _routes_left_out(summary: RunSummary) -> str:
    pages, files = exclusions(summary)
    rows = [
        *sorted(summary.not_tested.items()),
        *((item.path, f"excluded: {item.reason}") for item in pages),
    ]
    bounds = "this shard" if summary.share else "the scope"
    outside = f"Outside {bounds}: {markdown(coverage.some_of(summary.not_selected))}."
    return section(
        "### Untested Routes",
        table(("Route", "Reason"), rows),
        f"Files or data, not pages: {markdown(coverage.some_of(files))}." if files else "",
        outside if summary.not_selected else "",
    )


def _recommendations(summary: RunSummary) -> str:
    advice = []
    if summary.ending != "done" and not summary.is_of_api_alone:
        advice.append("Run `agent-test run` again to finish.")
    if summary.findings:
        first = by_priority(summary.findings)[0]
        advice.append(f"Fix first: {markdown(first.title)}, on {markdown(first.route)}.")
        advice.append("After a fix, check it with `agent-test replay ID`.")
    if summary.not_tested:
        advice.append(
            f"{counted(len(summary.not_tested), 'route')} could not be tested. Remove the cause "
            "given under Untested Routes, then run `agent-test run --retest failed`."
        )
    if summary.incomplete and summary.ending == "done":
        advice.append(
            f"Controls were left on {counted(len(summary.incomplete), 'route')}. If by a limit, "
            "raise it under `limits:`, then run `agent-test run --retest incomplete`."
        )
    if any(each.progress == "failed" for each in summary.agent_work):
        advice.append("Repeat the agents' failed jobs with `agent-test run --retest failed`.")
    return "\n".join(f"- {line}" for line in advice)
