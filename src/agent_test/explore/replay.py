"""Replays what a walk found, in a fresh context. Only what shows again is a finding."""

from urllib.parse import urlsplit

from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene, Symptom
from agent_test.core.findings import Finding
from agent_test.core.steps import Step, navigate
from agent_test.explore.evidence import Album, Suspect
from agent_test.explore.gestures import Steps
from agent_test.explore.position import Position, ways_to
from agent_test.explore.site import Interrupted, Site

# A fault of the page's own clock, such as a poll, may take a moment longer than the last step.
_A_MOMENT = (Step(action="wait", value="1.5"),)
_OF_A_REQUEST = ("http-4xx", "http-5xx")
_MAY_COME_LATE = ("js-error", "console-error", "http-4xx", "http-5xx", "request-failed")
_MOST_PARAMETERS = 6


async def confirm(
    suspect: Suspect, tab: Tab, site: Site, album: Album | None = None
) -> Finding | None:
    """The finding with steps that are known to show it, or None if none do."""
    finding = suspect.finding
    if suspect.doubtful:
        return None
    steps = tuple(finding.steps)
    if not (finding.id in site.confirmed and len(steps) == 1):
        for way in ways_to(steps, suspect.trail):
            if shown := await _shows(finding.id, way + _A_MOMENT, tab, site):
                break
        else:
            return None
        # What comes late may have been on its way before the last step was taken.
        while (
            finding.kind in _MAY_COME_LATE
            and finding.title[0] != "/"
            and len(shown) > 1
            and shown[-1].action != "wait"
        ):
            if not (fewer := await _shows(finding.id, shown[:-1] + _A_MOMENT, tab, site)):
                break
            shown = fewer
        finding = finding.model_copy(update={"steps": list(shown)})
    return await _trace_to_its_page(finding, tab, site)


async def _trace_to_its_page(finding: Finding, tab: Tab, site: Site) -> Finding:
    """If loading its address is enough, the finding is that page's, whatever led there."""
    if not site.holds(finding.url):
        return finding
    route = site.folder.pattern(finding.url)
    of_the_page = finding.kind in _OF_A_REQUEST and finding.title.startswith("/")
    if of_the_page and urlsplit(finding.url).query:
        finding = await _with_fewest_parameters(finding, tab, site)
    if route == finding.route or (of_the_page and finding.kind == "http-4xx"):
        return finding  # a broken link is the fault of the page that has it
    if of_the_page or await _shows(finding.id, (navigate(finding.url), *_A_MOMENT), tab, site):
        return finding.model_copy(update={"route": route, "routes": [route]})
    return finding


async def _with_fewest_parameters(finding: Finding, tab: Tab, site: Site) -> Finding:
    """Names a failing page by the parameters that it takes to fail, however it was reached."""
    parts = urlsplit(finding.url)

    async def failure(query: list[str]) -> Symptom | None:
        seen = await tab.perform(navigate(parts._replace(query="&".join(query)).geturl()))
        symptoms = examine(Scene(seen, site.folder.pattern, site.limits))
        return next((s for s in symptoms if s.kind == finding.kind and s.title[0] == "/"), None)

    query = parts.query.split("&")
    if (symptom := await failure(query)) is None:
        return finding
    for parameter in query[:_MOST_PARAMETERS]:
        fewer = [each for each in query if each != parameter]
        still = await failure(fewer)
        if still and still.message == symptom.message:
            query, symptom = fewer, still
    return finding.model_copy(update={"id": symptom.id, "title": symptom.title})


async def _shows(finding_id: str, steps: Steps, tab: Tab, site: Site) -> Steps | None:
    """The steps up to the one at which the finding shows."""
    for _ in range(2):
        await site.reset(tab)
        position = Position(tab, site)
        try:
            for count, step in enumerate(steps, 1):
                seen = await position.do(step)
                symptoms = examine(position.scene(seen), site.checks)
                if any(
                    each.id == finding_id and not (each.doubtful or each.lead) for each in symptoms
                ):
                    return steps[:count]
                if seen.missed or seen.refused or seen.died or (seen.stopped and not seen.arrived):
                    break
            return None
        except Interrupted:
            continue
    return None
