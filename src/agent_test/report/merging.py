"""Joins the findings of many routes, so that one cause is one finding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from agent_test.model.findings import REPLAY_PICTURE, SEVERITIES, Finding
from agent_test.model.results import RouteResult

_REPLAY_FIELDS = (
    "steps",
    "url",
    "detail",
    "screenshot",
    "culprit",
    "expectation",
    "direct",
    "proof",
)
_MAX_NAMED = 20


def merge_results(results: Sequence[RouteResult]) -> tuple[list[Finding], list[Finding]]:
    """The confirmed findings and the unconfirmed. The order of `results` makes no difference."""
    confirmed = _merge((result.route, found) for result in results for found in result.findings)
    ids = {finding.id for finding in confirmed}
    unconfirmed = _merge(
        (result.route, found)
        for result in results
        for found in result.unconfirmed
        if found.id not in ids
    )
    return _joined_by_cause(confirmed), unconfirmed


def merge_leads(results: Sequence[RouteResult]) -> list[Finding]:
    """What looked wrong and may be right, without what proved to be a finding elsewhere."""
    ids = {finding.id for result in results for finding in result.findings}
    return _merge((r.route, lead) for r in results for lead in r.leads if lead.id not in ids)


def _merge(occurrences: Iterable[tuple[str, Finding]]) -> list[Finding]:
    by_id: defaultdict[str, list[tuple[str, Finding]]] = defaultdict(list)
    for route, finding in occurrences:
        by_id[finding.id].append((route, finding))
    merged = []
    for same_id in by_id.values():
        # An ignore rule for one route leaves the same fault on the others standing.
        group = [occurrence for occurrence in same_id if not occurrence[1].ignored]
        group = group or same_id
        # Only the reports' own routes count: a `routes` stored earlier may predate a re-test.
        routes = sorted({route for route, _ in group})
        # A page's own fault is seen from each page that links to it, too.
        owners = {found.route for _, found in group}
        routes = [each for each in routes if each in owners] or routes
        route, best = min(group, key=_rank)
        dispute = best.dispute or min((f.dispute for _, f in group if f.dispute), default=None)
        changes: dict[str, object] = {"route": route, "routes": routes, "dispute": dispute}
        played = [occurrence for occurrence in same_id if _was_replayed(occurrence[1])]
        if played and not _was_replayed(best):  # as another route's steps had been
            changes |= {name: getattr(min(played, key=_rank)[1], name) for name in _REPLAY_FIELDS}
        merged.append(best.model_copy(update=changes))
    return sorted(merged, key=_order)


def _was_replayed(finding: Finding) -> bool:
    return bool(finding.proof) or f"/{REPLAY_PICTURE}-" in (finding.screenshot or "")


def _order(finding: Finding) -> tuple[int, str, str]:
    return SEVERITIES.index(finding.severity), finding.route, finding.id


def _joined_by_cause(findings: list[Finding]) -> list[Finding]:
    """The first of each cause stands for the others, and keeps their ids and titles."""
    by_cause: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_cause[(finding.counts and finding.same_cause) or finding.id].append(finding)
    joined = []
    for first, *others in by_cause.values():
        lines = [f"Same cause: {each.title} ({each.id})" for each in others[:_MAX_NAMED]]
        changes = {
            "also": sorted(each for other in others for each in other.ids),
            "routes": sorted({route for each in (first, *others) for route in each.routes}),
            "detail": "\n".join([first.detail, *lines]),
        }
        joined.append(first.model_copy(update=changes))
    return joined


def _rank(occurrence: tuple[str, Finding]) -> tuple[int, bool, bool, bool, int, str, str, str]:
    """The most severe occurrence stands for all; of equals, the one that is easiest to follow."""
    route, finding = occurrence
    return (
        SEVERITIES.index(finding.severity),
        finding.route != route,
        # A broken link is the fault of the page that has it, not of the page that is missing.
        finding.kind == "http-4xx" and len(finding.steps) == 1,
        finding.screenshot is None,
        len(finding.steps),
        route,
        finding.url,
        finding.detail,
    )
