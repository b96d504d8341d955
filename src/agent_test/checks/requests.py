"""Requests to the app should be answered, promptly and without an error."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from agent_test.browser.dev_servers import is_dev_tool
from agent_test.checks.error_replies import explanation, is_expected, is_specific
from agent_test.checks.frameworks import explains_a_failed_page
from agent_test.checks.registry import builtin_check
from agent_test.checks.symptom import ErrorLocation, Scene, Symptom
from agent_test.model.findings import Kind, Severity
from agent_test.model.observation import Exchange
from agent_test.model.patterns import key_of, query_of, route_path, same_path, spelled_like
from agent_test.model.urls import address_of

_UNASKED_FOR = re.compile(r"favicon|apple-touch-icon|\.map$|/\.well-known/")
_NOT_THE_APPS_FAULT = re.compile(r"ABORTED|BLOCKED_BY_CLIENT|TOO_MANY_REDIRECTS|NETWORK_CHANGED")
_BY_POLICY = "is blocked by the page's content security policy"
_RELOAD_LOOP = 8


@builtin_check(order=30, browser_shows_it=True)
def answered_without_error(scene: Scene) -> Iterator[Symptom]:
    for exchange in _to_the_app(scene):
        status = exchange.status or 0
        if status < 400 or _retried_well(scene, exchange):
            continue
        if exchange.resource == "image":
            if exchange.url in scene.seen.after.broken_images:
                yield _failure(scene, exchange, "broken-image", "minor", f"returned {status}")
        elif status >= 500:
            explained = any(map(explains_a_failed_page, scene.seen.complaints))
            if explained and exchange.resource == "document":
                continue  # it is reported by its error, as when the app's router leads there
            yield _failure(scene, exchange, "http-5xx", "major", f"returned {status}")
        elif not is_expected(scene.seen, exchange):
            severity: Severity = "minor" if exchange.resource == "font" else "major"
            yield _failure(scene, exchange, "http-4xx", severity, f"returned {status}")


@builtin_check(order=50, browser_shows_it=True)
def answered_at_all(scene: Scene) -> Iterator[Symptom]:
    for exchange in _to_the_app(scene):
        if exchange.status is not None or exchange.resource in ("image", "font"):
            continue
        broke = exchange.failure and not _NOT_THE_APPS_FAULT.search(exchange.failure)
        if broke and not _retried_well(scene, exchange):
            what = _BY_POLICY if exchange.failure == "csp" else f"failed with {exchange.failure}"
            yield _failure(scene, exchange, "request-failed", "major", what)
        # With nothing on the page waiting for it, an open request is a long poll.
        if exchange.seconds >= 0.9 * scene.limits.hang_seconds and (
            exchange.resource == "document" or scene.seen.after.busy or scene.seen.after.blank
        ):
            what = f"got no answer in {scene.limits.hang_seconds:g} s"
            yield _failure(scene, exchange, "hang", "critical", what)


@builtin_check(order=60, browser_shows_it=True)
def pages_load_promptly(scene: Scene) -> Iterator[Symptom]:
    if not scene.seen.arrived:
        return
    # A request that is made again as soon as it is answered is a long poll.
    times_made = Counter(route_path(exchange.url) for exchange in scene.seen.exchanges)
    for exchange in _to_the_app(scene):
        if (
            exchange.status == 200
            and not exchange.compiling
            and exchange.seconds >= scene.limits.slow_seconds
            and exchange.resource in ("document", "data")
            and (exchange.operation or times_made[route_path(exchange.url)] == 1)
        ):
            what = f"took over {scene.limits.slow_seconds:g} s"
            yield _failure(scene, exchange, "slow", "minor", what)


@builtin_check(order=20, browser_shows_it=True)
def redirects_end(scene: Scene) -> Iterator[Symptom]:
    exchanges = scene.seen.exchanges
    looped = next(
        (e for e in exchanges if e.own and "TOO_MANY_REDIRECTS" in (e.failure or "")), None
    )
    loads = [each for each in scene.seen.documents if each.own and each.status == 200]
    if looped:
        chain = [
            e for e in exchanges if e.resource == looped.resource and 300 <= (e.status or 0) < 400
        ]
    elif len(loads) > _RELOAD_LOOP:
        chain = loads
    else:
        return
    chain = chain or [exchanges[0]]
    spellings = {_as_requested(scene, each.url) for each in _within_the_loop(chain)}
    # `/billing` and `/billing/` are one route.
    cycle = sorted(each for each in spellings if not (each[-1] == "/" and each[:-1] in spellings))
    # Earlier releases spelled a route as the run's scope had it, or else as it was requested.
    former = sorted({scene.pattern(each.url) for each in chain[len(chain) // 2 :]})
    yield Symptom(
        "redirect-loop",
        "critical" if chain[0].resource == "document" else "major",
        cause=" ".join(cycle),
        former_cause=" ".join(sorted(spellings) if former == cycle else former),
        title=f"{route_path(chain[0].url)} redirects in a loop",
        detail="It goes " + " → ".join(address_of(each.url) for each in chain[:4]) + " → …",
        expected="The redirects end at a page.",
        url=chain[0].url if chain[0].resource == "document" else scene.url,
        at=chain[0].began,
    )


def _within_the_loop(chain: list[Exchange]) -> list[Exchange]:
    """Leaves out the requests that led into it, but keeps a whole round of a long one."""
    last, half = chain[-1].url, len(chain) // 2
    rounds = [at for at, each in enumerate(chain[:-1]) if same_path(each.url, last)]
    return chain[min([half, *rounds[-1:]]) :]


def _as_requested(scene: Scene, url: str) -> str:
    """Its route, whatever the run's scope calls its parameters or says of its last slash."""
    return spelled_like(url, key_of(scene.pattern(url)))


