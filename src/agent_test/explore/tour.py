"""Takes the steps of a widget's trial, and loads only the pages that it has to act on or meet."""

from agent_test.checks.symptom import Scene
from agent_test.core.observation import Observation
from agent_test.core.page import Snapshot
from agent_test.core.patterns import route_path
from agent_test.core.steps import Step
from agent_test.explore.gestures import Steps
from agent_test.explore.known_pages import Crossing, KnownPages, only_led_away
from agent_test.explore.position import Position


class Tour:
    def __init__(self, position: Position, pages: KnownPages | None) -> None:
        self._position = position
        self._pages = pages
        self._ahead: tuple[Crossing, Observation] | None = None  # of the tab, on a recalled page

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
        crossing = position.crossing(seen.held, step, seen.before, typed=seen.typed)
        if only_led_away(seen) and (known := self._recall(crossing)):
            return position.scene(known, crossing.earlier)
        return position.scene(await position.finish(crossing, onward=True))

    async def picture(self) -> bytes | None:
        await self._catch_up()
        return await self._position.tab.picture()

    def _recall(self, crossing: Crossing) -> Observation | None:
        seen = self._pages.recall(crossing, picture=False) if self._pages else None
        self._ahead = (crossing, seen) if seen else None
        return seen

    async def _cross(self, crossing: Crossing) -> Scene:
        seen = self._recall(crossing) or await self._position.finish(crossing)
        return self._position.scene(seen, crossing.earlier)

    async def _catch_up(self) -> None:
        if self._ahead:
            crossing, self._ahead = self._ahead[0], None
            await self._position.finish(crossing)
