"""Lets the rules for HTTP statuses judge the errors inside replies."""

import json
from collections.abc import Iterable
from dataclasses import replace

from agent_test.browser.rpc.errors import ASKS_FOR_TEXT
from agent_test.model.observation import Exchange
from agent_test.model.traffic import CallResult


def as_status(exchange: Exchange, answer: CallResult) -> Exchange:
    """Returns the exchange as if it had held this one call, with its error as the HTTP status."""
    # To be asked for a query's text is as usual as to be asked for a token.
    status = 401 if answer.status == ASKS_FOR_TEXT else answer.status
    body = json.dumps({"message": answer.error})
    return replace(exchange, status=status, operation=answer.operation, body=body, answers=())


def refusals(exchanges: Iterable[Exchange], logged: str) -> list[Exchange]:
    """Returns an exchange for each error that stands for a 4xx and may explain a console line."""
    pairs = ((exchange, answer) for exchange in exchanges for answer in exchange.answers)
    return [
        as_status(exchange, answer)
        for exchange, answer in pairs
        if 400 <= answer.status < 500 and (answer.status != ASKS_FOR_TEXT or answer.error in logged)
    ]
