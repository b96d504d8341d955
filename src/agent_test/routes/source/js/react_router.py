"""Routes of React Router 3 to 7, written as JSX or as objects."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.modules import join
from agent_test.routes.source.js.project import App, Project
from agent_test.routes.source.js.react_tables import Holders, Reader
from agent_test.routes.source.js.syntax import part, text
from agent_test.routes.source.js.tables import (
    Place,
    Walk,
    app_around,
    bundler_base,
    loose_tables,
    publish,
    walked,
)
from agent_test.routes.source.js.values import Expr, Record, Unknown

_ROUTERS = r"\w*[cC]reate(?:Browser|Hash)Router"
_ROUTE_TAG = r"<\w*Route\s"
_HOLDS_ROUTES = rf"{_ROUTE_TAG}|<\w*Routes>|<Switch>|useRoutes\("
_FOREIGN = re.compile(r"""from ['"](wouter|preact-|@solidjs/router|@tanstack/react-router)""")


def read(project: Project) -> None:
    if not project.uses("react-router", "react-router-dom"):
        return
    holders = Holders(project, frozenset(project.containing(_HOLDS_ROUTES)))

    def follow(walk: Walk) -> None:
        Reader(walk, holders).begin()

    made = (
        call for call in project.calls(_ROUTERS) if "react-router" in project.tree.text(call.file)
    )
    routers = walked(project, made, follow)
    others = walked(
        project, [*project.calls("useRoutes|renderRoutes"), *_jsx_tables(project)], follow
    )
    lost = {project.modules.app_of(w.start.file) for w in (*routers, *others) if w.gaps}
    lost -= {project.modules.app_of(w.start.file) for w in (*routers, *others) if len(w.found) > 8}
    others += walked(
        project, loose_tables(project, lost), lambda w: Reader(w, holders).table(w.start, Place())
    )
    walks: list[tuple[Walk, App]] = []
    bases: dict[str, str] = {}
    for walk in (*routers, *others):
        file, folder = walk.start.file, project.modules.app_of(walk.start.file)
        with project.reading(walk.start.place):
            if walk in routers:
                bases.setdefault(folder, base := _base_of(project, walk.start))
            else:
                base = bases[folder] = bases.get(folder) or _base_in(project, folder)
            if walk not in routers and any(w.found and a.folder == folder for w, a in walks):
                _drop_if_relative(walk)
            walks.append((walk, app_around(project, "react-router", file, base)))
    publish(project, walks, len(routers))
    for folder in project.modules.manifests:
        if "react-admin" in project.modules.needs(folder):
            manifest = join(folder, "package.json")
            project.gaps.append(f"{manifest}: the routes of react-admin's resources are not read.")


def _drop_if_relative(walk: Walk) -> None:
    """Beside an app's main table, one with only relative paths belongs below some route."""
    outermost = [each.place.keys[0][1] for each in walk.found]
    if outermost and not any(pattern.startswith("/") for pattern in outermost):
        walk.found.clear()
        walk.gap(walk.start, "the route that these routes are below was not found")


def _jsx_tables(project: Project) -> Iterator[Expr]:
    """The outermost elements that are or hold routes."""
    for file in project.containing(_HOLDS_ROUTES):
        if file.endswith((".ts", ".vue")) or _FOREIGN.search(project.tree.text(file)):
            continue
        top, found = project.js.top(file), {}
        for tag in syntax.matches(top.node, _HOLDS_ROUTES):
            around = [
                each for each in (tag, *syntax.ancestors(tag)) if each.type in syntax.ELEMENTS
            ]
            tables = [e for e in around if re.search(r"(Routes?|^Switch)$", syntax.tag(e))]
            if tables and not _in_own_route_component(tables[-1]):
                found[tables[-1].id] = top.to(tables[-1])
        yield from found.values()


def _in_own_route_component(element: Node) -> bool:
    """The `<Route>` inside a `PrivateRoute` gets its path from whoever uses that."""
    names = (text(part(each, "name")) for each in syntax.ancestors(element))
    return syntax.tag(element).endswith("Route") and any(
        re.match(r"[A-Z]\w*Route$", n) for n in names
    )


def _base_of(project: Project, router: Expr) -> str:
    with project.in_development(router) as configured:
        return _configured_base(project, configured)


def _configured_base(project: Project, router: Expr) -> str:
    js = project.js
    if router.node.type in syntax.ELEMENTS:
        name, options = syntax.tag(router.node), getattr(js.force(router), "props", None)
    else:
        name, options = text(part(router.node, "function")), (js.arguments(router) or [None])[-1]
    name = getattr(js.names.lookup(router, name), "name", name)  # `HashRouter as Router`
    given = js.get(options, "basename") if isinstance(js.force(options), Record) else None
    base = project.base(given)
    if isinstance(given, Unknown) and given.name.endswith("BASE_URL"):
        base = bundler_base(project, project.modules.app_of(router.file))
    return paths.joined("#", base) if "Hash" in name else base


def _base_in(project: Project, folder: str) -> str:
    routers = list(project.calls("createHashHistory|createBrowserHistory"))
    for file in project.containing(r"<\w*Router\b"):
        top = project.js.top(file)
        for tag in syntax.matches(top.node, r"<(Browser|Hash)?Router\b"):
            element = tag if tag.type in syntax.ELEMENTS else tag.parent
            routers += [top.to(element)] if element and element.type in syntax.ELEMENTS else []
    own = (each for each in routers if project.modules.app_of(each.file) == folder)
    bases = {_base_of(project, router) for router in own}
    return min(bases - {"/"}, default="/")
