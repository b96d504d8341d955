"""Keeps the records that the API has shown, and finds among them real values for parameters."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from agent_test.codegen.runtime.api_lists import (
    IDS,
    Row,
    key_of,
    plain,
    record_in,
    rows_in,
    value_at,
)
from agent_test.config.settings import Parameters
from agent_test.model.secrets.bodies import is_secret
from agent_test.model.secrets.masking import MASK
from agent_test.model.text import split_words
from agent_test.rest.operations import PLACE, Call, Operation, Parameter

MAX_RECORDS = 300  # of one operation
# The fields by which a record is addressed, the likeliest first.
_KEYS = (*IDS, "number", "slug", "key", "code", "login", "username", "name", "sha", "path", "title")


def singular(name: str) -> str:
    return re.sub(r"(?<=ch|sh|ss|us)es$|(?<=[^su])s$", "", re.sub("ies$", "y", plain(name)))


def nouns_in(path: str) -> list[str]:
    return [singular(each) for each in path.split("/") if each and "{" not in each]


@dataclass(frozen=True)
class KnownRecord:
    """A row of a list, or a record that a reply holds."""

    row: Row
    operation: Operation
    path: tuple[str, ...]  # the values of the request that showed it


class Records:
    """By what their lists, or the fields that hold them, are called."""

    def __init__(self, configured: Parameters, addresses: Iterable[str]) -> None:
        self._configured = configured
        self._by_noun: defaultdict[str, list[KnownRecord]] = defaultdict(list)
        self._known: defaultdict[Operation, set[object]] = defaultdict(set)
        self._worked: defaultdict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
        self._by_place: defaultdict[str, list[str]] = defaultdict(list)  # values that have worked
        self._paths = [urlsplit(each).path for each in addresses if MASK not in each]

    def learn(self, operation: Operation, call: Call, data: Any) -> None:
        """`data` is the reply to a call that has succeeded."""
        for count in range(1, len(call.path) + 1):
            self._worked[_start_of(operation, count)][call.path[:count]] = None
        for place, value in zip(operation.places, call.path, strict=False):
            self._by_place[place.name] += [value] * (len(self._by_place[place.name]) < 2)
        if operation.is_graphql:
            self._learn_typed(operation, value_at(data, "data"))
            return
        nouns = nouns_in(operation.path)[-2:]
        # In `/orders/search` it is the word before the last that names the records.
        nouns = nouns[-1:] if operation.shape.rpartition("/")[0].endswith("{}") else nouns
        rows, known = rows_in(data), self._known[operation]
        for row in [record_in(data)] if rows is None else rows:
            if row and len(known) < MAX_RECORDS and (key := (call.path, key_of(row))) not in known:
                known.add(key)
                held = [
                    (singular(name), each)
                    for name, value in row.items()
                    for each in (value if isinstance(value, list) else [value])[:3]
                ]
                for noun, each in (*((noun, row) for noun in nouns), *held):
                    if isinstance(each, dict):
                        self._by_noun[noun].append(KnownRecord(each, operation, call.path))

    def _learn_typed(self, operation: Operation, value: Any) -> None:
        if isinstance(value, dict) and "__typename" in value:
            self._by_noun[singular(str(value["__typename"]))].append(
                KnownRecord(value, operation, ())
            )
        inner = (
            value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        )
        for each in itertools.islice(inner, 30):
            self._learn_typed(operation, each)

    def has_records(self, operation: Operation) -> bool:
        return len(self._known[operation]) > 1 or bool(operation.places)

    def value_for(self, noun: str, name: str) -> Any:
        """For an argument of that name, of something called `noun`; or None."""
        stem = singular("".join(split_words(name)[:-1]))
        rows = (each.row for key in (stem, singular(noun)) for each in self._by_noun.get(key, ()))
        values = (row[f] for row in rows for f in _fields_for(Parameter(name), row)[:1] if f in row)
        return next(
            iter((*self._configured.get("", {}).get(name, ()), *itertools.islice(values, 1))), None
        )

    def paths_for(
        self, operation: Operation, count: int | None = None
    ) -> Iterator[tuple[str, ...]]:
        """Values for its first `count` parameters, each once, and the likeliest first."""
        count = len(operation.places) if count is None else count
        seen: set[tuple[str, ...]] = set()
        for each in self._paths_for(operation, count) if count else [()]:
            if each not in seen:
                seen.add(each)
                yield each

    def _paths_for(self, operation: Operation, count: int) -> Iterator[tuple[str, ...]]:
        start, places = _start_of(operation, count), operation.places[:count]
        # The parameters that stand side by side at the end, as an owner and a name may.
        own = len(re.findall("{}", re.search(r"(\{\}[^/{]*/?)+$", start)[0]))  # type: ignore[index]
        parents = list(itertools.islice(self.paths_for(operation, count - own), 8))
        route = operation.label.partition(" ")[2].rstrip("/")
        given = {**self._configured.get("", {}), **self._configured.get(route, {})}
        if places[-1].name in given:
            before = list(itertools.islice(self.paths_for(operation, count - 1), 3))
            yield from ((*each, value) for value in given[places[-1].name] for each in before)
        yield from list(self._worked[start])
        yield from (each.path[:count] for each in operation.seen)
        noun = "".join(nouns_in(start)[-1:])
        stems = [singular("".join(split_words(each.name)[:-1]) or each.name) for each in places]
        known = [each for key in dict.fromkeys((noun, stems[-1])) for each in self._by_noun[key]]
        below = start[: start.rindex("/{}" * own) if "/{}" * own in start else None]
        known.sort(key=lambda each: each.operation.shape != below)
        guesses = [self._guesses(each, operation, places[-own:], parents) for each in known]
        # The first guess for a few records, then the second for those, before all of the rest.
        for group in (guesses[:3], guesses[3:]):
            yield from filter(None, itertools.chain(*itertools.zip_longest(*group)))
        for values in itertools.product(*(self._loose(noun, each) for each in places[-own:])):
            yield from ((*parent, *values) for parent in parents[:2])

    def _guesses(
        self,
        known: KnownRecord,
        operation: Operation,
        places: Sequence[Parameter],
        parents: list[tuple[str, ...]],
    ) -> Iterator[tuple[str, ...]]:
        count = len(parents[0]) if parents else 0
        if (
            count
            and count <= len(known.path)
            and _start_of(known.operation, count) == _start_of(operation, count)
        ):
            parents = [known.path[:count]]
        for fields in fields_for(places, known.row):
            values = [str(value_at(known.row, each)) for each in fields]
            yield from ((*parent, *values) for parent in parents[:1])

    def _loose(self, noun: str, place: Parameter) -> list[str]:
        """From the pages' addresses, from fields of that name anywhere, and from the schema."""
        segments = (each.split("/") for each in self._paths)
        values: list[Any] = [
            unquote(after)
            for each in segments
            for before, after in itertools.pairwise(each)
            if singular(before) == noun
        ][:3]
        names = {plain(place.name), noun + plain(place.name)} - {*IDS, "name"}
        rows = (each.row for known in self._by_noun.values() for each in known)
        named = (
            value
            for row in rows
            for name, value in row.items()
            if plain(name) in names and is_usable(name, value)
        )
        values += [*place.choices, *itertools.islice(named, 3), *place.examples]
        values += self._by_place[place.name][:2]
        values += [place.schema["default"]] if "default" in place.schema else [1] * place.is_number
        return list(dict.fromkeys(str(each) for each in values if each != ""))[:8]

    def query_for(self, operation: Operation) -> dict[str, Any]:
        """Values for the parameters that it requires."""
        noun = "".join(nouns_in(operation.path)[-1:])
        required = (each for each in operation.query if each.is_required)
        return {each.name: self._required(noun, each) for each in required}

    def _required(self, noun: str, parameter: Parameter) -> Any:
        by_format = {"date": "2024-01-01", "date-time": "2024-01-01T00:00:00Z"}
        usual = by_format.get(parameter.schema.get("format", ""), "a")
        usual = "true" if parameter.schema.get("type") == "boolean" else usual
        configured = self._configured.get("", {}).get(parameter.name, ())
        found = (
            *configured,
            *parameter.examples,
            self.value_for("", parameter.name),
            *self._loose(noun, parameter),
            usual,
        )
        return next(each for each in found if each is not None)


