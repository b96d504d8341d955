"""Scores the record of a run against an app's known bugs and its findings' labels."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Json = dict[str, Any]
TITLES = (
    *("App", "Signed in", "Routes", "Controls exercised", "Left", "Controls a second"),
    *("First report, s", "Seconds", "Peak GB", "Known bugs found", "Findings", "Real"),
    *("False critical", "Unlabelled", "Data written"),
)


def _shows(finding: Json, bug: Json) -> bool:
    signal, text = bug["signal"], f"{finding['url']} {finding['title']} {finding['detail']}"
    return signal.get("kind") in (None, finding["kind"]) and bool(re.search(signal["regex"], text))


def scored(record: Json, bugs: Sequence[Json], labels: Mapping[str, Json]) -> Json:
    """A finding that shows a known bug is real, unless its label says otherwise."""
    findings = []
    for finding in record["findings"]:
        label = labels.get(finding["id"], {})
        shown = [
            bug["id"] for bug in bugs if bug["id"] == label.get("known") or _shows(finding, bug)
        ]
        real = label.get("real", True if shown else None)
        verdict = {"real": real, "reason": label.get("reason"), "known": shown if real else []}
        findings.append(finding | verdict)
    found = {name for finding in findings for name in finding["known"]}
    known = {bug["id"]: bug["id"] in found for bug in bugs}
    return record | {"findings": findings, "known_bugs": known}


def share_real(findings: Sequence[Json]) -> str:
    """Of those that have a label."""
    labels = [finding["real"] for finding in findings if finding["real"] is not None]
    return f"{sum(labels)} of {len(labels)} ({sum(labels) / len(labels):.0%})" if labels else "-"


def cells(result: Json) -> tuple[object, ...]:
    findings, known, first = result["findings"], result["known_bugs"], result["first_report"]
    return (
        result["app"],
        {True: "yes", False: "NO", None: "-"}[result["signed_in"]],
        f"{result['routes']} of {result['total_routes']}",
        result["coverage"].get("exercised", 0),
        result["coverage"].get("left", "-"),
        f"{result['distinct_controls'] / result['seconds']:.1f}",
        "never" if first is None else f"{first:.0f}",
        f"{result['seconds']:.0f}",
        f"{result['peak_bytes'] / 2**30:.1f}",
        f"{sum(known.values())} of {len(known)}",
        len(findings),
        share_real(findings),
        sum(each["real"] is False and each["severity"] == "critical" for each in findings),
        sum(each["real"] is None for each in findings),
        "YES" if result["written"] or result["counted_writes"] else "no",
    )


def finding_lines(result: Json) -> list[str]:
    words = {True: "real", False: "FALSE", None: "UNLABELLED"}
    return [
        f"{words[each['real']]} {each['id']} {each['severity']}: {each['title']}\n"
        f"  {each['url']}\n  {each['screenshot'] or 'no screenshot'}"
        for each in result["findings"]
    ]
