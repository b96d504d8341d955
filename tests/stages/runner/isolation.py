"""Keeps the developer's own set-up from a case, and the case's files out of the checkout."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from agent_test.config.bundle import ROOT
from agent_test.config.private import STATE_VARIABLE

_OF_THE_SYSTEM = ("PATH", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "COMSPEC")
_OF_THE_PLUGIN = ("agents", "hooks", "prompts", "reference", "skills")


def variables_named(*names: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in names}


@contextlib.contextmanager
def cleared_environment(home: Path, added: Mapping[str, str]) -> Iterator[None]:
    """The SDK hands all of `os.environ` to Claude Code, so that itself has to be replaced."""
    saved = dict(os.environ)
    own = {"HOME": str(home), "USERPROFILE": str(home), STATE_VARIABLE: str(home / "state")}
    fresh = variables_named(*_OF_THE_SYSTEM, "NODE_COMPILE_CACHE") | own | dict(added)
    os.environ.clear()
    os.environ.update(fresh)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


def files_outside(testdata: Path) -> set[Path]:
    """Those of the plugin and of the original test data, where a stage must add none."""
    folders = [testdata, *(ROOT / name for name in _OF_THE_PLUGIN)]
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path for path in paths if path.is_file() and "__pycache__" not in path.parts}
