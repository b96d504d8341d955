"""The data that a page shows: its lists, what it says about them, and its tabs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

HEADING = -1  # in `Cell.row`


@dataclass(slots=True)
class Listing:
    """A table, a grid, or a run of cards or items. A cell has a line for each block in it."""

    css: str = ""
    row_css: str = ""  # selects its rows, hidden ones too
    cell_css: list[str] = field(default_factory=list)  # selects each column's cell in a row
    title: str = ""  # its caption, or the last heading before it
    headings: list[str] = field(default_factory=list)  # cards have none
    marks: list[str] = field(default_factory=list)  # how each heading says that it is sorted
    rows: list[list[str]] = field(default_factory=list)  # the first 150
    links: list[str] = field(default_factory=list)  # each row's first, without its query
    pinned: list[int] = field(default_factory=list)
    footer: list[list[str]] = field(default_factory=list)  # totals, or a word on being empty
    size: int = 0  # how many rows are in the page
    unread: int = 0  # elements among its cards that are built otherwise, and may be rows too
    tabular: bool = False
    grouped: bool = False  # other rows or headings stand between its rows
    virtual: bool = False  # it may have rows that are not in the page
    in_dialog: bool = False
    aside: bool = False

    @property
    def width(self) -> int:
        return max(map(len, self.rows), default=len(self.headings))

    def column(self, index: int) -> list[str]:
        return [row[index] if index < len(row) else "" for row in self.rows]

    def heading(self, index: int) -> str:
        return self.headings[index] if index < len(self.headings) else ""


@dataclass(slots=True)
class NumberText:
    """A short text with a number in it, such as "1-10 of 42" or "Total: $80"."""

    text: str
    css: str
    about: int | None = None  # the index of the list that it is next to
    follows: bool = False  # it comes after that list
    in_control: bool = False


@dataclass(slots=True)
class Panel:
    """The panel that a tab bar currently shows."""

    bar: str
    css: str  # of what holds the panel
    tab: str
    tabs: list[str]
    text: str  # its start
    title: str
    digest: str  # empty if it is drawn, and so cannot be compared
    shown: int  # how many of the panels that the tabs name are visible


class Cell(NamedTuple):
    """The position of a control within one of the page's lists."""

    listing: int
    row: int
    column: int  # -1 for the row as a whole


@dataclass(slots=True)
class Contents:
    """The lists, counts and tab panels of a page, as `js/listings.js` reads them.

    `places`, `chosen`, `beside` and `captions` name controls of the main frame by their `ref`.
    """

    lists: list[Listing] = field(default_factory=list)
    notes: list[NumberText] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    places: dict[int, Cell] = field(default_factory=dict)
    chosen: frozenset[int] = frozenset()  # marked as the current one of their kind
    beside: dict[int, str] = field(default_factory=dict)  # with the count that stands next to it
    captions: dict[int, str] = field(default_factory=dict)  # what leads its group: "Sort by:"
    text: str = ""  # the start of all that is visible, and the values of fields
    locked: bool = False  # the page cannot be scrolled or clicked, as behind a dialog


def read_contents(data: dict[str, Any]) -> Contents:
    if not data:
        return Contents()
    return Contents(
        lists=[Listing(**each) for each in data["lists"]],
        notes=[NumberText(**each) for each in data["notes"]],
        panels=[Panel(**each) for each in data["panels"]],
        places={int(ref): Cell(*place) for ref, place in data["places"].items()},
        chosen=frozenset(data["chosen"]),
        beside={int(ref): text for ref, text in data["beside"].items()},
        captions={int(ref): text for ref, text in data["captions"].items()},
        text=data["text"],
        locked=data["locked"],
    )
