"""Learns an API's operations from what a browser has sent: in a HAR file, or in a run."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from agent_test.config.output_folder import OutputFolder
from agent_test.model.errors import BadInput
from agent_test.model.offers import SeenRequest
from agent_test.model.patterns import is_id
from agent_test.model.secrets.bodies import is_secret
from agent_test.model.secrets.masking import MASK
from agent_test.model.urls import origin_of
from agent_test.policy.bodies import UNKNOWN, parse_json
from agent_test.policy.graphql import graphql_calls
from agent_test.report.route_json import read_document, result_in
from agent_test.rest.openapi import read_openapi
from agent_test.rest.operations import Api, Call, Operation

_EXAMPLES = 5  # of one operation


def requests_in_har(document: Any, source: str) -> list[SeenRequest]:
    """Those that were answered with JSON. Their headers and cookies are never read."""
    try:
        return [
            SeenRequest(
                method=entry["request"]["method"].upper(),
                url=entry["request"]["url"],
                body=(entry["request"].get("postData") or {}).get("text") or "",
            )
            for entry in document["log"]["entries"]
            if "json" in (entry["response"].get("content", {}).get("mimeType") or "")
        ]
    except (KeyError, TypeError, AttributeError, ValueError):
        raise BadInput(f"{source} is no HAR file. Save it again from the browser.") from None


def requests_of_run(folder: OutputFolder) -> list[SeenRequest]:
    documents = filter(None, map(read_document, folder.route_reports()))
    return [each for result in filter(None, map(result_in, documents)) for each in result.reads]


def pages_of_run(folder: OutputFolder) -> list[str]:
    documents = filter(None, map(read_document, folder.route_reports()))
    return [url for result in filter(None, map(result_in, documents)) for url in result.urls]


def learned_api(seen: Iterable[SeenRequest], source: str, url: str) -> Api:
    """Its replies are held to no schema: one made from a few examples would promise too much."""
    calls: defaultdict[tuple[str, str, str], list[Call]] = defaultdict(list)
    for method, path, name, call in _calls(seen, url):
        if call not in calls[method, path, name]:
            calls[method, path, name].append(call)
    gets = {path: its for (method, path, _), its in calls.items() if method == "GET"}
    paths = {path: {"get": _described(path, its)} for path, its in gets.items()}
    document = {"openapi": "3.0.3", "info": {"title": "", "version": ""}, "paths": paths}
    operations = [
        replace(each, seen=gets[each.path][:_EXAMPLES])
        for each in read_openapi(document, source, origin_of(url)).operations
    ]
    operations += [
        Operation(method, path, name, is_graphql=bool(name), seen=its[:_EXAMPLES])
        for (method, path, name), its in calls.items()
        if method != "GET"
    ]
    return Api(source, operations, is_learned=True)


def _calls(seen: Iterable[SeenRequest], url: str) -> Iterator[tuple[str, str, str, Call]]:
    for each in seen:
        parts, body = urlsplit(each.url), parse_json(each.body) if each.body else None
        is_below = origin_of(each.url) == origin_of(url) and parts.path.startswith(
            urlsplit(url).path
        )
        if not is_below or body is UNKNOWN or MASK in f"{parts.path}{each.body}":
            continue
        segments = parts.path.replace("{", "%7B").split("/")
        ids = [at for at, segment in enumerate(segments) if is_id(segment)]
        values = tuple(unquote(segments[at]) for at in ids)
        for number, at in enumerate(ids, 1):
            segments[at] = "{id}" if number == len(ids) else f"{{id{number}}}"
        query: dict[str, Any] = {}
        for name, value in parse_qsl(parts.query):
            if MASK not in value and not is_secret(name, value):
                query.setdefault(name, []).append(value)
        query = {name: its if len(its) > 1 else its[0] for name, its in query.items()}
        called = next(iter(graphql_calls(body)), None) if isinstance(body, dict) else None
        name = f"{str(called.declared).title()}.{called.name}" if called else ""
        yield each.method, "/".join(segments), name, Call(values, query, body)


def _described(path: str, calls: list[Call]) -> dict[str, Any]:
    def parameter(name: str, place: str, values: list[Any]) -> dict[str, Any]:
        kind = "integer" if all(str(each).isdecimal() for each in values) else "string"
        examples = {json.dumps(each): {"value": each} for each in values}
        required = {"required": place == "path", "examples": examples}
        return {"name": name, "in": place, "schema": {"type": kind}, **required}

    places = [each.strip("{}") for each in path.split("/") if each.startswith("{")]
    names = dict.fromkeys(name for call in calls for name in call.query)
    parameters = [parameter(n, "path", [c.path[at] for c in calls]) for at, n in enumerate(places)]
    parameters += [
        parameter(n, "query", [c.query[n] for c in calls if n in c.query]) for n in names
    ]
    return {"parameters": parameters, "responses": {"200": {"description": ""}}}
