"""Which file an import names: relative paths, aliases and the packages of a monorepo."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from agent_test.routes.source.js.syntax import COMPONENTS, SCRIPTS
from agent_test.routes.source.tree import SourceTree

_ENDINGS = (*SCRIPTS, *COMPONENTS, ".json")
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])')
_BUNDLERS = re.compile(r"(vite|vue|webpack|svelte|nuxt|craco|rsbuild|rspack)\.[\w.]*[jt]s$")
# `'@ui': resolve(__dirname, 'src/ui')` and `{find: '@ui', replacement: './src/ui'}`
_ALIAS = re.compile(
    r"""(?:find:\s*)?['"]?([@~$#\w][\w/@-]*)(?:/\*)?['"]?\s*(?::|,\s*replacement:)"""
    r"""\s*(?:[\w.]+\(\s*(?:new\ URL\(|[\w.()]+,\s*)?)?['"`](?:\$\{\w+\})?([\w./*-]+)['"`]"""
)
_USUAL_ALIAS = re.compile(r"(@@?|~~?|\$lib|src)/(.*)|\$lib$")


def join(*names: str) -> str:
    return posixpath.normpath(posixpath.join(*names))


def folder_of(file: str) -> str:
    return posixpath.dirname(file) or "."


def folders_above(file: str) -> Iterator[str]:
    while file != ".":
        yield (file := folder_of(file))


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class Modules:
    """Resolves an import to a file of the tree."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self._aliases: dict[str, list[tuple[str, str]]] = {}
        self._resolved: dict[tuple[str, str], str | None] = {}

    def json(self, file: str) -> Any:
        """With the comments and last commas that tsconfig.json allows; None if it is broken."""
        source = _JSON_EXTRAS.sub(lambda match: match[1] or "", self.tree.text(file))
        try:
            return json.loads(_LAST_COMMA.sub(lambda match: match[1] or "", source))
        except (ValueError, RecursionError):
            return None

    @cached_property
    def manifests(self) -> dict[str, dict[str, Any]]:
        return {folder_of(file): table(self.json(file)) for file in self.tree.named("package.json")}

    def needs(self, folder: str) -> dict[str, Any]:
        manifest = self.manifests.get(folder, {})
        return table(manifest.get("devDependencies")) | table(manifest.get("dependencies"))

    @cached_property
    def _apps(self) -> set[str]:
        """The workspaces of Nx and Angular keep several apps under one package.json."""
        found = {*self.manifests, *map(folder_of, self.tree.named("project.json"))}
        for file in self.tree.named("angular.json"):
            projects = table(table(self.json(file)).get("projects")).values()
            found |= {join(folder_of(file), str(table(each).get("root", ""))) for each in projects}
        return found

    def app_of(self, file: str) -> str:
        return next((folder for folder in folders_above(file) if folder in self._apps), ".")

    def file_at(self, path: str) -> str | None:
        """The file that a path without its ending, or a folder, stands for."""
        if path in self.tree:
            return path
        stem = re.sub(r"\.[cm]?jsx?$", "", path)  # TypeScript imports `a.ts` as `a.js`
        names = (start + end for start in (stem, join(path, "index")) for end in _ENDINGS)
        return next((name for name in names if name in self.tree), None)

    def resolve(self, file: str, specifier: str) -> str | None:
        key = (folder_of(file), specifier)
        if key not in self._resolved:
            found = map(self.file_at, self.candidates(file, specifier))
            self._resolved[key] = next(filter(None, found), None)
        return self._resolved[key]

    def candidates(self, file: str, specifier: str) -> Iterator[str]:
        """The paths that it may mean, the likeliest first."""
        specifier = specifier.partition("?")[0].rpartition("!")[2]
        if specifier.startswith("."):
            yield join(folder_of(file), specifier)
            return
        for folder in folders_above(file):
            for pattern, target in self._aliases_in(folder):
                if (rest := _match(pattern, specifier)) is not None:
                    yield join(target.replace("*", rest))
        app = self.app_of(file)
        if specifier.startswith("/"):
            yield join(app, specifier[1:])
        if usual := _USUAL_ALIAS.match(specifier):
            # Frameworks declare these in generated files, which no repository holds.
            homes = ("src/lib",) if specifier.startswith("$lib") else ("src", "app", ".")
            for home in (".",) if usual[1] in ("@@", "~~") else homes:
                yield join(app, home, usual[2] or ".")
            yield from (join(folder, usual[2] or ".") for folder in _within(file, app))
        yield from self._in_workspace(specifier)

    def _aliases_in(self, folder: str) -> list[tuple[str, str]]:
        if folder not in self._aliases:
            found = []
            for name in (
                "tsconfig.json",
                "tsconfig.app.json",
                "tsconfig.base.json",
                "jsconfig.json",
            ):
                found += self._compiler_paths(join(folder, name))
            for pattern, target in table(self.manifests.get(folder, {}).get("imports")).items():
                found += [(pattern, join(folder, path)) for path in _targets(target)]
            for config in self._bundler_configs.get(folder, ()):
                for block in re.findall(r"alias\b(.{0,2000})", self.tree.text(config), re.DOTALL):
                    for name, path in _ALIAS.findall(block):
                        target = join(folder, path.removesuffix("/*").lstrip("/") or ".")
                        found += [(name, target), (name.rstrip("/") + "/*", target + "/*")]
            self._aliases[folder] = sorted(found, key=lambda pair: -len(pair[0].partition("*")[0]))
        return self._aliases[folder]

    @cached_property
    def _bundler_configs(self) -> dict[str, list[str]]:
        configs: dict[str, list[str]] = {}
        for file in self.tree.files:
            if _BUNDLERS.match(file.rpartition("/")[2]):
                configs.setdefault(folder_of(file), []).append(file)
        return configs

    def _compiler_paths(self, file: str, depth: int = 0) -> list[tuple[str, str]]:
        if file not in self.tree or depth > 5:
            return []
        config = table(self.json(file))
        options = table(config.get("compilerOptions"))
        base = join(folder_of(file), str(options.get("baseUrl", ".")))
        found = [
            (pattern, join(base, target))
            for pattern, targets in table(options.get("paths")).items()
            for target in _targets(targets)
        ]
        if "baseUrl" in options:
            found.append(("*", join(base, "*")))
        for parent in _targets(config.get("extends")):
            path = join(folder_of(file), parent)
            found += self._compiler_paths(path.removesuffix(".json") + ".json", depth + 1)
        return found

    @cached_property
    def _packages(self) -> dict[str, str]:
        return {str(manifest.get("name")): folder for folder, manifest in self.manifests.items()}

    def _in_workspace(self, specifier: str) -> Iterator[str]:
        segments = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        folder = self._packages.get("/".join(segments[:length]))
        if folder is None:
            return
        inner, manifest = "/".join((".", *segments[length:])), self.manifests[folder]
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": [exports, *map(manifest.get, ("source", "module", "main"))]}
        for pattern, targets in table(exports).items():
            if (rest := _match(pattern, inner)) is not None:
                for target in _targets(targets):
                    path = target.replace("*", rest)
                    yield join(folder, path)
                    yield join(folder, re.sub(r"^(\./)?(dist|build|lib)/", "src/", path))
        yield from (join(folder, home, inner) for home in (".", "src", "src/lib"))


def _within(file: str, app: str) -> Iterator[str]:
    for folder in folders_above(file):
        if folder == app:
            return
        yield folder


def _match(pattern: str, specifier: str) -> str | None:
    """What the pattern's star stands for."""
    start, star, end = pattern.partition("*")
    if not star:
        return "" if pattern == specifier else None
    if specifier.startswith(start) and specifier.endswith(end):
        return specifier[len(start) : len(specifier) - len(end)]
    return None


def _targets(value: object) -> list[str]:
    if isinstance(value, dict):
        value = [target for condition, target in value.items() if condition != "types"]
    if isinstance(value, list):
        return [target for item in value for target in _targets(item)]
    return [value] if isinstance(value, str) else []


def glob_pattern(glob: str) -> re.Pattern[str]:
    words = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "{": "(?:", "}": ")", ",": "|"}
    if not re.fullmatch(r"[^{}]*(\{[^{}]*\}[^{}]*)*", glob):
        return re.compile(re.escape(glob) + "$")
    pieces = re.findall(r"\*\*/|\*\*|.", glob)
    return re.compile("(?:" + "".join(words.get(each, re.escape(each)) for each in pieces) + ")$")


def globbed(modules: Modules, file: str, glob: str) -> list[str]:
    """The files that a pattern in an import matches."""
    fixed, rest = re.split(r"/?(?=[^/]*[*{]|[^/]*$)", glob, maxsplit=1)
    for folder in modules.candidates(file, (fixed or ".") + "/"):
        if below := modules.tree.below(folder):
            pattern, start = glob_pattern(rest), 0 if folder == "." else len(folder) + 1
            return [each for each in below if pattern.match(each, start)]
    return []
