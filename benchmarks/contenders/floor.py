"""The bare floor: plain Playwright that clicks, settles, scans and takes a screenshot.

It has no firewall and checks nothing. It never goes back, but takes a control of whatever page it
is on: an unused one if there is any. Every click counts, or a small app would lower the floor.
"""

import asyncio
import contextlib
import random
from pathlib import Path

from contenders.outsider import CONTROLS, NAME_OF, WINDOW, Task
from playwright.async_api import Browser, Error, Page, Request, async_playwright

_TABS = 3
_SETTLE_SECONDS = 3
_CHANCE_TO_LEAVE = 0.1  # a page whose controls have all been used
_SCAN = f"""() => [...document.querySelectorAll({CONTROLS!r})].flatMap((control) => {{
  const box = control.getBoundingClientRect();
  const x = box.x + box.width / 2, y = box.y + box.height / 2;
  const leaves = control.href && (control.origin !== location.origin || control.target);
  const usable = !control.disabled && !leaves && control.tagName !== 'SELECT';
  return usable && control.contains(document.elementFromPoint(x, y))
    ? [{{ x, y, name: ({NAME_OF})(control), href: control.href }}] : [];
}})"""
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


async def settle(page: Page, requests: set[Request]) -> None:
    """Until the page has drawn itself, with no request under way."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_SETTLE_SECONDS):
            while True:
                with contextlib.suppress(Error):  # a new document has replaced it
                    await page.evaluate(_TWO_FRAMES)
                    if not requests:
                        return
                await asyncio.sleep(0.01)
    requests.clear()


async def click_around(task: Task, browser: Browser, addresses: list[str], number: int) -> None:
    context = await browser.new_context(viewport=WINDOW, accept_downloads=False)
    await context.add_cookies(task.cookies)
    page, chance = await context.new_page(), random.Random(number)
    requests: set[Request] = set()
    page.on("request", lambda request: requests.add(request))
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: requests.discard(request))
    page.on("framenavigated", lambda _: requests.clear())  # those of the old page may never end
    controls, unused = [], []
    while True:
        try:
            if unused or (controls and chance.random() > _CHANCE_TO_LEAVE):
                control = chance.choice(unused or controls)
                task.use(page.url, control["name"], repeats_count=True)
                await page.mouse.click(control["x"], control["y"])
            else:
                await page.goto(chance.choice(addresses))
            await settle(page, requests)
            controls = await page.evaluate(_SCAN)
            await page.screenshot(path=Path(task.folder, f"{number}.png"))
        except Error:
            controls = []
        addresses += {each["href"] for each in controls if each["href"]} - {*addresses}
        unused = [each for each in controls if task.key(page.url, each["name"]) not in task.used]


async def run(task: Task) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=task.browser, args=task.browser_flags
        )
        addresses = [task.url]
        tabs = (click_around(task, browser, addresses, number) for number in range(_TABS))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*tabs), task.left)
        await browser.close()


if __name__ == "__main__":
    asyncio.run(run(Task.given()))
