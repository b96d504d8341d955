"""The files that an expression in a route table refers to."""

import re

from tree_sitter import Node

from agent_test.routes.source.js import syntax
from agent_test.routes.source.js.evaluator import Evaluator
from agent_test.routes.source.js.syntax import part, text
from agent_test.routes.source.js.values import Class, Expr, Function, Module, Value

_REFERENCES = frozenset(("identifier", "shorthand_property_identifier", "member_expression"))
_CLOSED = frozenset(("member_expression", "jsx_closing_element", "type_annotation"))
_LOADS = re.compile(r"^\w*(import|load|view|page|lazy)\w*$", re.IGNORECASE)
_CODE = syntax.FUNCTIONS | {"jsx_attribute"}
_MAY_RENDER = re.compile(r"(^|\.)[A-Z]|(?i:import|component|element|page|view|module)")


def files_of(js: Evaluator, value: Value) -> list[str]:
    return traced(js, value)[0]


def traced(js: Evaluator, value: Value) -> tuple[list[str], list[str]]:
    """The files, the page first, and the tables that were passed on the way to them."""
    found: list[str] = []
    seen: dict[int, str] = {}
    if isinstance(value, Expr):
        _collect(js, value, value.file, found, seen)
    elif isinstance(value, Module):
        found.append(value.file)
    return list(dict.fromkeys(found)), list(dict.fromkeys(seen.values())) if found else []


def _collect(js: Evaluator, expr: Expr, table: str, found: list[str], seen: dict[int, str]) -> None:
    if expr.node.id in seen:
        return
    seen[expr.node.id] = expr.file
    nodes = list(syntax.descendants(expr.node, _CLOSED))
    js.spend(len(nodes) // 20)
    code = [each.byte_range for each in nodes if each.type in _CODE]
    for node in reversed(nodes):
        if node.type == "call_expression" and text(part(node, "function")) in ("import", "require"):
            loaded = js.options(expr.to(node))
            found[:0] = [each.file for each in loaded if isinstance(each, Module)]
        elif node.type == "call_expression" and _LOADS.search(text(part(node, "function"))):
            found[:0] = _loaded(js, expr.to(node))
        elif node.type in _REFERENCES and not _is_called_name(node):
            # Helpers and what inline code uses may serve the whole table, so they stay with it.
            inline = any(start < node.start_byte < end for start, end in code)
            if not inline or _MAY_RENDER.search(text(node)):
                _follow(js, expr.to(node), table, found, seen)


def _is_called_name(node: Node) -> bool:
    return node.type == "identifier" and node == part(node.parent, "function")


def _loaded(js: Evaluator, call: Expr) -> list[str]:
    """`view("Home")` gives a module or its class, or a function that does."""
    given = js.options(call)
    given += [
        o for each in given if isinstance(each, Function) for o in js.options(js.call(each, []))
    ]
    classes = [each.source.file for each in given if isinstance(each, Class)]
    return [each.file for each in given if isinstance(each, Module)] + classes


def _follow(js: Evaluator, use: Expr, table: str, found: list[str], seen: dict[int, str]) -> None:
    meant = js.step(use)
    if isinstance(meant, Module):
        found.append(meant.file)
    elif not isinstance(meant, Expr):
        if owner := part(use.node, "object"):  # `import("./a").then`, `Page.Component`
            _collect(js, use.to(owner), table, found, seen)
    elif (part(meant.node, "value") or meant.node).type in ("string", "template_string", "number"):
        return
    elif meant.file == table or _only_refers(meant):
        _collect(js, meant, meant.file, found, seen)
    else:
        found.append(meant.file)


def _only_refers(expr: Expr) -> bool:
    """Whether it is an entry in another table or a lazy import, and no component of its own."""
    parent = expr.node.parent
    if parent and parent.type in ("pair", "object", "arguments"):
        return True
    value = part(expr.node, "value") if expr.node.type == "variable_declarator" else None
    source = text(value)
    return len(source) < 300 and "import(" in source and "</" not in source and "/>" not in source
