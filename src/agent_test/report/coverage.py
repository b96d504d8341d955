"""What was tested, what was not and why, and what the write firewall stopped or let through."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from agent_test.model.coverage import Coverage
from agent_test.model.patterns import fold_ids
from agent_test.model.results import ActionNode, RouteResult, walk_nodes
from agent_test.model.text import counted, printable
from agent_test.model.traffic import AllowRule, JudgedRequest
from agent_test.policy.streamlit import PLAIN_RERUN, is_streamlit
from agent_test.report.markdown import fenced, section, table

_ONLY_COUNTED = {"telemetry": "telemetry", "external": "to other sites"}
_ABOUT_RERUNS = (
    "The rule for `rerun` lets every Streamlit input, checkbox and menu change, and no button be "
    "pressed. Leave it out if the script saves anything when an input changes."
)
_ROUTES_SHOWN = 3
_ADDRESS = re.compile(r"(?<!\S)(\w+://[^/\s]*)?(/[^\s,]*)")
UNTESTED_COLUMNS = ("Controls", "Routes", "Reason", "Count", "To test them")
# What can be done about an untested control, the most pressing first.
_REMEDIES = {
    "waits": "Run agent-test run again.",
    "left": "Raise any limit that was hit, and use --retest incomplete. Or try them by hand.",
    "may read": "If the request only reads, allow it by its rule.",
    "writes": "Use --sandbox, or --safe-to-mutate on data that may change.",
    "other": "Try them by hand.",
}


@dataclass
class _Requests:
    """Requests that are alike, over all routes."""

    example: JudgedRequest
    count: int = 0
    routes: set[str] = field(default_factory=set)


def coverage_table(coverage: Coverage) -> str:
    rows = [
        ("Exercised", coverage.exercised),
        ("Same as one exercised", coverage.same),
        ("Disabled", coverage.disabled),
        ("Stopped: it would write or leave the app", coverage.stopped),
        ("Left: not tried", coverage.left),
        ("Total", coverage.controls),
    ]
    return table(("Controls", "Count"), rows)


def untested_controls(results: Sequence[RouteResult], heading: str) -> str:
    return section(heading, table(UNTESTED_COLUMNS, untested_rows(results)))


def untested_rows(results: Sequence[RouteResult]) -> list[tuple[str, ...]]:
    """A row for each reason. The counts add up to the coverage's `stopped` and `left`."""
    groups: defaultdict[tuple[int, str], list[tuple[str, ActionNode]]] = defaultdict(list)
    for result in results:
        for node in walk_nodes(result.actions):
            if node.outcome in ("stopped", "unreachable") and not node.follows:
                why = without_ids(node.note or node.outcome)
                groups[list(_REMEDIES).index(_case_of(node)), why].append((result.route, node))
    return [
        (
            some_of({node.label or "(no name)" for _, node in group}),
            some_of({route for route, _ in group}),
            why,
            str(sum(node.count for _, node in group)),
            _REMEDIES[_case_of(group[0][1])],
        )
        for (_, why), group in sorted(groups.items())
    ]


def without_ids(text: str) -> str:
    """Folds the ids in the paths of its addresses. A host such as 127.0.0.1 is no id."""
    return _ADDRESS.sub(lambda found: (found[1] or "") + fold_ids(found[2]), text)


def _case_of(node: ActionNode) -> str:
    if node.outcome == "unreachable":
        return "waits" if node.waits or node.postponed else "left"
    if _may_be_offered(node.rule):
        return "may read"
    return "writes" if node.way or node.action_result == "write_stopped" else "other"


def _may_be_offered(rule: AllowRule | None) -> bool:
    """Earlier releases stored a rule for every request."""
    return rule is not None and rule.method not in ("PUT", "PATCH", "DELETE")


def stopped_requests(results: Sequence[RouteResult], heading: str) -> str:
    stopped = [(result.route, request) for result in results for request in result.stopped]
    counts: Counter[str] = Counter()
    for _, request in stopped:
        counts[request.category] += request.count
    groups = _grouped(pair for pair in stopped if pair[1].category not in _ONLY_COUNTED)
    rules = sorted({rule for group in groups if (rule := rule_text(group.example))})
    others = [
        f"{counted(counts[key], 'request')} ({_ONLY_COUNTED[key]})"
        for key in _ONLY_COUNTED
        if counts[key]
    ]
    return section(
        heading,
        _request_table(groups, "Why it was stopped"),
        _allow_block(rules),
        _ABOUT_RERUNS if any(_is_a_rerun(group.example) for group in groups) else "",
        f"Also stopped: {', '.join(others)}." if others else "",
    )


def posts_let_through(results: Sequence[RouteResult], heading: str) -> str:
    posts = ((result.route, request) for result in results for request in result.posts_allowed)
    return section(heading, _request_table(_grouped(posts), "Why it passed"))


def limit_lines(hit: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"{some_of(routes)}: {limit}" if routes else limit for limit, routes in hit.items()]


def some_of(routes: Iterable[str]) -> str:
    """The first few in sorted order, and how many more there are."""
    ordered = sorted(routes)
    hidden = len(ordered) - _ROUTES_SHOWN
    return ", ".join(ordered[:_ROUTES_SHOWN]) + (f" and {hidden} more" if hidden > 0 else "")


def _is_a_rerun(request: JudgedRequest) -> bool:
    return request.operation == PLAIN_RERUN and is_streamlit(request.url.partition("?")[0])


def _grouped(requests: Iterable[tuple[str, JudgedRequest]]) -> list[_Requests]:
    groups: dict[tuple[str, ...], _Requests] = {}
    for route, request in sorted(requests, key=lambda pair: (pair[1].url, pair[0])):
        key = (rule_text(request) or _describe(request), request.category)
        group = groups.setdefault(key, _Requests(request))
        group.count += request.count
        group.routes.add(route)
    return list(groups.values())


def _request_table(groups: Sequence[_Requests], reason_column: str) -> str:
    rows = [
        (_describe(g.example), g.count, some_of(g.routes), g.example.reason or g.example.category)
        for g in groups
    ]
    return table(("Request", "Times", "Routes", reason_column), rows)


def _describe(request: JudgedRequest) -> str:
    operation = f" ({request.operation})" if request.operation else ""
    return f"{request.method} {request.url.partition('?')[0]}{operation}"


def rule_text(request: JudgedRequest) -> str:
    """A YAML mapping on one line. Its values are JSON strings, which YAML reads alike."""
    rule = request.rule
    fields = rule.model_dump(exclude_none=True) if rule and _may_be_offered(rule) else {}
    pairs = (f"{key}: {_quoted(str(value))}" for key, value in fields.items())
    return f"{{{', '.join(pairs)}}}" if fields else ""


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=printable(value) != value or not value.isprintable())


def _allow_block(rules: Sequence[str]) -> str:
    if not rules:
        return ""
    body = "\n".join(["allow:", *(f"  - {rule}" for rule in rules)])
    return (
        "If one of these only reads, copy its rule to `testagent.config.yaml` and re-test. "
        "A rule for a request that writes lets the run change your data.\n\n" + fenced("yaml", body)
    )
