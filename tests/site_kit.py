"""Small web apps for tests that drive a real browser, and ways to act on them.

A site is a dict. A key is a path, `"POST /path"`, or either with `*` in it. A value is HTML, a
`Reply`, a `Socket`, or a function from the `Call` to one of those.
"""

import base64
import contextlib
import hashlib
import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from websockets.frames import Frame, Opcode
from websockets.protocol import Protocol, Side

from agent_test.browser.tab import Tab
from agent_test.config.config import Config
from agent_test.config.settings import Limits
from agent_test.model.events import Event, Notice
from agent_test.model.observation import Observation
from agent_test.model.results import ActionNode, RouteResult, walk_nodes
from agent_test.model.scope import Scope
from agent_test.model.steps import Step
from agent_test.report.summary import RunSummary
from agent_test.run.command import exit_code
from tests.flows import run_flow

# For tests of hangs only: on a loaded machine a sound page can take longer than is comfortable.
IMPATIENT = Limits(hang_seconds=5, slow_seconds=60)
PATIENT = Limits(hang_seconds=30, slow_seconds=60, route_seconds=240)
_SOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


@dataclass(frozen=True)
class Call:
    """A request, or a WebSocket message, that a `Site` has received."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: str

    @property
    def cookies(self) -> dict[str, str]:
        pairs = (each.strip().partition("=") for each in self.headers.get("cookie", "").split(";"))
        return {name: value for name, _, value in pairs if name}

    @property
    def data(self) -> Any:
        """The body, as JSON or as a form."""
        is_json = self.body.startswith(("{", "["))
        return json.loads(self.body) if is_json else dict(parse_qsl(self.body))


@dataclass(frozen=True)
class Reply:
    """An HTTP response. It is never cached."""

    body: str | Iterable[str] = ""  # an iterable is streamed
    status: int = 200
    type: str = "text/html"
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Socket:
    """Accepts a WebSocket. Each message is logged as a `WS` call, and its end as `CLOSE`."""

    greeting: str | None = None
    subprotocol: str | None = None
    answer: Callable[[str], str | None] = lambda _: None


Answer = str | Reply | Socket
Routes = Mapping[str, Answer | Callable[[Call], Answer]]


def page(body: str, script: str = "", title: str = "Harbour") -> str:
    return (
        f"<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>"
        f"<link rel=icon href=data:,><main><h1>{title}</h1>{body}</main><script>{script}</script>"
    )


def as_json(data: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply(json.dumps(data), status, "application/json", headers or {})


def script(source: str) -> Reply:
    return Reply(source, type="text/javascript")


def redirect(to: str, cookie: str | None = None, status: int = 302) -> Reply:
    set_cookie = {"Set-Cookie": f"{cookie}; Path=/; HttpOnly"} if cookie else {}
    return Reply(status=status, headers={"Location": to, **set_cookie})


class Site:
    """Serves `routes` on a free loopback port, and logs each request in `calls`."""

    def __init__(
        self, routes: Routes, *, tls: ssl.SSLContext | None = None, address: str = "127.0.0.1"
    ) -> None:
        self.tls = tls
        self.address = address
        self.routes = dict(routes)
        self.calls: list[Call] = []
        self.port = 0
        self._logged = threading.Condition()
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}"

    @property
    def writes(self) -> list[str]:
        reads = ("GET", "HEAD", "OPTIONS", "CLOSE")
        return [f"{call.method} {call.path}" for call in self.calls if call.method not in reads]

    def got(self, key: str) -> list[Call]:
        """The calls that a key such as `/items/*` or `POST /login` names."""
        return [call for call in self.calls if _names(key, call)]

    def wait_for(self, key: str, count: int = 1) -> list[Call]:
        """Blocks; from a coroutine, call it through `asyncio.to_thread`."""
        with self._logged:
            assert self._logged.wait_for(lambda: len(self.got(key)) >= count, 90), f"no {key}"
        return self.got(key)

    def never(self, _: Call) -> Reply:
        """A handler that gives no answer for as long as the site is up."""
        self.stopped.wait()
        return Reply(status=503)

    def start(self) -> None:
        """After `stop`, it comes back on the same port."""
        self.stopped = threading.Event()
        self._server = _Server(self)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        if not self.stopped.is_set():
            self._server.shutdown()
            self._server.server_close()
            for connection in list(self._server.connections):
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            self.stopped.set()

    def log(self, call: Call) -> None:
        with self._logged:
            self.calls.append(call)
            self._logged.notify_all()

    def answer(self, call: Call) -> Answer:
        # The key that says most wins: one without `*`, then the longest.
        keys = [key for key in self.routes if _names(key, call)]
        if not keys:
            return Reply(page("<p>There is no such page.", title="Not found"), 404)
        found = self.routes[max(keys, key=lambda key: ("*" not in key, len(key)))]
        return found(call) if callable(found) else found


def _names(key: str, call: Call) -> bool:
    method, _, path = key.rpartition(" ")
    return method in ("", call.method) and fnmatchcase(call.path, path)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, site: Site) -> None:
        self.site = site
        self.connections: set[socket.socket] = set()
        self.address_family = socket.AF_INET6 if ":" in site.address else socket.AF_INET
        super().__init__((site.address, site.port), _Handler)
        if site.tls:
            self.socket = site.tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def log_message(self, *_: object) -> None:
        """The site keeps its own log."""

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with contextlib.suppress(OSError):  # browsers drop connections all the time
            super().handle()
        self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        parts = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        query = dict(parse_qsl(parts.query))
        call = Call(self.command, parts.path, query, headers, body.decode(errors="replace"))
        self.server.site.log(call)
        answer = self.server.site.answer(call)
        if isinstance(answer, Socket):
            self._converse(call, answer)
        else:
            self._reply(Reply(answer) if isinstance(answer, str) else answer)

    do_HEAD = do_OPTIONS = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _reply(self, reply: Reply) -> None:
        headers = {"Content-Type": f"{reply.type}; charset=utf-8", "Cache-Control": "no-store"}
        if isinstance(reply.body, str):
            headers["Content-Length"] = str(len(reply.body.encode()))
        else:
            headers["Connection"] = "close"
        self._head(reply.status, {**headers, **reply.headers})
        if self.command != "HEAD":
            for chunk in [reply.body] if isinstance(reply.body, str) else reply.body:
                self.wfile.write(chunk.encode())

    def _head(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _converse(self, call: Call, manner: Socket) -> None:
        digest = hashlib.sha1((call.headers["sec-websocket-key"] + _SOCKET_GUID).encode()).digest()
        headers = {
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Accept": base64.b64encode(digest).decode(),
        }
        if manner.subprotocol:
            headers["Sec-WebSocket-Protocol"] = manner.subprotocol
        self._head(101, headers)
        self.close_connection = True
        try:
            self._say(manner.greeting)
            for message in self._messages():
                self.server.site.log(Call("WS", call.path, call.query, call.headers, message))
                self._say(manner.answer(message))
        finally:
            self.server.site.log(Call("CLOSE", call.path, call.query, call.headers, ""))

    def _say(self, message: str | None) -> None:
        if message is not None:
            self.wfile.write(Frame(Opcode.TEXT, message.encode()).serialize(mask=False))

    def _messages(self) -> Iterator[str]:
        protocol = Protocol(Side.SERVER)
        while data := self.connection.recv(65536):
            protocol.receive_data(data)
            self.wfile.write(b"".join(protocol.data_to_send()))
            for frame in protocol.events_received():
                if frame.opcode is Opcode.CLOSE:
                    return
                if frame.opcode in (Opcode.TEXT, Opcode.BINARY):
                    yield bytes(frame.data).decode(errors="replace")


async def use(tab: Tab, name: str, value: str | None = None) -> Observation:
    """Clicks the last control of that name, or fills it with `value`."""
    named = [control for control in tab.snapshot.controls if control.name == name]
    assert named, f"no {name!r} among {[control.name for control in tab.snapshot.controls]}"
    action = "click" if value is None else named[-1].gesture
    return await tab.perform(Step(action=action, locator=named[-1].locator(), value=value))


@dataclass(frozen=True)
class Run:
    """What a run left in its folder."""

    out: Path
    summary: RunSummary
    notices: list[str]

    @property
    def exit_code(self) -> int:
        return exit_code(self.summary, "major")

    @property
    def findings_json(self) -> Any:
        return json.loads((self.out / "monkey-test-reports/findings.json").read_bytes())

    @property
    def findings(self) -> list[dict[str, Any]]:
        """The functional ones."""
        return [each for each in self.findings_json["findings"] if each["kind"] != "accessibility"]

    @property
    def found(self) -> list[tuple[str, str]]:
        """The kind and route of each finding."""
        return sorted((finding["kind"], finding["route"]) for finding in self.findings)

    @property
    def routes(self) -> dict[str, RouteResult]:
        """The route reports, by route."""
        return {result.route: result for result in self.summary.results}

    @property
    def statuses(self) -> dict[str, str]:
        return {route: result.status for route, result in self.routes.items()}

    @property
    def report(self) -> str:
        return self.summary.report.read_text(encoding="utf-8")

    def nodes(self, route: str = "/") -> dict[str, ActionNode]:
        """A route's controls at every depth, by label."""
        return {node.label: node for node in walk_nodes(self.routes[route].actions)}


async def run_on(
    url: str,
    out: Path,
    *,
    config: Config | None = None,
    limits: Limits = PATIENT,
    scope: Scope | None = None,
    yes: bool = True,
    **options: Any,
) -> Run:
    """The real `run` flow with `--yes`. `options` are its flags, or `credentials`."""
    notices: list[str] = []

    def listen(event: Event) -> None:
        if isinstance(event, Notice):
            notices.append(event.text)

    flags = {"workers": 2, "yes": yes, "scope": scope, **options}
    config = config or Config(limits=limits)
    return Run(out, await run_flow(url, out, config, listen, **flags), notices)
