"""Reads the calls and results of GraphQL, JSON-RPC and tRPC over HTTP."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from agent_test.browser.rpc.errors import error_result
from agent_test.model.traffic import CallResult
from agent_test.policy.bodies import parse_json
from agent_test.policy.graphql import ENVELOPE_KEYS, graphql_calls
from agent_test.policy.url_parts import parse_target

_LIKELY = re.compile(r'graphql|gql|trpc|batch=1|persistedQuery|[?&]query=|"(query|jsonrpc)"', re.I)
_MAX_ERRORS = 5  # of one operation: a list may have one for each of its rows


@dataclass(frozen=True)
class RpcCall:
    """One call in a request or a socket message."""

    protocol: Literal["graphql", "json-rpc", "trpc"]
    operation: str
    arguments: str
    id: object = None


def calls_in(url: str, body: str) -> list[RpcCall]:
    if not (_LIKELY.search(url) or _LIKELY.search(body)):
        return []
    target = parse_target(url)
    if "trpc" in target.segments[:-1] or target.parameter("batch") == "1":
        given = parse_json(body or target.parameter("input") or "null")
        names = target.last.split(",")
        batched = target.parameter("batch") == "1" and isinstance(given, dict)
        inputs = [given.get(str(index)) if batched else given for index in range(len(names))]
        return [
            RpcCall("trpc", *pair) for pair in zip(names, map(arguments_key, inputs), strict=True)
        ]
    data = parse_json(body) if body else dict(target.query)
    at_endpoint = re.search("graphql|gql", target.host + target.path, re.I) is not None
    batch = data if isinstance(data, list) else [data]
    calls = [_call(each, at_endpoint) for each in batch if isinstance(each, dict)]
    return [each for each in calls if each] if all(calls) else []


def results_in(calls: list[RpcCall], reply: str) -> list[CallResult]:
    """Returns the result of each call. A reply that names no error is not parsed."""
    if '"error' not in reply:
        return [CallResult(call.operation, call.arguments) for call in calls]
    data = parse_json(reply)
    parts = data if isinstance(data, list) else [data]
    if calls[0].protocol == "trpc":
        return _trpc_results(calls, reply, parts)
    if calls[0].protocol == "json-rpc":
        replies = [each for each in parts if isinstance(each, dict)]
        parts = [next((r for r in replies if r.get("id") in (c.id, None)), None) for c in calls]
    return [each for pair in zip(calls, parts, strict=False) for each in results_of(*pair)]


def results_of(call: RpcCall, reply: Any) -> list[CallResult]:
    key = "errors" if call.protocol == "graphql" else "error"
    errors = (reply.get(key) if isinstance(reply, dict) else None) or []
    errors = errors[:_MAX_ERRORS] if isinstance(errors, list) else [errors]
    failures = [error_result(call.operation, call.arguments, _unwrapped(each)) for each in errors]
    return failures or [CallResult(call.operation, call.arguments)]


def graphql_call(payload: dict[str, Any]) -> RpcCall:
    names = (each.name for each in graphql_calls(payload))
    name = payload.get("operationName") or next(names, None) or "anonymous"
    return RpcCall("graphql", str(name), arguments_key(payload.get("variables")))


def arguments_key(arguments: Any) -> str:
    """Returns a key that is the same for equal arguments, whether they came as JSON or in a URL."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {}, default=str)
    return "".join(text[:2000].split())


def _call(payload: dict[str, Any], at_endpoint: bool) -> RpcCall | None:
    if "jsonrpc" in payload and isinstance(payload.get("method"), str):
        return RpcCall(
            "json-rpc", payload["method"], arguments_key(payload.get("params")), payload.get("id")
        )
    enveloped = bool(payload) and ENVELOPE_KEYS.issuperset(payload)
    if at_endpoint or (enveloped and ("extensions" in payload or graphql_calls(payload))):
        return graphql_call(payload)
    return None


def _trpc_results(calls: list[RpcCall], reply: str, parts: list[Any]) -> list[CallResult]:
    if len(parts) == len(calls) and all(isinstance(each, dict) for each in parts):
        return [each for pair in zip(calls, parts, strict=True) for each in results_of(*pair)]
    # A streamed batch is lines of JSON in any order, whose errors name their procedures.
    lines = (parse_json(line) for line in reply.splitlines() if '"error' in line)
    errors = {str(each["data"].get("path")): each for line in lines for each in _trpc_errors(line)}
    return [each for c in calls for each in results_of(c, {"error": errors.get(c.operation)})]


def _trpc_errors(value: Any, depth: int = 6) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        error = _unwrapped(value.get("error"))
        data = error.get("data") if isinstance(error, dict) else None
        if isinstance(data, dict) and "httpStatus" in data:
            yield error
        value = [value.get("json")]
    if isinstance(value, list) and depth:
        for item in value:
            yield from _trpc_errors(item, depth - 1)


def _unwrapped(error: Any) -> Any:
    """Takes an error out of superjson's envelope."""
    return error["json"] if isinstance(error, dict) and "json" in error else error
