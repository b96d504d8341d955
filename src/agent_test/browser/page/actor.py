"""Carries out one step: finds the element, asks the write policy, then clicks or types."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from playwright.async_api import Error

from agent_test.browser.network.firewall import Firewall
from agent_test.browser.overload import load_factor
from agent_test.browser.page.agent_browser import AgentBrowser
from agent_test.browser.page.assertions import check
from agent_test.browser.page.elements import Elements, FoundControl, navigated_away
from agent_test.browser.page.input import upload, use_control
from agent_test.browser.page.observer import PageObserver
from agent_test.browser.page.window import Window
from agent_test.browser.scripts import call
from agent_test.model.flaws import LOADING_SECONDS
from agent_test.model.observation import Observation
from agent_test.model.obstacles import GONE, Obstacle
from agent_test.model.page import Control
from agent_test.model.patterns import route_path
from agent_test.model.steps import POINTER_ACTIONS, Step, expect, window_size
from agent_test.model.traffic import Cause, Mode
from agent_test.policy import lexicon
from agent_test.policy.controls import cause_of, is_destructive, without_control

_HISTORY_SCRIPTS = {
    "back": "history.back()",
    "forward": "history.forward()",
    "reload": "location.reload()",
}
_FED_SECONDS = 3
_WAITING_WILL_NOT_HELP = ("no-file-chooser", "too-many-files")


class Actor:
    """The part of a tab that acts on the page. What it cannot do becomes `Observation.obstacle`."""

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

    async def act(self, observation: Observation, referrer: str | None) -> None:
        step, page = observation.step, self._window.page
        self._window.popups_due = 0
        if self._window.recording:
            await self._window.recording.begin(step, observation.before)
        if step.manner == "held":
            self._window.hold_replies()
        if step.action in ("back", "forward", "scroll", "resize"):
            self._window.guarded.cause = Cause(
                "reading", page=page.url, typed=self._window.guarded.cause.typed
            )
        elif step.action == "reload":
            self._window.guarded.cause = Cause("load")
        if step.action == "navigate":
            await self._window.prefer_language(step.language or "")
            await self._window.navigate(step.target, referrer)
        elif step.assertion:
            observation.checked = await check(self._elements, step)
        elif step.locator and step.action == "wait":
            until = expect("visible", locator=step.locator)
            until.timeout = step.timeout
            observation.obstacle = None if (await check(self._elements, until)).holds else GONE
        elif step.locator:
            await self._use(observation)
        elif step.until_loaded:
            await self._observer.wait_for_loading(float(step.value or 0))
        elif step.action == "release":
            self._window.release_replies()
        elif step.action == "resize":
            await self._window.with_timeout(call(page.main_frame, "beginAction"))
            await self._window.resize(window_size(step.value or ""))
        elif step.action == "click-backdrop":
            if point := await self._observer.call_script("backdropPoint", None):
                self._window.note_pointer()
                await self._window.with_timeout(page.mouse.click(point["x"], point["y"]))
        elif step.action == "wait" and step.value:
            await asyncio.sleep(float(step.value))
        elif step.action == "wait":
            await self._window.settler.wait_for_request(0.25)
        elif step.action == "scroll":
            script = "scrollSome" if step.value else "scrollToEnd"
            if not await self._window.with_timeout(call(page.main_frame, script, step.value)):
                observation.obstacle = Obstacle("nothing-to-scroll", "there is nothing to scroll")
        else:
            await self._window.with_timeout(call(page.main_frame, "beginAction"))
            if script := _HISTORY_SCRIPTS.get(step.action, ""):
                await self._window.with_timeout(page.evaluate(f"void setTimeout(() => {script})"))
            elif refusal := await self._refusal_to_press(step):
                observation.obstacle = refusal
            else:
                await self._window.with_timeout(page.keyboard.press(step.value or "Escape"))

    async def go_in_app(self, url: str, via_url: str) -> bool:
        """Has the app's own router go to `url`. False if that takes a page load."""
        page = self._observer.snapshot
        if (
            self._window.strict
            or page.blank
            or not page.is_html
            or not self._firewall.owns(page.url)
        ):
            return False
        await self._window.lift_pointer()
        self._window.events.clear()
        self._window.guarded.cause = Cause("load")
        is_there = route_path(url) == route_path(page.url)
        return bool(
            await self._observer.call_script(
                "goInApp", {"url": url, "viaUrl": via_url if is_there else None}
            )
        )

    async def _refusal_to_press(self, step: Step) -> Obstacle | None:
        """Returns why a key may not be pressed on the control that has the focus, or None."""
        focused = await self._elements.focused(step)
        if focused is None:
            self._window.guarded.cause = without_control(self._window.guarded.cause)
            return None
        return self._refusal_to_use(focused.control, focused.labels, step)

    async def _use(self, observation: Observation) -> None:
        """Performs a step on an element.

        It tries again after clearing a cookie notice, until the timeout, and after a spinner.
        """
        deadline = time.monotonic() + (observation.step.timeout or 0)
        await self._find_and_use(observation)
        if observation.missed:  # a notice may have come since the last look
            known = observation.before.notice
            await self._observer.scan()
            if await self._observer.clear_notices("" if known else None):
                await self._find_and_use(observation)
        while _may_pass(observation.obstacle) and time.monotonic() < deadline:
            await self._elements.next_change()
            await self._find_and_use(observation)
        # A page that a socket feeds may still be filling in, with no request to wait for.
        deadline = self._window.events.heard_at + _FED_SECONDS * load_factor()
        while _is_gone(observation.obstacle) and time.monotonic() < deadline:
            await self._elements.next_change()
            await self._find_and_use(observation)
        if (
            _is_gone(observation.obstacle)
            and observation.step.timeout is None
            and await self._observer.wait_for_loading(LOADING_SECONDS)
        ):
            await self._find_and_use(observation)

    async def _find_and_use(self, observation: Observation) -> None:
        step = observation.step
        for fresh in (False, True):
            snapshot = await self._observer.scan() if fresh else self._observer.snapshot
            try:
                found = await self._elements.to_use(step, snapshot)
                observation.obstacle = (
                    found if isinstance(found, Obstacle) else await self._send_input(found, step)
                )
            except Error as error:
                if not navigated_away(error):
                    raise
                observation.obstacle = None if step.action == "select" else GONE
            if not _is_gone(observation.obstacle):
                break

    async def _send_input(self, found: FoundControl, step: Step) -> Obstacle | None:
        window, control = self._window, found.control

        def refusal_of(labels: Sequence[str]) -> Obstacle | None:
            return self._refusal_to_use(control, [*labels, *found.labels], step)

        if step.action in POINTER_ACTIONS:
            window.note_pointer()
        onto = None
        if step.to:
            place = Step(action="hover", locator=step.to)
            target = await self._elements.to_use(place, self._observer.snapshot)
            if isinstance(target, Obstacle):
                return replace(target, message=f"the place to drop it: {target}")
            onto = target.control
        if step.action == "upload":
            return await window.with_timeout(
                upload(window.page, window.scanner, control, step, refusal_of)
            )
        return await window.with_timeout(
            use_control(
                window.page,
                window.scanner,
                control,
                step,
                refusal_of,
                self._external_driver(control, step),
                touch=window.tab_context.touch,
                onto=onto,
            )
        )

    def _external_driver(
        self, control: Control, step: Step
    ) -> Callable[[], Awaitable[str | None]] | None:
        is_plain = not (step.at or step.manner)
        if self._driver and is_plain and (command := self._driver.words_for(control, step)):
            return partial(self._driver.perform, self._window.target_id, command)
        return None

    def _refusal_to_use(
        self, control: Control, labels: Sequence[str], step: Step
    ) -> Obstacle | None:
        """Returns why the policy forbids using the control, or None.

        It also tells the firewall what causes the next requests, and how strictly to judge them.
        """
        guarded = self._window.guarded
        guarded.cause = cause_of(step, control, labels, self._observer.snapshot.url, guarded.cause)
        if step.action in ("hover", "focus") or self._firewall.mode is not Mode.READ:
            return None
        gate = self._firewall.gate
        if any(map(lexicon.signs_out, labels)) and not (gate and gate.lets_sign_out):
            return Obstacle("signs-out", "it signs out")
        guardrail_verbs = self._firewall.policy.guardrail_verbs
        verb = guardrail_verbs.verb_in(labels)
        if verb and guardrail_verbs.blocks:
            return Obstacle("guardrail", f'the guardrails block "{verb}"')
        if self._firewall.is_open:  # the user has confirmed this control, whatever it destroys
            self._window.guarded.mode = Mode.READ
            return None
        if verb:
            self._window.guarded.mode = Mode.STRICT
        if is_destructive(control, labels):
            if self._window.tab_context.is_desktop_app:
                return Obstacle(
                    "main-process", "it could destroy data through the app's main process"
                )
            self._window.guarded.mode = Mode.STRICT
        return None


def _is_gone(obstacle: Obstacle | None) -> bool:
    return obstacle is not None and obstacle.code == "gone"


def _may_pass(obstacle: Obstacle | None) -> bool:
    return bool(
        obstacle and not obstacle.is_refusal and obstacle.code not in _WAITING_WILL_NOT_HELP
    )
