"""The output of `agent-test status`."""

import json
from pathlib import Path
from typing import Any

from agent_test.model.coverage import Coverage
from agent_test.model.text import printable
from agent_test.run.status import read_status


def show_status(out: Path, *, as_json: bool) -> None:
    status = read_status(out)
    if as_json:
        print(json.dumps(status, indent=2))
    elif status["phase"] == "not-started":
        print(f"There is no run in {status['out']}. Start one with `agent-test run URL`.")
    else:
        for name, value in _lines(status).items():
            print(f"{name + ':':10}{printable(value)}")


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
        "Findings": f"{total} ({rated})" if total == sum(findings.values()) else str(total),
        "Updated": status["last_updated"],
    }
    if status["report"]:
        lines["Report"] = status["report"] + ("" if status["phase"] == "done" else " (partial)")
    return lines
