"""Heals the failing tests of a run: each round mends them all, and then runs them together."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_test.model.events import Notice
from agent_test.model.text import counted
from agent_test.policy.guardrails import BarredVerbs
from agent_test.suite.context import App, SuiteContext
from agent_test.suite.healing import report
from agent_test.suite.healing.attempt import HealingAttempt
from agent_test.suite.healing.failing_test import FailingTest, NotHealed
from agent_test.suite.healing.repairs import PickRepair
from agent_test.suite.healing.verify import RepairVerifier, repaired
from agent_test.suite.records import ScenarioResult, SuitePlan
from agent_test.suite.writing.manifest import diff_of


async def heal(
    ctx: SuiteContext,
    app: App,
    plan: SuitePlan,
    results: Sequence[ScenarioResult],
    verifier: RepairVerifier,
    *,
    pick: PickRepair | None = None,
) -> tuple[SuitePlan, list[ScenarioResult]]:
    """Returns the plan with the repairs that held, and a result for each of `results`."""
    scenarios = {each.id: each for each in plan.scenarios if each.recording}
    failed = [each for each in results if each.status == "failed" and each.id in scenarios]
    attempts = ctx.target.success.max_heal_attempts
    if not (failed and attempts):
        return plan, list(results)
    if not verifier.is_made_from(plan):
        ctx.emit(Notice("Nothing is healed: the plan has lost tests that the suite still holds."))
        return plan, list(results)

    patients = [FailingTest(scenarios[each.id], each) for each in failed]
    clinic = _Clinic(ctx, app, plan, verifier, pick, patients, {e.id: e for e in results})
    await clinic.treat(attempts)
    report.tell(ctx, app.masker, patients)
    for failing_test in patients:
        clinic.results[failing_test.scenario.id] = report.result_of(failing_test, app.masker)
    return repaired(plan, patients), list(clinic.results.values())


@dataclass
class _Clinic:
    ctx: SuiteContext
    app: App
    plan: SuitePlan
    verifier: RepairVerifier
    pick: PickRepair | None
    patients: list[FailingTest]
    results: dict[str, ScenarioResult]

    async def treat(self, attempts: int) -> None:
        self.verifier.write(self.plan)
        before = self.verifier.texts()
        try:
            for number in range(1, attempts + 1):
                due = [each for each in self.patients if each.hopeful and not each.repair]
                if not due:
                    break
                tests = counted(len(due), "test")
                self.ctx.emit(Notice(f"Healing {tests}: attempt {number} of {attempts}."))
                await self._mend(due)
                await self._prove([each for each in due if each.repair], before)
        except BaseException:  # the plan will not be saved, so the files must not be ahead of it
            self.verifier.write(self.plan)
            raise

    async def _mend(self, due: list[FailingTest]) -> None:
        barred_verbs = BarredVerbs(self.ctx.target.guardrails.destructive_verbs)
        sound: dict[str, HealingAttempt] = {}
        for failing_test in due:
            async with self.app.tab() as tab:
                attempt = HealingAttempt(self.app, tab, failing_test, barred_verbs, self.pick)
                try:
                    failing_test.repair = await attempt.run()
                except NotHealed as stuck:
                    failing_test.give_up(stuck)
                    continue
            if failing_test.repair is None:
                sound[failing_test.scenario.id] = attempt
        # A wait would get the credit for a test that merely failed by chance.
        again = await self.verifier.run(list(sound), 1) if sound else {}
        for name, attempt in sound.items():
            try:
                if name in again and again[name].status == "passed":
                    raise NotHealed(
                        "it passed when it was run once more, so it is flaky.", bug=False
                    )
                attempt.failing_test.repair = attempt.with_a_wait()
            except NotHealed as stuck:
                attempt.failing_test.give_up(stuck)

    async def _prove(self, fresh: list[FailingTest], before: dict[str, str]) -> None:
        """Taking a repair back may rename what another uses, so those that are left run again."""
        trial, runs = fresh, self.verifier.runs
        while trial:
            self.verifier.write(repaired(self.plan, self.patients))
            now = self.verifier.texts()
            healed = [each for each in self.patients if each.repair]
            # The user's own tests may use the page objects too.
            users = [name for name in self.results if "::" in name]
            ids = [*(each.scenario.id for each in healed), *users]
            ran = await self.verifier.run(ids, runs)
            for failing_test in healed:
                self._judge(failing_test, ran.get(failing_test.scenario.id), before, now)
            if all(each.repair for each in healed):
                self.results |= {name: ran[name] for name in users if name in ran}
                return
            trial, runs = [each for each in healed if each.repair], 1
        self.verifier.write(repaired(self.plan, self.patients))

    def _judge(
        self,
        failing_test: FailingTest,
        result: ScenarioResult | None,
        before: dict[str, str],
        now: dict[str, str],
    ) -> None:
        files = self.verifier.files_of(failing_test)
        diffs = (diff_of(name, before.get(name, ""), now.get(name, "")) for name in files)
        failing_test.diffs = list(filter(None, diffs))
        if result and result.status == "passed" and failing_test.diffs:
            return
        if theirs := [name for name in files if self.verifier.is_users(name)]:
            failing_test.hopeful = False
            why = f"the repair belongs in {' and '.join(theirs)}, which you have changed."
        else:
            error = result.error.strip().partition("\n")[0] if result else "it did not run."
            why = f"it still fails with the repair. {error}"
        failing_test.give_up(NotHealed(why, bug=False))
