"""Finds an app's routes: by a crawl with its sitemap and its source, or from a list."""

import asyncio
import math
import time
from collections.abc import (
    Awaitable,
    Callable,
    Sequence,
)
from functools import partial

from agent_test.browser.tab import Tab
from agent_test.config.settings import Settings
from agent_test.engine.access import Access
from agent_test.engine.site import Site
from agent_test.model.events import Notice
from agent_test.model.observation import Observation
from agent_test.model.routes import Discovery
from agent_test.model.steps import navigate
from agent_test.routes.crawl import crawl, peek
from agent_test.routes.index import RouteIndex
from agent_test.routes.listed import listed_addresses, listed_routes, patterns_among
from agent_test.routes.sitemap import sitemap_urls
from agent_test.routes.source.merging import Merger
from agent_test.routes.source.reading import read_source, summary_of
from agent_test.routes.source.tree import SourceTree
from agent_test.sweep.links import FoundLink, leads_on

_CRAWL_SECONDS = 60.0  # before a sweep of all routes, which meets the rest by itself
_SHARD_CRAWL_SECONDS = 1800.0


class RouteSearch:
    def __init__(
        self,
        settings: Settings,
        access: Access,
        site: Site,
        home: Observation,
        workers: Callable[[], Awaitable[list[Tab]]],
    ) -> None:
        self._settings = settings
        self._access = access
        self._site = site
        self._home = home
        self._workers = workers

    async def by_crawl(self, scout: bool) -> Discovery:
        site = self._site
        tabs = await self._workers()
        route_index = RouteIndex(site)
        merger = await self._source_routes()
        route_index.distances.start_at(self._access.url, self._home.after.url)
        route_index.add(FoundLink(self._access.url))
        await route_index.absorb(leads_on(self._home.after), partial(peek, site, tabs[0]))
        seconds = min(site.limits.crawl_seconds, math.inf if scout else _CRAWL_SECONDS)
        if self._settings.is_part:  # crawls that are cut short would differ from shard to shard
            seconds = max(site.limits.crawl_seconds, _SHARD_CRAWL_SECONDS)
        if self._settings.max_minutes:
            seconds = min(seconds, self._settings.max_minutes * 60 / 3)
        deadline = time.monotonic() + seconds
        await crawl(route_index, site, tabs, scout=scout, seconds=seconds)
        # The sitemap comes second, as only the pages' own lists show which paths are slugs.
        if not site.holds(tabs[0].snapshot.url):
            await tabs[0].perform(navigate(self._access.url))
        mapped = await sitemap_urls(tabs[0], site, route_index.limits)
        await route_index.absorb(map(FoundLink, mapped), partial(peek, site, tabs[0]))
        whole = await crawl(
            route_index, site, tabs, scout=scout, seconds=deadline - time.monotonic()
        )
        if scout and not whole:
            route_index.limits.append(
                f"the crawl stopped after {seconds:g} s (limits.crawl_seconds)"
            )
        if merger is None:
            return route_index.discovery()
        deadline = time.monotonic() + seconds
        while merger.add_unlinked(route_index):
            await crawl(route_index, site, tabs, scout=False, seconds=deadline - time.monotonic())
        return merger.finish(route_index)

    async def _source_routes(self) -> Merger | None:
        if (folder := self._settings.source) is None:
            return None
        reading = self._settings.source_reading or await asyncio.to_thread(
            lambda: read_source(SourceTree(folder))
        )
        links = [lead.url for lead in leads_on(self._home.after) if self._site.holds(lead.url)]
        merger = Merger(reading, self._site, self._settings.parameters, [self._access.url, *links])
        self._site.emit(Notice(summary_of(merger.routes, folder)))
        return merger

    async def from_list(self, listed: Sequence[str]) -> Discovery:
        addresses = listed_addresses(listed, self._site)
        patterns = patterns_among(addresses, self._settings.parameters)
        crawled = [] if all(patterns.values()) else (await self.by_crawl(scout=True)).routes
        return listed_routes(addresses, patterns, self._site, crawled)
