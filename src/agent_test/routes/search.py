"""Finds an app's routes: by a crawl, from a list, behind checkpoints, or during the sweep."""

import asyncio
import math
import time
from collections.abc import Callable, Container, Sequence
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.engine import Engine, raising_first_error
from agent_test.engine.site import Site
from agent_test.model.events import Notice
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import is_open, key_of, route_path
from agent_test.model.recordings import Checkpoint
from agent_test.model.routes import Discovery
from agent_test.model.steps import navigate
from agent_test.routes.checkpoints import add_steps_to_new_routes, with_checkpoints
from agent_test.routes.crawl import crawl, load_page
from agent_test.routes.index import RouteIndex
from agent_test.routes.listed import learn_naming, listed_addresses, listed_routes, patterns_among
from agent_test.routes.sitemap import sitemap_urls
from agent_test.routes.source.merging import SourceMerger
from agent_test.routes.source.reading import read_source, summary_of
from agent_test.routes.source.tree import SourceTree
from agent_test.sweep.links import FoundLink, links_on
from agent_test.sweep.no_route import why_no_route
from agent_test.sweep.route import Store, Swept
from agent_test.sweep.run_store import RunStore
from agent_test.sweep.workers import worker_tabs

# After this long, the first pass of a sweep of all routes takes over. It loses no route by that.
_HAND_OVER_SECONDS = 45.0


async def discover(
    engine: Engine, listed: Sequence[str] = (), *, open_menus: bool, keep_loads: bool = False
) -> Discovery:
    """The routes of the `listed` addresses and patterns, or else all that a crawl finds.

    `open_menus` is not needed before a sweep of all routes, which opens them by itself. With
    `keep_loads`, that sweep judges the crawl's loads.
    """
    if listed:
        return await engine.retry_on_crash(partial(_from_list, engine, listed))
    return await engine.retry_on_crash(
        partial(_crawl, engine, open_menus=open_menus, keep_loads=keep_loads)
    )


async def discover_checkpoints(engine: Engine, checkpoints: Sequence[Checkpoint]) -> Discovery:
    """The checkpoints' routes, which have `ways`, among those that links lead to."""
    site, tab = engine.site, (await worker_tabs(engine))[0]
    route_index, links = RouteIndex(site), [FoundLink(engine.url), *links_on(engine.home.after)]
    with raising_first_error(site.masker):
        for path in dict.fromkeys(route_path(each.snapshot.url) for each in checkpoints):
            if page := await load_page(site, tab, site.origin + path):
                links += links_on(page)
        await route_index.add_links(links, partial(load_page, site, tab))
    return with_checkpoints(route_index, checkpoints, site)


def route_collector(
    site: Site,
    run_store: RunStore,
    in_flight: Container[str],
    may_merge: Callable[[str], bool] = lambda _: False,
    scope: Container[str] | None = None,
) -> Store:
    """For `sweep_routes`: adds the links that the sweep of a route has met to the route map.

    `may_merge` tells whether the store can drop a route that proves to be a part of another.
    With a `scope`, which the routes that are met do not join, no page outside it is loaded.
    """
    route_index = RouteIndex(site, run_store.known())
    opened: str | None = None  # in flight, but only loaded
    route_index.distances.start_at(site.origin + site.start_path)
    for load in site.sweep.crawled:
        route_index.see(load.after)
    route_index.may_merge = lambda path: (
        (path not in in_flight or path == opened) and may_merge(path)
    )

    def stays(path: str, loads: Sequence[Observation]) -> bool:
        """Holds a route's first loads to the rules of the crawl."""
        nonlocal opened
        if (entry := route_index.entries.get(key := key_of(path))) is None:
            return True
        reasons = [why_no_route(each, each.step.target or "", site) for each in loads]
        opened = path
        if not reasons[-1] and not got_an_http_error(loads[-1]):
            route_index.describe(entry, loads[-1].after)
        elif reasons[-1] and all(reasons) and route_index.may_exclude(key):
            route_index.exclude(entry, reasons[-1])
        opened = None
        return key in route_index.entries

    async def collect(swept: Swept, tab: Tab) -> None:
        def is_wanted(url: str) -> bool:
            return scope is None or bool(swept.ways) or site.patterns.pattern(url) in scope

        def needs_no_look(link: FoundLink) -> bool:
            """Unless their pages are compared, the slugs of a list would each become a route."""
            is_listed = link.row and not link.in_navigation
            return not is_listed or any(map(is_open, site.patterns.key(link.url)))

        async def load(url: str) -> Snapshot | None:
            return await load_page(site, tab, url) if is_wanted(url) else None

        if not (swept.first_loads and stays(swept.result.route, swept.first_loads)):
            links = (each for each in swept.links if is_wanted(each.url) or needs_no_look(each))
            await route_index.add_links(links, load)
        found = route_index.discovery(changes_only=True)
        if swept.ways:
            add_steps_to_new_routes(
                found, {route.path for route in run_store.known().routes}, swept.ways, site
            )
        found.limits = [*found.limits, *map(site.masker.text, sorted(site.rate_limiter.notes))]
        run_store.join(found)

    return collect


