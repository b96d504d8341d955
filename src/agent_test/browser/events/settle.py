"""Waits until a page has finished reacting to an action, on events and never a fixed time."""

import asyncio
import contextlib
import time
from collections import Counter
from typing import Any

from playwright.async_api import Error, Page

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.events.page_events import PageEvents
from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import call
from agent_test.model.observation import Exchange, request_key

_CAP_SECONDS = 3.0  # for timers and DOM changes, and for requests to others than the app
_PROMPT_MS = 1000  # longer timers are awaited only after the page has been photographed
_LATE_MS = 3000
_POLLS = 4
_RELOADS = 8
_COMPILE_TIMES = 8  # a compile may take this many times as long as a hang
_NEW_BUNDLES = 3  # in one step


def reloads_without_end(exchanges: list[Exchange]) -> bool:
    return sum(each.resource == "document" and each.status == 200 for each in exchanges) > _RELOADS


class Settler:
    """Waits until a page has no request, timer or DOM change left from the last step."""

    def __init__(
        self, page: Page, events: PageEvents, app_behavior: AppBehavior, hang_seconds: float
    ) -> None:
        self._page = page
        self._events = events
        self._app_behavior = app_behavior
        self._limit = hang_seconds
        self._built_at = 0.0

    @property
    def _hang_seconds(self) -> float:
        return self._limit * load_factor()

    @property
    def _cap_seconds(self) -> float:
        return _CAP_SECONDS * load_factor()

    async def settle(self) -> list[str]:
        """Waits for the page, and returns the long timers that are still due.

        Raises TimeoutError for a frozen page.
        """
        report = await self._until_idle(_PROMPT_MS)
        for _ in range(_NEW_BUNDLES):
            if not self._has_outdated_modules():
                break
            await self._reload()
            report = await self._until_idle(_PROMPT_MS)
        if report.get("printed"):
            self._events.native.append("print")
        if report.get("launched"):
            self._events.native.append("link to another program")
        # A timer that changed nothing on the page may still have sent a request or thrown.
        began = [exchange.began for exchange in self._events.exchanges]
        eventful = self._events.complaints or (began and max(began) - self._began > 0.1)
        self._app_behavior.learn_timers(
            idle=() if eventful else report.get("idle", ()), active=report.get("active", ())
        )
        return list(report.get("late", ()))

    async def wait_for_late_timers(self, late: list[str]) -> bool:
        """Waits for late timers, and tells whether a request or an error came of them."""
        before = self._signals()
        await self._until_idle(_LATE_MS)
        eventful = self._signals() != before
        self._app_behavior.learn_timers(
            idle=() if eventful else late, active=late if eventful else ()
        )
        return eventful

    async def wait_for_request(self, seconds: float) -> None:
        """Waits for a request to begin or end, but no longer than `seconds`."""
        self._events.progress.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._events.progress.wait(), seconds)

    def _has_outdated_modules(self) -> bool:
        """Whether the page loaded code after the dev server had replaced its bundle.

        A page that loads no more code is as good as before, and is left alone.
        """
        loaded_code = any(each.own and each.resource == "script" for each in self._events.exchanges)
        return self._events.builds.outdated and loaded_code

    async def _reload(self) -> None:
        self._events.start_over()
        with contextlib.suppress(Error):
            await self._page.reload(wait_until="commit", timeout=self._hang_seconds * 1000)
        self._events.complaints.clear()  # the old page's last words

    async def _compiled(self, deadline: float) -> None:
        """Waits for what a dev server is building. The step's own time does not run meanwhile."""
        events, began = self._events, time.monotonic()
        while any(map(events.builds.holds_up, events.open_requests())):
            if (left := deadline - time.monotonic()) <= 0:
                events.builds.give_up()
                break
            await self.wait_for_request(min(left, 0.5))
            self._built_at = time.monotonic()
        self._began += time.monotonic() - began

    def _signals(self) -> tuple[int, int]:
        background = self._app_behavior.background_requests
        requests = sum(request_key(each) not in background for each in self._events.exchanges)
        return requests, len(self._events.complaints)

    async def _until_idle(self, horizon_ms: int) -> dict[str, Any]:
        self._began = time.monotonic()
        compile_deadline = self._began + self._hang_seconds * _COMPILE_TIMES
        page_cap = self._cap_seconds + (horizon_ms > _PROMPT_MS)
        report: dict[str, Any] = {}
        while time.monotonic() < self._began + self._hang_seconds + self._cap_seconds:
            await self._requests_answered(compile_deadline)
            exchanges = self._events.exchanges
            if reloads_without_end(exchanges):
                break
            earlier = len(exchanges)
            asked = time.monotonic()
            try:
                report = await self._page_idle(page_cap, horizon_ms)
            except Error as error:
                if self._page.is_closed() or "crashed" in error.message:
                    raise
                await self.wait_for_request(0.02)  # the document was replaced under us
                continue
            page_cap = max(0.3, page_cap - (time.monotonic() - asked))
            if report.get("leaving") and not any(e.resource == "document" for e in exchanges):
                await self.wait_for_request(0.3 * load_factor())
            self._events.overlay = report.get("overlay") or self._events.overlay
            busy = self._events.open_requests() or report.get("hydrating")
            if not (busy or self._may_yet_react(earlier, report)):
                break
            if time.monotonic() - self._began > self._cap_seconds:
                self._learn_polls()
        return report

    def _may_yet_react(self, earlier: int, report: dict[str, Any]) -> bool:
        """Whether a request began while the page was watched, and it has not been quiet since."""
        background = self._app_behavior.background_requests
        later = (e for e in self._events.exchanges[earlier:] if request_key(e) not in background)
        return bool(Counter(each.url for each in later) - Counter(report.get("taken_in", ())))

    async def _page_idle(self, cap: float, horizon_ms: int) -> dict[str, Any]:
        options = {
            "cap": cap * 1000,
            "horizon": horizon_ms,
            "patience": load_factor(),
            "ignore": self._app_behavior.ignored_timers(),
        }
        try:
            report: dict[str, Any] = await asyncio.wait_for(
                call(self._page.main_frame, "settle", options), cap + 1
            )
        except TimeoutError:
            # Busy or frozen, or a document that may run no timers: a plain question tells which.
            await asyncio.wait_for(self._page.evaluate("0"), max(1, self._hang_seconds - cap - 1))
            return {}
        self._app_behavior.learn_timers(recurring=report["recurring"])
        return report

    async def _requests_answered(self, compile_deadline: float) -> None:
        while self._events.open_requests():
            await self._compiled(compile_deadline)
            if not (waiting := self._events.open_requests()):
                return
            # A request that has had its own time to compile gets no more.
            built_at = self._events.builds.ended_at
            deadline = max(
                max(each.began, built_at, 0 if each.compiling else self._built_at)
                + (
                    self._hang_seconds
                    if each.own and each.resource != "image"
                    else self._cap_seconds
                )
                for each in waiting
            )
            if (left := deadline - time.monotonic()) <= 0:
                self._app_behavior.background_requests.update(map(request_key, waiting))
                self._events.forget_open_requests()
                return
            # Checked after the deadline, so that a request which has hung is known for that.
            if time.monotonic() - self._began > self._hang_seconds + self._cap_seconds:
                return
            await self.wait_for_request(min(left, 1))  # a build may begin meanwhile

    def _learn_polls(self) -> None:
        counts = Counter(
            (each.url, request_key(each))
            for each in self._events.exchanges
            if each.resource == "data" and (each.method == "GET" or each.operation)
        )
        polls = (key for (_, key), count in counts.items() if count >= _POLLS)
        self._app_behavior.background_requests.update(polls)
