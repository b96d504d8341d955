"""One sweep of an app whose faults are our own doing, beside true bugs of the same kinds."""

import html
from urllib.parse import urlencode

import pytest

from tests.planted import bare
from tests.site_kit import Call, Reply, as_json, page

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing")

# It draws its own lines, and only input that comes without a key makes it throw.
EDITOR = """
let lines = ['first', 'second'];
const draw = () => ed.replaceChildren(...lines.map((text, n) =>
  Object.assign(document.createElement('pre'), {id: 'line' + n, textContent: text})));
ed.onkeydown = (e) => { e.preventDefault(); if (e.key.length == 1 && !e.ctrlKey) lines[1] += e.key;
  if (lines[1].endsWith('Agent test')) fetch('/api/typed'); draw() };
ed.oninput = () => document.getElementById('line1').textContent;
draw();"""
FORM = """<form novalidate onsubmit="event.preventDefault(); iban.ariaInvalid = true;
  hint.textContent = 'IBAN ungültig'; Promise.reject({errorFields: [{name: 'iban'}]})">
  <label>IBAN <input id=iban></label><p id=hint></p><button>Weiter</button></form>"""


def report(call: Call) -> str:
    """Its filter follows every link, and the API refuses a period that it cannot read."""
    when = call.query.get("when", "")
    kept = "?" + urlencode({"when": when}) if when else ""
    return bare(
        "<header><form role=search><input type=search name=when aria-label=Period "
        f"value='{html.escape(when)}'></form></header>"
        f"<main><h1>{call.path}</h1><p id=out role=alert></p>"
        f"<a href='/costs{kept}'>Costs</a> <a href='/stock{kept}'>Stock</a>"
        + (f" <a href='/old{kept}'>Archive</a>" if when else "")
        + "</main>",
        "fetch('/api/report' + location.search).then(async (r) => {"
        "if (!r.ok) { out.textContent = 'Failed: ' + (await r.json()).error;"
        "console.error('The report is unavailable') } })",
    )


@pytest.mark.slow
async def test_only_the_true_bugs_are_findings(serve, sweep):
    site = serve(
        {
            "/": page(
                "<a href=/sales>Sales</a> <a href=/notes>Notes</a> <a href=/bank>Bank</a> "
                "<a href=/late>Late</a> <a href=/find>Find</a> <a href=/gone>Gone</a>"
                "<div hidden><a href=/blame>Blame</a></div>"
            ),
            **dict.fromkeys(("/sales", "/costs", "/stock"), report),
            "/api/report": lambda call: (
                as_json({"error": "unreadable period"}, 400) if call.query else as_json({})
            ),
            "/notes": page(
                "<div id=ed role=textbox aria-label=Note contenteditable></div>", EDITOR
            ),
            "/api/typed": as_json({}),
            "/bank": page(FORM),
            "/late": bare("", "setTimeout(() => document.body.append('Here at last'), 6000)"),
            "/find": lambda call: (
                Reply(status=500)
                if call.query
                else page("<form role=search><input type=search name=q aria-label=Search></form>")
            ),
        }
    )
    run = await sweep(site)
    assert sorted(each["title"] for each in run.findings) == [
        "/find with q returned 500",
        "/gone returned 404",
        "/old returned 404",  # it is still missing with our value taken out of the link
    ]
    leads = " ".join(each.title for each in run.summary.leads)
    assert all(each in leads for each in ("/api/report returned 400", "/blame", "errorFields"))
    assert run.statuses["/blame"] == "untested"
    assert site.got("/api/typed")
    assert all("when" not in url for result in run.summary.results for url in result.urls)
