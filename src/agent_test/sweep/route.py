"""The sweep of one route: load its examples, walk them, and replay what that turned up."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from agent_test.browser.tab import Tab
from agent_test.checks.screens import lacks_stopped_data
from agent_test.engine.site import Interrupted, Site
from agent_test.model.events import FindingConfirmed
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.patterns import is_parameter, route_path, segments_of
from agent_test.model.recordings import at_origin
from agent_test.model.results import ActionNode, RouteResult, walk_nodes
from agent_test.model.routes import Route
from agent_test.model.steps import Steps, navigate
from agent_test.policy.login_form import is_sign_in_page
from agent_test.sweep.control_groups import ControlGrouper
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.gestures import undoing
from agent_test.sweep.links import FoundLink
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.navigator import PageState
from agent_test.sweep.replay.confirm import confirm, id_of
from agent_test.sweep.trial_runner import try_widgets
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import NO_WAY_BACK, Walker

_SURE_EXAMPLES = 4  # these are loaded even if the time is short
_EXAMPLES_SHARE = 0.4  # of the route's time
_LAST_PHASE_SECONDS = 10  # for each control


@dataclass
class Swept:
    """A route's result, and the links to other routes that its walk found."""

    result: RouteResult
    links: list[FoundLink]
    ways: dict[str, Steps] = field(default_factory=dict)  # steps from a checkpoint, by URL


async def sweep_route(route: Route, walk: Walk, tab: Tab, seconds: float) -> Swept:
    site, screenshots, walker = walk.site, walk.screenshots, Walker(walk, tab)
    assert screenshots is not None
    began, held = time.monotonic(), site.rate_limiter.held
    now = datetime.now(UTC).isoformat(timespec="seconds")
    result = RouteResult(route=route.path, tested_at=now, status="pass")
    walk.move_queue.seconds = seconds
    is_pattern = any(map(is_parameter, segments_of(route.path)))
    examples = route.addresses or ([] if is_pattern else [route.path])
    if route.ways:
        examples = []
    elif not (examples or route.clicks):
        result.status = "untested"
        result.note = "no link to a real record was found; name one with --route or `parameters:`"

    loads = await _enter_by_steps(route, walk, walker, result, began + seconds)
    examples = [] if loads else examples
    for index, address in enumerate(examples[: site.limits.examples_per_route]):
        spent = time.monotonic() - began - (site.rate_limiter.held - held)
        if index >= _SURE_EXAMPLES and spent > seconds * _EXAMPLES_SHARE:
            walk.limits.append(f"{index} of {len(examples)} examples were loaded in its time")
            break
        url = site.origin + address
        phase, label = ("04-detail-page", address) if index else ("01-table-page", "")
        observation, walkable = await walker.load(url, phase, label, use_router=index > 0)
        result.urls.append(url)
        loads.append(observation)
        if walk.is_thorough:
            await walk.survey.begin(observation.after, tab)
        if site.patterns.key(observation.after.url) != site.patterns.key(url) and walkable:
            walk.add_links([FoundLink(observation.after.url, url)])
            result.note = f"it redirects to {route_path(observation.after.url)}"
        elif walkable:
            if walk.home is None and walk.is_thorough:
                await walker.move_results.audit(observation, (observation.step,))
            walker.move_results.enter((navigate(url),), observation)
            # Other tabs may join in from here on.
            walk.deadline = min(began + seconds + site.rate_limiter.held - held, site.ends_at)

    if walk.home:  # a page that is slow to load still has its controls tried
        walk.deadline = min(max(walk.deadline, time.monotonic() + seconds / 2), site.ends_at)
    await walker.run()
    if walk.is_thorough:
        await try_widgets(walk, tab)
    walk.close()
    result.left_out = _sampling_notes(len(examples), walk)
    if walk.home:
        result.page_info = walk.home.info
    if loads:
        screenshots.save("07-final-state", "", await tab.picture() if walk.is_thorough else None)
        _note_if_untested(result, loads)
    result.actions = walk.tree.nodes
    await _conclude(result, walk, tab)
    if result.is_tested:
        result.reach = await walk.survey.finish(tab)
    result.seconds = round(time.monotonic() - began, 2)
    return Swept(
        site.masker.record(result.graded()), list(walk.links.values()), _steps_to_other_routes(walk)
    )


def _sampling_notes(examples: int, walk: Walk) -> list[str]:
    limits, said = walk.site.limits, []
    if examples >= (most := limits.examples_per_route) and ":" in walk.route:
        said.append(f"at most {most} of its addresses were loaded (limits.examples_per_route)")
    if walk.pairing.is_cut:
        said.append("some pairs of parameters were not tried (limits.query_pairs_per_route)")
    return said


async def _enter_by_steps(
    route: Route, walk: Walk, walker: Walker, result: RouteResult, deadline: float
) -> list[Observation]:
    """Opens a route that no address leads to: by a checkpoint's steps, or by clicks."""
    site = walk.site
    loads: list[Observation] = []
    ways = route.ways or ([] if route.examples else route.clicks)
    walk.needs_steps = bool(ways)
    for steps in ways:
        path = tuple(at_origin(step, site.origin) for step in steps)
        came = await walker.arrive(path, "04-detail-page" if loads else "01-table-page")
        if isinstance(came, Obstacle):
            walk.limits.append(came.message)
            continue
        observation, walkable = came
        if walkable and site.patterns.key(observation.after.url) != site.patterns.key(route.path):
            walk.limits.append(f"the way to it now ends at {route_path(observation.after.url)}")
            continue
        loads.append(observation)
        result.urls.append(observation.after.url)
        if walkable:
            if walk.home is None:
                await walker.move_results.audit(observation, path)
            walker.move_results.enter(path, observation)
            walk.deadline = deadline
    if ways and not loads and not route.ways and route.addresses:  # those are loaded instead
        walk.needs_steps, walk.limits = False, []
    elif ways and not loads:
        result.status, result.note = "untested", walk.limits.pop()
    return loads


