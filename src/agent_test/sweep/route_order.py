"""Which pending route may be swept next, and when sweeping more of them is of no use."""

from collections.abc import Collection, Container, Iterator, Sequence

from agent_test.model.errors import Blocked
from agent_test.model.patterns import PARAMETER, key_of
from agent_test.model.results import RouteResult
from agent_test.model.routes import Route

_FEW_EXAMPLES = 4
_ENOUGH_TO_JUDGE = 5  # routes


def free_routes(pending: Sequence[Route], in_flight: Container[str]) -> Iterator[Route]:
    """A record's route waits for its list, whose walk may find more examples of it.

    It comes right after that list, though it may have been found last.
    """
    paths = {route.path for route in pending}

    def follows_its_list(route: Route) -> bool:
        if route.parent is None or route.parent in paths:
            return False
        return key_of(route.path) == (*key_of(route.parent), PARAMETER)

    return (
        route
        for route in sorted(pending, key=follows_its_list, reverse=True)
        if route.path not in in_flight
        and not (len(route.examples) < _FEW_EXAMPLES and _list_of(route) in paths)
    )


def was_starved(result: RouteResult) -> bool:
    """Whether the route is untested, and a request that its page may need was stopped."""
    return result.status == "untested" and bool(result.stopped)


def stop_if_mostly_starved(starved: Collection[bool], *, finished: bool) -> None:
    """`starved` has an item for each swept route, and `finished` says that no more will come."""
    if sum(starved) * 2 > len(starved) and (finished or len(starved) >= _ENOUGH_TO_JUDGE):
        raise Blocked(
            f"{sum(starved)} of {len(starved)} routes cannot show their content without a request "
            "that was stopped as a possible write. The report gives the `allow:` rule for each; "
            "put those that only read in testagent.config.yaml, and run again."
        )


def _list_of(route: Route) -> str | None:
    is_record = route.parent and ":" in route.path[len(route.parent) :]
    return route.parent if is_record and route.path.startswith(route.parent or "") else None
