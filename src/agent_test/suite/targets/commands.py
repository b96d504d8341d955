"""`agent-test suite list` and `agent-test suite config`: their flags and their questions."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from agent_test.command import flags
from agent_test.model.errors import BadInput

ConfigFile = Annotated[
    Path | None,
    Option(
        "--config",
        "-c",
        metavar="FILE",
        help="The config. Default: the nearest testagent.config.yaml.",
    ),
]
_Url = Annotated[str | None, Option("--url", metavar="URL", help="Where a web app starts.")]
_Executable = Annotated[
    str | None, Option("--executable", metavar="FILE", help="An Electron app, in place of --url.")
]
_Auth = Annotated[
    str | None, Option("--auth", metavar="HOW", help="none, form, reuse-state or external.")
]
_Variables = Annotated[
    str | None,
    Option("--credentials-env", metavar="USER,PASS", help="Names of the two variables."),
]
_Settings = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="KEY=VALUE", help="Any key, as in success.min_scenarios=5. Repeatable."
    ),
]

config_app = typer.Typer(rich_markup_mode=None)


def register(suite_app: typer.Typer) -> None:
    suite_app.command("list")(list_targets)
    suite_app.add_typer(config_app, name="config")


def list_targets(
    context: typer.Context, config: ConfigFile = None, as_json: flags.Json = False
) -> None:
    """List the targets."""
    from agent_test.suite.targets import views
    from agent_test.suite.targets.project import load_project

    project = load_project(Path.cwd(), _config_file(context, config))
    print(views.as_json(project) if as_json else views.listing(project))


@config_app.callback(invoke_without_command=True)
def _set_up(context: typer.Context, config: ConfigFile = None) -> None:
    """Write testagent.config.yaml if there is none, or add, change and show targets."""
    if context.invoked_subcommand:
        return
    from agent_test.suite.targets.edits import create_config

    if path := create_config(_config_file(context, config), Path.cwd()):
        print(f"Wrote {path}. Add a target with: agent-test suite config add NAME --url URL")
    else:
        show(context, config)


@config_app.command()
def show(context: typer.Context, config: ConfigFile = None) -> None:
    """Show the settings in force, with the defaults filled in."""
    from agent_test.suite.targets import views
    from agent_test.suite.targets.project import load_project

    print(views.settings(load_project(Path.cwd(), _config_file(context, config))))


@config_app.command()
def add(
    context: typer.Context,
    name: Annotated[str | None, Argument(metavar="NAME")] = None,
    *,
    url: _Url = None,
    executable: _Executable = None,
    auth: _Auth = None,
    credentials_env: _Variables = None,
    settings: _Settings = None,
    private: Annotated[bool, Option("--private", help="Keep its file out of git.")] = False,
    config: ConfigFile = None,
) -> None:
    """Add a target. At a terminal it asks for what the flags leave open."""
    from agent_test.suite.targets.edits import add_target
    from agent_test.suite.targets.project import load_project

    project = load_project(Path.cwd(), _config_file(context, config))
    changes = _changes(url, executable, auth, credentials_env, settings)
    if not (name and changes):
        if not sys.stdin.isatty():
            raise BadInput("Give a name and an app, as in: suite config add shop --url URL")
        name = name or str(typer.prompt("Name of the target"))
        changes = changes or _ask("", "none", "")
        private = private or typer.confirm("Keep its file out of git?")
    target = add_target(project, name, changes, private=private)
    print(f"Wrote {target.path}. Make its suite with: agent-test suite run {target.name}")


@config_app.command("target")
def change(
    context: typer.Context,
    name: Annotated[str, Argument(metavar="NAME")],
    *,
    url: _Url = None,
    executable: _Executable = None,
    auth: _Auth = None,
    credentials_env: _Variables = None,
    settings: _Settings = None,
    config: ConfigFile = None,
) -> None:
    """Change a target, and show it with the defaults filled in."""
    from agent_test.suite.targets import views
    from agent_test.suite.targets.edits import change_target
    from agent_test.suite.targets.project import load_project

    project = load_project(Path.cwd(), _config_file(context, config))
    target = project.target(name)
    changes = _changes(url, executable, auth, credentials_env, settings)
    if not changes and target.url and target.path and sys.stdin.isatty():
        print(views.details(target), end="\n\n")
        if not typer.confirm("Change its URL or its sign-in?"):
            return
        changes = _ask(target.url, target.auth.strategy, ", ".join(target.auth.credentials_env))
    print(views.details(change_target(project, target, changes) if changes else target))


def _config_file(context: typer.Context, given: Path | None) -> Path | None:
    """-c may also stand before the command's name."""
    outer = context.parent
    while given is None and outer:
        given, outer = outer.params.get("config"), outer.parent
    return Path(given) if given else None


def _changes(
    url: str | None,
    executable: str | None,
    auth: str | None,
    variables: str | None,
    settings: list[str] | None,
) -> dict[str, object]:
    from agent_test.suite.targets.edits import parse_setting

    if url and executable:
        raise BadInput("Give --url or --executable, not both.")
    given = {
        "adapter": "playwright-web" if url else "playwright-electron" if executable else None,
        "url": url,
        "executable": executable,
        "auth.strategy": auth or ("form" if variables else None),
        "auth.credentials_env": variables,
    }
    return {key: value for key, value in given.items() if value} | dict(
        map(parse_setting, settings or ())
    )


def _ask(url: str, auth: str, variables: str) -> dict[str, object]:
    url = typer.prompt("URL of the app", default=url or None)
    auth = typer.prompt("Sign-in: none, form, reuse-state or external", default=auth)
    if auth == "form":
        usual = variables or "AGENT_TEST_USERNAME, AGENT_TEST_PASSWORD"
        variables = typer.prompt("Variables that hold the user name and password", default=usual)
    changes = _changes(url, None, auth, variables if auth == "form" else None, None)
    if auth == "external":
        changes["auth.command"] = typer.prompt("Command that saves the sign-in")
    return changes
