"""`--baseline`: reads an earlier run's findings.json, and says what has become of its findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agent_test.config.json_text import parse_json
from agent_test.config.output_folder import REPORTS
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.findings import Finding
from agent_test.model.results import RouteResult, walk_nodes
from agent_test.model.steps import Step
from agent_test.model.triage import Baseline, Triage

_FIX = f"Give the {REPORTS}/findings.json of an earlier run."
# Only the id is compared, so a file that was trimmed to save room in a repository will do.
_DEFAULTS = {"kind": "wrong-behavior", "severity": "major", "detail": "", "route": "", "url": ""}


def read_baseline(given: Path) -> Baseline:
    """`given` may also be the output folder of that run, or its folder of reports."""
    given = given.expanduser()
    places = (given / REPORTS / "findings.json", given / "findings.json", given)
    path = next((each for each in places if each.exists() and not each.is_dir()), None)
    if path is None:
        raise BadInput(f"--baseline: there is no file {given}. {_FIX}")
    document = parse_json(read_text(path), f"--baseline: {path}", _FIX)
    # A route's own report has `findings` too, and would make all other routes' findings new.
    is_whole_run = isinstance(document, dict) and "action_tree" not in document
    if not is_whole_run or not isinstance(document.get("findings"), list):
        raise BadInput(f"--baseline: {path} holds no list of a run's findings. {_FIX}")
    entries = enumerate(document["findings"], 1)
    return Baseline(str(path), [_finding(entry, number, path) for number, entry in entries])


def _finding(entry: Any, number: int, path: Path) -> Finding:
    if not (isinstance(entry, dict) and isinstance(entry.get("id"), str) and entry["id"].strip()):
        raise BadInput(f"--baseline: finding {number} of {path} has no id. {_FIX}")
    id_ = entry["id"].strip().lower()
    present = {key: value for key, value in entry.items() if value is not None}
    try:
        return Finding.model_validate({**_DEFAULTS, "title": id_, **present, "id": id_})
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise BadInput(
            f"--baseline: finding {number} of {path} has a wrong {place} ({problem['msg']}). {_FIX}"
        ) from None


@dataclass(frozen=True)
class Comparison:
    """A run's findings against those of its baseline."""

    name: str
    known: frozenset[str]  # the ids that are not new
    fixed: list[Finding]
    not_retested: list[tuple[Finding, str]]  # with the reason


def with_the_base(triage: Triage, name: str, results: Sequence[RouteResult]) -> Triage:
    """Adds to the baseline the findings that the base of `--against` was seen to have."""
    findings = list(triage.baseline.findings if triage.baseline else ())
    for result in results:
        if comparison := result.comparison:
            findings += [each for each in result.findings if comparison.is_old.get(each.id)]
            findings += comparison.fixed
    return replace(triage, baseline=Baseline(name, findings))


def compare(
    triage: Triage, found: Sequence[Finding], results: Sequence[RouteResult]
) -> Comparison | None:
    """None without a baseline. `found` has the ignored, unconfirmed and leads: none is fixed."""
    if (baseline := triage.baseline) is None:
        return None
    ids = {each for finding in found for each in finding.ids}
    known = {each for finding in baseline.findings for each in (finding.id, *finding.also)}
    by_route = {result.route: result for result in results}
    gone = {old.id: old for old in baseline.findings if ids.isdisjoint((old.id, *old.also))}
    reasons = [(finding, _why_not_retested(finding, by_route, triage)) for finding in gone.values()]
    return Comparison(
        baseline.name,
        frozenset(known | {finding.id for finding in found if finding.ids & known}),
        fixed=[finding for finding, reason in reasons if not reason],
        not_retested=[(finding, reason) for finding, reason in reasons if reason],
    )


def _why_not_retested(
    finding: Finding, by_route: dict[str, RouteResult], triage: Triage
) -> str | None:
    """Why this run would not have met the finding, were it still there."""
    results = []
    for route in dict.fromkeys([finding.route, *finding.routes]):
        result = by_route.get(route)
        if result is None or not result.is_tested:
            return f"{route or 'its route'} was not tested"
        if result.bookmark or result.undone or result.closing:
            return f"{route} was not tested to the end"
        results.append(result)
    if finding.writes and not triage.may_write:
        return "its steps write, and this run did not"
    if finding.source in ("tester", "reviewer"):
        return "an agent found it, and agents do not try the same things on every run"
    if finding.source.startswith("check:") and triage.broken_checks():
        return "a check of yours failed"
    step = next((step for step in reversed(finding.steps) if step.locator), None)
    return _why_control_not_retested(finding, step, results) if step else None


def _why_control_not_retested(
    finding: Finding, step: Step, results: Sequence[RouteResult]
) -> str | None:
    """A control that is gone, or was skipped as a duplicate, counts only on a complete route."""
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
    if any(result.has_work_left for result in results):
        return f"its route is incomplete, and {control} was not used"
    return None
