"""The kinds of value in a scenario file, however a person spells them."""

import re
from collections.abc import Collection, Mapping

from ruamel.yaml import nodes

from agent_test.config.sections import section
from agent_test.config.yaml_values import Value

Keys = dict[str, Value]

_NUMBER = r"\d{1,9}(?:[.,]\d+)?|\.\d+"
_UNITS = {
    "ms|msecs?|milliseconds?": 0.001,
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hours?": 3600,
}
_LONGEST_BARE = 600  # a greater number with no unit may well be milliseconds


def keys_of(value: Value, known: Collection[str], aliases: Mapping[str, str] = {}) -> Keys:
    return section(value, dict.fromkeys(known, lambda each: each), aliases)


def as_typed(value: Value) -> str:
    """`007`, `1.50` and `no` as they stand in the file, whatever YAML makes of them."""
    if isinstance(value.data, str):
        return value.data
    if isinstance(value.data, dict | list):
        raise value.wrong("text", " Put it in quotes.")
    node = _node_at(value.file.root, list(value.place))
    return str(node.value if isinstance(node, nodes.ScalarNode) else value.data)


def filled(value: Value) -> str:
    if not (text := as_typed(value).strip()):
        raise value.wrong("text")
    return text


def selector(value: Value) -> str:
    """Pasted from a web page, it may hold no-break spaces, which CSS takes as letters."""
    return re.sub(r"""("[^"]*"|'[^']*')|\xa0""", lambda found: found[1] or " ", filled(value))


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


def share(value: Value) -> float:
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
