"""comment.md: the new findings and the changes of a run, for a pull request."""

from collections.abc import Iterable

from agent_test.model.text import counted, printable
from agent_test.report.changes import comment_lines
from agent_test.report.markdown import document, fenced
from agent_test.report.summary import RunSummary

_MAX_FINDINGS = 20
_MAX_CHANGES = 15
_MAX_ROUTES = 50
_MAX_CHARACTERS = 300  # on a line, which keeps the whole within GitHub's 65,536


def render_comment(summary: RunSummary) -> str:
    new = summary.failing
    noun = "new finding" if summary.comparison else "finding"
    findings = [
        line
        for finding in new[:_MAX_FINDINGS]
        for line in (
            f"[{finding.severity}] {finding.route}: {finding.title}",
            f"- {finding.detail}",
            f"- agent-test replay {finding.id}",
        )
    ]
    changes = summary.changes.open if summary.changes else []
    routes = [f"{route}: {why}" for route, why in summary.chosen.items()]
    is_idle = summary.diff and not summary.total_routes and summary.ending == "done"
    tested = (summary.coverage_sentence(), summary.shortfall, *summary.scope_sentences())
    return document(
        f"### agent-test: {counted(len(new), noun)}"
        + (f", {counted(len(changes), 'change')}" if summary.changes else ""),
        "The changes can affect no route." if is_idle else " ".join(filter(None, tested)),
        "" if summary.ending == "done" else "**The run did not finish.**",
        _code_block(filter(None, (summary.reason, summary.too_little))),
        summary.acted_sentence(),
        _code_block(findings),
        _more(len(new) - _MAX_FINDINGS),
        _code_block([summary.changes.sentence()] if summary.changes else []),
        _code_block(line for each in changes[:_MAX_CHANGES] for line in comment_lines(each)),
        _more(len(changes) - _MAX_CHANGES),
        "Why these routes:" if routes else "",
        _code_block(routes[:_MAX_ROUTES]),
        _more(len(routes) - _MAX_ROUTES),
    )


def _code_block(lines: Iterable[str]) -> str:
    """In a code block, text from a page can mention nobody, link nowhere and load nothing."""
    text = "\n".join(printable(line)[:_MAX_CHARACTERS] for line in lines)
    return fenced("text", text) if text else ""


def _more(number: int) -> str:
    return f"And {number} more in the report." if number > 0 else ""
