"""Writes an `assert` step as Playwright code, for a suite's test and a finding's test alike.

The code means what `browser.assertions` means by the step. It uses the variable `page`, and
helpers that `runtime/assertions.py` has for Python and the suite's `support/app.ts` for TypeScript.
"""

from urllib.parse import unquote

from agent_test.codegen.dialects import PAGE, Code, Dialect, Value
from agent_test.model.matchers import COUNT, STATES, collapse_spaces
from agent_test.model.steps import Assertion, Step
from agent_test.model.urls import address_of

UNCHECKED = ("axe", "tokens", "visual", "prose")  # the kinds that only agent-test can judge
ABOUT_THE_PAGE = ("url", "title", "no-errors")  # the kinds that ignore the step's locator

_MATCHERS = {"checked": "toBeChecked", "enabled": "toBeEnabled", "focused": "toBeFocused"}


class Unwritable(Exception):
    """A step cannot be written as code. The message says why."""


def expects_absence(assertion: Assertion) -> bool:
    """Whether it also holds on a page that is still loading, so that a test has to wait first."""
    if assertion.kind == "count" and (
        count := COUNT.fullmatch(collapse_spaces(assertion.expected))
    ):
        return count[1] == "at most " or not (count[1] or int(count[2]))
    return assertion.kind in ("no-text", "hidden")


def assertion_code(step: Step, dialect: Dialect, element: Code | None, *, many: bool) -> Code:
    """`element` is the code of the step's locator, and `many` says that it may find several."""
    assertion = step.assertion
    assert assertion is not None
    kind, expected, timeout = (
        assertion.kind,
        collapse_spaces(assertion.expected),
        timeout_option(step),
    )
    scope = element or PAGE
    element = element or dialect.method(PAGE, "locator", "body")

    def expect(subject: str, matcher: str, *arguments: Value) -> Code:
        return dialect.expect(subject, matcher, *arguments, **timeout)

    match kind:
        case "url":
            is_whole = expected.startswith(("http://", "https://"))
            address = unquote(address_of(expected) if is_whole else expected)
            return dialect.helper("expectAddress", PAGE, address, **timeout)
        case "title":
            return expect(PAGE, "toHaveTitle", dialect.helper("phrase", expected))
        case "text":
            return dialect.helper("expectText", scope, expected, **timeout)
        case "no-text":
            return dialect.helper("expectNoText", scope, expected, **timeout)
        case "no-errors":
            return dialect.helper("expectNoErrors", PAGE)
        case "visible" | "hidden":
            matcher = "toBeVisible" if kind == "visible" else "toBeHidden"
            return expect(dialect.first(element) if many else element, matcher)
        case "count" if (count := COUNT.fullmatch(expected)) and count[0] != "at least 0":
            number = int(count[2])
            if count[1] == "at least ":
                return expect(dialect.method(element, "nth", number - 1), "toBeVisible")
            if count[1]:
                return expect(dialect.method(element, "nth", number), "toBeHidden")
            return expect(element, "toHaveCount", number)
        case "value" if step.locator and step.locator.role in ("textbox", "searchbox"):
            return expect(element, "toHaveValue", assertion.expected)
        case "value":
            return dialect.helper("expectValue", element, expected)
        case "state" if expected in STATES:
            flag, is_set = STATES[expected]
            if flag in _MATCHERS:
                return expect(element, ("" if is_set else "not.") + _MATCHERS[flag])
            return dialect.helper("expectState", element, flag, is_set)
        case "aria":
            return expect(element, "toMatchAriaSnapshot", assertion.expected)
    raise Unwritable(f'"{expected}" is no {kind} that a test can check')


def timeout_option(step: Step) -> dict[str, Value]:
    """The keyword argument for the step's own time limit, if it has one."""
    return {"timeout": round(step.timeout * 1000)} if step.timeout else {}
