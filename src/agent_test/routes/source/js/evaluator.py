"""Works out constants, tables and simple helpers from the syntax tree. Nothing is ever run."""

import itertools
import re

from agent_test.routes.source.js import library, literals, syntax
from agent_test.routes.source.js.names import Lookup
from agent_test.routes.source.js.scopes import parameters
from agent_test.routes.source.js.syntax import part, parts, text
from agent_test.routes.source.js.values import (
    Class,
    Either,
    Expr,
    Function,
    Record,
    Unknown,
    Value,
    either,
    spelled,
    truth,
)

_EQUALITY = {"===": True, "==": True, "!==": False, "!=": False}


class Evaluator(Lookup):
    """Gives the value of a JavaScript expression, as far as the source alone tells."""

    def given(self, environment: dict[str, str]) -> "Evaluator":
        """One that knows these environment variables, for the same syntax trees."""
        other = Evaluator(self.modules)
        other._roots, other.environment = self._roots, environment
        return other

    def arguments(self, call: Expr) -> list[Value]:
        return literals.array(self, call, part(call.node, "arguments"))

    def call(self, function: Value, arguments: list[Value]) -> Value:
        match value := self.force(function):
            case Function(source):
                frame = self.names.bind_all(source, parameters(source.node), arguments)
                body = part(source.node, "body")
                inside = Expr(source.file, source.node, source.frames | {source.node.id: frame})
                if body is None or body.type != "statement_block":
                    return inside.at(body)
                results: list[Value] = []
                self._returns(inside.to(body), results)
                return either(results) if results else None
            case Either():
                return either([self.call(each, arguments) for each in self.options(value)])
            case Unknown():
                return Unknown(value.name, (*arguments, *value.arguments))
        return Unknown("", tuple(arguments))

    def _returns(self, statement: Expr, results: list[Value]) -> bool:
        """Collects what the statement may return, and says whether it always does."""
        node = statement.node
        if node.type == "return_statement":
            results.append(statement.at(next(iter(parts(node)), None)))
            return True
        if node.type == "if_statement":
            holds = truth(self.force(statement.at(part(node, "condition"))))
            branches = [part(node, "consequence"), part(node, "alternative")]
            taken = branches if holds is None else [branches[not holds]]
            ends = [bool(each and self._returns(statement.to(each), results)) for each in taken]
            return all(ends)
        if node.type in ("statement_block", "else_clause", "switch_default"):
            return any(self._returns(statement.to(each), results) for each in parts(node))
        if node.type in ("try_statement", "switch_statement", "switch_body", "switch_case"):
            for each in parts(node):
                self._returns(statement.to(each), results)
        return False

    def step(self, expr: Expr) -> Value:
        node = syntax.bare(expr.node)
        expr = expr.to(node)
        if node.type in syntax.FUNCTIONS:
            return Function(expr)
        if node.type in syntax.CLASSES:
            return Class(expr)
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                return self.names.lookup(expr, text(node))
            case "variable_declarator":
                return self._variable(expr)
            case "member_expression":
                owner = expr.at(part(node, "object"))
                return self.names.member(owner, text(part(node, "property")))
            case "subscript_expression":
                return self._subscript(expr)
            case "this":
                owner_class = next(
                    (n for n in syntax.ancestors(node) if n.type == "class_body"), None
                )
                return expr.at(owner_class.parent) if owner_class else Unknown("this")
            case "call_expression" | "new_expression":
                return library.call(self, expr)
            case "ternary_expression":
                holds = truth(self.force(expr.at(part(node, "condition"))))
                branches = [expr.at(part(node, name)) for name in ("consequence", "alternative")]
                return Either(branches) if holds is None else branches[not holds]
            case "binary_expression":
                return self._binary(expr)
            case "unary_expression" if text(part(node, "operator")) == "!":
                holds = truth(self.force(expr.at(part(node, "argument"))))
                return Unknown() if holds is None else not holds
        return literals.literal(self, expr)

    def _variable(self, declarator: Expr) -> Value:
        """Its first value, with what the block assigns or adds to it later."""
        name = re.escape(text(part(declarator.node, "name")))
        value = declarator.at(part(declarator.node, "value"))
        blocks = (n for n in syntax.ancestors(declarator.node) if n.type != "export_statement")
        block = next(itertools.islice(blocks, 1, None), declarator.node)
        changes = rf"(?<![\w$.]){name}(?=\.(?:push|unshift)\(|(?:\.\w+)?\s*=[^=>])"
        for use in syntax.matches(block, changes):
            change = use.parent
            if change and change.type == "member_expression":
                change = change.parent
            if not change or change.type not in ("call_expression", "assignment_expression"):
                continue
            meant = self.names.lookup(declarator.to(use), text(use))
            if isinstance(meant, Expr) and meant.node == declarator.node:
                for again in self.names.rounds(declarator.to(change)):
                    value = self._changed(value, again)
        return value

    def _changed(self, value: Value, change: Expr) -> Value:
        if change.node.type == "call_expression":
            return [*self.items(value), *self.arguments(change)]
        new = change.at(part(change.node, "right"))
        if field := text(part(part(change.node, "left"), "property")):
            old = self.force(value)
            return Record(old.fields | {field: new}, old.source) if isinstance(old, Record) else old
        return new if value is None else Either([value, new])

    def _subscript(self, expr: Expr) -> Value:
        owner = expr.at(part(expr.node, "object"))
        keys = [spelled(key) for key in self.options(expr.at(part(expr.node, "index")))]
        return either([Unknown() if k is None else self.names.member(owner, k) for k in keys])

    def _binary(self, expr: Expr) -> Value:
        operator = text(part(expr.node, "operator"))
        left, right = (
            self.force(expr.at(part(expr.node, "left"))),
            expr.at(part(expr.node, "right")),
        )
        holds = truth(left)
        if operator == "+":
            return self.concatenated([left, right])
        if operator == "&&":
            return Either([right, None]) if holds is None else right if holds else left
        if operator in ("||", "??"):
            if holds is None:  # a setting with a default: the default is what the source knows
                return either([*(o for o in self.options(left) if truth(o)), right])
            return left if holds or (operator == "??" and left is not None) else right
        if operator in _EQUALITY:
            sides = (left, self.force(right))
            if all(side is None or isinstance(side, str | int | float) for side in sides):
                return (sides[0] == sides[1]) == _EQUALITY[operator]
        return Unknown()
