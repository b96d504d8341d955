"""`agent-test suite`: explore, plan, confirm, generate, stabilise, heal and judge one target."""

import contextlib
from dataclasses import replace
from functools import partial

from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine.electron import first_window
from agent_test.engine.engine import Engine, open_engine
from agent_test.engine.sign_in.files import save_sign_in
from agent_test.engine.sign_in.setup import run_setup
from agent_test.model.electron import ElectronCommand
from agent_test.model.errors import BadInput
from agent_test.model.events import Listener, Notice
from agent_test.model.text import counted
from agent_test.model.urls import parse_start_url
from agent_test.routes.changed import affected_routes
from agent_test.routes.recordings import read_recordings
from agent_test.routes.source.impact import Affected
from agent_test.suite import access
from agent_test.suite.agents.grounding import read_grounding, requirement_refs
from agent_test.suite.agents.stages import SuiteAgents
from agent_test.suite.context import SuiteContext
from agent_test.suite.explore.dry_run import ExpectationNotMet, NotATest, rehearse_written
from agent_test.suite.explore.perception import (
    PERCEPTION,
    Perception,
    extended,
    read_perception,
    write_perception,
)
from agent_test.suite.explore.run import explore, shortened
from agent_test.suite.manual.run import explore_by_hand
from agent_test.suite.plan import requirements, rules
from agent_test.suite.plan.files import PLAN, earlier_plan, read_plan, write_plan
from agent_test.suite.records import PlannedScenario, SuitePlan
from agent_test.suite.request import Confirm, Proposal, SuiteRequest, TargetResult
from agent_test.suite.testing import SuiteTesting, run_options, validated
from agent_test.suite.writing.guard import note_sent, unguarded
from agent_test.suite.writing.manifest import languages_in


async def run_target(
    request: SuiteRequest, emit: Listener, confirm: Confirm | None
) -> TargetResult:
    """`confirm` is None when there is no one to ask."""
    request = replace(request, target=access.with_usual_auth(request.target))
    target, config = request.target, request.project.config
    settings = await _settings(request)
    if request.command == "validate":
        return await _validate(request, await _signed_in(request, settings, emit), emit)
    if request.plan:
        read_plan(request.plan, target.name)  # a bad one is refused before anything is made
    affected = None
    sweeps = not (request.reuse or request.plan or request.reuse_perception or request.manual)
    if target.scope.diff and sweeps:
        affected = affected_routes(target.scope.diff, target.root, emit)
        settings = replace(settings, source=target.root, source_reading=affected.reading)
        if affected.nothing:
            return TargetResult("explored", "The changes can affect no route, so nothing was done.")
    if request.agents:
        await request.agents.check()
    language = (request.languages or languages_in(target.output_dir) or ["ts"])[0]
    context = SuiteContext(
        target, config, settings.url, language, emit, settings.headed, request.safe_to_mutate
    )
    with OutputFolder(context.folder).locked():
        async with contextlib.AsyncExitStack() as stack:
            return await _Run(request, context, settings, stack, affected).carry_out(confirm)


async def _validate(request: SuiteRequest, settings: Settings, emit: Listener) -> TargetResult:
    """The tests as they are, and the planned scenarios that have none. The plan is not changed."""
    target = request.target
    plan = earlier_plan(target.output_dir, target.name) or SuitePlan(target=target.name)
    if languages := unguarded(target.output_dir):
        config = request.project.config
        context = SuiteContext(target, config, settings.url, languages[0], emit)
        async with open_engine(settings, emit) as engine:
            await note_sent(engine, plan, [each.id for each in plan.scenarios])
            SuiteTesting(request, context, settings, engine, lambda _: None).renew_guards(
                plan, languages
            )
    outcome = await validated(request, run_options(request, settings, emit))
    held = rules.held_back(plan.scenarios, rules.restraint_of(target))
    due = [each for each in plan.scenarios if not each.recording and each.id not in held]
    left_out = {each.id: "it has no test yet; run `agent-test suite run`" for each in due}
    if outcome.results and (drafts := [each for each in due if each.draft]):
        async with open_engine(settings, emit) as engine:
            for scenario in drafts:
                left_out[scenario.id] = await _rehearse(engine, scenario) or left_out[scenario.id]
    if left_out and outcome.verdict:
        outcome.verdict.notes.append(f"{len(left_out)} not generated")
    return _with_bugs(replace(outcome, left_out=left_out), plan, target.success.must_pass)


async def _rehearse(engine: Engine, scenario: PlannedScenario) -> str | None:
    """Gives it its recording, or tells why it has none and notes a bug."""
    try:
        made = await rehearse_written(engine, scenario.draft or ())
    except NotATest as why:
        reason = engine.masker.text(str(why))
        scenario.bug = reason if isinstance(why, ExpectationNotMet) else scenario.bug
        return reason
    scenario.recording, scenario.draft = made, None
    return None


