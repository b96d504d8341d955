"""Notes the edges of a route's graph of states, as the walk makes its moves."""

from collections.abc import Iterable, Sequence

from agent_test.checks.contracts import labels
from agent_test.checks.journeys.differences import EXCLUSIVE
from agent_test.engine.learned import endpoints_of
from agent_test.model.edges import Edge, Effect, Kind
from agent_test.model.fingerprints import digest
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import same_page, same_path
from agent_test.sweep.move import Move

_MAX_EDGES = 80
_MAX_IN_A_BAR = 4
_MAX_PATH = 4  # steps; a journey adds its own to these


def edge_of(move: Move, done: Sequence[Observation]) -> Edge | None:
    """`move` has been concluded, and `done` are the observations of its steps."""
    control, before, after = move.control, done[0].before, done[-1].after
    effect = _effect_of(move, done)
    if control is None or effect is None or len(move.state.path) > _MAX_PATH:
        return None
    touches = {control.wiring, *(each for seen in done for each in endpoints_of(seen))} - {""}
    asking = (each for each in done if each.data_requests)
    return Edge(
        path=list(move.state.path),
        steps=list(move.steps),
        effect=effect,
        bar=digest(f"{control.shape} {control.gesture} {control.frame}"),
        touches=sorted(map(digest, touches)),
        kind=_kind_of(control),
        asks_at=next((move.steps.index(e.step) for e in asking if e.step in move.steps), None),
        moves=not same_page(before.url, after.url),
        in_popup=control.floating and control.dialog is None,
        opens_a_form=any(
            each.dialog is not None and each.gesture == "fill" for each in after.controls
        ),
    )


def with_edges(known: Iterable[Edge], more: Iterable[Edge]) -> list[Edge]:
    """A bounded sample: the sweep takes a page's own controls first, so those are kept."""
    edges = list(known)
    for edge in more:
        beside = [e.steps for e in edges if (e.bar, e.path[1:]) == (edge.bar, edge.path[1:])]
        if len(edges) < _MAX_EDGES and len(beside) < _MAX_IN_A_BAR and edge.steps not in beside:
            edges.append(edge)
    return edges


def _kind_of(control: Control) -> Kind:
    if labels.searches(control):
        return "search"
    if control.gesture == "select" or control.role in EXCLUSIVE:
        return "choice"
    if labels.turns_on(control) or (labels.page_number(control) and not control.row):
        return "pager"
    if control.heading and not control.entry:
        return "sort"
    if control.on is not None:
        return "toggle"
    return "record" if control.row and (control.row.is_record or control.row.tabular) else "other"


def _effect_of(move: Move, done: Sequence[Observation]) -> Effect | None:
    before, last = done[0].before, done[-1]
    if last.stopped:
        by_script = any(
            not (e.navigation or e.request.method in ("GET", "WS")) for e in last.stopped
        )
        return "write" if by_script else None
    if move.node.outcome != "exercised" or move.state.strict or last.native or last.popups:
        return None
    if last.after.document != before.document:
        return "load" if move.steps[0].action == "fill" else None  # only a search is used again
    if len(last.after.overlays) > len(before.overlays):
        return "layer"
    if not same_path(before.url, last.after.url):
        return "in-app"
    return "in-place" if any(each.changed or each.data_requests for each in done) else None