async def _from_list(engine: Engine, listed: Sequence[str]) -> Discovery:
    addresses = listed_addresses(listed, engine.site)
    patterns = patterns_among(addresses, engine.settings.parameters)
    crawled = [] if all(patterns.values()) else (await _crawl(engine, open_menus=True)).routes

    async def load(url: str) -> Snapshot | None:
        return await load_page(engine.site, (await worker_tabs(engine))[0], url)

    await learn_naming(addresses, links_on(engine.home.after), engine.site, load)
    return listed_routes(addresses, patterns, engine.site, crawled)


async def _crawl(engine: Engine, *, open_menus: bool, keep_loads: bool = False) -> Discovery:
    site, settings = engine.site, engine.settings
    site.sweep.crawled.clear()
    tabs = await worker_tabs(engine)
    route_index = RouteIndex(site)
    merger = await _source_routes(engine)
    route_index.distances.start_at(engine.url, engine.home.after.url)
    route_index.add(FoundLink(engine.url))
    await route_index.add_links(links_on(engine.home.after), partial(load_page, site, tabs[0]))
    # Shards must agree on the routes, and the source is held against all that links lead to.
    hands_over = not (open_menus or settings.is_part or merger)
    seconds = min(
        (not settings.is_part and site.limits.crawl_seconds) or math.inf,
        _HAND_OVER_SECONDS if hands_over else math.inf,
        (settings.max_minutes or math.inf) * 60 / 3,
    )
    go_on = partial(crawl, route_index, site, tabs, keep_loads=keep_loads)
    deadline = time.monotonic() + seconds
    await go_on(open_menus=open_menus, deadline=deadline)
    # The sitemap comes second, as only the pages' own lists show which paths are slugs.
    if not site.contains(tabs[0].snapshot.url):
        await tabs[0].perform(navigate(engine.url))
    mapped = await sitemap_urls(tabs[0], site, route_index.limits)
    await route_index.add_links(map(FoundLink, mapped), partial(load_page, site, tabs[0]))
    if not await go_on(open_menus=open_menus, deadline=deadline) and open_menus:
        limit = "limits.crawl_seconds" if seconds == site.limits.crawl_seconds else "--max-minutes"
        route_index.limits.append(f"the crawl stopped after {seconds:g} s ({limit})")
    if merger is None:
        return route_index.discovery()
    deadline = time.monotonic() + seconds
    while merger.add_unlinked(route_index):
        await go_on(open_menus=False, deadline=deadline)
    return merger.finish(route_index)


async def _source_routes(engine: Engine) -> SourceMerger | None:
    site, settings = engine.site, engine.settings
    if (folder := settings.source) is None:
        return None
    reading = settings.source_reading or await asyncio.to_thread(
        lambda: read_source(SourceTree(folder))
    )
    links = [link.url for link in links_on(engine.home.after) if site.contains(link.url)]
    merger = SourceMerger(reading, site, settings.parameters, [engine.url, *links])
    site.emit(Notice(summary_of(merger.routes, folder)))
    return merger
