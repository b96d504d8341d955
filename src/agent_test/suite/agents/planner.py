"""The suite planner's job. Code checks that each trace leads to something that it was shown."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agent_test.agents.browsing.record import SessionRecord
from agent_test.agents.jobs import Job, ResultRejected
from agent_test.agents.rendering import prompt_lines
from agent_test.config.files import now
from agent_test.model.errors import Blocked
from agent_test.model.patterns import fits, fold_ids, route_path
from agent_test.model.scope import suggestion
from agent_test.model.secrets.masking import Masker
from agent_test.suite.agents.grounding import GroundingDocument
from agent_test.suite.agents.pages import page_outlines
from agent_test.suite.plan.rules import sorted_by_stage
from agent_test.suite.records import PlannedScenario, RequirementLink, SuitePlan

PLANNER = "suite-planner"
_MAX_RECORDED = 80  # that the prompt lists
_MAX_PROBLEMS = 12


@dataclass(frozen=True)
class PlanRequest:
    """What the planner is given."""

    draft: SuitePlan  # what is planned already, all of which stays
    url: str
    perception: Mapping[str, Any]
    documents: Sequence[GroundingDocument] = ()
    features: Sequence[str] = ()  # if any, the plan is about these alone
    guide: str = ""
    min_scenarios: int = 3
    may_write: bool = False
    forbidden: Sequence[str] = ()  # verbs that the guardrails block
    masker: Masker = field(default_factory=Masker)


class PlannerJob:
    """Asks a model for further scenarios. Its `plan` is the draft with those added."""

    def __init__(self, request: PlanRequest) -> None:
        mask = request.masker.text
        self._request = request
        self._documents = [replace(each, text=mask(each.text)) for each in request.documents]
        self._pages = page_outlines(request.perception)
        self._recorded = {each.id: each for each in request.draft.scenarios}
        self.plan: SuitePlan | None = None
        self.job = Job(
            agent=PLANNER,
            title=f"Plan the suite of {request.draft.target}",
            template="suite-planner.md",
            inputs={
                "TARGET": request.draft.target,
                "START_URL": mask(request.url),
                "FEATURES": list(map(mask, request.features)),
                "GUIDE": prompt_lines(mask(request.guide)),
                "LEAST": request.min_scenarios,
                "MAY_WRITE": request.may_write,
                "FORBIDDEN": request.forbidden,
                "DOCUMENTS": [
                    (each.kind, each.name, each.is_cut, prompt_lines(each.text))
                    for each in self._documents
                ],
                "PAGES": [
                    (mask(page.address), mask(page.title), list(map(mask, page.lines)))
                    for page in self._pages
                ],
                "RECORDED": [
                    mask(_summary(each)) for each in request.draft.scenarios[:_MAX_RECORDED]
                ],
                "DECLINED": request.draft.declined[:_MAX_RECORDED],
            },
            schema="suite-plan-result.schema.json",
        )

    @property
    def inputs_digest(self) -> str:
        """Changes when a new plan is called for. A page's data changes daily, and is left out."""
        request = self._request
        routes = sorted({fold_ids(route_path(page.address)) for page in self._pages})
        texts = [(each.kind, each.name, each.text) for each in request.documents]
        options = request.features, request.guide, request.min_scenarios, request.may_write
        return hashlib.sha256(json.dumps([routes, texts, options]).encode()).hexdigest()[:16]

    def accept(self, result: Mapping[str, Any], record: SessionRecord | None) -> None:
        draft, masker = self._request.draft, self._request.masker
        wanted = (each for each in result["scenarios"] if each["id"] not in draft.declined)
        new = [PlannedScenario.model_validate(each) for each in wanted]
        reused = {
            each["id"]: [RequirementLink.model_validate(trace) for trace in each["tracesTo"]]
            for each in result.get("recorded", [])
        }
        kept = [
            each.model_copy(update={"traces_to": _merged(reused.get(each.id, []), each.traces_to)})
            for each in self._recorded.values()
        ]
        gaps = result.get("outOfScope", [])
        problems = [*self._mistakes(new, reused, kept), *self._omissions([*new, *kept], gaps)]
        if problems:
            raise ResultRejected(*problems[:_MAX_PROBLEMS])
        changes = {
            "summary": masker.text(result["summary"]),
            "scenarios": [*kept, *map(masker.record, new)],
            "out_of_scope": [*map(masker.text, gaps), *draft.out_of_scope],
            "planned_from": self.inputs_digest,
            "planners_gaps": list(map(masker.text, gaps)),
            "generated_at": now(),
        }
        self.plan = sorted_by_stage(draft.model_copy(update=changes))

    def give_up(self, reason: str) -> None:
        raise Blocked(f"The suite could not be planned: {reason}. --no-model plans without one.")

    def _mistakes(
        self,
        new: Sequence[PlannedScenario],
        reused: Mapping[str, Sequence[RequirementLink]],
        kept: Sequence[PlannedScenario],
    ) -> Iterator[str]:
        if not (new or kept):
            yield "Give at least one scenario."
        for name in sorted(reused.keys() - self._recorded.keys()):
            yield f"recorded: there is no scenario {name}.{suggestion(name, self._recorded)}"
        earlier = set(self._recorded)
        for scenario in new:
            if scenario.id in earlier:
                yield f"{scenario.id}: that id is taken. Give another, or list it under `recorded`."
            earlier.add(scenario.id)
        for name, traces in [*((each.id, each.traces_to) for each in new), *reused.items()]:
            yield from (f"{name}: {why}" for why in map(self._why_invalid, traces) if why)

    def _why_invalid(self, trace: RequirementLink) -> str | None:
        if trace.kind == "exploration":
            path = route_path(trace.ref)
            known = (fits(path, route_path(page.address)) for page in self._pages)
            if trace.ref.startswith("/") and any(known):
                return None
            return f'"{trace.ref}" is not the address of a page that you were shown.'
        named = (each for each in self._documents if f"{trace.ref}#".startswith(f"{each.name}#"))
        if (document := next(named, None)) is None:
            names = [each.name for each in self._documents]
            name = trace.ref.partition("#")[0]
            return f'there is no document "{name}".{suggestion(name, names)} A ref is FILE#ANCHOR.'
        if document.kind != trace.kind:
            return f"{document.name} is of the kind {document.kind}, not {trace.kind}."
        anchor = trace.ref[len(document.name) + 1 :]
        if anchor and not document.has(anchor):
            return f'{document.name} does not hold "{anchor}". Quote an id or a heading of it.'
        return None

    def _omissions(self, planned: Sequence[PlannedScenario], gaps: Sequence[str]) -> Iterator[str]:
        """A requirement may stay untested, but not unmentioned."""
        if self._request.features:
            return
        traced = [trace.ref for scenario in planned for trace in scenario.traces_to]
        for document in self._documents:
            anchors = [ref for ref in traced if ref.startswith(f"{document.name}#")]
            mentioned = replace(document, text="\n".join([*anchors, *gaps]))
            missing = [each for each in document.ids() if not mentioned.has(each)]
            if missing and document.kind == "requirement":
                yield (
                    f"{document.name}: {', '.join(missing[:40])} must be traced to by a scenario, "
                    "or named under outOfScope with the reason."
                )


def _summary(scenario: PlannedScenario) -> str:
    refs = ", ".join(trace.ref for trace in scenario.traces_to if trace.kind != "exploration")
    steps = "; ".join(scenario.steps) or scenario.title
    return f"{scenario.id}{f' (traces to {refs})' if refs else ''}: {steps[:500]}"


def _merged(
    first: Sequence[RequirementLink], second: Sequence[RequirementLink]
) -> list[RequirementLink]:
    return [*first, *(trace for trace in second if trace not in first)]
