"""The list of commands. The module that carries one out is imported only when it is called."""

import dataclasses
import inspect
import pkgutil
import sys
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple

import typer

from agent_test import __version__
from agent_test.browser_test.options import BrowserTestOptions
from agent_test.command.base import TerminalCommand
from agent_test.command.options import Options
from agent_test.hosts.options import HostedOptions, SubmitOptions
from agent_test.mcp_server.options import McpOptions
from agent_test.run import options as run
from agent_test.scenarios.options import ScenarioOptions
from agent_test.suite import options as suite


class Entry(NamedTuple):
    """One command. The docstring of its options is its help."""

    options: type[Options]
    # MODULE:NAME, under agent_test, of a `Command`, or of a function from options to an exit code.
    target: str | None = None
    subcommands: Mapping[str, "Entry"] | None = None


_SUITE_CONFIG = {
    "show": Entry(suite.ShowConfigOptions, "suite.targets.commands:show_config"),
    "add": Entry(suite.AddTargetOptions, "suite.targets.commands:add"),
    "target": Entry(suite.ChangeTargetOptions, "suite.targets.commands:change"),
}
_SUITE = {
    "explore": Entry(suite.ExploreOptions, "suite.command:ExploreCommand"),
    "plan": Entry(suite.PlanOptions, "suite.command:PlanCommand"),
    "run": Entry(suite.SuiteOptions, "suite.command:SuiteCommand"),
    "validate": Entry(suite.ValidateOptions, "suite.command:validate"),
    "list": Entry(suite.ListOptions, "suite.targets.commands:list_targets"),
    "config": Entry(suite.ConfigOptions, "suite.targets.commands:create_or_show", _SUITE_CONFIG),
}
COMMANDS = {
    "run": Entry(run.RunOptions, "run.command:RunCommand"),
    "api": Entry(run.ApiOptions, "run.api_command:ApiCommand"),
    "replay": Entry(run.ReplayOptions, "run.replay.run:ReplayCommand"),
    "accept": Entry(run.AcceptOptions, "run.accept:accept"),
    "merge": Entry(run.MergeOptions, "run.merge:MergeCommand"),
    "next": Entry(run.NextOptions, "run.next:NextCommand"),
    "browser-test": Entry(BrowserTestOptions, "browser_test.command:BrowserTestCommand"),
    "scenario": Entry(ScenarioOptions, "scenarios.command:ScenarioCommand"),
    "submit": Entry(SubmitOptions, "hosts.submit:submit"),
    "mcp": Entry(McpOptions, "mcp_server.server:serve"),
    "routes": Entry(run.RoutesOptions, "run.list_routes:RoutesCommand"),
    "status": Entry(run.StatusOptions, "run.status:show_status"),
    "login": Entry(run.LoginOptions, "run.login:LoginCommand"),
    "doctor": Entry(run.DoctorOptions, "run.doctor:doctor"),
    "demo": Entry(run.DemoOptions, "run.demo:DemoCommand"),
    "suite": Entry(suite.SuiteGroupOptions, None, _SUITE),
}


def build_app(only: str | None = None) -> typer.Typer:
    """With `only`, all other commands are listed without their flags, which is quicker."""
    app = typer.Typer(
        help="Clicks everything in a web app, stops writes, and reports the bugs it can reproduce.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_before_any_command)
    for name, entry in COMMANDS.items():
        _register(app, name, entry, with_flags=only in (None, name))
    passes_all = {"ignore_unknown_options": True}
    app.command("browser", context_settings=passes_all, add_help_option=False)(_browser)
    return app


def _register(parent: typer.Typer, name: str, entry: Entry, *, with_flags: bool) -> None:
    callback = _callback(entry) if with_flags else lambda: None
    if entry.subcommands is None:
        parent.command(name, help=entry.options.__doc__)(callback)
        return
    group = typer.Typer(no_args_is_help=not entry.target, rich_markup_mode=None)
    group.callback(invoke_without_command=bool(entry.target))(callback)
    for each in entry.subcommands.items() if with_flags else ():
        _register(group, *each, with_flags=True)
    parent.add_typer(group, name=name, help=entry.options.__doc__)


def _callback(entry: Entry) -> Callable[..., None]:
    """A function with a parameter for each flag, which is how typer wants to be told of them."""

    def callback(typer_context: typer.Context, **values: Any) -> None:
        # A group's flag may stand before its subcommand, as in `suite -c FILE run`.
        of_groups = typer_context.meta.setdefault(__name__, {})
        values |= {name: value for name, value in of_groups.items() if values.get(name) is None}
        if typer_context.invoked_subcommand:
            of_groups |= values
        elif entry.target:
            raise typer.Exit(_carry_out(entry.target, entry.options.of(**values)))

    by_name = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("typer_context", by_name, annotation=typer.Context)]
    for flag in (each for each in entry.options.flags() if each.offered):
        default = inspect.Parameter.empty if flag.default is dataclasses.MISSING else flag.default
        annotation = Annotated[flag.type, flag.info]  # type: ignore[name-defined]
        parameters.append(
            inspect.Parameter(flag.name, by_name, default=default, annotation=annotation)
        )
    callback.__annotations__ = {each.name: each.annotation for each in parameters}
    callback.__dict__["__signature__"] = inspect.Signature(parameters)
    return callback


def _carry_out(target: str, options: Any) -> int:
    found = pkgutil.resolve_name(f"agent_test.{target}")
    if not isinstance(found, type):
        return int(found(options))
    command = found()
    is_for_host = isinstance(options, HostedOptions) and options.wants_json
    if is_for_host or not isinstance(command, TerminalCommand):
        from agent_test.hosts.host import answer_host

        return answer_host(command, options)
    from agent_test.command.terminal import run_at_terminal

    return run_at_terminal(command, options)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"agent-test {__version__}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Holds the flags that come before a command."""


def _browser(words: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """The agents' browser: --session SESSION VERB ..."""
    from agent_test.agents.browsing import client

    sys.exit(client.main(words or []))
