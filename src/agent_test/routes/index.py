"""The routes known so far, each with the addresses that were seen for it."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from agent_test.engine.exclusions import exclusion
from agent_test.engine.site import Site
from agent_test.model.page import Snapshot
from agent_test.model.patterns import (
    REST,
    Segments,
    fold_ids,
    is_open,
    key_of,
    path_part,
    route_path,
    segments_of,
    spelled_like,
)
from agent_test.model.routes import Discovery, ExcludedPath, PageType, Route
from agent_test.model.urls import address_of
from agent_test.routes.depths import fold_anchors
from agent_test.routes.descriptions import actions_on, list_type_of, page_type_of, section_of
from agent_test.routes.examples import choose_examples, clicks_to
from agent_test.routes.folding import Folding
from agent_test.routes.keys import Keys
from agent_test.routes.members import Members
from agent_test.routes.outlines import Load, Outline
from agent_test.routes.prominence import Distances, is_in_plain_sight, most_prominent_first
from agent_test.routes.query_pages import QueryPages
from agent_test.routes.twins import are_one_page, twins_of
from agent_test.sweep.links import FoundLink

_MAX_LINKS_KEPT = 300  # for one route, to choose its examples from
_MAX_EXCLUDED = 5000
_MAX_LOOK_ALIKES = 500  # for one route


@dataclass
class IndexedRoute:
    """A route while it is being discovered, with the links that lead to it."""

    pattern: str
    links: dict[str, FoundLink] = field(default_factory=dict)  # by address
    page_type: PageType | None = None
    actions: list[str] = field(default_factory=list)
    same_as: list[str] = field(default_factory=list)  # patterns that show its very page
    is_final: bool = False  # it is in the route map
    is_stated: bool = False  # by the user or the source, so its pattern stays as it is
    visited: bool = False
    linked_by: set[Segments] = field(default_factory=set)  # routes that show a link to it
    distance: float = math.inf  # from the start page

    @property
    def is_guessed(self) -> bool:
        return bool(self.links) and all(link.guessed for link in self.links.values())


class RouteIndex:
    """Sorts links into routes: `/orders/7` and `/orders/8` become `/orders/:id`."""

    def __init__(self, site: Site, known: Discovery | None = None) -> None:
        self.entries: dict[Segments, IndexedRoute] = {}
        self.limits: list[str] = []
        self.route_limit = f"the limit of {site.limits.routes} routes was reached (limits.routes)"
        self.distances = Distances(site.patterns)
        # Whether a route of the map may still be folded into another, as its sweep has not begun.
        self.may_merge: Callable[[str], bool] = lambda _: False
        self._site = site
        self._is_full = False  # a route was left out for `limits.routes`
        self._excluded: dict[Segments, ExcludedPath] = {}
        self._excluded_before: set[Segments] = set()
        self._children: Counter[Segments] = Counter()
        self._changed: set[Segments] = set()
        self._merged: list[str] = []
        self._described: dict[Segments, Outline] = {}  # the page of each route that was visited
        self._has_outdated = False  # a route could not be folded, as it was being swept
        self._base_length = len(segments_of(site.base))
        known = known or Discovery()
        self._categories = {route.category for route in known.routes}
        self._keys = Keys(site.patterns, known.routes)
        self._members = Members(self._keys, self._base_length)
        self._folding = Folding(self._members, site.limits.sibling_routes, self._note_crowd)
        self._query_pages = QueryPages(self._keys, self._members.outlines, self._holds_secret)
        self._comparing = asyncio.Lock()
        for route in known.routes:
            self._restore(route)
        for excluded in known.excluded:
            site.patterns.add_key(key := key_of(fold_ids(excluded.path)))
            self._excluded[key] = excluded
            self._excluded_before.add(key)

    def _restore(self, route: Route) -> None:
        origin, unseen = self._site.origin, set(route.unseen)
        links = {
            each: FoundLink(origin + each, guessed=route.guessed, hidden=each in unseen)
            for each in (*route.examples, *route.look_alikes)
        }
        is_stated = bool(route.source or route.ways or not route.examples)
        self._site.patterns.keep(route.path)
        self.entries[key_of(route.path)] = IndexedRoute(
            route.path, links, same_as=list(route.same_as), is_final=True, is_stated=is_stated
        )
        self._members.remember(origin + each for each in route.examples[:2])
        self._members.doubtful.update(origin + each for each in route.look_alikes)

    async def add_links(self, links: Iterable[FoundLink], load: Load) -> None:
        """Adds each link to its route. `load` opens a page, to tell records from other pages."""
        links = [link for link in links if self._site.contains(link.url)]
        links = [link for link in links if not link.is_unsafe or exclusion(link.url)]
        async with self._comparing:
            members, changes = self._members, self._members.changes
            for link in links:
                if link.in_navigation:
                    self._fold_secret_in(link.url)
                    self._spare_section(link.url)
            pages = [link for link in links if not exclusion(link.url)]
            members.note(pages)
            await fold_anchors(pages, members, load)
            await self._folding.settle(load)
            split = await self._query_pages.learn(pages, load)
            for path in split:
                entries = (each for key, each in self.entries.items() if path_part(key) == path)
                again = [link for each in entries for link in each.links.values()]
                again += [*self._query_pages.links_to(path), *pages]
                members.split(path, again)
                links += again
            await self._folding.settle(load)
            if members.changes != changes or self._has_outdated:
                links = self._take_out_moved(split) + links
            for link in links:
                self._add(link)

    def add(self, link: FoundLink) -> None:
        """Adds a link to its route, or lists its address as excluded, without opening a page."""
        key, most = self._key(link.url), self._site.limits.sibling_routes
        is_known = key in self.entries or self._site.patterns.has(key)
        is_new = not (is_known or exclusion(link.url))
        if is_new and len(key) > self._base_length + 1 and not is_open(key[-1]):
            self._children[key[:-1]] += 1
            if self._children[key[:-1]] == most + 1:
                self._fold_unseen(key[:-1])
        if self._children[key[:-1]] > most:
            self._members.doubtful.add(link.url)
        self._add(link)

    def see(self, page: Snapshot) -> None:
        """Notes how a page that has been loaded is built, which saves loading it to compare."""
        self._members.see(page)
        self._described[self._key(page.url)] = Outline.of(page)

    def _key(self, url: str) -> Segments:
        """A pattern that has to stay as it is goes before a looser one that the address fits."""
        patterns = self._site.patterns
        key, known = patterns.main_twin(self._keys.key(url)), patterns.key(url)
        stays = known != key and self._site.patterns.has(known)
        return known if stays and _looseness(known) < _looseness(key) else key

    def _add(self, link: FoundLink) -> None:
        patterns, limits = self._site.patterns, self._site.limits
        key = self._key(link.url)
        entry = self.entries.get(key)
        is_doubtful = link.url in self._members.doubtful
        if key in self._excluded or (
            entry and len(entry.links) >= _MAX_LINKS_KEPT + is_doubtful * _MAX_LOOK_ALIKES
        ):
            return
        if entry is None and self._is_full and len(self.entries) >= limits.routes:
            return  # at once, as a list may bring many thousands more
        if entry is None and self._fold_secret_in(link.url):
            self._add(link)
            return
        if reason := exclusion(link.url):
            if len(self._excluded) >= _MAX_EXCLUDED:
                self._note_limit(f"only {_MAX_EXCLUDED} excluded addresses are listed")
            elif entry is None and not _is_excluded_for_its_query(link.url):
                self._excluded[key] = ExcludedPath(path=self._spelled(link.url, key), reason=reason)
            return
        if entry is None:
            if len(self.entries) >= limits.routes:
                self._is_full = True
                self._note_limit(self.route_limit)
                return
            entry = IndexedRoute(self._spelled(link.url, key), is_stated=patterns.has(key))
            self.entries[key] = entry
            patterns.add_key(key)
        source = self._key(link.source) if link.source else None
        distance = self.distances.follow(link, redirected=source in self._excluded)
        entry.distance = min(entry.distance, distance)
        if source is not None and is_in_plain_sight(link):
            entry.linked_by.add(source)
        address = _without_anchor(address_of(link.url))
        is_plain = path_part(key) == key and not self._holds_secret(route_path(address))
        if is_plain and self._holds_secret(address):
            address = route_path(link.url)
        # A page's own links to its filters and sorts are left to the sweep of that page.
        own = source == key and route_path(link.source or "") == route_path(link.url)
        if own and entry.links and not any(map(is_open, key[len(path_part(key)) :])):
            return
        known = entry.links.get(address)
        is_better = known and link.source and (known.guessed or known.hidden > link.hidden)
        if known is None or is_better:
            entry.links[address] = link
            self._changed.add(key)

    def _spelled(self, url: str, key: Segments) -> str:
        patterns = self._site.patterns
        return patterns.pattern(url) if patterns.key(url) == key else spelled_like(url, key)

    def exclude(self, entry: IndexedRoute, reason: str) -> None:
        for key in [key for key, each in self.entries.items() if each is entry]:
            del self.entries[key]
            self._merged += [entry.pattern] if entry.is_final else []
            self._excluded[key] = ExcludedPath(path=entry.pattern, reason=reason)

    def may_exclude(self, key: Segments) -> bool:
        """Whether nothing is lost with a route of the map, whose page has not been seen yet."""
        return key in self.entries and self._may_move(key) and key not in self._described

    def describe(self, entry: IndexedRoute, page: Snapshot) -> None:
        """Notes what one of the route's pages shows, which may be the very page of another."""
        self.see(page)
        entry.actions, entry.page_type = actions_on(page), list_type_of(page) or entry.page_type
        if self.entries.get(key := self._key(page.url)) is not entry:
            return
        for other in list(twins_of(key, self._described.keys() & self.entries.keys())):
            pages = self._described[other], self._described[key]
            short, long = sorted((key, other), key=len)
            if key in self.entries and are_one_page((key, other), *pages):
                self._make_one(*((long, short) if self._may_move(long) else (short, long)))

    def _make_one(self, twin: Segments, kept: Segments) -> None:
        if not self._may_move(twin) or self._site.patterns.is_apart(twin):
            return
        entry = self.entries[twin]
        links = self._take_out(twin)
        for pattern in (entry.pattern, *entry.same_as):
            self.entries[kept].same_as.append(pattern)
            self._site.patterns.add_twin(key_of(pattern), kept)
        self._changed.add(kept)
        for link in links:
            self._add(link)

    def discovery(self, *, changes_only: bool = False) -> Discovery:
        """The routes so far, in the order to test them. See also `may_merge`."""
        keys = [key for key in self.entries if not changes_only or key in self._changed]
        keys = most_prominent_first(
            {key: self.entries[key].distance for key in keys},
            {key: len(self.entries[key].linked_by) for key in keys},
            {key: outline for key in keys if (outline := self._members.outline_of(key))},
        )
        sections = Counter(self._section(key) for key in self.entries)
        routes = [self._route(key, sections) for key in keys]
        for key in keys:
            self.entries[key].is_final = True
            self._site.patterns.keep(self.entries[key].pattern)
        self._changed.clear()
        excluded = sorted(self._excluded.values(), key=lambda each: each.path)
        merged, self._merged = [p for p in self._merged if key_of(p) not in self.entries], []
        return Discovery(routes=routes, excluded=excluded, limits=self.limits, merged=merged)

    def examples(self, entry: IndexedRoute) -> list[str]:
        """Addresses to test: one for each kind of row, the ends of the list, and some between."""
        return choose_examples(entry.links, self._site)

    def _note_limit(self, limit: str) -> None:
        if (limit := self._site.masker.address(limit)) not in self.limits:
            self.limits.append(limit)

    def _holds_secret(self, address: str) -> bool:
        return self._site.masker.address(address) != address

    def _note_crowd(self, prefix: Segments) -> None:
        self._note_limit(
            f"over {self._site.limits.sibling_routes} pages below /{'/'.join(prefix)} were "
            "taken for records of one route (limits.sibling_routes)"
        )

    def _fold_secret_in(self, url: str) -> bool:
        """Makes a parameter of a token in the path, or it would name the route and its files."""
        key = self._key(url)
        masked = key_of(self._site.masker.address(spelled_like(url, key)))
        at = next((at for at, (a, b) in enumerate(zip(masked, key, strict=False)) if a != b), None)
        if at is None or self._site.patterns.is_declared(key[:at]):
            return False
        self._site.patterns.fold_below(key[:at], declared=True)
        return True

    def _spare_section(self, url: str) -> None:
        """With `/:owner` in the config, `/issues` in the navigation is still a page of its own."""
        patterns, path = self._site.patterns, segments_of(fold_ids(route_path(url)))
        is_folded = patterns.rules.fold and patterns.is_declared(path[: self._base_length])
        if is_folded and not self._holds_secret(route_path(url)):
            patterns.add_key(path)

    def _fold_unseen(self, prefix: Segments) -> None:
        """Makes a parameter of the segment after `prefix`, and sorts the links again."""
        self._note_crowd(prefix)
        self._site.patterns.fold_below(prefix, declared=True)
        below = [key for key in self.entries if key[: len(prefix)] == prefix != key]
        links = [link for key in below if self._may_move(key) for link in self._take_out(key)]
        self._members.doubtful.update(link.url for link in links)
        for link in links:
            self._add(link)

    def _take_out_moved(self, split: list[Segments]) -> list[FoundLink]:
        """Takes the links that belong to another route by now out of theirs, and returns them."""
        moved, self._has_outdated = [], False
        for key, entry in list(self.entries.items()):
            own = (key, *map(key_of, entry.same_as))
            is_split = any(path_part(each) in split for each in own)
            links = list(entry.links.items())[: None if is_split else 1]
            gone = [a for a, link in links if self._keys.key_again(key, link.url) not in own]
            if len(gone) < len(links):
                moved += [entry.links.pop(address) for address in gone]
            elif gone and self._may_move(key):
                moved += self._take_out(key)
            elif gone and not entry.is_stated:
                self._has_outdated = True
        for key, excluded in list(self._excluded.items()):
            if key not in self._excluded_before and self._keys.key(excluded.path) != key:
                del self._excluded[key]
                self._site.patterns.drop_key(key)
        return moved

    def _may_move(self, key: Segments) -> bool:
        entry = self.entries[key]
        return not entry.is_stated and (not entry.is_final or self.may_merge(entry.pattern))

    def _take_out(self, key: Segments) -> list[FoundLink]:
        entry = self.entries.pop(key)
        self._site.patterns.drop_key(key)
        self._merged += [entry.pattern] if entry.is_final else []
        return list(entry.links.values())

    def _links_to(self, address: str) -> dict[str, FoundLink]:
        entry = self.entries.get(self._key(address))
        return entry.links if entry else {}

    def _section(self, key: Segments) -> str:
        return section_of(key[self._base_length :])

    def _route(self, key: Segments, sections: Counter[str]) -> Route:
        entry = self.entries[key]
        section = self._section(key)
        parents = (self.entries.get(key[:length]) for length in range(len(key) - 1, 0, -1))
        source = next((link.source for link in entry.links.values() if link.source), None)
        grouped = section and (sections[section] > 1 or section in self._categories)
        addresses = self.examples(entry)
        secret = [each for each in addresses if self._holds_secret(each)]
        all_secret = secret == addresses
        doubtful = (a for a, link in entry.links.items() if link.url in self._members.doubtful)
        look_alikes = [each for each in doubtful if not self._holds_secret(each)]
        if len(look_alikes) > _MAX_LOOK_ALIKES:
            self._note_limit(f"only {_MAX_LOOK_ALIKES} look-alikes of {entry.pattern} are loaded")
        examples = [each for each in addresses if each not in secret]
        listed = ((each, entry.links[each]) for each in dict.fromkeys(examples + look_alikes))
        return Route(
            path=entry.pattern,
            category=section if grouped else "General",
            page_type=page_type_of(key[self._base_length :]) or entry.page_type or "tool",
            parent=next((parent.pattern for parent in parents if parent), None),
            known_actions=entry.actions,
            same_as=entry.same_as,
            examples=examples,
            look_alikes=look_alikes[:_MAX_LOOK_ALIKES],
            unseen=[address for address, link in listed if link.hidden or link.guessed],
            secret_examples=secret,
            clicks=clicks_to(entry.links, self._links_to, self._site) if all_secret else [],
            linked_from=self._site.masker.address(route_path(source)) if source else None,
            guessed=entry.is_guessed,
        )


def _looseness(key: Segments) -> list[int]:
    return [is_open(each) + (each == REST) for each in key]


def _is_excluded_for_its_query(url: str) -> bool:
    return "?" in url and exclusion(url.partition("?")[0]) is None


def _without_anchor(address: str) -> str:
    path, _, fragment = address.partition("#")
    return address if fragment.startswith(("/", "!/")) else path
