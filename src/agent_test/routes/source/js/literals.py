"""The values of strings, arrays, objects, enums and JSX."""

import re

from tree_sitter import Node

from agent_test.routes.source.js import syntax
from agent_test.routes.source.js.names import Lookup
from agent_test.routes.source.js.syntax import part, parts, text
from agent_test.routes.source.js.values import Element, Expr, Record, Unknown, Value, spelled

_WORDS: dict[str, Value] = {"true": True, "false": False, "null": None, "undefined": None}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)


def literal(js: Lookup, expr: Expr) -> Value:
    node = expr.node
    match node.type:
        case "string":
            in_jsx = node.parent is not None and node.parent.type == "jsx_attribute"
            return text(node)[1:-1] if in_jsx else _unescaped(text(node)[1:-1])
        case "string_fragment" | "escape_sequence":
            return _unescaped(text(node))
        case "template_string":
            return js.concatenated([expr.to(piece) for piece in parts(node)])
        case "number":
            return int(text(node)) if re.fullmatch(r"[0-9]{1,15}", text(node)) else Unknown()
        case "regex":
            return Unknown("RegExp", (text(part(node, "pattern")), text(part(node, "flags"))))
        case "array":
            return array(js, expr, node)
        case "object":
            return _record(js, expr, parts(node))
        case "enum_declaration":
            return _enum(expr)
        case "internal_module" if body := part(node, "body"):
            names = js.names.scope(body).exports
            return Record({name: js.names.lookup(expr.to(body), name) for name in names})
        case "jsx_element" | "jsx_self_closing_element":
            return _element(js, expr)
        case "jsx_expression":  # it holds only a comment
            return None
    return _WORDS.get(node.type, Unknown(text(node) if node.type == "meta_property" else ""))


def array(js: Lookup, expr: Expr, node: Node | None) -> list[Value]:
    items: list[Value] = []
    for item in parts(node):
        if item.type == "spread_element":
            items += js.items(expr.at(next(iter(parts(item)), None)))
        else:
            items.append(expr.to(item))
    return items


def merged(js: Lookup, values: list[Value]) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    for value in values:
        for option in js.options(value):
            fields |= option.fields if isinstance(option, Record) else {}
    return fields


def _unescaped(source: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else match[2]

    return (
        _ESCAPE.sub(character, source).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


def _record(js: Lookup, expr: Expr, members: list[Node]) -> Record:
    fields: dict[str, Value] = {}
    for member in members:
        key = part(member, "key") or part(member, "name") or member
        if member.type == "spread_element":
            fields |= merged(js, [expr.to(inner) for inner in parts(member)])
        elif key.type in ("string", "computed_property_name"):
            fields[spelled(js.force(expr.to(key))) or ""] = expr.to(part(member, "value") or member)
        else:
            fields[text(key)] = expr.to(part(member, "value") or member)
    return Record(fields, expr)


def _enum(expr: Expr) -> Record:
    fields: dict[str, Value] = {}
    for index, member in enumerate(parts(part(expr.node, "body"))):
        name = text(part(member, "name") or member).strip("'\"")
        value = part(member, "value")
        # A member may name the ones before it.
        frames = expr.frames | {expr.node.id: dict(fields)}
        fields[name] = Expr(expr.file, value, frames) if value else index
    return Record(fields)


def _element(js: Lookup, expr: Expr) -> Element:
    props: dict[str, Value] = {}
    for attribute in syntax.opening(expr.node).children_by_field_name("attribute"):
        inner = parts(attribute)
        if attribute.type == "jsx_attribute":
            props[text(inner[0])] = expr.to(inner[1]) if len(inner) > 1 else True
        elif inner:
            props |= merged(js, [expr.to(spread) for spread in parts(inner[0])])
    if expr.node.type == "jsx_element":
        kinds = syntax.ELEMENTS | {"jsx_expression"}
        if children := [child for child in parts(expr.node) if child.type in kinds]:
            props["children"] = [expr.to(child) for child in children]
    return Element(syntax.tag(expr.node), Record(props, expr), expr)
