"""`agent-test routes`: discovery alone."""

from pathlib import Path

from agent_test.core.errors import BadInput
from agent_test.core.events import Listener, Notice
from agent_test.core.routes import Discovery
from agent_test.flows import opening
from agent_test.flows.options import EngineOptions, OpenEngine, build_settings
from agent_test.store.config import Config
from agent_test.store.folder import OutputFolder
from agent_test.store.ledger import statuses_of
from agent_test.store.route_book import RouteDetails, read_details
from agent_test.store.route_list import read_route_list


async def list_routes(
    given_url: str | None,
    out: Path,
    routes_file: Path | None,
    options: EngineOptions,
    config: Config,
    open_engine: OpenEngine,
    emit: Listener,
) -> Discovery:
    """Writes the route map, and returns the routes as the user's edits to it leave them."""
    folder = OutputFolder(out)
    url = opening.start_url(given_url, folder, config)
    listed = read_route_list(routes_file) if routes_file else []
    if routes_file and not listed:
        raise BadInput(f"--routes-file: {routes_file} names no route.")
    opening.refuse_other_app(url, folder)
    state = opening.earlier_state(folder)
    state = state if state and state.routes else None
    settings = build_settings(url, options, config, state.options if state else {}, emit)
    with folder.locked():
        details = read_details(folder) if folder.state.exists() else RouteDetails()
        book = opening.open_book(url, folder, details, emit)
        book.recall(state.routes if state else ())
        async with open_engine(settings, emit) as engine:
            found = await engine.discover(listed, scout=not listed)
        paths = book.adopt(found)
        book.details.crawled = book.details.crawled or not listed
        book.save_details()
        book.save_map(statuses_of(state) if state else dict.fromkeys(book.routes, "pending"))
    for limit in found.limits:
        emit(Notice(f"Limit hit: {limit}"))
    emit(Notice(f"Route map: {book.path}"))
    routes = book.routes
    return Discovery(
        routes=[routes[path] for path in (paths if listed else routes)],
        excluded=book.excluded(),
        limits=found.limits,
    )
