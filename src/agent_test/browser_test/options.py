"""The options of `browser-test`."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent_test.command import consent, flags
from agent_test.command.flags import (
    BrowserOptions,
    ModelOptions,
    NetworkOptions,
    SignInOptions,
    StartOptions,
)
from agent_test.command.options import ONE_OFF, Only
from agent_test.hosts.options import ForHost, HostedOptions


class Driver(StrEnum):
    """The values of `--driver`."""

    built_in = "built-in"
    agent_browser = "agent-browser"


@dataclass(frozen=True)
class BrowserTestOptions(HostedOptions):
    """Check what you ask in plain words. It writes only what you confirm."""

    words: Annotated[
        list[str] | None,
        Argument(metavar="URL PROMPT", help="The app, and what to check, in plain words."),
    ] = None
    out: flags.Out = Path()
    run: consent.RunId = None
    yes: Annotated[
        bool,
        Option("--yes", "-y", help="Ask nothing. This confirms no write: the run is read-only."),
    ] = False
    safe_to_mutate: Annotated[
        bool, Option("--safe-to-mutate", help="Make the plan's writes without asking."), ONE_OFF
    ] = False
    app: StartOptions = field(default_factory=StartOptions)
    confirm_writes: consent.ConfirmWrites = None
    read_only: Annotated[
        bool, Option("--read-only", help="End each case before its first write.")
    ] = False
    cancel: Annotated[bool, Option("--cancel", help="Run nothing of the plan."), ONE_OFF] = False
    allow_host: consent.AllowWritesToHost = False
    sign_in: SignInOptions = field(default_factory=SignInOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    driver: Annotated[
        Driver | None, Option("--driver", help="What clicks and types. Default: built-in.")
    ] = None
    agents: ModelOptions = field(default_factory=ModelOptions)
    browser: Annotated[BrowserOptions, Only("headed")] = field(default_factory=BrowserOptions)
    as_json: ForHost = False
