"""Flask and FastAPI: apps, the blueprints and routers within them, and their views."""

import re
from collections.abc import Iterator
from typing import Any

from agent_test.model.source_routes import Kind, SourceReading
from agent_test.routes.source.python.listing import Listing
from agent_test.routes.source.python.modules import Modules
from agent_test.routes.source.python.paths import with_parameters
from agent_test.routes.source.python.statements import REGISTERS, Tracer
from agent_test.routes.source.python.templates import Templates
from agent_test.routes.source.python.values import UNKNOWN, Class, Function, Thing, items
from agent_test.routes.source.python.views import Views

_FLASK = ("Flask", "Quart", "APIFlask")
_APPS = (*_FLASK, "FastAPI")
_BLUEPRINTS = ("Blueprint", "APIBlueprint")
_ROUTERS = ("APIRouter", "InferringRouter")
_MAKES_APP = re.compile(r"(?:Flask|Quart|FastAPI)[()]")
_MAKES_ROUTER = re.compile(r"(?:Blueprint|APIRouter)\(")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_DECLARES = (*_VERBS, "route", "api_route", "add_url_rule", "add_api_route", "add_route")
_NESTS = ("register_blueprint", "include_router", "mount", "add_namespace", "add_router")
_APP_WIDE = re.compile(r"_app_request\b|\.app_(context_processor|template_|errorhandler)")
_DOCS: dict[str, tuple[str, Kind]] = {
    "openapi_url": ("/openapi.json", "api"),
    "docs_url": ("/docs", "page"),
    "redoc_url": ("/redoc", "page"),
}


def read_routers(modules: Modules, templates: Templates, reading: SourceReading) -> None:
    entries = modules.matching(_MAKES_APP)
    if not entries and not modules.matching(_MAKES_ROUTER):
        return
    tracer = Tracer(modules)
    _trace(tracer, list(dict.fromkeys((*entries, *modules.matching(REGISTERS)))))
    views, hooks = Views(tracer, templates), modules.matching(_APP_WIDE)
    made = list(tracer.made)
    apps = [thing for thing in made if thing.is_a(*_APPS)]
    # A parameter called `app`, or `current_app`, in code that a plugin system calls.
    strays = [
        thing
        for thing in (*made, tracer.library("flask.current_app"))
        if not thing.is_call and thing.name.endswith(("app", "application")) and thing.calls
    ]
    routers = [thing for thing in made if thing.is_a(*_BLUEPRINTS, *_ROUTERS)]
    nested = {
        id(_child(call))
        for parent in (*apps, *strays, *routers)
        for call in parent.calls_of(*_NESTS)
    }
    loose = [router for router in routers if id(router) not in nested]
    # Where all are registered in plain sight, one that is not is dead code.
    is_dynamic = not apps or _registers_dynamically(modules, made)
    for root in (*apps, *strays, *loose):
        if id(root) in nested or (root in loose and not is_dynamic):
            continue
        project = modules.project_of(root.file)
        own = (app for app in apps if modules.project_of(app.file) == project)
        app = root if root in apps else next(own, apps[0] if apps else root)
        framework = "flask" if app.is_a(*_FLASK, *_BLUEPRINTS) else "fastapi"
        listing = Listing(reading, views, framework, modules.project_of(app.file))
        before = len(reading.routes)
        _Walk(tracer, listing).read(root, _own_prefix(root), (app.file, *hooks))
        if root in loose and apps and len(reading.routes) > before:
            listing.gap(root, "it is registered at run time, so its paths may lack a prefix")


def read_ninja(
    tracer: Tracer, listing: Listing, api: Thing, prefix: str, tables: tuple[str, ...]
) -> None:
    """Django Ninja, whose routers are built like FastAPI's."""
    _Walk(tracer, listing).read(api, prefix, tables)


def _trace(tracer: Tracer, files: list[str]) -> None:
    """The modules, then the factories and hooks that no module calls."""
    functions = []
    for file in files:
        for value in list(tracer.load_file(file).names.values()):
            members = value.space.names.values() if isinstance(value, Class) else (value,)
            for each in members:
                if isinstance(each, Function) and each.file == file:
                    text = tracer.modules.source_of(file, each.node)
                    if _MAKES_APP.search(text) or REGISTERS.search(text):
                        functions.append((not _MAKES_APP.search(text), each))
    for _, function in sorted(functions, key=lambda pair: (pair[0], len(pair[1].node.args.args))):
        if function.node not in tracer.entered:
            owner = function.owner
            instance = [Thing(owner.node.name, is_call=True, cls=owner)] if owner else []
            tracer.enter(function, instance)


def _registers_dynamically(modules: Modules, made: list[Thing]) -> bool:
    understood = {
        (call.file, call.line)
        for call in made
        if call.name in _NESTS and getattr(_child(call), "is_call", False)
    }
    written = re.compile(r"^[^#\n]*\.(?:register_blueprint|include_router)\(", re.MULTILINE)
    for file in modules.matching(REGISTERS):
        text = modules.text(file)
        lines = (text.count("\n", 0, found.end()) + 1 for found in written.finditer(text))
        if any((file, line) not in understood for line in lines):
            return True
    return False


