"""The controls that change the whole sign-in, which are tried once all routes are finished."""

import math
import time
from dataclasses import replace

from agent_test.browser.tab import Tab
from agent_test.engine.site import Interrupted, Site
from agent_test.model.locate import locate
from agent_test.model.results import ActionNode, RouteResult, walk_nodes
from agent_test.sweep.conclusion import confirm_new, with_evidence
from agent_test.sweep.control_groups import ControlGrouper
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.gestures import undoing
from agent_test.sweep.move import Move, Tier
from agent_test.sweep.page_state import PageState
from agent_test.sweep.route import Swept
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import NO_WAY_BACK, Walker


def has_postponed(result: RouteResult) -> bool:
    return any(node.postponed for node in walk_nodes(result.actions))


async def sweep_postponed(
    result: RouteResult, tab: Tab, site: Site, screenshots: RouteScreenshots
) -> Swept:
    """Tries those of one route. --max-minutes may leave some for the next run."""
    began = time.monotonic()
    result = result.model_copy(deep=True)
    walk = Walk(site, result.route, screenshots, last_phase=True)
    for node in [each for each in walk_nodes(result.actions) if each.postponed]:
        if site.is_out_of_time:
            break
        try:
            await site.reset(tab)
            await _try_postponed(node, walk, tab)
        except Interrupted:
            node.outcome, node.note = "unreachable", "it ends the sign-in"
    await confirm_new(result, walk, tab)
    result.seconds = round(result.seconds + time.monotonic() - began, 2)
    return Swept(with_evidence(result, walk), list(walk.links.values()))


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
    walk.deadline = time.monotonic() + (walk.site.limits.route_seconds or math.inf)
    languages = walk.site.sweep.languages
    known = set(languages)
    await walker.run()
    walk.close()
    if node.outcome == "exercised" and (undo := undoing(control, state.page)):
        for name in languages.keys() - known:
            languages[name] = replace(languages[name], back=(*path, *undo))
        await walker.navigator.follow(undo)
