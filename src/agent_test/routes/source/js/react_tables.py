"""Walks React Router's tables, and the components between a route and the routes inside it."""

import re
from dataclasses import replace

from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.project import Project
from agent_test.routes.source.js.redirects import redirect_of
from agent_test.routes.source.js.renders import files_of
from agent_test.routes.source.js.syntax import part, text
from agent_test.routes.source.js.tables import Found, Place, Walk
from agent_test.routes.source.js.values import (
    Class,
    Element,
    Function,
    Module,
    Record,
    Unknown,
    Value,
)

_SHOWS = ("element", "Component", "component", "render", "lazy", "getComponent")
_ALSO = ("loader", "action", "errorElement", "ErrorBoundary", "middleware")
_NAMES_PAGE = re.compile(r"(?i)(component|element|page|view|content|screen)$")
_MAX_DETOURS = 4  # components without routes, between a route and the routes inside it


class Holders:
    """The files that have routes in their JSX."""

    def __init__(self, project: Project, files: frozenset[str]) -> None:
        self.files, self._imports = files, project.imports
        self._near: dict[tuple[str, int], bool] = {}

    def near(self, file: str, detours: int) -> bool:
        """Whether the file is one, or imports one within that many steps."""
        if file in self.files or not detours or not self.files:
            return file in self.files
        if (file, detours) not in self._near:
            imported = self._imports.of(file)
            self._near[file, detours] = any(self.near(each, detours - 1) for each in imported)
        return self._near[file, detours]


