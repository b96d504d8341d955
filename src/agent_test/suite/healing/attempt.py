"""One attempt at a repair: plays a test's steps in the guarded browser, and fixes them as it goes.

A control is accepted as the recorded one only if using it has the recorded effect.
"""

import contextlib
import math
import time
from dataclasses import dataclass, field

from agent_test.browser.locators.candidates import query_for
from agent_test.browser.locators.choose import with_verified_query
from agent_test.browser.locators.probe import matcher
from agent_test.browser.tab import Tab
from agent_test.engine.engine import Engine
from agent_test.engine.player import Player, step_failed
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.suite.fingerprints import (
    ControlFingerprint,
    effect_of,
    fingerprint_of_step,
    is_same_element,
)
from agent_test.suite.healing import limits
from agent_test.suite.healing.candidates import (
    RepairCandidate,
    clear_choice,
    is_risky,
    repair_candidates,
)
from agent_test.suite.healing.repairs import (
    ChooseRepair,
    FailingTest,
    NotHealed,
    Repair,
    RepairCase,
    RepairChoice,
)
from agent_test.suite.records import Recording

_MAX_CANDIDATES = 20
_RUNNER_TIMEOUT = 4.0  # seconds; an assertion gets 5 in Playwright, and up to 10 in our suites
_HYDRATION_SECONDS = 2  # for scripts to take hold of controls that are already drawn


class _ReachedItsWrite(Exception):
    """The rest of a test that writes can only be judged by its runner."""


