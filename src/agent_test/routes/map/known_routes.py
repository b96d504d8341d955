"""The routes of a run: what discovery found, as the user's edits to the route map leave it."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import Field

from agent_test.config.files import now, write_text
from agent_test.config.output_folder import OutputFolder
from agent_test.config.textfiles import read_text
from agent_test.model.errors import BadInput
from agent_test.model.routes import Discovery, ExcludedPath, Route
from agent_test.routes.map.edits import EditedMap, row_key
from agent_test.routes.map.text import RouteMap, has_our_marks


class RouteDetails(Discovery):
    """What discovery found, with the addresses for which the route map has no room."""

    base_url: str = ""
    crawled: bool = False
    chosen: dict[str, str] = Field(default_factory=dict, description="Why --diff chose each.")


def read_details(folder: OutputFolder) -> RouteDetails:
    try:
        return RouteDetails.model_validate(json.loads(folder.route_details.read_bytes()))
    except (OSError, ValueError):
        return RouteDetails()


def write_details(folder: OutputFolder, details: RouteDetails) -> None:
    # Not indented: that takes Python's slow encoder, and this is written after many routes.
    text = json.dumps(details.model_dump(exclude_defaults=True), ensure_ascii=False)
    write_text(folder.route_details, text + "\n")


def route_map_path(folder: OutputFolder) -> Path:
    """ROUTE_MAP.md, unless a file that we did not write has that name."""
    paths = (folder.route_map, folder.fallback_route_map)
    ours = (path for path in paths if _is_ours(path))
    free = (path for path in paths if not path.exists() and not path.is_symlink())
    if path := next(ours, None) or next(free, None):
        return path
    raise BadInput(
        f"{paths[0]} and {paths[1].name} were not written by agent-test. Rename one, or choose "
        "another folder with --out."
    )


def _is_ours(path: Path) -> bool:
    """By its bytes: were a damaged map taken for someone else's, its exclusions would be lost."""
    try:
        return path.is_file() and has_our_marks(path.read_bytes())
    except OSError:
        return False


