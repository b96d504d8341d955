"""Reads errors out of replies with a good status, and out of socket messages.

It also knows which socket calls are still to be answered, so that a step can wait for them.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field

from playwright.async_api import Error, Response

from agent_test.browser.overload import load_factor
from agent_test.browser.rpc.http import RpcCall, calls_in, results_in
from agent_test.browser.rpc.sockets import HANDSHAKE, SocketCalls, SocketReply
from agent_test.config.settings import Limits
from agent_test.model.observation import Exchange
from agent_test.model.traffic import CallResult, SocketState
from agent_test.policy.sockets import engine_io_packets

_MAX_SENT = 1_000_000  # bytes; a request that is larger holds a file
_READ_SECONDS = 1.5
_OPENING = "opening"
_SWITCHED = 101  # the status of an answered socket call


@dataclass
class _Socket:
    conversation: SocketCalls
    url: str
    awaited: dict[str, Exchange] = field(default_factory=dict)


class ReplyErrors:
    """Finds the errors inside GraphQL and RPC replies, and tracks unanswered socket calls."""

    def __init__(
        self, owns: Callable[[str], bool], note: Callable[[Exchange | None], None], limits: Limits
    ) -> None:
        """`note` is given each new exchange, and None when only `awaited` has changed."""
        self._owns = owns
        self._note = note
        self._max_bytes = int(limits.response_megabytes * 1e6)  # as sent
        self._sockets: dict[str, _Socket] = {}
        self._polls: set[asyncio.Task[None]] = set()

    @property
    def awaited(self) -> list[Exchange]:
        return [each for socket in self._sockets.values() for each in socket.awaited.values()]

    def stop_waiting(self) -> None:
        for socket in self._sockets.values():
            socket.awaited.clear()

    def reply(self, response: Response, exchange: Exchange) -> Coroutine[None, None, None] | None:
        if not (exchange.own and exchange.resource == "data" and exchange.status in (200, 207)):
            return None
        kind = response.headers.get("content-type", "")
        if "json" not in kind or "multipart" in kind:
            return None
        sent = (response.request.post_data_buffer or b"")[:_MAX_SENT]
        calls = calls_in(exchange.url, sent.decode(errors="replace"))
        return _read_reply(response, exchange, calls, self._max_bytes) if calls else None

    def poll(self, response: Response) -> None:
        """Reads a long poll of Socket.IO as socket messages.

        Socket.IO answers by long polls until it has a socket. One may outlast many steps.
        """
        url = response.url
        if "EIO=" in url and response.request.method == "GET" and self._owns(url):
            task = asyncio.create_task(self._read_poll(response))
            self._polls.add(task)
            task.add_done_callback(self._polls.discard)

    def message(self, url: str, message: str | bytes | SocketState, sent: bool) -> None:
        if not self._owns(url.replace("ws", "http", 1) if url.startswith("ws") else url):
            return
        # Socket.IO carries one conversation from polls over to a socket, at another address.
        name = url.partition("://")[2].partition("?")[0] if "EIO=" in url else url
        if name not in self._sockets:
            self._sockets[name] = _Socket(SocketCalls(url), url.partition("?")[0])
        socket = self._sockets[name]
        if isinstance(message, SocketState):
            self._state_changed(socket, message, speaks_first="EIO=" in url)
        elif sent:
            for call in socket.conversation.sent(message):
                if isinstance(call, SocketReply):
                    self._on_reply(socket, call)
                    continue
                exchange = Exchange("WS", socket.url, "data", time.monotonic(), call.promised)
                exchange.operation = call.operation
                socket.awaited[call.key] = exchange
                self._note(exchange if call.promised else None)
        else:
            self._state_changed(socket, SocketState.OPEN)
            for reply in socket.conversation.received(message):
                self._on_reply(socket, reply)

    def _state_changed(
        self, socket: _Socket, state: SocketState, *, speaks_first: bool = False
    ) -> None:
        count = len(socket.awaited)
        if state is SocketState.OPENING:
            exchange = Exchange("WS", socket.url, "data", time.monotonic(), operation=HANDSHAKE)
            socket.awaited[_OPENING] = exchange
        elif state is SocketState.CLOSED:
            socket.awaited.clear()
        elif not speaks_first:
            socket.awaited.pop(_OPENING, None)
        if len(socket.awaited) != count:
            self._note(None)

    def _on_reply(self, socket: _Socket, reply: SocketReply) -> None:
        now = time.monotonic()
        call = socket.awaited.pop(reply.key, None) if reply.final else socket.awaited.get(reply.key)
        failed = any(answer.error for answer in reply.answers)
        if not call and not failed:
            return
        exchange = call or Exchange("WS", socket.url, "data", now)
        listed = exchange.own  # a call that is owed an answer was noted as it was sent
        exchange.own, exchange.status, exchange.seconds = True, _SWITCHED, now - exchange.began
        _record(exchange, [*exchange.answers, *reply.answers])
        exchange.operation = next((each.operation for each in reply.answers), exchange.operation)
        self._note(None if listed or not reply.answers else exchange)

    async def _read_poll(self, response: Response) -> None:
        with contextlib.suppress(Error):
            for packet in engine_io_packets((await response.body()).decode(errors="replace")):
                self.message(response.url, packet, sent=False)


async def _read_reply(
    response: Response, exchange: Exchange, calls: list[RpcCall], max_bytes: int
) -> None:
    with contextlib.suppress(Error, TimeoutError):
        async with asyncio.timeout(_READ_SECONDS * load_factor()):
            length = response.headers.get("content-length", "")
            size = int(length) if length.isdecimal() else await _size(response)
            exchange.unread = size > max_bytes
            body = b"" if exchange.unread else await response.body()
        _record(exchange, results_in(calls, body.decode(errors="replace")))


async def _size(response: Response) -> int:
    return (await response.request.sizes())["responseBodySize"]


def _record(exchange: Exchange, answers: list[CallResult]) -> None:
    exchange.answers = tuple(answers)
    exchange.error = next((each.error for each in answers if each.error), "")
