"""A scenario as its file describes it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from agent_test.model.steps import Locator, Step
from agent_test.model.text import quoted

DEFAULT_RETRIES = 2
DEFAULT_SECONDS = 60.0


@dataclass(frozen=True)
class Token:
    """A design token: a named CSS value."""

    name: str
    value: str  # as CSS
    type: str = ""  # that of the W3C format, if the file says


@dataclass(frozen=True)
class TokenCheck:
    """An assertion that styles agree with design tokens."""

    locator: Locator | None
    tokens: tuple[Token, ...]
    # By CSS property. With none, each of `properties` must be some token, wherever it is used.
    expected: Mapping[str, Token] = field(default_factory=dict)
    properties: tuple[str, ...] = ("color", "background-color", "border-color")


@dataclass(frozen=True)
class VisualCheck:
    """An assertion that a screenshot matches its baseline."""

    locator: Locator | None
    name: str  # of the baseline's file
    max_diff: float = 0.0  # the share of pixels that may differ
    masks: tuple[str, ...] = ()  # selectors of what is painted over
    full_page: bool = False


@dataclass(frozen=True)
class ApiRequest:
    """A request that is sent from the page, with its sign-in. A field is such as `data.0.id`."""

    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: Any = None  # JSON; or else a text, which is sent as it is
    statuses: tuple[int, ...] = ()  # none: any of 2xx
    expected: Mapping[str, str] = field(default_factory=dict)  # by field of the reply
    saved: Mapping[str, str] = field(default_factory=dict)  # fields, by the name of a variable

    def as_step(self) -> Step:
        body = None if self.body is None else quoted(self.body)
        return Step(action="request", target=f"{self.method} {self.url}", value=body)


Part = Step | TokenCheck | VisualCheck | ApiRequest


@dataclass(frozen=True)
class ScenarioStep:
    """One entry of `steps:`, which may be several actions and assertions in the browser."""

    name: str
    action: str
    parts: tuple[Part, ...]
    screenshot: bool = False
    timeout: float | None = None


@dataclass(frozen=True)
class Scenario:
    """A scenario file as it was read, before its variables are filled in."""

    path: Path
    test_id: str
    name: str
    steps: tuple[ScenarioStep, ...]
    url: str | None = None
    story_id: str | None = None
    mode: Literal["read", "write"] | None = None  # None: it was not recorded
    sign_in: bool | None = None
    timeout: float | None = None
    max_retries: int | None = None
    pass_rate_threshold: float = 0.8
    browsers: tuple[str, ...] = ()
    expected_result: str | None = None
    notes: tuple[str, ...] = ()  # on how the file was read

    def browser_steps(self) -> Iterator[Step]:
        return (part for step in self.steps for part in step.parts if isinstance(part, Step))

    def requests(self) -> Iterator[ApiRequest]:
        return (part for step in self.steps for part in step.parts if isinstance(part, ApiRequest))

    @property
    def has_prose(self) -> bool:
        return bool(self.expected_result) or any(map(is_prose, self.browser_steps()))


def is_prose(step: Step) -> bool:
    return step.assertion is not None and step.assertion.kind == "prose"
