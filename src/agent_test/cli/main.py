"""The commands and their flags. Each imports what it needs, so that `--help` is quick."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from agent_test import __version__
from agent_test.browser_test.flags import CaseFlags
from agent_test.command import flags
from agent_test.command.flag_set import taking
from agent_test.model.errors import INTERRUPTED, AgentTestError, Blocked
from agent_test.model.text import printable
from agent_test.run.flags import NextFlags, RunFlags
from agent_test.run.replay.flags import ReplayFlags
from agent_test.run.shards.flags import MergeFlags
from agent_test.scenarios.flags import ScenarioFlags
from agent_test.suite import commands as suite

app = typer.Typer(
    help="Clicks everything in a web app, stops writes, and reports the bugs it can reproduce.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.add_typer(suite.app, name="suite")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"agent-test {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Holds the flags that come before a command."""


@app.command("run")
@taking(RunFlags)
def run(given: RunFlags) -> None:
    """Test an app and write the report. Run it again to resume."""
    from agent_test.agents.api_key import key_variable
    from agent_test.command.agent_pool import SdkAgents
    from agent_test.run import terminal

    request = given.request(SdkAgents() if key_variable() else None)
    raise typer.Exit(terminal.run(request, given.fail_on))


@app.command("replay")
@taking(ReplayFlags)
def replay(given: ReplayFlags) -> None:
    """Take a finding's steps again. Exits 1 while the bug is there, and 0 once it is fixed."""
    from agent_test.run.replay.flags import replay

    raise typer.Exit(replay(given))


@app.command("merge")
@taking(MergeFlags)
def merge(given: MergeFlags) -> None:
    """Join the folders of `run --shard` into one run, with one report."""
    from agent_test.run.shards.flags import merge

    raise typer.Exit(merge(given))


@app.command("next")
@taking(NextFlags)
def next_(given: NextFlags) -> None:
    """For a host such as Claude Code: start or resume a run, and say what to do next."""
    from agent_test.run import host

    raise typer.Exit(host.next_step(given))


@app.command("browser-test")
@taking(CaseFlags)
def browser_test(given: CaseFlags) -> None:
    """Check what you ask in plain words. It writes only what you confirm."""
    if given.as_json:
        from agent_test.browser_test import host

        raise typer.Exit(host.next_step(given))
    from agent_test.browser_test import terminal

    raise typer.Exit(terminal.run(given))


@app.command("scenario")
@taking(ScenarioFlags)
def scenario(given: ScenarioFlags) -> None:
    """Run YAML scenarios, with evidence and a pass rate for each."""
    if given.as_json:
        from agent_test.scenarios import host

        raise typer.Exit(host.next_step(given.with_arguments()))
    from agent_test.scenarios import terminal

    raise typer.Exit(terminal.run(given.with_arguments()))


@app.command()
def submit(job_id: Annotated[str, typer.Argument(metavar="JOB_ID")]) -> None:
    """For an agent: hand in a job's result, as JSON on standard input."""
    from agent_test.run import host

    raise typer.Exit(host.submit(job_id))


@app.command()
def routes(
    url: flags.Url = None,
    out: flags.Out = Path(),
    routes_file: flags.RoutesFile = None,
    source: flags.Source = None,
    as_json: flags.Json = False,
    login_url: flags.LoginUrl = None,
    storage_state: flags.StorageState = None,
    env_file: flags.EnvFile = None,
    insecure: flags.Insecure = False,
    proxy: flags.Proxy = None,
    workers: flags.Workers = None,
    rate: flags.Rate = None,
    headed: flags.Headed = False,
) -> None:
    """Find the app's routes and write ROUTE_MAP.md."""
    from agent_test.command.options import EngineOptions
    from agent_test.run import terminal

    options = EngineOptions(
        login_url,
        storage_state,
        env_file,
        workers,
        headed=headed,
        insecure=insecure,
        proxy=proxy,
        rate=rate,
        source=source,
    )
    terminal.routes(url, out, routes_file, options, as_json=as_json)


@app.command()
def status(out: flags.Out = Path(), as_json: flags.Json = False) -> None:
    """Show how far the run in a folder has come."""
    from agent_test.run.status_output import show_status

    show_status(out, as_json=as_json)


@app.command()
def login(
    url: Annotated[str, typer.Argument(metavar="URL", help="The app.")],
    role: Annotated[
        str | None, typer.Option("--role", metavar="NAME", help="Save it for this role.")
    ] = None,
    insecure: flags.Insecure = False,
    proxy: flags.Proxy = None,
) -> None:
    """Sign in by hand, in a window. Later runs use that sign-in."""
    from agent_test.run import terminal

    terminal.login(url, role, insecure=insecure, proxy=proxy)


@app.command()
def doctor(out: flags.Out = Path(), env_file: flags.EnvFile = None) -> None:
    """Say what this machine lacks for a run."""
    from agent_test.cli.doctor import examine

    diagnoses = examine(out, env_file)
    for diagnosis in diagnoses:
        print(f"{diagnosis.verdict:8} {diagnosis.subject}: {printable(diagnosis.text)}")
    if any(diagnosis.verdict == "problem" for diagnosis in diagnoses):
        raise typer.Exit(Blocked.exit_code)


@app.command()
def demo(
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Where the files go. Default: agent-test-demo."),
    ] = None,
    fault_free: Annotated[
        bool, typer.Option("--fault-free", help="Run the app without its bugs.")
    ] = False,
    headed: flags.Headed = False,
) -> None:
    """Test the bundled faulty app."""
    from agent_test.run import terminal

    raise typer.Exit(terminal.demo(out, faults=not fault_free, headed=headed))


@app.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
def browser(words: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """The agents' browser: --session SESSION VERB ..."""
    from agent_test.agents.browsing import client

    sys.exit(client.main(words or []))


def _dispatch(arguments: list[str]) -> None:
    if arguments[:1] == ["browser"]:
        browser(arguments[1:])
    # To convert any flag typer loads pydantic, which would treble the time of a command that
    # scripts poll. So the usual spellings of `status` go round it.
    as_json = "--json" in arguments[1:]
    match arguments[:1] + [word for word in arguments[1:] if word != "--json"]:
        case ["status"]:
            status(Path(), as_json)
        case ["status", "--out", out]:
            status(Path(out), as_json)
        case ["status", flag] if flag.startswith("--out="):
            status(Path(flag.removeprefix("--out=")), as_json)
        case _:
            app(arguments, prog_name="agent-test")
    sys.exit(0)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows has a legacy code page, which most page text does not fit.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        _dispatch(sys.argv[1:])
    except AgentTestError as error:
        print(*map(printable, str(error).splitlines()), sep="\n", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("AGENT_TEST_DEBUG"):
            raise
        cause = printable(f"{type(error).__name__}: {error}")
        print(f"Internal error ({cause}). AGENT_TEST_DEBUG=1 shows where.", file=sys.stderr)
        # Not Python's own 1, which a CI job would read as findings.
        sys.exit(Blocked.exit_code)
