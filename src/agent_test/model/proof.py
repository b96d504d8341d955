"""What a finding's replay established, which `replay` and the generated tests go by."""

import hashlib
import re
from collections.abc import Iterable
from typing import Literal
from urllib.parse import parse_qs, urlsplit

from pydantic import Field

from agent_test.model.patterns import fold_ids
from agent_test.model.record import Record
from agent_test.model.steps import Locator

# What differs between two sendings of one message: the values of tokens, ids and numbers. The
# generated tests carry a copy.
VARYING = (
    r"""(?i)((?:token|auth\w*|csrf|nonce|session|static|jwt)\\?"?\s*[:=]\s*\\?"?)[^"&\\,}]+"""
    r"|[0-9a-f]{8}-[0-9a-f-]{27}|FormBoundary\w+|\d+"
)
# The address of a static file. Like `VARYING`, it is valid in Python and in JavaScript.
PLAIN_FILE = (
    r"\.(css|[cm]?[jt]sx?|vue|svelte|map|wasm|woff2?|[ot]tf|png|jpe?g|gif|svg|webp|avif|ico)$"
)


class Signal(Record):
    """How a fault shows to Playwright itself: as a failed request, a script error and so on."""

    type: Literal["request", "reply", "slow", "script", "loop", "frozen", "blank", "screen"]
    method: str = ""
    path: str = Field(default="", description="Of the request, with `:id` for any segment.")
    operation: str | None = None
    text: str = Field(default="", description="The app's own words.")
    seconds: float = Field(default=0.0, description="How long an answer may take.")


class PassedRequest(Record):
    """A request or socket message, other than a plain GET, that the firewall let through."""

    method: str  # "WS" for a socket
    path: str
    shapes: list[str] = Field(default_factory=list, description="Digests of what was sent.")


class Landmarks(Record):
    """The features by which a page is recognised. An error screen or a blank page has none."""

    headline: str = ""
    text: str = Field(default="", description="The start of its main content.")
    controls: list[str] = Field(
        default_factory=list, description="Some names, less those of links and of its navigation."
    )


class Proof(Record):
    """What a replay showed.

    `by` says what recurred: a check's symptom, the text that an agent cited, or only the steps.
    """

    by: Literal["check", "text", "steps"]
    symptom: str | None = Field(default=None, description="Its id as these steps show it.")
    check: str | None = Field(
        default=None,
        exclude_if=lambda check: check is None,
        description="The name of the check function, if its test may have to run it again.",
    )
    signal: Signal | None = None
    passed: list[PassedRequest] = Field(default_factory=list)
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


def message_digest(message: str | bytes) -> str:
    """The same for two sendings of one message, whatever its tokens and numbers."""
    text = message if isinstance(message, str) else message.decode(errors="replace")
    return hashlib.sha256(re.sub(VARYING, r"\1", text).encode(errors="replace")).hexdigest()[:12]


def harmless_among(urls: Iterable[str], acts: str) -> list[str]:
    """Returns the patterns of the GETs that a generated test would stop for matching `acts`."""
    found = set()
    for url in urls:
        parts = urlsplit(url)
        words = re.sub(r"([a-z])([A-Z])", r"\1-\2", f"{parts.path}?{parts.query}")
        if not re.search(PLAIN_FILE, parts.path) and re.search(acts, words, re.IGNORECASE):
            found.add(address_pattern(url))
    return sorted(found)


def path_pattern(url: str) -> str:
    """Returns the URL's path, with `:id` for each id."""
    return fold_ids(urlsplit(url).path or "/")


def address_pattern(url: str) -> str:
    """Returns the URL's `path_pattern`, followed by the names of its parameters."""
    names = sorted(parse_qs(urlsplit(url).query, keep_blank_values=True))
    return f"{path_pattern(url)}?{'&'.join(names)}".removesuffix("?")
