"""Routes of Vue Router 3 and 4, from the tables that a router is made with or given later."""

import re
from dataclasses import replace

from agent_test.routes.source.js import nuxt, paths
from agent_test.routes.source.js.literals import merged
from agent_test.routes.source.js.modules import join
from agent_test.routes.source.js.project import App, Project
from agent_test.routes.source.js.tables import (
    Place,
    Walk,
    app_around,
    bundler_base,
    loose_tables,
    publish,
    walked,
)
from agent_test.routes.source.js.values import Expr, Record, Unknown, Value

_RENDERS = ("component", "components", "beforeEnter")
_FROM_FILES = r"vue-router/auto|~pages|virtual:generated-pages"
_IS_VUE = re.compile(r"vue-router|VueRouter|createWeb(Hash)?History|ViteSSG")


def read(project: Project) -> None:
    if not project.uses("vue-router"):
        return
    made = project.calls("createRouter|VueRouter|Router|ViteSSG")
    starts = [call for call in made if _IS_VUE.search(project.tree.text(call.file))]
    routers = [walk for walk in walked(project, starts, _router) if walk.seen or walk.gaps]
    apps: dict[str, App] = {}
    walks = []
    for walk in routers:
        with project.reading(walk.start.place):
            with project.in_development(walk.start) as call:
                app = app_around(project, "vue-router", call.file, _base(project, call))
            apps.setdefault(app.folder, app)
            walks.append((walk, app))
            if re.search(_FROM_FILES, project.tree.text(walk.start.file)):
                walk.gaps.clear()
                home = join(app.folder, "src")
                nuxt.read_pages(project, app, join(home, "pages"), [home])
    count = len(walks)
    added = [call for call in project.calls("addRoutes?") if _app(project, call.file) in apps]
    later = walked(project, added, lambda walk: _added(walk, routers))
    # Admin templates pass their tables through a store that filters them by role.
    open_ended = {_app(project, walk.start.file) for walk in (*routers, *later) if walk.gaps}
    later += walked(
        project, loose_tables(project, open_ended), lambda w: _table(w, w.start, Place())
    )
    walks += [(walk, apps[_app(project, walk.start.file)]) for walk in later]
    publish(project, walks, count)


def _app(project: Project, file: str) -> str:
    return project.modules.app_of(file)


def _router(walk: Walk) -> None:
    js = walk.project.js
    for options in js.arguments(walk.start):
        if isinstance(record := js.force(options), Record) and "routes" in record.fields:
            _table(walk, record.fields["routes"], Place())


def _base(project: Project, call: Expr) -> str:
    js = project.js
    options = Record(merged(js, js.arguments(call)))
    histories = [
        each for each in js.options(js.get(options, "history")) if isinstance(each, Unknown)
    ]
    given = next(
        (each.arguments[0] for each in histories if each.arguments), js.get(options, "base")
    )
    setting = js.force(given)
    if isinstance(setting, Unknown) and setting.name.endswith("BASE_URL"):
        base = bundler_base(project, _app(project, call.file))
    else:
        base = project.base(given)
    if histories:
        hashed = all("Hash" in each.name for each in histories)
        if not hashed and any("Hash" in each.name for each in histories):
            project.gaps.append(f"{call.place}: these routes may be behind a hash, `/#/`.")
    else:  # Vue Router 3 uses the hash unless it is told otherwise
        is_old = call.node.type == "new_expression"
        hashed = is_old and js.get(options, "mode") in (None, "hash")
    return paths.joined(base, "#") if hashed else base


def _added(walk: Walk, routers: list[Walk]) -> None:
    js = walk.project.js
    *parent, table = js.arguments(walk.start) or [None]
    named = {name: place for each in routers for name, place in each.named.items()}
    _table(walk, table, replace(named.get(js.string(parent) or "", Place()), keys=()))


def _table(walk: Walk, table: Value, outer: Place) -> None:
    js = walk.project.js
    for route in walk.records(table):
        for place in walk.enter(route, outer, _RENDERS):
            walk.named.setdefault(js.string(route.fields.get("name")) or "-", place)
            before = len(walk.found)
            _table(walk, route.fields.get("children"), place)
            below = walk.found[before:]
            component = route.fields.get("component") or route.fields.get("components")
            if to := js.get(route, "redirect"):
                if all(each.place.path != place.path for each in below):
                    walk.redirect(place, js.string(to) or js.string(js.get(to, "path")), outer.path)
            elif component:
                walk.page(place, component, below)
            elif not below and "beforeEnter" in route.fields:
                walk.redirect(place, None, outer.path)
