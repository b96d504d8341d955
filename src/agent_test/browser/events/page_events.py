"""Collects what a context's pages do: requests, errors, dialogs, popups and stopped writes."""

import asyncio
import contextlib
import math
import re
import time
from dataclasses import replace

from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Dialog,
    Error,
    Page,
    Request,
    Response,
    WebError,
    Worker,
)

from agent_test.browser.dev_servers import is_dev_tool, is_outdated
from agent_test.browser.events.app_behavior import AppBehavior
from agent_test.browser.events.builds import DevBuilds
from agent_test.browser.events.complaints import from_console, from_error
from agent_test.browser.events.error_details import ErrorDetails, Origin
from agent_test.browser.events.reply_errors import ReplyErrors
from agent_test.browser.events.source_maps import SourceMaps
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.paused_request import resource_of
from agent_test.browser.network.rate_limit import REFUSALS
from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import worker_script
from agent_test.config.settings import Limits
from agent_test.model import traffic
from agent_test.model.fingerprints import digest
from agent_test.model.observation import (
    CONFIRMED,
    Complaint,
    Exchange,
    Observation,
    StoppedRequest,
    request_key,
)
from agent_test.model.traffic import JudgedRequest, Mode, Verdict

_MAX_COMPLAINTS = 50
_BODY_CHARACTERS = 20_000
_READ_SECONDS = 2
_UNREAD_SECONDS = 0.1
_BOUNDARY = re.compile(rb"FormBoundary\w+")


