"""Reads a GraphQL schema. Each field of Query and of Mutation is an operation."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import graphql
import schemathesis

from agent_test.model.errors import BadInput
from agent_test.rest.openapi import going_nowhere, random_cases
from agent_test.rest.operations import Api, Call, Operation

INTROSPECTION = {"query": graphql.get_introspection_query().strip()}


def introspection_in(document: Any) -> Any:
    """From the reply to `INTROSPECTION`, or from a schema in GraphQL's own language."""
    if isinstance(document, str):
        try:
            return graphql.introspection_from_schema(graphql.build_schema(document))
        except (graphql.GraphQLError, TypeError):
            return None
    data = document.get("data", document) if isinstance(document, dict) else None
    return data if isinstance(data, dict) and data.get("__schema") else None


def read_graphql(introspection: Any, source: str, path: str) -> Api:
    try:
        schema: Any = schemathesis.graphql.from_dict(introspection, config=schemathesis.Config())
        found = [each.ok() for each in schema.get_all_operations()]
    except Exception as error:  # the libraries have no one class for them
        raise BadInput(f"{source} is no valid GraphQL schema: {str(error)[:200]}") from None
    return Api(source, [_operation(each, path) for each in found])


def _operation(found: Any, path: str) -> Operation:
    definition = found.definition
    root = "Query" if definition.is_query else "Mutation"
    return Operation(
        "POST",
        path,
        name=f"{root}.{definition.field_name}",
        descriptions=[definition.raw.description or ""],
        is_graphql=True,
        made_up=partial(_made_up, found),
        plain_query=partial(_plain, root.lower(), definition.field_name, definition.raw),
    )


def _made_up(found: Any) -> Iterator[Call]:
    return (Call(body={"query": going_nowhere(each.body)}) for each in random_cases(found))


def _plain(root: str, name: str, field: Any, find: Callable[[str, str], Any]) -> Call | None:
    """`find` is given the name of the field's type, and that of an argument."""
    kind, arguments = graphql.get_named_type(field.type), []
    for argument, its in field.args.items():
        if not graphql.is_required_argument(its):
            continue
        wanted = graphql.get_named_type(its.type)
        if isinstance(wanted, graphql.GraphQLEnumType):
            arguments.append(f"{argument}: {next(iter(wanted.values))}")
        elif (value := find(kind.name, argument)) is None:
            return None
        else:
            is_number = wanted.name in ("Int", "Float")
            arguments.append(f"{argument}: {json.dumps(value if is_number else str(value))}")
    given = f"({', '.join(arguments)})" if arguments else ""
    return Call(body={"query": f"{root} {{ {name}{given}{_selection(kind, 2)} }}"})


def _selection(kind: Any, depth: int) -> str:
    """Its own values, and those of what it holds."""
    if graphql.is_leaf_type(kind):
        return ""
    names = ["__typename"]
    for name, field in getattr(kind, "fields", {}).items():
        inner = graphql.get_named_type(field.type)
        is_free = not any(map(graphql.is_required_argument, field.args.values()))
        if is_free and (depth > 1 or name == "node" or graphql.is_leaf_type(inner)):
            names.append(name + _selection(inner, depth - 1) if depth > 0 else "")
    return f" {{ {' '.join(filter(None, names))} }}"