def _to_the_app(scene: Scene) -> Iterator[Exchange]:
    for exchange in scene.seen.exchanges:
        unasked = _UNASKED_FOR.search(urlsplit(exchange.url).path)
        if exchange.own and not unasked and not is_dev_tool(exchange.url):
            yield exchange


def _retried_well(scene: Scene, failed: Exchange) -> bool:
    return any(
        (each.method, each.url, each.operation) == (failed.method, failed.url, failed.operation)
        and each.began > failed.began
        and 200 <= (each.status or 0) < 400
        # All operations share one URL, so a nameless one says nothing about another.
        and (each.method == "GET" or each.operation)
        for each in scene.seen.exchanges
    )


def _failure(
    scene: Scene, exchange: Exchange, kind: Kind, severity: Severity, what: str
) -> Symptom:
    said = explanation(exchange.body)
    specific = scene.without_ids(said) if is_specific(said) and kind == "http-5xx" else ""
    if exchange.resource == "document":
        subject = scene.pattern(exchange.url)
        keys = ",".join(_decisive_keys(scene, exchange))
        # Pages that fail on a parameter with the same explanation share their code.
        cause = specific if specific and keys else f"{subject}?{keys}"
        subject += f" with {keys}" if keys else ""
    else:
        endpoint = scene.endpoint(exchange.url)
        if kind == "broken-image":
            endpoint = re.sub(r"\d+", "0", endpoint)
        cause = f"{exchange.method} {endpoint} {specific or exchange.operation or ''}"
        subject = f"{exchange.method} {endpoint} {exchange.operation or ''}".strip()
    overlay = scene.seen.overlay if kind == "http-5xx" else ""
    operation = f" ({exchange.operation})" if exchange.operation else ""
    return Symptom(
        kind,
        severity,
        cause=f"{exchange.status if kind != 'slow' else ''} {cause}",
        title=f"{subject} {what}",
        detail=f"{exchange.method} {address_of(exchange.url)}{operation} {what}"
        + (f": {said}" if said else "")
        + _link_to(scene, exchange)
        + (f"\nThe dev server says: {overlay}" if overlay else ""),
        expected="A prompt answer with no error.",
        url=exchange.url if exchange.resource == "document" else scene.url,
        at=exchange.began,
        of_page_load=exchange.resource == "document",
        place=ErrorLocation(f"{exchange.status} {subject}") if specific else None,
        message=said if specific else "",
    )


def _link_to(scene: Scene, exchange: Exchange) -> str:
    link, page = scene.seen.step.locator, scene.seen.before
    if exchange.resource != "document" or link is None or link.role != "link":
        return ""
    return f"\nThe {link.describe()} on {address_of(page.url)} leads there."


def _decisive_keys(scene: Scene, exchange: Exchange) -> list[str]:
    """The parameters that this request has and the page before it, which loaded, had not."""
    query = query_of(exchange.url)
    before = scene.seen.before.url
    if scene.seen.step.action != "navigate" and same_path(before, exchange.url):
        query -= query_of(before)
    return sorted({key for key, value in query if value})
