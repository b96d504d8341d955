"""Pages that stand in place of an app, from the start or midway, and small apps that do not."""

import uuid

import pytest

from agent_test.config.settings import Limits
from agent_test.engine import outage_pages
from agent_test.model.scope import Scope
from tests.site_kit import Socket, as_json, page, redirect

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures")

slow = pytest.mark.slow
TOGGLE = "<button onclick='more.hidden ^= 1'>Mehr</button><p id=more hidden>Bis bald.</p>"
RETRY = "<button onclick='location.reload()'>Nochmal</button>"
TERMS = "<a href=/agb>AGB</a> <a href=/schutz>Datenschutz</a>"
LEGAL = {path: page("<a href=/>Start</a>", title=path.upper()) for path in ("/agb", "/schutz")}
MENU = "<nav><a href=/>Start</a> <a href=/boats>Boats</a> <a href=/crews>Crews</a></nav>"
BOXES = "".join(
    f"<label><input type=checkbox name={n}> {n}</label>" for n in ("Eins", "Zwei", "Drei")
)
CONSENT = f"<form method=post action=/ja>{BOXES}<button>Weiter</button></form>"
PERMALINK = (
    "<style>h2 a { visibility: hidden } h2:hover a { visibility: visible }</style>"
    "<h2 id=hinweis>Hinweis <a href=#hinweis>Verweis</a></h2>"
)
SENDS = "<button onclick=\"fetch('/ja', {method: 'POST'})\">Weiter</button>"
TABLE = "<table><tbody><tr><td>Jolle<td>4 m<tr><td>Kutter<td>9 m</table>"


def wall(body):
    return page(body, title="Wartung")


WALLS = {
    "two working buttons": {"*": lambda call: wall(f"<p>{call.path} ist zu.{TOGGLE}{RETRY}")},
    "footer links": {"/": wall(f"{RETRY}<footer>{TERMS}</footer>"), **LEGAL},
    "consent": {"/": redirect("/ja"), "/ja": wall(CONSENT + TOGGLE + TERMS), **LEGAL},
    "a way out of the app": {
        "/": wall(f"<a href=/sso>Weiter</a> {TOGGLE}"),
        "/sso": lambda call: redirect(f"http://localhost:{call.headers['host'].split(':')[1]}/x"),
    },
    "a heading with its link": {"/": wall(PERMALINK + SENDS)},
    "one page on every route": {"*": lambda _: wall(f"{MENU}<p>Nr. {uuid.uuid4()}{BOXES}")},
}
APPS = {
    "one button": {"/": page(TOGGLE)},
    "linked pages": {"/": page(TERMS), **LEGAL},
    "a list at every address": {"*": page(TABLE + TOGGLE)},
    "a menu and a form": {
        "/": page(MENU + CONSENT),
        "/boats": page(MENU, title="Boats"),
        "/crews": page(MENU, title="Crews"),
    },
}


def cases(sites):
    """The first is a quick test."""
    return [pytest.param(sites[n], id=n, marks=[slow] * bool(i)) for i, n in enumerate(sites)]


@pytest.mark.parametrize("routes", cases(WALLS))
async def test_a_wall_is_named_and_no_route_passes(serve, sweep, routes):
    run = await sweep(serve(routes))
    assert (run.exit_code, set(run.statuses.values())) == (3, {"untested"})
    assert '"Wartung". It offers only "' in run.summary.reason


@pytest.mark.parametrize("routes", cases(APPS))
async def test_a_small_app_is_no_wall(serve, sweep, routes):
    run = await sweep(serve(routes))
    assert (run.exit_code, set(run.statuses.values())) == (0, {"pass"})


PLAIN = page("<p>We are open from May on.", title="Hours")
NARROWED = {
    "a plain page": ({"/": page(MENU), "/hours": PLAIN}, 0),
    "a wall on every page": ({"*": wall(RETRY)}, 3),
    "a wall on all but the start page": ({"/": page(MENU), "*": wall("")}, 3),
    "a way on that is stopped": ({"/": page(MENU), "/hours": wall(CONSENT)}, 3),
}