async def _settings(request: SuiteRequest) -> Settings:
    target = request.target
    desktop = None
    if target.adapter == "playwright-electron" and target.executable:
        desktop = ElectronCommand(target.executable, target.args)
        url = await first_window(desktop)
    elif target.adapter == "playwright-web" and target.url:
        url = parse_start_url(target.url)
    else:
        raise BadInput(
            f"{target.name} has the adapter {target.adapter}. Only playwright-web and "
            "playwright-electron targets can be run."
        )
    config = request.project.config
    settings = access.settings_for(target, url, config, allow_host=request.allow_host)
    return replace(
        settings,
        desktop=desktop,
        headed=request.headed or request.manual,
        workers=request.workers or settings.workers,
        max_minutes=request.max_minutes,
        limits=shortened(settings.limits),
        safe_to_mutate=request.safe_to_mutate,
    )


async def _signed_in(request: SuiteRequest, settings: Settings, emit: Listener) -> Settings:
    config, by_hand = request.project.config, request.refresh_auth
    identity = access.identity_of(request.target, config, settings.url, by_hand=by_hand)
    return replace(settings, identity=await run_setup(identity, settings, emit))


class _Run:
    def __init__(
        self,
        request: SuiteRequest,
        context: SuiteContext,
        settings: Settings,
        stack: contextlib.AsyncExitStack,
        affected: Affected | None,
    ) -> None:
        self._affected = affected
        self._request, self._context, self._settings = request, context, settings
        self._target, self._folder, self._emit = context.target, context.folder, context.emit
        self._stack = stack
        self._opened: Engine | None = None
        self._barred_verbs = rules.restraint_of(context.target)
        self._documents = read_grounding(context.target, context.emit)
        budget = request.max_usd or request.project.settings.defaults.max_budget_usd
        self._agents: SuiteAgents | None = None
        if request.agents:
            budget = budget or context.config.max_usd or 0
            self._agents = SuiteAgents(request.agents, context, budget, request.models)

    async def carry_out(self, confirm: Confirm | None) -> TargetResult:
        request, path = self._request, self._folder / PLAN
        if request.command == "explore":
            seen = await self._perceive()
            made = f"{counted(len(seen.steps), 'page')}, {counted(len(seen.journeys), 'journey')}"
            if by_hand := len(read_recordings(self._folder).use_cases):
                made += f", {counted(by_hand, 'use case')}"
            return TargetResult("explored", f"Explored {made}: {self._folder / PERCEPTION}")
        plan = await self._plan()
        size = counted(len(plan.scenarios), "scenario")
        if not plan.scenarios and not request.reuse:
            return TargetResult("fail", f"Nothing could be planned. {path} says what was left out.")
        if request.command == "plan":
            return TargetResult("planned", f"Planned {size}: {path}")
        if not (request.reuse or request.plan or request.yes or self._target.approval == "auto"):
            if confirm is None or not confirm(self._proposal(plan)):
                go_on = f"agent-test suite run {self._target.name} --plan {path}"
                why = "The plan was declined" if confirm else "No one is here to approve the plan"
                return TargetResult("aborted", f"{why}. To generate its {size} after all: {go_on}")
            plan = self._agreed(read_plan(path, self._target.name))
        elif request.plan:
            plan = self._agreed(plan)
        left_out = rules.held_back(plan.scenarios, self._barred_verbs)
        left_out |= await self._record(plan, left_out)
        engine = await self._engine()
        pick = partial(self._agents.pick_repair, engine.masker) if self._agents else None
        testing = SuiteTesting(request, self._context, self._settings, engine, self._save, pick)
        outcome = await testing.carry_out(plan, left_out, requirement_refs(self._documents))
        return _with_bugs(outcome, plan, self._target.success.must_pass)

    async def _engine(self) -> Engine:
        """Opened once it is needed: planning from a saved perception needs no app."""
        if self._opened is None:
            self._settings = await _signed_in(self._request, self._settings, self._emit)
            self._opened = await self._stack.enter_async_context(
                open_engine(self._settings, self._emit)
            )
            auth = self._target.auth
            if auth.strategy == "form":
                save_sign_in(self._opened.storage.to_json(), auth.store_state, self._emit)
        return self._opened

    async def _perceive(self) -> Perception:
        request = self._request
        if request.reuse_perception:
            return read_perception(self._folder, self._target.name)
        engine, name = await self._engine(), self._target.name
        if request.manual:
            password = access.variables_of(self._target.auth)[:2][-1]
            await explore_by_hand(
                engine, name, self._folder, self._emit, password_variable=password
            )
            swept = Perception(target=name, url=engine.url)
        else:
            swept = await explore(engine, self._context, request.routes, self._affected)
        by_hand = read_recordings(self._folder).perception(len(swept.steps))
        perception = engine.masker.record(extended(swept, by_hand))
        write_perception(self._folder, perception)
        return perception

    async def _plan(self) -> SuitePlan:
        request, name = self._request, self._target.name
        if request.plan:
            return self._save(read_plan(request.plan, name))
        earlier = earlier_plan(self._folder, name)
        if request.reuse:
            if not languages_in(self._folder):
                raise BadInput(f"--reuse: there is no suite in {self._folder}. Leave it out once.")
            return earlier or SuitePlan(target=name)
        plan = rules.draft_plan(self._target, perception := await self._perceive())
        plan.scenarios[:0] = read_recordings(self._folder).scenarios()
        # Read again, as exploring has left time for edits.
        plan = rules.joined(earlier_plan(self._folder, name), plan)
        if self._agents:
            masker = access.masker_for(self._target, self._settings)
            seen = perception.model_dump(mode="json")
            return self._save(await self._agents.plan(seen, self._documents, plan, masker))
        passages = [
            passage
            for each in self._documents
            if each.kind != "source"
            for passage in requirements.passages_in(each.kind, each.name, each.text, each.ids())
        ]
        requirements.trace(plan.scenarios, passages)
        return self._save(plan)

    def _save(self, plan: SuitePlan) -> SuitePlan:
        held = rules.held_back(plan.scenarios, self._barred_verbs)
        writing = (each for each in plan.scenarios if each.recording and each.recording.writes)
        notes = {each.id: "it changes data" for each in writing}
        if copy := write_plan(self._folder, plan, notes | held):
            self._emit(Notice(f"Not all that you wrote fits the new plan. It is kept in {copy}."))
        return rules.staged(plan)

    def _proposal(self, plan: SuitePlan) -> Proposal:
        verbs = {
            each.title: verb
            for each in plan.scenarios
            if (verb := rules.verb_of(each, self._barred_verbs)) and not self._barred_verbs.bars
        }
        return Proposal(plan, self._folder / PLAN, verbs, self._target.approval == "manual-edit")

    def _agreed(self, plan: SuitePlan) -> SuitePlan:
        """A person has read it, which `--yes` and `approval: auto` do not say."""
        for scenario in plan.scenarios:
            scenario.confirmed = rules.verb_of(scenario, self._barred_verbs)
        return self._save(plan)

    async def _record(self, plan: SuitePlan, held: dict[str, str]) -> dict[str, str]:
        """Runs the scenarios that have no recording. Returns why some still have none."""
        due = [e for e in plan.scenarios if not e.recording and e.id not in held]
        reasons = {}
        for scenario in due:
            reasons[scenario.id] = "its steps need a model, or the wording of the other scenarios"
            if scenario.draft and (reason := await _rehearse(await self._engine(), scenario)):
                reasons[scenario.id] = reason
        in_prose = [each for each in due if not (each.recording or each.draft)]
        if self._agents and in_prose and not self._request.reuse:
            save = partial(self._save, plan)
            failed = await self._agents.record(await self._engine(), in_prose, save)
            reasons |= {name: why.describe() for name, why in failed.items()}
            for scenario in in_prose:
                if (why := failed.get(scenario.id)) and why.cause == "bug":
                    scenario.bug = why.reason
        for scenario in due:
            scenario.bug = None if scenario.recording else scenario.bug
        if due:
            self._save(plan)
        unrecorded = {each.id: reasons[each.id] for each in due if not each.recording}
        # Only now is it known which controls a scenario in prose uses.
        return unrecorded | rules.held_back(due, self._barred_verbs)


def _with_bugs(
    outcome: TargetResult, plan: SuitePlan, must_pass: bool | tuple[str, ...]
) -> TargetResult:
    """A scenario that met a bug has no test that could be red, and counts as one all the same."""
    bugs = {each.id: each.bug for each in plan.scenarios if each.bug and not each.recording}
    titles = {each.title for each in plan.scenarios if each.id in bugs}
    fails = bool(titles) and (must_pass is True or not titles.isdisjoint(must_pass or ()))
    if bugs and (verdict := outcome.verdict):
        verdict.notes.append(f"{counted(len(bugs), 'bug')} met while recording")
        outcome = replace(outcome, verdict=replace(verdict, status="fail") if fails else verdict)
    return replace(outcome, bugs=bugs, status="fail" if fails else outcome.status)
