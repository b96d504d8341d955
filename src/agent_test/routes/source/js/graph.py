"""What a file uses: its imports, and what its framework lets it use without one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from agent_test.routes.source.js import nuxt, syntax
from agent_test.routes.source.js.modules import join
from agent_test.routes.source.js.project import Project

Index = dict[str, list[str]]  # files by the name that brings them in, without case or hyphens

_WORD = re.compile(r"[A-Za-z_$][\w$-]*")
_EXPORTED = re.compile(
    r"export\s+(?:(?:async\s+)?function\*?|const|let|var|class|enum)\s+([\w$]+)"
    r"|export\s+(?:const\s*)?\{([^}]*)\}"
)
_ANGULAR_NAME = re.compile(
    r"""\bselector\s*:\s*['"`]([^'"`]+)|@Pipe\(\{[^}]*name\s*:\s*['"](\w+)"""
)
_LAZY_CHILDREN = re.compile(r"""loadChildren:\s*\(\)\s*=>\s*import\(\s*['"]([^'"]+)""")
_SHARED_FOLDERS = ("composables", "utils", "stores", "store", "hooks")
_AUTO_IMPORTERS = ("unplugin-vue-components", "unplugin-auto-import")


class Graph:
    """For each file, the files that it uses."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._tree = project.tree
        self._known: dict[str, list[str]] = {}

    def uses(self, file: str) -> list[str]:
        if file not in self._known:
            found = [*self._project.imports.of(file), *self._unimported(file)]
            apart = {file, *self._lazy_tables(file)}
            self._known[file] = [each for each in dict.fromkeys(found) if each not in apart]
        return self._known[file]

    def _lazy_tables(self, file: str) -> set[str]:
        """Angular's lazy children matter only to their own routes, and those name them."""
        project = self._project
        names = _LAZY_CHILDREN.findall(self._tree.text(file)) if file in project.tables else ()
        return project.tables.intersection(project.modules.resolve(file, name) for name in names)

    def _unimported(self, file: str) -> Iterator[str]:
        if not file.endswith((".vue", ".html", *syntax.SCRIPTS)):
            return
        source = self._tree.text(file)
        indexes = [
            index
            for folders, index in self._auto_imports
            if any(folder == "." or file.startswith(folder + "/") for folder in folders)
        ]
        words = {_key(word) for word in _WORD.findall(source)} if indexes else set()
        for index in indexes:
            for word in sorted(words):
                yield from index.get(word) or index.get(word.removeprefix("lazy")) or ()
        if file.endswith(".html") or "@Component(" in source:
            template = source if file.endswith(".html") else source.partition("template:")[2]
            for word in sorted({*_WORD.findall(template)}):
                yield from self._angular.get(word, ())

    @cached_property
    def _auto_imports(self) -> list[tuple[list[str], Index]]:
        """Each index, with the folders whose files can use it."""
        project, found = self._project, []
        for folder in project.folders_of("nuxt.config", "nuxt"):
            layers = nuxt.layers_of(project, folder)
            homes = [nuxt.home_of(project, layer) for layer in layers]
            homes += [join(layer, name) for layer in layers for name in ("shared", "server")]
            found.append((layers, self._index(homes)))
        for folder in project.modules.manifests:
            if any(name in project.modules.needs(folder) for name in _AUTO_IMPORTERS):
                found.append(([folder], self._index([join(folder, "src")])))
        return found

    def _index(self, homes: list[str]) -> Index:
        index: Index = defaultdict(list)
        for home in homes:
            for file, names in self._project.inside(join(home, "components")):
                for name in _component_names(names):
                    index[name].append(file)
            shared = (f for name in _SHARED_FOLDERS for f in self._tree.below(join(home, name)))
            for file in (each for each in shared if each.endswith(syntax.SCRIPTS)):
                source = self._tree.text(file)
                exported = " ".join(map("".join, _EXPORTED.findall(source)))
                if "export default" in source:
                    exported += " " + file.rpartition("/")[2].partition(".")[0]
                for name in {*_WORD.findall(exported)} - {"as", "type", "default"}:
                    index[_key(name)].append(file)
        return dict(index)

    @cached_property
    def _angular(self) -> Index:
        """Components, directives and pipes, by the tag, attribute or name that a template uses."""
        index: Index = defaultdict(list)
        for file in self._tree.ending(".ts") if self._project.uses("@angular/core") else ():
            source = "" if syntax.is_test(file) else self._tree.text(file)
            for selector, pipe in _ANGULAR_NAME.findall(source) if "@angular/" in source else ():
                for alternative in (selector or pipe).split(","):
                    # Of `button[appSave]`, the attribute is what tells it from other buttons.
                    names = re.findall(r"\[([\w-]+)", alternative) or _WORD.findall(alternative)[:1]
                    for name in names:
                        index[name].append(file)
        return dict(index)


def _key(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()


def _component_names(names: list[str]) -> set[str]:
    """`base/form/Input.vue` is `BaseFormInput`, or less where prefixes are off or repeat."""
    *folders, stem = [*names[:-1], names[-1].partition(".")[0]]
    if stem.lower() == "index" and folders:
        stem = folders.pop()
    spans = ((a, b) for a in range(len(folders) + 1) for b in range(a, len(folders) + 1))
    return {_key("".join((*folders[a:b], stem))) for a, b in spans}
