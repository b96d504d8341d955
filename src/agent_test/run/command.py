"""`agent-test run` at a terminal or in CI: its last lines and its exit code."""

import json
import shlex
import sys
from collections.abc import Sequence

from agent_test.command.base import DONE, FINDINGS, INCOMPLETE, Context, TerminalCommand
from agent_test.command.prompt import Prompt
from agent_test.model.errors import INTERRUPTED
from agent_test.model.findings import SEVERITIES
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import printable
from agent_test.report.changes import terminal_lines
from agent_test.report.coverage import limit_lines
from agent_test.report.summary import RunSummary
from agent_test.run import allow_rules
from agent_test.run.options import RunOptions
from agent_test.run.pipeline import RoleRun, run_roles
from agent_test.run.questions import Questions, TerminalQuestions

_LIMITS_SHOWN = 12


class RunCommand(TerminalCommand[RunOptions, Questions, list[RoleRun]]):
    """`agent-test run`. Its flow is in `pipeline.py`."""

    name = "run"
    out_selects_role = True

    def terminal_questions(self, prompt: Prompt) -> Questions:
        return TerminalQuestions(prompt)

    async def run(self, options: RunOptions, context: Context[Questions]) -> list[RoleRun]:
        return await run_roles(options, context)

    def show(self, result: list[RoleRun], options: RunOptions, context: Context[Questions]) -> int:
        for each in result:
            if role := each.context.config.role_name:
                print(f"\nRole: {role}", end="", flush=True)
            if options.yes or context.ask is None:
                _print_offers(each)
            print_summary(each.summary, again=resume_command(options))
        fail_on = options.fail.fail_on or context.config.fail_on
        codes = [exit_code(each.summary, fail_on) for each in result]
        if report := result[-1].of_all_roles:
            print(f"\n{printable(report.sentence())}\nAll roles: {report.folder / 'report.html'}")
            fails = any(each.severity in _failing(fail_on) for each in report.new_findings)
            codes.append(INCOMPLETE if report.record.reason else FINDINGS if fails else DONE)
        return max(codes)


def _failing(fail_on: str | None) -> Sequence[str]:
    fail_on = fail_on or "major"
    return SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on in SEVERITIES else ()


def exit_code(summary: RunSummary, fail_on: str | None) -> int:
    if summary.ending == "interrupted":
        return INTERRUPTED
    if summary.ending != "done":
        return INCOMPLETE
    has_bugs = any(finding.severity in _failing(fail_on) for finding in summary.failing)
    if has_bugs or summary.shortfall or summary.failing_changes:
        return FINDINGS
    nothing_was_due = (summary.diff or summary.share) and not summary.total_routes
    changes = summary.changes
    if changes and not nothing_was_due and (changes.routes_left or changes.is_empty):
        return INCOMPLETE
    return (
        DONE if (summary.has_tested and not summary.too_little) or nothing_was_due else INCOMPLETE
    )


def print_summary(summary: RunSummary, *, again: str | None) -> None:
    """`again` is the command that resumes the run."""
    if summary.reason:
        lines = f"{'Blocked: ' if summary.ending == 'blocked' else ''}{summary.reason}".splitlines()
        lines += [f"What was tested is kept. To resume: {again}"] if again else []
        print("", *map(printable, lines), sep="\n", file=sys.stderr, flush=True)
    if summary.too_little:
        print(f"\n{printable(summary.too_little)}", file=sys.stderr, flush=True)
    if limits := limit_lines(summary.limits_hit):
        more = len(limits) - _LIMITS_SHOWN
        limits[_LIMITS_SHOWN:] = [f"and {more} more, in the report"] if more > 0 else []
        print("\nLimits hit:", *map(printable, limits), sep="\n  ")
    if summary.changes and summary.changes.open:
        print("\nChanges:", *terminal_lines(summary.changes), sep="\n  ")
    print(f"\nTo read in a browser: {summary.report.with_name('report.html')}")
    print(*summary.sentences(), sep="\n")
    print(f"{'Report' if summary.ending == 'done' else 'Partial report'}: {summary.report}")


def resume_command(options: RunOptions) -> str:
    """It repeats the flags that a resumed run needs, and does not remember."""
    out = str(options.out)
    words = ["agent-test run"]
    if out != ".":
        words.append(f'--out "{out}"' if " " in out else f"--out {out}")
    words += [f"--role {name}" for name in options.role or ()]
    app = options.app
    if app.start:
        # In double quotes, the user's shell would expand a variable that is meant for the app's.
        quoted = json.dumps(app.start, ensure_ascii=False)
        words.append(f"--start {shlex.quote(app.start) if '$' in app.start else quoted}")
    if app.database:
        words.append(f"--database {shlex.quote(Masker().text(app.database))}")
    words += ["--sandbox"] * app.sandbox + ["--no-sandbox"] * app.no_sandbox
    words += ["--no-journeys"] * options.no_journeys
    if options.cluster:
        words.append(f"--cluster {options.cluster}")
    if options.safe_to_mutate:
        words.append("--safe-to-mutate")
    if options.allow_host:
        words.append("--allow-host")
    return " ".join(words)


def _print_offers(done: RoleRun) -> None:
    if offers := done.offers:
        lines = (f"  --allow-read {offer.key}  {printable(offer.describe())}" for offer in offers)
        print("", allow_rules.introduction(offers), *lines, sep="\n", file=sys.stderr, flush=True)
