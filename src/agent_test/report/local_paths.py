"""Takes this machine's folders out of a page that is meant to be sent on."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent_test.model.secrets.masking import MASK


class LocalPaths:
    """Writes the home folder as `~`, and the working folder and the given paths by name alone."""

    def __init__(self, paths: Iterable[Path]) -> None:
        names = {path: path.name for path in (Path.cwd(), *paths) if path.is_absolute()}
        with suppress(RuntimeError):  # a container's user may have none
            names[Path.home()] = "~"
        self._names = {
            spelling: name
            for path, name in names.items()
            if len(path.parts) > 2  # such as /app says nothing, and may well be a route
            for spelling in (str(path), path.as_posix())
        }
        known = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?:(?<=/@fs)|(?<![\w.-]))(?:{known or '(?!)'})(?![\w-])")

    def hidden_in(self, value: Any) -> Any:
        """For a text, or JSON data. Markup, a subclass of `str`, has had its turn."""
        if type(value) is str:
            return self._pattern.sub(self._shorten, value)
        if isinstance(value, list | tuple):
            return list(map(self.hidden_in, value))
        if isinstance(value, dict):
            return {self.hidden_in(key): self.hidden_in(each) for key, each in value.items()}
        return value

    def masked_in(self, test: str) -> str:
        """For a test's code, where the mask stands for any text, and so for the reader's folder."""
        return self._pattern.sub(MASK, test)

    def _shorten(self, found: re.Match[str]) -> str:
        return "/" * found.string.endswith("/@fs", 0, found.start()) + self._names[found[0]]
