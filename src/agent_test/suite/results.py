"""What a suite's run shows the user: the plan to approve, and the result for a target."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from agent_test.command.base import DONE, FINDINGS, INCOMPLETE
from agent_test.model.text import counted, indented, printable
from agent_test.suite.records import SuitePlan
from agent_test.suite.verdict import ResultsByLanguage, SuiteVerdict, verdict_table

_ERROR_LINES = 6


@dataclass(frozen=True)
class Proposal:
    """A plan that waits for a person's yes. They may edit its file before they answer."""

    plan: SuitePlan
    path: Path
    destructive: Mapping[str, str]  # the verb, by the title of a scenario that uses it
    edit_first: bool

    def lines(self) -> Iterator[str]:
        for stage in self.plan.stages:
            yield f"{printable(stage.title)}:"
            for scenario in (each for each in self.plan.scenarios if each.stage == stage.id):
                verb = self.destructive.get(scenario.title)
                writes = scenario.recording and scenario.recording.writes
                remark = f"  [destructive: {verb}]" if verb else "  [changes data]" * bool(writes)
                yield f"  {printable(scenario.title + remark)}"
        size = counted(len(self.plan.scenarios), "scenario")
        yield f"{size}. {'Edit' if self.edit_first else 'You may edit'} {self.path} now."


ApprovePlan = Callable[[Proposal], bool]


def not_approved(proposal: Proposal, *, was_asked: bool) -> "TargetResult":
    go_on = f"repeat the command with --plan {shlex.quote(str(proposal.path))}"
    why = "The plan was declined" if was_asked else "No one is here to approve the plan"
    size = counted(len(proposal.plan.scenarios), "scenario")
    return TargetResult("aborted", f"{why}. To generate its {size} after all, {go_on}")


@dataclass(frozen=True)
class TargetResult:
    """How a `suite` command ended for one target."""

    status: Literal["explored", "planned", "aborted", "generated", "pass", "fail"]
    summary: str
    verdict: SuiteVerdict | None = None
    results: ResultsByLanguage = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)  # why, by the scenario's id
    bugs: Mapping[str, str] = field(default_factory=dict)  # that kept scenarios from being recorded

    @property
    def exit_code(self) -> int:
        return {"fail": FINDINGS, "aborted": INCOMPLETE}.get(self.status, DONE)

    def lines(self) -> Iterator[str]:
        results = (result for each in self.results.values() for result in each)
        # Tests that share a page object share the diff of its repair.
        for diff in dict.fromkeys(diff for result in results for diff in result.repairs):
            yield from map(indented, diff.splitlines())
        yield from self.problem_lines()
        if self.verdict:
            yield verdict_table([self.verdict])
        yield printable(self.summary)

    def problem_lines(self) -> Iterator[str]:
        for name, reason in self.left_out.items():
            if name not in self.bugs:
                yield printable(f"Not generated: {name}: {reason}")
        for name, reason in self.bugs.items():
            yield printable(f"BUG {name}: {reason}")
        for language, results in self.results.items():
            for result in (each for each in results if each.status in ("failed", "flaky")):
                yield printable(f"{result.status.upper()} {result.id} ({language})")
                lines = list(filter(None, map(printable, result.error.splitlines())))
                yield from (f"  {line}" for line in lines[:_ERROR_LINES])
