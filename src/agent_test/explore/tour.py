"""Takes the steps of a widget's trial, and loads only the pages that it has to act on or meet."""

from agent_test.checks.symptom import Scene
from agent_test.core.observation import Observation
from agent_test.core.page import Snapshot
from agent_test.core.patterns import route_path
from agent_test.core.steps import Step
from agent_test.explore.gestures import Steps
from agent_test.explore.known_pages import Crossing, KnownPages, is_plain_load, only_led_away
from agent_test.explore.position import Position


class Unspared(Exception):
    """Only real loads can tell what the trial's steps do, so it has to begin again."""


class Tour:
    def __init__(self, position: Position, pages: KnownPages | None) -> None:
        self._position = position
        self._pages = pages
        self._ahead: tuple[Crossing, Observation] | None = None  # of the tab, on a recalled page
        self._has_crossed = False  # the last step is not in the tab's history

    @property
    def page(self) -> Snapshot:
        return self._ahead[1].after if self._ahead else self._position.tab.snapshot

    async def start(self, way: Steps) -> bool:
        return bool(self._recall(Crossing.into(way[0].target))) or await self._position.follow(
            way, quick=True
        )

    async def do(self, step: Step) -> Scene:
        position, pages, page = self._position, self._pages, self.page
        if pages is None:
            return position.scene(await position.do(step))
        if step.action == "back" and self._has_crossed:
            raise Unspared
        self._has_crossed = False
        url = pages.target_of(page, step)
        if url and self._ahead:
            last, arrival = self._ahead
            return await self._cross(Crossing(url, step, page, (*last.earlier, arrival)))
        if url and position.may_spare_loads:
            return await self._cross(position.crossing(url, step, page))
        await self._catch_up()

        def is_known(url: str) -> bool:
            return route_path(url) == route_path(page.url) and pages.has(url, picture=False)

        seen = await position.do(step, hold=is_known)
        if not seen.held:
            return position.scene(seen)
        if not only_led_away(seen):
            raise Unspared
        return await self._cross(position.crossing(seen.held, step, seen.before, typed=seen.typed))

    def may_go_back(self, last: Observation) -> bool:
        """Whether the last step has added to the history, as far as can be told."""
        return self._has_crossed or last.after.history_index > last.before.history_index

    async def picture(self) -> bytes | None:
        await self._catch_up()
        return await self._position.tab.picture()

    def _recall(self, crossing: Crossing) -> Observation | None:
        seen = self._pages.recall(crossing, picture=False) if self._pages else None
        self._ahead = (crossing, seen) if seen else None
        return seen

    async def _cross(self, crossing: Crossing) -> Scene:
        seen = self._recall(crossing) or await self._position.finish(crossing)
        if not (is_plain_load(seen) and crossing.agrees_with(seen)):
            raise Unspared
        self._has_crossed = True
        return self._position.scene(seen, crossing.earlier)

    async def _catch_up(self) -> None:
        if self._ahead:
            crossing, self._ahead = self._ahead[0], None
            await self._position.finish(crossing)