@pytest.mark.parametrize("case", cases(NARROWED))
async def test_a_run_of_one_route_tells_content_from_a_wall(serve, sweep, case):
    routes, exit_code = case
    assert (await sweep(serve(routes), scope=Scope(routes=("/hours",)))).exit_code == exit_code


@slow
async def test_the_next_run_goes_past_a_wall_that_is_gone(serve, sweep):
    site = serve({"*": wall("")})
    assert (await sweep(site)).exit_code == 3
    site.routes = APPS["linked pages"]
    run = await sweep(site)
    assert (run.exit_code, run.statuses) == (0, dict.fromkeys(site.routes, "pass"))


def harbour():
    ask = "<button onclick=\"fetch('/api/crews').then((r) => out.append(r.status))\">Ask</button>"
    return {
        "/": page(MENU + TOGGLE),
        "/boats": page(MENU + TOGGLE, title="Boats"),
        "/crews": page(f"{MENU}<p id=out></p>{ask}", title="Crews"),
        "/api/crews": as_json({}),
    }


def go_away_at(site, path, stand_in, requests=10**6):
    """From the first request for `path` on, that many requests get the page `stand_in`."""
    usual, left = dict(site.routes), [0]

    def answer(call):
        if call.path == path and len(site.got(path)) == 1:
            left[0] = requests
        left[0] -= 1
        return stand_in if left[0] >= 0 else usual.get(call.path, as_json({}, 404))

    site.routes = {"*": answer}


@slow
@pytest.mark.parametrize(
    ("path", "stand_in"),
    [("/api/crews", wall("")), ("/crews", wall(MENU + RETRY))],
    ids=["met only by a request for data", "inside the menu"],
)
async def test_an_outage_page_cuts_the_run_short_until_it_is_gone(
    serve, sweep, monkeypatch, path, stand_in
):
    monkeypatch.setattr(outage_pages, "_COMEBACK_SECONDS", 0)
    site = serve(harbour())
    go_away_at(site, path, stand_in)
    for _ in range(2):  # the second run begins in the outage
        run = await sweep(site, workers=1)
        assert (run.exit_code, 'now shows "Wartung"' in run.summary.reason) == (3, True)
        assert "/crews" not in run.statuses and run.summary.unconfirmed == []
    site.routes = harbour()
    run = await sweep(site, workers=1)
    assert (run.exit_code, run.nodes("/crews")["Ask"].outcome) == (0, "exercised")


async def test_a_short_outage_is_waited_out(serve, sweep):
    site = serve(harbour() | {"/boats": page(TOGGLE, title="Boats")})
    go_away_at(site, "/boats", wall(""), requests=2)
    run = await sweep(site, workers=1, scope=Scope(routes=("/boats",)))
    assert (run.exit_code, run.nodes("/boats")["Mehr"].outcome) == (0, "exercised")
    assert "The app was down, and is back." in run.notices


async def test_a_control_is_stopped_though_the_page_sends_its_like_by_itself(serve, sweep):
    source = """const line = new WebSocket(`ws://${location.host}/line`);
        line.onopen = count.onclick = () => line.send(new Uint8Array([9, 1]))"""
    site = serve(
        {"/": page(f"{TABLE}{TOGGLE}<button id=count>Count</button>", source), "/line": Socket()}
    )
    nodes = (await sweep(site)).nodes()
    assert (nodes["Count"].outcome, nodes["Mehr"].outcome) == ("stopped", "exercised")


async def test_a_route_that_runs_out_of_time_is_incomplete_with_all_its_rows(serve, sweep):
    rows = "".join(f"<tr><td>Boat {n}<td><button>Look</button>" for n in range(30))
    site = serve({"/": page(f"<table><tbody>{rows}</table>")})
    run = await sweep(site, limits=Limits(route_seconds=0.001, slow_seconds=60))
    assert (run.statuses, run.exit_code) == ({"/": "incomplete"}, 3)
    assert (run.summary.coverage.left, run.summary.coverage.same) == (30, 0)
