"""Reads the source text that generated files are made of: `runtime/` and `templates/`."""

import ast
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def runtime_file(name: str) -> str:
    """The whole text of a module of `runtime/`."""
    return (files("agent_test.codegen") / "runtime" / f"{name}.py").read_text(encoding="utf-8")


@cache
def runtime_code(name: str) -> str:
    """A module of `runtime/` without its docstring and imports, to be copied into another file."""
    source = runtime_file(name)
    imports = [e for e in ast.parse(source).body if isinstance(e, ast.Import | ast.ImportFrom)]
    return "\n".join(source.splitlines()[imports[-1].end_lineno :]).strip()


def render_template(name: str, **values: object) -> str:
    """Fills in a template of source code. Nothing is escaped, so text must come as literals."""
    return _templates().get_template(f"{name}.j2").render(values).rstrip("\n")


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to import

    return Environment(
        loader=PackageLoader("agent_test.codegen"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
