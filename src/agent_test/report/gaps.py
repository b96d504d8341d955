"""What a run did not test, or could not judge, as the tables of report.html."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from agent_test.engine.exclusions import NOT_A_PAGE
from agent_test.model.api import ApiRecord
from agent_test.model.routes import ExcludedPath
from agent_test.model.text import counted
from agent_test.model.traffic import JudgedRequest
from agent_test.report.coverage import (
    UNTESTED_COLUMNS,
    rule_text,
    some_of,
    untested_rows,
    without_ids,
)
from agent_test.report.summary import RunSummary

OPERATION_COLUMNS = ("Operation", "Result", "Rules that hold, besides its schema")


@dataclass(frozen=True)
class GapTable:
    """One table under "Not tested, or not certain"."""

    title: str
    about: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    total: int | None = None  # if a row stands for several

    @property
    def count(self) -> int:
        return len(self.rows) if self.total is None else self.total


def gap_tables(summary: RunSummary) -> list[GapTable]:
    results, coverage = summary.results, summary.coverage
    outside = "not in this shard" if summary.share else "outside the chosen scope"
    routes: list[tuple[str, ...]] = [
        *sorted(summary.not_tested.items()),
        *((route, "the run ended before its turn") for route in summary.pending),
    ]
    pages, files = exclusions(summary)
    left_out: list[tuple[str, ...]] = [
        *((item.path, f"excluded: {item.reason}") for item in pages),
        *((route, outside) for route in summary.not_selected),
    ]
    stopped = (
        ((_request(each), each.reason or each.category, rule_text(each)), result.route)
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
        GapTable(
            "Routes not tested",
            "agent-test run goes on with those whose turn had not come. For the others, remove "
            "the cause and add --retest failed.",
            ("Route", "Why"),
            routes,
        ),
        GapTable(
            "Incomplete routes",
            "These have not passed. agent-test run --retest incomplete tests them again.",
            ("Route", "Why"),
            sorted(summary.incomplete.items()),
        ),
        *api_gaps(summary.api),
        GapTable(
            "Not checked by agents",
            "Check these by hand.",
            ("Route", "What"),
            [*summary.not_checked],
        ),
        GapTable(
            "Controls not tested",
            "Those that were stopped or left.",
            UNTESTED_COLUMNS,
            untested_rows(results),
            total=coverage.stopped + coverage.left,
        ),
        GapTable(
            "Routes left out",
            "To test one, widen the scope, or move it out of Excluded Routes in ROUTE_MAP.md. "
            "One that acts when it is loaded stays out.",
            ("Route", "Why"),
            left_out,
        ),
        GapTable(
            "Requests stopped",
            "If one that has a rule only reads, put the rule under allow: in "
            "testagent.config.yaml and test again. --sandbox tries the writes on a copy.",
            ("Request", "Why", "Rule", "Routes"),
            _with_routes(stopped),
        ),
        GapTable("POSTs let through", "", ("Request", "Why", "Routes"), _with_routes(passed)),
        GapTable(
            "Limits hit",
            "Raise those of the config under limits:, and use --retest incomplete.",
            ("Limit", "Routes"),
            [(limit, some_of(on)) for limit, on in summary.limits_hit.items()],
        ),
        GapTable(
            "Not done by agents", "", ("Phase", "State", "Why", "Routes"), _with_routes(undone)
        ),
        GapTable("Files or data, not pages", "", ("Address",), [(each,) for each in files]),
    ]
    return [gap for gap in gaps if gap.rows]


def gaps_by_route(summary: RunSummary) -> dict[str, dict[str, tuple[int, list[tuple[str, ...]]]]]:
    """For each route that has gaps, the count and the rows of its tables, by their titles."""
    bare = replace(summary, excluded=[], not_selected=[], limits=[], api=None)
    results = {result.route: [result] for result in summary.results}
    work = defaultdict(list)
    for each in summary.agent_work:
        work[each.route].append(each)
    gaps = {}
    for route in sorted({*results, *summary.crashed, *summary.pending}):
        alone = replace(
            bare,
            results=results.get(route, []),
            crashed={route: summary.crashed[route]} if route in summary.crashed else {},
            pending=[route] if route in summary.pending else [],
            agent_work=work[route],
        )
        if tables := gap_tables(alone):
            gaps[route] = {each.title: (each.count, each.rows) for each in tables}
    return gaps


def exclusions(summary: RunSummary) -> tuple[list[ExcludedPath], list[str]]:
    """The pages that were excluded, and apart from them the addresses of downloads."""
    pages = [each for each in summary.excluded if each.reason != NOT_A_PAGE]
    return pages, [each.path for each in summary.excluded if each.reason == NOT_A_PAGE]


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
            "--safe-to-mutate or --sandbox tries writes. "
            "If a GET or POST only reads, list it under allow:.",
            ("Operation", "Why"),
            sorted(api.stopped.items(), key=lambda each: each[0].partition(" ")[::-1]),
        ),
        GapTable("Rules that could not be judged", "", ("Operation", "Rule", "Why"), [*rules]),
    ]


def operation_rows(summary: RunSummary) -> list[tuple[str, ...]]:
    """For a table of OPERATION_COLUMNS."""
    bugs = Counter(route for finding in summary.findings for route in finding.routes)
    return [
        (
            each.route,
            "incomplete"
            if each.status == "incomplete"
            else counted(bugs[each.route], "bug")
            if bugs[each.route]
            else "pass",
            "; ".join(
                node.label
                for node in each.actions
                if node.action_result == "holds" and not node.note
            ),
        )
        for each in (summary.api.tested if summary.api else ())
    ]


def _with_routes(rows: Iterable[tuple[tuple[str, ...], str]]) -> list[tuple[str, ...]]:
    routes = defaultdict(set)
    for row, route in rows:
        routes[row].add(route)
    return [(*row, some_of(routes[row])) for row in sorted(routes)]


def _request(request: JudgedRequest) -> str:
    operation = f" ({request.operation})" if request.operation else ""
    return f"{request.method} {without_ids(request.url.partition('?')[0])}{operation}"
