"""A finding: one cause, however many routes show it."""

import hashlib
from typing import Literal

from pydantic import Field, JsonValue

from agent_test.model.proof import Proof
from agent_test.model.record import Record, is_empty
from agent_test.model.steps import Step

Severity = Literal["critical", "major", "minor"]
SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor")

Kind = Literal[
    "js-error",
    "console-error",
    "http-5xx",
    "http-4xx",
    "request-failed",
    "redirect-loop",
    "error-screen",
    "blank-page",
    "hang",
    "slow",
    "stuck-loading",
    "dead-control",
    "covered-control",
    "dialog-trap",
    "broken-image",
    "bad-text",
    "layout",
    "wrong-behavior",
    "failed-write",
    "accessibility",
    "visual",
    "access",
    "bad-reply",
]

API = "api"  # the source of a finding whose steps are requests to an API

CITED_TEXT = "cited-text"  # the rule for text that only the fault shows, or hides
REPLAY_PICTURE = "08-finding"  # how the name of a screenshot from a replay begins


class Expectation(Record):
    """What a finding's test checks after its steps.

    That is either a script of `checks/rules/` with the values that it is given, or `assert` steps.
    """

    rule: str
    given: dict[str, JsonValue] = Field(default_factory=dict)
    assertions: list[Step] = Field(default_factory=list, exclude_if=is_empty)


OddValue = Literal["empty", "too long", "negative", "out of order", "upload", "markup"]


class WriteRecipe(Record):
    """What else than the steps to its control it takes to make a write on a copy of the data."""

    setup: list[Step] = Field(default_factory=list, description="They make the record it needs.")
    odd: OddValue | None = Field(default=None, description="The kind of value that was entered.")
    left_alone: list[str] = Field(default_factory=list, description="Fields, by their selectors.")
    goes_deep: bool = Field(default=False, description="Also twice, and with a field empty.")
    needs_tables: bool = Field(default=False, description="Only the database shows the fault.")


class Finding(Record):
    """A reported bug, with its evidence and the steps that reproduce it."""

    id: str
    former_id: str | None = Field(default=None, description="What an earlier release called it.")
    same_cause: str | None = Field(
        default=None,
        exclude_if=lambda digest: digest is None,
        description="Equal for findings that one fix would end. The reports join those.",
    )
    also: list[str] = Field(
        default_factory=list,
        exclude_if=is_empty,
        description="The ids of the findings that were joined to this one.",
    )
    kind: Kind
    severity: Severity
    source: str = "engine"
    title: str
    detail: str
    expected: str = ""
    route: str
    routes: list[str] = Field(default_factory=list)
    url: str
    steps: list[Step] = Field(default_factory=list)
    screenshot: str | None = Field(default=None, description="Relative to the output folder.")
    culprit: str | None = Field(default=None, description="A CSS selector of what is at fault.")
    expectation: Expectation | None = None
    dispute: str | None = Field(default=None, description="Why a reviewer thinks it is no bug.")
    writes: bool = Field(default=False, description="Its steps change the app's data.")
    way: list[Step] | None = Field(
        default=None, description="For a write of the sweep: the steps to its control."
    )
    recipe: WriteRecipe | None = Field(default=None, exclude_if=lambda recipe: recipe is None)
    direct: list[Step] | None = Field(
        default=None,
        exclude_if=lambda steps: steps is None,
        description="For a journey: the direct way to the view that its steps should end in.",
    )
    proof: Proof | None = Field(default=None, description="None if these steps were not replayed.")
    ignored: str | None = Field(default=None, description="The reason of the config's rule.")

    @property
    def ids(self) -> set[str]:
        """All that it goes by: its own, an earlier release's, and those joined to it."""
        return {self.id, self.former_id or self.id, *self.also}

    @property
    def counts(self) -> bool:
        """Whether it is one of the bugs that are counted, and that can fail a run."""
        return self.kind != "accessibility" and self.ignored is None


def finding_id(kind: Kind, cause: str) -> str:
    """Returns a finding's id, made from its kind and a digest of its cause.

    `cause` holds no port, record or time, so the id is the same on every run.
    """
    return f"{kind}-{hashlib.sha256(cause.encode(errors='replace')).hexdigest()[:8]}"
