"""Chooses a step's Playwright locator while its page is there to try it on.

Our scanner and Playwright name some elements differently, and Playwright refuses a locator that
finds two. So each candidate is tried, and the first that finds just the step's element is kept.
"""

from collections.abc import Iterator, Sequence

from agent_test.browser.locators.candidates import (
    VISIBLE,
    Chain,
    by_markup,
    by_meaning,
    guess,
    query_for,
    region_scopes,
    row_scopes,
)
from agent_test.browser.locators.probe import Matches, matcher, target_elements
from agent_test.browser.tab import Tab
from agent_test.model.queries import ElementDetails, LocatorCall, Query
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import POINTER_ACTIONS, Locator, Step


async def with_verified_query(tab: Tab, step: Step) -> Step:
    """The step, with a locator that Playwright was seen to resolve; unchanged if there is none.

    Call it before an action, and after an assertion.
    """
    locator = step.locator
    if locator is None:
        return step
    frame_calls, elements = await target_elements(tab, step)
    if not elements:
        return step
    refs = [each.ref for each in elements]
    in_page = matcher(tab, refs, parts_too=step.action in POINTER_ACTIONS)

    async def matches(hops: Sequence[LocatorCall]) -> list[int]:
        return await in_page([*frame_calls, *hops])

    counts = step.assertion is not None and step.assertion.kind == "count"
    many = counts or len(elements) > 1
    as_written = guess(locator.model_copy(update={"frame": None})).hops
    if many:
        is_role = as_written[-1].by == "role" and await matches(as_written) == refs
        hops: Chain | None = as_written if is_role else [*as_written, VISIBLE]
    else:
        hops = await _single(step, locator, elements[0], matches, as_written)
    if hops is None:
        return step
    query = Query(hops=[*frame_calls, *hops], many=many, force=elements[0].covers_itself)
    query.member = locator.query.member if locator.query else ""
    return step.model_copy(update={"locator": locator.model_copy(update={"query": query})})


async def query_without_secrets(secrets: Sequence[str], tab: Tab, step: Step) -> Query:
    """Returns the step's query. One that would quote a secret is replaced by a CSS path."""
    locator = (await with_verified_query(tab, step)).locator
    assert locator is not None
    query = query_for(locator)
    text = " ".join(f"{hop.value} {hop.text}" for hop in query.hops)
    if Masker(secrets).text(text) == text:
        return query
    frames = [hop for hop in query.hops if hop.by == "frame"]
    return Query(hops=[*frames, LocatorCall(by="css", value=locator.css or "")])


async def _single(
    step: Step, locator: Locator, element: ElementDetails, matches: Matches, as_written: Chain
) -> Chain | None:
    wanted = [element.ref]
    is_written = not locator.css
    # Narrowing what an assertion names by what the page holds now would change its meaning.
    if is_written and not (locator.row or locator.dialog or locator.test_id or locator.label):
        for hops in (as_written, [*as_written, VISIBLE]):
            if await matches(hops) == wanted:
                return hops
    meant = by_meaning(locator, element, counts_vary=step.action != "assert")
    several: Chain = []
    for candidates in (meant, by_markup(locator, element)):
        best = next(_scoped(locator, element, candidates), None)
        if best and await matches(best) == wanted:  # as it mostly is
            return best
        owns = [each for each in candidates if element.ref in await matches(each)]
        for hops in _scoped(locator, element, owns):
            if await matches(hops) == wanted:
                return hops
        several = several or next(iter(owns), [])
    # A position counts within the scope that has the fewest, so that little else can shift it.
    places = []
    for scope in (*row_scopes(locator, element), *region_scopes(element), []) if several else ():
        hops = [*scope, *several, VISIBLE]
        if element.ref in (found := await matches(hops)):
            places.append(
                (len(found), [*hops, LocatorCall(by="nth", value=str(found.index(element.ref)))])
            )
    if places:
        return min(places, key=lambda place: place[0])[1]
    path = [LocatorCall(by="css", value=locator.css or "")]
    return path if locator.css and await matches(path) == wanted else None


def _scoped(locator: Locator, element: ElementDetails, owns: list[Chain]) -> Iterator[Chain]:
    """Yields the candidates within each scope, best first.

    A control of a row is looked for in that row, even while there is only the one.
    """
    rows, regions = list(row_scopes(locator, element)), list(region_scopes(element))
    in_row = rows and (locator.row or not locator.name)
    dialogs = [each for each in regions if each[0].value in ("dialog", "alertdialog")]
    first = rows if in_row else dialogs
    others = regions if in_row else [*regions[:3], *rows, *regions[3:]]
    yield from ([*scope, *own] for own in owns for scope in first)
    if in_row:
        yield from ([*scope, *rows[0], *own] for own in owns for scope in regions)
    yield from owns
    yield from ([*scope, *own] for own in owns for scope in others)
    yield from ([*own, VISIBLE] for own in owns)
