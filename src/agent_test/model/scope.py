"""Which routes a run covers, and how a user names them."""

import difflib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from agent_test.model.errors import BadInput


@dataclass(frozen=True)
class Scope:
    """The routes to test. With nothing named, that is all, including those the sweep finds."""

    routes: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    routes_file: str | None = None
    checkpoints: tuple[str, ...] = ()  # their files
    diff: str | None = None  # a git ref: only what the changes since then can affect

    @property
    def is_all(self) -> bool:
        return self.names_nothing and self.diff is None

    @property
    def names_nothing(self) -> bool:
        return not (self.routes or self.categories or self.checkpoints or self.routes_file)


def path_of(name: str) -> str:
    """Normalises a path, pattern or URL to a route's spelling: from the root, with no query."""
    parts = urlsplit(name if re.match(r"(?i)https?://", name) else f"//host/{name.lstrip('/')}")
    hash_route = parts.fragment.partition("?")[0]
    return (parts.path or "/") + (f"#{hash_route}" if hash_route.startswith(("/", "!")) else "")


def match_route(name: str, routes: Collection[str]) -> str | None:
    """The route that `name` spells, or else the most specific pattern that it fits."""
    if name in routes:
        return name
    wanted, query = path_of(name).rstrip("/").split("/"), _query_in(name)
    fitting = [
        route
        for route in routes
        if _fits(wanted, route.partition("?")[0].rstrip("/").split("/"))
        if all(_is(query.get(key, ""), value) for key, value in _query_in(route).items())
    ]
    return min(fitting, key=_looseness, default=None)


def _query_in(name: str) -> dict[str, str]:
    return dict(parse_qsl(name.partition("?")[2].partition("#")[0]))


def _looseness(route: str) -> tuple[bool, int, int, int, str]:
    return route.endswith("*"), route.count("/:"), -route.count("="), route.count("=:"), route


def _fits(address: Sequence[str], pattern: Sequence[str]) -> bool:
    if pattern[-1].startswith(":") and pattern[-1].endswith("*"):
        address = address[: len(pattern)]
    return len(address) == len(pattern) and all(map(_is, address, pattern))


def _is(given: str, expected: str) -> bool:
    return unquote(given) == unquote(expected) or (expected.startswith(":") and given != "")


def match_category(name: str, categories: Collection[str]) -> str:
    for category in categories:
        if category.casefold() == name.strip().casefold():
            return category
    raise BadInput(
        f'There is no category "{name}".{suggestion(name, categories)} '
        f"The categories are: {', '.join(categories)}."
    )


def suggestion(name: str, choices: Collection[str]) -> str:
    closest = difflib.get_close_matches(name, list(choices), n=1)
    return f' Did you mean "{closest[0]}"?' if closest else ""


def parse_selection(answer: str, choices: Sequence[str]) -> list[str]:
    """Reads an answer such as `1-5, 8, /orders`, where the first choice is number 1."""
    by_name = {choice.casefold(): choice for choice in choices}
    picked: list[str] = []
    for part in map(str.strip, re.split(r"[,;]", answer)):
        if not part.isdecimal() and part.casefold() in by_name:
            picked.append(by_name[part.casefold()])
            continue
        for word in re.sub(r"(?<=\d)\s*(?:[-–]|\.\.)\s*(?=\d)", "-", part).split():
            picked += _pick(word, choices)
    if not picked:
        raise BadInput("Give numbers, ranges such as 1-5, or names.")
    return list(dict.fromkeys(picked))


def _pick(word: str, choices: Sequence[str]) -> Sequence[str]:
    if numbers := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word):
        first, last = sorted((int(numbers[1]), int(numbers[2] or numbers[1])))
        if first < 1 or last > len(choices):
            raise BadInput(f"{word} is not between 1 and {len(choices)}.")
        return choices[first - 1 : last]
    if route := match_route(word, choices):
        return [route]
    raise BadInput(f'"{word}" is not in the list.{suggestion(word, choices)}')
