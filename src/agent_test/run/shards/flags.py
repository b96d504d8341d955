"""`agent-test merge`: its flags, its last lines and its exit code."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent_test.command import flags
from agent_test.command.flag_set import FlagSet


@dataclass(frozen=True)
class MergeFlags(FlagSet):
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="The --out of each shard.")]
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the whole run's files go.")]
    url: Annotated[
        str | None,
        Option("--url", metavar="BASE", help="Where the app is now. Default: the first shard's."),
    ] = None
    fail_on: flags.FailOnFlag = None
    min_coverage: flags.MinCoverage = None
    baseline: flags.BaselineFile = None


def merge(given: MergeFlags) -> int:
    from agent_test.command.progress import PlainProgress
    from agent_test.config.config import load_config
    from agent_test.run import terminal
    from agent_test.run.request import RunRequest
    from agent_test.run.shards import merge as flow

    config = load_config(Path.cwd())
    request = flow.MergeRequest(
        given.folders, given.out, config, given.url, given.baseline, given.min_coverage
    )
    summaries = flow.merge(request, PlainProgress(sys.stdout))
    for role, summary in summaries.items():
        if role:
            print(f"\nRole: {role}", end="", flush=True)
        again = terminal.resume_command(RunRequest(None, given.out, config))
        terminal.print_summary(summary, again=again)
    fail_on = given.fail_on or config.fail_on or "major"
    return max(terminal.exit_code(summary, fail_on) for summary in summaries.values())
