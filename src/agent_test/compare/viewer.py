"""Plays a way on one side of a comparison, and reads a sight after each step."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

from agent_test.browser.inspection import read_sight
from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.checks.loading import WAIT_FOR_LOADING, began_loading
from agent_test.checks.symptom import Symptom, first_line
from agent_test.compare.differences import STOPPED
from agent_test.compare.noise import steady
from agent_test.engine.engine import Engine
from agent_test.engine.site import Interrupted
from agent_test.model.locate import locate
from agent_test.model.observation import Observation
from agent_test.model.secrets.detection import names_secret
from agent_test.model.secrets.masking import MASK
from agent_test.model.sights import Call, Part, Sight
from agent_test.model.steps import Step
from agent_test.model.urls import address_of
from agent_test.policy.gate import request_kind
from agent_test.sweep.links import links_on
from agent_test.sweep.navigator import Navigator
from agent_test.sweep.step_log import StepLog

_MAX_FILE = 20_000  # characters
_HOST = "<the app>"
_OF_THE_APP = ("covered", "disabled", "no-such-option")  # the obstacles that a version can cause


class Side:
    """An open app. Under `folder` it has what the app under test has under `as_folder`."""

    def __init__(self, engine: Engine, folder: str = "/", as_folder: str = "/") -> None:
        self.engine, self.site = engine, engine.site
        self._folder, self._as_folder = folder, as_folder
        origin = self.site.origin
        host = urlsplit(origin).netloc
        spellings = (origin, quote(origin, safe=""), host, quote(host, safe=""))
        self._names_itself = re.compile("|".join(map(re.escape, spellings)))
        self.plain = lru_cache(maxsize=50_000)(self._plain)

    def here(self, step: Step) -> Step:
        if step.action != "navigate":
            return step
        address = _moved(address_of(step.target), self._as_folder, self._folder)
        return step.model_copy(update={"target": self.site.origin + address})

    def address(self, url: str) -> str:
        """As the app under test would have it."""
        if not url.startswith(f"{self.site.origin}/"):
            return url
        return _moved(address_of(url), self._folder, self._as_folder)

    def _plain(self, text: str) -> str:
        """Masked, and with no word of where this side is."""
        return self.site.masker.text(self._names_itself.sub(_HOST, self.address(text)))


def _moved(address: str, folder: str, to: str) -> str:
    return to + address.removeprefix(folder) if address.startswith(folder) else address


@dataclass
class Played:
    """A sight for each step, as far as the steps could be taken."""

    sights: list[Sight]
    links: set[str]  # the addresses that its pages lead to, and that are safe to load
    symptoms: list[Symptom]


class Viewer(Protocol):
    """A tab, or a recording."""

    async def start_afresh(self) -> None:
        """Before a play that must not repeat the last, as one from the browser's cache would."""

    async def play(self, way: Sequence[Step]) -> Played: ...

    async def picture(self, part: Part | None, near: Part | None) -> bytes | None:
        """The last page, with `part` outlined, or else what is around the other side's `near`."""


