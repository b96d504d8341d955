"""Takes an HTTP request through parsing and classifying, by its method."""

from dataclasses import replace
from typing import Any

from agent_test.model.patterns import fold_ids
from agent_test.model.traffic import Cause, Request
from agent_test.policy.addresses import action_in_url
from agent_test.policy.bodies import parse_body
from agent_test.policy.classify import classify
from agent_test.policy.gets import get_operation, mutations_in_address
from agent_test.policy.lexicon import names
from agent_test.policy.lexicon.browsing import SEARCH
from agent_test.policy.lexicon.names import word_set
from agent_test.policy.memory import RequestMemory
from agent_test.policy.operations import UPKEEP, Call, Operation
from agent_test.policy.posts import post_calls, server_action
from agent_test.policy.rules import Endpoint
from agent_test.policy.sockets import polling_calls
from agent_test.policy.url_parts import UrlParts, parse_target

_OVERRIDE_HEADERS = ("x-http-method-override", "x-http-method", "x-method-override")
_OVERRIDE_KEYS = word_set("_method _httpmethod _http_method $httpmethod") | set(_OVERRIDE_HEADERS)
_SAFE_WITH_BODY = word_set("QUERY SEARCH PROPFIND REPORT")
_SESSION = word_set("session sessions auth login")


def request_operations(
    request: Request, target: UrlParts, memory: RequestMemory
) -> tuple[Endpoint, list[Operation], Any]:
    """Returns the endpoint as rules see it, the request's operations, and its parsed body."""
    method = request.method.upper()
    data = parse_body(request.body, request.headers)
    overrides = _overrides(request, target, data)
    if changing := sorted(overrides - {"GET", "HEAD", "OPTIONS", method}):
        method = changing[0]
    endpoint = Endpoint(method, target, server_action(request, data))
    if method == "OPTIONS":
        return endpoint, [UPKEEP], data
    if method in ("GET", "HEAD"):
        operation, mutations = get_operation(request, target, memory), []
        if operation.effect == "read":
            mutations = classify_all(
                mutations_in_address(request, target), request.cause, target, memory
            )
        return endpoint, mutations or [operation], data
    operations = _with_body(request, endpoint, data, memory, as_get="GET" in overrides)
    if method != request.method.upper():
        operations = [replace(each, reason=f"a method override to {method}") for each in operations]
    return endpoint, operations, data


def classify_all(
    calls: list[Call], cause: Cause, target: UrlParts, memory: RequestMemory
) -> list[Operation]:
    address = target.host + fold_ids(target.path)
    return [classify(call, cause, address, memory.reads) for call in calls]


def _overrides(request: Request, target: UrlParts, data: Any) -> set[str]:
    fields = [*target.query, *(data.items() if isinstance(data, dict) else ())]
    values = [value for key, value in fields if key.lower() in _OVERRIDE_KEYS]
    values += [request.headers.get(name) for name in _OVERRIDE_HEADERS]
    return {value.strip().upper() for value in values if isinstance(value, str) and value.strip()}


def _with_body(
    request: Request, endpoint: Endpoint, data: Any, memory: RequestMemory, *, as_get: bool
) -> list[Operation]:
    target, method = endpoint.target, endpoint.method
    action = action_in_url(target)
    if action and action.effect == "sign-out":
        return [action]
    if method == "DELETE":
        if target.last.lower() in _SESSION:
            return [Operation("sign-out", "it ends the session")]
        return [Operation("destructive", "a DELETE request")]
    if request.resource == "beacon":
        return [Operation("telemetry", "a beacon")]
    by_script = request.resource not in ("document", "frame") and not endpoint.action_id
    if by_script and (method in _SAFE_WITH_BODY or (as_get and method == "POST")):
        return [action or Operation("read", "its method only reads")]
    if method != "POST":
        return [action or Operation("write", f"a {method} request")]
    calls = polling_calls(target, request.body) or post_calls(request, target, data)
    operations = classify_all(calls, _cause_of(request, target), target, memory)
    if request.redirected_from and not _still_reads(request.redirected_from, target):
        reason = "a redirect sent it to an address that is not plainly a read"
        astray = Operation("write", reason, may_read=True)
        operations = [astray if each.effect == "read" else each for each in operations]
    # The address may name more than the body does, except where it is the call's own name.
    names = {each.name for each in calls if each.declared == "query"}
    if names.intersection(value for _, value in target.query):  # as in /graphql?op=RunQuery
        action = action_in_url(
            replace(target, query=tuple(e for e in target.query if e[1] not in names))
        )
    if action and not any(each.name and each.name in target.last for each in operations):
        if action.effect == "write":
            doubted = replace(action, may_read=True)
            return [doubted if each.effect == "read" else each for each in operations]
        named = [each for each in operations if each.name and each.effect != "read"]
        return [
            each
            if each.effect == "sign-out"
            else replace(each, effect=action.effect, may_read=False)
            for each in named
        ] or [action]
    return operations


def _cause_of(request: Request, target: UrlParts) -> Cause:
    """Returns the request's cause. Any POST to the URL of the control's own form is a submit."""
    cause = request.cause
    to_its_form = cause.form and request.url == cause.form.partition("#")[0]
    # A rule for a search that is posted to a shared address would let the other forms through.
    searches = cause.searches and SEARCH.search(target.last) is not None
    return replace(cause, kind="submit" if to_its_form else cause.kind, searches=searches)


def _still_reads(earlier: str, target: UrlParts) -> bool:
    """Whether a read that was redirected from `earlier` is still a read.

    A body shows what its first address would do with it, not what any other would.
    """
    last = target.last
    return last in (parse_target(earlier).last, "graphql", "gql") or names.read_weight(last) == 2
