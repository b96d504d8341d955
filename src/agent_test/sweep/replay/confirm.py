"""Replays what a walk found, in a fresh context. Only what shows again is a finding."""

from collections.abc import Container
from urllib.parse import urlsplit

from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene, Symptom
from agent_test.engine.player import Player
from agent_test.engine.site import Site
from agent_test.model.findings import Finding
from agent_test.model.steps import navigate
from agent_test.sweep.evidence import RouteScreenshots, UnconfirmedFinding
from agent_test.sweep.gestures import Steps
from agent_test.sweep.navigator import ways_to
from agent_test.sweep.replay.minimize import cut
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay, replay_steps, screenshot_after
from agent_test.sweep.replay.proof import proof_of

_OF_A_REQUEST = ("http-4xx", "http-5xx")
_MOST_PARAMETERS = 6


async def confirm(
    suspect: UnconfirmedFinding,
    tab: Tab,
    site: Site,
    route_screenshots: RouteScreenshots | None = None,
    met: Container[str] = (),
) -> Finding | None:
    """The finding with steps that are known to show it, or None if none do.

    `met` has the ids of the walk's other suspects, none of which is this one in other words.
    """
    misses: list[Replay] = []
    if finding := await _confirm(suspect, tab, site, route_screenshots, misses):
        return finding
    for take in misses:
        others = (each for each in take.others if each.id not in met)
        if suspect.symptom and site.changing_errors.learn(suspect.symptom, others, take.scenes[-1]):
            return await _confirm(suspect, tab, site, route_screenshots, [])
    return None


def id_of(suspect: UnconfirmedFinding, site: Site) -> str:
    """Its id, by what is known by now of errors whose message changes."""
    symptom = suspect.symptom
    return site.changing_errors.steadied(symptom).id if symptom else suspect.finding.id


async def _confirm(
    suspect: UnconfirmedFinding,
    tab: Tab,
    site: Site,
    route_screenshots: RouteScreenshots | None,
    misses: list[Replay],
) -> Finding | None:
    """Adds to `misses` each take that showed other symptoms, and not the suspect's."""
    finding = suspect.finding.model_copy(update={"id": id_of(suspect, site)})
    if suspect.doubtful:
        return None
    steps = tuple(finding.steps)
    is_known = finding.id in site.confirmed

    async def attempt(steps: Steps) -> Replay | None:
        shown = None
        for _ in range(2):  # a page may crash between its last step and its picture
            take = await replay_steps(steps, lambda symptom: symptom.id == finding.id, tab, site)
            if take.symptom is None:
                misses.extend([take] if take.others else [])
                break
            shown = take
            if route_screenshots is None or take.observations[-1].died:
                break
            take.picture = await screenshot_after(take, tab, take.symptom.culprit)
            if take.picture:
                break
        return shown

    if finding.kind == "accessibility":
        return finding
    if not (is_known and len(steps) == 1):
        for way in ways_to(steps, suspect.trail):
            if take := await attempt(way + SHORT_WAIT):
                break
        else:
            return None
        finding = as_shown(
            finding,
            take if is_known else await cut(take, attempt, site.masker),
            site,
            route_screenshots,
        )
    return await _trace_to_its_page(finding, tab, site)


def as_shown(
    finding: Finding, take: Replay, site: Site, route_screenshots: RouteScreenshots | None
) -> Finding:
    """The finding with the steps, the values and the picture of a take that showed it."""
    symptom = take.symptom
    assert symptom is not None
    changes: dict[str, object] = {
        "steps": list(take.steps),
        "culprit": symptom.culprit,
        "expectation": symptom.expectation,
        "proof": proof_of(take),
        "screenshot": keep_picture(finding, take, route_screenshots),
    }
    if finding.source == "engine":
        changes |= {"title": symptom.title, "detail": symptom.detail, "url": symptom.url}
        for check in site.checks:
            if any(each.id == symptom.id for each in check(take.scenes[-1])):
                changes["source"] = f"check:{check.__name__}"
    return finding.model_copy(update=changes)


def keep_picture(
    finding: Finding, take: Replay, route_screenshots: RouteScreenshots | None
) -> str | None:
    name = (
        route_screenshots.save("08-finding", finding.id, take.picture)
        if route_screenshots
        else None
    )
    return route_screenshots.path_of(name) if route_screenshots and name else finding.screenshot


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
    if of_the_page or await _shows_on_loading(finding, tab, site):
        return finding.model_copy(update={"route": route, "routes": [route]})
    return finding


async def _shows_on_loading(finding: Finding, tab: Tab, site: Site) -> bool:
    load = navigate(finding.url)
    if finding.proof and [step for step in finding.steps if step.action != "wait"] == [load]:
        return True
    take = await replay_steps(
        (load, *SHORT_WAIT), lambda symptom: symptom.id == finding.id, tab, site
    )
    return take.symptom is not None


async def _with_fewest_parameters(finding: Finding, tab: Tab, site: Site) -> Finding:
    """Names a failing page by the parameters that it takes to fail, however it was reached."""
    parts = urlsplit(finding.url)

    async def failure(query: list[str]) -> Symptom | None:
        load = navigate(parts._replace(query="&".join(query)).geturl())
        seen = await Player(tab, check_session=site.vet).load(load)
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
