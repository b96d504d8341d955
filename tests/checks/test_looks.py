"""Leaked program text, broken images, layout, and screens that are blank or show an error."""

from tests.checks.bench import Case, titles

LONG = "Delivery is on the first working day after the harbour office has cleared the cargo"
NAV = "<a href=/a>Fleet</a> <a href=/b>Crew</a> <a href=/c>Fuel</a>"
SIDE = f"<div style='position:fixed;left:0;top:0;width:200px;height:100vh'>{NAV}</div>"
FIELDS = "".join(f"<label>Part {n} <input style=width:400px></label>" for n in "ABCD")


def table(*cells: str, head: str = "Total") -> str:
    rows = "".join(f"<tr><td>Order {n}<td>{cell}" for n, cell in enumerate(cells))
    return f"<table><thead><tr><th>Name<th>{head}<tbody>{rows}</table>"


def text(html: str, faulty: str, correct: str = "Ada") -> Case:
    return Case("bad-text", f"<h1>Orders</h1>{html}", faulty, correct)


def layout(html: str, faulty: str, correct: str = "", *steps: str) -> Case:
    return Case("layout", f"<h1>Orders</h1>{html}", faulty, correct, steps)


TEXTS = {
    "greeting": text("<header>Welcome back, <b>@@</b></header>", "undefined"),
    "column": text(table("$4", "$@@", "$@@"), "NaN", "5"),
    "term": text("<dl><dt>Ship to<dd>@@</dl>", "[object Object]"),
    "date": text("<div class=card><span>Due @@</span></div>", "Invalid Date", "1 May"),
    "key": text("<button>@@</button>", "orders.actions.export", "Export"),
    "template": text("<p>Hello @@, you have mail.", "{{ user.name }}"),
    "field": text("<label>City <input value=@@></label>", "undefined"),
    "markup": text("<p>Smith @@ Sons", "&amp;amp;", "&amp;"),
    "encoding": text("<p>Caf@@ Nord", "Ã©", "é"),
    "image": Case("broken-image", "<p>Boat <img alt=Boat src=@@>", "/gone/boat.png", "/dot.svg"),
}
LAYOUTS = {
    "fields": layout(
        f"<div style=overflow:hidden><div style='display:flex;@@'>{FIELDS}</div></div>",
        "",
        "flex-wrap:wrap",
    ),
    "label": layout(
        "<button style='white-space:nowrap;overflow:hidden;@@'>Download the invoice</button>",
        "width:70px",
    ),
    "lines": layout(f"<p style='width:200px;overflow:hidden;@@'>{LONG}</p>", "height:28px"),
    "dialog": layout(
        "<button onclick='tall.hidden = false'>Terms</button>"
        "<div id=tall hidden role=dialog style='position:fixed;top:40px;background:white;@@'>"
        "<p style=height:900px>Terms</p><button>Close</button></div>",
        "",
        "max-height:80vh;overflow:auto",
        "Terms",
    ),
    "cells": layout(
        "<div style=display:flex><div style='white-space:nowrap;@@'>Northern Shipping Company</div>"
        "<div>Hamburg, Germany</div></div>",
        "width:80px",
    ),
    "placed": layout(
        "<div style=position:relative><h3 style=margin:0>Quarterly revenue</h3>"
        "<span style='@@;left:30px;top:2px'>Updated today</span></div>",
        "position:absolute",
        "position:static",
    ),
    "under a bar": layout(
        f"<div style='@@;top:0;left:0;width:100%;height:70px;background:#ccc'>{NAV}</div>",
        "position:fixed",
        "position:static",
    ),
    "wide": layout("<section style='@@'>Forecast</section>", "width:1700px"),
    "wide table": layout("<style>table {@@}</style>" + table("$4", "$5"), "min-width:1900px"),
}
SCREENS = {
    "blank beside a sidebar": Case(
        "blank-page", f"<div id=app>{SIDE}<div class=view>@@</div></div>", "", "No boats yet."
    ),
    "blank below a bar": Case(
        "blank-page", f"<nav>{NAV}</nav><div id=view>@@</div><footer>© H</footer>", "", "<p>Fleet"
    ),
    "error in a div": Case(
        "error-screen",
        "<div><span>Harbour</span> <span>Signed in as Ada</span></div>"
        "<div><div>@@</div><div>Try again later</div></div>",
        "Something went wrong",
        "The office is closed",
    ),
    "error in Italian": Case(
        "error-screen", "<main><h2>@@</h2></main>", "Si è verificato un errore", "Nessun ordine"
    ),
    "traceback": Case(
        "error-screen",
        f"<nav>{NAV}</nav><h1>Fleet</h1><pre>@@</pre>",
        'Traceback (most recent call last):\n  File "app.py", line 3\nKeyError: 7',
        "7 boats",
    ),
}
SLIDES = "".join(f"<div style='flex:0 0 300px'>Offer {n} <button>See</button></div>" for n in "ABC")
HOURS = "".join(f"<div style='position:absolute;left:{n * 58}px'>1{n}:00</div>" for n in range(6))
LOOK_ALIKES = f"""<h1>Harbour</h1>
  <div style='position:relative;width:300px;height:24px;overflow:hidden'>{HOURS}</div>
  <a href=#main style='position:absolute;left:-9999px'>Skip to content</a>
  <span style='position:absolute;width:1px;height:1px;overflow:hidden'>{LONG}</span>
  {table("Nan Goldin", "Null Island", "NaN Labs", "notes.final.pdf", "order.created", head="Who")}
  <p>Write <code>{{{{ name }}}}</code> for the name. A missing one shows as undefined, and a sum of
  such values as NaN, until the import has been run again.</p>
  <p>Contracts are null and void after 50%s of the term.</p><p>example.com</p><p>Undefined</p>
  <div style=font-family:monospace>12:00 total=NaN user=undefined</div>
  <ul><li>TypeError: x is undefined<li>Fixed: dates showed "Invalid Date"</ul>
  <div style='width:90px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis'>{LONG}</div>
  <div style='width:90px;overflow:hidden;display:-webkit-box;-webkit-box-orient:vertical;
    -webkit-line-clamp:2'>{LONG}</div>
  <div style='width:200px;height:30px;overflow:auto'>{LONG}</div>
  <div style=overflow:hidden><div style='overflow-x:auto;display:flex'>{FIELDS}</div></div>
  <div style='width:200px;height:28px;overflow:hidden'>{LONG}</div><button>Show more</button>
  <div style='width:200px;height:48px;overflow:hidden;position:relative'>{LONG}
    <button style='position:absolute;bottom:0'>View full message</button></div>
  <div style='height:0;overflow:hidden'>{LONG}</div><details><summary>Why</summary>{LONG}</details>
  <div style='width:300px;overflow:hidden'><div style=display:flex>{SLIDES}</div></div>
  <div style='position:fixed;right:0;top:0;width:300px;translate:100%'><button>Shut</button></div>
  <div style=position:relative>{LONG}
    <div style='position:absolute;top:0;background:white' role=tooltip>It may be later</div></div>
  <h2 style='line-height:1;width:200px'>{LONG}</h2><img alt='' src=/dot.svg>"""


