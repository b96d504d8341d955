"""The files of `templates/`."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Template


@cache
def read_template(name: str) -> str:
    return (files("agent_test.codegen") / "templates" / name).read_text(encoding="utf-8")


def render_template(name: str, **facts: object) -> str:
    """For a Jinja template of source code. Nothing is escaped, so text must come as literals."""
    return _compiled(name).render(facts).rstrip("\n")


@cache
def _compiled(name: str) -> "Template":
    from jinja2 import StrictUndefined, Template  # slow to import

    template: Template = Template(
        read_template(name), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return template
