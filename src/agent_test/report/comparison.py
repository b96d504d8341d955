"""What has become of the findings of a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_test.model.findings import Finding
from agent_test.model.results import RouteResult, walk_nodes
from agent_test.model.steps import Step
from agent_test.model.triage import Triage


@dataclass(frozen=True)
class Comparison:
    name: str
    known: frozenset[str]
    fixed: list[Finding]
    not_retested: list[tuple[Finding, str]]  # with the reason


def compare(
    triage: Triage, seen: Sequence[Finding], results: Sequence[RouteResult]
) -> Comparison | None:
    """`seen` holds all that this run met: the ignored and the unconfirmed are not fixed."""
    if (baseline := triage.baseline) is None:
        return None
    ids = {each for finding in seen for each in (finding.id, finding.former_id)}
    known = {finding.id for finding in baseline.findings}
    by_route = {result.route: result for result in results}
    gone = {finding.id: finding for finding in baseline.findings if finding.id not in ids}
    doubts = [(finding, _doubt(finding, by_route, triage)) for finding in gone.values()]
    return Comparison(
        baseline.name,
        frozenset(known | {finding.id for finding in seen if finding.former_id in known}),
        fixed=[finding for finding, doubt in doubts if not doubt],
        not_retested=[(finding, doubt) for finding, doubt in doubts if doubt],
    )


def _doubt(finding: Finding, by_route: dict[str, RouteResult], triage: Triage) -> str | None:
    """Why this run would not have met the finding, were it still there."""
    results = []
    for route in dict.fromkeys([finding.route, *finding.routes]):
        result = by_route.get(route)
        if result is None or not result.is_tested:
            return f"{route or 'its route'} was not tested"
        results.append(result)
    if finding.writes and not triage.may_write:
        return "its steps write, and this run did not"
    if finding.source in ("tester", "reviewer"):
        return "an agent found it, and agents do not try the same things on every run"
    if finding.source.startswith("check:") and triage.broken_checks():
        return "a check of yours failed"
    step = next((step for step in reversed(finding.steps) if step.locator), None)
    return _doubt_of_control(finding, step, results) if step else None


def _doubt_of_control(finding: Finding, step: Step, results: Sequence[RouteResult]) -> str | None:
    """A control that is gone, or like one that was used, will do only where none was left."""
    assert step.locator
    name = step.locator.name
    labels = (name, f"{name}: {step.value}", f"{name} in column {step.locator.column}")
    outcomes = {n.outcome for r in results for n in walk_nodes(r.actions) if n.label in labels}
    # One that did nothing, or could not be clicked, may rightly write once it is mended.
    now_writes = "stopped" in outcomes and finding.kind in ("dead-control", "covered-control")
    if "exercised" in outcomes or now_writes:
        return None
    control = f'"{name}"' if name else "its control"
    if outcomes and "same" not in outcomes:
        return f"{control} was {'not reached' if 'unreachable' in outcomes else min(outcomes)}"
    if any(result.limits for result in results):
        return f"the walk hit a limit, and did not get to {control}"
    if any(result.coverage.left for result in results):
        return f"its route is incomplete, and {control} was not used"
    return None
