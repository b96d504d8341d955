"""The recorder's toolbar: a window and a context of its own, out of the app's sight and reach."""

import base64
import contextlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from typing import Self

from playwright.async_api import Error, Page

from agent_test.browser.page.window import Window
from agent_test.browser.scripts import read_script
from agent_test.model.errors import BadInput

Command = Callable[[str, Mapping[str, str]], Awaitable[bool]]

_WIDTH, _HEIGHT = 380, 760
_TITLE_BAR = 32  # some window managers draw it above the place that is asked for


@dataclass
class ToolbarView:
    """What the toolbar shows."""

    target: str
    writes: bool = False
    message: str = ""
    trouble: bool = False
    recording: str | None = None
    steps: list[str] = field(default_factory=list)
    use_cases: list[str] = field(default_factory=list)
    calls: list[tuple[str, str, str, bool]] = field(default_factory=list)


class Toolbar:
    """The window in which the person starts and saves recordings."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @classmethod
    async def open(cls, beside: Window, command: Command, closed: Callable[[], None]) -> Self:
        """Opens the toolbar. `closed` is called when the person closes either window."""
        browser = beside.context.browser if beside.context else None
        if browser is None:
            raise BadInput("--manual needs a web app: this one cannot open a second window.")
        context = await browser.new_context(no_viewport=True, color_scheme="null")
        opener = await context.new_page()
        # Only a script can open a window with no tabs and no address bar.
        async with opener.expect_popup() as opening:
            await opener.evaluate(f"void open('', '', 'popup,width={_WIDTH},height={_HEIGHT}')")
        page = await opening.value
        await opener.close()
        await page.expose_function("command", command)
        markup = files("agent_test.browser") / "js" / "toolbar.html"
        await page.set_content(markup.read_text(encoding="utf-8"))
        await page.evaluate(read_script("toolbar"))
        with contextlib.suppress(Error):  # a window manager may have its own ideas
            await _place(page, beside)
        for each in (page, beside.page):
            each.on("close", lambda _: closed())
        return cls(page)

    async def show(self, view: ToolbarView) -> None:
        with contextlib.suppress(Error):
            await self.page.evaluate("(view) => render(view)", asdict(view))

    async def preview(self, name: str, picture: bytes | None) -> None:
        with contextlib.suppress(Error):
            encoded = base64.b64encode(picture or b"").decode()
            await self.page.evaluate("(shot) => preview(shot)", [name, encoded])


async def _place(page: Page, beside: Window) -> None:
    app = await beside.cdp.send("Browser.getWindowForTarget")
    corner = {"windowId": app["windowId"], "bounds": {"left": 0, "top": 0}}
    await beside.cdp.send("Browser.setWindowBounds", corner)
    room = await page.evaluate("screen.availWidth")
    left = max(0, min(app["bounds"]["width"], room - _WIDTH))
    cdp = await page.context.new_cdp_session(page)
    own = await cdp.send("Browser.getWindowForTarget")
    bounds = {"left": left, "top": _TITLE_BAR, "width": _WIDTH, "height": _HEIGHT}
    await cdp.send("Browser.setWindowBounds", {"windowId": own["windowId"], "bounds": bounds})
