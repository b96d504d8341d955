"""Builds the tester's and the reviewer's jobs from a route's result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.agents.browsing.verbs import PASSWORD_REFERENCE, VERBS
from agent_test.agents.jobs import REVIEWER, TESTER, Job
from agent_test.model.findings import Finding
from agent_test.model.patterns import fits
from agent_test.model.results import ActionNode, Outcome, RouteResult, walk_nodes
from agent_test.model.text import quoted
from agent_test.model.urls import address_of
from agent_test.run.agents.pictures import ReviewImage, cut_into_slices

_MAX_ADDRESSES = 6
_MAX_LEADS = 12
_PER_LINE = 4
_STOPPED = "we stopped its request, so whatever error or spinner followed is our doing"
_BASELINES = {
    "01-table-page": "the page as it loaded",
    "02-toolbar-end": "the page, scrolled to its end",
    "04-detail-page": "another address of this route, as it loaded",
    "07-final-state": "wherever the script's last action left the tab",
}


@dataclass(frozen=True)
class RouteFiles:
    """Where a route's screenshots and reports are."""

    slug: str
    screenshots: Path  # the route's own folder
    report: Path
    bug_report: Path


def tester_job(
    result: RouteResult,
    files: RouteFiles,
    base_url: str,
    username: str | None = None,
    elsewhere: Sequence[Finding] = (),
    requirements: Sequence[str] = (),
) -> Job:
    """Returns the job of testing a route.

    `elsewhere` is what agents found on other routes, and `requirements` are the user's.
    """
    nodes = list(_with_paths(result.actions))
    brief = {
        "The page": list(_page(result)),
        "Bugs that are reported already": [_known(f) for f in _bugs(result)] or ["none"],
        "Leads: what looks wrong to the script, but may be right": [
            _known(lead) for lead in result.leads[:_MAX_LEADS]
        ],
        "Seen once, but not again": [_known(finding) for finding in result.unconfirmed],
        "Not reached by the script": [
            *result.limits,
            *_by_reason(nodes, "unreachable"),
        ],
        "Skipped by the script, which took them to be like others": _by_reason(nodes, "same"),
        "Only sampled by the script": [*result.left_out, *result.undone],
        "Disabled when the script met them": [w for w, n in nodes if n.outcome == "disabled"],
        "Controls that write, and were stopped": [
            w for w, n in nodes if n.outcome == "stopped" and "out of the app" not in (n.note or "")
        ],
        "Controls that the script used, and what followed": _used(nodes),
        "Reported on other routes": _titles(elsewhere),
    }
    start = result.urls[0] if result.urls else base_url
    inputs = {
        "ROUTE": result.route,
        "BASE_URL": base_url,
        "START_URL": start,
        "USERNAME": username or "",
        "PASSWORD": PASSWORD_REFERENCE if username else "",
        "ROUTE_SLUG": files.slug,
        "SCREENSHOTS_DIR": files.screenshots,
        "REPORTS_DIR": files.report.parent,
        "SAFE_TO_MUTATE": False,
        "REQUIREMENTS": list(requirements),
        "VERBS": VERBS,
    }
    return Job(
        TESTER,
        f"Test {result.route}",
        "page-tester-agent.md",
        inputs,
        "tester-result.schema.json",
        brief,
        screenshots_dir=files.screenshots,
        readable=(files.report, files.bug_report),
    )


def reviewer_jobs(
    result: RouteResult,
    files: RouteFiles,
    pictures: Sequence[ReviewImage],
    elsewhere: Sequence[Finding] = (),
    *,
    has_written: bool = False,
) -> list[Job]:
    """Returns a reviewer's job for each slice of the screenshots; none if there are none."""
    slices = cut_into_slices(pictures)
    captions = captions_of(result)
    jobs = []
    for index, part in enumerate(slices, 1):
        shown_as = {name: picture.path.name for picture in part for name in picture.names}
        brief = {
            "The page": list(_page(result)),
            "What led to each picture": [_caption(picture, captions) for picture in part],
            "Bugs that are reported already": [
                f"id {finding.id}, {_where_shown(finding, shown_as)}: {_known(finding)}"
                for finding in _bugs(result)
            ],
            "Reported on other routes": _titles(elsewhere),
        }
        paths = tuple(picture.path for picture in part)
        inputs = {
            "ROUTE": result.route,
            "ROUTE_SLUG": files.slug,
            "REPORT_FILE": files.report,
            "SCREENSHOTS_DIR": files.screenshots,
            "BUG_REPORT_OUTPUT": files.bug_report,
            "SAFE_TO_MUTATE": has_written,
            "SLICE_INDEX": index,
            "TOTAL_SLICES": len(slices),
            "SCREENSHOT_FILES": [p.name if p.parent == files.screenshots else p for p in paths],
        }
        which = f" (slice {index} of {len(slices)})" if len(slices) > 1 else ""
        jobs.append(
            Job(
                REVIEWER,
                f"Review {result.route}{which}",
                "report-reviewer-agent.md",
                inputs,
                "reviewer-result.schema.json",
                brief,
                pictures=paths,
                readable=(files.report, files.bug_report, files.screenshots),
            )
        )
    return jobs


