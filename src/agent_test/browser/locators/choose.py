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
from agent_test.browser.locators.probe import Matches, matcher, meant_by
from agent_test.browser.tab import Tab
from agent_test.model.queries import Hop, Query, Whereabouts
from agent_test.model.secrets.masking import Masker
from agent_test.model.steps import Locator, Step

_POINTER = ("click", "dblclick", "hover")


async def pinned(tab: Tab, step: Step) -> Step:
    """Call it before an action, and after an assertion. If nothing is found, `step` is returned."""
    locator = step.locator
    if locator is None:
        return step
    way, elements = await meant_by(tab, step)
    if not elements:
        return step
    refs = [each.ref for each in elements]
    in_page = matcher(tab, refs, parts_too=step.action in _POINTER)

    async def matches(hops: Sequence[Hop]) -> list[int]:
        return await in_page([*way, *hops])

    counts = step.assertion is not None and step.assertion.kind == "count"
    many = counts or len(elements) > 1
    as_said = guess(locator.model_copy(update={"frame": None})).hops
    if many:
        is_role = as_said[-1].by == "role" and await matches(as_said) == refs
        hops: Chain | None = as_said if is_role else [*as_said, VISIBLE]
    else:
        hops = await _single(step, locator, elements[0], matches, as_said)
    if hops is None:
        return step
    query = Query(hops=[*way, *hops], many=many, force=elements[0].is_dressed)
    query.member = locator.query.member if locator.query else ""
    return step.model_copy(update={"locator": locator.model_copy(update={"query": query})})


async def query_without(secrets: Sequence[str], tab: Tab, step: Step) -> Query:
    """The step's locator. One that would quote a secret goes by the element's place instead."""
    locator = (await pinned(tab, step)).locator
    assert locator is not None
    query = query_for(locator)
    said = " ".join(f"{hop.value} {hop.text}" for hop in query.hops)
    if Masker(secrets).text(said) == said:
        return query
    frames = [hop for hop in query.hops if hop.by == "frame"]
    return Query(hops=[*frames, Hop(by="css", value=locator.css or "")])


async def _single(
    step: Step, locator: Locator, element: Whereabouts, matches: Matches, as_said: Chain
) -> Chain | None:
    wanted = [element.ref]
    is_written = not locator.css
    # Narrowing what an assertion names by what the page holds now would change its meaning.
    if is_written and not (locator.row or locator.dialog or locator.test_id or locator.label):
        for hops in (as_said, [*as_said, VISIBLE]):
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
            places.append((len(found), [*hops, Hop(by="nth", value=str(found.index(element.ref)))]))
    if places:
        return min(places, key=lambda place: place[0])[1]
    path = [Hop(by="css", value=locator.css or "")]
    return path if locator.css and await matches(path) == wanted else None


def _scoped(locator: Locator, element: Whereabouts, owns: list[Chain]) -> Iterator[Chain]:
    """A control of a row is looked for in that row, even while there is only the one."""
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
