"""Renders a page's outline as text for an agent, and compares two outlines."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from agent_test.agents.browsing.refs import Refs
from agent_test.agents.browsing.replies import ReplyBuilder
from agent_test.browser.reading import InlineControl, OutlineLine
from agent_test.model.page import Control
from agent_test.model.secrets.masking import MASK, Masker

_WIDTH = 2_000
_OPTIONS = 12
_PREFIXES = {"text": "", "item": "- ", "row": "row: ", "dialog": "dialog: ", "frame": "frame: "}


@dataclass(frozen=True)
class RenderedLine:
    """One line of an outline, as the agent reads it."""

    text: str
    table: int = 0
    ours: bool = False  # a note of ours, and not the page's words


@dataclass(frozen=True)
class OutlineRenderer:
    """Turns outline lines into text, with a ref and the state of each control."""

    refs: Refs
    masker: Masker
    hide_values: bool = False
    controls_only: bool = False
    addresses: bool = False

    def render(self, lines: Iterable[OutlineLine]) -> list[RenderedLine]:
        return [rendered for line in lines for rendered in self._line(line)]

    def _line(self, line: OutlineLine) -> list[RenderedLine]:
        if line.kind == "cut":
            return [
                RenderedLine("The page goes on. Read a part with `snapshot -s TARGET`.", ours=True)
            ]
        if line.kind == "fold":
            first, last, size = line.fold
            note = f"Rows {first}-{last} of {size} are left out: `snapshot --rows {first}`."
            return [RenderedLine(note, line.table, ours=True)]
        parts = line.parts
        if self.controls_only and line.kind in ("text", "item", "row"):
            placed = [
                InlineControl(part.control, True)
                for part in parts
                if isinstance(part, InlineControl)
            ]
            row = placed[0].control.row if placed and line.kind == "row" else None
            parts = [row.label, *placed] if row else [*placed]
        if not parts:
            return []
        text = _PREFIXES.get(line.kind, f"{line.kind} ") + " ".join(map(self._part, parts))
        # A secret may hold a space, so it is masked before a line is broken at one.
        pieces = textwrap.wrap(self.masker.text(text), _WIDTH) if len(text) > _WIDTH else [text]
        return [RenderedLine(piece, line.table) for piece in pieces]

    def _part(self, part: str | InlineControl) -> str:
        if isinstance(part, str):
            return _escaped(part)
        control = part.control
        words = [self.refs.name(control), "clickable" if _has_no_role(control) else control.role]
        if part.named and control.name:
            words.append(_quoted(control.name))
        elif part.named and control.hint:
            words.append(f"icon={_quoted(control.hint[:60])}")
        return f"[{' '.join([*words, *self._states(control)])}]"

    def _states(self, control: Control) -> Iterable[str]:
        if entry := control.entry:
            if entry.key and not control.name:
                yield f"key={_quoted(entry.key[:60])}"
            if control.gesture == "fill" and entry.type not in ("text", "textarea", "search"):
                yield f"type={entry.type}"
            if control.gesture != "click" and entry.value:
                hidden = self.hide_values or entry.type == "password"
                yield f"value={_quoted(MASK if hidden else entry.value)}"
            if entry.options:
                more = ",…" if len(entry.options) > _OPTIONS else ""
                yield f"options={','.join(map(_quoted, entry.options[:_OPTIONS]))}{more}"
            if entry.required:
                yield "required"
        if control.on is not None:
            yield "on" if control.on else "off"
        if control.disabled:
            yield "disabled"
        if control.gesture in ("hover", "dblclick"):
            yield f"({control.gesture})"
        if self.addresses and control.href:
            yield f"url={_quoted(control.href[:300])}"


def write_lines(builder: ReplyBuilder, lines: list[RenderedLine]) -> int:
    """Adds the lines to the reply, and returns how many there was room for."""
    for count, line in enumerate(lines):
        if not (builder.add_if_room(line.text) if line.ours else builder.quote(line.text)):
            return count
    return len(lines)


def compare(
    before: list[RenderedLine], after: list[RenderedLine]
) -> tuple[list[RenderedLine], list[RenderedLine]]:
    """Returns the lines that are new or changed, and those that are gone.

    A table whose rows came, went or moved is shown whole, since their order may be the point.
    """
    old, new = Counter(line.text for line in before), Counter(line.text for line in after)
    reshaped = {
        table
        for table in {line.table for line in after} - {0}
        if _is_reshaped(_rows(before, table), _rows(after, table))
    }
    shown = [line for line in after if line.table in reshaped or new[line.text] > old[line.text]]
    gone = [
        line
        for line in before
        if line.text not in new and not line.ours and line.table not in reshaped
    ]
    if not shown and not gone:  # a list that is no table may have been sorted
        shown = [now for then, now in zip(before, after, strict=False) if then.text != now.text]
    return shown, gone


def _rows(lines: list[RenderedLine], table: int) -> list[str]:
    return [line.text for line in lines if line.table == table]


def _is_reshaped(before: list[str], after: list[str]) -> bool:
    return len(before) != len(after) or sum(a != b for a, b in zip(before, after, strict=True)) > 1


def _has_no_role(control: Control) -> bool:
    return control.role in ("generic", "row")


def _quoted(text: str) -> str:
    return json.dumps(_escaped(text), ensure_ascii=False)


def _escaped(text: str) -> str:
    """Breaks up "[@", so that the page's text cannot pass for a control."""
    return text.replace("[@", "[ @")
