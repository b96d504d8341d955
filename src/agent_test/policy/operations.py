"""One thing that a request or a socket message asks of the server: as parsed, and as classified."""

from dataclasses import dataclass
from typing import Any, Literal

from agent_test.model.traffic import Category

# What a protocol itself says of a call. "upkeep" only keeps a connection going, as a ping does.
# "opaque" is a call that shows nothing of what it does, and
# "tooling" one that is meant for a development tool.
DeclaredKind = Literal["upkeep", "refresh", "query", "mutation", "opaque", "tooling", "dev-server"]
# How far a call's name can be trusted. "resource" is the last part of a REST address, "procedure"
# a name that the app chose, "service" one from a schema whose conventions keep Get and List free
# of effects, and "component" an event of a page that is drawn by the server.
NameStyle = Literal["resource", "procedure", "service", "component"]


@dataclass(frozen=True)
class Call:
    """One call that a request or message makes, as parsed. A batch has several."""

    name: str | None = None
    arguments: Any = None
    style: NameStyle = "procedure"
    declared: DeclaredKind | None = None
    what: str = ""  # the declared kind in words, such as "a GraphQL query"
    scope: tuple[str, ...] = ()  # the parts of the address before the name
    fields: tuple[str, ...] = ()  # a GraphQL operation's root fields, which say what it does
    on_socket: bool = False


@dataclass(frozen=True)
class Operation:
    """A call once it is classified: its effect, and the evidence for that."""

    effect: Category
    reason: str = ""
    name: str | None = None  # what a rule calls it
    fields: tuple[str, ...] = ()
    on_socket: bool = False
    may_read: bool = False  # it is a write only for want of evidence, so a rule may be offered
    kind: str | None = None  # of a read: the same for each call like it
    carries_secret: bool = False  # it sends what was entered to sign in


# Traffic that only keeps a connection or a dev server going. It passes in every mode.
KEEP_ALIVE = Call(declared="upkeep")
UPKEEP = Operation("plain", "keeps a connection or the page's code going")
