"""Reading submitted fields. A wrong one ends the request with 422 and a sentence for the user."""

import re
from collections.abc import Collection

from agent_test.demo.shop import Address
from agent_test.demo.web import HttpError, Request

EMAIL = r"[^@\s]+@[^@\s]+"


def text(request: Request, name: str, pattern: str = r"(?s).{1,500}") -> str:
    value = str(request.data.get(name, "")).strip()
    if not re.fullmatch(pattern, value):
        raise _invalid(name)
    return value


def choice(request: Request, name: str, choices: Collection[str]) -> str:
    value = text(request, name)
    if value not in choices:
        raise _invalid(name)
    return value


def number(request: Request, name: str, lowest: float, highest: float) -> float:
    value = float(text(request, name, r"[0-9]*\.?[0-9]+"))
    if not lowest <= value <= highest:
        raise _invalid(name)
    return value


def address(request: Request) -> Address:
    postcode = text(request, "postcode", r"[0-9]{5}")
    return Address(text(request, "street"), text(request, "city"), postcode)


def switch(request: Request) -> bool:
    value = request.data.get("on")
    if not isinstance(value, bool):
        raise _invalid("setting")
    return value


def _invalid(name: str) -> HttpError:
    return HttpError(422, f"Enter a valid {name}.")
