"""A step: one thing that a tab is asked to do. Findings, tests and scenarios are lists of them."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from agent_test.model.queries import Query
from agent_test.model.record import Record
from agent_test.model.text import quoted
from agent_test.model.urls import address_of

Action = Literal[
    "navigate",
    "click",
    "click-backdrop",  # beside the dialog that is open
    "dblclick",
    "hover",
    "fill",
    "select",
    "press",
    "scroll",
    "back",
    "forward",
    "reload",
    "wait",
    "upload",
    "assert",
]
AssertionKind = Literal[
    "text",
    "no-text",
    "url",
    "title",
    "count",
    "value",
    "state",
    "visible",
    "hidden",
    "no-errors",
    "aria",
    "axe",
    "tokens",
    "visual",
    "prose",
]
_UNTIL_LOADED = "for the loading to end"


def _optional() -> Any:
    """A field that files leave out while it is not set."""
    return Field(default=None, exclude_if=lambda value: value is None)


class Locator(Record):
    """Names an element durably: by role and name, test id, label, text or a user's own selector.

    A recorded control has `css`, which only breaks ties and finds controls that have no name.
    """

    role: str = ""
    name: str = ""
    test_id: str | None = None
    row: str | None = None
    column: str | None = None
    dialog: str | None = None
    frame: str | None = None
    css: str | None = None
    selector: str | None = _optional()
    label: str | None = _optional()
    text: str | None = _optional()
    nth: int | None = _optional()  # from 0, among the visible matches
    query: Query | None = _optional()  # how a generated test finds it

    def describe(self) -> str:
        if self.selector:
            words = [self.selector]
        elif self.label:
            words = [f"field {quoted(self.label)}"]
        elif self.text:
            words = [f"text {quoted(self.text)}"]
        elif not self.role:
            words = [f"test id {quoted(self.test_id or '')}"]
        elif self.name:
            words = [f"{self.role} {quoted(self.name)}"]
        elif self.column:
            words = [f"{self.role} in column {quoted(self.column)}"]
        elif not (self.css or self.test_id):
            words = [self.role]
        else:
            near = " > ".join((self.css or "").split(" > ")[-3:])
            words = [f"{self.role} at {quoted(self.test_id or near)}"]
        if self.nth is not None:
            words.append(f"(match {self.nth + 1})")
        for scope, name in (("row", self.row), ("dialog", self.dialog), ("frame", self.frame)):
            if name:
                words.append(f"in {scope} {quoted(name)}")
        return " ".join(words)


class Assertion(Record):
    """What an `assert` step expects of its locator, or of the page if it has none."""

    kind: AssertionKind
    expected: str = ""


class Step(Record):
    """One action or assertion.

    `target` is the readable form of `locator`, or the URL of a `navigate`.
    """

    action: Action
    target: str = ""
    value: str | None = None
    locator: Locator | None = None
    assertion: Assertion | None = _optional()
    timeout: float | None = _optional()  # seconds to wait for the element, or for what is expected
    language: str | None = _optional()  # that the browser prefers, from this `navigate` on
    # A `wait` that ends early, once the page shows no spinner. Files say so in `target`.
    until_loaded: bool = Field(default=False, exclude=True)

    @model_validator(mode="after")
    def _name_target(self) -> Self:
        if self.locator and not self.target:
            self.target = self.locator.describe()
        if self.action == "wait" and (self.until_loaded or self.target == _UNTIL_LOADED):
            self.until_loaded, self.target = True, _UNTIL_LOADED
        return self

    def describe(self) -> str:
        if self.assertion:
            expected = self.assertion.expected and f" {quoted(self.assertion.expected)}"
            where = self.target and f"{' in' if expected else ''} {self.target}"
            return f"assert {self.assertion.kind}{expected}{where}"
        if self.language:
            return (
                f"{self.action} {self.target} with the browser's language {quoted(self.language)}"
            )
        if self.action == "press":
            return f"press {self.value}" + (f" in {self.target}" if self.target else "")
        value = "" if self.value is None else f" with {quoted(self.value)}"
        return f"{self.action} {self.target}{value}".strip()


Steps = tuple[Step, ...]


def navigate(url: str) -> Step:
    return Step(action="navigate", target=url)


def rebased(step: Step, origin: str) -> Step:
    """The step for the app at `origin`. With "", a `navigate` keeps only its path and query."""
    if step.action != "navigate":
        return step
    return Step(action="navigate", target=origin + address_of(step.target), language=step.language)


def expect(kind: AssertionKind, expected: str = "", locator: Locator | None = None) -> Step:
    return Step(action="assert", locator=locator, assertion=Assertion(kind=kind, expected=expected))
