"""Collects the routes of one Python app."""

from dataclasses import dataclass
from typing import Any

from agent_test.model.source_routes import Kind, SourceReading, SourceRoute
from agent_test.routes.source.python.paths import pattern_of
from agent_test.routes.source.python.values import Thing
from agent_test.routes.source.python.views import WRITES, View, Views


@dataclass
class Listing:
    """Adds the routes of one app to `reading`."""

    reading: SourceReading
    views: Views
    framework: str
    app: str

    def add(self, marked: str, handler: Any, tables: tuple[str, ...]) -> None:
        """`marked` is a path with its parameters as `{name}`; `tables` the files that lead here."""
        self.add_view(marked, self.views.describe(handler), tables)

    def add_fixed(
        self, marked: str, kind: Kind, tables: tuple[str, ...], files: tuple[str, ...] = ()
    ) -> None:
        """A route whose view is the framework's own."""
        self.add_view(marked, View(list(files), answers={kind}), tables)

    def add_view(self, marked: str, view: View, tables: tuple[str, ...]) -> None:
        route = SourceRoute(
            pattern_of(marked),
            view.kind,
            self.framework,
            self.app,
            files=tuple(dict.fromkeys((*view.files[:1], *view.templates, *view.files))),
            declared_in=tuple(dict.fromkeys(filter(None, tables))),
            target=view.target if view.kind == "redirect" else None,
            excluded=WRITES if view.writes and view.kind == "page" else None,
        )
        self.reading.routes.append(route)

    def gap(self, at: Thing, what: str = "the path is only known at run time") -> None:
        self.reading.gaps.append(f"{at.place}: {what}.")
