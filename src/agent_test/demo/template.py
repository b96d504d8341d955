"""A small dialect of Mustache, as the demo keeps to the standard library.

`{{order.total|money}}` is an escaped value, `{{#name}}...{{/name}}` repeats for a list or shows for
a true value, `{{^name}}...{{/name}}` shows for a false one, and `{{>name}}` includes a template.
"""

import html
import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

_TAG = re.compile(
    r"\{\{(?P<mode>[#^])(?P<section>[\w.]+)\}\}(?P<inner>.*?)\{\{/(?P=section)\}\}"
    r"|\{\{>(?P<include>\w+)\}\}"
    r"|\{\{(?P<value>[\w.]+)(?:\|(?P<filter>\w+))?\}\}",
    re.DOTALL,
)


class Markup(str):
    """Text that is already HTML."""


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def amount(cents: int) -> str:
    return f"{cents / 100:.2f}"


_FILTERS: dict[str, Callable[[Any], str]] = {
    "money": money,
    "amount": amount,
    "date": lambda day: f"{day:%b} {day.day}, {day.year}",
    "title": str.capitalize,
    "json": json.dumps,
}


def render(name: str, /, **values: object) -> Markup:
    return Markup(_expand(_source(name), [values]))


@cache
def _source(name: str) -> str:
    return (files(__package__) / "templates" / f"{name}.html").read_text(encoding="utf-8")


def _expand(source: str, scopes: list[Any]) -> str:
    def replace(tag: re.Match[str]) -> str:
        if tag["include"]:
            return _expand(_source(tag["include"]), scopes)
        value = _look_up(tag["section"] or tag["value"], scopes)
        if tag["mode"] == "^":
            return "" if value else _expand(tag["inner"], scopes)
        if tag["mode"] == "#":
            items = (value if isinstance(value, list | tuple) else [value]) if value else []
            return "".join(_expand(tag["inner"], [item, *scopes]) for item in items)
        if tag["filter"]:
            value = _FILTERS[tag["filter"]](value)
        return value if isinstance(value, Markup) else html.escape(str(value))

    return _TAG.sub(replace, source)


def _look_up(path: str, scopes: list[Any]) -> Any:
    if path == ".":
        return scopes[0]
    name, _, rest = path.partition(".")
    for scope in scopes:
        if isinstance(scope, Mapping):
            if name not in scope:
                continue
            value = scope[name]
        elif not isinstance(scope, str | int) and hasattr(scope, name):
            value = getattr(scope, name)
        else:
            continue
        return _look_up(rest, [value]) if rest else value
    raise KeyError(f"The template needs a value for {name!r}.")
