"""What the write policy judges, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from pydantic import Field

from agent_test.model.record import Record

# "document" is a tab's or popup's own page, "frame" a page inside it; "data" is fetch, XHR and
# EventSource; "beacon" is sendBeacon, <a ping> and CSP reports; "other" is all else (workers,
# manifests, prefetches).
Resource = Literal[
    "document", "frame", "script", "style", "font", "image", "media", "data", "beacon", "other"
]

# Why a request passed: "plain", "read" (a POST or socket message that only reads), "refresh" (of
# a token), "rule" (the config allows it), "sign-in" and "confirmed" (by the user). Why it was
# stopped: the others.
# "telemetry" is a write that the page does not depend on, such as analytics.
Category = Literal[
    "plain",
    "read",
    "refresh",
    "rule",
    "sign-in",
    "confirmed",
    "write",
    "destructive",
    "sign-out",
    "external",
    "telemetry",
]
# "row" is a link in a record's row that is not the record's title, and "icon" one with no text.
LinkPlace = Literal["page", "row", "icon"]
CauseKind = Literal["load", "reading", "choice", "unclear", "command", "submit"]


class Mode(Enum):
    """How strictly the firewall judges a tab's requests."""

    READ = "read"
    STRICT = "strict"  # a destructive control is in play: only plain files pass
    SIGN_IN = "sign-in"  # READ, plus the identity provider and requests that sign in
    BY_HAND = "by-hand"  # the user is at the window: every http(s) request passes


class SocketState(Enum):
    """A change in a WebSocket's connection, reported between its messages."""

    OPENING = "opening"
    OPEN = "open"
    CLOSED = "closed"


@dataclass(frozen=True)
class Cause:
    """The last thing that was done in a tab, which is taken to have sent what follows.

    "reading" is a sort, a page turn, a filter, a search, a tab or a link. "choice" is a
    field that is part of no record. "unclear" is a button that says neither that it reads nor that
    it acts. "submit" sends a `method=post` form.
    """

    kind: CauseKind = "unclear"
    labels: tuple[str, ...] = ()
    language: str = ""
    page: str = ""  # the address at which it was done
    link: str | None = None
    place: LinkPlace = "page"
    browses: bool = False  # the markup shows it to be a tab, a sort, a pager, a search or a fold
    form: str | None = None  # the address of the `method=post` form that the control is in
    searches: bool = False  # it submits a search
    # What has been typed into the document, but for searches.
    typed: tuple[str, ...] = field(default=(), repr=False)

    @property
    def label(self) -> str:
        return self.labels[0][:40] if self.labels else "the control"


@dataclass(frozen=True)
class Request:
    """An outgoing request, as the policy sees it."""

    method: str
    url: str
    resource: Resource
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: str | None = ""  # None: there is one, but it could not be read
    redirected_from: str | None = None
    cause: Cause = field(default_factory=Cause)


class AllowRule(Record):
    """An entry of `allow:` in the config. A request must match every field that is set."""

    method: str | None = None
    path: str | None = None
    operation: str | None = None
    action_id: str | None = None
    socket_event: str | None = None


@dataclass(frozen=True)
class Verdict:
    """The policy's decision on one request or socket message."""

    allowed: bool
    category: Category
    reason: str = ""
    operation: str | None = None  # the GraphQL or RPC operation, or the socket event
    rule: AllowRule | None = None  # what would let it pass, unless it is plainly a write
    reply: str | None = None  # what the page is told in the place of its server's answer
    documents: tuple[tuple[str, str], ...] = ()  # the persisted queries that it showed, by hash
    supersedes: tuple[str, ...] = ()  # the operations that were stopped until that text came
    reads: tuple[str, ...] = ()  # the kinds of request that it has shown a page load to send
    carries_secret: bool = False  # it sends what was entered to sign in


@dataclass(frozen=True)
class CallResult:
    """The outcome of one GraphQL or RPC call."""

    operation: str
    arguments: str = field(repr=False)
    error: str = ""
    status: int = 200  # the HTTP status that the error stands for


class JudgedRequest(Record):
    """A stopped request, or a POST that was let through, as the reports list it."""

    method: str  # "WS" for a socket message
    url: str
    category: Category
    reason: str = ""
    operation: str | None = None
    rule: AllowRule | None = None
    count: int = 1


class SuspectGet(Record):
    """A request that was sent as a read, and that may have changed data all the same."""

    method: str = Field(default="GET", exclude_if=lambda method: method == "GET")
    url: str
    kind: str  # no other request of this kind is sent
    reason: str


class SentWrite(Record):
    """A request or socket message that only an open write gate let through."""

    method: str
    url: str
    operation: str | None = None
    key: str  # alike for requests of one kind
    status: int | None = None
    from_next_page: bool = False  # sent by the page that the write led to
