"""The commands of `agent-test suite`. Each imports what it needs, so that `--help` is quick."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from agent_test.command.flag_set import taking
from agent_test.suite.flags import ExploreFlags, PlanFlags, SuiteFlags, ValidateFlags
from agent_test.suite.targets.commands import ConfigFile, register

if TYPE_CHECKING:
    from agent_test.suite.request import Command

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
_before_the_command: dict[str, Path | None] = {}


@app.callback()
def _options(config: ConfigFile = None) -> None:
    """Generate a Playwright suite for an app, and keep it green without hiding bugs."""
    _before_the_command["config"] = config


@app.command("explore")
@taking(ExploreFlags)
def explore(given: ExploreFlags) -> None:
    """Look through a target's app and write perception.json."""
    _carry_out("explore", given)


@app.command("plan")
@taking(PlanFlags)
def plan(given: PlanFlags) -> None:
    """Explore, and write plan.md for you to read and edit."""
    _carry_out("plan", given)


@app.command("run")
@taking(SuiteFlags)
def run(given: SuiteFlags) -> None:
    """Explore, plan, confirm, generate, run until stable, and heal."""
    _carry_out("run", given)


@app.command("validate")
@taking(ValidateFlags)
def validate(given: ValidateFlags) -> None:
    """For CI: run the committed suites, with no model. Exits 1 if a target fails."""
    from agent_test.suite import terminal

    config = given.config or _before_the_command["config"]
    raise typer.Exit(terminal.validate(replace(given, config=config)))


def _carry_out(command: "Command", given: ExploreFlags) -> None:
    flags = SuiteFlags.widened(given, config=given.config or _before_the_command["config"])
    if flags.as_json:
        from agent_test.suite import host

        raise typer.Exit(host.next_step(command, flags))
    from agent_test.suite import terminal

    raise typer.Exit(terminal.run(command, flags))


register(app)
