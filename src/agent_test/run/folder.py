"""The run that an output folder holds: its URL, whether it is finished, and opening it."""

from urllib.parse import urlsplit

from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.engine.start.reachable import with_working_scheme
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.scope import match_route
from agent_test.model.secrets.masking import MASK, without_secrets
from agent_test.model.urls import origin_of, parse_start_url
from agent_test.routes.map.known_routes import (
    KnownRoutes,
    RouteDetails,
    read_details,
    route_map_path,
    write_details,
)
from agent_test.run.state.file import CorruptState, read_state
from agent_test.run.state.legacy import original_routes
from agent_test.run.state.recovery import rebuild_routes, set_state_aside
from agent_test.run.state.run_state import RunState
from agent_test.run.state.store import FileRunStore


def earlier_state(folder: OutputFolder) -> RunState | None:
    """The folder's state, unless there is none or it is damaged."""
    try:
        return read_state(folder.state)
    except CorruptState:
        return None


def is_finished(state: RunState, folder: OutputFolder) -> bool:
    return state.phase(has_report=folder.final_report.is_file()) == "done"


def known_url(given: str | None, folder: OutputFolder, config: Config) -> str | None:
    """The URL that was given, or else the earlier run's, the route map's or the config's."""
    state = earlier_state(folder)
    return given or (state and state.base_url) or read_details(folder).base_url or config.url


def start_url(given: str | None, folder: OutputFolder, config: Config) -> str:
    """As `known_url`, but whole and checked. Raises BadInput if there is none."""
    url = known_url(given, folder, config)
    if not url:
        raise BadInput(
            f"There is no run to resume in {folder.root}. Give the app's URL, such as "
            "http://localhost:3000."
        )
    full = parse_start_url(url)
    refuse_masked(full)
    return full if "://" in url else with_working_scheme(full)


def refuse_masked(url: str) -> None:
    if MASK in url:
        raise BadInput(f"The token in {url} was not stored. Give the whole URL again.")


def refuse_other_app(url: str, folder: OutputFolder) -> None:
    state, details = earlier_state(folder), read_details(folder)
    if state and state.routes:
        known, routes = state.base_url, [*state.routes, *(r.path for r in details.routes)]
    elif state is None and folder.state.exists() and details.base_url:
        known, routes = details.base_url, [route.path for route in details.routes]
    else:
        return
    if not is_same_app(url, known, routes):
        raise BadInput(
            f"{folder.root} holds a run of {known}. For another app, choose a folder with --out."
        )


def is_same_app(url: str, known: str, routes: list[str]) -> bool:
    """Two apps may share an origin, each under a base path of its own."""
    if not known or origin_of(url) != origin_of(parse_start_url(known)):
        return False
    url = without_secrets(url)  # as `known` is
    path, known_path = (urlsplit(u).path.rstrip("/") + "/" for u in (url, parse_start_url(known)))
    nested = path.startswith(known_path) or known_path.startswith(path)
    return nested or match_route(url, routes) is not None


def archive_run(folder: OutputFolder, emit: Listener) -> None:
    earlier = read_details(folder)
    emit(Notice(f"The earlier run is now in {folder.archive(route_map_path(folder))}."))
    if earlier.acted:  # or the next run would send each of them once more
        write_details(folder, RouteDetails(base_url=earlier.base_url, acted=earlier.acted))


def open_route_map(
    url: str, folder: OutputFolder, details: RouteDetails, emit: Listener
) -> KnownRoutes:
    details.base_url = without_secrets(url)
    route_map = KnownRoutes(folder, details)
    if route_map.path != folder.route_map:
        emit(
            Notice(
                f"{folder.route_map.name} is not a file that we wrote, so it is left alone. "
                f"The route map is {route_map.path.name}."
            )
        )
    return route_map


def open_run_store(url: str, project: str, folder: OutputFolder, emit: Listener) -> FileRunStore:
    """Takes up the folder's run or begins one, and rebuilds a damaged state file."""
    state = earlier_state(folder)
    if not folder.state.exists() and folder.route_reports():
        archive_run(folder, emit)
    details = read_details(folder)
    if not (state and state.routes) and not folder.route_reports():
        same = is_same_app(url, details.base_url, [route.path for route in details.routes])
        details = details if same else RouteDetails()
    route_map = open_route_map(url, folder, details, emit)
    damaged = state is None and folder.state.exists()
    if state is None or not (state.routes or is_same_app(url, state.base_url, [])):
        state = RunState(project, url)
    if state.from_original:
        route_map.merge(original_routes(state))
    if state.routes or damaged:
        route_map.copy_original_map()
    state.base_url = without_secrets(url)
    if damaged:
        rebuild_routes(state, folder, route_map)
        aside = set_state_aside(folder)
        emit(Notice(f"The state file was damaged. It is kept as {aside.name}, and rebuilt."))
    run_store = FileRunStore(folder, state, route_map)
    if damaged:
        run_store.save()
    return run_store
