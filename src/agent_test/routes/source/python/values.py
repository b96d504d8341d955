"""What a name in the project's code can stand for, besides plain text, numbers and collections."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Definition = ast.FunctionDef | ast.AsyncFunctionDef


class _Unknown:
    """A value that only running the project would show."""


UNKNOWN = _Unknown()


@dataclass(eq=False)
class Namespace:
    """The names of a module, a class body or a function's call."""

    file: str
    parent: "Namespace | None" = None
    names: dict[str, Any] = field(default_factory=dict)
    stars: list["Module"] = field(default_factory=list)  # from `import *`
    method_of: "tuple[Class, Any] | None" = None  # what `super()` needs
    is_class: bool = False
    returned: list[Any] = field(default_factory=list)


@dataclass(frozen=True)
class Module:
    """An imported module."""

    name: str


@dataclass(frozen=True)
class Imported:
    """A name from another module, which is read only once the name is used."""

    module: Any
    name: str


@dataclass(frozen=True)
class Deferred:
    """A class's attribute. Most are fields of models and forms, which no route needs."""

    node: ast.expr


@dataclass(eq=False, repr=False)
class Function:
    """A function of the project, with the names that it sees."""

    node: Definition
    space: Namespace
    decorators: list[Any] = field(default_factory=list)
    owner: "Class | None" = None

    @property
    def file(self) -> str:
        return self.space.file


@dataclass(eq=False, repr=False)
class Class:
    """A class of the project."""

    node: ast.ClassDef
    space: Namespace  # of its body
    bases: list[Any]
    decorators: list[Any] = field(default_factory=list)

    @property
    def file(self) -> str:
        return self.space.file

    def lineage(self) -> list["Class"]:
        """Itself and its bases in the project, nearest first."""
        found = [self]
        for each in found:
            found += [b for b in each.bases if isinstance(b, Class) and b not in found]
        return found

    def library_bases(self) -> list["Thing"]:
        return [base for each in self.lineage() for base in each.bases if isinstance(base, Thing)]

    def fields(self) -> list[str]:
        annotated = (each.target for each in self.node.body if isinstance(each, ast.AnnAssign))
        return [target.id for target in annotated if isinstance(target, ast.Name)]

    def owner_of(self, name: str) -> "Class | None":
        return next((each for each in self.lineage() if name in each.space.names), None)


@dataclass(frozen=True)
class Bound:
    """A function with some arguments given already, as a method has `self`."""

    function: Any  # a Function, a method of a plain value, or what `partial` wraps
    args: tuple[Any, ...] = ()
    kwargs: tuple[tuple[str, Any], ...] = ()


@dataclass(frozen=True)
class Super:
    """What `super()` returns."""

    of: Class
    instance: Any


@dataclass(eq=False, repr=False)
class Thing:
    """A library's object, or an instance. It does nothing, but keeps what was done with it.

    The readers of the frameworks work from that record.
    """

    name: str  # the last part: `Blueprint`, `route`
    owner: Any = None  # what it is an attribute of
    is_call: bool = False
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    file: str = ""
    line: int = 0
    cls: Class | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    calls: list["Thing"] = field(default_factory=list)  # of its methods
    decorated: list[Any] = field(default_factory=list)

    @property
    def dotted(self) -> str:
        return f"{self.owner.dotted}.{self.name}" if isinstance(self.owner, Thing) else self.name

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    def argument(self, position: int | None, *names: str, default: Any = None) -> Any:
        if position is not None and position < len(self.args):
            return self.args[position]
        return next((self.kwargs[name] for name in names if name in self.kwargs), default)

    def calls_of(self, *names: str) -> Iterator["Thing"]:
        return (call for call in self.calls if call.name in names)

    def is_a(self, *names: str) -> bool:
        bases = self.cls.library_bases() if self.cls else [self]
        return self.is_call and any(base.name in names for base in bases)


def is_plain(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def truth(value: Any) -> bool | None:
    if is_plain(value) or isinstance(value, list | tuple | dict):
        return bool(value)
    return True if isinstance(value, Function | Class | Module) else None


def items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | dict) else []
