"""Asks the reader of each framework, and gives each address of an app once."""

from dataclasses import replace

from agent_test.model.source_routes import SourceReading, SourceRoute
from agent_test.routes.source.js import (
    angular,
    nextjs,
    nuxt,
    react_files,
    react_router,
    sveltekit,
    vue_router,
)
from agent_test.routes.source.js.graph import Graph
from agent_test.routes.source.js.modules import Modules
from agent_test.routes.source.js.project import Project
from agent_test.routes.source.tree import SourceTree

_READERS = (nextjs, nuxt, sveltekit, react_files, react_router, vue_router, angular)


def read_frameworks(tree: SourceTree) -> SourceReading:
    project = Project(Modules(tree))
    for reader in _READERS:
        with project.reading("."):
            reader.read(project)
    routes = _with_shared_files(project, _merged(project.routes))
    gaps = list(dict.fromkeys(project.gaps))
    return SourceReading(routes, gaps, Graph(project).uses, project.imports.untraced)


def _with_shared_files(project: Project, routes: list[SourceRoute]) -> list[SourceRoute]:
    """A guard or layout that `main.ts` imports too matters to all routes."""
    frames = {file for route in routes for file in route.files[1:]}
    frames -= {file for route in routes for file in route.files[:1]}
    found = []
    for route in routes:
        entries = (file for file in route.declared_in if file not in project.tables)
        shared = [each for file in entries for each in project.imports.of(file) if each in frames]
        found.append(
            replace(route, declared_in=tuple(dict.fromkeys((*route.declared_in, *shared))))
        )
    return found


def _merged(routes: list[SourceRoute]) -> list[SourceRoute]:
    """An address may be a page for one user and a redirect for another: then it is a page."""
    merged: dict[tuple[str, str], SourceRoute] = {}
    for route in routes:
        if known := merged.get((route.app, route.path)):
            first, second = sorted(
                (known, route), key=lambda r: (r.kind != "page", bool(r.excluded))
            )
            files = tuple(dict.fromkeys(first.files + second.files))
            tables = tuple(dict.fromkeys(first.declared_in + second.declared_in))
            route = replace(first, files=files, declared_in=tables)
        merged[route.app, route.path] = route
    return list(merged.values())
