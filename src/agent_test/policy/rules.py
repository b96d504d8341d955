"""The `allow:` rules of the config: matching them, and suggesting the one that is missing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from agent_test.model.traffic import AllowRule
from agent_test.policy.operations import Operation
from agent_test.policy.url_parts import UrlParts, may_be_id


@dataclass(frozen=True)
class Endpoint:
    """What a rule is matched against, besides the operation."""

    method: str  # "WS" for a socket message
    target: UrlParts
    action_id: str | None = None


def matches(rule: AllowRule, endpoint: Endpoint, operation: Operation) -> bool:
    if not (rule.method or rule.path or rule.operation or rule.action_id or rule.socket_event):
        return False
    if rule.method and rule.method.upper() not in (endpoint.method, "*"):
        return False
    if rule.path and not _path_pattern(rule.path).fullmatch(endpoint.target.path.rstrip("/")):
        return False
    if rule.action_id and not _listed(rule.action_id, endpoint.action_id):
        return False
    if rule.operation and not _listed(rule.operation, operation.name):
        return False
    if rule.socket_event:
        return operation.on_socket and _listed(rule.socket_event, operation.name)
    return True


def suggest(endpoint: Endpoint, stopped: Sequence[Operation]) -> AllowRule:
    """Returns the narrowest rule that lets these operations pass on any record."""
    if endpoint.action_id:
        # A server action posts to whichever page is open.
        return AllowRule(method=endpoint.method, action_id=endpoint.action_id)
    names = [operation.name for operation in stopped]
    listed = ",".join(dict.fromkeys(map(str, names))) if all(names) else None
    path = "/".join(":id" if may_be_id(part) else part for part in endpoint.target.path.split("/"))
    if listed and all(operation.on_socket for operation in stopped):
        # No method, as an event may also travel by polling. SockJS puts a session in the path.
        path = re.sub(r"/:id/[^/]+/(websocket|xhr_send)$", "/*", path)
        return AllowRule(path=path, socket_event=listed)
    if listed and all(name in endpoint.target.last.split(",") for name in names):
        path = path.rstrip("/").rpartition("/")[0] + "/*"  # a tRPC batch varies with the page
    return AllowRule(method=endpoint.method, path=path, operation=listed)


def _listed(patterns: str, name: str | None) -> bool:
    if name is None:
        return False
    if f",{name}," in f",{patterns},":
        return True
    return any(_wildcard(part.strip()).fullmatch(name) for part in patterns.split(","))


@lru_cache(maxsize=512)
def _wildcard(pattern: str) -> re.Pattern[str]:
    return re.compile(_stars(pattern))


@lru_cache(maxsize=512)
def _path_pattern(pattern: str) -> re.Pattern[str]:
    parts = pattern.rstrip("/").split("/")
    return re.compile(
        "/".join("[^/]+" if re.fullmatch(r":\w+", part) else _stars(part) for part in parts)
    )


def _stars(pattern: str) -> str:
    return ".*".join(map(re.escape, re.split(r"\*+", pattern)))
