"""Tells from its schema which operations and parameters of an API may act, and so are not sent."""

from dataclasses import replace

from agent_test.model.secrets.detection import names_secret
from agent_test.policy.gets import act_in_description, act_in_name
from agent_test.rest.client import Client
from agent_test.rest.operations import Api, Call, Operation, Parameter

# What a description may tell its reader to do with a parameter.
_OF_A_VALUE = ('"set"', '"sets"', '"add"', '"adds"', '"apply"', '"enable"', '"disable"')


def why_not_sent(operation: Operation, client: Client) -> str | None:
    """Why a test that only reads leaves it out."""
    if operation.is_graphql and not operation.name.startswith("Query."):
        return "a GraphQL mutation"
    if operation.seen or not operation.is_graphql:
        call = next(iter(operation.seen), Call(("1",) * len(operation.places)))
        verdict = client.verdict(operation.address(call), operation.method, call.body)
        if not verdict.allowed or operation.method not in ("GET", "HEAD", "POST"):
            return verdict.reason or f"a {operation.method} request"
    name = operation.name.removeprefix("Query.")
    if client.is_allowed_by_rule(
        operation.address(Call(("1",) * len(operation.places))), operation.method, name
    ):
        return None
    if names_secret(name if operation.is_graphql else operation.shape.rpartition("/")[2], ""):
        return "it hands out a credential, which it may first create"
    required = (_act_of(each) for each in operation.query if each.is_required)
    acts = (act_in_name(name), *map(act_in_description, operation.descriptions), *required)
    return next(filter(None, acts), None)


def without_acting_parameters(api: Api) -> Api:
    """Such as `mark_read=true`. One that is required stays, and stops its operation."""
    operations = [
        replace(each, query=[p for p in each.query if p.is_required or not _act_of(p)])
        for each in api.operations
    ]
    return replace(api, operations=operations)


def _act_of(parameter: Parameter) -> str | None:
    said = act_in_description(parameter.about)
    act = act_in_name(parameter.name) or (None if str(said).endswith(_OF_A_VALUE) else said)
    return act and f"its parameter {parameter.name} may act: {act}"
