"""Streamlit, whose page asks for each run of the script with the state of all its widgets."""

import re

from agent_test.policy.operations import KEEP_ALIVE, Call
from agent_test.policy.protobuf import fields_of, parts_at, text_at

PLAIN_RERUN = "rerun"

# Field numbers of BackMsg, ClientState, WidgetStates and WidgetState in Streamlit's protocol.
RERUN = 11
_UPKEEP = (7, 12, 17)  # stop the script, load the repository's name, heartbeat
_OF_THE_DEVELOPER = (5, 6, 14, 15)  # clear the cache, run on save, disconnect, shut down
_OTHERS = {16: "upload", 19: "backend"}
_WIDGETS = (2, 1)
_ID = 1
_VALUES = range(3, 14)  # every other field is a trigger, or too new to be known


def is_streamlit(path: str) -> bool:
    return path.endswith("/_stcore/stream")


def streamlit_calls(message: bytes) -> list[Call]:
    """Parses a message from a Streamlit page. Raises ValueError for any other message."""
    calls = []
    for number, value in fields_of(message):
        if number == RERUN and isinstance(value, bytes):
            calls += _rerun(parts_at(value, *_WIDGETS))
        elif number in _UPKEEP:
            calls.append(KEEP_ALIVE)
        elif number in _OF_THE_DEVELOPER:
            calls.append(Call(declared="dev-server"))
        else:
            name = _OTHERS.get(number, "binary")
            calls.append(Call(name, declared="opaque", what="it is an order to Streamlit's server"))
    return calls or [KEEP_ALIVE]


def _rerun(widgets: list[bytes]) -> list[Call]:
    if not widgets:
        return [Call("load", declared="query", what="loads a Streamlit page")]
    names = [_name(each) for each in widgets if _is_pressed(each)]
    pressed = [
        Call(name, declared="opaque", what=f"{name} runs code that may write") for name in names
    ]
    reason = "it reruns the Streamlit script with changed inputs and no button pressed"
    return pressed or [Call(PLAIN_RERUN, declared="opaque", what=reason)]


def _is_pressed(widget: bytes) -> bool:
    fields = fields_of(widget)
    return any(number != _ID and number not in _VALUES and value != 0 for number, value in fields)


def _name(widget: bytes) -> str:
    """Names a button by the `key` that the script gave it, or else by its id's digest."""
    identity = text_at(widget, _ID)
    if parts := re.fullmatch(r"\$\$\w*ID-(\w+)-(.*)", identity, re.S):
        identity = parts[1][:8] if parts[2] == "None" else parts[2]
    return "button:" + re.sub(r"[*,\s]", "_", identity)
