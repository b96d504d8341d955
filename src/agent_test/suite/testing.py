"""The second half of `suite run`: generate, run until stable, heal, and give the verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from agent_test.codegen.dialects import Language
from agent_test.config.credentials import TOTP_SECRET
from agent_test.engine.engine import Engine
from agent_test.model.identity import CommandSignIn
from agent_test.model.secrets.masking import Masker
from agent_test.model.text import counted
from agent_test.suite.access import masker_for, variables_of
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing.repairs import ChooseRepair
from agent_test.suite.healing.report import clear_report
from agent_test.suite.healing.rounds import heal
from agent_test.suite.healing.verify import RepairVerifier
from agent_test.suite.plan.traceability import write_traceability
from agent_test.suite.records import ScenarioResult, SuitePlan
from agent_test.suite.results import TargetResult
from agent_test.suite.runner.run import RunnerOptions, in_thread
from agent_test.suite.runner.stability import stabilise
from agent_test.suite.verdict import judge, validate
from agent_test.suite.writing.files import renew_support, write_suite
from agent_test.suite.writing.guard import record_missing_traffic, unguarded
from agent_test.suite.writing.manifest import WrittenFiles, languages_in
from agent_test.suite.writing.project import SuiteProject, SuiteSignIn, root_of


def _runner_options(context: SuiteContext, masker: Masker) -> RunnerOptions:
    """A suite with a form signs in by itself, as it will when it is run without us."""
    settings = context.settings
    return RunnerOptions(
        base_url=None if settings.desktop else settings.url,
        storage_state=settings.identity.storage_state,
        network=settings.network,
        writes=context.options.safe_to_mutate,
        headed=context.options.browser.headed,
        masker=masker,
        say=context.say,
    )


async def run_committed_tests(context: SuiteContext) -> TargetResult:
    target = context.target
    verdict, results = await in_thread(
        validate,
        target.name,
        target.output_dir,
        _runner_options(context, masker_for(target, context.settings)),
        min_scenarios=target.success.min_scenarios,
        must_pass=target.success.must_pass,
        languages=context.options.languages,
    )
    return TargetResult(verdict.status, "", verdict, results)


@dataclass(frozen=True)
class SuiteTesting:
    """Writes the tests of an approved plan, runs them, and heals those that fail."""

    context: SuiteContext
    engine: Engine
    pick: ChooseRepair | None = None  # the healer, if there is a model

    async def run(
        self,
        plan: SuitePlan,
        left_out: Mapping[str, str],
        requirements: Sequence[str],
        save: Callable[[SuitePlan], object],
    ) -> TargetResult:
        options, folder, target = self.context.options, self.context.folder, self.context.target
        present = languages_in(folder)
        languages: Sequence[Language] = options.languages or present or ["ts"]
        has_new_traffic = await record_missing_traffic(
            self.engine, plan, {each.id for each in plan.scenarios} - {*left_out}
        )
        if has_new_traffic:
            save(plan)
        if options.reuse:
            self.renew_guards(plan, present if has_new_traffic else unguarded(folder))
        admitted = [each for each in plan.scenarios if each.id not in left_out]
        wanted = plan.model_copy(update={"scenarios": admitted})
        if not options.reuse:  # a suite in another language follows the plan too
            for language in dict.fromkeys([*languages, *present]):
                left_out = {**self._generate(wanted, language), **left_out}
        places = " and ".join(str(root_of(folder, each)) for each in languages)
        if options.dry_run:
            size = counted(len(plan.scenarios) - len(left_out), "test")
            return TargetResult("generated", f"Generated {size} in {places}", left_out=left_out)
        plan, results = await self._run_and_heal(plan, languages, save)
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
            self.context.say(f"Writing the guard against writes in {root}. Commit it.")
            self._report_kept(renew_support(plan, self._suite_project(plan), language))

    def _report_kept(self, written: WrittenFiles) -> None:
        for path in written.kept:
            self.context.say(f"Kept your version of {path}.")

    def _generate(self, plan: SuitePlan, language: Language) -> Mapping[str, str]:
        written = write_suite(
            plan,
            self._suite_project(plan),
            language,
            safe_to_mutate=self.context.options.safe_to_mutate,
            masker=self.engine.masker,
        )
        self._report_kept(written)
        return written.left_out

    async def _run_and_heal(
        self, plan: SuitePlan, languages: Sequence[Language], save: Callable[[SuitePlan], object]
    ) -> tuple[SuitePlan, dict[Language, list[ScenarioResult]]]:
        """Healing works in the first language that fails, and the others follow its repairs."""
        clear_report(self.context.folder)
        results: dict[Language, list[ScenarioResult]] = {}
        for language in languages:
            results[language] = await self._stabilise(language)
            if any(each.status == "failed" for each in results[language]):
                runs = self.context.project.settings.defaults.stability.runs
                verifier = RepairVerifier(
                    self._suite_project(plan),
                    language,
                    _runner_options(self.context, self.engine.masker),
                    runs,
                )
                healed, own = await heal(
                    self.context, self.engine, plan, results[language], verifier, pick=self.pick
                )
                if healed != plan:
                    save(plan := healed)
                    results.clear()
                results[language] = own
                break
        for language in languages:
            if language not in results:
                results[language] = await self._stabilise(language)
        return plan, results

    async def _stabilise(self, language: Language) -> list[ScenarioResult]:
        gate = self.context.project.settings.defaults.stability
        options = _runner_options(self.context, self.engine.masker)
        return await in_thread(
            stabilise,
            self.context.folder,
            language,
            options,
            runs=gate.runs,
            quarantine=gate.quarantine,
        )

    def _sign_in_of_tests(self) -> SuiteSignIn:
        """A test can repeat a form or a command. Any other sign-in it takes from the file."""
        identity, auth = self.context.identity, self.context.target.auth
        state, setup = identity.storage_state, identity.setup
        if isinstance(setup, CommandSignIn):
            return SuiteSignIn(
                strategy="external", state_file=state, command=setup.command, cwd=setup.cwd
            )
        if state:
            return SuiteSignIn(strategy="reuse-state", state_file=state)
        steps = self.engine.user.sign_in_steps  # HTTP authentication has none
        if not (identity.credentials and steps):
            return SuiteSignIn()
        user, password, totp_secret, *_ = *variables_of(auth), TOTP_SECRET
        return SuiteSignIn(steps, user, password, totp_secret, strategy="form")

    def _suite_project(self, plan: SuitePlan) -> SuiteProject:
        target = self.context.target
        return SuiteProject(
            target.name,
            self.context.folder,
            self.context.settings.url,
            self._sign_in_of_tests(),
            self.context.project.settings.defaults.timeout_ms,
            target.executable,
            target.args,
            cwd=target.root,
            insecure=self.context.settings.network.insecure,
            notices=plan.notices,
        )
