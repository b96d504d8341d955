"""Relays a context's WebSockets, so that each message from a page can be judged.

The browser's own sockets lead to a sink (see `guarded.py`), which covers the ones that cannot be
relayed, such as a worker's.
"""

import asyncio
import contextlib
import re
from collections.abc import Callable

from playwright.async_api import BrowserContext, ConsoleMessage, Error, WebSocketRoute
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from websockets.typing import Subprotocol

from agent_test.browser import dev_servers
from agent_test.browser.network.firewall import Firewall
from agent_test.browser.network.paused_request import GuardedContext
from agent_test.browser.scripts import read_script
from agent_test.model.traffic import Request, SocketState, Verdict
from agent_test.policy import judge_message, judge_request

_ASK_SECONDS = 3
_IN_A_FRAME = re.compile(r"agent-test refused (WebTransport|WebRTC) to (\S+)")
# No init script reaches a worker, and Chromium's console line is the only sign of its attempt.
_IN_A_WORKER = re.compile(r"Failed to establish a connection to (https://\S+): net::ERR_QUIC")


class SocketRelay:
    """Connects to the server for each of a context's WebSockets, and passes on what may pass."""

    def __init__(
        self,
        context: BrowserContext,
        firewall: Firewall,
        guarded: GuardedContext,
        page_origin: Callable[[], str],
    ) -> None:
        self._context = context
        self._firewall = firewall
        self._guarded = guarded
        self._page_origin = page_origin
        self._dev_sockets = dev_servers.DevSockets()
        self._tasks: set[asyncio.Task[None]] = set()

    async def install(self) -> None:
        await self._context.route_web_socket(re.compile(".*"), self.accept)
        await self._context.add_init_script(read_script("sockets"))
        await close_side_channels(self._context, self._guarded.on_verdict)

    async def accept(self, socket: WebSocketRoute) -> None:
        """Relays one socket. The page's end opens when this returns, so not before the real one."""
        decided = asyncio.Event()
        outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()

        def screen(message: str | bytes) -> None:
            guarded, policy = self._guarded, self._firewall.policy
            verdict = judge_message(socket.url, message, policy, guarded.mode, guarded.cause)
            self._firewall.policy = self._firewall.policy.after(verdict)
            request = Request("WS", socket.url, "data")
            verdict = self._firewall.review(request, verdict)
            if verdict.allowed:
                outgoing.put_nowait(message)
                self._guarded.on_socket_message(socket.url, message, True)
            else:
                self._guarded.on_verdict(request, verdict)

        task = asyncio.create_task(self._relay(socket, outgoing, decided))
        task.add_done_callback(lambda _: decided.set())
        task.add_done_callback(
            lambda _: self._guarded.on_socket_message(socket.url, SocketState.CLOSED, False)
        )
        self._guarded.on_socket_message(socket.url, SocketState.OPENING, True)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

        async def closed_by_page(code: int | None, reason: str | None) -> None:
            task.cancel()
            with contextlib.suppress(Error):
                await socket.close(code=code, reason=reason)

        socket.on_message(screen)
        socket.on_close(closed_by_page)
        await decided.wait()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _relay(
        self, socket: WebSocketRoute, outgoing: asyncio.Queue[str | bytes], decided: asyncio.Event
    ) -> None:
        handshake = Request("GET", socket.url.replace("ws", "http", 1), "data")
        verdict = judge_request(handshake, self._firewall.policy, self._firewall.mode)
        code = 1006
        if not verdict.allowed:
            self._guarded.on_verdict(handshake, verdict)
        else:
            with contextlib.suppress(Error, OSError, ValueError, WebSocketException):
                async with await self._connect(socket, handshake.url) as server:
                    if (server.subprotocol or "") != next(iter(socket.protocols), ""):
                        await self._ask_frames("agree", [socket.url, server.subprotocol or ""])
                    decided.set()
                    self._guarded.on_socket_message(socket.url, SocketState.OPEN, False)
                    sender = asyncio.create_task(_send(outgoing, server))
                    try:
                        async for message in server:
                            self._guarded.on_socket_message(socket.url, message, False)
                            if not self._dev_sockets.is_hot_reload(socket.url, message):
                                socket.send(message)
                    finally:
                        sender.cancel()
                        code = server.close_code or code
        with contextlib.suppress(Error):
            await socket.close(code=code)

    async def _origin(self, url: str) -> str:
        """Returns the origin of the frame that opened the socket. Playwright does not say."""
        alone = sum(len(page.frames) for page in self._context.pages) == 1
        return (None if alone else await self._ask_frames("claim", [url])) or self._page_origin()

    async def _ask_frames(self, verb: str, arguments: list[str]) -> str | None:
        script = f"(given) => window[Symbol.for('agent-test.sockets')]?.{verb}(...given)"
        for frame in [frame for page in self._context.pages for frame in page.frames]:
            with contextlib.suppress(Error, TimeoutError):
                # A frame that has yet to load, as a lazy one, would never answer.
                if frame.url and (
                    answer := await asyncio.wait_for(
                        frame.evaluate(script, arguments), _ASK_SECONDS
                    )
                ):
                    return str(answer)
        return None

    async def _connect(self, socket: WebSocketRoute, url: str) -> ClientConnection:
        connection = self._firewall.connection
        headers = connection.headers_for(url, own=self._firewall.owns(url))
        headers["Origin"] = await self._origin(socket.url)
        if tab := self._firewall.refreshes.tabs.get(self._guarded.context_id):
            await tab.catch_up()
        if cookies := await self._context.cookies(url):
            headers["Cookie"] = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
        return await connect(
            socket.url,
            additional_headers=headers,
            subprotocols=[Subprotocol(name) for name in socket.protocols] or None,
            user_agent_header=self._firewall.user_agent,  # some apps tie a session to it
            max_size=None,
            ping_interval=None,
            close_timeout=0.2,
            **connection.socket_options(url),
        )


async def _send(outgoing: asyncio.Queue[str | bytes], server: ClientConnection) -> None:
    with contextlib.suppress(WebSocketException):
        while True:
            await server.send(await outgoing.get())


async def close_side_channels(
    context: BrowserContext, notify: Callable[[Request, Verdict], None]
) -> None:
    """Reports a page's attempts at WebTransport and WebRTC as stopped requests.

    `js/channels.js` refuses them in frames, and the launch switches in workers too.
    """

    def stopped(channel: str, url: str) -> None:
        verdict = Verdict(False, "write", f"what is sent by {channel} cannot be read")
        notify(Request(channel, url, "data"), verdict)

    def on_console(message: ConsoleMessage) -> None:
        if found := _IN_A_FRAME.match(message.text):
            stopped(found[1], found[2])
        elif found := _IN_A_WORKER.match(message.text):
            stopped("WebTransport", found[1])

    context.on("console", on_console)
    await context.add_init_script(read_script("channels"))
