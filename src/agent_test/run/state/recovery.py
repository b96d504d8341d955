"""Rebuilds a damaged state from the route map and the reports."""

from pathlib import Path

from agent_test.config.files import unused_name, writing
from agent_test.config.output_folder import OutputFolder
from agent_test.model.scope import Scope
from agent_test.model.slugs import is_usable
from agent_test.report.route_json import read_document, result_in, state_entry
from agent_test.routes.map.known_routes import KnownRoutes
from agent_test.run.state.legacy import original_route
from agent_test.run.state.run_state import RouteState, RunState


def set_state_aside(folder: OutputFolder) -> Path:
    target = unused_name(folder.root, f"{folder.state.stem}.corrupt-", ".json")
    with writing(target):
        return folder.state.rename(target)


def rebuild_routes(state: RunState, folder: OutputFolder, route_map: KnownRoutes) -> None:
    taken: set[str] = set()
    for path in folder.route_reports():
        route = _route_reported_in(path)
        if route and route.route not in state.routes and is_usable(route.slug, taken):
            state.routes[route.route] = route
            taken.add(route.slug.lower())
    statuses = route_map.saved_statuses()
    state.add(path for path, word in statuses.items() if word not in ("not selected", "not found"))
    if not statuses:
        state.add(route_map.routes)
    if state.routes:
        narrowed = "not selected" in statuses.values() or not route_map.details.crawled
        state.scope = Scope(routes=tuple(state.routes)) if narrowed else Scope()


def _route_reported_in(path: Path) -> RouteState | None:
    document = read_document(path)
    if not document or not isinstance(document.get("route"), str):
        return None
    route = RouteState(document["route"], slug=path.stem)
    if (result := result_in(document)) and result.bookmark is None:
        route.phases |= {"sweep": "done", "replay": "done"}
        route.phases["tester"] = "done" if result.tester else "due"
        route.phases["review"] = "done" if result.review else "due"
        route.entry = state_entry(result, route.slug)
    elif "version" not in document:
        return original_route(path, route.route)
    return route
