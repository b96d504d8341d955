"""The pieces that the Markdown reports share. They escape the text that they are given."""

import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from agent_test.codegen.finding_test import path_of_test
from agent_test.model.findings import Finding
from agent_test.model.text import markdown
from agent_test.report.route_json import location_of
from agent_test.report.step_words import in_words
from agent_test.report.wording import describe_proof, replay_command

NONE = "None"


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def section(heading: str, *blocks: str) -> str:
    """Nothing at all, if no block holds anything."""
    return "\n\n".join([heading, *filter(None, blocks)]) if any(blocks) else ""


def header_lines(fields: Mapping[str, object]) -> str:
    return "\n\n".join(f"**{name}:** {markdown(str(value))}" for name, value in fields.items())


def field_list(fields: Mapping[str, object]) -> str:
    return "\n".join(f"- **{name}:** {markdown(str(value))}" for name, value in fields.items())


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {markdown(item)}" for item in items)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return table_of_markup(columns, [[markdown(str(cell)) for cell in row] for row in rows])


def table_of_markup(columns: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    """For cells that are escaped already."""
    lines = [columns, ["---"] * len(columns), *body] if body else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def fenced(language: str, text: str) -> str:
    """A code block that no run of backticks in the text can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def finding_fields(finding: Finding, *, first: Mapping[str, str], folder: bool) -> str:
    """`folder`: show the screenshot's whole path, and not only its name."""
    screenshot = "none"
    if finding.screenshot:
        shown = finding.screenshot if folder else finding.screenshot.rpartition("/")[2]
        screenshot = f"[{markdown(shown)}](../{quote(finding.screenshot, errors='replace')})"
    sources = {"tester": "tester-reported", "reviewer": "reviewer-found"}
    lines = [
        field_list({**first, "Location": location_of(finding)}),
        f"- **Screenshot:** {screenshot}",
        field_list(
            {
                "Description": finding.title,
                "Expected": finding.expected or "No error.",
                "Actual": finding.detail,
                "Source": sources.get(finding.source, finding.source),
                "Finding": finding.id,
                "URL": finding.url,
            }
        ),
    ]
    if test := path_of_test(finding):
        name = test.rpartition("/")[2]
        lines.append(
            field_list({"Replay": replay_command(finding), "Proof": describe_proof(finding)})
        )
        if finding.counts:
            lines.append(f"- **Test:** [{markdown(name)}](tests/{name})")
    if finding.dispute:
        lines.append(field_list({"Disputed by a reviewer": finding.dispute}))
    if finding.steps:
        lines.append("- **Steps:**")
        lines += [f"  {n}. {markdown(in_words(step))}" for n, step in enumerate(finding.steps, 1)]
    return "\n".join(lines)
