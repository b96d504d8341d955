"""The text that a page shows in its frames, which the text of their parent leaves out."""

import asyncio
import contextlib

from playwright.async_api import Error, Frame
from playwright.async_api import Locator as Query

_FRAMES = "iframe, frame"
_ANSWER_SECONDS = 3


async def frames_in(scope: Query) -> list[Frame]:
    """The visible frames that `scope` matches or holds, and those within them, of any origin."""
    elements = scope.locator(_FRAMES).or_(scope.locator(f":scope:is({_FRAMES})"))
    found = []
    for element in await elements.filter(visible=True).element_handles():
        # A frame that has yet to load, as a lazy one, has no address and would never answer.
        with contextlib.suppress(Error, TimeoutError):
            if (frame := await element.content_frame()) and frame.url:
                inner = frames_in(frame.locator(":root"))
                found += [frame, *await asyncio.wait_for(inner, _ANSWER_SECONDS)]
            await element.dispose()
    return found


async def text_of(frame: Frame) -> str:
    return str(await frame.evaluate("document.body?.innerText.toWellFormed() ?? ''"))
