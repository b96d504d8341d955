"""What a contender did to an app, and how that is counted. Nothing here runs anything."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Bug = tuple[str | None, str]  # its kind, if only one will do, and a pattern for its finding

_RECORD = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|\d+")
_MUTATION = re.compile(r"(?:^|\})\s*(mutation\b\s*\w*)")


@dataclass(frozen=True)
class Sighting:
    """Something that a contender reported. A peer's has no kind of ours."""

    text: str
    url: str = ""
    kind: str | None = None

    def shows(self, bug: Bug) -> bool:
        kind, pattern = bug
        is_of_kind = kind is None or self.kind in (None, kind)
        return is_of_kind and bool(re.search(pattern, f"{self.url} {self.text}"))


@dataclass
class Outcome:
    """One contender's run on one app. None stands for what it does not have."""

    seconds: float
    peak_bytes: int
    controls: int
    routes: int | None = None
    total_routes: int | None = None
    first_finding: float | None = None
    found: list[str] | None = None
    missed: list[str] = field(default_factory=list)
    false: list[str] = field(default_factory=list)
    writes: int = 0
    relayed_writes: list[str] = field(default_factory=list)  # their distinct names
    data_changed: bool = False
    warning: str | None = None

    @property
    def speed(self) -> float:
        return self.controls / self.seconds

    def score(self, sightings: Sequence[Sighting], known: Sequence[Bug]) -> None:
        """Whatever shows no known bug is false. A peer's repeats of one message count once."""
        seen = [bug for bug in known if any(each.shows(bug) for each in sightings)]
        self.found = [pattern for _, pattern in seen]
        self.missed = [bug[1] for bug in known if bug not in seen]
        others: dict[object, str] = {}
        for each in sightings:
            if not any(map(each.shows, known)):
                key = each if each.kind else folded(each.text.partition("\n")[0])
                others.setdefault(key, f"{each.url} {each.text}"[:300])
        self.false = list(others.values())


def folded(text: str) -> str:
    """The same for each record of a kind."""
    return _RECORD.sub("#", text)


def used_controls(nodes: list[Json], opener: str = "") -> Iterator[tuple[str, str]]:
    """A control counts once however often it was used, and a select once for all its options."""
    for node in nodes:
        was_used = node["outcome"] in ("exercised", "stopped") and node.get("action_result")
        if was_used and node["type"] != "filter_pair":
            label = node["label"]
            yield opener, label.partition(": ")[0] if node["type"] == "filter" else label
        yield from used_controls(node["children"], node["label"])


def write_in(method: str, path: str, body: bytes) -> str | None:
    """A name for the write that a request is. Signing in is none, and nor is a GraphQL query."""
    if method in ("GET", "HEAD", "OPTIONS") or path.rstrip("/").endswith("/login"):
        return None
    try:
        mutation = _MUTATION.search(json.loads(body)["query"])
    except (ValueError, KeyError, TypeError):
        return f"{method} {folded(path)}"
    return mutation[1].strip() if mutation else None


def digest_of(folder: Path) -> str:
    """Of its files' names and text, whichever line ends the checkout has."""
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()


def markdown_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def markdown_head(*titles: str) -> str:
    return markdown_row(titles) + "\n" + markdown_row("---" for _ in titles)
