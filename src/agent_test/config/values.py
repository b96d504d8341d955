"""Converts values from a YAML file, however a person spelled them, or says what is wrong."""

import contextlib
import difflib
import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from agent_test.model.errors import BadInput
from agent_test.model.urls import parse_start_url

T = TypeVar("T")

_MILLISECONDS = {"": 1, "ms": 1, "s": 1000, "sec": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000}


class InvalidValue(ValueError):
    """A mistake in a file. Its `place` grows as it rises, until it leads from the file's top."""

    def __init__(self, problem: str, *place: Any, after_key: bool = False) -> None:
        super().__init__(problem)
        self.place = place  # keys and list positions
        self.after_key = after_key  # the sentence lacks its subject, which is the value's key

    def message(self) -> str:
        key = ".".join(step for step in self.place if isinstance(step, str)) or "the file"
        return f"{key} {self}" if self.after_key else str(self)


def must_be(wanted: str, data: object, hint: str = "") -> InvalidValue:
    """Shows `data`, so it is not for a value that may be a secret."""
    if isinstance(data, dict | list):
        shown = "a list" if isinstance(data, list) else "a set of keys"
    else:
        shown = "empty" if data is None else json.dumps(data, ensure_ascii=False, default=str)[:80]
    return InvalidValue(f"must be {wanted}, not {shown}.{hint}", after_key=True)


@contextlib.contextmanager
def inside(*place: Any) -> Iterator[None]:
    """Places the mistakes of the block under these keys or list positions."""
    try:
        yield
    except InvalidValue as error:
        error.place = (*place, *error.place)
        raise


def mapping(data: object) -> dict[Any, Any]:
    if not isinstance(data, dict):
        raise must_be('a set of "key: value" lines', data)
    return data


def entries(data: object, known: Collection[str] | None = None) -> dict[Any, Any]:
    """Without the keys that are left blank. With `known`, any other key is refused."""
    for key in mapping(data):
        if known is not None and key not in known:
            hint = _did_you_mean(key, known) or f" The keys here are {', '.join(known)}."
            raise InvalidValue(f'unknown key "{key!s:.60}".{hint}', key)
    return {key: value for key, value in mapping(data).items() if value is not None}


def plain_key(key: object) -> str:
    """`minScenarios`, `min-scenarios` and `MIN_SCENARIOS` are one key."""
    return re.sub(r"[\s_-]", "", str(key)).lower()


def spellings(data: object, known: Collection[str], aliases: Mapping[str, str]) -> dict[str, Any]:
    """How `data` spells each of the `known` keys that it has. Any other key is refused."""
    names = {plain_key(name): name for name in known}
    names |= {plain_key(alias): name for alias, name in aliases.items() if name in known}
    written: dict[str, Any] = {}
    for key in mapping(data):
        name = names.get(plain_key(key))
        if name in written:
            raise InvalidValue(
                f'"{key}" and "{written[name]}" mean the same. Keep one of them.', key
            )
        if name:
            written[name] = key
    entries(data, [written.get(name, name) for name in known])
    return written


def each(data: object, convert: Callable[[Any], T]) -> tuple[T, ...]:
    """A single value counts as a list of one."""
    converted = []
    for index, item in enumerate(data if isinstance(data, list) else [data]):
        with inside(index):
            converted.append(convert(item))
    return tuple(converted)


def text(data: object) -> str:
    if not isinstance(data, str) or not data.strip():
        raise must_be("text", data, " Put it in quotes." if isinstance(data, int) else "")
    return data.strip()


def word(data: object) -> str:
    """Text, even if YAML took it for a number."""
    is_number = isinstance(data, int | float) and not isinstance(data, bool)
    return str(data) if is_number else text(data)


def words(data: object) -> tuple[str, ...]:
    return each(data, word)


def choice(data: object, choices: Collection[str]) -> str:
    for name in choices:
        if str(data).strip().lower() == name.lower():
            return name
    raise must_be(f"one of {', '.join(choices)}", data, _did_you_mean(data, choices))


def switch(data: object) -> bool:
    return choice(data, ("true", "false", "yes", "no", "on", "off")) in ("true", "yes", "on")


def url(data: object) -> str:
    try:
        return parse_start_url(text(data))
    except BadInput as error:
        raise InvalidValue(str(error)) from None


def path(data: object, folder: Path) -> Path:
    """A relative path starts at `folder`."""
    try:
        return folder / Path(text(data).replace("\\", "/")).expanduser()
    except RuntimeError:
        raise must_be("a path", data, " Its ~ names no user.") from None


def number(data: object) -> float:
    """NaN, which is in no range, for anything else."""
    try:
        return float(str(data))
    except ValueError:
        return math.nan


def whole_number(data: object, least: int = 1) -> int:
    if not number(data).is_integer() or number(data) < least:
        raise must_be(f"a whole number of at least {least}", data)
    return int(number(data))


def milliseconds(data: object) -> int:
    given = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]*)", str(data).strip().lower())
    if not given or given[2] not in _MILLISECONDS or float(given[1]) * _MILLISECONDS[given[2]] < 1:
        raise must_be("a number of milliseconds above 0, or a time such as 30s or 1m", data)
    return round(float(given[1]) * _MILLISECONDS[given[2]])


def _did_you_mean(wrong: object, known: Collection[str]) -> str:
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(str(wrong)[:60].lower(), by_lower, n=1)
    return f' Did you mean "{by_lower[close[0]]}"?' if close else ""
