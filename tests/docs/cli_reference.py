"""Renders docs/cli.md: the commands from the real parser, and the rest from cli_reference.md.j2."""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, get_args

import jinja2
import typer

from agent_test.cli.commands import build_app
from agent_test.command.options import spelling
from agent_test.model.errors import INTERRUPTED, BadInput, Blocked
from agent_test.run.options import RunOptions

PAGE = Path(__file__).parents[2] / "docs" / "cli.md"
TEMPLATE = Path(__file__).with_suffix(".md.j2")


def commands(group: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in getattr(group, "commands", {}).items():
        if not command.hidden:
            yield path + name, command
            yield from commands(command, f"{path}{name} ")


def _is_option(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "option")


def _value(parameter: Any) -> str:
    if parameter.metavar:
        return str(parameter.metavar)
    annotation = parameter.type_descriptor.annotation
    for kind in (annotation, *get_args(annotation)):
        if isinstance(kind, type) and issubclass(kind, Enum):
            return "|".join(member.value for member in kind)
    return str(parameter.name.upper())


def _spelling(parameter: Any) -> str:
    if not _is_option(parameter):
        return _value(parameter)
    names = ", ".join(sorted(parameter.opts + parameter.secondary_opts, key=len))
    return names if parameter.is_flag else f"{names} {_value(parameter)}"


def _meaning(parameter: Any) -> str:
    text, default = parameter.help or "", parameter.default
    if default is None or default is False or "Default:" in text:
        return text
    if isinstance(default, Path):
        default = "the current folder" if default == Path() else f"`{default.as_posix()}`"
    return f"{text} Default: {f'{default:g}' if isinstance(default, float) else default}."


def _usage(name: str, command: Any) -> str:
    words = ["agent-test", name]
    for parameter in command.params:
        if not _is_option(parameter):
            word = _value(parameter)
            words.append(word if parameter.required or "[" in word else f"[{word}]")
        elif parameter.required:
            words.append(_spelling(parameter))
    return " ".join([*words, "COMMAND"] if name == "suite" else words)


def _remembered() -> list[str]:
    return [spelling(flag.name) for flag in RunOptions.flags() if flag.remembered]


def sections() -> Iterator[dict[str, Any]]:
    """A flag that several commands share is described once, under the first of them."""
    first_with: dict[tuple[str, str], str] = {}
    flags_of: dict[str, set[tuple[str, str]]] = {}
    for name, command in commands(typer.main.get_command(build_app())):
        shown = [parameter for parameter in command.params if not parameter.hidden]
        flags = flags_of[name] = {(_spelling(p), _meaning(p)) for p in shown if _is_option(p)}
        within = [other for other, its in flags_of.items() if len(its) > 5 and its < flags]
        base = max(within, key=lambda other: len(flags_of[other]), default=None)
        rows, shared = [], dict[str, list[str]]()
        for parameter in shown:
            row = (_spelling(parameter), _meaning(parameter))
            if not row[1] or (base and row in flags_of[base]):
                continue
            if _is_option(parameter) and first_with.setdefault(row, name) != name:
                shared.setdefault(first_with[row], []).append(max(parameter.opts, key=len))
            else:
                rows.append(row)
        yield {
            "name": name,
            "usage": _usage(name, command),
            "help": " ".join(command.help.split()),
            "base": base,
            "rows": rows,
            "shared": shared,
            "remembered": _remembered() if name == "run" else [],
        }


def render() -> str:
    templates = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["cell"] = lambda text: text.replace("|", "\\|")
    templates.filters["link"] = lambda name: f"[`{name}`](#{name.replace(' ', '-')})"
    return templates.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        commands=list(sections()),
        bad_input=BadInput.exit_code,
        blocked=Blocked.exit_code,
        interrupted=INTERRUPTED,
    )


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
