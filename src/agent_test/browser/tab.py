"""A tab behind the firewall. It performs steps and answers each with an observation."""

import asyncio
import base64
import contextlib
import json
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

from playwright.async_api import Browser, BrowserContext, Error, StorageState

from agent_test.browser.firewall import Firewall, Guest
from agent_test.browser.habits import Habits
from agent_test.browser.hands import GONE, use_control
from agent_test.browser.scanner import Scanner
from agent_test.browser.scripts import call, page_script, read_script
from agent_test.browser.settle import Settler
from agent_test.browser.sockets import SocketRelay
from agent_test.browser.storage import Storage
from agent_test.browser.watch import Watch
from agent_test.core import words
from agent_test.core.errors import BadInput
from agent_test.core.locate import locate
from agent_test.core.observation import Exchange, Observation
from agent_test.core.page import Control, Snapshot
from agent_test.core.patterns import fold_ids, route_path
from agent_test.core.settings import Limits
from agent_test.core.steps import Step
from agent_test.core.traffic import Mode
from agent_test.core.urls import origin_of

T = TypeVar("T")
_POPUP_SECONDS = 3
_DRAW_SECONDS = 3  # how long a blank or loading page is given to show something


class Tab:
    def __init__(
        self,
        browser: Callable[[], Awaitable[Browser]],
        firewall: Firewall,
        habits: Habits,
        limits: Limits,
    ) -> None:
        self._browser = browser
        self._firewall = firewall
        self._habits = habits
        self._limits = limits
        self._context: BrowserContext | None = None
        self.snapshot = Snapshot()

    @property
    def strict(self) -> bool:
        """True from the use of a destructive control until the next `navigate`.

        What such a control set in motion, such as a timer, may last as long as its document.
        """
        return self._guest.mode is Mode.STRICT

    @property
    def is_open(self) -> bool:
        return not self._page.is_closed()

    def owns(self, url: str) -> bool:
        return self._firewall.owns(url)

    async def open(self, storage: Storage) -> None:
        """Starts afresh, in a new context that holds `storage` and nothing else."""
        await self.close()
        self.started_from = storage
        self._watch = Watch(self._firewall, self._habits)
        self._guest = guest = Guest(self._firewall.mode, self._watch.judged)
        self._firewall.guests.append(guest)
        by_hand = guest.mode is Mode.BY_HAND
        try:
            self._context = context = await (await self._browser()).new_context(
                storage_state=cast(StorageState, storage.state),
                viewport=None if by_hand else {"width": 1280, "height": 800},
                no_viewport=by_hand or None,
                accept_downloads=False,
                # Copy buttons work for a person; a headless clipboard is nobody else's.
                permissions=["clipboard-write"],
            )
        except Error as error:
            if "storageState" not in error.message and "ookie" not in error.message:
                raise
            raise BadInput(
                "The browser refuses the saved sign-in. Make a new one with `agent-test login URL`."
            ) from None
        self._relay = SocketRelay(context, self._firewall, guest, lambda: origin_of(self._page.url))
        self._watch.listen(context)
        await context.route_web_socket(re.compile(".*"), self._relay.accept)
        await context.add_init_script(page_script())
        if storage.session:
            await context.add_init_script(
                f"try {{ ({read_script('session')})({json.dumps(storage.session)}) }} catch {{}}"
            )
        self._page = page = await context.new_page()
        self._crashed = False
        self._popups_due = 0
        page.on("crash", lambda _: self._note_crash())
        self._cdp = cdp = await context.new_cdp_session(page)
        cdp.on("Page.frameAttached", lambda event: guest.frames.update({event["frameId"]: False}))
        cdp.on("Page.windowOpen", lambda _: setattr(self, "_popups_due", self._popups_due + 1))
        await cdp.send("Page.enable")
        target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
        guest.context_id = target["browserContextId"]
        guest.frames[target["targetId"]] = True
        self._scanner = Scanner(page, self.owns)
        self._settler = Settler(page, self._watch, self._habits, self._limits.hang_seconds)
        self.snapshot = Snapshot()
        self._typed = self._deprived = False

    async def close(self) -> None:
        if context := self._context:
            self._context = None
            self._relay.close()
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), 10)
            self._watch.clear()
            self._firewall.guests.remove(self._guest)

    async def storage(self) -> Storage:
        assert self._context is not None
        state = dict(await self._context.storage_state(indexed_db=True))
        session = {}
        for page in self._context.pages:
            with contextlib.suppress(Error):
                if items := await page.evaluate("({...sessionStorage})"):
                    session[origin_of(page.url)] = items
        return Storage(state, session)

    async def perform(
        self, step: Step, *, picture: bool = False, detour: str | None = None
    ) -> Observation:
        """With `detour`, another page of the app, a `navigate` may be left to the app's router."""
        seen = Observation(step, before=self.snapshot, after=self.snapshot)
        try:
            seen.in_app = detour is not None and await self._go_in_app(step.target, detour)
            if not seen.in_app:
                await self._act(seen)
            if seen.missed or seen.refused:
                seen.after = self.snapshot
                return seen
            await self._observe(seen, picture)
        except (Error, TimeoutError) as error:
            lost = self._crashed or "crashed" in str(error)
            if isinstance(error, Error) and not lost and self.is_open:
                raise
            if lost or self.is_open:  # otherwise the page closed itself, as it may
                seen.died = "crashed" if lost else "frozen"
            await self._watch.drain_into(seen)
            await self.open(self.started_from)
            seen.after = self.snapshot
            return seen
        await self._watch.drain_into(seen)
        self._account(seen)
        return seen

    async def look(self) -> Snapshot:
        for _ in range(5):
            try:
                self.snapshot = await self._bounded(self._scanner.snapshot())
                return self.snapshot
            except Error as error:
                if not _navigated_away(error):
                    raise
                await self._settler.await_change(0.1)
        self.snapshot = Snapshot(url=self._page.url, is_html=False)  # it keeps reloading
        return self.snapshot

    @property
    def frames(self) -> list[str]:
        return list(self._scanner.frames)

    async def ask(self, name: str, argument: object, frame: str | None = None) -> Any:
        """Calls a page script that only reads. None if its document went away meanwhile."""
        where = self._scanner.frames[frame] if frame else self._page.main_frame
        try:
            return await self._bounded(call(where, name, argument))
        except Error as error:
            if not _navigated_away(error):
                raise
            return None

    async def picture(self) -> bytes | None:
        options = {"format": "png", "optimizeForSpeed": True}
        try:
            shot = await asyncio.wait_for(self._cdp.send("Page.captureScreenshot", options), 5)
        except (Error, TimeoutError):
            return None
        return base64.b64decode(shot["data"])

    async def fetch_text(self, url: str) -> str:
        """A file of the app, asked for by the page and so through the firewall; or nothing."""
        script = "(url) => fetch(url).then((reply) => (reply.ok ? reply.text() : ''), () => '')"
        try:
            return str(await self._bounded(self._page.evaluate(script, url)))
        except (Error, TimeoutError):
            return ""

    async def until_closed(self, each_second: Callable[[], Awaitable[bool]]) -> None:
        """Leaves the window to the user, until they close it or `each_second` says so."""
        while self.is_open:
            await asyncio.sleep(1)
            with contextlib.suppress(Error, TimeoutError):
                if await each_second():
                    return

    def _note_crash(self) -> None:
        self._crashed = True
        self._watch.forget_open_requests()  # their end is never announced
        self._watch.progress.set()

    async def _bounded(self, work: Awaitable[T]) -> T:
        return await asyncio.wait_for(work, self._limits.hang_seconds)

    async def _act(self, seen: Observation) -> None:
        step, page = seen.step, self._page
        self._popups_due = 0
        if step.action == "navigate":
            await self._navigate(step.target)
        elif step.locator:
            await self._use(seen)
        elif step.action == "wait" and step.value:
            await asyncio.sleep(float(step.value))
        elif step.action == "wait":
            await self._settler.await_change(0.25)
        elif step.action == "scroll":
            script = "scrollSome" if step.value else "scrollToEnd"
            if not await self._bounded(call(page.main_frame, script, step.value)):
                seen.missed = "there is nothing to scroll"
        else:
            await self._bounded(call(page.main_frame, "beginAction"))
            if step.action == "back":
                await self._bounded(page.evaluate("void setTimeout(() => history.back())"))
            else:
                await self._bounded(page.keyboard.press(step.value or "Escape"))

    async def _go_in_app(self, url: str, detour: str) -> bool:
        page = self.snapshot
        if self.strict or page.blank or not page.is_html or not self.owns(page.url):
            return False
        self._watch.clear()
        turn = route_path(url) == route_path(page.url)
        return bool(await self.ask("goInApp", {"url": url, "detour": detour if turn else None}))

    async def _navigate(self, url: str) -> None:
        page = self._page
        if page.url.startswith("http") and self._firewall.mode is Mode.READ:
            with contextlib.suppress(Error):
                saved = self.started_from.web_storage()
                await self._bounded(call(page.main_frame, "resetStorage", saved))
        # Going by an empty page ends the old document first, and makes a hash route load anew.
        if self.strict or ("#" in url and url.partition("#")[0] == page.url.partition("#")[0]):
            with contextlib.suppress(Error):
                await self._bounded(page.goto("about:blank", wait_until="commit"))
        self._guest.mode = self._firewall.mode
        self._watch.clear()
        self._guest.leaving = True
        page.once("framenavigated", lambda _: setattr(self._guest, "leaving", False))
        with contextlib.suppress(Error):  # the exchanges tell what went wrong
            await page.goto(url, wait_until="commit", timeout=self._limits.hang_seconds * 1000)
        self._guest.leaving = False

    async def _use(self, seen: Observation) -> None:
        step = seen.step
        for fresh in (False, True):
            control = locate(step, await self.look() if fresh else self.snapshot)
            if control is None:
                seen.missed = GONE
                continue

            def may_proceed(labels: Sequence[str], control: Control = control) -> bool:
                return self._clear_to_use(control, labels, seen)

            try:
                seen.missed = await self._bounded(
                    use_control(self._page, self._scanner, control, step, may_proceed)
                )
            except Error as error:
                if not _navigated_away(error):
                    raise
                seen.missed = None if step.action == "select" else GONE
            if seen.missed != GONE:
                break
        self._typed |= step.action == "fill" and not seen.missed

    def _clear_to_use(self, control: Control, labels: Sequence[str], seen: Observation) -> bool:
        if seen.step.action == "hover" or self._firewall.mode is not Mode.READ:
            return True
        if any(map(words.signs_out, labels)):
            seen.refused = "it signs out"
            return False
        # "Yes" is as destructive as the question that it answers.
        answers = control.dialog and not words.dismisses(control.name)
        if any(map(words.is_destructive, [*labels, *([control.dialog or ""] if answers else [])])):
            self._guest.mode = Mode.STRICT
        return True

    async def _observe(self, seen: Observation, picture: bool) -> None:
        late = await self._settler.settle()
        await self._visit_popups(seen)
        if any(e.resource == "document" and _unanswered(e) for e in self._watch.exchanges):
            with contextlib.suppress(Error):  # until it is stopped, the page answers no question
                await self._bounded(self._cdp.send("Page.stopLoading"))
        await self._record(seen, picture)
        if late and await self._settler.linger(late):
            await self._record(seen, picture)
        elif late:
            await self.look()
        give_up = time.monotonic() + _DRAW_SECONDS
        while seen.after.blank and seen.after.is_html and time.monotonic() < give_up:
            if self._watch.complaints or self._watch.stops or not seen.arrived:
                break
            if any((each.status or 0) >= 400 for each in self._watch.exchanges):
                break
            await self._settler.await_change(0.25)
            await self._settler.settle()
            await self._record(seen, picture)

    async def _record(self, seen: Observation, picture: bool) -> None:
        if picture:
            seen.after, seen.picture = await asyncio.gather(self.look(), self.picture())
        else:
            seen.after = await self.look()

    async def _visit_popups(self, seen: Observation) -> None:
        assert self._context is not None
        if self._firewall.mode is Mode.BY_HAND:
            return
        give_up = time.monotonic() + _POPUP_SECONDS
        while self._popups_due and len(self._context.pages) == 1 and time.monotonic() < give_up:
            if self._watch.stops or self._watch.native:
                break
            await self._settler.await_change(0.05)
        for popup in self._context.pages:
            if popup is not self._page:
                with contextlib.suppress(Error, TimeoutError):
                    settler = Settler(popup, self._watch, self._habits, self._limits.hang_seconds)
                    await settler.settle()
                seen.popups.append(popup.url)
                with contextlib.suppress(Error, TimeoutError):
                    await asyncio.wait_for(popup.close(), _POPUP_SECONDS)

    def _account(self, seen: Observation) -> None:
        """Notes what the present document has been through, for the checks to weigh."""
        loaded = seen.in_app or seen.after.document != seen.before.document
        seen.typed = self._typed
        if loaded:
            self._typed = self._deprived = False
            seen.typed &= seen.step.action != "navigate"
        for index, stop in enumerate(seen.stops):
            sent = stop.request
            key = (sent.method, fold_ids(urlsplit(sent.url).path), sent.operation)
            if stop.navigation or self.strict:
                continue
            if seen.step.action == "navigate":
                self._habits.writes_on_load.add(key)
            if key in self._habits.writes_on_load:
                seen.stops[index] = replace(stop, ambient=True)
                self._deprived |= stop.matters
        seen.deprived = self._deprived


def _unanswered(exchange: Exchange) -> bool:
    return exchange.status is None and exchange.failure is None


def _navigated_away(error: Error) -> bool:
    return bool(re.search("context was destroyed|detached|find context|navigat", error.message))
