"""Serves sessions on loopback, each to whoever can read its secret from an owner-only file."""

import asyncio
import contextlib
import hmac
import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from agent_test.agents.browsing.client import HOST, no_session
from agent_test.agents.browsing.replies import Reply
from agent_test.config import private
from agent_test.config.files import writing

_REQUEST_BYTES = 2**20
_REQUEST_SECONDS = 10


class SessionServer:
    """Takes the commands of `agent-test browser` over a local socket, and runs them."""

    def __init__(self, run: Callable[[str, Sequence[str]], Awaitable[Reply]]) -> None:
        self._run = run
        self._port = 0
        self._secrets: dict[str, str] = {}
        self._callers: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        server = await asyncio.start_server(self._accept, HOST, 0, limit=_REQUEST_BYTES)
        self._port = server.sockets[0].getsockname()[1]
        try:
            yield
        finally:
            server.close()
            for caller in self._callers:
                caller.cancel()
            await asyncio.gather(*self._callers, return_exceptions=True)

    def admit(self, name: str) -> None:
        secret = secrets.token_hex(32)
        with writing(private.state_folder()):
            private.write_private(private.SESSIONS, name, {"port": self._port, "secret": secret})
        self._secrets[name] = secret

    def dismiss(self, name: str) -> None:
        del self._secrets[name]
        with contextlib.suppress(OSError):  # a file left behind opens nothing
            private.remove_private(private.SESSIONS, name)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        caller = asyncio.create_task(self._serve(reader, writer))
        self._callers.add(caller)
        caller.add_done_callback(self._callers.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, ValueError, RecursionError):
            match json.loads(await asyncio.wait_for(reader.readline(), _REQUEST_SECONDS)):
                case {"session": str(name), "secret": str(secret), "argv": list(argv)}:
                    expected = self._secrets.get(name)
                    if expected and hmac.compare_digest(expected.encode(), secret.encode()):
                        reply = await self._run(name, [str(word) for word in argv])
                    else:
                        reply = Reply(False, no_session(name))
                    answer: dict[str, object] = {"ok": reply.ok, "text": reply.text}
                    if reply.image:
                        answer["image"] = str(reply.image)
                    writer.write(json.dumps(answer).encode() + b"\n")
                    await writer.drain()
