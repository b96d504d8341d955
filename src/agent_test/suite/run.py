"""The flow of `suite` for one target: explore, plan, get approval, and then `testing.py`."""

import contextlib
from dataclasses import replace
from functools import partial

from agent_test.command.agent_sources import AgentSource, parse_models
from agent_test.command.base import Context
from agent_test.command.starting import started_if_asked
from agent_test.config.config import Config
from agent_test.config.output_folder import OutputFolder
from agent_test.config.settings import Settings
from agent_test.engine.electron import first_window
from agent_test.engine.engine import Engine, open_engine
from agent_test.engine.sign_in.files import save_sign_in
from agent_test.model.electron import ElectronCommand
from agent_test.model.errors import BadInput
from agent_test.model.text import counted
from agent_test.model.urls import parse_start_url
from agent_test.routes.changed import affected_routes
from agent_test.routes.source.impact import Affected
from agent_test.run.api import require_extra
from agent_test.suite import access
from agent_test.suite.agents.grounding import link_to_documents, read_grounding, requirement_refs
from agent_test.suite.agents.stages import SuiteAgents
from agent_test.suite.context import SuiteContext
from agent_test.suite.explore.dry_run import ExpectationNotMet, NotATest, dry_run_written
from agent_test.suite.explore.perception import (
    PERCEPTION,
    Perception,
    read_perception,
    with_entries,
    write_perception,
)
from agent_test.suite.explore.run import explore, sampling_limits
from agent_test.suite.manual.files import read_recordings
from agent_test.suite.manual.run import explore_by_hand
from agent_test.suite.options import Subcommand, SuiteOptions
from agent_test.suite.plan import rules
from agent_test.suite.plan.files import PLAN, earlier_plan, read_plan, write_plan
from agent_test.suite.records import PlannedScenario, SuitePlan
from agent_test.suite.results import ApprovePlan, Proposal, TargetResult, not_approved
from agent_test.suite.targets.model import Target, guardrail_verbs_of
from agent_test.suite.targets.project import Project
from agent_test.suite.testing import SuiteTesting, run_committed_tests
from agent_test.suite.writing.guard import record_missing_traffic, unguarded
from agent_test.suite.writing.manifest import languages_in


async def run_target(
    subcommand: Subcommand, project: Project, options: SuiteOptions, context: Context[ApprovePlan]
) -> TargetResult:
    if options.plan:  # a host's answer comes with the flags of planning, whose work is done
        options = replace(
            options,
            manual=False,
            route=None,
            diff=None,
            feature=None,
            scope=None,
            reuse_perception=False,
        )
    options.refuse_clashes()
    parse_models(options.model)  # a mistake in it is reported before the app is opened
    target = access.with_usual_auth(_with_scope(project.target(options.target), options))
    options = replace(options, safe_to_mutate=options.safe_to_mutate or options.app.sandbox)
    if target.url is None and options.app.given():
        raise BadInput(f"--start and --sandbox need a web app, and {target.name} has no url.")
    url = parse_start_url(target.url) if target.url else ""

    def signing_in() -> Settings:
        settings = access.settings_for(target, url, context.config, allow_host=options.allow_host)
        return replace(
            settings, identity=access.identity_of(target, context.config, url, by_hand=False)
        )

    async with started_if_asked(
        options.app, url, context, signing_in, allow_host=options.allow_host
    ) as started:
        return await _run(subcommand, project, target, options, started)


async def _run(
    subcommand: Subcommand,
    project: Project,
    target: Target,
    options: SuiteOptions,
    context: Context[ApprovePlan],
) -> TargetResult:
    explores = subcommand != "validate" and not (
        options.reuse or options.plan or options.reuse_perception
    )
    if explores and target.explore.strategy == "manual" and not options.route:
        options = replace(options, manual=True)
    agents = None if options.no_model else context.agents
    settings = await _settings(target, context.config, options)
    suite = SuiteContext(project, target, options, settings, context.emit)
    if target.adapter == "rest-api":
        require_extra()
        from agent_test.suite.api_target import run_api_target

        return await run_api_target(subcommand, suite, context.ask)
    if subcommand == "validate":
        return await _validate(suite)
    if options.plan:
        read_plan(options.plan, target.name)  # a bad one is refused before anything is made
    affected = None
    if target.scope.diff and explores and not options.manual:
        affected = affected_routes(target.scope.diff, target.root, context.emit)
        suite.settings = replace(settings, source=target.root, source_reading=affected.reading)
        if affected.nothing:
            return TargetResult("explored", "The changes can affect no route, so nothing was done.")
    if agents:
        await agents.check()
    with OutputFolder(suite.folder).locked():
        async with contextlib.AsyncExitStack() as stack:
            return await _Flow(suite, stack, affected, agents).run(subcommand, context.ask)


