"""The browser context and page behind a tab, connected to the firewall and the event listeners."""

import asyncio
import base64
import contextlib
import json
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error, Page, ViewportSize

from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.events.downloads import Downloads
from agent_test.browser.events.page_events import PageEvents
from agent_test.browser.events.settle import Settler
from agent_test.browser.launch.contexts import OpenContext
from agent_test.browser.network.cookie_jar import TabCookies
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.paused_request import GuardedContext
from agent_test.browser.network.sockets import SocketRelay
from agent_test.browser.network.storage import Storage
from agent_test.browser.overload import load_factor
from agent_test.browser.page.scanner import Scanner
from agent_test.browser.scripts import call, page_script, read_script
from agent_test.browser.tracing.recording import TraceRecording
from agent_test.config.settings import Limits
from agent_test.model.observation import Observation
from agent_test.model.patterns import same_path
from agent_test.model.traffic import Cause, Mode
from agent_test.model.urls import origin_of

T = TypeVar("T")
_POPUP_SECONDS = 3
_POINTER_SECONDS = 0.5
_DOWNLOAD_SECONDS = 0.5  # a file is announced a moment after the page has settled
_FETCHES_A_FILE = re.compile(r"export|download|csv", re.IGNORECASE)


class Window:
    """A tab's Playwright objects: its context, its page and any popup. `open` replaces them all."""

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
        self._released = asyncio.Event()
        self.target_id = ""  # of the tab's own page
        self.follows_popups = False  # the next one becomes the page, in place of being closed
        self.opener: Page | None = None  # while the page is a popup
        self.recording: TraceRecording | None = None
        self._is_steady = False

    @property
    def context(self) -> BrowserContext:
        return self.tab_context.inner

    @property
    def strict(self) -> bool:
        return self.guarded.mode is Mode.STRICT

    async def open(self, storage: Storage) -> None:
        await self.close()
        self._started_from = storage
        self.events = events = PageEvents(self._firewall, self._app_behavior, self._limits)
        self.guarded = guarded = GuardedContext(
            self._firewall.mode, self.events.on_verdict, self.events.on_socket_message
        )
        guarded.holds_load, guarded.on_held = self._holds_load, events.on_held
        self._firewall.contexts.append(guarded)
        self._cookies = TabCookies(storage.jar)
        self.tab_context = await self._open_context(storage)
        self._is_open, context = True, self.context
        self._relay = SocketRelay(
            context, self._firewall, guarded, lambda: origin_of(self.page.url)
        )
        self.events.listen(context)
        self._downloads = Downloads(self._limits.download_megabytes)
        context.on("page", self._downloads.listen)
        await self._relay.install()
        await context.add_init_script(page_script())
        if self._is_steady:
            await context.add_init_script(read_script("steady"))
        if storage.session:
            await context.add_init_script(
                f"try {{ ({read_script('session')})({json.dumps(storage.session)}) }} catch {{}}"
            )
        self.page = page = await self.tab_context.page()
        if self.tab_context.is_desktop_app:  # its window is older than the listeners
            self.events.listen_to_page(page)
            self._downloads.listen(page)
        self.crashed = False
        self.popups_due = self._documents = 0
        self._pointed_in: int | None = None  # the document that the pointer was last used in
        page.on("crash", lambda _: self._note_crash())
        self.cdp = cdp = await context.new_cdp_session(page)
        cdp.on("Page.frameAttached", lambda event: guarded.frames.update({event["frameId"]: False}))
        cdp.on("Page.windowOpen", lambda _: setattr(self, "popups_due", self.popups_due + 1))
        cdp.on("Page.frameNavigated", lambda e: self._loaded(e["frame"]["id"], e["frame"]["url"]))
        cdp.on("Page.frameNavigated", self._count_document)
        cdp.on("Page.navigatedWithinDocument", lambda e: self._routed(e["frameId"], e["url"]))
        await cdp.send("Page.enable")
        target = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
        guarded.context_id = target.get("browserContextId", "")
        if guarded.context_id and self._firewall.mode is Mode.READ:
            self._cookies.attach(context)
            self._firewall.refreshes.tabs[guarded.context_id] = self._cookies
        cdp.on("Target.targetCreated", lambda new: events.skip_script(new["targetInfo"]["url"]))
        only_shared_workers = {"discover": True, "filter": [{"type": "shared_worker"}]}
        await cdp.send("Target.setDiscoverTargets", only_shared_workers)
        self.target_id = target["targetId"]
        guarded.frames[self.target_id] = True
        self.opener, self._language = None, ""
        self._own_size = page.viewport_size
        self._switch_to(page)
        if self.recording:
            await self.recording.start(context)

    async def record(self, recording: TraceRecording) -> None:
        """Records the steps from now on, in this context and in those that replace it."""
        self.recording = recording
        await recording.start(self.context)

    async def steady(self) -> None:
        """From the next page on, its clock and random numbers are those of any other load."""
        if not self._is_steady:
            self._is_steady = True
            await self.context.add_init_script(read_script("steady"))

    async def prefer_language(self, language: str) -> None:
        """Sets the browser's languages, for the server and for scripts. "" gives its own back."""
        if language != self._language:
            self._language, override = language, {"userAgent": "", "acceptLanguage": language}
            await self.with_timeout(self.cdp.send("Emulation.setUserAgentOverride", override))

    async def resize(self, size: tuple[int, int] | None) -> None:
        """None gives the window its own size back."""
        wanted: ViewportSize | None = (
            {"width": size[0], "height": size[1]} if size else self._own_size
        )
        if wanted and wanted != self.page.viewport_size:
            await self.with_timeout(self.page.set_viewport_size(wanted))

    def hold_replies(self) -> None:
        """The requests for data that come now wait for `release_replies`."""
        self.guarded.holds_until = self._released

    def release_replies(self) -> None:
        self.guarded.holds_until = None
        self.events.resume_held()
        self._released.set()
        self._released = asyncio.Event()

    def _switch_to(self, page: Page) -> None:
        self.page = page
        self.scanner = Scanner(page, self._firewall.owns, self._firewall.connection.aliases.shown)
        self.settler = Settler(page, self.events, self._app_behavior, self._limits.hang_seconds)

    def leave_closed_popup(self) -> bool:
        """Switches back to the opener, if the page was a popup and has closed itself."""
        if not (self.opener and self.page.is_closed()):
            return False
        self._switch_to(self.opener)
        self.opener = None
        return True

    async def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self.release_replies()
            if self.recording:
                await self.recording.stop()
            await self._firewall.refreshes.finish(self.guarded.context_id)
            await self._cookies.leave()
            self._firewall.refreshes.tabs.pop(self.guarded.context_id, None)
            self._relay.close()
            await self.tab_context.close()
            self.events.clear()
            self._firewall.contexts.remove(self.guarded)

    async def storage(self) -> Storage:
        return await self.tab_context.storage()

    async def picture(self) -> bytes | None:
        options = {"format": "png", "optimizeForSpeed": True}
        try:
            shot = await asyncio.wait_for(
                self.cdp.send("Page.captureScreenshot", options), 5 * load_factor()
            )
        except (Error, TimeoutError):
            return None
        return base64.b64decode(shot["data"])

    async def clear_storage(self) -> None:
        """Removes what the page has stored since the sign-in."""
        page = self.page
        if self._firewall.connection.aliases.shown(page.url).startswith("http"):
            with contextlib.suppress(Error, TimeoutError):
                cookies = [each["name"] for each in self._started_from.state.get("cookies", ())]
                saved = {"saved": self._started_from.web_storage(), "cookies": cookies}
                await self.with_timeout(call(page.main_frame, "resetStorage", saved))
                # A full history drops its first entry for each new one, and so seems not to grow.
                await self.with_timeout(self.cdp.send("Page.resetNavigationHistory"))

    def _count_document(self, event: dict[str, Any]) -> None:
        self._documents += "parentId" not in event["frame"]

    def note_pointer(self) -> None:
        self._pointed_in = self._documents

    async def lift_pointer(self, *, if_left_over: bool = False) -> None:
        """Takes the pointer out of the window. Where it rests, it opens the next page's menus."""
        if self._pointed_in is None or (if_left_over and self._pointed_in == self._documents):
            return
        self._pointed_in = None
        with contextlib.suppress(Error, TimeoutError):
            # By the side, since a page may take the way out at the top for a goodbye.
            await asyncio.wait_for(self.page.mouse.move(-1, 300), _POINTER_SECONDS * load_factor())

    async def navigate(self, url: str, referrer: str | None = None) -> None:
        await self.lift_pointer()
        self.release_replies()
        page, url = self.page, self.tab_context.real_url(url)
        self.guarded.leaving = True
        await self._firewall.refreshes.finish(self.guarded.context_id)
        # Going by an empty page ends the old document first, and makes a hash route load anew.
        if self.strict or ("#" in url and url.partition("#")[0] == page.url.partition("#")[0]):
            with contextlib.suppress(Error):
                await self.with_timeout(page.goto("about:blank", wait_until="commit"))
        self.guarded.mode, self.guarded.cause = self._firewall.mode, Cause("load")
        self.events.clear()
        with contextlib.suppress(Error):  # the exchanges tell what went wrong
            timeout = self._limits.hang_seconds * load_factor()
            await page.goto(url, wait_until="commit", timeout=timeout * 1000, referer=referrer)
        self.guarded.leaving = False

    async def visit_popups(self, observation: Observation) -> None:
        if self._firewall.mode is Mode.BY_HAND:
            return
        deadline = time.monotonic() + _POPUP_SECONDS * load_factor()
        while self.popups_due and not self._popups() and time.monotonic() < deadline:
            if self.events.stops or self.events.native:
                break
            await self.settler.wait_for_request(0.05)
        for popup in self._popups():
            with contextlib.suppress(Error, TimeoutError):
                settler = Settler(popup, self.events, self._app_behavior, self._limits.hang_seconds)
                await settler.settle()
            if self.follows_popups and not (self.opener or popup.is_closed()):
                self.opener = self.page
                self._switch_to(popup)
                continue
            observation.popups.append(self._firewall.connection.aliases.shown(popup.url))
            observation.download = await self._downloads.shown_as_text(popup)
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(popup.close(), _POPUP_SECONDS)
        await self._read_file(observation)

    def _popups(self) -> list[Page]:
        known = (self.page, self.opener, *self.tab_context.side_pages)
        return [page for page in self.context.pages if page not in known]

    async def _read_file(self, observation: Observation) -> None:
        clicked = observation.step.locator.name if observation.step.locator else ""
        due = observation.step.action == "click" and _FETCHES_A_FILE.search(clicked) is not None
        loaded = any(each.resource == "document" for each in self.events.exchanges)
        if loaded and clicked:
            observation.download = observation.download or await self._downloads.shown_as_text(
                self.page
            )
        timeout = (
            _DOWNLOAD_SECONDS * load_factor()
            if due and not (observation.download or self.events.stops or self.held)
            else 0
        )
        observation.download = await self._downloads.take(timeout) or observation.download
        observation.left_out += self._downloads.take_left_out()

    @contextlib.contextmanager
    def holding(self, hold: Callable[[str], bool] | None) -> Iterator[None]:
        """Cancels the page's first navigation within the block, if `hold` accepts its URL."""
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
        """Resets the cause: in a new document, the last step no longer explains what is sent."""
        guarded = self.guarded
        if guarded.frames.get(frame_id):
            guarded.cause = Cause("load")
        if frame_id == self.target_id and url != "about:blank":
            # At one moment, so that a request of the old page is known by one or the other.
            guarded.previous_url, guarded.url, guarded.leaving = guarded.url, url, False

    def _routed(self, frame_id: str, url: str) -> None:
        """Resets the cause when the app's router shows another page."""
        guarded = self.guarded
        if guarded.frames.get(frame_id) and not same_path(url, guarded.cause.page):
            guarded.cause = Cause("load", typed=guarded.cause.typed)
        if frame_id == self.target_id:
            guarded.url = url.partition("#")[0]

    def _note_crash(self) -> None:
        self.crashed = True
        self.events.forget_open_requests()  # their end is never announced
        self.events.progress.set()

    async def with_timeout(self, work: Awaitable[T]) -> T:
        """Awaits `work`. Raises TimeoutError if it takes as long as a page that hangs."""
        return await asyncio.wait_for(work, self._limits.hang_seconds * load_factor())
