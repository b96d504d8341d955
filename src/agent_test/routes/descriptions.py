"""What the route map says of a route: its section, its type of page and its usual actions."""

import re
from functools import lru_cache
from urllib.parse import unquote

from agent_test.model.page import Snapshot
from agent_test.model.patterns import PARAMETER, REST, Segments, is_open, path_part, segments_of
from agent_test.model.routes import PageType

_ACTIONS = {
    "create": r"^(create|add|new)\b",
    "edit": r"^(edit|change)\b",
    "delete": r"^(delete|remove)\b",
    "export": r"^(export|download)\b",
    "search": r"^search\b",
}


@lru_cache(maxsize=20_000)
def section_of(key: Segments) -> str:
    path = path_part(key)
    # Where the query names the page, the script that serves them all is no section.
    named = (
        (*path[:-1], *key[len(path) + 1 :: 2]) if path != key and "." in "".join(path[-1:]) else key
    )
    words = (each for each in named if "#" not in each and not (is_open(each) or each[0] == "?"))
    own = segments_of("/".join(words))
    return re.sub(r"[\W_]+", " ", unquote(own[0])).strip().title() if own else ""


def page_type_of(key: Segments) -> PageType | None:
    last = key[-1].lower() if key else ""
    if last in ("new", "add", "create"):
        return "create"
    if PARAMETER in key[-2:] or last == REST:
        return "detail"
    if any(each.lower() in ("settings", "preferences", "profile", "account") for each in key):
        return "settings"
    if last in ("", "dashboard", "home", "overview"):
        return "dashboard"
    return None


def list_type_of(page: Snapshot) -> PageType | None:
    own = (control for control in page.controls if not control.shared)
    opens = any(c.row and c.row.tabular and (c.href or c.role == "row") for c in own)
    return ("list+detail" if opens else "list") if page.info.has_table else None


def actions_on(page: Snapshot) -> list[str]:
    names = [control.name.lower() for control in page.controls if not control.shared]
    return [action for action, verb in _ACTIONS.items() if any(re.match(verb, n) for n in names)]
