"""Runs gremlins.js, a script that fires events at random points of a page.

It dies with its document and reports nothing. So this starts a horde at each load, brings it back
when it is lost or has stayed long on one page, and watches for errors on its behalf.
"""

import asyncio
import contextlib
import itertools
import time
from pathlib import Path

from contenders.outsider import CONTROLS, NAME_OF, WINDOW, Task
from playwright.async_api import ConsoleMessage, Error, Page, Request, Response, async_playwright

_STAY_SECONDS = 10
_NOT_THE_APPS_FAULT = ("net::ERR_ABORTED", "net::ERR_NAME_NOT_RESOLVED")
_UNLEASH = f"""
const used = new Set(), quiet = () => {{}};
for (const type of ['click', 'input', 'change']) addEventListener(type, (event) => {{
  const control = event.target.closest?.({CONTROLS!r});
  if (control && !used.has(control)) {{
    used.add(control);
    window.noteUse(location.href, ({NAME_OF})(control));
  }}
}}, true);
addEventListener('load', async () => gremlins.createHorde({{
  species: ['clicker', 'toucher', 'formFiller', 'scroller', 'typer'].map(
    (name) => gremlins.species[name]({{ showAction: quiet }})),
  mogwais: [],
  strategies: [gremlins.strategies.allTogether({{ delay: 10, nb: 1e7 }})],
  randomizer: new gremlins.Chance(await window.nextSeed()),
  logger: {{ log: quiet, info: quiet, warn: quiet, error: quiet }},
}}).unleash());
"""


def watch(task: Task, page: Page) -> None:
    """Leaves out what is plainly noise, since these reports are ours and not the peer's."""

    def thrown(error: Error) -> None:
        if any(map(task.owns, (error.stack or "").replace("(", " ").split())):
            task.report(page.url, error.message)

    def logged(message: ConsoleMessage) -> None:
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            task.report(page.url, message.text)

    def answered(response: Response) -> None:
        least = 400 if response.request.method == "GET" else 500  # a write may well be refused
        if response.status >= least and not response.url.endswith("/favicon.ico"):
            task.report(page.url, f"{response.status} {response.url}")

    def failed(request: Request) -> None:
        if request.failure not in _NOT_THE_APPS_FAULT:
            task.report(page.url, f"{request.failure} {request.url}")

    page.on("pageerror", thrown)
    page.on("console", logged)
    page.on("response", answered)
    page.on("requestfailed", failed)


async def herd(task: Task, page: Page) -> None:
    address, since = "", 0.0
    while True:
        if page.url != address:
            address, since = page.url, time.monotonic()
        if not task.owns(page.url) or time.monotonic() - since > _STAY_SECONDS:
            with contextlib.suppress(Error):
                await page.goto(task.url)
            address = ""
        await asyncio.sleep(0.25)


async def run(task: Task) -> None:
    library = Path(task.modules, "gremlins.js/dist/gremlins.min.js").read_text(encoding="utf-8")
    seeds = itertools.count(1)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=task.browser, args=task.browser_flags
        )
        context = await browser.new_context(viewport=WINDOW, accept_downloads=False)
        await context.add_cookies(task.cookies)
        page = await context.new_page()
        await page.expose_function("nextSeed", lambda: next(seeds))
        await page.expose_function("noteUse", task.use)
        # An init script runs inside a function, and the library looks for the window in `this`.
        await page.add_init_script(
            f"if (window === top) {{ (function () {{{library}\n}}).call(window); {_UNLEASH} }}"
        )
        page.on("popup", lambda popup: popup.close())
        watch(task, page)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(herd(task, page), task.left)
        await browser.close()


if __name__ == "__main__":
    asyncio.run(run(Task.given()))
