"""Notes what a route's walk does and meets, for the comparisons and for the test of its API."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar
from urllib.parse import urlencode

from agent_test.engine.site import Site
from agent_test.model.changes import RouteComparison
from agent_test.model.fingerprints import long_digest
from agent_test.model.locate import locate
from agent_test.model.observation import Exchange, Observation
from agent_test.model.offers import OfferedRequest, Offers, SeenRequest
from agent_test.model.page import Snapshot
from agent_test.model.results import RouteResult
from agent_test.model.steps import Step, Steps, navigate, rebased
from agent_test.model.urls import address_of
from agent_test.policy.bodies import parse_body
from agent_test.policy.gate import request_kind

RequestT = TypeVar("RequestT", bound=SeenRequest)

EXAMPLES_OF_A_REQUEST = 3
_MAX_REQUESTS = 100  # of a route


class StepLog:
    """Unless the run compares, it keeps only the requests for data."""

    def __init__(self, site: Site) -> None:
        self._keeps = site.sweep
        self._ways: list[Steps] = []
        self._links: set[str] = set()
        self._reads: list[OfferedRequest] = []
        self._data: list[SeenRequest] = []

    def note(self, way: Steps, observation: Observation) -> None:
        """`way` has the steps from a page load to this observation."""
        if data := list(_reads_of_data(observation)):
            self._data = some_of_each([*self._data, *data])
        if self._keeps.keeps_ways and way[0].action == "navigate":
            self._ways.append(_as_a_load(observation) or way)
        if self._keeps.keeps_offers:
            self._links |= link_marks(observation.after)
            answered = (
                e for e in observation.data_requests if e.status == 200 and e.method != "WS"
            )
            self._reads = some_of_each([*self._reads, *(offered(e, way) for e in answered)])

    def offers(self) -> Offers:
        return Offers(link_marks=sorted(self._links), reads=self._reads)

    def add_to(self, result: RouteResult) -> None:
        result.reads = some_of_each([*result.reads, *self._data])
        if self._keeps.keeps_ways:
            known = result.comparison or RouteComparison()
            ways = longest_ways([*known.ways, *self._ways])
            result.comparison = known.model_copy(update={"ways": ways})
        if self._keeps.keeps_offers:
            offers = result.offers or Offers()
            links, reads = {*offers.link_marks, *self._links}, [*offers.reads, *self._reads]
            result.offers = Offers(
                link_marks=sorted(links), reads=some_of_each(reads), writes=offers.writes
            )


@lru_cache(maxsize=20_000)
def link_mark(url: str) -> str:
    address = address_of(url)
    return long_digest(address if "#/" in address or "#!" in address else address.partition("#")[0])


def _as_a_load(observation: Observation) -> Steps | None:
    """A click that only followed a link needs none of the steps before it. Links are compared."""
    before, loads = observation.before, observation.documents
    has_loaded = (
        loads and loads[0].method == "GET" and observation.after.document != before.document
    )
    if not has_loaded or observation.step.action != "click" or observation.stops:
        return None
    href = link.href if (link := locate(observation.step, before)) else None
    return (navigate(href),) if href and link_mark(href) == link_mark(loads[0].url) else None


def _reads_of_data(observation: Observation) -> Iterator[SeenRequest]:
    passed = {each.url for each in observation.posts_allowed if each.category == "read"}
    for each in observation.data_requests:
        if each.is_json and each.status == 200 and (each.method == "GET" or each.url in passed):
            yield SeenRequest(
                method=each.method, url=each.url, operation=each.operation, body=each.content[1]
            )


def link_marks(page: Snapshot) -> set[str]:
    links = (page.url, *(each.href for each in page.controls), *page.hidden_links)
    return {link_mark(url) for url in links if url}


def offered(exchange: Exchange, way: Sequence[Step]) -> OfferedRequest:
    """A form's fields are stored as a query, in which the masker finds its secrets."""
    content_type, body = exchange.content
    if content_type.startswith("multipart"):
        fields = parse_body(body, {"content-type": content_type}, without_files=True)
        body = urlencode(fields) if isinstance(fields, dict) else ""
        content_type = content_type.partition(";")[0]
    return OfferedRequest(
        method=exchange.method,
        url=exchange.url,
        operation=exchange.operation,
        type=content_type,
        body=body,
        steps=list(way),
    )


def some_of_each(requests: Iterable[RequestT]) -> list[RequestT]:
    kept: dict[tuple[str, str, str], RequestT] = {}
    counts: Counter[str] = Counter()
    for each in requests:
        kind, key = request_kind(each.method, each.url, each.operation), request_identity(each)
        if key not in kept and counts[kind] < EXAMPLES_OF_A_REQUEST and len(kept) < _MAX_REQUESTS:
            kept[key] = each
            counts[kind] += 1
    return list(kept.values())


def request_identity(request: SeenRequest) -> tuple[str, str, str]:
    return request.method, address_of(request.url), request.body


def key_of_way(way: Iterable[Step]) -> str:
    """A way's key starts with that of each of its beginnings."""
    steps = (rebased(each, "") for each in way)
    return "".join(f"{each.describe()} {each.locator and each.locator.css}\n" for each in steps)


def longest_ways(ways: Iterable[Sequence[Step]]) -> list[list[Step]]:
    """Without those that another begins with."""
    by_key = {key_of_way(each): each for each in ways}
    keys = sorted(by_key)
    followed = zip(keys, [*keys[1:], ""], strict=False)
    return [list(by_key[key]) for key, following in followed if not following.startswith(key)]
