"""Parses GraphQL, which says for itself whether an operation reads or writes."""

from functools import lru_cache
from typing import Any

from agent_test.policy.operations import Call

_PERSISTED_KEYS = ("id", "documentId", "doc_id", "queryId", "extensions")
ENVELOPE_KEYS = frozenset({"query", "variables", "operationName", *_PERSISTED_KEYS})


def graphql_calls(payload: Any) -> list[Call]:
    """Returns the operations that the payload's document would run; none if it has no document."""
    if not isinstance(payload, dict) or not isinstance(payload.get("query"), str):
        return []
    defined = _parse(payload["query"])
    chosen = [each for each in defined if each.name == payload.get("operationName")]
    return chosen or list(defined)


def persisted_call(payload: Any) -> Call | None:
    """Returns the call for an operation sent by its hash alone, whose type cannot be seen."""
    if not isinstance(payload, dict) or payload.get("query"):
        return None
    keys = [payload[key] for key in _PERSISTED_KEYS if payload.get(key)]
    if not keys:
        return None
    key = keys[0]
    if isinstance(key, dict) and isinstance(key.get("persistedQuery"), dict):
        key = key["persistedQuery"].get("sha256Hash")
    name = payload.get("operationName") or key
    return Call(
        name if isinstance(name, str) else "persisted",
        declared="opaque",
        what="a persisted GraphQL operation does not show its type",
    )


@lru_cache(maxsize=512)
def _parse(document: str) -> tuple[Call, ...]:
    if "{" not in document:
        return ()
    # Importing graphql-core takes longer than most commands run, and most apps never need it.
    from graphql import FieldNode, GraphQLError, OperationDefinitionNode, parse

    try:
        definitions = parse(document, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return ()
    calls = []
    for node in definitions:
        if isinstance(node, OperationDefinitionNode):
            fields = tuple(
                field.name.value if isinstance(field, FieldNode) else "fragment"
                for field in node.selection_set.selections
            )
            fields = tuple(field for field in fields if field != "__typename")
            kind = node.operation.value
            calls.append(
                Call(
                    node.name.value if node.name else "+".join(fields) or "anonymous",
                    declared="mutation" if kind == "mutation" else "query",
                    what=f"a GraphQL {kind}",
                    fields=fields,
                )
            )
    return tuple(calls)
