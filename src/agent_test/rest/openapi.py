"""Reads OpenAPI with schemathesis, which here only parses and makes up values. It sends nothing."""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import hypothesis
import schemathesis
from schemathesis import GenerationMode

from agent_test.codegen.runtime.api_lists import value_at
from agent_test.model.errors import BadInput
from agent_test.rest.operations import PART_NAME, PLACE, Api, Call, Operation, Parameter

RANDOM_CASES = 20  # of one operation
MAX_BOUNDARY_CASES = 1000
MAX_SCHEMA_FILES = 500
_ELSEWHERE = "x-other-files"
_HOLD_DATA = ("example", "value", "default", "enum", "const")
_PLACES = ("path", "query", "header", "cookie", "body", "formData", "querystring")
_DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"  # the library writes tuples as it does
_DRAFT_4 = "http://json-schema.org/draft-04/schema#"


def is_openapi(document: Any) -> bool:
    return isinstance(document, dict) and bool({"openapi", "swagger"} & document.keys())


def with_other_files(document: Any, location: str, read: Callable[[str], Any]) -> Any:
    """Takes in the files that it refers to, which the library would fetch from any host."""
    numbers: dict[str, int] = {}

    def rewrite(node: Any, here: str, name: str = "") -> Any:
        if isinstance(node, list):
            return [rewrite(each, here) for each in node]
        if not isinstance(node, dict):
            return node
        data = () if name in ("properties", "responses") else _HOLD_DATA
        found = {str(k): v if k in data else rewrite(v, here, str(k)) for k, v in node.items()}
        if isinstance(reference := found.get("$ref"), str):
            relative, _, pointer = reference.partition("#")
            file = urljoin(here, relative)
            inside = "" if file == location else f"/{_ELSEWHERE}/f{number_of(file)}"
            found["$ref"] = f"#{inside}{pointer}"
        return found

    def number_of(file: str) -> int:
        if len(numbers) > MAX_SCHEMA_FILES:
            raise BadInput(f"{location} refers to over {MAX_SCHEMA_FILES} files. Bundle it first.")
        return numbers.setdefault(file, len(numbers))

    whole = rewrite(document, location)
    others: dict[str, Any] = {}
    while due := [(file, f"f{n}") for file, n in numbers.items() if f"f{n}" not in others]:
        others |= {key: rewrite(read(file), file) for file, key in due}
    return whole | {_ELSEWHERE: others} if others else whole


def read_openapi(document: dict[str, Any], source: str, url: str) -> Api:
    """The operations are at `url`, whichever server the schema names."""
    try:
        parts = document.get("definitions") or (document.get("components") or {}).get("schemas")
        for name, part in (parts or {}).items():
            if isinstance(part, dict) and "$ref" not in part:
                part[PART_NAME] = name
        schema: Any = schemathesis.openapi.from_dict(document, config=schemathesis.Config())
        results = list(schema.get_all_operations())
    except Exception as error:  # the library has no one class for them
        raise BadInput(f"{source} is no valid OpenAPI schema: {_first_line(error)}") from None
    base = _base_path(document, url)
    # Swagger 2 has no way to say that a value may be null.
    has_nulls = "openapi" in document or "x-nullable" in json.dumps(document, default=str)
    operations, unreadable = [], {}
    for result in results:
        if hasattr(result, "ok"):
            operations.append(_operation(result.ok(), base, document, has_nulls=has_nulls))
        else:
            wrong = result.err()
            label = f"{(wrong.method or '').upper()} {base}{wrong.path or ''}".strip()
            unreadable[label] = f"its schema cannot be read: {_first_line(wrong)}"
    return Api(source, operations, unreadable=unreadable, schemes=_schemes(document))


def _schemes(document: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    components = document.get("components") or {}
    schemes = document.get("securityDefinitions") or components.get("securitySchemes") or {}
    return [each for each in schemes.values() if isinstance(each, dict)]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]


def _base_path(document: Mapping[str, Any], url: str) -> str:
    given = urlsplit(url).path.rstrip("/")
    server: Any = next(iter(document.get("servers") or ()), {})
    variables = {k: str(v.get("default")) for k, v in (server.get("variables") or {}).items()}
    named = PLACE.sub(lambda found: variables.get(found[1], ""), str(server.get("url", "")))
    own = urlsplit(document.get("basePath") or named).path.rstrip("/")
    own = own and "/" + own.lstrip("./")
    is_in_paths = any(f"{own}{each}/".startswith(f"{given}/") for each in document.get("paths", ()))
    return own if is_in_paths else given


