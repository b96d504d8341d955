"""Finds routes by loading one page of each, in parallel, and following its links."""

import asyncio
import math
import time
from collections.abc import Sequence
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.engine.site import Interrupted, Site
from agent_test.model.events import RoutesFound
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import has_parameter, key_of, same_page
from agent_test.routes.index import IndexedRoute, RouteIndex
from agent_test.sweep.links import FoundLink
from agent_test.sweep.no_route import left_the_page_as_it_was, why_no_route
from agent_test.sweep.walk import Walk
from agent_test.sweep.walker import Walker

_MENU_MOVES = 40  # for the menus and rows of one page
_KEPT_LOADS = 120
# After --max-minutes, for the pages that tell whether the last links met are one route or several.
OVERTIME_SECONDS = 20


async def crawl(
    route_index: RouteIndex,
    site: Site,
    tabs: Sequence[Tab],
    *,
    open_menus: bool,
    deadline: float,
    keep_loads: bool = False,
) -> bool:
    """Tells whether every route was visited in time. With `open_menus`, menus are clicked too.

    With `keep_loads`, the first pages are kept for the sweep to judge, which saves loading them.
    """
    busy = 0
    change = asyncio.Condition()

    def unvisited() -> IndexedRoute | None:
        entries = (entry for entry in route_index.entries.values() if not entry.visited)
        return min(entries, key=_nearness, default=None)

    def may_go_on() -> bool:
        return unvisited() is not None or not busy

    async def work(tab: Tab) -> None:
        nonlocal busy
        while time.monotonic() < deadline:
            async with change:
                await change.wait_for(may_go_on)
                if (entry := unvisited()) is None:
                    return
                entry.visited = True
                busy += 1
            try:
                await _visit(entry, route_index, site, tab, open_menus, keep_loads)
            finally:
                busy -= 1
            site.emit(RoutesFound(len(route_index.entries)))
            async with change:
                change.notify_all()

    async with asyncio.TaskGroup() as group:
        for tab in tabs:
            group.create_task(work(tab))
    return unvisited() is None


def _nearness(entry: IndexedRoute) -> tuple[float, int]:
    return entry.distance, len(key_of(entry.pattern))


async def load_page(site: Site, tab: Tab, url: str) -> Snapshot | None:
    """The page at `url`, unless it fails to load, is not part of the app, or the time is over."""
    if time.monotonic() > site.ends_at + OVERTIME_SECONDS:
        return None
    try:
        seen, walkable = await Walker(Walk(site, ""), tab).load(url)
    except Interrupted:
        return None
    is_elsewhere = left_the_page_as_it_was(seen) and not same_page(seen.after.url, url)
    return seen.after if walkable and not is_elsewhere else None


async def _visit(
    entry: IndexedRoute, route_index: RouteIndex, site: Site, tab: Tab, open_menus: bool, keep: bool
) -> None:
    walk = Walk(site, entry.pattern)
    keep = keep and len(site.sweep.crawled) < _KEPT_LOADS and not site.sweep.router_pages
    walker = Walker(walk, tab, for_the_cache=keep)
    reason = None
    # One record may be broken or redirect, while the route is sound.
    for address in route_index.examples(entry)[: 2 if has_parameter(entry.pattern) else 1]:
        url = site.origin + address
        # Without `open_menus` a sweep follows, which waits for a page that is slow to draw.
        try:
            seen, walkable = await walker.load(url, short_wait=not open_menus)
        except Interrupted:  # it stays a route, and the sweep tells why it cannot be tested
            continue
        reason = (entry.is_guessed and _why_guess_failed(seen)) or why_no_route(seen, url, site)
        if reason and walkable:
            walk.add_links([FoundLink(seen.after.url, url)])
        if walkable and not reason:
            route_index.describe(entry, seen.after)
            walker.move_results.enter((seen.step,), seen)
            site.sweep.crawled += [seen] if keep else []
            if open_menus:
                walk.deadline = math.inf
                await walker.run(until=lambda: walk.made >= _MENU_MOVES)
            break
    if reason:
        route_index.exclude(entry, reason)
    await route_index.add_links(walk.links.values(), partial(load_page, site, tab))


def _why_guess_failed(seen: Observation) -> str | None:
    """With no link to promise a page, a 4xx is no bug: the route may be off, or want a query."""
    status = (seen.documents[-1].status or 0) if seen.documents else 0
    return f"nothing links to it, and it answers {status}" if 400 <= status < 500 else None
