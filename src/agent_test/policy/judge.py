"""Decides: weighs a request's operations against the mode and the config's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent_test.model.traffic import AllowRule, Category, Cause, Mode, Request, Verdict
from agent_test.model.urls import host_of, origin_of, site_of
from agent_test.policy import off_limits, persisted, providers
from agent_test.policy.bodies import parse_body
from agent_test.policy.gets import PLAIN_GET
from agent_test.policy.guardrails import GuardrailVerbs
from agent_test.policy.memory import RequestMemory, kind_of, kind_of_request
from agent_test.policy.operations import Operation
from agent_test.policy.requests import classify_all, request_operations
from agent_test.policy.rules import Endpoint, matches, suggest
from agent_test.policy.signing_in import SignInAttempt, as_sign_in
from agent_test.policy.sockets import message_calls
from agent_test.policy.telemetry import is_telemetry
from agent_test.policy.url_parts import parse_target

_PASS = Verdict(True, "plain")
_UNREADABLE = Verdict(False, "write", "it could not be understood")
_IN_STRICT = "a destructive control caused it"
# A batch is reported under the first of these that any of its operations has.
_STOPPED: tuple[Category, ...] = ("sign-out", "external", "destructive", "write", "telemetry")
_PASSED: tuple[Category, ...] = ("sign-in", "rule", "refresh", "read", "plain")
_CREDENTIAL_HEADERS = (
    "authorization",
    "x-authorization",
    "api-key",
    "apikey",
    "x-api-key",
    "x-api-token",
    "x-auth-token",
    "x-access-token",
    "x-session-token",
    "access-token",
)


@dataclass(frozen=True)
class Policy:
    """What the judge knows of an app: its origins, the user's rules and past requests."""

    origins: frozenset[str]
    rules: tuple[AllowRule, ...] = ()
    # The user name and password being typed, for Mode.SIGN_IN.
    secrets: tuple[str, ...] = field(default=(), repr=False)
    secrets_sent: bool = False  # a request has carried them already
    documents: persisted.Documents = field(default_factory=dict, repr=False, compare=False)
    # Where the sign-in went through an identity provider. An app may pass by there at each load.
    providers: frozenset[str] = frozenset()
    guardrail_verbs: GuardrailVerbs = field(default_factory=GuardrailVerbs)
    copied_origins: frozenset[str] = frozenset()  # they run on a copy, with the user's consent
    memory: RequestMemory = field(default_factory=RequestMemory, repr=False, compare=False)

    def after(self, verdict: Verdict) -> "Policy":
        """Returns the policy with what this verdict has taught it."""
        policy = self
        self.memory.reads.update(verdict.reads)
        if verdict.documents:
            policy = replace(self, documents={**self.documents, **dict(verdict.documents)})
        return replace(policy, secrets_sent=True) if verdict.carries_secret else policy


def judge_request(request: Request, policy: Policy, mode: Mode) -> Verdict:
    """Decides whether a request may be sent. One that cannot be understood is stopped."""
    try:
        verdict = _judge_request(persisted.with_documents(request, policy.documents), policy, mode)
        verdict = persisted.negotiated(request, verdict)
        return _by_the_data(request, verdict, policy) if mode is Mode.READ else verdict
    except Exception:  # an error here would leave the request paused for ever; stop it instead
        return _UNREADABLE


def judge_message(
    url: str, message: str | bytes, policy: Policy, mode: Mode, cause: Cause
) -> Verdict:
    """Decides whether a socket message from the page may be sent."""
    if mode is Mode.BY_HAND:
        return _PASS
    try:
        target = parse_target(url)
        cause = _as_weighed(cause, mode)
        operations = classify_all(message_calls(target, message), cause, target, policy.memory)
        if is_telemetry(target):
            operations = _as_telemetry(operations)
        sent = message if isinstance(message, str) else message.decode(errors="replace")
        attempt = SignInAttempt(sent, "", True, policy.secrets, policy.secrets_sent)
        verdict = _weigh(Endpoint("WS", target), operations, attempt, policy, mode)
        as_request = Request("WS", f"http{url.removeprefix('ws')}", "data", {}, sent, cause=cause)
        return _by_the_data(as_request, verdict, policy) if mode is Mode.READ else verdict
    except Exception:  # as for a request
        return _UNREADABLE


def carries_credentials(request: Request, policy: Policy) -> bool:
    """Whether the app sends its credentials to another origin, which makes that origin its own."""
    origin = origin_of(request.url)
    if request.resource != "data" or not origin.startswith("http") or origin in policy.origins:
        return False
    site = site_of(host_of(origin))
    credentials = any(request.headers.get(name) for name in _CREDENTIAL_HEADERS) or (
        bool(request.headers.get("cookie"))
        and any(site_of(host_of(own)) == site for own in policy.origins)
    )
    return credentials and not is_telemetry(
        parse_target(request.url), parse_body(request.body, request.headers)
    )