def _with_scope(target: Target, options: SuiteOptions) -> Target:
    """The flags outrank the `scope` of the target's file."""
    changes: dict[str, object] = {}
    if options.scope:
        changes |= {"feature": options.scope, "include": ()}
    if options.feature:
        changes["requirement"] = options.feature.absolute()
    if options.diff:
        changes["diff"] = options.diff
    return target.model_copy(update={"scope": target.scope.model_copy(update=changes)})


async def _validate(context: SuiteContext) -> TargetResult:
    """The tests as they are, and the planned scenarios that have none. The plan is not changed."""
    await context.sign_in()
    target, settings, emit = context.target, context.settings, context.emit
    plan = earlier_plan(target.output_dir, target.name) or SuitePlan(target=target.name)
    if languages := unguarded(target.output_dir):
        async with open_engine(settings, emit) as engine:
            await record_missing_traffic(engine, plan, [each.id for each in plan.scenarios])
            SuiteTesting(context, engine).renew_guards(plan, languages)
    outcome = await run_committed_tests(context)
    held = rules.blocked_by_guardrails(plan.scenarios, guardrail_verbs_of(target))
    due = [each for each in plan.scenarios if not each.recording and each.id not in held]
    left_out = {each.id: "it has no test yet; run `agent-test suite run`" for each in due}
    if outcome.results and (drafts := [each for each in due if each.draft]):
        async with open_engine(settings, emit) as engine:
            for scenario in drafts:
                left_out[scenario.id] = (
                    await _record_draft(engine, scenario) or left_out[scenario.id]
                )
    if left_out and outcome.verdict:
        outcome.verdict.notes.append(f"{len(left_out)} not generated")
    return _with_bugs(replace(outcome, left_out=left_out), plan, target.success.must_pass)


async def _record_draft(engine: Engine, scenario: PlannedScenario) -> str | None:
    """Plays its draft steps to get a recording. If that fails, returns why, and notes any bug."""
    try:
        made = await dry_run_written(engine, scenario.draft or ())
    except NotATest as why:
        reason = engine.masker.text(str(why))
        scenario.bug = reason if isinstance(why, ExpectationNotMet) else scenario.bug
        return reason
    scenario.recording, scenario.draft = made, None
    return None


async def _settings(target: Target, config: Config, options: SuiteOptions) -> Settings:
    desktop = None
    if target.adapter == "playwright-electron" and target.executable:
        desktop = ElectronCommand(target.executable, target.args)
        url = await first_window(desktop)
    elif target.adapter == "playwright-web" and target.url:
        url = parse_start_url(target.url)
    elif target.adapter == "rest-api" and target.base_url:
        url = parse_start_url(target.base_url)
    else:
        raise BadInput(f"{target.name} has the adapter {target.adapter}, which cannot be run.")
    settings = access.settings_for(target, url, config, allow_host=options.allow_host)
    return replace(
        settings,
        desktop=desktop,
        headed=options.browser.headed or options.manual,
        workers=options.workers or settings.workers,
        max_minutes=options.max_minutes,
        limits=sampling_limits(settings.limits),
        safe_to_mutate=options.safe_to_mutate,
    )


