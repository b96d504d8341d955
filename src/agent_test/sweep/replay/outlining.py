"""Pictures with the culprit outlined, for what no confirming replay has taken one of.

The walk's own tab cannot take them: an outline scrolls and changes the page that it goes on with.
"""

from agent_test.browser.tab import Tab
from agent_test.model.findings import Finding
from agent_test.sweep.replay.confirm import save_screenshot
from agent_test.sweep.replay.playback import replay_steps, screenshot_after
from agent_test.sweep.walk import Walk


async def outline_new(walk: Walk, tab: Tab) -> None:
    """Each lead and each accessibility rule is played once in a run, on the first route it has."""
    site, evidence = walk.site, walk.evidence
    for finding in (*evidence.leads.values(), *evidence.accepted):
        has_culprit = finding.culprit or (finding.steps and finding.steps[-1].locator)
        if has_culprit and finding.id not in site.sweep.outlined and not site.is_out_of_time:
            site.sweep.outlined.add(finding.id)
            await _outline(finding, walk, tab)


async def _outline(finding: Finding, walk: Walk, tab: Tab) -> None:
    """Keeps the walk's picture if the steps lead elsewhere this time."""
    replay = await replay_steps(tuple(finding.steps), lambda s: s.id == finding.id, tab, walk.site)
    if replay.obstacle or not (replay.leads or finding.kind == "accessibility"):
        return
    culprit = replay.leads[-1].culprit if replay.leads else finding.culprit
    replay.picture = await screenshot_after(replay, tab, culprit)
    if replay.is_marked:
        finding.screenshot = save_screenshot(finding, replay, walk.screenshots)
