"""Sends a given request from a tab's own page, and so through the firewall."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from playwright.async_api import Request

from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.model.offers import OfferedRequest
from agent_test.model.secrets.masking import MASK
from agent_test.model.urls import origin_of

_MAX_REPLY = 500_000  # characters
_SAYS_WHO = re.compile(r"authorization|x-.*|.*(token|key|session|tenant).*")


class Answer(NamedTuple):
    """What the server said."""

    status: int
    was_redirected: bool
    is_a_file: bool  # it has a time of its last change, as a translation file has
    text: str


class Resender:
    """Make it before the tab loads a page: it learns the headers by which that page signs in."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._headers: dict[str, dict[str, str]] = {}  # by origin
        tab.elements.window.context.on("request", self._learn)

    def _learn(self, request: Request) -> None:
        if request.resource_type in ("fetch", "xhr"):
            own = {k: v for k, v in request.headers.items() if _SAYS_WHO.fullmatch(k)}
            self._headers.setdefault(origin_of(request.url), {}).update(own)

    def headers_for(self, url: str) -> dict[str, str]:
        return self._headers.get(origin_of(url), {})

    async def send(
        self, request: OfferedRequest, headers: Mapping[str, str] = {}, seconds: float = 10
    ) -> Answer | None:
        """None if the firewall has stopped it, or no answer came."""
        given = request.model_dump(include={"method", "url", "type", "body"})
        sent = {**self.headers_for(request.url), **headers}
        more = {"headers": sent, "mask": MASK, "most": _MAX_REPLY, "ms": seconds * 1000}
        answer = await self._tab.evaluate(read_script("resend"), given | more)
        return Answer(*answer) if answer else None
