"""Gets a page's cookie notices and first-run tours out of the way, with no write."""

import asyncio
import contextlib
from dataclasses import replace
from typing import Any

from playwright.async_api import Error, Frame

from agent_test.browser.overload import load_factor
from agent_test.browser.page.window import Window
from agent_test.browser.scripts import call
from agent_test.model.steps import Locator

_MAX_ANSWERS = 12  # a tour may have no way out but its end
_MAX_FRAMES = 6
_FRAME_SECONDS = 2


async def dismiss_notices(window: Window, cause: str | None, *, may_click: bool) -> list[Locator]:
    """Closes or hides the page's notices, and returns the locator of each one's button.

    `cause` names the control that was just used, which may have asked for the notice.
    """
    answers: list[Locator] = []
    answered: set[str] = set()
    events = window.events
    stops, complaints = len(events.stops), len(events.complaints)
    for left in reversed(range(_MAX_ANSWERS)):
        found = await _find(window, None if answers else cause)
        if found is None:
            break
        frame, notice = found
        point = notice.get("point") and await window.scanner.on_screen(frame, notice["point"])
        stays = notice["says"] in answered or len(events.stops) > stops or not left
        if point and may_click and not stays:
            await call(window.page.main_frame, "beginAction")
            await window.page.mouse.click(point["x"], point["y"])
            await window.settler.settle()
        else:
            owner = await frame.frame_element() if frame.parent_frame else None
            await call(frame.parent_frame or frame, "hideNotice", owner)
        answered.add(notice["says"])
        named = {key: value for key, value in notice["answer"].items() if value}
        answers.append(Locator(**{"role": "generic", **named}))
    if len(events.stops) > stops:
        # The page does not depend on what the answer tried to send.
        del events.complaints[complaints:]
        for index, stop in enumerate(events.stops[stops:], stops):
            changes = {"category": "telemetry", "reason": "it answers a cookie notice or a tour"}
            request = stop.request.model_copy(update=changes)
            events.stops[index] = replace(stop, request=request, navigation=False)
    return answers


async def _find(window: Window, cause: str | None) -> tuple[Frame, dict[str, Any]] | None:
    top = window.page.main_frame
    if notice := await call(top, "findNotice", {"cause": cause}):
        return top, notice
    for frame in top.child_frames[-_MAX_FRAMES:]:
        with contextlib.suppress(Error, TimeoutError):  # it is still loading, or has gone
            async with asyncio.timeout(_FRAME_SECONDS * load_factor()):
                if await call(top, "isFloating", await frame.frame_element()) and (
                    notice := await call(frame, "findNotice", {"cause": cause, "whole": True})
                ):
                    return frame, notice
    return None
