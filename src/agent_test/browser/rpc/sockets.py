"""Pairs a socket's answers with its calls: GraphQL, JSON-RPC, tRPC, Socket.IO and Streamlit."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent_test.browser.rpc.errors import error_result
from agent_test.browser.rpc.http import RpcCall, arguments_key, graphql_call, results_of
from agent_test.model.traffic import CallResult
from agent_test.policy.bodies import parse_json
from agent_test.policy.protobuf import fields_of, parts_at, text_at
from agent_test.policy.streamlit import RERUN, is_streamlit
from agent_test.policy.url_parts import parse_target

HANDSHAKE = "connect"
_NEXT_EVENT = "event"  # an emit without an acknowledgement is answered by an event, if at all
_SCRIPT = "script"
_PACKET = re.compile(r"4([0-6])(?:\d+-)?(/[^,]*,?)?(\d*)(.*)", re.S)
_ID = re.compile(r'"id"\s*:\s*"?([^",}\s]+)')
_MAX_CHARACTERS = 200_000  # a longer message is data
_MAX_CALLS = 500
# Field numbers in Streamlit's ForwardMsg.
_FINISHED, _FOR_A_RERUN = 6, 2
_EXCEPTIONS = ((5, 3, 8), (10, 3))  # shown in the page, or met as the script was compiled
_TYPE, _MESSAGE, _IS_WARNING = 1, 2, 5


@dataclass(frozen=True)
class SocketCall:
    """A call that the page has sent on a socket."""

    key: str  # what its answer will be known by
    operation: str
    promised: bool  # the protocol owes it an answer


@dataclass(frozen=True)
class SocketReply:
    """A reply to the call with this key. Unless it is `final`, more will follow."""

    key: str
    answers: list[CallResult]
    final: bool = True


class SocketCalls:
    """The calls on one socket, with which its replies are matched."""

    def __init__(self, url: str) -> None:
        target = parse_target(url)
        self._is_socket_io = target.parameter("EIO") is not None
        self._is_streamlit = is_streamlit(target.path)
        self._calls: dict[str, RpcCall] = {}

    def sent(self, message: str | bytes) -> Sequence[SocketCall | SocketReply]:
        """Returns the calls in a message from the page. A cancelled call counts as answered."""
        if isinstance(message, bytes):
            with contextlib.suppress(ValueError):
                if self._is_streamlit and parts_at(message, RERUN):
                    return [SocketCall(_SCRIPT, "script", True)]
            return []
        if self._is_socket_io:
            return self._emitted(message)
        return [call for each in _objects(message) if (call := self._called(each))]

    def received(self, message: str | bytes) -> list[SocketReply]:
        if isinstance(message, bytes):
            with contextlib.suppress(ValueError):
                return _from_streamlit(message) if self._is_streamlit else []
            return []
        if self._is_socket_io:
            return self._acknowledged(message)
        if not self._calls:
            return []
        if len(message) > _MAX_CHARACTERS:
            return [SocketReply(key, []) for key in _ID.findall(message[:200] + message[-100:])]
        return [reply for each in _objects(message) if (reply := self._answered(each))]

    def _ask(self, key: str, call: RpcCall, *, promised: bool) -> SocketCall:
        self._calls[key] = call
        if len(self._calls) > _MAX_CALLS:
            del self._calls[next(iter(self._calls))]
        return SocketCall(key, call.operation, promised)

    def _called(self, data: dict[str, Any]) -> SocketCall | SocketReply | None:
        kind, payload, params = data.get("type"), data.get("payload"), data.get("params")
        if kind == "connection_init":
            return self._ask(HANDSHAKE, RpcCall("graphql", HANDSHAKE, ""), promised=False)
        if data.get("id") is None:
            return None
        key, method = str(data["id"]), data.get("method")
        if kind in ("complete", "stop") or method == "subscription.stop":
            return SocketReply(key, [])
        if kind in ("subscribe", "start") and isinstance(payload, dict) and "query" in payload:
            streams = re.search(r"\bsubscription\b", str(payload["query"]))
            return self._ask(key, graphql_call(payload), promised=not streams)
        if isinstance(params, dict) and method in ("query", "mutation", "subscription"):
            call = RpcCall("trpc", str(params.get("path")), arguments_key(params.get("input")))
            return self._ask(key, call, promised=method != "subscription")
        if "jsonrpc" in data and isinstance(method, str):
            return self._ask(key, RpcCall("json-rpc", method, arguments_key(params)), promised=True)
        return None

    def _answered(self, data: dict[str, Any]) -> SocketReply | None:
        kind = data.get("type")
        key = HANDSHAKE if kind in ("connection_ack", "connection_error") else str(data.get("id"))
        if (call := self._calls.get(key)) is None or "method" in data:
            return None
        if call.protocol != "graphql":
            return SocketReply(key, results_of(call, data))
        payload = data.get("payload")
        if kind in ("error", "connection_error") and not (
            isinstance(payload, dict) and "errors" in payload
        ):
            payload = {"errors": payload}
        return SocketReply(key, [] if kind == "complete" else results_of(call, payload))

    def _emitted(self, message: str) -> list[SocketCall]:
        if not (packet := _PACKET.fullmatch(message)):
            return []
        if packet[1] == "0":
            return [SocketCall(HANDSHAKE + _space(packet), HANDSHAKE, False)]
        data = parse_json(packet[4])
        if packet[1] != "2" or not (isinstance(data, list) and data):
            return []
        if not packet[3]:
            return [SocketCall(_NEXT_EVENT, str(data[0]), False)]
        call = RpcCall("json-rpc", str(data[0]), arguments_key(data[1:]))
        return [self._ask(_space(packet) + packet[3], call, promised=True)]

    def _acknowledged(self, message: str) -> list[SocketReply]:
        if not (packet := _PACKET.match(message[: _MAX_CHARACTERS + 1])):
            return []
        kind, text = packet[1], packet[4]
        suspect = re.search("error|exception|false|fail", text, re.I) or kind == "4"
        data = parse_json(text) if suspect else None
        if kind in "04":
            refusal = [error_result(HANDSHAKE, "", data)] if isinstance(data, dict | str) else []
            answers = refusal if kind == "4" else [CallResult(HANDSHAKE, "")]
            return [SocketReply(HANDSHAKE + _space(packet), answers)]
        if kind in "25":
            # NestJS reports what a handler has thrown by this event.
            thrown = data[1:2] if isinstance(data, list) and data[:1] == ["exception"] else []
            return [
                SocketReply(_NEXT_EVENT, [error_result("exception", "", each) for each in thrown])
            ]
        key = _space(packet) + packet[3]
        if (call := self._calls.pop(key, None)) is None:
            return []
        first = data[0] if isinstance(data, list) and data else None
        return [SocketReply(key, results_of(call, {"error": _plain_error(first)}))]


def _objects(message: str) -> list[dict[str, Any]]:
    data = parse_json(message) if message[:1] in ("{", "[") else None
    return [each for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict)]


def _space(packet: re.Match[str]) -> str:
    return (packet[2] or "").rstrip(",").partition("?")[0] + " "


def _plain_error(ack: Any) -> Any:
    """Returns the error in a Socket.IO acknowledgement, if it is nothing but an error.

    A record that has a failed status, or an error of its own, is an answer like any other.
    """
    keys = {"ok", "success", "status", "error", "message", "code", "reason", "data", "details"}
    if not isinstance(ack, dict) or not keys.issuperset(ack) or ack.get("data"):
        return None
    if isinstance(ack.get("error"), dict):
        return ack["error"]
    failed = ack.get("ok") is False or ack.get("success") is False or ack.get("status") == "error"
    worded = any(isinstance(ack.get(key), str) for key in ("message", "reason"))
    return (
        ack if (isinstance(ack.get("error"), str) and ack["error"]) or (failed and worded) else None
    )


def _from_streamlit(message: bytes) -> list[SocketReply]:
    ended = dict(fields_of(message)).get(_FINISHED)
    if ended is not None:
        return [] if ended == _FOR_A_RERUN else [SocketReply(_SCRIPT, [])]
    thrown = (each for path in _EXCEPTIONS for each in parts_at(message, *path))
    # It is uncaught, so its words say nothing about who is at fault.
    answers = [
        CallResult("script", "", f"{text_at(each, _TYPE)}: {text_at(each, _MESSAGE)}"[:500], 500)
        for each in thrown
        if not dict(fields_of(each)).get(_IS_WARNING)
    ]
    return [SocketReply(_SCRIPT, answers, final=False)] if answers else []
