"""Tries, as each party, what only others are offered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from agent_test.access.party import Page, Party, each_of
from agent_test.access.values import Values, private_among
from agent_test.access.writes import tables_changed_as
from agent_test.browser.resend import Answer
from agent_test.config.config import Shared
from agent_test.config.output_folder import OutputFolder
from agent_test.model.findings import Finding, finding_id
from agent_test.model.offers import ACCESS, Access, AccessRecord, OfferedRequest
from agent_test.model.secrets.masking import MASK
from agent_test.model.steps import Step, navigate, rebased
from agent_test.model.text import quoted, shortened
from agent_test.model.urls import address_of
from agent_test.policy.gate import request_kind
from agent_test.sandbox.sandbox import Sandbox
from agent_test.sweep.evidence import RouteScreenshots, side_by_side
from agent_test.sweep.step_log import request_identity

T = TypeVar("T")
ADDRESSES_OF_A_ROUTE = 3
_VALUES_NAMED = 5


@dataclass(frozen=True)
class _Offer(Generic[T]):
    """An address or a request of `owner`, and the line of the table that it belongs to."""

    owner: Party
    line: str
    what: T


class AccessCheck:
    """It fills in `record` as it goes, so that one which is cut short leaves what it has found."""

    def __init__(
        self,
        parties: Sequence[Party],
        shared: Sequence[Shared],
        record: AccessRecord,
        screenshots: RouteScreenshots,
        announce: Callable[[Finding], None],
    ) -> None:
        # Visitors go first: what they may see is public.
        self._parties = sorted(parties, key=lambda each: not each.is_visitor)
        self._shared, self._record = shared, record
        self._screenshots, self._announce = screenshots, announce
        results = (each for party in parties for each in party.results if each.is_tested)
        urls = sorted((i, url) for each in results for i, url in enumerate(each.urls))
        self._addresses = list(dict.fromkeys(address_of(url) for _, url in urls if MASK not in url))
        self._of_visitors: dict[object, Access] = {}
        self._reported: dict[str, set[str]] = {each.name: set() for each in parties}

    async def reads(self) -> None:
        for other in self._parties:
            await self._pages(other)
            await self._requests(other)
            for party in self._parties:
                await party.close_tabs()

    def _owners(self, other: Party) -> list[Party]:
        return [each for each in self._parties if each is not other and not each.is_visitor]

    def _note(self, line: str, party: Party, access: Access) -> None:
        cells = self._record.table.setdefault(line, {})
        cells[party.name] = min(access, cells.get(party.name, access), key=ACCESS.index)

    def _settled(self, other: Party, line: str, key: object, url: str) -> Access | None:
        if any(each.covers(other.name, line.rpartition(" ")[2], url) for each in self._shared):
            return "shared"
        return "public" if self._of_visitors.get(key) in ("offered", "public") else None

    def _conclude(self, other: Party, line: str, key: object, access: Access) -> None:
        self._note(line, other, access)
        if other.is_visitor:
            self._of_visitors[key] = access

    def _pages_of_others(self, other: Party) -> Iterator[_Offer[str]]:
        for result in (each for each in other.results if each.is_tested):
            if any(map(other.is_offered, result.urls)):
                self._note(result.route, other, "offered")
        for owner in self._owners(other):
            for result in (each for each in owner.results if each.is_tested):
                addresses = [address_of(url) for url in result.urls if MASK not in url]
                addresses.sort(key=other.is_offered)
                yield from (
                    _Offer(owner, result.route, e) for e in addresses[:ADDRESSES_OF_A_ROUTE]
                )

    async def _pages(self, other: Party) -> None:
        await other.look_around((), until=bool if other.is_visitor else lambda: bool(other.seen))
        offers = list(self._pages_of_others(other))
        unoffered = {each.what for each in offers if not other.is_offered(each.what)}
        pages = dict(zip(unoffered, await each_of(unoffered, other.load), strict=True))
        got = [address for address, page in pages.items() if page and not page.is_refused]
        await other.look_around(self._addresses, until=lambda: all(map(other.is_offered, got)))
        for offer in offers:
            access = await self._judge_page(other, offer, pages.get(offer.what))
            self._conclude(other, offer.line, offer.what, access)

    async def _judge_page(self, other: Party, offer: _Offer[str], page: Page | None) -> Access:
        address, owner = offer.what, offer.owner
        if page and page.is_refused:
            return "refused"
        if other.is_offered(address):
            return "offered"
        if page is None:
            return "not tried"
        if settled := self._settled(other, offer.line, address, address):
            return settled
        if other.is_visitor and other.pattern(address) in other.patterns:
            return "public"
        theirs = await owner.load(address)
        if not (theirs and private_among(theirs.values, page.values, other.seen, address)):
            return "open"
        await owner.look_around(self._addresses, until=lambda: owner.is_offered(address))
        if not owner.is_offered(address):  # then nothing says whom it is for
            return "open"
        way, views, pictures = [navigate(address)], list[Values](), []
        for party in (owner, other):
            async with party.engine.tab() as tab:
                again = await party.play(way, tab)
                views.append(again.values if again and not again.is_refused else {})
                pictures.append(await tab.picture())
        if not (private := private_among(views[0], views[1], other.seen, address)):
            return "open"
        picture = side_by_side(pictures[0], pictures[1], [f"As {e.name}" for e in (owner, other)])
        self._report(other, offer, address, way, private, picture)
        return "leak"

    def _requests_of_others(self, other: Party, *, writes: bool) -> list[_Offer[OfferedRequest]]:
        offers = {
            request_identity(each): _Offer(
                owner, request_kind(each.method, each.url, each.operation), each
            )
            for owner in self._owners(other)
            for result in owner.results
            if result.offers
            for each in (result.offers.writes if writes else result.offers.reads)
            if MASK not in each.url and (writes or not other.sends(each))
        }
        return list(offers.values())

    async def _requests(self, other: Party) -> None:
        offers = self._requests_of_others(other, writes=False)
        answers = await other.send_all([each.what for each in offers])
        for offer, answer in zip(offers, answers, strict=True):
            for party in (e for e in self._parties if e is offer.owner or e.sends(offer.what)):
                self._note(offer.line, party, "offered")
            access = await self._judge_request(other, offer, answer)
            self._conclude(other, offer.line, request_identity(offer.what), access)

    async def _judge_request(
        self, other: Party, offer: _Offer[OfferedRequest], answer: Answer | None
    ) -> Access:
        request, owner = offer.what, offer.owner
        if answer is None:
            return "not tried"
        if answer.status != 200 or answer.was_redirected:
            return "refused"
        if answer.is_a_file:
            return "public"
        if settled := self._settled(other, offer.line, request_identity(request), request.url):
            return settled
        asked = f"{request.url} {request.body}"

        async def private() -> list[str]:
            (theirs,), (got,) = [await each.send_all([request]) for each in (owner, other)]
            if not (theirs and got and theirs.status == got.status == 200):
                return []
            return private_among(owner.values_in(theirs), other.values_in(got), other.seen, asked)

        if not await private():
            return "open"
        await other.look_around(self._addresses, until=lambda: other.sends(request))
        if page := await other.play_if_offered(request.steps):
            other.take_in(page)
        if other.sends(request):
            return "offered"
        await other.take_in_replies()
        if not (values := await private()):
            return "open"
        self._report(other, offer, request_identity(request), request.steps, values)
        return "leak"

    async def writes(self, sandbox: Sandbox, folder: OutputFolder) -> None:
        """Each is sent to the copy as it was made, first by its owner and then by the other."""
        by_owner: dict[object, set[str]] = {}
        for other in self._parties:
            for offer in self._requests_of_others(other, writes=True):
                request, key = offer.what, request_identity(offer.what)
                self._note(offer.line, offer.owner, "offered")
                page = await other.play_if_offered(request.steps)
                access = self._settled(other, offer.line, key, request.url)
                access = "offered" if page and page.is_reached else access
                if access is None and key not in by_owner:
                    by_owner[key] = await tables_changed_as(offer.owner, request, sandbox, folder)
                if access is None and by_owner[key]:
                    access = await self._judge_write(other, offer, by_owner[key], sandbox, folder)
                self._conclude(other, offer.line, key, access or "not tried")

    async def _judge_write(
        self,
        other: Party,
        offer: _Offer[OfferedRequest],
        tables: set[str],
        sandbox: Sandbox,
        folder: OutputFolder,
    ) -> Access:
        request = offer.what
        for _ in range(2):
            if not tables <= await tables_changed_as(other, request, sandbox, folder):
                return "refused"
        start = request.steps[0].target
        await other.look_around(self._addresses, until=lambda: other.is_offered(start))
        if (page := await other.play_if_offered(request.steps)) and page.is_reached:
            return "offered"
        key = request_identity(request)
        self._report(other, offer, key, request.steps, sorted(tables), writes=True)
        return "leak"

    def _report(
        self,
        other: Party,
        offer: _Offer[str] | _Offer[OfferedRequest],
        key: object,
        steps: Sequence[Step],
        values: Sequence[str],
        picture: bytes | None = None,
        *,
        writes: bool = False,
    ) -> None:
        """Once for a page and the request behind it, and for all roles if a visitor gets it."""
        site, owner, reported = other.engine.site, offer.owner.name, self._reported[other.name]
        id_ = finding_id("access", f"{other.name} {offer.line}")
        is_of_a_page = isinstance(offer.what, str)
        is_known = not (writes or is_of_a_page) and not reported.isdisjoint(values)
        if is_known or self._of_visitors.get(key) == "leak" or id_ in reported:
            return
        reported.update([id_, *values])
        who = "A visitor who is not signed in" if other.is_visitor else f"The role {other.name}"
        url = offer.what if isinstance(offer.what, str) else offer.what.url
        named = ", ".join(quoted(shortened(each, 60)) for each in values[:_VALUES_NAMED])
        act = "open" if is_of_a_page else "send" if writes else "read"
        got = f"changes the same tables: {named}" if writes else f"gives the same data: {named}"
        finding = Finding(
            id=id_,
            kind="access",
            severity="critical" if writes or other.is_visitor else "major",
            title=f"{who} can {act} {offer.line}",
            detail=f"The pages of {owner} offer {address_of(url)}, and those of {other.name} do "
            f"not. As {other.name}, it {got}.",
            expected="A refusal. If it is meant to be open, list it under `shared:` in the config.",
            route=offer.line.rpartition(" ")[2] if is_of_a_page else offer.line.split()[1],
            url=site.origin + address_of(url),
            steps=[rebased(each, site.origin) for each in steps],
            screenshot=self._screenshots.path_of(self._screenshots.save("12", id_, picture)),
            writes=writes,
        )
        finding.routes = [finding.route]
        self._record.findings.append(site.masker.record(finding))
        self._announce(self._record.findings[-1])
