"""Rewrites a plan.md of aidlc-testagent in our layout, so that one parser reads both."""

import re
from collections.abc import Iterator, Sequence

_GRADES = re.compile(r"- \*\*Layer:\*\* \w+ · \*\*Priority:\*\* (.*)")
_STAGE = re.compile(r"## .*\(`(\w+)`\)")
_TITLE = re.compile(r"(### .*?) +`([\w-]+)`")
_TRACES = "- **Traces to:**"


def in_our_layout(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number in the file. A plan of ours passes unchanged."""
    if not any(map(_GRADES.fullmatch, lines)):
        yield from enumerate(lines, 1)
        return
    above_steps = False
    for number, line in enumerate(lines, 1):
        if line.startswith("#") or line == "- **Steps:**":
            above_steps = False
        if found := _STAGE.fullmatch(line):
            yield number, f"## {found[1]}"
        elif found := _TITLE.fullmatch(line):
            yield from ((number, found[1]), (number, f"- Id: {found[2]}"))
        elif found := _GRADES.fullmatch(line):
            above_steps = True
            yield number, f"- Priority: {found[1]}"
        elif line.startswith(_TRACES):
            traces = re.findall(r"(\w+):`([^`]*)`", line)
            yield number, f"- Traces to: {'; '.join(map(' '.join, traces))}"
        elif above_steps and not line.startswith("- **"):
            yield number, line.removeprefix("- ")  # the description
        elif line != "- **Steps:**":
            yield number, line