def _steps_to_other_routes(walk: Walk) -> dict[str, Steps]:
    """A click that led somewhere is a surer way than the address, which a wizard may refuse."""
    if not walk.needs_steps:
        return {}
    urls = (link.url for link in walk.links.values() if link.url not in walk.exits)
    clicked = {walk.site.patterns.key(url) for url in walk.exits}
    linked = (url for url in urls if walk.site.patterns.key(url) not in clicked)
    return walk.exits | {url: (*walk.home_path, navigate(url)) for url in linked}


def has_postponed(result: RouteResult) -> bool:
    return any(node.postponed for node in walk_nodes(result.actions))


async def sweep_postponed(
    result: RouteResult, tab: Tab, site: Site, screenshots: RouteScreenshots
) -> Swept:
    """Tries the controls that change the whole sign-in, once no other route can be affected."""
    began = time.monotonic()
    result = result.model_copy(deep=True)
    walk = Walk(site, result.route, screenshots, last_phase=True)
    for node in [each for each in walk_nodes(result.actions) if each.postponed]:
        try:
            await site.reset(tab)
            await _try_postponed(node, walk, tab)
        except Interrupted:
            node.outcome, node.note = "unreachable", "it ends the sign-in"
    await _conclude(result, walk, tab)
    result.seconds = round(result.seconds + time.monotonic() - began, 2)
    return Swept(site.masker.record(result.graded()), list(walk.links.values()))


async def _try_postponed(node: ActionNode, walk: Walk, tab: Tab) -> None:
    assert node.postponed is not None
    *path, step = node.postponed
    node.postponed = None
    walker = Walker(walk, tab)
    trace = await walker.navigator.follow(tuple(path))
    control = None if trace.obstacle else locate(step, tab.snapshot)
    if control is None:
        node.note = NO_WAY_BACK.message
        return
    node.outcome, node.action_result, node.note = "exercised", None, None
    state = PageState(tab.snapshot, tuple(path), tuple(path))
    group = ControlGrouper(state.page, walk.site.patterns.pattern).group(control, None)
    walk.move_queue.push(Move(Tier.NOVEL, (0,), state, (step,), node, control, group))
    walk.deadline = time.monotonic() + _LAST_PHASE_SECONDS
    await walker.run()
    walk.close()
    if node.outcome == "exercised":
        await walker.navigator.follow(undoing(control, state.page))


def _note_if_untested(result: RouteResult, loads: list[Observation]) -> None:
    if all(map(lacks_stopped_data, loads)):
        request = next(stop.request for stop in loads[0].stops if stop.matters)
        result.status = "untested"
        result.note = (
            f"the page needs {request.method} {route_path(request.url)}, which was stopped"
        )
    elif all(map(_load_was_stopped, loads)):
        result.status = "untested"
        result.note = f"loading it was stopped: {loads[0].stops[0].request.reason}"
    elif all(is_sign_in_page(observation.after) for observation in loads):
        result.status, result.note = "untested", "it asks for a sign-in"
    elif all(any(each.status in (401, 403) for each in load.documents) for load in loads):
        result.status, result.note = "untested", "this account may not open it"


def _load_was_stopped(observation: Observation) -> bool:
    return (
        any(stop.navigation for stop in observation.stops)
        and observation.after.document == observation.before.document
    )


async def _conclude(result: RouteResult, walk: Walk, tab: Tab) -> None:
    """Replays the walk's findings, and adds them and its notes to the result."""
    site, evidence = walk.site, walk.evidence
    for candidate in evidence.unconfirmed.values():
        if any(each.id == id_of(candidate, site) for each in result.findings):
            continue
        finding = await confirm(candidate, tab, site, walk.screenshots, evidence.unconfirmed)
        if finding is None:
            result.unconfirmed += [] if candidate.is_artificial else [candidate.finding]
            continue
        if any(each.id == finding.id for each in result.findings):
            continue
        result.findings.append(finding)
        if finding.id not in site.sweep.confirmed:
            site.sweep.confirmed.add(finding.id)
            site.emit(FindingConfirmed(site.masker.record(finding)))
    result.findings += evidence.accepted
    known = {each.id for each in (*result.findings, *result.leads)}
    result.leads += [each for each in evidence.leads.values() if each.id not in known]
    result.console_errors += evidence.console_errors
    result.stopped += evidence.stopped.values()
    result.posts_allowed += evidence.posts_allowed.values()
    result.limits += dict.fromkeys([*walk.limits, *walk.tree.limits])
    result.left_out = sorted({*result.left_out, *evidence.left_out, *walk.tree.left_out})
    if result.status == "pass" and any(
        each.route == result.route and each.counts for each in result.findings
    ):
        result.status = "partial"
