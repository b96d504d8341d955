"""Finds the query parameters that name a page, as `do` does in `/wiki.php?id=start&do=edit`.

One does if another value of it gives another page. The rest choose a record, an order or a filter,
or carry a token, and are no part of a route.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from agent_test.model.patterns import Segments, is_id, path_part, query_of, route_path, same_path
from agent_test.model.secrets.detection import looks_random
from agent_test.routes.keys import Keys
from agent_test.routes.outlines import Load, Outlines, are_different_pages
from agent_test.sweep.links import FoundLink

_MAX_LINKS = 400  # for one path
_LONGEST_NAME = 80
# How many values of a parameter are loaded before it is taken to name no page:
_FROM_THE_NAVIGATION = 12
_ON_ONE_PATH = 3
_IN_THE_APP = 8


class QueryPages:
    """Compares the pages of addresses that have one path, and differ in as little as can be."""

    def __init__(self, keys: Keys, outlines: Outlines, holds_secret: Callable[[str], bool]) -> None:
        self._keys = keys
        self._outlines = outlines
        self._holds_secret = holds_secret
        self._is_word = lru_cache(maxsize=20_000)(self._may_name_a_page)
        self._links: defaultdict[str, dict[str, FoundLink]] = defaultdict(dict)  # by path and URL
        self._plain: dict[str, str] = {}  # for each path, its URL with no query, if that is linked
        self._tried: set[str] = set()
        self._harmless: defaultdict[str, set[str]] = defaultdict(set)  # values, by parameter
        self._loads: Counter[tuple[Segments, str, bool]] = Counter()

    def links_to(self, path: Segments) -> list[FoundLink]:
        links = (link for each in self._links.values() for link in each.values())
        return [link for link in links if path_part(self._keys.key(link.url)) == path]

    async def learn(self, links: Iterable[FoundLink], load: Load) -> list[Segments]:
        """Returns the paths at which a further parameter has proved to name pages."""
        touched: dict[str, None] = {}
        for link in links:
            path = route_path(link.url)
            if not query_of(link.url):
                if self._plain.setdefault(path, link.url) is link.url and path in self._links:
                    touched[path] = None
            elif link.url not in (known := self._links[path]) and len(known) < _MAX_LINKS:
                known[link.url], touched[path] = link, None
        named: dict[Segments, None] = {}
        for path in touched:
            while key := await self._find_naming(path, load):
                named[key] = None
        return list(named)

    async def _find_naming(self, path: str, load: Load) -> Segments | None:
        by_key = defaultdict(list)
        for url in (*filter(None, [self._plain.get(path)]), *self._links[path]):
            by_key[self._keys.key(url)].append(url)
        trials = [
            (len(names), not link.in_navigation, url, other, names)
            for urls in by_key.values()
            for url in urls
            if (link := self._links[path].get(url))
            and len(urls) > 1
            and self._is_worth_a_look(link)
            for other, names in [self._nearest(url, urls)]
        ]
        for _, is_content, url, other, names in sorted(trials, key=lambda trial: trial[:2]):
            self._tried.add(url)
            key, values = path_part(self._keys.key(url)), dict(_pairs(url))
            # Of several differences, the one to blame is the first that has never been harmless.
            name = min(names, key=lambda each: bool(self._harmless.get(each)), default="")
            if (
                not self._is_word(name, values.get(name, ""))
                or values[name] in self._harmless[name]
            ):
                continue
            most = _ON_ONE_PATH if is_content else _FROM_THE_NAVIGATION
            is_known = is_content and len(self._harmless[name]) >= _IN_THE_APP
            if is_known or self._loads[key, name, is_content] >= most:
                continue
            self._loads[key, name, is_content] += 1
            one = await self._outlines.load(url, load)
            two = one and await self._outlines.load(other, load)
            if not (one and two and same_path(one.url, url) and same_path(two.url, url)):
                continue
            if are_different_pages(one, two, in_a_menu=not is_content):
                self._keys.patterns.name_pages_by(key, name)
                self._tried.discard(url)  # it may hold a further name
                return key
            for each in names:
                self._harmless[each].add(values.get(each, ""))
        return None

    def _is_worth_a_look(self, link: FoundLink) -> bool:
        """Whether it may yet tell something. A form or a column's head sets a value, not a page."""
        control = link.control
        if link.url in self._tried or (
            control and (control.heading or control.entry or control.submits)
        ):
            return False
        return any(self._is_word(name, value) for name, value in _pairs(link.url))

    def _nearest(self, url: str, urls: list[str]) -> tuple[str, list[str]]:
        """The address that differs least from this one, and the parameters in which it does."""
        ours = dict(_pairs(url))

        def differences(other: str) -> list[str]:
            theirs = dict(_pairs(other))
            names = (name for name in ours | theirs if ours.get(name, "") != theirs.get(name, ""))
            # Another number or token is another record at most, but one more may be another page.
            return [
                name
                for name in names
                if any(self._is_word(name, each.get(name, "")) for each in (ours, theirs))
                or (not (name in ours and name in theirs) and (ours | theirs)[name].isdigit())
            ]

        others = [(each, differences(each)) for each in urls[: _MAX_LINKS // 4] if each != url]
        return min(
            others,
            key=lambda each: (not each[1], len(each[1]), each[0] not in self._outlines),
        )

    def _may_name_a_page(self, name: str, value: str) -> bool:
        if not value or len(value) > _LONGEST_NAME or is_id(value) or value.startswith(":"):
            return False
        # A list's item, an operator, numbers, and an address or query to go on to name no page.
        has_a_word = re.search(r"[^\W\d]|/", value)
        if name.endswith("[]") or not has_a_word or re.search(r"://|\?|=.", value):
            return False
        return not (looks_random(value) or self._holds_secret(f"/?{name}={value}"))


@lru_cache(maxsize=20_000)
def _pairs(url: str) -> tuple[tuple[str, str], ...]:
    """As `query_of`, but in the address's own order."""
    parts = urlsplit(url)
    return (*parse_qsl(parts.query), *parse_qsl(parts.fragment.partition("?")[2]))
