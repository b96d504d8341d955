"""Lets through the writes that the user has confirmed, and only while their step runs."""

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
    priced: bool
    navigated: bool = False
    confirmed: bool = False


class WriteGate:
    """Overrules the read-only policy while it is open. It is closed except within `opened`.

    `check_host` raises BadInput for a URL that may not be written to. `objection` is given a write
    and its operation, and returns why it must stay stopped, if it must.
    """

    def __init__(
        self,
        check_host: Callable[[str], None],
        objection: Callable[[Request, str | None], str | None] | None = None,
    ) -> None:
        self._objection = objection
        self._check_host = check_host
        self._opening: _Opening | None = None
        self.passed = 0  # how many writes it has let through

    @property
    def is_open(self) -> bool:
        return self._opening is not None

    @property
    def lets_sign_out(self) -> bool:
        return self._opening is not None and self._opening.signing_out

    @property
    def is_priced(self) -> bool:
        return self._opening is None or self._opening.priced

    @contextlib.contextmanager
    def opened(
        self,
        log: Callable[[SentWrite], None],
        background: Collection[str],
        *,
        signing_out: bool = False,
        priced: bool = True,
    ) -> Iterator[None]:
        """Lets writes through within the block, and calls `log` before each is sent.

        The kinds of request in `background` stay stopped. `signing_out` also allows a sign-out, for
        a tab whose sign-in no other tab shares. `priced` is false if its pages showed no money.
        """
        self._opening = _Opening(log, background, signing_out, priced)
        try:
            yield
        finally:
            self._opening = None

    def accepts_confirm(self) -> bool:
        """Whether to accept a `confirm` dialog. Only the first is: the user confirmed no other."""
        opening = self._opening
        if opening is None or opening.confirmed:
            return False
        opening.confirmed = True
        return True

    def review(self, request: Request, verdict: Verdict) -> Verdict:
        """Returns the final verdict on a request that the read-only policy has judged."""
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
        except BadInput as refusal:
            reason = "a write to that host needs --allow-host"
            if "--allow-host" not in str(refusal):
                reason = str(refusal).rstrip(".")
            return replace(verdict, reason=reason, rule=None)
        if self._objection and (objection := self._objection(request, verdict.operation)):
            return replace(verdict, reason=objection, rule=None)
        self.passed += 1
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
