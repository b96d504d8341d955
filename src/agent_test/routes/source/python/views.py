"""What a view answers a GET with: a page, a redirect or data. And which files it takes for that."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from agent_test.model.source_routes import Kind
from agent_test.routes.source.python.statements import Tracer
from agent_test.routes.source.python.templates import TEMPLATE, Templates
from agent_test.routes.source.python.values import (
    Bound,
    Class,
    Definition,
    Function,
    Namespace,
    Thing,
    items,
)

_RENDERS = re.compile(
    r"render(_template(_string)?|_to_response|_to_string)?|stream_template|\w*TemplateResponse"
    r"|HTMLResponse|get_swagger_ui_html|get_redoc_html"
)
_REDIRECTS = re.compile(r"(?i)\w*redirect\w*")
_PAGE_CLASS = re.compile(
    r"(Template|List|Detail|Form|Create|Update|Delete|Archive\w*|Filter|Login|Password\w+|Wizard"
    r"|Table|Swagger|Redoc)View$|TemplateResponseMixin"
)
_DATA_CLASS = re.compile(r"APIView$|ViewSet$|^Resource$|Feed$|Catalog$|^(GraphQL|Logout)View$")
_SUFFIXES = {"List": "list", "Detail": "detail", "Create": "form", "Update": "form"}
_NO_GET = frozenset(("require_POST", "api_view"))
_WRITES = re.compile(r"\.(delete|save|commit|drop_all|create_all|bulk_create|bulk_update)\(")
_ONLY_WHEN_SENT = re.compile(r"POST|\.method\b|is_valid\(|validate\w*\(|is_submitted\(")
_DATA_FILE = re.compile(r"\.(xml|txt|js|json|css|svg|vcf|ics|csv|rss|atom|webmanifest)$")
_REFUSES = re.compile(r"abort|Forbidden|NotFound|BadRequest|NotAllowed|^(get|dispatch)$")
_GIVES_DATA = re.compile(r"Response$|json|dump|dict|^(send_\w+|str|list)$")
_MATTERS = re.compile(r"template|^(get|dispatch\w*|model|url|content_type|(http_)?method\w+)$")
_HELPERS_DEEP = 3

WRITES = "its code changes data when it is opened"


@dataclass
class View:
    """What is known of a view: its files, and what it answers a GET with."""

    files: list[str] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)
    answers: set[Kind] = field(default_factory=set)
    takes_get: bool = True
    writes: bool = False
    target: str | None = None
    is_fragment: bool = False
    is_unclear: bool = False  # it returns what some call gives, which could not be followed

    @property
    def kind(self) -> Kind:
        if not self.takes_get or self.is_fragment:
            return "api"
        if "page" in self.answers or (self.is_unclear and self.templates):
            return "page"
        return "redirect" if self.answers == {"redirect"} else "api"


class Views:
    """Reads view functions and classes."""

    def __init__(self, tracer: Tracer, templates: Templates) -> None:
        self._tracer = tracer
        self._templates = templates
        self._nodes = cache(_telling_nodes)

    def describe(self, handler: Any) -> View:
        view = View()
        self._take(handler, view, set())
        view.is_fragment = bool(view.templates) and all(
            map(self._templates.is_fragment, view.templates)
        )
        return view

    def _take(self, handler: Any, view: View, seen: set[Any]) -> None:
        match handler:
            case Bound(function, _, named):
                self._options(dict(named), view)
                self._take(function, view, seen)
            case Function():
                self._decorators(handler, view)
                self._function(handler, handler.owner, view, seen, _HELPERS_DEEP)
                text = self._tracer.modules.source_of(handler.file, handler.node)
                view.writes |= bool(_WRITES.search(text)) and not _ONLY_WHEN_SENT.search(text)
            case Class():
                self._class(handler, view, seen)
            case Thing(name="as_view"):
                self._take(handler.owner, view, seen)
                self._options(handler.kwargs, view)
            case Thing(cls=Class() as cls):
                self._class(cls, view, seen)
            case Thing(is_call=True, args=[Function() | Bound() | Thing() as inner, *_]):
                view.takes_get &= handler.name not in _NO_GET
                self._take(inner, view, seen)
            case Thing():
                kind = _kind_of_library_view(handler.name)
                view.answers.add(kind or "api")
                view.takes_get &= kind != "api"

    def _options(self, options: dict[str, Any], view: View) -> None:
        for name, value in options.items():
            if isinstance(value, str) and TEMPLATE.fullmatch(value):
                view.templates += self._templates.files_called(value)
                view.answers.add("page")
            elif name == "url" and isinstance(value, str):
                view.target = value
            elif name in ("template_name", "content_type") and isinstance(value, str):
                view.takes_get &= "html" in value

    def _decorators(self, made: Function | Class, view: View) -> None:
        for decorator in made.decorators:
            if isinstance(decorator, Function):
                view.files.append(decorator.file)
            elif isinstance(decorator, Thing):
                view.takes_get &= decorator.name not in _NO_GET
                if decorator.name == "require_http_methods":
                    view.takes_get &= "GET" in items(decorator.argument(0, "request_method_list"))
                match getattr(decorator.kwargs.get("response_class"), "name", ""):
                    case "HTMLResponse":
                        view.answers.add("page")
                    case "RedirectResponse":
                        view.answers.add("redirect")
        for node in made.node.decorator_list:
            if isinstance(node, ast.Call) and not re.search("route|get|post", _last_name(node)):
                self._options({text: text for text in _texts(node)}, view)

    def _class(self, cls: Class, view: View, seen: set[Any]) -> None:
        if cls in seen:
            return
        seen.add(cls)
        view.files += [each.file for each in cls.lineage()]
        self._decorators(cls, view)
        bases = [base.name for base in cls.library_bases()]
        kinds = [kind for name in bases if (kind := _kind_of_library_view(name))]
        if "api" in kinds:
            view.takes_get = False
            return
        names = dict.fromkeys(name for each in cls.lineage() for name in each.space.names)
        members = {
            name: self._tracer.attribute(cls, name) for name in names if _MATTERS.search(name)
        }
        handlers = [members.get(name) for name in ("get", "dispatch_request", "dispatch")]
        own = next((each for each in handlers if isinstance(each, Function)), None)
        if own:
            self._decorators(own, view)
            self._function(own, cls, view, seen, _HELPERS_DEEP)
        # A `get` of its own stands in for the library's, unless it hands on to it.
        text = self._tracer.modules.source_of(own.file, own.node) if own else ""
        if "get" not in members or re.search(r"super\(|self\.render_to_response", text):
            view.answers.update(kinds[:1])
        view.writes = "get" in members and bool(_WRITES.search(text))
        allowed = members.get("http_method_names") or members.get("methods") or ["get"]
        view.takes_get &= not items(allowed) or "get" in str(items(allowed)).lower()
        answers = set(view.answers)
        self._options(members, view)
        for each in cls.lineage():
            if each is cls or not view.templates:
                for name in filter(TEMPLATE.fullmatch, _texts(each.node)):
                    view.templates += self._templates.files_called(name)
        if answers or not own:
            view.answers = answers
        model = members.get("model")
        suffix = next((s for word, s in _SUFFIXES.items() if f"{word}View" in bases), None)
        if isinstance(model, Class) and suffix and "template_name" not in members:
            name = f"{model.node.name.lower()}_{members.get('template_name_suffix', suffix)}.html"
            view.templates += self._templates.files_called(name.replace("__", "_"))

    def _function(
        self, function: Function, cls: Class | None, view: View, seen: set[Any], depth: int
    ) -> None:
        if function.node in seen:
            return
        seen.add(function.node)
        view.files.insert(0 if depth == _HELPERS_DEEP else len(view.files), function.file)
        nodes = self._nodes(function.node)
        assigned: dict[str, list[ast.expr]] = {}
        local = Namespace(function.file, function.space)
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._tracer.bind_import(node, local)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                if len(node.value) < 200 and TEMPLATE.fullmatch(node.value):
                    view.templates += self._templates.files_called(node.value)
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                assigned.setdefault(node.targets[0].id, []).append(node.value)
        for node in nodes:
            if isinstance(node, ast.Return) and node.value:
                for result in _results(node.value, assigned):
                    self._answer(result, replace(function, space=local), cls, view, seen, depth)

    def _answer(
        self,
        result: ast.expr,
        function: Function,
        cls: Class | None,
        view: View,
        seen: set[Any],
        depth: int,
    ) -> None:
        name, texts = _last_name(result), list(_texts(result))
        helper = self._helper(result, function, cls)
        first = next((text for text in texts if re.fullmatch(r"[\w./-]+\.\w+", text)), "")
        rendered: Kind = "api" if _DATA_FILE.search(first) or "json" in name.lower() else "page"
        if _RENDERS.fullmatch(name):
            view.answers.add(rendered)
        elif inner := self._class_view(result, function):
            self._class(inner, view, seen)
        elif _REDIRECTS.fullmatch(name):
            view.answers.add("redirect")
            view.target = view.target or next((t for t in texts if t.startswith("/")), None)
        elif helper and depth:
            self._function(helper, cls, view, seen, depth - 1)
        elif any(TEMPLATE.fullmatch(t) or re.match(r"\s*<(?!\?|svg)[\w!]", t) for t in texts):
            view.answers.add("api" if name in ("jsonify", "JsonResponse", "") else "page")
        elif any(_RENDERS.fullmatch(_last_name(each)) for each in getattr(result, "args", ())):
            view.answers.add(rendered)
        elif _REFUSES.search(name):
            pass
        elif name and not _GIVES_DATA.search(name):
            view.is_unclear = True
        else:
            view.answers.add("api")

    def _class_view(self, result: ast.expr, function: Function) -> Class | None:
        """The class of `SomeView.as_view()(request)`."""
        match result:
            case ast.Call(ast.Call(ast.Attribute(owner, "as_view"))):
                found = self._tracer.evaluate(owner, function.space)
                return found if isinstance(found, Class) else None
        return None

    def _helper(self, result: ast.expr, function: Function, cls: Class | None) -> Function | None:
        match result:
            case ast.Call(ast.Attribute(ast.Name("self" | "cls"), name)) if cls:
                found = self._tracer.attribute(cls, name)
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super")), name)) if function.owner:
                above = [c for c in function.owner.lineage()[1:] if name in c.space.names]
                found = above[0].space.names[name] if above else None
            case ast.Call(ast.Name() | ast.Attribute(ast.Name()) as callee):
                found = self._tracer.evaluate(callee, function.space)
            case _:
                return None
        found = found.function if isinstance(found, Bound) else found
        return found if isinstance(found, Function) else None


def _kind_of_library_view(name: str) -> Kind | None:
    if _PAGE_CLASS.search(name) or name in ("flatpage", "render"):
        return "page"
    if name == "RedirectView":
        return "redirect"
    return "api" if _DATA_CLASS.search(name) else None


def _telling_nodes(function: Definition) -> list[ast.AST]:
    kinds = (ast.Import, ast.ImportFrom, ast.Constant, ast.Assign, ast.Return)
    return [node for each in function.body for node in ast.walk(each) if isinstance(node, kinds)]


def _results(node: ast.expr, assigned: dict[str, list[ast.expr]]) -> Iterator[ast.expr]:
    match node:
        case ast.Await(value) | ast.Tuple([value, *_]):
            yield from _results(value, assigned)
        case ast.Call(ast.Name("make_response"), [value, *_]):
            yield from _results(value, assigned)
        case ast.IfExp(_, first, second):
            yield from _results(first, assigned)
            yield from _results(second, assigned)
        case ast.Name(name) if name in assigned:
            rest = {key: values for key, values in assigned.items() if key != name}
            for value in assigned[name]:
                yield from _results(value, rest)
        case _:
            yield node


def _last_name(node: ast.AST) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""


def _texts(node: ast.AST) -> Iterator[str]:
    for each in ast.walk(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value
