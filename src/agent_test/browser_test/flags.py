"""The flags of `browser-test`."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent_test.command import consent_flags, flags
from agent_test.command.flag_set import HostFlags


class Driver(StrEnum):
    built_in = "built-in"
    agent_browser = "agent-browser"


Words = Annotated[
    list[str] | None,
    Argument(metavar="URL PROMPT", help="The app, and what to check, in plain words."),
]
NoQuestions = Annotated[
    bool, Option("--yes", "-y", help="Ask nothing. This confirms no write: the run is read-only.")
]
SafeToMutate = Annotated[
    bool, Option("--safe-to-mutate", help="Make the plan's writes without asking.")
]
ReadOnly = Annotated[bool, Option("--read-only", help="End each case before its first write.")]
Cancel = Annotated[bool, Option("--cancel", help="Run nothing of the plan.")]
DriverFlag = Annotated[
    Driver | None, Option("--driver", help="What clicks and types. Default: built-in.")
]


@dataclass(frozen=True)
class CaseFlags(HostFlags):
    words: Words = None
    out: flags.Out = Path()
    run: consent_flags.RunId = None
    yes: NoQuestions = False
    safe_to_mutate: SafeToMutate = False
    confirm_writes: consent_flags.ConfirmWrites = None
    read_only: ReadOnly = False
    cancel: Cancel = False
    allow_host: consent_flags.AllowWritesToHost = False
    login_url: flags.LoginUrl = None
    storage_state: flags.StorageState = None
    env_file: flags.EnvFile = None
    insecure: flags.Insecure = False
    proxy: flags.Proxy = None
    driver: DriverFlag = None
    model: flags.Models = None
    max_usd: flags.MaxUsd = None
    headed: flags.Headed = False
    as_json: flags.ForHost = False
