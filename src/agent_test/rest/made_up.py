"""Odd values for an operation: one at a time in a request that is sound, and then many at once."""

import json
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qsl

from agent_test.model.text import as_text
from agent_test.rest.operations import Call, Operation

_SEVERAL = 40
# What the library's values lack, and servers break on.
_AWKWARD = ("'", "%", "\\", "(", "[", "\x00", "é漢😀", " ", "a" * 300)
_EXTREME = ("0", "-1", "100000", str(2**31), str(2**63))


def variants_of(operation: Operation, base: Call) -> Iterator[Call]:
    calls = list(operation.made_up())
    for each in operation.query:
        drawn = [call.query[each.name] for call in calls if each.name in call.query]
        values = [*each.documented, *(_EXTREME if each.is_number else _AWKWARD), *drawn]
        for value in {json.dumps(value): value for value in values}.values():
            yield base.with_query({each.name: value})
    for at, place in enumerate(operation.places):
        values = [*_EXTREME, *(() if place.is_number else _AWKWARD), *(c.path[at] for c in calls)]
        for value in filter(None, dict.fromkeys(values)):
            yield replace(base, path=(*base.path[:at], value, *base.path[at + 1 :]))
    for each in (each for each in operation.query if each.is_required):
        yield replace(base, query={k: v for k, v in base.query.items() if k != each.name})
    names = {each.name for each in operation.query}
    several = [each for each in calls if len(each.query) > 1 and names.issuperset(each.query)]
    yield from (replace(each, path=base.path) for each in several[:1] + several[-_SEVERAL:])


def has_odd_value(operation: Operation, address: str) -> bool:
    """Whether its query has a value that the schema does not list. Any reply to that is fair."""
    listed = {(e.name, as_text(value)) for e in operation.query for value in e.documented}
    required = {each.name for each in operation.query if each.is_required}
    pairs = parse_qsl(address.partition("?")[2], keep_blank_values=True)
    return any(pair not in listed and pair[0] not in required for pair in pairs)
