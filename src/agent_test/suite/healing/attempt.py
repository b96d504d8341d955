"""One attempt at a repair: takes a test's steps in the guarded browser, and mends them on the way.

A control is accepted as the recorded one only if using it has the recorded effect.
"""

import math
import time
from dataclasses import dataclass, field

from agent_test.browser.locators.candidates import query_for
from agent_test.browser.locators.choose import pinned
from agent_test.browser.locators.probe import matcher
from agent_test.browser.tab import Tab
from agent_test.engine.player import Player
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step
from agent_test.policy.guardrails import BarredVerbs
from agent_test.suite.context import App
from agent_test.suite.healing import limits
from agent_test.suite.healing.failing_test import FailingTest, NotHealed, Repair
from agent_test.suite.healing.repairs import Pick, PickRepair, RepairCase
from agent_test.suite.healing.successors import Successor, clear_choice, is_risky, successors
from agent_test.suite.records import Recording
from agent_test.suite.sightings import Sighting, effect_of, is_same, sight

_MOST_CANDIDATES = 20
_RUNNERS_PATIENCE = 4.0  # seconds; an assertion gets 5 in Playwright, and up to 10 in our suites
_WAKING_SECONDS = 2  # for scripts to take hold of controls that are already drawn


class _ReachedItsWrite(Exception):
    """The rest of a test that writes can only be judged by its runner."""


