"""Finds the elements that a step's locator names. A hand-written locator works as in Playwright."""

import asyncio
import contextlib
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, cast

from playwright.async_api import ElementHandle, Error, Frame
from playwright.async_api import Locator as PlaywrightLocator

from agent_test.browser.overload import load_factor
from agent_test.browser.page.scanner import read_control
from agent_test.browser.page.window import Window
from agent_test.browser.scripts import call
from agent_test.model.errors import BadInput
from agent_test.model.locate import locate, same_controls
from agent_test.model.obstacles import GONE, Obstacle
from agent_test.model.page import Control, Snapshot
from agent_test.model.queries import ROWS, TEST_IDS
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Locator, Step
from agent_test.model.text import read_page_json

_DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]"
MOVING_KEY = re.compile(r"(Shift\+)?(Tab|Escape)")
_BAD_SELECTOR = re.compile(r"while parsing|not a valid|Unknown engine|Malformed|Unexpected token")
_AS_CONTROL = "(element, step) => __agentTest.asControl({ element, step })"
_BEHIND_ITS_LABEL = """(element) => /^(checkbox|radio)$/.test(element.type) &&
  [...(element.labels ?? [])].some((label) => label.checkVisibility())"""
_FOCUSED = """() => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  const elsewhere = !element || element.matches("body, iframe") || !document.hasFocus();
  return elsewhere || !window.__agentTest ? null : element;
}"""
_FRAMES = "iframe, frame"
_ANSWER_SECONDS = 3


@dataclass(frozen=True)
class FoundControl:
    """The control that a step will act on."""

    control: Control
    labels: list[str] = field(default_factory=list)  # of what else its use sets off


class Elements:
    """Resolves locators in a tab's page and its frames."""

    def __init__(self, window: Window, scan: Callable[[], Awaitable[Snapshot]]) -> None:
        self.window = window
        self._scan = scan
        # For text that is quoted in part, as half a secret cannot be masked later.
        self.mask: Callable[[str], str] = str

    async def read(self, wanted: Locator, script: str, argument: object = None) -> list[Any]:
        """Calls `script`, a function of an element and `argument`, on each visible match."""
        frame = await self._frame(wanted)
        if frame is None:
            return []
        await call(frame, "elementOf", 0)  # a document that ran no init script gets ours now
        each = f"(all, argument) => all.map((element) => ({script})(element, argument))"
        query = await self.query(wanted)
        found: list[Any] = await query.evaluate_all(each, argument) if query else []
        if query and not found and (hidden := await self.query(wanted, hidden_too=True)):
            found = await hidden.evaluate_all(
                f"(all, argument) => ({each})(all.filter({_BEHIND_ITS_LABEL}), argument)", argument
            )
        if found or not wanted.role:
            return found
        refs = [control.ref for control in same_controls(wanted, await self._scan())]
        by_ref = f"([refs, argument]) => ({each})(refs.map(__agentTest.elementOf), argument)"
        return list(await frame.evaluate(by_ref, [refs, argument]))

    async def query(self, wanted: Locator, *, hidden_too: bool = False) -> PlaywrightLocator | None:
        """Returns the Playwright locator. None for a recorded control or a missing frame."""
        frame = await self._frame(wanted)
        if frame is None or (wanted.css and wanted.role):
            return None
        query = _within(await _scope(frame, wanted), wanted)
        query = query if hidden_too else query.filter(visible=True)
        try:
            await query.count()
        except Error as error:
            if not _BAD_SELECTOR.search(error.message):
                raise
            raise BadInput(
                f"{wanted.describe()} is not a selector that browsers know. Write CSS, such "
                "as button[type=submit]."
            ) from None
        return query if wanted.nth is None else query.nth(wanted.nth)

    async def to_use(self, step: Step, snapshot: Snapshot) -> FoundControl | Obstacle:
        """Returns the one element that an action names, or why there is none."""
        wanted = step.locator
        assert wanted is not None
        if wanted.css and wanted.role:
            control = locate(step, snapshot)
            return FoundControl(control) if control else GONE
        handles = await self.window.with_timeout(self._handles(wanted, step))
        if len(handles) > 1:
            return Obstacle("ambiguous", f"it matches {len(handles)} elements")
        if handles:
            found = await self.window.with_timeout(_as_control(handles[0], step))
            found.control.frame = wanted.frame
        elif controls := same_controls(wanted, snapshot):
            if len(controls) > 1:
                return Obstacle("ambiguous", f"it matches {len(controls)} elements")
            found = FoundControl(controls[0])
        else:
            return GONE
        return _unfit(found.control, step) or found

    async def focused(self, step: Step) -> FoundControl | None:
        """Returns the focused control, on which a key press with no locator would act."""
        if MOVING_KEY.fullmatch(step.value or "Escape"):
            return None
        for frame in (self.window.page.main_frame, *self.window.scanner.frames.values()):
            with contextlib.suppress(Error):
                handle = await self.window.with_timeout(frame.evaluate_handle(_FOCUSED))
                if element := handle.as_element():
                    return await self.window.with_timeout(_as_control(element, step))
        return None

    async def next_change(self) -> None:
        try:
            await self.window.with_timeout(call(self.window.page.main_frame, "nextChange", 250))
        except Error as error:
            if not navigated_away(error):
                raise

    async def _handles(self, wanted: Locator, step: Step) -> list[ElementHandle]:
        query = await self.query(wanted)
        if query and not await query.count() and (frame := await self._frame(wanted)):
            # A file field or a styled checkbox is often hidden behind its label.
            query = await self.query(wanted, hidden_too=True)
            kinds = "[type=file]" if step.action == "upload" else "[type=checkbox], [type=radio]"
            query = query and query.and_(frame.locator(kinds))
        return await query.element_handles() if query else []

    async def _frame(self, wanted: Locator) -> Frame | None:
        if not wanted.frame:
            return self.window.page.main_frame
        known = self.window.scanner.frames.get(wanted.frame)
        if known is None or known.is_detached():
            await self._scan()
        return self.window.scanner.frames.get(wanted.frame)