async def test_leaked_text_and_broken_images(bench):
    assert await bench.try_all(TEXTS) == []


async def test_layout(bench):
    assert await bench.try_all(LAYOUTS) == []


async def test_blank_and_error_screens(bench):
    assert await bench.try_all(SCREENS) == []


async def test_what_only_looks_wrong_is_no_finding(bench):
    assert titles(await bench.judge(LOOK_ALIKES)) == []
    assert titles(bench.leads) == ['bad-text: The page shows "NaN" under "Who"']
    for html in (
        "<h1>Email templates</h1><p>Hello {{ name }}, your boat is ready.",
        "<h1>Job log</h1><p>Last night</p><div>Internal Server Error</div>",
        "<h1>Alerts</h1><ul><li>Something went wrong<li>Bad gateway</ul>",
        "<h1>Today</h1><div><b>3</b><div>Error</div></div>",
        f"<nav>{NAV}</nav>",
        "<table><tr>" + "<td>Northern_Shipping" * 14 + "</table>",
    ):
        assert titles(await bench.judge(html)) == [], html


async def test_one_cause_has_one_id_on_every_route_and_record(bench):
    html = "<header><span class=user>Hi undefined</span></header><h1>{0}</h1><p>{0} owes $NaN"
    ids = [
        [each.id for each in await bench.judge(html.format(name), path=path)]
        for name, path in (("Ada", "/crew/1"), ("Grace", "/crew/2"), ("Fuel", "/fuel"))
    ]
    assert ids[0] == ids[1]
    assert (ids[2][0], ids[2][1] != ids[0][1]) == (ids[0][0], True)
