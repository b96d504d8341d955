"""Finds what describes an API: the given file or URL, a schema at a usual address, or a run."""

import contextlib
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

from schemathesis.core.deserialization import deserialize_yaml

from agent_test.codegen.runtime.api_lists import CannotTell, with_query
from agent_test.config.json_text import parse_json
from agent_test.config.output_folder import OutputFolder
from agent_test.config.textfiles import MEGABYTE, read_text
from agent_test.model.errors import BadInput
from agent_test.model.urls import address_of, origin_of
from agent_test.rest import traffic
from agent_test.rest.client import Client
from agent_test.rest.graphql_api import INTROSPECTION, introspection_in, read_graphql
from agent_test.rest.openapi import is_openapi, read_openapi, with_other_files
from agent_test.rest.operations import Api

MAX_FILE_MEGABYTES = 200
MAX_VALUES = 5_000_000
_SCHEMAS = (
    *("openapi.json", "openapi.yaml", "swagger.json", "swagger.yaml", "openapi", "schema/"),
    *("v3/api-docs", "v2/api-docs", "api-docs", "swagger/v1/swagger.json", "api-json", "docs-json"),
    *("openapi/v1.json", "q/openapi", "docs/openapi.json", "docs.json", "swagger/doc.json"),
    *("docs", "swagger", "redoc", "swagger-ui/"),  # pages, which name the schema that they show
)
_IN_A_PAGE = re.compile(r"""["']([^"'\s<>]*(?:openapi|swagger|schema|api-docs)[^"'\s<>]*)["']""")
_NO_SCHEMA = re.compile(r"\.(js|css|png|svg|ico)(\?|$)|^[^/.]*$")


class NoSchema(BadInput):
    """Nothing describes the API."""


def find_api(client: Client, url: str, given: str | None, run: OutputFolder | None) -> Api:
    """`run` is a folder whose traffic may stand in for a schema. Raises BadInput."""
    if given and re.match("https?://", given, re.IGNORECASE):
        if origin_of(given) != client.origin:
            raise BadInput(
                f"--schema is not at {client.origin}, the only origin that is asked. Download it, "
                "and give the file."
            )
        if api := _at_address(client, address_of(given), url) or _graphql_at(client, given):
            return api
        status = client.send(address_of(given)).status
        hint = "Set AGENT_TEST_TOKEN." if status in (401, 403) else "Check the address."
        raise NoSchema(f"{given} answers {status}, with no OpenAPI or GraphQL schema. {hint}")
    if given:
        api = _in_file(Path(given).expanduser().resolve(), url)
        client.seen_posts = dict.fromkeys(_posts_of(api), False)
        return api
    here = address_of(url).partition("?")[0]
    if here != "/" and (
        api := _at_address(client, here, client.origin) or _graphql_at(client, url)
    ):
        return api
    bases = dict.fromkeys((here.rstrip("/"), "", "/api", "/api/v1", "/v1"))
    for address in (f"{base}/{name}" for base in bases for name in _SCHEMAS):
        if api := _at_address(client, address, url):
            return api
    for base in bases:
        address = f"{base}/graphql"
        if _speaks_graphql(client, address) and (
            api := _graphql_at(client, client.origin + address)
        ):
            return api
    seen = traffic.requests_of_run(run) if run else []
    if run and (api := traffic.learned_api(seen, str(run.root), url)).operations:
        client.seen_posts = dict.fromkeys(_posts_of(api), True)
        return api
    raise NoSchema(
        f"{url} has no schema at the usual addresses. Give --schema an OpenAPI or GraphQL schema "
        "or a HAR file, or first let `agent-test run` see the app's pages use the API."
    )


def _posts_of(api: Api) -> Iterator[tuple[str, str]]:
    for each in api.operations:
        yield from ((each.address(call), json.dumps(call.body)) for call in each.seen)


