"""Asks a page what looks wrong in it. A snapshot alone says only what can be used."""

from typing import Any

from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import with_axe
from agent_test.browser.tab import Tab
from agent_test.model.flaws import Flaw, Violation
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.text import read_page_json
from agent_test.model.views import Target, read_view_json

_INSPECT = "(options) => window.__agentTest?.inspect(options)"
_READ_VIEW = "(patience) => window.__agentTest?.readView(patience)"
_READ_SIGHT = "(patience) => window.__agentTest?.readSight(patience)"
_TARGETS = "() => window.__agentTest?.journeyTargets()"
_NO_AUDIT = "its accessibility was not checked, as axe-core did not finish"
_COVER = "() => window.__agentTest?.inspectCover()"


async def inspect(tab: Tab, observation: Observation, *, layout: bool) -> None:
    """Adds the page's flaws to the observation. Those of the layout cost the most to find."""
    step, page = observation.step, observation.after
    options = {
        "clicked": bool(step.action == "click" and step.locator and not step.locator.frame),
        "layout": layout,
        "untouched": step.action == "navigate",
    }
    if answer := await tab.evaluate(_INSPECT, options):
        found = read_page_json(answer)
        page.flaws = [Flaw(**each) for each in found["flaws"]]
        page.lines, page.traceback = found["lines"], found["traceback"]
        page.left_out += found["left_out"]


async def read_view(tab: Tab, page: Snapshot) -> None:
    """Adds to `page`, the tab's last scan, all that it shows."""
    answer = await tab.evaluate(_READ_VIEW, load_factor()) if page.is_html else None
    page.view = read_view_json(read_page_json(answer)) if answer else None


async def read_sight(tab: Tab) -> dict[str, Any] | None:
    """What `js/sight.js` reads. None if the page cannot answer."""
    answer = await tab.evaluate(_READ_SIGHT, load_factor())
    return dict(read_page_json(answer)) if answer else None


async def find_targets(tab: Tab) -> list[Target]:
    answer = await tab.evaluate(_TARGETS, None)
    return [Target(**each) for each in read_page_json(answer)] if answer else []


async def find_cover(tab: Tab, frame: str | None) -> list[Flaw]:
    """Returns what covered the control that just could not be clicked, unless it is meant to."""
    found = await tab.evaluate(_COVER, None, frame)
    return [Flaw(**found)] if found else []


async def audit(tab: Tab, page: Snapshot) -> None:
    """Adds what axe-core finds to `page`."""
    found = await tab.evaluate(with_axe("audit"), None) or {"left_out": [_NO_AUDIT]}
    page.violations = [Violation(**each) for each in found.get("violations", ())]
    page.left_out += found["left_out"]
