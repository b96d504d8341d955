"""Reads a `request` step, which calls the app's API from its page."""

import json
import re
from typing import Any

from agent_test.config import values
from agent_test.scenarios.model import ApiRequest
from agent_test.scenarios.reader.values import Keys, Value, as_typed, required_text

REQUEST_KEYS = ("method", "url", "headers", "body", "status", "expect", "save")
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


def read_request(keys: Keys, url: str) -> ApiRequest:
    method = keys["method"].choice(_METHODS) if "method" in keys else "GET"
    if "body" in keys and method in ("GET", "HEAD"):
        raise keys["body"].error(f"a {method} has no body. Add a method, such as method: POST.")
    saved = _texts(keys.get("save"))
    for name in saved:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise keys["save"].error("save takes names of variables, as in order_id: data.id.")
    return ApiRequest(
        method,
        url,
        {name.lower(): text for name, text in _texts(keys.get("headers")).items()},
        _body(keys["body"]) if "body" in keys else None,
        keys["status"].each(_status) if "status" in keys else (),
        _texts(keys.get("expect")),
        saved,
    )


def _texts(value: Value | None) -> dict[str, str]:
    if value is None:
        return {}
    entries = {str(key): value.at(key) for key in value.read(values.mapping)}
    return {key: "null" if each.data is None else as_typed(each) for key, each in entries.items()}


def _body(value: Value) -> Any:
    """A text that is JSON means the same as that JSON written as YAML."""
    if isinstance(value.data, str) and value.data.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value.data)
        except ValueError:
            raise value.wrong("valid JSON, with quotes around any ${NAME}") from None

    def as_json(each: Value) -> Any:
        if isinstance(each.data, dict):
            return {str(key): as_json(each.at(key)) for key in each.data}
        if isinstance(each.data, list):
            return list(each.each(as_json))
        is_plain = each.data is None or isinstance(each.data, str | int | float)
        return each.data if is_plain else as_typed(each)  # a date stays as it was typed

    return as_json(value)


def _status(value: Value) -> int:
    if not re.fullmatch(r"[2-5]\d\d", required_text(value)):
        raise value.wrong("a status such as 201")
    return int(required_text(value))
