"""The one report of a run with roles: who can get what, and the bugs that each role met."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_test.config.files import write_json, write_text
from agent_test.model.findings import Finding
from agent_test.model.offers import ACCESS, MEANINGS, Access, AccessRecord
from agent_test.model.results import RouteResult
from agent_test.model.text import counted, markdown
from agent_test.report.html_report import render_page
from agent_test.report.markdown import NONE, document, field_list, section, table
from agent_test.report.merging import merge_results
from agent_test.report.pictures import embedded
from agent_test.report.priority import by_priority


@dataclass(frozen=True)
class RolesReport:
    """`known` has the ids of the baseline."""

    record: AccessRecord
    results: Mapping[str, Sequence[RouteResult]]  # by role
    known: frozenset[str]
    folder: Path

    @property
    def new_findings(self) -> list[Finding]:
        return [e for e in self.record.findings if e.counts and e.id not in self.known]

    @property
    def rows(self) -> list[tuple[str, list[Access]]]:
        """Those with a leak first, then routes, then requests."""
        roles = self.record.roles
        rows = [
            (line, [cells.get(role, "not tried") for role in roles])
            for line, cells in self.record.table.items()
        ]
        return sorted(rows, key=lambda row: ("leak" not in row[1], row[0]))

    @property
    def bugs(self) -> list[tuple[Finding, list[str]]]:
        """Each with the roles that met it."""
        bugs: dict[str, tuple[Finding, list[str]]] = {}
        for role, results in self.results.items():
            for finding in (each for each in merge_results(results)[0] if each.counts):
                bugs.setdefault(finding.id, (finding, []))[1].append(role)
        return [bugs[each.id] for each in by_priority(finding for finding, _ in bugs.values())]

    def sentence(self) -> str:
        record, leaks = self.record, sum(each.counts for each in self.record.findings)
        text = f"Roles: {counted(leaks, 'permission fault')}"
        text += f" in a table of {len(record.table)} routes and requests."
        return f"{text} The check did not finish. {record.reason}" if record.reason else text


def write_roles_report(report: RolesReport) -> None:
    write_json(report.folder / "findings.json", report.record.model_dump())
    write_text(report.folder / "REPORT.md", _markdown(report))
    page = render_page(
        "roles.html",
        scripts=["pictures.js"],
        paths=[report.folder],
        report=report,
        meanings={each: MEANINGS[each] for each in ACCESS},
        embedded=embedded,
    )
    write_text(report.folder / "report.html", page)


def _markdown(report: RolesReport) -> str:
    faults = [
        section(
            f"### {markdown(each.title)}",
            field_list(
                {"Severity": each.severity, "Actual": each.detail, "Expected": each.expected}
                | {"Finding": each.id, "Screenshot": each.screenshot or "none"}
                | ({"Ignored": each.ignored} if each.ignored else {})
            ),
        )
        for each in report.record.findings
    ]
    bugs = [(e.severity, e.title, e.route, ", ".join(roles), e.id) for e, roles in report.bugs]
    return document(
        "# Agent Test — All Roles",
        markdown(report.sentence()),
        section("## Permission Faults", *(faults or [NONE])),
        section(
            "## Routes by Role",
            table(("Route", *report.record.roles), [(line, *cells) for line, cells in report.rows]),
            field_list(dict(MEANINGS.items())),
        ),
        section("## Bugs", table(("Severity", "Bug", "Route", "Roles", "Id"), bugs) or NONE),
    )
