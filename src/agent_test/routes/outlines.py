"""What a page is made of, apart from the data that it shows, and how two pages compare in that."""

import re
from collections.abc import Awaitable, Callable, Mapping, Set
from dataclasses import dataclass
from enum import IntEnum

from agent_test.model.page import Row, Snapshot
from agent_test.model.patterns import is_id, route_path, segments_of
from agent_test.sweep.control_groups import stable_name

Load = Callable[[str], Awaitable[Snapshot | None]]

LONGEST_MENU = 16
_ALIKE = 0.6
_SAME = 0.8
_FAR_APART = 0.5
_LITTLE_TEXT = 500
_RICH = 12  # with fewer kinds of container, a skeleton says little


class Likeness(IntEnum):
    """How much speaks for one template behind two pages."""

    DIFFERENT = 0
    BARE = 1  # nothing sets them apart, as they have next to nothing
    NAMES = 2  # they have the same controls, columns or subheadings
    TEMPLATE = 3  # they also have one detailed skeleton, or the same pages below them
    COPY = 4  # they differ in nothing but the rows of their table


@dataclass(frozen=True)
class Outline:
    """The structure of one page's own content."""

    skeleton: frozenset[int]
    controls: frozenset[tuple[str, str]]
    columns: frozenset[str]
    fields: frozenset[str]
    subheadings: frozenset[str]
    below: frozenset[str]  # the words that its links add to its own path
    title: tuple[str, ...]
    language: str
    has_list: bool
    url: str
    words: frozenset[str]  # of the start of its text
    digest: str  # of all its text, once it has content
    # What may be a menu: the place of each link to a page of its own depth, and short lists' items.
    beside: Mapping[str, str]
    items: frozenset[tuple[str, str]]

    @property
    def is_rich(self) -> bool:
        return len(self.skeleton) >= _RICH

    @classmethod
    def of(cls, page: Snapshot) -> "Outline":
        own = [control for control in page.controls if not control.shared]
        columns = frozenset(map(stable_name, page.info.column_headers))
        # Links and rows hold the record's data.
        fixed = [
            control
            for control in own
            if not control.href and control.role != "row"
            if not (control.row and (control.row.tabular or control.role == "generic"))
        ]
        path = segments_of(route_path(page.url))
        targets = (segments_of(route_path(each.href)) for each in page.controls if each.href)
        added = (each[len(path)] for each in targets if each[: len(path)] == path != each)
        is_loading = page.awaits_content and page.text_length < _LITTLE_TEXT
        return cls(
            skeleton=frozenset(page.skeleton),
            controls=frozenset((each.role, stable_name(each.name)) for each in fixed)
            | {("column", each) for each in columns},
            columns=columns,
            fields=frozenset(
                re.sub(r"\d+", "", each.entry.key)
                for each in fixed
                if each.entry and each.entry.key
            ),
            subheadings=frozenset(map(stable_name, page.headings[1:])),
            below=frozenset(each for each in added if not is_id(each)),
            title=(stable_name(page.info.title), *map(stable_name, page.headings[:1])),
            language=page.language,
            has_list=page.info.row_count > 0 or any(each.row for each in own),
            url=page.url,
            words=frozenset(page.text.split()[:-1]),
            digest="" if page.blank or is_loading else page.digest,
            beside={
                each.href: each.shape
                for each in page.controls
                if each.href and len(segments_of(route_path(each.href))) == len(path)
                if each.row is None or is_short(each.row)
            },
            items=frozenset(
                (each.row.list, each.row.label) for each in own if each.row and is_short(each.row)
            ),
        )


def is_short(row: Row) -> bool:
    """Whether its list might be a menu."""
    return not row.tabular and row.size <= LONGEST_MENU


class Outlines:
    """The outline of each page that has been loaded, or None where that gave no page."""

    def __init__(self) -> None:
        self._by_url: dict[str, Outline | None] = {}

    def __contains__(self, url: object) -> bool:
        return url in self._by_url

    def add(self, page: Snapshot) -> None:
        if self._by_url.get(page.url) is None:
            self._by_url[page.url] = Outline.of(page)

    def get(self, url: str) -> Outline | None:
        return self._by_url.get(url)

    async def load(self, url: str, load: Load) -> Outline | None:
        if url not in self._by_url:
            page = await load(url)
            self._by_url[url] = Outline.of(page) if page else None
        return self._by_url[url]


