"""Reads a section of a YAML file into a record's fields, however its keys are spelled."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from agent_test.config.yaml_values import Value

Readers = Mapping[str, Callable[[Value], Any]]

_MILLISECONDS = {"": 1, "ms": 1, "s": 1000, "sec": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000}


def plain_key(key: object) -> str:
    """`minScenarios`, `min-scenarios` and `MIN_SCENARIOS` are one key."""
    return re.sub(r"[\s_-]", "", str(key)).lower()


def section(value: Value, readers: Readers, aliases: Mapping[str, str] = {}) -> dict[str, Any]:
    """`aliases` maps the keys of another dialect to those of `readers`."""
    names = {plain_key(name): name for name in readers}
    names |= {plain_key(alias): name for alias, name in aliases.items()}
    written: dict[str, Any] = {}
    for key in value.mapping():
        name = names.get(plain_key(key))
        if name in written:
            message = f'"{key}" and "{written[name]}" mean the same. Keep one of them.'
            raise value.file.error((*value.place, key), message)
        if name:
            written[name] = key
    entries = value.entries([*{**{name: name for name in readers}, **written}.values()])
    return {name: readers[name](entries[key]) for name, key in written.items() if key in entries}


def word(value: Value) -> str:
    """Text, though YAML took it for a number."""
    is_number = isinstance(value.data, int | float) and not isinstance(value.data, bool)
    return str(value.data) if is_number else value.text()


def words(value: Value) -> tuple[str, ...]:
    return value.each(word)


def globs(value: Value) -> tuple[str, ...]:
    return value.each(lambda each: each.text().replace("\\", "/"))


def milliseconds(value: Value) -> int:
    given = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]*)", str(value.data).strip().lower())
    if not given or given[2] not in _MILLISECONDS or float(given[1]) * _MILLISECONDS[given[2]] < 1:
        raise value.wrong("a number of milliseconds above 0, or a time such as 30s or 1m")
    return round(float(given[1]) * _MILLISECONDS[given[2]])
