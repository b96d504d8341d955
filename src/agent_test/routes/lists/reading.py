"""Reads a list of routes: one to a line, CSV, JSON, a sitemap or a Markdown route map."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from pydantic_core import from_json

from agent_test.config.json_text import parse_json
from agent_test.config.settings import Limits
from agent_test.config.textfiles import MEGABYTE, read_start
from agent_test.model.errors import BadInput
from agent_test.model.patterns import with_colons
from agent_test.model.secrets.masking import Masker
from agent_test.model.urls import parse_start_url
from agent_test.routes.lists.markdown import has_plain_spaces, page_routes
from agent_test.routes.lists.table import table_routes

_BULLET = re.compile(r"^([-*+•]|\d+[.)])\s+(\[[ xX]\]\s+)?")
_QUOTES = "\"'`“”‘’"
_HEADERS = ("route", "routes", "path", "paths", "url", "urls")
_JSON_KEYS = ("path", "route", "url")
_MAX_MEGABYTES = 50
_USUAL_ROUTES = Limits().routes
_ENTRIES_PER_ROUTE = 25  # many addresses may fold into one route


class RouteList(NamedTuple):
    """What was read of a list of routes."""

    entries: list[str]  # paths or full URLs in the file's order, with parameters as `:name`
    limits: list[str]  # those that were hit


def read_route_list(path: Path, most_routes: int = _USUAL_ROUTES) -> RouteList:
    """Only as much of a long list is read as a run of `most_routes` can use."""
    most = _ENTRIES_PER_ROUTE * max(most_routes, _USUAL_ROUTES)
    text, is_cut = read_start(path, _MAX_MEGABYTES * MEGABYTE)
    start = text[:1000].lstrip() or text.lstrip()
    if start.startswith("<") and not start.startswith("<!--"):
        found = _from_sitemap(path, text.lstrip(), is_cut=is_cut)
    elif path.suffix.lower() == ".json" or re.match(r'\{\s*"|\[\s*["{\]]', start):
        found = _from_json(path, text, is_cut=is_cut)
    else:
        *lines, rest = text.split("\n", 2 * most)  # there may be a blank line to each
        if is_cut or len(lines) == 2 * most:
            text, is_cut = "\n".join(lines) or rest[:MEGABYTE].rpartition(",")[0], True
        found = _from_text(path, text)
    head = list(islice(found, most))
    routes = list(dict.fromkeys(_normalised(where, route) for where, route in head))
    if not routes:
        raise BadInput(f"{path} lists no pages. Give one path to a line, such as /orders.")
    limit = (
        f"only the first {len(head):,} entries of {path.name} were read: a list is read up to "
        f"{_MAX_MEGABYTES} MB, and a run takes at most {most_routes:,} routes (limits.routes)"
    )
    return RouteList(routes, [limit] if is_cut or next(found, None) else [])


def _from_text(path: Path, text: str) -> Iterator[tuple[str, str]]:
    if path.suffix.lower() in (".md", ".markdown") or re.search(r"^ *\|.*\|", text, re.M):
        return ((str(path), route) for route in page_routes(text))
    # A table has a header or several rows, and none is as long as a list on one line may be.
    rows = table_routes(path, text) if len(text) < MEGABYTE or "\n" in text.strip() else None
    return _from_lines(path, text) if rows is None else iter(rows)


def _normalised(where: str, route: str) -> str:
    if route.startswith("^"):  # one of Django's regular expressions
        route = re.sub(r"(?<=/)\?$", "", route[1:].removesuffix("$"))
    if re.match(r"[a-z][\w+.-]*://|(localhost|[\w-]+(\.[\w-]+)+):\d+(/|$)|www\.", route, re.I):
        try:
            route = parse_start_url(route)
        except BadInput as error:
            raise BadInput(f"{where}: {error}") from None
    elif not route.startswith("/"):
        route = f"/{route}"
    return with_colons(route)


def _from_lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    first = True
    for number, raw in enumerate(text.replace("\u200b", "").split("\n"), 1):
        line = _BULLET.sub("", re.split(r"\s(?:#|//)(?:\s|$)", raw.strip())[0].strip())
        if not line.strip("-=,; ") or re.match("#(?!!?/)|//|```", line):
            continue
        if re.match(r"(POST|PUT|PATCH|DELETE)\s", line):
            continue
        words = [word.rstrip(",;").strip(_QUOTES) for word in line.removeprefix("GET ").split()]
        is_header = first and re.split("[,;]", words[0])[0].rstrip(":").lower() in _HEADERS
        first = False
        if is_header:
            continue
        where = f"{path}, line {number}"
        if re.match(r"#?!?/|\^|\w+://", words[0]):
            several = all(word.startswith(("/", "http")) for word in words)
            for word in words if several else [_first_route(line.removeprefix("GET "), where)]:
                yield from ((where, route) for route in re.split("[,;](?=/|http)", word))
        elif len(words) == 1 and re.fullmatch(r"\w[^\\]*(?<!:)", words[0]):
            yield where, words[0]
        else:
            raise BadInput(
                f'{where}: "{Masker().text(line)[:60]}" is not a path or URL. Start a path with /, '
                "or a comment with #."
            )


def _first_route(line: str, where: str) -> str:
    """Of a line that has further words, which may be part of the route or a remark on it."""
    if quoted := re.match(f"[{_QUOTES}](.+?)[{_QUOTES}](?![^\\s,;])", line):
        return quoted[1]
    route = re.split(r"\t|\s\s|\s#(?=[^\W\d])", line.strip())[0].rstrip(",;")
    if " " in route and not has_plain_spaces(route):
        raise BadInput(
            f'{where}: in "{Masker().text(route)[:60]}", what follows the space may be part of the '
            "route or a remark. Put the route in quotes, or ` # ` before the remark."
        )
    return route


def _from_json(path: Path, text: str, *, is_cut: bool) -> Iterator[tuple[str, str]]:
    data = _start_of_json(path, text) if is_cut else parse_json(text, path)
    entries = data.get("routes") if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise BadInput(f'{path} must hold a list of routes, or an object with one under "routes".')
    for number, entry in enumerate(entries[:-1] if is_cut else entries, 1):
        route: Any = entry
        if isinstance(entry, dict):
            route = next((entry[key] for key in _JSON_KEYS if key in entry), None)
        where = f"{path}, entry {number}"
        if not isinstance(route, str) or not route.strip():
            raise BadInput(f'{where}: give a path such as "/orders", or an object with "path".')
        yield where, route.strip()


def _start_of_json(path: Path, text: str) -> Any:
    try:
        return from_json(text, allow_partial=True)
    except ValueError as error:
        raise BadInput(f"{path} is not valid JSON ({error}).") from None


def _from_sitemap(path: Path, text: str, *, is_cut: bool) -> Iterator[tuple[str, str]]:
    if "<!ENTITY" in text:
        raise BadInput(f"{path} defines XML entities, which a sitemap never needs.")
    try:
        for _, element in ElementTree.iterparse(io.StringIO(text)):
            name = element.tag.rpartition("}")[2]
            if name in ("sitemap", "sitemapindex"):
                raise BadInput(
                    f"{path} is an index of sitemaps. Give one of the sitemaps that it lists."
                )
            if name == "url" and (location := element.findtext("{*}loc", "").strip()):
                yield str(path), location
    except ElementTree.ParseError as error:
        if not is_cut:
            raise BadInput(f"{path} is not a valid sitemap: {error}.") from None