class KnownRoutes:
    """The routes of a run, kept in step with the route map, which the user may edit at any time.

    A row of the map counts if this run found its route, or if the user added it. Other rows are
    left from earlier runs. They stay for the edits they may hold, but the app may no longer have
    those routes.
    """

    def __init__(self, folder: OutputFolder, details: RouteDetails) -> None:
        self.path = route_map_path(folder)
        self.details = details
        self._folder = folder
        self._found = {row_key(route.path): route for route in details.routes}
        self._routes: dict[str, Route] = {}
        self._text: str | None = None
        self._map = EditedMap(RouteMap())
        self.reload()

    @property
    def routes(self) -> dict[str, Route]:
        """The routes that can be tested, by path."""
        return {route.path: route for route in self._routes.values()}

    def excluded(self) -> list[ExcludedPath]:
        listed = {excluded.path: excluded for excluded in self._map.exclusions()}
        for key, route in self._found.items():
            if key not in self._routes:
                reason = self._map.exclusion_of(key) or "removed from the route map"
                listed.setdefault(key, ExcludedPath(path=route.path, reason=reason))
        return list(listed.values())

    def is_the_users(self, path: str) -> bool:
        return self._map.added_by_user(row_key(path))

    def reload(self) -> None:
        """Takes in the edits made since the map was last read or written."""
        text = read_text(self.path) if self.path.is_file() else None
        if text is not None and text == self._text:
            return
        if text is not None:
            try:
                self._map = EditedMap(RouteMap(text))
            except ValueError as error:
                raise BadInput(
                    f"Cannot read {self.path}: {error}. Correct it, or delete the file to have "
                    "it written again."
                ) from error
        self._text = text
        self.merge(Discovery(routes=list(self._found.values()), excluded=self.details.excluded))
        self._routes = {}
        self._refresh(self._map.rows)

    def merge(self, found: Discovery) -> bool:
        """Adds routes and examples, except those the user took out. True if anything was new."""
        before = (len(self.details.excluded), len(self.details.limits))
        has_changed = bool(found.merged)
        for key in map(row_key, found.merged):
            self._found.pop(key, None)
            self._map.forget(key)
        for route in found.routes:
            known = self._found.get(key := row_key(route.path))
            self._found[key] = _combined(known or route, route)
            has_changed |= self._found[key] != known
            if not self._map.removed_by_user(key) and not self._map.exclusion_of(key):
                self._map.add(route)
        for acted in found.acted:
            if all(acted.kind != each.kind for each in self.details.acted):
                self.details.acted.append(acted)
                has_changed = True
        listed = {excluded.path for excluded in self.details.excluded}
        for excluded in list(found.excluded):
            self._map.exclude(excluded)
            if excluded.path not in listed:
                listed.add(excluded.path)
                self.details.excluded.append(excluded)
        self.details.limits = list(dict.fromkeys([*self.details.limits, *found.limits]))
        self._refresh(row_key(route.path) for route in found.routes)
        return has_changed or before != (len(self.details.excluded), len(self.details.limits))

    def _refresh(self, keys: Iterable[str]) -> None:
        """Works out these routes anew, and keeps all in the order of the map."""
        rows, routes = self._map.rows, self._routes
        for key in keys:
            counts = key in rows and (key in self._found or self._map.added_by_user(key))
            if counts and not self._map.exclusion_of(key):
                routes[key] = self._map.apply_to(key, self._found.get(key))
        self._routes = {key: routes[key] for key in rows if key in routes}

    def add_found(self, found: Discovery, *, restore: bool = False) -> list[str]:
        """Merges a crawl or a list, and returns the paths of it that can be tested.

        `restore` also brings back rows that the user removed, for routes now asked for by name.
        """
        self.reload()
        paths = {route.path for route in found.routes}
        self.details.excluded = [item for item in self.details.excluded if item.path not in paths]
        for route in found.routes:
            self._map.remove_our_exclusion(row_key(route.path))
            if restore and not self._map.exclusion_of(row_key(route.path)):
                self._map.add(route)
        self.merge(found)
        return [path for path in self.routes if path in paths]

    def add_paths(self, paths: Iterable[str]) -> None:
        """Takes in routes that the state holds but whose details are lost."""
        keys = {row_key(path): path for path in paths}
        self.merge(Discovery(routes=[self._from_row(k, p) for k, p in keys.items()]))

    def copy_original_map(self) -> None:
        """Copies the routes of a map that the original agent-test wrote, which we leave alone."""
        if self._text is not None or self.path == self._folder.route_map:
            return
        try:
            theirs = EditedMap(RouteMap(read_text(self._folder.route_map)))
        except (BadInput, ValueError):
            return
        routes = [theirs.apply_to(key, None) for key in theirs.rows]
        self.merge(Discovery(routes=routes, excluded=theirs.exclusions()))
        self.details.crawled = self.details.crawled or bool(routes)

    def saved_statuses(self) -> dict[str, str]:
        """The Status column, by path, of the rows that are not excluded."""
        return {
            self._found[key].path if key in self._found else key: row.get("Status", "")
            for key, row in self._map.rows.items()
            if not self._map.exclusion_of(key)
        }

    def save_details(self) -> None:
        self.details.routes = list(self._found.values())
        write_details(self._folder, self.details)

    def save_map(self, statuses: Mapping[str, str]) -> None:
        """`statuses` has a word for each route in scope."""
        column = {key: self._status_of(key, statuses) for key in self._map.rows}
        self._map.write_back(self._routes, column)
        self._text = self._map.document.render(
            total=len(self._routes), generated=now(), source=self.details.base_url
        )
        write_text(self.path, self._text)

    def _status_of(self, key: str, statuses: Mapping[str, str]) -> str:
        if key in self._routes:
            return statuses.get(self._routes[key].path, "not selected")
        if self._map.exclusion_of(key):
            return "excluded"
        return "not found" if self.details.crawled else "not selected"

    def _from_row(self, key: str, path: str) -> Route:
        if key in self._found:
            return self._found[key]
        route = self._map.apply_to(key, None) if key in self._map.rows else Route(path=path)
        return route.model_copy(update={"path": path})


def _combined(known: Route, found: Route) -> Route:
    if known is found:
        return known
    # An empty list stands for the path itself, which must not get lost among new examples.
    own = known.examples or ([known.path] if found.examples and "/:" not in known.path else [])
    examples = list(dict.fromkeys([*own, *found.examples]))
    linked_from = known.linked_from or found.linked_from
    changes = {"examples": examples, "linked_from": linked_from, "ways": found.ways or known.ways}
    changes["look_alikes"] = list(dict.fromkeys([*known.look_alikes, *found.look_alikes]))
    seen = {
        a
        for each in (known, found)
        for a in (*each.examples, *each.look_alikes)
        if a not in each.unseen
    }
    changes["unseen"] = [a for a in dict.fromkeys([*known.unseen, *found.unseen]) if a not in seen]
    for name in ("source", "clicks", "secret_examples", "same_as"):
        changes[name] = getattr(found, name) or getattr(known, name)
    return known.model_copy(update=changes)
