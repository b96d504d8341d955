"""Routes of React Router's framework mode and of Remix: `routes.ts` and the `routes` folder."""

import re
from dataclasses import replace

from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.modules import folder_of, glob_pattern, join
from agent_test.routes.source.js.project import NOT_FOUND, App, Project
from agent_test.routes.source.js.redirects import redirect_of
from agent_test.routes.source.js.tables import Place
from agent_test.routes.source.js.values import Record, Unknown, Value

_FROM_FOLDER = ("flatRoutes", "autoRoutes", "remixRoutesOptionAdapter")
_MODULES = (*syntax.SCRIPTS, ".md", ".mdx")
_NO_ROUTE = re.compile(r"\.(server|client|test|spec|d)\.\w+$|(^|/)(\+|__|\.)")
_LEAVES = ("route", "index", "_index", "_layout", "_route", "layout", "page")


def read(project: Project) -> None:
    folders = project.folders_of("react-router.config", "@react-router/dev")
    for folder in sorted({*folders, *project.folders_of("remix.config", "@remix-run/dev")}):
        with project.reading(folder):
            config = project.config(folder, "react-router.config")
            config.fields |= project.config(folder, "remix.config").fields
            home = join(folder, project.js.string(config.fields.get("appDirectory")) or "app")
            entries = project.existing(home, "routes", "entry.client", "entry.server")
            app = App(
                "react-router", folder, project.base(config.fields.get("basename")), (*entries,)
            )
            reader = _Reader(project, app, home)
            root = Place(files=tuple(project.existing(home, "root")))
            tables = [
                f for ending in syntax.SCRIPTS if (f := f"{home}/routes{ending}") in project.tree
            ]
            if tables:
                reader.entries(project.js.names.exported(tables[0], "default"), root, home)
            elif root.files:
                reader.folder("routes", [], root)


class _Reader:
    def __init__(self, project: Project, app: App, home: str) -> None:
        self.project, self.js, self.app, self.home = project, project.js, app, home

    def entries(self, table: Value, outer: Place, home: str) -> None:
        js = self.js
        for entry in js.flat(table):
            if isinstance(entry, Record):
                fields = entry.fields
                self._entry(
                    fields.get("path"), fields.get("file"), fields.get("children"), outer, home
                )
            elif isinstance(entry, Unknown):
                self._helper(entry, outer, home)

    def _helper(self, call: Unknown, outer: Place, home: str) -> None:
        js, name = self.js, call.name.rpartition(".")[2]
        first, second, *rest = (*call.arguments, None, None)
        lists: Value = [each for each in (second, *rest) if isinstance(js.force(each), list)]
        if call.name.startswith("relative.") and call.source:
            home = folder_of(call.source.file)
        if name == "route" and (js.strings(first) or js.force(first) is None):
            self._entry(first, second, lists, outer, home)
        elif name == "index":
            self._entry("", first, None, outer, home)
        elif name == "layout":
            self._entry(None, first, lists, outer, home)
        elif name == "prefix" and js.strings(first):
            self._entry(first, None, second, outer, home)
        elif name in _FROM_FOLDER:
            options = first if isinstance(js.force(first), Record) else None
            given = js.get(options, "rootDirectory") or js.get(options, "routesDir")
            ignored = js.strings(js.get(options, "ignoredRouteFiles"))
            self.folder(js.string(given) or "routes", ignored, outer, nested=name == "autoRoutes")
        else:
            place = call.source.place if call.source else self.home
            self.project.gaps.append(f"{place}: these routes are only known at run time.")

    def _entry(self, path: Value, file: Value, children: Value, outer: Place, home: str) -> None:
        js = self.js
        files = self.project.existing(home, *js.strings(file))
        for pattern in js.strings(path) or [""]:
            start = "/" if pattern.startswith(outer.path.rstrip("/") + "/") else outer.path
            place = replace(outer, path=paths.joined(start, paths.plain(pattern)))
            place = replace(place, files=(*files, *outer.files))
            before = len(self.project.routes)
            self.entries(children, place, home)
            own = self.project.address(self.app, paths.spellings(place.path)[-1])
            answered = any(each.path == own for each in self.project.routes[before:])
            if files and js.force(path) is not None and not answered:
                self._add(place.path, [*place.files])

    def folder(self, name: str, ignored: list[str], outer: Place, *, nested: bool = False) -> None:
        """Flat routes: dots, and folders that end in `+`, nest. With `nested`, all folders do."""
        ignores = [glob_pattern(glob) for glob in ignored]
        routes: dict[tuple[str, ...], str] = {}
        for file, names in self.project.inside(join(self.home, name)):
            inner = "/".join(names)
            if not file.endswith(_MODULES) or _NO_ROUTE.search(inner):
                continue
            if any(each.match(inner) or each.match(f"{name}/{inner}") for each in ignores):
                continue
            *folders, stem = [*names[:-1], names[-1].rpartition(".")[0]]
            if not nested and folders and not folders[-1].endswith("+"):
                if stem not in _LEAVES or not all(each.endswith("+") for each in folders[:-1]):
                    continue  # it is kept beside a route
                stem = "route"
            pieces = [*(each.removesuffix("+") for each in folders), stem]
            parts = [part for each in pieces for part in re.split(r"\.(?![^\[]*\])", each)]
            if parts[-1] in ("route", "_layout") and len(parts) > 1:
                parts.pop()
            routes[(*parts[:-1], "_index" if parts[-1] == "index" else parts[-1])] = file
        indexed = {_flat_path(each) for each in routes if each[-1] == "_index"}
        for each, file in routes.items():
            path = _flat_path(each)
            if each[-1] == "_index" or not (each[-1].startswith("_") or path in indexed):
                parents = [
                    routes[each[:n]] for n in range(len(each) - 1, 0, -1) if each[:n] in routes
                ]
                self._add(paths.joined(outer.path, path), [file, *parents, *outer.files])

    def _add(self, path: str, files: list[str]) -> None:
        project, names, file = self.project, self.js.names, files[0]
        if file.endswith(syntax.SCRIPTS):
            exports = names.scope(self.js.top(file).node).exports
            for loader in (name for name in ("loader", "clientLoader") if name in exports):
                target = redirect_of(self.js, names.exported(file, loader))
                if target is not None:
                    project.add(self.app, path, "redirect", files, target=target or None)
                    return
            if "default" not in exports:
                project.add(self.app, path, "api", files[:1])
                return
        project.add(
            self.app, path, "page", files, excluded=NOT_FOUND if path == "/" + paths.REST else None
        )


def _flat_path(parts: tuple[str, ...]) -> str:
    segments = []
    for part in parts:
        if part.startswith("_"):
            continue
        part = part.removesuffix("_")
        optional = paths.is_group(part)
        part = part[1:-1] if optional else part
        part = paths.REST if part == "$" else re.sub(r"^\$", ":", part)
        segments.append(re.sub(r"\[(.*?)\]", r"\1", part) + ("?" if optional else ""))
    return paths.joined(*segments)
