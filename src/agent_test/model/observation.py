"""What one step brought about: the pages before and after it, its requests, and its errors."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from agent_test.model.obstacles import Obstacle
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fold_ids
from agent_test.model.stack_traces import StackFrame, frames_in
from agent_test.model.steps import Step
from agent_test.model.traffic import CallResult, JudgedRequest, Resource, Verdict

CONFIRMED = "accepted confirm"  # in `native`: the question came with a write that the user allowed


@dataclass(slots=True)
class Exchange:
    """A request and its outcome. With neither `status` nor `failure`, no answer came."""

    method: str
    url: str
    resource: Resource
    began: float  # like every time here, from time.monotonic()
    own: bool = False  # it went to one of the app's origins
    status: int | None = None
    failure: str | None = None
    seconds: float = 0.0
    operation: str | None = None
    body: str = ""  # the start of an error reply
    sent: str = field(default="", repr=False)  # a POST's server action and body
    content: tuple[str, str] = field(default=("", ""), repr=False)  # a short body, after its type
    payload: str = ""  # a digest of what it sent, whatever its method
    error: str = ""  # what a 200 reply, or a socket message (method "WS"), says went wrong
    answers: tuple[CallResult, ...] = ()  # to each GraphQL or RPC call in it
    compiling: bool = False  # a dev server may have spent the time building the app
    unread: bool = False  # a reply that may hold errors was too large to read
    retry_after: str = ""  # the header, of a 429 or 503
    is_html: bool = False  # these two by the reply's content type
    is_json: bool = False

    @property
    def is_pending(self) -> bool:
        """Whether it had neither an answer nor an error when its step ended."""
        return self.status is None and self.failure is None


def request_key(exchange: Exchange) -> str:
    """Returns a key that is the same for all requests to one endpoint, whatever their ids."""
    parts = urlsplit(exchange.url)
    return f"{exchange.method} {parts.netloc}{fold_ids(parts.path)} {exchange.operation or ''}"


@dataclass(frozen=True, slots=True)
class Complaint:
    """An uncaught error or rejection, or a console error."""

    uncaught: bool
    message: str
    stack: str
    own: bool  # false when only a third party's script is involved
    at: float
    sources: tuple[StackFrame, ...] = ()  # the stack in the user's own files, by source maps
    # None of these is part of a finding's id, as `message` and `stack` are.
    fields: str = ""  # of the objects that were thrown or logged, as masked JSON
    callers: tuple[StackFrame, ...] = ()  # where it was logged or thrown, if `stack` says less
    script: str = ""  # the URL of one that the browser could not run

    @property
    def frames(self) -> list[StackFrame]:
        return list(self.callers) or frames_in(self.stack)


@dataclass(frozen=True, slots=True)
class StoppedRequest:
    """A request or socket message that the firewall stopped."""

    request: JudgedRequest
    at: float
    navigation: bool = False  # the page's script never learns of it
    ambient: bool = False  # the page sends it by itself, whatever is clicked
    awaits_query_text: bool = False  # a query sent by hash, whose client was asked for its text

    def superseded_by(self, verdict: Verdict) -> bool:
        """Whether `verdict` has judged the text that was asked for."""
        names = (self.request.operation or "").split(",")
        return self.awaits_query_text and any(name in verdict.supersedes for name in names)

    @property
    def matters(self) -> bool:
        """Whether the page may depend on it, unlike on analytics or another site."""
        return self.request.category not in ("telemetry", "external")


@dataclass(frozen=True, slots=True)
class AssertionResult:
    """The outcome of an assertion. The evidence is the page's text, and is not masked."""

    holds: bool | None  # None if it was not judged
    evidence: str


@dataclass(slots=True)
class Observation:
    """A step, the page before and after it, and all that the browser reported in between."""

    step: Step
    before: Snapshot
    after: Snapshot
    obstacle: Obstacle | None = None  # why the step was not performed
    exchanges: list[Exchange] = field(default_factory=list)
    complaints: list[Complaint] = field(default_factory=list)
    stops: list[StoppedRequest] = field(default_factory=list)
    posts_allowed: list[JudgedRequest] = field(default_factory=list)
    # Each socket's URL with a message that was let through, or with None if the server spoke.
    socket_messages: list[tuple[str, str | bytes | None]] = field(default_factory=list, repr=False)
    native: list[str] = field(default_factory=list)  # "confirm", "download", "print", ...
    popups: list[str] = field(default_factory=list)
    download: str | None = None  # the text of a data file that the step fetched, if read whole
    left_out: list[str] = field(default_factory=list)  # notes on what was too large to read
    overlay: str = ""  # what a dev server's error overlay says
    reloaded: bool = False  # a dev server's new bundle forced a load, which undid the step
    throttled: bool = False  # the app answered 429 or 503, and the step is worth another try
    died: Literal["frozen", "crashed"] | None = None
    typed: bool = False  # the page holds input that we made up
    # Our values that may bear on it: typed in this tab, or carried by the page's address.
    made_up: tuple[str, ...] = ()
    slowdown: float = 1.0  # how many times as long work took meanwhile as on an idle machine
    load_request_stopped: bool = False  # a request that the page made as it loaded was stopped
    refused_before: frozenset[str] = frozenset()  # URLs that have given this document a 4xx
    in_app: bool = False  # a `navigate` that the app's router made, with no page load
    held: str | None = None  # the address of a page that the step was kept from loading
    # It ran a function or called an endpoint that the run had not seen. None if not measured.
    is_news: bool | None = None
    picture: bytes | None = None
    checked: AssertionResult | None = None  # the outcome of an `assert` step

    @property
    def missed(self) -> str | None:
        """Why the step could not be performed, in words."""
        return self.obstacle.message if self.obstacle and not self.obstacle.is_refusal else None

    @property
    def refused(self) -> str | None:
        """Why the write policy forbids the step, in words."""
        return self.obstacle.message if self.obstacle and self.obstacle.is_refusal else None

    @property
    def documents(self) -> list[Exchange]:
        """The requests for whole pages, redirects included."""
        return [each for each in self.exchanges if each.resource == "document"]

    @property
    def data_requests(self) -> list[Exchange]:
        """The requests for data that went to the app's own origins."""
        return [each for each in self.exchanges if each.own and each.resource == "data"]

    @property
    def arrived(self) -> bool:
        """Whether the step led to a page, as opposed to changing the one it was on."""
        before, after = self.before, self.after
        return self.in_app or (after.document, after.url) != (before.document, before.url)

    @property
    def changed(self) -> bool:
        """Whether the step led to another page, or changed anything visible on this one."""
        return self.arrived or _appearance(self.before) != _appearance(self.after)

    @property
    def threw(self) -> bool:
        """Whether one of the app's own scripts had an uncaught error."""
        return any(each.uncaught and each.own for each in self.complaints)

    @property
    def stopped(self) -> list[StoppedRequest]:
        """The stopped requests that this step depended on."""
        return [stop for stop in self.stops if stop.matters and not stop.ambient]


def _appearance(snapshot: Snapshot) -> tuple[object, ...]:
    controls = [(c.css, c.on, c.disabled, c.entry and c.entry.value) for c in snapshot.controls]
    return snapshot.digest, snapshot.overlays, controls
