"""A suite's plan, and what became of its tests. On disk the keys are aidlc-testagent's."""

from typing import Literal

from pydantic import Field

from agent_test.model.proof import Passed
from agent_test.model.record import CamelRecord
from agent_test.model.steps import Locator, Step
from agent_test.suite.sightings import Sighting

StageId = Literal["setup", "smoke", "core", "edge", "teardown"]


class RequirementLink(CamelRecord):
    kind: Literal["requirement", "manual_test", "business", "source", "exploration"]
    ref: str


class Sent(CamelRecord):
    """What the firewall did while steps were recorded, for their test's guard to do the same."""

    passed: list[Passed] = Field(default_factory=list)
    addresses: list[str] = Field(default_factory=list, description="GETs that name an act.")
    stopped: list[str] = Field(default_factory=list, description="Each a method and a path.")
    hosts: list[str] = Field(default_factory=list, description="The app's, beside its own.")


class Recording(CamelRecord):
    """Steps that really ran in the guarded browser, with the assertions that held."""

    steps: list[Step]
    routes: list[str] = Field(description="For each step, the route that it was taken on.")
    writes: bool = False
    sightings: list[Sighting | None] = Field(
        default_factory=list, description="For each step, what healing knows its control by."
    )
    sent: Sent | None = Field(default=None, description="Without it, the steps are taken again.")


class PlannedScenario(CamelRecord):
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
    draft: list[Step] | None = Field(default=None, description="Edited steps that have yet to run.")
    bug: str | None = Field(default=None, description="The app's fault that keeps it unrecorded.")
    confirmed: str | None = Field(default=None, description="The verb that a person agreed to.")


class PlanStage(CamelRecord):
    id: StageId
    title: str
    scenario_ids: list[str]


class SuitePlan(CamelRecord):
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
    planners_gaps: list[str] = Field(default_factory=list, description="What it left out.")


class ScenarioResult(CamelRecord):
    id: str
    status: Literal["passed", "failed", "flaky", "skipped"]
    error: str = ""
    failed_step: int | None = Field(default=None, description="Its index in the recording.")
    repairs: list[str] = Field(default_factory=list, description="Each a unified diff.")
