"""Reads a tab for an agent: the page as lines, and facts about single elements."""

import contextlib
from dataclasses import dataclass, field

from playwright.async_api import Error

from agent_test.browser.page.elements import frames_in, text_of
from agent_test.browser.tab import Tab
from agent_test.model.page import Control
from agent_test.model.text import read_page_json

Target = Control | str  # a string is a CSS selector, for the main frame


@dataclass(frozen=True)
class InlineControl:
    """A control within a line."""

    control: Control
    named: bool  # false when the text after it says the same as its name


@dataclass
class OutlineLine:
    """One line of a page's outline: text, with its controls in their places."""

    kind: str  # "text", "item", "row", "dialog", "frame", "fold", "cut", or "#"s for a heading
    parts: list[str | InlineControl] = field(default_factory=list)
    table: int = 0  # the rows of one table have the same number
    fold: tuple[int, int, int] = (0, 0, 0)  # the first and last rows left out, and of how many


@dataclass
class ElementState:
    """The state of the first visible element that a target names, and how many there are."""

    valid: bool = True
    count: int = 0
    refs: list[int] = field(default_factory=list)
    text: str = ""  # with that of its frames
    value: str | None = None
    attribute: str | None = None
    enabled: bool = False
    checked: bool = False


async def read_outline(
    tab: Tab, scope: Target | None = None, first_row: int = 1
) -> list[OutlineLine]:
    """Reads the page as lines. The controls in them are those of the tab's last snapshot."""
    if scope is not None:
        return await _read_frame(tab, _frame_of(scope), _in_page(scope), first_row)
    lines = await _read_frame(tab, None, None, first_row)
    for frame in tab.frames:
        lines += [OutlineLine("frame", [frame]), *await _read_frame(tab, frame, None, first_row)]
    return lines


async def probe(tab: Tab, target: Target, attribute: str = "") -> ElementState:
    question = {"target": _in_page(target), "name": attribute}
    found = ElementState(**await tab.call_script("probe", question, _frame_of(target)) or {})
    if found.count and isinstance(target, str):
        first = tab.elements.window.page.locator(f"css={target}").filter(visible=True).first
        with contextlib.suppress(Error, TimeoutError):  # the page or a frame has gone meanwhile
            for frame in await tab.elements.window.with_timeout(frames_in(first)):
                found.text += "\n" + await tab.elements.window.with_timeout(text_of(frame))
    return found


async def focused_control(tab: Tab) -> Control | None:
    for frame in (None, *tab.frames):
        if control := innermost(
            tab, await tab.call_script("focusedRefs", None, frame) or [], frame
        ):
            return control
    return None


async def options_of(tab: Tab, select: Control) -> list[tuple[str, str]]:
    """The label and value of each option that can be chosen."""
    options = await tab.call_script("optionsOf", select.ref, select.frame) or []
    return [(label, value) for label, value in options]


def innermost(tab: Tab, refs: list[int], frame: str | None = None) -> Control | None:
    controls = _controls_in(tab, frame)
    return next((controls[ref] for ref in refs if ref in controls), None)


async def _read_frame(
    tab: Tab, frame: str | None, target: int | str | None, first_row: int
) -> list[OutlineLine]:
    controls = _controls_in(tab, frame)
    question = {"target": target, "controls": list(controls), "firstRow": first_row}
    lines = []
    for line in read_page_json(await tab.call_script("outline", question, frame) or "[]"):
        parts = [
            part if isinstance(part, str) else InlineControl(controls[part["ref"]], part["named"])
            for part in line["parts"]
        ]
        # These reach a reply outside the fence, and a page can tamper with what its scripts return.
        first, last, size = map(int, line.get("fold", (0, 0, 0)))
        lines.append(OutlineLine(line["kind"], parts, line.get("table", 0), (first, last, size)))
    return lines


def _controls_in(tab: Tab, frame: str | None) -> dict[int, Control]:
    """Returns a frame's controls by ref.

    An element that is listed for several gestures is known by its first that is no hover.
    """
    controls: dict[int, Control] = {}
    for control in tab.snapshot.controls:
        known = controls.get(control.ref)
        if control.frame == frame and (known is None or known.gesture == "hover"):
            controls[control.ref] = control
    return controls


def _frame_of(target: Target) -> str | None:
    return None if isinstance(target, str) else target.frame


def _in_page(target: Target) -> int | str:
    return target if isinstance(target, str) else target.ref
