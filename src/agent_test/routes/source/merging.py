"""Joins the routes from source to those of a crawl."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from agent_test.config.settings import Parameters
from agent_test.engine.site import Site
from agent_test.model.patterns import is_parameter, route_path, segments_of
from agent_test.model.routes import Discovery, ExcludedPath
from agent_test.model.source_routes import SourceReading, SourceRoute
from agent_test.model.text import split_words
from agent_test.policy import lexicon
from agent_test.routes.filling import from_config, from_links
from agent_test.routes.index import RouteIndex
from agent_test.routes.source.pages import folds, listing_of, serving, why_no_page
from agent_test.sweep.links import FoundLink


def as_served(routes: Sequence[SourceRoute], base: str, seen: Sequence[str]) -> list[SourceRoute]:
    """The routes of the apps that the addresses in `seen` belong to, under their base path."""
    served: list[SourceRoute] = []
    scores: Counter[tuple[str, str]] = Counter()
    for app in dict.fromkeys((route.app, route.framework) for route in routes):
        own = [
            replace(route, path=quote(route.path, safe="/:*#!%@+,;=~()'$&"))
            for route in routes
            if (route.app, route.framework) == app
        ]
        if not any(f"{route.path}/".startswith(base) for route in own):
            own = [replace(route, path=base + route.path[1:]) for route in own]
        telling = [r for r in own if r.kind == "page" and not all(map(_is_open, _below(r, base)))]
        scores[app] = sum(next(serving(address, telling), None) is not None for address in seen)
        served += own
    best = max(scores.values(), default=0)
    return [route for route in served if 2 * scores[route.app, route.framework] >= best]


def _below(route: SourceRoute, base: str) -> tuple[str, ...]:
    return segments_of(route.path.removeprefix(base))


def _is_open(segment: str) -> bool:
    return is_parameter(segment) or segment == "#"


class SourceMerger:
    """Adds the pages that the source declares to a crawl, and names their source files."""

    def __init__(
        self, reading: SourceReading, site: Site, parameters: Parameters, seen: Sequence[str]
    ) -> None:
        self._site = site
        self._parameters = parameters
        self._gaps = reading.gaps
        served = as_served(reading.routes, site.base, seen)
        self.routes = [route for route in served if site.contains(site.origin + route.path)]
        self._pages = [route for route in self.routes if route.kind == "page"]
        self._tried: set[str] = set()
        site.patterns.adopt(page.path for page in self._pages if folds(page.path))

    def add_unlinked(self, index: RouteIndex) -> bool:
        """Gives the crawl the pages that it has not met. True if there were any."""
        site, before = self._site, len(self._tried)
        seen = [
            (entry.pattern, address)
            for entry in index.entries.values()
            for address in index.examples(entry)
        ]
        for page in self._pages:
            if page.path in self._tried or _why_not_opened(page) or self._is_met(page, index):
                continue
            addresses = [page.path]
            if ":" in page.path:
                addresses = from_config(page.path, self._parameters) or from_links(page.path, seen)
            for address in addresses:
                self._tried.add(page.path)
                index.add(FoundLink(site.origin + address, guessed=True))
        return len(self._tried) > before

    def finish(self, index: RouteIndex) -> Discovery:
        found, key = index.discovery(), self._site.patterns.key
        listed = {route.path: route for route in listing_of(SourceReading(self._pages)).routes}
        for route in found.routes:
            page = next(serving(route.examples[0], self._pages), None) if route.examples else None
            route.source = listed[page.path].source if page and page.path in listed else None
        left_out = {key(each.path) for each in found.excluded}
        categories = {route.category for route in found.routes}
        for page in self._pages:
            if (folds(page.path) and key(page.path) in left_out) or self._is_met(page, index):
                continue
            left_out.add(key(page.path))
            reason = _why_not_opened(page)
            if page.path.count(":") != page.path.count("/:"):  # the sweep would load it as written
                reason = reason or "no address is known for it"
            if reason:
                found.excluded.append(ExcludedPath(path=page.path.replace("*", ""), reason=reason))
            elif page.path not in self._tried and len(found.routes) < self._site.limits.routes:
                route = listed[page.path]
                route.path = route.path.replace("*", "")
                route.category = route.category if route.category in categories else "General"
                found.routes.append(route)
        found.limits = [*found.limits, *self._gaps]
        return found

    def _is_met(self, page: SourceRoute, index: RouteIndex) -> bool:
        if folds(page.path):
            return self._site.patterns.key(page.path) in index.entries
        fitting = (next(serving(p.pattern, self._pages), None) for p in index.entries.values())
        return any(each is page for each in fitting)


def _why_not_opened(page: SourceRoute) -> str | None:
    """No label tells what opening it does, so its last word is asked, as for a hidden link."""
    names = [each for each in segments_of(route_path(page.path)) if not is_parameter(each)]
    last = " ".join(split_words(names[-1])) if names else ""
    if reason := why_no_page(page):
        return reason
    if " " in last and (lexicon.is_destructive(last) or lexicon.changes_session(last)):
        return "may change data when opened"
    return None
