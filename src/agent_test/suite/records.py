"""A suite's plan, and what became of its tests. On disk the keys are aidlc-testagent's."""

from typing import Literal

from pydantic import Field, JsonValue

from agent_test.model.proof import PassedRequest
from agent_test.model.record import CamelRecord, is_empty
from agent_test.model.steps import Locator, Step
from agent_test.suite.fingerprints import ControlFingerprint

StageId = Literal["setup", "smoke", "core", "edge", "teardown"]


class RequirementLink(CamelRecord):
    """What a scenario traces to: a passage of a document, or a route that was explored."""

    kind: Literal["requirement", "manual_test", "business", "source", "exploration"]
    ref: str


class RecordedTraffic(CamelRecord):
    """What the firewall did while steps were recorded, for their test's guard to do the same."""

    passed: list[PassedRequest] = Field(default_factory=list)
    addresses: list[str] = Field(default_factory=list, description="GETs that name an action.")
    stopped: list[str] = Field(default_factory=list, description="Each a method and a path.")
    hosts: list[str] = Field(default_factory=list, description="The app's, beside its own.")


class Recording(CamelRecord):
    """Steps that really ran in the guarded browser, with the assertions that held."""

    steps: list[Step]
    routes: list[str] = Field(description="For each step, the route that it was taken on.")
    writes: bool = False
    sightings: list[ControlFingerprint | None] = Field(
        default_factory=list, description="For each step, the fingerprint of its control."
    )
    sent: RecordedTraffic | None = Field(
        default=None, description="Without it, the steps are taken again."
    )


class ApiCheck(CamelRecord):
    """A rule that an API is held to, and the step of the plan that stands for it."""

    says: str
    rule: str
    given: dict[str, JsonValue]


class PlannedScenario(CamelRecord):
    """One test of the plan: its steps as sentences and, once they have run, their recording."""

    id: str
    title: str
    description: str = ""
    stage: StageId = "core"
    layer: Literal["ui", "api"] = "ui"
    priority: Literal["p0", "p1", "p2"] = "p1"
    traces_to: list[RequirementLink] = Field(default_factory=list)
    depends_on: list[str] = Field(default_factory=list)
    steps: list[str] = Field(default_factory=list)
    recording: Recording | None = None
    checks: list[ApiCheck] = Field(default_factory=list, exclude_if=is_empty)
    draft: list[Step] | None = Field(default=None, description="Edited steps that have yet to run.")
    bug: str | None = Field(default=None, description="The app's fault that keeps it unrecorded.")
    confirmed: str | None = Field(default=None, description="The verb that a person agreed to.")


class PlanStage(CamelRecord):
    """A section of the plan, such as the smoke tests."""

    id: StageId
    title: str
    scenario_ids: list[str]


class SuitePlan(CamelRecord):
    """The content of plan.json."""

    target: str
    summary: str = ""
    stages: list[PlanStage] = Field(default_factory=list)
    scenarios: list[PlannedScenario] = Field(default_factory=list)
    out_of_scope: list[str] = Field(default_factory=list)
    generated_at: str = ""
    declined: list[str] = Field(default_factory=list, description="Ids that the user removed.")
    notices: list[Locator] = Field(default_factory=list, description="Answers to cookie notices.")
    markdown_digest: str = Field(default="", description="Of plan.md, to tell if it was edited.")
    planned_from: str = Field(default="", description="A digest of what a model last planned from.")
    planners_gaps: list[str] = Field(default_factory=list, description="What the model left out.")


class ScenarioResult(CamelRecord):
    """The outcome of one test under its runner."""

    id: str
    status: Literal["passed", "failed", "flaky", "skipped"]
    error: str = ""
    failed_step: int | None = Field(default=None, description="Its index in the recording.")
    repairs: list[str] = Field(default_factory=list, description="Each a unified diff.")
