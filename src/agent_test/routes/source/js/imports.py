"""The files that a script, component or style sheet names.

It searches the text, so an import in a comment counts too. For choosing what to test, a file too
many is harmless, and a file too few is not.
"""

import posixpath
import re

from agent_test.routes.source.js.modules import Modules, folder_of, globbed, join
from agent_test.routes.source.js.syntax import COMPONENTS, SCRIPTS

STYLES = (".css", ".scss", ".sass", ".less", ".styl", ".pcss")
_CODE = (*SCRIPTS, *COMPONENTS, ".mdx", ".html")
_GAP = r"\s*(?:(?:/\*[^*]*\*/|//[^\n]*\n)\s*)*"
_NAMED = re.compile(
    rf"""(?:\b(?:from|import)\s*|(?:import|require|new URL|new Worker)\({_GAP}\[?)"""
    r"""(['"`])([^'"`\n]+)\1(\s*\+)?"""
)
_ONLY_TYPES = re.compile(r"""\b(?:import|export) type\s[^'";]*?from\s*['"][^'"\n]*['"]""")
_COMPUTED = re.compile(
    rf"""(?<![\w.@$])(?:import|require)\({_GAP}(?:[\w$]+(?![\w$]|\s*:)|`\$\{{)"""
)
_GLOB = re.compile(r"""import\.meta\.glob\w*(?:<[^(]*>)?\(\s*(\[[^\]]*\]|['"`][^'"`]*['"`])""")
_CONTEXT = re.compile(r"""require\.context\(\s*['"]([^'"]+)['"]""")
_BESIDE = re.compile(r"""\b(?:templateUrl|styleUrls?)\s*:\s*(\[[^\]]*\]|['"`][^'"`]*['"`])""")
_SOURCE = re.compile(r"""\s(?:src|href)=["']([^"'{}\s]+\.\w+)["']""")
_STYLE = re.compile(r"""@(?:import|use|forward|reference)\s+([^;\n]+)|composes:[^;]*from ([^;]+)""")
_URL = re.compile(r"""\burl\(\s*['"]?([^'")\s?#]+)""")
_QUOTED = re.compile(r"""['"`]([^'"`]+)['"`]""")


class Imports:
    """For each script, component or style sheet, the files that it imports."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._known: dict[str, list[str]] = {}

    def of(self, file: str) -> list[str]:
        if file not in self._known:
            source = self._modules.tree.text(file) if file.endswith((*_CODE, *STYLES)) else ""
            found = [] if file.endswith(STYLES) else self._of_code(file, source)
            found += self._of_styles(file, source) if not file.endswith(SCRIPTS) else []
            self._known[file] = [each for each in dict.fromkeys(found) if each and each != file]
        return self._known[file]

    def untraced(self, file: str) -> str | None:
        """Why the file may use more than `of` says."""
        source = self._modules.tree.text(file) if file.endswith((*SCRIPTS, *COMPONENTS)) else ""
        for match in _COMPUTED.finditer(source):
            before = source[source.rfind("\n", 0, match.start()) + 1 : match.start()]
            if not before.lstrip().startswith(("//", "*", "/*")):
                line = source.count("\n", 0, match.start()) + 1
                return f"{file}, line {line}: what it imports is computed at run time."
        return None

    def _of_code(self, file: str, source: str) -> list[str | None]:
        modules = self._modules
        found: list[str | None] = []
        globs = [glob for listed in _GLOB.findall(source) for glob in _QUOTED.findall(listed)]
        globs += [folder.rstrip("/") + "/**" for folder in _CONTEXT.findall(source)]
        for _, name, continued in _NAMED.findall(_ONLY_TYPES.sub("", source)):
            if continued or "${" in name:  # a bundler takes in all that it could name
                start, _, rest = name.partition("${")
                ending = "" if continued else posixpath.splitext("x" + rest.rpartition("}")[2])[1]
                globs += [f"{start}**{ending}"] if "/" in start else []
            else:
                found.append(modules.resolve(file, name))
        found += [each for glob in globs for each in globbed(modules, file, glob)]
        beside = [name for listed in _BESIDE.findall(source) for name in _QUOTED.findall(listed)]
        return found + [self._asset(file, name) for name in beside + _SOURCE.findall(source)]

    def _of_styles(self, file: str, source: str) -> list[str | None]:
        found = [self._asset(file, name) for name in _URL.findall(source)]
        for statement in _STYLE.findall(source):
            found += [self._sheet(file, name) for name in _QUOTED.findall("".join(statement))]
        return found

    def _places(self, file: str, name: str) -> list[str]:
        modules = self._modules
        app = modules.app_of(file)
        places = [join(folder_of(file), name), *modules.candidates(file, name)]
        places += modules.candidates(file, name.removeprefix("~") or name)
        return places + [join(app, home, name.lstrip("/")) for home in ("public", "static", "src")]

    def _asset(self, file: str, name: str) -> str | None:
        return next((each for each in self._places(file, name) if each in self._modules.tree), None)

    def _sheet(self, file: str, name: str) -> str | None:
        for place in self._places(file, name):
            partial = join(folder_of(place), "_" + posixpath.basename(place))
            for stem in (place, partial, place + "/_index", place + "/index"):
                for ending in ("", *STYLES):
                    if stem + ending in self._modules.tree:
                        return stem + ending
        return None
