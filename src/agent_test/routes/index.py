"""The routes known so far, each with the addresses that were seen for it."""

import math
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

from agent_test.engine.site import Site
from agent_test.model.page import Snapshot
from agent_test.model.patterns import PARAMETER, Segments, query_of, route_path, segments_of
from agent_test.model.routes import Discovery, Excluded, PageType, Route
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of
from agent_test.routes.exclusions import exclusion
from agent_test.routes.families import (
    Family,
    are_sections,
    built_alike,
    families_among,
    may_be_record,
)
from agent_test.routes.prominence import Distances, is_in_plain_sight, most_prominent_first
from agent_test.sweep.links import FoundLink

_MOST_LEADS = 300  # kept for one route, to choose its examples from
_MOST_EXCLUDED = 5000
# For a route whose addresses hold tokens:
_MOST_LINKS_TRIED = 10
_MOST_WAYS = 3
_MOST_CLICKS = 3  # in one way
_ACTIONS = {
    "create": r"^(create|add|new)\b",
    "edit": r"^(edit|change)\b",
    "delete": r"^(delete|remove)\b",
    "export": r"^(export|download)\b",
    "search": r"^search\b",
}


@dataclass
class IndexedRoute:
    pattern: str
    leads: dict[str, FoundLink] = field(default_factory=dict)  # by address
    page_type: PageType | None = None
    actions: list[str] = field(default_factory=list)
    settled: bool = False  # it is in the route map, so its pattern stays as it is
    visited: bool = False
    linked_by: set[Segments] = field(default_factory=set)  # routes that show a link to it
    distance: float = math.inf  # from the start page

    @property
    def is_guessed(self) -> bool:
        return bool(self.leads) and all(lead.guessed for lead in self.leads.values())