class _Flow:
    def __init__(
        self,
        context: SuiteContext,
        stack: contextlib.AsyncExitStack,
        affected: Affected | None,
        agents: AgentSource | None,
    ) -> None:
        self._context, self._stack, self._affected = context, stack, affected
        self._options, self._target, self._folder = context.options, context.target, context.folder
        self._opened: Engine | None = None
        self._barred_verbs = guardrail_verbs_of(context.target)
        self._documents = read_grounding(context.target, context.emit)
        self._agents = SuiteAgents(agents, context) if agents else None

    async def run(self, subcommand: Subcommand, approve: ApprovePlan | None) -> TargetResult:
        """`approve` is None when there is no one to ask."""
        options, path = self._options, self._folder / PLAN
        if subcommand == "explore":
            explored = await self._explore()
            made = counted(len(explored.steps), "page")
            made += f", {counted(len(explored.journeys), 'journey')}"
            if by_hand := len(read_recordings(self._folder).use_cases):
                made += f", {counted(by_hand, 'use case')}"
            return TargetResult("explored", f"Explored {made}: {self._folder / PERCEPTION}")
        plan = await self._plan()
        size = counted(len(plan.scenarios), "scenario")
        if not plan.scenarios and not options.reuse:
            return TargetResult("fail", f"Nothing could be planned. {path} says what was left out.")
        if subcommand == "plan":
            return TargetResult("planned", f"Planned {size}: {path}")
        if not (options.reuse or options.plan or options.yes or self._target.approval == "auto"):
            proposal = self._proposal(plan)
            if approve is None or not approve(proposal):
                return not_approved(proposal, was_asked=approve is not None)
            plan = self._approved(read_plan(path, self._target.name))
        elif options.plan:
            plan = self._approved(plan)
        left_out = rules.blocked_by_guardrails(plan.scenarios, self._barred_verbs)
        left_out |= await self._record(plan, left_out)
        engine = await self._engine()
        pick = partial(self._agents.pick_repair, engine.masker) if self._agents else None
        testing = SuiteTesting(self._context, engine, pick)
        outcome = await testing.run(plan, left_out, requirement_refs(self._documents), self._save)
        return _with_bugs(outcome, plan, self._target.success.must_pass)

    async def _engine(self) -> Engine:
        """Opened once it is needed: planning from a saved perception needs no app."""
        if self._opened is None:
            await self._context.sign_in()
            self._opened = await self._stack.enter_async_context(
                open_engine(self._context.settings, self._context.emit)
            )
            auth = self._target.auth
            if auth.strategy == "form":
                save_sign_in(self._opened.storage.to_json(), auth.store_state, self._context.emit)
        return self._opened

    async def _explore(self) -> Perception:
        options = self._options
        if options.reuse_perception:
            return read_perception(self._folder, self._target.name)
        engine, name = await self._engine(), self._target.name
        if options.manual:
            password = access.variables_of(self._target.auth)[:2][-1]
            await explore_by_hand(
                engine, name, self._folder, self._context.emit, password_variable=password
            )
            swept = Perception(target=name, url=engine.url)
        else:
            swept = await explore(engine, self._context, self._affected)
        by_hand = read_recordings(self._folder).perception(len(swept.steps))
        perception = engine.masker.record(with_entries(swept, by_hand))
        write_perception(self._folder, perception)
        return perception

    async def _plan(self) -> SuitePlan:
        options, name = self._options, self._target.name
        if options.plan:
            return self._save(read_plan(options.plan, name))
        earlier = earlier_plan(self._folder, name)
        if options.reuse:
            if not languages_in(self._folder):
                raise BadInput(f"--reuse: there is no suite in {self._folder}. Leave it out once.")
            return earlier or SuitePlan(target=name)
        plan = rules.draft_plan(self._target, perception := await self._explore())
        plan.scenarios[:0] = read_recordings(self._folder).scenarios()
        # Read again, as exploring has left time for edits.
        plan = rules.merge_plans(earlier_plan(self._folder, name), plan)
        if self._agents:
            masker = access.masker_for(self._target, self._context.settings)
            explored = perception.model_dump(mode="json")
            return self._save(await self._agents.plan(explored, self._documents, plan, masker))
        link_to_documents(plan.scenarios, self._documents)
        return self._save(plan)

    def _save(self, plan: SuitePlan) -> SuitePlan:
        held = rules.blocked_by_guardrails(plan.scenarios, self._barred_verbs)
        writing = (each for each in plan.scenarios if each.recording and each.recording.writes)
        notes = {each.id: "it changes data" for each in writing}
        if copy := write_plan(self._folder, plan, notes | held):
            self._context.say(f"Some of your edits do not fit the new plan. It is kept in {copy}.")
        return rules.sorted_by_stage(plan)

    def _proposal(self, plan: SuitePlan) -> Proposal:
        verbs = {
            each.title: verb
            for each in plan.scenarios
            if (verb := rules.barred_verb_in(each, self._barred_verbs))
            and not self._barred_verbs.blocks
        }
        return Proposal(plan, self._folder / PLAN, verbs, self._target.approval == "manual-edit")

    def _approved(self, plan: SuitePlan) -> SuitePlan:
        """A person has read it, which `--yes` and `approval: auto` do not say."""
        for scenario in plan.scenarios:
            scenario.confirmed = rules.barred_verb_in(scenario, self._barred_verbs)
        return self._save(plan)

    async def _record(self, plan: SuitePlan, held: dict[str, str]) -> dict[str, str]:
        """Runs the scenarios that have no recording. Returns why some still have none."""
        due = [e for e in plan.scenarios if not e.recording and e.id not in held]
        reasons = {}
        for scenario in due:
            reasons[scenario.id] = "its steps need a model, or the wording of the other scenarios"
            if scenario.draft and (reason := await _record_draft(await self._engine(), scenario)):
                reasons[scenario.id] = reason
        in_prose = [each for each in due if not (each.recording or each.draft)]
        if self._agents and in_prose and not self._options.reuse:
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
        return unrecorded | rules.blocked_by_guardrails(due, self._barred_verbs)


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
