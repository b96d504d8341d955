"""Django and Jinja templates: which file a name means, and what a template uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from agent_test.routes.source.tree import SourceTree

TEMPLATE = re.compile(r"[\w./-]+\.(html?|jinja2?|j2|djhtml)")
_FILE_NAME = re.compile(r"""["']/?([\w./-]+\.[a-z]\w{0,6})["'?]""")
_LOADS = re.compile(r"\{%-?\s*load\s+([\w\s.]+)")
_COMPUTED = re.compile(r"""\{%-?\s*(?:extends|include)\s+[^\s"'\[]""")
_WHOLE_PAGE = re.compile(r"(?i)\{%[-+]?\s*extends|<(!doctype|html|head|body|title|c-)\b")
_INCLUDES = re.compile(r"""\{%-?\s*include\s+["']([^"']+)""")


class Templates:
    """Resolves a template's name to its files."""

    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self.files_called = cache(self._files_called)
        self.is_fragment = cache(self._is_fragment)

    def _is_fragment(self, file: str) -> bool:
        """A piece that a script fetches and puts into a page."""
        text = self._tree.text(file)
        parts = (part for name in _INCLUDES.findall(text) for part in self.files_called(name))
        return not any(map(_WHOLE_PAGE.search, (text, *map(self._tree.text, parts))))

    def untraced(self, file: str) -> str | None:
        is_computed = TEMPLATE.fullmatch(file) and _COMPUTED.search(self._tree.text(file))
        return f"{file} picks a template at run time." if is_computed else None

    def named_in(self, text: str) -> Iterator[str]:
        """Templates, scripts, styles and pictures."""
        for name in dict.fromkeys(_FILE_NAME.findall(text)):
            yield from self.files_called(name)

    def used_by(self, file: str) -> Iterator[str]:
        text = self._tree.text(file)
        yield from self.named_in(text)
        for library in " ".join(_LOADS.findall(text)).split():
            yield from self.files_called(f"templatetags/{library}.py")

    def _files_called(self, name: str) -> tuple[str, ...]:
        """Every file that a loader might take, since their order is a matter of settings."""
        name = re.sub(r"^(\.{0,2}/)+", "", name)
        by_rank = defaultdict(list)
        for file in self._tree.named(name.rpartition("/")[2]):
            if f"/{file}".endswith(f"/{name}"):
                by_rank[file.removesuffix(name).endswith(("templates/", "static/"))].append(file)
        return tuple(by_rank[True] or by_rank[False])
