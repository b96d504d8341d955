"""Tells a list of records with slugs (`/products/blue-mug`) from a list of different pages.

The addresses alone cannot: `/shop/customer` and `/shop/supplier` look just the same. So a few
siblings are loaded, and they are one route only if they are built alike.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from itertools import combinations

from agent_test.model.page import Row, Snapshot
from agent_test.model.patterns import (
    PARAMETER,
    RoutePatterns,
    Segments,
    route_path,
    same_path,
    segments_of,
)
from agent_test.sweep.control_groups import stable_name
from agent_test.sweep.links import FoundLink

_IN_A_TABLE = 2
_IN_A_LIST = 4
_IN_A_SITEMAP = 5
_AT_THE_ROOT = 8  # where most siblings are sections of the app
_LONGEST_MENU = 16
_ALIKE = 0.6


@dataclass(frozen=True)
class LinkFamily:
    """Links of one list whose addresses differ only in the segment after `prefix`."""

    prefix: Segments
    urls: list[str]
    listed_in: Row | None  # one of the rows that lead to them
    at_the_root: bool


def families_among(
    links: Iterable[FoundLink], patterns: RoutePatterns, base_length: int
) -> list[LinkFamily]:
    """Links of one list whose addresses differ in one segment, shortest prefix first."""
    groups: dict[tuple[Segments, Segments, str, str], dict[str, FoundLink]] = defaultdict(dict)
    for link in links:
        if not may_be_record(link):
            continue
        key, among = patterns.key(link.url), link.row.list if link.row else ""
        for i in range(base_length, len(key)):
            if key[i] != PARAMETER and "#" not in key[i]:
                groups[key[:i], key[i + 1 :], among, link.column].setdefault(key[i], link)
    found: dict[Segments, LinkFamily] = {}
    for (prefix, *_), members in groups.items():
        row = next(iter(members.values())).row
        if len(prefix) == base_length and (row is None or len(members) < _AT_THE_ROOT):
            continue
        if len(members) >= _least_links(row) and (row is None or row.size >= 3):
            urls = [each.url for each in members.values()]
            found.setdefault(prefix, LinkFamily(prefix, urls, row, len(prefix) == base_length))
    return sorted(found.values(), key=lambda family: len(family.prefix))


def may_be_record(link: FoundLink) -> bool:
    """It is an item of a list on a page, or of the sitemap."""
    return not link.in_navigation and (link.row is not None or link.source is None)


def _least_links(row: Row | None) -> int:
    if row is None:
        return _IN_A_SITEMAP
    # Rows that navigate by script give up only the addresses that were clicked.
    return _IN_A_TABLE if row.tabular or row.size >= _AT_THE_ROOT else _IN_A_LIST


def built_alike(family: LinkFamily, pages: list[Snapshot]) -> bool:
    """Whether any two of the pages have much the same columns and controls."""
    return any(_alike(family, one, other) for one, other in combinations(pages, 2))


def are_sections(family: LinkFamily, page: Snapshot) -> bool:
    """Whether the page shows the rest of its family as tabs or a menu, as no record does."""
    paths = {route_path(url) for url in family.urls}
    links = [c for c in page.controls if c.href and route_path(c.href) in paths]
    as_tabs = sum(each.role == "tab" or each.shared is not None for each in links) >= 2
    itself = (each for each in links if same_path(each.href or "", page.url))
    in_a_bar = len(links) >= 3 and any(not c.row or c.row.size <= _AT_THE_ROOT for c in itself)
    row = family.listed_in
    # A short list that stays beside each of its pages is a menu, though it may have no links.
    stays = (
        row is not None
        and not row.tabular
        and row.size <= _LONGEST_MENU
        and any(
            c.row and c.row.list == row.list and c.row.label == row.label for c in page.controls
        )
    )
    return as_tabs or in_a_bar or stays


def _alike(family: LinkFamily, one: Snapshot, other: Snapshot) -> bool:
    columns = [
        {stable_name(header) for header in page.info.column_headers} for page in (one, other)
    ]
    if (columns[0] and columns[1]) and _overlap(*columns) < 0.8:
        return False
    if _own_controls(one) or _own_controls(other):
        return _overlap(_own_controls(one), _own_controls(other)) >= _ALIKE
    # Having no controls is no likeness. Their subheadings may be, or the list that they are in.
    subheadings = [set(map(stable_name, page.headings[1:])) for page in (one, other)]
    return _overlap(*subheadings) >= _ALIKE or _is_listed_like_records(family)


def _is_listed_like_records(family: LinkFamily) -> bool:
    """In a table, too many for a menu, or below a section and named by titles of several words."""
    row = family.listed_in
    if (row and row.tabular) or len(family.urls) > _LONGEST_MENU:
        return True
    names = (segments_of(route_path(url))[len(family.prefix)] for url in family.urls)
    titles = sum(bool(re.search(r"[-_\d]", name)) for name in names)
    return not family.at_the_root and 2 * titles > len(family.urls)


def _own_controls(page: Snapshot) -> set[tuple[str, str]]:
    """The page's own controls, leaving out the links and rows that hold its record's data."""
    return {
        (control.role, stable_name(control.name))
        for control in page.controls
        if not control.shared and not control.href and control.role != "row"
        if not (control.row and (control.row.tabular or control.role == "generic"))
    } | {("column", stable_name(header)) for header in page.info.column_headers}


def _overlap(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0
