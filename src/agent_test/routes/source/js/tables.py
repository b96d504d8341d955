"""What routers with a table in code share: walking it, and choosing among overlapping tables."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from agent_test.model.source_routes import Kind
from agent_test.routes.source.js import paths, syntax
from agent_test.routes.source.js.lazy import PARENT_PATH, known_text
from agent_test.routes.source.js.modules import folder_of, join
from agent_test.routes.source.js.project import NOT_FOUND, App, Project
from agent_test.routes.source.js.renders import traced
from agent_test.routes.source.js.values import Expr, Record, Unknown, Value

FRAME = "a layout without a page of its own"
_TABLE_FILE = re.compile(r"(^|/)(routers?|routes)/|[rR]out(es?|er)\.\w+$")
_SHOWS = frozenset(("component", "Component", "element", "lazy", "children"))
_MAX_LEVELS = 24
_ENTRIES = ("main", "index", "App", "app", "index.html", "styles.css", "styles.scss")
_NOT_FOUND = re.compile(r"not.?found|404|no.?match|error|fallback", re.IGNORECASE)
_ONLY_OUTLET = re.compile(
    r"(<template>|template:\s*[`'\"]|\A)\s*(<div[^>]*>\s*)?<router-?(view|outlet)[^>]*>\s*(</[\w-]+>\s*)*([`'\"]|</template>|\Z)",
    re.IGNORECASE,
)

# A route as it is written: the node, and its path, since one node in a helper makes many.
Key = tuple[int, str]


@dataclass(frozen=True)
class Place:
    """Where in a table the walk is."""

    path: str = "/"
    mount: str = "/"  # what a path with a leading slash starts from
    files: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    keys: tuple[Key, ...] = ()  # the routes around this place, the outermost first


@dataclass(frozen=True)
class Found:
    """A route in a table: where it stands, and whether it is a page or a redirect."""

    place: Place
    kind: Kind
    target: str | None = None
    excluded: str | None = None


@dataclass
class Walk:
    """One table with all that it leads to."""

    project: Project
    start: Expr
    found: list[Found] = field(default_factory=list)
    seen: set[Key] = field(default_factory=set)
    named: dict[str, Place] = field(default_factory=dict)
    gaps: list[tuple[int, str]] = field(default_factory=list)

    def gap(self, where: Value, what: str) -> None:
        source = where if isinstance(where, Expr) else getattr(where, "source", None)
        source = source or self.start
        self.gaps.append((source.node.id, f"{source.place}: {what}."))

    def records(self, table: Value) -> list[Record]:
        found = []
        for item in self.project.js.flat(table):
            if isinstance(item, Record):
                found.append(item)
            # A component that wraps `<Routes>` is read where it is given its children.
            elif isinstance(item, Unknown) and not item.name.endswith("props.children"):
                self.gap(item, "these routes are only known at run time")
        return found

    def enter(self, route: Record, outer: Place, renders: Iterable[str]) -> list[Place]:
        """The place of the route under each of its paths; none if they are computed."""
        js, source = self.project.js, route.source or self.start
        given = js.force(route.fields.get("path"))
        options = [each for item in js.items(given) or [""] for each in js.options(item)]
        patterns = [known for each in options if (known := known_text(each)) is not None]
        if not patterns:
            self.gap(route, "the path is computed at run time")
        patterns += js.strings(route.fields.get("alias"))
        traces = [traced(js, route.fields.get(name)) for name in renders]
        files = [file for shown, _ in traces for file in shown]
        passed = [file for _, tables in traces for file in tables]
        places = []
        for pattern in patterns:
            key = (source.node.id, pattern)
            if key in outer.keys or len(outer.keys) > _MAX_LEVELS or re.match(r"\w+://", pattern):
                continue
            self.seen.add(key)
            start = outer.mount if pattern.startswith("/") else outer.path
            path = paths.joined(start, paths.plain(pattern.replace(PARENT_PATH, "")))
            tables = (*outer.tables, *passed, source.file)
            places.append(
                Place(path, outer.mount, (*files, *outer.files), tables, (*outer.keys, key))
            )
        return places

    def redirect(self, place: Place, target: str | None, relative_to: str) -> None:
        if target and not re.match(r"\w+://", target):
            start = place.mount if target.startswith("/") else relative_to
            target = paths.resolved(start, target.replace(PARENT_PATH, ""))
        self.found.append(Found(replace(place, files=()), "redirect", target or None))

    def page(self, place: Place, component: Value, below: list[Found]) -> None:
        """The route's own page, unless one of the routes `below` it answers at its address."""
        if any(
            place.path in (each.place.path, *paths.spellings(each.place.path)) for each in below
        ):
            return
        written = component.node.text or b"" if isinstance(component, Expr) else b""
        name = written[:200].decode(errors="replace")
        excluded = None
        if place.path.endswith(("*", "*?")):
            everything = re.fullmatch(r"/:\w+\*\??", place.path) is not None
            excluded = NOT_FOUND if everything or _NOT_FOUND.search(name) else None
            starts_here = all(each.place.path != "/" for each in self.found)
            if everything and starts_here and not _NOT_FOUND.search(name) and place.files:
                self.found.append(Found(replace(place, path="/"), "page"))
        elif below and ("layout" in name.lower() or self._only_outlet(place)):
            excluded = FRAME
        if excluded == NOT_FOUND:
            place = replace(place, path=place.path.removesuffix("?"))
        self.found.append(Found(place, "page", excluded=excluded))

    def _only_outlet(self, place: Place) -> bool:
        tree = self.project.tree
        sources = (s for f in place.files[:1] for s in (f, re.sub(r"\.ts$", ".html", f)))
        return any(_ONLY_OUTLET.search(tree.text(source)) for source in sources)


