"""Settles which routes a run tests: from flags, from the earlier state, or by asking."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from agent_test.engine.engine import Engine
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.patterns import PARAMETER, route_path
from agent_test.model.routes import Discovery
from agent_test.model.scope import Scope, match_category, match_route, suggestion
from agent_test.model.secrets.masking import MASK, Masker
from agent_test.model.text import counted
from agent_test.report.coverage import some_of
from agent_test.routes.checkpoints import checkpoint_to_sweep
from agent_test.routes.lists.reading import read_route_list
from agent_test.routes.search import discover, discover_checkpoints
from agent_test.run.options import RunOptions
from agent_test.run.state.run_state import RouteState, RunState
from agent_test.run.state.store import FileRunStore

if TYPE_CHECKING:
    from agent_test.routes.source.impact import Affected

_HOW_TO_FILL = "Give values under `parameters:` in testagent.config.yaml."
NO_SCOPE = (
    "There is no terminal to ask in, so name the scope: --yes for all routes, or --route, "
    "--category or --routes-file."
)


def given_scope(options: RunOptions) -> Scope | None:
    """The scope that the flags name, if they name one."""
    scope = Scope(
        tuple(options.route or ()),
        tuple(options.category or ()),
        str(options.routes_file.expanduser().resolve()) if options.routes_file else None,
        tuple(str(each.expanduser().resolve()) for each in options.checkpoint or ()),
        options.diff,
    )
    return None if scope.is_all else scope


async def choose_routes(
    scope: Scope,
    engine: Engine,
    run_store: FileRunStore,
    affected: "Affected | None",
    emit: Listener,
) -> None:
    """Finds the routes of `scope` and makes them pending. With --diff, only the affected ones."""
    paths = await _paths_in(scope, engine, run_store)
    if affected:
        paths = _affected_among(paths, affected.under(engine.site.base), run_store, emit)
    run_store.state.scope = without_tokens(scope)
    if dropped := run_store.select(paths):
        emit(Notice(f"{counted(len(dropped), 'pending route')} left the scope."))
    if share := run_store.state.share:
        paths = [path for path in paths if path not in share.elsewhere]
        emit(
            Notice(
                f"Shard {share.shard} has {len(paths)} of {counted(len(share.routes), 'route')}."
            )
        )
    if tested := [path for path in paths if run_store.state.routes[path].group != "pending"]:
        emit(Notice(f"{counted(len(tested), 'route')} tested before: use --retest to repeat."))


def without_tokens(scope: Scope) -> Scope:
    """As it may be stored: a token in a route that the user named becomes a parameter."""
    routes = (Masker().address(each).replace(MASK, PARAMETER) for each in scope.routes)
    return replace(scope, routes=tuple(routes))


def _affected_among(
    paths: Sequence[str], affected: "Affected", run_store: FileRunStore, emit: Listener
) -> list[str]:
    chosen = {path: reason for path in paths if (reason := affected.reason(path))}
    run_store.route_map.details.chosen = chosen
    if not affected.everything:
        emit(Notice(f"The changes can affect {len(chosen)} of {counted(len(paths), 'route')}."))
        for path, reason in chosen.items():
            emit(Notice(f"  {path}: {reason}"))
    return list(chosen)


async def find_examples(engine: Engine, run_store: FileRunStore) -> None:
    """Looks for addresses that fit the patterns which a person or another tool wrote down."""
    # For a pattern from source the crawl has just looked, and a sweep of all routes looks further.
    is_all = run_store.state.scope and run_store.state.scope.is_all
    routes = [route for route in run_store.pending() if not (route.source and is_all)]
    if unfilled := Discovery(routes=routes).unfilled():
        found = await discover(
            engine, [*unfilled, *_listed_with_tokens(run_store)], open_menus=False
        )
        found.routes = [route for route in found.routes if route.path in unfilled]
        run_store.join(found)


def _listed_with_tokens(run_store: FileRunStore) -> list[str]:
    """Those were not stored, so a resumed run takes them from the list again."""
    file = run_store.state.scope and run_store.state.scope.routes_file
    entries = read_route_list(Path(file)).entries if file and Path(file).is_file() else []
    mask = Masker().address
    return [each for each in entries if mask(each) != each]


def routes_to_retest(names: Sequence[str], state: RunState) -> list[RouteState]:
    if not state.routes:
        raise BadInput("--retest needs an earlier run, and this folder has none. Use --yes.")
    chosen: dict[str, RouteState] = {}
    for name in names:
        if name == "all":
            chosen |= state.routes
        elif name == "failed":
            chosen |= {path: r for path, r in state.routes.items() if r.could_not_be_tested}
        elif name == "incomplete":
            chosen |= {path: r for path, r in state.routes.items() if r.status == name}
        elif path := match_route(name, state.routes):
            chosen[path] = state.routes[path]
        else:
            raise BadInput(
                f"--retest: {name} is not a route of this run.{suggestion(name, state.routes)} "
                "Give failed, incomplete, all or a route; --route adds a new one."
            )
    return list(chosen.values())


async def crawl_app(
    engine: Engine, run_store: FileRunStore, emit: Listener, *, open_menus: bool
) -> None:
    """Writes the route map from a crawl."""
    route_map = run_store.route_map
    route_map.add_found(await discover(engine, open_menus=open_menus, keep_loads=not open_menus))
    route_map.details.crawled = True
    run_store.save()
    emit(Notice(f"Found {counted(len(route_map.routes), 'route')}: see {route_map.path}."))
    found = Discovery(routes=list(route_map.routes.values()))
    if unlinked := found.unlinked():
        emit(Notice(f"No link was seen to {some_of(unlinked)}."))
    if unfilled := found.unfilled():
        emit(Notice(f"No address is known yet for {some_of(unfilled)}. {_HOW_TO_FILL}"))
    if not route_map.routes:
        raise BadInput(f"There is no route to test. {route_map.path} says what was left out.")


async def _paths_in(scope: Scope, engine: Engine, run_store: FileRunStore) -> list[str]:
    route_map = run_store.route_map
    paths: list[str] = []
    if scope.routes_file:
        listed = read_route_list(Path(scope.routes_file), engine.site.limits.routes)
        found = await discover(engine, listed.entries, open_menus=False)
        found.limits += listed.limits
        paths = route_map.add_found(found)
        if not paths:
            raise BadInput(f"--routes-file: {scope.routes_file} names no route that can be tested.")
    elif scope.names_nothing or scope.categories:
        paths = list(route_map.routes)
    if scope.categories:
        routes = route_map.routes
        names = dict.fromkeys(routes[path].category for path in paths)
        wanted = {match_category(name, names) for name in scope.categories}
        paths = [path for path in paths if routes[path].category in wanted]
    if scope.checkpoints:
        paths += await _checkpoint_routes(scope.checkpoints, engine, run_store)
    return list(dict.fromkeys([*paths, *await _named_routes(scope.routes, engine, run_store)]))


async def _checkpoint_routes(
    files: Sequence[str], engine: Engine, run_store: FileRunStore
) -> list[str]:
    checkpoints = [checkpoint_to_sweep(Path(file)) for file in files]
    found = await discover_checkpoints(engine, checkpoints)
    wanted = [route.path for route in found.routes if route.ways]
    paths = [path for path in run_store.route_map.add_found(found) if path in wanted]
    for file, checkpoint in zip(files, checkpoints, strict=True):
        if not match_route(page := route_path(checkpoint.snapshot.url), paths):
            raise BadInput(
                f"--checkpoint: {file} is on {page}, which is outside "
                "the start URL's path or excluded from testing."
            )
    return paths


async def _named_routes(names: Sequence[str], engine: Engine, run_store: FileRunStore) -> list[str]:
    route_map = run_store.route_map
    # A route that an earlier run named by its query is no address: its links have more.
    earlier = {name for name in names if "?" in name} & route_map.saved_statuses().keys()
    if wanted := earlier - route_map.routes.keys():
        crawled = await discover(engine, open_menus=False)
        route_map.add_found(Discovery(routes=[r for r in crawled.routes if r.path in wanted]))
    known = route_map.routes
    paths = [name for name in names if name in known]
    if new := [name for name in names if name not in known]:
        found = await discover(engine, new, open_menus=False)
        paths += route_map.add_found(found, restore=True)
        reasons = {item.path: item.reason for item in (*found.excluded, *route_map.excluded())}
        for name in new:
            if not match_route(name, paths) and (path := match_route(name, reasons)):
                raise BadInput(f"--route: {name} is excluded from testing ({reasons[path]}).")
        if not found.routes:
            raise BadInput(f"--route: {', '.join(new)} cannot be tested as a route of this app.")
    return paths
