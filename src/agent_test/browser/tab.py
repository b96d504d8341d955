"""A tab behind the firewall. It performs steps and answers each with an observation."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from playwright.async_api import Error

from agent_test.browser.agent_browser import AgentBrowser
from agent_test.browser.asserting import check, check_errors
from agent_test.browser.contexts import OpenContext
from agent_test.browser.firewall import Firewall
from agent_test.browser.habits import Habits
from agent_test.browser.hands import GONE, NO_CHOOSER, NO_MORE_FILES, upload, use_control
from agent_test.browser.named import Elements, Usable, navigated_away
from agent_test.browser.notices import dismiss_notices
from agent_test.browser.past import Past
from agent_test.browser.patience import strain
from agent_test.browser.scripts import call
from agent_test.browser.settle import reloads_without_end
from agent_test.browser.storage import Storage
from agent_test.browser.window import Window
from agent_test.core import words
from agent_test.core.flaws import LOADING_SECONDS, UNTIL_LOADED
from agent_test.core.observation import Exchange, Observation
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import route_path
from agent_test.core.settings import Limits
from agent_test.core.steps import Locator, Step, expect
from agent_test.core.traffic import Mode

_DRAW_SECONDS = 3  # how long a blank or loading page is given to show something
_HASTY_SECONDS = 0.5
_BESIDE_THE_DIALOG = Step(action="click", target="the backdrop")


class Tab:
    def __init__(
        self,
        open_context: OpenContext,
        firewall: Firewall,
        habits: Habits,
        limits: Limits,
        driver: AgentBrowser | None = None,
    ) -> None:
        self._driver = driver
        self._firewall = firewall
        self._habits = habits
        self._limits = limits
        self._window = Window(open_context, firewall, habits, limits)
        self.elements = Elements(self._window, self.look)
        self._referrer: str | None = None
        self.snapshot = Snapshot()
        self.leaves_notices = False  # until one is in the way: the steps may answer it themselves
        self.dismissed: list[Locator] = []  # the answers to notices and tours, since `open`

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
        return self._habits.writes_on_load

    def owns(self, url: str) -> bool:
        return self._firewall.owns(url)

    async def open(self, storage: Storage) -> None:
        """Starts afresh, in a new context that holds `storage` and nothing else."""
        await self._window.open(storage)
        self.started_from = storage
        self.snapshot = Snapshot()
        self.dismissed = []
        self._past = Past(self._habits)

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
        self._window.hold, self._window.held, self._referrer = hold, None, referrer
        self._draw_seconds = _HASTY_SECONDS if hasty else _DRAW_SECONDS
        try:
            seen = await self._paced(step, picture, detour)
        finally:
            seen_held, self._window.hold, self._window.held = self._window.held, None, None
        if seen_held:
            seen.held = seen_held
            seen.exchanges = [e for e in seen.exchanges if e.resource != "document" or e.status]
        # Any other step needs its page back first, which is for the caller to see to.
        while seen.throttled and step.action == "navigate":
            seen = replace(await self._paced(step, picture, None), before=seen.before)
        return seen

    async def _paced(self, step: Step, picture: bool, detour: str | None) -> Observation:
        pace = self._firewall.wire.pace
        only_looks = step.action == "wait" or step.assertion
        advance = 0 if only_looks else await pace.admit(loads=step.action == "navigate")
        began = time.monotonic()
        seen = await self._perform(step, picture, detour)
        pace.account(seen, advance, began, self._limits.back_off_seconds)
        if self._firewall.gate and (self._firewall.is_open or step.action != "navigate"):
            seen.throttled = False  # to take it again might repeat a write
        return seen

    async def _perform(self, step: Step, picture: bool, detour: str | None) -> Observation:
        seen = Observation(step, before=self.snapshot, after=self.snapshot)
        try:
            seen.in_app = detour is not None and await self._go_in_app(step.target, detour)
            if not seen.in_app:
                await self._act(seen)
            if seen.missed or seen.refused:
                seen.after = self.snapshot
                return seen
            await (self._capture if step.assertion else self._observe)(seen, picture)
        except (Error, TimeoutError) as error:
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
        self._past.account(seen, strict=self.strict)
        if step.assertion and step.assertion.kind == "no-errors":
            seen.checked = check_errors(self._past.errors)
        if self._firewall.mode is Mode.READ and reloads_without_end(seen.exchanges):
            await self.open(self.started_from)  # the loop would cancel the next navigation
        return seen

    async def click_beside_dialog(self) -> Observation:
        return await self.perform(_BESIDE_THE_DIALOG)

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

    @property
    def frames(self) -> list[str]:
        return list(self._window.scanner.frames)

    async def ask(self, name: str, argument: object, frame: str | None = None) -> Any:
        """Calls a page script that only reads. None if its document went away meanwhile."""
        where = self._window.scanner.frames[frame] if frame else self._window.page.main_frame
        try:
            return await self._window.bounded(call(where, name, argument))
        except Error as error:
            if not navigated_away(error):
                raise
            return None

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

    async def fetch_text(self, url: str) -> str:
        """A file of the app, asked for by the page and so through the firewall; or nothing."""
        script = "(url) => fetch(url).then((reply) => (reply.ok ? reply.text() : ''), () => '')"
        try:
            return str(
                await self._window.bounded(
                    self._window.page.evaluate(script, self._window.place.real(url))
                )
            )
        except (Error, TimeoutError):
            return ""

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

    async def _act(self, seen: Observation) -> None:
        step, page = seen.step, self._window.page
        self._window.popups_due = 0
        if step.action == "navigate":
            await self._window.navigate(step.target, self._referrer)
        elif step.assertion:
            seen.checked = await check(self.elements, step)
        elif step.locator and step.action == "wait":
            until = expect("visible", locator=step.locator)
            until.timeout = step.timeout
            seen.missed = None if (await check(self.elements, until)).holds else GONE
        elif step.locator:
            await self._use(seen)
        elif step.action == "wait" and step.target == UNTIL_LOADED:
            await self._outwait_loading(float(step.value or 0))
        elif step is _BESIDE_THE_DIALOG:
            if point := await self.ask("backdropPoint", None):
                await self._window.bounded(page.mouse.click(point["x"], point["y"]))
        elif step.action == "wait" and step.value:
            await asyncio.sleep(float(step.value))
        elif step.action == "wait":
            await self._window.settler.await_change(0.25)
        elif step.action == "scroll":
            script = "scrollSome" if step.value else "scrollToEnd"
            if not await self._window.bounded(call(page.main_frame, script, step.value)):
                seen.missed = "there is nothing to scroll"
        else:
            await self._window.bounded(call(page.main_frame, "beginAction"))
            if step.action == "back":
                await self._window.bounded(page.evaluate("void setTimeout(() => history.back())"))
            elif await self._clear_to_press(seen):
                await self._window.bounded(page.keyboard.press(step.value or "Escape"))

    async def _clear_to_press(self, seen: Observation) -> bool:
        """A key that names no control works the one that has the focus."""
        focused = await self.elements.focused(seen.step)
        return focused is None or self._clear_to_use(focused.control, focused.labels, seen)

    async def _go_in_app(self, url: str, detour: str) -> bool:
        page = self.snapshot
        if self.strict or page.blank or not page.is_html or not self.owns(page.url):
            return False
        self._window.watch.clear()
        turn = route_path(url) == route_path(page.url)
        return bool(await self.ask("goInApp", {"url": url, "detour": detour if turn else None}))

    async def _use(self, seen: Observation) -> None:
        give_up = time.monotonic() + (seen.step.timeout or 0)
        await self._reach_for(seen)
        if seen.missed:  # a notice may have come since the last look
            known = seen.before.notice
            await self.look()
            if await self._clear_notices("" if known else None):
                await self._reach_for(seen)
        while seen.missed not in (None, NO_CHOOSER, NO_MORE_FILES) and time.monotonic() < give_up:
            await self.elements.next_change()
            await self._reach_for(seen)
        if (
            seen.missed == GONE
            and seen.step.timeout is None
            and await self._outwait_loading(LOADING_SECONDS)
        ):
            await self._reach_for(seen)

    async def _outwait_loading(self, seconds: float) -> bool:
        """Whether the page was loading, and has finished."""
        give_up, waited = time.monotonic() + seconds * strain(), False
        while await self.ask("isLoading", None):
            if time.monotonic() > give_up:
                return False
            waited = True
            await asyncio.sleep(0.25)
        return waited

    async def _clear_notices(self, cause: str | None) -> bool:
        if not self.snapshot.notice or self._firewall.mode is Mode.BY_HAND:
            return False
        may_click = not (self._firewall.is_open or self.strict)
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

    async def _reach_for(self, seen: Observation) -> None:
        step = seen.step
        for fresh in (False, True):
            snapshot = await self.look() if fresh else self.snapshot
            try:
                found = await self.elements.to_use(step, snapshot)
                seen.missed = found if isinstance(found, str) else await self._work(found, seen)
            except Error as error:
                if not navigated_away(error):
                    raise
                seen.missed = None if step.action == "select" else GONE
            if seen.missed != GONE:
                break
        self._past.typed |= step.action == "fill" and not seen.missed

    async def _work(self, found: Usable, seen: Observation) -> str | None:
        window, control, step = self._window, found.control, seen.step

        def may_proceed(labels: Sequence[str]) -> bool:
            return self._clear_to_use(control, [*labels, *found.labels], seen)

        if step.action == "upload":
            return await window.bounded(
                upload(window.page, window.scanner, control, step, may_proceed)
            )
        hands = self._other_hands(control, step)
        return await window.bounded(
            use_control(
                window.page,
                window.scanner,
                control,
                step,
                may_proceed,
                hands,
                touch=window.place.touch,
            )
        )

    def _other_hands(
        self, control: Control, step: Step
    ) -> Callable[[], Awaitable[str | None]] | None:
        if self._driver and (command := self._driver.words_for(control, step)):
            return partial(self._driver.perform, self._window.target_id, command)
        return None

    def _clear_to_use(self, control: Control, labels: Sequence[str], seen: Observation) -> bool:
        if seen.step.action == "hover" or self._firewall.mode is not Mode.READ:
            return True
        gate = self._firewall.gate
        if any(map(words.signs_out, labels)) and not (gate and gate.lets_sign_out):
            seen.refused = "it signs out"
            return False
        restraint = self._firewall.policy.restraint
        verb = restraint.verb_in(labels)
        if verb and restraint.bars:
            seen.refused = f'the guardrails block "{verb}"'
            return False
        if self._firewall.is_open:  # the user has confirmed this control, whatever it destroys
            self._window.guest.mode = Mode.READ
            return True
        if verb:
            self._window.guest.mode = Mode.STRICT
        # "Yes" is as destructive as the question that it answers.
        answers = control.dialog and not words.dismisses(control.name)
        if any(map(words.is_destructive, [*labels, *([control.dialog or ""] if answers else [])])):
            if self._window.place.is_desktop_app:
                seen.refused = "it could destroy data through the app's main process"
                return False
            self._window.guest.mode = Mode.STRICT
        return True

    async def _observe(self, seen: Observation, picture: bool) -> None:
        late = await self._window.settler.settle()
        await self._window.visit_popups(seen)
        if any(e.resource == "document" and _unanswered(e) for e in self._window.watch.exchanges):
            with contextlib.suppress(Error):  # until it is stopped, the page answers no question
                await self._window.bounded(self._window.cdp.send("Page.stopLoading"))
        await self._record(seen, picture)
        if late and await self._window.settler.linger(late):
            await self._record(seen, picture)
        elif late and _shows_more(await self.look(), seen.after):
            self._habits.learn_timers(active=late)
            await self._record(seen, picture)
        give_up = time.monotonic() + self._draw_seconds
        while seen.after.blank and seen.after.is_html and time.monotonic() < give_up:
            if self._window.watch.complaints or self._window.watch.stops or not seen.arrived:
                break
            if any((each.status or 0) >= 400 for each in self._window.watch.exchanges):
                break
            await self._window.settler.await_change(0.25)
            await self._window.settler.settle()
            await self._record(seen, picture)

    async def _record(self, seen: Observation, picture: bool) -> None:
        await self._capture(seen, picture)
        step = seen.step
        unprompted = seen.arrived or (step.action == "wait" and not seen.before.notice)
        cause = step.locator.name if step.locator else ""
        if not self.leaves_notices and await self._clear_notices(None if unprompted else cause):
            seen.after, seen.picture = self.snapshot, await self.picture() if picture else None

    async def _capture(self, seen: Observation, picture: bool) -> None:
        if self._window.held:
            stored = await self.ask("afterHold", None)
            seen.after = self.snapshot if stored == self.snapshot.stored else await self.look()
        elif picture:
            seen.after, seen.picture = await asyncio.gather(self.look(), self.picture())
        else:
            seen.after = await self.look()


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
