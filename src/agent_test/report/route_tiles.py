"""The map of routes in report.html, and the action trees that its script draws on demand."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from agent_test.model.coverage import Coverage
from agent_test.model.findings import Finding
from agent_test.model.patterns import segments_of
from agent_test.model.results import ActionNode, RouteResult
from agent_test.report.priority import by_priority
from agent_test.report.route_json import summary_of
from agent_test.report.summary import RunSummary

_SMALLEST_GROUP = 4


@dataclass(frozen=True)
class Tile:
    """A route in the map of report.html."""

    route: str
    group: str
    state: str  # the worst severity, "clean", "incomplete", "untested" or "pending"
    bugs: int
    coverage: Coverage


def route_tiles(summary: RunSummary) -> list[Tile]:
    results = {result.route: result for result in summary.results}
    routes = sorted({*results, *summary.crashed, *summary.pending})
    found, untested, groups = _by_route(summary), summary.not_tested, _groups(routes)
    tiles = []
    for route in routes:
        state = "untested" if route in untested else "clean" if route in results else "pending"
        coverage = results[route].coverage if route in results else Coverage()
        state = "incomplete" if state == "clean" and results[route].has_work_left else state
        state = found[route][0].severity if found[route] else state
        tiles.append(Tile(route, groups[route], state, len(found[route]), coverage))
    return sorted(tiles, key=lambda tile: tile.group)


def route_trees(summary: RunSummary) -> dict[str, dict[str, Any]]:
    """By route, the JSON from which report.js draws its tree of controls."""
    found = _by_route(summary)
    trees = {route: {"about": "It has not been tested yet."} for route in summary.pending}
    trees |= {route: {"about": f"Not tested: {why}"} for route, why in summary.crashed.items()}
    return trees | {
        result.route: _tree(result, found[result.route], summary.picture_folders[result.route])
        for result in summary.results
    }


def _by_route(summary: RunSummary) -> defaultdict[str, list[Finding]]:
    found = defaultdict(list)
    for finding in by_priority(summary.findings):
        for route in finding.routes:
            found[route].append(finding)
    return found


def _groups(routes: list[str]) -> dict[str, str]:
    """By the first segment that not all routes share; "" for those with few relatives."""
    paths = {route: segments_of(route) for route in routes}
    depth = 0
    while len({path[depth : depth + 1] for path in paths.values()} - {()}) == 1:
        depth += 1
    heads = {route: "/" + "/".join(path[: depth + 1]) for route, path in paths.items()}
    sizes = Counter(heads.values())
    return {route: head if sizes[head] >= _SMALLEST_GROUP else "" for route, head in heads.items()}


def _tree(result: RouteResult, findings: list[Finding], pictures: str) -> dict[str, Any]:
    notes = [result.note if result.is_tested else None, *result.limits]
    notes += [f"Not checked by an agent: {each}" for each in result.not_checked]
    return {
        "about": summary_of(result, findings),
        "title": result.page_info.title,
        "notes": [note for note in (*notes, *result.left_out) if note],
        "pictures": f"../{quote(pictures, errors='replace')}/",
        "findings": [[each.id, each.severity, each.title] for each in findings],
        "nodes": list(map(_node, result.actions)),
    }


def _node(node: ActionNode) -> list[Any]:
    """A list, as the names of the fields would be half of a large report."""
    failed = node.outcome == "exercised" and node.action_result == "error"
    happened = node.note or (node.action_result or "").replace("_", " ")
    return [
        node.label,
        node.type,
        "error" if failed else "left" if node.outcome == "unreachable" else node.outcome,
        happened + (f" (×{node.count})" if node.count > 1 else ""),
        node.screenshot,
        list(map(_node, node.children)),
        node.count,
    ]