class PageEvents:
    """Gathers the events of one browser context until a step's observation takes them."""

    def __init__(self, firewall: Firewall, app_behavior: AppBehavior, limits: Limits) -> None:
        self._firewall = firewall
        self._app_behavior = app_behavior
        self._open: dict[Request, Exchange] = {}
        self._readers: dict[Request, asyncio.Task[None]] = {}
        self._received: set[Request] = set()  # those of them whose whole reply has come
        self._posts: list[JudgedRequest] = []
        self._messages: dict[tuple[str, str | bytes | None], None] = {}
        self._reply_errors = ReplyErrors(firewall.owns, self._note_call, limits)
        self._source_maps = SourceMaps(firewall.owns, app_behavior.sources)
        mask = firewall.connection.masker.text
        self._details = ErrorDetails(firewall.owns, mask, app_behavior.errors)
        self._origins: dict[Complaint, Origin] = {}
        self._shared_workers: set[str] = set()
        self._held: set[str] = set()  # the URLs whose requests wait for a `release` step
        self._reloaded = False
        self.builds = DevBuilds(app_behavior, request_key)
        self.overlay = ""
        self.heard_at = -math.inf  # when the server last sent a message on a socket
        self.exchanges: list[Exchange] = []
        self.complaints: list[Complaint] = []
        self.stops: list[StoppedRequest] = []
        self.native: list[str] = []
        self.progress = asyncio.Event()  # set whenever a request begins or ends

    def listen(self, context: BrowserContext) -> None:
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("response", self._reply_errors.poll)
        context.on("requestfinished", self._finished)
        context.on("requestfailed", self._ended)
        context.on("console", self._logged)
        context.on("weberror", self._threw)
        context.on("dialog", self._answer_dialog)
        context.on("page", self.listen_to_page)

    def open_requests(self) -> list[Exchange]:
        """Returns the unanswered requests that the current step may be waiting for."""
        return [
            exchange
            for exchange in (*self._open.values(), *self._reply_errors.awaited)
            if exchange.url not in self._held
            if exchange.resource == "document"
            or request_key(exchange) not in self._app_behavior.background_requests
        ]

    def forget_open_requests(self) -> None:
        now = time.monotonic()
        for exchange in (*self._open.values(), *self._reply_errors.awaited):
            exchange.seconds = now - exchange.began
            self.builds.ended(exchange)
        self._stop_waiting()

    def on_held(self, url: str) -> None:
        self._held.add(url)
        self.progress.set()

    def resume_held(self) -> None:
        """The requests that were held back count as the present step's."""
        for request in [each for each, sent in self._open.items() if sent.url in self._held]:
            self._open[request] = replace(self._open[request], began=time.monotonic(), seconds=0)
            self.exchanges.append(self._open[request])
        self._held.clear()

    def _stop_waiting(self) -> None:
        self._open = {key: each for key, each in self._open.items() if each.url in self._held}
        self._reply_errors.stop_waiting()

    def skip_script(self, url: str) -> None:
        """Ignores a shared worker's script. Its page reports the request, but never its end."""
        self._shared_workers.add(url)
        for request in [each for each in self._open if each.url == url]:
            self.exchanges = [each for each in self.exchanges if each is not self._open[request]]
            self._ended(request)

    def forget_requests(self) -> None:
        self.exchanges, self.stops, self._posts = [], [], []

    def start_over(self) -> None:
        """Forgets what came of outdated modules, before the page is loaded anew."""
        self.exchanges, self.complaints, self._reloaded = [], [], True
        self.builds.outdated = False
        self._stop_waiting()

    async def drain_into(self, observation: Observation) -> None:
        """Moves all that was gathered into the observation."""
        await self._finish_reading()
        self.forget_open_requests()
        observation.exchanges, observation.complaints = self.exchanges, self.complaints
        observation.stops, observation.native = self.stops, self.native
        if any(self._has_enough(uncaught=each) for each in (True, False)):
            observation.left_out.append(f"only {_MAX_COMPLAINTS} errors of one step were read")
        observation.posts_allowed = self._posts
        observation.socket_messages = list(self._messages)
        observation.overlay, observation.reloaded = self.overlay, self._reloaded
        self.builds.update(self.exchanges)
        origins = {} if observation.died else self._origins
        self.clear()
        completed = await self._details.completed(origins)
        for index, each in enumerate(observation.complaints):
            if origin := origins.get(each):
                whole = completed.get(each, each)
                observation.complaints[index] = await self._source_maps.trace(whole, origin.page)

    async def _finish_reading(self) -> None:
        """The page has settled, so a reply that has not come whole is one that it never reads."""
        if readers := [task for task in self._readers.values() if not task.done()]:
            await asyncio.wait(readers, timeout=_UNREAD_SECONDS * load_factor())
        if readers := [self._readers[each] for each in self._received]:
            await asyncio.wait(readers, timeout=_READ_SECONDS * load_factor())

    def clear(self) -> None:
        for task in self._readers.values():
            task.cancel()
        self.exchanges, self.complaints, self.stops, self.native = [], [], [], []
        self._posts, self._readers, self._received = [], {}, set()
        self._origins, self.overlay, self._reloaded = {}, "", False
        self._stop_waiting()
        self._messages.clear()

    def on_verdict(self, request: traffic.Request, verdict: Verdict) -> None:
        self.stops = [stop for stop in self.stops if not stop.superseded_by(verdict)]
        if self._is_no_part_of_the_app(request.url, request.resource):
            return
        record = JudgedRequest(
            method=request.method,
            url=request.url[:500],
            category=verdict.category,
            reason=verdict.reason,
            operation=verdict.operation,
            rule=verdict.rule,
        )
        if not verdict.allowed:
            navigation, awaits_text = request.resource == "document", verdict.reply is not None
            self.stops.append(
                StoppedRequest(record, time.monotonic(), navigation, awaits_query_text=awaits_text)
            )
            self.progress.set()
        elif request.method not in ("GET", "HEAD", "OPTIONS"):
            self._posts.append(record)

    def on_socket_message(
        self, url: str, message: str | bytes | traffic.SocketState, sent: bool
    ) -> None:
        if not isinstance(message, traffic.SocketState):
            self._messages[url, message if sent else None] = None
            if not sent and self.builds.on_server_message(url, message):
                return
            self.heard_at = self.heard_at if sent else time.monotonic()
        self._reply_errors.message(url, message, sent)

    def _note_call(self, exchange: Exchange | None) -> None:
        self.exchanges += [exchange] if exchange else []
        self.progress.set()

    def listen_to_page(self, page: Page) -> None:
        page.on("download", lambda _: self.native.append("download"))
        if not self._firewall.attended:  # to listen for it keeps it from opening
            page.on("filechooser", lambda _: self.native.append("file chooser"))
        page.on("close", self._closed)
        page.on("worker", _hold_back_floods)
        page.on("websocket", lambda socket: self._socket_sunk(socket.url))

    def _closed(self, page: Page) -> None:
        """Ends the requests of a popup that closed itself, whose end is never reported."""
        for request in list(self._open):
            with contextlib.suppress(Error):  # a worker's request has no frame
                if request.frame.page is page:
                    self._ended(request)

    def _socket_sunk(self, url: str) -> None:
        verdict = Verdict(False, "write", "its messages cannot be read, as in a worker")
        self.on_verdict(traffic.Request("WS", url, "data"), verdict)

    def _began(self, request: Request) -> None:
        url = self._firewall.connection.aliases.shown(request.url)
        if not url.startswith("http") or request.url in self._shared_workers:
            return
        resource = resource_of(request.resource_type)
        if resource == "document" and _in_frame(request):
            resource = "frame"
        if self._is_no_part_of_the_app(url, resource):
            return
        exchange = Exchange(request.method, url, resource, time.monotonic())
        if request.method == "POST":
            named = re.search(rb'"operationName"\s*:\s*"(\w+)"', request.post_data_buffer or b"")
            exchange.operation = named[1].decode() if named else None
        if request.method != "GET":
            body = (request.post_data_buffer or b"").decode(errors="replace")
            if request.method == "POST":
                exchange.sent = request.headers.get("next-action", "") + body
            payload = _BOUNDARY.sub(b"", request.post_data_buffer or b"")
            exchange.payload = digest(payload.decode(errors="replace"))
            if len(payload) <= _BODY_CHARACTERS:
                exchange.content = request.headers.get("content-type", ""), body
        exchange.own = self._firewall.owns(url)
        self.builds.began(exchange)
        self.exchanges.append(exchange)
        if resource not in ("media", "beacon", "other") and request.resource_type != "eventsource":
            self._open[request] = exchange
            self.progress.set()

    def _answered(self, response: Response) -> None:
        request = response.request
        if (exchange := self._open.get(request)) is None:
            return
        exchange.own = self._firewall.owns(exchange.url)
        exchange.status = response.status
        exchange.is_html = "text/html" in response.headers.get("content-type", "")
        exchange.is_json = "json" in response.headers.get("content-type", "")
        if exchange.status in REFUSALS:
            exchange.retry_after = response.headers.get("retry-after", "")
        exchange.seconds = time.monotonic() - exchange.began
        self.builds.outdated |= is_outdated(response.status, response.status_text, exchange.url)
        if exchange.status >= 400 and exchange.own and exchange.resource in ("document", "data"):
            self._readers[request] = asyncio.create_task(_read_body(response, exchange))
        elif reading := self._reply_errors.reply(response, exchange):
            self._readers[request] = asyncio.create_task(reading)
        # The end of a fetch is never announced if the page does not read its body.
        if request.resource_type == "fetch" and not _streams_a_page(response):
            self._ended(request)

    def _finished(self, request: Request) -> None:
        if request in self._readers:
            self._received.add(request)
        self._ended(request)

    def _ended(self, request: Request) -> None:
        if exchange := self._open.pop(request, None):
            exchange.own = self._firewall.owns(exchange.url)
            exchange.failure = request.failure
            exchange.seconds = exchange.seconds or time.monotonic() - exchange.began
            self.builds.ended(exchange)
            self.progress.set()

    def _logged(self, message: ConsoleMessage) -> None:
        origin = Origin(message.page, logged_at=message.timestamp) if message.page else None
        self._complain(from_console(message, self._firewall.owns), origin)

    def _threw(self, event: WebError) -> None:
        origin = Origin(event.page, thrown=event.error.message) if event.page else None
        self._complain(from_error(event.error, self._firewall.owns), origin)

    def _complain(self, complaint: Complaint | None, origin: Origin | None) -> None:
        if complaint and not self._has_enough(uncaught=complaint.uncaught):
            shown = self._firewall.connection.aliases.shown
            complaint = replace(
                complaint, message=shown(complaint.message), stack=shown(complaint.stack)
            )
            self.complaints.append(complaint)
            if origin:
                self._origins[complaint] = origin

    def _has_enough(self, *, uncaught: bool) -> bool:
        """Whether this step has as many errors of one kind as are kept.

        The kinds are counted apart, so that a flood in the console hides no uncaught error.
        """
        return sum(each.uncaught == uncaught for each in self.complaints) >= _MAX_COMPLAINTS

    def _is_no_part_of_the_app(self, url: str, resource: traffic.Resource) -> bool:
        # The app's own scripts run only after a tool's, so those are waited for.
        of_a_tool = resource not in ("document", "script") and is_dev_tool(url)
        return of_a_tool or (resource == "data" and url in self._source_maps.asking_for)

    async def _answer_dialog(self, dialog: Dialog) -> None:
        if self._firewall.mode is Mode.BY_HAND or self._firewall.attended:
            return
        if dialog.type != "beforeunload":
            self.native.append(dialog.type)
        gate = self._firewall.gate
        confirmed = dialog.type == "confirm" and gate is not None and gate.accepts_confirm()
        if confirmed:
            self.native[-1] = CONFIRMED
        declined = dialog.type in ("confirm", "prompt") and not confirmed
        with contextlib.suppress(Error):
            await (dialog.dismiss() if declined else dialog.accept())


def _streams_a_page(response: Response) -> bool:
    """Whether server components are being rendered into the reply, long after its headers."""
    streamed = response.headers.get("content-type", "").startswith("text/x-component")
    return streamed and not any("prefetch" in name for name in response.request.headers)


def _in_frame(request: Request) -> bool:
    try:
        return request.frame.parent_frame is not None
    except Error:  # a popup's first request comes before its frame
        return False


async def _hold_back_floods(worker: Worker) -> None:
    with contextlib.suppress(Error):
        await worker.evaluate(worker_script())


async def _read_body(response: Response, exchange: Exchange) -> None:
    with contextlib.suppress(Error):
        exchange.body = (await response.body())[:_BODY_CHARACTERS].decode(errors="replace")
