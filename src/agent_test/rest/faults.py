"""Finds in any reply what needs no further request: a server's error, or a break of the schema."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from agent_test.browser.rpc.errors import error_result, is_for_users
from agent_test.checks.error_replies import explanation, is_specific
from agent_test.codegen.runtime.api_lists import Reply, Send, masked, shown, value_at
from agent_test.codegen.runtime.api_rules import hashes_in, mismatches
from agent_test.model.findings import Finding, Kind, Severity
from agent_test.model.text import shortened
from agent_test.rest.operations import PART_NAME, Api, Operation
from agent_test.rest.trials import Trial, Verdict

_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}


def gist(message: str) -> str:
    """What stays the same of an error's message, whatever values it quotes."""
    unquoted = re.sub(r"""(["'`]).*?\1|\S*[\d\\\x00-\x1f\x7f-\U0010ffff]\S*""", " ", message)
    return " ".join(re.findall(r"[a-z]+", unquoted.lower())[:30]) if is_specific(unquoted) else ""


def server_error(
    operation: Operation,
    given: Mapping[str, Any],
    reply: Reply,
    culprit: str,
    values: list[str],
    *,
    made_up: bool,
) -> Trial:
    """`culprit` names the parameters that it takes, if any, and `values` are theirs."""
    message = explanation(masked(reply.text))
    answer = f"Status {reply.status}" if reply.status else "No answer"
    said = f": {shortened(message, 100)}" if is_specific(message) else ""
    title = f"{answer}{culprit and f' for a value of {culprit}'}{said}"
    kind: Kind = "http-5xx" if reply.status else "request-failed"
    verdict = Verdict(
        kind,
        "minor" if made_up else "major",
        title,
        "An answer, or a refusal with a status of 4xx.",
        cause=f"{operation.label} {made_up} {culprit or gist(message)}",
        same_cause=f"{culprit} {values}"
        if made_up and values
        else gist(message) and f"{made_up} {gist(message)}",
    )
    rule = "query_runs" if operation.is_graphql else "answers"
    return Trial(operation, rule, "it answers", given, verdict)


def query_errors(
    operation: Operation, address: str, body: Any, reply: Reply, *, made_up: bool
) -> Iterator[Trial]:
    """A GraphQL error is the server's fault only if its words are those of a crash."""
    for error in value_at(reply.data, "errors") or ():
        result = error_result(operation.label, "", error)
        if result.status >= 500 and not is_for_users(result.error) and value_at(error, "path"):
            verdict = Verdict(
                "request-failed",
                "minor" if made_up else "major",
                f"The query fails: {shortened(result.error, 100)}",
                "An answer, or an error that says what is wrong with the query.",
                cause=f"{operation.label} {gist(result.error)}",
                same_cause=gist(result.error),
            )
            start = str(value_at(error, "message"))[:40]
            given = {"address": address, "body": body, "error": start}
            yield Trial(operation, "query_runs", "it answers", given, verdict)


def schema_breaks(
    operation: Operation, address: str, reply: Reply, *, made_up: bool
) -> Iterator[Trial]:
    """A made-up value may rightly ask for fewer fields, or for another format."""
    schema, kind = operation.schema_of(reply.status), reply.headers.get("content-type", "")
    if schema is None or not reply.text or (reply.data is None and (made_up or not reply.ok)):
        return
    given = {"address": address, "status": reply.status}
    if reply.data is None:
        if reply.text.strip() != "null" and re.search("json|html", kind):
            title = "The reply is not the JSON that the schema promises"
            verdict = Verdict("bad-reply", "major", title, "JSON.", cause=operation.label)
            yield Trial(operation, "fits_schema", "its schema", given | {"schema": {}}, verdict)
        return
    for error in mismatches(schema, reply.data):
        *inside, keyword = map(str, error.schema_path or ["not"])
        if made_up and reply.ok and keyword in ("required", "minItems", "minProperties"):
            continue
        at = ["*" if isinstance(each, int) else each for each in error.instance_path]
        node, owner, fields = _place_in(schema, inside)
        broken, words = _broken_part(node, keyword, error)
        whole = {"schema": broken, "at": at} if broken else {"schema": dict(schema)}
        fields += broken.get("required", [])
        subject = ".".join(filter(None, (owner, *fields))) or "The reply"
        is_serious = keyword in ("type", "required", "enum") and error.instance is not None
        severity: Severity = "major" if is_serious and reply.ok and not made_up else "minor"
        verdict = Verdict(
            "bad-reply",
            severity,
            f"{subject} {words}",
            "What the schema says. If the schema is what is wrong, correct that.",
            cause=f"{owner or operation.label} {subject} {keyword} {error.instance is None}",
            same_cause=f"{owner or operation.label} {keyword} {error.instance is None}",
        )
        yield Trial(operation, "fits_schema", "its schema", given | whole, verdict)


def leaks(operation: Operation, address: str, reply: Reply) -> Iterator[Trial]:
    if hashes_in(reply):
        title, expected = "The reply holds a password's hash", "No such field."
        verdict = Verdict("access", "critical", title, expected, cause=f"{operation.label} hash")
        yield Trial(operation, "keeps_passwords", "its fields", {"address": address}, verdict)


def schema_allows(api: Api, finding: Finding, send: Send) -> bool:
    """Whether the schema, as it is now, has no quarrel with the value that the finding is about."""
    given = finding.expectation.given if finding.expectation else {}
    address = str(given.get("address"))
    operation, reply = api.operation_at("GET", address), send(address)
    if operation is None or reply.data is None:
        return False
    breaks = schema_breaks(operation, address, reply, made_up=False)
    return all(each.given.get("at") != given.get("at") for each in breaks)


def _place_in(schema: Mapping[str, Any], path: list[str]) -> tuple[Any, str, list[str]]:
    """The part at that path, the innermost named part around it, and the fields between them."""
    node: Any = schema
    owner, fields = schema.get(PART_NAME, ""), []
    for before, name in itertools.pairwise(["", *path]):
        node = node[int(name)] if isinstance(node, list) else node.get(name, {})
        node = node if isinstance(node, dict | list) else {}
        fields += [name] * (before == "properties")
        if PART_NAME in node:
            owner, fields = node[PART_NAME], []
    return node, owner, fields


def _broken_part(node: Any, keyword: str, error: Any) -> tuple[dict[str, Any], str]:
    """The least schema that the value breaks, if a part will do; and what is wrong in words."""
    wanted, kind = node.get(keyword), _JSON_TYPES.get(type(error.instance), "number")
    or_null = [] if error.instance is None else [None]
    match keyword:
        case "required":
            return {keyword: [error.kind.property]}, "is missing, and the schema requires it"
        case "type":
            types = [
                each for each in ([wanted] if isinstance(wanted, str) else wanted) if each != "null"
            ]
            words = f"is {kind}, and the schema says {' or '.join(types)}"
            return {keyword: types + ["null"] * len(or_null)}, words
        case "enum":
            value = shown(error.instance, "".join(map(str, error.instance_path[-1:])))
            return {keyword: wanted + or_null}, f"is {value}, which the schema does not list"
        case "format":
            return {keyword: wanted}, f"is no {wanted}, as the schema says it is"
        case "anyOf" | "oneOf" | "not":
            return {}, f"is {kind}, and fits none of the schema's forms"
        case "additionalProperties":
            known: Any = {name: {} for name in node.get("properties", ())}
            return {"properties": known, keyword: False}, "has fields that the schema forbids"
    return {keyword: wanted}, f"breaks the schema's {keyword}"
