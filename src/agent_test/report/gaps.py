"""What a run did not test, or could not judge, as the tables of report.html."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from agent_test.model.api import ApiRecord
from agent_test.model.patterns import fold_ids
from agent_test.model.text import counted
from agent_test.model.traffic import JudgedRequest
from agent_test.report.coverage import some_of, untested_rows
from agent_test.report.route_json import bugs_of
from agent_test.report.summary import RunSummary

OPERATION_COLUMNS = ("Operation", "Result", "Rules that hold, besides its schema")


@dataclass(frozen=True)
class GapTable:
    """One table under "Not tested, or not certain"."""

    title: str
    about: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]


def gap_tables(summary: RunSummary) -> list[GapTable]:
    results = summary.results
    outside = "not in this shard" if summary.share else "outside the chosen scope"
    routes: list[tuple[str, ...]] = [
        *sorted(summary.not_tested.items()),
        *((route, "the run ended before its turn") for route in summary.pending),
        *((item.path, f"excluded: {item.reason}") for item in summary.excluded),
        *((route, outside) for route in summary.not_selected),
    ]
    stopped = (
        ((_request(each), each.reason or each.category, _rule(each)), result.route)
        for result in results
        for each in result.stopped
        if each.category not in ("telemetry", "external")
    )
    passed = (
        ((_request(e), e.reason or e.category), r.route) for r in results for e in r.posts_allowed
    )
    undone = (
        ((each.phase, each.progress, each.reason or "no model"), each.route)
        for each in summary.agent_work
        if each.progress != "done"
    )
    gaps = [
        GapTable("Routes not tested", "", ("Route", "Why"), routes),
        GapTable(
            "Incomplete routes",
            "These have not passed. agent-test run --retest incomplete tests them again.",
            ("Route", "Why"),
            sorted(summary.incomplete.items()),
        ),
        *api_gaps(summary.api),
        GapTable("Not checked by agents", "", ("Route", "What"), [*summary.not_checked]),
        GapTable("Controls not tested", "", ("Controls", "Why", "Routes"), _controls(summary)),
        GapTable(
            "Requests stopped",
            "If one only reads, put its rule under allow: in testagent.config.yaml and test again.",
            ("Request", "Why", "Rule", "Routes"),
            _with_routes(stopped),
        ),
        GapTable("POSTs let through", "", ("Request", "Why", "Routes"), _with_routes(passed)),
        GapTable(
            "Limits hit",
            "",
            ("Limit", "Routes"),
            [(limit, some_of(on)) for limit, on in summary.limits_hit.items()],
        ),
        GapTable(
            "Not done by agents", "", ("Phase", "State", "Why", "Routes"), _with_routes(undone)
        ),
    ]
    return [gap for gap in gaps if gap.rows]


def api_gaps(api: ApiRecord | None) -> list[GapTable]:
    if api is None:
        return []
    rules = (
        (result.route, node.label, node.note or "")
        for result in api.results
        for node in result.actions
        if node.outcome == "unreachable"
    )
    return [
        GapTable(
            "Operations that never succeeded",
            "These have not passed. Give values under parameters: in testagent.config.yaml, or a "
            "sign-in with more rights.",
            ("Operation", "Why"),
            [*api.not_tested.items()],
        ),
        GapTable(
            "Operations not sent",
            "--safe-to-mutate or --sandbox tries writes. If one only reads, list it under allow:.",
            ("Operation", "Why"),
            sorted(api.stopped.items(), key=lambda each: each[0].partition(" ")[::-1]),
        ),
        GapTable("Rules that could not be judged", "", ("Operation", "Rule", "Why"), [*rules]),
    ]


def operation_rows(api: ApiRecord) -> list[tuple[str, ...]]:
    """For a table of OPERATION_COLUMNS."""
    return [
        (
            each.route,
            "incomplete"
            if each.status == "incomplete"
            else counted(len(bugs_of(each)), "bug")
            if bugs_of(each)
            else "pass",
            "; ".join(
                node.label
                for node in each.actions
                if node.action_result == "holds" and not node.note
            ),
        )
        for each in api.tested
    ]


def _controls(summary: RunSummary) -> list[tuple[str, ...]]:
    return [(labels, why, routes) for labels, routes, why in untested_rows(summary.results)]


def _with_routes(rows: Iterable[tuple[tuple[str, ...], str]]) -> list[tuple[str, ...]]:
    routes = defaultdict(set)
    for row, route in rows:
        routes[row].add(route)
    return [(*row, some_of(routes[row])) for row in sorted(routes)]


def _request(request: JudgedRequest) -> str:
    operation = f" ({request.operation})" if request.operation else ""
    return f"{request.method} {fold_ids(request.url.partition('?')[0])}{operation}"


def _rule(request: JudgedRequest) -> str:
    return json.dumps(request.rule.model_dump(exclude_none=True)) if request.rule else ""