def _judge_request(request: Request, policy: Policy, mode: Mode) -> Verdict:
    own = origin_of(request.url) in policy.origins
    scheme = request.url.partition(":")[0].lower()
    if scheme not in ("http", "https", "ws", "wss"):
        in_memory = scheme in ("about", "blob", "data")
        if in_memory and (request.resource != "document" or own or request.url == "about:blank"):
            return _PASS
        return Verdict(False, "external", "it is not an http or https address")
    if mode is Mode.BY_HAND:
        return _PASS
    if request.resource == "document" and not own and mode is not Mode.SIGN_IN:
        known = providers.authorization_endpoint(request) in policy.providers
        if not (known and providers.only_renews(request)):
            return Verdict(False, "external", "it leaves the app")
    target = parse_target(request.url)
    request = replace(request, cause=_as_weighed(request.cause, mode))
    endpoint, operations, data = request_operations(request, target, policy.memory)
    if operations == [PLAIN_GET] and mode is not Mode.STRICT:
        if not (unshown := persisted.doubtful_get(request, policy.documents)):
            is_known = request.cause.kind == "load" and request.resource in ("document", "data")
            return replace(_PASS, reads=(kind_of(request.url),)) if is_known else _PASS
        operations = classify_all([unshown], request.cause, target, policy.memory)
    # An app that is itself served from a tracker's domain is judged by its paths alone.
    if request.resource not in ("document", "frame") and is_telemetry(
        replace(target, host="") if own else target, data
    ):
        operations = _as_telemetry(operations, reads_too=mode is Mode.STRICT)
    sent = f"{request.body or ''}\n{request.url.partition('?')[2]}" if mode is Mode.SIGN_IN else ""
    authorization = request.headers.get("authorization", "")
    attempt = SignInAttempt(sent, authorization, own, policy.secrets, policy.secrets_sent)
    return _weigh(endpoint, operations, attempt, policy, mode)


def _by_the_data(request: Request, verdict: Verdict, policy: Policy) -> Verdict:
    """Stops a read that was seen to change a table. On a copy, gives the benefit of the doubt."""
    if verdict.category in ("read", "rule"):
        kind = kind_of_request(request.method, request.url, verdict.operation)
        if acted := policy.memory.acted.get(kind):
            reason = f"one like it may have changed data: {acted.reason}"
            return Verdict(False, "write", reason, verdict.operation)
    if verdict.category != "write" or origin_of(request.url) not in policy.copied_origins:
        return verdict
    cause = request.cause
    may_read = cause.browses or (verdict.rule and cause.kind in ("load", "reading", "choice"))
    if may_read and not off_limits.why_not_request(request, verdict.operation, ""):
        return Verdict(
            True, "confirmed", "it may only read, and the data is a copy", verdict.operation
        )
    return verdict


def _as_weighed(cause: Cause, mode: Mode) -> Cause:
    """Treats every cause in a sign-in as a page load, since the app's first page follows it."""
    return Cause("load") if mode is Mode.SIGN_IN else cause


def _as_telemetry(operations: Sequence[Operation], *, reads_too: bool = False) -> list[Operation]:
    effects = ("write", "read") if reads_too else ("write",)
    return [
        replace(each, effect="telemetry", reason="analytics or error reporting")
        if each.effect in effects
        else each
        for each in operations
    ]


def _weigh(
    endpoint: Endpoint,
    operations: Sequence[Operation],
    attempt: SignInAttempt,
    policy: Policy,
    mode: Mode,
) -> Verdict:
    weighed = [_under_policy(endpoint, each, attempt, policy, mode) for each in operations]
    stopped = [each for each in weighed if each.effect in _STOPPED]
    order = _STOPPED if stopped else _PASSED
    deciding = min(stopped or weighed, key=lambda each: order.index(each.effect))
    name = ",".join(dict.fromkeys(each.name for each in stopped or weighed if each.name)) or None
    if not stopped:
        reads = tuple(each.kind for each in weighed if each.kind)
        return Verdict(
            True,
            deciding.effect,
            deciding.reason,
            name,
            reads=reads,
            carries_secret=deciding.carries_secret,
        )
    in_doubt = all(each.effect == "write" and each.may_read for each in stopped)
    rule = suggest(endpoint, stopped) if in_doubt else None
    return Verdict(False, deciding.effect, deciding.reason, name, rule)


def _under_policy(
    endpoint: Endpoint, operation: Operation, attempt: SignInAttempt, policy: Policy, mode: Mode
) -> Operation:
    if operation.effect in ("plain", "refresh", "sign-out", "external"):
        return operation
    if mode is Mode.STRICT:
        if operation.effect == "telemetry":
            return operation
        return replace(operation, effect="destructive", reason=_IN_STRICT)
    if operation.effect == "read":
        return operation
    if any(matches(rule, endpoint, operation) for rule in policy.rules):
        return replace(operation, effect="rule", reason="a rule in the config allows it")
    if mode is Mode.SIGN_IN:
        return as_sign_in(operation, endpoint.target, attempt) or operation
    return operation