class Reader:
    """Reads one route table of React Router, and the tables nested in it."""

    def __init__(self, walk: Walk, holders: Holders) -> None:
        self.walk, self.js, self.holders = walk, walk.project.js, holders
        self._opened: set[tuple[int, str]] = set()

    def begin(self) -> None:
        start = self.walk.start
        if start.node.type in syntax.ELEMENTS:
            self._content(start, Place(), 0)
        else:
            self.table(self.js.get(self.js.arguments(start), "0"), Place())

    def table(self, table: Value, outer: Place) -> None:
        for item in self.js.flat(table):
            if isinstance(item, Element):
                self._element(item, outer, 0)
            else:
                for route in self.walk.records(item):
                    self._route(route, outer)

    def _route(self, route: Record, outer: Place) -> None:
        walk, js, fields = self.walk, self.js, route.fields
        shown = next((fields[name] for name in _SHOWS if name in fields), None)
        children = fields.get("children") or fields.get("routes") or fields.get("childRoutes")
        # Before version 6, the children of a route are what it shows.
        holds_page = shown is None and self._is_content(children)
        if holds_page:
            shown, children = children, None
        elif shown is None and not children:  # a project's own kind of route, with its own props
            shown = next((fields[name] for name in fields if _NAMES_PAGE.search(name)), None)
        addressed = "path" in fields or "index" in fields
        for place in walk.enter(
            route, outer, (*_SHOWS, *filter(_NAMES_PAGE.search, fields), *_ALSO)
        ):
            if holds_page:
                files = [file for child in js.items(shown) for file in files_of(js, child)]
                place = replace(place, files=(*files, *place.files))
            open_ended = place.path.endswith("/" + paths.REST)
            inside = replace(place, path=place.path.removesuffix("/" + paths.REST) or "/")
            before = len(walk.found)
            self.table(children, inside)
            nested = len(walk.found)
            if nested == before and (open_ended or not addressed or self._is_old(fields)):
                own = replace(inside, files=outer.files, tables=(*place.tables, *place.files))
                self._content(shown, own, _MAX_DETOURS if open_ended else 1)
                self._keep_frames(nested, place)
            below = walk.found[before:]
            if not addressed or (open_ended and below):
                continue
            target = self._redirect(shown, fields.get("loader"))
            if target is not None:
                if all(each.place.path != place.path for each in below):
                    walk.redirect(place, target, inside.path)
            elif shown is not None:
                if open_ended and inside.path != outer.path:  # it also answers without the rest
                    walk.page(inside, shown, below)
                else:
                    walk.page(place, shown, below)
            elif not below and fields.keys() & {"loader", "action"}:
                walk.found.append(Found(place, "api"))

    @staticmethod
    def _is_old(fields: dict[str, Value]) -> bool:
        """Before version 6, any route could have routes inside what it shows."""
        return not fields.keys() & {"element", "Component", "lazy"}

    def _keep_frames(self, first: int, place: Place) -> None:
        """What a route shows renders the routes inside it too, except where it is their table."""
        for index, each in enumerate(self.walk.found[first:], first):
            tables = self.holders.files.intersection(each.place.tables)
            frames = [file for file in place.files if file not in tables]
            inner = replace(each.place, files=(*each.place.files, *frames))
            self.walk.found[index] = replace(each, place=inner)

    def _is_content(self, children: Value) -> bool:
        return any(
            isinstance(child, Function)
            or (isinstance(child, Element) and child.tag and not _is_route(child))
            for child in self.js.flat(children)
        )

    def _redirect(self, shown: Value, loader: Value) -> str | None:
        js = self.js
        options = list(js.flat(shown))
        element = options[0] if len(options) == 1 else None
        if isinstance(element, Element):
            if element.tag in ("Navigate", "Redirect"):
                to = js.get(element.props, "to")
                return js.string(to) or js.string(js.get(to, "pathname")) or ""
            element = self._component(element)
        target = redirect_of(js, element)
        return redirect_of(js, loader) if target is None else target

    def _component(self, element: Element) -> Value:
        name = part(syntax.opening(element.source.node), "name")
        return element.source.at(name) if element.tag[:1].isupper() or "." in element.tag else None

    def _content(self, content: Value, place: Place, detours: int) -> None:
        """Looks for routes in what is rendered at a place."""
        for item in self.js.flat(content):
            if isinstance(item, Element):
                self._element(item, place, detours)
            elif isinstance(item, Unknown) and item.name.endswith(("useRoutes", "renderRoutes")):
                mount = place.path if item.name.endswith("useRoutes") else place.mount
                self.table([*item.arguments[:1]], replace(place, mount=mount))
            else:
                self._open(item, Unknown("props"), place, detours)

    def _element(self, element: Element, place: Place, detours: int) -> None:
        js, props = self.js, element.props
        if element.tag in ("Redirect", "IndexRedirect"):
            if "from" in props.fields or "path" in props.fields or element.tag != "Redirect":
                path = props.fields.get("from") or props.fields.get("path")
                for each in self.walk.enter(Record({"path": path}, props.source), place, ()):
                    self.walk.redirect(each, js.string(props.fields.get("to")), place.path)
        elif _is_route(element):
            index: dict[str, Value] = {"index": True} if element.tag == "IndexRoute" else {}
            self._route(Record(props.fields | index, props.source), place)
        elif element.tag.endswith("Routes") and "children" in props.fields:
            self.table(props.fields["children"], replace(place, mount=place.path))
        elif element.tag == "Switch":  # it takes the path from a child of any kind
            for child in js.flat(props.fields.get("children")):
                if (
                    isinstance(child, Element)
                    and "path" in child.props.fields
                    and child.tag != "Redirect"
                ):
                    self._route(child.props, place)
                else:
                    self._content(child, place, detours)
        else:
            self._content(props.fields.get("children"), place, detours)
            if self._may_hold_routes(element, detours):
                self._open(self._component(element), props, place, detours)

    def _may_hold_routes(self, element: Element, detours: int) -> bool:
        component = self._component(element)
        files = [*files_of(self.js, component)] or [element.source.file]
        return component is not None and any(self.holders.near(file, detours) for file in files)

    def _open(self, component: Value, props: Value, place: Place, detours: int) -> None:
        """Looks inside a component, through `lazy`, `memo` and the like."""
        js = self.js
        for value in js.options(component):
            if isinstance(value, Module):
                if self.holders.near(value.file, max(detours, 1)):
                    for name in ("default", "Component"):
                        self._open(js.names.exported(value.file, name), props, place, detours)
            elif isinstance(value, Unknown):
                for argument in value.arguments[:1]:
                    self._open(argument, props, place, detours)
            elif isinstance(value, Record):
                for name in ("default", "Component", "element"):
                    self._content(value.fields.get(name), place, detours)
            elif isinstance(value, Class):
                self._open(js.names.member(value, "render"), props, place, detours)
            elif isinstance(value, Function):
                source = value.source
                holds = source.file in self.holders.files
                loads = len(code := text(source.node)) < 400 and "import(" in code
                key = (source.node.id, place.path)
                if (loads or self.holders.near(source.file, detours)) and key not in self._opened:
                    self._opened.add(key)
                    inside = replace(place, tables=(*place.tables, source.file))
                    left = detours if holds or loads else detours - 1
                    self._content(js.call(value, [props]), inside, left)


def _is_route(element: Element) -> bool:
    fields = element.props.fields
    named = element.tag.endswith("Route") and ("path" in fields or "index" in fields)
    return named or element.tag in ("Route", "IndexRoute")