def _operation(found: Any, base: str, document: Mapping[str, Any], *, has_nulls: bool) -> Operation:
    raw, names = found.definition.raw, PLACE.findall(found.path)
    places = {each.name: _parameter(each) for each in found.path_parameters}
    for each in raw.get("parameters") or ():
        if isinstance(each, dict) and each.get("in", "query") not in _PLACES:
            known = ", ".join(_PLACES[:4])
            raise BadInput(f"{found.label}: `in` of {each.get('name')} must be one of {known}.")
    keys = [each.get("name") for each in _schemes(document)]  # the library adds those to the query
    security = raw.get("security", document.get("security"))
    return Operation(
        found.method.upper(),
        base + found.path,
        name=str(raw.get("operationId") or ""),
        descriptions=[str(raw[key]) for key in ("summary", "description") if raw.get(key)],
        places=[places.get(name, Parameter(name)) for name in names],
        query=[_parameter(each) for each in found.query if each.name not in keys],
        gives_pages="html" in str([raw.get("produces"), value_at(raw, "responses.200.content")]),
        is_secured=bool(security) and all(security),
        schema_of=cache(partial(_reply_schema, found, has_nulls)),
        made_up=partial(_made_up, found, names),
    )


def _parameter(found: Any) -> Parameter:
    whole = found.optimized_schema if isinstance(found.optimized_schema, dict) else {}

    def one_value(schema: Any, depth: int = 0) -> dict[str, Any]:
        if not isinstance(schema, dict) or depth > 8:
            return {}
        inner = schema.get("items") or next(
            (each[0] for key in ("anyOf", "oneOf", "allOf") if (each := schema.get(key))), None
        )
        if reference := schema.get("$ref"):
            inner = whole.get("x-bundled", {}).get(reference.rpartition("/")[2])
        return schema | one_value(inner, depth + 1)

    raw = found.raw_schema if isinstance(found.raw_schema, dict) else {}
    schema = raw | one_value(whole)
    if isinstance(types := schema.get("type"), list):
        schema["type"] = next((each for each in types if each != "null"), "string")
    about = found.definition.get("description") or raw.get("description") or ""
    definition = found.definition
    is_spread = definition.get("explode", "schema" in definition) or "multi" in definition.values()
    repeats = raw.get("type") == "array" and bool(is_spread)
    return Parameter(found.name, schema, found.is_required, str(about), found.examples, repeats)


def _reply_schema(found: Any, has_nulls: bool, status: int) -> Mapping[str, Any] | None:
    response = found.responses.find_by_status_code(status)
    resolved = response and response.get_schema("application/json")
    produces = found.definition.raw.get("produces") or ["json"]
    if not (resolved and isinstance(resolved.schema, dict) and status != 204):
        return None
    is_json = "json" in (resolved.media_type or "json") and any("json" in e for e in produces)
    if not is_json or resolved.schema.get("type") in ("string", "file"):
        return None
    is_old = "Draft4" in found.schema.adapter.jsonschema_validator_cls.__name__
    schema = resolved.schema if has_nulls else _or_null(resolved.schema)
    return dict(schema) | {"$schema": _DRAFT_4 if is_old else _DRAFT_2019}


def _or_null(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_or_null, node))
    if not isinstance(node, dict):
        return node
    found = {key: _or_null(value) for key, value in node.items()}
    if isinstance(found.get("type"), str):
        found["type"] = [found["type"], "null"]
        found |= {"enum": [*found["enum"], None]} if "enum" in found else {}
    return found


def _made_up(found: Any, names: list[str]) -> Iterator[Call]:
    def call_of(case: Any) -> Call:
        is_json = "json" in (case.media_type or "")
        return Call(
            tuple(unquote(str(case.path_parameters.get(name, ""))) for name in names),
            going_nowhere(dict(case.query or {})),
            going_nowhere(case.body) if is_json else None,
        )

    with contextlib.suppress(Exception):  # a schema that no value fits ends its cases
        cases = found.schema.iter_coverage_cases(
            found,
            generation_modes=[GenerationMode.POSITIVE, GenerationMode.NEGATIVE],
            generation_config=found.schema.config.generation,
        )
        own = (each for each in cases if each.method.upper() == found.method.upper())
        yield from map(call_of, list(itertools.islice(own, MAX_BOUNDARY_CASES)))
    if found.query or found.body:
        yield from map(call_of, random_cases(found))


def random_cases(found: Any) -> list[Any]:
    """The same ones on every run."""
    cases: list[Any] = []

    @hypothesis.settings(
        max_examples=RANDOM_CASES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(found.as_strategy())
    def collect(case: Any) -> None:
        cases.append(case)

    with contextlib.suppress(Exception):
        collect()
    return cases


def going_nowhere(value: Any) -> Any:
    """A server may call, or write to, an address that it is given."""
    if isinstance(value, dict):
        return {str(key): going_nowhere(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(going_nowhere, value))
    if not isinstance(value, str):
        return value if value is None or isinstance(value, int | float) else str(value)
    value = re.sub(r"(?<=://)[^/\s\"]+", "example.invalid", value)
    return re.sub(r"(?<=\S@)[\w-]+(\.[\w-]+)+", "example.invalid", value)
