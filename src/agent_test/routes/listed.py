"""Routes from a list that the user gives."""

from collections.abc import Iterable, Mapping, Sequence

from agent_test.config.settings import Parameters
from agent_test.engine.exclusions import exclusion
from agent_test.engine.site import Site
from agent_test.model.errors import BadInput
from agent_test.model.patterns import (
    PARAMETER,
    RoutePatterns,
    fits,
    fold_ids,
    is_parameter,
    key_of,
    path_part,
    percent_encoded,
    query_of,
    route_path,
    same_path,
    segments_of,
)
from agent_test.model.routes import Discovery, Route
from agent_test.model.urls import address_of, origin_of
from agent_test.routes.filling import from_config
from agent_test.routes.index import RouteIndex
from agent_test.routes.keys import Keys
from agent_test.routes.outlines import Load, Outlines
from agent_test.routes.query_pages import QueryPages
from agent_test.sweep.links import FoundLink

_LINKS_TO_COMPARE = 4  # with the listed addresses of one path


def listed_addresses(entries: Sequence[str], site: Site) -> list[str]:
    """Each entry as an address from the origin's root. A path may leave out the base path."""
    addresses = []
    for entry in entries:
        is_url = not entry.startswith("/") and origin_of(entry)
        address = percent_encoded(address_of(entry) if is_url else "/" + entry.lstrip("/"))
        if not address.startswith("/"):
            raise BadInput(f"{entry!r} is not a route. Write it as a path, such as /orders/:id.")
        if not is_url and site.base != "/" and not site.contains(site.origin + address):
            address = site.base + address[1:]
        addresses.append(address)
    return list(dict.fromkeys(addresses))


def patterns_among(addresses: Sequence[str], parameters: Parameters) -> dict[str, list[str]]:
    """Those that have a parameter, each with the addresses that the config makes of it."""
    needy = (each for each in addresses if _needs_examples(each))
    patterns = (each if _has_open_query(each) else route_path(each) for each in needy)
    return {each: from_config(each, parameters) for each in patterns}


async def learn_naming(
    addresses: Sequence[str], offered: Iterable[FoundLink], site: Site, load: Load
) -> None:
    """Finds out whether the query of an address names its page. The app has `offered` links."""
    urls = (site.origin + each for each in addresses if not _needs_examples(each))
    listed = [FoundLink(url) for url in urls if query_of(url) and not exclusion(url)]
    offered = sorted(offered, key=lambda link: not link.in_navigation)
    links = list(listed)
    for own in {route_path(each.url): each.url for each in listed}.values():
        names = dict(query_of(own)).keys()
        beside = {
            link.url: link
            for link in offered
            if same_path(link.url, own) and names & dict(query_of(link.url)).keys()
            if site.contains(link.url) and not exclusion(link.url)
        }
        links += list(beside.values())[:_LINKS_TO_COMPARE]
    pages = QueryPages(Keys(site.patterns), Outlines(), lambda a: site.masker.address(a) != a)
    await pages.learn(links, load)


def listed_routes(
    addresses: Sequence[str],
    patterns: Mapping[str, Sequence[str]],
    site: Site,
    crawled: Sequence[Route] = (),
) -> Discovery:
    """Folds the addresses into routes. `crawled` may have examples for the patterns."""
    most = site.limits.routes
    wanted = list(patterns)[:most]
    plain = [each for each in addresses if not _needs_examples(each)]
    # With `/:slug` in the list, `/about` is still a page of its own.
    tops = [path for path in map(route_path, plain) if len(segments_of(path)) == 1]
    tops = [path for path in map(fold_ids, tops[:most]) if site.masker.address(path) == path]
    learned = site.patterns
    site.patterns = RoutePatterns((Route(path=each) for each in (*wanted, *tops)), learned.rules)
    for url in (site.origin + each for each in plain if "?" in each):
        for name in learned.naming(path_part(learned.key(url))):
            site.patterns.name_pages_by(path_part(site.patterns.key(url)), name)
    route_index = RouteIndex(site)
    for address in (*plain, *(each for pattern in wanted for each in patterns[pattern])):
        route_index.add(FoundLink(site.origin + address))
    for example in (each for route in crawled for each in route.addresses):
        if any(fits(pattern, example) for pattern in wanted):
            route_index.add(FoundLink(site.origin + example))
    found = route_index.discovery()
    clicks = {key_of(route.path): route.clicks for route in crawled}
    for route in found.routes:
        route.clicks = [] if route.examples else clicks.get(key_of(route.path), [])
    filled = {route.path for route in found.routes} | {each.path for each in found.excluded}
    unfilled = [each for each in patterns if each not in filled]
    room = most - len(found.routes)
    found.routes += [Route(path=each) for each in unfilled[:room]]
    if len(unfilled) > room and route_index.route_limit not in found.limits:
        found.limits.append(route_index.route_limit)
    return found


def _needs_examples(address: str) -> bool:
    in_path = ":" in address and any(map(is_parameter, segments_of(route_path(address))))
    return in_path or _has_open_query(address)


def _has_open_query(address: str) -> bool:
    return any(value == PARAMETER for _, value in query_of(address))
