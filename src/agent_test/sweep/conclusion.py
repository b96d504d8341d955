"""Replays what a walk has turned up, and adds its evidence to the route's result."""

from collections.abc import Iterable

from agent_test.browser.tab import Tab
from agent_test.model.events import FindingConfirmed
from agent_test.model.results import RouteResult
from agent_test.model.traffic import JudgedRequest
from agent_test.sweep.edges import with_edges
from agent_test.sweep.replay.confirm import confirm, id_of
from agent_test.sweep.replay.outlining import outline_new
from agent_test.sweep.walk import Walk


async def confirm_new(result: RouteResult, walk: Walk, tab: Tab) -> None:
    """Replays the findings that have not been replayed yet. Other tabs may walk on meanwhile."""
    site, met = walk.site, walk.evidence.unconfirmed
    for candidate in walk.take_candidates():
        if any(each.id == id_of(candidate, site) for each in result.findings):
            continue
        finding = await confirm(candidate, tab, site, walk.screenshots, met)
        if candidate.finding.id not in walk.evidence.unconfirmed:
            continue  # the walk has explained it since
        result.unconfirmed = [e for e in result.unconfirmed if e.id != candidate.finding.id]
        if finding is None:
            result.unconfirmed += [] if candidate.is_artificial else [candidate.finding]
            continue
        if any(each.id == finding.id for each in result.findings):
            continue
        result.findings.append(finding)
        if finding.id not in site.sweep.confirmed:
            site.sweep.confirmed.add(finding.id)
            site.emit(FindingConfirmed(site.masker.record(finding)))
    await outline_new(walk, tab)


def with_evidence(earlier: RouteResult, walk: Walk) -> RouteResult:
    """The result as it may be stored: graded, masked, and with all that the walk has noted so far.

    `earlier` has what other walks of the route noted, and stays as it is.
    """
    evidence, result = walk.evidence, earlier.model_copy()
    known = {each.id for each in earlier.findings}
    result.findings = [*earlier.findings, *(e for e in evidence.accepted if e.id not in known)]
    known = {each.id for each in result.findings}
    leads = evidence.leads | {each.id: each for each in earlier.leads}
    result.leads = [each for each in leads.values() if each.id not in known]
    result.console_errors = list(dict.fromkeys([*earlier.console_errors, *evidence.console_errors]))
    result.stopped = _united(earlier.stopped, evidence.stopped.values())
    result.posts_allowed = _united(earlier.posts_allowed, evidence.posts_allowed.values())
    result.limits = list(dict.fromkeys([*earlier.limits, *walk.limits, *walk.tree.limits]))
    result.left_out = sorted({*earlier.left_out, *evidence.left_out, *walk.tree.left_out})
    if walk.is_thorough and walk.home and not walk.last_phase:
        result.edges = with_edges(earlier.edges or (), walk.edges)
    walk.log.add_to(result)
    if result.status == "pass" and any(
        each.route == result.route and each.counts for each in result.findings
    ):
        result.status = "partial"
    masker, result.functions = walk.site.masker, {}  # many numbers, which hold no secret
    functions = {masker.text(script): each for script, each in earlier.functions.items()}
    return masker.record(result.graded()).model_copy(update={"functions": functions})


def _united(earlier: list[JudgedRequest], later: Iterable[JudgedRequest]) -> list[JudgedRequest]:
    known = {(each.method, each.url, each.operation) for each in earlier}
    return [*earlier, *(e for e in later if (e.method, e.url, e.operation) not in known)]
