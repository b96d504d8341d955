"""The suspicious elements that our page scripts find. The checks decide which are bugs."""

from dataclasses import dataclass, field
from typing import Literal

LOADING_SECONDS = 10

# A fact that a page script adds to a flaw, and that may show it to be no bug.
Hint = Literal[
    "has-handler",  # a script listens for clicks on it
    "timer-set",  # the page has a timer running, so the effect may still come
    # Of a control whose click did nothing:
    "unwired",  # its own handler is empty, or its framework has given it none
    "button-class",
    "english",  # the page's language, so that the label can be understood
    "stands-out",  # from its siblings, as a chosen one does
    "empty-field",  # there is one beside it
    "has-media",  # the page has a canvas, a player or a frame
    "tooltip",
    "to-top",  # its address is a bare "#"
    "followed",  # the browser went to its anchor, since no script took the click
    "odd-link",  # the links beside it lead to pages
    "reads-the-hash",  # a script listens for changes of the address's fragment
    "authored",  # it is in a document, or in a text that a user wrote
    # Of what covers a control:
    "interactive",
    "closable",
    "locked",  # it says or shows that what lies below is not to be used
    "stacked",  # it is of the same kind as what lies below, as in a pile of cards
    "invisible",
    # Of a dialog:
    "framed",  # its content is in a frame
    "corner-icon",  # which may close it, though it is not known as a control
]


@dataclass(slots=True)
class Flaw:
    """An element that looks wrong by one rule of the page scripts, such as overlapping text."""

    rule: str
    css: str
    component: str = ""  # the same for one component, whatever record it shows
    caption: str = ""  # the heading of its column, or the term that it is the value of
    shared: bool = False  # it is in the navigation, header or footer
    repeated: bool = False  # it is in one of many rows or cards
    text: str = ""
    found: str = ""  # the leaked text, the address of an image, the edge or text that is met
    other: str = ""  # the selector of what it hides, cuts off or overlaps
    group: str = ""  # set if its cause is not its component's
    hints: list[Hint] = field(default_factory=list)
    doubtful: bool = False


@dataclass(slots=True)
class Violation:
    """An axe-core rule that a page breaks."""

    rule: str
    help: str
    link: str
    count: int
    css: list[str]
