"""Addresses that a page leads to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from agent_test.model.page import Control, Row, Snapshot
from agent_test.model.text import split_words
from agent_test.policy import lexicon
from agent_test.policy.controls import is_destructive, link_commands
from agent_test.policy.links import action_in_link
from agent_test.policy.url_parts import parse_target

# A hidden link may be a template that was never meant to be followed as it stands.
_UNFILLED = re.compile(r"[/=](undefined|null|false|NaN|None|__\w+__)($|[/?&#])|%7B|[{}]")


@dataclass(frozen=True)
class FoundLink:
    """An address that was found on a page or in the source, and may belong to a new route."""

    url: str
    source: str | None = None  # the page that it was found on
    row: Row | None = None
    column: str = ""  # links of one list and one column are siblings
    in_navigation: bool = False
    is_unsafe: bool = False  # its label warns against loading it
    guessed: bool = False  # made from the app's source, so the app may not serve it
    control: Control | None = field(default=None, compare=False)  # on `source`, which leads there
    hidden: bool = False  # it is in the page's markup, as in a closed menu
    label: str = ""  # of a hidden link


def links_on(page: Snapshot) -> Iterator[FoundLink]:
    for control in page.controls:
        if control.href and not control.disabled and is_harmless(control):
            yield link_from(control, control.href, page)
    for url, labels in page.hidden_links.items():
        if _may_load_hidden(url, tuple(labels), page.language):
            yield FoundLink(url, page.url, hidden=True, label=labels[0] if labels else "")


@lru_cache(maxsize=8192)
def _may_load_hidden(url: str, labels: tuple[str, ...], language: str) -> bool:
    # A flag or an icon may be all its label, so the address too is asked what the link does.
    address = " ".join(split_words(url.split("/", 3)[-1]))
    of_session = any(lexicon.changes_session(text) for text in (address, *labels) if text)
    commands = _warns(labels) or action_in_link(labels, parse_target(url), language)
    return not (_UNFILLED.search(url) or of_session or commands)


def unsafe_links_on(page: Snapshot) -> Iterator[FoundLink]:
    """Links that are never followed, which the route map may list as excluded."""
    for control in page.controls:
        if control.href and not is_harmless(control):
            yield FoundLink(control.href, page.url, is_unsafe=True)


def link_from(control: Control, url: str, page: Snapshot) -> FoundLink:
    in_navigation = control.shared is not None
    return FoundLink(url, page.url, control.row, control.shape, in_navigation, control=control)


def is_harmless(control: Control) -> bool:
    """Whether its address may be loaded just like that, without the care that a click gets."""
    labels = (control.name, control.hint, control.dialog or "")
    if control.href and link_commands(control, labels[:2]):
        return False
    warns = is_destructive(control, labels) or any(map(lexicon.signs_out, labels))
    return not (control.asks_first or warns or affects_session(control))


def _warns(labels: Iterable[str]) -> bool:
    return any(lexicon.is_destructive(label) or lexicon.signs_out(label) for label in labels)


def affects_session(control: Control, option: str = "") -> bool:
    if control.gesture == "fill" or (control.row and control.row.tabular):
        return False
    return any(
        lexicon.changes_session(text) for text in (control.name, control.hint, option) if text
    )