def likeness(one: Outline, other: Outline) -> Likeness:
    """A record may lack some of another's parts, but two pages each have parts of their own."""
    is_rich = one.is_rich and other.is_rich
    if (
        _diverge(one.columns, other.columns)
        or (one.columns and other.columns and overlap(one.columns, other.columns) < _SAME)
        or (_diverge(one.fields, other.fields) and overlap(one.fields, other.fields) < _SAME)
        or (is_rich and _within(one.skeleton, other.skeleton) < _ALIKE)
    ):
        return Likeness.DIFFERENT
    if one.columns and all(
        getattr(one, part) == getattr(other, part) for part in ("title", "controls", "skeleton")
    ):
        return Likeness.COPY
    has_controls = bool(one.controls or other.controls)
    same_names = overlap(one.controls, other.controls) >= _ALIKE
    if is_rich and _has_one_skeleton(one, other):
        same_names |= _within(one.controls, other.controls) >= _FAR_APART
        if same_names or not has_controls:
            return Likeness.TEMPLATE if same_names or one.below & other.below else Likeness.NAMES
    if has_controls and not same_names:
        return Likeness.DIFFERENT
    if overlap(one.below, other.below) >= _ALIKE:
        return Likeness.TEMPLATE
    if has_controls or overlap(one.subheadings, other.subheadings) >= _ALIKE:
        return Likeness.NAMES
    return Likeness.BARE


def are_different_pages(one: Outline, other: Outline, *, in_a_menu: bool) -> bool:
    """More than another order, filter, view, language or record would make of one page.

    A filter takes parts away, and a tab or a view leaves the title and much else as it is.
    """
    if one.language != other.language:
        return False
    if one.title == other.title and _within(one.columns, other.columns) >= _ALIKE:
        return False  # one list, whose rows may be marked in any way
    is_rich = one.is_rich and other.is_rich
    if is_rich and _within(one.skeleton, other.skeleton) < _FAR_APART:
        return True
    parts = [
        each.fields | {name for role, name in each.controls if role != "generic"}
        for each in (one, other)
    ]
    has_one_skeleton = is_rich and _has_one_skeleton(one, other)
    if one.title == other.title:
        # With no heading of its own, only its controls tell which page it is.
        least = 2 if len(one.title) == 1 and not has_one_skeleton else 4
        return min(map(len, parts)) >= least and _within(*parts) < 1 - _SAME
    if one.columns and other.columns and one.columns != other.columns:
        return True
    if in_a_menu and not (one.has_list or other.has_list):
        return True  # there is nothing to filter
    if in_a_menu and one.title[1:] != other.title[1:] and _have_own_buttons(one, other):
        return True  # as "Add tag" and "Add category" are, on lists that are built alike
    if likeness(one, other) >= Likeness.NAMES:
        return False
    if _diverge(*parts):
        return _diverge(one.fields, other.fields) or _within(*parts) < _SAME
    # A page with nothing to use is another than one with a form, but it may be an empty list.
    return not all(parts) and bool(one.fields or other.fields) and not (one.columns | other.columns)


def are_anchors_in(whole: Outline, opened: list[Outline]) -> bool:
    """Whether each of `opened` is still all of the page `whole`, with at most a part unfolded."""
    return (
        whole.is_rich
        and any(whole.words <= each.words for each in opened)
        and all(
            (whole.title, whole.subheadings) == (each.title, each.subheadings)
            and whole.controls <= each.controls
            and _within(whole.skeleton, each.skeleton) >= _SAME
            for each in opened
        )
    )


def share_a_template(one: Outline, other: Outline) -> bool:
    """Whether they are laid out alike, as the lists of an admin site are, whatever they list."""
    return overlap(one.skeleton, other.skeleton) >= _SAME


def overlap(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0


def _have_own_buttons(one: Outline, other: Outline) -> bool:
    ours, theirs = ({c for c in each.controls if c[0] == "button"} for each in (one, other))
    return min(len(ours - theirs), len(theirs - ours)) >= 2


def _has_one_skeleton(one: Outline, other: Outline) -> bool:
    shared = overlap(one.skeleton, other.skeleton)
    return shared >= _ALIKE or (shared >= 0.4 and _within(one.skeleton, other.skeleton) >= _SAME)


def _within(one: Set[object], other: Set[object]) -> float:
    """How much of the smaller is in the larger."""
    return len(one & other) / min(len(one), len(other)) if one and other else 0.0


def _diverge(one: Set[object], other: Set[object]) -> bool:
    return bool(one - other and other - one)
