"""Performs a step on a control, with the real mouse and keyboard."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from playwright.async_api import Error, FileChooser, Frame, Page

from agent_test.browser.overload import load_factor
from agent_test.browser.page.scanner import Scanner
from agent_test.browser.scripts import call
from agent_test.model.obstacles import GONE, Obstacle
from agent_test.model.page import Control
from agent_test.model.sample_files import ANY_SAMPLE, is_sample, sample_file
from agent_test.model.steps import Step, pixel_pair

# Called just before a step, with the labels of the controls that it will really trigger.
RefusalCheck = Callable[[Sequence[str]], Obstacle | None]

Point = dict[str, float]

_CHOOSER_SECONDS = 2
_SLOW_PRESS_SECONDS = 0.35  # as long as a touchpad's click or an unhurried hand takes
_DOUBLE_CLICK_SECONDS = 0.15
_MOVES_IN_A_DRAG = 8
_PIXELS_IN_A_MOVE = 4
_MAX_MOVES = 30
_MAX_KEYS = 200  # a longer text is one that a user would paste
_IS_UNIQUE = (
    "(css) => { try { return document.querySelectorAll(css).length === 1 } catch { return false } }"
)


async def use_control(
    page: Page,
    scanner: Scanner,
    control: Control,
    step: Step,
    refusal_of: RefusalCheck,
    external_driver: Callable[[], Awaitable[str | None]] | None = None,
    *,
    touch: bool = False,
    onto: Control | None = None,
) -> Obstacle | None:
    """Performs the step on the control. Returns why it could not be performed, or None.

    `external_driver` performs it in our place, if the control's selector matches nothing else.
    `onto` is where a drag ends.
    """
    frame = scanner.frame_of(control)
    order = {
        "ref": control.ref,
        "step": {"action": step.action, "value": step.value, "at": step.at},
    }
    target = await call(frame, "prepareAction", order)
    if "obstacle" in target:
        return Obstacle(**target["obstacle"])
    drop = await call(scanner.frame_of(onto), "dropPoint", onto.ref) if onto else {"labels": []}
    if drop is None:
        return Obstacle("out-of-view", "the place to drop it is covered, or outside the window")
    if refusal := refusal_of([label for label in (*target["labels"], *drop["labels"]) if label]):
        return refusal

    if external_driver and await frame.evaluate(_IS_UNIQUE, control.css):
        if step.action == "press":
            await call(frame, "enterValue", order)
        failure = await external_driver()
        return Obstacle("driver-failed", failure) if failure else None

    if step.action in ("fill", "select", "press", "focus"):
        manner = await call(frame, "enterValue", order)
        if manner == "set" or step.action == "focus":
            return None
        if step.action == "select":
            return Obstacle("no-such-option", "it has no such option")
        if step.action == "press":
            await page.keyboard.press(step.value or "Enter")
        elif manner == "keys":
            await _type_by_keys(page, step.value or "")
        else:
            await _type(page, step.value or "")
        return None

    point = await scanner.on_screen(frame, target["point"])
    if point is None:
        return Obstacle("frame-covered", "its frame is covered")
    if step.action == "hover":
        await page.mouse.move(point["x"], point["y"])
    elif step.action == "dblclick":
        await page.mouse.dblclick(point["x"], point["y"])
    elif step.action == "rightclick":
        await page.mouse.click(point["x"], point["y"], button="right")
    elif step.action == "drag":
        right, down = pixel_pair(step.value or "") or (0, 0)
        end = await scanner.on_screen(scanner.frame_of(onto), drop["point"]) if onto else None
        await _drag(page, point, end or {"x": point["x"] + right, "y": point["y"] + down})
    elif touch:
        await page.touchscreen.tap(point["x"], point["y"])
    elif step.manner == "slowly" and not control.frame:
        await _click_slowly(page, frame, point)
    else:
        await page.mouse.click(point["x"], point["y"])
        if step.manner == "twice":
            await asyncio.sleep(_DOUBLE_CLICK_SECONDS * load_factor())
            if await _is_still_at(frame, target["point"]):  # or it would hit whatever came next
                await page.mouse.down(click_count=2)
                await page.mouse.up(click_count=2)
    return None


async def _drag(page: Page, start: Point, end: Point) -> None:
    await page.mouse.move(start["x"], start["y"])
    await page.mouse.down()
    await page.mouse.move(end["x"], end["y"], steps=_MOVES_IN_A_DRAG)
    await page.mouse.move(end["x"], end["y"])  # a drop zone hears of it only at a second move
    await page.mouse.up()


async def _click_slowly(page: Page, frame: Frame, point: Point) -> None:
    """The pointer travels there, and nothing is pressed if the element has gone meanwhile."""
    if way := await call(frame, "wayIn"):
        start, end = way["from"], way["to"]
        moves = int(abs(end["x"] - start["x"]) + abs(end["y"] - start["y"])) // _PIXELS_IN_A_MOVE
        await page.mouse.move(end["x"], end["y"], steps=max(1, min(moves, _MAX_MOVES)))
    await page.mouse.move(point["x"], point["y"])
    if await _is_still_at(frame, point):
        await page.mouse.down()
        await asyncio.sleep(_SLOW_PRESS_SECONDS)
        await _is_still_at(frame, point)
        await page.mouse.up()


async def _is_still_at(frame: Frame, point: Point) -> bool:
    try:
        return bool(await call(frame, "isStillAt", point))
    except Error:  # another document has come
        return False


async def upload(
    page: Page,
    scanner: Scanner,
    control: Control,
    step: Step,
    refusal_of: RefusalCheck,
) -> Obstacle | None:
    """Gives the step's files to a file field, or to the chooser that the control opens."""
    value = step.value or ""
    files = [] if is_sample(value) else [Path(line) for line in value.splitlines()]
    if absent := next((each for each in files if not each.is_file()), None):
        return Obstacle("no-such-file", f"there is no file {absent}")
    frame = scanner.frame_of(control)
    handle = await frame.evaluate_handle("(ref) => __agentTest.elementOf(ref)", control.ref)
    if (field := handle.as_element()) is None:
        return GONE
    if await field.evaluate("(element) => element.type === 'file'"):
        if refusal := refusal_of([control.name, control.hint]):
            return refusal
        await call(frame, "beginAction")
    else:
        opened: asyncio.Queue[FileChooser] = asyncio.Queue()

        def note_chooser(chooser: FileChooser) -> None:
            opened.put_nowait(chooser)

        page.on("filechooser", note_chooser)
        try:
            click = Step(action="click")
            if obstacle := await use_control(page, scanner, control, click, refusal_of):
                return obstacle
            field = (await asyncio.wait_for(opened.get(), _CHOOSER_SECONDS * load_factor())).element
        except TimeoutError:
            return Obstacle("no-file-chooser", "it opened no file chooser")
        finally:
            page.remove_listener("filechooser", note_chooser)
    if len(files) > 1 and not await field.evaluate("(element) => element.multiple"):
        return Obstacle("too-many-files", "it takes only one file")
    if is_sample(value):
        name, kind, content = sample_file(value, await field.get_attribute("accept") or "")
        step.value = ANY_SAMPLE + Path(name).suffix  # so that a replay and a test use its like
        await field.set_input_files({"name": name, "mimeType": kind, "buffer": content})
    else:
        await field.set_input_files(files)
    return None


async def _type_by_keys(page: Page, text: str) -> None:
    await page.keyboard.press("ControlOrMeta+a")
    if not 0 < len(text) <= _MAX_KEYS:
        await _type(page, text)
        return
    for piece in filter(None, re.split(r"([\r\n\t]+)", text)):
        # As keys, these would send a message or leave the field.
        await (page.keyboard.insert_text if piece[0] in "\r\n\t" else page.keyboard.type)(piece)


async def _type(page: Page, text: str) -> None:
    if not text:
        await page.keyboard.press("Delete")
        return
    # Pasting is quick, and one real key wakes the handlers that listen only for keys.
    if len(text) > 1:
        await page.keyboard.insert_text(text[:-1])
    await page.keyboard.type(text[-1])
