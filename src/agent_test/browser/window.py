"""The browser context and page behind a tab, wired to the firewall and watched."""

import asyncio
import base64
import contextlib
import json
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from playwright.async_api import BrowserContext, Error, Page

from agent_test.browser.app_behavior import AppBehavior
from agent_test.browser.contexts import OpenContext
from agent_test.browser.cookie_jar import TabCookies
from agent_test.browser.downloads import Downloads
from agent_test.browser.firewall import Firewall
from agent_test.browser.overload import strain
from agent_test.browser.page_events import PageEvents
from agent_test.browser.paused_request import GuardedContext
from agent_test.browser.scanner import Scanner
from agent_test.browser.scripts import call, page_script, read_script
from agent_test.browser.settle import Settler
from agent_test.browser.sockets import SocketRelay
from agent_test.browser.storage import Storage
from agent_test.config.settings import Limits
from agent_test.model.observation import Observation
from agent_test.model.patterns import same_path
from agent_test.model.traffic import Cause, Mode
from agent_test.model.urls import origin_of

T = TypeVar("T")
_POPUP_SECONDS = 3
_DOWNLOAD_SECONDS = 0.5  # a file is announced a moment after the page has settled
_FETCHES_A_FILE = re.compile(r"export|download|csv", re.IGNORECASE)


