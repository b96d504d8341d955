"""The suspicious elements that our page scripts find. The checks decide which are bugs."""

from dataclasses import dataclass, field

LOADING_SECONDS = 10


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
    hints: list[str] = field(default_factory=list)  # facts that may show it to be no bug
    doubtful: bool = False


@dataclass(slots=True)
class Violation:
    """An axe-core rule that a page breaks."""

    rule: str
    help: str
    link: str
    count: int
    css: list[str]
