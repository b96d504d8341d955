"""A Playwright locator as data, so that it can be tried in a page and written in any language."""

import re
from typing import Literal

from pydantic import Field

from agent_test.model.record import Record, is_empty

LocatorMethod = Literal[
    "role",
    "label",
    "placeholder",
    "text",
    "title",
    "test-id",
    "css",
    "frame",
    "having",  # keeps the elements that hold this text
    "visible",
    "nth",
]
Match = Literal["exact", "any-numbers", "part"]

# A tab and the generated tests must mean the same by a row, and by a test id.
ROWS = "tr, li, article, [role=row], [role=listitem]"
TEST_IDS = ("data-testid", "data-test", "data-cy")
_SPECIAL = re.compile(r"[\\^$.*+?()\[\]{}|/]")
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")


class LocatorCall(Record):
    """One call of a locator chain, such as `get_by_role`. `match` says how `text` is compared."""

    by: LocatorMethod
    value: str = Field(default="", exclude_if=is_empty)
    text: str = Field(default="", exclude_if=is_empty)
    match: Match = Field(default="exact", exclude_if=lambda match: match == "exact")

    @property
    def wanted(self) -> str | re.Pattern[str]:
        if self.match != "any-numbers":
            return self.text
        parts = (escape(part) for part in _NUMBER.split(self.text))
        return re.compile(r"^\s*" + r"[\d.,]+".join(parts).replace(" ", r"\s*") + r"\s*$")


class Query(Record):
    """A Playwright locator: the chain of calls that leads from the page to an element."""

    hops: list[LocatorCall]
    member: str = Field(
        default="",
        exclude_if=is_empty,
        description="The words of its name in the page object, once a repair has fixed them.",
    )
    many: bool = Field(
        default=False,
        exclude_if=is_empty,
        description="It may find several elements, as the rows of a list.",
    )
    force: bool = Field(
        default=False,
        exclude_if=is_empty,
        description="The control draws something over itself, so Playwright would not click it.",
    )


class ElementTraits(Record):
    """The tag, role, name and attributes by which a locator could find an element."""

    tag: str
    role: str = ""
    name: str = ""
    classes: list[str] = Field(default_factory=list)
    attributes: dict[str, str] = Field(default_factory=dict)
    label: str = ""  # of a row
    has_similar_sibling: bool = False  # an element of its kind is next to it


class ElementDetails(ElementTraits):
    """An element's own markup, and that of the elements around it."""

    ref: int
    text: str = ""
    around: list[ElementTraits] = Field(default_factory=list)  # from the inside out
    has_badge: bool = False  # a number in an element of its own
    covers_itself: bool = False  # the control draws something over itself, which a click would hit


def escape(text: str) -> str:
    """Escapes text for a regular expression that Python and JavaScript read alike."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def css_string(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text) + '"'
