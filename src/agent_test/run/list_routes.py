"""`agent-test routes`: discovery alone."""

import json
from pathlib import Path

from agent_test.command.base import DONE, Context, TerminalCommand
from agent_test.command.interrupts import blocking
from agent_test.command.settings import build_settings
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.engine import open_engine
from agent_test.engine.site import Site
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.patterns import RoutePatterns
from agent_test.model.routes import Discovery, ExcludedPath
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted, printable
from agent_test.routes.listed import listed_addresses, listed_routes, patterns_among
from agent_test.routes.lists.reading import read_route_list
from agent_test.routes.map.known_routes import RouteDetails, read_details
from agent_test.routes.search import discover
from agent_test.run.folder import (
    earlier_state,
    known_url,
    open_route_map,
    refuse_other_app,
    start_url,
)
from agent_test.run.options import RoutesOptions
from agent_test.run.state.store import statuses_of

_ANY_ORIGIN = "http://app.invalid"
_REMARKS = {"unlinked": "No link was seen to", "unfilled": "No address is known for"}


class RoutesCommand(TerminalCommand[RoutesOptions, None, Discovery]):
    """`agent-test routes`. With no app to open, it reads the source code or the list alone."""

    name = "routes"
    out_selects_role = True
    progress_to_stderr = True

    async def run(self, options: RoutesOptions, context: Context[None]) -> Discovery:
        out, config = options.out, context.config
        with blocking():
            if options.source and not (options.url or options.routes_file):
                return list_source_routes(options.source, out, config, context.emit)
            if options.routes_file and not known_url(options.url, OutputFolder(out), config):
                return list_file_routes(options.routes_file, out, config, context.emit)
        return await list_routes(options, context)

    def show(self, result: Discovery, options: RoutesOptions, context: Context[None]) -> int:
        remarks = {"unlinked": result.unlinked(), "unfilled": result.unfilled()}
        if options.as_json:
            print(json.dumps(result.model_dump() | remarks, indent=2))
            return DONE
        for category in dict.fromkeys(route.category for route in result.routes):
            paths = [printable(route.path) for route in result.routes if route.category == category]
            print(printable(category), *paths, sep="\n  ")
        for key, title in _REMARKS.items():
            if remarks[key]:
                print(title, *map(printable, remarks[key]), sep="\n  ")
        if result.excluded:
            lines = (printable(f"{item.path} ({item.reason})") for item in result.excluded)
            print("Excluded", *lines, sep="\n  ")
        print(f"{counted(len(result.routes), 'route')}, {len(result.excluded)} excluded.")
        return DONE


def list_source_routes(source: Path, out: Path, config: Config, emit: Listener) -> Discovery:
    """Needs no app and no browser. The route map is written unless it belongs to a run."""
    from agent_test.routes.filling import from_config
    from agent_test.routes.source.pages import listing_of
    from agent_test.routes.source.reading import read_source, summary_of
    from agent_test.routes.source.tree import SourceTree

    reading = read_source(SourceTree(source))
    for gap in reading.gaps:
        emit(Notice(f"Not followed: {gap}"))
    if not reading.routes:
        raise BadInput(summary_of([], source))
    emit(Notice(summary_of(reading.routes, source)))
    found = listing_of(reading)
    for route in found.routes:
        route.examples = from_config(route.path, config.parameters) if "/:" in route.path else []
    # What is excluded in the map stays so, and a crawl may yet find a page behind an endpoint.
    others = {route.path for route in reading.routes if route.kind != "page"}
    exclusions = [e for e in found.excluded if e.path not in others and "*" not in e.path]
    return _write_route_map(found, exclusions, "source", OutputFolder(out), emit)


def list_file_routes(routes_file: Path, out: Path, config: Config, emit: Listener) -> Discovery:
    """As `list_source_routes`, for a list."""

    async def no_browser(*_: object) -> None:
        raise AssertionError("nothing is loaded")

    listed = read_route_list(routes_file, config.limits.routes)
    site = Site(
        _ANY_ORIGIN,
        "/",
        RoutePatterns(rules=config.patterns),
        config.limits,
        Masker(),
        emit,
        no_browser,
        no_browser,
    )
    addresses = listed_addresses(listed.entries, site)
    found = listed_routes(addresses, patterns_among(addresses, config.parameters), site)
    found.limits += listed.limits
    for limit in found.limits:
        emit(Notice(f"Limit hit: {limit}"))
    return _write_route_map(found, list(found.excluded), "a list", OutputFolder(out), emit)


def _write_route_map(
    found: Discovery,
    exclusions: list[ExcludedPath],
    read_from: str,
    folder: OutputFolder,
    emit: Listener,
) -> Discovery:
    """Returns what was found, as the user's edits to the route map leave it.

    Only `exclusions` are written to the map. `read_from` stands in its heading in place of a URL.
    """
    if folder.state.exists():
        return found
    with folder.locked():
        route_map = open_route_map(read_from, folder, RouteDetails(), emit)
        route_map.add_found(Discovery(routes=found.routes, excluded=exclusions))
        route_map.save_map(dict.fromkeys(route_map.routes, "pending"))
    emit(Notice(f"Route map: {route_map.path}"))
    kept, reasons = route_map.routes, {each.path: each.reason for each in route_map.excluded()}
    for route in (route for route in found.routes if route.path not in kept):
        found.excluded.append(
            ExcludedPath(path=route.path, reason=reasons.get(route.path, "left out"))
        )
    found.routes = [route for route in found.routes if route.path in kept]
    return found


async def list_routes(options: RoutesOptions, context: Context[None]) -> Discovery:
    """Writes the route map, and returns the routes as the user's edits to it leave them."""
    config, emit, routes_file = context.config, context.emit, options.routes_file
    folder = OutputFolder(options.out)
    url = start_url(options.url, folder, config)
    listed, limits = read_route_list(routes_file, config.limits.routes) if routes_file else ([], [])
    refuse_other_app(url, folder)
    state = earlier_state(folder)
    state = state if state and state.routes else None
    if state:
        options = options.with_remembered(state.options, lambda text: emit(Notice(text)))
    settings = build_settings(
        url, options, context, workers=options.workers, rate=options.rate, source=options.source
    )
    with folder.locked():
        details = read_details(folder)
        details = details if folder.state.exists() else RouteDetails(acted=details.acted)
        route_map = open_route_map(url, folder, details, emit)
        route_map.add_paths(state.routes if state else ())
        async with open_engine(settings, emit) as engine:
            engine.keep_side_effects(details.acted, route_map.merge)
            found = await discover(engine, listed, open_menus=not listed)
        found.limits += limits
        paths = route_map.add_found(found)
        route_map.details.crawled = route_map.details.crawled or not listed
        route_map.save_details()
        route_map.save_map(
            statuses_of(state) if state else dict.fromkeys(route_map.routes, "pending")
        )
    for limit in found.limits:
        emit(Notice(f"Limit hit: {limit}"))
    emit(Notice(f"Route map: {route_map.path}"))
    routes = route_map.routes
    return Discovery(
        routes=[routes[path] for path in (paths if listed else routes)],
        excluded=route_map.excluded(),
        limits=found.limits,
    )
