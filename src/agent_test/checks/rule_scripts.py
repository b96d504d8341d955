"""The scripts of `rules/`, each of which says whether a page meets one expectation."""

from functools import cache
from importlib.resources import files


@cache
def read_rule(name: str) -> str | None:
    """None for a rule that this release lacks. The name comes from a file, and is no path."""
    scripts = (files("agent_test.checks") / "rules").iterdir()
    script = next((each for each in scripts if each.name == f"{name}.js"), None)
    return script.read_text(encoding="utf-8").strip().removesuffix(";") if script else None
