"""Which of the app's JavaScript functions have run."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.text import counted


class ScriptFunctions(Record):
    """Functions of one script. Each has a number, and a text holds the steps between those."""

    seen: str = ""
    ran: str = Field(default="", description="Each of these was seen, here or on another route.")


class Function(NamedTuple):
    """A function of a script, and whether it has run."""

    script: str
    number: int  # tells it from the script's others
    has_run: bool
    is_own: bool  # the script is the app's, and no known library


@dataclass(frozen=True)
class FunctionShare:
    """How many functions ran, out of those that the code which ran has defined."""

    ran: int = 0
    seen: int = 0

    def sentence(self) -> str:
        if not self.seen:
            return ""
        return (
            f"Ran {self.ran} of {counted(self.seen, 'function')} "
            f"({100 * self.ran // self.seen}%) in the app's scripts, bundled libraries included."
        )


def with_functions(
    stored: Mapping[str, ScriptFunctions], functions: Iterable[Function]
) -> dict[str, ScriptFunctions]:
    """`stored`, and those of the functions that are the app's own."""
    seen, ran = _unite([stored])
    for each in functions:
        if each.is_own:
            seen[each.script].add(each.number)
            ran[each.script].update([each.number] * each.has_run)
    return {
        script: ScriptFunctions(seen=_packed(numbers), ran=_packed(ran[script]))
        for script, numbers in seen.items()
    }


def share_of(parts: Iterable[Mapping[str, ScriptFunctions]]) -> FunctionShare:
    seen, ran = _unite(parts)
    return FunctionShare(sum(map(len, ran.values())), sum(map(len, seen.values())))


def _unite(
    parts: Iterable[Mapping[str, ScriptFunctions]],
) -> tuple[defaultdict[str, set[int]], defaultdict[str, set[int]]]:
    seen: defaultdict[str, set[int]] = defaultdict(set)
    ran: defaultdict[str, set[int]] = defaultdict(set)
    for part in parts:
        for script, functions in part.items():
            ran[script] |= _unpacked(functions.ran)
            seen[script] |= _unpacked(functions.seen) | ran[script]
    return seen, ran


def _packed(numbers: set[int]) -> str:
    return " ".join(str(later - earlier) for earlier, later in pairwise([0, *sorted(numbers)]))


def _unpacked(text: str) -> set[int]:
    with contextlib.suppress(ValueError):  # the file was edited, or a number in it was masked
        return set(accumulate(map(int, text.split())))
    return set()
