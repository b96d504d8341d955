"""Makes a write, and holds the pages that the app then shows against fresh loads in another tab."""

import contextlib
from dataclasses import dataclass

from pydantic import JsonValue

from agent_test.browser.overload import load_factor
from agent_test.browser.scripts import read_script
from agent_test.browser.tab import Tab
from agent_test.checks.journeys.after_write import check_freshness, shows_a_change
from agent_test.engine.site import Interrupted
from agent_test.model.findings import Expectation
from agent_test.model.page import Snapshot
from agent_test.model.patterns import same_page
from agent_test.model.steps import Step, Steps, navigate
from agent_test.sweep.evidence import side_by_side
from agent_test.sweep.journeys.itinerary import Look, click, go_back
from agent_test.sweep.journeys.traveller import Traveller
from agent_test.sweep.writes.approach import Approach
from agent_test.sweep.writes.write_tab import WriteNotTried, WriteResponse, WriteTab

FRESH_RULE = "same-after-reload"
_MAX_TABS = 2
_MORE_LOADS = 2  # what they disagree on changes by itself


@dataclass(frozen=True)
class _View:
    """One that the write may bear on."""

    name: str
    direct: Steps
    before: Snapshot


async def write_and_look_around(write_tab: WriteTab, approach: Approach) -> WriteResponse:
    """The tab may be on another page afterwards, and its steps do not say so."""
    async with write_tab.other_tab() as other:
        shown = [each for each in write_tab.pages if each.document == write_tab.page.document]
        tabs = await _other_tabs(write_tab, approach, other)
        answer = await write_tab.write(approach.last)
        if answer.accepted and shown and write_tab.page.document == shown[0].document:
            steps = list(write_tab.steps)
            with contextlib.suppress(WriteNotTried, Interrupted):
                await _look_around(write_tab, approach, shown, tabs, other)
            write_tab.steps = steps
    return answer


async def _other_tabs(write_tab: WriteTab, approach: Approach, other: Tab) -> list[_View]:
    behind = next((each for each in write_tab.pages[::-1] if not each.overlays), Snapshot())
    tabs = [c for c in behind.controls if c.role == "tab" and not (c.on or c.disabled or c.href)]
    views = []
    for tab in tabs[:_MAX_TABS]:
        direct = (approach.view[0], click(tab))
        if before := await _fresh(direct, write_tab, other):
            views.append(_View(f'the tab "{tab.name}"', direct, before))
    return views


async def _look_around(
    write_tab: WriteTab, approach: Approach, shown: list[Snapshot], tabs: list[_View], other: Tab
) -> None:
    """`shown` is what this document has shown before the write, which it may remember."""
    start, live = shown[0], write_tab.page
    here = [each for each in shown if same_page(each.url, live.url) and not each.overlays]
    if here:
        direct = approach.view if same_page(live.url, shown[-1].url) else (navigate(live.url),)
        await _compare(_View("the page", direct, here[-1]), write_tab, other)
    for view in tabs if same_page(live.url, shown[-1].url) else ():
        await write_tab.follow(view.direct[1:])
        await _compare(view, write_tab, other)
    if not same_page(start.url, write_tab.page.url):
        look = Look(write_tab.site, [write_tab.page])
        for step in go_back(look, start, by_link=True):
            assert isinstance(step, Step)
            look.pages.append(await write_tab.follow([step]))
        await _compare(_View("the page before", (navigate(start.url),), start), write_tab, other)


async def _fresh(direct: Steps, write_tab: WriteTab, other: Tab) -> Snapshot | None:
    replay = await Traveller(other, write_tab.site).play(direct)
    return None if replay.obstacle else replay.observations[-1].after


async def _compare(view: _View, write_tab: WriteTab, other: Tab) -> None:
    if write_tab.stale or (first := await _fresh(view.direct, write_tab, other)) is None:
        return
    write_tab.has_shown_a_change |= shows_a_change(view.before, first)
    if not check_freshness(view.before, write_tab.page, [first], view.name):
        return
    live = await write_tab.follow([Step(action="wait", value=f"{2 * load_factor():.1f}")])
    later = [await _fresh(view.direct, write_tab, other) for _ in range(_MORE_LOADS)]
    if stale := check_freshness(view.before, live, [first, *filter(None, later)], view.name):
        part = stale.piece.row.rpartition(" > ")[0] or stale.piece.css
        await write_tab.tab.evaluate(read_script("mark"), [part])
        pictures = await other.picture(), await write_tab.tab.picture()
        picture = side_by_side(*pictures, ("After a reload", "After the write"))
        given: dict[str, JsonValue] = {"css": part, "noted_before_step": len(write_tab.steps)}
        write_tab.steps += view.direct
        write_tab.stale = (
            write_tab.finding_for(stale.fault, Expectation(rule=FRESH_RULE, given=given), picture),
            stale.fault.sure,
        )
