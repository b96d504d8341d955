"""Tells whether two loads show the same page, whatever its language."""

import hashlib
import re

from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path

_TIME_OR_ID = re.compile(r"\d+(:\d+)+(\.\d+)?|\b(?=[\w-]*\d)[\w-]{8,}", re.ASCII)


def fingerprint(page: Snapshot) -> str:
    """Returns a digest of the page's text, ignoring times and ids."""
    return digest(_TIME_OR_ID.sub("", _words_of(page)))


def fingerprint_anywhere(page: Snapshot) -> str:
    """Like `fingerprint`, but also ignores the page's own path, which a catch-all may quote."""
    return digest(_TIME_OR_ID.sub("", _words_of(page).replace(route_path(page.url), "/")))


def headline(page: Snapshot) -> str:
    """Returns a short name for the page: its first heading, its title or its first words."""
    return next(filter(None, (*page.headings[:1], page.info.title, page.text)), "")[:80]


def _words_of(page: Snapshot) -> str:
    return " ".join((page.info.title, *page.headings, page.text))


def digest(text: str) -> str:
    return long_digest(text)[:6]


def long_digest(text: str) -> str:
    """For thousands of texts, of which no two must be taken for one."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
