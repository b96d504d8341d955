"""`agent-test status`: how far a run has come, from its state file alone."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from agent_test.config.output_folder import OutputFolder
from agent_test.model.coverage import Coverage, total_of
from agent_test.model.progress import WorkLeft
from agent_test.model.text import counted, printable
from agent_test.run.options import StatusOptions
from agent_test.run.state.file import CorruptState, meta_of, read_state
from agent_test.run.state.run_state import RunState

_SEVERITIES = ("critical", "major", "minor")  # model.findings would load pydantic


def show_status(options: StatusOptions) -> int:
    status = read_status(options.out)
    if options.as_json:
        print(json.dumps(status, indent=2))
    elif status["phase"] == "not-started":
        print(f"There is no run in {status['out']}. Start one with `agent-test run URL`.")
    else:
        for name, value in _lines(status).items():
            print(f"{name + ':':10}{printable(value)}")
    return 0


def _lines(status: dict[str, Any]) -> dict[str, str]:
    findings = dict(status["findings"])
    total = findings.pop("total")
    rated = ", ".join(f"{count} {severity}" for severity, count in findings.items())
    tested = status["total_routes"] - status["pending"] - status["not_testable"]
    incomplete = f" ({status['incomplete']} incomplete)" if status["incomplete"] else ""
    coverage = Coverage(**{k: n for k, n in status["coverage"].items() if k != "controls"})
    reason = status.get("blocked_reason")
    lines = {
        "App": status["base_url"],
        **({"Shard": status["shard"]} if "shard" in status else {}),
        "Phase": status["phase"] + (f": {reason}" if reason else ""),
        "Routes": f"{tested} of {status['total_routes']} tested{incomplete}, "
        f"{status['pending']} pending, {status['not_testable']} could not be tested",
        "Controls": coverage.sentence(),
        **({"Left": WorkLeft(**status["left"]).sentence()} if "left" in status else {}),
        "Findings": f"{total} ({rated})" if total == sum(findings.values()) else str(total),
        "Updated": status["last_updated"],
    }
    if status["report"]:
        lines["Report"] = status["report"] + ("" if status["phase"] == "done" else " (partial)")
    return lines


def read_status(out: Path) -> dict[str, Any]:
    folder = OutputFolder(out)
    state = read_state(folder.state)
    if state is None:
        return {"phase": "not-started", "out": str(folder.root)}
    has_report = folder.final_report.is_file()
    return meta_of(state) | {
        "phase": state.phase(has_report=has_report),
        "out": str(folder.root),
        "not_testable": sum(route.could_not_be_tested for route in state.routes.values()),
        "incomplete": sum(route.status == "incomplete" for route in state.routes.values()),
        "coverage": total_of(route.coverage for route in state.routes.values()).figures(),
        "findings": _count_findings(state),
        "report": str(folder.final_report) if has_report else None,
    }


def read_progress(folder: OutputFolder) -> tuple[str, str]:
    """The phase, and how far the phase that is under way has come."""
    try:
        state = read_state(folder.state)
    except CorruptState:
        state = None
    if state is None or not state.routes:
        return state.phase(has_report=False) if state else "discovery", "0 of 0 routes"
    left = {
        " swept": state.in_group("pending"),
        " tested": state.due("tester"),
        " reviewed": state.due("review"),
    }
    verb, routes = next(((verb, due) for verb, due in left.items() if due), ("", []))
    done = f"{len(state.routes) - len(routes)} of {counted(len(state.routes), 'route')}{verb}"
    if state.left:
        done += f". {state.left.sentence()}"
    return state.phase(has_report=folder.final_report.is_file()), done


def _count_findings(state: RunState) -> dict[str, int]:
    """`total` also holds the original's bugs, whose severity its state does not give."""
    worst: dict[str, str] = {}
    unrated = 0
    for route in state.routes.values():
        findings, bugs = route.counts.get("findings"), route.counts.get("bugs_count")
        if isinstance(findings, dict):
            for id_, severity in findings.items():
                if severity in _SEVERITIES:
                    worst[id_] = min(severity, worst.get(id_, "minor"), key=_SEVERITIES.index)
        elif isinstance(bugs, int):
            unrated += bugs
    counts = Counter(worst.values())
    return {name: counts[name] for name in _SEVERITIES} | {"total": len(worst) + unrated}
