"""The text of ROUTE_MAP.md. Whatever a person added to it comes out again as it went in."""

import re
from dataclasses import dataclass, field

from agent_test.model.text import markdown, unescape_markdown
from agent_test.routes.map.markdown_table import (
    ROUTE,
    Table,
    TableLine,
    number_lines,
    paragraphs,
    parse_table,
    route_bullet,
)

REGISTRY_COLUMNS = ("#", ROUTE, "Page Type", "Parent", "Known Actions", "Status")
EXCLUDED_COLUMNS = (ROUTE, "Reason")

_HEADINGS = {
    "route registry": "## Route Registry",
    "excluded routes": "## Excluded Routes (not testable)",
    "route categories": "## Route Categories",
}
_MARKS_INTRO = "<!-- agent-test knows the rows it has seen by these marks:"
_MARKS = re.compile(r"<!--\s*agent-test\s+knows[^:>]*:([^>]*)-->")
_SOURCE = re.compile(r"(?m)^\s*>\s*Source:\s*agent-test\b")
_CATEGORY = re.compile(r"(?i)\s*#{3,}\s*(?:Category\s*\d*\s*:)?\s*(.*?)\s*(?:\(\d+\))?\s*")
_NEW_MAP = """\
# Route Map

> Your edits to this file are kept and obeyed. Total: 0 testable routes.
> Generated: -
> Source: agent-test

## Route Registry
"""


@dataclass
class Category:
    """A heading under "Route Categories", with what is listed below it."""

    notes: list[str] = field(default_factory=list)
    bullets: list[tuple[str, str]] = field(default_factory=list)  # a route, and the text after it


def has_our_marks(data: bytes) -> bool:
    """The marks are ASCII, which every encoding has as it is, apart from zero bytes."""
    text = data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    return bool(_MARKS.search(text) or _SOURCE.search(text))


class RouteMap:
    """ROUTE_MAP.md as tables and notes. Raises ValueError for a text that is no route map."""

    def __init__(self, text: str = _NEW_MAP) -> None:
        marks = _MARKS.search(text)
        self.marks: set[str] = set(marks[1].split()) if marks else set()
        self._sections = _split_sections(_MARKS.sub("", text))
        if "route registry" not in self._sections:
            raise ValueError('it has no heading "## Route Registry"')
        for name, heading in _HEADINGS.items():
            self._sections.setdefault(name, [TableLine(0, heading, literal=False)])
        self.registry: Table = parse_table(self._body("route registry"), REGISTRY_COLUMNS)
        self.excluded: Table = parse_table(self._body("excluded routes"), EXCLUDED_COLUMNS)
        self.categories: dict[str, Category] = {}
        self._category_notes: list[str] = []
        self._parse_categories()

    def render(self, *, total: int, generated: str, source: str) -> str:
        for number, row in enumerate(self.registry.rows, 1):
            row["#"] = str(number)
        bodies = {
            "route registry": self.registry.render(),
            "excluded routes": self.excluded.render(),
            "route categories": self._render_categories(),
        }
        blocks: list[list[str]] = []
        for name, lines in self._sections.items():
            texts = [line.text for line in lines]
            blocks += [texts[:1], bodies[name]] if name in bodies else [texts]
        text = "\n".join(
            paragraphs(*blocks, [f"{_MARKS_INTRO} {' '.join(sorted(self.marks))} -->"])
        )
        for pattern, value in (
            (r"(^\s*>.*Total: )\d+(?= testable)", str(total)),
            (r"(^\s*> Generated: )\S+", generated),
            (r"(^\s*> Source: )agent-test(?: at \S+)?", f"agent-test at {markdown(source)}"),
        ):
            if match := re.search(pattern, text, re.MULTILINE):
                text = text[: match.end(1)] + value + text[match.end() :]
        return text + "\n"

    def _body(self, name: str) -> list[TableLine]:
        return self._sections[name][1:]

    def _parse_categories(self) -> None:
        category: Category | None = None
        for line in self._body("route categories"):
            if not line.literal and (heading := _CATEGORY.fullmatch(line.text)):
                name = unescape_markdown(heading[1]) or "General"
                category = self.categories.setdefault(name, Category())
            elif category and (bullet := route_bullet(line)):
                category.bullets.append(bullet)
            else:
                (category.notes if category else self._category_notes).append(line.text)

    def _render_categories(self) -> list[str]:
        blocks = [self._category_notes]
        kept = [
            (name, category)
            for name, category in self.categories.items()
            if category.bullets or any(map(str.strip, category.notes))
        ]
        for number, (name, category) in enumerate(kept, 1):
            blocks += [
                [f"### Category {number}: {markdown(name)} ({len(category.bullets)})"],
                [f"- {route}{remark}" for route, remark in category.bullets],
                category.notes,
            ]
        return paragraphs(*blocks)


def _split_sections(text: str) -> dict[str, list[TableLine]]:
    """Our three sections by name, and the user's own by the line on which they start."""
    sections: dict[str, list[TableLine]] = {"0": []}
    current = sections["0"]
    for line in number_lines(text):
        heading = None if line.literal else re.fullmatch(r"\s*##?(?!#)\s*([^/|]*\w.*)", line.text)
        if heading and "|" not in line.text:
            title = " ".join(heading[1].lower().split())
            names = (name for name in _HEADINGS if title.startswith(name) and name not in sections)
            current = sections[next(names, str(line.number))] = []
        current.append(line)
    return sections
