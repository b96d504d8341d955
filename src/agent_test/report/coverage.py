"""What was tested, what was not and why, and what the write firewall stopped or let through."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from agent_test.model.coverage import Coverage
from agent_test.model.patterns import fold_ids
from agent_test.model.results import RouteResult, walk_nodes
from agent_test.model.text import counted, printable
from agent_test.model.traffic import JudgedRequest
from agent_test.policy.streamlit import PLAIN_RERUN, is_streamlit
from agent_test.report.markdown import fenced, section, table

_ONLY_COUNTED = {"telemetry": "telemetry", "external": "to other sites"}
_ABOUT_RERUNS = (
    "The rule for `rerun` lets every Streamlit input, checkbox and menu change, and no button be "
    "pressed. Leave it out if the script saves anything when an input changes."
)
_ROUTES_SHOWN = 3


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
    return section(heading, table(("Controls", "Routes", "Reason"), untested_rows(results)))


def untested_rows(results: Sequence[RouteResult]) -> list[tuple[str, ...]]:
    """Controls, routes and reason: one row for each reason. A route's JSON has every control."""
    groups: defaultdict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for result in results:
        for node in walk_nodes(result.actions):
            if node.outcome in ("stopped", "unreachable"):
                labels, routes = groups[fold_ids(node.note or node.outcome)]
                labels.add(node.label)
                routes.add(result.route)
    return [(*map(some_of, groups[why]), why) for why in sorted(groups)]


def stopped_requests(results: Sequence[RouteResult], heading: str) -> str:
    stopped = [(result.route, request) for result in results for request in result.stopped]
    counts: Counter[str] = Counter()
    for _, request in stopped:
        counts[request.category] += request.count
    groups = _grouped(pair for pair in stopped if pair[1].category not in _ONLY_COUNTED)
    rules = sorted({rule for group in groups if (rule := _rule_text(group.example))})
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
        key = (_rule_text(request) or _describe(request), request.category)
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


def _rule_text(request: JudgedRequest) -> str:
    """A YAML mapping on one line. Its values are JSON strings, which YAML reads alike."""
    fields = request.rule.model_dump(exclude_none=True) if request.rule else {}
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
