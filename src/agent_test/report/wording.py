"""What every report says about a finding, in the same words."""

import re
import shlex
from pathlib import Path

from agent_test.model.findings import API, Finding
from agent_test.report.step_words import in_words

_PROOFS = {
    "check": "It showed again in a fresh browser.",
    "text": "The text that the agent cited showed again in a fresh browser. That it is wrong is "
    "the agent's judgment.",
    "steps": "Its steps were taken again in a fresh browser. The fault is the agent's judgment.",
}


_ONCE = "It was seen once. A write is repeated only by `replay`."


def describe_proof(finding: Finding) -> str:
    if finding.source == API:
        return "It showed again when its requests were repeated." if finding.proof else _ONCE
    if finding.way and not finding.recipe:
        return "It was seen once. A write is replayed only with --sandbox."
    if finding.proof:
        return _PROOFS[finding.proof.by]
    if finding.source in ("tester", "reviewer"):
        return "An agent's judgment, which was not replayed."
    if finding.kind == "accessibility":
        return "Found by axe-core."
    return _PROOFS["check"]


def replay_command(finding: Finding, out: Path | None = None) -> str:
    words = ["agent-test", "replay", finding.id, *_out_flag(out)]
    return shlex.join(
        words + ["--sandbox" if finding.recipe else "--safe-to-mutate"] * finding.writes
    )


def accept_command(change_id: str, out: Path) -> str:
    return shlex.join(["agent-test", "accept", change_id, *_out_flag(out)])


def _out_flag(out: Path | None) -> list[str]:
    return ["--out", relative_to_cwd(out)] if out and relative_to_cwd(out) != "." else []


def relative_to_cwd(path: Path) -> str:
    here = Path.cwd().resolve()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


def describe_finding(finding: Finding) -> str:
    """The finding in plain text, for a CI system to show."""
    steps = (f"{number}. {in_words(step)}" for number, step in enumerate(finding.steps, 1))
    lines = [
        finding.detail,
        f"Expected: {finding.expected}" if finding.expected else "",
        f"Routes: {', '.join(finding.routes[:10] or [finding.route])}",
        *steps,
        f"Screenshot: {finding.screenshot}" if finding.screenshot else "",
        f"Replay: {replay_command(finding)}" if finding.steps else "",
    ]
    return "\n".join(filter(None, lines))


def legible(text: str) -> str:
    """Keeps lines and tabs, and nothing that XML forbids or that reorders text."""
    unfit = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(unfit, "\ufffd", text.replace("\r\n", "\n"))
