"""Reads YAML that people write, and remembers the line of every value for error messages."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from agent_test.config.textfiles import read_text
from agent_test.config.values import InvalidValue, inside
from agent_test.model.errors import BadInput

Place = Sequence[str | int]  # keys and list positions, from the top of the file

_MAX_BYTES = 256 * 1024
_MAX_DEPTH = 40
_MAX_VALUES = 20_000


@dataclass(frozen=True)
class YamlFile:
    """A YAML file as plain data, and as the nodes that know their lines."""

    path: Path
    data: Any
    root: nodes.Node | None

    def error(self, place: Place, message: str) -> BadInput:
        """Points at the line of `place`, or of the nearest thing around it that is there."""
        node, line = self.root, self.root.start_mark.line if self.root else 0
        for step in place:
            if isinstance(node, nodes.MappingNode):
                entries = [entry for entry in node.value if entry[0].value == str(step)]
            elif isinstance(node, nodes.SequenceNode) and isinstance(step, int):
                entries = [(item, item) for item in node.value[step : step + 1]]
            else:
                entries = []
            if entries:
                line, node = entries[0][0].start_mark.line, entries[0][1]
            elif step != 0:  # a single value stands for a list of one
                break
        return _error(self.path, line, message)

    @contextlib.contextmanager
    def reporting_mistakes(self, place: Place = ()) -> Iterator[None]:
        """Turns an InvalidValue in the data at `place` into a message with the file and line."""
        try:
            with inside(*place):
                yield
        except InvalidValue as error:
            raise self.error(error.place, error.message()) from None


def read_yaml(path: Path) -> YamlFile:
    text = _with_plain_spaces(read_text(path, max_bytes=_MAX_BYTES))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about style, such as an anchor that is used twice
            _check_size(path, text)
            return YamlFile(path, _yaml().load(text), _yaml().compose(text))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise _error(path, mark.line if mark else 0, _explain(error)) from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        # The library lets these through for impossible dates, tags, keys and versions.
        reason = str(error).partition("\n")[0][:200]
        raise BadInput(f"{path} is not valid YAML: {reason}.") from None


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _error(path: Path, line: int, message: str) -> BadInput:
    return BadInput(f"{path}, line {line + 1}: {message}")


def _with_plain_spaces(text: str) -> str:
    """Text pasted from a web page holds no-break spaces, which YAML takes as letters."""
    lines = []
    for line in text.split("\n"):
        content = line.lstrip(" \xa0").replace(":\xa0", ": ").replace("-\xa0", "- ")
        lines.append(" " * (len(line) - len(content)) + content if content.strip() else "")
    return "\n".join(lines)


def _check_size(path: Path, text: str) -> None:
    """Counts values with aliases expanded, before anything is built from them."""
    total = 0
    open_collections: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in _yaml().parse(text):
        if isinstance(event, events.CollectionStartEvent):
            open_collections.append((event.anchor, total))
            total += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes[anchor] = total - before
        elif isinstance(event, events.AliasEvent):
            endless = any(anchor == event.anchor for anchor, _ in open_collections)
            total += _MAX_VALUES if endless else sizes.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            total += 1
        if len(open_collections) > _MAX_DEPTH:
            message = f"it is nested more than {_MAX_DEPTH} levels deep."
            raise _error(path, event.start_mark.line, message)
        if total > _MAX_VALUES:
            message = f"it holds more than {_MAX_VALUES:,} values, counting what aliases repeat."
            raise _error(path, event.start_mark.line, message)


def _explain(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    if isinstance(error, DuplicateKeyError):
        return f"{problem.partition(' with value')[0].removeprefix('found ')}. Keep one of them."
    if "\\t" in problem:
        return "YAML does not allow a tab here. Use spaces."
    if "'`'" in problem:
        return "a value that starts with ` needs quotes, and a ``` line has to go."
    if "alias" in f"{error.context} {problem}":
        return 'a value that starts with * needs quotes, as in "*.example.com".'
    return f"this is not valid YAML ({problem})."
