"""The order of the walk, its way back, its accounts and its time."""

import itertools

import pytest

from agent_test.config.settings import Limits
from agent_test.model.coverage import Coverage
from agent_test.model.results import walk_nodes
from tests.planted import bare, last_steps, links, planted
from tests.site_kit import as_json, page, run_on, script

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")


def hit(label: str, then: str = "") -> str:
    return f"<button onclick=\"fetch('/api/hit/{label}'); {then}\">{label}</button> "


def hits(site) -> list[str]:
    return [call.path.rpartition("/")[2] for call in site.got("/api/hit/*")]


RESTLESS = bare(
    f"""
    <p>It is <button id=clock onclick="fetch('/api/hit/clock')"></button>
    <p><span id=quote class=hand onclick="fetch('/api/hit/quote')"></span></p>
    {hit("Open", "show('box')")}{hit("Menu", "show('menu')")}{hit("Plain")}
    <div id=menu role=menu class=pop hidden onclick="hide('menu')">{hit("One")}{hit("Two")}</div>
    <div id=box class=veil hidden><div role=dialog aria-label=Box>{hit("Inner")}{hit("Other")}
      <button onclick="hide('box')">Close</button></div></div>
    """,
    """const letter = () => 'bcdfghklmnp'[Math.random() * 11 | 0];
    const word = () => Array.from({length: 8}, letter).join('');
    const tick = () => { $('clock').textContent = new Date().toISOString() };
    const shuffle = () => { $('quote').textContent = word() + ' ' + word() };
    tick(); shuffle(); setInterval(tick, 200); addEventListener('click', shuffle);
    onkeydown = () => hide('menu')""",
)


async def test_it_goes_depth_first_and_back_in_place_whatever_the_clock_says(serve, sweep):
    site = serve({"/": page(links(["/busy"])), "/busy": RESTLESS, "/api/hit/*": as_json({})})
    run = await sweep(site, workers=1)
    firsts = list(dict.fromkeys(hits(site)))
    assert firsts == ["clock", "quote", "Open", "Inner", "Other", "Menu", "One", "Two", "Plain"]
    # It takes two uses to tell random text from a button that turns from "Edit" to "Done".
    assert run.routes["/busy"].coverage == Coverage(exercised=11, same=1)
    # The crawl, whose load also serves the click on its link; its walk; the trial of its dialog.
    assert len(site.got("/busy")) == 3
    assert run.findings == []


async def test_every_control_is_accounted_for(serve, sweep):
    rows = "".join(f"<tr><td>Boat {n}<td><button>Look</button>" for n in range(100))
    body = f"""<button>Fine</button> <button disabled>Off</button>
        <button onclick="fetch('/api/boats', {{method: 'POST'}})">Launch</button>
        <a href="mailto:a@example.com">Write</a>
        <p style="position: relative"><button>Under</button>
          <span style="position: absolute; inset: 0">lid</span></p>
        <table><tbody>{rows}</table>"""
    site = serve({"/": page(body)})
    run = await sweep(site)
    nodes = list(walk_nodes(run.routes["/"].actions))
    assert sorted((node.label, node.outcome, node.count) for node in nodes) == [
        ("Fine", "exercised", 1),
        ("Launch", "stopped", 1),
        ("Look", "exercised", 1),
        ("Look", "same", 99),
        ("Off", "disabled", 1),
        ("Under", "unreachable", 1),
        ("Write", "stopped", 1),
    ]
    assert "covered" in run.nodes()["Under"].note
    assert all(node.note for node in nodes if node.outcome in ("stopped", "same", "unreachable"))
    assert site.writes == []


async def test_a_cookie_notice_that_covers_each_page_is_got_past(serve, sweep):
    def covered(name: str) -> str:
        return bare(
            f"""<nav>{links(["/", "/fleet"])}</nav><button onclick="boom('{name}')">Chart</button>
            <div id=notice class=veil><div><p>We use cookies.</p>
              <button onclick="document.cookie = 'ok=1'; hide('notice')">Accept all</button>
            </div></div>""",
            "if (document.cookie.includes('ok=1')) hide('notice')",
        )

    run = await sweep(serve({"/": covered("home"), "/fleet": covered("fleet")}), workers=1)
    steps = ['click button "Chart"']
    assert planted(run) == {"home": steps, "fleet": steps}


