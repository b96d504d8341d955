"""An operation: one thing that a request or a socket message asks of the server."""

from dataclasses import dataclass

from agent_test.core.traffic import Category


@dataclass(frozen=True)
class Operation:
    effect: Category
    reason: str = ""
    name: str | None = None  # what a rule calls it
    fields: tuple[str, ...] = ()  # a GraphQL mutation's root fields, which say what it does
    on_socket: bool = False


# Traffic that only keeps a connection or a dev server going. It passes in every mode.
UPKEEP = Operation("plain", "keeps a connection or the page's code going")
