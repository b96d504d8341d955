"""The kinds of value in a scenario file, however a person spells them."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import nodes

from agent_test.config import values
from agent_test.config.yamlfiles import Place, YamlFile
from agent_test.model.errors import BadInput

T = TypeVar("T")

_NUMBER = r"\d{1,9}(?:[.,]\d+)?|\.\d+"
_UNITS = {
    "ms|msecs?|milliseconds?": 0.001,
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hours?": 3600,
}
_LONGEST_BARE = 600  # a greater number with no unit may well be milliseconds


@dataclass(frozen=True)
class Value:
    """A value with its place in the file, which gives its line, and its text as it was typed."""

    file: YamlFile
    place: Place
    data: Any

    def at(self, key: Any) -> "Value":
        return Value(self.file, (*self.place, key), self.data[key])

    def error(self, message: str) -> BadInput:
        return self.file.error(self.place, message)

    def wrong(self, wanted: str, hint: str = "") -> BadInput:
        mistake = values.must_be(wanted, self.data, hint)
        mistake.place = tuple(self.place)
        return self.error(mistake.message())

    def read(self, convert: Callable[..., T], *arguments: object) -> T:
        """`convert` is a function of `config.values`."""
        with self.file.reporting_mistakes(self.place):
            return convert(self.data, *arguments)

    def each(self, read: Callable[["Value"], T]) -> tuple[T, ...]:
        """A single value counts as a list of one."""
        if not isinstance(self.data, list):
            return (read(self),)
        return tuple(read(self.at(index)) for index in range(len(self.data)))

    def choice(self, choices: Collection[str]) -> str:
        return self.read(values.choice, choices)

    def switch(self) -> bool:
        return self.read(values.switch)

    def path(self) -> Path:
        return self.read(values.path, self.file.path.parent)


Keys = dict[str, Value]


def keys_of(value: Value, known: Collection[str], aliases: Mapping[str, str] = {}) -> Keys:
    """By their names in `known`, however they are spelled, and without those left blank."""
    written = value.read(values.spellings, known, aliases)
    return {name: value.at(key) for name, key in written.items() if value.data[key] is not None}


def as_typed(value: Value) -> str:
    """`007`, `1.50` and `no` as they stand in the file, whatever YAML makes of them."""
    if isinstance(value.data, str):
        return value.data
    if isinstance(value.data, dict | list):
        raise value.wrong("text", " Put it in quotes.")
    node = _node_at(value.file.root, list(value.place))
    return str(node.value if isinstance(node, nodes.ScalarNode) else value.data)


def required_text(value: Value) -> str:
    if not (text := as_typed(value).strip()):
        raise value.wrong("text")
    return text


def selector(value: Value) -> str:
    """Pasted from a web page, it may hold no-break spaces, which CSS takes as letters."""
    return re.sub(
        r"""("[^"]*"|'[^']*')|\xa0""", lambda found: found[1] or " ", required_text(value)
    )


def duration(value: Value) -> float:
    """In seconds."""
    text = as_typed(value).strip().lower()
    if re.fullmatch(_NUMBER, text):
        if _number(text) > _LONGEST_BARE:
            raise value.wrong(f"given with its unit, as {text}ms or {text}s")
        text += "s"
    seconds = 0.0
    if re.fullmatch(rf"(?:(?:{_NUMBER})\s*(?:{'|'.join(_UNITS)})\s*){{1,3}}", text):
        for number, unit in re.findall(rf"({_NUMBER})\s*([a-z]+)", text):
            seconds += _number(number) * next(n for u, n in _UNITS.items() if re.fullmatch(u, unit))
    if seconds <= 0:
        raise value.wrong("a time above 0, such as 500ms, 30s or 1m")
    return seconds


def fraction(value: Value) -> float:
    """From 0 to 1. A number above 1 can only be a percentage."""
    if given := re.fullmatch(rf"({_NUMBER})\s*(%?)", as_typed(value).strip()):
        number = _number(given[1])
        if (part := number / 100 if given[2] or number > 1 else number) <= 1:
            return part
    raise value.wrong("a share such as 0.8 or 80%")


def _number(text: str) -> float:
    return float(text.replace(",", "" if re.fullmatch(r"[1-9]\d*,\d{3}", text) else "."))


def _node_at(node: nodes.Node | None, place: list[str | int]) -> nodes.Node | None:
    if not place or node is None:
        return node
    step, *rest = place
    if isinstance(node, nodes.SequenceNode) and isinstance(step, int):
        return _node_at(node.value[step], rest)
    entries = {key.value: item for key, item in node.value if isinstance(key.value, str)}
    if step in entries:
        return _node_at(entries[step], rest)
    merged = entries.get("<<")
    sources = merged.value if isinstance(merged, nodes.SequenceNode) else [merged]
    return next(filter(None, (_node_at(each, place) for each in sources)), None)
