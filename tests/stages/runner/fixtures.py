"""Fills a case's folder: test data with nothing that gives the answer away, and the inputs."""

import re
import shutil
from pathlib import Path

from agent_test.config.files import write_json
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput

from .cases import Case, Input
from .jsonfiles import Json, merged, read_object

_FLAWED = re.compile(r"(?<=.)\.(?:workflow|magi)\.test$")
_MARK = r"(?:WORKFLOW|MAGI):"
_NOTE = re.compile(
    rf"""^[ \t]*(?:
        (?://|\#)[ \t]*{_MARK}[^\n]*
      | <!--\s*{_MARK}(?:(?!-->).)*-->
      | /\*\s*{_MARK}(?:(?!\*/).)*\*/
    )[ \t]*(?:\n|\Z)""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


def lay_out(case: Case, root: Path) -> None:
    for source in sorted(path for path in case.testdata.rglob("*") if path.is_file()):
        name = source.relative_to(case.testdata.parent).as_posix()
        target = _target(root, name)
        if target.exists():
            raise BadInput(f"{name} would replace {_FLAWED.sub('', name)}. Rename one of them.")
        if _FLAWED.search(name):
            target.write_text(_without_notes(read_text(source), name), encoding="utf-8")
        else:
            _refuse_notes(source.read_bytes().decode(errors="replace"), name)
            shutil.copyfile(source, target)
    for name, text in case.draft_files.items():
        _target(root, name).write_text(_without_notes(text, name), encoding="utf-8")


def apply_overrides(given: Input, root: Path) -> Json:
    """The merged value, which also replaces the case's copy of the file."""
    if given.path is None:
        return merged({}, given.overrides)
    path = root / _FLAWED.sub("", given.path)
    if not path.is_file():
        raise BadInput(
            f"base_inputs names {given.path}, which does not exist. Put it in the testdata "
            "folder beside the file of cases."
        )
    value = merged(read_object(path), given.overrides)
    write_json(path, value)
    return value


def _target(root: Path, name: str) -> Path:
    target = root / _FLAWED.sub("", name)
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _without_notes(text: str, name: str) -> str:
    if _FLAWED.search(name):
        text = _NOTE.sub("", text)
    _refuse_notes(text, name)
    return text


def _refuse_notes(text: str, name: str) -> None:
    if found := re.search(rf"\b{_MARK}.*", text):
        fix = (
            "Put it in a comment on lines of its own."
            if _FLAWED.search(name)
            else f"Rename the file to {name}.workflow.test."
        )
        raise BadInput(f'An agent would see the note "{found[0][:60]}" in {name}. {fix}')
