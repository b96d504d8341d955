"""The commands, their flags and their defaults. docs/cli.md pins the wording of the help."""

import re
from enum import Enum
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from agent_test.cli.commands import build_app
from tests.command import Command


def commands(command, path=()):
    """Hidden ones too, which the reference leaves out."""
    yield " ".join(path) or "agent-test", command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, (*path, name))


COMMANDS = dict(commands(typer.main.get_command(build_app())))


def is_option(parameter):
    return parameter.param_type_name == "option"


def describe(parameter):
    if is_option(parameter):
        words = [", ".join(sorted(parameter.opts + parameter.secondary_opts, key=len))]
        words += [] if parameter.is_flag else [parameter.metavar or "VALUE"]
    else:
        words = [parameter.metavar or parameter.name.upper()]
    facts = {
        "required": parameter.required,
        "repeatable": parameter.multiple or parameter.nargs == -1,
        "hidden": parameter.hidden,
    }
    words += [f"[{fact}]" for fact, holds in facts.items() if holds]
    default = parameter.default
    if default is not None and default is not False:
        plain = default.value if isinstance(default, Enum) else default
        words.append(f"[default: {plain.as_posix() if isinstance(plain, Path) else plain}]")
    return " ".join(words)


@pytest.mark.parametrize("name", COMMANDS, ids=lambda name: name.replace(" ", "-"))
def test_flags(name, snapshot):
    command = COMMANDS[name]
    lines = [describe(each) for each in command.params if not is_option(each)]
    lines += sorted(describe(each) for each in command.params if is_option(each))
    lines += [f"command {each}" for each in sorted(getattr(command, "commands", ()))]
    assert "".join(f"{line}\n" for line in [name, *lines]) == snapshot


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"browser"}))
def test_help_names_every_flag_that_is_not_hidden(name):
    words = [] if name == "agent-test" else name.split()
    shown = CliRunner().invoke(build_app(), [*words, "--help"], terminal_width=200)
    options = [each for each in COMMANDS[name].params if is_option(each) and not each.hidden]
    named = set(re.findall(r"(?<![\w-])--?[\w-]+", shown.output))
    assert shown.exit_code == 0
    assert {flag for each in options for flag in each.opts} - named == set()


def test_browser_verbs(tmp_path, snapshot):
    """That command parses its own words, so its help is the only list of them."""
    with Command(tmp_path) as command:
        code, said = command.finish("browser", "--help")
    assert code == 0
    assert said == snapshot
