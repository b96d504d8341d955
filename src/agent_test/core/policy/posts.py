"""Decides what a POST asks for. Only what is plainly a read counts as one."""

import re
from typing import Any

from agent_test.core.policy import names
from agent_test.core.policy.bodies import ACTION_KEYS, UNKNOWN, keys_of, write_in_body
from agent_test.core.policy.graphql_operations import (
    ENVELOPE_KEYS,
    graphql_operations,
    persisted_operation,
)
from agent_test.core.policy.names import word_set, words_of
from agent_test.core.policy.operations import Operation
from agent_test.core.policy.target import Target, is_id
from agent_test.core.traffic import Request

_REFRESH = Operation("refresh", "refreshes the sign-in")
_PREFIX = re.compile(r"api|rest|v\d+|_\w*")
_DISPATCHER = re.compile(r"(api|ajax|admin-ajax|rpc|index|gateway|handler)(\.\w+)?|")
_ENDING = re.compile(r"\.(php|json|aspx?|ashx|do|action|jsp|data)$")
_PROCEDURE = re.compile(r"^[A-Z]\w*[A-Z]|\w[.:]\w|^_")
_KNOWN_READS = re.compile(
    r"/__nextjs_original-stack-frames?$|/indexes/[^/]+/queries$|\.Firestore/Listen/channel$"
    r"|/(token|jwt)/(verify|validate|introspect)/?$|/(verify|validate)-token$"
)
_RENEWS_SESSION = re.compile(r"/client/sessions/[^/]+/(tokens(/[\w-]+)?|touch)$")
_PAGING_KEYS = word_set(
    """page pagesize pagenum pagenumber pageno pageindex perpage limit offset skip take cursor
    pagination current startrow"""
)
_QUERY_KEYS = word_set("sort sortby orderby filter filters where q query search keyword keywords")
_RECORD_KEYS = word_set("name title description label text content body item")
_NOUNS = word_set("list filter query count load fetch suggest suggestions")
_PARTS_OF_A_LIST = word_set("item items entry entries member members")
_TABLES = word_set("page data table grid rows")


def post_operations(request: Request, target: Target, data: Any) -> list[Operation]:
    batch = data if isinstance(data, list) and data else [data]
    if operations := _graphql(target, batch):
        return operations
    if _refreshes(target, data):
        return [_REFRESH]
    if _KNOWN_READS.search(target.path):
        return [Operation("read", "a known read")]
    calls = _procedures(request, target, batch)
    operations = [names.named_operation(name) for name in calls] or [_endpoint(target, data)]
    if not any(operation.effect == "read" for operation in operations):
        return operations
    doubt = _doubt(request, target, data, named=bool(calls))
    return [
        Operation("write", doubt, each.name) if doubt and each.effect == "read" else each
        for each in operations
    ]


def server_action(request: Request, data: Any) -> str | None:
    """The id of the Next.js server action that a request calls."""
    fields = data if isinstance(data, dict) else ()
    in_form = (key.removeprefix("$ACTION_ID_") for key in fields if key.startswith("$ACTION_ID_"))
    return request.headers.get("next-action") or next(in_form, None)


def _graphql(target: Target, batch: list[Any]) -> list[Operation]:
    endpoint = re.search("graphql|gql", target.host + target.path, re.I) is not None
    if not endpoint and names.write_word(words_of(target.path)):
        return []
    # Some servers let the address overrule the body.
    in_address = {key: value for key, value in target.query if key in ("query", "operationName")}
    operations: list[Operation] = []
    for payload in batch:
        # Elsewhere, `{"name": ..., "query": ...}` may well store the query.
        if not isinstance(payload, dict) or not (endpoint or ENVELOPE_KEYS.issuperset(payload)):
            return []
        found = graphql_operations(payload)
        if found and in_address:
            found += graphql_operations(payload | in_address)
        if not found and (endpoint or "extensions" in payload):
            found = [persisted] if (persisted := persisted_operation(payload)) else []
        if not found and endpoint:
            found = [Operation("write", "the GraphQL document could not be parsed")]
        if not found:
            return []
        operations += found
    return operations


