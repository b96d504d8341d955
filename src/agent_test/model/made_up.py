"""Follows the values that we type into the addresses that the app then makes of them."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise
from urllib.parse import parse_qsl, unquote

from agent_test.model.patterns import query_of, route_path, segments_of

ANY_TEXT = "Agent test"  # what is typed into a field that no rule fits

# A query parameter and its value; or a segment of a path, named by "/" and the one before it.
AddressPart = tuple[str, str]


def parts_of(url: str) -> set[AddressPart]:
    segments = pairwise(("", *segments_of(route_path(url))))
    return {*query_of(url), *((f"/{name}", unquote(value)) for name, value in segments)}


def holds(text: str, value: str) -> bool:
    """Whether the text has the value in it, however the app has quoted, cased or slugged it."""
    words, wanted = _words(text), _words(value)
    return bool(wanted) and (words == wanted or (len(wanted) > 2 and f" {wanted} " in f" {words} "))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class CarriedValues:
    """The parts of addresses that came from our input, and not from the app."""

    def __init__(self) -> None:
        self._ours: dict[AddressPart, str] = {}

    def learn(self, parts: Iterable[AddressPart], typed: Collection[str]) -> None:
        """`parts` are those that first appeared after the values were typed."""
        self._ours |= {part: value for part in parts for value in typed if holds(part[1], value)}

    def values_in(self, url: str) -> set[str]:
        if not self._ours:
            return set()
        return {self._ours[part] for part in parts_of(url) if part in self._ours}

    def without(self, url: str) -> str | None:
        """The address as it would be had we typed nothing; None if its path is of our making."""
        if not self.values_in(url):
            return url
        plain = "#".join(map(self._without_parameters, url.split("#", 1)))
        return None if self.values_in(plain) else plain

    def _without_parameters(self, piece: str) -> str:
        path, _, query = piece.partition("?")
        kept = [each for each in query.split("&") if not self._ours.keys() & parse_qsl(each)]
        return f"{path}?{'&'.join(kept)}" if any(kept) else path
