"""Reads a page and its frames into a snapshot, and finds where their controls are on screen."""

import asyncio
from collections.abc import Callable
from typing import Any

from playwright.async_api import Error, Frame, Page

from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import call, read_script
from agent_test.model.listings import read_contents
from agent_test.model.page import Control, FieldInfo, Row, Snapshot
from agent_test.model.results import PageInfo
from agent_test.model.text import read_page_json

_MAX_FRAMES = 6
_FRAME_SECONDS = 2
_FRAME_NAME = """(frame) => frame.checkVisibility() && frame.offsetHeight > 4
    ? frame.title || frame.id || frame.name || "untitled" : null"""


class Scanner:
    """Takes snapshots of one page, including its frames."""

    def __init__(
        self, page: Page, owns: Callable[[str], bool], shown: Callable[[str], str]
    ) -> None:
        self._shown = shown
        self._page = page
        self._owns = owns
        self._frames: dict[str, Frame] = {}

    @property
    def frames(self) -> dict[str, Frame]:
        """The frames of the last snapshot, by the names that its controls give."""
        return self._frames

    def frame_of(self, control: Control) -> Frame:
        return self._frames[control.frame] if control.frame else self._page.main_frame

    async def snapshot(self) -> Snapshot:
        snapshot = _parse(self._shown(await call(self._page.main_frame, "snapshot")))
        if snapshot.url.startswith("chrome-error:"):
            return Snapshot(url=snapshot.url, document=snapshot.document, is_html=False)
        self._frames = {}
        frames = [
            frame
            for frame in self._page.frames
            if frame.parent_frame and (self._owns(frame.url) or frame.url.startswith("about:"))
        ]
        if len(frames) > _MAX_FRAMES:
            snapshot.left_out.append(f"only its first {_MAX_FRAMES} frames were read")
        for name, frame, inner in filter(
            None,
            await asyncio.gather(
                *(_read_frame(each, self._shown) for each in frames[:_MAX_FRAMES])
            ),
        ):
            unique = f"{name} {len(self._frames) + 1}" if name in self._frames else name
            self._frames[unique] = frame
            for control in inner.controls:
                control.frame = unique
            snapshot.controls += inner.controls
            snapshot.digest += inner.digest
        return snapshot

    async def on_screen(self, frame: Frame, point: dict[str, float]) -> dict[str, float] | None:
        """Converts a point in a frame to one in the window; None if the frame is covered there."""
        placed: dict[str, float] | None = point
        while placed and frame.parent_frame:
            element = await frame.frame_element()
            placed = await element.evaluate(read_script("frame"), placed)
            frame = frame.parent_frame
        return placed


async def _read_frame(
    frame: Frame, shown: Callable[[str], str]
) -> tuple[str, Frame, Snapshot] | None:
    try:
        async with asyncio.timeout(_FRAME_SECONDS * load_factor()):
            element = await frame.frame_element()
            name = await element.evaluate(_FRAME_NAME)
            await element.dispose()
            return (name, frame, _parse(shown(await call(frame, "snapshot")))) if name else None
    except (Error, TimeoutError):  # it is still loading, or has gone
        return None


def _parse(text: str) -> Snapshot:
    data = read_page_json(text)
    data["info"] = PageInfo(**data["info"])
    data["controls"] = [read_control(each) for each in data["controls"]]
    data["contents"] = read_contents(data["contents"])
    return Snapshot(**data)


def read_control(data: dict[str, Any]) -> Control:
    if entry := data.get("entry"):
        data["entry"] = FieldInfo(**entry)
    if row := data["row"]:
        data["row"] = Row(**{**row, "traits": tuple(row["traits"])})
    return Control(**data)
