"""Reads JSON strictly, and lays overrides over it."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from agent_test.config.json_text import cause_of
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput

Json = dict[str, Any]


def parse(text: str) -> Any:
    """Raises ValueError, also for NaN and for a repeated key, which would hide its first value."""
    return json.loads(text, object_pairs_hook=_unique, parse_constant=_no_constant)


def read_object(path: Path) -> Json:
    text = read_text(path)
    if not text.lstrip().startswith("{"):
        found = f"starts with {text.split()[0][:20]}" if text.strip() else "is empty"
        raise BadInput(f"{path} {found}. It must hold one JSON object, in braces, and no more.")
    try:
        return dict(parse(text))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadInput(f"{path}, {place}: not valid JSON ({cause_of(error)}).") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path}: {error}. Correct it.") from None


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> Json:
    """As in a JSON Merge Patch: objects merge at every depth, null removes, the rest replaces."""
    result = dict(base)
    for key, value in overrides.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict):
            result[key] = merged(result[key] if isinstance(result.get(key), dict) else {}, value)
        else:
            result[key] = value
    return result


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'the key "{key}" is given {count} times in one object')
    return dict(pairs)


def _no_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")
