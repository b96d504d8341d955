"""Automatic persisted queries: a client that sends a hash alone is made to show the text.

It is told that the hash is unknown, as its server would tell it, and so sends both.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agent_test.model.traffic import Request, Verdict
from agent_test.policy.bodies import parse_body, parse_json
from agent_test.policy.graphql import graphql_calls, persisted_call
from agent_test.policy.lexicon import names
from agent_test.policy.operations import Call
from agent_test.policy.url_parts import parse_target

# By hash: the document, if it only reads and the hash is truly its own; else "".
Documents = Mapping[str, str]

_NOT_FOUND = {
    "errors": [
        {"message": "PersistedQueryNotFound", "extensions": {"code": "PERSISTED_QUERY_NOT_FOUND"}}
    ]
}


def with_documents(request: Request, documents: Documents) -> Request:
    """Returns the request with the text of each known query filled in."""
    if request.method != "POST" or not (payloads := _payloads(request)):
        return request
    for payload in payloads:
        if not payload.get("query") and (text := documents.get(_hash(payload))):
            payload["query"] = text
    return replace(request, body=json.dumps(payloads if _is_batch(request) else payloads[0]))


def doubtful_get(request: Request, documents: Documents) -> Call | None:
    """Returns the call of a GET by hash alone, if it should show its text first.

    A server must refuse a mutation by GET, so a client that never shows its texts may go on.
    """
    for payload in _payloads(request) if request.method == "GET" else ():
        if payload.get("query") or documents.get(_hash(payload)):
            continue
        name = str(payload.get("operationName") or "")
        words = names.words_of(name)
        acts = names.names_destruction(name) or names.names_sign_out(words)
        if documents or acts or names.write_word(words[:1]):
            return persisted_call(payload)
    return None


def negotiated(request: Request, verdict: Verdict) -> Verdict:
    """Adds to the verdict the reply that asks for the query's text, or the text that was shown."""
    payloads = _payloads(request)
    shown = [each for each in payloads if _hash(each) and isinstance(each.get("query"), str)]
    if shown:
        asked = (persisted_call({**each, "query": None}) for each in shown)
        return replace(
            verdict,
            documents=tuple((_hash(each), _if_verified(each)) for each in shown),
            supersedes=tuple(each.name for each in asked if each and each.name),
        )
    by_hash = bool(payloads) and all(map(_hash, payloads))
    if by_hash and verdict.category == "write" and request.resource == "data":
        reply = [_NOT_FOUND] * len(payloads) if _is_batch(request) else _NOT_FOUND
        return replace(verdict, reply=json.dumps(reply))
    return verdict


def _payloads(request: Request) -> list[dict[str, Any]]:
    if request.method == "GET" and "persistedQuery" in request.url:
        fields = dict(parse_target(request.url).query)
        return [{**fields, "extensions": parse_json(fields.get("extensions", ""))}]
    if request.method != "POST" or '"persistedQuery"' not in (request.body or ""):
        return []
    data = parse_body(request.body, {})
    batch = data if isinstance(data, list) else [data]
    return batch if all(isinstance(each, dict) for each in batch) else []


def _is_batch(request: Request) -> bool:
    return (request.body or "").lstrip().startswith("[")


def _hash(payload: dict[str, Any]) -> str:
    value: Any = payload
    for key in ("extensions", "persistedQuery", "sha256Hash"):
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _if_verified(payload: dict[str, Any]) -> str:
    text: str = payload["query"]
    reads = {each.declared for each in graphql_calls({"query": text})} == {"query"}
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return text if reads and digest == _hash(payload) else ""
