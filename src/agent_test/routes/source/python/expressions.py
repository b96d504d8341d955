"""Works out what an expression stands for, as far as the text of the project tells."""

import ast
import builtins
import re
from abc import ABC, abstractmethod
from typing import Any

from agent_test.routes.source.python import plain
from agent_test.routes.source.python.modules import Modules
from agent_test.routes.source.python.values import (
    UNKNOWN,
    Bound,
    Class,
    Deferred,
    Function,
    Imported,
    Module,
    Namespace,
    Super,
    Thing,
    is_plain,
    items,
    truth,
)

_CONFIG_FILE = re.compile(r"config|settings")
_MISSING = object()


class Expressions(ABC):
    """Gives the value of a Python expression, as far as the source alone tells."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.libraries = Thing("")  # each is an attribute
        self._defaults: dict[str, Any] = {}
        self._following: set[Imported] = set()

    @abstractmethod
    def load(self, module: Module) -> Namespace: ...

    @abstractmethod
    def call(self, callee: Any, args: list[Any], kwargs: dict[str, Any], at: Thing) -> Any: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Any, space: Namespace) -> None: ...

    @abstractmethod
    def rounds(self, over: Any) -> list[Any]: ...

    def library(self, dotted: str) -> Any:
        first, *rest = dotted.split(".")
        found = self.libraries.attributes.setdefault(first, Thing(first))
        for name in rest:
            found = self.attribute(found, name)
        return found

    def imported(self, dotted: str, origin: str, level: int = 0) -> Any:
        name = self.modules.find(dotted, origin, level)
        if name is not None:
            return Module(name)
        return UNKNOWN if level else self.library(dotted)

    def named(self, dotted: str, origin: str) -> Any:
        """What text such as `shop.views.index` means."""
        module, _, name = dotted.replace(":", ".").rpartition(".")
        return self.attribute(self.imported(module, origin), name) if module else UNKNOWN

    def lookup(self, name: str, space: Namespace) -> Any:
        current: Namespace | None = space
        while current:
            if (found := self._member(current, name)) is not _MISSING:
                return found
            current = current.parent
        return self.library(f"builtins.{name}") if hasattr(builtins, name) else UNKNOWN

    def attribute(self, value: Any, name: str) -> Any:
        match value:
            case Module():
                found = self._member(self.load(value), name)
                if found is _MISSING or found is UNKNOWN:
                    child = self.modules.child(value.name, name)
                    return Module(child) if child else UNKNOWN
                return found
            case Class():
                if owner := value.owner_of(name):
                    return self._bind(self._member(owner.space, name), value)
                return value.node.name if name == "__name__" else Thing(name, value)
            case Super():
                above = (each for each in value.of.lineage()[1:] if name in each.space.names)
                if owner := next(above, None):
                    return self._bind(self._member(owner.space, name), value.instance)
                return Thing(name, value.instance)
            case Thing():
                if name in value.attributes:
                    return value.attributes[name]
                if value.cls and (owner := value.cls.owner_of(name)):
                    return self._bind(self._member(owner.space, name), value)
                if value.is_call and name in value.kwargs:
                    return value.kwargs[name]
                return value.attributes.setdefault(name, Thing(name, value))
            case str() if name == "value":  # of an enumeration
                return value
        return plain.method(value, name)

    def evaluate(self, node: ast.expr | None, space: Namespace) -> Any:
        match node:
            case None:
                return None
            case ast.Constant(value):
                return value if is_plain(value) else UNKNOWN
            case ast.Name(name):
                return self.lookup(name, space)
            case ast.Attribute(value, name):
                return self.attribute(self.evaluate(value, space), name)
            case ast.Call():
                return self._call(node, space)
            case ast.List(entries) | ast.Set(entries):
                return self._spread(entries, space)
            case ast.Tuple(entries):
                return tuple(self._spread(entries, space))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return self._mapping([(k and self.evaluate(k, space), v) for k, v in pairs], space)
            case ast.JoinedStr(parts):
                return plain.join_text([self.evaluate(part, space) for part in parts])
            case ast.FormattedValue(value) | ast.Await(value):
                return self.evaluate(value, space)
            case ast.NamedExpr(target, value):
                self.assign(target, result := self.evaluate(value, space), space)
                return result
            case ast.BinOp(left, op, right):
                return plain.combine(op, self.evaluate(left, space), self.evaluate(right, space))
            case ast.Subscript(value, key):
                return self._entry(self.evaluate(value, space), self.evaluate(key, space))
            case ast.ListComp(entry, loops) | ast.GeneratorExp(entry, loops):
                return self._comprehend(entry, loops, Namespace(space.file, space))
        return self._decide(node, space)

    def _decide(self, node: ast.expr, space: Namespace) -> Any:
        match node:
            case ast.Compare(left, [op], [right]):
                return plain.compare(op, self.evaluate(left, space), self.evaluate(right, space))
            case ast.UnaryOp(ast.Not(), operand):
                holds = truth(self.evaluate(operand, space))
                return UNKNOWN if holds is None else not holds
            case ast.IfExp(test, body, other):
                holds = truth(self.evaluate(test, space))
                if holds is not None:
                    return self.evaluate(body if holds else other, space)
                first, second = self.evaluate(body, space), self.evaluate(other, space)
                return second if isinstance(second, str) or first is UNKNOWN else first
            case ast.BoolOp(op, operands):
                doubt = False
                for operand in operands:
                    value = self.evaluate(operand, space)
                    if truth(value) is isinstance(op, ast.Or):
                        return value
                    doubt = doubt or truth(value) is None
                return UNKNOWN if doubt and not isinstance(value, str | Thing) else value
        return UNKNOWN

    def _member(self, space: Namespace, name: str) -> Any:
        found = space.names.get(name, _MISSING)
        if found is _MISSING:
            for module in reversed(space.stars):
                found = self._follow(Imported(module, name))
                if found is not UNKNOWN:
                    return found
            return _MISSING
        if isinstance(found, Deferred):
            del space.names[name]  # so that `a = a` looks outside the class
            found = space.names[name] = self.evaluate(found.node, space)
        return self._follow(found) if isinstance(found, Imported) else found

    def _follow(self, link: Imported) -> Any:
        if isinstance(link.module, Module):
            self.load(link.module)
        if link in self._following:
            return UNKNOWN
        self._following.add(link)
        try:
            return self.attribute(link.module, link.name)
        finally:
            self._following.discard(link)

    def _bind(self, member: Any, to: Any) -> Any:
        if not isinstance(member, Function):
            return member
        marks = {each.name for each in member.decorators if isinstance(each, Thing)}
        if "classmethod" in marks:
            return Bound(member, (to.cls if isinstance(to, Thing) else to,))
        if "staticmethod" in marks or isinstance(to, Class):
            return member
        if marks & {"property", "cached_property"}:
            return self.call(member, [to], {}, Thing(""))
        return Bound(member, (to,))

    def _call(self, node: ast.Call, space: Namespace) -> Any:
        callee = self.evaluate(node.func, space)
        if isinstance(callee, Thing) and callee.name == "super" and space.method_of:
            return Super(*space.method_of)
        args = self._spread(node.args, space)
        kwargs = self._mapping([(each.arg, each.value) for each in node.keywords], space)
        if isinstance(callee, Thing) and args and isinstance(args[0], str):
            if callee.name == "get" and getattr(callee.owner, "name", "") == "config":
                found = self._entry(callee.owner, args[0])
                return args[1] if found is UNKNOWN and args[1:] else found
            if callee.name == "import_module":
                return self.imported(args[0], space.file)
            if callee.name == "import_string":
                return self.named(args[0], space.file)
        if callee is self.library("builtins.getattr") and args[1:] and isinstance(args[1], str):
            found = self.attribute(args[0], args[1])
            return args[2] if args[2:] and (found is UNKNOWN or _is_bare(found)) else found
        return self.call(callee, args, kwargs, Thing("", file=space.file, line=node.lineno))

    def _spread(self, nodes: list[ast.expr], space: Namespace) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                value = self.evaluate(node.value, space)
                values += [value] if isinstance(value, Thing) else items(value)
            else:
                values.append(self.evaluate(node, space))
        return values[: plain.MOST]

    def _mapping(self, pairs: list[tuple[Any, ast.expr]], space: Namespace) -> dict[Any, Any]:
        mapping = {}
        for key, node in pairs:
            value = self.evaluate(node, space)
            if key is None:
                mapping.update(value if isinstance(value, dict) else {})
            elif not isinstance(key, list | tuple | dict | Bound):
                mapping[key] = value
        return mapping

    def _entry(self, value: Any, key: Any) -> Any:
        if isinstance(value, dict) and is_plain(key):
            return value.get(key, UNKNOWN)
        if isinstance(value, list | tuple) and isinstance(key, int) and 0 <= key < len(value):
            return value[key]
        if isinstance(value, Thing) and isinstance(key, str):
            if key in value.attributes:
                return value.attributes[key]
            return self._default_of(key) if value.name == "config" else UNKNOWN
        return value if isinstance(value, Class | Thing) else UNKNOWN  # `ListView[Order]`

    def _default_of(self, key: str) -> Any:
        """A key of Flask's `app.config`, which is filled in too many ways to follow."""
        if key not in self._defaults:
            self._defaults[key] = UNKNOWN
            line = re.compile(rf"""\b{re.escape(key)}["']?(?:: \w+)? ?[=:][^\n]*?["'](/.*?|)["']""")
            for file in filter(_CONFIG_FILE.search, self.modules.files):
                if found := line.search(self.modules.text(file)):
                    self._defaults[key] = found[1]
                    break
        return self._defaults[key]

    def _comprehend(
        self, entry: ast.expr, loops: list[ast.comprehension], space: Namespace
    ) -> list[Any]:
        if not loops:
            return [self.evaluate(entry, space)]
        values: list[Any] = []
        for value in self.rounds(self.evaluate(loops[0].iter, space)):
            self.assign(loops[0].target, value, space)
            if all(truth(self.evaluate(test, space)) is not False for test in loops[0].ifs):
                values += self._comprehend(entry, loops[1:], space)
        return values


def _is_bare(value: Any) -> bool:
    return isinstance(value, Thing) and not value.is_call
