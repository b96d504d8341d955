"""Tells whether two loads show the same page, whatever its language."""

import re

from agent_test.core.page import Snapshot
from agent_test.core.patterns import route_path
from agent_test.core.sightings import digest

_WORD = re.compile(r"[A-Za-z0-9_-]+")


def fingerprint(page: Snapshot) -> str:
    """A digest of what it says, less the times, ids and address that it may echo."""
    said = " ".join((page.info.title, *page.headings, page.text))
    said = said.replace(page.url, "/").replace(route_path(page.url), "/")
    return digest(_WORD.sub(lambda word: "" if re.search(r"\d", word[0]) else word[0], said))


def headline(page: Snapshot) -> str:
    """What a person would call the page."""
    return next(filter(None, (*page.headings[:1], page.info.title, page.text)), "")[:80]
