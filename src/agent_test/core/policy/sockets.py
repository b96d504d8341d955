"""Takes apart what a page sends on a socket, in the common protocols."""

import contextlib
import re
from dataclasses import replace
from typing import Any

from agent_test.core.policy import names
from agent_test.core.policy.bodies import UNKNOWN, parse_json, write_in_body
from agent_test.core.policy.graphql_operations import graphql_operations, persisted_operation
from agent_test.core.policy.names import word_set, words_of
from agent_test.core.policy.operations import UPKEEP, Operation
from agent_test.core.policy.streamlit import is_streamlit, streamlit_operations
from agent_test.core.policy.target import Target

_HOT_RELOAD = re.compile(
    r"/(_next/([\w-]+-)?hmr|__webpack_hmr|livereload|ng-cli-ws|sockjs-node|__parcel_hmr)(/|$)"
)
_UPKEEP = word_set(
    """ping pong heartbeat hb keepalive ka ack hello handshake connect init connectioninit
    connectionterminate auth authenticate accesstoken unsub unsubscribe subscriptionstop
    phxleave cidswilldestroy cidsdestroyed"""
)
_SUBSCRIBES = re.compile(
    r"(sub|phx join|live patch|modify query set|(join|leave)( (room|channel|topic))?"
    r"|(subscribe|watch|listen|unwatch)( (?!.*(newsletter|plan|mail|issue|repo)).*)?)"
)
_NAME_KEYS = ("type", "event", "action", "method", "command", "cmd", "op", "msg")
_SOCKET_IO = re.compile(r"4([0-6])(?:\d+-)?(?:/[^,]*,?)?\d*(.*)", re.S)
_STOMP = re.compile(r"([A-Z]+)\r?\n(.*)\0\s*", re.S)
_SEPARATOR = "\x1e"
_SIGNALR_PING = b"\x02\x91\x06"
_MQTT_PING = b"\xc0\x00"


def message_operations(target: Target, message: str | bytes) -> list[Operation]:
    if _HOT_RELOAD.search(target.path):
        return [UPKEEP]
    if isinstance(message, bytes):
        found = _binary(target, message)
    else:
        found = _text(message, engine_io=target.parameter("EIO") is not None)
    return [replace(operation, on_socket=True) for operation in found]


def polling_operations(target: Target, body: str | None) -> list[Operation] | None:
    """For the POSTs by which socket libraries connect, and do without a socket. Else None."""
    if body is None:
        return None
    negotiates = target.last == "negotiate" and body in ("", "{}")
    if negotiates or target.path.endswith(("/broadcasting/auth", "/pusher/auth")):
        return [UPKEEP]
    if target.parameter("EIO") is not None:
        packets = engine_io_packets(body)
    elif re.search(r"/\d+/[\w-]+/xhr(_streaming|_send)?$", target.path):
        packets = [body]  # SockJS
    elif body.endswith(_SEPARATOR) and target.parameter("id"):
        packets = [body]  # SignalR
    elif target.last == "longpoll" and target.parameter("vsn"):
        packets = body.splitlines()  # Phoenix
    else:
        return None
    return [each for packet in packets for each in message_operations(target, packet)] or [UPKEEP]


def is_poll(target: Target) -> bool:
    """A GET that only waits for what the server has to say."""
    return target.parameter("EIO") is not None or (
        target.last == "longpoll" and target.parameter("vsn") is not None
    )


def engine_io_packets(body: str) -> list[str]:
    """Version 4 separates packets; version 3 gives each one's length."""
    packets, start = [], 0
    while length := re.match(r"(\d{1,9}):", body[start : start + 10]):
        start += length.end()
        packets.append(body[start : start + int(length[1])])
        start += int(length[1])
    return packets + body[start:].split(_SEPARATOR)


def _unknown(name: str) -> Operation:
    return Operation("write", "the socket message is not a recognisable read", name)


def _binary(target: Target, message: bytes) -> list[Operation]:
    if is_streamlit(target.path):
        with contextlib.suppress(ValueError):
            return streamlit_operations(message)
    if message in (b"", _SIGNALR_PING, _MQTT_PING):
        return [UPKEEP]
    if message[0] == 0x10 and b"\x00\x04MQTT" in message[:12]:
        return [UPKEEP]
    if message[0] == 0x82 and "mqtt" in target.path:
        return [Operation("read", "subscribes", "SUBSCRIBE")]
    if message[:1] in (b"{", b"["):
        return _text(message.decode(errors="replace"))
    return [_unknown("binary")]


def _text(message: str, *, engine_io: bool = False) -> list[Operation]:
    if not message.strip() or message in ("2", "3", "2probe", "3probe"):
        return [UPKEEP]
    if engine_io and message in ("1", "5", "6"):
        return [UPKEEP]
    if (packet := _SOCKET_IO.fullmatch(message)) and (engine_io or not message[2:].isdigit()):
        return [_socket_io(packet[1], packet[2])]
    if message.endswith(_SEPARATOR):
        return [_signalr(parse_json(part)) for part in message[:-1].split(_SEPARATOR)]
    if _STOMP.fullmatch(message):
        return [_stomp(frame.lstrip()) for frame in message.split("\0") if frame.strip()]
    data = parse_json(message)
    if data is UNKNOWN or isinstance(data, str):
        word = message.strip().strip('"')
        # Free text is never judged as a name: "get well soon" is a chat message.
        return [UPKEEP if "".join(words_of(word)) in _UPKEEP - {"hello"} else _unknown("text")]
    return _json(data)


