"""Finds the source file and line in a finding's stack."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

_SCRIPT_FRAME = re.compile(
    r"\bat (?:[^\n(]{0,200} \()?(?:[a-z-]+://[^/\s]*(?:/\([\w-]+\)(?=/\./))?)?"
    r"(?P<path>[^\s?#]*?\.(?:[cm]?[jt]sx?|vue|svelte))(?:[?#]\S*?)?:(?P<line>\d+)(?::(?P<column>\d+))?"
    r"(?=\)|\s|$)"
)
_PYTHON_FRAME = re.compile(r'File "(?P<path>[^"\n]+\.py)", line (?P<line>\d+)')
_LIBRARY = re.compile(r"node_modules|site-packages|/vendor/|/\.vite/")
_NO_SOURCES = {"node_modules", "venv", "__pycache__", "monkey-test-archive"}
_MAX_FOLDERS = 5000


@dataclass(frozen=True)
class SourceLocation:
    """A line in a source file."""

    path: str  # from the project's root if the file is there, and otherwise as it was served
    line: int
    column: int | None


class SourceFiles:
    """The files of a project, against which the frames of a stack are matched."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def locate(self, stack: str) -> SourceLocation | None:
        """The innermost frame that is the app's own."""
        frames = [*_SCRIPT_FRAME.finditer(stack), *reversed([*_PYTHON_FRAME.finditer(stack)])]
        frame = next((each for each in frames if not _LIBRARY.search(each["path"])), None)
        if frame is None:
            return None
        parts = re.split(r"[/\\]", unquote(frame["path"]))
        served = "/".join(part for part in parts if part not in ("", ".", "..", "@fs"))
        column = int(frame.groupdict().get("column") or 0)
        return SourceLocation(self._in_project(served), max(1, int(frame["line"])), column or None)

    def _in_project(self, served: str) -> str:
        """The one file whose path ends as the served one does, or that it ends with."""
        same_name = self._files.get(served.rpartition("/")[2], [])
        fitting = [
            each
            for each in same_name
            if f"/{each}".endswith(f"/{served}") or f"/{served}".endswith(f"/{each}")
        ]
        return fitting[0] if len(fitting) == 1 else served

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for folder, inner, names in islice(os.walk(self._root), _MAX_FOLDERS):
            inner[:] = [each for each in inner if each not in _NO_SOURCES and each[0] != "."]
            inside = Path(folder).relative_to(self._root)
            for name in names:
                files.setdefault(name, []).append((inside / name).as_posix())
        return files
