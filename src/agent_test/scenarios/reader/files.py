"""Finds scenario files and reads them, in both of AgileFlow's dialects."""

import glob
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from agent_test.config import values
from agent_test.config.yamlfiles import read_yaml
from agent_test.model.errors import BadInput
from agent_test.scenarios.model import Scenario
from agent_test.scenarios.reader.comments import check_comments
from agent_test.scenarios.reader.steps import read_steps
from agent_test.scenarios.reader.values import Value, duration, fraction, keys_of, required_text

USUAL_FOLDERS = (".agileflow/ui-review/specs", "docs/07-testing/agentic")

_SUFFIXES = (".yaml", ".yml")
_TOP_KEYS: dict[str, Callable[[Value], Any]] = {
    "test_id": required_text,
    "name": lambda value: required_text(value).replace("$${", "${"),
    "steps": read_steps,
    "url": required_text,
    "story_id": required_text,
    "mode": lambda value: value.choice(("read", "write")),
    "sign_in": Value.switch,
    "timeout": duration,
    "max_retries": lambda value: value.read(values.whole_number, 0),
    "pass_rate_threshold": fraction,
    "browsers": lambda value: value.each(lambda each: required_text(each).lower()),
    "expected_result": lambda value: "; ".join(value.each(required_text)),
}
KEYS = (*_TOP_KEYS, "description", "metadata", "$schema")


def find_scenarios(paths: Sequence[str], root: Path) -> list[Path]:
    """Each path is a file, a folder or a pattern. With none, the usual folders of `root`."""
    if not paths:
        found = [file for folder in USUAL_FOLDERS for file in _files_in(root / folder)]
        if not found:
            raise BadInput(
                f"There is no scenario in {' or '.join(USUAL_FOLDERS)}. Name a file or a folder."
            )
        return found
    files: dict[Path, Path] = {}
    for word in paths:
        path = Path(word).expanduser()
        named = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not named:
            raise BadInput(f"{word} does not exist.")
        found = [file for each in named for file in (_files_in(each) if each.is_dir() else [each])]
        if not found:
            raise BadInput(f"{word} holds no .yaml or .yml file.")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def read_scenario(path: Path) -> Scenario:
    file = read_yaml(path)
    top = Value(file, (), file.data)
    keys = keys_of(top, KEYS, {"base_url": "url"})
    if "steps" not in keys:
        raise file.error((), "a scenario needs steps, each with an action such as navigate.")
    # Read as hand-written, a recorded file whose mode was wiped would consent to its own writes.
    if "mode" not in keys and (blank := [k for k in top.data if str(k).strip().lower() == "mode"]):
        raise file.error(blank[:1], "mode must be read or write, not empty.")
    notes = tuple(check_comments(file))
    fields = {name: _TOP_KEYS[name](value) for name, value in keys.items() if name in _TOP_KEYS}
    if re.fullmatch(r"(?i)US-X+", fields.get("story_id", "")):  # the template's placeholder
        del fields["story_id"]
    return Scenario(path, notes=notes, **{"test_id": path.stem, "name": path.stem, **fields})


def _files_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES and path.is_file() and not path.name.startswith(".")
    )
