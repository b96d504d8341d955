"""Typed reading of the values in a YAML file that a person wrote."""

import difflib
import json
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from agent_test.config.yamlfiles import Place, YamlFile
from agent_test.model.errors import BadInput
from agent_test.model.urls import parse_start_url

T = TypeVar("T")


@dataclass(frozen=True)
class Value:
    """A value of the file that knows its place, so that every complaint can name it."""

    file: YamlFile
    place: Place
    data: Any

    def wrong(self, wanted: str, hint: str = "") -> BadInput:
        name = ".".join(step for step in self.place if isinstance(step, str)) or "the file"
        return self.file.error(self.place, f"{name} must be {wanted}, not {self._shown()}.{hint}")

    def mapping(self) -> dict[Any, Any]:
        if not isinstance(self.data, dict):
            raise self.wrong('a set of "key: value" lines')
        return self.data

    def entries(self, known: Collection[str]) -> dict[str, "Value"]:
        """A key that is left blank counts as absent."""
        for key in self.mapping():
            if key not in known:
                hint = _nearest(key, known) or f" The keys here are {', '.join(known)}."
                raise self.file.error((*self.place, key), f'unknown key "{key!s:.60}".{hint}')
        return {
            key: Value(self.file, (*self.place, key), data)
            for key, data in self.data.items()
            if data is not None
        }

    def each(self, read: Callable[["Value"], T]) -> tuple[T, ...]:
        """A single entry counts as a list of one."""
        if not isinstance(self.data, list):
            return (read(self),)
        places = enumerate(self.data)
        return tuple(read(Value(self.file, (*self.place, at), data)) for at, data in places)

    def text(self) -> str:
        if not isinstance(self.data, str) or not self.data.strip():
            raise self.wrong("text", " Put it in quotes." if isinstance(self.data, int) else "")
        return self.data.strip()

    def choice(self, choices: Collection[str]) -> str:
        for choice in choices:
            if str(self.data).strip().lower() == choice.lower():
                return choice
        raise self.wrong(f"one of {', '.join(choices)}", _nearest(self.data, choices))

    def switch(self) -> bool:
        return self.choice(("true", "false", "yes", "no", "on", "off")) in ("true", "yes", "on")

    def url(self) -> str:
        text = self.text()
        try:
            return parse_start_url(text)
        except BadInput as error:
            raise self.file.error(self.place, str(error)) from None

    def path(self) -> Path:
        """Relative to the file that names it."""
        try:
            return self.file.path.parent / Path(self.text().replace("\\", "/")).expanduser()
        except RuntimeError:
            raise self.wrong("a path", " Its ~ names no user.") from None

    def count(self, least: int = 1) -> int:
        number = self._number()
        if not number.is_integer() or number < least:
            raise self.wrong(f"a whole number of at least {least}")
        return int(number)

    def dollars(self) -> float:
        return self.amount("US dollars")

    def amount(self, unit: str) -> float:
        if not 0 < self._number() < math.inf:
            raise self.wrong(f"a number of {unit} above 0")
        return self._number()

    def percent(self) -> float:
        if not 0 <= self._number() <= 100:
            raise self.wrong("a number from 0 to 100")
        return self._number()

    def _number(self) -> float:
        try:
            return float(str(self.data))
        except ValueError:
            return math.nan

    def _shown(self) -> str:
        if isinstance(self.data, dict | list):
            return "a list" if isinstance(self.data, list) else "a set of keys"
        if self.data is None:
            return "empty"
        return json.dumps(self.data, ensure_ascii=False, default=str)[:80]


def _nearest(wrong: object, known: Collection[str]) -> str:
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(str(wrong)[:60].lower(), by_lower, n=1)
    return f' Did you mean "{by_lower[close[0]]}"?' if close else ""
