"""Orders routes as a user meets them, so that a run that is cut short has tested the main ones."""

import math
import re
from collections import Counter
from collections.abc import Mapping

from agent_test.model.patterns import (
    PARAMETER,
    RoutePatterns,
    Segments,
    is_open,
    path_part,
    route_path,
)
from agent_test.routes.outlines import Outline, share_a_template
from agent_test.sweep.links import FoundLink

# What it takes to follow a link, by where the page has it.
_IN_THE_NAVIGATION, _ON_THE_PAGE, _IN_A_MENU, _IN_THE_FOOTER = 1, 2, 3, 4
_UNLINKED = 100
_MAX_BONUS = 2  # a link that many routes show is navigation, wherever it stands
_PER_LEVEL = 1  # for each fixed segment of the path after the second
_PER_SIBLING = 0.15  # a long menu does not come whole before the next section
_PER_SAME_ENDING = 2  # after `/ann/notes/issues`, `/ben/blog/issues` has little new to show
_FOOTER = re.compile(r"(^|[ #_-])footer\b", re.IGNORECASE)


class Distances:
    """How far each page is from the start page, by the links seen so far."""

    def __init__(self, patterns: RoutePatterns) -> None:
        self._patterns = patterns
        self._by_address: dict[str, float] = {}

    def start_at(self, *urls: str) -> None:
        self._by_address |= {name: 0 for url in urls for name in self._names(url)}

    def follow(self, link: FoundLink, *, redirected: bool) -> float:
        """Notes the link, and returns the least distance to its page so far."""
        distance = self._to(link.url)
        if link.source:
            distance = min(distance, self._to(link.source) + (0 if redirected else _effort(link)))
            self._by_address |= dict.fromkeys(self._names(link.url), distance)
        return distance

    def _to(self, url: str) -> float:
        return min(self._by_address.get(name, _UNLINKED) for name in self._names(url))

    def _names(self, url: str) -> list[str]:
        """Its path stands for it too, unless the query names the page."""
        key = self._patterns.key(url)
        return [url] if path_part(key) != key else [url, route_path(url)]


def is_in_plain_sight(link: FoundLink) -> bool:
    return _effort(link) <= _ON_THE_PAGE


def _effort(link: FoundLink) -> int:
    if link.control is None or link.control.floating:
        return _IN_A_MENU
    if link.in_navigation:
        return _IN_THE_FOOTER if _FOOTER.search(link.control.css) else _IN_THE_NAVIGATION
    return _ON_THE_PAGE


def most_prominent_first(
    distances: Mapping[Segments, float],
    linked_by: Mapping[Segments, int],
    outlines: Mapping[Segments, Outline],
) -> list[Segments]:
    """The main navigation, then one page of each template, and then the rest.

    `linked_by` tells for each route how many routes show a link to it. A route with no outline
    has not been loaded, and may have a template of its own.
    """
    templates: list[Outline] = []
    first, rest = [], []
    for key in _by_rank(distances, linked_by):
        outline = outlines.get(key)
        # The pages of a plain app are all laid out alike, which then says nothing.
        is_repeat = (
            outline and outline.is_rich and any(share_a_template(outline, t) for t in templates)
        )
        if is_repeat and distances[key] > _IN_THE_NAVIGATION:
            rest.append(key)
        else:
            first.append(key)
            templates += [outline] if outline and outline.is_rich else []
    return first + rest


def _by_rank(
    distances: Mapping[Segments, float], linked_by: Mapping[Segments, int]
) -> list[Segments]:
    ranks = {}
    for key, distance in distances.items():
        ranks[key] = distance
        if _IN_THE_NAVIGATION < distance < _UNLINKED:
            # A list is as near as its records.
            distance = min(distance, distances.get((*key, PARAMETER), distance))
            bonus = min(math.log2(max(1, linked_by.get(key, 0))) / 2, _MAX_BONUS)
            depth = max(0, sum(not (is_open(each) or each[0] == "?") for each in key) - 2)
            ranks[key] = max(distance - bonus + _PER_LEVEL * depth, _IN_THE_NAVIGATION + 0.1)
    siblings: Counter[Segments] = Counter()
    same_ending: Counter[tuple[int, Segments]] = Counter()
    for key in (order := sorted(ranks, key=lambda key: (ranks[key], key))):
        if _IN_THE_NAVIGATION < distances[key] < _UNLINKED:
            ending = key[-2:] if any(map(is_open, key[-1:])) else key[-1:]
            ranks[key] += _PER_SIBLING * siblings[key[:-1]]
            ranks[key] += _PER_SAME_ENDING * same_ending[len(key), ending]
            siblings[key[:-1]] += 1
            same_ending[len(key), ending] += 1
    return sorted(order, key=ranks.__getitem__)
