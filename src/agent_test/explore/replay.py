"""Replays what a walk found, in a fresh context. Only what shows again is a finding."""

from functools import partial

from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene
from agent_test.core.findings import Finding
from agent_test.core.patterns import same_page
from agent_test.core.steps import Step, navigate
from agent_test.explore.evidence import Suspect
from agent_test.explore.moves import Steps
from agent_test.explore.position import Position, ways_to
from agent_test.explore.site import Interrupted, Site

# A fault of the page's own clock, such as a poll, may take a moment longer than the last step.
_A_MOMENT = (Step(action="wait", value="1.5"),)


async def confirm(suspect: Suspect, tab: Tab, site: Site) -> Finding | None:
    """The finding with steps that are known to show it, or None if none do."""
    finding = suspect.finding
    if suspect.doubtful:
        return None
    steps = tuple(finding.steps)
    elsewhere = site.holds(finding.url) and site.folder.pattern(finding.url) != finding.route
    # What merely loading another page shows is that page's fault, unless the link is broken.
    broken_link = finding.kind == "http-4xx" and finding.title.startswith("/")
    if elsewhere and not broken_link:
        load = (navigate(finding.url),)
        if await _shows(finding.id, load, tab, site):
            route = site.folder.pattern(finding.url)
            return finding.model_copy(update={"route": route, "routes": [route]})
    if finding.id in site.confirmed and not elsewhere and same_page(steps[0].target, finding.url):
        return finding
    for way in ways_to(steps, suspect.trail):
        if shown := await _shows(finding.id, way + _A_MOMENT, tab, site):
            return finding.model_copy(update={"steps": list(shown)})
    return None


async def _shows(finding_id: str, steps: Steps, tab: Tab, site: Site) -> Steps | None:
    """The steps up to the one at which the finding shows."""
    for _ in range(2):
        await site.reset(tab)
        position = Position(tab, partial(site.vet, tab))
        try:
            for count, step in enumerate(steps, 1):
                seen = await position.do(step)
                symptoms = examine(Scene(seen, site.folder.pattern, site.limits))
                if any(each.id == finding_id and not each.doubtful for each in symptoms):
                    return steps[:count]
                if seen.missed or seen.refused or seen.died or (seen.stopped and not seen.arrived):
                    break
            return None
        except Interrupted:
            continue
    return None
