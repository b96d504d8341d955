"""The files that a Python file or a template uses."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname

from agent_test.model.source_routes import SourceRoute
from agent_test.routes.source.python.modules import Modules
from agent_test.routes.source.python.templates import TEMPLATE, Templates

_DOTTED = re.compile(r"[a-z_]\w*(\.\w+)+")


class Imports:
    """For each Python file or template, the files that it uses."""

    def __init__(self, modules: Modules, templates: Templates, routes: Sequence[SourceRoute]):
        self._modules = modules
        self._templates = templates
        # A view's template belongs to its route, not to every view of the same file.
        self._claimed: dict[str, set[str]] = defaultdict(set)
        for route in routes:
            for file in (*route.files, *route.declared_in):
                self._claimed[file].update(filter(TEMPLATE.fullmatch, route.files))
        self._tables = {file for route in routes for file in route.declared_in}

    def __call__(self, file: str) -> Iterator[str]:
        if TEMPLATE.fullmatch(file):
            yield from self._templates.used_by(file)
        elif file.endswith(".py"):
            named = self._templates.named_in(self._modules.text(file))
            yield from (each for each in named if each not in self._claimed[file])
            for name in self._modules_in(file):
                if found := self._modules.file_of(name):
                    yield found

    def _modules_in(self, file: str) -> Iterator[str]:
        modules = self._modules
        if not file.endswith("__init__.py"):
            yield dirname(file)
        for node in ast.walk(modules.syntax(file)):
            names: list[str | None] = []
            match node:
                case ast.Import(aliases):
                    names = [modules.find(alias.name, file) for alias in aliases]
                case ast.ImportFrom(dotted, aliases, level):
                    if (name := modules.find(dotted or "", file, level)) is not None:
                        names = [modules.child(name, alias.name) or name for alias in aliases]
                case ast.Constant(str(text)) if _DOTTED.fullmatch(text):
                    # Middleware and the like. A URL table that is included only serves its routes.
                    name = modules.find(text, file) or modules.find(text.rpartition(".")[0], file)
                    if name and modules.file_of(name) not in self._tables:
                        names = [name]
            yield from (name for name in names if name is not None)
