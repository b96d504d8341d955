"""What scenarios need beyond plain assertions: screenshots, styles and the accessibility tree."""

import re
from collections.abc import Sequence
from typing import Any

from playwright.async_api import Error
from playwright.async_api import Locator as PlaywrightLocator

from agent_test.browser.overload import load_factor
from agent_test.browser.page.elements import aria_snapshot_of, text_pattern
from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.model.steps import Locator

BrowserError = Error  # for the packages that do not import Playwright

_SECONDS = 10
_FIELDS = "input:not([type=password]), textarea"


async def masked_screenshot(
    tab: Tab,
    secrets: Sequence[str],
    of: Locator | None = None,
    *,
    masks: Sequence[str] = (),
    full_page: bool = False,
) -> bytes | None:
    """Takes a screenshot with animations off and secrets painted over. None if that fails."""
    page = tab.elements.window.page
    try:
        covered = [await tab.elements.query(Locator(selector=each)) for each in masks]
        options: dict[str, Any] = {
            "mask": [
                *filter(None, covered),
                *await tab.elements.window.with_timeout(_showing(tab, secrets)),
            ],
            "mask_color": "#555",
            "animations": "disabled",
            "scale": "css",
            "timeout": _SECONDS * 1000 * load_factor(),
        }
        if of is None:
            return await page.screenshot(full_page=full_page, **options)
        query = await tab.elements.query(of)
        return await query.screenshot(**options) if query and await query.count() == 1 else None
    except (Error, TimeoutError):
        return None


async def read_tree(tab: Tab) -> str:
    """The page's accessibility tree, or nothing."""
    try:
        body = tab.elements.window.page.locator("body")
        return await aria_snapshot_of(body, _SECONDS * load_factor())
    except Error:
        return ""


async def compare_styles(tab: Tab, within: Locator | None, question: object) -> Any:
    """Compares computed styles with design tokens, by `js/styles.js`. None if nothing matches."""
    query = await tab.elements.query(within or Locator(selector="body"))
    if query is None or not await query.count():
        return None
    return await tab.elements.window.with_timeout(
        query.evaluate_all(read_script("styles"), question)
    )


async def _showing(tab: Tab, secrets: Sequence[str]) -> list[PlaywrightLocator]:
    words = [text_pattern(secret) for secret in secrets if secret.strip()]
    if not words:
        return []
    pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(words)})(?![A-Za-z0-9])")
    found = []
    for frame in (
        tab.elements.window.page.main_frame,
        *tab.elements.window.scanner.frames.values(),
    ):
        if not frame.is_detached():
            fields = frame.locator(_FIELDS)
            values = await fields.evaluate_all("(all) => all.map((each) => each.value)")
            found += [fields.nth(n) for n, value in enumerate(values) if pattern.search(value)]
            found.append(frame.get_by_text(pattern))
    return found
