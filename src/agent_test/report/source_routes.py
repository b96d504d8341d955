"""The parts of the final report that come of `--source` and `--diff`."""

from agent_test.report.markdown import bullets, section, table
from agent_test.report.summary import RunSummary


def chosen_routes(summary: RunSummary) -> str:
    rows = sorted(summary.chosen.items()) if summary.diff else []
    return section("### Routes Chosen by the Diff", table(("Route", "Why"), rows))


def unlinked_routes(summary: RunSummary) -> str:
    return section("### Routes That No Link Was Seen To", bullets(summary.unlinked))
