"""Adds to an observation what the checks need, and tries again before a control is blamed."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from agent_test.browser.inspection import audit, find_cover, inspect
from agent_test.browser.overload import load_factor
from agent_test.browser.tab import Tab
from agent_test.checks.controls import does_something, lets_dialogs_close, no_layer_covers_the_page
from agent_test.checks.symptom import Scene
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.steps import Step

_RETRY_DELAY_SECONDS = 0.6
_FADE_WAIT = Step(action="wait", value="0.8")


class Inspector:
    """Runs the page scripts that find flaws, and repeats a click that seemed to do nothing."""

    def __init__(self, tab: Tab, scene: Callable[[Observation], Scene], *, audits: bool) -> None:
        self._tab = tab
        self._scene = scene
        self._audits = audits
        self._measured: set[int] = set()

    async def complete(self, observation: Observation) -> Observation:
        step = observation.step
        if observation.obstacle and observation.obstacle.code == "covered" and step.locator:
            cover = await find_cover(self._tab, step.locator.frame)
            return replace(observation, after=replace(observation.after, flaws=cover))
        if observation.obstacle or observation.died or not observation.after.is_html:
            return observation
        await self._inspect(observation)
        if self._audits and step.action == "navigate":
            await audit(self._tab, observation.after)
        scene = self._scene(observation)
        if any(not each.lead for each in does_something(scene)):
            return await self._click_again(observation)
        if any(lets_dialogs_close(scene)):
            return await self._followed_by(
                observation, await self._tab.perform(Step(action="click-backdrop"))
            )
        if any(no_layer_covers_the_page(scene)):  # it may be fading out
            return await self._followed_by(observation, await self._tab.perform(_FADE_WAIT))
        return observation

    async def _inspect(self, observation: Observation) -> None:
        key = _layout_key(observation.after)
        await inspect(self._tab, observation, layout=key not in self._measured)
        if not observation.stopped:
            self._measured.add(key)

    async def _click_again(self, observation: Observation) -> Observation:
        """The first click may have come before the page's script was ready, or may act late."""
        await asyncio.sleep(_RETRY_DELAY_SECONDS * load_factor())
        again = await self._tab.perform(observation.step)
        if not (again.obstacle or again.died):
            await self._inspect(again)
        known = {each.url for old in self._scene(observation).earlier for each in old.exchanges}
        polls = [each for each in again.exchanges if each.url in known and each.status == 200]
        if any(does_something(self._scene(again))) or (
            polls == again.exchanges and any(does_something(self._scene(_without_requests(again))))
        ):
            return replace(
                _without_requests(again), before=observation.before, picture=observation.picture
            )
        again.after.flaws = [each for each in again.after.flaws if each.rule != "idle"]
        refusal = again.obstacle if again.refused else None
        return replace(
            again, before=observation.before, obstacle=refusal, picture=observation.picture
        )

    async def _followed_by(self, observation: Observation, later: Observation) -> Observation:
        if not later.died:
            await self._inspect(later)
        return replace(
            observation,
            after=later.after,
            died=later.died,
            throttled=later.throttled,
            exchanges=observation.exchanges + later.exchanges,
            complaints=observation.complaints + later.complaints,
            stops=observation.stops + later.stops,
            native=observation.native + later.native,
        )


def _without_requests(observation: Observation) -> Observation:
    return replace(observation, exchanges=[])


def _layout_key(page: Snapshot) -> int:
    """Alike for as long as the page's layout can be taken to be the same."""
    shapes = frozenset(control.shape for control in page.controls)
    size = round(page.text_length**0.5 / 2)
    return hash((page.url, shapes, size, *page.overlays, *page.headings))
