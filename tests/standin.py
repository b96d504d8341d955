"""A scripted, loopback-only stand-in for the Anthropic Messages API (standard library only).

The real Claude Code CLI, ``claude-agent-sdk`` and ``anthropic`` all run against it, so tests
exercise real tool loops, hooks and subagents with no model and no key::

    def script(request: Request) -> Reply:
        if request.turn == 0:
            return call("Bash", command="echo hi")
        return say("saw " + request.tool_results[0].text)

    with StandIn(script) as api:
        subprocess.run([claude, "-p", "go"], env=api.cli_env(home))
        assert api.messages[-1].tool_results[0].text == "hi"

Choose replies from the request (``turn``, ``system``, ``agent_id``), never from a counter:
subagents run in parallel and failed requests are sent again.
A request with any key but ``DUMMY_KEY`` gets a 401.
"""

from __future__ import annotations

import contextlib
import json
import os
import threading
import traceback
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

DUMMY_KEY = "standin-dummy-key"
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def _blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content: str | list[Json] | None) -> str:
    return "\n".join(b["text"] for b in _blocks(content) if b.get("type") == "text")


@dataclass(frozen=True)
class ToolResult:
    """What the client sent back for one tool call."""

    name: str
    input: Json
    blocks: list[Json]
    is_error: bool

    @property
    def text(self) -> str:
        return _text(self.blocks)

    @property
    def images(self) -> list[Json]:
        return [b["source"] for b in self.blocks if b.get("type") == "image"]


@dataclass(frozen=True)
class Request:
    """One recorded HTTP request. Header names are lower case; real keys are not kept."""

    method: str
    path: str
    headers: dict[str, str]
    body: Json

    @property
    def model(self) -> str:
        return str(self.body.get("model", ""))

    @property
    def system(self) -> str:
        return _text(self.body.get("system"))

    @property
    def tools(self) -> list[str]:
        return [t["name"] for t in self.body.get("tools", []) if "name" in t]

    @property
    def history(self) -> list[Json]:
        """The conversation so far. The CLI puts ``system`` messages among the others."""
        return list(self.body.get("messages", []))

    @property
    def turn(self) -> int:
        """How many replies this conversation holds: 0 at first, and fewer after compaction."""
        return sum(m["role"] == "assistant" for m in self.history)

    @property
    def agent_id(self) -> str | None:
        """Set only on requests that a Claude Code subagent makes."""
        return self.headers.get("x-claude-code-agent-id")

    @property
    def prompt(self) -> str:
        """All text sent before the first reply, including what the CLI adds to the prompt."""
        roles = [m["role"] for m in self.history] + ["assistant"]
        return "\n".join(_text(m["content"]) for m in self.history[: roles.index("assistant")])

    @property
    def latest_text(self) -> str:
        """All text, other than tool results, sent since the last reply."""
        return "\n".join(_text(m["content"]) for m in self._since_last_reply())

    @property
    def tool_results(self) -> list[ToolResult]:
        """Results of the last reply's tool calls, in the order the calls were made."""
        answers = {
            b["tool_use_id"]: b
            for m in self._since_last_reply()
            for b in _blocks(m["content"])
            if b.get("type") == "tool_result"
        }
        return [
            ToolResult(b["name"], b["input"], _blocks(a.get("content")), bool(a.get("is_error")))
            for m in self.history
            for b in _blocks(m["content"])
            if b.get("type") == "tool_use" and (a := answers.get(b["id"]))
        ]

    def _since_last_reply(self) -> list[Json]:
        replies = [i for i, m in enumerate(self.history) if m["role"] == "assistant"]
        return self.history[replies[-1] + 1 :] if replies else self.history


@dataclass(frozen=True)
class Reply:
    """An assistant message, or an HTTP error. ``a + b`` is ``a`` with ``b``'s blocks added."""

    blocks: list[Json] = field(default_factory=list)
    stop_reason: str | None = None  # None: "tool_use" if any block is a call, else "end_turn"
    input_tokens: int = 100
    output_tokens: int = 10
    delay: float = 0.0  # seconds before answering; cut short when the server stops
    status: int = 200
    error: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    def __add__(self, other: Reply) -> Reply:
        return replace(self, blocks=self.blocks + other.blocks)


def say(text: str, **fields: Any) -> Reply:
    """A text reply; ``fields`` are those of :class:`Reply`."""
    return Reply([{"type": "text", "text": text}], **fields)


def call(tool: str, /, **tool_input: Any) -> Reply:
    """A tool call. Add several together to make parallel calls."""
    return Reply([{"type": "tool_use", "name": tool, "input": tool_input}])


def fail(status: int, message: str = "scripted failure", **fields: Any) -> Reply:
    """An API error; ``fields`` are those of :class:`Reply`, such as ``headers``."""
    return Reply(status=status, error=message, **fields)


Script = Callable[[Request], Reply]


