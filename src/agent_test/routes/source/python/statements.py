"""Follows a module's statements on stand-in values. No code of the project is ever executed."""

import ast
import re
from posixpath import basename, dirname
from typing import Any

from agent_test.routes.source.python import plain
from agent_test.routes.source.python.expressions import Expressions
from agent_test.routes.source.python.modules import Modules
from agent_test.routes.source.python.values import (
    UNKNOWN,
    Bound,
    Class,
    Deferred,
    Definition,
    Function,
    Imported,
    Module,
    Namespace,
    Thing,
    is_plain,
    items,
    truth,
)

REGISTERS = re.compile(
    r"\.(?:route|api_route|add_url_rule|add_api_route|add_route|register_blueprint|include_router"
    r"|add_resource|add_namespace|mount)\(|@[\w.]+\.(?:get|post|put|patch|delete)\("
)
_OPTIONAL = re.compile(r"(?i)settings|config|env")
# What `from a_library import *` is taken to bring in.
_OFTEN_STARRED = frozenset(
    ["Flask", "Blueprint", "FastAPI", "APIRouter", "path", "re_path", "url", "include", "admin"]
)
_MAX_DEPTH = 12
_MAX_STEPS = 20_000  # calls and turns of loops, for one statement of a module


class Tracer(Expressions):
    """Steps through modules and functions, noting the objects that they would make."""

    def __init__(self, modules: Modules) -> None:
        super().__init__(modules)
        self.made: list[Thing] = []  # every call of a library, and every instance
        self.entered: set[Definition] = set()
        self._spaces: dict[str, Namespace] = {}
        self._stack: list[Definition] = []
        self._steps = 0
        self._unsure = False  # inside a branch that may not be taken

    def load_file(self, file: str) -> Namespace:
        is_package = basename(file) == "__init__.py"
        return self.load(Module(dirname(file) if is_package else file.removesuffix(".py")))

    def load(self, module: Module) -> Namespace:
        if module.name not in self._spaces:
            file = self.modules.file_of(module.name)
            space = self._spaces[module.name] = Namespace(file or module.name)
            space.names["__name__"] = module.name.replace("/", ".")
            outer = self._stack, self._steps, self._unsure
            for node in self.modules.syntax(file).body if file else ():
                self._stack, self._steps, self._unsure = [], 0, False
                try:
                    self._statement(node, space)
                except RecursionError:
                    continue
            self._stack, self._steps, self._unsure = outer
        return self._spaces[module.name]

    def enter(self, function: Any, args: list[Any]) -> Any:
        """Follows a function that only the framework calls."""
        self._stack, self._steps, self._unsure = [], 0, False
        try:
            return self.call(function, args, {}, Thing(""))
        except RecursionError:
            return UNKNOWN

    def call(self, callee: Any, args: list[Any], kwargs: dict[str, Any], at: Thing) -> Any:
        match callee:
            case Bound(function, first, named):
                return self.call(function, [*first, *args], dict(named) | kwargs, at)
            case Function():
                result = self._follow_call(callee, args, kwargs)
                return _wrapping(callee, result, args, at)
            case Class():
                made = Thing(callee.node.name, None, True, args, kwargs, at.file, at.line, callee)
                self.made.append(made)
                if callee.owner_of("__init__"):
                    self.call(self.attribute(made, "__init__"), args, kwargs, at)
                else:  # a dataclass, or the like
                    made.attributes = dict(zip(callee.fields(), args, strict=False)) | kwargs
                return made
            case Thing(is_call=True) if args and isinstance(args[0], Function | Class | Thing):
                callee.decorated.append(args[0])
                return args[0]
            case Thing(name="__init__", owner=Thing() as made):
                made.args, made.kwargs = args, kwargs
                return None
            case Thing():
                made = Thing(callee.name, callee.owner, True, args, kwargs, at.file, at.line)
                self.made.append(made)
                if isinstance(callee.owner, Thing):
                    callee.owner.calls.append(made)
                return plain.library_result(made)
        return plain.call_method(callee, args, kwargs) if callable(callee) else UNKNOWN

    def rounds(self, over: Any) -> list[Any]:
        entries = items(over)[: max(0, _MAX_STEPS - self._steps)]
        self._steps += len(entries)
        return entries

    def assign(self, target: ast.expr, value: Any, space: Namespace) -> None:
        match target:
            case ast.Name(name):
                self._bind_name(space.names, name, value)
            case ast.Tuple(targets) | ast.List(targets):
                values = items(value) if len(items(value)) == len(targets) else None
                for index, each in enumerate(targets):
                    self.assign(each, values[index] if values else UNKNOWN, space)
            case ast.Attribute(owner, name):
                if isinstance(holder := self.evaluate(owner, space), Thing):
                    self._bind_name(holder.attributes, name, value)
            case ast.Subscript(owner, index):
                holder, key = self.evaluate(owner, space), self.evaluate(index, space)
                if isinstance(holder, Thing | dict) and isinstance(key, str):
                    entries = holder.attributes if isinstance(holder, Thing) else holder
                    self._bind_name(entries, key, value)

    def _bind_name(self, names: dict[str, Any], name: str, value: Any) -> None:
        """What may or may not happen does not undo what is known."""
        old = names.get(name, UNKNOWN)
        is_vaguer = value is UNKNOWN or value is None or isinstance(old, str)
        if not (self._unsure and old is not UNKNOWN and is_vaguer):
            names[name] = value

    def _block(self, nodes: list[ast.stmt], space: Namespace) -> bool:
        """True if it ends in a jump."""
        return any(self._statement(node, space) for node in nodes)

    def _perhaps(self, nodes: list[ast.stmt], space: Namespace) -> None:
        was, self._unsure = self._unsure, True
        self._block(nodes, space)
        self._unsure = was

    def _statement(self, node: ast.stmt, space: Namespace) -> bool:
        match node:
            case ast.Import() | ast.ImportFrom():
                self.bind_import(node, space)
            case ast.Assign([ast.Name(name)], value) if space.is_class and not isinstance(
                value, ast.Constant
            ):
                space.names[name] = Deferred(value)
            case ast.Assign(targets, value):
                result = self.evaluate(value, space)
                for target in targets:
                    self.assign(target, result, space)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.evaluate(value, space), space)
            case ast.AugAssign(target, op, value):
                old, more = self.evaluate(target, space), self.evaluate(value, space)
                self.assign(target, plain.combine(op, old, more), space)
            case ast.Expr(value):
                self.evaluate(value, space)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._define(Function(node, _outside_classes(space)), space)
            case ast.ClassDef():
                self._define_class(node, space)
            case ast.If():
                return self._branch(node, space)
            case ast.For(target, over, body):
                for entry in self.rounds(self.evaluate(over, space)):
                    was, self._unsure = self._unsure, False
                    self.assign(target, entry, space)
                    self._block(body, space)
                    self._unsure = was
            case ast.With(managers, body):
                for each in managers:
                    entered = self.evaluate(each.context_expr, space)
                    if each.optional_vars:
                        self.assign(each.optional_vars, entered, space)
                return self._block(body, space)
            case ast.Try(body, _, other, final):
                return self._block([*body, *other, *final], space)
            case ast.Return(value):
                space.returned.append(self.evaluate(value, space))
                return True
            case ast.Continue() | ast.Break():
                return True
        return False

    def _branch(self, node: ast.If, space: Namespace) -> bool:
        holds = truth(self.evaluate(node.test, space))
        if holds is None:
            self._perhaps(node.orelse, space)
            self._perhaps(node.body, space)
            return False
        taken, other = (node.body, node.orelse) if holds else (node.orelse, node.body)
        # The running app may be set up otherwise, so routes behind a setting count.
        if other and _OPTIONAL.search(ast.unparse(node.test)):
            text = "".join(self.modules.source_of(space.file, each) for each in other)
            if REGISTERS.search(text) or re.search(r"patterns(\.| \+=)", text):
                self._perhaps(other, space)
        return self._block(taken, space)

    def bind_import(self, node: ast.Import | ast.ImportFrom, space: Namespace) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                dotted = alias.name if alias.asname else alias.name.partition(".")[0]
                space.names[alias.asname or dotted] = self.imported(dotted, space.file)
            return
        module = self.imported(node.module or "", space.file, node.level)
        for alias in node.names:
            if alias.name != "*":
                space.names[alias.asname or alias.name] = Imported(module, alias.name)
            elif isinstance(module, Module):
                space.stars.append(module)
            elif isinstance(module, Thing):
                used = set(re.findall(r"\b(\w+)[(.]", self.modules.text(space.file)))
                for name in used & _OFTEN_STARRED:
                    space.names.setdefault(name, Imported(module, name))

    def _define_class(self, node: ast.ClassDef, space: Namespace) -> None:
        body = Namespace(space.file, _outside_classes(space), is_class=True)
        made = Class(node, body, [self.evaluate(base, space) for base in node.bases])
        self._block(node.body, body)
        for member in body.names.values():
            if isinstance(member, Function) and member.owner is None:
                member.owner = made
        self._define(made, space)

    def _define(self, made: Function | Class, space: Namespace) -> None:
        """A decorator is noted, and the name keeps standing for what is written below it."""
        for node in made.node.decorator_list:
            decorator = self.evaluate(node, space)
            made.decorators.append(decorator)
            if isinstance(decorator, Thing) and decorator.is_call:
                decorator.decorated.append(made)
            elif isinstance(decorator, Function) and REGISTERS.search(
                self.modules.source_of(decorator.file, decorator.node)
            ):
                self._follow_call(decorator, [made], {})
        space.names[made.node.name] = made

    def _follow_call(self, function: Function, args: list[Any], kwargs: dict[str, Any]) -> Any:
        node = function.node
        self._steps += 1
        if node in self._stack or len(self._stack) >= _MAX_DEPTH or self._steps > _MAX_STEPS:
            return UNKNOWN
        self.entered.add(node)
        space = Namespace(function.file, function.space, self._arguments(function, args, kwargs))
        space.method_of = (function.owner, args[0]) if function.owner and args else None
        self._stack.append(node)
        was, self._unsure = self._unsure, False
        self._block(node.body, space)
        self._unsure = was
        self._stack.pop()
        known = [value for value in space.returned if value is not UNKNOWN]
        if len(space.returned) > 1 and not any(isinstance(each, str) for each in known):
            known = [each for each in known if not is_plain(each)]
        return known[-1] if known else UNKNOWN

    def _arguments(
        self, function: Function, args: list[Any], kwargs: dict[str, Any]
    ) -> dict[str, Any]:
        spec, kwargs = function.node.args, dict(kwargs)
        ordered = [each.arg for each in (*spec.posonlyargs, *spec.args)]
        defaults: dict[str, ast.expr | None] = dict(
            zip(reversed(ordered), reversed(spec.defaults), strict=False)
        )
        defaults.update(zip((each.arg for each in spec.kwonlyargs), spec.kw_defaults, strict=True))
        names = dict(zip(ordered, args, strict=False))
        for name in (*ordered[len(args) :], *(each.arg for each in spec.kwonlyargs)):
            if name in kwargs:
                names[name] = kwargs.pop(name)
            elif default := defaults.get(name):
                names[name] = self.evaluate(default, function.space)
            else:
                names[name] = Thing(name, file=function.file)
                self.made.append(names[name])
        if spec.vararg:
            names[spec.vararg.arg] = args[len(ordered) :]
        if spec.kwarg:
            names[spec.kwarg.arg] = kwargs
        return names


def _outside_classes(space: Namespace) -> Namespace:
    return space.parent if space.is_class and space.parent else space


def _wrapping(function: Function, result: Any, args: list[Any], at: Thing) -> Any:
    """`login_required(view)` still stands for the view."""
    view = args[0] if args else None
    is_view = isinstance(view, Function) or (isinstance(view, Thing) and view.name == "as_view")
    if is_view and result is not view and isinstance(result, Function | type(UNKNOWN)):
        return Thing(function.node.name, None, True, [view, function], {}, at.file, at.line)
    return result
