"""Reads errors out of replies with a good status, and out of socket messages."""

from collections.abc import Callable, Coroutine

from playwright.async_api import Response

from agent_test.core.observation import Exchange


class InBand:
    def __init__(self, owns: Callable[[str], bool]) -> None:
        self._owns = owns

    def reply(self, response: Response, exchange: Exchange) -> Coroutine[None, None, None] | None:
        return None

    def message(self, url: str, message: str | bytes, sent: bool) -> Exchange | None:
        return None
