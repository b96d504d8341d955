"""The flags of `browser-test`."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent_test.cli import flags
from agent_test.cli.run_flags import FlagSet


class Driver(StrEnum):
    built_in = "built-in"
    agent_browser = "agent-browser"


Words = Annotated[
    list[str] | None,
    Argument(metavar="URL PROMPT", help="The app, and what to check, in plain words."),
]
RunId = Annotated[str | None, Option("--run", metavar="RUN_ID", help="Go on with this run.")]
NoQuestions = Annotated[
    bool, Option("--yes", "-y", help="Ask nothing. This confirms no write: the run is read-only.")
]
SafeToMutate = Annotated[
    bool, Option("--safe-to-mutate", help="Make the plan's writes without asking.")
]
ConfirmWrites = Annotated[
    str | None,
    Option(
        "--confirm-writes", metavar="TOKEN", help="The user's yes to the writes that were shown."
    ),
]
ReadOnly = Annotated[bool, Option("--read-only", help="End each case before its first write.")]
Cancel = Annotated[bool, Option("--cancel", help="Run nothing of the plan.")]
AllowWritesToHost = Annotated[
    bool, Option("--allow-host", help="Let writes go to hosts that are not local or staging.")
]
DriverFlag = Annotated[
    Driver | None, Option("--driver", help="What clicks and types. Default: built-in.")
]
ForHost = Annotated[
    bool, Option("--json", help="For a host such as Claude Code: reply as `next` does.")
]


@dataclass(frozen=True)
class CaseFlags(FlagSet):
    words: Words = None
    out: flags.Out = Path()
    run: RunId = None
    yes: NoQuestions = False
    safe_to_mutate: SafeToMutate = False
    confirm_writes: ConfirmWrites = None
    read_only: ReadOnly = False
    cancel: Cancel = False
    allow_host: AllowWritesToHost = False
    login_url: flags.LoginUrl = None
    storage_state: flags.StorageState = None
    env_file: flags.EnvFile = None
    insecure: flags.Insecure = False
    proxy: flags.Proxy = None
    driver: DriverFlag = None
    model: flags.Models = None
    max_usd: flags.MaxUsd = None
    headed: flags.Headed = False
    as_json: ForHost = False
    reclaim: flags.Reclaim = False
    stop: flags.Stop = False
    wait: flags.Wait = 90.0
    conversation: flags.Conversation = None
