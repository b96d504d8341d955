"""The second half of `suite run`: generate, run until stable, heal, and give the verdict."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import psutil

from agent_test.codegen.dialects import Language
from agent_test.config.credentials import TOTP_SECRET
from agent_test.config.processes import kill_tree
from agent_test.config.settings import Settings
from agent_test.engine.engine import Engine
from agent_test.model.events import Notice
from agent_test.model.text import counted
from agent_test.suite.access import masker_for, variables_of
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing.repairs import ChooseRepair
from agent_test.suite.healing.report import clear_report
from agent_test.suite.healing.rounds import heal
from agent_test.suite.healing.verify import RepairVerifier
from agent_test.suite.options import SuiteOptions
from agent_test.suite.plan.traceability import write_traceability
from agent_test.suite.records import ScenarioResult, SuitePlan
from agent_test.suite.results import TargetResult
from agent_test.suite.runner.run import RunnerOptions
from agent_test.suite.runner.stability import stabilise
from agent_test.suite.targets.project import Project
from agent_test.suite.verdict import judge, validate
from agent_test.suite.writing.files import renew_support, write_suite
from agent_test.suite.writing.guard import record_missing_traffic, unguarded
from agent_test.suite.writing.manifest import WrittenFiles, languages_in
from agent_test.suite.writing.project import SuiteProject, SuiteSignIn, root_of

T = TypeVar("T")


def _runner_options(
    options: SuiteOptions, context: SuiteContext, settings: Settings
) -> RunnerOptions:
    """A suite with a form signs in by itself, as it will when it is run without us."""
    return RunnerOptions(
        base_url=None if settings.desktop else settings.url,
        storage_state=settings.identity.storage_state,
        network=settings.network,
        writes=options.safe_to_mutate,
        headed=options.browser.headed,
        masker=masker_for(context.target, settings),
        say=lambda text: context.emit(Notice(text)),
    )


async def run_committed_tests(
    options: SuiteOptions, context: SuiteContext, settings: Settings
) -> TargetResult:
    target = context.target
    verdict, results = await _in_thread(
        partial(
            validate,
            target.name,
            target.output_dir,
            _runner_options(options, context, settings),
            min_scenarios=target.success.min_scenarios,
            must_pass=target.success.must_pass,
            languages=options.languages,
        )
    )
    return TargetResult(verdict.status, "", verdict, results)


@dataclass(frozen=True)
class SuiteTesting:
    """Writes the tests of an approved plan, runs them, and heals those that fail."""

    project: Project
    options: SuiteOptions
    context: SuiteContext
    settings: Settings
    engine: Engine
    save: Callable[[SuitePlan], object]
    pick: ChooseRepair | None = None  # the healer, if there is a model

    async def run(
        self, plan: SuitePlan, left_out: Mapping[str, str], requirements: Sequence[str]
    ) -> TargetResult:
        options, folder, target = self.options, self.context.folder, self.context.target
        present = languages_in(folder)
        languages = list(options.languages or present or [self.context.language])
        is_noted = await record_missing_traffic(
            self.engine, plan, {each.id for each in plan.scenarios} - {*left_out}
        )
        if is_noted:
            self.save(plan)
        if options.reuse:
            self.renew_guards(plan, present if is_noted else unguarded(folder))
        admitted = [each for each in plan.scenarios if each.id not in left_out]
        wanted = plan.model_copy(update={"scenarios": admitted})
        if not options.reuse:  # a suite in another language follows the plan too
            for language in dict.fromkeys([*languages, *present]):
                left_out = {**self._generate(wanted, language), **left_out}
        places = " and ".join(str(root_of(folder, each)) for each in languages)
        if options.dry_run:
            size = counted(len(plan.scenarios) - len(left_out), "test")
            return TargetResult("generated", f"Generated {size} in {places}", left_out=left_out)
        plan, results = await self._run_and_heal(plan, languages)
        verdict = judge(
            target.name,
            results,
            min_scenarios=target.success.min_scenarios,
            must_pass=target.success.must_pass,
            titles={each.id: each.title for each in plan.scenarios},
        )
        if left_out:
            verdict.notes.append(f"{len(left_out)} not generated")
        write_traceability(folder, plan, results, requirements)
        return TargetResult(verdict.status, f"The suite is in {places}", verdict, results, left_out)

    def renew_guards(self, plan: SuitePlan, languages: Sequence[Language]) -> None:
        for language in languages:
            root = root_of(self.context.folder, language)
            self.context.emit(Notice(f"Writing the guard against writes in {root}. Commit it."))
            self._report_kept(renew_support(plan, self._suite_project(plan), language))

    def _report_kept(self, written: WrittenFiles) -> None:
        for path in written.kept:
            self.context.emit(Notice(f"Kept your version of {path}."))

    def _generate(self, plan: SuitePlan, language: Language) -> Mapping[str, str]:
        written = write_suite(
            plan,
            self._suite_project(plan),
            language,
            safe_to_mutate=self.options.safe_to_mutate,
            masker=self.engine.masker,
        )
        self._report_kept(written)
        return written.left_out

    async def _run_and_heal(
        self, plan: SuitePlan, languages: Sequence[Language]
    ) -> tuple[SuitePlan, dict[Language, list[ScenarioResult]]]:
        """Healing works in the first language that fails, and the others follow its repairs."""
        clear_report(self.context.folder)
        results: dict[Language, list[ScenarioResult]] = {}
        for language in languages:
            results[language] = await self._stabilise(language)
            if any(each.status == "failed" for each in results[language]):
                runs = self.project.settings.defaults.stability.runs
                verifier = RepairVerifier(
                    self._suite_project(plan), language, self._runner_options(), runs, _in_thread
                )
                healed, own = await heal(
                    self.context, self.engine, plan, results[language], verifier, pick=self.pick
                )
                if healed != plan:
                    self.save(plan := healed)
                    results.clear()
                results[language] = own
                break
        for language in languages:
            if language not in results:
                results[language] = await self._stabilise(language)
        return plan, results

    async def _stabilise(self, language: Language) -> list[ScenarioResult]:
        gate = self.project.settings.defaults.stability
        run = partial(stabilise, self.context.folder, language, self._runner_options())
        return await _in_thread(partial(run, runs=gate.runs, quarantine=gate.quarantine))

    def _runner_options(self) -> RunnerOptions:
        options = _runner_options(self.options, self.context, self.settings)
        return replace(options, masker=self.engine.masker)

    def _suite_project(self, plan: SuitePlan) -> SuiteProject:
        target, auth = self.context.target, self.context.target.auth
        sign_in = SuiteSignIn()
        if auth.strategy == "form":
            user, password, totp_secret, *_ = *variables_of(auth), TOTP_SECRET
            if steps := self.engine.user.sign_in_steps:  # HTTP authentication has none
                sign_in = SuiteSignIn(steps, user, password, totp_secret, strategy="form")
        elif auth.strategy == "external":
            folder = auth.cwd or target.root
            sign_in = SuiteSignIn(
                strategy="external", state_file=auth.store_state, command=auth.command, cwd=folder
            )
        elif auth.strategy != "none":
            sign_in = SuiteSignIn(strategy="reuse-state", state_file=auth.store_state)
        return SuiteProject(
            target.name,
            self.context.folder,
            self.context.url,
            sign_in,
            self.project.settings.defaults.timeout_ms,
            target.executable,
            target.args,
            cwd=target.root,
            insecure=self.settings.network.insecure,
            notices=plan.notices,
        )


async def _in_thread(work: Callable[[], T]) -> T:
    """A thread cannot be cancelled, so an interruption kills the test runner that it waits for."""
    ours = set(psutil.Process().children())
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            for runner in set(psutil.Process().children()) - ours:
                kill_tree(runner.pid)
            await asyncio.wait([task], timeout=0.2)
        task.exception()
        raise
