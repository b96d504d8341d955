"""Correct pages that look like broken contracts, beside the least change that does break them."""

from tests.checks.fixture_pages import FixturePage
from tests.site_kit import page

NAMES = ["Osprey", "Marlin", "Albatross", "Puffin", "Kestrel", "Dolphin", "Narwhal"]


def table(headings: str, rows, footer: str = "", mark: str = "") -> str:
    head = "".join(
        f"<th {mark * (not i)}><a href='?then'>{name}</a>"
        for i, name in enumerate(headings.split())
    )
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table><thead><tr>{head}<tbody>{body}<tfoot>{footer}</table>"


def sort(heading: str, cells: str, first: int = 3):
    rows = list(zip(cells.split("|"), NAMES, strict=False))
    before = table(f"{heading} Boat", [rows[first], *reversed(rows[:first] + rows[first + 1 :])])
    return before, table(f"{heading} Boat", rows, mark="aria-sort=ascending"), [heading]


def narrowed(statuses: str, chosen: str, kept: list[int]):
    rows = list(zip(NAMES, statuses.split(), strict=False))
    bar = "".join(
        f"<a href='?then'>{name}</a> " for name in ["All", *dict.fromkeys(statuses.split())]
    )
    pages = (rows, [rows[i] for i in kept])
    return *(f"<p>{bar}</p>{table('Boat State', each)}" for each in pages), [chosen]


def bill(*lines: str, markup: str = "<div><span>{}</span> <span>{}</span></div>", rope="$30.00"):
    items = [
        ("Rope", 3, "$10.00", rope),
        ("Flag", 1, "$20.00", "$20.00"),
        ("Oar", 2, "$25.00", "$50.00"),
    ]
    summary = "".join(markup.format(*line.split("|")) for line in lines)
    if markup.startswith("<tr"):
        return table("Item Qty Price Amount", items, summary), "", []
    return table("Item Qty Price Amount", items) + f"<div>{summary}</div>", "", []


def summed(cells: str, total: str, more: str = ""):
    rows = [(name, *cell.split(";")) for name, cell in zip(NAMES, cells.split("|"), strict=False)]
    return (
        table(
            "Boat Fee State", [(*row, "Paid")[:3] for row in rows], f"<tr><td>Total<td>{total}<td>"
        )
        + more,
        "",
        [],
    )


def tabbed(*panels: tuple[str, str]):
    def bar(chosen: int) -> str:
        tabs = "".join(
            f"<a role=tab href='?then' aria-selected={str(i == chosen).lower()}>{name}</a> "
            for i, (name, _) in enumerate(panels)
        )
        return f"<div role=tablist>{tabs}</div><div role=tabpanel>{panels[chosen][1]}</div>"

    return bar(0), bar(1), [panels[1][0]]


def numbered(first, second):
    pages = [[(f"B-{n}", f"Boat {n * 7 % 31}") for n in run] for run in (first, second)]
    return *(table("Ref Boat", each) + "<a href='?then'>Next</a>" for each in pages), ["Next"]


def searched(prompt: str, text: str, kept: list[int]):
    form = f"<form><input type=search name=then placeholder='{prompt}'></form>"
    rows = [(name, f"Pier {name[::-1]}") for name in NAMES]
    pages = (form + table("Name Berth", each) for each in (rows, [rows[i] for i in kept]))
    return *pages, [f"{prompt}={text}", f"{prompt}!"]


def sent_along():
    form = """<form><input type=search name=q aria-label=Search>
        <select name=then aria-label=State onchange="form.submit()">
        <option>All<option>Moored<option>Sold</select></form>"""
    rows = list(zip(NAMES, ["Moored", "Sold", "Moored"], strict=False))
    pages = (form + table("Boat State", each) for each in (rows, rows[:1]))
    return *pages, ["Search=Osprey", "State=Moored"]


