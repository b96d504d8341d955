"""Requests, responses and routing."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from agent_test.demo.faults import Fault
from agent_test.demo.sessions import Sessions
from agent_test.demo.shop import Shop

T = TypeVar("T")


class HttpError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.message = message


class HangUp(Exception):
    """Closes the connection with no answer."""


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Mapping[str, str]  # names in lower case
    body: bytes

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def is_api(self) -> bool:
        return self.path.startswith("/api/")

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2]))

    @cached_property
    def cookies(self) -> dict[str, str]:
        # SimpleCookie gives up at the first odd cookie, and every app on localhost shares the jar.
        pairs = (part.strip().partition("=") for part in self.headers.get("cookie", "").split(";"))
        return {name: value for name, _, value in pairs}

    @cached_property
    def data(self) -> dict[str, Any]:
        """The fields of a JSON or form body."""
        text = self.body.decode(errors="replace")
        if "json" not in self.headers.get("content-type", ""):
            return dict(parse_qsl(text))
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise HttpError(400, "The body must be a JSON object.") from None

    def link(self, **changes: object) -> str:
        """This address with some parameters changed; an empty value drops its parameter."""
        query = urlencode({key: value for key, value in (self.query | changes).items() if value})
        return f"{self.path}?{query}" if query else self.path


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Visit:
    """Everything that a view works with."""

    request: Request
    shop: Shop
    sessions: Sessions
    faults: frozenset[Fault]


View = Callable[..., Response]


@dataclass(frozen=True)
class Endpoint:
    method: str
    pattern: re.Pattern[str]
    view: View
    public: bool
    writes: bool


class Router:
    def __init__(self, *parts: "Router") -> None:
        self._endpoints: list[Endpoint] = [each for part in parts for each in part._endpoints]

    def on(
        self, route: str, *, public: bool = False, writes: bool | None = None
    ) -> Callable[[View], View]:
        """Registers a view for a route such as `GET /orders/:number`.

        Unless `writes` says otherwise, every method but GET writes.
        """
        method, path = route.split()
        pattern = re.compile(re.sub(r":(\w+)", r"(?P<\1>[^/]+)", re.escape(path)))

        def register(view: View) -> View:
            writing = method != "GET" if writes is None else writes
            self._endpoints.append(Endpoint(method, pattern, view, public, writing))
            return view

        return register

    def match(self, method: str, path: str) -> tuple[Endpoint, dict[str, str]]:
        for endpoint in self._endpoints:
            if endpoint.method == method and (found := endpoint.pattern.fullmatch(path)):
                return endpoint, found.groupdict()
        raise not_found()


def not_found() -> HttpError:
    return HttpError(404, "There is nothing at this address.")


def crash() -> HttpError:
    return HttpError(500, "The server could not complete the request.")


def find(records: Mapping[str, T], key: str) -> T:
    if key not in records:
        raise not_found()
    return records[key]


def redirect(location: str, *, cookie: str | None = None) -> Response:
    headers = {"Location": location} | ({"Set-Cookie": cookie} if cookie else {})
    return Response(status=303, headers=headers)


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value).encode(), status, "application/json")


def done(message: str, *, location: str | None = None) -> Response:
    """The answer to a write: what to tell the user, and where to go if not back to the page."""
    return as_json({"message": message, "location": location})


def as_csv(filename: str, rows: Iterable[Sequence[object]]) -> Response:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(text.getvalue().encode(), 200, "text/csv; charset=utf-8", headers)
