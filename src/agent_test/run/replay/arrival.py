"""Whether a replay reached its finding's page, and not a wall or an outage page in its place.

Such a page may have the status 200 and say anything, and a fix may change the real page too. So it
is compared with what the real page showed, and with what the app's other addresses show now.
"""

from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import urlsplit

from agent_test.checks.flaws import got_an_http_error
from agent_test.engine.outage_pages import MAX_CONTROLS
from agent_test.engine.site import Site
from agent_test.model.findings import Finding
from agent_test.model.fingerprints import fingerprint_anywhere, headline
from agent_test.model.observation import Observation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import fits, route_path
from agent_test.model.proof import Landmarks
from agent_test.model.results import RouteResult
from agent_test.model.secrets.masking import MASK
from agent_test.model.text import quoted
from agent_test.model.urls import address_of
from agent_test.sweep.replay.landmarks import has_kept, has_lost
from agent_test.sweep.replay.playback import Replay
from agent_test.sweep.replay.verdict import BREAKS_THE_PAGE
from agent_test.sweep.walls import ENOUGH_CONTROLS

_ROUTES_COMPARED = 3


async def why_not_arrived(
    finding: Finding,
    replay: Replay,
    results: Sequence[RouteResult],
    site: Site,
    load: Callable[[str], Awaitable[Observation]],
) -> str | None:
    """What was seen, if nothing shows that it was the finding's page.

    `replay` no longer shows the fault, and `results` are the run's.
    """
    page = replay.observations[-1].after
    path, shown = route_path(page.url), fingerprint_anywhere(page)
    last = next(
        observation
        for observation in reversed(replay.observations)
        if observation.step.action != "wait"
    )
    used_control = last.step.locator is not None
    if used_control and route_path(last.before.url) == path and not last.documents:
        return None
    # A mended control may lead to another page than it did.
    route = site.patterns.pattern(page.url if used_control else finding.url)
    description = (
        f"{path} shows {quoted(headline(page)) if headline(page) else 'a page with no text'}"
    )
    own = next((r for r in results if r.route == route), None)

    same_as, has_other_page, has_lost_pages = None, False, False
    for result in _routes_to_compare(results, own, path):
        observation = await load(site.origin + address_of(result.urls[0]))
        if got_an_http_error(observation) or not observation.arrived:
            has_lost_pages |= not any(each.counts for each in result.findings)
        elif fingerprint_anywhere(observation.after) != shown:
            has_other_page = True
        elif not _were_alike(result, own):
            same_as = same_as or route_path(result.urls[0])
    if same_as:
        return f"{description}, and so does {same_as}, which was another page"

    if route != site.patterns.pattern(finding.url) or _repeats_its_request(finding, replay):
        return None
    landmarks = (finding.proof and finding.proof.page) or _landmarks_in(own, page)
    if has_kept(page, landmarks) or _is_full(page):
        return None
    if has_lost(page, landmarks):
        return f"{description}, with nothing of what the finding's page had"
    if has_other_page or used_control:
        return None
    if has_lost_pages:
        return f"{description}, and the app's other pages do not load"
    if sum(not each.href or site.contains(each.href) for each in page.controls) > ENOUGH_CONTROLS:
        return None
    is_everywhere = fingerprint_anywhere((await load(site.made_up_url)).after) == shown
    return f"{description}, and so does a made-up address" if is_everywhere else None


def _repeats_its_request(finding: Finding, replay: Replay) -> bool:
    """Whether the page has asked for the data or the file that used to fail, and got it."""
    signal = finding.proof and finding.proof.signal
    if not (signal and signal.path):
        return False
    return any(
        (each.method, each.operation) == (signal.method, signal.operation)
        and fits(signal.path, urlsplit(each.url).path)
        and each.resource != "document"
        and (each.status or 400) < 400
        and not each.is_html
        for observation in replay.observations
        for each in observation.exchanges
    )


def _routes_to_compare(
    results: Sequence[RouteResult], own: RouteResult | None, path: str
) -> list[RouteResult]:
    """Routes that had a page of their own, those that differed from the finding's first."""
    others = [
        each
        for each in results
        if each is not own and each.is_tested and each.urls and not each.note
        if MASK not in each.urls[0] and route_path(each.urls[0]) != path
    ]
    return sorted(others, key=lambda each: (_were_alike(each, own), len(each.route)))[
        :_ROUTES_COMPARED
    ]


def _were_alike(result: RouteResult, own: RouteResult | None) -> bool:
    if own is None:
        return False
    if result.reach and own.reach:
        return result.reach.page == own.reach.page
    return (result.page_info, _labels(result)) == (own.page_info, _labels(own))


def _landmarks_in(result: RouteResult | None, page: Snapshot) -> Landmarks:
    """For a finding that has none stored: the controls of its route, if that showed content."""
    kinds = (*BREAKS_THE_PAGE, "http-5xx")
    if result is None or any(each.kind in kinds for each in result.findings):
        return Landmarks()
    frame = {each.name for each in page.controls if each.shared or each.href}
    labels = (each.label for each in result.actions if each.type != "link")
    return Landmarks(controls=[each for each in labels if each not in frame])


def _labels(result: RouteResult) -> list[str]:
    return [each.label for each in result.actions]


def _is_full(page: Snapshot) -> bool:
    return page.info.row_count > 1 or sum(not c.shared for c in page.controls) > MAX_CONTROLS
