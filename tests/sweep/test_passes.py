"""The passes over all routes, and going on inside a route."""

import asyncio
import subprocess
import sys
from collections import Counter

import pytest

from agent_test.engine.site import Site
from agent_test.model.results import Pass
from agent_test.model.routes import Route
from agent_test.run.status import read_status
from agent_test.sweep.earlier_nodes import mark_of
from agent_test.sweep.route_order import next_turn
from tests.planted import bare, links, planted
from tests.site_kit import Reply, as_json

pytestmark = pytest.mark.usefixtures("without_axe", "without_pictures", "without_minimizing")

NAV = f"<nav>{links(['/', '/fleet', '/crew'])}</nav>"


def hit(label: str, then: str = "") -> str:
    return f"<button onclick=\"fetch('/api/hit/{label}'); {then}\">{label}</button> "


def hits(site) -> list[str]:
    return [call.path.rpartition("/")[2] for call in site.got("/api/hit/*")]


def deck(name: str, more: str = "") -> str:
    """A plain button, and a menu whose last item throws."""
    items = hit(f"{name}One") + hit(f"{name}Two", f"boom('{name}')")
    return bare(
        f"""{NAV}<main><h1>{name}</h1>{hit(f"{name}Plain")}{hit(f"{name}Menu", "show('menu')")}
        <div id=menu role=menu class=pop hidden onclick="hide('menu')">{items}</div>
        {more}</main>""",
        "onkeydown = () => hide('menu')",
    )


# "Chart" reveals its button only after "Moon", which a later pass does not need for its own sake.
TIDES = deck(
    "Tides",
    """<p><button onclick="window.moon = true; this.after('Full')">Moon</button></p>
    <div><button onclick="this.after('Drawn'); if (window.moon) show('spring')">Chart</button></div>
    <section id=spring hidden><button onclick="boom('Spring')">Spring tide</button></section>""",
)


def harbour() -> dict:
    def fleet(call):
        if {"sort", "view"} <= call.query.keys():
            return Reply("Traceback", 500)
        kept = "".join(f"&{name}={value}" for name, value in call.query.items())
        sort, view = (f"<a href='?{e}{kept}'>{e}</a>" for e in ("sort=name", "view=map"))
        return deck("Fleet", f"<p>{sort}</p><div>{view}</div>")

    pages = {"/": bare(f"{NAV}<main>Welcome</main>"), "/fleet": fleet, "/crew": deck("Crew")}
    return pages | {"/api/hit/*": as_json({})}


@pytest.mark.slow
async def test_each_page_s_own_controls_come_before_what_any_of_them_reveals(
    serve, sweep, monkeypatch
):
    monkeypatch.setattr("agent_test.sweep.all_routes._FEW_ROUTES", 0)
    monkeypatch.setattr("agent_test.sweep.route._FEW_MOVES", 0)
    site = serve(harbour() | {"/": bare(f"{NAV}<a href=/tides>Tides</a>"), "/tides": TIDES})
    run = await sweep(site, workers=1)
    firsts = list(dict.fromkeys(hits(site)))
    own = {f"{name}{each}" for name in ("Fleet", "Crew", "Tides") for each in ("Plain", "Menu")}
    assert set(firsts[:6]) == own
    assert [Counter(hits(site))[f"{name}Plain"] for name in ("Fleet", "Crew")] == [1, 1]
    assert {"Fleet", "Crew", "Tides", "Spring"} < set(planted(run))
    assert ("http-5xx", "/fleet") in run.found  # it takes a pair of links of the second pass
    assert (run.summary.coverage.left, run.summary.ending) == (0, "done")
    assert "marks" not in (run.out / "monkey-test-reports/crew.json").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--max-minutes", "Ctrl-C"])
async def test_a_run_goes_on_inside_the_route_where_it_was_cut_short(
    serve, sweep, monkeypatch, how
):
    site = serve(harbour())
    with monkeypatch.context() as patch:
        if how == "--max-minutes":
            patch.setattr(Site, "is_out_of_time", property(lambda _: "CrewOne" in hits(site)))
        else:
            patch.setattr("agent_test.sweep.route._STORE_SECONDS", 0)
            patch.setitem(site.routes, "/api/hit/CrewTwo", site.never)  # so the step cannot end
        task = asyncio.create_task(sweep(site, route=["/crew"], workers=1))
        if how == "Ctrl-C":
            await asyncio.to_thread(site.wait_for, "/api/hit/CrewTwo")
            task.cancel()
        cut = await task
    assert (cut.statuses, cut.findings, cut.summary.pending) == ({"/crew": "incomplete"}, [], [])
    assert cut.exit_code in (3, 130)
    assert cut.nodes("/crew")["CrewTwo"].outcome == "unreachable"
    status = read_status(cut.out)
    assert (status["pending"], status["coverage"]) == (1, cut.summary.coverage.figures())

    whole = await sweep(site, route=["/crew"], workers=1)
    assert (whole.statuses, set(planted(whole))) == ({"/crew": "partial"}, {"Crew"})
    assert (hits(site).count("CrewPlain"), hits(site).count("CrewOne")) == (1, 1)
    assert whole.summary.coverage.controls == cut.summary.coverage.controls


def test_a_mark_is_the_same_in_another_process():
    key = "('query', frozenset({('sort', 'name'), ('view', 'map'), ('page', '2')}), None)"
    program = f"from agent_test.sweep.earlier_nodes import mark_of; print(mark_of({key}))"
    theirs = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    ours = ("query", frozenset({("page", "2"), ("view", "map"), ("sort", "name")}), None)
    assert int(theirs.stdout) == mark_of(ours) != mark_of(ours[:2])


def test_the_lowest_pass_goes_first_but_for_the_config_s_priorities():
    order = Route(path="/orders/:id", parent="/orders", examples=["/orders/7"])
    routes = [Route(path="/"), Route(path="/orders"), order, Route(path="/help")]
    passes = {"/": Pass.REST, "/orders": Pass.MAIN, "/orders/:id": Pass.MAIN, "/help": Pass.LOAD}

    def turn(in_flight=(), priorities=()):
        found = next_turn(routes, in_flight, lambda route: passes[route.path], priorities)
        return found.route.path, found.goal

    assert turn() == ("/help", Pass.MAIN)  # no other route is still to be loaded
    assert turn({"/help"}) == ("/orders", Pass.MAIN)
    assert turn({"/help", "/orders"}) == ("/", Pass.REST)  # a record waits for its list
    assert turn(priorities=["/"]) == ("/", Pass.REST)
    assert turn(priorities=["/orders*"]) == ("/orders", Pass.MAIN)
