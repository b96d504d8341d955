"""The results of scenarios as AgileFlow's Markdown, and as JUnit."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

from agent_test.model.text import counted, markdown
from agent_test.report.junit_xml import add_case, set_counts, xml_text
from agent_test.report.markdown import bullets, document, field_list, section, table
from agent_test.report.wording import legible
from agent_test.scenarios.evidence import EvidenceFolder
from agent_test.scenarios.results import Result

_MAX_LINES = 12


def render_report(results: Sequence[Result], evidence: EvidenceFolder, notes: Sequence[str]) -> str:
    rows = [
        (
            each.scenario.test_id,
            each.scenario.story_id or "none",
            _rate(each),
            _in_words(each.status),
            evidence.path_of(each),
        )
        for each in results
    ]
    summary = table(("Scenario", "Story", "Pass Rate", "Status", "Evidence"), rows)
    return document(
        *map(_report_of, results), section("## Browser QA Summary", summary, bullets(notes))
    )


def headline(result: Result) -> str:
    text = f"{result.scenario.test_id}: {_in_words(result.status)}"
    return f"{text}, {why}" if (why := _why(result)) else text


def render_junit(results: Sequence[Result]) -> str:
    root = Element("testsuites", name="agent-test")
    suite = SubElement(root, "testsuite", name="scenarios")
    for result in results:
        scenario = result.scenario
        seconds = sum(step.duration_ms for each in result.attempts for step in each.steps) / 1000
        case = add_case(suite, scenario.test_id, scenario.name, seconds)
        details, why = legible("\n".join(_remarks(result))), legible(_why(result))
        failure = result.shown and result.shown.failure
        if result.status == "failed" and failure:
            SubElement(case, "failure", message=why, type=failure.error_type or "").text = details
        elif result.status == "not_run":
            SubElement(case, "error", message=why, type=result.error_type or "not_run")
        elif result.not_judged:
            SubElement(case, "skipped", message=why).text = details
        elif details:
            SubElement(case, "system-out").text = details
    set_counts(root)
    set_counts(suite)
    return xml_text(root)


def _report_of(result: Result) -> str:
    scenario, shown = result.scenario, result.shown
    retries = len(result.attempts) - len(result.runs)
    fields = {
        "Scenario": scenario.name,
        "Story": scenario.story_id or "none",
        "Status": _in_words(result.status),
        "Pass Rate": _rate(result),
        "Threshold": f"{scenario.pass_rate_threshold * 100:g}%",
    } | ({"Retries": retries} if retries > 0 else {})
    rows = [
        (
            step.index + 1,
            step.name,
            _in_words(step.status),
            "" if step.status == "skipped" else f"{step.duration_ms / 1000:.1f}s",
            step.screenshot or "",
        )
        for step in (shown.steps if shown else ())
    ]
    return section(
        f"## Browser QA Report: {markdown(scenario.test_id)}",
        field_list(fields),
        table(("#", "Step", "Status", "Duration", "Screenshot"), rows),
        "\n".join(map(_bullet, _remarks(result))),
    )


def _bullet(remark: str) -> str:
    """One of several lines, such as a list of violations, has the later ones beneath it."""
    first, *others = remark.splitlines()
    shown = [f"  {bullets([line.strip().removeprefix('- ')])}" for line in others[:_MAX_LINES]]
    more = ["  - The rest is in results.json."] if len(others) > _MAX_LINES else []
    return "\n".join([bullets([first]), *shown, *more])


def _remarks(result: Result) -> list[str]:
    lines = [f"Not run: {result.not_run}"] if result.not_run else []
    failures = Counter(
        f"Step {step.index + 1} failed ({step.error_type}): {step.error}"
        + "".join(f" (see {name})" for name in step.files[:1])
        for attempt in result.attempts
        if not attempt.not_run and (step := attempt.failure)
    )
    total = len(result.attempts)
    lines += [f"In {n} of {total} attempts: {s}" if total > 1 else s for s, n in failures.items()]
    for step in result.not_judged:
        lines.append(f"Step {step.index + 1} was not judged: {step.notes[-1]}")
    if (outcome := result.shown and result.shown.outcome) and outcome.verdict != "FAIL":
        said = "holds" if outcome.verdict == "PASS" else "was not judged"
        lines.append(f"The expected result {said}: {outcome.describe()}")
    stopped = dict.fromkeys(sent for attempt in result.attempts for sent in attempt.stopped)
    lines += [f"Stopped, as it is not the app's: {sent}" for sent in stopped]
    writes = Counter(write for attempt in result.attempts for write in attempt.writes)
    return lines + [f"Wrote: {w}" + (f" ({n} times)" if n > 1 else "") for w, n in writes.items()]


def _why(result: Result) -> str:
    failure = result.shown and result.shown.failure
    if result.status == "not_run":
        return result.not_run or ""
    if failure and result.status != "validated":
        first_line = (failure.error or "").partition("\n")[0].rstrip(":")
        return f"step {failure.index + 1} ({failure.name}): {first_line}"
    return f"{counted(len(result.not_judged), 'step')} not judged" if result.not_judged else ""


def _rate(result: Result) -> str:
    if not result.counted:
        return "none"
    runs = counted(len(result.counted), "run")
    unjudged = sum(not (each.passed or each.failure) for each in result.counted)
    rest = f", {unjudged} not judged" if unjudged else ""
    return f"{result.pass_rate * 100:g}% ({result.passed_runs} of {runs}{rest})"


def _in_words(status: str) -> str:
    return status.replace("_", " ")
