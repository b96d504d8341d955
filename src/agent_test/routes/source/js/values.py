"""What an expression is known to be without running it."""

from dataclasses import dataclass, field
from typing import TypeAlias

from tree_sitter import Node

# The arguments of the calls and loops around an expression, by the id of their node.
Frames: TypeAlias = "dict[int, dict[str, Value]]"


@dataclass(eq=False)
class Expr:
    """An expression where it stands. It is worked out only if something asks."""

    file: str
    node: Node
    frames: Frames = field(default_factory=dict)
    result: "list[Value]" = field(default_factory=list)  # empty, or its value

    def at(self, node: Node | None) -> "Value":
        return Expr(self.file, node, self.frames) if node else None

    def to(self, node: Node) -> "Expr":
        return Expr(self.file, node, self.frames)

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.node.start_point[0] + 1}"


@dataclass(eq=False)
class Record:
    """A JavaScript object."""

    fields: "dict[str, Value]"
    source: Expr | None = None


@dataclass(eq=False)
class Function:
    """A function of the project."""

    source: Expr


@dataclass(eq=False)
class Class:
    """A class of the project."""

    source: Expr


@dataclass(eq=False)
class Element:
    """A JSX element."""

    tag: str
    props: Record
    source: Expr


@dataclass(frozen=True)
class Module:
    """A whole imported module."""

    file: str


@dataclass(eq=False)
class Unknown:
    """From a library or from run time. `name` is how it was reached: `RouterModule.forChild`."""

    name: str = ""
    arguments: "tuple[Value, ...]" = ()
    source: Expr | None = None


@dataclass(eq=False)
class Either:
    """The branches of a condition that is only decided at run time."""

    options: "list[Value]"


Value: TypeAlias = (
    "str | float | bool | list[Value] | Expr | Record | Function | Class | Element | Module"
    " | Unknown | Either | None"
)


def either(values: "list[Value]") -> Value:
    return values[0] if len(values) == 1 else Either(values)


def truth(value: Value) -> bool | None:
    if isinstance(value, Unknown | Either):
        return None
    return True if isinstance(value, list) else bool(value)


def spelled(value: Value) -> str | None:
    if isinstance(value, str):
        return value
    return f"{value:g}" if isinstance(value, int | float) and not isinstance(value, bool) else None
