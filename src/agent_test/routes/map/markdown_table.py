"""A Markdown table of routes that people edit by hand, with the notes around it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agent_test.model.text import unescape_markdown

ROUTE = "Route"

_RULE = re.compile(r"[\s|:-]*-[\s|:-]*")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(\S+)(.*)")
_ADDRESS = re.compile(r"(?i)/|#/|https?://[^\[\]/]+(?:/|$)")


class TableLine(NamedTuple):
    """A line of the file, with its number for messages."""

    number: int
    text: str
    literal: bool  # within a code fence or a comment, so never a heading, row or bullet


class UnreadableRow(ValueError):
    """A row of a table in which no cell holds a route."""

    def __init__(self, line: TableLine) -> None:
        super().__init__(f"line {line.number} names no route: {line.text.strip()}")


@dataclass
class Table:
    """A table and the notes around it. Cells stay as typed, and added columns are kept."""

    columns: list[str]
    rows: list[dict[str, str]] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def render(self) -> list[str]:
        rows = [[row.get(column, "") for column in self.columns] for row in self.rows]
        table = [self.columns, ["---"] * len(self.columns), *rows]
        return paragraphs(self.before, [f"| {' | '.join(row)} |" for row in table], self.after)


def number_lines(text: str) -> list[TableLine]:
    lines: list[TableLine] = []
    closer = ""
    for number, line in enumerate(text.split("\n"), 1):
        opener = None if closer else re.match(r"\s*(```|~~~|<!--)", line)
        lines.append(TableLine(number, line.rstrip("\r"), literal=bool(closer or opener)))
        if opener:
            closer = "-->" if opener[1] == "<!--" else opener[1]
        if closer and closer in line[opener.end() if opener else 0 :]:
            closer = ""
    return lines


def parse_table(lines: Sequence[TableLine], usual_columns: Sequence[str]) -> Table:
    table = Table(list(usual_columns))
    started = in_other_table = False
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        is_row = not line.literal and _is_row(line.text)
        is_header = is_row and following is not None and _is_rule(following.text)
        in_other_table = in_other_table and is_row
        if is_row and not started and ROUTE.lower() in map(str.lower, _cells(line.text)):
            spelling = {column.lower(): column for column in usual_columns}
            table.columns = [spelling.get(cell.lower(), cell) for cell in _cells(line.text)]
            started = True
        elif in_other_table or (is_header and not _has_address(_cells(line.text))):
            in_other_table = True
            (table.after if started else table.before).append(line.text)
        elif is_row and "~~" not in line.text:
            if line.text.strip("|:- \t"):
                table.rows.append(_row(line, table.columns))
        elif started and (row := _bare_row(line, table.columns)):
            table.rows.append(row)
        else:
            (table.after if started else table.before).append(line.text)
    table.columns += [column for column in usual_columns if column not in table.columns]
    return table


def route_bullet(line: TableLine) -> tuple[str, str] | None:
    """The route of a line such as `- /orders (slow)`, as typed, and what follows it."""
    match = None if line.literal else _BULLET.fullmatch(line.text)
    return (match[1], match[2].rstrip()) if match and _has_address([match[1]]) else None


def address_in(cell: str) -> str:
    """A cell without the backticks, bold or link that a person may have put around a route."""
    wrapped = re.fullmatch(r"`(.+)`|\*\*(.+)\*\*|\[(.+)\]\(.*\)|<(.+)>", cell.strip())
    return address_in(wrapped[wrapped.lastindex or 0]) if wrapped else unescape_markdown(cell)


def paragraphs(*blocks: Iterable[str]) -> list[str]:
    """The blocks that hold anything, with one empty line between them."""
    texts = (re.sub(r"\A(?:[ \t]*\n)+", "", "\n".join(block)).rstrip() for block in blocks)
    return "\n\n".join(filter(None, texts)).split("\n")


def _is_row(text: str) -> bool:
    cells = _cells(text)
    return text.lstrip().startswith("|") or (
        len(cells) > 1
        and (_has_address(cells[:2]) or _is_rule(text) or ROUTE.lower() in map(str.lower, cells))
    )


def _is_rule(text: str) -> bool:
    return "|" in text and _RULE.fullmatch(text) is not None


def _has_address(cells: Iterable[str]) -> bool:
    return any(_ADDRESS.match(address_in(cell)) for cell in cells)


def _cells(text: str) -> list[str]:
    cells = [cell.strip() for cell in re.findall(r"((?:\\.|[^|])*)(?:\||$)", text.strip())][:-1]
    return cells[1:] if text.lstrip().startswith("|") else cells


def _row(line: TableLine, columns: list[str]) -> dict[str, str]:
    cells, expected = _cells(line.text), columns.index(ROUTE)
    found = next((index for index, cell in enumerate(cells) if _has_address([cell])), None)
    if len(cells) == len(columns) and re.fullmatch(r"[^\W\d]\S*", cells[expected]):
        found = expected  # typed without its leading slash
    if found is None:
        raise UnreadableRow(line)
    # A row may lack its number, or come whole from the other table.
    cells = ([""] * expected + cells)[found:]
    last = len(columns) - 1
    if len(cells) > len(columns):
        cells[last:] = [", ".join(cell for cell in cells[last:] if cell.strip("-—"))]
    return dict(zip(columns, cells, strict=False))


def _bare_row(line: TableLine, columns: list[str]) -> dict[str, str] | None:
    """A route typed under the table as a bullet, or alone on its line."""
    words = line.text.split()
    if not line.literal and len(words) == 1 and words[0].startswith("/"):
        return {ROUTE: words[0]}
    bullet = route_bullet(line)
    if bullet is None or (bullet[1] and "Reason" not in columns):
        return None
    return {ROUTE: bullet[0], "Reason": bullet[1].lstrip(" :-–—")}
