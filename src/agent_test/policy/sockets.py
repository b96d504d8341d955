"""Parses what a page sends on a socket into calls, in the common protocols."""

import contextlib
import itertools
import re
from dataclasses import replace
from typing import Any

from agent_test.policy.bodies import UNKNOWN, parse_body, parse_json
from agent_test.policy.graphql import graphql_calls, persisted_call
from agent_test.policy.lexicon import names
from agent_test.policy.lexicon.names import words_of
from agent_test.policy.operations import KEEP_ALIVE, Call
from agent_test.policy.streamlit import is_streamlit, streamlit_calls
from agent_test.policy.url_parts import UrlParts

_HOT_RELOAD = re.compile(
    r"/(_next/([\w-]+-)?hmr|__webpack_hmr|livereload|ng-cli-ws|sockjs-node|__parcel_hmr)(/|$)"
)
_NAME_KEYS = ("type", "event", "action", "method", "command", "cmd", "op", "msg")
_SOCKET_IO = re.compile(r"4([0-6])(?:\d+-)?(?:/[^,]*,?)?\d*(.*)", re.S)
_STOMP = re.compile(r"([A-Z]+)\r?\n(.*)\0\s*", re.S)
_METEOR_UPKEEP = ("connect", "unsub")
_SEPARATOR = "\x1e"
_SIGNALR_PING = b"\x02\x91\x06"
_MQTT_PING = b"\xc0\x00"


def message_calls(target: UrlParts, message: str | bytes) -> list[Call]:
    if _HOT_RELOAD.search(target.path):
        return [KEEP_ALIVE]
    if isinstance(message, bytes):
        found = _binary(target, message)
    else:
        found = _text(message, engine_io=target.parameter("EIO") is not None)
    return [replace(call, on_socket=True) for call in found]


def polling_calls(target: UrlParts, body: str | None) -> list[Call] | None:
    """Parses the POSTs by which socket libraries connect or poll. None for any other POST."""
    if body is None:
        return None
    negotiates = target.last == "negotiate" and body in ("", "{}")
    if negotiates or target.path.endswith(("/broadcasting/auth", "/pusher/auth")):
        return [KEEP_ALIVE]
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
    return [each for packet in packets for each in message_calls(target, packet)] or [KEEP_ALIVE]


def is_poll(target: UrlParts) -> bool:
    """Whether the GET is a socket library's long poll, which only waits for the server."""
    return target.parameter("EIO") is not None or (
        target.last == "longpoll" and target.parameter("vsn") is not None
    )


def engine_io_packets(body: str) -> list[str]:
    """Splits an Engine.IO body. Version 4 separates packets; version 3 gives their lengths."""
    packets, start = [], 0
    while length := re.match(r"(\d{1,9}):", body[start : start + 10]):
        start += length.end()
        packets.append(body[start : start + int(length[1])])
        start += int(length[1])
    return packets + body[start:].split(_SEPARATOR)


def _unknown(name: str) -> Call:
    return Call(name, declared="opaque", what="the socket message is not a recognisable read")


def _binary(target: UrlParts, message: bytes) -> list[Call]:
    if is_streamlit(target.path):
        with contextlib.suppress(ValueError):
            return streamlit_calls(message)
    if message in (b"", _SIGNALR_PING, _MQTT_PING):
        return [KEEP_ALIVE]
    if message[0] == 0x10 and b"\x00\x04MQTT" in message[:12]:
        return [KEEP_ALIVE]
    if message[0] == 0x82 and "mqtt" in target.path:
        return [_subscription("SUBSCRIBE")]
    if message[:1] in (b"{", b"["):
        return _text(message.decode(errors="replace"))
    return [_unknown("binary")]


def _text(message: str, *, engine_io: bool = False) -> list[Call]:
    if not message.strip() or message in ("0", "2", "3", "2probe", "3probe"):
        return [KEEP_ALIVE]
    if engine_io and message in ("1", "5", "6"):
        return [KEEP_ALIVE]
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
        return [KEEP_ALIVE if names.names_upkeep(word) and word != "hello" else _unknown("text")]
    return _json(data)


def _socket_io(kind: str, payload: str) -> Call:
    data = parse_json(payload)
    if kind in "01" or (kind == "3" and data == []):
        return KEEP_ALIVE
    if kind == "2" and isinstance(data, list) and data and isinstance(data[0], str):
        return Call(data[0], data[1:])
    return _unknown("ack" if kind == "3" else "binary")


def _signalr(data: Any) -> Call:
    if not isinstance(data, dict):
        return _unknown("text")
    if isinstance(data.get("target"), str):
        return Call(data["target"], data.get("arguments"))
    # Cancel a stream, ping, close, acknowledge, and resume.
    return (
        KEEP_ALIVE
        if "protocol" in data or data.get("type") in (5, 6, 7, 8, 9)
        else _unknown("json")
    )


def _stomp(frame: str) -> Call:
    command = frame.partition("\n")[0].strip()
    if command in ("CONNECT", "STOMP", "DISCONNECT", "UNSUBSCRIBE"):
        return KEEP_ALIVE
    if command == "SUBSCRIBE":
        return _subscription(command)
    destination = re.search(r"^destination:(\S+)", frame, re.M)
    if command == "SEND" and destination:
        return Call(destination[1], parse_json(frame.partition("\n\n")[2]))
    return _unknown(command)


