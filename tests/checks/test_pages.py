"""Every fixture page: the files of `pages/`, and those that `widgets/` builds.

A page that is new or changed is recorded once. After a change of what the browser observes:

    RECORD_TRACES=1 python3 scripts/check tests/checks/test_pages.py
"""

import os
from pathlib import Path

import pytest

from tests.checks import fixture_pages
from tests.checks.fixture_pages import (
    TRACES,
    FixturePage,
    assert_alike_in_a_browser,
    findings_in,
    open_recorder,
    path_of_traces,
    read_page,
    read_traces,
)
from tests.checks.widgets import broken_contracts, look_alikes, second_reasons

FILES = [read_page(path) for path in sorted(Path(__file__).with_name("pages").glob("*.html"))]
# The other markups of a contract need the same page scripts and rules as some of these.
IN_A_BROWSER = [*FILES, *look_alikes.PAGES, *second_reasons.PAGES, *broken_contracts.IN_ONE_MARKUP]
PAGES = [*IN_A_BROWSER, *broken_contracts.IN_OTHER_MARKUPS]


@pytest.mark.parametrize("page", PAGES, ids=str)
async def test_the_fault_is_one_finding_and_the_look_alike_has_none(page):
    await fixture_pages.assert_judged_rightly(page, anew=bool(os.environ.get("RECORD_TRACES")))


@pytest.fixture(scope="module")
async def widgets_recorder():
    """One tab for the pages of widgets. The others test what a tab learns of an app's timers."""
    async with open_recorder() as recorder:
        yield recorder


@pytest.mark.slow
@pytest.mark.parametrize("page", IN_A_BROWSER, ids=str)
async def test_a_browser_shows_the_same_and_the_generated_test_tells_the_pages_apart(
    page, widgets_recorder
):
    stored = read_traces(page)
    assert stored, "Run the quick tests first, which record this page."
    await assert_alike_in_a_browser(page, stored, widgets_recorder if page.widgets_only else None)


def test_each_trace_has_one_page():
    paths = list(map(path_of_traces, PAGES))
    assert len(set(paths)) == len(paths)
    assert set(TRACES.iterdir()) - set(paths) == set()


async def test_one_cause_has_one_id_on_every_route_and_record():
    html = "<header><span class=user>Hi undefined</span></header><h1>{0}</h1><p>{0} owes $NaN"
    ids = []
    async with open_recorder() as recorder:
        for name, path in (("Ada", "/crew/1"), ("Grace", "/crew/2"), ("Fuel", "/fuel")):
            page = FixturePage(name, {"faulty": (fixture_pages.HEAD + html.format(name),)})
            trace = await recorder.record(page, "faulty", path=path)
            ids.append([each.id for each in findings_in(trace)])
    assert ids[0] == ids[1]
    assert (ids[2][0], ids[2][1] != ids[0][1]) == (ids[0][0], True)
