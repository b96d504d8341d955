"""The base of every command's options: a frozen dataclass with one field for each flag.

    @dataclass(frozen=True)
    class RunOptions(Options):
        slow_mo: Annotated[int | None, Option("--slow-mo", help="..."), REMEMBERED] = None
        network: NetworkOptions = field(default_factory=NetworkOptions)

A field whose type is itself an `Options` is a group, and adds its flags in that place. A mark says
how long a flag's value lasts. With no mark it lasts for one command at a terminal, and until the
run is done when a host drives it.

These are dataclasses because importing pydantic would treble the time of `--help` and `status`.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, get_args, get_origin

from typer.models import ParameterInfo


class Remembered(NamedTuple):
    """Marks a flag that is stored in the run's state, and used again when the run is resumed."""

    after_restart: bool = True  # whether it also holds for a new run in the same folder
    key: str | None = None  # its name in the state, if that is not the field's
    store: Callable[[Any], Any] = lambda value: value
    restore: Callable[[Any], Any] = lambda value: value


class Lifetime(Enum):
    """Marks a flag that a host's later calls do not inherit."""

    # Consent, and whatever says how to begin. It is kept only while a question is open.
    ONE_OFF = "one-off"
    # It says which run is meant or how to reply, and changes nothing about the run.
    THIS_CALL = "this call"


REMEMBERED = Remembered()
REMEMBERED_UNTIL_RESTART = Remembered(after_restart=False)
ONE_OFF, THIS_CALL = Lifetime


class Only:
    """Marks a group of which the command line offers only the fields named."""

    def __init__(self, *names: str) -> None:
        self.names = names


class Flag(NamedTuple):
    """One flag or argument of a command, as read from its field."""

    name: str
    type: Any
    info: ParameterInfo  # its spelling and its help
    default: Any  # dataclasses.MISSING if it is required
    lifetime: Lifetime | None
    remembered: Remembered | None
    group: str | None = None  # the field that holds its group
    offered: bool = True  # False if `Only` leaves it out

    def parse(self, value: Any) -> Any:
        """Turns a JSON value into the field's type."""
        from pydantic import TypeAdapter  # slow to import

        return TypeAdapter(self.type).validate_python(value)


class Options:
    """What the user asked of one command. Its docstring is the command's help."""

    @classmethod
    def flags(cls) -> tuple[Flag, ...]:
        """In the order of the help: as declared, with keyword-only fields last."""
        return _flags_of(cls)  # type: ignore[arg-type]

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Builds the options from flag values, whichever group each belongs to."""
        groups: dict[str, dict[str, Any]] = {}
        for flag in cls.flags():
            if flag.group and flag.name in values:
                groups.setdefault(flag.group, {})[flag.name] = values.pop(flag.name)
        types = {each.name: _unwrap(each.type)[0] for each in _fields_of(cls)}
        return cls(**values, **{name: types[name](**its) for name, its in groups.items()})

    def values(self) -> dict[str, Any]:
        """The inverse of `of`."""
        return {
            flag.name: getattr(getattr(self, flag.group) if flag.group else self, flag.name)
            for flag in self.flags()
        }

    def with_values(self, **values: Any) -> Self:
        return self.of(**self.values() | values)

    def given(self) -> dict[str, Any]:
        """The values that are neither empty nor the default."""
        values = self.values()
        return {
            flag.name: values[flag.name]
            for flag in self.flags()
            if values[flag.name] not in (flag.default, None, "", [])
        }

    def to_json(self) -> dict[str, Any]:
        """The given values, with absolute paths, for a process that may start in another folder."""
        return {name: _as_json(value, Path.absolute) for name, value in self.given().items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """Keys that name no flag are ignored."""
        return cls.of(**{f.name: f.parse(values[f.name]) for f in cls.flags() if f.name in values})

    def to_remember(self, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """What to store in the run's state: `earlier`, updated with the given remembered flags."""
        given = self.given()
        return dict(earlier) | {
            key: _as_json(mark.store(given[flag.name]), Path.resolve)
            for flag, mark, key in self._remembered()
            if flag.name in given
        }

    def with_remembered(
        self, stored: Mapping[str, Any], warn: Callable[[str], None] = lambda _: None
    ) -> Self:
        """Fills in the remembered flags that were not given. A path that is gone is left out."""
        given, values = self.given(), {}
        for flag, mark, key in self._remembered():
            if flag.name in given or stored.get(key) in (None, ""):
                continue
            value = flag.parse(mark.restore(stored[key]))
            if isinstance(value, Path) and not value.exists():
                warn(
                    f"Continuing without {value}, the earlier {spelling(flag.name)}, which is gone."
                )
            else:
                values[flag.name] = value
        return self.with_values(**values)

    @classmethod
    def kept_after_restart(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Those of an archived run's stored options that the new run in its folder inherits."""
        dropped = {key for _, mark, key in cls._remembered() if not mark.after_restart}
        return {key: value for key, value in stored.items() if key not in dropped}

    @classmethod
    def _remembered(cls) -> Iterator[tuple[Flag, Remembered, str]]:
        for flag in cls.flags():
            if mark := flag.remembered:
                yield flag, mark, mark.key or flag.name


def spelling(name: str) -> str:
    """`--env-file` for the field `env_file`."""
    return f"--{name.replace('_', '-')}"


@functools.cache
def _flags_of(options: type[Options]) -> tuple[Flag, ...]:
    flags: list[Flag] = []
    for field in _fields_of(options):
        kind, marks = _unwrap(field.type)
        if isinstance(kind, type) and issubclass(kind, Options):
            only = _mark(marks, Only)
            flags += (
                flag._replace(group=field.name, offered=not only or flag.name in only.names)
                for flag in kind.flags()
            )
        elif info := _mark(marks, ParameterInfo):
            lasts = _mark(marks, Lifetime), _mark(marks, Remembered)
            flags.append(Flag(field.name, kind, info, field.default, *lasts))
        else:
            raise TypeError(f"{options.__name__}.{field.name} needs Annotated[..., Option(...)].")
    return tuple(flags)


def _fields_of(options: Any) -> list[dataclasses.Field[Any]]:
    return sorted(dataclasses.fields(options), key=lambda field: bool(field.kw_only))


def _unwrap(annotation: Any) -> tuple[Any, list[Any]]:
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    return kind, marks


def _mark(marks: list[Any], kind: type) -> Any:
    return next((mark for mark in marks if isinstance(mark, kind)), None)


def _as_json(value: Any, make_absolute: Callable[[Path], Path]) -> Any:
    if isinstance(value, list):
        return [_as_json(each, make_absolute) for each in value]
    if isinstance(value, Path):
        return str(make_absolute(value.expanduser()))
    return value.value if isinstance(value, Enum) else value