def _at_address(client: Client, address: str, url: str, *, follows: int = 2) -> Api | None:
    try:
        reply = client.send(address)
    except CannotTell:
        return None
    location = client.origin + address
    is_page = "html" in reply.headers.get("content-type", "")
    with contextlib.suppress(_Unparsable):
        document = _parsed(reply.text, location) if reply.ok and not is_page else None
        if is_openapi(document):
            whole = with_other_files(document, location, partial(_fetched, client))
            return read_openapi(whole, location, url)
    named = [each for each in _IN_A_PAGE.findall(reply.text) if not _NO_SCHEMA.search(each)]
    leads = [reply.headers.get("location"), *(named[:3] if reply.ok and is_page else ())]
    for lead in filter(None, leads) if follows else ():
        other = address_of(urljoin(location, lead))
        if other != address and (api := _at_address(client, other, url, follows=follows - 1)):
            return api
    return None


def _fetched(client: Client, location: str) -> Any:
    if origin_of(location) != client.origin:
        raise BadInput(f"The schema refers to {location}, at another origin. Bundle it first.")
    try:
        return _parsed(client.send(address_of(location)).succeeded().text, location)
    except CannotTell as why:
        raise BadInput(f"The schema refers to {location}, but {why}.") from None


def _speaks_graphql(client: Client, address: str) -> bool:
    """Asked by a GET: to an API that takes any name for a collection, a POST would be a write."""
    with contextlib.suppress(CannotTell):
        reply = client.send(with_query(address, {"query": "{__typename}"}))
        is_answered = reply.status != 404 and re.search(
            r'"(__typename|errors)"|GraphiQL', reply.text
        )
        return reply.status in (400, 405) or bool(is_answered)
    return False


def _graphql_at(client: Client, location: str) -> Api | None:
    path = address_of(location)
    with contextlib.suppress(CannotTell):
        is_named = re.search("graphql|gql", path, re.IGNORECASE)
        if is_named and (found := introspection_in(client.send(path, "POST", INTROSPECTION).data)):
            return read_graphql(found, location, path)
    return None


def _in_file(path: Path, url: str) -> Api:
    def read(location: str) -> Any:
        if not location.startswith("file:"):
            raise BadInput(f"{path} refers to {location}, which is no file. Bundle it first.")
        file = Path(url2pathname(urlsplit(location).path))
        return _parsed(read_text(file, max_bytes=MAX_FILE_MEGABYTES * MEGABYTE), str(file))

    is_graphql = path.suffix.lower() in (".graphql", ".graphqls", ".gql")
    document = read_text(path) if is_graphql else read(path.as_uri())
    if is_openapi(document):
        api = read_openapi(with_other_files(document, path.as_uri(), read), str(path), url)
    elif found := introspection_in(document):
        api = read_graphql(found, str(path), urlsplit(url).path.rstrip("/") or "/graphql")
    elif isinstance(document, dict) and "log" in document:
        api = traffic.learned_api(traffic.requests_in_har(document, str(path)), str(path), url)
    else:
        raise BadInput(f"{path} is neither an OpenAPI nor a GraphQL schema, nor a HAR file.")
    if not api.operations:
        why = next(iter(api.unreadable.values()), "is it the right file, and the right URL?")
        raise BadInput(f"{path} has no operation at {url}: {why}")
    return api


class _Unparsable(BadInput):
    """It is neither JSON nor YAML."""


def _parsed(text: str, source: str) -> Any:
    try:
        if text.lstrip().startswith(("{", "[")):
            return parse_json(text, source)
        document = deserialize_yaml(text)
    except BadInput as error:
        raise _Unparsable(str(error)) from None
    except Exception as error:  # the library lets those of its parser through
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        raise _Unparsable(f"{source}{where}: this is not valid YAML ({problem}).") from None
    left, due = MAX_VALUES, [document]
    while due and (left := left - 1):
        node = due.pop()
        due += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    if due:
        raise _Unparsable(f"{source} holds over {MAX_VALUES:,} values, with what aliases repeat.")
    return document
