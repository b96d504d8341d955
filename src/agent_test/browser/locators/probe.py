"""Tries the locators of a generated test on the live page, under Playwright's own rules."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, cast

from playwright.async_api import Error, Locator, Page

from agent_test.browser.tab import Tab
from agent_test.model.obstacles import Obstacle
from agent_test.model.queries import ElementDetails, LocatorCall
from agent_test.model.steps import Step

_DETAILS = "(element, action) => __agentTest.elementDetails(element, action)"
_DETAILS_BY_REF = (
    "([ref, action]) => __agentTest.elementDetails(__agentTest.elementOf(ref), action)"
)
_WHICH = "(all, given) => all.map((each) => window.__agentTest?.whichOf(each, ...given) ?? 0)"
_FRAME = """(frame) => {
  const key = ["title", "id", "name"].find((each) => frame.getAttribute(each));
  const css = key ? `${frame.localName}[${key}=${JSON.stringify(frame.getAttribute(key))}]` : frame.localName;
  const alike = [...frame.ownerDocument.querySelectorAll(css)];
  return alike.length > 1 ? `${css} >> nth=${alike.indexOf(frame)}` : css;
}"""  # noqa: E501

Matches = Callable[[Sequence[LocatorCall]], Awaitable[list[int]]]


async def target_elements(tab: Tab, step: Step) -> tuple[list[LocatorCall], list[ElementDetails]]:
    """The calls that lead into the step's frame, and the elements that a tab would use for it."""
    elements, locator = tab.elements, step.locator
    assert locator is not None
    try:
        snapshot = tab.snapshot if step.assertion else await tab.scan()
        window = elements.window
        frame = window.scanner.frames.get(locator.frame or "", window.page.main_frame)
        if step.action in ("assert", "wait"):
            found = await window.with_timeout(elements.read(locator, _DETAILS, step.action))
        elif isinstance(usable := await elements.to_use(step, snapshot), Obstacle):
            found = []
        else:
            given = [usable.control.ref, step.action]
            found = [await window.with_timeout(frame.evaluate(_DETAILS_BY_REF, given))]
        frame_calls: list[LocatorCall] = []
        while frame.parent_frame:
            holder = await window.with_timeout(frame.frame_element())
            frame_calls.insert(
                0, LocatorCall(by="frame", value=await window.with_timeout(holder.evaluate(_FRAME)))
            )
            frame = frame.parent_frame
    except (Error, TimeoutError):
        return [], []
    return frame_calls, [ElementDetails.model_validate(each) for each in found]


def matcher(tab: Tab, refs: Sequence[int], *, parts_too: bool) -> Matches:
    """Returns a function that tries a chain, and maps each match to its ref in `refs`, or 0."""
    window = tab.elements.window

    async def matches(hops: Sequence[LocatorCall]) -> list[int]:
        try:
            asking = _locator(window.page, hops).evaluate_all(_WHICH, [list(refs), parts_too])
            return list(await window.with_timeout(asking))
        except (Error, TimeoutError):
            return []

    return matches


def _locator(page: Page, hops: Sequence[LocatorCall]) -> Locator:
    """Builds the Playwright locator, by the same calls that the generated tests make."""
    at: Any = page
    framed = False
    for hop in hops:
        exact = hop.match == "exact" or None
        match hop.by:
            case "role":
                at = at.get_by_role(hop.value, name=hop.wanted or None, exact=exact)
            case "test-id":
                at = at.get_by_test_id(hop.value)
            case "css":
                at = at.locator(hop.value)
            case "frame":
                at, framed = at.frame_locator(hop.value), True
            case "having" if exact and not framed:
                at = at.filter(has=page.get_by_text(hop.text, exact=True))
            case "having":
                at = at.filter(has_text=hop.text)
            case "visible":
                at = at.filter(visible=True)
            case "nth":
                at = at.nth(int(hop.value))
            case _:
                at = getattr(at, f"get_by_{hop.by}")(hop.wanted, exact=exact)
    return cast(Locator, at)
