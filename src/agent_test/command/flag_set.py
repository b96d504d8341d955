"""A command's flags as one value, which a background engine can be given too."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from agent_test.command import flags

F = TypeVar("F", bound="FlagSet")

_PATHS = (
    "out",
    "routes_file",
    "source",
    "storage_state",
    "env_file",
    "baseline",
    "config",
    "feature",
    "plan",
)


@dataclass(frozen=True)
class FlagSet:
    def given(self) -> dict[str, Any]:
        """Those that are not at their defaults, as JSON values that hold in any folder."""
        values = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        return {name: _as_json(value) for name, value in values.items() if value}

    @classmethod
    def from_given(cls, given: Mapping[str, Any]) -> Self:
        names = {field.name for field in dataclasses.fields(cls)} & given.keys()
        values: dict[str, Any] = {n: Path(given[n]) if n in _PATHS else given[n] for n in names}
        return cls(**values)


def _as_json(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_json, value))
    return str(value.expanduser().absolute()) if isinstance(value, Path) else value


@dataclass(frozen=True, kw_only=True)
class HostFlags(FlagSet):
    """Of each command that a host can drive. As keyword-only fields, they come last in the help."""

    reclaim: flags.Reclaim = False
    stop: flags.Stop = False
    wait: flags.Wait = 90.0
    conversation: flags.Conversation = None


def taking(kind: type[F]) -> Callable[[Callable[[F], None]], Callable[..., None]]:
    """Shows typer the fields of `kind` as the parameters of a command that takes one such value."""

    def spread(command: Callable[[F], None]) -> Callable[..., None]:
        def call(**values: Any) -> None:
            command(kind(**values))

        call.__doc__ = command.__doc__
        call.__annotations__ = {field.name: field.type for field in dataclasses.fields(kind)}
        call.__dict__["__signature__"] = inspect.signature(kind)
        return call

    return spread