def walked(project: Project, starts: Iterable[Expr], walk: Callable[[Walk], None]) -> list[Walk]:
    """A walk from each start, the widest first."""
    walks = []
    for start in starts:
        with project.reading(start.place):
            for again in project.js.names.rounds(start):
                walks.append(Walk(project, again))
                walk(walks[-1])
    return sorted(walks, key=lambda each: -len(each.seen))


def publish(project: Project, walks: Iterable[tuple[Walk, App]], routers: int = 0) -> None:
    """A table that an earlier one includes has its routes there, under the right prefix.

    The first walks, `routers` of them, start at a router, so nothing includes them.
    """
    covered: set[Key] = set()
    for index, (walk, app) in enumerate(walks):
        for each in walk.found:
            place = each.place
            if index < routers or not place.keys or place.keys[0] not in covered:
                tables = (*place.tables, walk.start.file)
                project.add(
                    app, place.path, each.kind, place.files, tables, each.target, each.excluded
                )
        nodes = {node for node, _ in covered}
        if not walk.seen or not walk.seen <= covered:
            project.gaps += [sentence for node, sentence in walk.gaps if node not in nodes]
        covered |= walk.seen


def loose_tables(project: Project, apps: set[str]) -> Iterator[Expr]:
    """What looks like a table in the apps' route files, for when the way to the router is lost."""
    js = project.js
    for file in project.tree.ending(*syntax.SCRIPTS) if apps else ():
        if not _TABLE_FILE.search(file) or syntax.is_test(file):
            continue
        if project.modules.app_of(file) in apps:
            with project.reading(file):
                top = js.top(file)
                declared = [js.names.lookup(top, name) for name in js.names.scope(top.node).names]
                for value in (*declared, js.names.exported(file, "default")):
                    if isinstance(value, Expr) and value.file == file and _is_table(project, value):
                        yield value


def _is_table(project: Project, value: Value) -> bool:
    routes = (each.fields for each in project.js.flat(value) if isinstance(each, Record))
    return any(
        _SHOWS & fields.keys() and (project.js.string(fields.get("path")) or "").startswith("/")
        for fields in routes
    )


def app_around(project: Project, framework: str, file: str, base: str) -> App:
    """The entry files are found by name, in the folders between the table and the app's own."""
    folder = project.modules.app_of(file)
    entries = project.existing(join(folder, "src"), *_ENTRIES)
    while file not in (folder, "."):
        file = folder_of(file)
        entries += project.existing(file, *_ENTRIES, "app.component", "app.module", "app.config")
    return App(framework, folder, base, tuple(dict.fromkeys(entries)))


def bundler_base(project: Project, folder: str) -> str:
    """What `BASE_URL` is."""
    vite = project.config(folder, "vite.config").fields.get("base")
    return project.base(vite or project.config(folder, "vue.config").fields.get("publicPath"))