def _refreshes(target: Target, data: Any) -> bool:
    fields = dict(target.query) | (data if isinstance(data, dict) else {})
    # Silent renewal ends by trading a code for tokens.
    if fields.get("grant_type", fields.get("grantType")) in ("refresh_token", "authorization_code"):
        return True
    if fields.get("AuthFlow") in ("REFRESH_TOKEN_AUTH", "REFRESH_TOKEN"):
        return True
    if _RENEWS_SESSION.search(target.path):
        return True
    words = words_of(target.path)
    if names.write_word(words) or any(map(is_id, target.segments)) or "," in target.last:
        return False
    has_token = bool(keys_of(data) & {"refresh", "refreshtoken"})
    if target.last == "refresh":
        bare = all(map(_PREFIX.fullmatch, target.segments[:-1])) and data == {}
        if has_token or bare:
            return True
    return names.names_refresh(target.last, words) or (has_token and target.last == "token")


def _procedures(request: Request, target: Target, batch: list[Any]) -> list[str]:
    """The names of the calls, in the protocols that name them apart from the endpoint."""
    if "trpc" in target.segments[:-1] or target.parameter("batch") == "1":
        return target.last.split(",")
    if all(map(_is_json_rpc, batch)):
        return [_json_rpc_name(call, target) for call in batch]
    if aws_operation := request.headers.get("x-amz-target"):
        return [aws_operation]
    if len(batch) == 1 and _DISPATCHER.fullmatch(target.last):
        fields = [*target.query, *(batch[0].items() if isinstance(batch[0], dict) else ())]
        return [
            value
            for key, value in fields
            if key.lower() in ACTION_KEYS - {"mode"} and isinstance(value, str) and value
        ]
    return []


def _is_json_rpc(call: Any) -> bool:
    if not isinstance(call, dict) or not isinstance(call.get("method"), str):
        return False
    return "jsonrpc" in call or ("params" in call and set(call) <= {"id", "method", "params"})


def _json_rpc_name(call: dict[str, Any], target: Target) -> str:
    if call["method"] != "call":
        return str(call["method"])
    params = call.get("params")
    return str(params.get("method", target.last) if isinstance(params, dict) else target.last)


def _endpoint(target: Target, data: Any) -> Operation:
    name = _ENDING.sub("", target.last)
    words, keys = words_of(name), keys_of(data)
    if "," not in name and names.names_read(name) and not _may_create(name, target, keys):
        return Operation("read", f"{name} names a read")
    paged = bool(words and words[-1] in _TABLES and keys & (_PAGING_KEYS - {"page", "current"}))
    if (paged or keys >= {"draw", "start", "length"}) and not names.names_write(words):
        return Operation("read", "asks for a page of a table")
    return Operation("write", "a POST that is not plainly a read")


def _may_create(name: str, target: Target, keys: set[str]) -> bool:
    """In REST a POST to a noun creates one, and "list", "filter" and "query" are nouns too."""
    words = words_of(name)
    if _NOUNS.isdisjoint(words) or {"get", "search", "find"}.intersection(words):
        return False
    if _PROCEDURE.search(name) or "rpc" in target.segments or keys & _PAGING_KEYS:
        return False
    if keys & _RECORD_KEYS:
        return True
    if keys & _QUERY_KEYS or "query" in words:
        return False
    if len(words) > 1:
        if words[0] in _NOUNS:  # `list-users` is an order, `list-items` may be a collection
            return words[1] in _PARTS_OF_A_LIST and bool(keys)
        return bool(keys) or words[-1] == "count"  # `wish-list`, `view-count`
    parent = target.segments[-2] if len(target.segments) > 1 else "api"
    return is_id(parent) or bool(_PREFIX.fullmatch(parent)) or name.startswith("suggest")


def _doubt(request: Request, target: Target, data: Any, *, named: bool) -> str | None:
    """Why something that is named like a read is not taken for one."""
    scope = target.segments[:-1] if named and "." in target.last else target.segments
    for segment in scope:
        # `/saved-views/search` searches saved views; `/saved/search` may save a search.
        words = [word for word in words_of(segment) if word != "saved" or segment == "saved"]
        if word := names.write_word(words):
            return f'the path holds the write word "{word}"'
    if data is UNKNOWN:
        # A binary RPC's arguments are opaque, but its method's name says what it does.
        binary_rpc = re.search("grpc|proto|connect", request.headers.get("content-type", ""))
        return None if binary_rpc else "the body could not be read"
    return write_in_body(data) or write_in_body(dict(target.query))
