"""Works out lazy values one step at a time, within a budget of steps."""

import itertools
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from agent_test.routes.source.js import syntax
from agent_test.routes.source.js.modules import Modules
from agent_test.routes.source.js.values import Either, Expr, Unknown, Value, either, spelled

_MAX_STEPS = 150_000
_MAX_DEPTH = 70
_MAX_RECURSIONS = 5
_MAX_SPELLINGS = 16
# Stands in a path for that of the enclosing route, which React Router 5 hands to components.
PARENT_PATH = "\0"
_PARENT = re.compile(r"(\bmatch|useRouteMatch)\.(path|url)$")


class TooInvolved(Exception):
    """The code asks for more work than any route table does."""


class LazyValues(ABC):
    """Reduces expressions to values. A subclass says what each kind of expression means."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.tree = modules.tree
        self.environment: dict[str, str] = {}
        self._roots: dict[str, Node] = {}
        self._steps = self._depth = 0
        self._active: Counter[int] = Counter()

    def top(self, file: str) -> Expr:
        if file not in self._roots:
            self._roots[file] = syntax.parse(file, self.tree.read(file))
        return Expr(file, self._roots[file])

    @abstractmethod
    def step(self, expr: Expr) -> Value:
        """One step towards the value: a name gives the expression that it was declared with."""

    def start_afresh(self) -> None:
        self._steps = 0

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise TooInvolved

    def force(self, value: Value) -> Value:
        if not isinstance(value, Expr):
            return value
        if not value.result:
            self.spend()
            if self._depth > _MAX_DEPTH or self._active[value.node.id] >= _MAX_RECURSIONS:
                return Unknown(source=value)
            value.result.append(Unknown(source=value))  # what it is to itself, in a cycle
            self._depth += 1
            self._active[value.node.id] += 1
            try:
                result = self.force(self.step(value))
            finally:
                self._depth -= 1
                self._active[value.node.id] -= 1
                value.result.clear()
            if isinstance(result, Unknown) and result.source is None:
                result = Unknown(result.name, result.arguments, value)
            value.result.append(result)
        return value.result[0]

    def options(self, value: Value) -> list[Value]:
        value = self.force(value)
        if not isinstance(value, Either):
            return [value]
        self.spend(len(value.options))
        return [option for each in value.options for option in self.options(each)]

    def items(self, value: Value) -> list[Value]:
        """What a list may hold. Anything else counts as a list of itself, or as empty if false."""
        found: list[Value] = []
        for option in self.options(value):
            found += option if isinstance(option, list) else [option] if option else []
        self.spend(len(found) // 10)
        return found

    def flat(self, value: Value) -> Iterator[Value]:
        """The values in lists of any depth, on every branch."""
        for option in self.options(value):
            self.spend()
            if isinstance(option, list):
                for item in option:
                    yield from self.flat(item)
            elif option:
                yield option

    def strings(self, value: Value) -> list[str]:
        options = (item for each in self.options(value) for item in _listed(each))
        found = (option for item in options for option in self.options(item))
        return list(dict.fromkeys(each for each in found if isinstance(each, str)))

    def string(self, value: Value) -> str | None:
        return next(iter(self.strings(value)), None)

    def concatenated(self, pieces: list[Value]) -> Value:
        choices = []
        for piece in pieces:
            options = (known_text(option) for option in self.options(piece))
            choices.append([option for option in options if option is not None])
        spellings = itertools.islice(itertools.product(*choices), _MAX_SPELLINGS)
        found = ["".join(spelling) for spelling in spellings]
        self.spend(sum(map(len, found)) // 100)
        return either([*found]) if found else Unknown()


def known_text(value: Value) -> str | None:
    if isinstance(value, Unknown):
        if _PARENT.search(value.name):
            return PARENT_PATH
        if value.name.endswith(("env.PUBLIC_URL", "env.BASE_URL")):
            return ""
    return spelled(value)


def _listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]
