"""Pages on which a first reading of a control is wrong, beside those on which it is borne out."""

import json

from tests.checks.fixture_pages import FixturePage
from tests.checks.widgets.look_alikes import FLEET, NAMES, fixture_page, narrowed, sort, table
from tests.site_kit import page

STATES = ["Open", "Closed", "Open", "Open", "Closed", "Open", "Closed"]
FEES = [120, 9, 1000, 35, 70, 410, 88]
BOATS = [[name, state, f"${fee}"] for name, state, fee in zip(NAMES, STATES, FEES, strict=True)]
_SCRIPT = """const fee = (row) => +row[2].slice(1), byText = (i) => (a, b) => a[i] > b[i] ? 1 : -1;
const draw = (rows) => { list.innerHTML = rows.map((row) => ROW(row)).join('') }; draw(fleet)"""
_IN_A_TABLE = "const ROW = (row) => `<tr><td>${row.join('<td>')}`;"
_IN_CARDS = "const ROW = ([a, ...b]) => `<article><h3>${a}</h3><p>${b.join('<p>')}</article>`;"


def boats(bar: str, *, cards: bool = False, heading: str = "Fee", rows=BOATS) -> str:
    """A list that the handlers in `bar` can `draw` from `fleet`."""
    head = f"<thead><tr><th>Name<th>State<th>{heading}"
    holder = "<div id=list class=cards></div>" if cards else f"<table>{head}<tbody id=list></table>"
    script = f"const fleet = {json.dumps(rows)};{_IN_CARDS if cards else _IN_A_TABLE}{_SCRIPT}"
    return page(f"<div>{bar}</div>{holder}", script)


def twins(name: str, html: str, faulty: str, correct: str, steps: list[str], says: str):
    versions = {"faulty": (html.replace("@@", faulty),), "correct": (html.replace("@@", correct),)}
    return FixturePage(
        f"reasons {name}", versions, tuple(steps), "wrong-behavior", says, widgets_only=True
    )


def clean(name: str, html: str, steps: list[str]) -> FixturePage:
    return FixturePage(f"reasons {name}", {"correct": (html,)}, tuple(steps), widgets_only=True)


def box(label: str, **more) -> str:
    handler = "draw(fleet.filter((row) => !checked || @@))"
    return boats(f'<label><input type=checkbox onchange="{handler}"> {label}</label>', **more)


def plain_table(headings: str, rows) -> str:
    return table(headings, rows).replace("<a href='?then'>", "").replace("</a>", "")


def branches(*parts: list[str]) -> tuple[str, str, list[str]]:
    tables = (plain_table("Branch Owner", [(each, "Ann") for each in part]) for part in parts)
    target = "".join(f"<h2>Branches</h2>{each}" for each in tables)
    return "<a href='/to?then'>3 Branches</a>", target, ["3 Branches"]


def history(label: str, *numbers: int) -> tuple[str, str, list[str]]:
    rows = [(str(each), name) for each, name in zip(numbers, NAMES, strict=False)]
    menu = "<div><a class=selected href=/>Wiki</a> <a href=/news>News</a></div>"
    target = f"{menu}<h1>History</h1>{plain_table('# Author', rows)}"
    return f"<a href='/to?then'>{label}</a>", target, [label]


def export(address: str, rows) -> str:
    text = "\\n".join(map(",".join, [["Name", "State", "Fee"], *rows]))
    file = f"new Blob(['{text}'], {{type: 'text/csv'}})"
    link = f"{{href: window.URL.createObjectURL({file}), download: 'boats.csv'}}"
    save = f"Object.assign(document.createElement('a'), {link}).click()"
    button = f"<button onclick=\"fetch('{address}').then(() => {save})\">Export CSV</button>"
    return boats(f"{button}<p>8–14 of 21</p>")


_AS_TEXT, _BY_FEE = "byText(2)", "(a, b) => fee(a) - fee(b)"
_SORTED = "draw(fleet.toSorted(@@))"
_MARKED = f"className = 'active'; {_SORTED}"
_SEARCH = """<input type=search placeholder="Search boats"
    oninput="draw(fleet.filter((row) => row[0].slice(3).@@.includes(value)))">"""
_NUMBERED = [[f"{i}. Red {row[0]}", *row[1:]] for i, row in enumerate(BOATS, 1)]
_DETAILS = """<div id=list class=cards></div><script>for (const name of %s) {
  list.insertAdjacentHTML('beforeend', `<article style=cursor:pointer><h3>${name}</h3>
    <p>Pier ${name.length} of ${name[0]}</p></article>`);
  list.lastChild.onclick = ({currentTarget: row}) => row.insertAdjacentHTML('beforeend',
    '<div><h3>Particulars</h3><p>Home port</p><p>Last survey</p></div>');
}</script>"""
_ACCORDION = "".join(
    f"<details><summary><b>{name}</b> <i>{FEES[i]} berths</i></summary><h3>{NAMES[i + 1]}</h3>"
    f"<p>{FEES[i + 1]} berths</details>"
    for i, name in enumerate(NAMES[:4])
)
_LEGEND = """<button onclick="help.showModal()">Help</button><dialog id=help><p>
    <a href=#all>All</a> <a href=#a onclick="help.close(); draw(fleet.slice(3))">Open</a>
    <a href=#b>Closed</a></dialog>"""
_FORM = """Sort by <select><option>Name<option>Fee</select> <select title=Size
    onchange="fetch('/api/boats?sort=name&size=small'); draw(fleet.slice(3))">
    <option>Any<option>Small</select>"""