def _child(call: Thing) -> Any:
    position = 1 if call.name in ("mount", "add_router") else 0
    return call.argument(position, "blueprint", "router", "app", "ns")


def _own_prefix(router: Thing) -> Any:
    if router.is_a("Namespace"):
        return router.argument(2, "path") or f"/{router.argument(0, 'name')}"
    return router.argument(None, "url_prefix", "prefix") or ""


class _Walk:
    def __init__(self, tracer: Tracer, listing: Listing) -> None:
        self._tracer = tracer
        self._listing = listing
        self._open: list[Thing] = []

    def read(self, router: Thing, prefix: Any, tables: tuple[str, ...]) -> None:
        if not isinstance(prefix, str):
            self._listing.gap(router, "the prefix is only known at run time")
            return
        if router in self._open:
            return
        self._open.append(router)
        tables = (*tables, router.file)
        if router.is_a("FastAPI"):
            self._docs(router, prefix, tables)
        for call in list(router.calls):
            if call.name in _DECLARES:
                self._declare(call, prefix, tables)
            elif call.name in _NESTS:
                self._nest(call, prefix, (*tables, call.file))
            elif call.name == "add_resource":
                for path in call.args[1:]:
                    self._add(call, prefix, path, call.args[0], tables)
            elif call.name == "namespace":
                path = call.argument(2, "path") or call.argument(0, "name")
                self.read(call, _joined(prefix, path), tables)
        for api in self._apis_on(router):
            self.read(api, _joined(prefix, _own_prefix(api)), tables)
        self._open.pop()

    def _apis_on(self, router: Thing) -> Iterator[Thing]:
        """Of Flask-RESTful and Flask-RESTX."""
        for api in self._tracer.made if self._listing.framework == "flask" else ():
            if api.name.endswith("Api") and api.is_a("Api"):
                hosts = (call.argument(0, "app") for call in (api, *api.calls_of("init_app")))
                if any(host is router for host in hosts):
                    yield api

    def _docs(self, app: Thing, prefix: str, tables: tuple[str, ...]) -> None:
        if app.kwargs.get("openapi_url", UNKNOWN) is None:
            return
        for key, (default, kind) in _DOCS.items():
            if isinstance(path := app.kwargs.get(key, default), str) and path:
                self._listing.add_fixed(prefix + path, kind, tables)

    def _nest(self, call: Thing, prefix: str, tables: tuple[str, ...]) -> None:
        child = _child(call)
        if isinstance(child, str):
            child = self._tracer.named(child, call.file)
        if call.name == "mount" and not (
            isinstance(child, Thing) and child.is_a(*_APPS, *_ROUTERS)
        ):
            return
        if not (isinstance(child, Thing) and child.is_call):
            self._listing.gap(call, "what is registered here is not in this folder")
            return
        if not child.calls and not child.is_a(*_APPS, *_ROUTERS, *_BLUEPRINTS, "Namespace"):
            self._listing.gap(call, f"the routes of {child.dotted} are not in this folder")
        own = _own_prefix(child)
        if call.name in ("register_blueprint", "add_namespace"):  # it replaces the child's own
            given = call.argument(1, "url_prefix", "path")
            below = _joined(prefix, own if given is None else given)
        else:
            given = call.argument(None if call.name == "include_router" else 0, "prefix", "path")
            below = _joined(_joined(prefix, given or ""), own)
        self.read(child, below, tables)

    def _declare(self, call: Thing, prefix: str, tables: tuple[str, ...]) -> None:
        path = call.argument(0, "rule", "path")
        if call.name == "add_url_rule":
            handlers = [call.argument(2, "view_func")]
        elif call.name.startswith("add_"):
            handlers = [call.argument(1, "endpoint", "route")]
        else:
            handlers = call.decorated
        for handler in handlers:
            more = call.args[1:] if isinstance(handler, Class) else []
            for each in (path, *more):
                self._add(call, prefix, each, handler, (*tables, call.file))

    def _add(self, call: Thing, prefix: str, path: Any, view: Any, tables: tuple[str, ...]) -> None:
        if not isinstance(path, str):
            self._listing.gap(call)
            return
        methods = [call.name] if call.name in _VERBS else items(call.kwargs.get("methods"))
        described = self._listing.views.describe(view)
        described.takes_get &= not methods or "get" in str(methods).lower()
        for holder in (call, *self._open):
            answer = holder.argument(None, "response_class", "default_response_class")
            if getattr(answer, "name", "") == "HTMLResponse" and described.answers != {"redirect"}:
                described.answers.add("page")
        self._listing.add_view(with_parameters(_joined(prefix, path)), described, tables)


def _joined(prefix: Any, path: Any) -> Any:
    if not (isinstance(prefix, str) and isinstance(path, str)):
        return UNKNOWN
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if path else prefix