def _start_of(operation: Operation, count: int) -> str:
    """Its shape, up to its `count`th parameter."""
    return "{}".join([*operation.shape.split("{}")[:count], ""])


def is_usable(name: str, value: Any) -> bool:
    """Whether it may stand in an address."""
    return type(value) in (str, int) and 0 < len(str(value)) < 200 and not is_secret(name, value)


def fields_for(places: Sequence[Parameter], row: Row) -> Iterator[tuple[str, ...]]:
    """Which of the row's fields may fill these parameters, the likeliest first."""
    choices = itertools.product(*(_fields_for(each, row) for each in places))
    return itertools.islice((each for each in choices if len({*each}) == len(each)), 4)


def _fields_for(place: Parameter, row: Row) -> list[str]:
    name, last = plain(place.name), "".join(split_words(place.name)[-1:])
    by_name = {plain(each): each for each in row}
    held = by_name.get(name)
    if held and isinstance(row[held], dict):
        return [f"{held}.{each}" for each in _fields_for(Parameter("", place.schema), row[held])]
    keys = [plain(each) for each in _KEYS]
    if last not in IDS:  # a parameter that is not called an id takes one only at a pinch
        keys.sort(key=IDS.__contains__)
    ranked = [name, last, *(each for each in by_name if each.endswith(name + "name")), *keys]
    fields = [by_name[each] for each in dict.fromkeys(ranked) if each in by_name]
    fields += [each for each in row if split_words(each)[-1:] == ["id"]][:1]
    fields += [] if fields else list(row)[:1]
    usable = [each for each in dict.fromkeys(fields) if is_usable(each, row[each])]
    return [each for each in usable if not place.is_number or str(row[each]).isdecimal()]


def item_address(item: Operation, parent: tuple[str, ...], fields: Sequence[str]) -> str:
    """The address of a list's records, with the names of their fields in braces."""
    values = iter([*(quote(each, safe="") for each in parent), *(f"{{{f}}}" for f in fields)])
    return PLACE.sub(lambda _: next(values), item.path)
