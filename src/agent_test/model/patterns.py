"""Folds addresses such as `/orders/7` into route patterns such as `/orders/:id`.

A pattern's key is its segments. A query parameter that names a page adds two more, in the order
of the names: `/index.php?do=edit` has the key `("index.php", "?do=", "edit")`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from agent_test.model.routes import Route
from agent_test.model.secrets.detection import is_path_token

PARAMETER = ":id"
REST = ":path*"  # stands last, for one or more segments
Segments = tuple[str, ...]

_ANY = "*"
_MAX_REMEMBERED = 20_000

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
    """Returns the pattern's segments, with every parameter spelled `:id` or `:path*`."""
    return tuple(
        _as_parameter(each) if is_parameter(each) else each for each in _as_written(pattern)
    )


def _as_written(pattern: str) -> Segments:
    path, _, query = pattern.partition("?")
    return segments_of(path) + query_segments(parse_qsl(query))


def _as_parameter(segment: str) -> str:
    return REST if segment.endswith("*") else PARAMETER


def query_segments(pairs: Iterable[tuple[str, str]]) -> Segments:
    """The part of a key that these query parameters make."""
    first = dict(sorted(pairs, reverse=True))
    spelled = ((f"?{_quoted(name)}=", _quoted(first[name])) for name in sorted(first))
    return tuple(segment for pair in spelled for segment in pair)


def _quoted(text: str) -> str:
    return quote(text, safe="/:@,*!$'()[]", errors="replace")


def path_part(key: Segments) -> Segments:
    """The key without its query."""
    return next((key[:at] for at, each in enumerate(key) if each.startswith("?")), key)


def slot_after(prefix: Segments) -> Segments:
    """Names the place of the next value. In a query, the other parameters do not matter."""
    return (*path_part(prefix), prefix[-1]) if prefix and prefix[-1].startswith("?") else prefix


def is_open(segment: str) -> bool:
    """Whether a key has a parameter here."""
    return segment in (PARAMETER, REST)


@lru_cache(maxsize=20_000)
def is_id(segment: str) -> bool:
    return len(segment) <= 200 and _ID.fullmatch(unquote(segment)) is not None


def fold_ids(path: str) -> str:
    """Replaces each segment of the path that looks like an id with `:id`."""
    return "/".join(PARAMETER if is_id(segment) else segment for segment in path.split("/"))


def has_parameter(pattern: str) -> bool:
    return any(map(is_open, key_of(pattern)))


def fits(pattern: str, address: str) -> bool:
    """Whether the address has the pattern's path, and each query parameter that it names."""
    key = key_of(pattern)
    wanted, given = path_part(key), segments_of(route_path(address))
    if wanted[-1:] == (REST,):
        given = given[: len(wanted)]
    given += query_segments(each for each in query_of(address) if f"?{_quoted(each[0])}=" in key)
    return len(key) == len(given) and all(
        a in (b, REST) or (a == PARAMETER and may_be_slug(b))
        for a, b in zip(key, given, strict=True)
    )


def may_be_slug(segment: str) -> bool:
    return segment not in _NO_RECORD and "#" not in segment and not segment.startswith("?")


def _varies(before: Segments, segment: str) -> bool:
    """Whether the segment is an id or a token. A token says nothing of the pages beside it."""
    return is_id(segment) or is_path_token(before, segment)


def spelled_like(url: str, key: Segments) -> str:
    """The pattern that has these segments, and a last slash if the URL's path has one."""
    path = path_part(key)
    slash = "/" if path and path[-1] != REST and route_path(url).endswith("/") else ""
    query = key[len(path) :]
    pairs = "&".join(name[1:] + value for name, value in zip(query[::2], query[1::2], strict=True))
    return "/" + "/".join(path) + slash + (f"?{pairs}" if pairs else "")


@dataclass(frozen=True)
class PatternRules:
    """What the config says about addresses, which outranks what their pages show."""

    fold: tuple[str, ...] = ()  # patterns, each of one route
    apart: tuple[str, ...] = ()  # addresses, in which `*` is a route for each value


