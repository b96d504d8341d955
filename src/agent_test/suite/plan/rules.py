"""A plan with no model, and the rules that hold for any plan: ids, stages, scope and guardrails."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from agent_test.config.files import now
from agent_test.model.steps import Step
from agent_test.model.text import counted
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.explore.perception import Perception
from agent_test.suite.plan.requirements import scenario_text, terms_of
from agent_test.suite.plan.sentences import sentence_for
from agent_test.suite.records import PlannedScenario, PlanStage, RequirementLink, StageId, SuitePlan
from agent_test.suite.targets.model import Target

STAGES: dict[StageId, str] = {
    "setup": "Setup",
    "smoke": "Smoke",
    "core": "Core flows",
    "edge": "Edge cases",
    "teardown": "Teardown",
}
_LONGEST_ID = 60


def draft_plan(target: Target, perception: Perception) -> SuitePlan:
    """A plan with one scenario for each journey that exploring found."""
    scenarios: list[PlannedScenario] = []
    for journey in perception.journeys:
        stage = journey.stage
        scenario = PlannedScenario(
            id=id_for(journey.title, [each.id for each in scenarios]),
            title=journey.title,
            stage=stage,
            priority="p0" if stage in ("setup", "smoke") else "p1" if stage == "core" else "p2",
            traces_to=[RequirementLink(kind="exploration", ref=journey.route)],
            steps=list(map(sentence_for, journey.recording.steps)),
            recording=journey.recording,
        )
        scenarios.append(scenario)
    return SuitePlan(
        target=target.name,
        summary=(
            f"Regression tests from a sweep of {counted(len(perception.steps), 'page')}. Their "
            "expectations say what the app did then, which is not proof that it was right."
        ),
        scenarios=within_scope(scenarios, target),
        out_of_scope=perception.gaps,
        generated_at=now(),
        notices=perception.notices,
    )


def id_for(title: str, taken: Collection[str]) -> str:
    """A scenario's id, made from its title, that is not one of `taken`."""
    letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^a-z0-9]+", "-", letters.lower())[:_LONGEST_ID].strip("-")
    if stem and stem not in taken and title.isascii():
        return stem
    # By the title, so that a scenario has the same id in the next plan.
    stem = f"{stem or 'scenario'}-{hashlib.sha256(title.encode()).hexdigest()[:6]}"
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)


def within_scope(scenarios: Sequence[PlannedScenario], target: Target) -> list[PlannedScenario]:
    """The scenarios that share a word with the scope, and others to reach `min_scenarios`."""
    wanted = terms_of(" ".join([target.scope.feature or "", *target.scope.include]))
    if not wanted:
        return list(scenarios)
    inside = [each for each in scenarios if wanted & terms_of(scenario_text(each))]
    others = [each for each in scenarios if each not in inside]
    return inside + others[: max(0, target.success.min_scenarios - len(inside))]


def merge_plans(earlier: SuitePlan | None, new: SuitePlan) -> SuitePlan:
    """Adds the new scenarios. Earlier ones stay as they are, or a regression would be recorded."""
    if earlier is None:
        return new
    ids = {*earlier.declined, *(each.id for each in earlier.scenarios)}
    known_actions = {_actions(each) for each in earlier.scenarios}
    added = [
        each for each in new.scenarios if each.id not in ids and _actions(each) not in known_actions
    ]
    kept = {
        "summary": earlier.summary or new.summary,
        "scenarios": [*earlier.scenarios, *added],
        "declined": earlier.declined,
        "planned_from": earlier.planned_from,
        "planners_gaps": earlier.planners_gaps,
        "notices": [*earlier.notices, *(e for e in new.notices if e not in earlier.notices)],
        "generated_at": new.generated_at if added else earlier.generated_at,
    }
    return new.model_copy(update=kept)


def sorted_by_stage(plan: SuitePlan) -> SuitePlan:
    """The plan with its scenarios in the order of the stages, and `stages` up to date."""
    order = list(STAGES)
    scenarios = sorted(plan.scenarios, key=lambda each: order.index(each.stage))
    stages = [
        PlanStage(id=stage, title=title, scenario_ids=ids)
        for stage, title in STAGES.items()
        if (ids := [each.id for each in scenarios if each.stage == stage])
    ]
    return plan.model_copy(update={"stages": stages, "scenarios": scenarios})


def barred_verb_in(scenario: PlannedScenario, guardrail_verbs: GuardrailVerbs) -> str | None:
    """Looks at the controls that it uses or, until it has been recorded, at its sentences."""
    steps = scenario.recording.steps if scenario.recording else scenario.draft
    if steps is None:
        return guardrail_verbs.verb_in([scenario.title, *scenario.steps], prose=True)
    used = (step for step in steps if step.action in ("click", "dblclick", "select", "press"))
    return guardrail_verbs.verb_in(map(_label, used))


def _label(step: Step) -> str:
    """What the step's control says. The text of its row is data, and is left out."""
    if step.action == "select":
        return step.value or ""
    if step.locator and step.locator.row:
        return step.locator.model_copy(update=dict.fromkeys(("row", "dialog", "frame"))).describe()
    return step.target


def blocked_by_guardrails(
    scenarios: Iterable[PlannedScenario], guardrail_verbs: GuardrailVerbs
) -> dict[str, str]:
    """The reason for each scenario that the guardrails keep from becoming a test."""
    reasons = {}
    for scenario in scenarios:
        verb = barred_verb_in(scenario, guardrail_verbs)
        if verb and guardrail_verbs.blocks:
            reasons[scenario.id] = f'the guardrails block "{verb}"'
        elif verb and scenario.confirmed != verb:
            reasons[scenario.id] = f'"{verb}" needs a yes at the prompt, or the plan by --plan'
    return reasons


def _actions(scenario: PlannedScenario) -> tuple[str, ...]:
    return tuple(each for each in scenario.steps if not each.startswith("Expect "))
