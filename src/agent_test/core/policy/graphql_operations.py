"""GraphQL, which says for itself whether an operation reads or writes."""

from functools import lru_cache
from typing import Any

from agent_test.core.policy import names
from agent_test.core.policy.operations import Operation
from agent_test.core.traffic import UNSHOWN

_PERSISTED_KEYS = ("id", "documentId", "doc_id", "queryId", "extensions")
ENVELOPE_KEYS = frozenset({"query", "variables", "operationName", *_PERSISTED_KEYS})


def graphql_operations(payload: Any) -> list[Operation]:
    """What the payload's document would run. Empty if it holds no document."""
    if not isinstance(payload, dict) or not isinstance(payload.get("query"), str):
        return []
    defined = _parse(payload["query"])
    chosen = [each for each in defined if each.name == payload.get("operationName")]
    return chosen or list(defined)


def persisted_operation(payload: Any) -> Operation | None:
    """An operation that is sent by its hash alone, so that its type cannot be seen."""
    if not isinstance(payload, dict) or payload.get("query"):
        return None
    keys = [payload[key] for key in _PERSISTED_KEYS if payload.get(key)]
    if not keys:
        return None
    key = keys[0]
    if isinstance(key, dict) and isinstance(key.get("persistedQuery"), dict):
        key = key["persistedQuery"].get("sha256Hash")
    name = payload.get("operationName") or key
    if not isinstance(name, str):
        name = "persisted"
    by_name = names.named_operation(name)
    if by_name.effect not in ("read", "write"):
        return by_name
    return Operation("write", UNSHOWN, name)


@lru_cache(maxsize=512)
def _parse(document: str) -> tuple[Operation, ...]:
    if "{" not in document:
        return ()
    # Importing graphql-core takes longer than most commands run, and most apps never need it.
    from graphql import FieldNode, GraphQLError, OperationDefinitionNode, parse

    try:
        definitions = parse(document, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return ()
    operations = []
    for node in definitions:
        if isinstance(node, OperationDefinitionNode):
            fields = tuple(
                field.name.value if isinstance(field, FieldNode) else "fragment"
                for field in node.selection_set.selections
            )
            fields = tuple(field for field in fields if field != "__typename")
            name = node.name.value if node.name else "+".join(fields) or "anonymous"
            operations.append(_operation(node.operation.value, name, fields))
    return tuple(operations)


def _operation(kind: str, name: str, fields: tuple[str, ...]) -> Operation:
    if kind != "mutation":
        return Operation("read", f"a GraphQL {kind}", name)
    effects = {names.named_operation(field).effect for field in fields}
    if effects == {"refresh"}:
        return Operation("refresh", "refreshes the sign-in", name)
    if "sign-out" in effects or names.names_sign_out(names.words_of(name)):
        return Operation("sign-out", f"{name} signs out", name)
    if "destructive" in effects:
        return Operation("destructive", "a GraphQL mutation", name, fields)
    return Operation("write", "a GraphQL mutation", name, fields)
