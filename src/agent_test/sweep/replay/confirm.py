"""Replays what a walk found, in a fresh context. A finding shows again, and not as a lead."""

from collections.abc import Container
from urllib.parse import urlsplit

from agent_test.browser.tab import Tab
from agent_test.checks.examine import examine
from agent_test.checks.symptom import Scene, Symptom
from agent_test.engine.player import Player
from agent_test.engine.site import Interrupted, Site
from agent_test.model.findings import REPLAY_PICTURE, Finding
from agent_test.model.steps import Steps, navigate
from agent_test.sweep.evidence import RouteScreenshots, UnconfirmedFinding
from agent_test.sweep.replay.control_runs import draws_late, first_showing
from agent_test.sweep.replay.gone_controls import picture_with_its_control
from agent_test.sweep.replay.minimize import minimize
from agent_test.sweep.replay.playback import SHORT_WAIT, Replay, replay_steps, screenshot_after
from agent_test.sweep.replay.proof import needs_consent, proof_of

_OF_A_REQUEST = ("http-4xx", "http-5xx")
_MAX_PARAMETERS = 6


async def confirm(
    candidate: UnconfirmedFinding,
    tab: Tab,
    site: Site,
    screenshots: RouteScreenshots | None = None,
    met: Container[str] = (),
) -> Finding | None:
    """The finding with steps that are known to show it, or None if none do.

    `met` has the ids of the walk's other findings, none of which is this one with another message.
    """
    misses: list[Replay] = []
    if finding := await _confirm(candidate, tab, site, screenshots, misses):
        return finding
    for replay in (each for each in misses if each.others):
        others = (each for each in replay.others if each.id not in met)
        if candidate.symptom and site.sweep.changing_errors.learn(
            candidate.symptom, others, replay.scenes[-1]
        ):
            return await _confirm(candidate, tab, site, screenshots, [])
    return None


def id_of(candidate: UnconfirmedFinding, site: Site) -> str:
    """Its id, by what is known by now of errors whose message changes."""
    if candidate.symptom is None:
        return candidate.finding.id
    return site.sweep.changing_errors.with_stable_id(candidate.symptom).id


async def _confirm(
    candidate: UnconfirmedFinding,
    tab: Tab,
    site: Site,
    screenshots: RouteScreenshots | None,
    misses: list[Replay],
) -> Finding | None:
    """Adds to `misses` each replay that did not show the candidate's symptom."""
    finding = candidate.finding.model_copy(update={"id": id_of(candidate, site)})
    if candidate.doubtful:
        return None
    steps = tuple(finding.steps)
    is_known = finding.id in site.sweep.confirmed

    async def attempt(steps: Steps) -> Replay | None:
        shown = None
        for _ in range(2):  # a page may crash between its last step and its picture
            replay = await replay_steps(steps, lambda symptom: symptom.id == finding.id, tab, site)
            if replay.symptom is None:
                misses.append(replay)
                break
            shown = replay
            if screenshots is None or replay.observations[-1].died:
                break
            replay.picture = await screenshot_after(replay, tab, replay.symptom.culprit)
            if replay.picture:
                break
        return shown

    if finding.kind == "accessibility":
        return finding
    in_doubt = candidate.symptom is not None and candidate.symptom.lead
    if in_doubt or not (is_known and len(steps) == 1):
        replay = await first_showing(candidate, attempt, misses, tab, site)
        if replay is None or (finding.kind == "blank-page" and await draws_late(tab)):
            return None
        if not is_known:
            replay = await minimize(replay, attempt, site.masker)
        if screenshots:
            replay.picture = await picture_with_its_control(replay, tab, site)
        finding = as_replayed(finding, replay, site, screenshots)
    of_page_load = bool(candidate.symptom and candidate.symptom.of_page_load)
    return await _assign_to_its_page(finding, tab, site, of_page_load=of_page_load)


def as_replayed(
    finding: Finding, replay: Replay, site: Site, screenshots: RouteScreenshots | None
) -> Finding:
    """The finding with the steps, the values and the picture of a replay that showed it."""
    symptom = replay.symptom
    assert symptom is not None
    changes: dict[str, object] = {
        "steps": list(replay.steps),
        "culprit": symptom.culprit,
        "expectation": symptom.expectation,
        "proof": proof_of(replay),
        "writes": needs_consent(replay),
        "screenshot": save_screenshot(finding, replay, screenshots),
    }
    if finding.source == "engine":
        changes |= {"title": symptom.title, "detail": symptom.detail, "url": symptom.url}
        # A fault that came late has no step of its own to judge its harm by.
        if replay.steps[-1].action != "wait":
            changes["severity"] = symptom.severity
        for check in site.checks:
            if any(each.id == symptom.id for each in check(replay.scenes[-1])):
                changes["source"] = f"check:{check.__name__}"
    return finding.model_copy(update=changes)


def save_screenshot(
    finding: Finding, replay: Replay, screenshots: RouteScreenshots | None
) -> str | None:
    if screenshots and (name := screenshots.save(REPLAY_PICTURE, finding.id, replay.picture)):
        return screenshots.path_of(name)
    return finding.screenshot


async def _assign_to_its_page(
    finding: Finding, tab: Tab, site: Site, *, of_page_load: bool
) -> Finding:
    """If loading its address is enough, the finding is that page's, whatever led there."""
    if not site.contains(finding.url):
        return finding
    route = site.patterns.pattern(finding.url)
    of_the_page = finding.kind in _OF_A_REQUEST and of_page_load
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
    replay = await replay_steps(
        (load, *SHORT_WAIT), lambda symptom: symptom.id == finding.id, tab, site
    )
    return replay.symptom is not None


async def _with_fewest_parameters(finding: Finding, tab: Tab, site: Site) -> Finding:
    """Names a failing page by the parameters that it takes to fail, however it was reached."""
    parts = urlsplit(finding.url)

    async def failure(query: list[str]) -> Symptom | None:
        load = navigate(parts._replace(query="&".join(query)).geturl())
        try:
            observation = await Player(tab, check_session=site.check_session).perform(load)
        except Interrupted:  # a confirmed finding must not be lost over its name
            observation = await tab.perform(load)
        symptoms = examine(Scene(observation, site.patterns.pattern, site.limits))
        return next((s for s in symptoms if s.kind == finding.kind and s.of_page_load), None)

    query = parts.query.split("&")
    if (symptom := await failure(query)) is None:
        return finding
    for parameter in query[:_MAX_PARAMETERS]:
        fewer = [each for each in query if each != parameter]
        still = await failure(fewer)
        if still and still.message == symptom.message:
            query, symptom = fewer, still
    return finding.model_copy(update={"id": symptom.id, "title": symptom.title})
