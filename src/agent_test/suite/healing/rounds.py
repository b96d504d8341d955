"""Heals the failing tests of a run: each round mends them all, and then runs them together."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_test.core.escaping import counted
from agent_test.core.events import Notice
from agent_test.core.repairs import PickRepair
from agent_test.core.suites import ScenarioResult, SuitePlan
from agent_test.core.verbs import Restraint
from agent_test.suite.context import App, SuiteContext
from agent_test.suite.healing import report
from agent_test.suite.healing.mending import Attempt
from agent_test.suite.healing.patient import Patient, Stuck
from agent_test.suite.healing.workshop import Workshop, repaired
from agent_test.suite.manifest import diff_of


async def heal(
    ctx: SuiteContext,
    app: App,
    plan: SuitePlan,
    results: Sequence[ScenarioResult],
    workshop: Workshop,
    *,
    pick: PickRepair | None = None,
) -> tuple[SuitePlan, list[ScenarioResult]]:
    """Returns the plan with the repairs that held, and a result for each of `results`."""
    scenarios = {each.id: each for each in plan.scenarios if each.recording}
    failed = [each for each in results if each.status == "failed" and each.id in scenarios]
    attempts = ctx.target.success.max_heal_attempts
    if not (failed and attempts):
        return plan, list(results)
    if not workshop.is_made_from(plan):
        ctx.emit(Notice("Nothing is healed: the plan has lost tests that the suite still holds."))
        return plan, list(results)

    patients = [Patient(scenarios[each.id], each) for each in failed]
    clinic = _Clinic(ctx, app, plan, workshop, pick, patients, {e.id: e for e in results})
    await clinic.treat(attempts)
    report.tell(ctx, app.masker, patients)
    for patient in patients:
        clinic.results[patient.scenario.id] = report.result_of(patient, app.masker)
    return repaired(plan, patients), list(clinic.results.values())


@dataclass
class _Clinic:
    ctx: SuiteContext
    app: App
    plan: SuitePlan
    workshop: Workshop
    pick: PickRepair | None
    patients: list[Patient]
    results: dict[str, ScenarioResult]

    async def treat(self, attempts: int) -> None:
        self.workshop.write(self.plan)
        before = self.workshop.texts()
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
            self.workshop.write(self.plan)
            raise

    async def _mend(self, due: list[Patient]) -> None:
        restraint = Restraint(self.ctx.target.guardrails.destructive_verbs)
        sound: dict[str, Attempt] = {}
        for patient in due:
            async with self.app.tab() as tab:
                attempt = Attempt(self.app, tab, patient, restraint, self.pick)
                try:
                    patient.repair = await attempt.run()
                except Stuck as stuck:
                    patient.give_up(stuck)
                    continue
            if patient.repair is None:
                sound[patient.scenario.id] = attempt
        # A wait would get the credit for a test that merely failed by chance.
        again = await self.workshop.run(list(sound), 1) if sound else {}
        for name, attempt in sound.items():
            try:
                if name in again and again[name].status == "passed":
                    raise Stuck("it passed when it was run once more, so it is flaky.", bug=False)
                attempt.patient.repair = attempt.with_a_wait()
            except Stuck as stuck:
                attempt.patient.give_up(stuck)

    async def _prove(self, fresh: list[Patient], before: dict[str, str]) -> None:
        """Taking a repair back may rename what another uses, so those that are left run again."""
        trial, runs = fresh, self.workshop.runs
        while trial:
            self.workshop.write(repaired(self.plan, self.patients))
            now = self.workshop.texts()
            healed = [each for each in self.patients if each.repair]
            # The user's own tests may use the page objects too.
            users = [name for name in self.results if "::" in name]
            ids = [*(each.scenario.id for each in healed), *users]
            ran = await self.workshop.run(ids, runs)
            for patient in healed:
                self._judge(patient, ran.get(patient.scenario.id), before, now)
            if all(each.repair for each in healed):
                self.results |= {name: ran[name] for name in users if name in ran}
                return
            trial, runs = [each for each in healed if each.repair], 1
        self.workshop.write(repaired(self.plan, self.patients))

    def _judge(
        self,
        patient: Patient,
        result: ScenarioResult | None,
        before: dict[str, str],
        now: dict[str, str],
    ) -> None:
        files = self.workshop.files_of(patient)
        diffs = (diff_of(name, before.get(name, ""), now.get(name, "")) for name in files)
        patient.diffs = list(filter(None, diffs))
        if result and result.status == "passed" and patient.diffs:
            return
        if theirs := [name for name in files if self.workshop.is_users(name)]:
            patient.hopeful = False
            why = f"the repair belongs in {' and '.join(theirs)}, which you have changed."
        else:
            error = result.error.strip().partition("\n")[0] if result else "it did not run."
            why = f"it still fails with the repair. {error}"
        patient.give_up(Stuck(why, bug=False))
