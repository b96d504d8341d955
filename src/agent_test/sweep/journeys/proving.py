"""Replays a journey between two plays of the direct way, which tell what changes by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent_test.browser.overload import load_factor
from agent_test.browser.tab import Tab
from agent_test.checks.journeys import TRIP_CHECKS
from agent_test.checks.journeys.differences import is_alike, is_one_place, is_set_alike
from agent_test.checks.journeys.trip import Played, TripCheck
from agent_test.checks.symptom import Symptom
from agent_test.engine.site import Interrupted, Site
from agent_test.model.findings import Finding
from agent_test.model.steps import Step, Steps, last_action
from agent_test.sweep.evidence import RouteScreenshots, finding_of, side_by_side
from agent_test.sweep.journeys.traveller import Suspicion, Traveller
from agent_test.sweep.replay.minimize import minimize
from agent_test.sweep.replay.playback import Replay, screenshot_after
from agent_test.sweep.replay.proof import needs_consent, proof_of
from agent_test.sweep.replay.verdict import ReplayVerdict, why_not_reached


def _settling(steps: Steps) -> Steps:
    """With time for a late drawing, which would otherwise pass for a difference."""
    if steps[-1].action == "wait":
        return steps
    return (*steps, Step(action="wait", value=f"{load_factor():.1f}"))


@dataclass
class _Trial:
    """One rule, with the plays of the direct way that it is held against."""

    traveller: Traveller
    site: Site
    check: TripCheck
    direct: Steps
    references: list[Played]
    picture: bytes | None = None  # of the direct way's end

    async def attempt(self, steps: Steps, wanted: str) -> Replay:
        """In a fresh context. The result has the symptom whose id is `wanted`, if that showed."""
        await self.site.reset(self.traveller.tab)
        replay = await self.traveller.play(_settling(steps))
        if not replay.obstacle:
            replay.symptom = self.symptom_in(replay, wanted)
        if replay.symptom:
            replay.picture = await screenshot_after(
                replay, self.traveller.tab, replay.symptom.culprit
            )
        return replay

    def symptom_in(self, replay: Replay, wanted: str) -> Symptom | None:
        trip = self.traveller.trip(replay.observations, *self.references)
        found = (replace(each, check=self.check.__name__) for each in self.check(trip))
        return next((each for each in found if each.id == wanted), None)

    async def run(self, steps: Steps, wanted: str) -> Replay:
        """The second direct play keeps what the journey has stored, as an app may on purpose."""
        traveller = self.traveller
        if not self.direct:
            return await self.attempt(steps, wanted)
        await self.site.reset(traveller.tab)
        first = await traveller.play(_settling(self.direct))
        if first.obstacle:
            return first
        self.references, self.picture = [first.observations], await traveller.tab.picture()
        replay = await self.attempt(steps, wanted)
        for keep_storage in (True, False) if replay.symptom else ():
            second = await traveller.play(_settling(self.direct), keep_storage=keep_storage)
            ends = [each.observations[-1].after for each in (first, second)]
            if not second.obstacle and is_set_alike(*ends):
                self.references.append(second.observations)
                return replace(replay, symptom=self.symptom_in(replay, wanted))
        return replace(replay, symptom=None)


async def prove(
    suspicion: Suspicion, route: str, tab: Tab, site: Site, screenshots: RouteScreenshots
) -> tuple[Finding, bool] | None:
    """The finding and whether it is only a lead, or None if it does not show again."""
    assert suspicion.check
    trial = _Trial(Traveller(tab, site), site, suspicion.check, suspicion.direct, [])
    wanted, steps = suspicion.symptom.id, suspicion.steps
    shown = await trial.run(steps, wanted)
    if shown.symptom is None:
        return None
    needed = [each for each in steps if each.manner or each.action == "release"]

    async def attempt(fewer: Steps) -> Replay | None:
        """Fewer steps must still be a detour to the same view, or the rule would not apply."""
        if not (_holds_in_order(fewer, suspicion.direct) and _holds_in_order(fewer, needed)):
            return None
        replay = await trial.attempt(fewer, wanted)
        is_the_same = is_alike(replay.observations[-1].after, shown.observations[-1].after)
        return replay if replay.symptom and not replay.symptom.lead and is_the_same else None

    replay = shown if shown.symptom.lead else await minimize(shown, attempt, site.masker)
    assert replay.symptom
    steps = replay.steps if steps[-1].action == "wait" else replay.steps[:-1]
    if not suspicion.direct:
        acting = next((i for i, each in enumerate(steps) if each.manner), last_action(steps))
        await trial.traveller.play(steps[:acting])
        trial.picture = await tab.picture()
    captions = "By the direct way" if suspicion.direct else "Before", "After the steps"
    picture = side_by_side(trial.picture, replay.picture, captions)
    name = screenshots.save("09-journey", wanted, picture)
    finding = finding_of(replay.symptom, route, steps, screenshots.path_of(name))
    changes = {
        "direct": list(suspicion.direct),
        "proof": proof_of(replay),
        "writes": needs_consent(replay),
    }
    return finding.model_copy(update=changes), replay.symptom.lead


def _holds_in_order(steps: Steps, part: Sequence[Step]) -> bool:
    rest = iter(steps)
    return all(each in rest for each in part)


async def judge_journey(finding: Finding, tab: Tab, site: Site) -> tuple[ReplayVerdict, Replay]:
    """As `judge`, for a finding that has a direct way."""
    assert finding.proof and finding.proof.check and finding.direct is not None
    check, wanted = TRIP_CHECKS[finding.proof.check], finding.proof.symptom or finding.id
    trial = _Trial(Traveller(tab, site), site, check, tuple(finding.direct), [])
    try:
        replay = await trial.run(tuple(finding.steps), wanted)
        if not (replay.symptom or replay.obstacle):
            replay = await trial.run(tuple(finding.steps), wanted)
    except Interrupted as error:
        return ReplayVerdict("not-reached", str(error)), Replay()
    if replay.symptom:
        return ReplayVerdict("present", replay.symptom.title), replay
    if doubt := why_not_reached(finding, replay):
        return ReplayVerdict("not-reached", f"{doubt}."), replay
    trip = trial.traveller.trip(replay.observations, *trial.references)
    if other := next(iter(check(trip)), None):
        return ReplayVerdict("only-a-lead", f"its steps now show this: {other.title}"), replay
    if not all(is_one_place(trip.page, each) for each in trip.references):
        return ReplayVerdict("not-reached", "its steps and the direct way end apart."), replay
    return ReplayVerdict("fixed", "its steps no longer show it."), replay
