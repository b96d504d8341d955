"""All the routes that a folder of source code declares, in whatever language."""

import gc
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from agent_test.model.source_routes import Kind, SourceReading, SourceRoute
from agent_test.model.text import counted
from agent_test.routes.source import js, python
from agent_test.routes.source.tree import SourceTree

_READERS: tuple[Callable[[SourceTree], SourceReading], ...] = (js.read, python.read)
_FRAMEWORKS = (
    "Next.js, Nuxt, SvelteKit, React Router, Vue Router, Angular, Django, Flask and FastAPI"
)
_NOUNS: dict[Kind, str] = {"page": "page", "api": "API endpoint", "redirect": "redirect"}
_RANK = {"page": 0, "redirect": 1, "api": 2}


def read_source(tree: SourceTree) -> SourceReading:
    collecting = gc.isenabled()
    gc.disable()  # it would go through the syntax trees again and again, and free nothing
    try:
        readings = [read(tree) for read in _READERS]
    finally:
        if collecting:
            gc.enable()
    routes: dict[tuple[str, str, str], SourceRoute] = {}
    for route in (route for reading in readings for route in reading.routes):
        key = (route.app, route.framework, shape_of(route.path))
        routes[key] = _joined(routes[key], route) if key in routes else route

    def imports(file: str) -> Iterator[str]:
        return (used for reading in readings for used in reading.imports(file))

    def untraced(file: str) -> str | None:
        return next(filter(None, (reading.untraced(file) for reading in readings)), None)

    gaps = dict.fromkeys([*(gap for reading in readings for gap in reading.gaps), *tree.gaps])
    return SourceReading(
        sorted(routes.values(), key=lambda r: (r.app, r.path)), list(gaps), imports, untraced
    )


def summary_of(routes: Sequence[SourceRoute], folder: Path) -> str:
    if not routes:
        return (
            f"No routes were found in {folder.resolve()}. Source is read for {_FRAMEWORKS}. "
            "For another framework, list the routes in a file and give it to --routes-file."
        )
    kinds = Counter(route.kind for route in routes)
    counts = ", ".join(counted(kinds[kind], noun) for kind, noun in _NOUNS.items())
    return f"In the source ({', '.join(sorted({r.framework for r in routes}))}): {counts}."


def shape_of(path: str) -> str:
    """The same for two patterns that differ only in a last slash or their parameters' names."""
    return re.sub(r"/:[^/*.]+", "/:", path).rstrip("/") or "/"


def _joined(first: SourceRoute, second: SourceRoute) -> SourceRoute:
    """One path with several handlers, such as a form's GET and its POST."""
    best, other = sorted((first, second), key=lambda route: _RANK[route.kind])
    return replace(
        best,
        files=tuple(dict.fromkeys(best.files + other.files)),
        declared_in=tuple(dict.fromkeys(best.declared_in + other.declared_in)),
    )
