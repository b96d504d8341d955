"""Masks what a page and its server exchange: headers, and bodies by the names of their fields."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode

from agent_test.model.secrets.detection import names_secret
from agent_test.model.secrets.masking import MASK

Mask = Callable[[str], str]
SHORTEST_ECHO = 8  # a shorter value may stand elsewhere by chance
HOLDS_A_HIDDEN_VALUE = re.compile(r"hidden|password|[cx]srf|token", re.IGNORECASE)

_SECRET_HEADER = re.compile(r"cookie|authorization|[cx]srf|token|secret|signature|session|key$")
_SECRET_FIELD = re.compile(
    r"passw(or)?d|passphrase|authorization|cookie|[cx]srf|card.?number|^(cvc|cvv|pin)$", re.I
)


def masked_header(name: str, value: str, mask: Mask) -> str:
    return MASK if _SECRET_HEADER.search(name.lower()) else mask(value)


def masked_body(text: str, content_type: str, mask: Mask) -> str:
    if content_type.startswith("multipart/"):
        return "(a multipart body is left out)"
    if isinstance(data := _parsed(text), dict | list):
        try:
            return json.dumps(masked_data(data, mask), ensure_ascii=False)
        except RecursionError:
            return "(it is nested too deeply to be masked)"
    if "x-www-form-urlencoded" in content_type:
        pairs = [(k, MASK if is_secret(k, v) else mask(v)) for k, v in parse_qsl(text, True)]
        return urlencode(pairs, safe="*")
    return mask(re.sub(r"<(?:input|meta)\b[^<>]*>", _without_hidden_value, text))


def masked_data(data: Any, mask: Mask) -> Any:
    """Masks parsed JSON. All that a secret's name holds goes, whatever its type."""
    if isinstance(data, dict):
        return {mask(k): MASK if is_secret(k, v) else masked_data(v, mask) for k, v in data.items()}
    if isinstance(data, list):
        return [masked_data(each, mask) for each in data]
    if isinstance(data, str):
        return mask(data)
    return data if mask(str(data)) == str(data) else MASK


def secrets_among(headers: Iterable[tuple[str, str]], bodies: Iterable[str]) -> Iterator[str]:
    """Yields the values that their names show to be secrets, which the app may repeat elsewhere."""
    for name, value in headers:
        if name.lower() == "cookie":
            yield from (each.partition("=")[2] for each in value.split("; "))
        elif name.lower() == "set-cookie":
            yield value.partition(";")[0].partition("=")[2]
        elif _SECRET_HEADER.search(name.lower()):
            yield value.rpartition(" ")[2]
    for text in bodies:
        for name, value in re.findall(r'"([\w-]{1,60})"\s*:\s*"([^"\\]{1,4096})"', text):
            if is_secret(name, value):
                yield value


def is_secret(name: str, value: object) -> bool:
    if value is None or isinstance(value, bool):
        return False
    plain = "" if isinstance(value, dict | list) else str(value)
    return bool(_SECRET_FIELD.search(name)) or names_secret(name.removesuffix("s"), plain)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _without_hidden_value(tag: re.Match[str]) -> str:
    if not HOLDS_A_HIDDEN_VALUE.search(tag[0]):
        return tag[0]
    return re.sub(r"""\b(value|content)=("[^"]*"|'[^']*'|[^\s>]+)""", rf'\1="{MASK}"', tag[0])
