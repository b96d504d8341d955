"""Parts of a sweep that a test can do without. As a script, it is the command without them."""

import asyncio
import io
import os
from collections.abc import Callable

from PIL import Image

from agent_test.browser import inspection
from agent_test.browser.page.window import Window
from agent_test.sweep import conclusion, languages, trial_runner

VARIABLE = "SPARED_PARTS"


async def _blank_picture(_: Window) -> bytes:
    Image.new("RGB", (8, 8)).save(blank := io.BytesIO(), "PNG")
    return blank.getvalue()


_STAND_INS = {
    "axe": (inspection, "with_axe", lambda _: "() => ({left_out: []})"),
    "pictures": (Window, "picture", _blank_picture),
    "outlines": (conclusion, "outline_new", lambda *_: asyncio.sleep(0)),
    "languages": (languages, "_ASKED_FOR", ()),
    "trials": (trial_runner, "trials_for", lambda *_: []),
    "journeys": (conclusion, "with_edges", lambda *_: None),
}


def spare(replace: Callable[..., None], *parts: str) -> None:
    for part in parts:
        replace(*_STAND_INS[part])


if __name__ == "__main__":
    from agent_test.cli.main import main

    spare(setattr, *os.environ[VARIABLE].split())
    main()
