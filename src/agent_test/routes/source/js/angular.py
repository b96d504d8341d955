"""Routes of Angular, from `provideRouter` and `RouterModule`, through modules and lazy children."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.evaluator import Evaluator
from agent_test.routes.source.js.modules import folders_above, join
from agent_test.routes.source.js.project import Project
from agent_test.routes.source.js.syntax import part, text
from agent_test.routes.source.js.tables import Found, Place, Walk, app_around, publish, walked
from agent_test.routes.source.js.values import Class, Expr, Module, Record, Unknown, Value

_RENDERS = (
    "component",
    "loadComponent",
    "canActivate",
    "canActivateChild",
    "canDeactivate",
    "canMatch",
    "canLoad",
    "resolve",
    "providers",
)
_HASH = r"withHashLocation\(|useHash\s*:\s*true|useClass\s*:\s*HashLocationStrategy"


def read(project: Project) -> None:
    if not project.uses("@angular/router"):
        return
    calls = project.calls("provideRouter|forRoot")
    starts = [c for c in calls if re.search("Router", text(part(c.node, "function")))]
    walks = []
    for walk in walked(project, starts, _router):
        with project.reading(walk.start.place):
            file = walk.start.file
            walk.found = _reachable(walk.found)
            app = app_around(project, "angular", file, _base(project, file))
            walks.append((walk, replace(app, entries=(*app.entries, *_styles(project, file)))))
    publish(project, walks, len(walks))
    for call in project.calls("resetConfig") if walks else ():
        project.gaps.append(f"{call.place}: the routes are replaced at run time.")
    included = {file for walk, _ in walks for file in walk.named}
    for call in project.calls("forChild") if walks else ():
        if call.file not in included and "Router" in text(part(call.node, "function")):
            project.gaps.append(f"{call.place}: no router was found that includes these routes.")


def _styles(project: Project, file: str) -> Iterator[str]:
    """The style sheets that the workspace puts on every page."""
    folders = list(folders_above(file))
    for folder in folders:
        for name in ("angular.json", "project.json"):
            for sheet in re.findall(
                r'"([^"]+\.(?:s?css|sass|less))"', project.tree.text(join(folder, name))
            ):
                yield from (
                    join(each, sheet) for each in folders if join(each, sheet) in project.tree
                )


def _reachable(found: list[Found]) -> list[Found]:
    """The first match wins, so nothing is shown at an address that was redirected before."""
    kept, redirected = [], set()
    for each in found:
        if each.place.path not in redirected:
            kept.append(each)
        if each.kind == "redirect" and each.target:
            redirected.add(each.place.path)
    return kept


def _near(project: Project, file: str, pattern: str) -> list[str]:
    """The files of the same app that match. A workspace may hold many under one package.json."""
    app = project.modules.app_of(file)
    homes = (each for each in folders_above(file) if project.existing(each, "main.ts"))
    home = next(homes, app)
    return [f for f in project.containing(pattern) if f == file or home in folders_above(f)]


def _base(project: Project, file: str) -> str:
    js, base = project.js, "/"
    for folder in folders_above(file):
        if page := project.tree.text(join(folder, "index.html")):
            base = paths.base_of(re.findall(r"""<base\s+href=["']([\w./-]*)["']""", page))
            break
    for each in _near(project, file, "APP_BASE_HREF"):
        top = js.top(each)
        for name in syntax.matches(top.node, r"provide\s*:\s*APP_BASE_HREF"):
            provider = top.at(name.parent.parent if name.parent else None)
            if js.strings(given := js.get(provider, "useValue")):
                base = project.base(given)
    hashed = any(any(syntax.matches(js.top(f).node, _HASH)) for f in _near(project, file, _HASH))
    return paths.joined(base, "#") if hashed else base


def _router(walk: Walk) -> None:
    project, js = walk.project, walk.project.js
    _table(walk, js.get(js.arguments(walk.start), "0"), Place())
    # Modules that the app imports at its start add their routes at the top.
    seen: set[int] = set()
    for file in _near(project, walk.start.file, r"bootstrap(Module|\s*:)|importProvidersFrom"):
        top = js.top(file)
        for call in syntax.calls(top.node, "bootstrapModule|importProvidersFrom"):
            _modules(walk, js.arguments(top.to(call)), Place(), seen)
        for name in js.names.scope(top.node).exports:
            module = js.force(js.names.exported(file, name))
            if isinstance(module, Class) and js.get(_settings(js, module), "bootstrap"):
                _modules(walk, module, Place(), seen)


def _table(walk: Walk, table: Value, outer: Place) -> None:
    js = walk.project.js
    for route in walk.records(table):
        if js.get(route, "outlet") not in (None, "primary"):
            continue  # it shows beside a page, and has no address of its own
        if "matcher" in route.fields:
            walk.gap(route, "a matcher function decides the path")
            continue
        for place in walk.enter(route, outer, _RENDERS):
            before = len(walk.found)
            _table(walk, route.fields.get("children"), place)
            if "loadChildren" in route.fields:
                _lazy(walk, route, place)
            below = walk.found[before:]
            component = route.fields.get("component") or route.fields.get("loadComponent")
            guarded = {"canActivate", "canMatch"} & route.fields.keys()
            if "redirectTo" in route.fields:
                walk.redirect(place, js.string(route.fields["redirectTo"]), outer.path)
            elif component or (not below and outer.files and js.get(route, "children") == []):
                walk.page(place, component, below)
            elif not below and guarded and "loadChildren" not in route.fields:
                walk.redirect(place, None, outer.path)


def _lazy(walk: Walk, route: Record, place: Place) -> None:
    js = walk.project.js
    loader = js.get(route, "loadChildren")
    if isinstance(loader, str):  # until Angular 8: "./admin/admin.module#AdminModule"
        name, _, export = loader.partition("#")
        file = js.modules.resolve((route.source or walk.start).file, name)
        loaded = js.names.exported(file, export or "default") if file else Unknown()
    else:
        loaded = js.call(loader, [])
    for option in js.options(loaded):
        value = js.get(option, "default") if isinstance(option, Module) else option
        if isinstance(value, Class):
            _modules(walk, value, place, set())
        elif isinstance(value, list):
            _table(walk, value, place)
        else:
            walk.gap(route, "the lazy routes are not in this source")


def _modules(walk: Walk, modules: Value, place: Place, seen: set[int]) -> None:
    js = walk.project.js
    for module in js.flat(modules):
        if isinstance(module, Record):  # what a module's own `forRoot()` returns
            _modules(walk, module.fields.get("ngModule"), place, seen)
        elif isinstance(module, Unknown) and module.name.endswith("RouterModule.forChild"):
            _table(walk, [*module.arguments[:1]], place)
            walk.named[module.source.file if module.source else ""] = place
        elif isinstance(module, Class) and module.source.node.id not in seen:
            seen.add(module.source.node.id)
            inside = replace(place, tables=(*place.tables, module.source.file))
            for name in ("imports", "exports"):
                _modules(walk, js.get(_settings(js, module), name), inside, seen)


def _settings(js: Evaluator, module: Class) -> Value:
    return next((js.get(js.arguments(call), "0") for call in _decorators(module.source)), None)


def _decorators(declaration: Expr) -> Iterator[Expr]:
    for holder in (declaration.node, declaration.node.parent):
        for decorator in holder.children_by_field_name("decorator") if holder else ():
            for call in syntax.parts(decorator):
                if text(part(call, "function")) == "NgModule":
                    yield declaration.to(call)
