"""A step: one thing that a tab is asked to do. Findings, tests and scenarios are lists of them."""

import re
from collections.abc import Sequence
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
    "rightclick",
    "hover",
    "focus",
    "drag",  # onto `to`, or else by the `value` "RIGHT,DOWN" in pixels
    "fill",
    "select",
    "press",
    "scroll",
    "back",
    "forward",
    "reload",
    "resize",  # the window, to the `value` "WIDTHxHEIGHT", or else to its own size
    "wait",
    "release",  # the replies that a `held` step has held back
    "upload",
    "request",  # `target` is a method and a URL, and `value` a JSON body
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
Manner = Literal["slowly", "twice", "held"]
POINTER_ACTIONS = ("click", "dblclick", "rightclick", "hover", "drag")
_UNTIL_LOADED = "for the loading to end"
_MANNERS = {
    "slowly": "slowly, with the button held down for a moment",
    "twice": "twice, at the pace of a double click",
    "held": "and hold back the server's replies",
}
_WINDOW = re.compile(r"(\d{3,4}) ?[x×, ] ?(\d{3,4})", re.ASCII | re.IGNORECASE)
_PAIR = re.compile(r"(-?\d{1,5}) ?[, ] ?(-?\d{1,5})", re.ASCII)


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
    at: tuple[int, int] | None = _optional()  # pixels from the element's top left corner
    to: Locator | None = _optional()  # where a `drag` ends
    manner: Manner | None = _optional()
    # A `wait` that ends early, once the page shows no spinner. Files say so in `target`.
    until_loaded: bool = Field(default=False, exclude=True)

    @model_validator(mode="after")
    def _name_target(self) -> Self:
        if self.locator and not self.target:
            self.target = self.locator.describe()
        if self.action == "wait" and (self.until_loaded or self.target == _UNTIL_LOADED):
            self.until_loaded, self.target = True, _UNTIL_LOADED
        return self

    @property
    def manner_in_words(self) -> str:
        return _MANNERS[self.manner] if self.manner else ""

    def describe(self) -> str:
        if self.assertion:
            expected = self.assertion.expected and f" {quoted(self.assertion.expected)}"
            where = self.target and f"{' in' if expected else ''} {self.target}"
            return f"assert {self.assertion.kind}{expected}{where}"
        if self.language:
            return (
                f"{self.action} {self.target} with the browser's language {quoted(self.language)}"
            )
        manner = f" {self.manner_in_words}" if self.manner else ""
        point = f" at {self.at[0]},{self.at[1]}" if self.at else ""
        match self.action:
            case "press":
                return f"press {self.value}{self.target and f' in {self.target}'}{manner}"
            case "drag":
                end = f"onto {self.to.describe()}" if self.to else f"by {self.value} pixels"
                return f"drag {self.target}{point} {end}{manner}"
            case "resize":
                return f"resize the window to {self.value or 'its own size'}"
            case "request":
                return f"send {self.target}{f' with {self.value}' if self.value else ''}"
            case "release":
                return "let the replies come; a write gets the status 500, and is not sent"
        value = "" if self.value is None else f" with {quoted(self.value)}"
        return f"{self.action} {self.target}{point}{value}{manner}".strip()


Steps = tuple[Step, ...]


def window_size(text: str) -> tuple[int, int] | None:
    """Reads such as "390x800". None unless both are from 200 to 4000."""
    found = _WINDOW.fullmatch(text.strip())
    size = (int(found[1]), int(found[2])) if found else None
    return size if size and all(200 <= each <= 4000 for each in size) else None


def pixel_pair(text: str) -> tuple[int, int] | None:
    """Reads a point or a distance, such as "120,-40"."""
    found = _PAIR.fullmatch(text.strip())
    return (int(found[1]), int(found[2])) if found else None


def last_action(steps: Sequence[Step]) -> int:
    """The index of the last step that is no wait. What shows during a wait comes of that one."""
    return max((index for index, step in enumerate(steps) if step.action != "wait"), default=0)


def navigate(url: str) -> Step:
    return Step(action="navigate", target=url)


def rebased(step: Step, origin: str) -> Step:
    """The step for the app at `origin`. With "", a `navigate` keeps only its path and query."""
    if step.action != "navigate":
        return step
    return Step(action="navigate", target=origin + address_of(step.target), language=step.language)


def expect(kind: AssertionKind, expected: str = "", locator: Locator | None = None) -> Step:
    return Step(action="assert", locator=locator, assertion=Assertion(kind=kind, expected=expected))
