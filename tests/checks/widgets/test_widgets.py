"""Each contract on a faulty page and on its correct twin, and the rule of its generated test."""

import re

import pytest

from tests.checks.widgets.kit import Bench, boats
from tests.site_kit import Site

SEARCH = ("Search boats=Narwhal", "Search boats!")
LOWER = ("Search boats=", "Search boats=narwhal", "Search boats!")
# The fault, the markups to show it in, its steps, and what the finding says.
WHOLE = [
    ("sort-as-text", "table divs", ["Fee"], r"orders its numbers as text.*(\$1,250.50|1\.250,50)"),
    ("sort-as-text", "grid divs", ["Built"], "orders its dates as text"),
    ("sort-as-text", "cards", ["Sort by=Price: low to high"], "numbers as text"),
    ("sort-other-column", "divs table", ["Name"], "does not put it in order"),
    ("sort-one-way", "grid divs", ["Fee", "Fee"], "the other way"),
    ("sort-drops", "table grid", ["Name"], 'had 9 rows before.* 8 .*"Albatross"'),
    ("filter-loose", "table", ["Status=Active"], '2 of 7 rows say "Inactive"'),
    ("filter-loose", "cards divs", ["Active"], '2 of 7 rows say "Inactive"'),
    ("filter-ignored", "table", ["Status=Moored"], "rows that do not match"),
    ("filter-drops", "grid cards", ["Active"], 'hides rows that match it.*"Osprey"'),
    ("clear-keeps", "table", ["Status=Active", "Clear filters"], "had 9 rows, and now has 5"),
    ("clear-keeps", "divs cards", ["Active", "All"], "had 9 rows, and now has 5"),
    ("search-misses", "cards table", SEARCH, 'Searching for "Narwhal" does not find'),
    ("search-case", "grid divs", [*SEARCH, *LOWER], 'A search for "Narwhal" finds it'),
    ("search-ignored", "divs table", ["Search boats=zqxjvkwq", "Search boats!"], "all 9 remain"),
    ("count-off", "cards grid", [], '"10 results" stands by a list of 9'),
    ("count-stale", "table", ["Status=Active"], '"9 results" stands by a list of 5'),
    ("badge-off", "grid cards", ["Moored"], r'"Moored \(3\)" leads to a list of 2'),
    ("total-short", "table", [], r"\$16,394.50 is not the sum of its rows, 16447.50"),
    ("tab-same", "divs table", ["Tides", "Contact"], '"Contact" shows the same panel as "Rules"'),
    ("row-next", "cards", ["View"], "opens the record of another row.*Marlin"),
    ("row-by-place", "grid table", ["Name", "Albatross"], "another row.*Osprey"),
    ("export-short", "table cards", ["Export CSV"], 'exports 8 of the 9 rows.*Missing: "Tern"'),
    ("export-unquoted", "grid table", ["Export CSV"], "more fields than the file has columns"),
    ("export-swapped", "divs table", ["Export CSV"], 'values of "Owner" under "Name"'),
    ("stays-locked", "table", ["Marlin", "Close"], "cannot be scrolled"),
    ("back-stale", "grid divs", ["Marlin", "<"], "changes the address, but not the page"),
]
PAGED = [
    ("page-repeats", "table cards", ["Next"], "shows rows again.*Gannet"),
    ("page-skips", "grid cards", ["Next", "Next"], r"10 \+ 10 \+ 2 = 22"),
    ("last-page-lost", "divs", ["Weiter"], r"has 23 rows, but its pages have 10 \+ 10"),
    ("page-forgets-filter", "table", ["Status=Active", "Next"], "on the next page"),
    ("filter-keeps-page", "grid cards", ["Next", "Moored"], "hides rows that match it"),
    ("sort-one-page", "table grid", ["Fee", "Next"], "does not carry on to the next page"),
    ("export-one-page", "cards table", ["Export CSV"], "exports 10 of the 23 rows"),
]
CASES = [(*case, paged) for paged, cases in ((False, WHOLE), (True, PAGED)) for case in cases]


async def failures(site: Site, bench: Bench, markups: slice) -> list[str]:
    wrong = []
    for fault, named, steps, pattern, paged in CASES:
        for markup in named.split()[markups]:
            case = f"{fault} in {markup}"
            site.routes["/"] = boats(markup, fault, paged=paged)
            await bench.follow(site.url, steps)
            said = [f"{each.title} {each.detail}" for each in bench.findings]
            if len({each.id for each in bench.findings}) != 1 or not re.search(pattern, said[-1]):
                wrong.append(f"{case}: {said or bench.symptoms}")
                continue
            test = bench.findings[-1].expectation
            await bench.follow(site.url, steps, test)
            if not bench.complaint:
                wrong.append(f"{case}: {test} passes on the faulty page")
            site.routes["/"] = boats(markup, paged=paged)
            await bench.follow(site.url, steps, test)
            if bench.complaint or bench.symptoms:
                wrong.append(f"{case}, once fixed: {bench.complaint} {bench.symptoms}")
    return wrong


@pytest.mark.parametrize(
    "markups", [slice(1), pytest.param(slice(1, None), marks=pytest.mark.slow)], ids=["one", "more"]
)
async def test_a_broken_contract_is_found_and_its_rule_fails_until_it_is_fixed(
    serve, visit, markups
):
    site = serve({"/": boats("table")})
    assert "\n".join(await failures(site, Bench(await visit(site)), markups)) == ""


@pytest.mark.slow
async def test_the_trials_find_nothing_on_a_correct_page(serve, visit):
    site = serve({"/": boats("table")})
    bench = Bench(await visit(site))
    for markup, paged in (("table", True), ("grid", False), ("divs", True), ("cards", False)):
        site.routes["/"] = boats(markup, paged=paged)
        assert await bench.try_all(site.url) == [], markup
