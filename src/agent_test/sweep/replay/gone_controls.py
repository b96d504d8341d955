"""Pictures a control that is gone once it has been used, such as a link or a menu's item."""

from agent_test.browser.tab import Tab
from agent_test.engine.site import Site
from agent_test.model.steps import last_action
from agent_test.sweep.evidence import side_by_side
from agent_test.sweep.replay.playback import Replay, outline, replay_steps
from agent_test.sweep.replay.proof import needs_consent


async def picture_with_its_control(replay: Replay, tab: Tab, site: Site) -> bytes | None:
    """A broken link on the page that holds it, or another control beside what came of it.

    Where the replay's own picture has an outline, or the control cannot be shown, it is that one.
    """
    steps, symptom = replay.steps, replay.symptom
    last = last_action(steps)
    if not (replay.picture and symptom and steps[last].locator) or site.is_out_of_time:
        return replay.picture
    is_a_broken_link = symptom.kind == "http-4xx" and symptom.of_page_load
    if (replay.is_marked and not is_a_broken_link) or needs_consent(replay):
        return replay.picture
    way = await replay_steps(steps[:last], lambda _: False, tab, site)
    if way.obstacle or not await outline(steps[last], tab) or not (before := await tab.picture()):
        return replay.picture
    if is_a_broken_link:
        return before
    return side_by_side(before, replay.picture, ("Before the last step", "After it"))