class RoutePatterns:
    """Maps URLs to route patterns, as a router does: the most specific known pattern wins.

    An id is recognised by its form. A slug is a parameter only below a prefix that was given.
    """

    def __init__(self, routes: Iterable[Route] = (), rules: PatternRules | None = None) -> None:
        self.rules = rules or PatternRules()
        self._prefixes: set[Segments] = set()
        self._declared: set[Segments] = set()  # the prefixes that need no evidence
        self._apart: set[Segments] = set()
        self._keys: set[Segments] = set()
        self._paths: Counter[Segments] = Counter()  # of the keys
        self._starts: Counter[Segments] = Counter()  # every beginning of a key
        self._naming: defaultdict[Segments, set[str]] = defaultdict(set)  # by path
        self._spellings: dict[Segments, str] = {}
        self._twins: dict[Segments, Segments] = {}  # to the key whose very page they show
        self._remembered: dict[str, Segments] = {}
        self._add(list(routes))
        self.adopt(self.rules.fold)
        for pattern in self.rules.apart:
            if _ANY in (key := key_of(pattern)):
                self._apart.add(key[: key.index(_ANY)])
                self._note_naming(key)
            else:
                self.keep(pattern)

    def adopt(self, patterns: Iterable[str]) -> None:
        self._add([Route(path=pattern) for pattern in patterns])

    def _add(self, routes: list[Route]) -> None:
        for route in routes:
            self._learn(route)
            self.keep(route.path)
            for pattern in route.same_as:
                self.add_twin(key_of(pattern), key_of(route.path))

    def add_twin(self, twin: Segments, main: Segments) -> None:
        """From now on, the addresses of `twin` belong to the route `main`."""
        self.add_key(twin)
        self._twins[twin] = main
        self._remembered.clear()

    def main_twin(self, key: Segments) -> Segments:
        return self._twins.get(key, key)

    def fold_below(self, prefix: Segments, *, declared: bool = False) -> None:
        """With `declared`, whatever follows `prefix` is a record, with no look at its page."""
        self._prefixes.add(slot_after(prefix))
        if declared:
            self._declared.add(prefix)
        self._remembered.clear()

    def is_declared(self, prefix: Segments) -> bool:
        return prefix in self._declared

    def is_apart(self, start: Segments) -> bool:
        """Whether the config says that the last of these segments is no record."""
        named = (key_of(each) for each in self.rules.apart)
        is_apart = start[:-1] in self._apart or start in named
        return is_apart and start[:-1] not in self._declared

    def knows(self, start: Segments) -> bool:
        """Whether a known pattern begins with these segments."""
        return start in self._starts

    def has(self, key: Segments) -> bool:
        return key in self._keys

    def keep(self, pattern: str) -> None:
        """Registers a pattern: its spelling is kept, and its literal segments are not slugs."""
        self._spellings.setdefault(key_of(pattern), pattern)
        self.add_key(key_of(pattern))

    def add_key(self, key: Segments) -> None:
        if key not in self._keys:
            self._keys.add(key)
            self._paths[path_part(key)] += 1
            self._starts.update(key[:length] for length in range(1, len(key) + 1))
            self._note_naming(key)
            self._remembered.clear()

    def drop_key(self, key: Segments) -> None:
        """Forgets a pattern that has been folded into another."""
        if key not in self._keys:
            return
        self._keys.remove(key)
        for twin in [twin for twin, main in self._twins.items() if main == key]:
            del self._twins[twin]
            self.drop_key(twin)
        self._spellings.pop(key, None)
        starts = (key[:length] for length in range(1, len(key) + 1))
        for counts, parts in ((self._paths, [path_part(key)]), (self._starts, starts)):
            for part in parts:
                counts[part] -= 1
                if not counts[part]:
                    del counts[part]
        self._remembered.clear()

    def name_pages_by(self, path: Segments, name: str) -> None:
        """From now on, this query parameter belongs to the routes that have this path."""
        self._naming[path].add(name)
        self._remembered.clear()

    def naming(self, path: Segments) -> frozenset[str]:
        """The query parameters that name a page at this path."""
        return frozenset(self._naming.get(path, ()))

    def _note_naming(self, key: Segments) -> None:
        path = path_part(key)
        for name in key[len(path) :: 2]:
            self.name_pages_by(path, unquote(name[1:-1]))

    def key(self, url: str) -> Segments:
        if (key := self._remembered.get(url)) is None:
            if len(self._remembered) > _MAX_REMEMBERED:
                self._remembered.clear()
            key = self._extended((), segments_of(route_path(url)), self._paths)
            key = self._extended(key, self.query_in(url, key), self._keys)
            key = self._remembered[url] = self.main_twin(key)
        return key

    def query_in(self, url: str, path: Segments) -> Segments:
        """The segments for the URL's parameters that name a page. A number, as a rule, does not."""
        if not (names := self._naming.get(path)):
            return ()
        return query_segments(
            (name, value)
            for name, value in query_of(url)
            if name in names and value
            if not is_id(value) or self.is_apart((*path, *query_segments([(name, value)])))
        )

    def pattern(self, url: str) -> str:
        key = self.key(url)
        return self._spellings.get(key) or spelled_like(url, key)

    def is_one_page(self, url: str, other: str) -> bool:
        """Whether they differ at most in a query that names no page."""
        return same_path(url, other) and self.key(url) == self.key(other)

    def varies(self, before: Segments, segment: str) -> bool:
        """Whether the segment is a parameter by its form."""
        if is_parameter(segment):
            return True
        if self.rules.apart and self.is_apart((*before, segment)):
            return False
        return _varies(before, segment) and (*before, segment) not in self._starts

    def _may_fill(self, before: Segments, segment: str) -> bool:
        if self.rules.apart and self.is_apart((*before, segment)) and not is_parameter(segment):
            return False
        is_slug = slot_after(before) in self._prefixes and may_be_slug(segment)
        return is_slug or is_parameter(segment) or _varies(before, segment)

    def _extended(self, key: Segments, rest: Segments, known: Container[Segments]) -> Segments:
        if (found := self._best_match(key, rest, known)) is not None:
            return found
        for segment in rest:
            is_literal = (*key, segment) in self._starts and not is_parameter(segment)
            if is_literal or not self._may_fill(key, segment):
                key = (*key, segment)
            else:
                key = (*key, _as_parameter(segment) if is_parameter(segment) else PARAMETER)
        return key

    def _best_match(
        self, key: Segments, rest: Segments, known: Container[Segments]
    ) -> Segments | None:
        if not rest:
            return key if key in known else None
        segment, is_rest = rest[0], is_parameter(rest[0]) and rest[0].endswith("*")
        choices = [] if is_parameter(segment) else [segment]
        choices += [PARAMETER] if not is_rest and self._may_fill(key, segment) else []
        for start in ((*key, each) for each in choices):
            if start in self._starts and (found := self._best_match(start, rest[1:], known)):
                return found
        takes_the_rest = (*key, REST) in known and not self.is_apart((*key, segment))
        return (*key, REST) if takes_the_rest else None

    def values_in(self, route: Route) -> Iterable[tuple[Segments, str]]:
        """What the route's examples have for its parameters, each with the key before it."""
        key = key_of(route.path)
        path = path_part(key)
        for example in (*route.examples, *route.secret_examples, *route.look_alikes):
            query = (each for each in query_of(example) if f"?{_quoted(each[0])}=" in key)
            given = segments_of(route_path(example))[: len(path)] + query_segments(query)
            pairs = enumerate(zip(key, given, strict=False))
            yield from ((key[:at], value) for at, (each, value) in pairs if each == PARAMETER)

    def _learn(self, route: Route) -> None:
        key, values = key_of(route.path), list(self.values_in(route))
        # A crawl spells its parameters in one way, so any other name comes from a person.
        is_stated = route.source is not None or key != _as_written(route.path)
        for before in (key[:at] for at, each in enumerate(key) if is_open(each)):
            if not (route.examples or route.secret_examples):
                self.fold_below(before, declared=True)
            elif any(not _varies(before, value) for at, value in values if at == before):
                self.fold_below(before, declared=is_stated or bool(route.secret_examples))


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
