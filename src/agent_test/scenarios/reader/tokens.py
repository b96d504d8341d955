"""Reads design tokens, in the W3C format or as CSS variables, into CSS values."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_test.config.json_text import parse_json
from agent_test.config.textfiles import MEGABYTE, read_text
from agent_test.model.errors import BadInput
from agent_test.scenarios.model import Token

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_DECLARATION = re.compile(r"(?<![\w-])(--[\w-]+)\s*:([^;{}]*)(?=[;}]|\Z)")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_ALIAS = re.compile(r"\{([^{}]+)\}")
_MAX_ALIASES = 20  # one behind the other
_LONGEST_VALUE = 4000
_WEIGHTS = {
    name: str(100 * hundreds)
    for hundreds, names in enumerate(
        (
            *("thin hairline", "extra-light ultra-light", "light", "normal regular book"),
            *("medium", "semi-bold demi-bold", "bold", "extra-bold ultra-bold", "black heavy"),
        ),
        1,
    )
    for name in names.split()
}
_COLOUR_FUNCTIONS = ("hsl", "hwb", "lab", "lch", "oklab", "oklch")


def read_tokens(path: Path) -> tuple[Token, ...]:
    """A CSS variable that several themes set is there once for each, the first first."""
    text = read_text(path, max_bytes=4 * MEGABYTE)
    try:
        is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
        tokens = tuple(_from_json(parse_json(text, path)) if is_json else _from_css(text))
    except RecursionError:
        raise BadInput(f"{path} is nested too deeply for a file of tokens.") from None
    except _Unreadable as error:
        raise BadInput(f"{path}: {error}") from None
    if not tokens:
        raise BadInput(f'{path} holds no token: neither "$value" entries nor --name: value lines.')
    return tokens


class _Unreadable(Exception):
    """A mistake in a file of tokens, in words that do not yet name the file."""


def _from_css(text: str) -> Iterator[Token]:
    found = _DECLARATION.findall(_COMMENT.sub("", text))
    declared = [(name, value.replace("!important", "").strip()) for name, value in found]
    first = dict(reversed(declared))
    for name, value in declared:
        for _ in range(_MAX_ALIASES):
            if "var(" not in value or len(value) > _LONGEST_VALUE:
                break
            value = _VARIABLE.sub(lambda used: first.get(used[1]) or used[2] or used[0], value)
        if value and "var(" not in value:  # otherwise it depends on what the file does not say
            yield Token(name, value.strip())


def _from_json(data: object) -> Iterator[Token]:
    raw = {name: (value, kind) for name, value, kind in _walk(data, (), "")}

    def resolved(value: Any, chain: tuple[str, ...]) -> Any:
        if isinstance(value, dict) and isinstance(pointer := value.get("$ref"), str):
            value = "{" + pointer.removeprefix("#/").removesuffix("/$value").replace("/", ".") + "}"
        if isinstance(value, dict):
            return {key: resolved(each, chain) for key, each in value.items()}
        if isinstance(value, list):
            return [resolved(each, chain) for each in value]
        if not isinstance(value, str) or not (alias := _ALIAS.fullmatch(value)):
            return value
        name = alias[1] if alias[1] in raw else alias[1].removesuffix(".value")
        if name not in raw:
            raise _Unreadable(f"{chain[-1]} refers to {name}, and there is no such token.")
        if name in chain or len(chain) > _MAX_ALIASES:
            raise _Unreadable(f"the aliases of {chain[0]} form a cycle.")
        return resolved(raw[name][0], (*chain, name))

    for name, (given, kind) in raw.items():
        value = resolved(given, (name,))
        try:
            if isinstance(value, dict) and (kind == "typography" or "fontSize" in value):
                for part, each in value.items():
                    if each is not None:
                        yield Token(f"{name}.{part}", _as_css(each, part), part)
            elif value is not None and (css := _as_css(value, kind)):
                yield Token(name, css, kind)
        except (KeyError, TypeError):
            raise _Unreadable(f"the value of {name} is not in the W3C format.") from None


def _walk(group: object, path: tuple[str, ...], kind: str) -> Iterator[tuple[str, Any, str]]:
    if not isinstance(group, dict):
        return
    stated = group.get("$type", group.get("type"))
    kind = stated.strip() if isinstance(stated, str) else kind
    # Drafts of the format, and Style Dictionary, have no dollar sign.
    if "$value" in group or isinstance(group.get("value"), str | int | float | list):
        yield ".".join(path), group.get("$value", group.get("value")), kind
        return
    for name, inner in group.items():
        if name == "$root" or not name.startswith("$"):
            yield from _walk(inner, (*path, name), kind)


def _as_css(value: Any, kind: str = "") -> str:
    """Nothing for a value that is no single CSS value, such as a gradient's stops."""
    if isinstance(value, list):
        if kind == "cubicBezier":
            return f"cubic-bezier({', '.join(map(str, value))})"
        parts = [_family(each) if isinstance(each, str) else _as_css(each) for each in value]
        return ", ".join(parts) if all(parts) else ""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise TypeError(value)
    if not isinstance(value, dict):
        return _WEIGHTS.get(str(value), str(value)) if kind == "fontWeight" else str(value)
    if "unit" in value:
        return _as_css(value["value"]) + _as_css(value["unit"])
    if "colorSpace" in value:
        space, numbers = value["colorSpace"], " ".join(map(_as_css, value["components"]))
        opening = f"{space}(" if space in _COLOUR_FUNCTIONS else f"color({space} "
        return f"{opening}{numbers} / {value.get('alpha', 1)})"
    if "offsetX" in value:
        sides = ("offsetX", "offsetY", "blur", "spread", "color")
        inset = " inset" if value.get("inset") else ""
        return " ".join(_as_css(value[key]) for key in sides if key in value) + inset
    if isinstance(value.get("style"), str):
        return " ".join(_as_css(value[key]) for key in ("width", "style", "color"))
    return ""


def _family(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if " " in name and name[0] not in "\"'" else name
