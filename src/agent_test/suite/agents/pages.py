"""What the planner is shown of perception.json, ours or aidlc-testagent's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from agent_test.model.urls import address_of
from agent_test.suite.explore.perception import with_few_rows

MAX_CHARACTERS = 36_000  # characters, for all pages
_LEAST_SHARE = 300
_LONGEST_LINE = 160


class PageOutline(NamedTuple):
    """A page in a prompt: a line for each heading, control and text."""

    address: str
    title: str
    lines: list[str]


def page_outlines(perception: Mapping[str, Any]) -> list[PageOutline]:
    snapshots = [each for each in perception.get("steps") or [perception] if each.get("url")]
    pages = [
        PageOutline(address_of(each["url"]), each.get("title") or "", _lines(each))
        for each in snapshots
    ]
    return _shortened(pages)


def _lines(snapshot: Mapping[str, Any]) -> list[str]:
    if tree := snapshot.get("accessibilityTree"):
        return _nodes(with_few_rows(tree))
    return [
        f'{each.get("role", "")} "{each.get("name") or ""}"'[:_LONGEST_LINE]
        for each in snapshot.get("elements") or []
    ]


def _nodes(tree: str) -> list[str]:
    lines: list[str] = []
    for line in tree.splitlines():
        node = line.strip().removeprefix("- ").removesuffix(":").strip("'")[:_LONGEST_LINE]
        if node.startswith("/url: ") and lines:
            lines[-1] += f" to {node.removeprefix('/url: ')}"
        # A line of one word only groups others, and a row repeats its cells.
        elif " " in node and not node.startswith(("cell ", "rowheader ", "columnheader ")):
            lines.append(node)
    return lines


def _shortened(pages: Sequence[PageOutline]) -> list[PageOutline]:
    """A line that nearly all pages have, as of a menu, is shown with the first of them only."""
    spread = Counter(line for page in pages for line in set(page.lines))
    shown: set[str] = set()
    fitted, room = [], MAX_CHARACTERS
    for index, page in enumerate(pages):
        share = min(room, max(_LEAST_SHARE, room // (len(pages) - index)))
        new = [line for line in dict.fromkeys(page.lines) if line not in shown]
        lines = _within(new, share)
        shown.update(line for line in lines if spread[line] >= max(2, 0.7 * len(pages)))
        room -= sum(len(line) + 1 for line in lines)
        if len(lines) < len(new):
            lines.append(f"({len(new) - len(lines)} more lines are left out)")
        fitted.append(page._replace(lines=lines))
    return fitted


def _within(lines: list[str], room: int) -> list[str]:
    """Keeps what fits, in order. The last lines of a common kind, such as rows, are cut first."""
    ranks: dict[str, int] = {}
    ranked = []
    for index, line in enumerate(lines):
        kind = line.partition(" ")[0]
        ranks[kind] = ranks.get(kind, 0) + 1
        ranked.append((ranks[kind], index))
    kept = []
    for _, index in sorted(ranked):
        if (room := room - len(lines[index]) - 1) < 0:
            break
        kept.append(index)
    return [lines[index] for index in sorted(kept)]