@dataclass
class HealingAttempt:
    app: App
    tab: Tab
    failing_test: FailingTest
    barred_verbs: BarredVerbs
    pick: PickRepair | None
    _mended: Recording = field(init=False)
    _changes: list[str] = field(default_factory=list)
    _wait: tuple[int, float] | None = None
    _seconds: list[float] = field(default_factory=list)  # that each step took
    _put_off: dict[int, str] = field(default_factory=dict)  # assertions that failed, with evidence

    async def run(self) -> Repair | None:
        """None if all steps hold as they are. Raises NotHealed."""
        failing_test = self.failing_test
        self._mended = failing_test.recording.model_copy(deep=True)
        failing_test.hopeful = False
        try:
            await self._walk()
        except NotHealed:
            failing_test.tried += self._changes
            failing_test.picture = failing_test.picture or await self.tab.picture()
            raise
        return self._repair() if self._changes else None

    def with_a_wait(self) -> Repair:
        """For a test that holds here, where each step waits for the page to settle."""
        steps, failed = self._mended.steps, self.failing_test.result.failed_step
        acted = [at for at in range(min((failed or 0) + 1, len(steps))) if not steps[at].assertion]
        if failed is None or not acted or failed >= len(self._seconds):
            raise NotHealed(
                "its steps hold in the guarded browser, but not in its runner.", bug=False
            )
        took = sum(self._seconds[acted[-1] : failed + 1])
        if steps[failed].assertion and took > _RUNNERS_PATIENCE:
            self._add_wait(failed, math.ceil(took), f"the page now takes about {took:.0f} s")
        else:
            self._add_wait(max(acted[-1], 1), _WAKING_SECONDS, "the page was not ready for it")
        return self._repair()

    async def _walk(self) -> None:
        try:
            for index, step in enumerate(self._mended.steps):
                began = time.monotonic()
                if step.assertion:
                    await self._assert(index)
                elif step.locator and step.action != "wait":
                    await self._use(index)
                else:
                    await self._play(index, step)
                self._seconds.append(time.monotonic() - began)
        except _ReachedItsWrite:
            pass
        for index, evidence in self._put_off.items():
            if self._mended.steps[index] == self.failing_test.recording.steps[index]:
                raise self._bug(index, evidence)

    async def _assert(self, index: int) -> None:
        step, recorded = self._mended.steps[index], self.failing_test.recording
        checked = (await self._play(index, step)).checked
        if checked is None or checked.holds is not False:
            return
        later = (at for at in range(index, len(recorded.steps)) if not recorded.steps[at].assertion)
        if any(index in limits.followers(recorded, at) for at in later):
            self._put_off[index] = checked.evidence  # its control may yet turn out to be renamed
            return
        answer = await self._ask(index, checked.evidence, [])
        if not (answer and answer.wait_seconds):
            raise self._bug(index, checked.evidence, answer)
        await self._wait_for_model(index, answer)
        await self._assert(index)

    async def _use(self, index: int) -> None:
        step, then = self._mended.steps[index], self._sighting(index)
        control = await self._found_by_test(index)
        if then is None:
            if control is None:
                why = "its control is not found, and the plan has no notes to know it by."
                raise NotHealed(why, bug=False, step=index)
            await self._play(index, _on(step, control))
            return
        found = successors(step, then, self.tab.snapshot)
        if control and not _has_slipped(step, control, found):
            seen = await self._play(index, _on(step, control))
            if differs := limits.how_it_differs(then.effect, effect_of(seen), closely=False):
                raise self._bug(index, differs)
        elif chosen := await self._choose(index, then, found):
            await self._replace(index, then, *chosen)
        else:
            await self._use(index)

    async def _found_by_test(self, index: int) -> Control | None:
        """What the test's own locator finds, with the patience that its runner must have had."""
        step = self._mended.steps[index]
        assert step.locator is not None
        hops = query_for(step.locator).hops
        was_found = index < (self.failing_test.result.failed_step or 0)
        give_up = time.monotonic() + (limits.LONGEST_WAIT if was_found else 1)
        while True:
            near = [e for e in (await self.tab.look()).controls if e.frame == step.locator.frame]
            refs = await matcher(self.tab, [each.ref for each in near], parts_too=True)(hops)
            found = [each for each in near if [each.ref] == refs]
            if found or time.monotonic() > give_up:
                return max(found, key=lambda each: each.gesture == step.action, default=None)
            await self._play(index, Step(action="wait"))

    async def _choose(
        self, index: int, then: Sighting, found: list[Successor]
    ) -> tuple[Successor, str] | None:
        """The control and why it is taken, or None once the model has had the test wait."""
        safe = [each for each in found if not is_risky(each.control, self.barred_verbs)]
        # With no effect to compare, nothing but its own marks can show that it is the same.
        fit = [each for each in safe if then.effect.telling or each.bears_own_mark]
        fit = [each for each in fit if (index, each.control.css) not in self.failing_test.spent]
        fit = fit[:_MOST_CANDIDATES]
        answer = None
        if chosen := clear_choice(fit):
            why = f"it has the same {', '.join(chosen.shares)}".replace("wording", "sort of name")
        elif len(fit) == 1 and then.effect.telling:
            chosen, why = fit[0], "it is the only new control, and has the same effect"
        elif (answer := await self._ask(index, "its control is not found", fit)) is not None:
            if answer.wait_seconds:
                await self._wait_for_model(index, answer)
                return None
            chosen = None if answer.control is None else fit[answer.control]
            why = "the model chose it"
        if chosen:
            self.failing_test.spent.add((index, chosen.control.css))
            self.failing_test.hopeful |= len(fit) > 1
            return chosen, why
        if answer or not found:
            raise self._bug(index, "its control is gone, and none has taken its place", answer)
        names = " or ".join(each.control.locator().describe() for each in (fit or found)[:3])
        doubt = (
            "nothing shows that" if safe else "a repair never uses a destructive control, though"
        )
        why = f"its control is gone, and {doubt} {names} {'is' if safe else 'may be'} the same."
        raise NotHealed(why, bug=False, step=index)

    async def _replace(self, index: int, then: Sighting, chosen: Successor, why: str) -> None:
        old = self.failing_test.recording.steps[index]
        new = await pinned(self.tab, _on(old, chosen.control))
        self._changes.append(f"Step {index + 1}: {old.target} is now {new.target}; {why}.")
        standing = f"{new.target} stands in its place, but"
        seen = await self._play(index, new, standing=standing)
        if differs := limits.how_it_differs(then.effect, effect_of(seen), closely=True):
            raise self._bug(index, f"{standing} {differs}")
        self._mended.sightings[index] = sight(seen)
        for at in (index, *limits.followers(self.failing_test.recording, index)):
            change = {"locator": new.locator, "target": new.target}
            self._mended.steps[at] = self._mended.steps[at].model_copy(update=change)

    async def _play(self, index: int, step: Step, standing: str = "") -> Observation:
        trace = await Player.on(self.app.site, self.tab).play([step])
        if trace.obstacle and trace.obstacle.code == "interrupted":
            self.failing_test.hopeful = True
            self.failing_test.spent.clear()
            raise NotHealed(f"{trace.obstacle}.", bug=False)
        [seen] = trace.observations
        # A test's guard would stop it too, and no repair may teach it otherwise.
        stops = [e.request for e in seen.stops if e.matters or self.tab.owns(e.request.url)]
        if stops and self._mended.writes and not standing:
            raise _ReachedItsWrite
        if stops:
            sent = f"{stops[0].method} {route_path(stops[0].url)}"
            if self._mended.writes:
                why = f"{standing} a repair never uses a control that writes ({sent})."
                raise NotHealed(why, bug=False, step=index)
            raise self._bug(index, f"{standing} it now tries to write ({sent})")
        if trace.obstacle:
            raise self._bug(index, f"{standing} {trace.obstacle}")
        return seen

    async def _ask(self, index: int, error: str, fit: list[Successor]) -> Pick | None:
        """The answer is checked here too, whatever the caller has done with `check`."""
        if self.pick is None or self._wait:
            return None

        def check(answer: Pick) -> str | None:
            if answer.control is not None and answer.wait_seconds is not None:
                return "give a control or a wait, not both"
            if answer.control is not None and not 0 <= answer.control < len(fit):
                return "that is none of the candidates"
            if answer.wait_seconds is not None:
                return limits.why_not_wait(self._mended.steps, index, answer.wait_seconds)
            return None

        masker, page = self.app.masker, self.tab.snapshot
        case = RepairCase(
            title=self.failing_test.scenario.title,
            steps=self._mended.steps,
            failed=index,
            error=masker.text(f"{error}. The runner said: {self.failing_test.result.error}"),
            url=masker.text(page.url),
            candidates=[masker.record(each.control.locator()) for each in fit],
            page=masker.text(page.contents.text or page.text).splitlines(),
            tried=[masker.text(each) for each in self.failing_test.tried],
            check=check,
        )
        answer = await self.pick(case)
        return None if answer is None or check(answer) else answer

    async def _wait_for_model(self, index: int, answer: Pick) -> None:
        assert answer.wait_seconds is not None
        self._add_wait(index, answer.wait_seconds, "the model chose it")
        self.failing_test.hopeful = True
        await self._play(index, _wait(answer.wait_seconds))

    def _add_wait(self, index: int, seconds: float, why: str) -> None:
        if refusal := limits.why_not_wait(self._mended.steps, index, seconds):
            raise NotHealed(f"a wait might help, but {refusal}.", bug=False, step=index)
        self._wait = (index, seconds)
        self._changes.append(f"Step {index + 1}: it waits {seconds:g} s first; {why}.")

    def _repair(self) -> Repair:
        mended, waited_at = self._mended, None
        if self._wait:
            waited_at, seconds = self._wait
            mended.steps.insert(waited_at, _wait(seconds))
            mended.routes.insert(waited_at, mended.routes[waited_at])
            if mended.sightings:
                mended.sightings.insert(waited_at, None)
        if why := limits.why_not_repair(self.failing_test.recording, mended, waited_at):
            raise NotHealed(f"the repair was refused: {why}.", bug=False)
        if self.app.masker.record(mended).steps != mended.steps:
            raise NotHealed("the repair would hold a secret.", bug=False)
        return Repair(self.app.masker.record(mended), tuple(self._changes), waited_at)

    def _sighting(self, index: int) -> Sighting | None:
        sightings = self.failing_test.recording.sightings
        return sightings[index] if sightings else None

    def _bug(self, index: int, evidence: str, answer: Pick | None = None) -> NotHealed:
        said = f" The model says: {answer.reason}" if answer and answer.reason else ""
        return NotHealed(f"{evidence.strip()}.{said}", bug=True, step=index)


def _on(step: Step, control: Control) -> Step:
    locator = control.locator()
    return step.model_copy(update={"locator": locator, "target": locator.describe()})


def _wait(seconds: float) -> Step:
    return Step(action="wait", value=f"{seconds:g}")


def _has_slipped(step: Step, control: Control, found: list[Successor]) -> bool:
    """Whether a locator that goes by position now finds the control's neighbour."""
    assert step.locator is not None
    hops = query_for(step.locator).hops
    by_position = any(hop.by == "nth" or ":nth-" in hop.value for hop in hops)
    best = clear_choice(found)
    return by_position and bool(best and best.bears_own_mark and not is_same(best.control, control))
