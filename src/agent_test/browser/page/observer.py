"""Waits for a page to settle after a step, and then scans it."""

import asyncio
import contextlib
import time
from typing import Any

from playwright.async_api import Error

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.overload import load_factor
from agent_test.browser.page.elements import navigated_away
from agent_test.browser.page.notices import dismiss_notices
from agent_test.browser.page.window import Window
from agent_test.browser.scripts import call
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.steps import Locator
from agent_test.model.traffic import Mode

_DRAW_SECONDS = 3  # how long a blank or loading page is given to show something
_SHORT_DRAW_SECONDS = 0.5


class PageObserver:
    """The part of a tab that reads the page. `snapshot` is its latest scan."""

    def __init__(self, window: Window, firewall: Firewall, app_behavior: AppBehavior) -> None:
        self._window = window
        self._firewall = firewall
        self._app_behavior = app_behavior
        self.snapshot = Snapshot()
        self.leaves_notices = False
        self.dismissed: list[Locator] = []  # the buttons that closed notices and tours

    async def scan(self) -> Snapshot:
        for _ in range(5):
            try:
                self.snapshot = await self._window.with_timeout(self._window.scanner.snapshot())
                return self.snapshot
            except Error as error:
                if not navigated_away(error):
                    raise
                await self._window.settler.wait_for_request(0.1)
        self.snapshot = Snapshot(url=self._window.page.url, is_html=False)  # it keeps reloading
        return self.snapshot

    async def call_script(self, name: str, argument: object, frame: str | None = None) -> Any:
        """Calls a page script that only reads. None if its document went away meanwhile."""
        where = self._window.scanner.frames[frame] if frame else self._window.page.main_frame
        try:
            return await self._window.with_timeout(call(where, name, argument))
        except Error as error:
            if not navigated_away(error):
                raise
            return None

    async def observe(self, observation: Observation, picture: bool, *, short_wait: bool) -> None:
        """Waits for the step's effects, and fills in the page that it led to."""
        late = await self._window.settler.settle()
        await self._window.lift_pointer(if_left_over=True)
        await self._window.visit_popups(observation)
        if any(e.resource == "document" and e.is_pending for e in self._window.events.exchanges):
            with contextlib.suppress(Error):  # until it is stopped, the page answers no question
                await self._window.with_timeout(self._window.cdp.send("Page.stopLoading"))
        await self._record(observation, picture)
        if late and await self._window.settler.wait_for_late_timers(late):
            await self._record(observation, picture)
        elif late and _shows_more(await self.scan(), observation.after):
            self._app_behavior.learn_timers(active=late)
            await self._record(observation, picture)
        seconds = _SHORT_DRAW_SECONDS if short_wait else _DRAW_SECONDS
        deadline = time.monotonic() + seconds * load_factor()
        while observation.after.blank and observation.after.is_html and time.monotonic() < deadline:
            if not observation.arrived or self._has_failed():
                break
            await self._window.settler.wait_for_request(0.25)
            await self._window.settler.settle()
            await self._record(observation, picture)

    def _has_failed(self) -> bool:
        """Whether a blank page has a cause by now. A probe's 401 or a logged line is none."""
        events = self._window.events
        return bool(
            events.stops
            or any(each.uncaught for each in events.complaints)
            or any(
                (e.status or 0) >= (500 if e.resource == "data" else 400) for e in events.exchanges
            )
        )

    async def _record(self, observation: Observation, picture: bool) -> None:
        await self.capture(observation, picture)
        step = observation.step
        unprompted = observation.arrived or (
            step.action == "wait" and not observation.before.notice
        )
        cause = step.locator.name if step.locator else ""
        if not self.leaves_notices and await self.clear_notices(None if unprompted else cause):
            observation.after, observation.picture = (
                self.snapshot,
                await self._window.picture() if picture else None,
            )

    async def capture(self, observation: Observation, picture: bool) -> None:
        if self._window.held:
            stored = await self.call_script("afterHold", None)
            observation.after = (
                self.snapshot if stored == self.snapshot.stored else await self.scan()
            )
        elif picture:
            observation.after, observation.picture = await asyncio.gather(
                self.scan(), self._window.picture()
            )
        else:
            observation.after = await self.scan()

    async def wait_for_loading(self, seconds: float) -> bool:
        """Waits for a spinner to go. Returns whether there was one, and it has gone."""
        deadline, waited = time.monotonic() + seconds * load_factor(), False
        while await self.call_script("isLoading", None):
            if time.monotonic() > deadline:
                return False
            waited = True
            await asyncio.sleep(0.25)
        return waited

    async def clear_notices(self, cause: str | None) -> bool:
        """Closes cookie notices and tours. Returns whether the page may have changed."""
        if not self.snapshot.notice or self._firewall.mode is Mode.BY_HAND:
            return False
        may_click = not (self._firewall.is_open or self._window.strict)
        try:
            answers = await dismiss_notices(self._window, cause, may_click=may_click)
        except Error as error:
            if not navigated_away(error):
                raise
            await self._window.settler.settle()
        else:
            if not answers:
                return False
            self.dismissed += [each for each in answers if each not in self.dismissed]
        await self.scan()
        return True


def _shows_more(later: Snapshot, earlier: Snapshot) -> bool:
    """Whether a late timer brought something to judge, as one that ends a toast does not."""
    known = {control.css for control in earlier.controls}
    return (
        later.blank > earlier.blank
        or earlier.busy > later.busy
        or not set(later.headings) <= set(earlier.headings)
        or any(control.css not in known for control in later.controls)
    )
