"""`agent-test suite list` and `agent-test suite config`."""

import sys
from pathlib import Path

import typer

from agent_test.command.base import DONE
from agent_test.model.errors import BadInput
from agent_test.suite.options import (
    AddTargetOptions,
    ChangeTargetOptions,
    ListOptions,
    SuiteGroupOptions,
    TargetKeyOptions,
)
from agent_test.suite.targets import views
from agent_test.suite.targets.edits import add_target, change_target, create_config, parse_setting
from agent_test.suite.targets.project import load_project


def list_targets(options: ListOptions) -> int:
    project = load_project(Path.cwd(), options.config)
    print(views.as_json(project) if options.as_json else views.listing(project))
    return DONE


def create_or_show(options: SuiteGroupOptions) -> int:
    path = create_config(options.config, Path.cwd())
    if path is None:
        return show_config(options)
    print(f"Wrote {path}. Add a target with: agent-test suite config add NAME --url URL")
    return DONE


def show_config(options: SuiteGroupOptions) -> int:
    print(views.settings(load_project(Path.cwd(), options.config)))
    return DONE


def add(options: AddTargetOptions) -> int:
    project = load_project(Path.cwd(), options.config)
    name, changes, private = options.name, _changes(options.keys), options.private
    if not (name and changes):
        if not sys.stdin.isatty():
            raise BadInput("Give a name and an app, as in: suite config add shop --url URL")
        name = name or str(typer.prompt("Name of the target"))
        changes = changes or _ask("", "none", "")
        private = private or typer.confirm("Keep its file out of git?")
    target = add_target(project, name, changes, private=private)
    print(f"Wrote {target.path}. Make its suite with: agent-test suite run {target.name}")
    return DONE


def change(options: ChangeTargetOptions) -> int:
    project = load_project(Path.cwd(), options.config)
    target = project.target(options.name)
    changes = _changes(options.keys)
    if not changes and target.url and target.path and sys.stdin.isatty():
        print(views.details(target), end="\n\n")
        if not typer.confirm("Change its URL or its sign-in?"):
            return DONE
        changes = _ask(target.url, target.auth.strategy, ", ".join(target.auth.credentials_env))
    print(views.details(change_target(project, target, changes) if changes else target))
    return DONE


def _changes(keys: TargetKeyOptions) -> dict[str, object]:
    """The values to set, by their dotted keys in the target's file."""
    url, executable = keys.url, keys.executable
    if url and executable:
        raise BadInput("Give --url or --executable, not both.")
    given = {
        "adapter": "playwright-web" if url else "playwright-electron" if executable else None,
        "url": url,
        "executable": executable,
        "auth.strategy": keys.auth or ("form" if keys.credentials_env else None),
        "auth.credentials_env": keys.credentials_env,
    }
    others = dict(map(parse_setting, keys.settings or ()))
    return {key: value for key, value in given.items() if value} | others


def _ask(url: str, auth: str, variables: str) -> dict[str, object]:
    """The arguments are the default answers."""
    url = typer.prompt("URL of the app", default=url or None)
    auth = typer.prompt("Sign-in: none, form, reuse-state or external", default=auth)
    names = None
    if auth == "form":
        usual = variables or "AGENT_TEST_USERNAME, AGENT_TEST_PASSWORD"
        names = typer.prompt("Variables that hold the user name and password", default=usual)
    changes = _changes(TargetKeyOptions(url=url, auth=auth, credentials_env=names))
    if auth == "external":
        changes["auth.command"] = typer.prompt("Command that saves the sign-in")
    return changes
