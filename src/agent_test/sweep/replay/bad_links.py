"""Gives the finding of a missing page the link that leads there, if no walk has clicked it."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence

from agent_test.browser.tab import Tab
from agent_test.engine.site import Site
from agent_test.model.findings import Finding
from agent_test.model.patterns import same_page
from agent_test.model.proof import path_pattern
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Step, navigate
from agent_test.sweep.evidence import RouteScreenshots
from agent_test.sweep.links import is_harmless
from agent_test.sweep.replay.confirm import as_replayed
from agent_test.sweep.replay.gone_controls import picture_with_its_control
from agent_test.sweep.replay.playback import replay_steps, screenshot_after


async def with_their_links(
    results: Sequence[RouteResult],
    linked_from: Mapping[str, str | None],
    tab: Tab,
    site: Site,
    screenshots_of: Callable[[str], RouteScreenshots],
) -> AsyncIterator[RouteResult]:
    """Yields the results that it has changed. `linked_from` has an address for each route."""
    clicked = {f.id for each in results for f in each.findings if not _is_only_a_load(f)}
    for result in results:
        source, findings = linked_from.get(result.route), list(result.findings)
        for index, finding in enumerate(findings):
            is_due = finding.kind == "http-4xx" and finding.id not in clicked
            if is_due and source and MASK not in source and not site.is_out_of_time:
                clicked.add(finding.id)
                screenshots = screenshots_of(result.route)
                findings[index] = await _by_its_link(finding, source, tab, site, screenshots)
        if findings != result.findings:
            yield result.model_copy(update={"findings": findings})


def _is_only_a_load(finding: Finding) -> bool:
    """Whether its steps do no more than load the page that fails."""
    signal = finding.proof and finding.proof.signal
    is_of_the_page = not signal or signal.path == path_pattern(finding.url)
    return len(finding.steps) == 1 and is_of_the_page


async def _by_its_link(
    finding: Finding, source: str, tab: Tab, site: Site, screenshots: RouteScreenshots
) -> Finding:
    load, address = navigate(site.origin + source), finding.steps[0].target
    await replay_steps((load,), lambda _: False, tab, site)
    links = (each for each in tab.snapshot.controls if each.href and same_page(each.href, address))
    if link := next(filter(is_harmless, links), None):
        steps = (load, Step(action="click", locator=link.locator()))
        replay = await replay_steps(steps, lambda each: each.id == finding.id, tab, site)
        if replay.symptom:
            replay.picture = await screenshot_after(replay, tab, None)
            replay.picture = await picture_with_its_control(replay, tab, site)
            return site.masker.record(as_replayed(finding, replay, site, screenshots))
    elif not any(same_page(each, address) for each in tab.snapshot.hidden_links):
        return finding
    detail = f"{finding.detail}\nA link on {source} leads there."
    return finding.model_copy(update={"detail": detail})
