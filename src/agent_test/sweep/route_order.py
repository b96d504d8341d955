"""Which pending route may be swept next, and when sweeping more of them is of no use."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from agent_test.model.errors import Blocked
from agent_test.model.patterns import PARAMETER, has_parameter, key_of
from agent_test.model.results import Pass, RouteResult
from agent_test.model.routes import Route
from agent_test.model.triage import names_any

_FEW_EXAMPLES = 4
_ENOUGH_TO_JUDGE = 5  # routes


@dataclass(frozen=True)
class Turn:
    """A route's turn in a pass."""

    route: Route
    goal: Pass  # the last pass that is due
    may_finish: bool = True  # if little is left. False while further examples may yet be found.


def addresses_of(route: Route) -> list[str]:
    return route.addresses or ([] if has_parameter(route.path) else [route.path])


def due_pass(route: Route, begun: RouteResult | None) -> Pass:
    if begun and begun.bookmark:
        return begun.bookmark.next_pass
    # A pattern with no address waits for as long as a walk may still find one.
    return Pass.LOAD if addresses_of(route) or route.ways or route.clicks else Pass.REST


def next_turn(
    pending: Sequence[Route],
    in_flight: Container[str],
    pass_of: Callable[[Route], Pass],
    priorities: Sequence[str] = (),
) -> Turn | None:
    """The routes that the config puts first have all their passes before the others have any."""
    passes = {route.path: pass_of(route) for route in pending}
    route = next(free_routes(pending, in_flight, priorities, passes), None)
    if route is None:
        return None
    if _awaited_list(route) in passes:
        return Turn(route, passes[route.path], may_finish=False)
    # It need not stop at the end of a pass that no other route is waiting for.
    is_first = _priority(route, priorities) < len(priorities)
    rivals = (
        passes[each.path]
        for each in pending
        if each is not route and each.path not in in_flight
        if not is_first or _priority(each, priorities) < len(priorities)
    )
    return Turn(route, max(passes[route.path], min(rivals, default=Pass.REST)))


def free_routes(
    pending: Sequence[Route],
    in_flight: Container[str],
    priorities: Sequence[str] = (),
    passes: Mapping[str, Pass] | None = None,
) -> Iterator[Route]:
    """A record's route waits for its list, whose walk may find more examples of it.

    It comes right after that list, though it may have been found last.
    """
    due = passes or dict.fromkeys((route.path for route in pending), Pass.REST)

    def follows_its_list(route: Route) -> bool:
        if route.parent is None or due.get(route.parent, Pass.REST + 1) <= due[route.path]:
            return False
        return key_of(route.path) == (*key_of(route.parent), PARAMETER)

    def rank(route: Route) -> tuple[int, ...]:
        priority = _priority(route, priorities)
        return priority == len(priorities), due[route.path], priority, not follows_its_list(route)

    return (
        route
        for route in sorted(pending, key=rank)
        if route.path not in in_flight
        and due.get(_awaited_list(route) or "", Pass.REST + 1) > due[route.path]
    )


def _priority(route: Route, priorities: Sequence[str]) -> int:
    """The place of the first entry that names it, or one of its addresses."""
    paths = (route.path, *route.examples) if priorities else ()
    named = (at for at, each in enumerate(priorities) if names_any(each, paths))
    return next(named, len(priorities))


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


def _awaited_list(route: Route) -> str | None:
    if len(route.examples) >= _FEW_EXAMPLES:
        return None
    is_record = route.parent and ":" in route.path[len(route.parent) :]
    return route.parent if is_record and route.path.startswith(route.parent or "") else None
