"""Reads a list of routes: one to a line, CSV, JSON, a sitemap or a Markdown route map."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from agent_test.core.errors import BadInput
from agent_test.core.json_text import parse_json
from agent_test.core.urls import parse_start_url
from agent_test.store.route_markdown import page_routes
from agent_test.store.route_table import table_routes
from agent_test.store.textfiles import MEGABYTE, read_text

_PARAMETERS = re.compile(
    r"\(\?P<(\w+)>[^)]*\)"  # a regular expression's group
    r"|\[\[?(?:\.\.\.)?([\w-]+)(?:=\w+)?\]\]?"  # Next.js, Nuxt, SvelteKit
    r"|<(?:[^<>:/]+:)?(\w+)>"  # Django, Flask
    r"|\$?\{\*{0,2}([\w-]+)(?::[^/]*|\?)?\}"  # FastAPI, Laravel, Spring, ASP.NET
    r"|(?<=/)\$([A-Za-z_]\w*)"  # Remix, TanStack
)
# Vue Router and Express: `:id(\d+)`, `:id?`, `:path*`
_MODIFIERS = re.compile(r"(/:\w+)(?:\([^/]*\))?(?:[?*+](?=/|$))?")
_GROUP = re.compile(r"/\([\w-]+\)(?=/|$)")  # a folder that is not part of the address
_BULLET = re.compile(r"^([-*+•]|\d+[.)])\s+(\[[ xX]\]\s+)?")
_QUOTES = "\"'`“”‘’"
_HEADERS = ("route", "routes", "path", "paths", "url", "urls")
_JSON_KEYS = ("path", "route", "url")


def read_route_list(path: Path) -> list[str]:
    """Paths or full URLs in the file's order, each once, with parameters as `:name`."""
    text = read_text(path, max_bytes=50 * MEGABYTE)
    start = text.lstrip()
    if start.startswith("<") and not start.startswith("<!--"):
        found = _from_sitemap(path, start)
    elif path.suffix.lower() == ".json" or re.match(r'\{\s*"|\[\s*["{\]]', start):
        found = _from_json(path, text)
    elif path.suffix.lower() in (".md", ".markdown") or re.search(r"^ *\|.*\|", text, re.M):
        found = ((str(path), route) for route in page_routes(text))
    elif (rows := table_routes(path, text)) is not None:
        found = iter(rows)
    else:
        found = _from_lines(path, text)
    routes = list(dict.fromkeys(_normalised(where, route) for where, route in found))
    if not routes:
        raise BadInput(f"{path} lists no pages. Give one path to a line, such as /orders.")
    return routes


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


def with_colons(route: str) -> str:
    """Spells each parameter as `:name`."""
    route = _MODIFIERS.sub(r"\1", route)
    # Brackets in a query string are the app's own: `?filter[status]=open`.
    query = re.search(r"(?<!\()\?(?!\})", route)
    end = query.start() if query else len(route)
    path = _PARAMETERS.sub(lambda found: f":{_name(found)}", route[:end])
    return (re.sub(r"/\*+$", "/:rest", _GROUP.sub("", path)) or "/") + route[end:]


def _name(parameter: re.Match[str]) -> str:
    return next(filter(None, parameter.groups())).replace("-", "_")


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
            # Further routes may follow on the line, or else a remark.
            several = all(word.startswith(("/", "http")) for word in words)
            for word in words if several else words[:1]:
                yield from ((where, route) for route in re.split("[,;](?=/|http)", word))
        elif len(words) == 1 and re.fullmatch(r"\w[^\\]*(?<!:)", words[0]):
            yield where, words[0]
        else:
            raise BadInput(
                f'{where}: "{line[:60]}" is not a path or URL. Start a path with /, or a comment '
                "with #."
            )


def _from_json(path: Path, text: str) -> Iterator[tuple[str, str]]:
    data = parse_json(text, path)
    entries = data.get("routes") if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise BadInput(f'{path} must hold a list of routes, or an object with one under "routes".')
    for number, entry in enumerate(entries, 1):
        route: Any = entry
        if isinstance(entry, dict):
            route = next((entry[key] for key in _JSON_KEYS if key in entry), None)
        where = f"{path}, entry {number}"
        if not isinstance(route, str) or not route.strip():
            raise BadInput(f'{where}: give a path such as "/orders", or an object with "path".')
        yield where, route.strip()


def _from_sitemap(path: Path, text: str) -> Iterator[tuple[str, str]]:
    if "<!ENTITY" in text:
        raise BadInput(f"{path} defines XML entities, which a sitemap never needs.")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise BadInput(f"{path} is not a valid sitemap: {error}.") from None
    if root.tag.endswith("sitemapindex"):
        raise BadInput(f"{path} is an index of sitemaps. Give one of the sitemaps that it lists.")
    for location in root.iterfind("{*}url/{*}loc"):
        if location.text and location.text.strip():
            yield str(path), location.text.strip()
