"""Adds to an observation what the checks need, and tries again before a control is blamed."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from agent_test.browser.inspection import audit, cover_of, inspect
from agent_test.browser.overload import strain
from agent_test.browser.tab import Tab
from agent_test.checks.controls import does_something, leaves_no_veil, lets_dialogs_close
from agent_test.checks.symptom import Scene
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.steps import Step

_SECOND_THOUGHTS_SECONDS = 0.6
_GLANCE = Step(action="wait", value="0.8")


class Inspector:
    def __init__(self, tab: Tab, scene: Callable[[Observation], Scene], *, audits: bool) -> None:
        self._tab = tab
        self._scene = scene
        self._audits = audits
        self._measured: set[int] = set()

    async def complete(self, seen: Observation) -> Observation:
        step = seen.step
        if seen.obstacle and seen.obstacle.code == "covered" and step.locator:
            cover = await cover_of(self._tab, step.locator.frame)
            return replace(seen, after=replace(seen.after, flaws=cover))
        if seen.obstacle or seen.died or not seen.after.is_html:
            return seen
        await self._inspect(seen)
        if self._audits and step.action == "navigate":
            await audit(self._tab, seen.after)
        scene = self._scene(seen)
        if any(not each.lead for each in does_something(scene)):
            return await self._click_again(seen)
        if any(lets_dialogs_close(scene)):
            return await self._then(seen, await self._tab.perform(Step(action="click-backdrop")))
        if any(leaves_no_veil(scene)):  # it may be fading out
            return await self._then(seen, await self._tab.perform(_GLANCE))
        return seen

    async def _inspect(self, seen: Observation) -> None:
        build = _build_of(seen.after)
        await inspect(self._tab, seen, layout=build not in self._measured)
        if not seen.stopped:
            self._measured.add(build)

    async def _click_again(self, seen: Observation) -> Observation:
        """The first click may have come before the page's script was ready, or may act late."""
        await asyncio.sleep(_SECOND_THOUGHTS_SECONDS * strain())
        again = await self._tab.perform(seen.step)
        if not (again.obstacle or again.died):
            await self._inspect(again)
        known = {each.url for old in self._scene(seen).earlier for each in old.exchanges}
        polls = [each for each in again.exchanges if each.url in known and each.status == 200]
        if any(does_something(self._scene(again))) or (
            polls == again.exchanges and any(does_something(self._scene(_without_requests(again))))
        ):
            return replace(_without_requests(again), before=seen.before, picture=seen.picture)
        again.after.flaws = [each for each in again.after.flaws if each.rule != "idle"]
        refusal = again.obstacle if again.refused else None
        return replace(again, before=seen.before, obstacle=refusal, picture=seen.picture)

    async def _then(self, seen: Observation, later: Observation) -> Observation:
        if not later.died:
            await self._inspect(later)
        return replace(
            seen,
            after=later.after,
            died=later.died,
            throttled=later.throttled,
            exchanges=seen.exchanges + later.exchanges,
            complaints=seen.complaints + later.complaints,
            stops=seen.stops + later.stops,
            native=seen.native + later.native,
        )


def _without_requests(seen: Observation) -> Observation:
    return replace(seen, exchanges=[])


def _build_of(page: Snapshot) -> int:
    """Alike for as long as the page's layout can be taken to be the same."""
    shapes = frozenset(control.shape for control in page.controls)
    size = round(page.text_length**0.5 / 2)
    return hash((page.url, shapes, size, *page.overlays, *page.headings))
