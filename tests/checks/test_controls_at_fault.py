"""Controls that do nothing or are covered, dialogs that stay, and loading that never ends."""

import pytest

from agent_test.agents.briefs import RouteFiles, has_gaps
from agent_test.agents.briefs import tester_job as job_for
from agent_test.agents.rendering import render
from agent_test.checks.controls import ESCAPE
from agent_test.checks.loading import WAIT_FOR_LOADING
from tests.checks.bench import Case, titles
from tests.site_kit import page

VEIL = "position:fixed;inset:0;background:#0008"
SAY = "out.textContent = 'Done'"
OUT = "<h1>Orders</h1><p id=out>Ready</p>"
RING = (
    "<style>@keyframes turn {to {rotate:1turn}} .spinner {width:20px;height:20px;"
    "border:2px solid;animation:turn 1s infinite}</style>"
)
RIPPLE = "const dot = document.createElement('span'); dot.className = 'ripple'; this.append(dot)"


@pytest.fixture(autouse=True)
def _short_wait(monkeypatch):
    monkeypatch.setattr(WAIT_FOR_LOADING, "value", "0.5")


def modal(inside: str, attributes: str = "role=dialog") -> str:
    return (
        f"<button onclick='box.hidden = false'>Details</button><div id=box hidden style='{VEIL}'>"
        f"<div {attributes} style='background:white;margin:20%'><h2>Berth</h2>{inside}</div></div>"
    )


DEAD = {
    "unwired": Case(
        "dead-control", OUT + "<button @@>Export</button>", "", f'onclick="{SAY}"', ("Export",)
    ),
    "only a ripple": Case(
        "dead-control",
        OUT + f'<div role=button onclick="{RIPPLE}; @@">Invite</div>',
        "",
        "fetch('/api/invite')",
        ("Invite",),
    ),
    "link": Case("dead-control", OUT + "<a href=@@>Terms</a>", "#", "#out", ("Terms",)),
}
COVERED = {
    "invisible": Case(
        "covered-control",
        OUT + f'<div style=position:relative><button onclick="{SAY}">Plan</button>'
        "<div style='position:absolute;inset:0;@@'></div></div>",
        "",
        "pointer-events:none",
        ("Plan",),
    ),
    "footer": Case(
        "covered-control",
        OUT + f'<p style=height:900px></p><button onclick="{SAY}">Plan</button>'
        "<div style='@@;bottom:0;left:0;width:100%;height:80px;background:#eee'>Harbour</div>",
        "position:fixed",
        "position:static",
        ("Plan",),
    ),
    "left over": Case(
        "covered-control",
        OUT + modal("<button onclick='@@.hidden = true'>Close</button>"),
        "this.parentNode",
        "box",
        ("Details", "Close"),
    ),
}
TRAPS = {
    "no way out": Case(
        "dialog-trap",
        OUT + modal("<p>Deep water", "") + "<script>@@</script>",
        "",
        "onkeydown = () => box.hidden = true",
        ("Details", ESCAPE),
    ),
    "native": Case(
        "dialog-trap",
        OUT + "<button onclick='box.showModal()'>Details</button>"
        "<dialog id=box closedby=@@><h2>Berth</h2></dialog>",
        "none",
        "any",
        ("Details", ESCAPE),
    ),
}
STUCK = {
    name: Case("stuck-loading", OUT + html, faulty, "", (WAIT_FOR_LOADING,))
    for name, html, faulty in (
        ("ring", RING + "<div class='@@'></div>", "spinner"),
        ("words", "<section>@@</section>", "Loading orders…"),
        ("marked", "<section @@>Orders</section>", "aria-busy=true"),
    )
}
IDLE = f"""{OUT}<script>document.addEventListener('click', () => {{}})</script>
  <div role=tablist><button role=tab aria-selected=true>Open</button></div>
  <div><button style=font-weight:bold>Week</button><button>Month</button><button>Year</button></div>
  <p><button onclick="navigator.clipboard.writeText('7')">Share</button>
  <p><button onclick=print()>Invoice</button><p><button>Clear filters</button>
  <p><button onclick="localStorage.setItem('a', 1)">Pin</button>
  <form><input required aria-label=Name><button>Join</button></form>
  <div><select multiple><option>Oslo</select><ul><li><a href=#>Remove</a></ul></div>
  <p><input aria-label=Tag><button>Add</button>
  <div style=position:relative><button>Boat</button>
    <a href=/boat aria-label=Card style='position:absolute;inset:0'></a></div>"""


async def test_dead_and_covered_controls(bench):
    assert await bench.try_all(DEAD | COVERED) == []


async def test_traps_and_endless_loading(bench):
    assert await bench.try_all(TRAPS | STUCK) == []


async def test_what_is_rightly_idle_is_no_finding(bench, monkeypatch):
    names = ("Open", "Week", "Share", "Invoice", "Clear filters", "Pin", "Join", "Add", "Boat")
    names += ("Remove",)
    assert titles(await bench.judge(IDLE, *names)) == []
    entries = "".join(f'<li><button onclick="void 0">Berth {n}</button>' for n in (1, 2, 3))
    details = f"{OUT}<p>Berth 1 is deep.<ul>{entries}</ul>"
    assert titles(await bench.judge(details, "Berth 1")) == []
    assert titles(await bench.judge(details, "Berth 2")) == [
        'dead-control: The button "Berth 2" does nothing'
    ]
    woken = f'<button onclick="this.onclick = () => {SAY}">Export</button>'
    assert titles(await bench.judge(OUT + woken, "Export")) == []
    backdrop = modal("<p>Deep water") + "<script>box.onclick = () => box.hidden = true</script>"
    assert titles(await bench.judge(OUT + backdrop, "Details", ESCAPE)) == []
    at_work = (
        f"{RING}<table><tr><td>Import<td><div class=spinner></div><tr><td>Lorry<td>Loading</table>"
        "<p style=height:2000px>Loading dock</p><div class=spinner></div>"
    )
    assert titles(await bench.judge(OUT + at_work, WAIT_FOR_LOADING)) == []
    monkeypatch.setattr(WAIT_FOR_LOADING, "value", "60")
    slow = "<p id=late>Loading…</p><script>setInterval(() => late.remove(), 1500)</script>"
    assert titles(await bench.judge(OUT + slow, WAIT_FOR_LOADING)) == []


async def test_a_sweep_reports_each_once_and_hands_its_leads_on(serve, sweep, tmp_path):
    header = "<nav><a href=/>Home</a> <a href=/fleet>Fleet</a> <button>Help</button></nav>"
    covered = COVERED["invisible"].html.replace("@@", "")
    site = serve(
        {
            "/": page(covered + modal("<button>Close</button>") + "<p>NaN Labs<p><input>") + header,
            "/fleet": page("<p>Loading…</p><input>") + header,
        }
    )
    run = await sweep(site)
    assert [kind for kind, _ in run.found] == [
        "covered-control",
        "dead-control",
        "dialog-trap",
        "stuck-loading",
    ]
    audits = [each for each in run.routes["/fleet"].findings if each.kind == "accessibility"]
    label = next(each for each in audits if "rule label " in each.detail)
    assert label.id in [each.id for each in run.routes["/"].findings]
    home = run.routes["/"]
    job = job_for(home, RouteFiles("home", tmp_path, tmp_path, tmp_path), site.url)
    prompt = render(job, job_id="1", session="s", command=None)
    assert ("NaN Labs" in prompt, "axe-core" in prompt) == (True, False)
    assert has_gaps(home.model_copy(update={"actions": []}))
