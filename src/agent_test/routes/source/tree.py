"""The files of a project, without its dependencies and what is built from it."""

import os
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

from agent_test.model.errors import BadInput

_MAX_BYTES = 2_000_000  # anything larger was generated
_NEVER_SOURCE = frozenset(("node_modules", "bower_components", "site-packages", "__pycache__"))
# These are also fine names for a page, so they are left out only beside a manifest.
_BUILT = frozenset(("dist", "build", "out", "coverage", "storybook-static", "htmlcov"))
_MANIFESTS = frozenset(("package.json", "pyproject.toml", "setup.py"))
_ENVIRONMENTS = frozenset(("pyvenv.cfg", "conda-meta"))
_HIDDEN_SOURCE = frozenset((".well-known", ".server", ".client"))


class SourceTree:
    """The source files under a folder, by their paths from it."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        if not self.root.is_dir():
            raise BadInput(f"--source: {root} is not a folder. Give the folder of the app's code.")
        # Sorted, from the root, with forward slashes on every system.
        self.files: tuple[str, ...] = tuple(sorted(_walk(self.root)))
        self.gaps: list[str] = []
        self._known = frozenset(self.files)
        self.cached_text = cache(self.text)

    def __contains__(self, file: object) -> bool:
        return file in self._known

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def ending(self, *suffixes: str) -> list[str]:
        return [file for file in self.files if file.endswith(suffixes)]

    def below(self, folder: str) -> list[str]:
        start = "" if folder in ("", ".") else folder.rstrip("/") + "/"
        return [file for file in self.files if file.startswith(start)]

    def read(self, file: str) -> bytes:
        """Empty if the file is unreadable or huge."""
        path = self.root / file
        try:
            if file not in self._known or not path.is_file():
                return b""
            if path.stat().st_size > _MAX_BYTES:
                self.gaps.append(f"{file}: it has over {_MAX_BYTES:,} bytes, and was not read")
                return b""
            return path.read_bytes()
        except OSError:
            return b""

    def text(self, file: str) -> str:
        return self.read(file).decode("utf-8-sig", errors="replace")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for file in self.files:
            by_name[file.rpartition("/")[2]].append(file)
        return dict(by_name)


def _walk(root: Path) -> list[str]:
    found: list[str] = []
    for folder, folders, names in os.walk(root):  # links to folders are not followed
        start = Path(folder).relative_to(root).as_posix() + "/" if folder != str(root) else ""
        if start and not _ENVIRONMENTS.isdisjoint((*names, *folders)):
            folders.clear()
            continue
        built = frozenset() if _MANIFESTS.isdisjoint(names) else _BUILT
        folders[:] = [
            name
            for name in folders
            if name not in _NEVER_SOURCE
            and (name in _HIDDEN_SOURCE or not name.startswith("."))
            and (name not in built or Path(folder, name, "__init__.py").exists())
        ]
        found += [start + name for name in names]
    return found
