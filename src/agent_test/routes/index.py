"""The routes known so far, each with the addresses that were seen for it."""

import math
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

from agent_test.engine.exclusions import exclusion
from agent_test.engine.site import Site
from agent_test.model.page import Snapshot
from agent_test.model.patterns import PARAMETER, Segments, query_of, route_path, segments_of
from agent_test.model.routes import Discovery, ExcludedPath, PageType, Route
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of
from agent_test.routes.families import (
    LinkFamily,
    are_sections,
    built_alike,
    families_among,
    may_be_record,
)
from agent_test.routes.prominence import Distances, is_in_plain_sight, most_prominent_first
from agent_test.sweep.links import FoundLink

_MAX_LINKS_KEPT = 300  # for one route, to choose its examples from
_MAX_EXCLUDED = 5000
# For a route whose addresses hold tokens:
_MAX_LINKS_TRIED = 10
_MAX_CLICK_PATHS = 3
_MAX_CLICKS = 3  # in one of those
_ACTIONS = {
    "create": r"^(create|add|new)\b",
    "edit": r"^(edit|change)\b",
    "delete": r"^(delete|remove)\b",
    "export": r"^(export|download)\b",
    "search": r"^search\b",
}


@dataclass
class IndexedRoute:
    """A route while it is being discovered, with the links that lead to it."""

    pattern: str
    links: dict[str, FoundLink] = field(default_factory=dict)  # by address
    page_type: PageType | None = None
    actions: list[str] = field(default_factory=list)
    is_final: bool = False  # it is in the route map, so its pattern stays as it is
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
        self.distances = Distances()
        self._site = site
        self._is_full = False  # a route was left out for `limits.routes`
        self._excluded: dict[Segments, ExcludedPath] = {}
        self._compared: set[Segments] = set()
        self._children: Counter[Segments] = Counter()
        self._changed: set[Segments] = set()
        self._base_length = len(segments_of(site.base))
        self._categories = {route.category for route in known.routes} if known else set()
        for route in known.routes if known else ():
            links = {a: FoundLink(site.origin + a, guessed=route.guessed) for a in route.examples}
            self.entries[site.patterns.key(route.path)] = IndexedRoute(
                route.path, links, is_final=True
            )
        for excluded in known.excluded if known else ():
            self._excluded[site.patterns.key(excluded.path)] = excluded

    async def add_links(
        self, links: Iterable[FoundLink], load: Callable[[str], Awaitable[Snapshot | None]]
    ) -> None:
        """Adds each link to its route. `load` opens a page, to tell records from sections."""
        site, patterns = self._site, self._site.patterns
        links = [link for link in links if site.contains(link.url)]
        links = [link for link in links if not link.is_unsafe or exclusion(link.url)]
        for link in links:
            if link.in_navigation:
                self._fold_secret_in(link.url)
            if link.in_navigation and not patterns.folds_below(patterns.key(link.url)[:-1]):
                patterns.keep(patterns.pattern(link.url))
        pages = [link for link in links if may_be_record(link) and not exclusion(link.url)]
        while family := next(
            (
                each
                for each in families_among(pages, patterns, self._base_length)
                if each.prefix not in self._compared and not patterns.folds_below(each.prefix)
            ),
            None,
        ):
            self._compared.add(family.prefix)
            if await _are_records(family, load):
                self._fold(family.prefix)
        for link in links:
            self.add(link)

    def add(self, link: FoundLink) -> None:
        """Adds a link to its route, or lists its address as excluded, without opening a page."""
        patterns, limits = self._site.patterns, self._site.limits
        key = patterns.key(link.url)
        entry = self.entries.get(key)
        if key in self._excluded or (entry and len(entry.links) >= _MAX_LINKS_KEPT):
            return
        if entry is None and self._is_full and len(self.entries) >= limits.routes:
            return  # at once, as a list may bring many thousands more
        if entry is None and self._fold_secret_in(link.url):
            self.add(link)
            return
        if reason := exclusion(link.url):
            if len(self._excluded) >= _MAX_EXCLUDED:
                self._note_limit(f"only {_MAX_EXCLUDED} excluded addresses are listed")
            elif entry is None and not _is_excluded_for_its_query(link.url):
                self._excluded[key] = ExcludedPath(path=patterns.pattern(link.url), reason=reason)
            return
        if entry is None:
            if len(self.entries) >= limits.routes:
                self._is_full = True
                self._note_limit(self.route_limit)
                return
            if not link.in_navigation and len(key) > self._base_length + 1 and key[-1] != PARAMETER:
                self._children[key[:-1]] += 1
                if self._children[key[:-1]] == limits.sibling_routes + 1:
                    self._note_limit(
                        f"over {limits.sibling_routes} pages below /{'/'.join(key[:-1])} were "
                        "taken for records of one route (limits.sibling_routes)"
                    )
                    self._fold(key[:-1])
                    key = patterns.key(link.url)
            entry = self.entries.setdefault(key, IndexedRoute(patterns.pattern(link.url)))
        redirected = link.source is not None and patterns.key(link.source) in self._excluded
        entry.distance = min(entry.distance, self.distances.follow(link, redirected=redirected))
        if link.source and is_in_plain_sight(link):
            entry.linked_by.add(patterns.key(link.source))
        address = _without_anchor(address_of(link.url))
        if self._holds_secret(address) and not self._holds_secret(route_path(address)):
            address = route_path(link.url)
        # A page's own links to its filters and sorts are left to the sweep of that page.
        own = link.source is not None and route_path(link.source) == route_path(link.url)
        if not (own and entry.links):
            if link.source and address in entry.links and entry.links[address].guessed:
                del entry.links[address]
            if address not in entry.links:
                self._changed.add(key)
            entry.links.setdefault(address, link)

    def exclude(self, entry: IndexedRoute, reason: str) -> None:
        for key in [key for key, each in self.entries.items() if each is entry]:
            del self.entries[key]
            self._excluded[key] = ExcludedPath(path=entry.pattern, reason=reason)

    def describe(self, entry: IndexedRoute, page: Snapshot) -> None:
        """Notes the route's page type and its usual actions, from one of its pages."""
        own = [control for control in page.controls if not control.shared]
        names = [control.name.lower() for control in own]
        entry.actions = [
            action for action, verb in _ACTIONS.items() if any(re.match(verb, n) for n in names)
        ]
        if page.info.has_table:
            opens = any(c.row and c.row.tabular and (c.href or c.role == "row") for c in own)
            entry.page_type = "list+detail" if opens else "list"

    def discovery(self, *, changes_only: bool = False) -> Discovery:
        """The routes so far, in the order to test them. Their patterns no longer change."""
        keys = [key for key in self.entries if not changes_only or key in self._changed]
        keys = most_prominent_first(
            {key: self.entries[key].distance for key in keys},
            {key: len(self.entries[key].linked_by) for key in keys},
        )
        sections = Counter(self._section(key) for key in self.entries)
        routes = [self._route(key, sections) for key in keys]
        for key in keys:
            self.entries[key].is_final = True
            self._site.patterns.keep(self.entries[key].pattern)
        self._changed.clear()
        excluded = sorted(self._excluded.values(), key=lambda each: each.path)
        return Discovery(routes=routes, excluded=excluded, limits=self.limits)

    def examples(self, entry: IndexedRoute) -> list[str]:
        """Addresses to test: one for each kind of row, the ends of the list, and some between."""
        by_path: dict[str, list[str]] = {}
        for address in sorted(entry.links, key=lambda each: "?" in each):
            by_path.setdefault(route_path(address), []).append(address)
        plain = [addresses[0] for addresses in by_path.values()]
        traits: set[tuple[str, str]] = set()
        one_of_each = plain[:1]
        for address in plain:
            row = entry.links[address].row
            own = {(row.list, trait) for trait in row.traits} if row else set()
            if own - traits:
                one_of_each.append(address)
                traits |= own
        most = self._site.limits.examples_per_route
        spread = plain[-1:] + plain[:: max(1, len(plain) // most)] + plain
        # With a record in the query (`/view?id=7`), one path has many examples.
        queries: Counter[frozenset[str]] = Counter()
        extra = []
        for address in (each for addresses in by_path.values() for each in addresses[1:]):
            names = frozenset(name for name, _ in query_of(address))
            queries[names] += 1
            if queries[names] <= (5 if entry.links[address].row and len(by_path) == 1 else 1):
                extra.append(address)
        chosen = list(dict.fromkeys(one_of_each + spread))[
            : max(1, most - min(len(extra), most // 4))
        ]
        return (chosen + extra)[:most]

    def _note_limit(self, limit: str) -> None:
        if limit not in self.limits:
            self.limits.append(limit)

    def _holds_secret(self, address: str) -> bool:
        return self._site.masker.address(address) != address

    def _fold_secret_in(self, url: str) -> bool:
        """Makes a parameter of a token in the path, or it would name the route and its files."""
        key = self._site.patterns.key(url)
        path = "/" + "/".join(key)
        masked = segments_of(self._site.masker.address(path))
        at = next((at for at, each in enumerate(masked) if each != key[at]), None)
        if at is None or self._site.patterns.folds_below(key[:at]):
            return False
        self._fold(key[:at])
        return True

    def _clicks_to(self, entry: IndexedRoute, levels: int = _MAX_CLICKS) -> Iterator[list[Step]]:
        """Steps that reach a route whose address holds a token, which may not be stored."""
        for link in islice(entry.links.values(), _MAX_LINKS_TRIED if levels else 0):
            if not (link.source and link.control) or link.control.floating:
                continue
            click = self._site.masker.record(Step(action="click", locator=link.control.locator()))
            if click.locator != link.control.locator():
                continue
            if not self._holds_secret(start := address_of(link.source)):
                yield [navigate(start), click]
            elif (
                source := self.entries.get(self._site.patterns.key(start))
            ) and source is not entry:
                yield from (
                    [*steps, click] for steps in islice(self._clicks_to(source, levels - 1), 1)
                )

    def _fold(self, prefix: Segments) -> None:
        """Makes a parameter of the segment after `prefix`, and sorts the links again."""
        patterns = self._site.patterns
        patterns.fold_below(prefix)
        for key, entry in list(self.entries.items()):
            if not entry.is_final and patterns.key(entry.pattern) != key:
                del self.entries[key]
                for link in entry.links.values():
                    self.add(link)
        for key, excluded in list(self._excluded.items()):
            if patterns.key(excluded.path) != key:
                del self._excluded[key]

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
        return Route(
            path=entry.pattern,
            category=section if grouped else "General",
            page_type=page_type_of(key[self._base_length :]) or entry.page_type or "tool",
            parent=next((parent.pattern for parent in parents if parent), None),
            known_actions=entry.actions,
            examples=[each for each in addresses if each not in secret],
            secret_examples=secret,
            clicks=list(
                islice(self._clicks_to(entry), _MAX_CLICK_PATHS if secret == addresses else 0)
            ),
            linked_from=self._site.masker.address(route_path(source)) if source else None,
            guessed=entry.is_guessed,
        )


async def _are_records(
    family: LinkFamily, load: Callable[[str], Awaitable[Snapshot | None]]
) -> bool:
    urls = family.urls
    pages: list[Snapshot] = []
    for url in dict.fromkeys((urls[0], urls[-1], urls[len(urls) // 2])):
        if page := await load(url):
            if are_sections(family, page):
                return False
            pages.append(page)
            if built_alike(family, pages):
                return True
    return False


def _is_excluded_for_its_query(url: str) -> bool:
    return "?" in url and exclusion(url.partition("?")[0]) is None


def _without_anchor(address: str) -> str:
    path, _, fragment = address.partition("#")
    return address if fragment.startswith(("/", "!/")) else path


@lru_cache(maxsize=20_000)
def section_of(key: Segments) -> str:
    own = [each for each in key if "#" not in each and each != PARAMETER]
    return re.sub(r"[\W_]+", " ", unquote(own[0])).strip().title() if own else ""


def page_type_of(key: Segments) -> PageType | None:
    last = key[-1].lower() if key else ""
    if last in ("new", "add", "create"):
        return "create"
    if PARAMETER in key[-2:]:
        return "detail"
    if any(each.lower() in ("settings", "preferences", "profile", "account") for each in key):
        return "settings"
    if last in ("", "dashboard", "home", "overview"):
        return "dashboard"
    return None