class RouteIndex:
    def __init__(self, site: Site, known: Discovery | None = None) -> None:
        self.places: dict[Segments, IndexedRoute] = {}
        self.limits: list[str] = []
        self.route_limit = f"the limit of {site.limits.routes} routes was reached (limits.routes)"
        self.distances = Distances()
        self._site = site
        self._excluded: dict[Segments, Excluded] = {}
        self._judged: set[Segments] = set()
        self._children: Counter[Segments] = Counter()
        self._changed: set[Segments] = set()
        self._base_length = len(segments_of(site.base))
        self._categories = {route.category for route in known.routes} if known else set()
        for route in known.routes if known else ():
            leads = {a: FoundLink(site.origin + a, guessed=route.guessed) for a in route.examples}
            self.places[site.folder.key(route.path)] = IndexedRoute(route.path, leads, settled=True)
        for excluded in known.excluded if known else ():
            self._excluded[site.folder.key(excluded.path)] = excluded

    async def absorb(
        self, leads: Iterable[FoundLink], load: Callable[[str], Awaitable[Snapshot | None]]
    ) -> None:
        """Files each lead under its route. `load` shows a page, to tell slugs from sections."""
        site, folder = self._site, self._site.folder
        leads = [lead for lead in leads if site.holds(lead.url)]
        leads = [lead for lead in leads if not lead.shunned or exclusion(lead.url)]
        for lead in leads:
            if lead.in_navigation:
                self._fold_secret_in(lead.url)
            if lead.in_navigation and not folder.folds_below(folder.key(lead.url)[:-1]):
                folder.keep(folder.pattern(lead.url))
        pages = [lead for lead in leads if may_be_record(lead) and not exclusion(lead.url)]
        while family := next(
            (
                each
                for each in families_among(pages, folder, self._base_length)
                if each.prefix not in self._judged and not folder.folds_below(each.prefix)
            ),
            None,
        ):
            self._judged.add(family.prefix)
            if await _are_records(family, load):
                self._fold(family.prefix)
        for lead in leads:
            self.add(lead)

    def add(self, lead: FoundLink) -> None:
        folder, limits = self._site.folder, self._site.limits
        key = folder.key(lead.url)
        place = self.places.get(key)
        if key in self._excluded or (place and len(place.leads) >= _MOST_LEADS):
            return
        if place is None and self.route_limit in self.limits and len(self.places) >= limits.routes:
            return  # at once, as a list may bring many thousands more
        if place is None and self._fold_secret_in(lead.url):
            self.add(lead)
            return
        if reason := exclusion(lead.url):
            if len(self._excluded) >= _MOST_EXCLUDED:
                self._hit(f"only {_MOST_EXCLUDED} excluded addresses are listed")
            elif place is None and not _only_its_query(lead.url):
                self._excluded[key] = Excluded(path=folder.pattern(lead.url), reason=reason)
            return
        if place is None:
            if len(self.places) >= limits.routes:
                self._hit(self.route_limit)
                return
            if not lead.in_navigation and len(key) > self._base_length + 1 and key[-1] != PARAMETER:
                self._children[key[:-1]] += 1
                if self._children[key[:-1]] == limits.sibling_routes + 1:
                    self._hit(
                        f"over {limits.sibling_routes} pages below /{'/'.join(key[:-1])} were "
                        "taken for records of one route (limits.sibling_routes)"
                    )
                    self._fold(key[:-1])
                    key = folder.key(lead.url)
            place = self.places.setdefault(key, IndexedRoute(folder.pattern(lead.url)))
        redirected = lead.source is not None and folder.key(lead.source) in self._excluded
        place.distance = min(place.distance, self.distances.along(lead, redirected=redirected))
        if lead.source and is_in_plain_sight(lead):
            place.linked_by.add(folder.key(lead.source))
        address = _without_anchor(address_of(lead.url))
        if self._holds_secret(address) and not self._holds_secret(route_path(address)):
            address = route_path(lead.url)
        # A page's own links to its filters and sorts are the walk's to try.
        own = lead.source is not None and route_path(lead.source) == route_path(lead.url)
        if not (own and place.leads):
            if lead.source and address in place.leads and place.leads[address].guessed:
                del place.leads[address]
            if address not in place.leads:
                self._changed.add(key)
            place.leads.setdefault(address, lead)

    def exclude(self, place: IndexedRoute, reason: str) -> None:
        for key in [key for key, each in self.places.items() if each is place]:
            del self.places[key]
            self._excluded[key] = Excluded(path=place.pattern, reason=reason)

    def describe(self, place: IndexedRoute, page: Snapshot) -> None:
        own = [control for control in page.controls if not control.shared]
        names = [control.name.lower() for control in own]
        place.actions = [
            action for action, verb in _ACTIONS.items() if any(re.match(verb, n) for n in names)
        ]
        if page.info.has_table:
            opens = any(c.row and c.row.tabular and (c.href or c.role == "row") for c in own)
            place.page_type = "list+detail" if opens else "list"

    def discovery(self, *, changes_only: bool = False) -> Discovery:
        """The routes as they stand, which fixes their patterns from here on."""
        keys = [key for key in self.places if not changes_only or key in self._changed]
        keys = most_prominent_first(
            {key: self.places[key].distance for key in keys},
            {key: len(self.places[key].linked_by) for key in keys},
        )
        sections = Counter(self._section(key) for key in self.places)
        routes = [self._route(key, sections) for key in keys]
        for key in keys:
            self.places[key].settled = True
            self._site.folder.keep(self.places[key].pattern)
        self._changed.clear()
        excluded = sorted(self._excluded.values(), key=lambda each: each.path)
        return Discovery(routes=routes, excluded=excluded, limits=self.limits)

    def examples(self, place: IndexedRoute) -> list[str]:
        """One of each kind of row first; then the two ends of the list, and a spread between."""
        by_path: dict[str, list[str]] = {}
        for address in sorted(place.leads, key=lambda each: "?" in each):
            by_path.setdefault(route_path(address), []).append(address)
        plain = [addresses[0] for addresses in by_path.values()]
        traits: set[tuple[str, str]] = set()
        novel = plain[:1]
        for address in plain:
            row = place.leads[address].row
            own = {(row.list, trait) for trait in row.traits} if row else set()
            if own - traits:
                novel.append(address)
                traits |= own
        most = self._site.limits.examples_per_route
        spread = plain[-1:] + plain[:: max(1, len(plain) // most)] + plain
        # With a record in the query (`/view?id=7`), one path has many examples.
        queries: Counter[frozenset[str]] = Counter()
        extra = []
        for address in (each for addresses in by_path.values() for each in addresses[1:]):
            names = frozenset(name for name, _ in query_of(address))
            queries[names] += 1
            if queries[names] <= (5 if place.leads[address].row and len(by_path) == 1 else 1):
                extra.append(address)
        chosen = list(dict.fromkeys(novel + spread))[: max(1, most - min(len(extra), most // 4))]
        return (chosen + extra)[:most]

    def _hit(self, limit: str) -> None:
        if limit not in self.limits:
            self.limits.append(limit)

    def _holds_secret(self, address: str) -> bool:
        return self._site.masker.address(address) != address

    def _fold_secret_in(self, url: str) -> bool:
        """Makes a parameter of a token in the path, or it would name the route and its files."""
        key = self._site.folder.key(url)
        path = "/" + "/".join(key)
        masked = segments_of(self._site.masker.address(path))
        at = next((at for at, each in enumerate(masked) if each != key[at]), None)
        if at is None or self._site.folder.folds_below(key[:at]):
            return False
        self._fold(key[:at])
        return True

    def _clicks_to(self, place: IndexedRoute, levels: int = _MOST_CLICKS) -> Iterator[list[Step]]:
        """A link gives the token anew each time, so these steps can be stored and replayed."""
        for lead in islice(place.leads.values(), _MOST_LINKS_TRIED if levels else 0):
            if not (lead.source and lead.control) or lead.control.floating:
                continue
            click = self._site.masker.record(Step(action="click", locator=lead.control.locator()))
            if click.locator != lead.control.locator():
                continue
            if not self._holds_secret(start := address_of(lead.source)):
                yield [navigate(start), click]
            elif (source := self.places.get(self._site.folder.key(start))) and source is not place:
                yield from ([*way, click] for way in islice(self._clicks_to(source, levels - 1), 1))

    def _fold(self, prefix: Segments) -> None:
        folder = self._site.folder
        folder.fold_below(prefix)
        for key, place in list(self.places.items()):
            if not place.settled and folder.key(place.pattern) != key:
                del self.places[key]
                for lead in place.leads.values():
                    self.add(lead)
        for key, excluded in list(self._excluded.items()):
            if folder.key(excluded.path) != key:
                del self._excluded[key]

    def _section(self, key: Segments) -> str:
        return section_of(key[self._base_length :])

    def _route(self, key: Segments, sections: Counter[str]) -> Route:
        place = self.places[key]
        section = self._section(key)
        parents = (self.places.get(key[:length]) for length in range(len(key) - 1, 0, -1))
        source = next((lead.source for lead in place.leads.values() if lead.source), None)
        grouped = section and (sections[section] > 1 or section in self._categories)
        addresses = self.examples(place)
        secret = [each for each in addresses if self._holds_secret(each)]
        return Route(
            path=place.pattern,
            category=section if grouped else "General",
            page_type=page_type_of(key[self._base_length :]) or place.page_type or "tool",
            parent=next((parent.pattern for parent in parents if parent), None),
            known_actions=place.actions,
            examples=[each for each in addresses if each not in secret],
            secret_examples=secret,
            clicks=list(islice(self._clicks_to(place), _MOST_WAYS if secret == addresses else 0)),
            linked_from=self._site.masker.address(route_path(source)) if source else None,
            guessed=place.is_guessed,
        )


async def _are_records(family: Family, load: Callable[[str], Awaitable[Snapshot | None]]) -> bool:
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


def _only_its_query(url: str) -> bool:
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
