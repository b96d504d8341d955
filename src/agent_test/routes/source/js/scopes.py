"""What a block declares and what a file exports, by name."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from agent_test.routes.source.js.syntax import CLASSES, part, parts, text

_NAMED = CLASSES | {"function_declaration", "enum_declaration", "internal_module"}


@dataclass(frozen=True)
class Imported:
    """A name that another module exports."""

    specifier: str
    name: str  # `*` for the whole module


@dataclass
class Scope:
    """The names that a block or a file declares, and those that it exports."""

    names: dict[str, Node | Imported] = field(default_factory=dict)
    # A declared name, an expression, or what another file exports.
    exports: dict[str, str | Node | Imported] = field(default_factory=dict)
    passes_on: list[str] = field(default_factory=list)  # `export * from`


def scope_of(block: Node) -> Scope:
    scope = Scope()
    for statement in parts(block):
        if statement.type == "import_statement":
            scope.names.update(_imports(statement))
        elif statement.type == "export_statement":
            _export(statement, scope)
        elif statement.type == "expression_statement" and (inner := parts(statement)):
            scope.names.update(_declared(inner[0]))
            _common_js(inner[0], scope)
        else:
            scope.names.update(_declared(statement))
    return scope


def names_in(pattern: Node | None) -> Iterator[str]:
    """The names that a parameter list or a destructuring binds."""
    if pattern is None:
        return
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield text(pattern)
    elif inner := part(pattern, "pattern") or part(pattern, "left") or part(pattern, "value"):
        yield from names_in(inner)
    else:
        for child in parts(pattern):
            yield from names_in(child)


def parameters(function: Node) -> list[Node]:
    only = part(function, "parameter")
    return [only] if only else parts(part(function, "parameters"))


def _declared(statement: Node) -> Iterator[tuple[str, Node]]:
    if statement.type in _NAMED:
        yield text(part(statement, "name")), statement
    elif statement.type in ("lexical_declaration", "variable_declaration"):
        for declarator in parts(statement):
            yield from ((name, declarator) for name in names_in(part(declarator, "name")))


def _imports(statement: Node) -> Iterator[tuple[str, Imported]]:
    specifier = text(part(statement, "source"))[1:-1]
    for clause in parts(statement):
        for item in parts(clause) if clause.type == "import_clause" else ():
            if item.type == "identifier":
                yield text(item), Imported(specifier, "default")
            elif item.type == "namespace_import":
                yield "".join(map(text, parts(item))), Imported(specifier, "*")
            else:
                yield from ((alias, Imported(specifier, name)) for name, alias in _renames(item))


def _renames(clause: Node) -> Iterator[tuple[str, str]]:
    for item in parts(clause):
        name = text(part(item, "name"))
        yield name, text(part(item, "alias")) or name


def _export(statement: Node, scope: Scope) -> None:
    specifier = text(part(statement, "source"))[1:-1]
    if declaration := part(statement, "declaration"):
        is_default = any(child.type == "default" for child in statement.children)
        for name, node in _declared(declaration):
            scope.names[name] = node
            scope.exports["default" if is_default else name] = name
    elif value := part(statement, "value"):
        scope.exports["default"] = value
    elif (clause := next(iter(parts(statement)), None)) is None:
        return
    elif clause.type == "export_clause":
        for name, alias in _renames(clause):
            scope.exports[alias] = Imported(specifier, name) if specifier else name
    elif clause.type == "namespace_export":
        scope.exports["".join(map(text, parts(clause)))] = Imported(specifier, "*")
    elif specifier:
        scope.passes_on.append(specifier)


def _common_js(expression: Node, scope: Scope) -> None:
    if expression.type == "assignment_expression" and (value := part(expression, "right")):
        target = text(part(expression, "left")).removeprefix("module.")
        if target == "exports" or target.startswith("exports."):
            scope.exports[target.partition(".")[2] or "default"] = value
