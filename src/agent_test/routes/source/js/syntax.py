"""Parsing scripts, alone or inside Vue and Svelte files, and finding one's way in the result."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
COMPONENTS = (".vue", ".svelte")
FUNCTIONS = frozenset(
    ("arrow_function", "function_expression", "function_declaration", "method_definition")
)
CLASSES = frozenset(("class", "class_declaration", "abstract_class_declaration"))
ELEMENTS = frozenset(("jsx_element", "jsx_self_closing_element"))
# They hold one expression, and have its value.
WRAPPERS = frozenset(
    (
        "parenthesized_expression",
        "as_expression",
        "satisfies_expression",
        "non_null_expression",
        "await_expression",
        "jsx_expression",
        "computed_property_name",
        "template_substitution",
    )
)

_SCRIPT_BLOCK = re.compile(
    rb"""<!--.*?-->|<script\b(?:"[^"]*"|'[^']*'|[^'">])*>(.*?)</script""", re.DOTALL
)
_TEST = re.compile(
    r"(^|/)(__\w+__|tests?|mocks?|e2e|cypress|fixtures|test-?utils|testing|storybook)/"
    r"|[.-](test|spec|stories|story|cy|d|min)\.\w+$|(^|/)test-?utils\.\w+$",
    re.IGNORECASE,
)


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def parse(file: str, source: bytes) -> Node:
    if file.endswith(COMPONENTS):
        source = _scripts_of(source)
    # `<T>value` is a cast in a .ts file, and an element everywhere else.
    return _parser(jsx=not file.endswith((".ts", ".mts", ".cts"))).parse(source).root_node


@cache
def _parser(*, jsx: bool) -> Parser:
    grammars = tree_sitter_typescript
    return Parser(Language(grammars.language_tsx() if jsx else grammars.language_typescript()))


def _scripts_of(source: bytes) -> bytes:
    """The script blocks, each on the lines where it was."""
    kept, end = [], 0
    for block in _SCRIPT_BLOCK.finditer(source):
        if block[1]:
            kept += [b"\n" * source.count(b"\n", end, block.start(1)), block[1]]
            end = block.end(1)
    return b"".join(kept)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def part(node: Node | None, field: str) -> Node | None:
    return node.child_by_field_name(field) if node else None


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def bare(node: Node) -> Node:
    """Without brackets, casts and `await`."""
    while (node.type in WRAPPERS or node.type == "type_assertion") and (inner := parts(node)):
        node = inner[-1 if node.type == "type_assertion" else 0]
    return node


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield parent
        node = parent


def descendants(node: Node, closed: frozenset[str] = frozenset()) -> Iterator[Node]:
    """In the order of the source, without what is inside nodes of the `closed` types."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if node.type not in closed:
            stack += reversed(node.named_children)


def matches(root: Node, pattern: str) -> Iterator[Node]:
    """The nodes at which the pattern starts. It is much quicker than walking the tree."""
    for match in re.finditer(pattern.encode(), root.text or b""):
        start = root.start_byte + match.start()
        node = root.named_descendant_for_byte_range(start, start + 1)
        if node and node.type not in ("comment", "string_fragment", "jsx_text"):
            yield node


def calls(root: Node, name: str) -> Iterator[Node]:
    """Calls and `new` of the functions or methods whose name matches the pattern."""
    for node in matches(root, rf"\b(?:{name})\s*[(<]"):
        called = node.parent if node.type == "property_identifier" else node
        call = called.parent if called else None
        if call and called in (part(call, "function"), part(call, "constructor")):
            yield call


def opening(element: Node) -> Node:
    return part(element, "open_tag") or element


def tag(element: Node) -> str:
    return text(part(opening(element), "name"))
