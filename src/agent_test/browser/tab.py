"""A tab behind the firewall. It performs steps and answers each with an observation."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import Error

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.events.functions import FunctionCounter
from agent_test.browser.events.page_history import PageHistory
from agent_test.browser.events.settle import reloads_without_end
from agent_test.browser.launch.contexts import OpenContext
from agent_test.browser.network.cookie_jar import Cookie
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.storage import Storage
from agent_test.browser.overload import slowdown_since
from agent_test.browser.page.actor import Actor
from agent_test.browser.page.agent_browser import AgentBrowser
from agent_test.browser.page.assertions import check_errors
from agent_test.browser.page.elements import Elements
from agent_test.browser.page.observer import PageObserver
from agent_test.browser.page.window import Window
from agent_test.browser.scripts import read_script
from agent_test.browser.turns import Turns
from agent_test.config.settings import Limits
from agent_test.model.functions import Function
from agent_test.model.made_up import CarriedValues
from agent_test.model.observation import Observation, StoppedRequest
from agent_test.model.page import Snapshot
from agent_test.model.steps import Locator, Step
from agent_test.model.traffic import Mode


@dataclass(frozen=True)
class _StepOptions:
    """The keyword arguments of `Tab.perform`."""

    picture: bool
    via_url: str | None
    hold: Callable[[str], bool] | None
    referrer: str | None
    short_wait: bool


class Tab:
    """One page in a browser context of its own, whose requests pass through the firewall.

    `perform` is the only way to act on the page. The other methods only read it.
    """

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
        self.elements = Elements(self._window, self._observer.scan)
        self._actor = Actor(self._window, firewall, self._observer, self.elements, driver)

    @property
    def snapshot(self) -> Snapshot:
        """The page as it was last scanned."""
        return self._observer.snapshot

    @property
    def dismissed(self) -> list[Locator]:
        """The buttons that were clicked to close cookie notices and tours, since `open`."""
        return self._observer.dismissed

    def leave_notices(self, leaves: bool) -> None:
        """Leaves cookie notices open until one is in the way, for steps that close them."""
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
    def needs_new_context(self) -> bool:
        """Whether the context has come to hold much memory, which only `open` gives back."""
        return self._history.needs_new_context

    @property
    def writes_on_load(self) -> set[tuple[str, str, str | None]]:
        """The method, path and operation of what pages have tried to send as they loaded."""
        return self._app_behavior.writes_on_load

    @property
    def carried(self) -> CarriedValues:
        """Where the app's addresses hold what any tab has typed."""
        return self._app_behavior.carried

    @property
    def turns(self) -> Turns:
        """Shared by the tabs of the browser."""
        return self._app_behavior.turns

    def owns(self, url: str) -> bool:
        """Whether the URL is at one of the app's origins."""
        return self._firewall.owns(url)

    async def open(self, storage: Storage) -> None:
        """Starts afresh, in a new context that holds `storage` and nothing else."""
        try:
            await self._window.open(storage)
        except Error:  # what killed the last page's process may have taken the new one's too
            await self._window.open(storage)
        self.started_from = storage
        self._observer.snapshot, self._observer.dismissed = Snapshot(), []
        self._history = PageHistory(self._app_behavior)
        self._functions = FunctionCounter(self._window.cdp, self.owns)

    async def close(self) -> None:
        await self._window.close()

    async def cookies(self) -> list[Cookie]:
        try:
            return [dict(each) for each in await self._window.context.cookies()]
        except Error:
            return []

    async def storage(self) -> Storage:
        return await self._window.storage()

    async def clear_storage(self) -> None:
        """Clears what pages have stored since `open`, so that the next load is like the first."""
        await self._window.clear_storage()
        await self.restore_size()
        self._history.forget_stored()

    async def restore_size(self) -> None:
        """Takes back a `resize`, which otherwise lasts from page to page."""
        with contextlib.suppress(Error, TimeoutError):
            await self._window.resize(None)

    async def perform(
        self,
        step: Step,
        *,
        picture: bool = False,
        via_url: str | None = None,
        hold: Callable[[str], bool] | None = None,
        referrer: str | None = None,
        short_wait: bool = False,
    ) -> Observation:
        """Performs the step, waits for the page to settle, and reports all that happened.

        `picture` adds a screenshot. With `via_url`, the address of another page of the app, a
        `navigate` may be left to the app's own router. If the step sets out to load an address
        that `hold` accepts, the page stays instead. With `short_wait`, a blank page is given only a
        moment to draw.
        """
        options = _StepOptions(picture, via_url, hold, referrer, short_wait)
        observation = await self._perform_in_turn(step, options)
        # Any other step needs its page back first, which is for the caller to see to.
        while observation.throttled and step.action == "navigate":
            observation = replace(
                await self._perform_in_turn(step, replace(options, via_url=None)),
                before=observation.before,
            )
        return observation

    async def _perform_in_turn(self, step: Step, options: _StepOptions) -> Observation:
        async with self.turns.step(self):
            began = time.monotonic()
            observation = await self._perform_within_rate(step, options)
        observation.slowdown = slowdown_since(began)
        if watcher := self._firewall.connection.step_watcher:
            await watcher(observation, self._firewall.mode is Mode.SIGN_IN)
        return observation

    async def _perform_within_rate(self, step: Step, options: _StepOptions) -> Observation:
        rate_limiter = self._firewall.connection.rate_limiter
        only_looks = step.action == "wait" or step.assertion
        advance = 0 if only_looks else await rate_limiter.admit(loads=step.action == "navigate")
        began = time.monotonic()
        with self._window.holding(options.hold):
            observation = await self._perform(step, options)
            self._window.guarded.holds_until = None
            if self._window.held:
                observation.held = self._window.held
                observation.exchanges = [
                    e for e in observation.exchanges if e.resource != "document" or e.status
                ]
        rate_limiter.update(observation, advance, began, self._limits.back_off_seconds)
        if self._firewall.gate and (self._firewall.is_open or step.action != "navigate"):
            observation.throttled = False  # to take it again might repeat a write
        return observation

    async def _perform(self, step: Step, options: _StepOptions) -> Observation:
        via_url = options.via_url
        self._window.leave_closed_popup()
        observation = Observation(step, before=self.snapshot, after=self.snapshot)
        try:
            observation.in_app = via_url is not None and await self._actor.go_in_app(
                step.target, via_url
            )
            if not observation.in_app:
                await self._actor.act(observation, options.referrer)
            if observation.obstacle:
                observation.after = self.snapshot
                return observation
            if step.action == "fill":
                self._history.note_input(observation)
            if step.assertion:
                await self._observer.capture(observation, options.picture)
            else:
                await self._observer.observe(
                    observation, options.picture, short_wait=options.short_wait
                )
        except (Error, TimeoutError) as error:
            if self._window.leave_closed_popup():  # the rest of the step shows in its opener
                rest = await self._perform(Step(action="wait"), options)
                return replace(rest, step=step, before=observation.before)
            lost = self._window.crashed or "crashed" in str(error)
            if isinstance(error, Error) and not lost and self.is_open:
                raise
            if lost or self.is_open:  # otherwise the page closed itself, as it may
                observation.died = "crashed" if lost else "frozen"
            await self._window.events.drain_into(observation)
            await self.open(self.started_from)
            observation.after = self.snapshot
            return observation
        await self._window.events.drain_into(observation)
        if observation.arrived or observation.complaints:
            stored = await self.evaluate(read_script("read_stored"), None)
            self._firewall.connection.masker.learn_stored(stored or ())
        self._history.update(observation, strict=self.strict)
        if step.assertion and step.assertion.kind == "no-errors":
            observation.checked = check_errors(self._history.errors)
        if self._firewall.mode is Mode.READ and reloads_without_end(observation.exchanges):
            await self.open(self.started_from)  # the loop would cancel the next navigation
        return observation

    def take_stops(self) -> list[StoppedRequest]:
        """After a request that was ours and not the page's, so that no step is blamed for it."""
        stops = self._window.events.stops
        self._window.events.forget_requests()
        return stops

    async def scan(self) -> Snapshot:
        """Scans the page again, which also updates `snapshot`."""
        return await self._observer.scan()

    async def call_script(self, name: str, argument: object, frame: str | None = None) -> Any:
        """Calls a function of our page script that only reads. None if the page went away."""
        return await self._observer.call_script(name, argument, frame)

    @property
    def frames(self) -> list[str]:
        return list(self._window.scanner.frames)

    async def evaluate(self, script: str, argument: object, frame: str | None = None) -> Any:
        """Evaluates a script that sends nothing. None if the page cannot answer."""
        where = self._window.scanner.frames.get(frame or "", self._window.page.main_frame)
        try:
            return await self._window.with_timeout(where.evaluate(script, argument))
        except (Error, TimeoutError):
            return None

    async def count_functions(self) -> None:
        """Has the browser note which functions run, until the next `open`."""
        with contextlib.suppress(TimeoutError):
            await self._window.with_timeout(self._functions.start())

    async def take_functions(self) -> list[Function] | None:
        """Those that ran, or were defined, since it was last asked. None if that is not known."""
        try:
            return await self._window.with_timeout(self._functions.take())
        except TimeoutError:
            return None

    async def picture(self) -> bytes | None:
        return await self._window.picture()

    async def aria_snapshot(self) -> str:
        try:
            return await self._window.with_timeout(
                self._window.page.locator("body").aria_snapshot()
            )
        except (Error, TimeoutError):
            return ""

    async def fetch_text(self, url: str, max_bytes: int, seconds: float) -> tuple[str, bool]:
        """A file of the app, asked for by the page and so through the firewall; or nothing.

        Also tells whether it was cut short, at `max_bytes` or after `seconds`.
        """
        given = {
            "url": self._window.tab_context.real_url(url),
            "most": max_bytes,
            "ms": seconds * 1000,
        }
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
