"""What their links say of whether some addresses are records of one route, or different pages.

The addresses alone cannot tell: `/shop/customer` and `/shop/supplier` look just the same. So their
pages must be alike as well, and the less the links say, the more alike.
"""

import re
from collections import defaultdict
from collections.abc import Set

from agent_test.model.page import Row
from agent_test.model.patterns import PARAMETER, Segments, is_open, path_part, slot_after
from agent_test.routes.keys import is_punctuated
from agent_test.routes.members import SITEMAP, Gap, Member, Members, Place
from agent_test.routes.outlines import LONGEST_MENU, Likeness, Outline, is_short

_IN_A_TABLE = 2
_IN_A_LIST = 4
_IN_A_SITEMAP = 5
_AT_THE_ROOT = 8  # where most siblings are sections of the app
_IN_A_MENU = 3  # values of a parameter, for it to be the one that chooses the page
_STRIDES = 10


class Family:
    """The keys that differ only in one gap."""

    def __init__(self, gap: Gap, members: Members, most_siblings: int) -> None:
        self.gap = gap
        self._members = members
        self._in_query = path_part(gap.prefix) != gap.prefix
        self._at_the_root = len(gap.prefix) == members.base_length
        is_apart, start = members.keys.patterns.is_apart, len(gap.prefix) + 1
        self.keys = _spread([key for key in members.by_gap[gap] if not is_apart(key[:start])])
        self.folded = (*gap.prefix, *[PARAMETER] * gap.width, *gap.suffix)
        self._lists = self._find_lists()
        # So many are no menu, though they stand in no list.
        is_deep = gap.width == 1 and not (gap.suffix or self._at_the_root or self._lists)
        self.is_crowd = is_deep and len(self.keys) > most_siblings
        self._chooses_pages = self._in_query and self._has_mostly_pages()

    def need(self, key: Segments, model: Segments) -> Likeness | None:
        """How alike the two pages must be to be one route. None: their links forbid it."""
        gap, members = self.gap, self._members
        ours, theirs = gap.values(key), gap.values(model)
        if any(one == other for one, other in zip(ours, theirs, strict=True)):
            return None
        places = members.by_key[key].places.keys() & members.by_key[model].places.keys()
        is_data = all(map(members.keys.is_data, ours + theirs))
        if self._in_query and any(self._names_a_page(each, places) for each in (key, model)):
            return None
        if theirs == (PARAMETER,) and members.keys.has_slugs(gap.prefix):
            return self._need_to_join(key, is_listed=bool(places), is_data=is_data)
        if self.is_in_menu(key) or self.is_in_menu(model):
            is_shown = self.is_shown_as_data(key) and self.is_shown_as_data(model)
            return Likeness.TEMPLATE if is_shown else None
        needs = []
        if PARAMETER not in theirs:
            needs += [self._lists[place] for place in places if place in self._lists]
        if is_data:
            signs = bool(places) + self.is_marked(key) + self.is_marked(model)
            needs.append(Likeness.BARE if gap.width == 1 and signs >= 2 else Likeness.TEMPLATE)
        if self.is_crowd and PARAMETER not in theirs:
            needs.append(Likeness.BARE)
        return min(needs, default=None)

    def _has_mostly_pages(self) -> bool:
        """Whether the menus name more of the parameter's values than have proved to be records."""
        members, prefix = self._members, self.gap.prefix
        alone = Gap(slot_after(prefix), 1, ())
        named = {
            gap.values(key)
            for gap in (alone, self.gap)
            for key in members.by_gap.get(gap, ())
            if members.by_key[key].in_navigation
            if not set(gap.values(key)) <= {PARAMETER, *members.by_key[key].spelled}
        }
        return len(named) >= max(_IN_A_MENU, members.keys.count_slugs(prefix))

    def _names_a_page(self, key: Segments, places: Set[Place]) -> bool:
        """For a value in the query. Pages that one script serves may be alike in all but name."""
        member = self._members.by_key[key]
        if self.is_shown_as_data(key):
            return False
        if self.is_in_menu(key) or member.is_in_each_row:
            return True
        rows = (member.places[place] for place in places)
        return self._chooses_pages and not any(row and not is_short(row) for row in rows)

    def _need_to_join(self, key: Segments, *, is_listed: bool, is_data: bool) -> Likeness | None:
        """For a further value in a place that is known to take records."""
        if self.gap.suffix and not is_data:
            # The record's own page decides, where it has one.
            is_named = is_listed or _is_title(self.gap.values(key)[0])
            return Likeness.NAMES if is_named and not self._own_page(key) else None
        is_likely = is_listed or not (self._at_the_root or self._in_query)
        if self.is_in_menu(key):
            return Likeness.NAMES if is_likely else None
        return Likeness.BARE if is_likely else Likeness.NAMES

    def is_sure(self, key: Segments, found: Likeness) -> bool:
        """Whether that much likeness leaves no doubt that the address is a record."""
        values, rows = self.gap.values(key), self._members.by_key[key].places.values()
        if all(map(is_open, values)):
            return True
        is_titled = found >= Likeness.TEMPLATE and _is_title(values[0])
        in_a_table = any(row and row.tabular for row in rows)
        return found > Likeness.BARE and (is_titled or in_a_table or self.is_shown_as_data(key))

    def is_in_menu(self, key: Segments) -> bool:
        linked = (self._members.by_key[key], self._own_page(key))
        is_fixed = not all(map(is_open, self.gap.values(key)))
        return is_fixed and any(each and each.in_navigation for each in linked)

    def is_shown_as_data(self, key: Segments) -> bool:
        spelled = self._members.by_key[key].spelled
        is_spelled = all(is_open(each) or each in spelled for each in self.gap.values(key))
        return is_spelled or self.is_marked(key)

    def is_marked(self, key: Segments) -> bool:
        """In a query, `/table/sql` or `Special:Log` may well name a page."""
        return not self._in_query and all(map(is_punctuated, self.gap.values(key)))

    def are_sections(
        self, keys: tuple[Segments, Segments], pages: tuple[Outline, ...], found: Likeness
    ) -> bool:
        """Whether they stand in a menu after all. Only what is plainly data may do that."""
        one, other = (self._members.by_key[key] for key in keys)
        as_menu = _shows_as_menu(pages[0], one, other) or _shows_as_menu(pages[1], other, one)
        as_menu |= self.folded not in keys and any(map(self.is_in_menu, keys))
        is_detailed = found >= Likeness.TEMPLATE and pages[0].is_rich
        is_plain = is_detailed or self.is_marked(keys[0])
        return as_menu and not (is_plain and all(map(self.is_shown_as_data, keys)))

    def _own_page(self, key: Segments) -> Member | None:
        return self._members.by_key.get(key[: len(self.gap.prefix) + self.gap.width])

    def _find_lists(self) -> dict[Place, Likeness]:
        """The places that list records of the family, each with how alike those must be."""
        # In a feed of `/issues/7` and `/pulls/8`, the numbers are the records.
        if self.gap.width > 1 or any(map(is_open, self.gap.suffix)):
            return {}
        slugs: defaultdict[Place, list[str]] = defaultdict(list)
        rows: dict[Place, Row | None] = {}
        for key in (each for each in self.keys if each != self.folded):
            for place, row in self._members.by_key[key].places.items():
                slugs[place] += self.gap.values(key)
                rows.setdefault(place, row)
        needs = ((place, self._need_in(place, rows[place], slugs[place])) for place in slugs)
        return {place: need for place, need in needs if need}

    def _need_in(self, place: Place, row: Row | None, slugs: list[str]) -> Likeness | None:
        if row is None and place != SITEMAP:
            is_deep = len(self.gap.prefix) > self._members.base_length + 1 and not self._in_query
            is_set = is_deep and not self.gap.suffix and len(slugs) >= _IN_A_LIST
            return Likeness.COPY if is_set else None
        if row is None:
            is_list = len(slugs) >= _IN_A_SITEMAP and not self._at_the_root
        else:
            # Rows that navigate by script give up only the addresses that were clicked.
            least = _IN_A_TABLE if row.tabular or row.size >= _AT_THE_ROOT else _IN_A_LIST
            is_list = row.size >= 3 and len(slugs) >= (_AT_THE_ROOT if self._at_the_root else least)
        if not is_list:
            return None
        # Having no controls is no likeness, unless they are listed as only records are.
        are_titles = not self._at_the_root and 2 * sum(map(_is_title, slugs)) > len(slugs)
        like_records = (row and row.tabular) or len(slugs) > LONGEST_MENU or are_titles
        return Likeness.BARE if like_records else Likeness.NAMES


def _is_title(segment: str) -> bool:
    return re.search(r"[^\W_][-_]+[^\W_]|\d", segment) is not None


def _shows_as_menu(page: Outline, own: Member, other: Member) -> bool:
    """Whether the page has itself and the other as tabs or in a menu, as no record does."""
    there = {page.beside.get(url) for url in other.urls} - {None}
    # A short list that stays beside each of its pages is a menu, though it may have no links.
    rows = (row for place, row in own.places.items() if row and place in other.places)
    stays = any(is_short(row) and (row.list, row.label) in page.items for row in rows)
    return stays or page.beside.get(page.url) in there


def _spread(keys: list[Segments]) -> list[Segments]:
    """The first, the last and the middle one, and then the others in even strides."""
    strides = keys[:: max(1, len(keys) // _STRIDES)]
    return list(
        dict.fromkeys([*keys[:1], *keys[-1:], *keys[len(keys) // 2 :][:1], *strides, *keys])
    )
