"""The optional `testagent.config.yaml`."""

import dataclasses
import difflib
import json
import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from agent_test.core.errors import BadInput
from agent_test.core.findings import SEVERITIES, Severity
from agent_test.core.settings import Limits
from agent_test.core.traffic import AllowRule
from agent_test.core.urls import origin_of, parse_start_url
from agent_test.store.bundle import agent_names
from agent_test.store.yamlfiles import Place, YamlFile, read_yaml

CONFIG_NAME = "testagent.config.yaml"
T = TypeVar("T")

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "WS", "*")
_LEAST = {"query_pairs_per_route": 0}


@dataclass(frozen=True)
class Config:
    path: Path | None = None  # None: there is no file
    url: str | None = None
    login_url: str | None = None  # a full URL, or a path on the app
    origins: tuple[str, ...] = ()
    allow: tuple[AllowRule, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    env: Literal["staging-only", "any"] = "staging-only"
    workers: int | None = None
    fail_on: Severity | Literal["never"] | None = None
    limits: Limits = field(default_factory=Limits)
    testers: Literal["all", "gaps"] | None = None
    batch_size: int | None = None
    review_batch_size: int | None = None
    max_usd: float | None = None
    models: Mapping[str, str] = field(default_factory=dict)  # by agent
    # The keys of aidlc-testagent, as they are written.
    version: int = 1
    llm: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    targets: tuple[Any, ...] = ()


def load_config(start: Path) -> Config:
    """Reads the nearest config in `start` or a folder above it."""
    start = start.resolve()
    for folder in (start, *start.parents):
        try:
            found = (folder / CONFIG_NAME).exists()
        except OSError:
            continue
        if found:
            return read_config(folder / CONFIG_NAME)
    return Config()


def read_config(path: Path) -> Config:
    file = read_yaml(path)
    top = _Value(file, (), {} if file.data is None else file.data)
    settings = {key: _READERS[key](value) for key, value in top.entries(_READERS).items()}
    return Config(path=path, **settings)


@dataclass(frozen=True)
class _Value:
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

    def entries(self, known: Collection[str]) -> dict[str, "_Value"]:
        """A key that is left blank counts as absent."""
        for key in self.mapping():
            if key not in known:
                hint = _nearest(key, known) or f" The keys here are {', '.join(known)}."
                raise self.file.error((*self.place, key), f'unknown key "{key!s:.60}".{hint}')
        return {
            key: _Value(self.file, (*self.place, key), data)
            for key, data in self.data.items()
            if data is not None
        }

    def each(self, read: Callable[["_Value"], T]) -> tuple[T, ...]:
        """A single entry counts as a list of one."""
        if not isinstance(self.data, list):
            return (read(self),)
        places = enumerate(self.data)
        return tuple(read(_Value(self.file, (*self.place, at), data)) for at, data in places)

    def text(self) -> str:
        if not isinstance(self.data, str) or not self.data.strip():
            raise self.wrong("text", " Put it in quotes." if isinstance(self.data, int) else "")
        return self.data.strip()

    def choice(self, choices: Collection[str]) -> str:
        for choice in choices:
            if str(self.data).strip().lower() == choice.lower():
                return choice
        raise self.wrong(f"one of {', '.join(choices)}", _nearest(self.data, choices))

    def count(self, least: int = 1) -> int:
        number = self._number()
        if not number.is_integer() or number < least:
            raise self.wrong(f"a whole number of at least {least}")
        return int(number)

    def seconds(self) -> float:
        if not 0 < self._number() < math.inf:
            raise self.wrong("a number of seconds above 0")
        return self._number()

    def dollars(self) -> float:
        if not 0 < self._number() < math.inf:
            raise self.wrong("a number of US dollars above 0")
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


def _url(value: _Value) -> str:
    text = value.text()
    try:
        return parse_start_url(text)
    except BadInput as error:
        raise value.file.error(value.place, str(error)) from None


def _host(value: _Value) -> str:
    if not re.fullmatch(r"(https?://)?((\*\.)?\w[\w.-]*|\[[\da-f:]+\])(:\d+)?/?", value.text()):
        raise value.wrong('a host name, or a pattern such as "*.example.com"')
    return value.text()


def _rule(value: _Value) -> AllowRule:
    entries = value.entries(AllowRule.model_fields)
    if not entries.keys() - {"method"}:
        message = "this allow rule needs a path, operation, action_id or socket_event."
        raise value.file.error(value.place, message)
    fields = {key: entry.text() for key, entry in entries.items()}
    if "method" in entries:
        fields["method"] = entries["method"].choice(_METHODS)
    if "path" in entries and not re.fullmatch(r"[/*][^?#\s]*", fields["path"]):
        raise entries["path"].wrong("a path such as /api/reports/:id, with no host or query")
    return AllowRule(**fields)


def _limits(value: _Value) -> Limits:
    entries = value.entries([each.name for each in dataclasses.fields(Limits)])
    numbers: dict[str, Any] = {
        key: entry.seconds() if key.endswith("_seconds") else entry.count(_LEAST.get(key, 1))
        for key, entry in entries.items()
    }
    return Limits(**numbers)


def _models(value: _Value) -> dict[str, str]:
    return {agent: entry.text() for agent, entry in value.entries(agent_names()).items()}


def _version(value: _Value) -> int:
    if str(value.data) not in ("1", "1.0"):
        raise value.wrong("1")
    return 1


_READERS: dict[str, Callable[[_Value], Any]] = {
    "url": _url,
    "login_url": lambda value: value.text() if value.text().startswith("/") else _url(value),
    "origins": lambda value: value.each(lambda entry: origin_of(_url(entry))),
    "allow": lambda value: value.each(_rule),
    "allow_hosts": lambda value: value.each(_host),
    "env": lambda value: value.choice(("staging-only", "any")),
    "workers": _Value.count,
    "fail_on": lambda value: value.choice((*SEVERITIES, "never")),
    "limits": _limits,
    "testers": lambda value: value.choice(("all", "gaps")),
    "batch_size": _Value.count,
    "review_batch_size": _Value.count,
    "max_usd": _Value.dollars,
    "models": _models,
    "version": _version,
    "llm": _Value.mapping,
    "defaults": _Value.mapping,
    "targets": lambda value: value.each(_Value.mapping),
}
