"""Compares what a page shows with what a check or an assertion expects."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

from agent_test.model.urls import address_of

COUNT = re.compile(r"(at least |at most )?([0-9]{1,9})")
# Each state is one of an element's flags, set or not.
STATES = {
    "checked": ("checked", True),
    "unchecked": ("checked", False),
    "enabled": ("enabled", True),
    "disabled": ("enabled", False),
    "expanded": ("expanded", True),
    "collapsed": ("expanded", False),
    "selected": ("selected", True),
    "unselected": ("selected", False),
    "pressed": ("pressed", True),
    "unpressed": ("pressed", False),
    "focused": ("focused", True),
}
IMPACTS = ("minor", "moderate", "serious", "critical")  # as axe-core grades a violation
_CONTEXT = 60  # characters on each side of a text that was found


def find_text(wanted: str, text: str) -> str | None:
    """The text around the first match, in any case. "Total: 1" does not match "Total: 16"."""
    before = r"(?<!\d)(?<!\d[.,])" if wanted[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if wanted[-1:].isdigit() else ""
    found = re.search(before + re.escape(wanted) + after, text, re.IGNORECASE)
    return found and text[max(0, found.start() - _CONTEXT) : found.end() + _CONTEXT]


def url_matches(expected: str, url: str) -> bool:
    """Whether the URL matches what a `url` assertion expects.

    A path must be the whole path; any other text may stand anywhere in the address.
    """
    expected, address = unquote(expected), unquote(address_of(url))
    if expected.startswith(("http://", "https://")):
        expected = address_of(expected)
    if not expected.startswith("/"):
        return expected in address
    pattern = re.sub(r"[?\[]", r"[\g<0>]", expected.rstrip("/"))
    forms = (address, address.partition("?")[0], re.split("[?#]", address)[0])
    return any(fnmatchcase(form.rstrip("/"), pattern) for form in forms)


def count_matches(expected: str, count: int) -> bool:
    """Whether `count` meets an expectation such as "3", "at least 3" or "at most 3"."""
    parts = COUNT.fullmatch(expected)
    assert parts, "another count is refused when it is read"
    limit = int(parts[2])
    return {"at least ": count >= limit, "at most ": count <= limit}.get(parts[1], count == limit)


def collapse_spaces(text: str) -> str:
    return " ".join(text.split())
