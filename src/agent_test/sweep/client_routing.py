"""Finds out whether an app's own router can stand in for a page load.

A large single-page app takes seconds to start and a fraction of that to change page. The first
load of each route, and the replay of each finding, are always real ones.
"""

from agent_test.browser.tab import Tab
from agent_test.engine.site import Site
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path, same_page
from agent_test.model.steps import navigate
from agent_test.sweep.control_groups import plain
from agent_test.sweep.links import leads_on

HEAVY_SCRIPT_BYTES = 1_000_000
_ALIKE = 0.8
_CANDIDATES = 3


async def learn_shortcut(site: Site, tab: Tab, home: Snapshot) -> None:
    """Gives the site two pages to turn at, if the router shows each just as a load does."""
    others = (
        lead.url
        for lead in leads_on(home)
        if lead.in_navigation and site.holds(lead.url)
        if not route_path(home.url).startswith(route_path(lead.url))
    )
    if home.script_bytes < HEAVY_SCRIPT_BYTES:
        return
    for url in list(dict.fromkeys(others))[:_CANDIDATES]:
        other = (await tab.perform(navigate(url))).after
        if route_path(other.url) != route_path(home.url) and not _look_alike(home, other):
            break
    else:
        return
    for page, detour in ((home, other), (other, home)):
        seen = await tab.perform(navigate(page.url), detour=detour.url)
        if not (
            seen.in_app and same_page(seen.after.url, page.url) and _look_alike(seen.after, page)
        ):
            return
    site.detours = tuple(page.url for page in sorted((home, other), key=lambda p: len(p.controls)))


def _look_alike(one: Snapshot, other: Snapshot) -> bool:
    a, b = (
        {(each.role, plain(each.name)) for each in page.controls if not each.shared}
        | {("heading", plain(heading)) for heading in page.headings}
        for page in (one, other)
    )
    return len(a & b) >= _ALIKE * len(a | b)
