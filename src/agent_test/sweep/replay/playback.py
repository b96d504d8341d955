"""Plays a finding's steps in a fresh browser context, and runs the checks after each."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.checks.symptom import Scene, Symptom
from agent_test.engine.player import failed_or_write_stopped
from agent_test.engine.site import Interrupted, Site
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.obstacles import Obstacle
from agent_test.model.steps import Locator, Step, Steps
from agent_test.sweep.navigator import Navigator

# A fault on the page's own timer, such as a poll, may come a moment after the last step.
SHORT_WAIT = (Step(action="wait", value="1.5"),)
_ATTEMPTS = 2


@dataclass
class Replay:
    """What came of some steps, up to the one that showed the wanted symptom or met an obstacle."""

    scenes: list[Scene] = field(default_factory=list)
    symptom: Symptom | None = None
    others: list[Symptom] = field(default_factory=list)  # symptoms that were not looked for
    leads: list[Symptom] = field(default_factory=list)  # the wanted one, without a second reason
    obstacle: Obstacle | None = None  # its message names the step
    strict_from: int | None = None  # the index of the first step that used a destructive control
    dismissed: list[Locator] = field(default_factory=list)  # buttons that closed cookie notices
    picture: bytes | None = None
    is_marked: bool = False  # whether its picture has an outline

    @property
    def observations(self) -> list[Observation]:
        return [scene.seen for scene in self.scenes]

    @property
    def steps(self) -> Steps:
        return tuple(scene.seen.step for scene in self.scenes)


async def replay_steps(
    steps: Steps, wanted: Callable[[Symptom], bool], tab: Tab, site: Site, *, audits: bool = False
) -> Replay:
    """Starts over once if the sign-in or the app is lost on the way."""
    for _ in range(_ATTEMPTS):
        await site.reset(tab)
        try:
            return await _replay(steps, wanted, Navigator(tab, site, audits=audits), site)
        except Interrupted:
            continue
    return Replay(obstacle=Obstacle("interrupted", "the sign-in was lost, or the app went away"))


async def _replay(
    steps: Steps, wanted: Callable[[Symptom], bool], navigator: Navigator, site: Site
) -> Replay:
    replay = Replay()

    async def shows_the_symptom(index: int, observation: Observation) -> bool:
        replay.scenes.append(scene := navigator.scene(observation))
        if navigator.tab.strict and replay.strict_from is None:
            replay.strict_from = index
        symptoms = site.symptoms_in(scene)
        sure = [each for each in symptoms if not (each.doubtful or each.lead)]
        replay.leads += [each for each in symptoms if each.lead and wanted(each)]
        replay.symptom = next(filter(wanted, sure), None)
        replay.others += [] if replay.symptom else sure
        return replay.symptom is not None

    trace = await navigator.follow(
        steps, stop_at=[failed_or_write_stopped], after=shows_the_symptom
    )
    if trace.obstacle:
        where = f"step {len(trace.steps)} ({trace.steps[-1].describe()})"
        replay.obstacle = replace(trace.obstacle, message=f"{where}: {trace.obstacle}")
    replay.dismissed = list(navigator.tab.dismissed)
    return replay


async def screenshot_after(replay: Replay, tab: Tab, culprit: str | None) -> bytes | None:
    """The page as the replay left it, with the culprit or else the last control outlined."""
    if not replay.scenes or replay.scenes[-1].seen.died:
        return None
    last = replay.scenes[-1].last_action.step
    replay.is_marked = await outline(last, tab, culprit)
    return await tab.picture()


async def outline(step: Step, tab: Tab, culprit: str | None = None) -> bool:
    """Outlines the culprit or else the step's control. False if the page shows neither."""
    control = locate(step, tab.snapshot)
    mark = read_script("mark")
    frame = control.frame if control else None
    for selector, where in ((culprit, None), (culprit, frame), (control and control.css, frame)):
        if selector and await tab.evaluate(mark, [selector], where):
            return True
    return False
