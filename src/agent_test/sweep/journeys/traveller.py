"""Plays a journey in a tab, reads the view after each step, and holds it against its rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from agent_test.browser.inspection import find_targets, read_view
from agent_test.browser.tab import Tab
from agent_test.checks.journeys import AFTER_EACH_STEP
from agent_test.checks.journeys.differences import drop_counters, is_alike, is_set_alike
from agent_test.checks.journeys.trip import Played, Trip, TripCheck, control_of
from agent_test.checks.symptom import Scene, Symptom
from agent_test.engine.player import failed_or_write_stopped, step_failed
from agent_test.engine.site import Site
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.steps import Step, Steps
from agent_test.sweep.inspector import Inspector
from agent_test.sweep.journeys.itinerary import Expect, Journey, Look
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.replay.playback import Replay
from agent_test.sweep.step_log import StepLog

# The sweep's checks that need no direct way, and hold however a control was reached.
_ERRORS = ("js-error", "console-error", "http-5xx", "http-4xx", "error-screen", "blank-page")

_SHORT_WAY = 7  # steps; the start of a journey may be the direct way for another

DirectWays = dict[tuple[str, ...], Played | None]  # by `_key`; None if it cannot be taken


@dataclass(frozen=True)
class Suspicion:
    """What one journey showed. `check` is None for a symptom of the sweep's own checks."""

    symptom: Symptom
    steps: Steps
    check: TripCheck | None = None
    direct: Steps = ()


@dataclass
class _Log:
    """What is noted on the way, and judged when the tab is free for the direct ways."""

    expected: list[tuple[Expect, Played]] = field(default_factory=list)
    suspicions: list[Suspicion] = field(default_factory=list)


def _key(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(each.model_dump_json() for each in steps)


def _steps_of(played: Played) -> Steps:
    return tuple(each.step for each in played)


def _is_in_the_way(observation: Observation) -> Obstacle | None:
    if (control := control_of(observation)) and control.disabled:
        return Obstacle("disabled", "it is disabled")
    is_meant = observation.step.manner == "held" or observation.step.action in ("release", "wait")
    return step_failed(observation) if is_meant else failed_or_write_stopped(observation)


class Traveller:
    """One tab's part in the journeys. Its methods raise Interrupted."""

    def __init__(self, tab: Tab, site: Site, log: StepLog | None = None) -> None:
        self.tab = tab
        self._site = site
        self._navigator = Navigator(tab, site, judges=False, log=log)

    def trip(self, seen: Played, *direct: Played) -> Trip:
        return Trip(seen, direct, self._site.patterns.pattern)

    async def play(self, steps: Steps, *, keep_storage: bool = False) -> Replay:
        """Reads the view after each step."""
        replay = Replay()

        async def note(index: int, observation: Observation) -> None:
            await self._read_view(observation)
            replay.scenes.append(self._navigator.scene(observation))
            if self.tab.strict and replay.strict_from is None:
                replay.strict_from = index

        trace = await self._navigator.follow(
            steps, keep_storage=keep_storage, stop_at=[_is_in_the_way], after=note
        )
        if trace.obstacle:
            replay.obstacle = replace(trace.obstacle, message=trace.failure or "")
        replay.dismissed = list(self.tab.dismissed)
        return replay

    async def make(self, journey: Journey, look: Look, known: DirectWays) -> list[Suspicion]:
        """`known` has the ways that the route's journeys have taken, and gets this one's."""
        log, seen = _Log(), list[Observation]()

        def steps() -> Iterator[Step]:
            for item in journey.itinerary(look):
                if isinstance(item, Expect):
                    log.expected.append((item, tuple(seen)))
                else:
                    yield item

        async def perform(index: int, step: Step) -> Observation:
            observation = await self._navigator.perform(step)
            if step.action == "navigate":
                seen.clear()
            if step.action == "click" and any(each.step.action == "resize" for each in seen):
                inspector = Inspector(self.tab, self._navigator.scene, audits=False)
                observation = await inspector.complete(observation)  # no sweep has tried it
            await self._read_view(observation)
            if index == 0 and journey.needs_targets:
                look.targets = await find_targets(self.tab)
            return observation

        async def has_broken(_: int, observation: Observation) -> bool:
            if _is_in_the_way(observation) and not observation.died:
                return True
            seen.append(observation)
            look.pages = [each.after for each in seen]
            if len(seen) <= _SHORT_WAY and not observation.step.manner:
                known.setdefault(_key(_steps_of(seen)), tuple(seen))
            return self._note_symptoms(self._navigator.scene(observation), seen, log)

        await self._navigator.play(steps(), perform=perform, after=has_broken)
        for expect, played in log.expected:
            if suspicion := await self._judge(expect, played, known):
                return [suspicion, *log.suspicions]  # what follows a fault may only come of it
        return log.suspicions

    async def _read_view(self, observation: Observation) -> None:
        if not (observation.obstacle or observation.died):
            await read_view(self.tab, observation.after)
        if observation.step.action == "wait" and observation.after is not observation.before:
            drop_counters(observation.after, observation.before)

    def _note_symptoms(self, scene: Scene, seen: Played, log: _Log) -> bool:
        """Whether the page is broken by now."""
        steps = _steps_of(seen)
        if len(seen) == 1:
            return False  # the sweep has judged the load
        for check in AFTER_EACH_STEP:
            log.suspicions += [Suspicion(each, steps, check) for each in check(self.trip(seen))]
        if any(each.stopped for each in seen):
            return False
        kinds = (*_ERRORS, "dead-control") if scene.seen.after.flaws else _ERRORS
        errors = [each for each in self._site.symptoms_in(scene) if each.kind in kinds]
        if any(each.manner == "held" for each in steps):
            errors = [each.as_lead("It came while the run held a reply back.") for each in errors]
        log.suspicions += [Suspicion(each, steps) for each in errors]
        return any(each.severity != "minor" and not each.lead for each in errors)

    async def _judge(self, expect: Expect, seen: Played, known: DirectWays) -> Suspicion | None:
        steps, page = _steps_of(seen), seen[-1].after
        if not expect.ways:
            symptom = next(iter(expect.check(self.trip(seen))), None)
            return Suspicion(symptom, steps, expect.check) if symptom else None
        found: list[tuple[bool, Suspicion | None]] = []
        for way in expect.ways:
            if way == steps or (direct := await self._direct(way, known)) is None:
                continue
            symptom = next(iter(expect.check(self.trip(seen, direct))), None)
            is_comparable = is_set_alike(page, direct[-1].after)
            if symptom is None and is_comparable:
                return None
            suspicion = Suspicion(symptom, steps, expect.check, way) if symptom else None
            found.append((is_comparable, suspicion))
        _, suspicion = max(found, key=lambda each: each[0], default=(False, None))
        for edge in expect.setters if suspicion else ():
            once, twice = [
                await self._direct(e, known) for e in (edge.way, (*edge.way, *edge.steps))
            ]
            if once and twice and not is_alike(once[-1].after, twice[-1].after):
                return None
        return suspicion

    async def _direct(self, way: Sequence[Step], known: DirectWays) -> Played | None:
        if (key := _key(way)) not in known:
            replay = await self.play(tuple(way))
            known[key] = None if replay.obstacle else replay.observations
        return known[key]