def _json(data: Any) -> list[Call]:
    if data in ({}, []):
        return [KEEP_ALIVE]
    if isinstance(data, dict):
        return _object(data)
    if not isinstance(data, list):
        return [_unknown("json")]
    if len(data) == 5 and isinstance(data[2], str) and isinstance(data[4], dict):
        return _phoenix(str(data[3]), data[4])
    if all(isinstance(item, dict) for item in data):
        return [call for item in data for call in _object(item)]
    if all(isinstance(item, str) and re.match(r"[{\[]|[A-Z]*\r?\n", item) for item in data):
        return [call for item in data for call in _text(item)]  # SockJS
    named = list(itertools.dropwhile(lambda item: type(item) is int, data))  # a type and an id
    return [Call(named[0], named[1:]) if named and isinstance(named[0], str) else _unknown("json")]


def _phoenix(event: str, payload: Any) -> list[Call]:
    if event in ("heartbeat", "phx_leave", "cids_will_destroy", "cids_destroyed", "access_token"):
        return [KEEP_ALIVE]
    if event in ("phx_join", "live_patch"):
        return [_subscription(event)]
    if event == "doc" and (calls := graphql_calls(payload)):
        return calls  # Absinthe
    if event == "event" and isinstance(payload, dict) and isinstance(payload.get("event"), str):
        value = payload.get("value")  # LiveView, which sends a form as it would be posted
        fields = parse_body(value, {}) if isinstance(value, str) else value
        return [Call(payload["event"], fields, "component")]
    return [Call(event, payload)]


def _object(data: dict[str, Any]) -> list[Call]:
    kind, payload, params = data.get("type"), data.get("payload"), data.get("params")
    if "topic" in data and "ref" in data and isinstance(data.get("event"), str):
        return _phoenix(data["event"], payload)
    if kind in ("start", "subscribe") and isinstance(payload, dict):
        if "query" in payload and "id" in data:
            persisted = persisted_call(payload)
            return graphql_calls(payload) or [persisted or _unknown(kind)]
        if calls := graphql_calls(payload):
            return calls
        if "extensions" in payload and (persisted := persisted_call(payload)):
            return [persisted]
    if kind in ("connection_init", "connection_terminate") or data.get("msg") in _METEOR_UPKEEP:
        return [KEEP_ALIVE]
    if kind in ("stop", "complete") and set(data) <= {"type", "id", "payload"} and not payload:
        return [KEEP_ALIVE]
    if kind == "custom" and isinstance(data.get("event"), str):  # Vite
        if data["event"].startswith("vite:"):
            return [KEEP_ALIVE]
        return [Call(data["event"], declared="tooling")]
    if named := _channel_event(data):
        return [named]
    if data.get("command") == "message" and "identifier" in data:  # Action Cable
        inner = parse_json(str(data.get("data")))
        action = inner.get("action") if isinstance(inner, dict) else None
        return [Call(action, inner) if isinstance(action, str) else _unknown("message")]
    if isinstance(params, dict) and isinstance(params.get("path"), str):  # tRPC
        if data.get("method") in ("query", "subscription"):
            return [Call(params["path"], declared="query", what=f"a tRPC {data['method']}")]
        if data.get("method") == "mutation":
            return [Call(params["path"], declared="mutation", what="a tRPC mutation")]
    if data.get("method") in ("connectionParams", "subscription.stop"):
        return [KEEP_ALIVE]
    if data.get("msg") == "method" and isinstance(data.get("method"), str):  # Meteor
        resumes = data["method"] == "login" and "resume" in str(params)
        return [KEEP_ALIVE if resumes else Call(data["method"], params)]
    return _by_name_keys(data)


def _channel_event(data: dict[str, Any]) -> Call | None:
    """Parses joining or leaving a channel in Action Cable, Pusher, Meteor, Convex or Firebase."""
    if "identifier" in data and data.get("command") in ("subscribe", "unsubscribe"):
        return _subscription("subscribe") if data["command"] == "subscribe" else KEEP_ALIVE
    if str(event := data.get("event")).startswith("pusher:"):
        return _subscription(str(event)) if event == "pusher:subscribe" else KEEP_ALIVE
    if data.get("msg") == "sub" or data.get("type") == "ModifyQuerySet":
        return _subscription(data.get("msg") or data["type"])
    action = data["d"].get("a") if data.get("t") == "d" and isinstance(data.get("d"), dict) else ""
    if action in ("q", "g"):
        return _subscription(action)
    return KEEP_ALIVE if action in ("n", "s", "auth", "gauth") else None


def _by_name_keys(data: dict[str, Any]) -> list[Call]:
    given = [data[key] for key in _NAME_KEYS if isinstance(data.get(key), str)]
    # `{"type": "request", "action": "list"}`: the first name only says that it is a call.
    given = [name for name in given if name.lower() not in ("request", "call", "rpc")] or given
    if given:
        others = [name for name in given[1:] if names.write_word(words_of(name))]
        arguments = {key: value for key, value in data.items() if key not in _NAME_KEYS}
        return [Call(name, arguments) for name in (given[0], *others)]
    verbs = [key for key in data if key != "id"]
    if len(verbs) == 1 and (names.names_upkeep(verbs[0]) or verbs[0] == "subscribe"):
        return [Call(verbs[0], data[verbs[0]])]
    return [_unknown("json")]


def _subscription(name: str) -> Call:
    return Call(name, declared="query", what="subscribes")