async def aria_snapshot_of(query: PlaywrightLocator, seconds: float) -> str:
    """Returns the accessibility tree, with the passwords that Playwright puts in it masked."""
    tree = await query.aria_snapshot(timeout=seconds * 1000)
    fields = query.page.locator("input[type=password]")
    for typed in filter(None, await fields.evaluate_all("(all) => all.map((e) => e.value)")):
        spellings = (" ".join(typed.split()), json.dumps(typed, ensure_ascii=False))
        tree = re.sub(rf"(?m)(?<=: )({'|'.join(map(re.escape, spellings))})$", MASK, tree)
    return tree


def navigated_away(error: Error) -> bool:
    """Whether a Playwright error only means that the document was replaced."""
    return bool(re.search("context was destroyed|detached|find context|navigat", error.message))


async def _as_control(element: ElementHandle, step: Step) -> FoundControl:
    found = read_page_json(
        await element.evaluate(_AS_CONTROL, {"action": step.action, "value": step.value})
    )
    return FoundControl(read_control(found["control"]), found["labels"])


def _unfit(control: Control, step: Step) -> Obstacle | None:
    if control.disabled and step.action != "hover":
        return Obstacle("disabled", "it is disabled")
    if step.action == "fill" and control.gesture != "fill":
        return Obstacle("wrong-element", "it takes no text")
    if step.action == "select" and control.gesture != "select":
        return Obstacle("wrong-element", "it is no <select>: click it, then click the option")
    return None


async def _scope(frame: Frame, wanted: Locator) -> Frame | PlaywrightLocator:
    scope: Frame | PlaywrightLocator = frame
    if name := wanted.dialog:
        scope = (
            frame.get_by_role("dialog", name=name, exact=True)
            .or_(frame.get_by_role("alertdialog", name=name, exact=True))
            .or_(frame.locator(_DIALOGS, has=frame.get_by_role("heading", name=name, exact=True)))
        )
    if label := wanted.row:
        cell = frame.get_by_text(label, exact=True)
        holding: dict[str, Any] = {"has": cell}
        if not await scope.locator(ROWS, has=cell).count():
            holding = {"has_text": re.compile(rf"(?<!\d){text_pattern(label)}(?!\d)")}
        scope = scope.locator(ROWS, **holding, has_not=frame.locator(ROWS, **holding))
    return scope


def _within(scope: Frame | PlaywrightLocator, wanted: Locator) -> PlaywrightLocator:
    if selector := wanted.selector or wanted.css:
        return scope.locator(selector)
    if wanted.label:
        return scope.get_by_label(re.compile(rf"^\s*{text_pattern(wanted.label)}[\s:*]*$"))
    if wanted.text:
        return scope.get_by_text(wanted.text, exact=True)
    if wanted.test_id and not wanted.name:
        value = json.dumps(wanted.test_id, ensure_ascii=False)
        return scope.locator(", ".join(f"[{name}={value}]" for name in TEST_IDS))
    if wanted.role == "row" and wanted.row and isinstance(scope, PlaywrightLocator):
        return scope
    return scope.get_by_role(cast(Any, wanted.role), name=wanted.name or None, exact=True)


def text_pattern(text: str) -> str:
    """Returns a regular expression for the text, in which any whitespace matches."""
    return r"\s+".join(re.escape(word).replace("/", r"\/") for word in text.split())


async def frames_in(scope: PlaywrightLocator) -> list[Frame]:
    """Returns the visible frames that `scope` matches or holds, at any depth and of any origin."""
    elements = scope.locator(_FRAMES).or_(scope.locator(f":scope:is({_FRAMES})"))
    found = []
    for element in await elements.filter(visible=True).element_handles():
        # A frame that has yet to load, as a lazy one, has no address and would never answer.
        with contextlib.suppress(Error, TimeoutError):
            if (frame := await element.content_frame()) and frame.url:
                inner = frames_in(frame.locator(":root"))
                found += [frame, *await asyncio.wait_for(inner, _ANSWER_SECONDS * load_factor())]
            await element.dispose()
    return found


async def text_of(frame: Frame) -> str:
    return str(await frame.evaluate("document.body?.innerText.toWellFormed() ?? ''"))
