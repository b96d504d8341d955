"""The options of `scenario`."""

from dataclasses import dataclass, field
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
from agent_test.command.options import ONE_OFF
from agent_test.hosts.options import ForHost, HostedOptions


@dataclass(frozen=True)
class _SignInOptions(SignInOptions):
    env_file: Annotated[
        Path | None,
        Option("--env-file", metavar="FILE", help="A file with the sign-in and any ${NAME}."),
    ] = None


@dataclass(frozen=True)
class ScenarioOptions(HostedOptions):
    """Run YAML scenarios, with evidence and a pass rate for each."""

    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH...", help="Files or folders. Default: AgileFlow's usual folders."),
    ] = None
    url: Annotated[
        str | None, Option("--url", metavar="BASE", help="The app, in place of the files' own.")
    ] = None
    out: flags.Out = Path()
    story: Annotated[
        str | None, Option("--story", metavar="ID", help="Only the scenarios of this story.")
    ] = None
    runs: Annotated[
        int, Option("--runs", metavar="N", min=1, help="Run each this often, for its pass rate.")
    ] = 1
    retries: Annotated[
        int | None,
        Option(
            "--retries",
            metavar="N",
            min=0,
            help="Retries after a timeout. Default: the file's, or 2.",
        ),
    ] = None
    update_baselines: Annotated[
        bool, Option("--update-baselines", help="Save what is shown now as the visual baselines.")
    ] = False
    yes: Annotated[bool, Option("--yes", "-y", help="Ask nothing. This allows no write.")] = False
    safe_to_mutate: Annotated[
        bool,
        Option("--safe-to-mutate", help="Let scenarios write, unless they have mode: read."),
        ONE_OFF,
    ] = False
    app: StartOptions = field(default_factory=StartOptions)
    read_only: Annotated[
        bool, Option("--read-only", help="Let no scenario write, whoever wrote it.")
    ] = False
    allow_host: consent.AllowWritesToHost = False
    sign_in: _SignInOptions = field(default_factory=_SignInOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    no_model: Annotated[
        bool, Option("--no-model", help="Leave assertions in prose not judged.")
    ] = False
    agents: ModelOptions = field(default_factory=ModelOptions)
    browser: BrowserOptions = field(default_factory=BrowserOptions)
    as_json: ForHost = False
    run: consent.RunId = None
    confirm_writes: consent.ConfirmWrites = None
    cancel: Annotated[bool, Option("--cancel", help="Run nothing."), ONE_OFF] = False
