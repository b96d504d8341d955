"""Orders routes as a user meets them, so that a run that is cut short has tested the main ones."""

import re
from collections import Counter
from collections.abc import Mapping

from agent_test.core.patterns import PARAMETER, Segments, route_path
from agent_test.explore.leads import Lead

# What it takes to follow a link, by where the page has it.
_IN_THE_NAVIGATION, _ON_THE_PAGE, _IN_A_MENU, _IN_THE_FOOTER = 1, 2, 3, 4
_UNLINKED = 100
_PER_SIBLING = 0.25  # a long menu does not come whole before the next section
_PER_NAMESAKE = 2  # after `/ann/notes/issues`, `/ben/blog/issues` has little new to show
_FOOTER = re.compile(r"(^|[ #_-])footer\b", re.IGNORECASE)


class Distances:
    """How far each page is from the start page, by the links seen so far."""

    def __init__(self) -> None:
        self._by_path: dict[str, float] = {}

    def start_at(self, *urls: str) -> None:
        self._by_path |= dict.fromkeys(map(route_path, urls), 0)

    def along(self, lead: Lead, *, redirected: bool) -> float:
        """Notes the lead, and tells how far its page is by the shortest way."""
        distance = self._by_path.get(path := route_path(lead.url), _UNLINKED)
        if lead.source:
            before = self._by_path.get(route_path(lead.source), _UNLINKED)
            distance = min(distance, before + (0 if redirected else _effort(lead)))
            self._by_path[path] = distance
        return distance


def _effort(lead: Lead) -> int:
    if lead.control is None or lead.control.floating:
        return _IN_A_MENU
    if lead.in_navigation:
        return _IN_THE_FOOTER if _FOOTER.search(lead.control.css) else _IN_THE_NAVIGATION
    return _ON_THE_PAGE


def most_prominent_first(distances: Mapping[Segments, float]) -> list[Segments]:
    siblings: Counter[Segments] = Counter()
    namesakes: Counter[tuple[int, Segments]] = Counter()
    ranks = {}
    for key in sorted(distances, key=lambda key: (distances[key], key)):
        ranks[key] = distances[key]
        if _IN_THE_NAVIGATION < distances[key] < _UNLINKED:
            ranks[key] += _PER_SIBLING * siblings[key[:-1]]
            siblings[key[:-1]] += 1
            ending = key[-2:] if key[-1:] == (PARAMETER,) else key[-1:]
            ranks[key] += _PER_NAMESAKE * namesakes[len(key), ending]
            namesakes[len(key), ending] += 1
    return sorted(ranks, key=ranks.__getitem__)
