"""The job that judges a scenario's assertions in prose, each from the page as it was."""

from collections.abc import Mapping, Sequence
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.model.secrets.masking import Masker
from agent_test.scenarios.results import ProseAssertion

AGENT = "browser-qa"
MAX_CLAIMS = 3  # in one job, so that the prompt has room for each one's page

_LINE = 280  # characters: a prompt takes few lines of a section, but long ones


class ProseJudgeJob:
    """Asks a model for a verdict on each of a few assertions in prose."""

    def __init__(self, title: str, claims: Sequence[ProseAssertion], masker: Masker) -> None:
        self._claims, self._masker = dict(enumerate(claims, 1)), masker
        self.job = Job(
            agent=AGENT,
            title=f"Judge {title}",
            template="browser-qa.md",
            inputs={
                "TITLE": title,
                "CLAIMS": [
                    [str(number), claim.says, claim.url, str(claim.picture or "none")]
                    for number, claim in self._claims.items()
                ],
            },
            schema="prose-result.schema.json",
            brief={
                f"The page of claim {number}, as its accessibility tree": _packed(claim.tree)
                for number, claim in self._claims.items()
            },
            pictures=tuple(dict.fromkeys(claim.picture for claim in claims if claim.picture)),
        )

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        given = {each["claim"]: each for each in result["judgments"]}
        if given.keys() != self._claims.keys() or len(result["judgments"]) != len(given):
            raise ResultRejected(
                f"judgments: give one for each of the claims {sorted(self._claims)}."
            )
        for number, claim in self._claims.items():
            claim.verdict = given[number]["verdict"]
            claim.reason = self._masker.text(given[number]["evidence"])

    def give_up(self, reason: str) -> None:
        for claim in self._claims.values():
            claim.reason = f"the agent gave no verdict ({reason})"


def _packed(tree: str) -> list[str]:
    lines: list[str] = []
    for node in (line.strip().removeprefix("- ") for line in tree.splitlines()):
        if node.startswith("/url:"):
            continue
        if lines and len(lines[-1]) + len(node) < _LINE:
            lines[-1] += f" | {node}"
        else:
            lines.append(node)
    return lines
