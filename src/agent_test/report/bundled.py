"""The files of `templates/`."""

from functools import cache
from importlib.resources import files


@cache
def read_template(name: str) -> str:
    return (files("agent_test.report") / "templates" / name).read_text(encoding="utf-8")
