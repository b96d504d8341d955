"""Routes from a list that the user gives."""

from collections.abc import Sequence

from agent_test.core.errors import BadInput
from agent_test.core.patterns import is_parameter, route_path, segments_of
from agent_test.core.urls import address_of, origin_of
from agent_test.explore.site import Site


def listed_addresses(entries: Sequence[str], site: Site) -> list[str]:
    """Each entry as an address from the origin's root. A path may leave out the base path."""
    addresses = []
    for entry in entries:
        address = address_of(entry) if origin_of(entry) else "/" + entry.lstrip("/")
        if not address.startswith("/"):
            raise BadInput(f"{entry!r} is not a route. Write it as a path, such as /orders/:id.")
        if not origin_of(entry) and not site.holds(site.origin + address):
            address = site.base + address[1:]
        addresses.append(address)
    return list(dict.fromkeys(addresses))


def needs_examples(address: str) -> bool:
    return any(map(is_parameter, segments_of(route_path(address))))