FLEET = table("Boat State", [(name, "Open") for name in NAMES])
FILTERS = "".join(
    "<ul>" + "".join(f"<li><a href='?then'>{name}</a>" for name in names) + "</ul>"
    for names in (("All", "North", "South"), ("All", "Sold", "Moored"))
)
IN_ROWS, IN_TERMS = "<tr><td colspan=3>{}<td>{}", "<dl><dt>{}<dd>{}</dl>"
# The page, the page after its steps, the steps; and what is found, if anything.
CASES = {
    "a ranked column": (sort("Priority", "Low|Low|Medium|High|High|Urgent"), None),
    "a rank out of order": (sort("Priority", "Low|High|Medium|Low|High|Urgent"), "not put it in"),
    "sizes": (sort("Size", "900 B|2 kB|14 kB|1.5 MB|3 GB"), None),
    "sizes as text": (sort("Size", "1.5 MB|14 kB|2 kB|3 GB|900 B"), "numbers as text"),
    "Swiss figures": (sort("Fee", "CHF 9.50|CHF 80.00|CHF 1'200.00|CHF 10'000.00"), None),
    "debts and blanks": (sort("Fee", "($40)|-$3|$0|$12|—"), None),
    "days first": (sort("Due", "30/01/2024|02/03/2024|01/04/2024|15/04/2024"), None),
    "hours in words": (
        sort(
            "Due",
            "Sept. 9, 2023, 9 a.m.|Oct. 1, 2023, noon|Oct. 1, 2023, 3 p.m.|April 2, 2024, midnight",
        ),
        None,
    ),
    "surnames": (sort("Name", "Zoe Abara|Al Lund|Mo Moss|Bo Quinn|Cy Reyes|Ann Tran"), None),
    "Swedish names": (sort("Name", "Anna|bo|Cleo|Zelda|Åsa|Örjan"), None),
    "versions": (sort("Release", "1.2.0|1.9.1|1.10.0|2.0.0|10.0.1"), None),
    "a pinned row": (sort("Fee", "$500|$7|$20|$100|$900", first=0), None),
    "an umbrella": (narrowed("Paid Unpaid Overdue Paid Unpaid", "Unpaid", [1, 2, 4]), None),
    "a filter's pinned row": (narrowed("Sold Moored Sailing Moored", "Moored", [0, 1, 3]), None),
    "a stray": (narrowed("Sold Moored Sailing Moored", "Moored", [1, 2, 3]), "do not match"),
    "a list of filters": ((FILTERS, FILTERS + " ", ["Sold"]), None),
    "text not yet sent": (sent_along(), None),
    "an empty range": ((f"{table('Boat Fee', [])}<p>0–0 of 0</p>", "", []), None),
    "a fuzzy search": (searched("Search", "Marlin", [1, 3, 5]), None),
    "a column not searched": (searched("Search by berth", "Marlin", []), None),
    "a column searched": (searched("Search by name", "Marlin", []), "does not find"),
    "tax and discount": (
        bill("Subtotal|$100.00", "Discount|-$10.00", "Tax (8%)|$7.20", "Total|$97.20"),
        None,
    ),
    "tax included": (bill("Subtotal|$100.00", "VAT|$16.67", "Total|$100.00", markup=IN_ROWS), None),
    "no subtotal": (bill("Shipping|$5.00", "Total|$105.00", markup=IN_TERMS), None),
    "a share off": (bill("Subtotal|$100.00", "Discount|10%", "Total|$90.00"), None),
    "a discount added": (bill("Subtotal|$100.00", "Discount|-$10.00", "Total|$110.00"), "90.00"),
    "a wrong bill": (
        bill("Subtotal|$100.00", "Tax|$8.00", "Total|$116.00", markup=IN_ROWS),
        "108.00",
    ),
    "a wrong subtotal": (bill("Subtotal|$50.00", "Total|$50.00", markup=IN_TERMS), "100.00"),
    "a wrong line": (bill(rope="$10.00"), r"3 × \$10.00 is 30.00"),
    "rounding": (summed("$1.33|$1.33|$1.33", "$4.00"), None),
    "commas": (summed("1.200,50 €|99,50 €|700,00 €", "2.000,00 €"), None),
    "commas wrong": (summed("1.200,50 €|99,50 €|700,00 €", "1.300,00 €"), "2000.00"),
    "a cancelled row": (summed("$10|$20;Cancelled|$40", "$50"), None),
    "tax untold": (summed("$10|$20|$70", "$119", "<p>The total includes VAT."), None),
    "of all pages": (summed("$10|$20|$70", "$950", "<a href='?then'>Next</a>"), None),
    "a preview": ((f"<h2>Boats (42)</h2>{FLEET}<a href='?then'>View all</a>", "", []), None),
    "another count": ((f"<p>3 berths</p><p>2 of 7 selected</p>{FLEET}", "", []), None),
    "a heading's count": ((f"<h2>Boats (6)</h2>{FLEET}", "", []), "a list of 7"),
    "an empty state": ((f"<p>0 results</p>{table('Boat', [['Nothing here']])}", "", []), None),
    "empty tabs": (tabbed(("Notes", "Nothing here yet."), ("Files", "Nothing here yet.")), None),
    "tabs that filter": (tabbed(("All", FLEET), ("Open", FLEET)), None),
    "swapped tabs": (tabbed(("Crew", "<h2>Log</h2>Calm"), ("Log", "<h2>Crew</h2>Ada")), "headed"),
    "a tab's count": (tabbed(("Notes", "Calm seas"), ("Fleet (4)", FLEET)), "a list of 7"),
    "unread": (tabbed(("Notes", "Calm seas"), ("Inbox (4)", FLEET)), None),
    "gaps all along": (numbered([1, 2, 4, 5, 6, 7], [9, 10, 12]), None),
    "a gap at the turn": (numbered(range(1, 9), range(10, 15)), 'ends with "B-8"'),
    "a figure of a kind": (("<a href='/to?then'>3 late rows</a>", FLEET, ["3 late"]), None),
    "a numbered name": (("<a href='/to?then'>Harbour 3</a>", FLEET, ["Harbour 3"]), None),
    "a link's count": (("<a href='/to?then'>3 rows</a>", FLEET, ["3 rows"]), "a list of 7"),
}


def fixture_page(
    name: str, first: str, then: str, steps: list[str], says: str | None
) -> FixturePage:
    html = tuple(page(each.replace("?then", "?then=1")) for each in (first, then))
    version, kind = ("faulty", "wrong-behavior") if says else ("correct", "")
    return FixturePage(
        f"widgets {name}", {version: html}, tuple(steps), kind, says or "", widgets_only=True
    )


PAGES = [fixture_page(name, *parts, says) for name, (parts, says) in CASES.items()]