@dataclass
class HealingAttempt:
    """Plays one failing test in a tab, replacing lost controls and adding a wait if need be."""

    engine: Engine
    tab: Tab
    failing_test: FailingTest
    guardrail_verbs: GuardrailVerbs
    pick: ChooseRepair | None
    _repaired: Recording = field(init=False)
    _changes: list[str] = field(default_factory=list)
    _wait: tuple[int, float] | None = None
    _seconds: list[float] = field(default_factory=list)  # that each step took
    _deferred: dict[int, str] = field(default_factory=dict)  # assertions that failed, with evidence

    async def run(self) -> Repair | None:
        """None if all steps hold as they are. Raises NotHealed."""
        failing_test = self.failing_test
        self._repaired = failing_test.recording.model_copy(deep=True)
        failing_test.can_retry = False
        try:
            await self._play_steps()
        except NotHealed:
            failing_test.tried += self._changes
            failing_test.picture = failing_test.picture or await self.tab.picture()
            raise
        return self._repair() if self._changes else None

    def with_a_wait(self) -> Repair:
        """For a test that holds here, where each step waits for the page to settle."""
        steps, failed = self._repaired.steps, self.failing_test.result.failed_step
        acted = [at for at in range(min((failed or 0) + 1, len(steps))) if not steps[at].assertion]
        if failed is None or not acted or failed >= len(self._seconds):
            raise NotHealed(
                "its steps hold in the guarded browser, but not in its runner.", bug=False
            )
        took = sum(self._seconds[acted[-1] : failed + 1])
        if steps[failed].assertion and took > _RUNNER_TIMEOUT:
            self._add_wait(failed, math.ceil(took), f"the page now takes about {took:.0f} s")
        else:
            self._add_wait(max(acted[-1], 1), _HYDRATION_SECONDS, "the page was not ready for it")
        return self._repair()

    async def _play_steps(self) -> None:
        with contextlib.suppress(_ReachedItsWrite):
            trace = await self._player.play(
                self._repaired.steps, stop_at=(), perform=self._heal_step
            )
            if trace.obstacle:  # an interruption says nothing about the controls that were tried
                self.failing_test.can_retry = True
                self.failing_test.tried_controls.clear()
                raise NotHealed(f"{trace.obstacle}.", bug=False)
        for index, evidence in self._deferred.items():
            if self._repaired.steps[index] == self.failing_test.recording.steps[index]:
                raise self._bug(index, evidence)

    @property
    def _player(self) -> Player:
        return Player(self.tab, origin=self.engine.site.origin)

    async def _heal_step(self, index: int, step: Step) -> Observation:
        """Performs the step as it is recorded or, failing that, with a repair."""
        began = time.monotonic()
        if step.assertion:
            observation = await self._assert(index)
        elif step.locator and step.action != "wait":
            observation = await self._use(index)
        else:
            observation = await self._perform(index, step)
        self._seconds.append(time.monotonic() - began)
        return observation

    async def _assert(self, index: int) -> Observation:
        step, recorded = self._repaired.steps[index], self.failing_test.recording
        observation = await self._perform(index, step)
        checked = observation.checked
        if checked is None or checked.holds is not False:
            return observation
        later = (at for at in range(index, len(recorded.steps)) if not recorded.steps[at].assertion)
        if any(index in limits.assertions_about_control(recorded, at) for at in later):
            self._deferred[index] = checked.evidence  # its control may yet turn out to be renamed
            return observation
        answer = await self._ask(index, checked.evidence, [])
        if not (answer and answer.wait_seconds):
            raise self._bug(index, checked.evidence, answer)
        await self._wait_for_model(index, answer)
        return await self._assert(index)

    async def _use(self, index: int) -> Observation:
        step, fingerprint = self._repaired.steps[index], self._fingerprint(index)
        control = await self._found_by_test(index)
        if fingerprint is None:
            if control is None:
                why = "its control is not found, and the plan has no notes to know it by."
                raise NotHealed(why, bug=False, step=index)
            return await self._perform(index, _with_control(step, control))
        found = repair_candidates(step, fingerprint, self.tab.snapshot)
        if control and not _finds_a_neighbour(step, control, found):
            observation = await self._perform(index, _with_control(step, control))
            if differs := limits.how_it_differs(
                fingerprint.effect, effect_of(observation), closely=False
            ):
                raise self._bug(index, differs)
            return observation
        if chosen := await self._choose(index, fingerprint, found):
            return await self._replace(index, fingerprint, *chosen)
        return await self._use(index)

    async def _found_by_test(self, index: int) -> Control | None:
        """What the test's own locator finds, waiting as long as its runner must have."""
        step = self._repaired.steps[index]
        assert step.locator is not None
        hops = query_for(step.locator).hops
        was_found = index < (self.failing_test.result.failed_step or 0)
        give_up = time.monotonic() + (limits.LONGEST_WAIT if was_found else 1)
        while True:
            near = [e for e in (await self.tab.scan()).controls if e.frame == step.locator.frame]
            refs = await matcher(self.tab, [each.ref for each in near], parts_too=True)(hops)
            found = [each for each in near if [each.ref] == refs]
            if found or time.monotonic() > give_up:
                return max(found, key=lambda each: each.gesture == step.action, default=None)
            await self._perform(index, Step(action="wait"))

    async def _choose(
        self, index: int, fingerprint: ControlFingerprint, found: list[RepairCandidate]
    ) -> tuple[RepairCandidate, str] | None:
        """The control and why it is taken, or None once the model has had the test wait."""
        safe = [each for each in found if not is_risky(each.control, self.guardrail_verbs)]
        # With no effect to compare, only its test id, name or link can show that it is the same.
        eligible = [
            each for each in safe if fingerprint.effect.telling or each.has_identifying_feature
        ]
        eligible = [
            each
            for each in eligible
            if (index, each.control.css) not in self.failing_test.tried_controls
        ]
        eligible = eligible[:_MAX_CANDIDATES]
        answer = None
        if chosen := clear_choice(eligible):
            why = f"it has the same {', '.join(chosen.shares)}"
        elif len(eligible) == 1 and fingerprint.effect.telling:
            chosen, why = eligible[0], "it is the only new control, and has the same effect"
        elif (answer := await self._ask(index, "its control is not found", eligible)) is not None:
            if answer.wait_seconds:
                await self._wait_for_model(index, answer)
                return None
            chosen = None if answer.control is None else eligible[answer.control]
            why = "the model chose it"
        if chosen:
            self.failing_test.tried_controls.add((index, chosen.control.css))
            self.failing_test.can_retry |= len(eligible) > 1
            return chosen, why
        if answer or not found:
            raise self._bug(index, "its control is gone, and none has taken its place", answer)
        names = " or ".join(each.control.locator().describe() for each in (eligible or found)[:3])
        doubt = (
            "nothing shows that" if safe else "a repair never uses a destructive control, though"
        )
        why = f"its control is gone, and {doubt} {names} {'is' if safe else 'may be'} the same."
        raise NotHealed(why, bug=False, step=index)

    async def _replace(
        self, index: int, fingerprint: ControlFingerprint, chosen: RepairCandidate, why: str
    ) -> Observation:
        old = self.failing_test.recording.steps[index]
        new = await with_verified_query(self.tab, _with_control(old, chosen.control))
        self._changes.append(f"Step {index + 1}: {old.target} is now {new.target}; {why}.")
        prefix = f"{new.target} stands in its place, but"
        observation = await self._perform(index, new, prefix=prefix)
        if differs := limits.how_it_differs(
            fingerprint.effect, effect_of(observation), closely=True
        ):
            raise self._bug(index, f"{prefix} {differs}")
        self._repaired.sightings[index] = fingerprint_of_step(observation)
        for at in (index, *limits.assertions_about_control(self.failing_test.recording, index)):
            change = {"locator": new.locator, "target": new.target}
            self._repaired.steps[at] = self._repaired.steps[at].model_copy(update=change)
        return observation

    async def _perform(self, index: int, step: Step, prefix: str = "") -> Observation:
        """`prefix` is given for a replacement, and begins the reason why that does not do."""
        observation = await self._player.perform(step)
        # After a step that failed too: a lost sign-in must not be reported as a bug.
        await self.engine.site.check_session(self.tab, observation)
        # A test's guard would stop it too, and no repair may teach it otherwise.
        stops = [e.request for e in observation.stops if e.matters or self.tab.owns(e.request.url)]
        if stops and self._repaired.writes and not prefix:
            raise _ReachedItsWrite
        if stops:
            sent = f"{stops[0].method} {route_path(stops[0].url)}"
            if self._repaired.writes:
                why = f"{prefix} a repair never uses a control that writes ({sent})."
                raise NotHealed(why, bug=False, step=index)
            raise self._bug(index, f"{prefix} it now tries to write ({sent})")
        if obstacle := step_failed(observation):
            raise self._bug(index, f"{prefix} {obstacle}")
        return observation

    async def _ask(
        self, index: int, error: str, eligible: list[RepairCandidate]
    ) -> RepairChoice | None:
        """The answer is checked here too, whatever the caller has done with `check`."""
        if self.pick is None or self._wait:
            return None

        def check(answer: RepairChoice) -> str | None:
            if answer.control is not None and answer.wait_seconds is not None:
                return "give a control or a wait, not both"
            if answer.control is not None and not 0 <= answer.control < len(eligible):
                return "that is none of the candidates"
            if answer.wait_seconds is not None:
                return limits.why_not_wait(self._repaired.steps, index, answer.wait_seconds)
            return None

        masker, page = self.engine.masker, self.tab.snapshot
        case = RepairCase(
            title=self.failing_test.scenario.title,
            steps=self._repaired.steps,
            failed=index,
            error=masker.text(f"{error}. The runner said: {self.failing_test.result.error}"),
            url=masker.text(page.url),
            candidates=[masker.record(each.control.locator()) for each in eligible],
            page=masker.text(page.contents.text or page.text).splitlines(),
            tried=[masker.text(each) for each in self.failing_test.tried],
            check=check,
        )
        answer = await self.pick(case)
        return None if answer is None or check(answer) else answer

    async def _wait_for_model(self, index: int, answer: RepairChoice) -> None:
        assert answer.wait_seconds is not None
        self._add_wait(index, answer.wait_seconds, "the model chose it")
        self.failing_test.can_retry = True
        await self._perform(index, _wait(answer.wait_seconds))

    def _add_wait(self, index: int, seconds: float, why: str) -> None:
        if refusal := limits.why_not_wait(self._repaired.steps, index, seconds):
            raise NotHealed(f"a wait might help, but {refusal}.", bug=False, step=index)
        self._wait = (index, seconds)
        self._changes.append(f"Step {index + 1}: it waits {seconds:g} s first; {why}.")

    def _repair(self) -> Repair:
        repaired, waited_at = self._repaired, None
        if self._wait:
            waited_at, seconds = self._wait
            repaired.steps.insert(waited_at, _wait(seconds))
            repaired.routes.insert(waited_at, repaired.routes[waited_at])
            if repaired.sightings:
                repaired.sightings.insert(waited_at, None)
        if why := limits.why_not_repair(self.failing_test.recording, repaired, waited_at):
            raise NotHealed(f"the repair was refused: {why}.", bug=False)
        if self.engine.masker.record(repaired).steps != repaired.steps:
            raise NotHealed("the repair would hold a secret.", bug=False)
        return Repair(self.engine.masker.record(repaired), tuple(self._changes), waited_at)

    def _fingerprint(self, index: int) -> ControlFingerprint | None:
        sightings = self.failing_test.recording.sightings
        return sightings[index] if sightings else None

    def _bug(self, index: int, evidence: str, answer: RepairChoice | None = None) -> NotHealed:
        said = f" The model says: {answer.reason}" if answer and answer.reason else ""
        return NotHealed(f"{evidence.strip()}.{said}", bug=True, step=index)


def _with_control(step: Step, control: Control) -> Step:
    locator = control.locator()
    return step.model_copy(update={"locator": locator, "target": locator.describe()})


def _wait(seconds: float) -> Step:
    return Step(action="wait", value=f"{seconds:g}")


def _finds_a_neighbour(step: Step, control: Control, found: list[RepairCandidate]) -> bool:
    """Whether a locator that goes by position now finds the control's neighbour."""
    assert step.locator is not None
    hops = query_for(step.locator).hops
    by_position = any(hop.by == "nth" or ":nth-" in hop.value for hop in hops)
    best = clear_choice(found)
    return by_position and bool(
        best and best.has_identifying_feature and not is_same_element(best.control, control)
    )
