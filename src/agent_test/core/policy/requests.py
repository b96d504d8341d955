"""Turns an HTTP request into the operations that it asks for."""

from dataclasses import replace
from typing import Any

from agent_test.core.policy import names
from agent_test.core.policy.addresses import act_in_address, act_in_query, opens_editor
from agent_test.core.policy.bodies import parse_body
from agent_test.core.policy.files import is_code, is_plain_file
from agent_test.core.policy.graphql_operations import graphql_operations
from agent_test.core.policy.names import word_set, words_of
from agent_test.core.policy.operations import UPKEEP, Operation
from agent_test.core.policy.posts import post_operations, server_action
from agent_test.core.policy.providers import renews_in_a_frame
from agent_test.core.policy.rules import Call
from agent_test.core.policy.sockets import is_poll, polling_operations
from agent_test.core.policy.target import Target, parse_target
from agent_test.core.traffic import Request

PLAIN_GET = Operation("read")

_OVERRIDE_HEADERS = ("x-http-method-override", "x-http-method", "x-method-override")
_OVERRIDE_KEYS = word_set("_method _httpmethod _http_method $httpmethod") | set(_OVERRIDE_HEADERS)
_SAFE_WITH_BODY = word_set("QUERY SEARCH PROPFIND REPORT")
_SESSION = word_set("session sessions auth login")


def request_operations(request: Request, target: Target) -> tuple[Call, list[Operation], Any]:
    """The call as rules see it, its operations, and its parsed body."""
    method = request.method.upper()
    data = parse_body(request.body, request.headers)
    overrides = _overrides(request, target, data)
    if changing := sorted(overrides - {"GET", "HEAD", "OPTIONS", method}):
        method = changing[0]
    call = Call(method, target, server_action(request, data))
    if method == "OPTIONS":
        return call, [UPKEEP], data
    if method in ("GET", "HEAD"):
        return call, _get(request, target), data
    operations = _with_body(request, call, data, as_get="GET" in overrides)
    if method != request.method.upper():
        operations = [replace(each, reason=f"a method override to {method}") for each in operations]
    return call, operations, data


def _overrides(request: Request, target: Target, data: Any) -> set[str]:
    fields = [*target.query, *(data.items() if isinstance(data, dict) else ())]
    values = [value for key, value in fields if key.lower() in _OVERRIDE_KEYS]
    values += [request.headers.get(name) for name in _OVERRIDE_HEADERS]
    return {value.strip().upper() for value in values if isinstance(value, str) and value.strip()}


def _get(request: Request, target: Target) -> list[Operation]:
    if opens_editor(target):
        return [Operation("external", "it would act on the developer's editor or dev server")]
    if is_plain_file(target, request.resource):
        return [act_in_query(target) or UPKEEP]
    if act := act_in_address(target):
        return [act]
    if is_code(target, request.resource) or is_poll(target) or renews_in_a_frame(request, target):
        return [UPKEEP]
    # A page may merely show a document, as GraphiQL does with the one in its address.
    if request.resource not in ("document", "frame") or target.last in ("graphql", "gql"):
        asked = graphql_operations(dict(target.query))
        if writes := [each for each in asked if each.effect != "read"]:
            return writes
    if names.names_refresh(target.last, words_of(target.path)) and request.resource == "data":
        return [Operation("refresh", "refreshes the sign-in")]
    return [PLAIN_GET]


def _with_body(request: Request, call: Call, data: Any, *, as_get: bool) -> list[Operation]:
    target, act = call.target, act_in_address(call.target)
    if act and act.effect == "sign-out":
        return [act]
    if call.method == "DELETE":
        if target.last.lower() in _SESSION:
            return [Operation("sign-out", "it ends the session")]
        return [Operation("destructive", "a DELETE request")]
    if call.action_id:
        return [act or Operation("write", "a server action does not show what it does")]
    if request.resource == "beacon":
        return [Operation("telemetry", "a beacon")]
    if request.resource in ("document", "frame"):
        return [act or Operation("write", "a form post")]
    if call.method in _SAFE_WITH_BODY or (as_get and call.method == "POST"):
        return [act or Operation("read", "its method only reads")]
    if call.method != "POST":
        return [act or Operation("write", f"a {call.method} request")]
    operations = polling_operations(target, request.body) or post_operations(request, target, data)
    if request.redirected_from and not _still_reads(request.redirected_from, target):
        astray = Operation("write", "a redirect sent it to an address that is not plainly a read")
        operations = [astray if each.effect == "read" else each for each in operations]
    if act and not any(each.name and each.name in target.last for each in operations):
        # The address may name more than the body does, except where it is the call's own name.
        named = [each for each in operations if each.name and each.effect != "read"]
        return [
            each if each.effect == "sign-out" else replace(each, effect=act.effect)
            for each in named
        ] or [act]
    return operations


def _still_reads(earlier: str, target: Target) -> bool:
    """A body shows what its first address would do with it, not what any other would."""
    last = target.last
    return last in (parse_target(earlier).last, "graphql", "gql") or names.names_read(last)
