"""Which segments of which addresses have proved to be records, and the keys that follow from it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from agent_test.model.patterns import (
    PARAMETER,
    REST,
    RoutePatterns,
    Segments,
    is_id,
    is_open,
    key_of,
    may_be_slug,
    path_part,
    route_path,
    segments_of,
    slot_after,
)
from agent_test.model.routes import Route

_PAGE_ENDING = re.compile(r"\.(php\d?|[sx]?html?|aspx?|jsp|jsf|cfm|cgi|pl|do|action)$")


@lru_cache(maxsize=20_000)
def is_punctuated(segment: str) -> bool:
    """No one names a page `v1.0.0` or `main...fix`."""
    name = _PAGE_ENDING.sub("", unquote(segment))
    has_marks = re.search(r"[ -,./:-@\[-^`{-~]", name) and re.search(r"\w", name)
    return may_be_slug(segment) and not is_open(segment) and bool(has_marks)


class Keys:
    """Gives an address its key. Unlike `RoutePatterns`, it takes no slug for a record unseen."""

    def __init__(self, patterns: RoutePatterns, routes: Iterable[Route] = ()) -> None:
        self.patterns = patterns
        self.data: set[str] = set()  # segments that are a record somewhere, or are shown as one
        self._records: defaultdict[Segments, set[str]] = defaultdict(set)  # by what precedes them
        self._rests: set[Segments] = set()  # what precedes a path of any depth
        for route in routes:
            for prefix, value in patterns.values_in(route):
                if not patterns.varies(prefix, value):
                    self._records[slot_after(prefix)].add(value)
                    self.data.add(value)
            if (key := key_of(route.path))[-1:] == (REST,):
                self._rests.add(key[:-1])
                for address in route.examples:
                    self.data.update(segments_of(route_path(address))[len(key) - 1 :])

    def key(self, url: str) -> Segments:
        path = self._extended((), segments_of(route_path(url)))
        return self._extended(path, self.patterns.query_in(url, path))

    def _extended(self, key: Segments, segments: Segments) -> Segments:
        patterns = self.patterns
        for at, segment in enumerate(segments):
            if patterns.rules.apart and patterns.is_apart((*key, segment)):
                key = (*key, segment)
                continue
            is_declared = patterns.is_declared(key) and not patterns.knows((*key, segment))
            is_anchor = bool(key) and "#" in key[-1]
            if (is_declared and patterns.has((*key, REST))) or (
                key in self._rests and (is_anchor or all(map(self.is_data, segments[at:])))
            ):
                return (*key, REST)
            is_known = segment in self._records.get(slot_after(key), ())
            is_record = is_known or patterns.varies(key, segment)
            is_record = is_record or (is_declared and may_be_slug(segment))
            key = (*key, PARAMETER if is_record else segment)
        return key

    def is_data(self, segment: str) -> bool:
        return is_open(segment) or segment in self.data or is_punctuated(segment) or is_id(segment)

    def has_slugs(self, prefix: Segments) -> bool:
        return bool(self._records.get(slot_after(prefix)))

    def count_slugs(self, prefix: Segments) -> int:
        """Values of one folder, such as `/engines/Aria` and `/engines/CSV`, count as one."""
        slugs = self._records.get(slot_after(prefix), ())
        return len({each.rpartition("/")[0] or each for each in slugs})

    def has_rest(self, prefix: Segments) -> bool:
        return prefix in self._rests

    def fold(self, prefix: Segments, values: Iterable[str]) -> None:
        """Takes the values for records. What is known of one's pages then holds for them all."""
        slugs, at = set(values) - {PARAMETER, REST}, len(prefix)
        if not slugs:
            return
        self._records[slot_after(prefix)] |= slugs
        self.data |= slugs
        self.patterns.fold_below(prefix)

        def moved(starts: Iterable[Segments]) -> list[tuple[Segments, Segments]]:
            below = (each for each in starts if each[:at] == prefix and len(each) > at)
            return [(s, (*prefix, PARAMETER, *s[at + 1 :])) for s in below if s[at] in slugs]

        for _, new in moved(self._rests):
            self._rests.add(new)
        for old, new in moved(self._records):
            self.fold(new, self._records.pop(old, ()))

    def fold_rest(self, prefix: Segments) -> None:
        self._rests.add(prefix)

    def key_again(self, old: Segments, url: str) -> Segments:
        """The key of an address that had the key `old`, whose query goes on naming its pages."""
        path = path_part(self.key(url))
        for name in self.patterns.naming(path_part(old)) - self.patterns.naming(path):
            self.patterns.name_pages_by(path, name)
        return self.key(url)
