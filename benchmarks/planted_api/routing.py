"""The table of operations, the reading of their input, and the OpenAPI document."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote

from shapes import SHAPES, problem, ref

ROUTES = []
REFUSALS = {
    400: "The request is not valid.",
    401: "The token is missing or wrong.",
    404: "There is no such record.",
    409: "The request clashes with the present state of the records.",
    413: "The body is larger than one megabyte.",
    415: "The body is not sent as application/json.",
    422: "The body names a record that does not exist, or breaks a rule given above.",
}


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        super().__init__(message)
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass
class Route:
    method: str
    path: str
    handler: object
    summary: str
    gives: dict | None
    params: list = field(default_factory=list)
    body: dict | None = None
    status: int = 200
    refuses: tuple = ()
    headers: dict | None = None
    media: str = "application/json"


def route(line, summary, gives, *params, **more):
    def register(handler):
        ROUTES.append(Route(*line.split(), handler, summary, gives, list(params), **more))
        return handler

    return register


def query(name, shape, words, required=False):
    return {
        "name": name,
        "in": "query",
        "required": required,
        "description": words,
        "schema": shape,
    }


def segment(name, shape, words):
    return {**query(name, shape, words, True), "in": "path"}


def match(method, path):
    allowed = []
    for entry in ROUTES:
        if found := re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", entry.path), path):
            if entry.method == method:
                return entry, {k: unquote(v) for k, v in found.groupdict().items()}
            allowed.append(entry.method)
    if allowed:
        allowed += ["HEAD"] if "GET" in allowed else []
        raise Refusal(405, "This method is not allowed here", {"Allow": ", ".join(allowed)})
    raise Refusal(404, "There is no such address")


def convert(raw, kind):
    if kind == "integer" and re.fullmatch(r"-?[0-9]{1,400}", raw):
        return int(raw)
    if kind == "number" and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?", raw):
        return float(raw)
    if kind == "boolean":
        return {"true": True, "false": False}.get(raw, raw)
    return raw


def read_params(entry, segments, query_text):
    try:
        sent = parse_qs(query_text, keep_blank_values=True, errors="strict")
    except ValueError:
        raise Refusal(400, "The query is not valid UTF-8") from None
    values = {}
    for param in entry.params:
        name, shape = param["name"], param["schema"]
        raw = [segments[name]] if param["in"] == "path" else sent.get(name)
        if raw is None:
            if param["required"]:
                raise Refusal(400, f"{name} is required")
            values[name] = shape.get("default")
            continue
        if shape["type"] != "array" and len(raw) > 1:
            raise Refusal(400, f"{name} may be given only once")
        values[name] = raw if shape["type"] == "array" else convert(raw[0], shape["type"])
        if found := problem(values[name], shape, name):
            raise Refusal(400, found)
    return values


def read_body(entry, media, raw):
    if media != "application/json":
        raise Refusal(415, "Send the body as application/json")
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        raise Refusal(400, "The body is not valid JSON") from None
    if found := problem(body, entry.body, "body"):
        raise Refusal(400, found)
    return body


def document():
    paths = {}
    for entry in ROUTES:
        good = {"description": "Success."}
        if entry.gives:
            good["content"] = {entry.media: {"schema": entry.gives}}
        if entry.headers:
            good["headers"] = entry.headers
        codes = {400, 401, *entry.refuses}
        codes |= {404} if "{" in entry.path else set()
        codes |= {413, 415} if entry.body else set()
        replies = {str(entry.status): good}
        for code in sorted(codes):
            replies[str(code)] = {
                "description": REFUSALS[code],
                "content": {"application/json": {"schema": ref("Error")}},
            }
        operation = {
            "operationId": entry.handler.__name__,
            "summary": entry.summary,
            "tags": [entry.path.split("/")[2]],
            "parameters": entry.params,
            "responses": replies,
        }
        if entry.handler.__doc__:
            operation["description"] = " ".join(entry.handler.__doc__.split())
        if entry.body:
            operation["requestBody"] = {
                "required": True,
                "content": {"application/json": {"schema": entry.body}},
            }
        paths.setdefault(entry.path, {})[entry.method.lower()] = operation
    return {
        "openapi": "3.0.3",
        "info": {
            "title": "Harbourline API",
            "version": "1.14.0",
            "description": "Berths, boats, bookings and billing for a chain of marinas. "
            "Filters given together must all hold. Unknown query parameters are ignored. "
            "A page past the end of a list is empty, not an error.",
        },
        "servers": [{"url": "/"}],
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "schemas": SHAPES,
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }
