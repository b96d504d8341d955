"""Heals the failing tests of a run: each round repairs them all, then runs them together."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from agent_test.engine.engine import Engine
from agent_test.model.text import counted
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.context import SuiteContext
from agent_test.suite.healing import report
from agent_test.suite.healing.attempt import HealingAttempt
from agent_test.suite.healing.repairs import ChooseRepair, FailingTest, NotHealed
from agent_test.suite.healing.verify import RepairVerifier, with_repairs
from agent_test.suite.records import ScenarioResult, SuitePlan


async def heal(
    context: SuiteContext,
    engine: Engine,
    plan: SuitePlan,
    results: Sequence[ScenarioResult],
    verifier: RepairVerifier,
    *,
    pick: ChooseRepair | None = None,
) -> tuple[SuitePlan, list[ScenarioResult]]:
    """Returns the plan with the repairs that held, and a result for each of `results`."""
    scenarios = {each.id: each for each in plan.scenarios if each.recording}
    failed = [each for each in results if each.status == "failed" and each.id in scenarios]
    attempts = context.target.success.max_heal_attempts
    if not (failed and attempts):
        return plan, list(results)
    if not verifier.is_made_from(plan):
        context.say("Nothing is healed: the plan has lost tests that the suite still holds.")
        return plan, list(results)

    failing_tests = [FailingTest(scenarios[each.id], each) for each in failed]
    rounds = _HealingRounds(
        context, engine, plan, verifier, pick, failing_tests, {e.id: e for e in results}
    )
    await rounds.run(attempts)
    report.write_report(context, engine.masker, failing_tests)
    for failing_test in failing_tests:
        rounds.results[failing_test.scenario.id] = report.result_of(failing_test, engine.masker)
    return with_repairs(plan, failing_tests), list(rounds.results.values())


@dataclass
class _HealingRounds:
    context: SuiteContext
    engine: Engine
    plan: SuitePlan
    verifier: RepairVerifier
    pick: ChooseRepair | None
    failing_tests: list[FailingTest]
    results: dict[str, ScenarioResult]

    async def run(self, attempts: int) -> None:
        self.verifier.write(self.plan)
        before = self.verifier.texts()
        try:
            for number in range(1, attempts + 1):
                due = [each for each in self.failing_tests if each.can_retry and not each.repair]
                if not due:
                    break
                tests = counted(len(due), "test")
                self.context.say(f"Healing {tests}: attempt {number} of {attempts}.")
                await self._find_repairs(due)
                await self._verify_repairs([each for each in due if each.repair], before)
        except BaseException:  # the plan will not be saved, so the files must not be ahead of it
            self.verifier.write(self.plan)
            raise

    async def _find_repairs(self, due: list[FailingTest]) -> None:
        guardrail_verbs = GuardrailVerbs(self.context.target.guardrails.destructive_verbs)
        unchanged: dict[str, HealingAttempt] = {}
        for failing_test in due:
            async with self.engine.tab() as tab:
                attempt = HealingAttempt(self.engine, tab, failing_test, guardrail_verbs, self.pick)
                try:
                    failing_test.repair = await attempt.run()
                except NotHealed as not_healed:
                    failing_test.give_up(not_healed)
                    continue
            if failing_test.repair is None:
                unchanged[failing_test.scenario.id] = attempt
        # A wait would get the credit for a test that merely failed by chance.
        again = await self.verifier.run(list(unchanged), 1) if unchanged else {}
        for name, attempt in unchanged.items():
            try:
                if name in again and again[name].status == "passed":
                    raise NotHealed(
                        "it passed when it was run once more, so it is flaky.", bug=False
                    )
                attempt.failing_test.repair = attempt.with_a_wait()
            except NotHealed as not_healed:
                attempt.failing_test.give_up(not_healed)

    async def _verify_repairs(self, fresh: list[FailingTest], before: dict[str, str]) -> None:
        """Taking a repair back may rename what another uses, so those that are left run again."""
        to_verify, runs = fresh, self.verifier.runs
        while to_verify:
            self.verifier.write(with_repairs(self.plan, self.failing_tests))
            now = self.verifier.texts()
            healed = [each for each in self.failing_tests if each.repair]
            # The user's own tests may use the page objects too.
            user_tests = [name for name in self.results if "::" in name]
            ids = [*(each.scenario.id for each in healed), *user_tests]
            ran = await self.verifier.run(ids, runs)
            for failing_test in healed:
                self._judge(failing_test, ran.get(failing_test.scenario.id), before, now)
            if all(each.repair for each in healed):
                self.results |= {name: ran[name] for name in user_tests if name in ran}
                return
            to_verify, runs = [each for each in healed if each.repair], 1
        self.verifier.write(with_repairs(self.plan, self.failing_tests))

    def _judge(
        self,
        failing_test: FailingTest,
        result: ScenarioResult | None,
        before: dict[str, str],
        now: dict[str, str],
    ) -> None:
        files = self.verifier.files_of(failing_test)
        diffs = (_diff(name, before.get(name, ""), now.get(name, "")) for name in files)
        failing_test.diffs = list(filter(None, diffs))
        if result and result.status == "passed" and failing_test.diffs:
            return
        if theirs := [name for name in files if self.verifier.is_user_file(name)]:
            failing_test.can_retry = False
            why = f"the repair belongs in {' and '.join(theirs)}, which you have changed."
        else:
            error = result.error.strip().partition("\n")[0] if result else "it did not run."
            why = f"it still fails with the repair. {error}"
        failing_test.give_up(NotHealed(why, bug=False))


def _diff(name: str, before: str, after: str) -> str:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    return "".join(difflib.unified_diff(old, new, f"a/{name}", f"b/{name}", n=1))
