"""What a route map means: which rows are ours, which the user's, and which the user took out.

The map carries a mark for each row that we have seen. A mark without its row is a route that the
user removed; a row without a mark is one that the user added.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import get_args
from urllib.parse import quote

from agent_test.model.routes import ExcludedPath, Route
from agent_test.model.scope import path_of
from agent_test.model.text import markdown, unescape_markdown
from agent_test.routes.map.markdown_table import ROUTE, address_in
from agent_test.routes.map.text import Category, RouteMap

_BY_USER = "+"
_SKIP_WORDS = ("skip", "skipped", "ignore", "exclude")
_OUR_WORDS = (
    *("", "pending", "pass", "partial", "incomplete", "fail", "untested"),
    *("excluded", "not selected", "not found", "other shard"),
)


def row_key(path: str) -> str:
    """A route as one printable word, which is how the map spells it."""
    return "".join(
        char if char.isprintable() and char != " " else quote(char, errors="replace")
        for char in path
    )


class EditedMap:
    """The routes of a route map by `row_key`, as the user has added, removed or excluded them."""

    def __init__(self, document: RouteMap) -> None:
        self.document = document
        self.rows: dict[str, dict[str, str]] = {}
        for row in document.registry.rows:
            self.rows.setdefault(self._key_in(row[ROUTE]), row)
        self._exclusions = {self._key_in(row[ROUTE]): row for row in document.excluded.rows}
        self._wildcards = [pattern for pattern in self._exclusions if pattern.endswith("*")]
        self._bullets: dict[str, tuple[str, str]] = {}
        for name, category in document.categories.items():
            for cell, remark in category.bullets:
                key = self._key_in(cell)
                self._bullets[key] = (name, remark)
                if not self._was_seen(key):
                    self.rows.setdefault(key, {ROUTE: cell})
        document.marks |= {_BY_USER + _mark(key) for key in self.rows if not self._was_seen(key)}

    def added_by_user(self, key: str) -> bool:
        return _BY_USER + _mark(key) in self.document.marks

    def removed_by_user(self, key: str) -> bool:
        return key not in self.rows and self._was_seen(key)

    def exclusion_of(self, key: str) -> str | None:
        """Why the map keeps a route from being tested, if it does."""
        if self.rows.get(key, {}).get("Status", "").lower() in _SKIP_WORDS:
            return "marked to be skipped in the route map"
        for pattern in (key, key.rstrip("/"), key.rstrip("/") + "/", *self._wildcards):
            if pattern in self._exclusions and _covers(pattern, key):
                return _reason_in(self._exclusions[pattern])
        return None

    def exclusions(self) -> list[ExcludedPath]:
        return [
            ExcludedPath(path=key, reason=_reason_in(row)) for key, row in self._exclusions.items()
        ]

    def add(self, route: Route) -> None:
        key = row_key(route.path)
        if key in self.rows:
            return
        self.document.marks.add(_mark(key))
        self.rows[key] = {
            ROUTE: markdown(key),
            "Page Type": route.page_type,
            "Parent": markdown(route.parent) if route.parent else "-",
            "Known Actions": markdown(",".join(route.known_actions)) or "-",
        }
        self._bullets.setdefault(key, (route.category, ""))

    def forget(self, key: str) -> None:
        """Takes out a row of ours as if it had never been there."""
        self.rows.pop(key, None)
        self._bullets.pop(key, None)
        self.document.marks.discard(_mark(key))

    def exclude(self, excluded: ExcludedPath) -> None:
        """A row of the registry outranks us: the user may have moved it there."""
        key = row_key(excluded.path)
        if key not in self._exclusions and not any(_covers(key, row) for row in self.rows):
            self._exclusions[key] = {ROUTE: markdown(key), "Reason": markdown(excluded.reason)}
            self.document.marks.add(_mark(f"{key} {_reason_in(self._exclusions[key])}"))

    def remove_our_exclusion(self, key: str) -> None:
        row = self._exclusions.get(key)
        if row and _mark(f"{key} {_reason_in(row)}") in self.document.marks:
            del self._exclusions[key]

    def apply_to(self, key: str, found: Route | None) -> Route:
        """The route as the row has it, with the details that only discovery knows."""
        row = self.rows[key]
        route = found or _route_in(key, row)
        changes: dict[str, object] = {}
        if key in self._bullets:
            changes["category"] = self._bullets[key][0]
        page_type = row.get("Page Type", "").lower()
        if page_type in get_args(Route.model_fields["page_type"].annotation):
            changes["page_type"] = page_type
        return route.model_copy(update=changes)

    def write_back(self, routes: Mapping[str, Route], statuses: Mapping[str, str]) -> None:
        document = self.document
        document.registry.rows = list(self.rows.values())
        document.excluded.rows = list(self._exclusions.values())
        for category in document.categories.values():
            category.bullets.clear()
        for key, row in self.rows.items():
            if row.get("Status", "").lower() in _OUR_WORDS:
                row["Status"] = statuses[key]
            usual = routes[key].category if key in routes else "General"
            name, remark = self._bullets.get(key, (usual, ""))
            category = document.categories.setdefault(name, Category())
            category.bullets.append((markdown(key), remark))

    def _was_seen(self, key: str) -> bool:
        return _mark(key) in self.document.marks or self.added_by_user(key)

    def _key_in(self, cell: str) -> str:
        """A route that we wrote stands as it is; one that a person typed is tidied."""
        written = row_key(address_in(cell))
        return written if self._was_seen(written) else row_key(path_of(address_in(cell)))


def _route_in(key: str, row: Mapping[str, str]) -> Route:
    parent, actions = (address_in(row.get(column, "")) for column in ("Parent", "Known Actions"))
    _, has_query, query = address_in(row[ROUTE]).partition("?")
    return Route(
        path=key,
        parent=parent if parent.startswith("/") else None,
        known_actions=re.findall(r"\w[^,]*", actions),
        examples=[f"{key}?{query}"] if has_query and "?" not in key else [],
    )


def _reason_in(row: Mapping[str, str]) -> str:
    return unescape_markdown(row.get("Reason", "")) or "excluded in the route map"


def _covers(pattern: str, key: str) -> bool:
    if pattern.endswith("*"):
        return key.startswith(pattern[:-1])
    return key.rstrip("/") == pattern.rstrip("/")


def _mark(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
