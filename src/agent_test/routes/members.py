"""The addresses that have been met, grouped by their keys of the moment, and their pages."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from urllib.parse import unquote

from agent_test.model.page import Row, Snapshot
from agent_test.model.patterns import Segments, may_be_slug, path_part
from agent_test.routes.keys import Keys
from agent_test.routes.outlines import Likeness, Load, Outline, Outlines, likeness
from agent_test.sweep.links import FoundLink

Place = tuple[str, str]  # where links stand: their list, and their column in it

SITEMAP: Place = ("", "")
_MAX_URLS = 8
_MAX_PLACES = 12


@dataclass
class Member:
    """The addresses that have one key, and where the app links to them."""

    urls: list[str]
    places: dict[Place, Row | None] = field(default_factory=dict)
    in_navigation: bool = False
    spelled: set[str] = field(default_factory=set)  # the segments that its links' labels spell
    is_in_each_row: bool = False  # one list has it in several rows, for their several records

    def absorb(self, other: "Member", loaded: Container[str]) -> bool:
        """Returns whether that told anything new."""
        before = (len(self.places), self.in_navigation, len(self.spelled))
        urls = dict.fromkeys([*self.urls, *other.urls])
        self.urls = sorted(urls, key=lambda url: (url not in loaded, "?" in url))[:_MAX_URLS]
        if len(self.places) < _MAX_PLACES:
            self.places = other.places | self.places
        self.in_navigation |= other.in_navigation
        self.spelled |= other.spelled
        self.is_in_each_row |= other.is_in_each_row
        return before != (len(self.places), self.in_navigation, len(self.spelled))


@dataclass(frozen=True)
class Gap:
    """The `width` segments between `prefix` and `suffix`, in which some keys differ."""

    prefix: Segments
    width: int
    suffix: Segments

    def values(self, key: Segments) -> Segments:
        return key[len(self.prefix) : len(self.prefix) + self.width]


class Members:
    """Keeps each address under its key as keys are folded, and tells which are worth a look."""

    def __init__(self, keys: Keys, base_length: int) -> None:
        self.keys = keys
        self.base_length = base_length
        self.by_key: dict[Segments, Member] = {}
        self.by_gap: defaultdict[Gap, dict[Segments, None]] = defaultdict(dict)
        self.due: dict[Segments, None] = {}  # the keys of which something new is known
        self.outlines = Outlines()
        self.doubtful: set[str] = set()  # URLs that were folded on weak evidence
        self.changes = 0  # counts the times that a key has changed
        self._weighed = set(keys.data)  # the part of `keys.data` that has been acted on

    def note(self, links: Iterable[FoundLink]) -> None:
        first: dict[tuple[Segments, str | None, str], tuple[int, str]] = {}
        for link in links:
            key = self.keys.key(link.url)
            member = Member([link.url], {}, link.in_navigation, _spelled(link, key))
            if not link.in_navigation and (link.control or link.row or link.source is None):
                member.places[link.row.list if link.row else "", link.column] = link.row
            if row := link.row:
                index, url = first.setdefault((key, link.source, row.list), (row.index, link.url))
                member.is_in_each_row = index != row.index and url != link.url
            self.keys.data |= member.spelled
            self._enter(key, member)

    def remember(self, urls: Iterable[str]) -> None:
        """Takes in examples of settled routes, for new addresses to be compared with."""
        for url in urls:
            self._enter(self.keys.key(url), Member([url]))
        self.due.clear()

    def see(self, page: Snapshot) -> None:
        if page.url not in self.outlines:
            self.outlines.add(page)
            if member := self.by_key.get(key := self.keys.key(page.url)):
                member.absorb(Member([page.url]), self.outlines)
                self.due[key] = None

    def split(self, path: Segments, links: Iterable[FoundLink]) -> None:
        """Sorts the links to this path anew, as a further parameter names its pages."""
        for key in [key for key in self.by_key if path_part(key) == path]:
            self._leave(key)
        self.changes += 1
        self.note(links)

    def take_due(self) -> dict[Segments, None]:
        if news := self.keys.data - self._weighed:
            self._weighed |= news
            touched = [key for key in self.by_key if not news.isdisjoint(key)]
            self.due |= dict.fromkeys(touched)
            self.key_again(touched)
        due, self.due = self.due, {}
        return {key: None for key in due if key in self.by_key}

    def key_again(self, keys: Iterable[Segments]) -> None:
        for key in list(keys):
            if (new := self.keys.key_again(key, self.by_key[key].urls[0])) != key:
                self._enter(new, self._leave(key))
                self.due[new] = None
                self.changes += 1

    def below(self, prefix: Segments) -> list[Segments]:
        return [key for key in self.by_key if key[: len(prefix)] == prefix != key]

    def gaps_in(self, key: Segments) -> Iterator[Gap]:
        """One segment may be a record, or two together, as an owner and a repository are."""
        for at, width in product(range(self.base_length, len(key)), (1, 2)):
            values = key[at : at + width]
            if len(values) == width and all(map(may_be_slug, values)):
                yield Gap(key[:at], width, key[at + width :])

    def outline_of(self, key: Segments) -> Outline | None:
        urls = self.by_key[key].urls if key in self.by_key else ()
        return next(filter(None, map(self.outlines.get, urls)), None)

    def was_loaded(self, key: Segments) -> bool:
        return any(url in self.outlines for url in self.by_key[key].urls)

    def doubt(self, keys: Iterable[Segments]) -> None:
        self.doubtful.update(self.by_key[key].urls[0] for key in keys)

    async def compare(
        self, one: Segments, other: Segments, load: Load
    ) -> tuple[Likeness, tuple[Outline, ...]]:
        """The best likeness among their pages, with the two that have it, or what did load."""
        ours, theirs = await self._pages_of(one, load), await self._pages_of(other, load)
        pairs = [(a, b) for a, b in product(ours, theirs) if a.url != b.url]  # or both redirect
        if not pairs:
            return Likeness.DIFFERENT, tuple((ours or theirs)[:1])
        best = max(pairs, key=lambda pair: likeness(*pair))
        return likeness(*best), best

    async def _pages_of(self, key: Segments, load: Load) -> list[Outline]:
        for url in self.by_key[key].urls[:2]:
            if not self.outline_of(key):
                await self.outlines.load(url, load)
        return [page for page in map(self.outlines.get, self.by_key[key].urls) if page]

    def _enter(self, key: Segments, member: Member) -> None:
        if known := self.by_key.get(key):
            if known.absorb(member, self.outlines):
                self.due[key] = None
            return
        self.by_key[key], self.due[key] = member, None
        for gap in self.gaps_in(key):
            self.by_gap[gap][key] = None

    def _leave(self, key: Segments) -> Member:
        for gap in self.gaps_in(key):
            del self.by_gap[gap][key]
            if not self.by_gap[gap]:
                del self.by_gap[gap]
        return self.by_key.pop(key)


def _spelled(link: FoundLink, key: Segments) -> set[str]:
    """A page shows a record's name as it is, while a menu has a caption of its own."""
    label = link.control.name if link.control else link.label
    if label.startswith("/"):
        return set()
    parts = {_plain(part) for part in (label, *re.split(r"[/#]", label))} - {""}
    return {each for each in key if may_be_slug(each) and _plain(unquote(each)) in parts}


def _plain(text: str) -> str:
    return re.sub(r"[\s_+-]+", " ", text).strip()