@pytest.mark.slow
async def test_what_changes_the_whole_sign_in_comes_last_in_the_run(serve, sweep):
    header = f"""<header>{links(["/", "/fleet", "/crew"])}
      <select aria-label=Language onchange="fetch('/api/hit/language')">
        <option>English<option>Deutsch</select>
      <button onclick="fetch('/api/hit/theme'); boom('theme')">Dark mode</button>
      <button onclick="show('spaces')">Switch workspace</button>
      <div id=spaces role=menu class=pop hidden>{hit("Acme")}</div></header>"""
    pages = {
        path: bare(f"{header}<main>{hit(name)}</main>")
        for path, name in (("/", "Home"), ("/fleet", "Fleet"), ("/crew", "Crew"))
    }
    site = serve({**pages, "/api/hit/*": as_json({})})
    run = await sweep(site)
    assert set(hits(site)[:3]) == {"Home", "Fleet", "Crew"}
    assert set(hits(site)[3:]) == {"language", "theme", "Acme"}
    assert last_steps(run) == {"theme": 'click button "Dark mode"'}


async def test_short_of_actions_the_novel_controls_come_first(serve, sweep):
    names = ["".join(each) for each in itertools.product("bcd", "aeiou", "lm")]
    options = "".join(f"<option>{name}" for name in names[:9])
    body = f"<select aria-label=Port onchange=\"fetch('/api/hit/port')\">{options}</select>"
    site = serve({"/": page(body + hit("Last")), "/api/hit/*": as_json({})})
    run = await sweep(site, workers=1, limits=Limits(actions_per_route=6, route_seconds=240))
    assert hits(site) == ["port", "port", "port", "Last", "port"]
    assert run.routes["/"].limits == [
        "the limit of 6 actions for a route was reached, with 4 controls left"
        " (limits.actions_per_route)"
    ]


async def test_max_minutes_cuts_a_run_short_and_the_next_run_finishes_it(serve, sweep):
    site = serve({"/": page(links(["/fleet"])), "/fleet": page(hit("Go")), "/api/*": as_json({})})
    cut = await sweep(site, max_minutes=0.0001)
    assert (cut.exit_code, hits(site)) == (3, [])
    whole = await sweep(site)
    assert (whole.exit_code, whole.statuses) == (0, {"/": "pass", "/fleet": "pass"})


def heavy_app(*, listens: bool) -> dict:
    """A large single-page app, whose router may or may not follow the back button."""
    source = """const draw = () => {
      const name = location.pathname.split('/')[1] || 'home';
      $('view').innerHTML = `<h1>The ${name} page</h1>
        <button onclick="boom('${name}')">Chart of ${name}</button>`;
    };
    for (const link of document.links) link.onclick = (event) => {
      event.preventDefault(); history.pushState(null, '', link.href); draw();
    };
    draw();"""
    shell = bare(
        f"<nav>{links(['/', '/fleet', '/crew', '/fuel'])}</nav><main id=view></main>"
        "<script src=/app.js></script>"
    )
    padding = f"/* {'x' * 1_100_000} */"
    app = script(source + ("onpopstate = draw;" if listens else "") + padding)
    return {**dict.fromkeys(("/", "/fleet", "/crew", "/fuel"), shell), "/app.js": app}


@pytest.mark.slow
@pytest.mark.usefixtures("without_minimizing")
async def test_a_router_spares_page_loads_only_if_it_works(serve, tmp_path):
    loads = {}
    for listens in (True, False):
        site = serve(heavy_app(listens=listens))
        run = await run_on(site.url, tmp_path / str(listens), workers=1)
        assert last_steps(run) == {
            name: f'click button "Chart of {name}"' for name in ("home", "fleet", "crew", "fuel")
        }
        loads[listens] = len(site.got("/app.js"))
    assert loads[True] < loads[False]
