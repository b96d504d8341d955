"""Routes that are reached by the recorded steps of a checkpoint, and those behind them."""

from collections.abc import Container, Mapping, Sequence

from agent_test.engine.site import Site
from agent_test.model.recordings import Checkpoint, from_root
from agent_test.model.routes import Discovery
from agent_test.model.secrets.masking import loads_masked_path
from agent_test.model.steps import Step, navigate
from agent_test.model.urls import address_of
from agent_test.routes.index import RouteIndex
from agent_test.sweep.links import FoundLink

_MOST_WAYS = 3  # for a route behind a checkpoint


def with_checkpoints(
    route_index: RouteIndex, checkpoints: Sequence[Checkpoint], site: Site
) -> Discovery:
    """The index's routes and the checkpoints' own, which get the steps that reach them."""
    ways: dict[object, list[list[Step]]] = {}
    for each in checkpoints:
        address = address_of(each.snapshot.url)
        if site.holds(url := site.origin + address):
            route_index.add(FoundLink(url))
            ways.setdefault(site.folder.key(url), []).append(each.way or [navigate(address)])
    found = route_index.discovery()
    for route in found.routes:
        route.ways = ways.get(site.folder.key(route.path), [])
    return found


def add_steps_to_new_routes(
    found: Discovery, known: Container[str], ways: Mapping[str, Sequence[Step]], site: Site
) -> None:
    """Gives each new route the steps that reach it. `ways` has such steps by URL."""
    for route in found.routes:
        if route.path not in known:
            key = site.folder.key(route.path)
            own = [way for url, way in ways.items() if site.folder.key(url) == key]
            masked = (
                [site.masker.record(from_root(step, site.origin)) for step in way] for way in own
            )
            route.ways = [way for way in masked if not loads_masked_path(way)][:_MOST_WAYS]
