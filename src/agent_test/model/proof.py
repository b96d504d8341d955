"""What a finding's replay established, which `replay` and the generated tests go by."""

import hashlib
import re
from typing import Literal

from pydantic import Field

from agent_test.model.record import Record
from agent_test.model.steps import Locator

# What differs between two sendings of one message: the values of tokens, ids and numbers. The
# generated tests carry a copy.
VARYING = (
    r"""(?i)((?:token|auth\w*|csrf|nonce|session|static|jwt)\\?"?\s*[:=]\s*\\?"?)[^"&\\,}]+"""
    r"|[0-9a-f]{8}-[0-9a-f-]{27}|FormBoundary\w+|\d+"
)


class Signal(Record):
    """The sign of a fault that a browser shows without any rule of ours."""

    type: Literal["request", "reply", "slow", "script", "loop", "frozen", "blank", "screen"]
    method: str = ""
    path: str = Field(default="", description="Of the request, with `:id` for any segment.")
    operation: str | None = None
    text: str = Field(default="", description="The app's own words.")
    seconds: float = Field(default=0.0, description="How long an answer may take.")


class Passed(Record):
    """A request or socket message that is no plain GET, and that the firewall let through."""

    method: str  # "WS" for a socket
    path: str
    shapes: list[str] = Field(default_factory=list, description="Digests of what was sent.")


class Landmarks(Record):
    """What a page can be known by. One with no content, such as an error screen, has none."""

    headline: str = ""
    text: str = Field(default="", description="The start of its main content.")
    controls: list[str] = Field(
        default_factory=list, description="Some names, less those of links and of its navigation."
    )


class Proof(Record):
    """`by` is what showed again: a check's symptom, the text an agent cited, or only the way."""

    by: Literal["check", "text", "steps"]
    symptom: str | None = Field(default=None, description="Its id as these steps show it.")
    signal: Signal | None = None
    passed: list[Passed] = Field(default_factory=list)
    stopped: list[str] = Field(
        default_factory=list,
        description="GETs, by path and parameter names.",
    )
    addresses: list[str] = Field(
        default_factory=list, description="Likewise, those that passed though they name an act."
    )
    strict_from: int | None = Field(
        default=None, description="The index of the step that uses a destructive control."
    )
    asks_password: bool = Field(default=False, description="The first page has such a field.")
    dismissed: list[Locator] = Field(
        default_factory=list, description="The buttons that put cookie notices and tours away."
    )
    page: Landmarks | None = Field(default=None, description="Of the page that the steps end on.")


def shape_of(message: str | bytes) -> str:
    text = message if isinstance(message, str) else message.decode(errors="replace")
    return hashlib.sha256(re.sub(VARYING, r"\1", text).encode(errors="replace")).hexdigest()[:12]
