"""What the readers of all frameworks share: the files, their values and the routes found."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from agent_test.model.source_routes import Kind, SourceRoute
from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.evaluator import Evaluator
from agent_test.routes.source.js.imports import Imports
from agent_test.routes.source.js.lazy import TooInvolved
from agent_test.routes.source.js.literals import merged
from agent_test.routes.source.js.modules import Modules, folder_of, join
from agent_test.routes.source.js.values import Expr, Function, Module, Record, Unknown, Value

_ANY_START = r"\w*"  # slow to search for, and it changes nothing about which files match
# Bundlers hand these to every browser, so they are no secrets.
_PUBLIC_VARIABLE = re.compile(
    r"""^((?:VITE|VUE_APP|REACT_APP)_\w+)[ \t]*=[ \t]*['"]?([\w/.,-]*)['"]?[ \t\r]*(?:#.*)?$""",
    re.M,
)
NOT_FOUND = "error page"


@dataclass(frozen=True)
class App:
    """One app in the tree, of which a monorepo has several."""

    framework: str
    folder: str
    base: str = "/"  # ends in `#` for a hash router
    entries: tuple[str, ...] = ()  # files that every route depends on


class Project:
    """The JavaScript files of a tree, and the routes found in them so far."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.tree = modules.tree
        self.js = Evaluator(modules)
        self.imports = Imports(modules)
        self.routes: list[SourceRoute] = []
        self.gaps: list[str] = []
        self.tables: set[str] = set()

    def add(
        self,
        app: App,
        pattern: str,
        kind: Kind,
        files: Iterable[str],
        declared_in: tuple[str, ...] = (),
        target: str | None = None,
        excluded: str | None = None,
    ) -> None:
        # A redirect never renders its layouts.
        renders = tuple(dict.fromkeys(files))[: 1 if kind == "redirect" else None]
        tables = tuple(dict.fromkeys((*declared_in, *app.entries)))
        self.tables.update(declared_in)
        if target and target.startswith("/"):
            target = self.address(app, target)
        for path in paths.spellings(pattern):
            where = (self.address(app, path), kind, app.framework, app.folder)
            self.routes.append(SourceRoute(*where, renders, tables, target, excluded))

    @staticmethod
    def address(app: App, path: str) -> str:
        return app.base.rstrip("/") + path if path != "/" or app.base.endswith("#") else app.base

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        """Code that is too much to work out costs its own routes, and no others."""
        self.js.start_afresh()
        try:
            yield
        except (TooInvolved, RecursionError):
            self.gaps.append(f"{place}: the code is too involved to follow.")
        finally:
            self.js.start_afresh()

    @contextmanager
    def in_development(self, expr: Expr) -> Iterator[Expr]:
        """The expression with the app's public variables set, which often choose base and history.

        Tables are read without them, so that a route behind a flag is still found.
        """
        folder, usual = self.modules.app_of(expr.file), self.js
        files = (self.tree.text(join(folder, name)) for name in (".env", ".env.development"))
        self.js = usual.given(dict(_PUBLIC_VARIABLE.findall("\n".join(files))))
        try:
            yield expr.to(expr.node)
        finally:
            self.js = usual

    def uses(self, *packages: str) -> bool:
        needs = map(self.modules.needs, self.modules.manifests)
        return any(package in each for each in needs for package in packages)

    def folders_of(self, config: str, package: str) -> list[str]:
        """The apps that have this config file or depend on this package."""
        files = (file for ending in syntax.SCRIPTS for file in self.tree.named(config + ending))
        found = {*map(folder_of, files)}
        found |= {each for each in self.modules.manifests if package in self.modules.needs(each)}
        return sorted(folder for folder in found if not syntax.is_test(folder + "/"))

    def existing(self, folder: str, *names: str) -> list[str]:
        return [file for name in names if (file := self.modules.file_at(join(folder, name)))]

    def starting(self, start: str) -> list[str]:
        files = self.tree.files
        return list(files[bisect_left(files, start) : bisect_left(files, start + "\U0010ffff")])

    def inside(self, folder: str) -> Iterator[tuple[str, list[str]]]:
        """Each file below the folder, with the names that lead to it from there."""
        for file in self.tree.below(folder):
            yield file, file.removeprefix(folder + "/").split("/")

    @cached_property
    def _scripts(self) -> dict[str, bytes]:
        """Those that speak of routes at all."""
        files = self.tree.ending(*syntax.SCRIPTS, ".vue")
        sources = ((file, self.tree.read(file)) for file in files if not syntax.is_test(file))
        words = (b"Route", b"route", b"History", b"bootstrap", b"APP_BASE_HREF", b"HashLocation")
        return {file: code for file, code in sources if any(word in code for word in words)}

    def containing(self, pattern: str) -> list[str]:
        search = re.compile(pattern.encode()).search
        return [file for file, source in self._scripts.items() if search(source)]

    def calls(self, name: str) -> Iterator[Expr]:
        for file in self.containing(rf"(?:{name.removeprefix(_ANY_START)})\s*[(<]"):
            top = self.js.top(file)
            yield from map(top.to, syntax.calls(top.node, name))

    def config(self, folder: str, name: str) -> Record:
        """The settings that a config file exports, through `defineConfig` and plugins."""
        for file in self.existing(folder, name):
            with self.reading(file):
                return self.settings(self.js.names.exported(file, "default"))
        return Record({})

    def settings(self, value: Value, depth: int = 0) -> Record:
        found: list[Value] = []
        for option in self.js.options(value) if depth < 12 else ():
            if isinstance(option, Function):
                found.append(self.settings(self.js.call(option, [Unknown(), Unknown()]), depth + 1))
            elif isinstance(option, Module):
                found.append(self.settings(self.js.get(option, "default"), depth + 1))
            elif isinstance(option, Unknown):
                records = (self.settings(each, depth + 1) for each in option.arguments[::-1])
                found += records
            else:
                found.append(option)
        return Record(merged(self.js, found))

    def base(self, value: Value) -> str:
        options = self.js.options(value)
        known = all(isinstance(option, str) for option in options)
        return paths.base_of(self.js.strings(value)) if known else "/"
