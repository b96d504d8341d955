"""The gate through which a confirmed write leaves a writer's browser."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from agent_test.model.errors import BadInput
from agent_test.model.patterns import fold_ids
from agent_test.model.traffic import Request, SentWrite, Verdict


def request_kind(method: str, url: str, operation: str | None) -> str:
    return f"{method} {fold_ids(urlsplit(url).path)} {operation or ''}".strip()


@dataclass
class _Opening:
    log: Callable[[SentWrite], None]
    background: Collection[str]
    signing_out: bool
    navigated: bool = False
    confirmed: bool = False


class WriteGate:
    """`check_host` raises BadInput for an address that may not be written to.

    `objection` is given a write and its operation, and tells why it must stay stopped, if so.
    """

    def __init__(
        self,
        check_host: Callable[[str], None],
        objection: Callable[[Request, str | None], str | None] | None = None,
    ) -> None:
        self._objection = objection
        self._check_host = check_host
        self._opening: _Opening | None = None

    @property
    def is_open(self) -> bool:
        return self._opening is not None

    @property
    def lets_sign_out(self) -> bool:
        return self._opening is not None and self._opening.signing_out

    @contextlib.contextmanager
    def opened(
        self,
        log: Callable[[SentWrite], None],
        background: Collection[str],
        *,
        signing_out: bool = False,
    ) -> Iterator[None]:
        """`log` hears of each write before it is sent. The kinds in `background` stay stopped.

        `signing_out` is for a tab whose sign-in no other shares.
        """
        self._opening = _Opening(log, background, signing_out)
        try:
            yield
        finally:
            self._opening = None

    def accepts_confirm(self) -> bool:
        """A second question would be about something that the user has not confirmed."""
        opening = self._opening
        if opening is None or opening.confirmed:
            return False
        opening.confirmed = True
        return True

    def review(self, request: Request, verdict: Verdict) -> Verdict:
        """The last word on a request that the read-only policy has judged."""
        opening = self._opening
        if opening is None:
            return verdict
        signs_out = verdict.category == "sign-out" and opening.signing_out
        if not verdict.allowed and (verdict.category in ("write", "destructive") or signs_out):
            verdict = self._admit(opening, request, verdict)
        opening.navigated |= verdict.allowed and request.resource == "document"
        return verdict

    def _admit(self, opening: _Opening, request: Request, verdict: Verdict) -> Verdict:
        key = request_kind(request.method, request.url, verdict.operation)
        if key in opening.background:
            return replace(verdict, reason="the page sends it by itself")
        try:
            self._check_host(request.url)
        except BadInput:
            return replace(verdict, reason="a write to that host needs --allow-host", rule=None)
        if self._objection and (reason := self._objection(request, verdict.operation)):
            return replace(verdict, reason=reason, rule=None)
        opening.log(
            SentWrite(
                method=request.method,
                url=request.url,
                operation=verdict.operation,
                key=key,
                from_next_page=opening.navigated and request.resource != "document",
            )
        )
        return Verdict(True, "confirmed", "the user confirmed it", verdict.operation)
