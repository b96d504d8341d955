"""Takes the steps of a widget's trial, and loads only the pages that it has to act on or meet."""

from agent_test.checks.symptom import Scene
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step
from agent_test.sweep.gestures import Steps
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.page_cache import PageCache, PendingLoad, is_plain_load, only_led_away


class RealLoadsNeeded(Exception):
    """Only real loads can tell what the trial's steps do, so it has to begin again."""


class TrialRunner:
    def __init__(self, navigator: Navigator, pages: PageCache | None) -> None:
        self._navigator = navigator
        self._pages = pages
        self._ahead: tuple[PendingLoad, Observation] | None = None  # of the tab, on a recalled page
        self._has_crossed = False  # the last step is not in the tab's history

    @property
    def page(self) -> Snapshot:
        return self._ahead[1].after if self._ahead else self._navigator.tab.snapshot

    async def start(self, way: Steps) -> bool:
        return bool(self._recall(PendingLoad.into(way[0].target))) or await self._navigator.follow(
            way, quick=True
        )

    async def do(self, step: Step) -> Scene:
        navigator, pages, page = self._navigator, self._pages, self.page
        if pages is None:
            return navigator.scene(await navigator.do(step))
        if step.action == "back" and self._has_crossed:
            raise RealLoadsNeeded
        self._has_crossed = False
        url = pages.target_of(page, step)
        if url and self._ahead:
            last, arrival = self._ahead
            return await self._cross(PendingLoad(url, step, page, (*last.earlier, arrival)))
        if url and navigator.may_spare_loads:
            return await self._cross(navigator.pending_load(url, step, page))
        await self._catch_up()

        def is_known(url: str) -> bool:
            return route_path(url) == route_path(page.url) and pages.has(url, picture=False)

        seen = await navigator.do(step, hold=is_known)
        if not seen.held:
            return navigator.scene(seen)
        if not only_led_away(seen):
            raise RealLoadsNeeded
        return await self._cross(
            navigator.pending_load(seen.held, step, seen.before, typed=seen.typed)
        )

    def may_go_back(self, last: Observation) -> bool:
        """Whether the last step has added to the history, as far as can be told."""
        return self._has_crossed or last.after.history_index > last.before.history_index

    async def picture(self) -> bytes | None:
        await self._catch_up()
        return await self._navigator.tab.picture()

    def _recall(self, pending_load: PendingLoad) -> Observation | None:
        seen = self._pages.recall(pending_load, picture=False) if self._pages else None
        self._ahead = (pending_load, seen) if seen else None
        return seen

    async def _cross(self, pending_load: PendingLoad) -> Scene:
        seen = self._recall(pending_load) or await self._navigator.finish(pending_load)
        if not (is_plain_load(seen) and pending_load.agrees_with(seen)):
            raise RealLoadsNeeded
        self._has_crossed = True
        return self._navigator.scene(seen, pending_load.earlier)

    async def _catch_up(self) -> None:
        if self._ahead:
            pending_load, self._ahead = self._ahead[0], None
            await self._navigator.finish(pending_load)
