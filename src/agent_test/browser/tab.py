"""A tab behind the firewall. It performs steps and answers each with an observation."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import Error

from agent_test.browser.actor import Actor
from agent_test.browser.agent_browser import AgentBrowser
from agent_test.browser.app_behavior import AppBehavior
from agent_test.browser.assertions import check_errors
from agent_test.browser.contexts import OpenContext
from agent_test.browser.elements import Elements
from agent_test.browser.firewall import Firewall
from agent_test.browser.observer import PageObserver
from agent_test.browser.page_history import PageHistory
from agent_test.browser.scripts import read_script
from agent_test.browser.settle import reloads_without_end
from agent_test.browser.storage import Storage
from agent_test.browser.window import Window
from agent_test.config.settings import Limits
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.steps import Locator, Step
from agent_test.model.traffic import Mode


@dataclass(frozen=True)
class _Manner:
    picture: bool
    detour: str | None
    hold: Callable[[str], bool] | None
    referrer: str | None
    hasty: bool


class Tab:
    def __init__(
        self,
        open_context: OpenContext,
        firewall: Firewall,
        app_behavior: AppBehavior,
        limits: Limits,
        driver: AgentBrowser | None = None,
    ) -> None:
        self._firewall = firewall
        self._app_behavior = app_behavior
        self._limits = limits
        self._window = Window(open_context, firewall, app_behavior, limits)
        self._observer = PageObserver(self._window, firewall, app_behavior)
        self.elements = Elements(self._window, self._observer.look)
        self._actor = Actor(self._window, firewall, self._observer, self.elements, driver)

    @property
    def snapshot(self) -> Snapshot:
        """The page as it was at the last look."""
        return self._observer.snapshot

    @property
    def dismissed(self) -> list[Locator]:
        """The answers to notices and tours, since `open`."""
        return self._observer.dismissed

    def leave_notices(self, leaves: bool) -> None:
        """Until one is in the way: the steps may answer it themselves."""
        self._observer.leaves_notices = leaves

    @property
    def strict(self) -> bool:
        """True from the use of a destructive control until the next `navigate`.

        What such a control set in motion, such as a timer, may last as long as its document.
        """
        return self._window.strict

    @property
    def is_open(self) -> bool:
        return not self._window.page.is_closed()

    @property
    def is_worn(self) -> bool:
        return self._past.is_worn

    @property
    def writes_on_load(self) -> set[tuple[str, str, str | None]]:
        """The method, path and operation of what pages have tried to send as they loaded."""
        return self._app_behavior.writes_on_load

    def owns(self, url: str) -> bool:
        return self._firewall.owns(url)

    async def open(self, storage: Storage) -> None:
        """Starts afresh, in a new context that holds `storage` and nothing else."""
        try:
            await self._window.open(storage)
        except Error:  # what killed the last page's process may have taken the new one's too
            await self._window.open(storage)
        self.started_from = storage
        self._observer.snapshot, self._observer.dismissed = Snapshot(), []
        self._past = PageHistory(self._app_behavior)

    async def close(self) -> None:
        await self._window.close()

    async def storage(self) -> Storage:
        return await self._window.storage()

    async def forget(self) -> None:
        """Takes back what the page has stored, so that the next load is like the first."""
        await self._window.forget()
        self._past.errors.clear()

    async def perform(
        self,
        step: Step,
        *,
        picture: bool = False,
        detour: str | None = None,
        hold: Callable[[str], bool] | None = None,
        referrer: str | None = None,
        hasty: bool = False,
    ) -> Observation:
        """With `detour`, another page of the app, a `navigate` may be left to the app's router.

        If the step sets out to load an address that `hold` accepts, the page stays instead.
        With `hasty`, a blank page is given only a moment to draw.
        """
        manner = _Manner(picture, detour, hold, referrer, hasty)
        seen = await self._paced(step, manner)
        # Any other step needs its page back first, which is for the caller to see to.
        while seen.throttled and step.action == "navigate":
            seen = replace(
                await self._paced(step, replace(manner, detour=None)), before=seen.before
            )
        return seen

    async def _paced(self, step: Step, manner: _Manner) -> Observation:
        rate_limiter = self._firewall.connection.rate_limiter
        only_looks = step.action == "wait" or step.assertion
        advance = 0 if only_looks else await rate_limiter.admit(loads=step.action == "navigate")
        began = time.monotonic()
        with self._window.holding(manner.hold):
            seen = await self._perform(step, manner)
            if self._window.held:
                seen.held = self._window.held
                seen.exchanges = [e for e in seen.exchanges if e.resource != "document" or e.status]
        rate_limiter.account(seen, advance, began, self._limits.back_off_seconds)
        if self._firewall.gate and (self._firewall.is_open or step.action != "navigate"):
            seen.throttled = False  # to take it again might repeat a write
        return seen

    async def _perform(self, step: Step, manner: _Manner) -> Observation:
        detour = manner.detour
        self._window.leave_closed_popup()
        seen = Observation(step, before=self.snapshot, after=self.snapshot)
        try:
            seen.in_app = detour is not None and await self._actor.go_in_app(step.target, detour)
            if not seen.in_app:
                await self._actor.act(seen, manner.referrer)
            if seen.obstacle:
                seen.after = self.snapshot
                return seen
            self._past.typed |= step.action == "fill"
            if step.assertion:
                await self._observer.capture(seen, manner.picture)
            else:
                await self._observer.observe(seen, manner.picture, hasty=manner.hasty)
        except (Error, TimeoutError) as error:
            if self._window.leave_closed_popup():  # the rest of the step shows in its opener
                rest = await self._perform(Step(action="wait"), manner)
                return replace(rest, step=step, before=seen.before)
            lost = self._window.crashed or "crashed" in str(error)
            if isinstance(error, Error) and not lost and self.is_open:
                raise
            if lost or self.is_open:  # otherwise the page closed itself, as it may
                seen.died = "crashed" if lost else "frozen"
            await self._window.watch.drain_into(seen)
            await self.open(self.started_from)
            seen.after = self.snapshot
            return seen
        await self._window.watch.drain_into(seen)
        if seen.arrived or seen.complaints:
            stored = await self.evaluate(read_script("read_stored"), None)
            self._firewall.connection.masker.learn_stored(stored or ())
        self._past.account(seen, strict=self.strict)
        if step.assertion and step.assertion.kind == "no-errors":
            seen.checked = check_errors(self._past.errors)
        if self._firewall.mode is Mode.READ and reloads_without_end(seen.exchanges):
            await self.open(self.started_from)  # the loop would cancel the next navigation
        return seen

    async def look(self) -> Snapshot:
        return await self._observer.look()

    async def ask(self, name: str, argument: object, frame: str | None = None) -> Any:
        return await self._observer.ask(name, argument, frame)

    @property
    def frames(self) -> list[str]:
        return list(self._window.scanner.frames)

    async def evaluate(self, script: str, argument: object, frame: str | None = None) -> Any:
        """Runs a function of ours that sends nothing. None if the page cannot answer."""
        where = self._window.scanner.frames.get(frame or "", self._window.page.main_frame)
        try:
            return await self._window.bounded(where.evaluate(script, argument))
        except (Error, TimeoutError):
            return None

    async def picture(self) -> bytes | None:
        return await self._window.picture()

    async def aria_snapshot(self) -> str:
        try:
            return await self._window.bounded(self._window.page.locator("body").aria_snapshot())
        except (Error, TimeoutError):
            return ""

    async def fetch_text(self, url: str, most_bytes: int, seconds: float) -> tuple[str, bool]:
        """A file of the app, asked for by the page and so through the firewall; or nothing.

        Also tells whether it was cut short, at `most_bytes` or after `seconds`.
        """
        given = {"url": self._window.place.real(url), "most": most_bytes, "ms": seconds * 1000}
        reading = self._window.page.evaluate(read_script("read_file"), given)
        try:
            text, is_cut = await asyncio.wait_for(reading, seconds + self._limits.hang_seconds)
        except TimeoutError:
            return "", True
        except Error:
            return "", False
        return text, is_cut

    async def hand_over(self) -> Window:
        """Starts afresh for a person to drive, in a browser that must have no other use."""
        self._firewall.attended = True
        await self.open(self.started_from)
        return self._window

    async def until_closed(self, each_second: Callable[[], Awaitable[bool]]) -> None:
        """Leaves the window to the user, until they close it or `each_second` says so."""
        while self.is_open:
            await asyncio.sleep(1)
            with contextlib.suppress(Error, TimeoutError):
                if await each_second():
                    return
