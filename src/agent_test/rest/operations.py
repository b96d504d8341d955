"""An API's operations, whichever kind of schema or traffic they were read from."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

from agent_test.codegen.runtime.api_lists import with_query

PART_NAME = "x-name"  # in a reply's schema, what the OpenAPI document calls that part
PLACE = re.compile(r"\{([^}]*)\}")


@dataclass(frozen=True)
class Parameter:
    """One parameter of a path or a query."""

    name: str
    schema: Mapping[str, Any] = field(default_factory=dict)  # of one value, also if it takes many
    is_required: bool = False
    about: str = ""
    examples: Sequence[Any] = ()
    repeats: bool = False  # it may be given several times

    @property
    def choices(self) -> list[Any]:
        return [each for each in self.schema.get("enum", ()) if each is not None]

    @property
    def documented(self) -> list[Any]:
        """All the values that it takes, if they are few."""
        return ["true", "false"] if self.schema.get("type") == "boolean" else self.choices

    @property
    def is_number(self) -> bool:
        return self.schema.get("type") in ("integer", "number")


@dataclass(frozen=True)
class Call:
    """The values of one request to an operation."""

    path: tuple[str, ...] = ()
    query: Mapping[str, Any] = field(default_factory=dict)
    body: Any = None

    def with_query(self, values: Mapping[str, Any]) -> "Call":
        return replace(self, query={**self.query, **values})


@dataclass(frozen=True, eq=False)
class Operation:
    """A method on a path, or a field of GraphQL's Query or Mutation."""

    method: str
    path: str  # from the origin, with its parameters in braces
    name: str = ""  # its operationId, or such as `Query.orders`
    descriptions: Sequence[str] = ()
    places: Sequence[Parameter] = ()  # in the order of the path
    query: Sequence[Parameter] = ()
    is_graphql: bool = False
    is_secured: bool = False
    gives_pages: bool = False  # its schema says that it answers with HTML
    seen: Sequence[Call] = ()  # what a page has really sent
    schema_of: Callable[[int], Mapping[str, Any] | None] = lambda _: None  # a reply's, by status
    # What the library makes up: the values at and beyond each bound, then random ones.
    made_up: Callable[[], Iterator[Call]] = lambda: iter(())
    # For GraphQL: a query with real arguments, if `find` has one for each that is required.
    plain_query: Callable[[Callable[[str, str], Any]], Call | None] = lambda _: None

    @property
    def label(self) -> str:
        if self.is_graphql:
            return self.name
        return f"{self.method} {PLACE.sub(lambda found: f':{found[1]}', self.path)}"

    @cached_property
    def shape(self) -> str:
        """Its path, whatever the parameters are called."""
        return PLACE.sub("{}", self.path).rstrip("/")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile("([^/]*)".join(map(re.escape, self.shape.split("{}"))) + "/?")

    def values_in(self, address: str) -> tuple[str, ...]:
        found = self.pattern.fullmatch(address.partition("?")[0])
        return tuple(map(unquote, found.groups())) if found else ()

    def address(self, call: Call) -> str:
        values = (quote(each, safe="", errors="replace") for each in call.path)
        return with_query(PLACE.sub(lambda _: next(values), self.path), call.query)


@dataclass(frozen=True)
class Api:
    """All that is known of an API before it is tested."""

    source: str
    operations: Sequence[Operation]
    is_learned: bool = False
    unreadable: Mapping[str, str] = field(default_factory=dict)  # why, by operation
    schemes: Sequence[Mapping[str, Any]] = ()  # OpenAPI's security schemes

    def operation_at(self, method: str, address: str) -> Operation | None:
        path = address.partition("?")[0]
        fitting = (
            each
            for each in self.operations
            if each.method == method and not each.is_graphql and each.pattern.fullmatch(path)
        )
        return min(fitting, key=lambda each: len(each.places), default=None)