def _socket_io(kind: str, payload: str) -> Operation:
    data = parse_json(payload)
    if kind in "01" or (kind == "3" and data == []):
        return UPKEEP
    if kind == "2" and isinstance(data, list) and data and isinstance(data[0], str):
        return _event(data[0], data[1:])
    return _unknown("ack" if kind == "3" else "binary")


def _signalr(data: Any) -> Operation:
    if not isinstance(data, dict):
        return _unknown("text")
    if isinstance(data.get("target"), str):
        return _event(data["target"], data.get("arguments"))
    # Cancel a stream, ping, close, acknowledge, and resume.
    return UPKEEP if "protocol" in data or data.get("type") in (5, 6, 7, 8, 9) else _unknown("json")


def _stomp(frame: str) -> Operation:
    command = frame.partition("\n")[0].strip()
    if command in ("CONNECT", "STOMP", "DISCONNECT", "UNSUBSCRIBE"):
        return UPKEEP
    if command == "SUBSCRIBE":
        return Operation("read", "subscribes", command)
    destination = re.search(r"^destination:(\S+)", frame, re.M)
    if command == "SEND" and destination:
        return _call(destination[1], parse_json(frame.partition("\n\n")[2]))
    return _unknown(command)


def _json(data: Any) -> list[Operation]:
    if data in ({}, []):
        return [UPKEEP]
    if isinstance(data, dict):
        return _object(data)
    if not isinstance(data, list):
        return [_unknown("json")]
    if len(data) == 5 and isinstance(data[2], str) and isinstance(data[4], dict):
        return _phoenix(str(data[3]), data[4])
    if all(isinstance(item, dict) for item in data):
        return [operation for item in data for operation in _object(item)]
    if all(isinstance(item, str) and re.match(r"[{\[]|[A-Z]*\r?\n", item) for item in data):
        return [operation for item in data for operation in _text(item)]  # SockJS
    return [_event(data[0], data[1:]) if isinstance(data[0], str) else _unknown("json")]


def _phoenix(event: str, payload: Any) -> list[Operation]:
    if event == "doc" and (operations := graphql_operations(payload)):
        return operations  # Absinthe
    if event == "event" and isinstance(payload, dict) and isinstance(payload.get("event"), str):
        return [_call(payload["event"], payload.get("value"))]  # LiveView
    return [_event(event, {} if event == "phx_join" else payload)]


def _object(data: dict[str, Any]) -> list[Operation]:
    kind, payload, params = data.get("type"), data.get("payload"), data.get("params")
    if "topic" in data and "ref" in data and isinstance(data.get("event"), str):
        return _phoenix(data["event"], payload)
    if kind in ("start", "subscribe") and isinstance(payload, dict):
        if "query" in payload and "id" in data:
            persisted = persisted_operation(payload)
            return graphql_operations(payload) or [persisted or _unknown(kind)]
        if operations := graphql_operations(payload):
            return operations
        if "extensions" in payload and (persisted := persisted_operation(payload)):
            return [persisted]
    if kind in ("stop", "complete") and set(data) <= {"type", "id", "payload"} and not payload:
        return [UPKEEP]
    if kind == "custom" and isinstance(data.get("event"), str):  # Vite
        if data["event"].startswith("vite:"):
            return [UPKEEP]
        return [Operation("telemetry", "a message to a development tool", data["event"])]
    if data.get("command") == "message" and "identifier" in data:  # Action Cable
        inner = parse_json(str(data.get("data")))
        action = inner.get("action") if isinstance(inner, dict) else None
        return [_event(action, inner) if isinstance(action, str) else _unknown("message")]
    if isinstance(params, dict) and isinstance(params.get("path"), str):  # tRPC
        if data.get("method") in ("query", "subscription"):
            return [Operation("read", f"a tRPC {data['method']}", params["path"])]
        if data.get("method") == "mutation":
            return [_call(params["path"], params.get("input"))]
    if data.get("method") == "connectionParams":
        return [UPKEEP]
    if data.get("msg") == "method" and isinstance(data.get("method"), str):  # Meteor
        resumes = data["method"] == "login" and "resume" in str(params)
        return [UPKEEP if resumes else _call(data["method"], params)]
    return _by_name_keys(data)


def _by_name_keys(data: dict[str, Any]) -> list[Operation]:
    said = [data[key] for key in _NAME_KEYS if isinstance(data.get(key), str)]
    # `{"type": "request", "action": "list"}`: the first name only says that it is a call.
    said = [name for name in said if name.lower() not in ("request", "call", "rpc")] or said
    if said:
        others = [name for name in said[1:] if names.write_word(words_of(name))]
        return [_event(name, data) for name in (said[0], *others)]
    verbs = [key for key in data if key != "id"]
    if len(verbs) == 1 and (verbs[0] in _UPKEEP or verbs[0] == "subscribe"):
        return [_event(verbs[0], data[verbs[0]])]
    return [_unknown("json")]


def _event(name: str, arguments: Any) -> Operation:
    words = words_of(name.removeprefix("pusher:"))
    if "".join(words) in _UPKEEP:
        return UPKEEP
    if _SUBSCRIBES.fullmatch(" ".join(words)) and not names.write_word(words):
        return Operation("read", "subscribes", name)
    return _call(name, arguments)


def _call(name: str, arguments: Any) -> Operation:
    operation = names.named_operation(name)
    if operation.effect == "read" and (reason := write_in_body(arguments)):
        return Operation("write", reason, name)
    return operation
