"""How a tab sees its page: it waits for what a step has set off, and takes down what shows."""

import asyncio
import contextlib
import time
from typing import Any

from playwright.async_api import Error

from agent_test.browser.app_behavior import AppBehavior
from agent_test.browser.elements import navigated_away
from agent_test.browser.firewall import Firewall
from agent_test.browser.notices import dismiss_notices
from agent_test.browser.overload import strain
from agent_test.browser.scripts import call
from agent_test.browser.window import Window
from agent_test.model.observation import Exchange, Observation
from agent_test.model.page import Snapshot
from agent_test.model.steps import Locator
from agent_test.model.traffic import Mode

_DRAW_SECONDS = 3  # how long a blank or loading page is given to show something
_HASTY_SECONDS = 0.5


class PageObserver:
    def __init__(self, window: Window, firewall: Firewall, app_behavior: AppBehavior) -> None:
        self._window = window
        self._firewall = firewall
        self._app_behavior = app_behavior
        self.snapshot = Snapshot()
        self.leaves_notices = False
        self.dismissed: list[Locator] = []  # the answers to notices and tours

    async def look(self) -> Snapshot:
        for _ in range(5):
            try:
                self.snapshot = await self._window.bounded(self._window.scanner.snapshot())
                return self.snapshot
            except Error as error:
                if not navigated_away(error):
                    raise
                await self._window.settler.await_change(0.1)
        self.snapshot = Snapshot(url=self._window.page.url, is_html=False)  # it keeps reloading
        return self.snapshot

    async def ask(self, name: str, argument: object, frame: str | None = None) -> Any:
        """Calls a page script that only reads. None if its document went away meanwhile."""
        where = self._window.scanner.frames[frame] if frame else self._window.page.main_frame
        try:
            return await self._window.bounded(call(where, name, argument))
        except Error as error:
            if not navigated_away(error):
                raise
            return None

    async def observe(self, seen: Observation, picture: bool, *, hasty: bool) -> None:
        late = await self._window.settler.settle()
        await self._window.visit_popups(seen)
        if any(e.resource == "document" and _unanswered(e) for e in self._window.watch.exchanges):
            with contextlib.suppress(Error):  # until it is stopped, the page answers no question
                await self._window.bounded(self._window.cdp.send("Page.stopLoading"))
        await self._record(seen, picture)
        if late and await self._window.settler.linger(late):
            await self._record(seen, picture)
        elif late and _shows_more(await self.look(), seen.after):
            self._app_behavior.learn_timers(active=late)
            await self._record(seen, picture)
        give_up = time.monotonic() + (_HASTY_SECONDS if hasty else _DRAW_SECONDS)
        while seen.after.blank and seen.after.is_html and time.monotonic() < give_up:
            if self._window.watch.complaints or self._window.watch.stops or not seen.arrived:
                break
            if any((each.status or 0) >= 400 for each in self._window.watch.exchanges):
                break
            await self._window.settler.await_change(0.25)
            await self._window.settler.settle()
            await self._record(seen, picture)

    async def _record(self, seen: Observation, picture: bool) -> None:
        await self.capture(seen, picture)
        step = seen.step
        unprompted = seen.arrived or (step.action == "wait" and not seen.before.notice)
        cause = step.locator.name if step.locator else ""
        if not self.leaves_notices and await self.clear_notices(None if unprompted else cause):
            seen.after, seen.picture = (
                self.snapshot,
                await self._window.picture() if picture else None,
            )

    async def capture(self, seen: Observation, picture: bool) -> None:
        if self._window.held:
            stored = await self.ask("afterHold", None)
            seen.after = self.snapshot if stored == self.snapshot.stored else await self.look()
        elif picture:
            seen.after, seen.picture = await asyncio.gather(self.look(), self._window.picture())
        else:
            seen.after = await self.look()

    async def outwait_loading(self, seconds: float) -> bool:
        """Whether the page was loading, and has finished."""
        give_up, waited = time.monotonic() + seconds * strain(), False
        while await self.ask("isLoading", None):
            if time.monotonic() > give_up:
                return False
            waited = True
            await asyncio.sleep(0.25)
        return waited

    async def clear_notices(self, cause: str | None) -> bool:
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
        await self.look()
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


def _unanswered(exchange: Exchange) -> bool:
    return exchange.status is None and exchange.failure is None