class TabViewer:
    """With `judges`, it also runs the checks."""

    def __init__(
        self, side: Side, tab: Tab, *, judges: bool = False, log: StepLog | None = None
    ) -> None:
        self.side, self.tab, self._judges, self._log = side, tab, judges, log
        self.pictures: list[bytes | None] | None = (
            None  # if it is a list, it gets one for each step
        )

    async def start_afresh(self) -> None:
        await self.side.site.reset(self.tab)

    async def play(self, way: Sequence[Step]) -> Played:
        for _ in range(2):
            with contextlib.suppress(Interrupted):
                return await self._play(way)
        return Played([], set(), [])

    async def _play(self, way: Sequence[Step]) -> Played:
        side, tab, played = self.side, self.tab, Played([], set(), [])
        navigator = Navigator(tab, side.site, judges=self._judges, log=self._log)
        self.pictures = None if self.pictures is None else []

        def steps() -> Iterator[Step]:
            for step in way:
                if step.locator and step.locator.role and not locate(step, tab.snapshot):
                    return
                yield side.here(step)

        async def perform(index: int, step: Step) -> Observation:
            observation = await navigator.perform(step, keep_storage=index > 0)
            if step.manner != "held" and not observation.stopped and began_loading(observation):
                observation.exchanges += (await navigator.perform(WAIT_FOR_LOADING)).exchanges
            return observation

        async def read(_: int, observation: Observation) -> bool:
            if observation.obstacle and observation.obstacle.code not in _OF_THE_APP:
                return True
            if (sight := await self._sight_of(observation)) is None:
                return True
            played.sights.append(sight)
            links = (each.url for each in links_on(tab.snapshot) if not each.hidden)
            played.links.update(side.address(url) for url in links if side.site.contains(url))
            if self._judges and not observation.stopped:
                played.symptoms += side.site.symptoms_in(navigator.scene(observation))
            if self.pictures is not None:
                self.pictures.append(await tab.picture())
            return False

        await navigator.play(steps(), perform=perform, after=read)
        return played

    async def _sight_of(self, observation: Observation) -> Sight | None:
        plain, sight = self.side.plain, Sight(datetime.now(UTC).date().isoformat())
        if observation.died or observation.obstacle:
            code = observation.obstacle.code if observation.obstacle else observation.died
            sight.obstacle = f"It fails: {code}."
            return sight
        loads = [each for each in observation.documents if each.own and each.status]
        sight.status = (loads[-1].status or 0) if loads else 0
        read = await read_sight(self.tab)
        if read is None and sight.status < 400:  # the browser's own error page has no script
            return None
        read = read or {"parts": [], "is_cut": False, "file": "", "shapes": {}, "scrolled": 0}
        sight.address = plain(self.tab.snapshot.url)
        sight.parts = list(map(self._part, read["parts"]))
        sight.calls = self._calls(observation, read["shapes"])
        sight.loaded = [self._name(each.method, each.url, each.operation) for each in loads]
        sight.file = plain((observation.download or read["file"])[:_MAX_FILE])
        sight.opened = [*observation.native, *map(plain, observation.popups)]
        errors = (plain(first_line(each.message, 200)) for each in observation.complaints)
        sight.errors = sorted({re.sub(r"\d+", "0", steady(each)) for each in errors})
        sight.is_cut, sight.scrolled = read["is_cut"], read["scrolled"]
        return sight

    def _part(self, read: list[Any]) -> Part:
        kind, text, settings, css, component, caption, zone, row, look, box = read
        plain = self.side.plain
        if settings:
            if (name := settings.pop("field", "")) and names_secret(name, settings["value"]):
                settings["value"] = MASK
            settings = {key: plain(value) for key, value in settings.items()}
        place = css, component, plain(caption), zone, row
        return Part(kind, plain(text), settings, *place, look, tuple(box))

    def _name(self, method: str, url: str, operation: str | None) -> str:
        return self.side.plain(request_kind(method, self.side.address(url), operation))

    def _calls(self, observation: Observation, shapes: dict[str, dict[str, str]]) -> list[Call]:
        name, stops = self._name, [each.request for each in observation.stops]
        # Several operations share one address, so its reply may be any of theirs.
        calls = [
            Call(
                name(each.method, each.url, each.operation),
                f"{each.status} with an error" if each.error else str(each.status),
                {} if each.operation else shapes.get(each.url, {}),
            )
            for each in observation.data_requests
            if each.status and not any(each.url == stop.url for stop in stops)
        ]
        stopped = (each.request for each in observation.stopped)
        calls += [Call(name(e.method, e.url, e.operation), STOPPED, {}) for e in stopped]
        return sorted(calls, key=lambda each: each[:2])

    async def picture(self, part: Part | None, near: Part | None) -> bytes | None:
        steps = (near.css if near else "").split(" > ")
        around = [" > ".join(steps[:length]) for length in range(len(steps) - 1, 1, -1)]
        await self.tab.evaluate(read_script("mark"), [part.css] if part else around)
        return await self.tab.picture()
