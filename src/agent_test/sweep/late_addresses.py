"""The look-alikes that were folded into a route only after its last visit had begun."""

import math
import time
from collections.abc import Sequence

from agent_test.browser.tab import Tab
from agent_test.engine.site import Interrupted, Site
from agent_test.model.results import RouteResult
from agent_test.model.routes import Route
from agent_test.sweep.conclusion import confirm_new, with_evidence
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.route import Swept
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import Walker

_ONLY_LOADED = "look-alikes that turned up after its walk were loaded, without using their controls"


def late_addresses(route: Route, result: RouteResult, origin: str) -> list[str]:
    if not (result.closing and result.is_tested) or result.undone or route.ways:
        return []
    loaded = set(result.urls)
    return [each for each in route.look_alikes if origin + each not in loaded]


async def load_late(
    addresses: Sequence[str],
    route: Route,
    result: RouteResult,
    tab: Tab,
    site: Site,
    screenshots: RouteScreenshots,
) -> Swept:
    """Loads and checks each. --max-minutes may leave some for the next run."""
    began = time.monotonic()
    result = result.model_copy(deep=True)
    walk = Walk(site, result.route, screenshots)
    walk.evidence.unseen = {site.origin + each for each in route.unseen}
    walk.evidence.left_out.add(_ONLY_LOADED)
    walk.deadline = began + (site.limits.route_seconds or math.inf)
    await site.reset(tab)
    walker = Walker(walk, tab)
    for address in addresses:
        if not walk.has_time:
            result.undone = [] if site.is_out_of_time else ["further examples"]
            break
        try:
            seen, walkable = await walker.load(site.origin + address, "04-detail-page", address)
        except Interrupted:
            result.undone = ["further examples"]
            break
        result.urls.append(site.origin + address)
        if walkable:
            walk.add_links_on(seen.after)
    await confirm_new(result, walk, tab)
    result.seconds = round(result.seconds + time.monotonic() - began, 2)
    return Swept(with_evidence(result, walk), list(walk.links.values()))
