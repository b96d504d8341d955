"""Makes addresses for a pattern that no link was seen for."""

import re
from collections.abc import Iterable
from itertools import islice, product
from urllib.parse import quote

from agent_test.config.settings import Parameters
from agent_test.model.patterns import fits, is_parameter, route_path

_MAX_BORROWED = 2
_MAX_CONFIGURED = 20


def from_config(pattern: str, parameters: Parameters) -> list[str]:
    """Values given for the route itself go before those given for a name."""
    own = parameters.get(pattern.rstrip("/*") or "/", {})
    choices = []
    for part in re.split(r"(:[\w-]+\*?)", pattern):
        name = part[1:].removesuffix("*")
        values = own.get(name) or parameters.get("", {}).get(name, ())
        safe = "/" if part.endswith("*") else ""
        choices.append([quote(each, safe) for each in values] if is_parameter(part) else [part])
    return ["".join(parts) for parts in islice(product(*choices), _MAX_CONFIGURED)]


def from_links(pattern: str, seen: Iterable[tuple[str, str]]) -> list[str]:
    """`/orders/7` gives `/orders/7/edit`. `seen` has addresses, each after its own pattern."""
    parts = pattern.split("/")
    end = max((index + 1 for index, part in enumerate(parts) if is_parameter(part)), default=0)
    found: dict[str, None] = {}
    for theirs, address in seen:
        start = route_path(address).split("/")[:end]
        alike = list(map(is_parameter, theirs.split("/")[:end])) == list(
            map(is_parameter, parts[:end])
        )
        if end and alike and all(start[1:]) and fits("/".join(parts[:end]), "/".join(start)):
            found["/".join(start + parts[end:])] = None
    return list(found)[:_MAX_BORROWED]
