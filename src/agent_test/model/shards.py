"""Splits a run's routes among machines that cannot talk to one another."""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from agent_test.model.errors import BadInput

MAX_SHARDS = 1000

_OF_A_RECORD = frozenset({":", "add", "change", "create", "edit", "new"})


@dataclass(frozen=True, order=True)
class Shard:
    """One of the parts of a run, as given by `--shard I/N`."""

    index: int  # from 1
    count: int

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    def owns(self, route: str) -> bool:
        """Whether this shard tests the route.

        It depends on the route alone, never on what else a crawl found, or in what order.
        """
        digest = hashlib.sha256(_family_of(route).encode(errors="replace")).digest()
        return int.from_bytes(digest[:8]) % self.count == self.index - 1


@dataclass
class ShardRoutes:
    """A shard's part of the run.

    A route that turns up after the split is not in `elsewhere`, and so is tested by the shard that
    met it: its owner may never hear of it.
    """

    shard: Shard
    routes: list[str] = field(default_factory=list)  # of all shards, as this one saw them
    elsewhere: set[str] = field(default_factory=set)
    broken_checks: list[str] = field(default_factory=list)

    def split(self, routes: Iterable[str], begun: Collection[str]) -> list[str]:
        """Returns the routes to test here. Those that are `begun` stay, whoever owns them."""
        self.routes = list(routes)
        own = [path for path in self.routes if path in begun or self.shard.owns(path)]
        self.elsewhere = set(self.routes).difference(own)
        return own


def parse_shard(text: str) -> Shard:
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= MAX_SHARDS:
        raise BadInput(
            f'--shard needs I/N, with I from 1 to N and N up to {MAX_SHARDS}, not "{text}". '
            "For three machines: 1/3, 2/3 and 3/3."
        )
    return Shard(int(numbers[1]), int(numbers[2]))


def _family_of(route: str) -> str:
    """Returns the part of a route that decides its shard.

    A list stays with its records and their forms, as its walk finds examples for them.
    """
    segments = [":" if each.startswith(":") else each for each in route.split("/") if each]
    while segments and segments[-1] in _OF_A_RECORD:
        segments.pop()
    return "/".join(segments)
