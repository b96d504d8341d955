"""The order in which to fix findings."""

from collections.abc import Iterable

from agent_test.model.findings import SEVERITIES, Finding, Kind

# Data is lost or shown to the wrong user, or the page cannot be used at all.
_WORST: set[Kind] = {
    "access",
    "failed-write",
    "hang",
    "blank-page",
    "error-screen",
    "redirect-loop",
    "dialog-trap",
    "stuck-loading",
}
# The user still gets the job done.
_MILDEST: set[Kind] = {"console-error", "slow", "broken-image", "bad-text", "layout", "visual"}


def by_priority(findings: Iterable[Finding]) -> list[Finding]:
    """By severity, then harm, then the number of routes, then the fewest steps."""
    return sorted(findings, key=_rank)


def _rank(finding: Finding) -> tuple[int, bool, int, int, int]:
    return (
        SEVERITIES.index(finding.severity),
        finding.dispute is not None,
        0 if finding.kind in _WORST else 2 if finding.kind in _MILDEST else 1,
        -len(finding.routes),
        len(finding.steps),
    )
