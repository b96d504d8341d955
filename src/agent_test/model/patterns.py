"""Folds addresses such as `/orders/7` into route patterns such as `/orders/:id`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from agent_test.model.routes import Route
from agent_test.model.secrets.detection import is_path_token

PARAMETER = ":id"
Segments = tuple[str, ...]

_ID = re.compile(
    r"""-?\d+([-_.,:T]\d+)*Z?                           # 7, 2024-05-01
    | [0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}
    | (?=\D*\d)[0-9a-fA-F]{7,}                          # a hash
    | [A-Za-z]{1,8}[-_]?\d{3,}(-\d+)* | [A-Za-z]{1,12}[-_]\d+   # INV1001, order-7
    | \d+-[\w-]+                                        # 7-blue-mug
    | (?=(\D*\d){3})([a-z]{2,8}_)?[A-Za-z0-9]{12,}      # cus_9s6XKzkNRiz8
    | (?=.*[a-z][A-Z])(?=.*[A-Z]{2})[A-Za-z0-9_-]{20,}  # random letters of both cases
    | .*[^0-9a-zA-Z][0-9a-f]{16,}                       # report@87af45c5993ee735
    | [^@]+@[^@]+\.\w+
    """,
    re.VERBOSE,
)
# These stand beside records (`/products/new`) without being one.
_NO_RECORD = frozenset(
    ("add", "all", "create", "edit", "export", "import", "list", "new", "search", "settings")
)
_FRAMEWORK_PARAMETERS = re.compile(
    r"\(\?P<(\w+)>[^)]*\)"  # a regular expression's group
    r"|\[\[?(?:\.\.\.)?([\w-]+)(?:=\w+)?\]\]?"  # Next.js, Nuxt, SvelteKit
    r"|<(?:[^<>:/]+:)?(\w+)>"  # Django, Flask
    r"|\$?\{\*{0,2}([\w-]+)(?::[^/]*|\?)?\}"  # FastAPI, Laravel, Spring, ASP.NET
    r"|(?<=/)\$([A-Za-z_]\w*)"  # Remix, TanStack
)
# Vue Router and Express: `:id(\d+)`, `:id?`, `:path*`
_MODIFIERS = re.compile(r"(/:\w+)(?:\([^/]*\))?(?:[?*+](?=/|$))?")
_GROUP = re.compile(r"/\([\w-]+\)(?=/|$)")  # a folder that is not part of the address


def same_path(url: str, other: str) -> bool:
    return route_path(url) == route_path(other)


def route_path(url: str) -> str:
    """Returns the URL's path, with its hash route if it has one, and without any query."""
    parts = urlsplit(url)
    fragment = parts.fragment.partition("?")[0]
    is_route = fragment.startswith(("/", "!/")) and fragment.strip("!/")
    return (parts.path or "/") + (f"#{fragment}" if is_route else "")


def percent_encoded(address: str) -> str:
    """Percent-encodes the spaces and accents of a typed URL, as the browser will."""
    return re.sub(r"[^!-~]+", lambda found: quote(found[0], errors="replace"), address)


def query_of(url: str) -> frozenset[tuple[str, str]]:
    """Returns the URL's query parameters, including those of a hash route."""
    parts = urlsplit(url)
    queries = (parts.query, parts.fragment.partition("?")[2])
    return frozenset(pair for query in queries for pair in parse_qsl(query, keep_blank_values=True))


def same_page(url: str, other: str) -> bool:
    return url == other or (same_path(url, other) and query_of(url) == query_of(other))


def segments_of(path: str) -> Segments:
    return tuple(segment for segment in path.split("/") if segment)


def is_parameter(segment: str) -> bool:
    return segment.startswith(":") and len(segment) > 1


def key_of(pattern: str) -> Segments:
    """Returns the pattern's segments, with every parameter spelled `:id`."""
    return tuple(PARAMETER if is_parameter(each) else each for each in segments_of(pattern))