def has_gaps(result: RouteResult) -> bool:
    """Whether the sweep left something on the route for a tester to try.

    A stopped write is no gap, since it would be stopped for a tester too.
    """
    left = result.coverage.left or result.coverage.disabled or result.limits or result.unconfirmed
    return bool(left or result.leads) or not result.is_tested


def captions_of(result: RouteResult) -> dict[str, str]:
    """Returns what led to each screenshot, by file name."""
    captions = {
        node.screenshot: (f"{_STOPPED}; " if node.outcome == "stopped" else "")
        + (f"a real write ({node.note}); " if node.action_result == "written" else "")
        + f"after {path}"
        + (f" ({node.shown})" if node.shown else "")
        for path, node in _with_paths(result.actions)
        if node.screenshot
    }
    for finding in (*result.leads, *result.unconfirmed, *result.findings):
        if finding.screenshot and finding.steps:
            steps = ", ".join(each.describe() for each in finding.steps[-4:])
            captions.setdefault(finding.screenshot.rpartition("/")[2], f"after {steps}")
    return captions | (result.tester.screenshots if result.tester else {})


def routine_pictures(result: RouteResult) -> dict[str, bool]:
    """The sweep's pictures of steps that showed no fault, by name: whether each is of any use.

    Another page has a reviewer of its own, and what follows a stopped write is our doing.
    """
    return {
        node.screenshot: node.outcome == "exercised"
        and node.action_result != "no_response"
        and not (node.type == "link" and _has_left(node, result))
        for node in walk_nodes(result.actions)
        if node.screenshot and node.action_result not in ("error", "written")
    } | {"02-toolbar-end.png": True, "07-final-state.png": False}


def _has_left(node: ActionNode, result: RouteResult) -> bool:
    _, is_elsewhere, address = (node.shown or "").rpartition("now at ")
    return bool(is_elsewhere) and not fits(result.route, address.partition("?")[0])


def tester_caption(steps: Sequence[str], *, stopped: bool) -> str:
    return (f"{_STOPPED}; " if stopped else "") + f"after {', '.join(steps[-3:])}"


def _page(result: RouteResult) -> Iterator[str]:
    page = result.page_info
    if result.note:
        yield f"{'note' if result.is_tested else 'the script could not test it'}: {result.note}"
    if page.title:
        yield f"title: {quoted(page.title)}"
    if page.has_table:
        yield f"a table of {page.row_count} rows: {', '.join(map(quoted, page.column_headers))}"
    if page.tabs:
        yield f"tabs: {', '.join(map(quoted, page.tabs))}"
    if result.urls:
        yield f"addresses loaded: {' '.join(map(address_of, result.urls[:_MAX_ADDRESSES]))}"


def _with_paths(nodes: Iterable[ActionNode], path: str = "") -> Iterator[tuple[str, ActionNode]]:
    for node in nodes:
        here = f"{path}{quoted(node.label[:50])}"
        yield here, node
        yield from _with_paths(node.children, f"{here} > ")


def _by_reason(nodes: Sequence[tuple[str, ActionNode]], outcome: Outcome) -> list[str]:
    """Lists untried controls by reason, each control once and the outermost first."""
    labels: dict[str | None, dict[str, str]] = {}
    for path, node in sorted(nodes, key=lambda pair: pair[0].count('" > "')):
        if node.outcome == outcome:
            control = node.label.partition(": ")[0] if node.type == "filter" else node.label
            labels.setdefault(node.note, {}).setdefault(control, path)
    return [
        f"{why}: {', '.join(list(paths.values())[start : start + _PER_LINE])}"
        for why, paths in labels.items()
        for start in range(0, len(paths), _PER_LINE)
    ]


def _used(nodes: Sequence[tuple[str, ActionNode]]) -> list[str]:
    """Lists the used controls, outermost first, so that truncating the list loses only detail."""
    used = [(w, n) for w, n in nodes if n.outcome == "exercised" and n.type != "filter_pair"]
    lines = []
    for path, node in sorted(used, key=lambda pair: pair[0].count('" > "')):
        inside = sum(1 for _ in walk_nodes(node.children))
        followed = (node.action_result or "used").replace("_", " ")
        lines.append(f"{path} ({node.type}): {followed}" + (f", {inside} inside" if inside else ""))
    return lines


def _bugs(result: RouteResult) -> list[Finding]:
    return [each for each in result.findings if each.kind != "accessibility"]


def _known(finding: Finding) -> str:
    last = f", after {finding.steps[-1].describe()}" if len(finding.steps) > 1 else ""
    return f"{finding.title} ({finding.kind}{last}). {finding.detail}"


def _titles(findings: Sequence[Finding]) -> list[str]:
    return [f"{finding.title} (on {finding.route})" for finding in findings]


def _where_shown(finding: Finding, shown_as: Mapping[str, str]) -> str:
    name = shown_as.get((finding.screenshot or "").rpartition("/")[2])
    return f"see {name}" if name else "not among your pictures"


def _caption(picture: ReviewImage, captions: Mapping[str, str]) -> str:
    name = picture.path.name
    baseline = next((text for start, text in _BASELINES.items() if name.startswith(start)), None)
    return f"{name}: {captions.get(name) or baseline or 'not recorded'}"
