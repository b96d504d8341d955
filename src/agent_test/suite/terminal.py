"""`agent-test suite` at a terminal or in CI: its question, its last lines and its exit code."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent_test.command.interrupts import run_cancellable, waiting_for_user
from agent_test.command.progress import PlainProgress, progress_on
from agent_test.model.errors import AgentTestError, BadInput, Blocked
from agent_test.model.text import counted, indented, printable
from agent_test.run.terminal_questions import at_terminal
from agent_test.suite.agents.stages import choose_agents
from agent_test.suite.flags import SuiteFlags, ValidateFlags
from agent_test.suite.plan.files import read_plan
from agent_test.suite.request import Command, Proposal, SuiteRequest, TargetResult
from agent_test.suite.run import run_target
from agent_test.suite.targets.project import load_project
from agent_test.suite.verdict import SuiteVerdict, verdict_table

FAILED = 1
_ERROR_LINES = 6


def run(command: Command, given: SuiteFlags) -> int:
    request = given.request(command)
    if command != "explore" and not given.no_model:
        request = replace(request, agents=choose_agents(request.project, request.target))
    outcome = _wait(request)
    print("", *closing_lines(outcome), sep="\n")
    return exit_code(outcome)


def validate(given: ValidateFlags) -> int:
    """A target that cannot be run does not keep the others from it."""
    project = load_project(Path.cwd(), given.config)
    names = given.targets or [target.name for target in project.targets]
    if not names:
        raise BadInput(f"There is no target to validate. {project.why_no_targets()}")
    requests = [SuiteFlags.widened(given, target=name).request("validate") for name in names]
    verdicts, code = [], 0
    for request in requests:
        try:
            outcome = _wait(request)
        except AgentTestError as error:
            print(*map(printable, str(error).splitlines()), sep="\n", file=sys.stderr)
            verdicts.append(
                SuiteVerdict(request.target.name, "fail", notes=["it could not be run"])
            )
            code = max(code, error.exit_code)
            continue
        assert outcome.verdict is not None
        for line in _troubles(outcome):
            print(line)
        verdicts.append(outcome.verdict)
        code = max(code, exit_code(outcome))
    print("", verdict_table(verdicts), sep="\n")
    return code


def exit_code(outcome: TargetResult) -> int:
    return {"fail": FAILED, "aborted": Blocked.exit_code}.get(outcome.status, 0)


def closing_lines(outcome: TargetResult) -> Iterator[str]:
    yield from _repairs(outcome)
    yield from _troubles(outcome)
    if outcome.verdict:
        yield verdict_table([outcome.verdict])
    yield printable(outcome.summary)


def _repairs(outcome: TargetResult) -> Iterator[str]:
    """Tests that share a page object share its diff."""
    results = (result for each in outcome.results.values() for result in each)
    for diff in dict.fromkeys(diff for result in results for diff in result.repairs):
        yield from map(indented, diff.splitlines())


def _troubles(outcome: TargetResult) -> Iterator[str]:
    for name, reason in outcome.left_out.items():
        if name not in outcome.bugs:
            yield printable(f"Not generated: {name}: {reason}")
    for name, reason in outcome.bugs.items():
        yield printable(f"BUG {name}: {reason}")
    for language, results in outcome.results.items():
        for result in (each for each in results if each.status in ("failed", "flaky")):
            yield printable(f"{result.status.upper()} {result.id} ({language})")
            lines = list(filter(None, map(printable, result.error.splitlines())))
            yield from (f"  {line}" for line in lines[:_ERROR_LINES])


def _wait(request: SuiteRequest) -> TargetResult:
    progress = progress_on(sys.stdout)
    confirm = partial(_confirm, progress) if at_terminal() else None
    try:
        return run_cancellable(run_target(request, progress, confirm))
    finally:
        progress.pause()


def proposal_lines(proposal: Proposal) -> Iterator[str]:
    plan = proposal.plan
    for stage in plan.stages:
        yield f"{printable(stage.title)}:"
        for scenario in (each for each in plan.scenarios if each.stage == stage.id):
            verb = proposal.destructive.get(scenario.title)
            writes = scenario.recording and scenario.recording.writes
            remark = f"  [destructive: {verb}]" if verb else "  [changes data]" if writes else ""
            yield f"  {printable(scenario.title + remark)}"
    size = counted(len(plan.scenarios), "scenario")
    yield f"{size}. {'Edit' if proposal.edit_first else 'You may edit'} {proposal.path} now."


def _confirm(progress: PlainProgress, proposal: Proposal) -> bool:
    progress.pause()
    plan, say = proposal.plan, partial(print, file=sys.stderr, flush=True)
    say(*proposal_lines(proposal), sep="\n")
    while True:
        with waiting_for_user():
            say("Generate the tests? [y/N]: ", end="")
            if input().strip().lower() not in ("y", "yes"):
                return False
        try:
            read_plan(proposal.path, plan.target)
        except BadInput as error:
            say(printable(str(error)))
        else:
            return True
