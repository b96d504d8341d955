"""A step: the one unit that the explorer emits, a finding holds and the executor performs."""

import json
from typing import Literal, Self

from pydantic import Field, model_validator

from agent_test.core.record import Record

Action = Literal[
    "navigate",
    "click",
    "dblclick",
    "hover",
    "fill",
    "select",
    "press",
    "scroll",
    "back",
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


class Locator(Record):
    """Names a control durably. `css` only breaks ties and finds controls that have no name."""

    role: str
    name: str = ""
    test_id: str | None = None
    row: str | None = None
    column: str | None = None
    dialog: str | None = None
    frame: str | None = None
    css: str | None = None

    def describe(self) -> str:
        if self.name:
            words = [f"{self.role} {_quoted(self.name)}"]
        elif self.column:
            words = [f"{self.role} in column {_quoted(self.column)}"]
        else:
            near = " > ".join((self.css or "").split(" > ")[-3:])
            words = [f"{self.role} at {_quoted(self.test_id or near)}"]
        for scope, name in (("row", self.row), ("dialog", self.dialog), ("frame", self.frame)):
            if name:
                words.append(f"in {scope} {_quoted(name)}")
        return " ".join(words)


class Assertion(Record):
    """What an `assert` step expects of its locator, or of the page if it has none."""

    kind: AssertionKind
    expected: str = ""


class Step(Record):
    """`target` is the readable form of `locator`, or the URL of a `navigate`."""

    action: Action
    target: str = ""
    value: str | None = None
    locator: Locator | None = None
    assertion: Assertion | None = Field(default=None, exclude_if=lambda value: value is None)

    @model_validator(mode="after")
    def _name_target(self) -> Self:
        if self.locator and not self.target:
            self.target = self.locator.describe()
        return self

    def describe(self) -> str:
        if self.action == "press":
            return f"press {self.value}" + (f" in {self.target}" if self.target else "")
        value = "" if self.value is None else f" with {_quoted(self.value)}"
        return f"{self.action} {self.target}{value}".strip()


def navigate(url: str) -> Step:
    return Step(action="navigate", target=url)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
