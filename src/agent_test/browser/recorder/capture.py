"""Captures the state of a page, and measures how alike two states are."""

import contextlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from playwright.async_api import Error

from agent_test.browser.page.assertions import check
from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.model.page import Snapshot
from agent_test.model.patterns import same_path
from agent_test.model.recordings import RecordedElement, RecordedPage
from agent_test.model.steps import Step

_MAX_ELEMENTS = 120
_STORED = "() => [localStorage, sessionStorage].flatMap((storage) => Object.entries(storage))"
_SHORT_VALUE = 8  # a flag's value is short; a longer one may be a token or a time


@dataclass(frozen=True)
class PageCapture:
    """A page's state at one moment, as a set of traits that can be compared."""

    page: Snapshot
    traits: frozenset[object]

    def likeness(self, other: "PageCapture") -> float:
        """Returns the share of traits in common: from 0, for another route, to 1."""
        if not same_path(self.page.url, other.page.url):
            return 0
        return len(self.traits & other.traits) / len(self.traits | other.traits)


async def capture_page(tab: Tab) -> PageCapture | None:
    """Captures the tab's state, or returns None if the page does not answer.

    What is stored counts too, since a flag need not show on the page at hand.
    """
    context = tab.elements.window.context
    try:
        page, cookies = await tab.scan(), await context.cookies()
    except (Error, TimeoutError):
        return None
    stored = [(each["name"], each["value"]) for each in cookies]
    stored += await tab.evaluate(_STORED, None) or []
    traits: set[object] = {page.url, *map(_without_numbers, page.headings), *page.overlays}
    traits |= {(key, value if len(value) <= _SHORT_VALUE else "") for key, value in stored}
    for each in page.controls:
        row, value = each.row and each.row.label, each.entry and each.entry.value
        traits.add((each.role, _without_numbers(f"{each.name} {row}"), each.on, value))
    return PageCapture(page, frozenset(traits))


async def shows(tab: Tab, assertion: Step) -> bool:
    """Whether the assertion holds now.

    Unlike `Tab.perform`, it never starts the tab afresh, which would close a person's window.
    """
    with contextlib.suppress(Error, TimeoutError):
        return bool((await check(tab.elements, assertion.model_copy(update={"timeout": 0}))).holds)
    return False


async def record_page(tab: Tab, page: Snapshot) -> RecordedPage:
    tree = await tab.aria_snapshot()
    elements = [RecordedElement(role=c.role, name=c.name, selector=c.css) for c in page.controls]
    return RecordedPage(
        url=page.url,
        title=page.info.title,
        accessibility_tree=tree,
        dom_summary=page.text,
        elements=elements[:_MAX_ELEMENTS],
        captured_at=datetime.now(UTC).isoformat(timespec="seconds"),
    )


async def markup_of(tab: Tab) -> str:
    return str(await tab.evaluate(read_script("copy"), None) or "")


def _without_numbers(text: str) -> str:
    """Removes times and dates, which change by themselves.

    A lone digit stays: it may number a wizard's step.
    """
    return re.sub(r"\d[\d:./-]+", "", text)
