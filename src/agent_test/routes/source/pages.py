"""Sorts the routes from source into pages to test and the rest, and fits addresses to them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote

from agent_test.engine.exclusions import exclusion
from agent_test.model.patterns import key_of, route_path, segments_of
from agent_test.model.routes import Discovery, ExcludedPath, Route, RouteDeclaration
from agent_test.model.source_routes import SourceReading, SourceRoute
from agent_test.routes.descriptions import page_type_of, section_of


def why_no_page(route: SourceRoute) -> str | None:
    if route.kind == "api":
        return "API endpoint"
    if route.kind == "redirect":
        return f"redirects to {route.target}" if route.target else "redirect"
    # With a record's id in each place, as a verb such as `cancel` is an act only then.
    sample = re.sub(r"/:[^/.]+", lambda found: f"/{found.start() + 1}", route.path)
    return exclusion("http://localhost" + quote(sample, safe="/#!%")) or route.excluded


def declared(route: SourceRoute) -> RouteDeclaration:
    file = next(iter((*route.files, *reversed(route.declared_in))), "")
    return RouteDeclaration(framework=route.framework, app=route.app, file=file)


def listing_of(reading: SourceReading) -> Discovery:
    """What the source alone tells."""
    reasons = [(route, why_no_page(route)) for route in reading.routes]
    pages = {key_of(route.path): route for route, reason in reasons if not reason}
    sections = Counter(map(section_of, pages))
    found = Discovery(limits=reading.gaps)
    for route, reason in reasons:
        if reason:
            found.excluded.append(ExcludedPath(path=route.path, reason=reason))
            continue
        key = key_of(route.path)
        parents = (pages.get(key[:length]) for length in range(len(key) - 1, 0, -1))
        section = section_of(key)
        found.routes.append(
            Route(
                path=route.path,
                category=section if section and sections[section] > 1 else "General",
                page_type=page_type_of(key) or "tool",
                parent=next((parent.path for parent in parents if parent), None),
                source=declared(route),
            )
        )
    return found


def serving(address: str, routes: Iterable[SourceRoute]) -> Iterator[SourceRoute]:
    """The routes that an address or a pattern fits, the most specific first."""
    path = route_path(address).rstrip("/")
    fitting = (route for route in routes if _expression(route.path).fullmatch(path))
    return iter(sorted(fitting, key=lambda route: looseness(route.path)))


def looseness(pattern: str) -> tuple[bool, list[bool]]:
    return is_catch_all(pattern), [each.startswith(":") for each in segments_of(pattern)]


def is_catch_all(pattern: str) -> bool:
    return pattern.rstrip("/").endswith("*")


def folds(pattern: str) -> bool:
    """Whether each parameter is one whole segment, as in the patterns of a crawl."""
    return not is_catch_all(pattern) and pattern.count(":") == pattern.count("/:")


@lru_cache(maxsize=20_000)
def _expression(pattern: str) -> re.Pattern[str]:
    parts = re.split(r"(:[\w-]+\*?)", pattern.rstrip("/"))
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (".+" if name.endswith("*") else "[^/]+" for name in parts[1::2])
    return re.compile("".join(parts))
