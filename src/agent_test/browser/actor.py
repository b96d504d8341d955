"""How a tab takes a step: it finds the control, asks the write policy, and uses its hands."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from playwright.async_api import Error

from agent_test.browser.agent_browser import AgentBrowser
from agent_test.browser.assertions import check
from agent_test.browser.elements import Elements, Usable, navigated_away
from agent_test.browser.firewall import Firewall
from agent_test.browser.input import GONE, NO_CHOOSER, NO_MORE_FILES, upload, use_control
from agent_test.browser.observer import PageObserver
from agent_test.browser.scripts import call
from agent_test.browser.window import Window
from agent_test.model.flaws import LOADING_SECONDS, UNTIL_LOADED
from agent_test.model.observation import Observation
from agent_test.model.page import Control
from agent_test.model.patterns import route_path
from agent_test.model.steps import Step, expect
from agent_test.model.traffic import Cause, Mode
from agent_test.policy import words
from agent_test.policy.controls import cause_of, is_destructive, without_control

BESIDE_THE_DIALOG = Step(action="click", target="the backdrop")


class Actor:
    def __init__(
        self,
        window: Window,
        firewall: Firewall,
        observer: PageObserver,
        elements: Elements,
        driver: AgentBrowser | None,
    ) -> None:
        self._window = window
        self._firewall = firewall
        self._observer = observer
        self._elements = elements
        self._driver = driver

    async def act(self, seen: Observation, referrer: str | None) -> None:
        step, page = seen.step, self._window.page
        self._window.popups_due = 0
        if step.action in ("back", "scroll"):
            self._window.guarded.cause = Cause(
                "reading", page=page.url, typed=self._window.guarded.cause.typed
            )
        if step.action == "navigate":
            await self._window.navigate(step.target, referrer)
        elif step.assertion:
            seen.checked = await check(self._elements, step)
        elif step.locator and step.action == "wait":
            until = expect("visible", locator=step.locator)
            until.timeout = step.timeout
            seen.missed = None if (await check(self._elements, until)).holds else GONE
        elif step.locator:
            await self._use(seen)
        elif step.action == "wait" and step.target == UNTIL_LOADED:
            await self._observer.outwait_loading(float(step.value or 0))
        elif step is BESIDE_THE_DIALOG:
            if point := await self._observer.ask("backdropPoint", None):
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

    async def go_in_app(self, url: str, detour: str) -> bool:
        page = self._observer.snapshot
        if (
            self._window.strict
            or page.blank
            or not page.is_html
            or not self._firewall.owns(page.url)
        ):
            return False
        self._window.watch.clear()
        self._window.guarded.cause = Cause("load")
        turn = route_path(url) == route_path(page.url)
        return bool(
            await self._observer.ask("goInApp", {"url": url, "detour": detour if turn else None})
        )

    async def _clear_to_press(self, seen: Observation) -> bool:
        """A key that names no control works the one that has the focus."""
        focused = await self._elements.focused(seen.step)
        if focused is None:
            self._window.guarded.cause = without_control(self._window.guarded.cause)
        return focused is None or self._clear_to_use(focused.control, focused.labels, seen)

    async def _use(self, seen: Observation) -> None:
        give_up = time.monotonic() + (seen.step.timeout or 0)
        await self._reach_for(seen)
        if seen.missed:  # a notice may have come since the last look
            known = seen.before.notice
            await self._observer.look()
            if await self._observer.clear_notices("" if known else None):
                await self._reach_for(seen)
        while seen.missed not in (None, NO_CHOOSER, NO_MORE_FILES) and time.monotonic() < give_up:
            await self._elements.next_change()
            await self._reach_for(seen)
        if (
            seen.missed == GONE
            and seen.step.timeout is None
            and await self._observer.outwait_loading(LOADING_SECONDS)
        ):
            await self._reach_for(seen)

    async def _reach_for(self, seen: Observation) -> None:
        step = seen.step
        for fresh in (False, True):
            snapshot = await self._observer.look() if fresh else self._observer.snapshot
            try:
                found = await self._elements.to_use(step, snapshot)
                seen.missed = found if isinstance(found, str) else await self._work(found, seen)
            except Error as error:
                if not navigated_away(error):
                    raise
                seen.missed = None if step.action == "select" else GONE
            if seen.missed != GONE:
                break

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
        guarded = self._window.guarded
        guarded.cause = cause_of(
            seen.step, control, labels, self._observer.snapshot.url, guarded.cause
        )
        if seen.step.action == "hover" or self._firewall.mode is not Mode.READ:
            return True
        gate = self._firewall.gate
        if any(map(words.signs_out, labels)) and not (gate and gate.lets_sign_out):
            seen.refused = "it signs out"
            return False
        barred_verbs = self._firewall.policy.barred_verbs
        verb = barred_verbs.verb_in(labels)
        if verb and barred_verbs.bars:
            seen.refused = f'the guardrails block "{verb}"'
            return False
        if self._firewall.is_open:  # the user has confirmed this control, whatever it destroys
            self._window.guarded.mode = Mode.READ
            return True
        if verb:
            self._window.guarded.mode = Mode.STRICT
        if is_destructive(control, labels):
            if self._window.place.is_desktop_app:
                seen.refused = "it could destroy data through the app's main process"
                return False
            self._window.guarded.mode = Mode.STRICT
        return True
