"""Chooses a route's journeys from the edges that its sweep has noted."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, permutations, zip_longest

from agent_test.model.edges import Edge
from agent_test.sweep.journeys import other_trips, return_trips
from agent_test.sweep.journeys.itinerary import Itinerary, Journey, Look
from agent_test.sweep.journeys.return_trips import SETTINGS, searching_for

# In the document. Back from another one shows nothing that a user would see, as the run's browser
# keeps no page in memory, and theirs does.
_STAYS = ("in-place", "in-app", "layer")
_MAX_PAIRS = 12
_MAX_CHILDREN = 2  # of one parent


def plan(edges: Sequence[Edge], seed: str) -> list[Journey]:
    """The first of each kind of journey, then the second of each, and so on."""
    edges = sorted(edges, key=lambda edge: [step.describe() for step in edge.way[1:]])
    random.Random(seed).shuffle(edges)
    edges.sort(key=lambda edge: len(edge.path))
    whole = list(map(_with_its_opener, edges))
    of = partial(_journeys, edges)
    bars = [bar for bar in _bars(edges) if len(bar) > 1]
    kinds = (
        (_journey(return_trips.one_then_another, *bar[:2]) for bar in bars if _are_views(bar)),
        of(return_trips.search_again, lambda e: e.kind == "search" and e.effect != "write"),
        of(return_trips.page_on_and_back, lambda e: e.kind == "pager" and e.effect in _STAYS),
        of(return_trips.follow_links, lambda e: e.effect == "in-app"),
        _children(edges, _bars(edges)),
        of(return_trips.back_and_forward, lambda e: e.moves and e.effect in _STAYS),
        of(return_trips.open_and_close, lambda e: e.effect == "layer"),
        of(other_trips.fail_a_write, lambda e: e.effect == "write"),
        _departures(whole),
        _pairs(whole),
        of(return_trips.on_and_off, lambda e: e.kind == "toggle" and e.effect == "in-place"),
        _races(edges, bars),
        of(other_trips.click_slowly, lambda e: e.in_popup and e.way[-1].action == "click"),
        of(return_trips.be_refused_and_reopen, lambda e: e.effect == "layer" and e.opens_a_form),
        of(
            return_trips.use_again,
            lambda e: (
                e.effect == "in-place" and e.asks_at is not None and e.kind in ("other", "sort")
            ),
        ),
    )
    turns = zip_longest(*map(_distinct, kinds))
    return list(filter(None, chain.from_iterable(turns)))


def _distinct(journeys: Iterable[Journey]) -> Iterable[Journey]:
    firsts: dict[Hashable, Journey] = {}
    for journey in journeys:
        firsts.setdefault(journey.key, journey)
    return firsts.values()


def _with_its_opener(edge: Edge) -> Edge:
    """To choose from a dropdown is one setting of the page, as it is with a select."""
    if not (edge.in_popup and edge.effect == "in-place" and len(edge.path) > 1):
        return edge
    return edge.model_copy(update={"path": edge.path[:-1], "steps": [edge.path[-1], *edge.steps]})


def _journey(make: Callable[..., Itinerary], *edges: Edge | None, **options: object) -> Journey:
    def itinerary(look: Look) -> Itinerary:
        return make(look, *edges, **options)

    used = list(filter(None, edges))
    names = tuple(step.locator.name for each in used for step in each.steps if step.locator)
    return Journey((make.__name__, *map(_code_of, used)), itinerary, names=names)


def _code_of(edge: Edge) -> Hashable:
    return edge.bar, edge.effect, edge.kind, *edge.touches


def _journeys(
    edges: Sequence[Edge], make: Callable[..., Itinerary], fits: Callable[[Edge], bool]
) -> Iterator[Journey]:
    return (_journey(make, edge) for edge in edges if fits(edge))


def _bars(edges: Sequence[Edge]) -> list[list[Edge]]:
    """The edges that stand side by side in one state, and have the same kind of effect."""
    bars: defaultdict[Hashable, list[Edge]] = defaultdict(list)
    for edge in edges:
        if edge.effect in _STAYS:
            bars[edge.bar, edge.effect, edge.kind, *(e.describe() for e in edge.path)].append(edge)
    return list(bars.values())


def _are_views(bar: Sequence[Edge]) -> bool:
    """A second press of a toggle or a sort undoes the first, and fields are no alternatives."""
    is_typed = bar[0].steps[0].action == "fill"
    return not is_typed and (bar[0].effect == "layer" or bar[0].kind not in ("toggle", "sort"))


def _children(edges: Sequence[Edge], bars: Sequence[Sequence[Edge]]) -> Iterator[Journey]:
    """A tab's rows may be built like those that the page has at first, and so have no edges."""
    for bar in (each for each in bars if each[0].effect != "layer" and _are_views(each)):
        for parent, other in zip(bar, (*bar[1:], bar[0]), strict=True):
            inside = [e for e in edges if e.path == list(parent.way)]
            beside = [
                e for e in edges if e.path == parent.path and e.kind == "record" != parent.kind
            ]
            for child in [e for e in (*inside, *beside) if e.effect in _STAYS][:_MAX_CHILDREN]:
                seen = other if other is not parent and child.kind in SETTINGS else None
                journey = _journey(return_trips.child_then_parent, parent, child, seen)
                yield (
                    journey
                    if parent.kind == "record"
                    else replace(journey, key=(journey.key, parent.steps[0].describe()))
                )


def _departures(edges: Sequence[Edge]) -> Iterator[Journey]:
    """A record's page is the likeliest place to go to from a list that has been set."""
    exits = [e for e in edges if e.effect == "in-app" and e.kind in ("record", "other")]
    exits.sort(key=lambda edge: edge.kind != "record")
    for index, setting in enumerate(
        e for e in edges if e.effect == "in-place" and e.kind in SETTINGS
    ):
        if away := next((each for each in exits if each.path == setting.path), None):
            yield _journey(return_trips.leave_and_return, setting, away, by_link=index % 2 == 1)
    for away in exits:
        yield _journey(return_trips.leave_and_return, None, away, by_link=True)


def _pairs(edges: Sequence[Edge]) -> Iterator[Journey]:
    """Of different bars. First come settings, and those that touch the same data or code."""

    def rank(pair: tuple[Edge, Edge]) -> tuple[int, bool, bool]:
        one, other = pair
        shares = bool(set(one.touches) & set(other.touches))
        return -sum(each.kind in SETTINGS for each in pair), one.kind != "pager", not shares

    usable = list({_code_of(e): e for e in edges if e.effect in ("in-place", "layer")}.values())
    pairs = [
        (one, other)
        for one, other in permutations(usable, 2)
        if one.path == other.path and one.effect == "in-place" and one.bar != other.bar
    ]
    for pair in sorted(pairs, key=rank)[:_MAX_PAIRS]:
        yield _journey(return_trips.two_together, *pair)


def _races(edges: Sequence[Edge], bars: Sequence[Sequence[Edge]]) -> Iterator[Journey]:
    for edge in edges:
        if edge.kind == "search" and edge.effect == "in-place" and edge.asks_at is not None:
            yield _journey(other_trips.overtake, edge, other=searching_for("", edge))
    for one, other, *_ in bars:
        if _are_views([one]) and None not in (one.asks_at, other.asks_at):
            yield _journey(other_trips.overtake, one, other=tuple(other.steps))
