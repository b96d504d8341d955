"""`agent-test replay`: its flags, its last lines and its exit code."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent_test.command import flags
from agent_test.command.flag_set import FlagSet
from agent_test.model.text import printable

_EXIT_CODES = {"fixed": 0, "present": 1, "unknown": 3}
_WORDS = {"fixed": "Fixed", "present": "Still there", "unknown": "Cannot tell"}


@dataclass(frozen=True)
class ReplayFlags(FlagSet):
    finding: Annotated[str, Argument(metavar="ID", help="A finding's id, or the start of it.")]
    out: Annotated[Path, Option("--out", metavar="DIR", help="The run's folder.")] = Path()
    url: Annotated[
        str | None, Option("--url", metavar="BASE", help="The app, if it is elsewhere now.")
    ] = None
    login_url: flags.LoginUrl = None
    storage_state: flags.StorageState = None
    env_file: flags.EnvFile = None
    insecure: flags.Insecure = False
    proxy: flags.Proxy = None
    rate: flags.Rate = None
    allow_host: flags.AllowHost = False
    safe_to_mutate: Annotated[
        bool, Option("--safe-to-mutate", help="For a finding whose steps change data.")
    ] = False
    electron: flags.Electron = None
    headed: flags.Headed = False


def replay(given: ReplayFlags) -> int:
    from agent_test.command.interrupts import run_cancellable
    from agent_test.command.options import EngineOptions
    from agent_test.command.progress import PlainProgress
    from agent_test.config.config import load_config
    from agent_test.model.electron import parse_desktop
    from agent_test.run.replay import run as flow
    from agent_test.run.terminal_questions import TerminalQuestions, at_terminal

    progress = PlainProgress(sys.stdout)
    options = EngineOptions(
        login_url=given.login_url,
        storage_state=given.storage_state,
        env_file=given.env_file,
        headed=given.headed,
        desktop=parse_desktop(given.electron) if given.electron else None,
        insecure=given.insecure,
        proxy=given.proxy,
        rate=given.rate,
        safe_to_mutate=given.safe_to_mutate,
        ask_credentials=TerminalQuestions(progress.pause).credentials if at_terminal() else None,
    )
    config = load_config(Path.cwd()).for_folder(given.out)
    request = flow.ReplayRequest(
        given.finding, given.out, config, options, given.url, given.allow_host
    )
    verdict = run_cancellable(flow.replay(request, progress))
    print(f"{_WORDS[verdict.state]}: {printable(verdict.why)}")
    return _EXIT_CODES[verdict.state]
