"""Tells whether the values of a column are in order."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

from agent_test.checks.contracts import values
from agent_test.checks.contracts.values import plain


class Order:
    """The directions in which a column's values are in order, under any fair reading."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [cell for cell in cells if not values.is_blank(cell)]
        self.type, self.readings = _typed(self.cells)
        if not self.readings:
            self.type, self.readings = _typed([cell.partition("\n")[0] for cell in self.cells])
        lines = [cell.split("\n") for cell in self.cells]
        depth = min(map(len, lines), default=0)
        parts = [[each[i] for each in lines] for i in range(min(depth, 3))]
        # Each language has its own place for letters beyond ASCII.
        latin = [
            [text for text in texts if not re.search(r"[^\W\x00-\x7f]", text)]
            for texts in (self.cells, *parts)
        ]
        self.as_text = directions_of([self.cells, [cell.casefold() for cell in self.cells]])
        others = [_typed(part)[1] for part in parts[1:]]
        self.directions = directions_of([key for each in (self.readings, *others) for key in each])
        if not self.readings:
            self.directions |= directions_of(
                [key for each in latin for key in values.as_words(each)]
            )

    @property
    def is_grouped(self) -> bool:
        """Like values stand together, as they do in a column that has a rank of its own."""
        return len(list(groupby(self.cells))) == len(set(self.cells))

    def proper(self) -> list[str]:
        keys: Sequence[Any] = self.readings[0] if self.readings else [*map(plain, self.cells)]
        return list(dict.fromkeys(cell for _, cell in sorted(zip(keys, self.cells, strict=True))))


def _typed(texts: list[str]) -> tuple[str, list[values.Reading]]:
    for name, read in (
        ("dates", values.as_dates),
        ("numbers", values.as_numbers),
        ("times", values.as_ages),
    ):
        if texts and (readings := read(texts)):
            return name, readings
    return "text", []


def directions_of(readings: Sequence[Sequence[Any]]) -> set[int]:
    readings = [keys for keys in readings if len(set(keys)) > 1]
    rising = any(all(a <= b for a, b in pairwise(keys)) for keys in readings)
    falling = any(all(a >= b for a, b in pairwise(keys)) for keys in readings)
    return {direction for direction, holds in ((1, rising), (-1, falling)) if holds}


def is_ordered_in_parts(cells: list[str], groups: list[list[str]]) -> bool:
    """Whether it is in order within each part, as when folders come before files.

    The parts are the runs of like values in one of `groups`, or any two long ones.
    """
    cuts = [[i] for i in range(2, min(len(cells) - 1, 40)) if len(cells) >= 8]
    for keys in groups:
        edges = [i for i in range(1, len(keys)) if keys[i] != keys[i - 1]]
        if 0 < len(edges) == len(set(keys)) - 1 and 3 * (len(edges) + 1) <= len(keys):
            cuts.append(edges)
    for edges in cuts:
        parts = [cells[start:end] for start, end in pairwise([0, *edges, len(cells)])]
        found = [Order(each).directions for each in parts if len(set(each)) > 1]
        if found and set.intersection(*found):
            return True
    return False
