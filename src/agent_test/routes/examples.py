"""Chooses the addresses by which a route is tested, or the clicks that stand in for them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from agent_test.engine.site import Site
from agent_test.model.patterns import Segments, path_part, query_of, route_path
from agent_test.model.secrets.detection import looks_random
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of
from agent_test.sweep.links import FoundLink

Links = Mapping[str, FoundLink]  # to one route, by address

# For a route whose addresses hold tokens:
_MAX_LINKS_TRIED = 10
_MAX_CLICK_PATHS = 3
_MAX_CLICKS = 3  # in one of those


def choose_examples(links: Links, site: Site) -> list[str]:
    """One for each kind of row, the ends of the list, and some between."""
    patterns = site.patterns

    def naming_query(address: str) -> Segments:
        return patterns.query_in(address, path_part(patterns.key(address)))

    def is_indirect(address: str) -> tuple[bool, bool]:
        return 2 * len(query_of(address)) > len(naming_query(address)), links[address].hidden

    # A parameter that no link does without is the record's, as in `/view?id=7`.
    given = {each: {n: v for n, v in query_of(each) if not looks_random(v)} for each in links}
    needed = [n for n in next(iter(given.values()), ()) if all(n in q for q in given.values())]
    by_page: dict[tuple[object, ...], list[str]] = {}
    for address in sorted(links, key=is_indirect):
        page = (route_path(address), naming_query(address), *map(given[address].get, needed))
        by_page.setdefault(page, []).append(address)
    plain = [addresses[0] for addresses in by_page.values()]
    traits: set[tuple[str, str]] = set()
    one_of_each = plain[:1]
    for address in plain:
        row = links[address].row
        own = {(row.list, trait) for trait in row.traits} if row else set()
        if own - traits:
            one_of_each.append(address)
            traits |= own
    most = site.limits.examples_per_route
    spread = plain[-1:] + plain[:: max(1, len(plain) // most)] + plain
    # A record may also be optional, as in `/view` and `/view?id=7`.
    queries: Counter[frozenset[str]] = Counter()
    extra = []
    for address in (each for addresses in by_page.values() for each in addresses[1:]):
        names = frozenset(name for name, _ in query_of(address))
        queries[names] += 1
        if queries[names] <= (5 if links[address].row and len(by_page) == 1 else 1):
            extra.append(address)
    chosen = list(dict.fromkeys(one_of_each + spread))[: max(1, most - min(len(extra), most // 4))]
    return (chosen + extra)[:most]


def clicks_to(links: Links, links_to: Callable[[str], Links], site: Site) -> list[list[Step]]:
    """Steps that reach a route whose address holds a token, which may not be stored.

    `links_to` gives the links to the route of another address.
    """

    def ways(links: Links, levels: int) -> Iterator[list[Step]]:
        for link in islice(links.values(), _MAX_LINKS_TRIED if levels else 0):
            if not (link.source and link.control) or link.control.floating:
                continue
            click = site.masker.record(Step(action="click", locator=link.control.locator()))
            if click.locator != link.control.locator():
                continue
            if site.masker.address(start := address_of(link.source)) == start:
                yield [navigate(start), click]
            elif (earlier := links_to(start)) is not links:
                yield from ([*steps, click] for steps in islice(ways(earlier, levels - 1), 1))

    return list(islice(ways(links, _MAX_CLICKS), _MAX_CLICK_PATHS))