@lru_cache(maxsize=20_000)
def is_id(segment: str) -> bool:
    return len(segment) <= 200 and _ID.fullmatch(unquote(segment)) is not None


def fold_ids(path: str) -> str:
    """Replaces each segment of the path that looks like an id with `:id`."""
    return "/".join(PARAMETER if is_id(segment) else segment for segment in path.split("/"))


def fits(pattern: str, path: str) -> bool:
    wanted, given = segments_of(pattern), segments_of(path)
    return len(wanted) == len(given) and all(
        a == b or (is_parameter(a) and b not in _NO_RECORD)
        for a, b in zip(wanted, given, strict=True)
    )


def _varies(before: Segments, segment: str) -> bool:
    """Whether the segment is an id or a token. A token says nothing of the pages beside it."""
    return is_id(segment) or is_path_token(before, segment)


def spelled_like(url: str, key: Segments) -> str:
    """The pattern that has these segments, and a last slash if the URL's path has one."""
    return "/" + "/".join(key) + ("/" if key and route_path(url).endswith("/") else "")


class RoutePatterns:
    """Maps URLs to route patterns.

    An id is recognised by its form. A slug is a parameter only below a prefix that was given.
    """

    def __init__(self, routes: Iterable[Route] = ()) -> None:
        self._prefixes: set[Segments] = set()
        self._literals: set[Segments] = set()
        self._spellings: dict[Segments, str] = {}
        self._add(list(routes))

    def adopt(self, patterns: Iterable[str]) -> None:
        self._add([Route(path=pattern) for pattern in patterns])

    def _add(self, routes: list[Route]) -> None:
        for route in routes:
            self._learn(route)
        for route in routes:
            self.keep(route.path)

    def fold_below(self, prefix: Segments) -> None:
        self._prefixes.add(prefix)

    def folds_below(self, prefix: Segments) -> bool:
        return prefix in self._prefixes

    def keep(self, pattern: str) -> None:
        """Registers a pattern: its spelling is kept, and its literal segments are not slugs."""
        key = key_of(pattern)
        self._spellings.setdefault(key, pattern)
        self._literals.update(key[: i + 1] for i, each in enumerate(key) if each != PARAMETER)

    def key(self, url: str) -> Segments:
        key: Segments = ()
        for segment in segments_of(route_path(url)):
            slug = key in self._prefixes and segment not in _NO_RECORD and "#" not in segment
            varies = is_parameter(segment) or (
                (slug or _varies(key, segment)) and (*key, segment) not in self._literals
            )
            key = (*key, PARAMETER if varies else segment)
        return key

    def pattern(self, url: str) -> str:
        key = self.key(url)
        return self._spellings.get(key) or spelled_like(url, key)

    def _learn(self, route: Route) -> None:
        segments = segments_of(route.path)
        examples = [
            segments_of(route_path(example))
            for example in (*route.examples, *route.secret_examples)
        ]
        for i, segment in enumerate(segments):
            values = [example[i] for example in examples if len(example) > i]
            before = key_of(route.path)[:i]
            if is_parameter(segment) and not (values and all(_varies(before, v) for v in values)):
                self.fold_below(before)


def with_colons(route: str) -> str:
    """Spells each parameter as `:name`, whichever framework's notation it has."""
    route = _MODIFIERS.sub(r"\1", route)
    # Brackets in a query string are the app's own: `?filter[status]=open`.
    query = re.search(r"(?<!\()\?(?!\})", route)
    end = query.start() if query else len(route)
    path = _FRAMEWORK_PARAMETERS.sub(lambda found: f":{_parameter_name(found)}", route[:end])
    return (re.sub(r"/\*+$", "/:rest", _GROUP.sub("", path)) or "/") + route[end:]


def _parameter_name(parameter: re.Match[str]) -> str:
    return next(filter(None, parameter.groups())).replace("-", "_")