_CLEARS = """Fee <button aria-label="Clear Fee filter" onclick="draw(fleet.slice(1))"></button>"""
_TREE = narrowed("News Local Sport News Local", "News", [0, 1, 3, 4])
_OPEN_ONES = plain_table("Name State Fee", BOATS)
_SOLD = plain_table("Name Fee", [row[::2] for row in BOATS[:2]])
_COUNTED = """<form><select name=state aria-label=State onchange="chosen.textContent = value">
    <option value="">All<option>Open (4)<option>Closed (3)</select><span id=chosen></span>
    <button>Search</button></form>"""
_LEVELS = "<p>2 items</p><p>1 item</p><p>7 items</p>"

PAGES = [
    twins(
        "buttons that sort",
        boats(f'Sort by: <button>Name</button> <button onclick="{_SORTED}">Fee</button>'),
        *(_AS_TEXT, _BY_FEE, ["Fee"], "numbers as text"),
    ),
    twins(
        "buttons that bear only a column's name",
        boats(f'<button>Name</button> <button onclick="{_SORTED}">Fee</button>'),
        *(_AS_TEXT, _BY_FEE, ["Fee"], "numbers as text"),
    ),
    twins(
        "a button that does not sort",
        boats(f'<b>Sortieren:</b> <button>Name</button> <button onclick="{_MARKED}">Fee</button>'),
        *("() => 0", _BY_FEE, ["Fee"], "does not put it in order"),
    ),
    twins(
        "a select that sorts cards",
        boats(
            f'Trier par <select title=Choix onchange="{_SORTED}"><option>Nom<option>Tarif</select>',
            cards=True,
        ),
        *(_AS_TEXT, _BY_FEE, ["Choix=Tarif"], "numbers as text"),
    ),
    twins("an ignored box", box("Only open boats"), "1", "row[1] == 'Open'", ["Only"], "Closed"),
    twins(
        "an inverted box",
        box("Open only", cards=True),
        *("row[1] != 'Open'", "row[1] == 'Open'", ["Open only"], "do not match"),
    ),
    twins("a box that hides", box("Hide closed"), "1", "row[1] == 'Open'", ["Hide"], "Closed"),
    twins(
        "a box for a column of yes and no",
        box(
            "Insured only",
            heading="Insured",
            rows=[[*r[:2], "No" if i % 3 else "Yes"] for i, r in enumerate(BOATS)],
        ),
        *("row[2] == 'No'", "row[2] == 'Yes'", ["Insured"], "do not match"),
    ),
    twins(
        "a group of boxes",
        box("Closed</label><label><input type=checkbox> Open").replace("<div>", "<div>State: ", 1),
        *("1", "row[1] == 'Closed'", ["Closed"], "do not match"),
    ),
    twins(
        "a name of two words",
        boats(_SEARCH, rows=_NUMBERED),
        "toLowerCase()",
        "trim()",
        [f"Search boats{end}" for text in ("Red Puffin", "", "Red") for end in (f"={text}", "!")],
        'Searching for "Red" does not find',
    ),
    clean(
        "a search with the numbering",
        boats(_SEARCH.replace("@@", "trim()"), rows=_NUMBERED),
        ["Search boats=4. Red Puffin", "Search boats!"],
    ),
    clean("a filter after the sort's select", boats(_FORM), ["Size=Small"]),
    twins(
        "a button that only its request shows to sort",
        boats(f"<button onclick=\"fetch('/api/boats?ordering=fee'); {_SORTED}\">Fee</button>"),
        *("() => 0", _BY_FEE, ["Fee"], "does not put it in order"),
    ),
    clean("a link in a dialog", boats(_LEGEND), ["Help", "Open"]),
    clean("a heading's clear button", boats("", heading=_CLEARS), ["Clear Fee"]),
    clean("a second row unfolded", page(_DETAILS % json.dumps(NAMES)), ["Marlin", "Puffin"]),
    clean("an accordion", page(f"<p>6 results</p><div>{_ACCORDION}</div>"), ["Marlin"]),
    clean("the sizes of a tree's levels", boats(_LEVELS), []),
    clean("a counted choice that is not yet applied", boats(_COUNTED), ["State=Open (4)"]),
    clean("an export from a later page", export("/api/export?cursor=7", BOATS), ["Export CSV"]),
    clean(
        "an export of the open ones",
        export("/api/export", [r for r in BOATS if r[1] == "Open"]),
        ["Export CSV"],
    ),
]
CASES = {
    "a count of two lists": (branches(["main"], ["vat", "rounding"]), None),
    "a count of a list of several pages": (
        ("<a href='/to?then'>12 rows</a>", f"<p>24 rows</p>{FLEET}<a href=/>Next</a>", ["12 rows"]),
        "a list of 24",
    ),
    "a count of one list": (branches(["vat", "rounding"]), "a list of 2"),
    "a count that is the last number": (history("4 revisions", 4, 3, 1), "a list of 3"),
    "a count of something else": (history("4 stars", 3, 2, 1), None),
    "an age that is the last number": (history("4 days", 4, 3, 1), None),
    "a count of a kind": (
        (f"<h2>Boats (4)</h2>{_OPEN_ONES.replace('Closed', 'Laid up')}", "", []),
        None,
    ),
    "a count of a heading's lists": (
        (
            f"<h2>Boats (9)</h2>{FLEET}<h2>Sold</h2>{_SOLD}",
            "",
            [],
        ),
        None,
    ),
    "a category with children": (
        (*(each.replace("State", "Topic") for each in _TREE[:2]), _TREE[2]),
        None,
    ),
    "a sort by a hidden key": (sort("Name", "Moss|Abara|Tran|Lund|Reyes|Quinn"), None),
    "versions of two parts": (sort("Build", "1.2|1.9|1.10|1.11|2.0"), None),
}
PAGES += [fixture_page(name, *parts, says) for name, (parts, says) in CASES.items()]
