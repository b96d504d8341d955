"""A list of boats that breaks one contract, and its correct twin, in four kinds of markup."""

import json
from pathlib import Path

from tests.checks.fixture_pages import FixturePage
from tests.planted import bare

_STYLE = """.line { display: grid; grid-template-columns: repeat(6, 1fr) }
.cards { display: grid; grid-template-columns: repeat(5, 1fr) } article > * { margin: 0 }"""


def boats(markup: str, *faults: str, paged: bool = False) -> str:
    setup = {"markup": markup, "faults": faults, "paged": paged, "german": markup == "divs"}
    source = (Path(__file__).parent / "boats.js").read_text(encoding="utf-8")
    return bare("", f"const SETUP = {json.dumps(setup)};\n{source}", _STYLE)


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
    ("back-stale", "grid divs", ["Marlin", "(back)"], "changes the address, but not the page"),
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


def _pages(markups: slice) -> list[FixturePage]:
    return [
        FixturePage(
            " ".join(["boats", fault, "in", markup, *steps[:1]]),
            {
                "faulty": (boats(markup, fault, paged=paged),),
                "correct": (boats(markup, paged=paged),),
            },
            tuple(steps),
            "wrong-behavior",
            says,
            leads=(),
            widgets_only=True,
        )
        for paged, cases in ((False, WHOLE), (True, PAGED))
        for fault, named, steps, says in cases
        for markup in named.split()[markups]
    ]


IN_ONE_MARKUP, IN_OTHER_MARKUPS = _pages(slice(1)), _pages(slice(1, None))
