"""Judges an `assert` step on a live page: again at each change, until it holds or time is up.

Scenarios, suites and `browser-test` all come here. `codegen.assertions` writes the same as code.
"""

import time
from typing import Any

from playwright.async_api import Error, expect

from agent_test.browser.overload import load_factor
from agent_test.browser.page.elements import (
    Elements,
    aria_snapshot_of,
    frames_in,
    navigated_away,
    text_of,
)
from agent_test.browser.scripts import with_axe
from agent_test.model.matchers import (
    IMPACTS,
    STATES,
    collapse_spaces,
    count_matches,
    find_text,
    url_matches,
)
from agent_test.model.observation import AssertionResult
from agent_test.model.steps import Assertion, Locator, Step
from agent_test.model.text import counted, quoted
from agent_test.model.urls import address_of

ASSERT_SECONDS = 5.0
_PAGE = Locator(selector=":root")
_FACTS = "__agentTest.factsOf"
# The body's text leaves these out.
_IN_SHADOW_ROOTS = "(all) => all.filter((e) => e.getRootNode().host).map((e) => e.innerText ?? '')"
_SHORT = 200  # characters of a text that evidence quotes whole
_NOT_HERE = AssertionResult(None, "only `agent-test scenario` judges an assertion of this kind")


async def check(elements: Elements, step: Step, subject: str = "") -> AssertionResult:
    """Evaluates an `assert` step until it holds or its time is up.

    `subject` is what the evidence calls the step's element, if not by its locator.
    """
    subject = subject or (step.locator.describe() if step.locator else "the page")
    assertion = step.assertion
    assert assertion is not None
    seconds = ASSERT_SECONDS * load_factor() if step.timeout is None else step.timeout
    deadline = time.monotonic() + seconds
    while True:
        try:
            checked = await elements.window.with_timeout(
                _check_once(elements, assertion, step.locator, subject)
            )
        except Error as error:
            if not navigated_away(error):
                raise
            checked = AssertionResult(False, "the page kept loading anew")
        else:
            if assertion.kind == "axe":  # an audit takes too long to be repeated
                return checked
        if checked.holds is not False or time.monotonic() >= deadline:
            return checked
        await elements.next_change()


def check_errors(errors: list[str]) -> AssertionResult:
    """Judges `no-errors`, which is about what has happened so far and not about the page."""
    return AssertionResult(
        not errors, "; ".join(errors[:3]) or "no uncaught error or failed request"
    )


async def _check_once(
    elements: Elements, assertion: Assertion, locator: Locator | None, subject: str
) -> AssertionResult:
    page, kind, expected = elements.window.page, assertion.kind, collapse_spaces(assertion.expected)
    match kind:
        case "url":
            url = await page.evaluate("location.href")
            return AssertionResult(url_matches(expected, url), f"the address is {address_of(url)}")
        case "title":
            title = collapse_spaces(await page.title())
            return AssertionResult(
                find_text(expected, title) is not None, f"the title is {quoted(title)}"
            )
        case "text" | "no-text":
            return await _text(elements, expected, locator, subject, wanted=kind == "text")
        case "count" | "visible" | "hidden":
            count = len(await elements.read(locator or _PAGE, "() => 1"))
            if kind == "count":
                return AssertionResult(
                    count_matches(expected, count), f"counted {count} of {subject}"
                )
            evidence = f"{subject} is visible" if count else _absent(subject)
            return AssertionResult(bool(count) == (kind == "visible"), evidence)
        case "value" | "state":
            found = await elements.read(locator or _PAGE, _FACTS)
            if len(found) != 1:
                many = f"{subject} matches {len(found)} elements"
                return AssertionResult(False, many if found else _absent(subject))
            return (_value if kind == "value" else _state)(found[0], expected, subject)
        case "aria":
            return await _aria(elements, assertion.expected, locator)
        case "axe":
            return await _axe(elements, expected or "serious", locator)
    return _NOT_HERE


async def _text(
    elements: Elements, expected: str, locator: Locator | None, subject: str, *, wanted: bool
) -> AssertionResult:
    texts, frames = [], [elements.window.page.main_frame]
    if locator:
        found = await elements.read(locator, _FACTS)
        if not found:
            return AssertionResult(False, _absent(subject))
        texts, frames = [each["text"] for each in found], []
    if scope := await elements.query(locator) if locator else frames[0].locator(":root"):
        frames += await frames_in(scope)
    for frame in frames:
        texts.append(await text_of(frame))
        holders = frame.get_by_text(expected).filter(visible=True)
        texts += await holders.evaluate_all(_IN_SHADOW_ROOTS)
    texts = list(map(collapse_spaces, texts))
    if holder := next((text for text in texts if find_text(expected, text)), None):
        quote = find_text(elements.mask(expected), elements.mask(holder)) or expected
        return AssertionResult(wanted, f"{subject} shows {quoted(quote)}")
    whole = " | ".join(texts)
    instead = f", which says {quoted(whole)}" if len(whole) <= _SHORT else ""
    return AssertionResult(not wanted, f"{quoted(expected)} is not in {subject}{instead}")


def _value(facts: dict[str, Any], expected: str, subject: str) -> AssertionResult:
    values = [collapse_spaces(value) for value in facts["values"] or [facts["text"]]]
    holds = expected in values
    if facts["secret"]:
        return AssertionResult(holds, f"{subject} holds {'that' if holds else 'another'} password")
    return AssertionResult(holds, f"{subject} holds {quoted(values[0])}")


def _state(facts: dict[str, Any], expected: str, subject: str) -> AssertionResult:
    flag, wanted = STATES[expected]
    actual = facts["flags"][flag]
    if actual is None:
        return AssertionResult(False, f"{subject} does not say whether it is {flag}")
    return AssertionResult(
        actual == wanted, f"{subject} is {'' if actual == wanted else 'not '}{expected}"
    )


async def _aria(elements: Elements, expected: str, locator: Locator | None) -> AssertionResult:
    locator = locator or Locator(selector="body")
    query = await elements.query(locator)
    if query is None or (count := await query.count()) == 0:
        return AssertionResult(False, _absent(locator.describe()))
    if count > 1:
        return AssertionResult(False, f"{locator.describe()} matches {count} elements")
    try:
        await expect(query).to_match_aria_snapshot(expected, timeout=300)
    except AssertionError:
        tree = await aria_snapshot_of(query, ASSERT_SECONDS * load_factor())
        return AssertionResult(False, f"the accessibility tree does not match. It is:\n{tree}")
    return AssertionResult(True, "the accessibility tree matches")


async def _axe(elements: Elements, least: str, locator: Locator | None) -> AssertionResult:
    impacts = IMPACTS[IMPACTS.index(least) :]
    query = await elements.query(locator or _PAGE)
    found = await query.evaluate_all(with_axe("violations")) if query else None
    if found is None:
        return AssertionResult(False, _absent((locator or _PAGE).describe()))
    lines = [
        f"{each['rule']} ({each['impact']}): {each['help']}, at {', '.join(each['css'])}"
        for each in found
        if each["impact"] in impacts
    ]
    heading = f"axe-core finds {counted(len(lines), 'violation')} graded {least} or worse"
    return AssertionResult(not lines, "\n".join([heading, *lines]))


def _absent(subject: str) -> str:
    return f"nothing visible matches {subject}"
