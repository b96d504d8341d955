"""Takes steps again from a fresh context, and keeps what each brought about."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene, Symptom
from agent_test.engine.site import Interrupted, Site
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.steps import Locator, Step
from agent_test.sweep.gestures import Steps
from agent_test.sweep.navigator import Navigator

# A fault of the page's own clock, such as a poll, may take a moment longer than the last step.
A_MOMENT = (Step(action="wait", value="1.5"),)


@dataclass
class Take:
    """It ends at the step that showed the wanted symptom, or that could not be taken."""

    scenes: list[Scene] = field(default_factory=list)
    symptom: Symptom | None = None
    others: list[Symptom] = field(default_factory=list)
    obstacle: str | None = None
    strict_from: int | None = None
    dismissed: list[Locator] = field(default_factory=list)
    picture: bytes | None = None

    @property
    def observations(self) -> list[Observation]:
        return [scene.seen for scene in self.scenes]

    @property
    def steps(self) -> Steps:
        return tuple(scene.seen.step for scene in self.scenes)


async def retake(
    steps: Steps, wanted: Callable[[Symptom], bool], tab: Tab, site: Site, *, audits: bool = False
) -> Take:
    for _ in range(2):
        await site.reset(tab)
        try:
            return await _take(steps, wanted, Navigator(tab, site, audits=audits), site)
        except Interrupted:
            continue
    return Take(obstacle="the sign-in was lost, or the app went away")


async def _take(
    steps: Steps, wanted: Callable[[Symptom], bool], navigator: Navigator, site: Site
) -> Take:
    take = Take()
    for index, step in enumerate(steps):
        seen = await navigator.do(step, onward=index > 0)
        take.scenes.append(scene := navigator.scene(seen))
        if navigator.tab.strict and take.strict_from is None:
            take.strict_from = index
        symptoms = map(site.changing_errors.steadied, examine(scene, site.checks))
        sure = [each for each in symptoms if not (each.doubtful or each.lead)]
        take.symptom = next(filter(wanted, sure), None)
        if take.symptom:
            break
        take.others += sure
        if why := obstacle_in(seen):
            take.obstacle = f"step {index + 1} ({step.describe()}): {why}"
            break
    take.dismissed = list(navigator.tab.dismissed)
    return take


def obstacle_in(seen: Observation) -> str | None:
    if seen.died:
        return f"the page has {seen.died}"
    if seen.stopped and not seen.arrived:
        request = seen.stopped[0].request
        return f"{request.method} {request.url.partition('?')[0]} was stopped as a write"
    return seen.missed or seen.refused


async def photograph(take: Take, tab: Tab, culprit: str | None) -> bytes | None:
    """The page as the take left it. With no culprit, the control that was used last is outlined."""
    if not take.scenes or take.scenes[-1].seen.died:
        return None
    last = next(seen for seen in reversed(take.observations) if seen.step.action != "wait")
    control = locate(last.step, tab.snapshot)
    mark = read_script("mark")
    frame = control.frame if control else None
    for selector, where in ((culprit, None), (culprit, frame), (control and control.css, frame)):
        if selector and await tab.evaluate(mark, [selector], where):
            break
    return await tab.picture()
