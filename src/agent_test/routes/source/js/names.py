"""Following a name to where it gets its value: parameters, declarations, imports and members."""

from abc import abstractmethod
from collections.abc import Iterator

from tree_sitter import Node

from agent_test.routes.source.js import syntax
from agent_test.routes.source.js.lazy import LazyValues
from agent_test.routes.source.js.modules import Modules
from agent_test.routes.source.js.scopes import Imported, Scope, names_in, parameters, scope_of
from agent_test.routes.source.js.syntax import ancestors, part, parts, text
from agent_test.routes.source.js.values import (
    Class,
    Either,
    Expr,
    Module,
    Record,
    Unknown,
    Value,
    either,
)

_BINDERS = syntax.FUNCTIONS | {"for_in_statement", "enum_declaration", "statement_block", "program"}
_LOOPS = ("forEach", "map", "flatMap")


class Names:
    """What it returns is not yet worked out, so that callers can also see where it is written."""

    def __init__(self, js: LazyValues) -> None:
        self._js = js
        self._around: dict[int, list[Node]] = {}
        self._scopes: dict[int, Scope] = {}
        self._globals: dict[tuple[int, str], Value] = {}

    def scope(self, block: Node) -> Scope:
        if block.id not in self._scopes:
            self._scopes[block.id] = scope_of(block)
        return self._scopes[block.id]

    def _binders(self, node: Node) -> list[Node]:
        """The nodes around this one that can give a name its meaning, the innermost first."""
        if node.id not in self._around:
            self._around[node.id] = [n for n in (node, *ancestors(node)) if n.type in _BINDERS]
        return self._around[node.id]

    def lookup(self, use: Expr, name: str) -> Value:
        for outer in self._binders(use.node):
            if name in use.frames.get(outer.id, ()):
                return use.frames[outer.id][name]
            if outer.type in syntax.FUNCTIONS:
                for parameter in parameters(outer):
                    if name in names_in(parameter):
                        return self.bind(use.to(parameter), Unknown("props")).get(name)
            elif outer.type == "for_in_statement" and name in names_in(part(outer, "left")):
                return Unknown()
            elif outer.type in ("statement_block", "program") and name in self.scope(outer).names:
                if outer.type != "program":
                    return self._declared(use.to(outer), name)
                if (outer.id, name) not in self._globals:
                    self._globals[outer.id, name] = self._declared(Expr(use.file, outer), name)
                return self._globals[outer.id, name]
        return None if name == "undefined" else Unknown(name, source=use)

    def _declared(self, block: Expr, name: str) -> Value:
        found = self.scope(block.node).names[name]
        if isinstance(found, Imported):
            return self._imported(block.file, found)
        pattern = part(found, "name")
        if found.type == "variable_declarator" and pattern and pattern.type != "identifier":
            return self.bind(block.to(pattern), block.at(part(found, "value"))).get(name)
        return block.to(found)

    def _imported(self, file: str, imported: Imported) -> Value:
        target = self._js.modules.resolve(file, imported.specifier)
        if target is None:
            whole = imported.name in ("default", "*")
            return Unknown(imported.specifier if whole else imported.name)
        return Module(target) if imported.name == "*" else self.exported(target, imported.name)

    def exported(self, file: str, name: str) -> Value:
        if file.endswith(".json"):
            data = _from_json(self._js.modules.json(file))
            return data if name == "default" else self.member(data, name)
        if not file.endswith(syntax.SCRIPTS):
            return Module(file)
        found = self._export(file, name, set())
        if found is None and (whole := self._export(file, "default", set())) is not None:
            found = self.member(whole, name)  # `module.exports = {...}`
        return found

    def _export(self, file: str, name: str, seen: set[str]) -> Value:
        seen.add(file)
        top = self._js.top(file)
        scope = self.scope(top.node)
        found = scope.exports.get(name)
        if isinstance(found, Imported):
            return self._imported(file, found)
        if found is not None:
            return self.lookup(top, found) if isinstance(found, str) else top.to(found)
        for specifier in scope.passes_on if name != "default" else ():
            target = self._js.modules.resolve(file, specifier)
            if target and target not in seen and (value := self._export(target, name, seen)):
                return value
        return None

    def member(self, owner: Value, name: str) -> Value:
        match value := self._js.force(owner):
            case Record():
                return value.fields.get(name)
            case Module():
                return self.exported(value.file, name)
            case Either():
                known = [each for each in self._js.options(value) if each is not None]
                return either([self.member(each, name) for each in known])
            case list() | str() if name == "length":
                return len(value)
            case list() if name.isdecimal():
                return value[int(name)] if int(name) < len(value) else None
            case Class(source):
                for member in parts(part(source.node, "body")):
                    if text(part(member, "name")) == name:
                        return source.to(part(member, "value") or member)
            case Unknown() if value.name.endswith(".env") and name in self._js.environment:
                return self._js.environment[name]
            case Unknown():
                return Unknown(f"{value.name}.{name}", value.arguments, value.source)
        return Unknown(name)

    def bind(self, pattern: Expr, value: Value) -> dict[str, Value]:
        node = pattern.node
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            return {text(node): value}
        if inner := part(node, "pattern") or part(node, "left"):
            default = part(node, "value") or part(node, "right")
            if default and self._js.force(value) is None:
                value = pattern.to(default)
            return self.bind(pattern.to(inner), value)
        if node.type == "rest_pattern":
            return dict.fromkeys(names_in(node), value)
        if node.type == "array_pattern":
            return self.bind_all(pattern, parts(node), self._js.force(value))
        bound: dict[str, Value] = {}
        for item in parts(node):
            key = text(part(item, "key") or part(item, "left") or item).strip("'\"")
            picked = value if item.type == "rest_pattern" else self.member(value, key)
            target = part(item, "value") if item.type == "pair_pattern" else item
            bound |= self.bind(pattern.to(target or item), picked)
        return bound

    def bind_all(self, where: Expr, patterns: list[Node], values: Value) -> dict[str, Value]:
        bound: dict[str, Value] = {}
        for index, pattern in enumerate(patterns):
            rest = isinstance(values, list) and text(pattern).startswith("...")
            value = self.member(values, str(index))
            if rest and isinstance(values, list):
                value = values[index:]
            bound |= self.bind(where.to(pattern), value)
        return bound

    def rounds(self, expr: Expr) -> list[Expr]:
        """The expression once for each round of the loops around it."""
        found = [expr]
        for outer in reversed(list(ancestors(expr.node))):
            if outer.id not in expr.frames:
                found = [again for each in found for again in self._rounds_of(outer, each)]
        return found

    def _rounds_of(self, loop: Node, expr: Expr) -> Iterator[Expr]:
        items: Value = None
        patterns = []
        if loop.type == "for_in_statement" and (left := part(loop, "left")):
            patterns, items = [left], self._js.force(expr.at(part(loop, "right")))
            if isinstance(items, Record):
                items = list(items.fields)
        elif loop.type in syntax.FUNCTIONS and loop.parent:
            called = part(loop.parent.parent, "function")
            if text(part(called, "property")) in _LOOPS:
                patterns, items = parameters(loop), expr.at(part(called, "object"))
        if items is None:
            yield expr
            return
        for index, item in enumerate(self._js.items(items)):
            frame = self.bind_all(expr, patterns, [item, index])
            yield Expr(expr.file, expr.node, expr.frames | {loop.id: frame})


def _from_json(data: object) -> Value:
    if isinstance(data, dict):
        return Record({key: _from_json(value) for key, value in data.items()})
    if isinstance(data, list):
        return [_from_json(item) for item in data]
    return data if isinstance(data, str | int | float) else None


class Lookup(LazyValues):
    """Lazy values whose names and members can be followed, and whose functions can be called."""

    def __init__(self, modules: Modules) -> None:
        super().__init__(modules)
        self.names = Names(self)

    def get(self, value: Value, *names: str) -> Value:
        for name in names:
            value = None if self.force(value) is None else self.names.member(value, name)
        return self.force(value) if any(each is not None for each in self.options(value)) else None

    @abstractmethod
    def call(self, function: Value, arguments: list[Value]) -> Value: ...
