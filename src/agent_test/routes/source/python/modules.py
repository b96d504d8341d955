"""The Python files of a tree: which one an import means, and its syntax."""

import ast
import re
import sys
import warnings
from collections import defaultdict
from functools import cache
from posixpath import commonpath, dirname, join

from agent_test.routes.source.tree import SourceTree

_INSTALLED = sys.stdlib_module_names | {"django", "flask", "fastapi", "starlette", "rest_framework"}
_MANIFESTS = ("manage.py", "pyproject.toml", "setup.py", "requirements.txt", "Pipfile")
_NO_APP = re.compile(
    r"(^|/)(tests?|testing|e2e|migrations|alembic)/|(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$"
)
_TYPE_PARAMETERS = re.compile(r"(?m)^(\s*(?:async def|def|class|type) \w+)\[.*?\](?=[(:]| =)")
_MAX_REPAIRS = 20


class Modules:
    """Resolves an import to a file of the tree, and parses it."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self.files = [file for file in tree.ending(".py") if not _NO_APP.search(file)]
        self.unreadable: dict[str, int] = {}  # with the line at fault
        self.text = tree.cached_text
        self.syntax = cache(self._parse)
        self._lines = cache(lambda file: self.text(file).split("\n"))
        self._absolute = cache(self._find_absolute)
        self._by_last_name: dict[str, set[str]] = defaultdict(set)
        for file in tree.ending(".py"):
            name = file.removesuffix(".py")
            while name and name not in self._by_last_name[name.rpartition("/")[2]]:
                self._by_last_name[name.rpartition("/")[2]].add(name)
                name = dirname(name)

    def matching(self, pattern: re.Pattern[str]) -> list[str]:
        return [file for file in self.files if pattern.search(self.text(file))]

    def source_of(self, file: str, node: ast.stmt) -> str:
        return "\n".join(self._lines(file)[node.lineno - 1 : node.end_lineno])

    def find(self, dotted: str, origin: str, level: int = 0) -> str | None:
        """A module's name here is its path without `.py`, or its package's folder."""
        if not level:
            return self._absolute(dotted, dirname(origin))
        for _ in range(level):
            origin = dirname(origin)
        return self.child(origin, dotted.replace(".", "/")) if dotted else origin

    def child(self, package: str, name: str) -> str | None:
        path = join(package, name)
        return path if path in self._by_last_name.get(path.rpartition("/")[2], ()) else None

    def file_of(self, name: str) -> str | None:
        return next((f for f in (join(name, "__init__.py"), f"{name}.py") if f in self.tree), None)

    def project_of(self, file: str) -> str:
        """The nearest folder above with a manifest."""
        folder = dirname(file)
        while folder and not self._is_project(folder):
            folder = dirname(folder)
        return folder or "."

    def _is_project(self, folder: str) -> bool:
        return any(join(folder, name) in self.tree for name in _MANIFESTS)

    def _find_absolute(self, dotted: str, folder: str) -> str | None:
        parts = dotted.split(".")
        if parts[0] in _INSTALLED:
            return None
        tail = "/" + "/".join(parts)
        ranked = []
        for name in self._by_last_name.get(parts[-1], ()):
            if not f"/{name}".endswith(tail):
                continue
            root = name[: max(0, len(name) - len(tail))]
            above = not root or f"{folder}/".startswith(f"{root}/")
            inner = join(root, "__init__.py") in self.tree and not self._is_project(root)
            on_path = self._is_project(root) or root.rpartition("/")[2] in ("src", "apps", "lib")
            if on_path or (above and not (inner and root)) or (len(parts) > 1 and not inner):
                is_bare_folder = self.file_of(name) is None
                ranked.append((is_bare_folder, not above, -len(commonpath((root, folder))), name))
        # The tree's own folder may be the package.
        if not ranked and parts[0] == self.tree.root.name and "__init__.py" in self.tree:
            return self.child("", "/".join(parts[1:])) if parts[1:] else ""
        return min(ranked)[-1] if ranked else None

    def _parse(self, file: str) -> ast.Module:
        """Syntax that is newer than this Python costs a line, not the file."""
        text = self.text(file)
        for attempt in range(_MAX_REPAIRS):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return ast.parse(text)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                line = getattr(error, "lineno", None) or 1
            if attempt:
                self.unreadable.setdefault(file, line)
            text = _without_line(text, line) if attempt else _older_syntax(text)
        return ast.Module([], [])


def _older_syntax(text: str) -> str:
    text = re.sub(r"(?m)^(\s*)type (?=\w+ =)", r"\1", _TYPE_PARAMETERS.sub(r"\1", text))
    return re.sub(r"(?m)^(\s*except )([\w.]+(?:, [\w.]+)+):", r"\1(\2):", text)


def _without_line(text: str, number: int) -> str:
    lines = text.split("\n")
    if number <= len(lines):
        line = lines[number - 1].rstrip()
        indent = line[: len(line) - len(line.lstrip())]
        plain = re.sub(r"""\b[ft](["']).*\1""", "_", line)  # quotes nested in an f-string
        stand_in = "if _:" if line.endswith(":") else "_," if line.endswith(",") else "_"
        lines[number - 1] = plain if plain != line else indent + stand_in
    return "\n".join(lines)
