"""What a finding's replay established, which `replay` and the generated tests go by."""

from typing import Literal

from pydantic import Field

from agent_test.core.record import Record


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


class Proof(Record):
    """`by` is what showed again: a check's symptom, the text an agent cited, or only the way."""

    by: Literal["check", "text", "steps"]
    symptom: str | None = Field(default=None, description="Its id as these steps show it.")
    signal: Signal | None = None
    passed: list[Passed] = Field(default_factory=list)
    stopped: list[str] = Field(default_factory=list, description="`METHOD /path` of each stop.")
    addresses: list[str] = Field(
        default_factory=list, description="The paths of GETs that passed though they name an act."
    )
    strict_from: int | None = Field(
        default=None, description="The index of the step that uses a destructive control."
    )
    asks_password: bool = Field(default=False, description="The first page has such a field.")
