"""junit.xml: a case for each finding, and one for each route that has none or is incomplete."""

from xml.etree.ElementTree import Element, SubElement

from agent_test.model.findings import Finding
from agent_test.report.junit_xml import add_case, set_counts, xml_text
from agent_test.report.summary import RunSummary
from agent_test.report.wording import describe_finding, legible


def render_junit(summary: RunSummary) -> str:
    root = Element("testsuites", name="agent-test")
    names = ("findings", "routes", "not checked", "accessibility", "changes", "operations")
    findings, routes, unchecked, accessibility, changes, operations = (
        SubElement(root, "testsuite", name=n) for n in names
    )
    for finding in summary.findings:
        is_known = summary.is_new(finding) is False
        _finding(findings, finding, "It is in the baseline." if is_known else None)
    for finding in summary.ignored:
        _finding(findings, finding, f"Ignored: {finding.ignored}")
    for finding in summary.accessibility:
        _finding(accessibility, finding, "Accessibility does not fail a run.")
    for change in summary.changes.open if summary.changes else ():
        case = add_case(changes, change.route, f"{change.title} [{change.id}]")
        tag = "failure" if summary.fails_on_change else "skipped"
        outcome = SubElement(case, tag, message=legible(change.title))
        outcome.text = legible(f"Before: {change.before}\nAfter: {change.after}")
    _routes(routes, summary)
    if api := summary.api:
        faulty = {route for finding in summary.failing for route in finding.routes}
        for result in (each for each in api.tested if each.route not in faulty):
            case = add_case(operations, "operations", result.route)
            if result.status == "incomplete":
                SubElement(case, "skipped", message="Incomplete.")
        for name, why in (api.not_tested | api.stopped).items():
            case = add_case(operations, "operations", name)
            SubElement(case, "skipped", message=legible(f"Not tested: {why}"))
    for route, what in summary.not_checked:
        case = add_case(unchecked, route, what)
        SubElement(case, "skipped", message=legible(f"Not checked by an agent: {what}"))
    for suite in list(root):
        set_counts(suite)
        if len(suite) == 0 and suite is not routes:
            root.remove(suite)
    for name in ("tests", "failures", "errors"):
        root.set(name, str(sum(int(suite.attrib[name]) for suite in root)))
    return xml_text(root)


def _finding(suite: Element, finding: Finding, why_skipped: str | None) -> None:
    case = add_case(suite, finding.route, f"{finding.title} [{finding.id}]")
    if why_skipped:
        outcome = SubElement(case, "skipped", message=legible(why_skipped))
    else:
        kind = f"{finding.severity} {finding.kind}"
        outcome = SubElement(case, "failure", message=legible(finding.title), type=kind)
    outcome.text = legible(describe_finding(finding))


def _routes(suite: Element, summary: RunSummary) -> None:
    properties = SubElement(suite, "properties")
    for name, number in summary.coverage.figures().items():
        SubElement(properties, "property", name=f"coverage.{name}", value=str(number))
    incomplete = summary.incomplete
    faulty = {route for finding in summary.failing for route in finding.routes}
    for result in summary.tested:
        if why := incomplete.get(result.route):
            case = add_case(suite, "routes", result.route, result.seconds)
            SubElement(case, "skipped", message=legible(f"Incomplete: {why}"))
        elif result.route not in faulty:
            add_case(suite, "routes", result.route, result.seconds)
    for route, why in (summary.not_tested | dict.fromkeys(summary.pending, "pending")).items():
        tag = "error" if route in summary.crashed else "skipped"
        SubElement(add_case(suite, "routes", route), tag, message=legible(f"Not tested: {why}"))
    if summary.min_coverage is not None:
        case = add_case(suite, "run", f"Coverage is at least {summary.min_coverage:g}%")
        if summary.shortfall:
            SubElement(case, "failure", message=summary.shortfall, type="coverage")
    if summary.ending != "done" or summary.too_little or not summary.has_tested:
        why = summary.reason or summary.too_little or "No route could be tested."
        SubElement(add_case(suite, "run", "The run is complete"), "error", message=legible(why))
