"""Reads the files of the original agent-test. A model wrote them, so any field may be wrong."""

import contextlib
import re
from pathlib import Path, PureWindowsPath
from typing import Any, get_args

from agent_test.config.output_folder import REPORTS, SCREENSHOTS, OutputFolder
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.findings import SEVERITIES, Finding, Kind, finding_id
from agent_test.model.results import ActionNode, Area, PageInfo, RouteResult, Status
from agent_test.model.routes import Discovery, Route
from agent_test.model.text import unescape_markdown
from agent_test.model.urls import address_of, parse_start_url
from agent_test.report.route_json import read_document
from agent_test.run.state.file import phases_from_group
from agent_test.run.state.run_state import RouteState, RunState

_BUG = re.compile(r"(?ms)^####\s+BUG-\S+?:\s+([^\n]*)(.*?)(?=^#|\Z)")
_FIELD = re.compile(r"(?m)^\s*[-*]\s+\*\*(\w+):?\*\*:?[ \t]*(.*)")
_TITLE_LENGTH = 100


def original_routes(state: RunState) -> Discovery:
    """Its routes with addresses: it appends a route to its base URL, and ours start at `/`."""
    base = address_of(parse_start_url(state.base_url)).partition("?")[0].rstrip("/")
    if any(f"{path}/".startswith(f"{base}/") for path in state.routes):
        return Discovery()
    return Discovery(
        routes=[Route(path=p, examples=[base + p]) for p in state.routes if ":" not in p]
    )


def original_route(path: Path, route: str) -> RouteState:
    """The state of a route of which only the original's report, at `path`, is left."""
    slug = path.stem
    is_reviewed = path.with_name(f"{slug}-bugs.md").exists()
    entry = {
        "report_file": f"{REPORTS}/{path.name}",
        "bug_report_file": f"{REPORTS}/{slug}-bugs.md" if is_reviewed else None,
    }
    phases = phases_from_group("completed", "review_complete" if is_reviewed else "")
    return RouteState(route, slug, phases, entry=entry)


def original_result(folder: OutputFolder, route: RouteState, origin: str) -> RouteResult:
    """A route's result, from the original's report and bug report."""
    entry = route.entry
    report = folder.inside(entry.get("report_file")) or folder.reports / f"{route.slug}.json"
    document = read_document(report)
    fields = entry | (document or {})
    bugs = [(bug, "tester") for bug in _items(fields.get("bugs"), dict)]
    for bug in _reviewed_bugs(folder, route):
        if "reviewer" in bug.get("source", ""):
            bugs.append((bug, "reviewer"))
        elif document is None:
            bugs.append((bug, "tester"))
    findings = {found.id: found for found in (_finding(*bug, route, origin) for bug in bugs)}
    status = fields.get("status") if fields.get("status") in get_args(Status) else "pass"
    tree = fields.get("action_tree")
    return RouteResult.model_validate(
        {
            "route": route.route,
            "tested_at": str(fields.get("tested_at") or ""),
            "status": "partial" if findings and status == "pass" else status,
            "note": str(fields.get("summary") or "") or None,
            "page_info": _page_info(fields.get("page_info")),
            "actions": [
                _node(node, area)
                for area in (get_args(Area) if isinstance(tree, dict) else ())
                for node in _items((tree or {}).get(area), dict)
            ],
            "findings": list(findings.values()),
            "console_errors": _items(fields.get("console_errors"), str),
            "limits": [] if document else ["its report is missing, so bugs may be uncounted"],
        }
    )


def _reviewed_bugs(folder: OutputFolder, route: RouteState) -> list[dict[str, str]]:
    path = folder.inside(route.entry.get("bug_report_file") or f"{REPORTS}/{route.slug}-bugs.md")
    try:
        text = read_text(path) if path else ""
    except (BadInput, OSError):
        return []
    return [
        {name.lower(): unescape_markdown(value.strip()) for name, value in _FIELD.findall(body)}
        | {"title": unescape_markdown(title)}
        for title, body in _BUG.findall(text)
    ]


def _finding(bug: dict[str, Any], source: str, route: RouteState, origin: str) -> Finding:
    text = {key: str(value).strip() for key, value in bug.items() if value is not None}
    description = text.get("description") or text.get("title") or "Bug without a description"
    title = text.get("title") or description
    kind: Kind = "wrong-behavior" if source == "tester" else "visual"
    pictures = str(route.entry.get("screenshots_dir") or f"{SCREENSHOTS}/{route.slug}").rstrip("/")
    unlinked = re.sub(r"^\[(.*)\]\(.*\)$", r"\1", text.get("screenshot", ""))
    picture = PureWindowsPath(unlinked.strip("`")).name
    severity = text.get("severity", "").lower()
    return Finding.model_validate(
        {
            "id": finding_id(kind, f"{route.route} {text.get('location')} {description}"),
            "kind": kind,
            "severity": severity if severity in SEVERITIES else "major",
            "source": source,
            "title": title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…",
            "detail": " ".join(dict.fromkeys([description, text.get("actual", "")])).strip(),
            "expected": text.get("expected", ""),
            "location": text.get("location") or "not recorded",
            "route": route.route,
            "routes": [route.route],
            "url": origin + route.route,
            "screenshot": f"{pictures}/{picture}" if picture else None,
        }
    )


def _node(node: dict[str, Any], area: Area) -> ActionNode:
    result = str(node.get("action_result") or "") or None
    disabled = "disabled" in (node.get("state"), result)
    reached = result != "not_clickable"
    return ActionNode(
        label=str(node.get("label") or ""),
        type=str(node.get("type") or "button"),
        state="disabled" if disabled else "enabled",
        outcome="disabled" if disabled else "exercised" if reached else "unreachable",
        action_result=result,
        note=str(node.get("note") or "") or None,
        area=area,
        children=[_node(child, area) for child in _items(node.get("children"), dict)],
    )


def _page_info(value: object) -> PageInfo:
    fields = {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else {}
    with contextlib.suppress(ValueError):
        return PageInfo.model_validate(fields)
    return PageInfo(title=str(fields.get("title", "")))


def _items(value: object, kind: type) -> list[Any]:
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []
