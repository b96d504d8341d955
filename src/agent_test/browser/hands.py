"""Performs a step on a control, with the real mouse and keyboard."""

from collections.abc import Awaitable, Callable, Sequence

from playwright.async_api import Page

from agent_test.browser.scanner import Scanner
from agent_test.browser.scripts import call
from agent_test.core.page import Control
from agent_test.core.steps import Step

GONE = "it is no longer on the page"
_IS_UNIQUE = (
    "(css) => { try { return document.querySelectorAll(css).length === 1 } catch { return false } }"
)


async def use_control(
    page: Page,
    scanner: Scanner,
    control: Control,
    step: Step,
    may_proceed: Callable[[Sequence[str]], bool],
    other_hands: Callable[[], Awaitable[str | None]] | None = None,
) -> str | None:
    """Returns why the step could not be performed, if so.

    `may_proceed` is given the labels of whatever the step will really set off, just before it does.
    `other_hands` then performs it in our place, provided that the control's selector is its alone.
    """
    frame = scanner.frame_of(control)
    order = {"ref": control.ref, "step": {"action": step.action, "value": step.value}}
    aim = await call(frame, "aim", order)
    if missed := aim.get("missed"):
        return GONE if missed == "gone" else str(missed)
    if not may_proceed([label for label in aim["labels"] if label]):
        return None

    if other_hands and await frame.evaluate(_IS_UNIQUE, control.css):
        if step.action == "press":
            await call(frame, "enterValue", order)
        return await other_hands()

    if step.action in ("fill", "select", "press"):
        if await call(frame, "enterValue", order):
            return None
        if step.action == "select":
            return "it has no such option"
        if step.action == "press":
            await page.keyboard.press(step.value or "Enter")
        else:
            await _type(page, step.value or "")
        return None

    point = await scanner.on_screen(frame, aim["point"])
    if point is None:
        return "its frame is covered"
    if step.action == "hover":
        await page.mouse.move(point["x"], point["y"])
    elif step.action == "dblclick":
        await page.mouse.dblclick(point["x"], point["y"])
    else:
        await page.mouse.click(point["x"], point["y"])
    return None


async def _type(page: Page, text: str) -> None:
    if not text:
        await page.keyboard.press("Delete")
        return
    # Pasting is quick, and one real key wakes the handlers that listen only for keys.
    if len(text) > 1:
        await page.keyboard.insert_text(text[:-1])
    await page.keyboard.type(text[-1])