class Window:
    def __init__(
        self,
        open_context: OpenContext,
        firewall: Firewall,
        app_behavior: AppBehavior,
        limits: Limits,
    ) -> None:
        self._open_context = open_context
        self._firewall = firewall
        self._app_behavior = app_behavior
        self._limits = limits
        self._hold: Callable[[str], bool] | None = None
        self.held: str | None = None
        self._is_open = False
        self.target_id = ""  # of the tab's own page
        self.follows_popups = False  # the next one becomes the page, in place of being closed
        self.opener: Page | None = None  # while the page is a popup

    @property
    def context(self) -> BrowserContext:
        return self.place.inner

    @property
    def strict(self) -> bool:
        return self.guarded.mode is Mode.STRICT

    async def open(self, storage: Storage) -> None:
        await self.close()
        self._started_from = storage
        self.watch = watch = PageEvents(self._firewall, self._app_behavior, self._limits)
        self.guarded = guarded = GuardedContext(
            self._firewall.mode, self.watch.judged, self.watch.overheard
        )
        guarded.holds_load = self._holds_load
        self._firewall.contexts.append(guarded)
        self._cookies = TabCookies(storage.jar)
        self.place = await self._open_context(storage)
        self._is_open, context = True, self.context
        self._relay = SocketRelay(
            context, self._firewall, guarded, lambda: origin_of(self.page.url)
        )
        self.watch.listen(context)
        self._downloads = Downloads(self._limits.download_megabytes)
        context.on("page", self._downloads.listen)
        await self._relay.install()
        await context.add_init_script(page_script())
        if storage.session:
            await context.add_init_script(
                f"try {{ ({read_script('session')})({json.dumps(storage.session)}) }} catch {{}}"
            )
        self.page = page = await self.place.page()
        if self.place.is_desktop_app:  # its window is older than the listeners
            self.watch.listen_to_page(page)
            self._downloads.listen(page)
        self.crashed = False
        self.popups_due = 0
        page.on("crash", lambda _: self._note_crash())
        self.cdp = cdp = await context.new_cdp_session(page)
        cdp.on("Page.frameAttached", lambda event: guarded.frames.update({event["frameId"]: False}))
        cdp.on("Page.windowOpen", lambda _: setattr(self, "popups_due", self.popups_due + 1))
        cdp.on("Page.frameNavigated", lambda e: self._loaded(e["frame"]["id"], e["frame"]["url"]))
        cdp.on("Page.navigatedWithinDocument", lambda e: self._routed(e["frameId"], e["url"]))
        await cdp.send("Page.enable")
        target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
        guarded.context_id = target.get("browserContextId", "")
        if guarded.context_id and self._firewall.mode is Mode.READ:
            self._cookies.attach(context)
            self._firewall.refreshes.tabs[guarded.context_id] = self._cookies
        cdp.on("Target.targetCreated", lambda new: watch.skip_script(new["targetInfo"]["url"]))
        only_shared_workers = {"discover": True, "filter": [{"type": "shared_worker"}]}
        await cdp.send("Target.setDiscoverTargets", only_shared_workers)
        self.target_id = target["targetId"]
        guarded.frames[self.target_id] = True
        self.opener = None
        self._turn_to(page)

    def _turn_to(self, page: Page) -> None:
        self.page = page
        self.scanner = Scanner(page, self._firewall.owns, self._firewall.connection.aliases.shown)
        self.settler = Settler(page, self.watch, self._app_behavior, self._limits.hang_seconds)

    def leave_closed_popup(self) -> bool:
        """Turns back to the opener, if the page was a popup and has closed itself."""
        if not (self.opener and self.page.is_closed()):
            return False
        self._turn_to(self.opener)
        self.opener = None
        return True

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            await self._firewall.refreshes.finish(self.guarded.context_id)
            await self._cookies.leave()
            self._firewall.refreshes.tabs.pop(self.guarded.context_id, None)
            self._relay.close()
            await self.place.close()
            self.watch.clear()
            self._firewall.contexts.remove(self.guarded)

    async def storage(self) -> Storage:
        return await self.place.storage()

    async def picture(self) -> bytes | None:
        options = {"format": "png", "optimizeForSpeed": True}
        try:
            shot = await asyncio.wait_for(self.cdp.send("Page.captureScreenshot", options), 5)
        except (Error, TimeoutError):
            return None
        return base64.b64decode(shot["data"])

    async def forget(self) -> None:
        """Takes back what the page has stored since the sign-in."""
        page = self.page
        if self._firewall.connection.aliases.shown(page.url).startswith("http"):
            with contextlib.suppress(Error, TimeoutError):
                cookies = [each["name"] for each in self._started_from.state.get("cookies", ())]
                saved = {"saved": self._started_from.web_storage(), "cookies": cookies}
                await self.bounded(call(page.main_frame, "resetStorage", saved))
                # A full history drops its first entry for each new one, and so seems not to grow.
                await self.bounded(self.cdp.send("Page.resetNavigationHistory"))

    async def navigate(self, url: str, referrer: str | None = None) -> None:
        page, url = self.page, self.place.real(url)
        self.guarded.leaving = True
        await self._firewall.refreshes.finish(self.guarded.context_id)
        # Going by an empty page ends the old document first, and makes a hash route load anew.
        if self.strict or ("#" in url and url.partition("#")[0] == page.url.partition("#")[0]):
            with contextlib.suppress(Error):
                await self.bounded(page.goto("about:blank", wait_until="commit"))
        self.guarded.mode, self.guarded.cause = self._firewall.mode, Cause("load")
        self.watch.clear()
        page.once("framenavigated", lambda _: setattr(self.guarded, "leaving", False))
        with contextlib.suppress(Error):  # the exchanges tell what went wrong
            patience = self._limits.hang_seconds * strain()
            await page.goto(url, wait_until="commit", timeout=patience * 1000, referer=referrer)
        self.guarded.leaving = False

    async def visit_popups(self, seen: Observation) -> None:
        if self._firewall.mode is Mode.BY_HAND:
            return
        give_up = time.monotonic() + _POPUP_SECONDS
        while self.popups_due and not self._popups() and time.monotonic() < give_up:
            if self.watch.stops or self.watch.native:
                break
            await self.settler.await_change(0.05)
        for popup in self._popups():
            with contextlib.suppress(Error, TimeoutError):
                settler = Settler(popup, self.watch, self._app_behavior, self._limits.hang_seconds)
                await settler.settle()
            if self.follows_popups and not (self.opener or popup.is_closed()):
                self.opener = self.page
                self._turn_to(popup)
                continue
            seen.popups.append(self._firewall.connection.aliases.shown(popup.url))
            seen.download = await self._downloads.shown_as_text(popup)
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(popup.close(), _POPUP_SECONDS)
        await self._read_file(seen)

    def _popups(self) -> list[Page]:
        known = (self.page, self.opener, *self.place.side_pages)
        return [page for page in self.context.pages if page not in known]

    async def _read_file(self, seen: Observation) -> None:
        clicked = seen.step.locator.name if seen.step.locator else ""
        due = seen.step.action == "click" and _FETCHES_A_FILE.search(clicked) is not None
        loaded = any(each.resource == "document" for each in self.watch.exchanges)
        if loaded and clicked:
            seen.download = seen.download or await self._downloads.shown_as_text(self.page)
        patience = (
            _DOWNLOAD_SECONDS * strain()
            if due and not (seen.download or self.watch.stops or self.held)
            else 0
        )
        seen.download = await self._downloads.take(patience) or seen.download
        seen.left_out += self._downloads.take_left_out()

    @contextlib.contextmanager
    def holding(self, hold: Callable[[str], bool] | None) -> Iterator[None]:
        """The first load that the page sets out on is held back, if `hold` accepts its address."""
        self._hold = hold
        try:
            yield
        finally:
            self._hold = self.held = None

    def _holds_load(self, frame_id: str, url: str) -> bool:
        hold, self._hold = self._hold, None
        if hold and frame_id == self.target_id and not self.strict and hold(url):
            self.held = url
        return self.held == url

    def _loaded(self, frame_id: str, url: str) -> None:
        """In a new document, the last step is no longer the cause of what is sent."""
        guarded = self.guarded
        if guarded.frames.get(frame_id):
            guarded.cause = Cause("load")
        if frame_id == self.target_id and url != "about:blank":
            guarded.previous_url, guarded.url = guarded.url, url

    def _routed(self, frame_id: str, url: str) -> None:
        """Likewise when the app's router shows another page."""
        guarded = self.guarded
        if guarded.frames.get(frame_id) and not same_path(url, guarded.cause.page):
            guarded.cause = Cause("load", typed=guarded.cause.typed)
        if frame_id == self.target_id:
            guarded.url = url.partition("#")[0]

    def _note_crash(self) -> None:
        self.crashed = True
        self.watch.forget_open_requests()  # their end is never announced
        self.watch.progress.set()

    async def bounded(self, work: Awaitable[T]) -> T:
        return await asyncio.wait_for(work, self._limits.hang_seconds * strain())
