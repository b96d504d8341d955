"""Telling a function that always redirects from one that may render."""

import re

from tree_sitter import Node

from agent_test.routes.source.js import syntax
from agent_test.routes.source.js.evaluator import Evaluator
from agent_test.routes.source.js.syntax import part, parts, text
from agent_test.routes.source.js.values import Expr, Function, Record, Value

_REDIRECTS = re.compile(r"(permanentR|r)edirect(Document|With\w+)?|navigateTo|replace")


def redirect_of(js: Evaluator, value: Value) -> str | None:
    """Where it leads (empty if that is computed), or None if it can do anything else."""
    function = js.force(value)
    if not isinstance(function, Function) or not (body := part(function.source.node, "body")):
        return None
    if body.type != "statement_block":
        return _target(js, function.source.to(body))
    returned = (
        node
        for node in syntax.descendants(body, syntax.FUNCTIONS)
        if node.type == "return_statement"
    )
    ends = _ends(body)
    # What follows a redirect that throws is never reached.
    exits = [*ends, *(node for node in returned if node.start_byte < ends[-1].start_byte)]
    for statement in parts(body):
        if _target(js, function.source.to(statement)) is not None:
            exits = [statement, *(e for e in exits if e.start_byte < statement.start_byte)]
            break
    targets = {_target(js, function.source.to(node)) for node in exits}
    if None in targets:
        return None
    return targets.pop() if len(targets) == 1 else ""


def _ends(statement: Node) -> list[Node]:
    """The statements that a block can end with."""
    if statement.type in ("statement_block", "else_clause") and (inner := parts(statement)):
        return _ends(inner[-1])
    branches = [part(statement, "consequence"), part(statement, "alternative")]
    if statement.type == "if_statement" and all(branches):
        return [end for branch in branches if branch for end in _ends(branch)]
    return [statement]


def _target(js: Evaluator, statement: Expr) -> str | None:
    node = statement.node
    if node.type in ("return_statement", "throw_statement", "expression_statement"):
        node = next(iter(parts(node)), node)
    expr = statement.to(node := syntax.bare(node))
    if node.type == "call_expression" and _REDIRECTS.fullmatch(text(part(node, "function"))):
        return _only(js.strings(js.arguments(expr)))
    if node.type in syntax.ELEMENTS and syntax.tag(node) in ("Navigate", "Redirect"):
        element = js.force(expr)
        return _only(js.strings(js.get(getattr(element, "props", None), "to")))
    rule = js.get(expr, "redirect") if node.type == "object" else None
    if isinstance(rule, Record) and "destination" in rule.fields:  # from getServerSideProps
        return _only(js.strings(rule.fields["destination"]))
    return None


def _only(targets: list[str]) -> str:
    return targets[0] if len(targets) == 1 else ""