def steps(*replies: Reply) -> Script:
    """Answer turn N of every conversation with reply N; the last reply repeats."""
    return lambda request: replies[min(request.turn, len(replies) - 1)]


def _message(request: Request, reply: Reply) -> Json:
    content = [
        {"id": f"toolu_{uuid.uuid4().hex[:24]}", **b} if b["type"] == "tool_use" else b
        for b in reply.blocks
    ]
    calls = any(b["type"] == "tool_use" for b in content)
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": reply.stop_reason or ("tool_use" if calls else "end_turn"),
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
        },
    }


def _events(message: Json) -> Iterator[Json]:
    usage = message["usage"]
    opening: Json = {"content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 0}}
    yield {"type": "message_start", "message": {**message, **opening}}
    for index, block in enumerate(message["content"]):
        start, delta = block, None
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "tool_use":
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        if delta:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": usage["output_tokens"]},
    }
    yield {"type": "message_stop"}


class StandIn:
    """Serves ``script`` on 127.0.0.1, on a free port.

    If the script raises, the client gets a 400 and leaving the ``with`` block raises the
    same exception, so an assertion inside a script fails the test.
    """

    def __init__(self, script: Script | None = None) -> None:
        self.script: Script = script or steps(say("ok"))
        self.requests: list[Request] = []
        self.script_errors: list[Exception] = []
        self._stopping = threading.Event()
        self._server = ThreadingHTTPServer(
            ("127.0.0.1", 0), type("Handler", (_Handler,), {"api": self})
        )
        self._thread = threading.Thread(
            target=self._server.serve_forever, args=(0.05,), daemon=True
        )

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    @property
    def messages(self) -> list[Request]:
        """The recorded requests that asked for a model reply."""
        return [r for r in self.requests if (r.method, r.path) == ("POST", "/v1/messages")]

    def cli_env(self, home: Path | str) -> dict[str, str]:
        """A whole environment for the CLI: use it instead of ``os.environ``, not on top of it.

        The SDK always merges ``options.env`` over ``os.environ``, so SDK tests must clear
        ``os.environ`` first or run in a child process that has only this environment.
        """
        return {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(Path(home) / ".claude"),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def __enter__(self) -> StandIn:
        self._thread.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()
        if self.script_errors:
            raise self.script_errors[0]

    def _reply_to(self, request: Request) -> Reply:
        try:
            reply = self.script(request)
        except Exception as error:
            self.script_errors.append(error)
            return fail(400, f"stand-in script raised:\n{traceback.format_exc()}")
        self._stopping.wait(reply.delay)
        return reply


class _Handler(BaseHTTPRequestHandler):
    api: StandIn
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a cancelled client just hangs up
            super().handle()

    def _serve(self) -> None:
        raw = self.rfile.read(int(self.headers.get("content-length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        for name in ("x-api-key", "authorization"):
            if name in headers and not headers[name].endswith(DUMMY_KEY):
                headers[name] = "<redacted>"
        try:
            body = json.loads(raw or b"{}")
        except ValueError:
            body = None
        if not isinstance(body, dict):
            return self._send_error(fail(400, "the body is not a JSON object"))
        request = Request(self.command, urlsplit(self.path).path, headers, body)
        self.api.requests.append(request)
        if "<redacted>" in (headers.get("x-api-key"), headers.get("authorization")):
            return self._send_error(fail(401, "invalid x-api-key"))

        route = (request.method, request.path)
        if route == ("POST", "/v1/messages"):
            self._send_reply(request, self.api._reply_to(request))
        elif route == ("POST", "/v1/messages/count_tokens"):
            self._send(200, json.dumps({"input_tokens": len(raw) // 4 + 1}))
        elif route == ("GET", "/v1/models"):
            self._send(200, json.dumps({"data": [], "has_more": False}))
        elif request.method == "HEAD":
            self._send(200, "")
        else:
            self._send_error(fail(404, f"the stand-in does not serve {request.path}"))
        return None

    do_GET = do_HEAD = do_POST = _serve

    def _send_reply(self, request: Request, reply: Reply) -> None:
        if reply.status != 200:
            return self._send_error(reply)
        message = _message(request, reply)
        if not request.body.get("stream"):
            return self._send(200, json.dumps(message), reply.headers)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(message))
        return self._send(200, stream, {"content-type": "text/event-stream", **reply.headers})

    def _send_error(self, reply: Reply) -> None:
        error = {"type": _ERROR_TYPES.get(reply.status, "api_error"), "message": reply.error}
        self._send(reply.status, json.dumps({"type": "error", "error": error}), reply.headers)

    def _send(self, status: int, text: str, headers: dict[str, str] | None = None) -> None:
        payload = text.encode()
        self.send_response(status)
        defaults = {"content-type": "application/json", "request-id": f"req_{uuid.uuid4().hex}"}
        for name, value in {**defaults, **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
